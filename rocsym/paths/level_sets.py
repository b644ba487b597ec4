"""The curve of the likelihood-ratio test of two laws with densities: the level sets of the ratio, from the top down.

By the lemma of Neyman and Pearson (1933), the best test at each false positive rate takes as positive the set where the
ratio exceeds some level. The log ratio is cut into monotone stretches, of which an atom is a flat one. Between two
neighbouring levels at which a stretch begins or ends, the same stretches cross every level, and the rates are sums of
their tails.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    between,
    decline,
    in_order,
    is_at_most,
    is_below,
    is_positive,
    known_equal,
    note,
    unrecorded,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import split_log
from rocsym.algebra.reductions import reduced
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.distributions.parts import Parts, compare
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.binormal import binormal_area
from rocsym.paths.integrand import TPR, Integrand
from rocsym.paths.side import Side
from rocsym.paths.threshold import ThresholdPath
from rocsym.paths.traced import integral_until, rate_at
from rocsym.ratios.parts import atom_groups, stretches_of_parts
from rocsym.ratios.stretches import Stretch, mass_beyond_level, overall_trend
from rocsym.summation.sums import added
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.steps import saying

_MOST = 12  # stretches, or roots under integral signs, that a formula may have
_RULE = "the level sets of the likelihood ratio"


@dataclass(frozen=True)
class Tie:
    """Where the function is flat at one level. A randomised test runs through it in a straight line."""

    level: sp.Expr
    before: tuple[sp.Expr, ...]
    after: tuple[sp.Expr, ...]

    def level_at(self, mass: sp.Expr, group: Group) -> sp.Expr:
        return self.level

    def tpr(self, q: sp.Expr) -> sp.Expr:
        return self.before[CASES] + safe.exp(self.level) * (q - self.before[CONTROLS])

    def area(self, stop: sp.Expr | None, method: Method) -> sp.Expr:
        stop = self.after[CONTROLS] if stop is None else stop
        return (stop - self.before[CONTROLS]) * (self.before[CASES] + self.tpr(stop)) / 2

    def mass(self, group: Group) -> sp.Expr:
        return self.after[group] - self.before[group]

    def meet_antidiagonal(self) -> sp.Expr:
        return self.before[CONTROLS] + (1 - sp.Add(*self.before)) / (1 + safe.exp(self.level))

    def integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        return integrand.along(Side.between(self.before, self.after))


@dataclass(frozen=True)
class Band:
    """The levels between two critical ones. Each `active` stretch passes through each of them once."""

    top: sp.Expr
    bottom: sp.Expr
    active: tuple[Stretch, ...]
    passed: tuple[sp.Expr, ...]
    """Each law's mass in the stretches that lie wholly above the band."""
    after: tuple[sp.Expr, ...]

    def _span(self, stretch: Stretch) -> tuple[sp.Expr, sp.Expr]:
        low, high = [stretch.point_at(level) for level in (self.bottom, self.top)][:: stretch.trend]
        return low, high

    def rate(self, stretch: Stretch, group: Group) -> sp.Expr:
        """A law's mass above the level that the stretch has at `X`."""
        with between(X, *self._span(stretch)):
            return self.passed[group] + sp.Add(
                *(each.mass_beyond(each.partner(stretch), group) for each in self.active)
            )

    def _point(self, mass: sp.Expr, group: Group) -> sp.Expr:
        first = self.active[0]
        rate = self.rate(first, group)
        with between(X, *self._span(first)):
            rate = safe.hold_awkward(tidy(rate)) if len(self.active) > 1 else rate
        return invert(rate, X, mass, *self._span(first), -first.trend)

    def level_at(self, mass: sp.Expr, group: Group) -> sp.Expr:
        return safe.replace(self.active[0].level, {X: self._point(mass, group)})

    def tpr(self, q: sp.Expr) -> sp.Expr:
        return safe.replace(self.rate(self.active[0], CASES), {X: self._point(q, CONTROLS)})

    def area(self, stop: sp.Expr | None, method: Method) -> sp.Expr:
        total = sp.S.Zero
        for stretch in self.active:
            low, high = self._span(stretch)
            if stop is not None:
                edge = safe.replace(stretch.partner(self.active[0]), {X: self._point(stop, CONTROLS)})
                low, high = (edge, high) if stretch.trend > 0 else (low, edge)
            integrand = stretch.pieces[CONTROLS].density * reduced(self.rate(stretch, CASES))
            total += method.integral(integrand, X, low, high)
        return total

    def meet_antidiagonal(self) -> sp.Expr:
        first = self.active[0]
        fpr, tpr = self.rate(first, CONTROLS), self.rate(first, CASES)
        return safe.replace(fpr, {X: invert(fpr + tpr, X, sp.S.One, *self._span(first), -first.trend)})

    def integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        total = sp.S.Zero
        for stretch in self.active:
            value = integrand(*(reduced(self.rate(stretch, group)) for group in Group))
            total += method.integral(
                stretch.pieces[integrand.against].density * value, X, *self._span(stretch)
            )
        return total


