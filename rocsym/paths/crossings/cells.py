"""Bounds on a rising function between its known points, from where it is concave or convex."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb

from rocsym.paths.crossings.shapes import Bend

Line = tuple[arb, arb]
"""The heights at both ends of a cell."""


@dataclass(frozen=True)
class Arc:
    """A function on one cell. Its chord bounds it on one side, and the chords of its neighbours on the other."""

    chord: Line
    width: arb
    bend: Bend | None
    before: arb | None
    after: arb | None
    """The slopes of the neighbouring chords, where the function bends the same way on them."""

    def bounds(self, upper: bool) -> list[Line]:
        left, right = self.chord
        lines = [(right, right) if upper else (left, left)]
        if self.bend in (Bend.STRAIGHT, Bend.CONVEX if upper else Bend.CONCAVE):
            return [*lines, self.chord]
        if self.before is not None:
            lines.append((left, left + self.before * self.width))
        if self.after is not None:
            lines.append((right - self.after * self.width, right))
        return lines

    @property
    def slopes(self) -> tuple[arb, arb]:
        """The least and the greatest slope on the cell."""
        if self.bend == Bend.STRAIGHT:
            return ((self.chord[1] - self.chord[0]) / self.width,) * 2
        least, most = (self.before, self.after) if self.bend == Bend.CONVEX else (self.after, self.before)
        return arb(0) if least is None else least, arb.pos_inf() if most is None else most


@dataclass(frozen=True)
class Outline:
    """`regions` are two ends and a bend each. `first_slope` is the slope at 0, if it is known and finite."""

    regions: Sequence[tuple[arb, arb, Bend]]
    first_slope: arb | None

    def arc(self, points: Sequence[tuple[arb, arb]], index: int) -> Arc:
        """From one of the rising points to the next."""
        (left, bottom), (right, top) = points[index : index + 2]
        region = next(
            ((low, high, bend) for low, high, bend in self.regions if low <= left and right <= high), None
        )
        if region is None:
            return Arc((bottom, top), right - left, None, None, None)

        def slope(start: int) -> arb | None:
            if not 0 <= start < len(points) - 1:
                return self.first_slope if start < 0 and left.is_zero() else None
            (a, near), (b, far) = points[start : start + 2]
            return (far - near) / (b - a) if region[0] <= a and b <= region[1] else None

        return Arc((bottom, top), right - left, region[2], slope(index - 1), slope(index + 1))


def stays_above(upper: Arc, lower: Arc) -> bool:
    """Inside the cell. Both may start at 0."""
    return any(
        (a > c or (a.is_zero() and c.is_zero())) and b > d
        for a, b in upper.bounds(upper=False)
        for c, d in lower.bounds(upper=True)
    )


def meet_once(first: Arc, second: Arc) -> bool:
    """Whether the arcs meet at most once, because one is the steeper throughout."""
    return first.slopes[0] > second.slopes[1] or second.slopes[0] > first.slopes[1]
