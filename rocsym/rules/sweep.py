"""What every way of moving a threshold offers, and the plain way, along the marker itself."""

from dataclasses import dataclass
from typing import Protocol

import sympy as sp

from rocsym.algebra.cases import is_at_most, is_below, known_equal, note
from rocsym.algebra.reductions import reduced
from rocsym.algebra.variables import X
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import overlaps, piece_around
from rocsym.rules.expectation import as_integral
from rocsym.rules.integration import integrate
from rocsym.rules.integration.terms import terms_of
from rocsym.special import Probability

WAYS = ("directly", "by parts")
"""The ways to a closed area. `None` in their place asks for the defining integral."""


class Sweep(Protocol):
    """A ROC curve within one case of a derivation."""

    def tpr(self, q: sp.Expr) -> sp.Expr:
        """The true positive rate at the false positive rate 0 ≤ q < 1; the top one, on a vertical segment."""

    def ends_in_a_jump(self) -> bool:
        """Whether the curve stays below 1 until q = 1."""

    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        """The area under the curve between two false positive rates."""


@dataclass(frozen=True)
class ThresholdSweep:
    """Positive above a threshold, if `upper`, or else below it."""

    controls: Continuous
    cases: Continuous
    upper: bool

    def _threshold(self, q: sp.Expr) -> sp.Expr:
        return self.controls.threshold_at(q, self.upper, inward=True)

    def tpr(self, q: sp.Expr) -> sp.Expr:
        threshold = self._threshold(q)
        if threshold.is_infinite:
            return sp.S.Zero

        def is_before(end: sp.Expr) -> bool:
            # Compared as rates, so that the cases of the formula read as ranges of q.
            return is_at_most(self.controls.tail_at(end, self.upper), q) == self.upper

        piece = piece_around(self.cases.pieces_with_tails(), is_before)
        rate = piece.tail_at(threshold, self.upper)
        return note(
            "the cases' tail at the controls' quantile", rate, given=((sp.Symbol("threshold"), threshold),)
        )

    def ends_in_a_jump(self) -> bool:
        controls, cases = self.controls.pieces(), self.cases.pieces()
        return (
            is_below(cases[0].low, controls[0].low)
            if self.upper
            else is_below(controls[-1].high, cases[-1].high)
        )

    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        if self._laws_are_equal():
            return note("the laws are equal, so the curve is the diagonal", (stop**2 - start**2) / 2)
        limits = (self._threshold(start), self._threshold(stop))
        low, high = limits[:: -1 if self.upper else 1]
        if way is None or (way == WAYS[0]) != self._prefers_parts():
            return self._mean_tail(self.controls, self.cases, low, high, way)
        corners = [
            0 if known_equal(q, 0) else q * self.cases.tail_at(t, self.upper)
            for q, t in zip((start, stop), limits, strict=True)
        ]
        swapped = self._mean_tail(self.cases, self.controls, low, high, way)
        return note("integration by parts", corners[1] - corners[0] - swapped)

    def _laws_are_equal(self) -> bool:
        first, second = self.controls.pieces(), self.cases.pieces()
        return len(first) == len(second) and all(
            known_equal(a.low, b.low)
            and known_equal(a.high, b.high)
            and not terms_of(a.density - b.density, X)
            for a, b in zip(first, second, strict=True)
        )

    def _prefers_parts(self) -> bool:
        """An elementary tail under the integral gives the plainer answer."""
        controls, cases = (
            any(
                reduced(piece.tail(self.upper)).has(Probability, sp.Integral)
                for piece in law.pieces_with_tails()
            )
            for law in (self.controls, self.cases)
        )
        return cases and not controls

    def _mean_tail(
        self, weighing: Continuous, other: Continuous, low: sp.Expr, high: sp.Expr, way: str | None
    ) -> sp.Expr:
        total = sp.S.Zero
        for left, right, piece in overlaps(weighing.pieces_with_tails(), low, high):
            if piece.density == 0:
                continue
            for start, stop, partner in overlaps(other.pieces_with_tails(), left, right):
                tail = partner.tail(self.upper)
                if partner.density == 0:
                    total += tail * piece.mass(start, stop)
                elif way is None:
                    total += as_integral(piece.density * tail, X, start, stop)
                else:
                    total += integrate(piece.density * _plainest(tail), X, start, stop)
        return total


def _plainest(tail: sp.Expr) -> sp.Expr:
    """Elementary if it can be, but not swapped for another special function."""
    simpler = reduced(tail)
    return tail if simpler.has(Probability) and isinstance(tail, Probability) else simpler
