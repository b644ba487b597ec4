"""Laws with atoms, in one normal form: single atoms, runs of whole numbers, and densities."""

from abc import abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key
from itertools import accumulate
from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    ask,
    decline,
    explore,
    gap,
    is_at_most,
    is_below,
    is_zero,
    known_equal,
    sign,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.variables import X, dummy
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice, first_whole, floor
from rocsym.distributions.pieces import segments
from rocsym.errors import ParameterError
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, merged
from rocsym.symbolic.discrete import Sum

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

MOST_ATOMS = 2000
K = dummy("k")
"""The variable of a sum over whole numbers."""

Atom = tuple[sp.Expr, sp.Expr]


def compare(first: sp.Expr, second: sp.Expr) -> int:
    if first.is_Number and second.is_Number:
        return 0 if first == second else 1 if first > second else -1
    if not first.free_symbols and not second.free_symbols:
        (one, shared), (other, rest) = first.as_coeff_Mul(), second.as_coeff_Mul()
        if shared == rest and first.is_finite:
            return compare(one, other) * sign(shared)
    return sign(gap(second, first))


by_value = cmp_to_key(compare)


def gathered(atoms: Iterable[Atom]) -> tuple[Atom, ...]:
    """Values in rising order, each once, with the sum of its masses."""
    found: list[Atom] = []
    for value, mass in sorted(atoms, key=lambda atom: by_value(atom[0])):
        if found and compare(found[-1][0], value) == 0:
            value, mass = found[-1][0], found.pop()[1] + mass
        found.append((value, mass))
    return tuple(found)


def require_listable(count: int | sp.Expr) -> None:
    if count > MOST_ATOMS:
        raise ParameterError(
            f"this needs {int(count):,} points to be taken one by one, and the limit is {MOST_ATOMS:,}"
        )


