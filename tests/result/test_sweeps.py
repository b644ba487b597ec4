"""`subs` puts off the derivation at ordinary points. Nothing but the time may tell that from deriving at once."""

import copy
import math
import pickle
import random
from functools import cache

import mpmath as mp
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from rocsym.result import Recipe, read_values

a, b = sp.symbols("a b")
N = rs.Normal


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


FORMULAS = {
    "closed": lambda: area(N(0, 1), N(b, a)),
    "cases": lambda: area(rs.Laplace(0, 1), rs.Laplace(b, a)),
    "ends of supports": lambda: area(rs.Uniform(0, a), rs.Uniform(b, b + 1)),
    "removable": lambda: area(rs.Logistic(a, 1), rs.Logistic(b, 1)),
    "infinite": lambda: rs.kl_divergence(rs.Lomax(a, 1), rs.Exponential(b), base=2),
    "poles that cancel": lambda: rs.Result((a**2 - b**2) / (a - b) + (a - 1) * sp.gamma(a - 1)),
    "whole number": lambda: rs.Binomial(4 * a, b).cdf(1),
    "integral": lambda: area(rs.Frechet(a, 1), rs.LogNormal(b, 1)),
    "integral that may close": lambda: area(rs.Weibull(a, 1), rs.Weibull(b, 2)),
    "root of an integral": lambda: (area(N(0, 1), rs.Logistic(b - 1, a)) - 0.5).apply(sp.sqrt),
    "sum": lambda: rs.entropy(rs.Poisson(a + b)),
    "root": lambda: rs.roc(rs.Mixture([(1, N(0, 1)), (1, N(a, 2))]), N(2, 1))(b),
}
LOOKS = [
    lambda each: (each.form, each.conditions, each.unit, each.symbols, each.label),
    lambda each: (repr(each), each.latex(conditions=True), [str(step) for step in each.steps]),
    lambda each: (float(2 * each - 1), float(each.apply(sp.exp)), each < 0.6),
    lambda each: (f"{each:.4f}", round(each, 3), bool(each), each.evalf(30)),
    lambda each: float(each.by_definition()),
    lambda each: [(repr(twin), twin.unit) for twin in (copy.copy(each), rs.Result(each))],
    lambda each: (repr(twin := pickle.loads(pickle.dumps(each))), float(twin), twin.conditions),
]


@cache
def formula(name):
    return FORMULAS[name]()


def at_once(result, **values):
    return result.substituted(read_values(result.symbols, None, values))


def outcome(substitute, result, **values):
    try:
        found = substitute(result, **values)
    except rs.RocsymError as error:
        return type(error), str(error)
    return float(found), found.evaluate(12), found.evalf(1)


@pytest.fixture
def derivations(monkeypatch):
    """The recipes that have derived a formula again."""
    calls, run = [], Recipe.run

    def counted(recipe, **options):
        calls.extend([recipe] if options.get("closed") else [])
        return run(recipe, **options)

    monkeypatch.setattr(Recipe, "run", counted)
    return calls


@pytest.mark.parametrize("name", FORMULAS)
def test_values_and_errors_are_those_of_deriving_at_once(name):
    draw = random.Random(name)
    seeded = [(round(draw.uniform(1, 3), 3), draw.random()) for _ in range(2)]
    for x, y in [*seeded, (1, 1), (2, 2), (1, 0.5), (2, 0), (2, 1), (0, 1), (-1, 0.5), (0.5, 1.5)]:
        result = formula(name)
        assert outcome(rs.Result.subs, result, a=x, b=y) == outcome(at_once, result, a=x, b=y), (x, y)


@pytest.mark.parametrize("name", ["cases", "infinite", "integral that may close", "sum", "root"])
def test_whatever_looks_at_the_result_sees_the_derived_one(name):
    wanted = at_once(formula(name), a=2, b=0.5)
    for look in LOOKS:
        found = formula(name).subs(a=2, b=0.5)
        assert "expr" not in vars(found)
        assert look(found) == look(wanted)


