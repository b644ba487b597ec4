"""Compound laws, random thresholds, and the digits of laws whose density is an integral."""

import pickle

import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy import integrate, optimize, special, stats

import rocsym as rs
from rocsym.errors import DerivationError
from tests.support.names import named

a, b, s, t, x = sp.symbols("a b s t x")
N, E, U = rs.Normal, rs.Exponential, rs.Uniform
NOISY = rs.compound(rs.Logistic(t, 1), t, N(1, 1))
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(120)


def noisy(function, point):
    return function(point - 1 - NODES) @ WEIGHTS / WEIGHTS.sum()


def quad(function, *ends):
    return integrate.quad(function, *ends, epsabs=1e-13, limit=200)[0]


@pytest.mark.parametrize(
    ("law", "prior", "twin"),
    [
        (N(t, 3), N(1, 4), stats.norm(1, 5)),
        (rs.Poisson(t), rs.Gamma(2.5, rate=3), stats.nbinom(2.5, 0.75)),
        (rs.Binomial(6, t), rs.Beta(1.5, 2.5), stats.betabinom(6, 1.5, 2.5)),
        (E(t), rs.Gamma(3, rate=2), stats.lomax(3, scale=2)),
        (N(0, sp.sqrt(t)), rs.InverseGamma(2.5, 2.5), stats.t(5)),
        (rs.Binomial(t, 0.25), rs.Poisson(8), stats.poisson(2)),
        (U(-t, t), rs.Gamma(2, rate=1), stats.laplace()),
        (rs.Gamma(t, rate=1), rs.Geometric(0.25), stats.expon(scale=4)),
    ],
    ids=named,
)
def test_known_laws_close(law, prior, twin):
    made = rs.compound(law, t, prior)
    density = getattr(twin, "pmf", None) or twin.pdf
    assert made.pdf(2).form == "closed"
    assert (float(made.pdf(2)), float(made.cdf(2))) == approx((density(2), twin.cdf(2)))
    assert (float(rs.mean(made)), float(rs.variance(made))) == approx(twin.stats())
    assert pickle.loads(pickle.dumps(made)) == made


@pytest.mark.parametrize(("df", "shape"), [(2, 1), (7, 1), (7, 2), (3, 3)])
def test_swerling_targets(df, shape):
    tail = rs.compound(rs.NoncentralChiSquared(a, t), t, rs.Gamma(shape, scale=s)).sf(9)
    assert tail.form == "closed"
    expected = quad(lambda v: stats.ncx2.sf(9, df, v) * stats.gamma.pdf(v, shape, scale=3), 0, 200)
    assert float(tail.subs(a=df, s=3)) == approx(expected)


@pytest.mark.parametrize(
    ("law", "given"),
    [
        (U(0, t**2 + 1), lambda v: min(1.5 / (v**2 + 1), 1)),
        (rs.censored(N(0, 1), -sp.oo, t), lambda v: 1 if v <= 1.5 else special.ndtr(1.5)),
        (rs.Binomial(3, 1 / (1 + sp.exp(-t))), lambda v: stats.binom.cdf(1, 3, special.expit(v))),
        (rs.Poisson(sp.exp(t)), lambda v: stats.poisson.cdf(1, np.exp(v))),
    ],
    ids=["turning end", "moving atom", "logistic", "lognormal"],
)
def test_a_mixed_prior(law, given):
    prior = rs.Mixture([(1, rs.Sample([0.5])), (3, U(-1, 2))])
    smooth = integrate.quad(given, -1, 2, points=[-(0.5**0.5), 0.5**0.5, 1.5])[0] / 3
    assert float(rs.compound(law, t, prior).cdf(1.5)) == approx((given(0.5) + 3 * smooth) / 4)


def test_a_kink_that_stays_in_place():
    law = rs.compound(rs.Laplace(0, t), t, U(1, 3))
    assert float(law.cdf(0)) == float(law.cdf(x).subs(x=0)) == 0.5


def test_an_end_that_moves_with_a_count():
    counts = np.arange(1, 80)
    expected = 0.5**counts @ np.minimum(2.5 / counts, 1)
    assert float(rs.compound(U(0, t), t, rs.Geometric(0.5)).cdf(2.5)) == approx(expected)


