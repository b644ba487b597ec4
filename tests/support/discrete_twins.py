"""Discrete laws beside their scipy.stats masses, and their curves by brute force in floats."""

from itertools import pairwise

import numpy as np
import sympy as sp
from scipy import integrate, stats

import rocsym as rs

POINTS = np.arange(0, 130)
R = sp.Rational


def _table(masses):
    return np.array([masses.get(k, 0) for k in POINTS]) / sum(masses.values())


def _poisson(rate):
    return stats.poisson.pmf(POINTS, rate)


TWINS = {
    "bernoulli": (rs.Bernoulli(0.3), stats.bernoulli.pmf(POINTS, 0.3)),
    "binomial": (rs.Binomial(10, 0.5), stats.binom.pmf(POINTS, 10, 0.5)),
    "long binomial": (rs.Binomial(40, sp.sqrt(2) / 8), stats.binom.pmf(POINTS, 40, 2**0.5 / 8)),
    "poisson": (rs.Poisson(5), _poisson(5)),
    "small poisson": (rs.Poisson(1.5), _poisson(1.5)),
    "geometric": (rs.Geometric(0.35), stats.geom.pmf(POINTS, 0.35)),
    "pascal": (rs.NegativeBinomial(2, 0.4), stats.nbinom.pmf(POINTS, 2, 0.4)),
    "polya": (rs.NegativeBinomial(7.5, 0.6), stats.nbinom.pmf(POINTS, 7.5, 0.6)),
    "table": (rs.Categorical({0: 1, 2: 5, 3: 1, 7: 4}), _table({0: 1, 2: 5, 3: 1, 7: 4})),
    "certain": (rs.Binomial(3, 1), _table({3: 1})),
    "inflated": (
        rs.Mixture([(1, rs.Poisson(0)), (2, rs.Poisson(4))]),
        (_table({0: 1}) + 2 * _poisson(4)) / 3,
    ),
    "two rates": (rs.Mixture([(1, rs.Poisson(2)), (1, rs.Poisson(7))]), (_poisson(2) + _poisson(7)) / 2),
    "biased": (rs.length_biased(rs.Geometric(0.45)), POINTS * 0.45 * stats.geom.pmf(POINTS, 0.45)),
}


class Polygon:
    """The ROC curve of two arrays of masses on `POINTS`."""

    def __init__(self, controls, cases, order):
        kept = (controls > 0) | (cases > 0)
        controls, cases = controls[kept], cases[kept]
        with np.errstate(divide="ignore", over="ignore"):
            score = {
                "higher": POINTS[kept],
                "lower": -POINTS[kept],
                "ratio": np.log(cases / controls).round(9),
            }[order]
        groups = [score == level for level in np.unique(score)[::-1]]
        self._join(*(np.array([law[group].sum() for group in groups]) for law in (controls, cases)))

    @classmethod
    def of_segments(cls, across, up):
        made = cls.__new__(cls)
        made._join(across, up)
        return made

    def _join(self, across, up):
        self.across, self.up = across, up
        self.fpr, self.tpr = (np.concatenate([[0], steps.cumsum()]) for steps in (self.across, self.up))

    def __call__(self, q):
        return np.interp(q, self.fpr, self.tpr)

    def area(self, stop=1):
        whole = self.fpr <= stop + 1e-12
        return integrate.trapezoid([*self.tpr[whole], self(stop)], [*self.fpr[whole], stop])

    def gain(self, slope):
        return (self.tpr - slope * self.fpr).max()

    def equal_error(self):
        return np.interp(1, self.fpr + self.tpr, self.fpr)

    def is_concave(self):
        angles = np.arctan2(self.up, self.across)
        return bool((np.diff(angles) < 1e-12).all())

    def average_precision(self, share):
        def along(s, x0, y0, x1, y1):
            hits = share * (y0 + s * (y1 - y0))
            return (y1 - y0) * hits / (hits + (1 - share) * (x0 + s * (x1 - x0)))

        sides = pairwise(zip(self.fpr, self.tpr, strict=True))
        return sum(
            integrate.quad(along, 0, 1, (*a, *b), epsabs=1e-13)[0] for a, b in sides if b[1] - a[1] > 1e-15
        )

    def variance(self, controls, cases):
        area, ties = self.area(), self.across @ self.up
        first = self.across @ (self.tpr[1:] - self.up / 2) ** 2 - area**2
        second = self.up @ (1 - self.fpr[1:] + self.across / 2) ** 2 - area**2
        return (area * (1 - area) - ties / 4 + (cases - 1) * first + (controls - 1) * second) / (
            controls * cases
        )
