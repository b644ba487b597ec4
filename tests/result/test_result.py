import dataclasses
import pickle

import pytest
import sympy as sp

import rocsym as rs
from tests.support.symbols import R, a, agrees, b, d, k, m, n, s, x


@pytest.fixture
def area():
    return rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b)))


def test_it_goes_where_an_expression_goes(area):
    assert sp.simplify(sp.diff(area, a) - b / (a + b) ** 2) == 0
    assert sp.limit(area, a, sp.oo) == 1
    assert sp.series(area, a, 0, 2).removeO() == a / b
    assert sp.cancel(b * area / a) == sp.cancel(1 - area) == b / (a + b)
    assert sp.latex(area) == area.latex() == r"\frac{a}{a + b}"


def test_a_curve_goes_there_too():
    curve = rs.roc(rs.Normal(0, 1), rs.Normal(d, 1))
    q = curve.variable
    assert sp.simplify(sp.diff(curve, q).subs(q, R(1, 2)) - sp.exp(-(d**2) / 2)) == 0
    assert sp.limit(curve, q, 0) == 0
    assert sp.series(rs.auc(curve), d, 0, 2).removeO() == R(1, 2) + d / (2 * sp.sqrt(sp.pi))
    assert sp.limit(rs.auc(curve), d, sp.oo) == 1
    assert (curve - q).subs({q: R(1, 2), d: 1}) == rs.Normal(0, 1).cdf(1) - R(1, 2)
    assert (curve.parametric.fpr.subs(t=0), curve.parametric.tpr.subs(t=d)) == (R(1, 2), R(1, 2))


def test_a_series_with_a_second_symbol():
    area = rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, s)))
    difference = sp.series(area, m, 0, 6).removeO() - sp.series(area.expr.rewrite(sp.erf), m, 0, 6).removeO()
    assert sp.simplify(difference) == 0


def test_arithmetic_keeps_digits_and_conditions(area):
    tail = 1 - rs.Normal(0, 1).cdf(20)
    assert str(tail.evalf(8)) == "2.7536241e-89"
    assert tail > 0
    with pytest.raises(rs.ConditionError):
        (2 * area).subs(a=-1)
    with pytest.raises(rs.ConditionError, match="undefined"):
        area / 0


def test_subs_takes_symbols_or_names(area):
    assert area.subs({a: 3, b: 1}) == area.subs(a=3, b=1) == area.subs(a, 3).subs({"b": 1}) == R(3, 4)
    assert area.subs({a: b, b: a}).expr == b / (a + b)
    assert area.subs({sp.Symbol("a"): k * b}).expr == k / (k + 1)


@pytest.mark.parametrize(
    ("use", "error", "cause"),
    [
        (lambda area: area.subs(c=1), rs.ParameterError, "no symbol c.*a, b"),
        (lambda area: area.subs(a=0), rs.ConditionError, "a > 0"),
        (lambda area: area.subs(a=-b), rs.ConditionError, "a > 0"),
        (lambda area: area.subs(a=float("nan")), rs.ParameterError, "NaN"),
        (lambda area: area.subs(a=sp.I), rs.ParameterError, "real"),
        (lambda area: area.subs(a="__import__('os')"), rs.ParameterError, "text"),
        (lambda area: area.subs(a=1).evalf(), rs.ParameterError, "value for b"),
        (lambda area: area.subs(a=1, b=1).evalf(10**9), rs.ParameterError, "digits"),
        (lambda area: area.doit(timeout=-1), rs.ParameterError, "timeout"),
    ],
)
def test_misuse_names_its_cause(area, use, error, cause):
    with pytest.raises(error, match=cause):
        use(area)


def test_a_symbol_s_own_assumption_is_a_condition():
    # The formula leans on d > 0, although a location may be negative.
    with pytest.raises(rs.ConditionError):
        rs.auc(rs.roc(rs.Laplace(0, 1), rs.Laplace(d, 1))).subs(d=-1)


def test_conditions_outlive_a_partial_substitution():
    width = rs.Uniform(m, x).quantile(1).subs(m=2)
    with pytest.raises(rs.ConditionError, match="low < high"):
        width.subs(x=1)


def test_the_limit_at_a_removable_singularity():
    slope = (rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 1))) - R(1, 2)) / m
    assert agrees(slope.subs(m=0), 1 / (2 * sp.sqrt(sp.pi)))
    with pytest.raises(rs.ConditionError, match="no limit"):
        (slope / m).subs(m=0)


def test_it_is_a_frozen_value_that_pickles():
    result = rs.dinegentropy(rs.roc(rs.Normal(0, 1), rs.Logistic(m, 1000)))
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert copy.subs(m=1).evalf(12) == result.subs(m=1).evalf(12)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.expr = 0


def test_forms():
    assert rs.Normal(0, 1).quantile(a).form == "closed"
    assert rs.InverseGaussian(1, 1).quantile(a).form == "implicit"
    assert rs.kl_divergence(rs.Normal(0, 1), rs.Logistic(0, 1)).form == "integral"


def test_display():
    curve = rs.roc_from_cdf(rs.Beta(1, 3))
    value = rs.dinegentropy(curve)
    assert repr(value) == "4/(3 ln 2) bits"
    assert value._repr_latex_() == r"$\displaystyle \frac{4}{3 \ln 2}\ \text{bits}$"
    for shown in (curve, curve.cases, rs.summary(curve), rs.likelihood_ratio(curve.controls, curve.cases)):
        assert shown._repr_latex_().startswith("$")


def test_steps_run_from_the_definition_to_the_result():
    result = rs.kl_divergence(rs.Weibull(k, a), rs.Weibull(k, b))
    rules = [step.rule for step in result.steps]
    assert (rules[0], result.steps[-1].expr) == ("definition", result.expr)
    assert {"substitution", "the gamma integral"} <= set(rules)


def test_doit_keeps_an_answer_that_checks_out():
    law = rs.from_pdf(sp.atan(x), x, (0, 1), normalize=True)
    below = law.cdf(R(1, 2))
    done = below.doit(timeout=120)
    assert (below.form, done.form) == ("integral", "closed")
    assert agrees(done, (sp.atan(R(1, 2)) - sp.log(R(5, 4))) / (sp.pi / 2 - sp.log(2)))
    assert "not proved" in done.steps[-2].rule


def test_doit_drops_an_answer_that_is_wrong_at_one_parameter(monkeypatch):
    result = rs.Result(sp.Integral(x**n, (x, 0, 1)), rs.Exponential(n).conditions)
    monkeypatch.setattr("rocsym.result.last_resort._in_worker", lambda integrals, timeout: [R(1, 2)])
    assert result.doit().form == "integral"


def test_doit_gives_up_in_time():
    result = rs.auc(rs.roc(rs.Gumbel(m, s), rs.StudentT(n)))
    assert result.doit(timeout=0.5) == result
