"""Affine images, sums and linear scores, against SciPy."""

import pickle
import subprocess
import sys
from math import comb, factorial

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats

import rocsym as rs
from rocsym import Exponential, Normal, Poisson, Uniform, projected, sum_of
from tests.support.names import named

a, b, n, x = sp.symbols("a b n x")
ZERO = rs.Sample([0])


def near(value):
    return pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("scale", [2, -0.5])
@pytest.mark.parametrize(
    ("law", "twin"),
    [
        (rs.Gamma(2, rate=1), stats.gamma(2)),
        (rs.Laplace(1, 2), stats.laplace(1, 2)),
        (Poisson(3), stats.poisson(3)),
        (rs.Sample([1, 2, 2, 4]), stats.rv_discrete(values=([1, 2, 4], [0.25, 0.5, 0.25]))),
    ],
)
def test_affine_images(law, twin, scale):
    for image in (scale * law + 1, (a * law + b).subs(a=scale, b=1), 1 - law / (-1 / scale)):
        assert float(image.cdf(scale * 2.5 + 1)) == near((twin.cdf if scale > 0 else twin.sf)(2.5))
        assert float(image.quantile(0.3)) == near(scale * twin.ppf(0.3 if scale > 0 else 0.7) + 1)


def test_any_number_may_stand_on_the_left():
    assert {each * Normal(0, 1) for each in (2, np.float64(2), sp.S(2), rs.Result(2))} == {Normal(0, 1) * 2}
    assert (0 * Normal(0, 1) + 3).pdf(3) == 1


def test_arithmetic_needs_no_other_name():
    subprocess.run([sys.executable, "-c", "import rocsym; 1 - rocsym.Normal(0, 1)"], check=True)


@pytest.mark.parametrize(
    ("law", "twin"),
    [
        (sum_of(Normal(1, 3), -2 * Normal(0, 2)), stats.norm(1, 5)),
        (sum_of(rs.ChiSquared(3), Exponential(0.5), 2 * rs.Gamma(0.25, rate=1)), stats.chi2(5.5)),
        (sum_of(rs.Cauchy(1, 1), -2 * rs.Cauchy(0, 1)), stats.cauchy(1, 3)),
        (sum_of(rs.NoncentralChiSquared(2, 1), rs.transform(Normal(1, 1), x**2, x)), stats.ncx2(3, 2)),
        (sum_of(rs.InverseGaussian(1, 2), copies=3), stats.invgauss(1 / 6, scale=18)),
        (sum_of(rs.InverseGamma(0.5, 0.5), copies=2), stats.levy(scale=4)),
        (sum_of(Poisson(0.5), copies=n).subs(n=7), stats.poisson(3.5)),
        (sum_of(rs.Bernoulli(0.3), rs.Binomial(2, 0.3), copies=3), stats.binom(9, 0.3)),
        (sum_of(rs.Geometric(0.4), rs.NegativeBinomial(1.5, 0.4)), stats.nbinom(2.5, 0.4, loc=1)),
        (sum_of(Poisson(4), -Poisson(1)), stats.skellam(4, 1)),
        (sum_of(Exponential(0.5), Normal(0, 1)), stats.exponnorm(2)),
        (sum_of(Exponential(1), -Exponential(1)), stats.laplace()),
        (sum_of(Uniform(0, 1), Uniform(0, 3)), stats.trapezoid(0.25, 0.75, scale=4)),
        (projected(rs.MultivariateNormal([1, 2], [[2, 1], [1, 3]]), [1, 2]), stats.norm(5, 18**0.5)),
        (projected(rs.Independent(Exponential(2), Exponential(1)), [2, 1]), stats.gamma(2)),
    ],
    ids=named,
)
def test_closed_sums(law, twin):
    for point in (-1, 3):
        assert law.cdf(point).form == "closed"
        assert float(law.cdf(point)) == near(twin.cdf(point))
        assert float(law.pdf(point)) == near((twin.pmf if law.has_atoms else twin.pdf)(point))
    assert pickle.loads(pickle.dumps(law)) == law


