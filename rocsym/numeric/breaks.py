"""Where an integrand that cannot be bounded has its kinks and jumps, so that an estimate can be cut there.

Two Gauss rules may agree across a kink and both be wrong, as when it lies beyond their outermost nodes. So each
function declares what is zero at its breaks, and those zeros are found by bisection: in interval arithmetic where
that can bound them, which misses none, and else from their signs at points.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.bounds import Ranges, Slopes
from rocsym.numeric.elementary import is_positive, select
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.graph import PRODUCT, SUM, Node, own_breaks, varying_parts
from rocsym.numeric.quadrature import too_narrow
from rocsym.numeric.walk import Balls, ball_sign

MOST_CELLS = 16
UNEVEN = 4409 / 9973  # cells are cut here, and not at the round numbers where breaks like to be
_CLEAR_BITS = 8
_FARTHEST_STEP = 2**10
Cell = tuple[arb, arb]


def _parts(node: Node) -> Iterator[Node]:
    """Every varying part, also of the equation of a root and of an inner integrand."""
    seen, waiting = set(), [node]
    while waiting:
        for part in varying_parts(waiting.pop()):
            if part not in seen:
                seen.add(part)
                if hasattr(part.data, "inside"):
                    waiting += part.data.inside(*part.args)
                else:
                    waiting += [part.op.slope(*part.args)] if part.op.is_costly and part.op.slope else []
                    yield part


def _has_ranges(node: Node) -> bool:
    """Whether intervals bound it cheaply and closely."""
    return all(
        not op.is_costly and (op.trend or op.slope or op in (SUM, PRODUCT, select) or not part.args)
        for part in varying_parts(node)
        for op in [part.op]
    )


class Breaks:
    """Those of one integrand. `bounded` are watched by intervals, and `sampled` at points."""

    def __init__(self, node: Node, slopes: Slopes) -> None:
        self.slopes, parts = slopes, list(_parts(node))
        found: dict[Node, bool] = {}
        for part in parts:
            if (own := own_breaks(part)) is None:
                raise PrecisionError(f"the integrand holds a {part.op.name}, which is not known to be smooth")
            found |= {each: _has_ranges(each) for each in own if each.variables}
        self.bounded = [each for each in found if found[each]]
        self.sampled = [each for each in found if not found[each]]
        self.steps = [part.args[0] for part in parts if part.op is is_positive and found[part.args[0]]]
        self._points: dict[tuple, Balls] = {}

    def lie_beyond(self, start: arb) -> bool:
        """Whether a case of the integrand may yet begin, so that its values so far say nothing of its tail."""
        near, far = (Envelopes(self.slopes, each) for each in (start, start.max(_FARTHEST_STEP)))
        return any(not near(each).factor.sign() and far(each).factor.sign() for each in self.steps)

    def between(
        self, low: arb, high: arb, bounded: Sequence[Node], sampled: Sequence[Node]
    ) -> list[Cell] | None:
        """Narrow cells that hold the zeros of these, in order. None if intervals leave too many cells open."""
        cells = [self._sign_change(each, low, high) for each in sampled]
        for each in bounded:
            if (zeros := self._zeros(each, low, high)) is None:
                return None
            cells += zeros
        return _merged([cell for cell in cells if cell])

    def _sign(self, node: Node, point: arb, bits: int = 0) -> int:
        """0 unless the value there is known to so many bits."""
        balls = self._points.setdefault(point.man_exp(), Balls({self.slopes.variable: point}))
        with suppress(work.Unresolved):
            value = balls(node)
            return ball_sign(value) if value.rel_accuracy_bits() >= bits else 0
        return 0

    def _zeros(self, node: Node, low: arb, high: arb) -> list[Cell] | None:
        found, waiting = [], [(low, high)]
        while waiting:
            if len(waiting) > MOST_CELLS:
                return None
            cells, waiting = waiting, []
            for left, right in cells:
                work.current().spend(1)
                ranges, cut = Ranges(self.slopes, left, right), _cut(left, right)
                if ranges.sign(node) or ranges(node).magnitude().is_zero():
                    continue
                if not too_narrow(left, right) and any(
                    self._sign(node, x, _CLEAR_BITS) for x in (cut, left, right)
                ):
                    waiting += [(left, cut), (cut, right)]
                elif right - left < (abs(right) + 1) * arb((1, -ctx.prec // 4)):
                    # A wide cell with no clear value lies in a case that does not apply, or where all bits cancel.
                    found.append((left, right))
        return found

    def _sign_change(self, node: Node, low: arb, high: arb) -> Cell | None:
        points = [(x, sign) for x in (low, ((low + high) / 2).mid(), high) if (sign := self._sign(node, x))]
        sides = [[x for x, _ in run] for _, run in groupby(points, key=lambda point: point[1])]
        if len(sides) < 2:
            return None
        low, high, first = sides[0][-1], sides[1][0], points[0][1]
        while not too_narrow(low, high):
            work.current().spend(1)
            cut = _cut(low, high)
            sign = self._sign(node, cut)
            low, high = (cut, high) if sign == first else (low, cut) if sign else (cut, cut)
        return low, high


def _cut(low: arb, high: arb) -> arb:
    return (low + (high - low) * UNEVEN).mid()


def _merged(cells: list[Cell]) -> list[Cell]:
    merged: list[Cell] = []
    for low, high in sorted(cells):
        if merged and low <= merged[-1][1]:
            low, high = merged[-1][0], max(high, merged.pop()[1])
        merged.append((low, high))
    return merged
