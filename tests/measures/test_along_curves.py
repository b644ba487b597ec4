"""Integrals along curves of every kind, and the H-measure, against fine polygons of SciPy's masses."""

import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy import stats

import rocsym as rs
from tests.support import curves

a, b, u, v, w = sp.symbols("a b u v w")
ORDERS = ("higher", "ratio")
KINDS = [
    (name, order) for name in curves.PAIRS for order in ORDERS if (name, order) != ("two humps", "ratio")
]
SAMPLE = rs.roc_from_scores([0, 1, 0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 4, 6, 7, 8])
COUNTS = rs.roc(rs.Poisson(1), rs.Poisson(3))
BINORMAL = rs.roc(rs.Normal(0, 1), rs.Normal(1, 1))


@pytest.mark.parametrize(("name", "order"), KINDS)
@pytest.mark.parametrize(("expr", "over"), [(u * v**2, "fpr"), (sp.exp(-3 * u) * v, "tpr")])
def test_an_integral_along_any_curve(name, order, expr, over):
    curve, corners = curves.curve_and_corners(name, order)
    expected = curves.integral(corners, sp.lambdify((u, v), expr), ("fpr", "tpr").index(over))
    assert float(rs.curve_integral(curve, expr, u, v, over).evalf(8)) == approx(expected, abs=2e-6)


@pytest.mark.parametrize(
    ("name", "order"), [each for each in KINDS if each[0] not in ("sample and density", "two humps")]
)
def test_the_h_measure_of_any_curve(name, order):
    curve, corners = curves.curve_and_corners(name, order)
    found = rs.h_measure(curve, 0.3, cost=rs.Beta(2, 3)).evalf(7)
    assert float(found) == approx(curves.h_measure(corners, 0.3, stats.beta(2, 3)), abs=1e-5)


def test_several_markers():
    # Both log ratios are exponential, so their sum is a gamma variable or the sum of two unlike exponentials.
    def curve(second):
        return rs.lr_roc(
            rs.Independent(rs.Exponential(2), rs.Exponential(second)),
            rs.Independent(*[rs.Exponential(1)] * 2),
        )

    assert rs.curve_integral(curve(2), u * v, u, v) == sp.Rational(4288, 10**4)
    levels = np.linspace(60, 0, 60_001)
    corners = 4 * np.exp(-1.5 * levels) - 3 * np.exp(-2 * levels), 2 * np.exp(-levels / 2) - np.exp(-levels)
    found = rs.curve_integral(curve(3), sp.exp(-u) * v, u, v).evalf(8)
    assert float(found) == approx(curves.integral(corners, lambda x, y: np.exp(-x) * y), abs=1e-6)
    assert float(rs.h_measure(curve(3), 0.3).evalf(7)) == approx(curves.h_measure(corners, 0.3), abs=1e-5)


def test_closed_forms():
    k = sp.Symbol("k", positive=True)
    found = rs.curve_integral(rs.roc(rs.Exponential(a), rs.Exponential(b)), u**k * v, u, v)
    assert sp.cancel(found.expr - 1 / (k + b / a + 1)) == 0
    assert rs.curve_integral(SAMPLE, v * sp.log(v), u, v) == (30 * sp.log(sp.Rational(3, 4)) - 5) / 64


def test_a_long_sample_with_a_singular_weight():
    labels = np.arange(400) % 2
    scores = np.random.default_rng(1).normal(size=400) + labels
    heights = (scores[labels == 1, None] > np.sort(scores[labels == 0])[::-1]).mean(0)
    left = 1 - np.arange(201) / 200
    weights = -np.diff(left - left * np.log(left.clip(1e-300)))
    found = rs.curve_integral(rs.roc_from_scores(labels, scores), -sp.log(1 - u) * v, u, v)
    assert float(found) == approx(heights @ weights)


def test_digits_are_estimated_without_a_bound():
    assert rs.curve_integral(COUNTS, sp.sqrt(u) * v, u, v).evaluate().proved
    assert not rs.curve_integral(COUNTS, sp.log(v), u, v).evaluate().proved


