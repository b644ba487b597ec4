"""Finitely many rational values with whole weights, held in arrays so that millions are cheap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
import sympy as sp
from flint import fmpq

from rocsym.distributions.decimals import shortest_decimals
from rocsym.distributions.limbs import Limbs
from rocsym.distributions.scores import Array, as_expr, as_fractions, as_multiples, compact


@dataclass(frozen=True, eq=False)
class Tally:
    """Distinct values in rising order, each with a positive whole count of `unit`s of weight."""

    values: Array
    held: Array | Limbs
    """The counts, as they were made."""
    unit: Fraction = Fraction(1)

    @classmethod
    def of(cls, values: Array, weights: Array | None = None) -> "Tally":
        """From exact arrays in any order. Some weight must be positive."""
        if weights is None:
            return cls(*np.unique(values, return_counts=True))
        kept = np.flatnonzero(weights)
        order = kept[np.argsort(values[kept])]
        counts, scale = as_multiples(weights[order])
        starts = np.flatnonzero(_is_new(ordered := values[order]))
        if len(starts) < len(order):
            counts = (
                counts.sums_from(starts) if isinstance(counts, Limbs) else np.add.reduceat(counts, starts)
            )
        return cls(ordered[starts], counts, Fraction(1, scale))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def counts(self) -> Array:
        return _integers(self.held)

    @cached_property
    def cumulative(self) -> Array:
        """The count before each value, and last the total."""
        return running(self.counts)

    @cached_property
    def total(self) -> int:
        return int(self.held.sum())

    def normalised(self) -> "Tally":
        return replace(self, unit=Fraction(1, self.total))

    def value(self, index: int) -> sp.Expr:
        return as_expr(self.values[index])

    def fractions(self, rows: Sequence[int]) -> list[fmpq]:
        """Many finite values at once."""
        values = self.values[list(rows)]
        if values.dtype != float:
            return [fmpq(each.numerator, each.denominator) for each in as_fractions(values)]
        digits, exponents = shortest_decimals(abs(values))
        powers = {exponent: fmpq(10) ** exponent for exponent in set(exponents.tolist())}
        signed = np.where(values < 0, -digits, digits).tolist()
        return [powers[exponent] * each for each, exponent in zip(signed, exponents.tolist(), strict=True)]

    def whole_rows(self, start: int, stop: int) -> list[int]:
        """Those of the rows at which the value is a whole number."""
        values = self.values[start:stop]
        if values.dtype == object:
            is_whole = np.array(
                [isinstance(each, Fraction) and each.denominator == 1 for each in values], bool
            )
        else:
            is_whole = np.isfinite(values) & (
                values == np.floor(values) if values.dtype.kind == "f" else True
            )
        return (start + np.flatnonzero(is_whole)).tolist()

    def only(self, rows: Sequence[int]) -> "Tally":
        return Tally(self.values[list(rows)], self.counts[list(rows)])

    def share(self, count: int) -> sp.Rational:
        return sp.Rational(int(count), self.total)

    def shares(self, counts: Array) -> Array:
        """Of many counts, in floating point."""
        return (counts / self.total).astype(float)

    def atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        return [(self.value(index), self.share(count)) for index, count in enumerate(self.counts)]

    def moved(self, scale: Fraction, shift: Fraction) -> "Tally":
        """With each value times a scale other than 0, plus a shift."""
        order = slice(None, None, 1 if scale > 0 else -1)
        if scale == -1 and shift == 0 and self.values.dtype == float:
            values = 0.0 - self.values
        else:
            values = as_fractions(self.values) * scale + shift
        return Tally(values[order], self.counts[order], self.unit)

    def recoded(self, runs: Sequence[tuple[slice, sp.Expr | None]]) -> "Tally":
        """These runs of rows alone, each with one new value, or with its own values for None."""
        columns = [self.values[rows] if new is None else _column_of(new) for rows, new in runs]
        counts = [
            self.counts[rows] if new is None else self.counts[rows].sum(keepdims=True) for rows, new in runs
        ]
        return replace(Tally.of(np.concatenate(_alike(columns)), np.concatenate(counts)), unit=self.unit)

    def size_biased(self) -> "Tally":
        """Each count times its value. The values are finite and not negative, and not all 0."""
        sizes, kept = as_multiples(self.values)[0], slice(int(self.value(0) == 0), None)
        products = sizes.times(self.counts) if isinstance(sizes, Limbs) else None
        if products is None:
            return Tally(self.values[kept], (compact(_integers(sizes), room=self.total) * self.counts)[kept])
        return Tally(self.values[kept], products[kept])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tally) or hash(self) != hash(other):
            return False
        _, first, second = aligned(self, other)
        return self is other or np.array_equal(first * other.total, second * self.total)

    def __hash__(self) -> int:
        return hash((len(self), self.value(0), self.value(len(self) // 2), self.share(self.held[:1].sum())))


def _column_of(number: sp.Expr) -> Array:
    """A float if one stands for the number, so that a column of floats stays one."""
    near = float(number)
    return np.array([near] if as_expr(near) == number else [Fraction(number.p, number.q)])


def _integers(counts: Array | Limbs) -> Array:
    return counts.integers() if isinstance(counts, Limbs) else counts


def running(counts: Array) -> Array:
    """The sums of the first 0, 1, 2, ... counts."""
    return np.concatenate([np.zeros(1, counts.dtype), np.cumsum(counts)])


def _is_new(ordered: Array) -> Array:
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])


def _alike(columns: list[Array]) -> list[Array]:
    """Columns of values in one type, so that they compare exactly."""
    return columns if len({column.dtype for column in columns}) == 1 else list(map(as_fractions, columns))


def aligned(first: Tally, second: Tally) -> tuple[Array, Array, Array]:
    """The values of both, with each one's counts in a type that holds a product of the two totals."""
    values = np.concatenate(_alike([first.values, second.values]))
    order = np.argsort(values, kind="stable")
    is_new = _is_new(ordered := values[order])
    places = np.empty_like(order)
    places[order] = np.cumsum(is_new) - 1
    distinct = ordered[is_new]
    counts = np.zeros((2, len(distinct)), np.int64 if first.total * second.total < 2**61 else object)
    counts[0, places[: len(first)]], counts[1, places[len(first) :]] = first.counts, second.counts
    return distinct, counts[0], counts[1]