def test_the_prior_must_keep_to_the_domain():
    for law, prior in ((N(0, t), N(0, 1)), (rs.Binomial(t, 0.5), rs.Sample([1, 2.5]))):
        with pytest.raises(rs.RocsymError, match="leaves the domain"):
            rs.compound(law, t, prior)
    with pytest.raises(rs.ConditionError):
        rs.compound(rs.Bernoulli(t), t, U(0, b)).subs(b=2)


def test_a_value_is_not_captured():
    law = rs.compound(N(t, s), t, N(0, 4)).subs(s=t).subs(t=3)
    assert float(law.cdf(5)) == approx(special.ndtr(1))


def test_depth_is_limited():
    with pytest.raises(DerivationError, match="only 1 deep"):
        rs.compound(N(s, 1), s, NOISY)


def test_a_far_narrow_part_of_the_prior():
    prior = rs.truncated(rs.Mixture([(1, N(1, 0.01)), (1, N(1100, 0.01))]), 0.5, sp.oo)
    expected = stats.gamma.pdf(1100, 1100 + NODES / 100) @ WEIGHTS / WEIGHTS.sum() / 2
    assert float(rs.compound(rs.Gamma(t, rate=1), t, prior).pdf(1100)) == approx(expected)


def test_a_double_integral():
    expected = quad(
        lambda v: stats.norm.pdf(v) * (stats.norm.logpdf(v) - np.log(noisy(stats.logistic.pdf, v))), -9, 9
    )
    assert float(rs.kl_divergence(N(0, 1), NOISY).evalf(12)) == approx(expected, rel=1e-11)


def test_the_area_is_the_mean_of_the_areas():
    area = rs.auc(rs.roc(E(1), rs.compound(E(t), t, rs.LogNormal(0, 1))))
    value = area.evaluate()
    assert value.proved and float(value.number) == approx(0.5)


def test_crossings_that_are_read_at_points():
    def excess(point):
        return noisy(stats.logistic.pdf, point) - stats.norm.pdf(point)

    left, right = optimize.brentq(excess, -5, 0), optimize.brentq(excess, 0, 5)
    gains = [special.ndtr(each) - noisy(stats.logistic.cdf, each) for each in (left, right)]
    index = rs.youden(rs.roc(N(0, 1), NOISY)).evaluate(12)
    assert not index.proved and float(index.number) == approx(gains[1], rel=1e-10)
    assert float(rs.total_variation(N(0, 1), NOISY).evalf(12)) == approx(gains[1] - gains[0], rel=1e-10)


def test_a_ratio_with_a_turn():
    grid = np.linspace(-12, 40, 400_001)
    controls, cases = (np.diff(law.cdf(grid)) for law in (stats.norm(0, 0.5), stats.exponnorm(1)))
    order = np.argsort(-cases / (controls + 1e-300))
    expected = np.interp(0.2, controls[order].cumsum(), cases[order].cumsum())
    assert float(rs.lr_roc(N(0, 0.5), rs.sum_of(N(0, 1), E(1)))(0.2)) == approx(expected)


class TestRandomThresholds:
    def test_binormal(self):
        curve = rs.roc(N(0, 1), N(2, 3))
        assert float(rs.sensitivity(curve, N(1, 4))) == approx(special.ndtr(0.2))
        assert float(rs.specificity(curve, N(1, 4))) == approx(special.ndtr(17**-0.5))

    @pytest.mark.parametrize(
        ("direction", "rate"), [("higher", stats.skellam.sf(0, 2, 1)), ("lower", stats.skellam.cdf(-1, 2, 1))]
    )
    def test_a_tie_is_negative(self, direction, rate):
        assert float(
            rs.sensitivity(rs.roc(rs.Poisson(3), rs.Poisson(2), direction), rs.Poisson(1))
        ) == approx(rate)

    def test_ratios(self):
        assert rs.sensitivity(rs.lr_roc(U(0, 2), U(1, 3)), U(0, 2)).expr == sp.Rational(3, 4)
        counts = np.arange(60)
        expected = stats.poisson.pmf(counts, 2) @ stats.expon.cdf(2.0**counts / np.e)
        assert float(rs.sensitivity(rs.lr_roc(rs.Poisson(1), rs.Poisson(2)), E(1))) == approx(expected)


def test_a_function_that_turns_is_taken_on_the_whole_support():
    mean, marker = sp.symbols("mean marker")
    law = rs.compound(rs.transform(rs.Normal(mean, 1), marker**2, marker), mean, rs.Normal(0, 1))
    assert float(law.cdf(1)) == pytest.approx(stats.chi2.cdf(0.5, 1))