@pytest.mark.parametrize("curve", [SAMPLE, COUNTS, BINORMAL])
@pytest.mark.parametrize("expr", [v / u**2 - 2 * v, v / (u - sp.Rational(1, 3)), sp.log(u - v)])
def test_a_pole_or_a_value_that_is_not_real_gives_no_number(curve, expr):
    with pytest.raises(rs.RocsymError):
        rs.curve_integral(curve, expr, u, v).evalf(5)


@pytest.mark.parametrize(
    ("curve", "expr"),
    [
        # Each diverges, but only where next to no mass is left.
        (rs.roc(rs.Normal(0, 1), rs.Normal(5, 0.95)), 1 / v),
        (rs.roc(rs.Gamma(2, rate=1), rs.Gamma(40, rate=1.1)), 1 / v),
        (BINORMAL, sp.exp(-100 * u) / (1 - u)),
        (COUNTS, 1 + 1 / (10**40 * u)),
    ],
)
def test_a_divergence_far_out_is_found(curve, expr):
    assert rs.curve_integral(curve, expr, u, v).expr == sp.oo


@pytest.mark.parametrize(
    ("curve", "expr", "cause"),
    [
        (rs.roc(rs.Poisson(1), rs.Poisson(60)), 1 / (2 * v - 1) ** 2, "pole"),
        (rs.roc(rs.Normal(0, 1), rs.Normal(1, 0.99)), sp.sqrt(v - u), "not be real"),
        (rs.roc(rs.Geometric(0.5), rs.Poisson(100)), 1 / v, "shown to converge"),
        (rs.roc(rs.Sample(range(0, 40, 2)), rs.Sample(range(5, 45, 2))), sp.log(1 - v) + 1 / u, "diverges"),
        (rs.roc(rs.Normal(0, 1), rs.Poisson(2)), sp.log(v), "infinitely many atoms"),
    ],
)
def test_what_is_not_shown_to_exist_is_refused(curve, expr, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        rs.curve_integral(curve, expr, u, v)


def test_an_unbounded_integrand_that_converges():
    steps = rs.roc(rs.Uniform(0, 1), rs.Sample([0.5, 2]))
    assert rs.curve_integral(steps, sp.log(v), u, v) == -sp.log(2) / 2
    counts = np.arange(60, -2, -1)
    corners = stats.poisson(1).sf(counts), stats.poisson(3).sf(counts)
    expected = curves.integral(corners, lambda x, y: (1 - y) / (1 - x).clip(1e-300))
    assert float(rs.curve_integral(COUNTS, (1 - v) / (1 - u), u, v)) == approx(expected, abs=1e-5)


def test_another_symbol_is_a_parameter():
    found = rs.curve_integral(COUNTS, v * sp.log(w), u, v)
    assert float(found.subs(w=sp.E)) == approx(float(rs.auc(COUNTS)))
    with pytest.raises(rs.ConditionError):
        found.subs(w=-1)


def test_a_fixed_cost_gives_youden_s_index():
    assert rs.h_measure(SAMPLE, cost=rs.Sample([0.5])) == sp.S.Half


def test_the_h_measure_with_symbols():
    found = rs.h_measure(rs.roc(rs.Normal(0, 1), rs.Normal(a, b)), w).subs(a=1, b=2, w=0.3)
    assert float(found) == approx(
        curves.h_measure(curves.curve_and_corners("normals", "higher")[1], 0.3), abs=1e-5
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rs.curve_integral(BINORMAL, u, u, u), "two different symbols"),
        (lambda: rs.curve_integral(rs.roc(rs.Exponential(u), rs.Exponential(1)), v, u, v), "no parameters"),
        (lambda: rs.curve_integral(BINORMAL, v, u, v, over="recall"), "over must be"),
        (lambda: rs.curve_integral(BINORMAL, v, sp.Symbol("n", integer=True), v), "between 0 and 1"),
        (lambda: rs.h_measure(BINORMAL), "prevalence"),
        (lambda: rs.h_measure(SAMPLE, cost=rs.Uniform(0, 2)), r"law on \[0, 1\]"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        call()
