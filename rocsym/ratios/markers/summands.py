"""The law of a log likelihood ratio Λ where it is finite, under the controls and the cases."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from math import prod

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    in_order,
    is_at_most,
    is_below,
    is_positive,
    is_zero,
    known_equal,
    sign,
)
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.monotone import slope_of
from rocsym.distributions.parts import gathered
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.ratios.markers.quadratic import Block, Term
from rocsym.ratios.markers.transforms import closed_transform, log_modulus, spans_of
from rocsym.ratios.stretches import Stretch
from rocsym.special import GammaP, GammaQ, MarcumP, MarcumQ, NormalCDF
from rocsym.special.quadratic_form import (
    GeneralizedChiSquaredDensity,
    GeneralizedChiSquaredP,
    GeneralizedChiSquaredQ,
)
from rocsym.symbolic.implicit import Root, integral

_MARKER = dummy("u", "a marker in a Fourier transform")

Masses = tuple[sp.Expr, ...]


class Quantity(Enum):
    """What may be asked of a law at a level: the mass above it, the mass up to it, or the density."""

    ABOVE = auto()
    UP_TO = auto()
    DENSITY = auto()


def tidy_and_hold(expr: sp.Expr) -> sp.Expr:
    return safe.hold_awkward(tidy(expr))


class Summand(ABC):
    """Λ of some of the markers. Independent ones add."""

    @property
    @abstractmethod
    def masses(self) -> Masses:
        """Each law's chance that Λ is finite. The rest lies at -∞ for the controls and at ∞ for the cases."""

    @property
    @abstractmethod
    def breaks(self) -> list[sp.Expr]:
        """The finite levels at which a formula changes or is not smooth, in rising order."""

    @property
    @abstractmethod
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        """The least and the greatest level."""

    @property
    def atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        """The levels that have mass, each with the controls' mass."""
        return []

    @abstractmethod
    def at(self, what: Quantity, group: Group, level: sp.Expr, start: sp.Expr) -> sp.Expr:
        """The value at a level that lies between `start`, included, and the next break."""

    @property
    def has_one_formula(self) -> bool:
        """Whether `at` needs no `start`."""
        return False

    @property
    def bands(self) -> list[tuple[sp.Expr, sp.Expr]]:
        return list(zip([-sp.oo, *self.breaks], [*self.breaks, sp.oo], strict=True))


def atom_mass(level: sp.Expr, mass: sp.Expr, group: Group) -> sp.Expr:
    return tidy_and_hold(safe.exp(level) * mass) if group else mass


class Component(Summand):
    """One term of the sum: a single marker, or a quadratic form in several."""

    @abstractmethod
    def affinity(self, t: sp.Expr) -> sp.Expr:
        """|∫ f₀^(1-s) f₁^s|² at s = 1/2 + it."""

    @property
    def has_plain_transform(self) -> bool:
        """Whether `affinity` is closed and does not oscillate."""
        return True


@dataclass(frozen=True)
class Quadratic(Component):
    """A generalized chi-squared variable. `shares` are its masses."""

    blocks: tuple[Block, ...]
    shares: Masses

    @property
    def masses(self) -> Masses:
        return self.shares

    @cached_property
    def _offset(self) -> sp.Expr:
        return safe.log(self.shares[CASES] / self.shares[CONTROLS])

    @cached_property
    def forms(self) -> list[tuple[list[Term], sp.Expr]]:
        return [
            (
                [term for block in self.blocks for term in block.terms(group)],
                tidy_and_hold(self._offset + sp.Add(*(block.shift(group) for block in self.blocks))),
            )
            for group in Group
        ]

    @property
    def has_one_formula(self) -> bool:
        return len(self.forms[CONTROLS][0]) > 1

    @property
    def has_normal_part(self) -> bool:
        return any(w == 0 and is_positive(v) for w, _, v in self.forms[CONTROLS][0])

    @cached_property
    def breaks(self) -> list[sp.Expr]:
        if self.has_normal_part:
            return []
        vertices = [block.vertex() for block in self.blocks]
        return [] if None in vertices else [tidy_and_hold(self._offset + sp.Add(*vertices))]

    @property
    def atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        return [(self._offset, self.shares[CONTROLS])] if self.is_constant else []

    @cached_property
    def is_constant(self) -> bool:
        """Whether the two laws are the same. With several terms that is left to the numbers put in later."""
        (w, _, v), *others = self.forms[CONTROLS][0]
        return not others and is_zero(w) and is_zero(v)

    @property
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        if not self.breaks:
            return -sp.oo, sp.oo
        signs = {sign(w) for w, _, _ in self.forms[CONTROLS][0]}
        return -sp.oo if -1 in signs else self.breaks[0], sp.oo if 1 in signs else self.breaks[0]

    def at(self, what: Quantity, group: Group, level: sp.Expr, start: sp.Expr) -> sp.Expr:
        terms, shift = self.forms[group]
        if self.is_constant:
            return self.shares[group] * int(
                what == (Quantity.ABOVE if is_below(start, self._offset) else Quantity.UP_TO)
            )
        if self.has_one_formula:
            kinds = {Quantity.ABOVE: GeneralizedChiSquaredQ, Quantity.UP_TO: GeneralizedChiSquaredP}
            function = kinds.get(what, GeneralizedChiSquaredDensity)
            return self.shares[group] * function(*(each for term in terms for each in term), level - shift)
        if what == Quantity.DENSITY:
            return self.shares[group] * self._named_tail(False, group, X, start).diff(X).xreplace({X: level})
        return self.shares[group] * self._named_tail(what == Quantity.ABOVE, group, level, start)

    def _named_tail(self, upper: bool, group: Group, level: sp.Expr, start: sp.Expr) -> sp.Expr:
        """The tail of a single term: that of a normal, gamma or noncentral chi-squared law."""
        (term,), shift = self.forms[group]
        w, df, v = map(safe.hold_awkward, term)
        if not self.breaks:
            return NormalCDF((-1 if upper else 1) * (level - shift) / sp.sqrt(v))
        rises = is_positive(w)
        if is_below(start, self.breaks[0]) == rises:
            return sp.S(int(upper == rises))
        square, is_outer = (level - self.breaks[0]) / w, upper == rises
        if v == 0:
            return (GammaQ if is_outer else GammaP)(df / 2, square / 2)
        centre = sp.sqrt(safe.hold_awkward(factored(v / (4 * w**2))))
        return (MarcumQ if is_outer else MarcumP)(df / 2, centre, sp.sqrt(square))

    def affinity(self, t: sp.Expr) -> sp.Expr:
        return prod(self.shares) * prod(block.affinity(t) for block in self.blocks)


