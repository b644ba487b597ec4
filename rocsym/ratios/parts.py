"""The likelihood ratio of two laws that may have both atoms and densities, as stretches of its logarithm."""

from dataclasses import replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.distributions.parts import Parts
from rocsym.groups import CASES, CONTROLS
from rocsym.ratios.atoms.ranking import Point, ratio_groups
from rocsym.ratios.stretches import (
    Stretch,
    log_of_ratio,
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
    flat = [
        straight_stretch([(sp.S.Zero, point.controls), (sp.S.Zero, point.cases)])
        for point in atom_groups(controls, cases)
    ]
    return density_stretches(controls, cases) + flat


def atom_groups(controls: Parts, cases: Parts) -> list[Point]:
    """The masses at each value that the ratio has on the atoms, from the highest down."""
    if controls.densities and cases.densities:
        if not any(law.atoms or law.runs for law in (controls, cases)):
            return []
        controls, cases = replace(controls, densities=()), replace(cases, densities=())
    return ratio_groups(controls, cases, _MOST_RATIOS)


def density_stretches(controls: Parts, cases: Parts) -> list[Stretch]:
    """The stretches of the log ratio of the two densities, each weighted by its share of its law."""
    if not (controls.densities and cases.densities):
        return []
    weights = controls.densities[0][0], cases.densities[0][0]
    stretches = ratio_stretches(controls.densities[0][1], cases.densities[0][1])
    if weights == (1, 1):
        return stretches
    shares = [safe.hold_awkward(weight) for weight in weights]
    offset = log_of_ratio(weights[CASES] / weights[CONTROLS])
    return [
        replace(
            stretch,
            level=stretch.level if stretch.level.is_infinite else stretch.level + offset,
            limits=tuple(end if end.is_infinite else end + offset for end in stretch.limits),
            pieces=tuple(
                piece.weighted(share, 1 - share) for piece, share in zip(stretch.pieces, shares, strict=True)
            ),
        )
        for stretch in stretches
    ]
