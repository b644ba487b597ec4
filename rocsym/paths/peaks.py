"""The local maxima of TPR - slope·FPR along the curve of a threshold. It rises while the ratio exceeds the slope."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import assume, is_at_most, is_below
from rocsym.paths.base import OperatingPoint
from rocsym.ratios.stretches import Stretch
from rocsym.symbolic.conditions import POSITIVE


class Peak(NamedTuple):
    """A candidate for the best point: the point of a stretch that has the level, or else its fixed `end`."""

    stretch: Stretch
    upper: bool
    end: sp.Expr | None = None

    def place(self, level: sp.Expr) -> sp.Expr:
        return self.stretch.point_at(level) if self.end is None else self.end

    def point(self, level: sp.Expr) -> OperatingPoint:
        place = self.place(level)
        fpr, tpr = (piece.tail_at(place, self.upper) for piece in self.stretch.pieces)
        return OperatingPoint(fpr, tpr, place)

    def gain(self, level: sp.Expr) -> sp.Expr:
        fpr, tpr, _ = self.point(level)
        return tpr - safe.exp(level) * fpr


def assume_crossing(stretches: Sequence[Stretch]) -> None:
    """Two densities have the same mass, so a ratio that is not constant is above 1 at its top and below at its foot."""
    if all(each.trend for each in stretches):
        ceilings, floors = {each.ceiling for each in stretches}, {each.floor for each in stretches}
        for side, extremes in ((1, ceilings - floors), (-1, floors - ceilings)):
            if len(extremes) == 1:
                assume(side * extremes.pop(), POSITIVE)


def peaks_of(
    stretches: Sequence[Stretch], upper: bool, level: sp.Expr, just_below: bool = False
) -> Iterator[Peak]:
    """From (0, 0) on, the peaks for a log slope of `level`, or for any that is just below it."""
    inward, was_gaining = -1 if upper else 1, True
    for stretch in stretches:
        near, far = (stretch.low, stretch.high)[::inward]
        if (is_below if just_below else is_at_most)(stretch.ceiling, level):
            at_first = at_last = False
        elif is_at_most(level, stretch.floor):
            at_first = at_last = True
        else:
            at_first, at_last = stretch.trend != inward, stretch.trend == inward
        if was_gaining and not at_first:
            yield Peak(stretch, upper, near)
        if at_first and not at_last:
            yield Peak(stretch, upper)
        was_gaining = at_last
    if was_gaining:
        yield Peak(stretches[-1], upper, far)
