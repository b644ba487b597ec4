"""Maxima, noisy markers and counts with thousands of values, against SciPy's laws."""

import numpy as np
import pytest
from scipy import integrate, stats

import rocsym as rs

EDGES = np.linspace(40, -12, 200_001)


def rates(*masses):
    return [np.r_[0, np.cumsum(each)] for each in masses]


def hand_s_h(fpr, tpr, share=0.3):
    """By its definition, with Hand's Beta(2, 2) for the costs."""
    costs = (np.arange(2000) + 0.5) / 2000
    least = [np.min(c * (1 - share) * fpr + (1 - c) * share * (1 - tpr)) for c in costs]
    weights = costs * (1 - costs)
    return 1 - weights @ least / (weights @ np.minimum(costs * (1 - share), (1 - costs) * share))


def test_maxima_whose_turns_have_no_proof():
    laws = rs.max_of(rs.Normal(0, 1), copies=30), rs.max_of(rs.Normal(0.5, 1), rs.Logistic(1, 1), copies=5)
    cdfs = stats.norm.cdf(EDGES) ** 30, (stats.norm.cdf(EDGES, 0.5) * stats.logistic.cdf(EDGES, 1)) ** 5
    controls, cases = (-np.diff(each) for each in cdfs)
    order = np.argsort(-np.arctan2(cases, controls))
    fpr, tpr = rates(controls[order], cases[order])
    assert float(rs.auc(rs.lr_roc(*laws)).evalf(9)) == pytest.approx(np.trapezoid(tpr, fpr), abs=1e-7)
    expected = hand_s_h(*(each[::10] for each in rates(controls, cases)))
    assert float(rs.h_measure(rs.roc(*laws), 0.3).evalf(9)) == pytest.approx(expected, abs=2e-6)
    assert not rs.is_proper(rs.roc(*laws))


def test_divergences_of_noisy_markers():
    shapes, x = ((1.5, 1), (2, 2)), np.linspace(-4, 14, 3601)
    laws = [rs.sum_of(rs.Weibull(*each), rs.Normal(0, 0.4)) for each in shapes]
    p, q = (
        integrate.quad_vec(lambda y, law=law: law.pdf(y) * stats.norm.pdf(x, y, 0.4), 0, 20)[0]
        for law in (stats.weibull_min(shape, scale=scale) for shape, scale in shapes)
    )
    assert float(rs.kl_divergence(*laws).evalf(9)) == pytest.approx(
        np.trapezoid(p * np.log(p / q), x), abs=1e-7
    )
    assert float(rs.total_variation(*laws).evalf(9)) == pytest.approx(
        np.trapezoid(abs(p - q), x) / 2, abs=1e-5
    )
    with pytest.raises(rs.RocsymError, match="the likelihood ratio turns"):
        rs.auc(rs.lr_roc(*laws))


@pytest.mark.parametrize(("direction", "step"), [("higher", -1), ("lower", 1)])
def test_the_hull_of_counts_with_many_corners(direction, step):
    curve, k = rs.roc(rs.Binomial(20000, 0.3), rs.Poisson(6100), direction), np.arange(5000, 7200)[::step]
    expected = hand_s_h(*rates(stats.binom.pmf(k, 20000, 0.3), stats.poisson.pmf(k, 6100)))
    assert float(rs.h_measure(curve, 0.3).evalf(9)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", ["cdf", "sf", "quantile"])
def test_several_markers_have_no_distribution_function(method):
    with pytest.raises(rs.ParameterError, match="the law of one marker"):
        getattr(rs.Independent(rs.Normal(0, 1), rs.Poisson(2)), method)(0.5)
