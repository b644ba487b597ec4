"""Smoothed samples and mixtures whose ratio turns often, against SciPy's laws on a fine partition of the line."""

import pickle
from functools import cache

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from rocsym.numeric import sign_pattern

KERNELS = {rs.Normal: stats.norm, rs.Logistic: stats.logistic, rs.Cauchy: stats.cauchy}
KERNELS |= {rs.Gumbel: stats.gumbel_r, rs.Laplace: stats.laplace}
EDGES = np.sinh(np.linspace(-22, 22, 200_001))


@cache
def smoothed(kernel, count, width=0.4, seed=0):
    """Both laws, and each one's masses in the cells from right to left."""
    centres = np.random.default_rng(seed).normal([[0], [1]], size=(2, count)).round(2).tolist()
    laws = [rs.Mixture([(1, kernel(centre, width)) for centre in row]) for row in centres]
    with np.errstate(over="ignore"):
        tails = [np.mean([KERNELS[kernel].sf(EDGES[::-1], c, width) for c in row], axis=0) for row in centres]
    return laws, [np.diff(each) for each in tails]


def best_curve(controls, cases):
    order = np.argsort(-np.arctan2(cases, controls))
    return np.r_[0, np.cumsum(controls[order])], np.r_[0, np.cumsum(cases[order])]


def area(fpr, tpr):
    return np.sum(np.diff(fpr) * (tpr[1:] + tpr[:-1])) / 2


@pytest.mark.parametrize(("kernel", "count"), [(rs.Normal, 8), (rs.Logistic, 4), (rs.Cauchy, 4)])
def test_the_likelihood_ratio_curve_of_smoothed_samples(kernel, count):
    laws, masses = smoothed(kernel, count)
    curve, (fpr, tpr) = rs.lr_roc(*laws), best_curve(*masses)
    assert float(rs.auc(curve).evalf(9)) == pytest.approx(area(fpr, tpr), abs=1e-7)
    assert float(curve(0.3).evalf(9)) == pytest.approx(np.interp(0.3, fpr, tpr), abs=1e-7)
    assert float(rs.youden(curve).evalf(9)) == pytest.approx(max(tpr - fpr), abs=1e-7)


@pytest.mark.parametrize("kernel", [rs.Gumbel, rs.Laplace])
def test_youden_s_index_of_kernels_with_exponential_tails(kernel):
    laws, (controls, cases) = smoothed(kernel, 12)
    expected = max(np.cumsum(cases - controls))
    assert float(rs.youden(rs.roc(*laws)).evalf(9)) == pytest.approx(expected, abs=2e-5)


def test_parts_and_other_integrals_of_that_curve():
    laws, masses = smoothed(rs.Normal, 8)
    curve, (fpr, tpr) = rs.lr_roc(*laws), best_curve(*masses)
    rates = np.linspace(0.1, 0.4, 100_001)
    partial = rs.auc(curve, fpr=(0.1, 0.4))
    assert float(partial.evalf(9)) == pytest.approx(area(rates, np.interp(rates, fpr, tpr)), abs=1e-7)
    precision = np.divide(tpr, tpr + 3 * fpr, out=np.ones_like(tpr), where=tpr > 0)
    average = rs.average_precision(curve, prevalence=0.25)
    assert float(average.evalf(9)) == pytest.approx(area(tpr, precision), abs=1e-7)
    equal = np.interp(1, fpr + tpr, fpr)
    assert float(rs.equal_error_rate(curve).evalf(9)) == pytest.approx(equal, abs=1e-7)


def test_a_long_root_is_abridged_and_proved():
    laws, (controls, cases) = smoothed(rs.Normal, 8, seed=1)
    youden = rs.youden(rs.roc(*laws))
    number, proved = pickle.loads(pickle.dumps(youden)).evaluate(12)
    assert (youden.form, proved) == ("implicit", True)
    assert float(number) == pytest.approx(max(np.cumsum(cases - controls)), abs=1e-8)
    assert "[root of a sum of 8 kernels]" in str(rs.best_threshold(rs.roc(*laws)))


def test_the_divergence_of_smoothed_samples():
    laws, (controls, cases) = smoothed(rs.Logistic, 12)
    inner = (controls > 0) & (cases > 0)
    expected = np.sum(controls[inner] * np.log(controls[inner] / cases[inner]))
    assert float(rs.kl_divergence(*laws).evalf(9)) == pytest.approx(expected, abs=1e-7)


def test_a_narrow_component_far_out_is_not_missed():
    cases = rs.Mixture([(9, rs.Cauchy(0, 1)), (1, rs.Normal(300, 1e-6))])
    # A tenth of the cases outrank every control, and the rest tie.
    assert float(rs.auc(rs.lr_roc(rs.Cauchy(0, 1), cases)).evalf(9)) == pytest.approx(0.55, abs=1e-8)


def test_turning_points_far_out_and_close_together_are_found():
    x = sp.Dummy("x")
    kernels = [(0, 1), (1, 1), (2, 1)], [(1, 1), (3, 1), (sp.Rational(1, 2), sp.Rational(1, 1000)), (900, 1)]
    logs = tuple(tuple(-(((x - sp.S(m)) / s) ** 2) / 2 for m, s in side) for side in kernels)
    first, second = (sp.log(sp.Add(*map(sp.exp, side))) for side in logs)
    points, signs = sign_pattern((second - first).diff(x), x, -sp.oo, sp.oo, logs=logs)
    assert signs == [1, -1, 1]
    assert [float(each.evalf(9)) for each in points] == pytest.approx([0.5, 0.505], abs=2e-3)


def test_a_ratio_of_unlike_families_with_fractional_powers():
    controls = rs.Mixture([(1, rs.Gamma(2, rate=1)), (1, rs.LogNormal(1, 0.4))])
    cases = rs.Mixture([(2, rs.Weibull(shape=2, scale=3)), (1, rs.Exponential(0.3))])
    first = (stats.gamma(2).sf(EDGES) + stats.lognorm(0.4, scale=np.e).sf(EDGES)) / 2
    second = (2 * stats.weibull_min(2, scale=3).sf(EDGES) + stats.expon(scale=1 / 0.3).sf(EDGES)) / 3
    expected = area(*best_curve(np.diff(first[::-1]), np.diff(second[::-1])))
    assert float(rs.auc(rs.lr_roc(controls, cases)).evalf(9)) == pytest.approx(expected, abs=1e-7)
