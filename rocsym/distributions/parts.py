"""The normal form of a law of one marker: single atoms, lattices of atoms, and densities.

Tails, masses and quantiles are worked out from it, here, and a construction such as a mixture or a transform
takes the parts of its laws to those of the new one. The parts hold within one case of a derivation: whether
Binomial(n, p) is a lattice or the single atom 0 depends on p.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key
from itertools import accumulate
from operator import neg
from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import ask, assume, decline, gap, is_at_most, is_below, is_zero, known_equal, sign
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, K, Lattice, first_whole, floor
from rocsym.distributions.pieces import mixed_pieces, threshold_among
from rocsym.errors import ParameterError
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE
from rocsym.symbolic.discrete import Sum

if TYPE_CHECKING:
    from rocsym.distributions.base import Continuous, Law
    from rocsym.distributions.sample_tally import Tally

MOST_ATOMS = 2000

Atom = tuple[sp.Expr, sp.Expr]
"""A value and its mass."""


def compare(first: sp.Expr, second: sp.Expr) -> int:
    """The sign of the first minus the second."""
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
class MappedLattice:
    """A lattice that is too long to list, with the atom at each k moved to `value(k)`.

    The values rise (`trend` 1) or fall (-1) toward `limit`, which none equals unless `reaches_limit` is set.
    """

    run: Lattice
    value: Callable[[sp.Expr], sp.Expr] = sp.S
    trend: int = 1
    limit: sp.Expr = sp.oo
    reaches_limit: bool = False

    @classmethod
    def of(cls, run: Lattice) -> list["MappedLattice"]:
        """A lattice with its own values. One that has no least value is followed downward, from 0 if need be."""
        if run.low != -sp.oo:
            return [cls(run)]
        if run.high == sp.oo:
            upward, downward = run.starting_at(sp.S.Zero), run.reflected().starting_at(sp.S.One)
            return [cls(upward), cls(downward, neg, -1, -sp.oo)]
        return [cls(run.reflected(), neg, -1, -sp.oo)]

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        """The mass above the point or below it; with that at the point if `inclusive`."""
        run, is_onward = self.run, upper == (self.trend > 0)
        # The lattice is cut at the first value that has come to the point (0), or is past it (1).
        least = int(is_onward != inclusive)
        if self.trend * compare(point, self.limit) >= int(self.reaches_limit and not least):
            return sp.S.Zero if is_onward else run.total
        if point.free_symbols or run.free_symbols or self.value(run.low).free_symbols:
            sides = (self.value(K), point) if upper else (point, self.value(K))
            counted = (run.mass(K), (sp.Ge if inclusive else sp.Gt)(*sides, evaluate=False))
            return Sum(sp.Piecewise(counted, (0, True), evaluate=False), (K, run.low, run.high))
        return run.tail(self.first_at(point, past=bool(least)) - 1, upper=is_onward)

    def first_at(self, point: sp.Expr, past: bool) -> sp.Expr:
        """The first k whose value has come to the point, or is past it; one more than the last if none is."""
        if self.trend * compare(point, self.limit) >= int(self.reaches_limit and not past):
            return self.run.high + 1
        if point.is_finite is not False and (point.free_symbols or self.value(self.run.low).free_symbols):
            decline("it depends on where the symbols fall among infinitely many values")
        return first_whole(
            lambda k: self.trend * compare(self.value(k), point) >= int(past), self.run.low, self.run.high + 1
        )


@dataclass(frozen=True)
class Parts:
    """A law within one case of a derivation. Every mass and weight is positive.

    Attributes:
        atoms: single values with their masses, in rising order.
        runs: lattices, each on a run of consecutive whole numbers.
        densities: continuous laws with their weights. `Distribution.parts` gives one at most.
        mapped: lattices on other values. The rules for pairs take none; see `parts_of`.
    """

    atoms: tuple[Atom, ...] = ()
    runs: tuple[Lattice, ...] = ()
    densities: tuple[tuple[sp.Expr, "Continuous"], ...] = ()
    mapped: tuple[MappedLattice, ...] = ()

    @classmethod
    def certain(cls, value: sp.Expr | int) -> "Parts":
        return cls(atoms=((sp.S(value), sp.S.One),))

    @classmethod
    def mixed(cls, components: Iterable[tuple[sp.Expr, "Parts"]]) -> "Parts":
        """The sum of some parts, each times its share."""
        atoms, densities, mapped = [], [], []
        weights: dict[Lattice, sp.Expr] = defaultdict(lambda: sp.S.Zero)
        for share, parts in components:
            atoms += [(value, share * mass) for value, mass in parts.atoms]
            for run in parts.runs:
                weights[replace(run, weight=sp.S.One)] += share * run.weight
            densities += [(share * weight, law) for weight, law in parts.densities]
            mapped += [replace(each, run=each.run.times(share)) for each in parts.mapped]
        runs = tuple(run.times(weight) for run, weight in weights.items())
        return cls(gathered(atoms), runs, tuple(densities), tuple(mapped))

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
        """Expressions that are known to be whole numbers."""
        return tuple(end for run in self.runs for end in (run.high, run.low) if not end.is_Number)

    def single(self, point: sp.Expr) -> sp.Expr:
        """The mass of the single atom at the point, or 0."""
        near = self.atoms[(place := self.place(point)) : place + 1]
        return near[0][1] if near and compare(point, near[0][0]) == 0 else sp.S.Zero

    def listed(self) -> "Parts":
        """The same law, with its runs as single atoms. They must be finite."""
        counts = [run.high - run.low + 1 for run in self.runs]
        if sp.oo in counts:
            decline("it would take infinitely many atoms one by one")
        if not all(count.is_Integer for count in counts):
            decline("the number of values depends on the parameters")
        require_listable(sum(counts))
        more = [atom for run, count in zip(self.runs, counts, strict=True) for atom in run.first_atoms(count)]
        return Parts(gathered((*self.atoms, *more)), (), self.densities, self.mapped)

    def listed_if_short(self) -> "Parts":
        return self.listed() if all(run.has_at_most(MOST_ATOMS) for run in self.runs) else self

    def mass(self, point: sp.Expr) -> sp.Expr:
        """P(X = point)."""
        runs = [run for run in self.runs if not point.is_infinite and run.holds(point)]
        is_whole = runs and is_zero(point - floor(point, self.wholes))
        return sp.Add(
            self.single(point),
            *(run.mass(point) for run in runs if is_whole),
            *(
                each.beyond(point, True, inclusive=True) - each.beyond(point, True, inclusive=False)
                for each in self.mapped
            ),
        )

    def stepped_beyond(self, point: sp.Expr, upper: bool, inclusive: bool = False) -> sp.Expr:
        """Like `beyond`, without the densities."""
        point_is_below = upper != inclusive
        is_before = is_below if point_is_below else is_at_most
        below = self._mass_before(bisect_left(self.atoms, True, key=lambda atom: is_before(point, atom[0])))
        total = self._mass_before(len(self.atoms)) - below if upper else below
        for run in self.runs:
            if point == -sp.oo or is_before(point, run.low):
                last = run.low - 1
            elif point == sp.oo or not is_before(point, run.high):
                last = run.high
            elif point_is_below:
                last = floor(point, self.wholes)
            else:
                last = -floor(-point, tuple(-whole for whole in self.wholes)) - 1
            total += run.tail(last, upper)
        return total + sp.Add(*(each.beyond(point, upper, inclusive) for each in self.mapped))

    def spread_beyond(self, point: sp.Expr, upper: bool) -> sp.Expr:
        """The mass of the densities above the point, or below it."""
        held = safe.hold_awkward(point)
        return sp.Add(*(weight * law.tail_at(held, upper) for weight, law in self.densities))

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool = False) -> sp.Expr:
        """The mass above the point or below it; with that at the point if `inclusive`."""
        return self.stepped_beyond(point, upper, inclusive) + self.spread_beyond(point, upper)

    def locate(self, rate: sp.Expr, upper: bool, inward: bool = True) -> tuple[sp.Expr, bool]:
        """Coming from above or below, the first point at which the mass so far exceeds the rate.

        Unless `inward` is set, it is enough to reach it. With the point comes whether it is an atom.
        """

        def passes(mass: sp.Expr) -> bool:
            return ask(mass - rate, POSITIVE if inward else NONNEGATIVE)

        def passes_at(point: sp.Expr) -> bool:
            is_last = rate.free_symbols and self.densities and self.beyond(point, not upper) == 0
            return passes(sp.S.One if is_last else self.beyond(point, upper, inclusive=True))

        def passes_atom(place: int) -> bool:
            if not is_listed:
                return passes_at(self.atoms[place][0])
            before = self._mass_before
            return passes(before(len(self.atoms)) - before(place) if upper else before(place + 1))

        places = range(len(self.atoms))[:: -1 if upper else 1]
        lattices = [*(each for run in self.runs for each in MappedLattice.of(run)), *self.mapped]
        is_listed = not lattices and not self.densities
        found = [point for each in lattices for point in self._first_in(each, rate, upper, inward, passes_at)]
        first = bisect_left(places, True, hi=len(places) - is_listed, key=passes_atom)
        found += [self.atoms[place][0] for place in places[first : first + 1]]
        found.sort(key=by_value, reverse=upper)
        edge = found[0] if found else -sp.oo if upper else sp.oo
        if not self.densities or (found and not passes(self.beyond(edge, upper))):
            return edge, not edge.is_infinite or self.single(edge) != 0
        point = self._within_densities(rate - self.stepped_beyond(edge, upper), upper, inward)
        # It lies between two atoms, which its formula does not show.
        if point.free_symbols:
            for place in places[max(first - 1, 0) : first]:
                assume(gap(*(self.atoms[place][0], point)[:: -1 if upper else 1]), NONNEGATIVE)
            assume(gap(*(point, edge)[:: -1 if upper else 1]), POSITIVE if inward else NONNEGATIVE)
        return point, False

    def _first_in(
        self,
        lattice: MappedLattice,
        rate: sp.Expr,
        upper: bool,
        inward: bool,
        passes_at: Callable[[sp.Expr], bool],
    ) -> list[sp.Expr]:
        """The first value of the lattice, or its limit, at which the rate is passed, if there is one."""
        run, limit, is_backward = lattice.run, lattice.limit, upper == (lattice.trend > 0)
        if run.high == sp.oo:
            far = self.beyond(limit, lattice.trend > 0, inclusive=True) if self.mapped else self.single(limit)
            if is_backward and (known_equal(rate, 0) or is_at_most(rate, far)):
                return [limit]
            if not is_backward and not known_equal(rate, 0) and is_at_most(1 - far, rate):
                if not (self.mapped and passes_at(limit)):
                    return []
                if not lattice.reaches_limit:
                    return [limit]
        if known_equal(rate, 0):
            return [lattice.value(run.high if is_backward else run.low)]
        if not run.has_at_most(MOST_WRITTEN_OUT) and (rate.free_symbols or self.free_symbols):
            if not (inward and run.is_whole_katz and self == Parts(runs=(run,))) or run.step(K).has(K):
                decline("the threshold may be any of many whole numbers")
            # The tail of a geometric law is a power.
            steps = safe.log(rate if upper else 1 - rate) / safe.log(run.step(K))
            assume(count := safe.build(sp.ceiling(K), [steps]) - 1 if upper else floor(steps), NONNEGATIVE)
            return [run.low + count]
        cut = first_whole(lambda k: passes_at(lattice.value(k)) != is_backward, run.low, run.high + 1)
        first = cut - int(is_backward)
        return [lattice.value(first)] if run.low <= first <= run.high else []

    def _within_densities(self, rate: sp.Expr, upper: bool, inward: bool) -> sp.Expr:
        total = sp.Add(*(weight for weight, _ in self.densities))
        laws = [(weight / total, law.pieces_with_tails()) for weight, law in self.densities]
        pieces = mixed_pieces(laws) if len(laws) > 1 else laws[0][1]
        return safe.release(threshold_among(pieces, safe.hold_awkward(rate / total), upper, inward))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        numbers = [each for atom in self.atoms for each in atom] + [weight for weight, _ in self.densities]
        numbers += [each.value(each.run.low) for each in self.mapped]
        lattices = *self.runs, *(each.run for each in self.mapped)
        inner = *(run.free_symbols for run in lattices), *(law.free_symbols for _, law in self.densities)
        return sp.Tuple(*numbers).free_symbols.union(*inner)

    def support(self) -> list[sp.Set]:
        """Sets whose union holds the law."""

        def is_plainly_in_a_run(value: sp.Expr) -> bool:
            return value.is_Integer and any(
                run.high == sp.oo and run.low.is_Number and value >= run.low for run in self.runs
            )

        return [
            *(run.support for run in self.runs),
            *(sp.ImageSet(sp.Lambda(K, each.value(K)), each.run.support) for each in self.mapped),
            *(law.support for _, law in self.densities),
            sp.FiniteSet(*(value for value, _ in self.atoms if not is_plainly_in_a_run(value))),
        ]


def parts_of(law: "Law") -> Parts:
    """The parts of a law, for the rules that need every lattice to lie on consecutive whole numbers."""
    if (parts := law.parts()).mapped:
        raise ParameterError(
            f"{law} has too many values that are not consecutive whole numbers, which this needs. Truncate it to "
            "a few values, or pair it with the same function of another count"
        )
    return parts