def _flats_by_level(stretches: Sequence[Stretch], levels: Sequence[sp.Expr]) -> dict[sp.Expr, list[Stretch]]:
    """The flat stretches at each of the distinct levels, which may be written in another form."""
    listed, flats = set(levels), defaultdict(list)
    for each in stretches:
        if not each.trend:
            equal = (level for level in levels if known_equal(each.floor, level))
            level = each.floor if each.floor in listed else next(equal, None)
            flats[decline("the levels of the ratio could not be ordered") if level is None else level].append(
                each
            )
    return flats


def descend(stretches: Sequence[Stretch]) -> Iterator[Tie | Band]:
    """The ties and bands of a function, from its highest level to its lowest."""
    laws = list(Group)[: len(stretches[0].pieces)]
    levels = in_order(level for stretch in stretches for level in (stretch.floor, stretch.ceiling))[::-1]
    flats = _flats_by_level(stretches, levels)
    sloped = [each for each in stretches if each.trend]
    reached = in_ties = tuple(sp.S.Zero for _ in laws)
    for top, bottom in zip(levels, [*levels[1:], None], strict=True):
        if top in flats:
            masses = [sp.Add(*(each.mass(group) for each in flats[top])) for group in laws]
            before, reached = reached, tuple(map(sp.Add, reached, masses))
            in_ties = tuple(map(sp.Add, in_ties, masses))
            yield Tie(top, before, reached)
        if bottom is None:
            return
        done = [each for each in sloped if is_at_most(top, each.floor)]
        active = tuple(each for each in sloped if each not in done and is_below(bottom, each.ceiling))
        if active:
            passed = tuple(sp.Add(in_ties[group], *(each.mass(group) for each in done)) for group in laws)
            reached = tuple(
                passed[group] + sp.Add(*(each.mass_beyond(each.point_at(bottom), group) for each in active))
                for group in laws
            )
            yield Band(top, bottom, active, passed, reached)


def part_holding(parts: Sequence[Tie | Band], mass: sp.Expr, group: Group) -> Tie | Band:
    """The part in which the law's mass above the level first exceeds the given one."""
    return next((part for part in parts[:-1] if is_below(mass, part.after[group])), parts[-1])


