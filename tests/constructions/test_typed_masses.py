"""Typed mass functions, and the measures of counts outside the Poisson, binomial and negative binomial laws."""

import pickle
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs

k, n, s, w = sp.symbols("k n s w")
R = sp.Rational
ALL, FROM_ONE = (-sp.oo, sp.oo), (1, sp.oo)
GRID = np.arange(-120, 121)


def power_law(order):
    return rs.from_pmf(k ** -sp.S(order), k, FROM_ONE, normalize=True)


def gaussian(centre, scale):
    return rs.from_pmf(sp.exp(-((k - centre) ** 2) / (2 * scale**2)), k, ALL, normalize=True)


def laplace(centre, scale):
    return rs.from_pmf(sp.exp(-abs(k - centre) / scale), k, ALL, normalize=True)


def log_series(ratio):
    return rs.from_pmf(-(ratio**k) / (k * sp.log(1 - ratio)), k, FROM_ONE)


def bell(centre, scale):
    masses = stats.norm.pdf(GRID, centre, scale)
    return masses / masses.sum()


@cache
def pairs():
    """Two laws, and their masses on the grid."""
    return {
        "shifted bells": (gaussian(0, 2), gaussian(1, 2), bell(0, 2), bell(1, 2)),
        "bells of two widths": (gaussian(0, 4), gaussian(1, 3), bell(0, 4), bell(1, 3)),
        "shifted Laplace": (
            laplace(0, 2),
            laplace(3, 2),
            *(stats.dlaplace.pmf(GRID, 0.5, at) for at in (0, 3)),
        ),
        "log series": (
            log_series(R(1, 2)),
            rs.Geometric(R(1, 3)),
            stats.logser.pmf(GRID, 0.5),
            stats.geom.pmf(GRID, 1 / 3),
        ),
        "negated": (
            -rs.Poisson(3),
            laplace(0, 2),
            stats.poisson.pmf(-GRID, 3),
            stats.dlaplace.pmf(GRID, 0.5),
        ),
        "cut off": (
            rs.truncated(rs.Poisson(3), 0, 4),
            rs.Poisson(2),
            stats.poisson.pmf(GRID, 3) * (GRID <= 4) / stats.poisson.cdf(4, 3),
            stats.poisson.pmf(GRID, 2),
        ),
        "no known turns": (
            rs.max_of(rs.Poisson(2), copies=2),
            rs.Poisson(3),
            stats.poisson.pmf(GRID, 2) * (stats.poisson.cdf(GRID, 2) + stats.poisson.cdf(GRID - 1, 2)),
            stats.poisson.pmf(GRID, 3),
        ),
    }


def area(controls, cases):
    return np.sum(controls * (np.cumsum(cases) - cases / 2))


@pytest.mark.parametrize(
    "name",
    [
        "shifted bells",
        "bells of two widths",
        "shifted Laplace",
        "log series",
        "negated",
        "cut off",
        "no known turns",
    ],
)
def test_measures_agree_with_sums_over_a_grid(name):
    first, second, p, q = pairs()[name]
    by_ratio, held = np.argsort(np.arctan2(p, q)), (p > 1e-200) & (q > 0)
    fpr, tpr = (np.cumsum(each[::-1]) for each in (p, q))
    curve = rs.roc(first, second)
    for result, expected in [
        (rs.auc(curve), area(p[::-1], q[::-1])),
        (curve(0.23), np.interp(0.23, fpr, tpr)),
        (rs.youden(curve), max(tpr - fpr)),
        (rs.auc(rs.lr_roc(first, second)), area(p[by_ratio], q[by_ratio])),
        (rs.kl_divergence(first, second), np.sum(p[held] * np.log(p[held] / q[held]))),
        (rs.hellinger_distance(first, second), np.sqrt(1 - np.sum(np.sqrt(p * q)))),
        (
            rs.privacy_delta(first, second, 0.3),
            max(np.maximum(a - np.exp(0.3) * b, 0).sum() for a, b in ((p, q), (q, p))),
        ),
    ]:
        assert float(result) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("make", "reference"),
    [
        (lambda: power_law(s).subs(s=2.5), stats.zipf(2.5)),
        (lambda: log_series(w).subs(w=0.9), stats.logser(0.9)),
        (lambda: laplace(0, 2), stats.dlaplace(0.5)),
        (lambda: rs.from_pmf(2 * sp.beta(k, 3), k, FROM_ONE), stats.yulesimon(2)),
        (lambda: rs.from_pmf(1 / k, k, (1, 5000), normalize=True), stats.zipfian(1, 5000)),
        (lambda: rs.from_pmf(1 / n, k, (1, n)).subs(n=77), stats.randint(1, 78)),
    ],
)
def test_tails_and_quantiles(make, reference):
    law = make()
    assert pickle.loads(pickle.dumps(law)) == law
    for point in (-2, 1, 3, 40):
        assert law.sf(point).form == "closed"
        assert float(law.sf(point)) == pytest.approx(reference.sf(point), rel=1e-6)
    assert [law.quantile(p).expr for p in (0.1, 0.95)] == list(reference.ppf([0.1, 0.95]).astype(int))


