"""The largest or the smallest of independent readings.

The maximum is at most x if every reading is, so its distribution function is the product of theirs. For the minimum
the upper tails multiply (David and Nagaraja, Order Statistics, section 2.1). An atom is a jump of that product, which
counts ties rightly, and the density is its slope between the jumps.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import assume, between, is_positive, known_equal, remembered
from rocsym.algebra.facts import Facts
from rocsym.algebra.powers import real_power
from rocsym.algebra.substitution import Values, may_meet
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import terms_of
from rocsym.calculus.trends import is_monotone, trend
from rocsym.constructions.truncation import Range, require_one_marker
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.families.bounded import Uniform
from rocsym.distributions.families.discrete import COUNT
from rocsym.distributions.parts import Parts, by_value, gathered
from rocsym.distributions.pieces import Piece, overlaps
from rocsym.errors import ParameterError
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.text import to_text

Readings = tuple[tuple[Distribution, sp.Expr], ...]
"""Laws, each with the number of times that it is read."""


@dataclass(frozen=True, repr=False)
class Extreme(Distribution):
    """The minimum of the readings if `upper`, for then their upper tails multiply, and else the maximum.

    `given` are the conditions but for that of some reading at all, which a larger pool may meet in another way.
    """

    readings: Readings
    upper: bool
    given: Conditions
    conditions: Conditions

    @property
    def has_density(self) -> bool:
        return any(law.has_density for law, _ in self.readings)

    @property
    def _name(self) -> str:
        return "min_of" if self.upper else "max_of"

    def _taken(self) -> Readings:
        """Without the laws that have 0 copies. Among densities on one support they do no harm, and need no case."""
        if all(isinstance(law, Continuous) for law, _ in self.readings):
            supports = {tuple((piece.low, piece.high) for piece in law.pieces()) for law, _ in self.readings}
            if len(supports) == 1:
                return self.readings
        return tuple((law, copies) for law, copies in self.readings if is_positive(copies))

    def _product(self, tails: Iterable[sp.Expr]) -> sp.Expr:
        powers = zip(tails, self._taken(), strict=True)
        return sp.Mul(*(tail and real_power(tail, safe.hold_awkward(copies)) for tail, (_, copies) in powers))

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        is_inner = upper == self.upper
        product = self._product(
            law.beyond(point, self.upper, inclusive == is_inner) for law, _ in self._taken()
        )
        return product if is_inner else 1 - product

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        if not any(law.mass_at(point) for law, _ in self._taken()):
            return sp.S.Zero
        point = safe.release(point)
        return self.beyond(point, self.upper, inclusive=True) - self.beyond(
            point, self.upper, inclusive=False
        )

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        (law, copies), *others = self._taken()
        if others or known_equal(p, 0) or known_equal(p, 1):
            return super().quantile_at(p)
        return law.quantile_at(1 - real_power(1 - p, 1 / copies) if self.upper else real_power(p, 1 / copies))

    def _reach(self) -> Range:
        """The values that it can take: a maximum is no less than the greatest of the lower ends."""
        ends = [law.parts().locate(sp.S.Zero, self.upper)[0] for law, _ in self._taken()]
        return Range(-sp.oo, min(ends, key=by_value)) if self.upper else Range(max(ends, key=by_value), sp.oo)

    @remembered
    def _jumps(self) -> Parts:
        reach, values = self._reach(), []
        for law, _ in self._taken():
            steps = reach.of(replace(law.parts(), densities=()), ()).listed()
            values += [(value, sp.S.Zero) for value, _ in steps.atoms]
        atoms = ((value, self.mass_at(value)) for value, _ in gathered(values))
        return Parts(tuple(atom for atom in atoms if atom[1] != 0))

    @remembered
    def _spread(self) -> list[Piece]:
        """The pieces between the jumps, with the masses that they have in the whole law."""
        upper, reach, jumps, found = self.upper, self._reach(), self._jumps(), []
        laws = [law.parts() for law, _ in self._taken()]
        smooth = [
            (weight, law.pieces_with_tails())
            for each in laws
            for weight, law in each.densities or [(0, _UNIT)]
        ]
        ends = [
            end for weight, pieces in smooth if weight for piece in pieces for end in (piece.low, piece.high)
        ]
        ends += [safe.hold_awkward(value) for value, _ in (*jumps.atoms, (reach[upper], 0))]
        cuts = Parts(gathered((end, sp.S.One) for end in ends))
        for (low, _), (high, _) in pairwise(cuts.atoms[reach.rows(cuts)]):
            near = safe.release(high if upper else low)
            own = []
            for parts, (weight, pieces) in zip(laws, smooth, strict=True):
                piece = overlaps(pieces, low, high)[0][2] if weight else _NOTHING
                steps = safe.hold_awkward(parts.stepped_beyond(near, upper, inclusive=True))
                tails = piece.tail(upper), *(piece.tail_at(end, upper) for end in (low, high))
                weight = safe.hold_awkward(sp.S(weight))
                own.append((weight * piece.density, *(steps + weight * tail for tail in tails)))
            densities, *tails = zip(*own, strict=True)
            if any(densities):
                passed = safe.hold_awkward(jumps.stepped_beyond(near, upper, inclusive=True))
                with between(X, low, high):
                    density = self._slope(densities, tails[0])
                    tail = _collected(self._product(tails[0])) - passed
                at_low, at_high = (self._product(each) - passed for each in tails[1:])
                found.append((low, high, density, tail, at_low, at_high))
        return found

    def _slope(self, densities: Sequence[sp.Expr], tails: Sequence[sp.Expr]) -> sp.Expr:
        """The product rule, with the powers that all its terms share taken out."""
        counts = [safe.hold_awkward(copies) for _, copies in self._taken()]
        shared = sp.Mul(*(real_power(tail, count - 1) for tail, count in zip(tails, counts, strict=True)))
        terms = (
            count * density * sp.Mul(*tails[:place], *tails[place + 1 :])
            for place, (count, density) in enumerate(zip(counts, densities, strict=True))
        )
        return _collected(shared * sp.Add(*terms))

    @remembered
    def parts(self) -> Parts:
        jumps = self._jumps()
        if not (self.has_density and self._spread()):
            return jumps
        density = ExtremeDensity(self.readings, self.upper, self.given, self.conditions)
        return replace(jumps, densities=((safe.release(self._weight()), density),))

    def _weight(self) -> sp.Expr:
        weight = safe.hold_awkward(1 - sp.Add(*(mass for _, mass in self._jumps().atoms)))
        assume(weight, POSITIVE)
        return weight

    def trend_in(self, x: sp.Symbol) -> Signs:
        """It moves as each reading does, and outward with their number."""
        side = -1 if self.upper else 1
        found = ZERO.union(*(law.trend_in(x) | trend(side * copies, x) for law, copies in self.readings))
        return found if is_monotone(found) else super().trend_in(x)

    def rebuilt(self, values: Values) -> Distribution:
        readings = substituted(self.readings, values)
        counted = (COUNT.read(copies, "copies").conditions for _, copies in readings)
        return _extreme(readings, self.upper, merged(*counted))

    def __repr__(self) -> str:
        def call(laws: Iterable[object], copies: sp.Expr) -> str:
            return f"{self._name}({', '.join(map(str, laws))}{f', copies={to_text(copies)}' * (copies != 1)})"

        laws, counts = zip(*self.readings, strict=True)
        if len(set(counts)) == 1:
            return call(laws, counts[0])
        return call((law if copies == 1 else call([law], copies) for law, copies in self.readings), sp.S.One)


_UNIT = Uniform(0, 1)
_NOTHING = Piece(-sp.oo, sp.oo, sp.S.Zero, sp.S.Zero, sp.S.Zero)


def _collected(expr: sp.Expr) -> sp.Expr:
    """As one term if it is one, as for the minimum of exponential laws."""
    terms = terms_of(expr, X)
    return terms[0].expr if len(terms) == 1 and expr.has(sp.exp) and not terms[0].sums else expr


class ExtremeDensity(Continuous, Extreme):
    """The law given that the extreme is no atom."""

    @property
    def parent(self) -> Continuous:
        first, *others = {law.parent if isinstance(law, Continuous) else self for law, _ in self.readings}
        return self if others else first

    def with_parent(self, parent: Continuous) -> Continuous:
        if self.parent == self:
            return parent
        readings = tuple((law.with_parent(parent), copies) for law, copies in self.readings)
        return replace(self, readings=readings)

    @remembered
    def pieces(self) -> list[Piece]:
        weight, pieces = self._weight(), []
        for low, high, density, tail, at_low, at_high in self._spread():
            cdf, sf = (tail / weight, 1 - tail / weight)[:: -1 if self.upper else 1]
            below, above = (
                (1 - at_low / weight, at_high / weight)
                if self.upper
                else (at_low / weight, 1 - at_high / weight)
            )
            pieces.append(Piece(low, high, density / weight, cdf, sf, below, above))
        pieces[0] = replace(pieces[0], below=sp.S.Zero)
        pieces[-1] = replace(pieces[-1], above=sp.S.Zero)
        return pieces


def _extreme(readings: Readings, upper: bool, conditions: Conditions) -> Distribution:
    pooled: dict[Distribution, sp.Expr] = {}
    for law, copies in readings:
        inner = law if isinstance(law, Extreme) and law.upper == upper else None
        conditions = merged(conditions, inner.given if inner else law.conditions)
        for each, times in inner.readings if inner else [(law, sp.S.One)]:
            pooled[each] = pooled.get(each, 0) + copies * times
    kept = tuple((law, copies) for law, copies in pooled.items() if copies != 0)
    count = sp.Add(*pooled.values())
    some = Condition(count.as_content_primitive()[1], POSITIVE)
    if not kept or not may_meet(some, Facts().given(conditions)):
        raise ParameterError("a maximum or a minimum needs at least one reading")
    if count == 1 and conditions == kept[0][0].conditions:
        return kept[0][0]
    kind = Extreme if any(law.has_atoms for law, _ in kept) else ExtremeDensity
    return kind(kept, upper, conditions, merged(conditions, [some]))


def _read(name: str, laws: Sequence[Law], copies: object) -> Distribution:
    count = COUNT.read(copies, "copies")
    readings = tuple((require_one_marker(law, name), count.expr) for law in laws)
    return _extreme(readings, name == "min_of", count.conditions)


def max_of(*laws: Law, copies: object = 1) -> Distribution:
    """The law of the largest of independent readings, `copies` from each law.

    >>> import rocsym as rs
    >>> max_of(rs.Bernoulli(0.5), copies=3).pdf(1).expr
    7/8
    """
    return _read("max_of", laws, copies)


def min_of(*laws: Law, copies: object = 1) -> Distribution:
    """The law of the smallest of independent readings, `copies` from each law.

    >>> import rocsym as rs
    >>> min_of(rs.Exponential(1), rs.Exponential(2)).sf(1).expr
    exp(-3)
    """
    return _read("min_of", laws, copies)
