"""The zero of a rising function: found by secants inside a bracket, then proved by two signs.

A secant step is taken while the steps shrink fast, and a bisection otherwise, as in Brent, Algorithms for
Minimization without Derivatives (1973), chapter 4. The search proves nothing. The answer is a ball at whose two ends
the function's signs are certain and opposite.
"""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN, is_positive
from rocsym.numeric.graph import ZERO, Node, Operation, make, substitute
from rocsym.numeric.walk import Balls, ball_sign, bits_of, is_infinite

ROOT = Operation("root", is_costly=True)
MOST_DOUBLINGS = 40
Sample = tuple[arb, arb]  # a position, and the function's ball there


def root(function: Node, variable: Node, low: Node, high: Node, **kind: bool) -> Node:
    """Where the function reaches zero between low and high, or the end nearest to that."""
    parameters = tuple(function.variables - {variable})
    return make(ROOT, (low, high, *parameters), Equation(function, variable, parameters, **kind))


@dataclass(eq=False)
class Equation:
    """Solves for one set of parameters after another, starting from the last solution."""

    function: Node
    variable: Node
    parameters: tuple[Node, ...]
    may_be_an_end: bool = True
    is_narrow: bool = False
    last: arb | None = None

    def __call__(self, low: arb, high: arb, *values: arb) -> arb:
        given = dict(zip(self.parameters, values, strict=True))

        def at(x: arb) -> arb:
            work.current().spend(1)
            balls = Balls({**given, self.variable: x})
            try:
                value = balls(self.function)
            except work.Unresolved:
                return NAN
            if len(given) == len(values):  # what does not hold the unknown is found once
                given.update(item for item in balls.values.items() if self.variable not in item[0].variables)
            return value

        if not all(end.is_finite() or is_infinite(end) for end in (low, high)) or low > high:
            return NAN
        if not low < high:
            return low.union(high)
        if self.is_narrow:  # its range will do for signs and 9 digits; a search for up to 17 takes more work
            (accounts := work.current()).estimate("the root of a double integral was found in doubles")
            if not accounts.usual_bits or ctx.prec < 80:
                return low.union(high)
            accounts.allowance = work.MAX_EVALUATIONS * (5 if accounts.usual_bits < 150 else 1)
        search = Search(at, low, high)
        found = search.run(self.last)
        self.last = search.position
        if not (self.may_be_an_end or low < found < high):
            raise work.Unresolved("the equation was not seen to have a solution inside its range")
        if found.is_finite() and found.contains(0) and low < 0 < high and self._vanishes_at_zero(at):
            return arb(0)
        return found

    def inside(self, low: Node, high: Node, *values: Node) -> list[Node]:
        """What the root is as smooth as: the function there, and whether it has reached an end."""
        given = dict(zip(self.parameters, values, strict=True))
        solution = make(ROOT, (low, high, *values), self)
        at_root, *at_ends = (
            substitute(self.function, {**given, self.variable: x}) for x in (solution, low, high)
        )
        return [at_root, *map(is_positive, at_ends)]

    def _vanishes_at_zero(self, at: Callable[[arb], arb]) -> bool:
        value = at(arb(0))
        return value.is_zero() or (
            value.is_finite() and substitute(self.function, {self.variable: ZERO}) is ZERO
        )


class Search:
    """Works in a position s on the whole line, which reaches a finite end exponentially."""

    def __init__(self, function: Callable[[arb], arb], low: arb, high: arb) -> None:
        self.function, self.low, self.high = function, low, high
        self.position: arb | None = None
        self.sure_bits = ctx.prec - 6  # a guess at how well the position can be known

    def point(self, s: arb) -> arb:
        low, high = self.low, self.high
        if low.is_finite() and high.is_finite():
            gap = (high - low) / (1 + abs(s).exp())
            return (low + gap if s < 0 else high - gap).mid()
        if low.is_finite():
            return (low + s.exp()).mid()
        return (high - (-s).exp() if high.is_finite() else s.sinh()).mid()

    def sample(self, s: arb) -> Sample | None:
        """None if the position cannot be told from an end."""
        x = self.point(s)
        return (s, self.function(x)) if self.low < x < self.high else None

    def run(self, start: arb | None) -> arb:
        near = None if start is None else self.sample(start)
        step = arb(1) / 8
        if near is None or not _sign(near):
            near, step = self.sample(arb(1) / 16), arb(1)
        if near is None:
            return self.low.union(self.high)
        if not _sign(near):
            return self.verify(near[0])
        direction = -_sign(near)
        for _ in range(3 * MOST_DOUBLINGS):
            far = self.sample((near[0] + direction * step).mid())
            if far is None or not (far[1].is_finite() or _sign(far)):
                if step < 1:
                    break
                step /= 4  # too near the end, or too far out, to be evaluated
            elif not _sign(far):
                return self.verify(far[0])
            elif _sign(far) == direction:
                return self.verify(self.refine(near, far))
            elif abs(far[0]) > 2 ** max(MOST_DOUBLINGS, ctx.prec // 2):
                break
            else:
                near, step = far, step * (2 if step < 2**MOST_DOUBLINGS else 2**16)
        return self.at_end(self.high if direction > 0 else self.low, self.point(near[0]), direction)

    def at_end(self, end: arb, nearest: arb, direction: int) -> arb:
        """The function kept one sign as near to this end as could be seen."""
        return end if self.function(end) * direction <= 0 else end.union(nearest)

    def refine(self, older: Sample, newer: Sample) -> arb:
        """Secant steps while they shrink fast inside the bracket, and bisection otherwise."""
        below, above = (older[0], newer[0]) if _sign(older) < 0 else (newer[0], older[0])
        steps = [2 * (above - below)] * 2
        for _ in range(2 * ctx.prec + 200):
            (s0, f0), (s1, f1) = older, newer
            s = (s1 - f1.mid() * (s1 - s0) / (f1.mid() - f0.mid())).mid()
            tolerance = (abs(s1) + 1) * arb((1, 2 - ctx.prec))
            if abs(s - s1) < tolerance:
                s = (s1 + tolerance / 2 if s1 == below else s1 - tolerance / 2).mid()  # step across the zero
            if not (below < s < above and 2 * abs(s - s1) < steps[-2]):
                s = ((below + above) / 2).mid()
            latest = self.sample(s)
            if latest is None or not _sign(latest):
                doubt = 2 * latest[1] * (s1 - s0) / (f1.mid() - f0.mid()) / (abs(s) + 1) if latest else NAN
                if doubt.is_finite() and not doubt.is_zero():
                    self.sure_bits = max(0, min(self.sure_bits, int(-bits_of(doubt))))
                return s
            below, above = (s, above) if _sign(latest) < 0 else (below, s)
            if above - below < tolerance:
                return s
            steps.append(abs(s - s1))
            older, newer = newer, latest
        return newer[0]

    def verify(self, s: arb) -> arb:
        """A ball at whose ends the signs are certain, widened until they are."""
        self.position = s
        return self._beyond(s, -1, self.low).union(self._beyond(s, 1, self.high))

    def _beyond(self, s: arb, side: int, end: arb) -> arb:
        bits, stride = self.sure_bits, 4
        while bits > -4:
            outer = self.sample((s + side * (abs(s) + 1) * arb((1, -bits))).mid())
            if outer is not None and _sign(outer) == side:
                return self.point(outer[0])
            # Near a turning point half the bits are lost, and next to an end all of them.
            bits, stride = bits - max(1, min(stride, bits // 3)), 2 * stride
        return end


def _sign(sample: Sample) -> int:
    return ball_sign(sample[1])
