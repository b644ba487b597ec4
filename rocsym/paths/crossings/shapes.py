"""What the likelihood ratio, which is the slope of a ROC curve, tells of the curve between its known points."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline
from rocsym.algebra.variables import X
from rocsym.errors import ParameterError
from rocsym.groups import CASES, CONTROLS
from rocsym.paths.base import Path
from rocsym.paths.level_sets import Band, LevelSetPath
from rocsym.paths.polygons.ranked import LongPolygon
from rocsym.paths.polygons.threshold import AtomPath
from rocsym.paths.side import Side
from rocsym.paths.threshold import ThresholdPath
from rocsym.ratios.stretches import Stretch


class Bend(IntEnum):
    """The sign of a curve's second derivative."""

    CONCAVE, STRAIGHT, CONVEX = -1, 0, 1


class Region(NamedTuple):
    low: sp.Expr
    high: sp.Expr
    bend: Bend


class Branch(NamedTuple):
    """A stretch of the marker, whose `end` is an end of the curve, and the controls' mass between `X` and there."""

    stretch: Stretch
    end: sp.Expr
    mass: sp.Expr


@dataclass(frozen=True)
class End:
    """How a rising function leaves 0. The `branches` make up all of it for as far as `reach`."""

    height: sp.Expr | None = None
    level: sp.Expr | None = None
    """The logarithm of its slope."""
    branches: tuple[Branch, ...] = ()
    reach: sp.Expr = sp.S.Zero


@dataclass(frozen=True)
class Shape:
    """`start` is that of the curve, and `finish` that of the miss rate as a function of 1 - FPR."""

    regions: tuple[Region, ...] = ()
    start: End = End()
    finish: End = End()
    polygon: AtomPath | None = None
    """The test, if its curve is a polygon."""

    def mirrored(self) -> "Shape":
        """The shape of the miss rate, as a function of 1 - FPR."""
        regions = tuple(Region(1 - high, 1 - low, Bend(-bend)) for low, high, bend in self.regions)
        return Shape(regions, self.finish, self.start)


_CONCAVE = (Region(sp.S.Zero, sp.S.One, Bend.CONCAVE),)


def straight(side: Side) -> Shape:
    """The shape of one side of a polygon. Its ends count only where they are those of the curve."""
    level = safe.log(side.up / side.across) if side.up != 0 else -sp.oo
    return Shape(
        (Region(sp.S.Zero, sp.S.One, Bend.STRAIGHT),), End(side.tpr, level), End(1 - side.end[CASES], level)
    )


def shape_of(path: Path) -> Shape:
    shape = attempt(_shape, path) or Shape()
    is_polygon = isinstance(path, AtomPath) and not (path.controls.densities or path.cases.densities)
    start = replace(shape.start, height=attempt(path.tpr, sp.S.Zero))
    finish = (
        shape.finish
        if shape.finish.height is not None or path.ends_in_a_jump()
        else replace(shape.finish, height=sp.S.Zero)
    )
    return Shape(shape.regions, start, finish, path if is_polygon else None)  # type: ignore[arg-type]


def with_flat_ends(path: Path, formula: sp.Expr) -> sp.Expr:
    """A curve that is looked up, with the stretches at 0 and at 1 written out, which another curve may share."""
    first, last = sp.S.Zero, sp.S.One
    if isinstance(path, LongPolygon):
        last = path.above(sp.S.Zero)[CONTROLS]
    elif isinstance(path, AtomPath):
        first, last = (
            path.controls.beyond(
                path.cases.locate(sp.S.Zero, path.upper != is_last)[0], path.upper, inclusive=is_last
            )
            for is_last in (False, True)
        )
    pieces = [(sp.S.Zero, sp.Lt(X, first, evaluate=False)), (sp.S.One, sp.Gt(X, last, evaluate=False))]
    return sp.Piecewise(*pieces, (formula, True), evaluate=False)


def _shape(path: Path) -> Shape:
    if isinstance(path, LevelSetPath):
        return _of_threshold(path.plain) if path.plain else _of_levels(path)
    if isinstance(path, ThresholdPath):
        return _of_threshold(path)
    try:
        return Shape(_CONCAVE if path.is_concave() else ())
    except ParameterError:
        decline()


def _branch(stretch: Stretch, at_high: bool) -> Branch:
    piece = stretch.pieces[CONTROLS]
    if at_high:
        return Branch(stretch, stretch.high, piece.mass(X, stretch.high))
    return Branch(stretch, stretch.low, piece.mass(stretch.low, X))


def _of_threshold(path: ThresholdPath) -> Shape:
    way = -1 if path.upper else 1
    held = [stretch for stretch in path.arcs()[0] if stretch.pieces[CONTROLS].density != 0]

    def region(stretch: Stretch) -> Region:
        ends = [stretch.pieces[CONTROLS].tail_at(end, path.upper) for end in (stretch.low, stretch.high)]
        return Region(ends[path.upper], ends[not path.upper], Bend(way * stretch.trend))

    def end(stretch: Stretch, at_high: bool) -> End:
        branch = _branch(stretch, at_high)
        height = stretch.pieces[CASES].tail_at(branch.end, at_high)
        return End(height, stretch.stop if at_high else stretch.start, (branch,), stretch.mass(CONTROLS))

    return Shape(tuple(map(region, held)), end(held[0], path.upper), end(held[-1], not path.upper))


def _of_levels(path: LevelSetPath) -> Shape:
    first, last = path.parts[0], path.parts[-1]
    start, finish = End(level=getattr(first, "level", None)), End(level=getattr(last, "level", None))
    if isinstance(first, Band):
        branches = tuple(_branch(each, each.trend > 0) for each in first.active)
        start = End(None, first.top, branches, first.after[CONTROLS])
    if isinstance(last, Band):
        branches = tuple(_branch(each, each.trend < 0) for each in last.active)
        reach = 1 - path.parts[-2].after[CONTROLS] if len(path.parts) > 1 else sp.S.One
        finish = End(None, last.bottom, branches, safe.hold_awkward(reach))
    return Shape(_CONCAVE, start, finish)
