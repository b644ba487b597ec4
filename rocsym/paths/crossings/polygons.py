"""A ROC curve that is a polygon, as sides that are worked out only when they are asked for."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import sympy as sp

from rocsym.algebra import safe
from rocsym.distributions.parts import Parts, gathered
from rocsym.paths.base import Path
from rocsym.paths.crossings.ties import exceeds
from rocsym.paths.polygons.threshold import AtomPath

_MOST_WHOLES = 3000
_FAR_MASS = sp.Rational(1, 10**12)

Corner = tuple[sp.Expr, sp.Expr]


@dataclass(frozen=True)
class Sides:
    """The `count` sides of a polygon, which may be upright. Those in `endless` stand for a count law's far tail."""

    count: int
    corner: Callable[[int], Corner]
    endless: frozenset[int] = frozenset()

    def sides_over(self, low: sp.Expr, high: sp.Expr) -> range:
        sides = range(self.count)
        return range(
            bisect_left(sides, True, key=lambda side: exceeds(self.corner(side + 1)[0], low)),
            bisect_left(sides, True, key=lambda side: not exceeds(high, self.corner(side)[0])),
        )


def polygon_of(path: Path) -> Sides | None:
    """The sides of the curve, which is a polygon if either law has atoms alone. The parameters must be numbers."""
    if (vertices := path.vertices()) is not None:
        return Sides(len(vertices) - 1, lambda at: tuple(map(sp.QQ.to_sympy, vertices[at])))
    if not isinstance(path, AtomPath) or (path.controls.densities and path.cases.densities):
        return None
    laws, upper = (path.controls, path.cases), path.upper
    law = path.cases if path.controls.densities else path.controls
    atoms = _listed(law)
    places = range(len(atoms))[:: -1 if upper else 1]

    @cache
    def corner(index: int) -> Corner:
        if index in (0, 2 * len(places) + 1):
            return (sp.S(min(index, 1)),) * 2
        place, is_past = divmod(index - 1, 2)
        fpr, tpr = (
            safe.hold_awkward(each.beyond(atoms[places[place]][0], upper, bool(is_past))) for each in laws
        )
        return fpr, tpr

    gaps = [-sp.oo, *(value for value, _ in atoms), sp.oo] if law.runs else []
    endless = (gap for gap in range(len(gaps) - 1) if _has_wholes(law, *gaps[gap : gap + 2]))
    return Sides(
        2 * len(places) + 1, corner, frozenset(2 * (len(places) - gap if upper else gap) for gap in endless)
    )


def _listed(law: Parts) -> Sequence[tuple[sp.Expr, sp.Expr]]:
    """Its single atoms, and the whole numbers that are not far out in a tail."""
    if not law.runs:
        return law.atoms
    wholes: set[int] = set()
    for run in law.runs:
        alone = Parts(runs=(run,))
        least = _FAR_MASS * run.total
        low, high = (
            (run.low, run.high)
            if run.has_at_most(100)
            else (alone.locate(least, up)[0] for up in (False, True))
        )
        wholes.update(range(low, high + 1) if high - low < _MOST_WHOLES else ())
    return gathered([*law.atoms, *((sp.S(whole), sp.S.Zero) for whole in wholes)])


def _has_wholes(law: Parts, low: sp.Expr, high: sp.Expr) -> bool:
    """Whether a run has a value strictly between two others."""
    firsts = ((run.low if low < run.low else sp.floor(low) + 1, run.high) for run in law.runs)
    return any(first < high and first <= last for first, last in firsts)


def corners_of(path: Path) -> list[sp.Expr]:
    """Where the threshold passes one of finitely many atoms, or a kink, of two laws that both have a density."""
    if not isinstance(path, AtomPath):
        return []
    laws = path.controls, path.cases
    values = [value for law in laws for value, _ in law.listed().atoms]
    values += [
        safe.release(end)
        for law in laws
        for _, each in law.densities
        for piece in each.pieces()
        for end in (piece.low, piece.high)
    ]
    return [
        safe.hold_awkward(path.controls.beyond(value, path.upper, inclusive))
        for value in values
        for inclusive in (False, True)
    ]
