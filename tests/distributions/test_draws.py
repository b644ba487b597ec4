"""Seeded draws of every kind of law, against distribution functions from SciPy or from textbooks."""

import random

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import rocsym as rs
from rocsym.distributions.families import FAMILIES
from rocsym.distributions.inversion import inverse
from rocsym.errors import DerivationError
from tests.support.random_laws import random_law
from tests.support.twins import twin

SIZE = 20_000
x, t, k = sp.symbols("x t k")
N, E, norm = rs.Normal, rs.Exponential, stats.norm


def assert_fits(draws, cdf):
    """By the Dvoretzky-Kiefer-Wolfowitz bound, which holds with atoms too, at the level 10⁻⁴."""
    points = np.quantile(draws, np.linspace(0.005, 0.995, 100), method="nearest")
    points = np.append(points, (points[1:] + points[:-1]) / 2)
    gaps = np.searchsorted(np.sort(draws), points, side="right") / len(draws) - cdf(points)
    assert np.abs(gaps).max() < np.sqrt(np.log(2e4) / (2 * len(draws)))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_a_continuous_family(family):
    law = random_law(family, random.Random(family.__name__))
    assert_fits(law.sample(SIZE, rng=1), twin(law).cdf)


def ratio(controls, cases):
    return rs.likelihood_ratio(controls, cases)


def spike(v):
    return (norm.cdf(v) + norm.cdf(v, 1000, 1e-6)) / 2


def poisson_sum_of_exponentials(v):
    return np.exp(-2) + sum(stats.poisson.pmf(n, 2) * stats.gamma.cdf(v, n) for n in range(1, 30))


