"""What every ROC curve offers as a path through the unit square, whatever laws it comes from. It knows no measure."""

from abc import ABC, abstractmethod
from enum import Enum, StrEnum, auto
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, known_equal
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration import integrate
from rocsym.distributions.expectation import as_integral
from rocsym.errors import ConditionError
from rocsym.groups import CONTROLS
from rocsym.paths.convergence import if_it_exists
from rocsym.paths.integrand import Integrand
from rocsym.paths.side import Side
from rocsym.ratios.stretches import Stretch
from rocsym.symbolic.implicit import Root, integral
from rocsym.symbolic.text import to_text

_RATE, _OTHER_RATE = dummy("u", "any rate"), dummy("w", "the rate at which a curve has a height")


class Order(StrEnum):
    """What a test thresholds: the marker, with high or low values positive, or the likelihood ratio."""

    HIGHER = "higher"
    LOWER = "lower"
    RATIO = "ratio"

    @property
    def opposite(self) -> "Order":
        """That of the same test when the two groups change places."""
        return {Order.HIGHER: Order.LOWER, Order.LOWER: Order.HIGHER}.get(self, self)


class Method(Enum):
    """How an integral is sought. The first two may decline; the last leaves the defining integral or sum."""

    DIRECT = auto()
    BY_PARTS = auto()
    DEFINITION = auto()

    @property
    def is_closed(self) -> bool:
        return self is not Method.DEFINITION

    def integral(self, integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        return (integrate if self.is_closed else as_integral)(integrand, x, low, high)


CLOSED_METHODS = Method.DIRECT, Method.BY_PARTS


class OperatingPoint(NamedTuple):
    fpr: sp.Expr
    tpr: sp.Expr
    threshold: sp.Expr
    """A value of the marker, or of the likelihood ratio if that is what the test thresholds."""


class Unattained(OperatingPoint):
    """Rates that only a test which counts the threshold itself as positive has."""

    @property
    def threshold(self) -> sp.Expr:
        raise ConditionError(
            f"no threshold is best: the best test takes {to_text(self[2])} itself as positive, "
            "but a threshold is always negative"
        )


class Path(ABC):
    """A ROC curve within one case of a derivation. Randomised tests run through ties in straight lines.

    A path must give its height and its tangents. The rest is defined here from those, for a path to improve on.
    """

    @abstractmethod
    def tpr(self, q: sp.Expr) -> sp.Expr:
        """The true positive rate at the false positive rate 0 ≤ q < 1; the top one, on a vertical segment."""

    @abstractmethod
    def best(self, slope: sp.Expr) -> OperatingPoint:
        """Where TPR - slope·FPR is greatest, for a positive slope; of equals, the one with the least FPR."""

    def height(self, q: sp.Expr) -> sp.Expr:
        """As `tpr`, but at q = 1 too."""
        return sp.S.One if known_equal(q, 1) else self.tpr(q)

    def ends_in_a_jump(self) -> bool:
        """Whether the curve stays below 1 until q = 1. That of a likelihood ratio never does."""
        return False

    def is_concave(self) -> bool:
        """Whether the curve is concave, as that of a likelihood ratio always is."""
        return True

    def meet_antidiagonal(self) -> sp.Expr:
        """The false positive rate at which the curve meets TPR = 1 - FPR."""
        return Root(self.tpr(_RATE) + _RATE - 1, _RATE, 0, 1)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        """The area under the curve between two false positive rates."""
        return decline() if method.is_closed else integral(self.tpr(_RATE), _RATE, start, stop)

    def integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        """The integral of a function of both rates along the whole curve."""
        value = self._by_its_form(integrand, method)
        if integrand.is_bounded:
            return value
        return if_it_exists(safe.release(value), integrand, lambda: bool(attempt(self.is_concave)))

    def _by_its_form(self, integrand: Integrand, method: Method) -> sp.Expr:
        if not integrand.formula.has(integrand.other_rate) and not integrand.in_steps:
            return integrand.along(Side(0, 0, 1, 1), method.is_closed)
        if integrand.formula == integrand.other_rate and not integrand.in_steps:
            area = self.area(sp.S.Zero, sp.S.One, method)
            return area if integrand.against is CONTROLS else 1 - area
        return (
            decline() if method.is_closed and not integrand.is_smooth else self._integrate(integrand, method)
        )

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        if method.is_closed:
            decline()
        if integrand.against is CONTROLS:
            value = integrand(_RATE, self.tpr(_RATE))
        else:
            value = integrand(Root(self.tpr(_OTHER_RATE) - _RATE, _OTHER_RATE, 0, 1), _RATE)
        return integral(value, _RATE, sp.S.Zero, sp.S.One)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        """The sum, over the values that both groups take, of the controls' mass times this power of the cases'."""
        return sp.S.Zero

    def arcs(self) -> tuple[list[Stretch], bool] | None:
        """The stretches of the log slope from (0, 0) on, and whether rates are upper tails; None for a polygon."""
        decline("the turning points have no formula")

    def from_arcs(self, value: sp.Expr) -> sp.Expr:
        """An integral over the `arcs`, with any doubt that they leave."""
        return value

    def sides(self) -> list[list[arb]] | None:
        """Both masses at each atom from (0, 0) on, but for slight ones in the tails; None if they cannot be listed."""
        return None

    def has_rational_corners(self) -> bool:
        return False

    def vertices(self) -> list[tuple[fmpq, fmpq]] | None:
        """The corners from (0, 0) to (1, 1), if the curve is a polygon with rational corners."""
        return None