@dataclass(frozen=True)
class Marker(Component):
    """Λ of one marker: atoms, and monotone stretches on which it is finite."""

    points: tuple[tuple[sp.Expr, sp.Expr], ...]
    stretches: tuple[Stretch, ...]
    shares: Masses

    @property
    def masses(self) -> Masses:
        return self.shares

    @property
    def atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        return list(self.points)

    @property
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        levels = in_order(
            [*self.breaks, *(end for each in self.stretches for end in (each.floor, each.ceiling))]
        )
        return levels[0], levels[-1]

    @cached_property
    def breaks(self) -> list[sp.Expr]:
        ends = [end for each in self.stretches for end in (each.floor, each.ceiling) if not end.is_infinite]
        levels = [level for level, _ in self.points]
        return in_order([*levels, *ends]) if ends else levels

    def at(self, what: Quantity, group: Group, level: sp.Expr, start: sp.Expr) -> sp.Expr:
        total = sp.S.Zero
        for height, mass in self.points:
            if what == (Quantity.ABOVE if is_below(start, height) else Quantity.UP_TO):
                total += atom_mass(height, mass, group)
        for stretch in self.stretches:
            if is_at_most(stretch.ceiling, start) or is_below(start, stretch.floor):
                total += stretch.mass(group) * int(
                    what == (Quantity.ABOVE if is_below(start, stretch.floor) else Quantity.UP_TO)
                )
            elif what == Quantity.DENSITY:
                total += level_density(stretch, group, level)
            else:
                total += stretch.mass_beyond(stretch.point_at(level), group, what == Quantity.ABOVE)
        return total

    def _closed_affinity(self, t: sp.Expr) -> sp.Expr:
        if self.points:
            decline()
        return sp.exp(2 * log_modulus(closed_transform(self.stretches), t), evaluate=False)

    @property
    def has_plain_transform(self) -> bool:
        return attempt(self._closed_affinity, _MARKER) is not None

    def affinity(self, t: sp.Expr) -> sp.Expr:
        if self.has_plain_transform:
            return self._closed_affinity(t)

        def transform(wave: type[sp.Function]) -> sp.Expr:
            total = sp.Add(
                *(mass * safe.exp(level / 2) * wave(t * level, evaluate=False) for level, mass in self.points)
            )
            for stretch, low, high in spans_of(self.stretches):
                with between(X, low, high):
                    weight = tidy_and_hold(stretch.pieces[CONTROLS].density * safe.exp(stretch.level / 2))
                body = safe.replace(weight * wave(t * stretch.level, evaluate=False), {X: _MARKER})
                total += integral(body, _MARKER, low, high)
            return total

        return transform(sp.cos) ** 2 + transform(sp.sin) ** 2


def level_density(stretch: Stretch, group: Group, level: sp.Expr) -> sp.Expr:
    """The stretch's part of the density of Λ, at a level that it passes."""
    point = stretch.point_at(level)
    if point.has(Root) or not level.is_Dummy:
        ratio = stretch.trend * stretch.pieces[group].density / slope_of(stretch.level, X)
        return safe.replace(ratio, {X: point})
    return tidy_and_hold(
        (safe.exp(level) if group is CASES else 1)
        * tidy_and_hold(stretch.mass_beyond(point, CONTROLS, above=False)).diff(level)
    )


def of_marker(stretches: Sequence[Stretch]) -> Marker:
    """The law of one marker's Λ, from the stretches of its log ratio."""
    finite = [each for each in stretches if not each.level.is_infinite]
    shares = tuple(
        tidy_and_hold(1 - sp.Add(*(each.mass(group) for each in stretches if each not in finite)))
        for group in Group
    )
    flat = gathered(
        (tidy_and_hold(each.level), tidy_and_hold(each.mass(CONTROLS))) for each in finite if not each.trend
    )
    moving = tuple(each for each in finite if each.trend)
    return Marker(flat, moving, shares if finite else (sp.S.Zero,) * 2)


def mass_at(summand: Summand, level: sp.Expr) -> sp.Expr:
    """The controls' mass at a level."""
    return sp.Add(*(mass for height, mass in summand.atoms if known_equal(height, level)))
