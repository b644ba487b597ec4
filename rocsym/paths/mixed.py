"""The likelihood-ratio test of two laws that have both atoms and densities."""

from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_coarse, note, unrecorded
from rocsym.calculus.invariance import without_shared_map
from rocsym.calculus.summation.sums import added
from rocsym.distributions.parts import Parts, compare
from rocsym.distributions.pieces import Piece
from rocsym.paths.base import Method, Path
from rocsym.paths.definition import DefinedPath, mass_above_ratio
from rocsym.paths.densities import density_path
from rocsym.paths.level_sets import CASES, CONTROLS, LevelSetPath
from rocsym.ratios.atoms.ranking import Point, ratio_groups
from rocsym.ratios.stretches import (
    Stretch,
    log_of_ratio,
    mass_beyond_level,
    ratio_stretches,
    straight_stretch,
)

_MOST_RATIOS = 100


def stretches_of_parts(controls: Parts, cases: Parts) -> list[Stretch]:
    """The stretches of the log likelihood ratio, with the controls' and the cases' pieces.

    Those of the densities come first, from left to right. Then each value of the ratio among the atoms is a
    flat stretch on (0, 1), from the highest down. A piece's `mass` is a share of the whole law, and its tails
    mean nothing else.
    """
    return _spread(controls, cases) + [_flat(point) for point in _points(controls, cases)]


def _points(controls: Parts, cases: Parts) -> list[Point]:
    if controls.densities and cases.densities:
        controls, cases = replace(controls, densities=()), replace(cases, densities=())
    return ratio_groups(controls, cases, _MOST_RATIOS)


def _spread(controls: Parts, cases: Parts) -> list[Stretch]:
    if not (controls.densities and cases.densities):
        return []
    weights = controls.densities[0][0], cases.densities[0][0]
    stretches = ratio_stretches(controls.densities[0][1], cases.densities[0][1])
    if weights == (1, 1):
        return stretches
    offset = log_of_ratio(weights[CASES] / weights[CONTROLS])
    return [
        replace(
            stretch,
            level=stretch.level if stretch.level.is_infinite else stretch.level + offset,
            pieces=tuple(map(_weighted, stretch.pieces, map(safe.hold_awkward, weights))),
        )
        for stretch in stretches
    ]


def _weighted(piece: Piece, weight: sp.Expr) -> Piece:
    """As if the rest of the law lay below the density."""
    density, cdf, sf, below, above = (
        weight * each for each in (piece.density, piece.cdf, piece.sf, piece.below, piece.above)
    )
    return Piece(piece.low, piece.high, density, 1 - weight + cdf, sf, 1 - weight + below, above)


def _flat(point: Point) -> Stretch:
    return straight_stretch([(sp.S.Zero, point.controls), (sp.S.Zero, point.cases)])


def mixed_path(controls: Parts, cases: Parts) -> Path:
    """For two laws that both have a density."""
    (weight, first), (other_weight, second) = controls.densities[0], cases.densities[0]
    if not any(law.atoms or law.runs for law in (controls, cases)):
        return density_path(first, second, "ratio")
    if is_coarse():
        return DefinedMixedPath(first, second, "ratio", (controls, cases))
    first, second, _, _ = without_shared_map(first, second)
    laws = (
        replace(controls, densities=((weight, first),)),
        replace(cases, densities=((other_weight, second),)),
    )
    spread, points = _spread(*laws), _points(*laws)
    return MixedPath((*spread, *map(_flat, points)), None, laws, len(spread))


@dataclass(frozen=True)
class MixedPath(LevelSetPath):
    """Of the stretches, the first `smooth` are those of the densities."""

    laws: tuple[Parts, Parts]
    smooth: int

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if (start, stop) != (0, 1):
            return super().area(start, stop, method)
        (weight, first), (other_weight, second) = (law.densities[0] for law in self.laws)
        with unrecorded():
            area = weight * other_weight * density_path(first, second, "ratio").area(start, stop, method)
        spread, passed, terms = self.stretches[: self.smooth], sp.S.Zero, []
        for atom in self.stretches[self.smooth :]:
            outranking = passed + atom.mass(CASES) / 2 + _outranking(spread, atom.level, CASES)
            outranked = weight - _outranking(spread, atom.level, CONTROLS)
            terms += [atom.mass(CONTROLS) * outranking, atom.mass(CASES) * outranked]
            passed += atom.mass(CASES)
        return note(
            "the densities against each other, and each atom against the other law", area + added(terms)
        )


def _outranking(stretches: tuple[Stretch, ...], level: sp.Expr, law: int) -> sp.Expr:
    """A law's mass above the level, and half of that at it."""
    above = mass_beyond_level(stretches, level, law, above=True)
    tied = (each for each in stretches if not each.trend and compare(each.floor, level) == 0)
    return above + sp.Add(*(each.mass(law) for each in tied)) / 2


def mass_above(controls: Parts, cases: Parts, ratio: sp.Expr, of_cases: bool) -> sp.Expr:
    """One law's mass where the likelihood ratio exceeds a value, by its definition over the whole line."""
    if not (controls.densities and cases.densities):
        decline()
    weights, laws = zip(controls.densities[0], cases.densities[0], strict=True)
    total = weights[of_cases] * mass_above_ratio(*laws, ratio * weights[CONTROLS] / weights[CASES], of_cases)
    for point in _points(controls, cases):
        exceeds = sp.Heaviside(point.cases - ratio * point.controls, sp.S.Zero, evaluate=False)
        total += (point.cases if of_cases else point.controls) * exceeds
    return total


@dataclass(frozen=True)
class DefinedMixedPath(DefinedPath):
    """The definitions, for symbols that leave too many cases or turning points with no formula."""

    laws: tuple[Parts, Parts]

    def _rates(self, threshold: sp.Symbol) -> list[sp.Expr]:
        return [mass_above(*self.laws, threshold, of_cases) for of_cases in (False, True)]

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        return Path.area(self, start, stop, method)