def test_digits_need_no_derivation_and_the_formula_needs_one(derivations):
    found = formula("integral that may close").subs(a=2, b=2)
    assert (float(found), found.evaluate(20).proved, f"{found:.2f}") == (0.8, True, "0.80")
    assert sp.Rational(4, 5).evalf(40) - found.evalf(40) == 0
    assert not derivations
    assert (found.expr, found.form, len(derivations)) == (sp.Rational(4, 5), "closed", 1)
    assert found == sp.Rational(4, 5)
    assert hash(found) == hash(sp.Rational(4, 5))


def test_an_integral_is_enclosed_at_each_point():
    for x, y in [(1.7, 0.4), (2.9, -1.1)]:
        with mp.workdps(25):
            shape, shift = mp.mpf(str(x)), mp.mpf(str(y))
            wanted = mp.quad(lambda t: mp.exp(-t) * mp.ncdf(shift + mp.log(t) / shape), [0, 1, mp.inf])  # noqa: B023
        interval = formula("integral").subs(a=x, b=y).enclose(15)
        assert interval.a - 1e-15 < wanted < interval.b + 1e-15


def test_a_tie_rounds_as_the_fraction_does():
    for value in (0.15, 0.25, 0.35, 0.45, 0.65, 0.85, 0.95):
        assert rs.Result(a).subs(a=value).evalf(1) == rs.Result(value).evalf(1)


def test_a_sum_remembers_no_value_from_another_point():
    for mean in (1.5, 2.5, 1.5):
        found = float(formula("sum").subs(a=mean, b=1))
        assert found == pytest.approx(stats.poisson(mean + 1).entropy(), rel=1e-12)


def test_a_point_that_is_too_hard_for_the_short_way_is_derived():
    assert formula("sum").subs(a=2 * 10**30, b=1).form == "integral"
    result = area(rs.Gamma(a, rate=1), rs.InverseGamma(b, 1))
    assert float(result.subs(a=1e-9, b=1e9)) == float(at_once(result, a=1e-9, b=1e9))


def test_a_swept_result_pickles():
    formula("integral").subs(a=2, b=1)
    twin = pickle.loads(pickle.dumps(formula("integral")))
    assert float(twin.subs(a=2, b=1)) == float(at_once(formula("integral"), a=2, b=1))


@pytest.mark.parametrize(
    "make",
    [
        lambda: rs.lr_roc(N(0, 1), N(1, 2)),
        lambda: rs.roc(rs.Mixture([(1, rs.Uniform(0, 1)), (1, rs.Uniform(2, 3))]), rs.Uniform(0, 4)),
        lambda: rs.tradeoff_curve(rs.Laplace(0, 1), rs.Laplace(1, 1)),
        lambda: rs.roc(rs.Poisson(2), rs.Poisson(3)),
    ],
)
def test_a_curve_at_many_points_is_as_at_the_first(make):
    curve = make()
    for rate in (0.1, 0.2, 0.3, 0.4, 0.6, 0.5, 0, 1, 0.25, 1e-12, 0.9):
        found, wanted = curve(rate), make()(rate)
        assert (float(found), repr(found), found.conditions) == (
            float(wanted),
            repr(wanted),
            wanted.conditions,
        )
    with pytest.raises(rs.ParameterError, match="between 0 and 1"):
        curve(1.5)
    assert float(pickle.loads(pickle.dumps(curve))(0.7)) == float(make()(0.7))


def test_a_curve_comes_to_use_its_formula():
    curve = rs.roc(N(0, 1), N(1, 2))
    for rate in [index / 10 for index in range(1, 10)]:
        found = curve(rate)
        assert math.isclose(found, stats.norm.sf(stats.norm.isf(rate), 1, 2), rel_tol=1e-13)
    assert "expr" not in vars(found)
