"""`sum_of` and `projected`: the law of a sum of independent readings, each times a factor."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from rocsym.algebra.cases import Declined, is_positive, known_equal, note, only_case, remembered, unrecorded
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, may_meet, pieces_of
from rocsym.algebra.variables import X
from rocsym.calculus.trends import is_monotone, trend
from rocsym.constructions.depth import shallow
from rocsym.constructions.mixture import MixedDensity
from rocsym.constructions.ratio_law import ratio_law
from rocsym.constructions.sums.convolution import total
from rocsym.distributions.affine import Affine
from rocsym.distributions.base import Array, Continuous, Course, Distribution, Drawing, Law
from rocsym.distributions.families.discrete import COUNT
from rocsym.distributions.families.real_line import Normal
from rocsym.distributions.joint import Joint, MultivariateNormal, read_vector
from rocsym.distributions.parts import K, Parts
from rocsym.distributions.pieces import Piece
from rocsym.distributions.sample import Sample
from rocsym.errors import ConditionError, DerivationError, ParameterError
from rocsym.groups import Group
from rocsym.pairs import pair_of, require_law
from rocsym.paths.base import Order
from rocsym.ratios.markers.components import normal_moments
from rocsym.ratios.stretches import log_of_ratio
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import POSITIVE, REAL, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

_MOST_PIECES_NOTED = 4

Term = tuple[Distribution, sp.Expr, sp.Expr]
"""A law, the factor of each reading, and how many there are."""


@dataclass(frozen=True, repr=False)
class Summed(Distribution):
    """`call` holds the arguments of `sum_of`, which are laws and their copies, or else those of `projected`."""

    terms: tuple[Term, ...]
    shift: sp.Expr
    call: tuple
    conditions: Conditions

    def sources(self) -> tuple[Distribution, ...]:
        return tuple(law for law, _, _ in self.terms)

    @remembered
    def _total(self) -> Parts:
        """With its densities as one."""
        with unrecorded():
            readings = [(law.parts(), pieces_of(scale, {}), pieces_of(n, {})) for law, scale, n in self.terms]
            parts = total([*readings, (Parts.certain(pieces_of(self.shift, {})), sp.S.One, sp.S.One)])
        if len(parts.densities) < 2:
            return parts
        whole = factored(sp.Add(*(weight for weight, _ in parts.densities)))
        shares = tuple((factored(weight / whole), law) for weight, law in parts.densities)
        return replace(parts, densities=((whole, MixedDensity(shares, self.conditions)),))

    def parts(self) -> Parts:
        if not (parts := self._total()).densities:
            if len(parts.runs) == 1 and not parts.atoms:
                words = saying("by convolution, {} has the masses ", self)
                note("convolution", parts.runs[0].mass(K), sp.Function("f")(K), sentence=words)
            return parts
        density = SummedDensity(self.terms, self.shift, self.call, self.conditions)
        return replace(parts, densities=((parts.densities[0][0], density),))

    @cached_property
    def tally(self) -> "Tally | None":
        is_finite = not self.free_symbols and all(law.tally for law, _, _ in self.terms)
        return only_case(self._total).tally if is_finite else None

    def trend_in(self, x: sp.Symbol) -> Signs:
        """A sum of independent readings moves as they all do."""
        own = (REAL if copies.has(x) else (law * scale).trend_in(x) for law, scale, copies in self.terms)
        found = ZERO.union(trend(self.shift, x), *own)
        return found if is_monotone(found) else super().trend_in(x)

    def draws(self, drawing: Drawing) -> Array:
        is_given_no_atom = not self.has_atoms and all(law.has_atoms for law in self.sources())
        if is_given_no_atom or any(drawing.is_many(copies) for _, _, copies in self.terms):
            return super().draws(drawing)
        readings = [((law * scale).draws, copies) for law, scale, copies in self.terms]
        return drawing.combined(readings, "add", 0) + drawing.value(self.shift)

    def rebuilt(self, values: Values) -> Distribution:
        laws, numbers = substituted(self.call, values)
        return sum_of(*laws, copies=numbers) if isinstance(laws, tuple) else projected(laws, numbers)

    def __repr__(self) -> str:
        laws, numbers = self.call
        if not isinstance(laws, tuple):
            return f"projected({laws}, [{', '.join(map(to_text, numbers))}])"
        return f"sum_of({', '.join(map(str, laws))}{f', copies={to_text(numbers)}' * (numbers != 1)})"


class SummedDensity(Continuous, Summed):
    """The law given that the sum is no atom."""

    @property
    def _density(self) -> Continuous:
        if not (densities := self._total().densities):
            raise ConditionError(f"{self} has no density for these parameters")
        return densities[0][1]

    def _noted(self, find: Callable[[], list[Piece]]) -> list[Piece]:
        with unrecorded():
            pieces = find()
        for piece in pieces[:_MOST_PIECES_NOTED]:
            where = ("from ", piece.low, " to ", piece.high, ", ") * (len(pieces) > 1)
            words = saying("by convolution, {}{} has the density ", where, self)
            note("convolution", piece.density, sp.Function("f")(X), sentence=words)
        return pieces

    def pieces(self) -> list[Piece]:
        return self._noted(self._density.pieces)

    def pieces_with_tails(self) -> list[Piece]:
        return self._noted(self._density.pieces_with_tails)

    @property
    def is_averaged(self) -> bool:
        return self._density.is_averaged

    def as_compound(self) -> tuple[Distribution, sp.Symbol, Distribution] | None:
        return self._density.as_compound()

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        return self._density.landmarks(masses)

    @staticmethod
    @remembered
    def ratio_course(controls: Continuous, cases: Continuous) -> Course | None:
        """The same normal noise leaves a monotone ratio monotone, and makes it strictly so, with the same range.

        The normal kernel is strictly totally positive (Karlin, Total Positivity, 1968, chapter 1).
        """
        (first, noise), (second, other_noise) = map(_without_normal_noise, (controls, cases))
        if not known_equal(noise, other_noise) or not is_positive(noise):
            return None
        with unrecorded(), suppress(Declined, DerivationError, ParameterError):
            if any(value.is_infinite for law in (first, second) for value in _extreme_atoms(law.parts())):
                return None
            rises, falls = (
                pair_of(first, second).path(order).is_concave() for order in (Order.HIGHER, Order.LOWER)
            )
            if rises != falls:
                # The least ratio is seen under the controls, and the greatest under the cases.
                low, high = (
                    log_of_ratio(ratio_law(first, second, group).quantile_at(sp.S(int(group))))
                    for group in Group
                )
                return (1, low, high) if rises else (-1, high, low)
        return None


def _extreme_atoms(parts: Parts) -> list[sp.Expr]:
    return [value for value, _ in (*parts.atoms[:1], *parts.atoms[-1:])]


def _without_normal_noise(law: Continuous) -> tuple[Distribution, sp.Expr]:
    """A law that gives this one once normal noise of mean 0 is added, and the variance of that noise."""
    whole = _summed([(law, sp.S.One, sp.S.One)], (), law.conditions)
    terms, shift, variance = [], whole.shift, sp.S.Zero
    for each, scale, copies in whole.terms:
        if moments := normal_moments(each):
            shift, variance = shift + copies * scale * moments[0], variance + copies * scale**2 * moments[1]
        else:
            terms.append((each, scale, copies))
    terms.append((Sample([0]) + shift, sp.S.One, sp.S.One))
    return _summed(terms, (tuple(each for each, _, _ in terms), sp.S.One), law.conditions), variance


def _opened(law: Distribution, scale: sp.Expr, copies: sp.Expr) -> Iterator[Term | sp.Expr]:
    """The terms and the shifts of nested sums and affine images, so that like readings pool wherever they stand."""
    if isinstance(law, Affine | Summed):
        yield copies * scale * law.shift
        for inner, factor, times in law.terms if isinstance(law, Summed) else [(law.original, law.scale, 1)]:
            yield from _opened(inner, scale * factor, copies * times)
    elif scale != 0 and copies != 0:
        yield law, scale, copies


def _summed(terms: Sequence[Term], call: tuple, conditions: Conditions) -> Summed:
    copies: Counter = Counter()
    shift, facts = sp.S.Zero, Facts().given(conditions)
    for item in (each for term in terms for each in _opened(*term)):
        if isinstance(item, tuple):
            copies[item[:2]] += item[2]
        else:
            shift += item
    opened = tuple((law, scale, count) for (law, scale), count in copies.items())
    is_smooth = any(
        not law.has_atoms and not any(may_meet(Condition(each, ZERO), facts) for each in numbers)
        for law, *numbers in opened
    )
    return (SummedDensity if is_smooth else Summed)(opened, shift, call, conditions)


def sum_of(*laws: Law, copies: object = 1) -> Distribution:
    """The law of the sum of independent readings, `copies` from each law.

    >>> import rocsym as rs
    >>> sum_of(rs.Exponential(1), rs.Exponential(2)).sf(1).expr
    -exp(-2) + 2*exp(-1)
    >>> sum_of(rs.Poisson(1), copies=sp.Symbol("n")).pdf(0).expr
    exp(-n)
    """
    if not laws:
        raise ParameterError("sum_of needs at least one law")
    count, terms = COUNT.read(copies, "copies"), []
    for place, law in enumerate(laws, 1):
        if not isinstance(law := require_law(law, f"argument {place} of sum_of"), Distribution):
            raise ParameterError(f"sum_of needs laws of one marker; for a score of {law}, use projected")
        terms.append((law, sp.S.One, count.expr))
    conditions = merged(count.conditions, *(law.conditions for law in laws))
    return shallow(_summed(terms, (laws, count.expr), conditions))


def projected(markers: Law, weights: object) -> Distribution:
    """The law of a linear score: the sum of the markers, each times its weight.

    >>> import rocsym as rs
    >>> projected(rs.MultivariateNormal([0, 0], [[1, 0.5], [0.5, 1]]), [1, -1]).cdf(1)
    Φ(1)
    """
    markers = require_law(markers, "markers")
    blocks: Sequence[Any] = markers.blocks if isinstance(markers, Joint) else (markers,)
    vector, conditions = read_vector(weights, "weights", markers.markers)
    terms, rest = [], list(vector)
    for block in blocks:
        own, rest = sp.Matrix(rest[: block.markers]), rest[block.markers :]
        if not isinstance(block, MultivariateNormal):
            terms.append((block, own[0], sp.S.One))
        elif any(own):
            variance = factored(own.dot(sp.Matrix(block.cov) * own))
            score = Normal(own.dot(block.mean), sp.sqrt(variance))
            terms.append((score, sp.S.One, sp.S.One))
            conditions = merged(conditions, [Condition(variance, POSITIVE)])
    return shallow(_summed(terms, (markers, vector), merged(markers.conditions, conditions)))
