"""The law of the sum of two independent log likelihood ratios.

P(Λ₁ + Λ₂ > x) is the mean, over the first marker, of the second's tail at x - Λ₁: a sum over its atoms, and an integral
over each stretch that is cut where the second's formula changes.
"""

from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    is_at_most,
    is_below,
    unrecorded,
)
from rocsym.algebra.sums import size
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration import integrate
from rocsym.distributions.parts import gathered
from rocsym.distributions.pieces import window
from rocsym.errors import DerivationError
from rocsym.groups import Group
from rocsym.ratios.markers.summands import (
    Marker,
    Masses,
    Quantity,
    Summand,
    atom_mass,
    level_density,
    tidy_and_hold,
)
from rocsym.ratios.stretches import Stretch
from rocsym.special.quadratic_form import (
    GeneralizedChiSquaredDensity,
    GeneralizedChiSquaredP,
    GeneralizedChiSquaredQ,
)
from rocsym.symbolic.implicit import Root, integral

MOST_BREAKS = 64
_LONGEST_TO_INTEGRATE = 600
_OPAQUE = (Root, sp.Integral, GeneralizedChiSquaredP, GeneralizedChiSquaredQ, GeneralizedChiSquaredDensity)


def is_plain(expr: sp.Expr) -> bool:
    """Whether the rules of integration stand a chance with it."""
    return not expr.has(*_OPAQUE)


def require_few_breaks(count: int) -> None:
    if count > MOST_BREAKS:
        raise DerivationError(
            f"the law of this likelihood ratio has more than {MOST_BREAKS} atoms and kinks, "
            "which is the limit beside a continuous marker; use fewer markers"
        )


def _sum(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """The sum of two levels, of which the second is finite."""
    return first if first.is_infinite else tidy_and_hold(first + second)


@dataclass(frozen=True)
class Convolution(Summand):
    """One marker's Λ plus that of the `rest`, which holds `depth` convolutions."""

    marker: Marker
    rest: Summand
    depth: int
    _found: dict[tuple, sp.Expr] = field(default_factory=dict, compare=False)

    @property
    def masses(self) -> Masses:
        return tuple(self.marker.masses[group] * self.rest.masses[group] for group in Group)

    @cached_property
    def breaks(self) -> list[sp.Expr]:
        sums = gathered((_sum(a, b), sp.S.One) for a in self.marker.breaks for b in self.rest.breaks)
        require_few_breaks(len(sums))
        return [level for level, _ in sums]

    @cached_property
    def atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        return list(gathered((_sum(a, b), p * q) for a, p in self.marker.atoms for b, q in self.rest.atoms))

    @property
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        low, high = (
            b if b.is_infinite else _sum(a, b) for a, b in zip(self.marker.ends, self.rest.ends, strict=True)
        )
        return low, high

    def at(self, what: Quantity, group: Group, level: sp.Expr, start: sp.Expr) -> sp.Expr:
        key = what, group, level, start
        if key not in self._found:
            shifted = (
                atom_mass(height, mass, group)
                * self.rest.at(what, group, level - height, _sum(start, -height))
                for height, mass in self.marker.atoms
            )
            spread = (
                self._over(stretch, band, *key)
                for stretch in self.marker.stretches
                for band in self.rest.bands
            )
            jumps = (
                atom_mass(height, mass, group) * level_density(stretch, group, level - height)
                for height, mass in (self.rest.atoms if what == Quantity.DENSITY else [])
                for stretch in self.marker.stretches
                if is_at_most(stretch.floor + height, start) and is_below(start, stretch.ceiling + height)
            )
            self._found[key] = sp.Add(*shifted, *spread, *jumps)
        return self._found[key]

    def _formula(
        self, what: Quantity, group: Group, band: tuple[sp.Expr, sp.Expr], level: sp.Expr
    ) -> sp.Expr:
        """The formula of the other markers' sum, between two of its breaks."""
        variable = dummy("z", f"the level of sum {self.depth}")
        if (key := (what, group, band)) not in self._found:
            with between(variable, *band):
                formula = self.rest.at(what, group, variable, band[0])
                self._found[key] = tidy_and_hold(formula) if is_plain(formula) else formula
        return safe.replace(self._found[key], {variable: level})

    def _over(
        self,
        stretch: Stretch,
        band: tuple[sp.Expr, sp.Expr],
        what: Quantity,
        group: Group,
        level: sp.Expr,
        start: sp.Expr,
    ) -> sp.Expr:
        """The part in which the marker lies in this stretch, and the level less its Λ in this band of the rest."""
        if not (levels := window((stretch.floor, stretch.ceiling), band, level, start)):
            return sp.S.Zero
        low, high = levels
        own = dummy("y", f"the marker of sum {self.depth}")
        inner = self._formula(what, group, band, level - own)
        ends = [stretch.point_at(each) for each in (low, high)][:: stretch.trend]
        if not inner.has(own):
            return inner * stretch.pieces[group].mass(*ends)
        with unrecorded():
            closed = attempt(_in_closed_form, stretch, group, inner, own, low, high)
        if closed is not None:
            return closed
        if inner.has(sp.Integral):
            raise DerivationError(
                "the law of this likelihood ratio needs more than one convolution without a closed form, "
                "which is the limit; use fewer markers that are not normal or exponential"
            )
        body = stretch.pieces[group].density * safe.replace(inner, {own: stretch.level})
        return integral(safe.replace(body, {X: own}), own, *ends)


def _in_closed_form(
    stretch: Stretch, group: Group, inner: sp.Expr, own: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> sp.Expr:
    """Over the marker's Λ, whose density is often plainer than the marker's."""
    with between(own, stretch.floor, stretch.ceiling):
        density = level_density(stretch, group, own)
        if not is_plain(density) or not is_plain(inner) or size(inner) > _LONGEST_TO_INTEGRATE:
            decline()
    return integrate(density * inner, own, low, high)
