"""The law of a function of a marker that has a density.

The support is cut into stretches on which the function is monotone. The density of its value is the sum over them
of f(x)·|dx/dy| at the inverse x(y) (Casella and Berger, Statistical Inference, section 2.1).
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, in_order, is_at_most, is_below, known_equal
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import slope_of
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError
from rocsym.paths.level_sets import descend, part_holding
from rocsym.ratios.stretches import ONLY_LAW, Stretch, mass_beyond_level, overall_trend
from rocsym.symbolic.implicit import Root


class Image(Continuous):
    """The law of a function that is monotone or flat by stretches.

    A flat stretch is an atom. Such a law has no density, but its distribution function and quantiles are right.
    """

    @property
    @abstractmethod
    def source(self) -> Continuous:
        """The law of the marker."""

    @abstractmethod
    def stretches(self) -> list[Stretch]:
        """Those on which the marker has mass, each with the marker's piece alone."""

    def to_level(self, value: sp.Expr) -> sp.Expr:
        """The stretches may follow a rising function of the value, such as its logarithm."""
        return value

    def from_level(self, level: sp.Expr) -> sp.Expr:
        return level

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        stretches = self.stretches()
        # Compared as values, so that the cases of the formula read as ranges of the argument.
        if all(self._is_before(point, stretch) for stretch in stretches):
            return sp.S(int(upper))
        if all(is_at_most(self.value(stretch.ceiling), point) for stretch in stretches):
            return sp.S(int(not upper))
        for stretch in stretches:
            is_below(point, self.value(stretch.floor))
        return mass_beyond_level(stretches, self.to_level(point), ONLY_LAW, upper)

    def value(self, level: sp.Expr) -> sp.Expr:
        """`from_level`, tidied."""
        return safe.hold_awkward(tidy(self.from_level(level)))

    def _is_before(self, point: sp.Expr, stretch: Stretch) -> bool:
        return (is_at_most if stretch.trend else is_below)(point, self.value(stretch.floor))

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        stretches = self.stretches()
        if known_equal(p, 0) or known_equal(p, 1):
            levels = in_order(level for stretch in stretches for level in (stretch.floor, stretch.ceiling))
            return self.from_level(levels[-1 if known_equal(p, 1) else 0])
        if len(stretches) == 1 and stretches[0].trend:
            point = self.source.threshold_at(p, upper=overall_trend(stretches) == -1)
            return self.from_level(safe.replace(stretches[0].level, {X: point}))
        part = part_holding(list(descend(stretches)), 1 - p, ONLY_LAW)
        return self.from_level(part.level_at(1 - p, ONLY_LAW))

    @property
    def support(self) -> sp.Set:
        return self.hull

    def pieces(self) -> list[Piece]:
        if not all(stretch.trend for stretch in self.stretches()):
            raise ConditionError(f"{self} takes one value with positive probability, so it has no density")
        return self.pieces_between_atoms()

    def pieces_between_atoms(self) -> list[Piece]:
        """Their tails count the atoms too."""
        stretches = self.stretches()
        levels = in_order(level for stretch in stretches for level in (stretch.floor, stretch.ceiling))
        pieces = (self._piece(stretches, bottom, top) for bottom, top in pairwise(levels))
        return [piece for piece in pieces if piece.density != 0]

    def _piece(self, stretches: Sequence[Stretch], bottom: sp.Expr, top: sp.Expr) -> Piece:
        low, high = self.value(bottom), self.value(top)
        under = sp.Add(*(each.mass(ONLY_LAW) for each in stretches if is_at_most(each.ceiling, bottom)))
        over = sp.Add(*(each.mass(ONLY_LAW) for each in stretches if is_at_most(top, each.floor)))
        density, cdf, sf = sp.S.Zero, under, over
        for each in stretches:
            if is_below(bottom, each.ceiling) and is_below(each.floor, top):
                with between(X, low, high):
                    level = self.to_level(X)
                    point = invert(each.level, X, level, each.low, each.high, each.trend)
                    is_root, height = point.has(Root), _at(each.pieces[0].density, point)
                    speed = level.diff(X) / _at(slope_of(each.level, X), point) if is_root else point.diff(X)
                    density += safe.hold_awkward(tidy(each.trend * height * speed))
                    cdf += each.mass_beyond(point, ONLY_LAW, above=False)
                    sf += each.mass_beyond(point, ONLY_LAW, above=True)
        below = mass_beyond_level(stretches, bottom, ONLY_LAW, above=False)
        above = mass_beyond_level(stretches, top, ONLY_LAW, above=True)
        return Piece(low, high, density, cdf, sf, below, above)


def _at(expr: sp.Expr, point: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {X: point})
