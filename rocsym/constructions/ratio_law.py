"""The law of the likelihood ratio f₁/f₀ at a control (H_X), or at a case (H_Y)."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    explore,
    is_at_most,
    is_below,
    is_coarse,
    is_positive,
    is_zero,
    known_equal,
    only_case,
)
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.constructions.image import Image
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.joint import Joint
from rocsym.distributions.parts import K, MappedLattice, Parts, gathered, parts_of
from rocsym.distributions.pieces import Piece
from rocsym.distributions.sample import Categorical, looked_up
from rocsym.errors import ConditionError
from rocsym.groups import Group
from rocsym.pairs.atoms import long_polygon, without_shared_map
from rocsym.pairs.reduction import reduction
from rocsym.paths.definition import mass_above_ratio
from rocsym.paths.log_ratio.convolved import ConvolvedPath
from rocsym.paths.polygons.ranked import TurningPolygon
from rocsym.ratios.atoms.ranking import ranking
from rocsym.ratios.markers.components import Normals, Single, differing
from rocsym.ratios.markers.summands import Quantity, atom_mass, tidy_and_hold
from rocsym.ratios.parts import stretches_of_parts
from rocsym.ratios.stretches import ONLY_LAW, Stretch
from rocsym.symbolic.conditions import Conditions, merged


def ratio_law(controls: Law, cases: Law, group: Group) -> Distribution:
    """The law of the ratio in this group."""
    if controls.tally and cases.tally:
        from rocsym.ratios.atoms.tallies import ratio_tallies  # loads NumPy

        return Categorical.of_tally(ratio_tallies(controls.tally, cases.tally)[group].normalised())
    arguments = controls, cases, group, merged(controls.conditions, cases.conditions)
    if not (isinstance(controls, Distribution) and isinstance(cases, Distribution)):
        return RatioOfMarkers(*arguments)
    return (RatioOfDensities if controls.has_density and cases.has_density else RatioOfAtoms)(*arguments)


@dataclass(frozen=True, repr=False)
class RatioLaw(Distribution):
    controls: Law
    cases: Law
    group: Group
    conditions: Conditions

    def draws(self, drawing: Drawing) -> Array:
        pair: Any = self.controls, self.cases

        def factor(each: Single | Normals) -> Any:
            if isinstance(each, Single):
                return ratio_law(*each.laws, self.group).draws
            return lambda rows: rows.normal_ratio(each.means, each.covs, self.group)

        if not self.free_symbols and isinstance(self.controls, Joint):
            found = only_case(lambda: differing(*pair))
            return drawing.combined([(factor(each), found[each]) for each in found], "multiply", 1)
        if self.free_symbols or pair[1 - self.group].has_atoms or not drawing.tells_apart(pair[self.group]):
            return super().draws(drawing)
        points = pair[self.group].draws(drawing)
        return drawing.at(pair[1].pdf, points) / drawing.at(pair[0].pdf, points)

    def rebuilt(self, values: Values) -> Distribution:
        return ratio_law(self.controls.substituted(values), self.cases.substituted(values), self.group)

    def __repr__(self) -> str:
        return f"likelihood_ratio({self.controls}, {self.cases}).{self.group.name.lower()}"


class RatioOfDensities(Image, RatioLaw):
    """Both laws have a density, perhaps beside atoms. The stretches are those of the log ratio."""

    @property
    def source(self) -> Continuous:
        return parts_of((self.controls, self.cases)[self.group]).densities[0][1]

    def stretches(self) -> list[Stretch]:
        both = stretches_of_parts(parts_of(self.controls), parts_of(self.cases))
        own = (replace(each, pieces=(each.pieces[self.group],)) for each in both)
        return [stretch for stretch in own if stretch.pieces[0].density != 0]

    def _atoms(self) -> Parts:
        flat = ((self.value(each.floor), each.mass(ONLY_LAW)) for each in self.stretches() if not each.trend)
        return Parts(gathered((safe.release(value), safe.release(mass)) for value, mass in flat))

    def parts(self) -> Parts:
        if not (flat := self._atoms()).atoms:
            return super().parts()
        if not any(each.trend for each in self.stretches()):
            return flat
        return _beside_density(flat, self)

    def below_at(self, point: sp.Expr) -> sp.Expr:
        return self.cdf_at(point) - self._atoms().single(safe.release(point))

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        if not is_coarse():
            return super().tail_at(point, upper)
        above = mass_above_ratio((parts_of(self.controls), parts_of(self.cases)), point, self.group)
        return above if upper else 1 - above

    def to_level(self, value: sp.Expr) -> sp.Expr:
        return -sp.oo if value.is_number and is_zero(value) else safe.log(value)

    def from_level(self, level: sp.Expr) -> sp.Expr:
        return safe.exp(level)


def _beside_density(atoms: Parts, whole: "RatioOfDensities | _OfLogRatio") -> Parts:
    weight = tidy(1 - sp.Add(*(mass for _, mass in atoms.atoms)))
    return replace(atoms, densities=((weight, _BetweenAtoms(whole, atoms, weight, whole.conditions)),))


@dataclass(frozen=True, repr=False)
class _BetweenAtoms(Continuous):
    """The density of a ratio that has `atoms` too, as a law of its own, within one case of a derivation."""

    whole: "RatioOfDensities | _OfLogRatio"
    atoms: Parts
    weight: sp.Expr
    conditions: Conditions

    def pieces(self) -> list[Piece]:
        def own(tail: sp.Expr, point: sp.Expr, upper: bool, inclusive: bool = True) -> sp.Expr:
            passed = self.atoms.beyond(safe.release(point), upper, inclusive)
            return safe.hold_awkward((tail - passed) / self.weight)

        return [
            Piece(
                each.low,
                each.high,
                safe.hold_awkward(each.density / self.weight),
                own(each.cdf, each.low, upper=False),
                own(each.sf, each.high, upper=True),
                own(self.whole.cdf_at(each.low), each.low, upper=False),
                own(self.whole.sf_at(each.high), each.high, upper=True, inclusive=False),
            )
            for each in self.whole.pieces_between_atoms()
        ]

    def rebuilt(self, values: Values) -> Distribution:
        return self.whole.rebuilt(values)


class _WithAtoms(RatioLaw):
    """The law of a ratio that may have atoms, so that no construction takes it for a density alone."""

    has_density = True

    @property
    def _law(self) -> Distribution:
        return ratio_law(self.controls, self.cases, self.group)

    def parts(self) -> Parts:
        return self._law.parts()

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        return self._law.tail_at(point, upper)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        return self._law.quantile_at(p)

    def rebuilt(self, values: Values) -> Distribution:
        return ordinary_ratio_law(
            self.controls.substituted(values), self.cases.substituted(values), self.group
        )


def ordinary_ratio_law(controls: Law, cases: Law, group: Group) -> Distribution:
    """Like `ratio_law`, for any use. That takes a derivation, to see whether the law has atoms."""
    if not isinstance(law := ratio_law(controls, cases, group), Continuous):
        return law
    try:
        found = [case.value for case in explore(law.parts, law.conditions) if case.value]
    except (Declined, ConditionError):
        return law
    has_atoms = any(each.atoms or each.runs or each.mapped for each in found)
    return _WithAtoms(controls, cases, group, law.conditions) if has_atoms else law


class RatioOfAtoms(RatioLaw):
    """At most one law has a density, so the ratio has atoms alone. If they are many, the ROC polygon is asked."""

    def _pair(self) -> tuple[Parts, Parts]:
        controls, cases, _, _ = without_shared_map(self.controls, self.cases)
        return parts_of(controls), parts_of(cases)

    def parts(self) -> Parts:
        ranked = ranking(*self._pair())
        ranks = ranked.laws[self.group].listed_if_short()
        # Where one law ends before the other, the ratio is 0 or ∞ from there on, and so reaches its limit.
        ends_differ = len({run.high for law in ranked.laws for run in law.runs}) > 1
        value = ranked.ratio_at

        def of_half(half: MappedLattice) -> MappedLattice:
            trend, reaches = half.trend * ranked.trend, ends_differ and half.trend > 0
            return MappedLattice(half.run, lambda k: value(half.value(k)), trend, value(half.limit), reaches)

        mapped = tuple(of_half(half) for run in ranks.runs for half in MappedLattice.of(run))
        return Parts(gathered((value(rank), mass) for rank, mass in ranks.atoms), mapped=mapped)

    def as_monotone_image(self) -> tuple[Distribution, sp.Expr, int]:
        own: Any = (self.controls, self.cases)[self.group]
        is_count = isinstance(own, Distribution) and own.parts().runs
        if is_count and self._pair() == (self.controls.parts(), self.cases.parts()):
            ranked = attempt(ranking, *self._pair())
            if ranked and ranked.tail and not ranked.ratios and not any(law.atoms for law in ranked.laws):
                return own, safe.replace(ranked.ratio_at(K), {K: X}), ranked.trend
        return super().as_monotone_image()

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        if not (path := long_polygon(*self._pair())):
            return super().beyond(point, upper, inclusive)
        if point.free_symbols:
            return looked_up("tail of the ratio", _tail, (self, upper, inclusive), point)
        above = sp.S.One if is_below(point, sp.S.Zero) else path.above(point, inclusive == upper)[self.group]
        return above if upper else 1 - above

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        if not long_polygon(*self._pair()):
            return super().mass_at(point)
        point = safe.release(point)
        return self.beyond(point, True, inclusive=True) - self.beyond(point, True, inclusive=False)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        if isinstance(path := long_polygon(*self._pair()), TurningPolygon):
            return path.quantile(safe.release(p), self.group)
        return super().quantile_at(p)


def _tail(law: Distribution, upper: bool, inclusive: bool, point: sp.Expr) -> sp.Expr:
    return law.beyond(point, upper, inclusive)


class RatioOfMarkers(Continuous, RatioLaw):
    """In each case, several markers reduce to one with the same ratio, or to the law of the log ratio."""

    controls: Joint
    cases: Joint

    def _reduced(self) -> Distribution:
        reduced = reduction(self.controls, self.cases)
        if isinstance(reduced, ConvolvedPath):
            return _OfLogRatio(self.controls, self.cases, self.group, self.conditions, reduced)
        return ratio_law(*reduced, self.group)

    def parts(self) -> Parts:
        return self._reduced().parts()

    def density_at(self, point: sp.Expr) -> sp.Expr:
        return self._reduced().density_at(point)

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        return self._reduced().tail_at(point, upper)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        return self._reduced().quantile_at(p)

    @property
    def support(self) -> sp.Set:
        return self.hull

    def pieces(self) -> list[Piece]:
        if not isinstance(law := self._reduced(), Continuous):
            raise ConditionError(f"{self} takes one value with positive probability, so it has no density")
        return law.pieces()


@dataclass(frozen=True, repr=False)
class _OfLogRatio(Continuous, RatioLaw):
    """The law of the exponential of a sum of log ratios, within one case of a derivation."""

    path: ConvolvedPath

    @property
    def _has_ties(self) -> bool:
        return self.path.masses[self.group] != 1 or self.path.has_ties

    def parts(self) -> Parts:
        if not self._has_ties:
            return super().parts()
        path, group = self.path, self.group
        atoms = [
            (tidy(safe.exp(level)), tidy(atom_mass(level, mass, group))) for level, mass in path.total.atoms
        ]
        if (outside := 1 - path.masses[group]) != 0:
            atoms.append((sp.oo if group is Group.CASES else sp.S.Zero, safe.release(outside)))
        flat = Parts(gathered(atoms))
        return _beside_density(flat, self) if self.pieces_between_atoms() else flat

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        if point == sp.oo or not is_at_most(sp.S.Zero, point):
            return sp.S(int((point == sp.oo) != upper))
        if is_positive(point):
            return self.path.tail(self.group, point, upper)
        return self.path.rate(self.group, -sp.oo, -sp.oo, upper)

    def density_at(self, point: sp.Expr) -> sp.Expr:
        number = self.path.density(self.group, point)
        return super().density_at(point) if number is None else number

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        outside = 1 - self.path.masses[self.group]
        below, above = (sp.S.Zero, outside) if self.group is Group.CASES else (outside, sp.S.Zero)
        if above != 0 and not is_at_most(p, 1 - above):
            return sp.oo
        if below != 0 and is_at_most(p, below):
            return sp.S.Zero
        if known_equal(p, 0) or known_equal(p, 1 - above):
            return safe.exp(self.path.ends[not known_equal(p, 0)])
        return safe.exp(self.path.level_below(self.group, p))

    def pieces(self) -> list[Piece]:
        if self._has_ties:
            raise ConditionError("this ratio takes one value with positive probability, so it has no density")
        return self.pieces_between_atoms()

    def pieces_between_atoms(self) -> list[Piece]:
        path, group = self.path, self.group
        (lowest, highest), pieces = path.total.ends, []
        for bottom, top in path.total.bands:
            low, high = (tidy_and_hold(safe.exp(end)) for end in (bottom, top))
            with between(X, low, high):
                density = path.total.at(Quantity.DENSITY, group, sp.log(X), bottom) / X
                cdf, sf = (path.rate(group, sp.log(X), bottom, upper) for upper in (False, True))
            outside = path.rate(group, bottom, bottom, False), path.rate(group, top, top)
            if density != 0 and is_below(bottom, highest) and is_below(lowest, top):
                pieces.append(Piece(low, high, density, cdf, sf, *outside))
        return pieces
