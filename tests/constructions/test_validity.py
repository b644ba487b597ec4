"""What a typed function asks of its parameters and of its variable is never lost."""

import pytest
import sympy as sp
from scipy import special
from sympy import stats

import rocsym as rs

a, b, m, s, v, w, x = sp.symbols("a b m s v w x")
HALF = sp.S.Half
NORMAL = rs.Normal(0, 1)


def test_a_mass_that_is_one_for_some_values_only():
    law = rs.from_pdf(sp.Piecewise((1 / b, x < b), (0, True)), x, (0, 2))
    assert law.cdf(1).subs(b=2).expr == HALF
    with pytest.raises(rs.ConditionError):
        law.cdf(1).subs(b=40)


def test_a_mass_that_algebra_has_not_proved_is_checked_at_the_values():
    density = (1 + sp.floor(s / 100)) * 2 * sp.exp(x**2) / (sp.sqrt(sp.pi) * sp.erfi(1))
    law = rs.from_pdf(density, x, (0, 1))
    assert float(law.cdf(HALF).subs(s=1)) == pytest.approx(special.erfi(0.5) / special.erfi(1))
    for holder in (law, law.cdf(HALF), rs.Mixture([(1, law), (1, NORMAL)]), rs.transform(law, 2 * x, x)):
        with pytest.raises(rs.ConditionError, match="mass"):
            holder.subs(s=1000)


@pytest.mark.parametrize("family", [rs.Exponential, rs.Poisson])
def test_the_weights_of_a_mixture_keep_their_conditions(family):
    with pytest.raises(rs.ConditionError):
        rs.Mixture([(w, family(m)), (v, NORMAL)]).subs(m=1).subs(w=-1, v=-1)


@pytest.mark.parametrize(("law", "expected"), [(rs.Binomial(2, HALF), 0.25), (rs.Poisson(1), sp.exp(-1))])
@pytest.mark.parametrize("function", [sp.sqrt(x + a) - 1, sp.log(x + a)])
def test_a_function_of_counts_must_be_real_at_each(law, expected, function):
    chance = rs.transform(law, function, x).cdf(0)
    assert float(chance.subs(a=1)) == pytest.approx(float(expected))
    with pytest.raises(rs.ConditionError):
        chance.subs(a=-HALF)


@pytest.mark.parametrize(
    ("law", "fitting", "unfitting"),
    [
        (NORMAL, "real", "positive nonnegative negative nonzero integer rational irrational"),
        (rs.Exponential(1), "positive nonnegative nonzero", "nonpositive integer"),
        (rs.Poisson(2), "nonnegative integer rational", "positive nonzero even prime"),
        (rs.Sample([3, 5]), "positive odd prime", "even negative"),
        (rs.Mixture([(1, rs.Sample([0])), (1, rs.Exponential(1))]), "nonnegative", "positive integer"),
    ],
)
def test_the_variable_s_assumptions_must_fit_the_law(law, fitting, unfitting):
    for name in fitting.split():
        t = sp.Symbol("t", **{name: True})
        assert rs.transform(law, 2 * t, t).cdf(8) == law.cdf(4)
    for name in unfitting.split():
        t = sp.Symbol("t", **{name: True})
        with pytest.raises(rs.RocsymError, match="assumptions"):
            rs.transform(law, 2 * t, t)


def test_the_variable_s_assumptions_must_fit_a_typed_support():
    t, n = sp.Symbol("t", positive=True), sp.Symbol("n", integer=True)
    assert rs.from_pdf(sp.exp(-abs(t)), t, (0, sp.oo)).sf(1).expr == sp.exp(-1)
    for make in (
        lambda: rs.from_pdf(abs(t), t, (-1, 1), normalize=True),
        lambda: rs.from_cdf(n, n, (0, 1)),
        lambda: rs.roc_from_cdf(n + sp.sin(sp.pi * n) / 4, n),
        lambda: rs.transform(rs.Uniform(a, 2), abs(t), t).subs(a=-1),
    ):
        with pytest.raises(rs.RocsymError, match="assumptions"):
            make()


def test_a_result_as_the_function_must_hold_on_the_support():
    area = rs.auc(rs.roc(rs.Exponential(x), rs.Exponential(1)))
    assert rs.transform(rs.Uniform(0, 2), area, x).cdf(HALF).expr == HALF
    with pytest.raises(rs.RocsymError, match="x > 0"):
        rs.transform(NORMAL, area, x)


def test_a_parameter_may_be_named_x():
    shifted = rs.from_sympy(stats.Normal("Z", 0, 1) + x)
    assert shifted.cdf(1).subs(x=1).expr == HALF
    assert repr(shifted).endswith("t + x)")
    assert rs.from_sympy(stats.Frechet("Z", 2, 1, x)).cdf(2).subs(x=1).expr == sp.exp(-1)


@pytest.mark.parametrize("constant", [stats.Expectation, stats.Variance, lambda z: stats.Probability(z > 0)])
def test_a_moment_is_not_taken_for_the_variable(constant):
    z = stats.Normal("Z", 3, 1)
    with pytest.raises(rs.ParameterError, match="put its value"):
        rs.from_sympy(z + constant(z))