@pytest.mark.parametrize(
    ("first", "second", "twin", "other"),
    [
        (rs.Gamma(3, rate=1), Normal(0, 1), stats.gamma(3), stats.norm()),
        (rs.Gamma(2.5, rate=1), Normal(0, 1), stats.gamma(2.5), stats.norm()),
        (rs.Gamma(2.5, rate=1), rs.NoncentralChiSquared(2, 1), stats.gamma(2.5), stats.ncx2(2, 1)),
        (Uniform(0, 2), Normal(0, 1), stats.uniform(0, 2), stats.norm()),
        (rs.Laplace(0, 1), Normal(0, 1), stats.laplace(), stats.norm()),
        (rs.LogNormal(0, 1), Normal(0, 1), stats.lognorm(1), stats.norm()),
        (rs.Pareto(2, 1), Exponential(1), stats.pareto(2), stats.expon()),
        (Poisson(2), Normal(0, 1), stats.poisson(2), stats.norm()),
        (Poisson(2), Exponential(1), stats.poisson(2), stats.expon()),
        (Poisson(2), rs.Geometric(0.5), stats.poisson(2), stats.geom(0.5)),
        (Poisson(2), -rs.Binomial(30, 0.1) + 30, stats.poisson(2), stats.binom(30, 0.9)),
        (rs.Binomial(3, 0.5), rs.Binomial(4, 0.2), stats.binom(3, 0.5), stats.binom(4, 0.2)),
    ],
    ids=named,
)
def test_convolutions(first, second, twin, other):
    law, point = sum_of(first, second), 3 if second.has_atoms else 2.5
    functions = (law.cdf, other.cdf), (law.sf, other.sf), (law.pdf, getattr(other, "pmf", None) or other.pdf)
    for own, partner in functions:
        if first.has_atoms:
            expected = twin.pmf(np.arange(60)) @ partner(point - np.arange(60))
        else:
            expected = sum(
                integrate.quad(lambda y, f=partner: twin.pdf(y) * f(point - y), *ends, epsabs=1e-12)[0]
                for ends in ((-40, 0), (0, 1), (1, 2), (2, point), (point, np.inf))
            )
        assert float(own(point)) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("weight", [2, -3])
def test_a_score_of_counts(weight):
    score, k = projected(rs.Independent(Poisson(2), Poisson(1)), [1, weight]), np.arange(40)
    assert float(score.pdf(3)) == near(stats.poisson.pmf(k, 1) @ stats.poisson.pmf(3 - weight * k, 2))
    assert float(score.cdf(3)) == near(stats.poisson.pmf(k, 1) @ stats.poisson.cdf(3 - weight * k, 2))


def test_rates_that_coincide():
    tail = sum_of(Exponential(a), Exponential(b)).sf(1)
    assert float(tail.subs(a=2, b=2)) == near(stats.gamma(2, scale=0.5).sf(1))
    assert float(tail.subs(a=1, b=2)) == near(2 * np.exp(-1) - np.exp(-2))


def test_many_copies():
    irwin_hall = sp.Rational(sum((-1) ** k * comb(8, k) * (3 - k) ** 8 for k in range(4)), factorial(8))
    assert sum_of(Uniform(0, 1), copies=8).cdf(3) == irwin_hall
    dice = np.polynomial.polynomial.polypow([0, *[1 / 6] * 6], 100)
    assert float(sum_of(rs.Sample(range(1, 7)), copies=100).cdf(340)) == near(dice[:341].sum())
    shares, k = stats.binom.pmf(np.arange(1, 6), 5, 0.5), np.arange(1, 6)
    inflated = sum_of(rs.Mixture([(1, ZERO), (1, Exponential(1))]), copies=5)
    assert (inflated.pdf(0), float(inflated.sf(2))) == (
        sp.Rational(1, 32),
        near(shares @ stats.gamma.sf(2, k)),
    )


