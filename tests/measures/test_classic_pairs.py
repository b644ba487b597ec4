"""The classic formulas, exactly as they should be printed, and on both sides of their boundaries."""

import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from tests.support.symbols import R, a, agrees, b, d, k, k0, k1, m, m0, m1, n, s, s0, s1, u, v


def roc(controls, cases):
    return rs.roc(controls, cases).formula


def auc(controls, cases):
    return rs.auc(rs.roc(controls, cases))


kl = rs.kl_divergence

SNAPSHOTS = [
    (roc, rs.Exponential(a), rs.Exponential(b), "q^(b/a)"),
    (auc, rs.Exponential(a), rs.Exponential(b), "a/(a + b)"),
    (kl, rs.Exponential(a), rs.Exponential(b), "b/a + ln(a/b) - 1 nats"),
    (roc, rs.Normal(m0, s), rs.Normal(m1, s), "Φ((m₁ - m₀)/s + Φ⁻¹(q))"),
    (auc, rs.LogNormal(m0, s0), rs.LogNormal(m1, s1), "Φ((m₁ - m₀)/√(s₀^2 + s₁^2))"),
    (kl, rs.Normal(m0, s), rs.Normal(m1, s), "(m₁ - m₀)^2/(2 s^2) nats"),
    (kl, rs.Normal(m0, s0), rs.Normal(m1, s1), "(s₀^2 + (m₁ - m₀)^2)/(2 s₁^2) + ln(s₁/s₀) - 1/2 nats"),
    (roc, rs.Weibull(k, a), rs.Weibull(k, b), "q^((a/b)^k)"),
    (auc, rs.Weibull(k, a), rs.Weibull(k, b), "b^k/(a^k + b^k)"),
    (auc, rs.Frechet(k, a), rs.Frechet(k, b), "b^k/(a^k + b^k)"),
    (auc, rs.Rayleigh(a), rs.Rayleigh(b), "b^2/(a^2 + b^2)"),
    (auc, rs.Pareto(a, s), rs.Pareto(b, s), "a/(a + b)"),
    (auc, rs.Kumaraswamy(k, a), rs.Kumaraswamy(k, b), "a/(a + b)"),
    (auc, rs.Gumbel(0, s), rs.Gumbel(d, s), "1 - 1/(1 + exp(d/s))"),
    (auc, rs.Gamma(k0, rate=a), rs.Gamma(k1, rate=b), "I(a/(a + b); k₀, k₁)"),
    (roc, rs.Gamma(k0, rate=a), rs.Gamma(k1, rate=b), "Q(k₁, b Q⁻¹(k₀, q)/a)"),
    (auc, rs.Uniform(0, 1), rs.Beta(u, v), "u/(u + v)"),
    (auc, rs.Laplace(0, s), rs.Laplace(d, s), "1 - (d + 2 s) exp(-d/s)/(4 s)"),
    (kl, rs.Laplace(0, s), rs.Laplace(d, s), "d/s + exp(-d/s) - 1 nats"),
    (auc, rs.Cauchy(0, s), rs.Cauchy(d, s), "1/2 + arctan(d/(2 s))/π"),
    (kl, rs.Cauchy(m0, s0), rs.Cauchy(m1, s1), "ln(((m₁ - m₀)^2 + (s₀ + s₁)^2)/(4 s₀ s₁)) nats"),
    (auc, rs.Rayleigh(s), rs.Rice(d, s), "1 - exp(-d^2/(4 s^2))/2"),
    (kl, rs.Exponential(a), rs.Gamma(2, rate=a), "γ nats"),
]


@pytest.mark.parametrize(("measure", "first", "second", "text"), SNAPSHOTS)
def test_classic_formula(measure, first, second, text):
    assert str(measure(first, second)) == text


@pytest.mark.parametrize(
    ("law", "gini"),
    [
        (rs.LogNormal(m, s), "2 Φ(s/√2) - 1"),
        (rs.Pareto(k, s), "1/(2 k - 1)"),
        (rs.Lomax(k, s), "k/(2 k - 1)"),
        (rs.Weibull(k, s), "1 - 2^(-1/k)"),
        (rs.Frechet(k, s), "2^(1/k) - 1"),
        (rs.LogLogistic(k, s), "1/k"),
        (rs.InverseGamma(k, s), "B(k - 1/2, 1/2)/π"),
        (rs.HalfNormal(s), "√2 - 1"),
    ],
)
def test_gini_indices_of_kleiber_and_kotz(law, gini):
    assert str(rs.gini(rs.lorenz_curve(law))) == gini


def test_the_gini_index_of_gb2():
    # X² is four times a BetaPrime(3/2, 5/2) variable, for which the mean difference is elementary.
    index = rs.gini(rs.lorenz_curve(rs.GB2(k, s, u, v)))
    assert index.form == "closed"
    assert agrees(index.subs(k=2, s=2, u=R(3, 2), v=R(5, 2)), R(5, 16))
    with pytest.raises(rs.ConditionError, match="finite mean"):
        index.subs(k=2, v=R(1, 2))


