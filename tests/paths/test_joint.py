"""Curves and measures of several markers, against textbook formulas, quadrature and simulation."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats

import rocsym as rs
from rocsym import Exponential, Independent, MultivariateNormal, Normal
from tests.support.brute import Binned

R = sp.Rational


def close(result, expected, tolerance=1e-9):
    return float(result.evalf(11)) == pytest.approx(expected, rel=tolerance)


def quad(function, *cuts):
    return sum(integrate.quad(function, a, b, epsabs=1e-13)[0] for a, b in pairwise(cuts))


def curve_of(*pairs):
    return rs.lr_roc(*(Independent(*laws) for laws in zip(*pairs, strict=True)))


def test_equal_covariances_close_through_the_mahalanobis_distance():
    r = sp.Symbol("r")
    area = rs.auc(rs.lr_roc(*(MultivariateNormal(mean, [[1, r], [r, 1]]) for mean in ([0, 0], [1, 2]))))
    assert area.form == "closed"
    assert not area.expr.has(sp.Piecewise)
    assert close(area.subs(r=R(1, 2)), stats.norm.cdf(np.sqrt(2)))


def test_equal_laws_give_the_diagonal():
    law = Independent(Normal(0, 1), Normal(1, 2))
    curve = rs.lr_roc(law, MultivariateNormal([0, 1], [[1, 0], [0, 4]]))
    assert (curve(0.3).expr, rs.dinegentropy(curve).expr) == (R(3, 10), 0)


def test_different_families_with_one_weight_are_a_gamma_pair():
    curve = curve_of((Exponential(3), Exponential(1)), (rs.Pareto(6, 2), rs.Pareto(2, 2)))
    assert rs.auc(curve).expr == R(27, 32)  # P(Beta(2, 2) < 3/4)


def test_two_exponentials_with_different_weights():
    """L = 6 exp(-S), and S = x + 2y is a sum of two exponential variables under either law."""
    curve = curve_of((Exponential(1), Exponential(2)), (Exponential(1), Exponential(3)))

    def below(s, a, b):
        return 1 - (b * np.exp(-a * s) - a * np.exp(-b * s)) / (b - a)

    def tpr(q):
        return below(optimize.brentq(lambda s: below(s, 1, 0.5) - q, 0, 200, xtol=1e-15), 2, 1.5)

    assert close(curve(0.1), tpr(0.1))
    assert close(rs.auc(curve), quad(tpr, 0, 1), 1e-8)
    assert close(rs.auc(curve, fpr=(0, 0.2)), quad(tpr, 0, 0.2), 1e-8)
    assert close(rs.sensitivity(curve, 2), below(np.log(3), 2, 1.5))
    assert rs.likelihood_ratio(curve.controls, curve.cases).cases.support == sp.Interval(0, 6)


def test_a_linear_map_of_the_markers_changes_nothing():
    mixing, variances, mean = sp.Matrix([[1, 2], [-1, 3]]), sp.diag(2, R(1, 3)), sp.Matrix([1, R(1, 2)])
    plain = rs.lr_roc(Independent(Normal(0, 1), Normal(0, 1)), MultivariateNormal(mean, variances))
    mixed = rs.lr_roc(
        MultivariateNormal([0, 0], mixing * mixing.T),
        MultivariateNormal(mixing * mean, mixing * variances * mixing.T),
    )
    for measure in (rs.auc, rs.youden, rs.dinegentropy, lambda curve: curve(1e-20)):
        assert measure(mixed).evalf(20) == measure(plain).evalf(20)


def test_twenty_correlated_markers():
    random = np.random.default_rng(0)
    covs, shift = [np.cov(random.normal(size=(20, 200))) for _ in range(2)], random.normal(size=20) / 4
    laws = list(zip((0 * shift, shift), covs, strict=True))
    curve = rs.lr_roc(*(MultivariateNormal(*law) for law in laws))
    inverse = np.linalg.inv(covs[1])
    textbook = (
        np.trace(inverse @ covs[0]) - 20 + shift @ inverse @ shift - np.linalg.slogdet(inverse @ covs[0])[1]
    )
    assert close(rs.kl_divergence(curve.controls, curve.cases), textbook / 2)
    first, second = (stats.multivariate_normal(*law) for law in laws)
    x, y = (second.logpdf(z) - first.logpdf(z) for z in (law.rvs(40_000, random) for law in (first, second)))
    assert close(rs.auc(curve), np.searchsorted(np.sort(x), y).mean() / len(x), 0.007)
    assert close(curve(0.1), (y > np.quantile(x, 0.9)).mean(), 0.02)


def test_a_logistic_shift_beside_a_normal_one():
    curve = curve_of((rs.Logistic(0, 1), rs.Logistic(1, 1)), (Normal(0, 1), Normal(1, 1)))

    def rate(shift):
        def body(x):
            level = stats.logistic.logpdf(x, 1) - stats.logistic.logpdf(x)
            return stats.logistic.pdf(x, shift) * stats.norm.sf(np.log(2) - level + 0.5 - shift)

        return quad(body, -40, 0, 40)

    assert close(rs.sensitivity(curve, 2), rate(1))
    assert close(curve(rate(0)), rate(1))


def test_a_cauchy_shift_beside_a_normal_one_is_an_integral():
    curve = curve_of((rs.Cauchy(0, 1), rs.Cauchy(1, 1)), (Normal(0, 1), Normal(1, 1)))

    def body(x):
        return stats.cauchy.pdf(x, 1) * stats.norm.sf(np.log(2 * (1 + (x - 1) ** 2) / (1 + x**2)) - 0.5)

    assert close(rs.sensitivity(curve, 2), quad(body, -np.inf, 0, np.inf))


def test_a_gamma_beside_a_beta_marker():
    """L = xy, and the product of Beta(a, b) and Gamma(a + b) variables is Gamma(a)."""
    curve = curve_of((rs.Gamma(4, rate=1), rs.Gamma(5, rate=1)), (rs.Beta(2, 2), rs.Beta(3, 2)))
    assert close(rs.auc(curve), 11 / 16)
    assert close(curve(0.1), stats.gamma.sf(stats.gamma.isf(0.1, 2), 3))


def test_two_laplace_shifts_have_atoms():
    curve = curve_of(*[(rs.Laplace(0, 1), rs.Laplace(1, 1))] * 2)
    assert close(curve(0.01), 0.01 * np.e**2)
    grid = np.linspace(0, 1, 2001)
    cuts = np.r_[-np.inf, grid, np.inf]
    x, y = (np.diff(stats.laplace.cdf(cuts, shift)) for shift in (0, 1))
    # On a lattice of half steps the atoms lie at the ends, and each cell at its middle.
    places = np.r_[0, 2 * np.arange(2000) + 1, 4000]
    x, y = (np.convolve(*[np.bincount(places, each)] * 2) for each in (x, y))
    assert close(rs.auc(curve), y @ (np.cumsum(x) - x / 2), 1e-6)


def test_finite_markers_are_enumerated():
    chances = [(Fraction(1, 5), Fraction(3, 5)), (Fraction(1, 2), Fraction(1, 4)), (Fraction(1, 3), 1)]
    cells = [
        [
            np.prod([pair[law] if bit else 1 - pair[law] for bit, pair in zip(bits, chances, strict=True)])
            for law in (0, 1)
        ]
        for bits in product((0, 1), repeat=3)
    ]
    expected = sum(max(a[0] * b[1], a[1] * b[0]) for a in cells for b in cells) / 2
    assert rs.auc(curve_of(*(tuple(map(rs.Bernoulli, pair)) for pair in chances))).expr == expected


def test_a_binary_marker_beside_a_normal_one():
    curve = curve_of((rs.Bernoulli(0.2), rs.Bernoulli(0.6)), (Normal(0, 1), Normal(1, 1)))
    cells = [(0.8, 0.4), (0.2, 0.6)]
    expected = sum(
        a[0] * b[1] * stats.norm.cdf((1 + np.log(b[1] * a[0] / (b[0] * a[1]))) / np.sqrt(2))
        for a in cells
        for b in cells
    )
    assert close(rs.auc(curve), expected)


def test_poisson_markers_with_one_ratio_add():
    curve = curve_of((rs.Poisson(1), rs.Poisson(2)), (rs.Poisson(2), rs.Poisson(4)))
    difference = stats.skellam(6, 3)
    assert close(rs.auc(curve), difference.sf(0) + difference.pmf(0) / 2)


def test_unequal_supports_lift_the_curve():
    curve = curve_of((rs.Uniform(0, 1), rs.Uniform(0.5, 1.5)), (Exponential(3), Exponential(1)))
    assert curve(0).expr == R(1, 2)
    assert close(rs.auc(curve), 1 - 1 / 16)
    assert close(curve(0.1), (1 + 0.2 ** (1 / 3)) / 2)
    assert rs.dinegentropy(curve).expr == sp.oo


def test_the_ratio_at_a_point():
    ratio = rs.likelihood_ratio(
        Independent(Normal(0, 1), Exponential(1), rs.Bernoulli(0.5)),
        Independent(Normal(1, 1), Exponential(2), rs.Bernoulli(0.2)),
    )
    assert close(ratio([2, 1, 1]), np.exp(1.5) * 2 / np.e * 0.4)


def test_what_is_past_the_limits_is_a_clear_error():
    cauchy = rs.Cauchy(0, 1), rs.Cauchy(1, 1)
    with pytest.raises(rs.ConditionError, match="limit"):
        rs.likelihood_ratio(*(Independent(law, law) for law in cauchy)).controls.pdf(sp.Symbol("t"))
    with pytest.raises(rs.ConditionError, match="numbers for all parameters"):
        rate = sp.Symbol("rate", positive=True)
        rs.auc(curve_of((rs.Poisson(1), rs.Poisson(2)), (rs.Poisson(1), rs.Poisson(2 + rate))))
    with pytest.raises(rs.ConditionError, match="numbers for all parameters"):
        curve_of(cauchy, (cauchy[0], rs.Cauchy(rate, 1)))(0.1)
    with pytest.raises(rs.ParameterError, match="normal under both"):
        rs.kl_divergence(Independent(*cauchy), MultivariateNormal([0, 0], [[2, 1], [1, 2]]))


def test_two_binary_tests_with_symbolic_rates():
    symbols = sp.symbols("a b c d")
    curve = rs.lr_roc(*(Independent(*map(rs.Bernoulli, rates)) for rates in (symbols[:2], symbols[2:])))
    found = {
        "auc": rs.auc(curve),
        "at 0.1": curve(0.1),
        "youden": rs.youden(curve),
        "equal error": rs.equal_error_rate(curve),
    }
    for rates in [(0.1, 0.2, 0.5, 0.7), (0.6, 0, 0.3, 0.5), (0.5, 0.5, 0.5, 1)]:
        masses = [np.kron([1 - one, one], [1 - other, other]) for one, other in (rates[:2], rates[2:])]
        expected = Binned.of_masses(masses).measures("ratio")
        for name, result in found.items():
            assert float(result.subs(dict(zip(symbols, rates, strict=True)))) == pytest.approx(expected[name])
