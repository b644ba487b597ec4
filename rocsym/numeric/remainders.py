"""The rest of a series, from the form of its term alone.

At a distance t from where the sum began, the term is enclosed by C e^(pt) t^n for all t from some start on. Where that
falls, its integral exceeds the sum of the later terms. A power of t is enclosed in the same way after t = e^u. Such
terms fall too slowly to be added up, so their sum is taken from their integral, by the formula of Euler and Maclaurin
(DLMF 2.10.1), whose error is bounded by the integral of a higher derivative.
"""

from dataclasses import dataclass
from functools import cached_property

from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric.analytic_terms import far_form
from rocsym.numeric.bounds import Slopes
from rocsym.numeric.elementary import exp
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.graph import Node, as_node, leaf, substitute, variable, varying_parts
from rocsym.numeric.integrals import integral
from rocsym.numeric.interval import ABOVE_ALL
from rocsym.numeric.walk import Balls, constant

_FAR = 2**60
_LEAST_OF_A_POWER = arb(2) ** -3000
"""What is left so far out of a series that falls like a power, and not of one that falls geometrically."""
_NEAREST_INTEGRAL = 256
_USUAL_BITS = 128
_MOST_BITS = 420


@dataclass(eq=False)
class Remainder:
    """The terms at more than some distance after the `origin` (`side` 1), or before it (-1)."""

    term: Node
    index: Node
    origin: int
    side: int

    @cached_property
    def _slopes(self) -> Slopes:
        return Slopes(variable())

    @cached_property
    def _outward(self) -> Node | None:
        if any(part.op.is_costly for part in varying_parts(self.term)):
            return None
        return substitute(far_form(self.term), {self.index: self.side * self._slopes.variable + self.origin})

    def _area(self, function: Node | None, start: int) -> arb:
        """A bound on the integral of its absolute value from the start on, and on its sum after the start."""
        if function is None or start < 3:
            return ABOVE_ALL
        t = self._slopes.variable
        charts = (
            (function, arb(start)),
            (substitute(function, {t: exp(t)}) * exp(t), arb(start).log().lower()),
        )
        return min(Envelopes(self._slopes, first, rough=True)(node).area() for node, first in charts)

    def most(self, distance: int) -> arb:
        return self._area(self._outward, distance)

    @cached_property
    def _far_out(self) -> arb:
        return self.most(_FAR)

    @property
    def has_bound(self) -> bool:
        return self._far_out.is_finite()

    @cached_property
    def _derivatives(self) -> list[Node]:
        """From the term itself on, or none if one is not known. Higher ones pay only for many digits."""
        found, latest = [], self._outward
        while latest is not None:
            found.append(latest)
            if len(found) > (4 if ctx.prec <= _USUAL_BITS else 8):
                return found
            latest = self._slopes(latest)
        return []

    def _weight(self, order: int) -> arb:
        return arb.bernoulli(order) / arb.fac_ui(order)

    def error_of_integral(self, distance: int) -> arb:
        """How far `by_integral` may be off. It is infinite unless the terms are smooth, and fall like a power."""
        if distance < _NEAREST_INTEGRAL or not _LEAST_OF_A_POWER < self._far_out < ABOVE_ALL:
            return ABOVE_ALL
        derivatives, far = self._derivatives, Envelopes(self._slopes, arb(distance), rough=True)
        if not derivatives or not far.is_continuous(derivatives[0]):
            return ABOVE_ALL
        error = abs(self._area(derivatives[-1], distance) * self._weight(len(derivatives) - 1)).upper()
        if error.is_finite() and (distance > _FAR or ctx.prec > _MOST_BITS):
            raise PrecisionError("the terms of this sum fall too slowly for so many digits")
        return error if error.is_finite() else ABOVE_ALL

    def by_integral(self, distance: int) -> arb:
        t, term = self._slopes.variable, self._derivatives[0]
        at, odd = Balls({t: arb(distance)}), list(enumerate(self._derivatives))[1::2]
        area = constant(integral(term, t, as_node(distance), leaf(ABOVE_ALL)))
        return area - at(term) / 2 - sum(self._weight(order + 1) * at(each) for order, each in odd)
