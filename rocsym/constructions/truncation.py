"""The part of a law within a range, and the law given that the marker lies there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import assume, between, is_below, known, note, only_case, remembered
from rocsym.algebra.substitution import Values, pieces_of
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.monotone import slope_of
from rocsym.calculus.trends import is_monotone, trend
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.lattice import Lattice, floor
from rocsym.distributions.parts import MappedLattice, Parts
from rocsym.distributions.pieces import Piece, overlaps
from rocsym.distributions.sample import Listed
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.ratios.stretches import log_density
from rocsym.result import read_argument
from rocsym.result.assembly import conditions_for
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, REAL, ZERO, Conditions, Signs, merged
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text


class Range(NamedTuple):
    """An interval, and whether each end belongs to it."""

    low: sp.Expr
    high: sp.Expr
    has_low: bool = True
    has_high: bool = True

    def rows(self, parts: Parts) -> slice:
        """The single atoms that lie in it."""
        ends = (self.low, not self.has_low), (self.high, self.has_high)
        return slice(*(parts.place(end) + (is_past and parts.single(end) != 0) for end, is_past in ends))

    def of(self, parts: Parts, conditions: Conditions) -> Parts:
        """The parts that lie in it, with the masses that they have in the whole law."""
        span = self._replace(low=pieces_of(self.low, {}), high=pieces_of(self.high, {}))
        runs, mapped = (
            filter(None, map(span._of_run, parts.runs)),
            filter(None, map(span._of_mapped, parts.mapped)),
        )
        kept = []
        for weight, law in parts.densities:
            if mass := _mass(_pieces_within(law, self.low, self.high)):
                inside = law if mass == 1 else _Part(law, self.low, self.high, conditions)
                kept.append((weight * safe.release(mass), inside))
        return Parts(tuple(parts.atoms[span.rows(parts)]), tuple(runs), tuple(kept), tuple(mapped))

    def _of_run(self, run: Lattice) -> Lattice | None:
        low = self.low if self.has_low or is_below(self.low, run.low) else floor(self.low) + 1
        high = self.high if self.has_high or is_below(run.high, self.high) else -floor(-self.high) - 1
        return run.within(low, high)

    def _of_mapped(self, lattice: MappedLattice) -> MappedLattice | None:
        ends = ((self.low, not self.has_low), (self.high, self.has_high))[:: lattice.trend]
        start, stop = (lattice.first_at(end, past=is_past == (lattice.trend > 0)) for end, is_past in ends)
        run = lattice.run.within(start, stop - 1)
        return replace(lattice, run=run) if run else None


Branch = tuple[Range, sp.Expr]
"""A range, and what is recorded there: a formula in `X`."""


def of_data(law: Distribution, branches: Sequence[Branch]) -> Listed | None:
    """A sample stays a sample, however long, if fractions are recorded on the branches."""
    if (
        not isinstance(law, Listed)
        or not law.tally
        or any(sp.Tuple(*span[:2]).free_symbols for span, _ in branches)
    ):
        return None
    found = only_case(lambda: [(span.rows(law.parts()), value) for span, value in branches])
    runs = [(rows, None if value == X else value) for rows, value in found if rows.start < rows.stop]
    is_plain = all(value is None or value.is_Number for _, value in runs)
    return law.of_tally(law.tally.recoded(runs)) if runs and is_plain else None


def total(parts: Parts) -> sp.Expr:
    """The mass of some parts of a law."""
    masses = *(mass for _, mass in parts.atoms), *(weight for weight, _ in parts.densities)
    return sp.Add(*masses, *(run.total for run in (*parts.runs, *(each.run for each in parts.mapped))))


def _pieces_within(law: Continuous, low: sp.Expr, high: sp.Expr) -> list[Piece]:
    low, high = (safe.hold_awkward(pieces_of(end, {})) for end in (low, high))
    found = overlaps(law.pieces_with_tails(), low, high) if is_below(low, high) else []
    return [piece.between(left, right) for left, right, piece in found if piece.density != 0]


def _is_upper(pieces: list[Piece]) -> bool:
    """Whether upper tails measure them. Far out, the difference of two small tails keeps its digits."""
    return pieces[-1].above == 0 or known(pieces[0].below - sp.S.Half, NONNEGATIVE)


def _tail_at(piece: Piece, end: sp.Expr, upper: bool) -> sp.Expr:
    """By its formula, which keeps the digits of a small tail, unless that is singular at this end."""
    value = safe.replace(piece.tail(upper), {X: end})
    return piece.tail_at(end, upper) if value.has(sp.nan, sp.zoo) else value


def _mass(pieces: list[Piece]) -> sp.Expr:
    if not pieces:
        return sp.S.Zero
    first, last = pieces[0], pieces[-1]
    if _is_upper(pieces):
        mass = (1 if first.below == 0 else _tail_at(first, first.low, upper=True)) - last.above
    else:
        mass = _tail_at(last, last.high, upper=False) - first.below
    assume(mass := safe.hold_awkward(tidy(mass)), POSITIVE)
    return mass


@dataclass(frozen=True, repr=False)
class Truncated(Distribution):
    original: Distribution
    low: sp.Expr
    high: sp.Expr
    conditions: Conditions

    def sources(self) -> tuple[Distribution, ...]:
        return (self.original,)

    @remembered
    def parts(self) -> Parts:
        kept = Range(self.low, self.high).of(self.original.parts(), self.conditions)
        return Parts.mixed([(1 / self._noted(total(kept)), kept)])

    def _noted(self, chance: sp.Expr) -> sp.Expr:
        if chance == 0:
            low, high = map(to_text, (self.low, self.high))
            raise ConditionError(
                f"{self.original} has no mass from {low} to {high}, so nothing is left of it"
            )
        words = "truncating {} divides its density or its masses by the chance of the range"
        return note("truncation", chance, dummy("Z"), sentence=saying(words, self.original))

    def trend_in(self, x: sp.Symbol) -> Signs:
        """A law moves up with either end. Truncation keeps the likelihood-ratio order, but not the stochastic one."""
        found = ZERO | trend(self.low, x) | trend(self.high, x) | _ratio_order(self.original, x)
        return found if is_monotone(found) else super().trend_in(x)

    def draws(self, drawing: Drawing) -> Array:
        is_plain = not (self.has_atoms or self.free_symbols)
        found = drawing.within(self.original, (self.low, self.high)) if is_plain else None
        return super().draws(drawing) if found is None else found

    def rebuilt(self, values: Values) -> Distribution:
        return truncated(*substituted((self.original, self.low, self.high), values))

    def __repr__(self) -> str:
        return f"truncated({self.original}, {to_text(self.low)}, {to_text(self.high)})"


def _ratio_order(law: Distribution, x: sp.Symbol) -> Signs:
    """The trend in x of the slope of the log density, or of the ratio of neighbouring masses."""
    if x not in law.free_symbols:
        return ZERO
    parts = law.parts()
    pieces = [piece for _, each in parts.densities for piece in each.pieces()]
    if parts.atoms or parts.mapped or len(pieces) + len(parts.runs) != 1:
        return REAL
    (part,) = pieces or parts.runs
    with between(X, part.low - (0 if pieces else sp.S.Half), part.high):
        inside = trend(slope_of(log_density(part), X) if isinstance(part, Piece) else part.step(X), x)
    return inside | trend(part.low, x) | trend(part.high, x)


class TruncatedDensity(Continuous, Truncated):
    original: Continuous

    @remembered
    def pieces(self) -> list[Piece]:
        pieces = _pieces_within(self.original, self.low, self.high)
        if (mass := self._noted(_mass(pieces))) == 1:
            return pieces
        upper = _is_upper(pieces)
        outside = pieces[-1].above if upper else pieces[0].below

        def tails(whole: sp.Expr) -> tuple[sp.Expr, ...]:
            return ((whole - outside) / mass, (mass + outside - whole) / mass)[:: -1 if upper else 1]

        kept = []
        for piece in pieces:
            cdf, sf = tails(piece.tail(upper))
            below = sp.S.Zero if piece is pieces[0] else tails(_tail_at(piece, piece.low, upper))[0]
            above = sp.S.Zero if piece is pieces[-1] else tails(_tail_at(piece, piece.high, upper))[1]
            kept.append(Piece(piece.low, piece.high, piece.density / mass, cdf, sf, below, above))
        return kept

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        # Those of a mixture show components that the quantiles pass over.
        theirs = self.original.landmarks(masses)
        inside = (each for each in theirs if is_below(self.low, each) and is_below(each, self.high))
        return [*super().landmarks(masses), *inside]


class _Part(TruncatedDensity):
    """The density of a law within a range. The construction that takes it records its own step."""

    def _noted(self, chance: sp.Expr) -> sp.Expr:
        return chance


def require_one_marker(law: object, name: str) -> Distribution:
    if not isinstance(law := require_law(law, "the law"), Distribution):
        raise ParameterError(f"{name} needs the law of one marker, not {law}")
    return law


def truncated(law: Law, low: object = -sp.oo, high: object = sp.oo) -> Distribution:
    """The law given that low ≤ X ≤ high. Values outside are never seen; `censored` moves them to the ends.

    >>> import rocsym as rs
    >>> truncated(rs.Exponential(1), 2).sf(3).expr
    exp(-1)
    """
    law = require_one_marker(law, "truncated")
    (low, first), (high, second) = (
        read_argument(*end, infinite=True) for end in ((low, "low"), (high, "high"))
    )
    made = (Truncated if law.has_atoms else TruncatedDensity)(
        law, low, high, merged(law.conditions, first, second)
    )
    if sample := of_data(law, [(Range(low, high), X)]):
        return sample
    check = made.pieces if isinstance(made, Continuous) else made.parts
    return replace(made, conditions=conditions_for(check, made.conditions))