@pytest.mark.parametrize(
    ("law", "cause"), [(rs.Normal(-5, 1), "positive mean"), (rs.Pareto(1, 1), "finite mean")]
)
def test_no_lorenz_curve(law, cause):
    with pytest.raises(rs.ConditionError, match=cause):
        rs.lorenz_curve(law)


def test_infinite_outside_the_region_of_convergence():
    divergence = kl(rs.Gamma(k, rate=1), rs.InverseGamma(1, 1))
    assert [divergence.subs(k=shape).expr for shape in (R(1, 2), 1)] == [sp.oo, sp.oo]
    # E[1/X] = 1 and E[ln X] = 1 - γ, with an entropy of 1 + γ.
    assert agrees(divergence.subs(k=2), 2 - 3 * sp.EulerGamma)


def test_cases_by_the_order_of_the_supports():
    pair = rs.Uniform(0, a), rs.Uniform(0, b)
    points = [{"a": 2, "b": 3}, {"a": 2, "b": 2}, {"a": 3, "b": 2}]
    assert [auc(*pair).subs(at).expr for at in points] == [R(2, 3), R(1, 2), R(1, 3)]
    assert [kl(*pair).subs(at).expr for at in points] == [sp.log(R(3, 2)), 0, sp.oo]


def test_equal_parameters():
    pair = rs.Logistic(m0, s), rs.Logistic(m1, s)
    assert (auc(*pair).subs(m0=1, m1=1).expr, kl(*pair).subs(m0=1, m1=1).expr) == (R(1, 2), 0)
    assert agrees(auc(*pair).subs(m0=0, m1=R(1, 10**30), s=1) - R(1, 2), R(1, 6 * 10**30))


@pytest.mark.parametrize(
    ("controls", "cases", "values"),
    [
        (rs.Uniform(0, 2), rs.Uniform(1, 4), [R(2, 3), 1, 1]),
        (rs.Uniform(1, 4), rs.Uniform(0, 2), [0, 0, 1]),
        (rs.Uniform(1, 2), rs.Uniform(0, 4), [R(1, 2), R(5, 8), 1]),
    ],
)
def test_the_ends_of_a_curve(controls, cases, values):
    curve = rs.roc(controls, cases)
    points = (0, R(1, 2), 1)
    assert [curve(q).expr for q in points] == [curve.expr.subs(curve.variable, q) for q in points] == values
    assert [1 - rs.reflected(curve).expr.subs(rs.reflected(curve).variable, 1 - q) for q in points] == values


def test_a_parameter_may_have_the_name_of_the_variable():
    q, x = sp.symbols("q x", positive=True)
    curve = rs.roc(rs.Exponential(q), rs.Weibull(n, x))
    assert curve.variable.name not in ("q", "x")
    assert rs.auc(curve).subs(q=3, x=1, n=1).expr == R(3, 4)


def test_special_values_close_an_integral():
    area = auc(rs.Normal(1, 1), rs.Gamma(k, rate=1))
    assert (area.form, area.subs(k=2).form) == ("integral", "closed")


def test_many_symbolic_ends_give_the_definition():
    ends = sp.symbols("l0 t0 h0 l1 t1 h1")
    area = auc(rs.Triangular(*ends[:3]), rs.Triangular(*ends[3:]))
    assert area.form == "integral"
    # The integral of (2x - x²)·2x over (0, 1).
    assert area.subs(dict(zip(ends, (0, 0, 1, 0, 1, 1), strict=True))).expr == R(5, 6)


def test_the_definition_with_many_symbolic_ends_is_right_as_it_stands():
    """`subs` derives again, so the formula itself is evaluated."""
    ends = sp.symbols("l0 t0 h0 l1 t1 h1")
    area = auc(rs.Triangular(*ends[:3]), rs.Triangular(*ends[3:]))
    first, second = stats.triang(0.25, 0, 4), stats.triang(0.5, 1, 8)
    expected = integrate.quad(lambda x: first.pdf(x) * second.sf(x), 0, 4, points=[1])[0]
    formula = area.expr.xreplace(dict(zip(ends, map(sp.S, (0, 1, 4, 1, 5, 9)), strict=True)))
    assert float(rs.Result(formula)) == pytest.approx(expected)


def test_a_parameter_whose_powers_cancel():
    shift = rs.youden(rs.roc(rs.Exponential(k), rs.Exponential(1)))
    area = rs.auc(rs.lr_roc(rs.Normal(0, 1), rs.Normal(shift, 1)))
    assert area.form == "closed"
    assert float(area.subs(k=2)) == pytest.approx(stats.norm.cdf(0.25 / 2**0.5))