@dataclass(frozen=True)
class Parts:
    """A law within one case of a derivation. Every mass and weight is positive, and the atoms rise."""

    atoms: tuple[Atom, ...] = ()
    runs: tuple[Lattice, ...] = ()
    densities: tuple[tuple[sp.Expr, Continuous], ...] = ()

    @classmethod
    def mixed(cls, components: Iterable[tuple[sp.Expr, "Parts"]]) -> "Parts":
        listed = list(components)
        weights: dict[Lattice, sp.Expr] = defaultdict(lambda: sp.S.Zero)
        for share, run in ((share, run) for share, parts in listed for run in parts.runs):
            weights[replace(run, weight=sp.S.One)] += share * run.weight
        return cls(
            gathered((value, share * mass) for share, parts in listed for value, mass in parts.atoms),
            tuple(replace(run, weight=weight) for run, weight in weights.items()),
            tuple((share * weight, law) for share, parts in listed for weight, law in parts.densities),
        )

    @cached_property
    def _cumulative(self) -> list[sp.Expr]:
        return list(accumulate((mass for _, mass in self.atoms), initial=sp.S.Zero))

    def _mass_before(self, place: int) -> sp.Expr:
        return self._cumulative[place]

    @property
    def tally(self) -> "Tally | None":
        """The law as arrays, if it is held so because its atoms are many."""
        return None

    def place(self, point: sp.Expr) -> int:
        """How many atoms lie below the point."""
        return bisect_left(self.atoms, True, key=lambda atom: compare(point, atom[0]) <= 0)

    @property
    def wholes(self) -> tuple[sp.Expr, ...]:
        return tuple(run.high for run in self.runs)

    def single(self, point: sp.Expr) -> sp.Expr:
        """The mass of the single atom at the point, or 0."""
        near = self.atoms[(place := self.place(point)) : place + 1]
        return near[0][1] if near and compare(point, near[0][0]) == 0 else sp.S.Zero

    def listed(self) -> "Parts":
        """The same law, with its runs as single atoms. They must be finite."""
        counts = [run.high - run.low + 1 for run in self.runs]
        if not all(count.is_Integer for count in counts):
            decline("the number of values depends on the parameters")
        require_listable(sum(counts))
        more = [atom for run, count in zip(self.runs, counts, strict=True) for atom in run.first_atoms(count)]
        return Parts(gathered((*self.atoms, *more)), (), self.densities)

    def mass(self, point: sp.Expr) -> sp.Expr:
        """P(X = point)."""
        runs = [run for run in self.runs if not point.is_infinite and run.holds(point)]
        if runs and is_zero(point - floor(point, self.wholes)):
            return self.single(point) + sp.Add(*(run.mass(point) for run in runs))
        return self.single(point)

    def stepped_beyond(self, point: sp.Expr, upper: bool, closed: bool = False) -> sp.Expr:
        """Like `beyond`, for the atoms and the runs alone."""
        point_is_below = upper != closed
        is_before = is_below if point_is_below else is_at_most
        below = self._mass_before(bisect_left(self.atoms, True, key=lambda atom: is_before(point, atom[0])))
        total = self._mass_before(len(self.atoms)) - below if upper else below
        for run in self.runs:
            if is_before(point, run.low):
                last = run.low - 1
            elif point == sp.oo or not is_before(point, run.high):
                last = run.high
            elif point_is_below:
                last = floor(point, self.wholes)
            else:
                last = -floor(-point, tuple(-whole for whole in self.wholes)) - 1
            total += run.tail(last, upper)
        return total

    def spread_beyond(self, point: sp.Expr, upper: bool) -> sp.Expr:
        """The mass of the densities above the point, or below it."""
        held = safe.hold_awkward(point)
        return sp.Add(*(weight * law.tail_at(held, upper) for weight, law in self.densities))

    def beyond(self, point: sp.Expr, upper: bool, closed: bool = False) -> sp.Expr:
        """The mass above the point or below it; with that at the point if `closed`."""
        return self.stepped_beyond(point, upper, closed) + self.spread_beyond(point, upper)

    def locate(self, rate: sp.Expr, upper: bool, inward: bool = True) -> tuple[sp.Expr, bool]:
        """Coming from above or below, the first point at which the mass so far exceeds the rate.

        Unless `inward` is set, it is enough to reach it. With the point comes whether it is an atom.
        """

        def passes(mass: sp.Expr) -> bool:
            return ask(mass - rate, POSITIVE if inward else NONNEGATIVE)

        def passes_at(point: sp.Expr) -> bool:
            return passes(self.beyond(point, upper, closed=True))

        places = range(len(self.atoms))[:: -1 if upper else 1]
        is_listed = not self.runs and not self.densities
        found = [point for run in self.runs for point in self._first_in(run, rate, upper, passes_at)]
        first = bisect_left(
            places, True, hi=len(places) - is_listed, key=lambda at: passes_at(self.atoms[at][0])
        )
        found += [self.atoms[place][0] for place in places[first : first + 1]]
        found.sort(key=by_value, reverse=upper)
        edge = found[0] if found else -sp.oo if upper else sp.oo
        if not self.densities or (found and not passes(self.beyond(edge, upper))):
            return edge, not edge.is_infinite or self.single(edge) != 0
        return self._within_densities(rate - self.stepped_beyond(edge, upper), upper, inward), False

    def _first_in(
        self, run: Lattice, rate: sp.Expr, upper: bool, passes_at: Callable[[sp.Expr], bool]
    ) -> list[sp.Expr]:
        if run.high == sp.oo:
            at_infinity = self.single(sp.oo)
            if upper and is_at_most(rate, at_infinity):
                return [sp.oo]
            if not upper and is_at_most(1 - at_infinity, rate):
                return []
        if known_equal(rate, 0):
            return [run.high if upper else run.low]
        if not run.has_at_most(MOST_WRITTEN_OUT) and (rate.free_symbols or self.free_symbols):
            decline("the threshold may be any of many whole numbers")
        first = first_whole(lambda k: passes_at(k) != upper, run.low, run.high + 1) - int(upper)
        return [first] if run.low <= first <= run.high else []

    def _within_densities(self, rate: sp.Expr, upper: bool, inward: bool) -> sp.Expr:
        if len(self.densities) == 1:
            weight, law = self.densities[0]
            return safe.release(law.threshold_at(safe.hold_awkward(rate / weight), upper, inward))
        stretches = segments(*(law.pieces_with_tails() for _, law in self.densities))[:: -1 if upper else 1]
        for stretch in stretches:
            low, high, pieces = stretch
            reach = self.spread_beyond(low if upper else high, upper)
            if stretch is stretches[-1] or ask(reach - rate, POSITIVE if inward else NONNEGATIVE):
                break
        tails = (
            weight * piece.tail(upper) for (weight, _), piece in zip(self.densities, pieces, strict=True)
        )
        return invert(sp.Add(*tails), X, safe.hold_awkward(rate), low, high, -1 if upper else 1)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        numbers = [each for atom in self.atoms for each in atom] + [weight for weight, _ in self.densities]
        numbers += [each for run in self.runs for each in (run.weight, run.shift, *run.counts.growth)]
        return sp.Tuple(*numbers).free_symbols.union(*(law.free_symbols for _, law in self.densities))


