"""The back end for tails: for every t from some start on, f(t) lies in C e^(pt) t^k."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from flint import arb

from rocsym.numeric.bounds import Ranges, Slopes, call_range, limits_of
from rocsym.numeric.elementary import exp, expm1, log, log1p, log1p_ratio, select, softplus
from rocsym.numeric.functions import acosh, asin, asinh, atan, erf, sin
from rocsym.numeric.graph import Exact, Node, add, terms, variable
from rocsym.numeric.interval import ABOVE_ALL, NOUGHT, WHOLE_LINE, Interval, span
from rocsym.numeric.walk import Balls, Walk, as_fraction, ball_sign, exact_ball

STEEPEST = 2**50
RATE_GRID = 2**60
VANISH_AT_ZERO = (expm1, log1p, atan, sin, asin, asinh, erf)
UP_TO_ONE, FROM_ONE = Interval(NOUGHT, arb(1)), Interval(arb(1), ABOVE_ALL)


@dataclass(frozen=True, slots=True)
class Envelope:
    """The factor C is an interval, the rate p and the degree k are exact, and the start is at least 1."""

    start: arb
    factor: Interval
    rate: Exact = 0
    degree: int = 0

    @property
    def growth(self) -> tuple[Exact, int]:
        return self.rate, self.degree

    def of(self, value: int | arb | Interval) -> "Envelope":
        """A bounded function, from the same start."""
        return Envelope(self.start, value if isinstance(value, Interval) else span(arb(value)))

    def _scale_at(self, t: arb, rate: Exact, degree: int) -> arb:
        return (exact_ball(rate) * t).exp() * t**degree

    def relative_to(self, rate: Exact, degree: int) -> Interval:
        """The range of f(t)/(e^(rate t) t^degree)."""
        rate, degree = self.rate - rate, self.degree - degree
        if not rate and not degree:
            return self.factor
        turn = exact_ball(-Fraction(degree) / rate) if rate * degree < 0 else NOUGHT
        extreme = span(self._scale_at(self.start.max(turn), rate, degree))
        if (rate, degree) < (0, 0):
            return self.factor * Interval(NOUGHT, extreme.high)
        return self.factor * Interval(max(extreme.low, NOUGHT), ABOVE_ALL)

    def range(self) -> Interval:
        return self.relative_to(0, 0)

    def area(self) -> arb:
        """A bound on the integral of |f| from the start on."""
        size = self.factor.magnitude()
        if size.is_zero():
            return size
        if self.rate:
            decay = -exact_ball(self.rate) - max(self.degree, 0) / self.start
        else:
            decay = (-self.degree - 1) / self.start
        if not (decay > 0 and size.is_finite()):
            return ABOVE_ALL
        return span(size * self._scale_at(self.start, *self.growth) / decay).high

    def _aligned(self, other: "Envelope") -> tuple[Interval, Interval, tuple[Exact, int]]:
        present = [side.growth for side in (self, other) if not side.factor.magnitude().is_zero()]
        growth = max(present, default=(0, 0))
        return self.relative_to(*growth), other.relative_to(*growth), growth

    def __add__(self, other: "Envelope") -> "Envelope":
        first, second, growth = self._aligned(other)
        return Envelope(self.start, first + second, *growth)

    def __sub__(self, other: "Envelope") -> "Envelope":
        return self + Envelope(self.start, -other.factor, *other.growth)

    def hull(self, other: "Envelope") -> "Envelope":
        first, second, growth = self._aligned(other)
        return Envelope(self.start, first.hull(second), *growth)

    def __mul__(self, other: "Envelope") -> "Envelope":
        return Envelope(
            self.start, self.factor * other.factor, self.rate + other.rate, self.degree + other.degree
        )

    def __truediv__(self, other: "Envelope") -> "Envelope":
        return Envelope(
            self.start, self.factor / other.factor, self.rate - other.rate, self.degree - other.degree
        )


class Envelopes(Walk[Envelope]):
    """Envelopes from `start` on. A `rough` walk does not evaluate costly functions."""

    def __init__(self, slopes: Slopes, start: arb, rough: bool = False) -> None:
        super().__init__({slopes.variable: Envelope(start, span(arb(1)), 0, 1)})
        self.slopes, self.start, self.rough = slopes, start, rough

    def lift(self, ball: arb) -> Envelope:
        return Envelope(self.start, Interval.around(ball))

    def power(self, value: Envelope, exponent: int) -> Envelope:
        return Envelope(self.start, value.factor**exponent, value.rate * exponent, value.degree * exponent)

    def apply(self, node: Node) -> Envelope:
        op = node.op
        if op is exp:
            return self._exponential(node.args[0])
        if op.is_costly:
            return self._by_slope(node)
        args = [self(arg) for arg in node.args]
        last = args[-1]
        if op is select:
            truth = args[0].range()
            return args[1] if truth.low == 1 else args[2] if truth.high == 0 else args[1].hull(args[2])
        if op is log and last.growth != (0, 0):
            return self._logarithm(last)
        if op in (asinh, acosh) and last.growth > (0, 0) and abs(last.range()).low >= 1:
            side = last.of(last.factor.sign())
            return side * (self._logarithm(side * last) + last.of(UP_TO_ONE))
        if op is softplus and last.range().high < 0:
            small = self._exponential(node.args[0])
            return small * last.of(call_range(log1p_ratio, [small.range()]))
        if op in VANISH_AT_ZERO and last.growth < (0, 0):
            assert op.slope is not None
            x, between = variable(), last.range().hull(span(NOUGHT))
            return last * last.of(Ranges(Slopes(x), between.low, between.high)(op.slope(x)))
        if op.is_even and last.factor.sign() < 0:
            args[-1] = last = last.of(0) - last
        if op.envelope and last.growth > (0, 0) and last.range().low > 0:
            return op.envelope(*args)
        if self.rough and len(args) > 1 and not op.envelope:
            return last.of(limits_of(op.image))
        return last.of(call_range(op, [arg.range() for arg in args]))

    def is_continuous(self, node: Node) -> bool:
        return self.slopes.is_unbroken(node, lambda each: self(each).factor.sign())

    def _by_slope(self, node: Node) -> Envelope:
        slope = None if self.rough else self.slopes(node)
        change = ABOVE_ALL if slope is None else self(slope).area()
        if not (change.is_finite() and self.is_continuous(node)):
            return Envelope(self.start, limits_of(node.op.image))
        return self.lift(Balls({self.slopes.variable: self.start})(node) + arb(0, change))

    def _logarithm(self, value: Envelope) -> Envelope:
        if value.factor.high <= 0:
            return value.of(WHOLE_LINE)
        log_t = Envelope(self.start, span(NOUGHT, self.start.max(3).log() / self.start), 0, 1)
        linear = self(self.slopes.variable) * self.lift(exact_ball(value.rate))
        return value.of(call_range(log, [value.factor])) + linear + log_t * value.of(value.degree)

    def _exponential(self, exponent: Node) -> Envelope:
        t = self.slopes.variable
        offset, parts = terms(exponent)
        rate = dict(parts).get(t, 0)
        others = [(part, weight, self(part).growth > (0, 0)) for part, weight in parts if part is not t]
        bounded = self(add([(part, weight) for part, weight, grows in others if not grows], offset))
        known = Envelope(self.start, call_range(exp, [bounded.range()]), rate)
        growing = [(part, weight) for part, weight, grows in others if grows]
        if not growing:
            return known
        pace = self(add(growing)).relative_to(0, 1)
        if pace.high < STEEPEST:
            above = Fraction(ceil(_on_grid(max(pace.high, arb(-STEEPEST))) * RATE_GRID), RATE_GRID)
            return known * Envelope(self.start, UP_TO_ONE, above)
        if pace.low > -STEEPEST:
            below = Fraction(floor(_on_grid(min(pace.low, arb(STEEPEST))) * RATE_GRID), RATE_GRID)
            return known * Envelope(self.start, FROM_ONE, below)
        return known.of(limits_of(exp.image))


def _on_grid(point: arb) -> Fraction:
    """A moderate number exactly, or a tiny one as a fraction that rounds to the same grid point."""
    if abs(point) < arb(1) / RATE_GRID:
        return Fraction(ball_sign(point), 2 * RATE_GRID)
    return as_fraction(point)