def twice_the_wins(lower: Tally, higher: Tally) -> int | None:
    """Over all pairs of counts, 2 where the second has the higher value and 1 for a tie, if limbs can tell."""
    held = lower.held, higher.held
    if lower.values.dtype != higher.values.dtype or not any(isinstance(each, Limbs) for each in held):
        return None
    if any(not isinstance(each, Limbs) and each.dtype == object for each in held):
        return None
    first, second = (each if isinstance(each, Limbs) else Limbs.of_integers(each) for each in held)
    below = np.searchsorted(lower.values, higher.values)
    is_tied = lower.values[np.minimum(below, len(lower) - 1)] == higher.values
    before = first.running()
    return second.dot(before[below] + before[below + is_tied])


def extreme_tally(readings: Sequence[tuple[Tally, int]], upper: bool) -> Tally:
    """The maximum of so many draws from each tally, or the minimum if `upper`: differences of a product of tails."""
    columns = _alike([tally.values for tally, _ in readings])
    values = np.unique(np.concatenate(columns))
    product = np.ones(len(values) + 1, object)
    for column, (tally, copies) in zip(columns, readings, strict=True):
        below = tally.cumulative[np.append(0, np.searchsorted(column, values, "right"))].astype(object)
        product *= (tally.total - below if upper else below) ** copies
    kept = np.flatnonzero(counts := abs(np.diff(product)))
    return Tally(values[kept], compact(counts[kept])).normalised()


def binomial_tally(n: int, hits: int, misses: int) -> Tally:
    """The binomial law whose odds are hits to misses."""
    counts = np.array([math.comb(n, k) * hits**k * misses ** (n - k) for k in range(n + 1)], object)
    return Tally(np.flatnonzero(counts).astype(float), counts[counts != 0])
