"""A bound on the rest of a series from the form of its term alone, by the integral test.

At a distance t from where the sum began, the term is enclosed by C e^(pt) t^n for all t from some start on. Where that
falls, its integral exceeds the sum of the later terms. A power of t is enclosed in the same way after t = e^u.
"""

from dataclasses import dataclass
from functools import cached_property

from flint import arb

from rocsym.numeric.analytic_terms import analytic_form
from rocsym.numeric.bounds import Slopes
from rocsym.numeric.elementary import exp
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.graph import Node, substitute, variable, varying_parts

_FAR = 2**40


@dataclass(eq=False)
class Remainder:
    """Of the terms after a place (`side` 1), or before it (-1)."""

    term: Node
    index: Node
    origin: int
    side: int

    @cached_property
    def _charts(self) -> tuple[Slopes, Node, Node] | None:
        """The term in t, and in u times dt/du."""
        if any(part.op.is_costly for part in varying_parts(self.term)):
            return None
        t, term = variable(), analytic_form(self.term)
        plain, stretched = (
            substitute(term, {self.index: self.side * each + self.origin}) for each in (t, exp(t))
        )
        return Slopes(t), plain, stretched * exp(t)

    def beyond(self, place: int) -> arb:
        distance = arb(abs(place - self.origin))
        if self._charts is None or distance < 3:
            return arb("inf")
        slopes, plain, stretched = self._charts
        area = Envelopes(slopes, distance, rough=True)(plain).area()
        return min(area, Envelopes(slopes, distance.log().lower(), rough=True)(stretched).area())

    def is_hopeless(self, place: int) -> bool:
        """Whether there is no bound even far beyond the place."""
        return not self.beyond(self.origin + (place - self.origin + self.side) * _FAR).is_finite()
