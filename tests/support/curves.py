"""Curves of every kind, each beside the corners of a fine polygon from SciPy's masses, and measures of those."""

import numpy as np
import sympy as sp
from scipy import stats

import rocsym as rs
from tests.support.brute import Binned

R = sp.Rational
_SCORES = np.random.default_rng(0).normal([[0], [1]], [[1], [2]], (2, 300)).round(2)


class Twin:
    """As much of a frozen SciPy law as a partition needs, for a weighted sum of frozen laws and of values."""

    def __init__(self, *laws, values=(), share=1.0):
        self.laws, self.values, self.share = laws, np.sort(values), share if len(values) else 0

    def cdf(self, points):
        steps = np.searchsorted(self.values, points, "right") / max(len(self.values), 1)
        return self.share * steps + (1 - self.share) * sum(
            law.cdf(points) / len(self.laws) for law in self.laws
        )

    def ppf(self, levels):
        points = np.concatenate([self.values, *(law.ppf(levels) for law in self.laws)])
        atoms = np.concatenate([self.values, np.arange(60.0)])
        return np.concatenate([points, atoms, atoms - 1e-9])

    def support(self):
        return np.array([0.0])


def _inflated(share, law):
    return rs.Mixture([(share, rs.Sample([0])), (1 - share, law)])


PAIRS = {
    "normals": (rs.Normal(0, 1), rs.Normal(1, 2), Twin(stats.norm()), Twin(stats.norm(1, 2))),
    "exponentials": (rs.Exponential(3), rs.Exponential(1), Twin(stats.expon(0, 1 / 3)), Twin(stats.expon())),
    "unequal supports": (rs.Uniform(0, 2), rs.Exponential(1), Twin(stats.uniform(0, 2)), Twin(stats.expon())),
    "two humps": (
        rs.Mixture([(1, rs.Normal(0, 1)), (1, rs.Normal(5, 1))]),
        rs.Mixture([(1, rs.Normal(2, 1)), (1, rs.Normal(7, 1))]),
        Twin(stats.norm(), stats.norm(5)),
        Twin(stats.norm(2), stats.norm(7)),
    ),
    "poissons": (rs.Poisson(1), rs.Poisson(3), Twin(stats.poisson(1)), Twin(stats.poisson(3))),
    "turning counts": (
        rs.Poisson(3),
        rs.NegativeBinomial(2, R(1, 3)),
        Twin(stats.poisson(3)),
        Twin(stats.nbinom(2, 1 / 3)),
    ),
    "count and density": (rs.Poisson(2), rs.Normal(3, 1), Twin(stats.poisson(2)), Twin(stats.norm(3))),
    "short samples": (
        rs.Sample([1, 2, 2, 5]),
        rs.Sample([2, 3, 6]),
        Twin(values=[1, 2, 2, 5]),
        Twin(values=[2, 3, 6]),
    ),
    "long samples": (*map(rs.Sample, _SCORES), *(Twin(values=each) for each in _SCORES)),
    "sample and density": (
        rs.Normal(0, 1),
        rs.Sample(_SCORES[1, :30]),
        Twin(stats.norm()),
        Twin(values=_SCORES[1, :30]),
    ),
    "atoms beside densities": (
        _inflated(R(1, 4), rs.Exponential(2)),
        _inflated(R(1, 5), rs.Exponential(R(1, 3))),
        Twin(stats.expon(0, 0.5), values=[0], share=0.25),
        Twin(stats.expon(0, 3), values=[0], share=0.2),
    ),
}


def curve_and_corners(name, order):
    controls, cases, *twins = PAIRS[name]
    curve = rs.lr_roc(controls, cases) if order == "ratio" else rs.roc(controls, cases, order)
    return curve, Binned(*twins).curve(order)


def integral(corners, function, over=0):
    """By Gauss's rule on each side."""
    nodes, weights = np.polynomial.legendre.leggauss(24)
    sides = np.diff(corners[over]) > 0
    fpr, tpr = (rate[:-1, None][sides] + np.diff(rate)[sides, None] * (nodes + 1) / 2 for rate in corners)
    return np.diff(corners[over])[sides] @ function(fpr, tpr) @ weights / 2


def h_measure(corners, share, cost=stats.beta(2, 2)):  # noqa: B008
    """By the definition, at evenly spaced quantiles of the cost."""
    costs = cost.ppf((np.arange(4000) + 0.5) / 4000)

    def loss(fpr, tpr):
        return np.mean([np.min(c * (1 - share) * fpr + (1 - c) * share * (1 - tpr)) for c in costs])

    return 1 - loss(*corners) / loss(np.array([0, 1]), np.array([0, 1]))