@dataclass(frozen=True)
class LevelSetPath(Path):
    """Both laws have a density. `plain` is the same test as a threshold, if it is one."""

    laws: tuple[Parts, Parts]
    plain: ThresholdPath | None = None

    @classmethod
    def of(cls, controls: Parts, cases: Parts) -> "LevelSetPath":
        path = cls((controls, cases))
        if path._atom_count or (trend := overall_trend(stretches := path.stretches)) is None:
            return path
        rule = (
            f"the log likelihood ratio never {'falls' if trend > 0 else 'rises'}, so a threshold is optimal"
        )
        middle = stretches[len(stretches) // 2]
        is_alone = all(each.level == middle.level for each in stretches)
        words = () if is_alone else saying("{}; from {} to {}, ", rule, middle.low, middle.high)
        note(rule, middle.level, sp.log(sp.Function("L")(X)), sentence=words)
        path = cls(path.laws, ThresholdPath(controls.densities[0][1], cases.densities[0][1], upper=trend > 0))
        vars(path)["stretches"] = stretches
        return path

    @cached_property
    def stretches(self) -> tuple[Stretch, ...]:
        return tuple(stretches_of_parts(*self.laws))

    @cached_property
    def _atom_count(self) -> int:
        """How many of the stretches, at their end, stand for atoms."""
        return len(atom_groups(*self.laws))

    @cached_property
    def _all_parts(self) -> list[Tie | Band]:
        return list(descend(self.stretches))

    @property
    def _is_lifted(self) -> bool:
        """Whether the cases have mass where the controls have none."""
        return any(stretch.level == sp.oo for stretch in self.stretches)

    @property
    def parts(self) -> list[Tie | Band]:
        """The ties and bands in which the controls have mass."""
        return self._all_parts[self._is_lifted :] or decline("the levels of the ratio could not be ordered")

    @property
    def lift(self) -> sp.Expr:
        return self._all_parts[0].after[CASES] if self._is_lifted else sp.S.Zero

    @property
    def _ties(self) -> list[Tie]:
        has_any = any(not each.trend and not each.level.is_infinite for each in self.stretches)
        return [part for part in self.parts if isinstance(part, Tie)] if has_any else []

    def _is_traced(self, for_integral: bool = False) -> bool:
        """Whether all parameters are numbers, and the formula of a point, or of an integral, would fill pages."""
        pieces = [piece for each in self.stretches for piece in each.pieces]
        if sp.Tuple(*{part for p in pieces for part in (p.cdf, p.low, p.high)}).free_symbols - {X}:
            return False
        is_long = any(s.is_long for s in self.stretches) or sum(s.trend != 0 for s in self.stretches) > _MOST
        if is_long or not for_integral:
            return is_long
        bands = (part.active for part in self._all_parts if isinstance(part, Band) and part.active[1:])
        roots = sum(len(band) * (len(band) - 1) for band in bands if band[1].partner(band[0]).has(Root))
        # Where a component that both laws share has flattened the ratio, the formula's roots cannot be found.
        terms = [t.as_independent(X)[1] for p in pieces[:2] for t in sp.Add.make_args(p.density)]
        return roots > (_MOST if len({*terms}) == len(terms) else 0)

    def _traced(self, name: str, function: Callable[..., object], *arguments: object) -> sp.Expr:
        return note(_RULE, Convolved(f"{name}, by level sets", function, self.stretches, *arguments))

    def tpr(self, q: sp.Expr) -> sp.Expr:
        if self.plain:
            return self.plain.tpr(q)
        if known_equal(q, 0):
            return self.lift
        if not q.free_symbols and self._is_traced():
            return self._traced(f"ROC({q})", rate_at, 0, safe.release(q), CASES)
        return note(_RULE, part_holding(self.parts, q, CONTROLS).tpr(q))

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if self.plain:
            return self.plain.area(start, stop, method)
        if (start, stop) == (0, 1) and self._atom_count:
            return self._area_with_atoms(method)
        if (
            (start, stop) == (0, 1)
            and method.is_closed
            and (closed := binormal_area(self.stretches)) is not None
        ):
            return closed
        if not (start + stop).free_symbols and self._is_traced(for_integral=True):
            area = partial(self._traced, "area", integral_until, Integrand(TPR))
            return (stop and area(stop)) - (start and area(start))
        return note(_RULE, self._until(stop, method) - self._until(start, method))

    def _area_with_atoms(self, method: Method) -> sp.Expr:
        (weight, first), (other_weight, second) = (law.densities[0] for law in self.laws)
        with unrecorded():
            alone = LevelSetPath.of(first.parts(), second.parts()).area(sp.S.Zero, sp.S.One, method)
        smooth, passed, terms = self.stretches[: -self._atom_count], sp.S.Zero, []
        for atom in self.stretches[-self._atom_count :]:
            outranking = passed + atom.mass(CASES) / 2 + _outranking(smooth, atom.level, CASES)
            outranked = weight - _outranking(smooth, atom.level, CONTROLS)
            terms += [atom.mass(CONTROLS) * outranking, atom.mass(CASES) * outranked]
            passed += atom.mass(CASES)
        rule = "the densities against each other, and each atom against the other law"
        return note(rule, weight * other_weight * alone + added(terms))

    def _until(self, q: sp.Expr, method: Method) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        last = None if known_equal(q, 1) else part_holding(self.parts, q, CONTROLS)
        whole = self.parts if last is None else self.parts[: self.parts.index(last)]
        return sp.Add(
            *(part.area(None, method) for part in whole), 0 if last is None else last.area(q, method)
        )

    def best(self, slope: sp.Expr) -> OperatingPoint:
        fpr, tpr = (mass_beyond_level(self.stretches, split_log(slope), group, above=True) for group in Group)
        return OperatingPoint(fpr, tpr, slope)

    def meet_antidiagonal(self) -> sp.Expr:
        if self.plain:
            return self.plain.meet_antidiagonal()
        if self._is_traced():
            return self._traced("equal error rate", rate_at, 1, sp.S.One, CONTROLS)
        for part in self.parts[:-1]:
            excess = tidy(sp.Add(*part.after) - 1)
            if known_equal(excess, 0):  # as for any shift of a symmetric law
                return part.after[CONTROLS]
            if is_positive(excess):
                return part.meet_antidiagonal()
        return self.parts[-1].meet_antidiagonal()

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        if self.plain:
            return self.plain.integrate(integrand, method)
        if integrand.size is not None and self._is_traced(for_integral=True):
            return self._traced("integral", integral_until, integrand, sp.S.One)
        bands = (part.integrate(integrand, method) for part in self._all_parts if isinstance(part, Band))
        ties = [part.integrate(integrand, method) for part in self._all_parts if isinstance(part, Tie)]
        return sp.Add(*bands, added(ties))

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return added([tie.mass(CONTROLS) * tie.mass(CASES) ** power for tie in self._ties])


def _outranking(stretches: tuple[Stretch, ...], level: sp.Expr, group: Group) -> sp.Expr:
    """A law's mass above the level, and half of that at it."""
    above = mass_beyond_level(stretches, level, group, above=True)
    tied = (each for each in stretches if not each.trend and compare(each.floor, level) == 0)
    return above + sp.Add(*(each.mass(group) for each in tied)) / 2