def test_a_pool_of_any_size():
    area = rs.auc(
        rs.roc(sum_of(Normal(0, 1), copies=n), sum_of(sum_of(Normal(0, 1), copies=n - 1), Normal(a, 1)))
    )
    for size in (1, 8):
        assert float(area.subs(n=size, a=3)) == near(stats.norm.cdf(3 / np.sqrt(2 * size)))
    assert sum_of(Normal(0, 1), copies=0).pdf(0) == 1


@pytest.mark.parametrize("sd", [1, 2])
def test_measurement_error(sd):
    curve = rs.roc(sum_of(Exponential(2), Normal(0, 1)), sum_of(Exponential(0.5), Normal(0, sd)))
    controls, cases = stats.exponnorm(0.5), stats.exponnorm(2 / sd, scale=sd)
    assert rs.auc(curve).form == "closed"
    assert float(rs.auc(curve)) == pytest.approx(controls.expect(cases.sf, lb=-12, ub=30), rel=1e-7)
    best = optimize.minimize_scalar(lambda t: controls.sf(t) - cases.sf(t), (0, 1, 4))
    assert float(rs.youden(curve)) == near(-best.fun)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Normal(0, 1) + Normal(0, 1), "sum_of"),
        (lambda: Normal(0, 1) - Normal(0, 1), "sum_of"),
        (lambda: Normal(0, 1) / 0, "divided by 0"),
        (lambda: Normal(0, 1) * float("nan"), "NaN"),
        (lambda: 2 * rs.Independent(ZERO, ZERO), "projected"),
        (lambda: sum_of(Normal(0, 1), copies=1.5), "whole number"),
        (lambda: sum_of(Uniform(0, 1), copies=n), "give a number"),
        (lambda: sum_of(Uniform(0, 1), copies=100), "copies at most"),
        (lambda: sum_of(rs.LogNormal(0, 1), copies=3), "within another"),
        (lambda: sum_of(rs.Sample([1, 2, 4]), copies=10**6), "too many values"),
        (lambda: projected(rs.Independent(ZERO, ZERO), [1]), "2 markers"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(rs.RocsymError, match=message):
        make()


def test_a_noisy_marker_beside_an_atom():
    # The ratio is 4/7 at the atom. That of the densities rises from 1/8, and their weights multiply it by 4.
    controls, cases = (
        rs.Mixture([(atom, ZERO), (1, sum_of(Exponential(rate), Normal(0, 1)))])
        for atom, rate in ((7, 2), (1, 0.25))
    )
    assert rs.likelihood_ratio(controls, cases).controls.quantile(0) == sp.Rational(1, 2)


def test_a_narrow_component_beside_a_convolution_is_seen():
    controls, cases = (rs.sum_of(rs.Uniform(low, low + 1), rs.Normal(0, 1)) for low in (0, 1))
    x = np.linspace(-8, 10, 1_800_001)
    first, second = (stats.norm.cdf(x - low) - stats.norm.cdf(x - low - 1) for low in (0, 1))
    second = 0.99 * second + 0.01 * stats.norm.pdf(x, 1.1, 0.001)
    expected = max(np.maximum(p - np.e * q, 0).sum() for p, q in ((first, second), (second, first))) * 1e-5
    bumpy = rs.Mixture([(99, cases), (1, rs.Normal(1.1, 0.001))])
    assert float(rs.privacy_delta(controls, bumpy, 1).evalf(6)) == pytest.approx(expected, rel=1e-4)


def test_counts_with_laplace_noise():
    """Two such noises differ by less than d ≥ 0 with the chance 1 - (2 + d) exp(-d)/4."""
    d = np.arange(-40, 41)
    beyond = (2 + abs(d)) * np.exp(-abs(d)) / 4
    expected = stats.skellam(2, 1).pmf(d) @ np.where(d < 0, beyond, 1 - beyond)
    controls, cases = (rs.sum_of(rs.Poisson(mean), rs.Laplace(0, 1)) for mean in (1, 2))
    assert float(rs.auc(rs.roc(controls, cases))) == pytest.approx(expected)
