"""Markers that are recorded range by range: at a detection limit, or on a rating scale.

The line is cut into branches, each a range with the value that is recorded there. A branch with one value is an atom.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, gap, is_at_most, is_below, note, remembered
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import Values, may_meet, pieces_of
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.trends import is_monotone, trend
from rocsym.constructions.formulas import shown
from rocsym.constructions.truncation import Branch, Range, of_data, require_one_marker, total
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import K, Lattice, floor
from rocsym.distributions.parts import Parts, gathered, parts_of
from rocsym.distributions.pieces import Piece
from rocsym.errors import ParameterError
from rocsym.result import read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.text import to_text

MOST_CUTS = 200
_F, _P, _CUT = map(sp.Function, "FPc")
_LOW, _J = dummy("low"), dummy("j")


def recorded(parts: Parts, value: sp.Expr) -> Parts:
    """What becomes of the parts on a branch."""
    if value == X or (mass := total(parts)) == 0:
        return parts
    return Parts(((pieces_of(value, {}), mass),))


@dataclass(frozen=True, repr=False)
class Recoded(Distribution):
    original: Distribution
    cuts: tuple[sp.Expr, ...]
    conditions: Conditions
    step: ClassVar[tuple[str, sp.Expr, sp.Expr]]

    @abstractmethod
    def branches(self) -> list[Branch]: ...

    @abstractmethod
    def _trend_of_cuts(self, x: sp.Symbol) -> Iterable[Signs]:
        """Whether each cut moves the recorded value up or down."""

    @remembered
    def parts(self) -> Parts:
        whole = self.original.parts()
        note(*self.step)
        kept = (
            (sp.S.One, recorded(span.of(whole, self.conditions), value)) for span, value in self.branches()
        )
        return Parts.mixed(kept)

    def trend_in(self, x: sp.Symbol) -> Signs:
        found = self.original.trend_in(x).union(*self._trend_of_cuts(x))
        return found if is_monotone(found) else super().trend_in(x)


class Censored(Recoded):
    step = "censoring moves the mass beyond a limit to that limit", _F(_LOW), _P(_LOW)

    def sources(self) -> tuple[Distribution, ...]:
        return (self.original,)

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        is_before, (low, high) = is_below if upper != inclusive else is_at_most, self.cuts
        if is_before(point, pieces_of(low, {})) or not is_before(point, pieces_of(high, {})):
            return sp.S(int(upper == is_before(point, pieces_of(low, {}))))
        return self.original.beyond(point, upper, inclusive)

    def branches(self) -> list[Branch]:
        low, high = self.cuts
        inside = Range(low, high, has_low=False, has_high=False)
        return [(Range(-sp.oo, low), low), (inside, X), (Range(high, sp.oo, has_low=low != high), high)]

    def _trend_of_cuts(self, x: sp.Symbol) -> Iterable[Signs]:
        return (trend(cut, x) for cut in self.cuts)

    def rebuilt(self, values: Values) -> Distribution:
        return censored(self.original.substituted(values), *substituted(self.cuts, values))

    def __repr__(self) -> str:
        return f"censored({self.original}, {', '.join(map(to_text, self.cuts))})"


class Binned(Recoded):
    step = "a rating has the mass between two cuts", _F(_CUT(_J + 1)) - _F(_CUT(_J)), _P(_J)

    def branches(self) -> list[Branch]:
        bins = enumerate(pairwise([-sp.oo, *self.cuts, sp.oo]))
        return [(Range(low, high, has_low=count == 0), sp.S(count)) for count, (low, high) in bins]

    def _trend_of_cuts(self, x: sp.Symbol) -> Iterable[Signs]:
        return (trend(-cut, x) for cut in self.cuts)

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        if len(self.cuts) >= most:
            return None
        steps = pairwise([sp.S.Zero, *(self.original.cdf(cut).expr for cut in self.cuts), sp.S.One])
        return {sp.S(rating): after - before for rating, (before, after) in enumerate(steps)}

    def rebuilt(self, values: Values) -> Distribution:
        return binned(self.original.substituted(values), substituted(self.cuts, values))

    def __repr__(self) -> str:
        return f"binned({self.original}, [{', '.join(map(to_text, self.cuts))}])"


@dataclass(frozen=True, repr=False)
class RoundedDown(Distribution):
    """The law of ⌊X⌋, with a bin for every whole number."""

    original: Distribution
    conditions: Conditions
    has_density = False

    def sources(self) -> tuple[Distribution, ...]:
        return (self.original,)

    @remembered
    def parts(self) -> Parts:
        parts = parts_of(self.original)
        atoms, runs = [(floor(value), mass) for value, mass in parts.atoms], list(parts.runs)
        for weight, law in parts.densities:
            for piece in law.pieces_with_tails():
                low, high = map(safe.release, (piece.low, piece.high))
                first, last = floor(low) + 1, -floor(-high) - 1
                # A bin that holds an end of the piece may be filled only in part.
                ends = [(low, high)] if is_below(last, first) else [(low, first), (last, high)]
                atoms += [(floor(a), weight * piece.mass(a, b)) for a, b in ends if is_below(a, b)]
                if is_below(first, last):
                    runs.append(_bins_of(piece, first, last, law).times(weight))
        return Parts(gathered(atoms), tuple(runs))

    def trend_in(self, x: sp.Symbol) -> Signs:
        return self.original.trend_in(x) | ZERO

    def rebuilt(self, values: Values) -> Distribution:
        return RoundedDown(law := self.original.substituted(values), law.conditions)

    def __repr__(self) -> str:
        return f"transform({self.original}, {shown(sp.floor(X), self.free_symbols)[0]})"


def _bins_of(piece: Piece, first: sp.Expr, last: sp.Expr, law: Continuous) -> Lattice:
    (cdf, next_cdf), (sf, next_sf) = (
        [piece.tail_at(k, upper) for k in (K, K + 1)] for upper in (False, True)
    )
    with between(K, first - sp.S.Half, last - sp.S.Half):
        # All three are equal. Each keeps its digits toward the ends that are infinite.
        mass = sf * next_cdf - next_sf * cdf
        if (first, last) != (-sp.oo, sp.oo):
            mass = tidy(next_cdf - cdf if first == -sp.oo else sf - next_sf)
    tails = piece.mass(first, K + 1), piece.mass(K + 1, last)
    centre = safe.release(law.threshold_at(sp.S.Half, upper=False))
    return Lattice.of(mass, first, last - 1, total=piece.mass(first, last), tails=tails, centre=centre)


def _recoded(kind: type[Recoded], law: Distribution, named_cuts: dict[str, object]) -> Distribution:
    read = {name: read_argument(cut, name, infinite=True) for name, cut in named_cuts.items()}
    conditions = merged(law.conditions, *(own for _, own in read.values()))
    for (name, (cut, _)), (next_name, (following, _)) in pairwise(read.items()):
        # Numbers may tie, as quantiles of data do. Ties of symbols would double the cases with each cut.
        width = gap(cut, following)
        in_order = Condition(width, POSITIVE if width.free_symbols else NONNEGATIVE)
        if not may_meet(in_order, Facts().given(conditions)):
            raise ParameterError(
                f"{name} must lie below {next_name}, but they are {to_text(cut)} and {to_text(following)}"
            )
        conditions = merged(conditions, [in_order])
    made = kind(law, tuple(cut for cut, _ in read.values()), conditions)
    return of_data(law, made.branches()) or made


def censored(law: Law, low: object = -sp.oo, high: object = sp.oo) -> Distribution:
    """The law when a value below `low` is recorded as `low`, and one above `high` as `high`: detection limits.

    >>> import rocsym as rs
    >>> censored(rs.Exponential(1), high=2).pdf(2).expr
    exp(-2)
    """
    return _recoded(Censored, require_one_marker(law, "censored"), {"low": low, "high": high})


def binned(law: Law, cuts: Collection[object]) -> Distribution:
    """The law of the number of cuts strictly below the marker: a rating from 0 to `len(cuts)`.

    >>> import rocsym as rs
    >>> binned(rs.Uniform(0, 10), [1, 5]).pdf(1).expr
    2/5
    """
    law = require_one_marker(law, "binned")
    if isinstance(cuts, str | set | frozenset | dict) or not isinstance(cuts, Collection):
        raise ParameterError(f"cuts must be a list of values in rising order, such as [4, 8], not {cuts!r}")
    if len(cuts) > MOST_CUTS:
        raise ParameterError(f"a rating scale may have {MOST_CUTS} cuts, and this one has {len(cuts):,}")
    return _recoded(Binned, law, {f"cuts[{place}]": cut for place, cut in enumerate(cuts)})
