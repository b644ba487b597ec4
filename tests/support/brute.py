"""Curves and measures from a fine partition of the line, by SciPy's distribution functions alone."""

import numpy as np

from tests.support.twins import twin


class Mixed:
    """As much of a frozen SciPy law as a partition needs, for a mixture of (weight, law) pairs."""

    def __init__(self, components):
        total = sum(weight for weight, _ in components)
        self.components = [(weight / total, twin(law)) for weight, law in components]

    def cdf(self, points):
        return sum(share * law.cdf(points) for share, law in self.components)

    def ppf(self, levels):
        """Not its quantiles, but those of every component."""
        return np.concatenate([law.ppf(levels) for _, law in self.components])

    def support(self):
        return np.concatenate([law.support() for _, law in self.components])


class Binned:
    """Both laws' masses in cells that are small under each of them."""

    def __init__(self, controls, cases, cells=4000):
        self.laws = laws = [law if hasattr(law, "ppf") else twin(law) for law in (controls, cases)]
        levels = 1 / (1 + np.exp(-np.sinh(np.linspace(-3.5, 3.5, cells))))
        levels = np.union1d(levels, np.linspace(0, 1, cells)[1:-1])
        with np.errstate(all="ignore"):
            edges = np.concatenate([law.ppf(levels) for law in laws] + [law.support() for law in laws])
            self.edges = np.unique(edges[np.isfinite(edges)])
            self.masses = [np.diff(np.concatenate([[0], law.cdf(self.edges), [1]])).clip(0) for law in laws]

    @classmethod
    def of_masses(cls, masses):
        """For two laws on the same points."""
        made = cls.__new__(cls)
        made.masses = masses
        return made

    def curve(self, order):
        """The corners of the ROC curve, as FPR and TPR."""
        first, second = self.masses
        if order == "ratio":
            ranks = np.argsort(-np.arctan2(second, first), kind="stable")
        else:
            ranks = np.arange(len(first))[:: -1 if order == "higher" else 1]
        return [np.concatenate([[0], np.cumsum(mass[ranks])]) for mass in self.masses]

    def measures(self, order):
        fpr, tpr = self.curve(order)
        middles = [(rate[1:] + rate[:-1]) / 2 for rate in (fpr, tpr)]
        precision = middles[1] / np.maximum(middles[1] + 4 * middles[0], 1e-300)
        part = np.minimum(fpr, 0.3)
        return {
            "at 0.1": np.interp(0.1, fpr, tpr),
            "at 0.7": np.interp(0.7, fpr, tpr),
            "auc": np.trapezoid(tpr, fpr),
            "auc to 0.3": np.trapezoid(np.where(fpr <= 0.3, tpr, np.interp(0.3, fpr, tpr)), part),
            "youden": np.max(tpr - fpr),
            "equal error": np.interp(1, fpr + tpr, fpr),
            "precision at 0.2": np.sum(precision * np.diff(tpr)),
        }
