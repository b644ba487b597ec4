"""Adaptive quadrature with a proof: the piece that may hold the most is always the next to be worked on.

Each piece starts with a crude ball, the integrand's range times its width. It is then integrated by a Gauss rule
with a proved error, or halved where that fails, as in Johansson, Numerical integration in arbitrary-precision ball
arithmetic (2018). A piece that reaches infinity is bounded by the integrand's envelope.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field

from flint import arb, ctx

from rocsym.numeric import work
from rocsym.numeric.bounds import Ranges
from rocsym.numeric.gauss import Integrand
from rocsym.numeric.interval import ABOVE_ALL, span
from rocsym.numeric.walk import Balls

NOISE_BITS = 28  # of the working precision, left for rounding errors
MOST_PIECES = 1500
_SLACK_BITS = 24
_SLOW_TAIL = 2**10
FARTHEST_TAIL = 2**36
NOT_REAL = "the integrand is not real on a part of the range"
SINGULAR = "the integrand is singular, undefined or not real inside the range"
Stretch = tuple[Integrand, arb, arb]


class Unproved(work.Unresolved):
    """No proof was found; the message says what was missing."""


@dataclass(order=True)
class Piece:
    """A part of the range, with a crude ball for its integral. The least certain sorts first."""

    certainty: tuple[arb, int]
    integrand: Integrand = field(compare=False)
    low: arb = field(compare=False)
    high: arb = field(compare=False)
    survey: Ranges | None = field(compare=False)
    crude: arb = field(compare=False)


def too_narrow(low: arb, high: arb) -> bool:
    return high - low < (abs(high) + 1) * arb((1, 8 - ctx.prec))


def _is_not_real(piece: Piece) -> bool:
    """A piece that is negligible is never evaluated, but must still be a real number."""
    if piece.survey is None:
        return piece.integrand.tail_leaves_a_domain(piece.low)
    return piece.integrand.leaves_a_domain(piece.survey, (piece.low, piece.survey.middle, piece.high))


class Quadrature:
    """The sum of the integrals over some stretches, to the working precision.

    The error is small beside the largest piece, or beside `scale` if that is larger.
    """

    def __init__(
        self, stretches: Sequence[Stretch], scale: arb | None = None, noise: int = NOISE_BITS
    ) -> None:
        self.scale, self.total = arb(0) if scale is None else scale, arb(0)
        self.goal = ctx.prec - noise
        self.waiting: list[Piece] = []
        self.count, self.tallest = 0, arb(0)
        for stretch in stretches:
            self._add(*stretch)

    def _add(self, integrand: Integrand, low: arb, high: arb) -> None:
        survey = None
        if high.is_finite():
            survey = integrand.survey(low, high)
            suited = integrand.suited_to(survey)
            if suited is not integrand:
                integrand, survey = suited, suited.survey(low, high)
            values = survey(integrand.wide)
            crude = (values * span(high - low)).ball()
        else:
            crude = arb(0, integrand.tail(low) if low >= 1 and self._has_died(integrand, low) else ABOVE_ALL)
        self.count += 1
        doubt = crude.rad() if crude.is_finite() else ABOVE_ALL
        heapq.heappush(self.waiting, Piece((-doubt, self.count), integrand, low, high, survey, crude))

    def _has_died(self, integrand: Integrand, point: arb) -> bool:
        """Whether a bound on the tail from here can be small enough to be worth its cost."""
        height = abs(Balls({integrand.variable: point})(integrand.node))
        if not height.is_finite() or point > _SLOW_TAIL:
            return True
        self.tallest = self.tallest.max(height.upper())
        return not height > self.tallest.max(self.scale) * arb((1, _SLACK_BITS - self.goal))

    def run(self) -> arb:
        while self.waiting and not -self.waiting[0].certainty[0] <= self.scale * arb((1, -self.goal)):
            if self.count > MOST_PIECES:
                raise Unproved(f"the integrand could not be bounded with {MOST_PIECES} pieces")
            self._improve(heapq.heappop(self.waiting))
        if any(map(_is_not_real, self.waiting)):
            raise work.Unresolved(NOT_REAL)
        return self.total + sum(piece.crude for piece in self.waiting)

    def _improve(self, piece: Piece) -> None:
        low, high, survey = piece.low, piece.high, piece.survey
        if survey is None:
            if low > FARTHEST_TAIL and not piece.crude.is_finite():
                raise Unproved("a tail of the integral could not be bounded, and it may diverge")
            cut = (3 * low).max(1)
        elif too_narrow(low, high):
            if not piece.crude.is_finite():
                raise work.Unresolved(SINGULAR)
            self.total += piece.crude
            return
        elif self._integrate(piece.integrand, survey):
            return
        else:
            cut = survey.middle
        self._add(piece.integrand, low, cut)
        self._add(piece.integrand, cut, high)

    def _integrate(self, integrand: Integrand, survey: Ranges) -> bool:
        sample = survey.at_middle(integrand.node)
        height = sample.abs_upper() if sample.is_finite() else abs(survey(integrand.node)).low
        scale = max(self.scale, (height * (survey.whole.high - survey.whole.low)).upper())
        value = (
            integrand.integrate(survey, scale * arb((1, -self.goal)), 24 + self.goal) if scale > 0 else None
        )
        if value is not None:
            self.total += value
            self.scale = max(self.scale, value.abs_upper())
        return value is not None
