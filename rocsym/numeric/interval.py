"""Intervals by their two ends. Unlike a ball, one can be [1e-100, 1] or [1, ∞)."""

from collections.abc import Callable
from functools import reduce

from flint import arb

from rocsym.numeric.elementary import NAN

ABOVE_ALL, BELOW_ALL = arb.pos_inf(), arb.neg_inf()
NOUGHT = arb(0)
HUGE = arb(2) ** 100  # beyond this, Arb's exponential is not a number


def _lower(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else BELOW_ALL


def _upper(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else ABOVE_ALL


def _times(a: arb, b: arb) -> arb:
    return NOUGHT if a.is_zero() or b.is_zero() else a * b


class Interval:
    """All numbers from `low` to `high`, which are exact or infinite."""

    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb) -> None:
        self.low, self.high = low, high

    @staticmethod
    def around(ball: arb) -> "Interval":
        return Interval(ball.lower(), ball.upper()) if ball.is_finite() else Interval(BELOW_ALL, ABOVE_ALL)

    def ball(self) -> arb:
        return self.low.union(self.high) if self.is_finite() else NAN

    def is_finite(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()

    def sign(self) -> int:
        """1 or -1 if every number in it has that sign, else 0."""
        return (self.low > 0) - (self.high < 0)

    def magnitude(self) -> arb:
        return max(self.low.neg(exact=True), self.high)

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def meet(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __neg__(self) -> "Interval":
        return Interval(self.high.neg(exact=True), self.low.neg(exact=True))

    def __abs__(self) -> "Interval":
        return Interval(max(NOUGHT, self.low, self.high.neg(exact=True)), self.magnitude())

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(_lower(self.low + other.low), _upper(self.high + other.high))

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(_lower(self.low - other.high), _upper(self.high - other.low))

    def __mul__(self, other: "Interval") -> "Interval":
        a, b, c, d = self.low, self.high, other.low, other.high
        if not c >= NOUGHT:
            if d <= NOUGHT:
                return Interval(
                    _lower(_times(b, c if b >= NOUGHT else d)), _upper(_times(a, d if a >= NOUGHT else c))
                )
            return (self * Interval(c, NOUGHT)).hull(self * Interval(NOUGHT, d))
        return Interval(
            _lower(_times(a, c if a >= NOUGHT else d)), _upper(_times(b, d if b >= NOUGHT else c))
        )

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.low < 0 < other.high or other.magnitude().is_zero():
            return WHOLE_LINE
        return self * Interval(_lower(1 / other.high), _upper(1 / other.low))

    def __pow__(self, exponent: int) -> "Interval":
        base = self if exponent % 2 else abs(self)
        return Interval(_lower(base.low**exponent), _upper(base.high**exponent))

    def through(
        self, function: Callable[[arb], arb], trend: int, domain: "Interval", image: "Interval"
    ) -> "Interval":
        """Its image under a monotone function, for the part that lies in the domain."""
        inside = self.meet(domain)
        if inside.low > inside.high:
            return WHOLE_LINE
        at_low, at_high = (
            Interval.around(function(end)) if end.is_finite() else WHOLE_LINE
            for end in (inside.low, inside.high)
        )
        if not at_low.is_finite() and inside.low > HUGE:
            at_low = Interval.around(function(HUGE))
        if not at_high.is_finite() and inside.high < -HUGE:
            at_high = Interval.around(function(-HUGE))
        least, most = (at_low, at_high) if trend > 0 else (at_high, at_low)
        return Interval(least.low, most.high).meet(image)


WHOLE_LINE = Interval(BELOW_ALL, ABOVE_ALL)


def span(*balls: arb) -> Interval:
    return reduce(Interval.hull, map(Interval.around, balls))
