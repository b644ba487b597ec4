"""Expectations, means, variances and entropies."""

import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy import special, stats

import rocsym as rs
from tests.support.names import named

a, k, m, x = sp.symbols("a k m x")
N = rs.Normal


@pytest.mark.parametrize(
    ("law", "twin"),
    [
        (rs.Gamma(2.5, rate=2), stats.gamma(2.5, scale=0.5)),
        (rs.Beta(2, 3.5), stats.beta(2, 3.5)),
        (rs.Gumbel(1, 2), stats.gumbel_r(1, 2)),
        (rs.Triangular(0, 1, 4), stats.triang(0.25, scale=4)),
        (rs.StudentT(5), stats.t(5)),
        (rs.Poisson(3), stats.poisson(3)),
        (rs.Binomial(40, 0.3), stats.binom(40, 0.3)),
        (rs.Geometric(0.2), stats.geom(0.2)),
        (rs.sum_of(N(0, 1), rs.Exponential(0.5)), stats.exponnorm(2)),
    ],
    ids=named,
)
def test_against_scipy(law, twin):
    moments = rs.mean(law), rs.variance(law)
    assert {each.form for each in moments} == {"closed"}
    assert [*map(float, moments), float(rs.entropy(law))] == approx([*twin.stats(), twin.entropy()])


def test_a_long_sample():
    data = np.random.default_rng(0).integers(1000, size=5000)
    law = rs.Sample(data)
    assert rs.mean(law).expr == sp.Rational(int(data.sum()), 5000)
    assert float(rs.expectation(law, a * N(500, 100).cdf(x), x).subs(a=2)) == approx(
        2 * stats.norm.cdf(data, 500, 100).mean()
    )
    assert float(rs.entropy(law, base=2)) == approx(stats.entropy(np.bincount(data), base=2))


def test_several_markers():
    cov = [[2, 1], [1, 3]]
    law = rs.Independent(rs.MultivariateNormal([0, 0], cov), rs.Exponential(1))
    assert float(rs.entropy(law)) == approx(stats.multivariate_normal(cov=cov).entropy() + 1)


def test_kinks_and_jumps():
    payoff = sp.Piecewise((x, x >= 3), (sp.Abs(x - 1), True))
    assert float(rs.expectation(rs.Poisson(2), payoff, x)) == approx(
        stats.poisson(2).expect(lambda j: np.where(j >= 3, j, abs(j - 1)))
    )
    assert float(rs.expectation(N(1, 1), sp.Max(x, 0), x)) == approx(special.ndtr(1) + stats.norm.pdf(1))


def test_the_volume_under_a_three_class_surface():
    volume = rs.expectation(N(m, 2), N(0, 1).cdf(x) * N(3, 0.5).sf(x), x)
    assert volume.form == "closed"
    assert float(volume.subs(m=1)) == approx(
        stats.norm(1, 2).expect(lambda v: special.ndtr(v) * special.ndtr(6 - 2 * v))
    )


def test_divergence():
    mean = rs.mean(rs.Pareto(k, 1))
    assert (mean.subs(k=1).expr, mean.subs(k=3).expr) == (sp.oo, sp.Rational(3, 2))
    assert rs.mean(-rs.Pareto(1, 1)).expr == -sp.oo
    assert rs.variance(rs.StudentT(2)).expr == rs.expectation(rs.Geometric(0.5), 2**x, x).expr == sp.oo


@pytest.mark.parametrize(
    "call",
    [
        lambda: rs.mean(rs.Cauchy(0, 1)),
        lambda: rs.mean(rs.StudentT(k)).subs(k=1),
        lambda: rs.variance(rs.sum_of(N(0, 1), rs.Cauchy(0, 1))),
        lambda: rs.mean(rs.compound(N(0, a), a, rs.Pareto(0.5, 1))),
        lambda: rs.expectation(N(0, 1), 1 / x, x),
        lambda: rs.expectation(N(0, 1), sp.log(x), x),
        lambda: rs.expectation(rs.Poisson(2), 1 / (x - 3), x),
        lambda: rs.entropy(rs.Mixture([(1, N(0, 1)), (1, rs.Sample([0]))])),
    ],
)
def test_undefined(call):
    with pytest.raises(rs.RocsymError):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda t: rs.expectation(rs.Geometric(0.5), 4**t + (-1) ** t, t),
        lambda t: rs.expectation(rs.Geometric(0.5), (-3) ** t, t),
        lambda t: rs.mean(
            rs.censored(
                rs.compound(rs.Exponential(t), t, rs.truncated(rs.Normal(10, 0.5), 0, sp.oo)), 1, sp.oo
            )
        ),
        lambda t: rs.kl_divergence(rs.compound(rs.Normal(0, t), t, rs.LogNormal(0, 0.1)), rs.Gumbel(0, 1)),
        lambda t: rs.expectation(
            rs.truncated(rs.compound(rs.Poisson(t), t, rs.LogNormal(0, 0.1)), 1, sp.oo), sp.exp(t / 10), t
        ),
    ],
)
def test_a_divergence_that_no_quadrature_sees_gets_no_value(call):
    with pytest.raises(rs.RocsymError, match=r"infinite|not known whether|limit"):
        call(sp.Symbol("t")).evalf(6)