class Atomic(Distribution):
    """A law with atoms. Its `pdf` is the mass at an atom, and elsewhere the density, if it has one."""

    @abstractmethod
    def parts(self) -> Parts:
        """The law in the current case."""

    @property
    def tally(self) -> "Tally | None":
        """The law as arrays, if it has finitely many values and these and their masses are fractions."""
        return None

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        """So many rational values at most, with formulas for their masses that hold where they are 0 too."""
        return None

    @property
    def smooth_part(self) -> Continuous | None:
        """The law of what lies outside the atoms."""
        return None

    def as_image(self) -> tuple["Atomic", sp.Expr, int]:
        """A law, a function of `X` that turns it into this one, and whether that rises (1) or falls."""
        return self, X, 1

    def beyond(self, point: sp.Expr, upper: bool, closed: bool) -> sp.Expr:
        return self.parts().beyond(point, upper, closed)

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        """P(X = point)."""
        return self.parts().mass(point) if self.smooth_part else self.density_at(point)

    def strictly_below(self, x: object, closed: bool = True) -> Result:
        point, conditions = read_argument(x, "x", infinite=True)
        return derive(
            lambda: self.below_at(point),
            merged(self.conditions, conditions),
            Recipe(Atomic.strictly_below, (self, point)),
            focus=point,
        )

    def below_at(self, point: sp.Expr) -> sp.Expr:
        return self.beyond(safe.release(point), upper=False, closed=False)

    def density_at(self, point: sp.Expr) -> sp.Expr:
        parts = self.parts()
        mass = parts.mass(safe.release(point))
        return mass or sp.Add(*(weight * law.density_at(point) for weight, law in parts.densities))

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        if point == sp.oo:
            return sp.S(int(not upper))
        return self.beyond(safe.release(point), upper, closed=not upper)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        parts, p = self.parts(), safe.release(p)
        if known_equal(p, 0) or known_equal(p, 1):
            return parts.locate(sp.S.Zero, upper=known_equal(p, 1))[0]
        try:
            return parts.locate(p, upper=False, inward=False)[0]
        except Declined:
            if parts.densities or not parts.runs or not all(value.is_Integer for value, _ in parts.atoms):
                raise
        # A whole number is the lowest one plus the count of those that fall short.
        low, high = (parts.locate(sp.S.Zero, upper)[0] for upper in (False, True))
        cdf = self.cdf(K).expr if parts.atoms or parts.runs[1:] else parts.runs[0].tail(K, upper=False)
        short = sp.Piecewise((1, sp.Lt(cdf, p, evaluate=False)), (0, True), evaluate=False)
        return low + Sum(short, (K, low, high - 1))

    @property
    def support(self) -> sp.Set:
        """The closed set on which the law lives; with symbols, the union over their values."""
        sets = []
        for parts in (case.value for case in explore(self.parts, self.conditions) if case.value):
            sets += [sp.Range(run.low, run.high + 1) for run in parts.runs]
            sets += [law.support for _, law in parts.densities]
            runs = Parts(runs=parts.runs)
            sets.append(sp.FiniteSet(*(value for value, _ in parts.atoms if not _plainly_in(runs, value))))
        return sp.Union(*sets)


def _plainly_in(parts: Parts, value: sp.Expr) -> bool:
    return value.is_Integer and any(value >= run.low and run.high == sp.oo for run in parts.runs)


def parts_of(law: Law) -> Parts:
    if isinstance(law, Continuous):
        return Parts(densities=((sp.S.One, law),))
    if not isinstance(law, Atomic):
        raise ParameterError(f"{law} cannot be paired or mixed with another law")
    return law.parts()