def test_slow_tails_have_proved_digits():
    with mpmath.workdps(30):
        order, other = mpmath.mpf(11) / 10, mpmath.zeta(2)
        expected = mpmath.log(other / mpmath.zeta(order)) - (2 - order) * mpmath.zeta(
            order, 1, 1
        ) / mpmath.zeta(order)
        value = rs.kl_divergence(power_law(R(11, 10)), power_law(2)).evaluate(20)
        assert value.proved
        assert abs(value.number - expected) < 1e-18


def test_divergence_is_decided():
    assert rs.kl_divergence(power_law(2), rs.Geometric(0.5)).expr == sp.oo
    assert rs.renyi_divergence(laplace(0, 1), gaussian(0, 1), 2).expr == sp.oo
    with pytest.raises(rs.RocsymError, match="finite mean"):
        rs.length_biased(power_law(2))


def test_symbols():
    assert sp.simplify(rs.kl_divergence(gaussian(0, s), gaussian(1, s)).expr - 1 / (2 * s**2)) == 0
    delta = rs.privacy_delta(gaussian(0, s), gaussian(1, s), w).subs(s=2, w=1)
    assert float(delta) == pytest.approx(np.maximum(bell(0, 2) - np.e * bell(1, 2), 0).sum())
    with pytest.raises(rs.RocsymError):
        power_law(s).subs(s=1)


def test_a_formula_of_a_known_law_gets_its_closed_forms():
    typed = rs.from_pmf(w**k / sp.factorial(k), k, (0, sp.oo), normalize=True)
    assert rs.auc(rs.roc(typed, rs.Poisson(2))).form == "closed"


def test_two_sided_counts_are_markers_like_any_other():
    first, second = (rs.Independent(*[gaussian(centre, 2)] * 2) for centre in (0, 1))
    p, q = (np.outer(bell(centre, 2), bell(centre, 2)) for centre in (0, 1))
    assert rs.privacy_delta(first, second, 1).evalf(8) == pytest.approx(np.maximum(p - np.e * q, 0).sum())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((1 / k, k, FROM_ONE, True), "sum is infinite"),
        ((1 / k**2, k, FROM_ONE), "normalize=True"),
        ((1 / k**2, k, (0, sp.oo), True), "no real value at 0"),
        ((k - 3, k, (1, 100), True), "negative at 2"),
        ((0, k, FROM_ONE, True), "0 everywhere"),
        ((1, k, (1.5, 3), True), "whole numbers"),
        ((1, k, (3, 1), True), "low ≤ high"),
        (((1 + (-1) ** k) / 2**k, k, FROM_ONE, True), "between the whole numbers"),
    ],
)
def test_what_is_no_law_is_refused(arguments, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        rs.from_pmf(*arguments)