LAWS = {
    "Bernoulli": (lambda: rs.Bernoulli(0.3), stats.bernoulli(0.3).cdf),
    "binomial": (lambda: rs.Binomial(10**9, 0.3), stats.binom(10**9, 0.3).cdf),
    "Poisson": (lambda: rs.Poisson(3), stats.poisson(3).cdf),
    "geometric": (lambda: rs.Geometric(0.2), stats.geom(0.2).cdf),
    "Wald near Lévy": (lambda: rs.InverseGaussian(1e8, 1e-8), stats.levy(scale=1e-8).cdf),
    "negative binomial": (lambda: rs.NegativeBinomial(2.5, 0.4), stats.nbinom(2.5, 0.4).cdf),
    "root of a tiny gamma": (lambda: rs.GeneralizedGamma(1e-4, 1, 10**4), stats.uniform.cdf),
    "sample": (
        lambda: rs.Sample([0.5, 2, 3], [1, 2, 1]),
        stats.rv_discrete(values=([0.5, 2, 3], [0.25, 0.5, 0.25])).cdf,
    ),
    "large sample": (lambda: rs.Sample(np.arange(5000)), stats.randint(0, 5000).cdf),
    "tenths": (
        lambda: rs.Poisson(3) / 10,
        lambda v: stats.poisson.cdf(np.searchsorted(np.arange(40) / 10, v, "right") - 1, 3),
    ),
    "typed density": (lambda: rs.from_pdf(x * sp.exp(-x), x, (0, sp.oo)), stats.gamma(2).cdf),
    "typed without a closed cdf": (
        lambda: rs.from_pdf(sp.exp(-sp.cosh(sp.log(x))) / x, x, (0, sp.oo), normalize=True),
        stats.geninvgauss(0, 1).cdf,
    ),
    "typed pole": (lambda: rs.from_cdf(x**0.02, x, (0, 1)), stats.powerlaw(0.02).cdf),
    "typed heavy tail": (lambda: rs.from_cdf(1 - x**-0.05, x, (1, sp.oo)), stats.pareto(0.05).cdf),
    "typed masses": (lambda: rs.from_pmf(1 / (k * (k + 1)), k, (1, sp.oo)), lambda v: 1 - 1 / (v // 1 + 1)),
    "SciPy's density": (lambda: rs.from_scipy(stats.skewnorm(3, 1, 2)), stats.skewnorm(3, 1, 2).cdf),
    "SciPy's count": (
        lambda: rs.from_scipy(stats.hypergeom(30, 10, 8)),
        lambda v: stats.hypergeom.cdf(v // 1, 30, 10, 8),
    ),
    "SciPy's count past 64 bits": (
        lambda: rs.from_scipy(stats.yulesimon(0.05)),
        lambda v: stats.yulesimon.cdf(v // 1, 0.05),
    ),
    "narrow peak": (lambda: rs.Mixture([(1, N(0, 1)), (1, N(1000, 1e-6))]), spike),
    "zero-inflated": (lambda: rs.Mixture([(1, rs.Sample([0])), (3, E(1))]), lambda v: 1 - 0.75 * np.exp(-v)),
    "square": (lambda: rs.transform(N(0, 1), x**2, x), stats.chi2(1).cdf),
    "log of what underflows": (
        lambda: rs.transform(rs.Beta(0.001, 1), -sp.log(x), x),
        stats.expon(scale=1000).cdf,
    ),
    "root of a count": (
        lambda: rs.transform(rs.Poisson(9), sp.sqrt(x), x),
        lambda v: stats.poisson.cdf(v**2 + 1e-9, 9),
    ),
    "rounded down": (lambda: rs.transform(E(0.5), sp.floor(x), x), stats.planck(0.5).cdf),
    "sum": (lambda: rs.sum_of(N(0, 1), E(0.5)), stats.exponnorm(2).cdf),
    "sum of copies": (lambda: rs.sum_of(rs.Uniform(0, 1), copies=2), stats.triang(0.5, 0, 2).cdf),
    "sum of many": (lambda: rs.sum_of(E(2), copies=10**4), stats.gamma(10**4, scale=0.5).cdf),
    "maximum": (
        lambda: rs.max_of(N(0, 1), E(1), copies=2),
        lambda v: (norm.cdf(v) * stats.expon.cdf(v)) ** 2,
    ),
    "least of a billion": (lambda: rs.min_of(E(1), copies=10**9), stats.expon(scale=1e-9).cdf),
    "truncated": (lambda: rs.truncated(N(0, 1), -1, 2), stats.truncnorm(-1, 2).cdf),
    "far truncation": (lambda: rs.truncated(N(0, 1), 50, sp.oo), stats.truncnorm(50, np.inf).cdf),
    "far truncated count": (lambda: rs.truncated(rs.Geometric(0.5), 2001, sp.oo), stats.geom(0.5, 2000).cdf),
    "censored": (lambda: rs.censored(N(0, 1), -1, 1), lambda v: np.where(v < 1, norm.cdf(v), 1)),
    "binned": (lambda: rs.binned(N(0, 1), [0, 1]), lambda v: np.where(v < 2, norm.cdf(v // 1), 1)),
    "gamma-Poisson": (lambda: rs.compound(rs.Poisson(t), t, rs.Gamma(3, rate=1)), stats.nbinom(3, 0.5).cdf),
    "random variance": (lambda: rs.compound(N(0, sp.sqrt(t)), t, E(0.5)), stats.laplace.cdf),
    "random trials": (lambda: rs.compound(rs.Binomial(t, 0.5), t, rs.Poisson(6)), stats.poisson(3).cdf),
    "random copies": (
        lambda: rs.compound(rs.sum_of(E(1), copies=t), t, rs.Poisson(2)),
        poisson_sum_of_exponentials,
    ),
    "random typed law": (
        lambda: rs.compound(rs.from_cdf(1 - sp.exp(-t * x), x, (0, sp.oo)), t, E(1)),
        stats.lomax(1).cdf,
    ),
    "length bias": (lambda: rs.length_biased(rs.LogNormal(0, 1)), stats.lognorm(1, scale=np.e).cdf),
    "length-biased count": (lambda: rs.length_biased(rs.Poisson(2)), stats.poisson(2, 1).cdf),
    "ratio": (lambda: ratio(N(0, 1), N(1, 1)).controls, stats.lognorm(1, scale=np.exp(-0.5)).cdf),
    "ratio of counts": (
        lambda: ratio(rs.Poisson(1), rs.Poisson(2)).cases,
        lambda v: stats.poisson.cdf(np.log2(v * np.e) + 1e-9, 2),
    ),
    "ratio of copies": (
        lambda: ratio(*(rs.Independent(E(rate), copies=3) for rate in (2, 1))).cases,
        lambda v: stats.gamma.cdf(np.log(8 * v), 3),
    ),
    "ratio of correlated markers": (
        lambda: ratio(*(rs.MultivariateNormal([0, 0], [[2 * s, s], [s, 3 * s]]) for s in (1, 2))).controls,
        lambda v: stats.chi2.cdf(4 * np.log(2 * v), 2),
    ),
}


@pytest.mark.parametrize("name", LAWS)
def test_a_construction(name):
    law, cdf = LAWS[name]
    assert_fits(law().sample(SIZE, rng=1), cdf)


@pytest.mark.parametrize("cdf", [spike, stats.cauchy.cdf, special.expit], ids=["peak", "heavy", "light"])
def test_inversion_is_far_closer_than_draws_could_show(cdf):
    levels = np.append(np.random.default_rng(1).random(SIZE), [1e-15, 1e-12, 1 - 1e-12])
    with np.errstate(all="ignore"):
        points = inverse(cdf, (-np.inf, np.inf, 0, 1), False)(levels)
    assert (cdf(np.nextafter(points, -np.inf)) - 1e-8 < levels).all()
    assert (levels < cdf(np.nextafter(points, np.inf)) + 1e-8).all()
    assert cdf(points[-3]) == pytest.approx(1e-15, rel=1e-6, abs=0)


def test_a_density_spares_the_distribution_function_and_misses_no_peak():
    asked = []
    with np.errstate(all="ignore"):
        quantiles = inverse(
            lambda v: asked.extend(v) or spike(v),
            (-np.inf, np.inf, 0, 1),
            False,
            lambda v: (norm.pdf(v) + norm.pdf(v, 1000, 1e-6)) / 2,
        )
    assert len(asked) < 300
    assert quantiles(np.array([0.1, 0.9])) == pytest.approx(
        [norm.ppf(0.2), norm.ppf(0.8, 1000, 1e-6)], abs=1e-7
    )


def test_several_markers_keep_their_order_and_their_correlation():
    pair = rs.MultivariateNormal([1, 2], [[1, -0.8], [-0.8, 4]])
    draws = rs.Independent(pair, rs.Poisson(3), copies=2).sample(50_000, rng=1)
    assert draws.mean(axis=0) == pytest.approx([1, 2, 3] * 2, abs=0.04)
    assert np.cov(draws.T) == pytest.approx(
        np.kron(np.eye(2), [[1, -0.8, 0], [-0.8, 4, 0], [0, 0, 3]]), abs=0.1
    )


def test_shapes_types_and_seeds():
    assert [N(0, 1).sample(size).shape for size in (0, 3, (2, 3), np.int64(4))] == [(0,), (3,), (2, 3), (4,)]
    assert rs.Poisson(3).sample(5).dtype == np.int64
    assert (N(1, 2).sample(200_000, rng=7) == np.random.default_rng(7).normal(1, 2, 200_000)).all()
    rng = np.random.default_rng(7)
    assert N(0, 1).sample(1, rng) != N(0, 1).sample(1, rng)


@pytest.mark.parametrize("size", [-1, 2.5, "3", None, True, (2, -1), 10**30])
def test_a_bad_size(size):
    with pytest.raises(rs.ParameterError, match="size must be"):
        N(0, 1).sample(size)


@pytest.mark.parametrize("rng", [-1, 0.5, "seed", random.Random(1)])
def test_a_bad_rng(rng):
    with pytest.raises(rs.ParameterError, match="rng must be"):
        N(0, 1).sample(3, rng)


def test_what_cannot_be_drawn_says_why():
    with pytest.raises(rs.ParameterError, match="give numbers for t, x"):
        N(x, t).sample(3)
    with pytest.raises(DerivationError, match="too many"):
        rs.compound(rs.sum_of(E(1), copies=t), t, rs.Poisson(10**9)).sample(100)
    with pytest.raises(DerivationError, match="overflow"):
        rs.Geometric(1e-20).sample(3)
