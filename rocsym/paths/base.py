"""What every ROC curve offers to the measures, whatever kind of laws it comes from."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

import sympy as sp

Order = Literal["higher", "lower", "ratio"]
"""What a test thresholds: the marker, with high or low values positive, or the likelihood ratio."""

OPPOSITE: dict[Order, Order] = {"higher": "lower", "lower": "higher", "ratio": "ratio"}

WAYS = ("directly", "by parts")
"""The ways to a closed form, each of which may decline. `None` in their place asks for the defining integral or sum."""


def precision(prevalence: sp.Expr, fpr: sp.Expr, tpr: sp.Expr) -> sp.Expr:
    """The share of cases among the positives."""
    return prevalence * tpr / (prevalence * tpr + (1 - prevalence) * fpr)


class OperatingPoint(NamedTuple):
    fpr: sp.Expr
    tpr: sp.Expr
    threshold: sp.Expr
    """A value of the marker, or of the likelihood ratio if that is what the test thresholds."""


class Path(ABC):
    """A ROC curve within one case of a derivation. Randomised tests run through ties in straight lines."""

    @abstractmethod
    def tpr(self, q: sp.Expr) -> sp.Expr:
        """The true positive rate at the false positive rate 0 ≤ q < 1; the top one, on a vertical segment."""

    @abstractmethod
    def ends_in_a_jump(self) -> bool:
        """Whether the curve stays below 1 until q = 1."""

    @abstractmethod
    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        """The area under the curve between two false positive rates."""

    @abstractmethod
    def is_concave(self) -> bool: ...

    @abstractmethod
    def best(self, slope: sp.Expr) -> OperatingPoint:
        """Where TPR - slope·FPR is greatest, for a positive slope; of equals, the one with the least FPR."""

    @abstractmethod
    def equal_error(self) -> sp.Expr:
        """The false positive rate at which the curve meets TPR = 1 - FPR."""

    @abstractmethod
    def precision_area(self, prevalence: sp.Expr, way: str | None) -> sp.Expr:
        """Precision integrated over recall."""

    @abstractmethod
    def squared_placement(self, way: str | None) -> sp.Expr:
        """The mean, over controls, of the squared share of cases that outrank one, with ties counting half."""

    def tie_chance(self, way: str | None) -> sp.Expr:
        """The chance that a control and a case are tied."""
        return sp.S.Zero

    def vertices(self) -> list[tuple[sp.Rational, sp.Rational]] | None:
        """The corners from (0, 0) to (1, 1), if the curve is a polygon with rational corners."""
        return None
