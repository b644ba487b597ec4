"""Every solution of f(x) = target on an interval where f is smooth.

The interval is cut where f turns. On each run there is a solution just if the target lies between the limits of f at
its ends, and asking that makes it a condition on the target. Where the turning points cannot be found but all else is
a number, ball arithmetic counts the solutions on a finite interval. A search never shows that there are no more.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    briefly,
    decline,
    gap,
    is_below,
    is_zero,
    known,
    note,
)
from rocsym.algebra.inversion import undone
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.derivatives import derivative
from rocsym.calculus.monotone import Run, runs_by_slope, sign_runs, slope_of
from rocsym.calculus.trends import is_monotone, trend
from rocsym.errors import ConditionError, PrecisionError
from rocsym.numeric.cells import crossings, signs_at
from rocsym.special import SpecialFunction
from rocsym.symbolic.conditions import POSITIVE, ZERO, Signs
from rocsym.symbolic.discrete import Lookup
from rocsym.symbolic.implicit import Root, Solution, has_double_integral
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text

_NOT_ANALYTIC = (sp.Piecewise, sp.Min, sp.Max, sp.Abs, sp.floor, sp.ceiling, Lookup)
_OUTWARDS = (0, 1, -1, 2, -2, 4, -4, 8, -8, 10, -10, 12, -12, 16, -16, 32, -32)
_SURVEY = tuple(sp.Rational(n, 2) for n in (-20, -14, -10, *range(-8, 9), 10, 14, 20))
_LARGEST_SIMPLE_DENOMINATOR = 1000
_EFFORT = 4000
_BELL = dummy("E", "an exponential")

Found = list[sp.Expr | sp.Interval]
"""Solutions; an interval is a stretch on which the function is flat at the target."""


@dataclass(frozen=True)
class Equation:
    """`formula` = `target` for `x` strictly between `low` and `high`.

    Attributes:
        course: the trend, if the measure's definition tells it.
        limit: gives that of the formula at an end of a run, from above (1) or below (-1); or declines.
        is_solved_by: whether exact arithmetic shows that a number is a solution.
    """

    formula: sp.Expr
    x: sp.Symbol
    target: sp.Expr
    low: sp.Expr
    high: sp.Expr
    course: Signs
    limit: Callable[[sp.Expr, sp.Expr, int], sp.Expr]
    is_solved_by: Callable[[sp.Expr], bool]

    @property
    def _has_numbers_only(self) -> bool:
        return sp.Tuple(self.formula, self.target, self.low, self.high).free_symbols <= {self.x}

    def solutions(self) -> Found:
        with briefly(_EFFORT):
            runs = attempt(self._runs)
        if runs is None:
            return self._by_cells()
        found: Found = []
        for run in runs:
            found += self._on(run)
            if run is not runs[-1] and is_zero(gap(self.target, self.limit(self.formula, run.high, -1))):
                found.append(run.high)
        return found

    def _runs(self) -> list[Run]:
        formula, x, low, high = self.formula, self.x, self.low, self.high
        if x not in formula.free_symbols:
            return [Run(low, high, 0)]
        with between(x, low, high):
            course = self.course if is_monotone(self.course) else trend(formula, x)
        if is_monotone(course):
            return [Run(low, high, sum(course))]
        slope = slope_of(formula, x)
        if slope.has(sp.Derivative, sp.Integral, sp.Sum, Root):
            decline()
        with between(x, low, high):
            neater = safe.hold_awkward(tidy(_with_one_exponential(slope)))
        return (
            attempt(sign_runs, slope, x, low, high, False)
            or attempt(sign_runs, neater, x, low, high, False)
            or attempt(runs_by_slope, slope, x, low, high)
            or sign_runs(slope, x, low, high)
        )

    def _on(self, run: Run) -> Found:
        with briefly():
            ends = [attempt(self.limit, self.formula, *each) for each in ((run.low, 1), (run.high, -1))]
        if run.sign == 0 or (None not in ends and known(gap(*ends), ZERO)):
            level = next((end for end in ends if end is not None), None)
            level = decline("its constant value was not found") if level is None else level
            return [sp.Interval.open(run.low, run.high)] if is_zero(gap(level, self.target)) else []
        least, most = ends[:: run.sign]
        # An analytic function that never falls rises throughout. Any other may rest at its limit.
        if self.formula.has(*_NOT_ANALYTIC) and any(
            is_zero(gap(end, self.target)) for end in ends if end is not None
        ):
            raise ConditionError(
                "the target must lie strictly between the extreme values, which a whole stretch may have"
            )
        if not all(
            is_below(*pair) for pair in ((least, self.target), (self.target, most)) if None not in pair
        ):
            return []
        if None in ends and self._has_numbers_only:
            bracket(run, self._side_at)
        elif None in ends and (run.low, run.high) != (self.low, self.high):
            decline("its limits at the ends of its runs were not found")
        way = (
            "rises" if run.sign > 0 else "falls",
            *(() if None in ends else (" from ", ends[0], " to ", ends[1])),
        )
        words = saying(
            "as {} goes from {} to {}, the left side {}, so it meets the target once",
            self.x,
            run.low,
            run.high,
            way,
        )
        return [note("one crossing", self._solution(run), sentence=words)]

    def _solution(self, run: Run) -> sp.Expr:
        with between(self.x, run.low, run.high):
            closed = attempt(undone, self.formula, self.x, self.target)
        if closed is not None:
            return closed
        root = Solution(run.sign * (self.formula - self.target), self.x, run.low, run.high)
        return (
            next(filter(self.is_solved_by, self._simple_guesses(root)), root)
            if self._has_numbers_only
            else root
        )

    def _simple_guesses(self, root: Solution) -> Iterator[sp.Expr]:
        """Fractions that no quick evaluation tells from the root. No digits would settle a root of exactly 0."""
        guesses = [sp.S.Zero, sp.S.One]
        if not self.formula.has(sp.Integral, sp.Sum, Lookup, SpecialFunction):
            with suppress(PrecisionError):
                guesses = [
                    numeric.approximate(safe.release(root)).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
                ]
        low, high = root.args[2:]
        inside = [
            each for each in guesses if known(gap(low, each), POSITIVE) and known(gap(each, high), POSITIVE)
        ]
        sides = signs_at(safe.release(root.args[0]), self.x, inside)
        return (each for each, side in zip(inside, sides, strict=True) if not side)

    def _side_at(self, point: sp.Expr) -> int:
        return next(signs_at(safe.release(self.formula - self.target), self.x, [point]))

    def _by_cells(self) -> Found:
        x, low, high = self.x, safe.release(self.low), safe.release(self.high)
        if sp.Tuple(self.formula, low, high).free_symbols - {x}:
            decline("it is not known where it rises and where it falls; give numbers for the other symbols")
        if has_double_integral(self.formula):
            decline("ball arithmetic cannot count the solutions of a double integral")
        if low.is_infinite or high.is_infinite:
            decline(self._survey())
        try:
            with between(x, self.low, self.high):
                slope = safe.release(derivative(self.formula, x, ()))
            if not self._has_numbers_only:
                crossings(slope, None, x, low, high)
                (side,) = signs_at(slope, x, [(low + high) / 2])
                return self._on(Run(self.low, self.high, side)) if side else decline()
            zeros = [end for end in (low, high) if self.is_solved_by(end)]
            found = crossings(safe.release(self.formula - self.target), slope, x, low, high, zeros)
        except (Declined, ConditionError, PrecisionError) as error:
            is_narrow = known(abs(low + high) - 4 * (high - low), POSITIVE)
            why = str(error) or "the sign of its slope was not found"
            decline(f"its solutions could not be counted ({why})" if is_narrow else self._survey())
        if len(found) == 1:
            return [self._solution(Run(self.low, self.high, found[0][2]))]
        return [Solution(side * (self.formula - self.target), x, left, right) for left, right, side in found]

    def _survey(self) -> str:
        """What a search finds, and how to go on."""
        unknown = f"it was not shown to rise or fall throughout {describe_range(self.low, self.high)}"
        if not self._has_numbers_only:
            return f"{unknown}; give a number as the target, or a finite range as between=(low, high)"
        points = (_point(position, self.low, self.high) for position in _SURVEY)
        seen = [(point, side) for point in points if (side := self._side_at(point))]
        cells = [(left, right) for (left, first), (right, last) in pairwise(seen) if first != last]
        if not cells:
            return (
                f"{unknown}, and a search found no solution there; give a finite range as between=(low, high)"
            )
        ranges = " or ".join(f"between=({_about(left)}, {_about(right)})" for left, right in cells)
        count = "once" if len(cells) == 1 else f"{len(cells)} times"
        return (
            f"{unknown}. A search saw it pass the target {count}, and may have missed more; ask with {ranges}"
        )


def bracket(run: Run, side_at: Callable[[sp.Expr], int]) -> tuple[sp.Expr, sp.Expr]:
    """Where a limit is not known, two points must show that the target lies between their values."""
    seen: dict[int, sp.Expr] = {}
    for position in _OUTWARDS:
        if position * run.sign * sum(seen) <= 0 and (side := side_at(point := _point(position, *run[:2]))):
            seen[side] = point
        if len(seen) == 2:
            return seen[-run.sign], seen[run.sign]
    words = {1: "above", -1: "below"}
    where = "".join(f", and it is still {words[side]} the target at {_about(seen[side])}" for side in seen)
    decline(f"its limit at an end of the range is not known{where}; try another target or range")


def _with_one_exponential(slope: sp.Expr) -> sp.Expr:
    """Two densities are equal at a best cut-off, so their terms cancel once both are written in one exponential."""
    first, *others = sorted(slope.atoms(sp.exp), key=sp.default_sort_key) or [None]
    ratios = {each: factored(safe.release(each.args[0] - first.args[0])) for each in others}
    related = {
        each: _BELL * tidy(safe.exp(log)) for each, log in ratios.items() if size(log) < size(each) / 2
    }
    return factored(slope.xreplace({**related, first: _BELL})).xreplace({_BELL: first}) if related else slope


def _point(position: sp.Expr | int, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """A point of the interval for each real position. It nears a finite end as 2 to the position does 0."""
    scale = sp.Rational(f"{2 ** float(position):.2g}")
    if low.is_infinite and high.is_infinite:
        return sp.sign(position) * (max(scale, 1 / scale) - 1) + sp.Rational(1, 100)
    if low.is_infinite or high.is_infinite:
        return safe.release(low + scale if high.is_infinite else high - 1 / scale)
    return safe.release((low + high * scale) / (1 + scale))


def _about(number: sp.Expr) -> str:
    return f"{float(numeric.approximate(safe.release(number))):.4g}"


def describe_range(low: sp.Expr, high: sp.Expr) -> str:
    return f"({describe_value(low)}, {describe_value(high)})"


def describe_value(value: sp.Expr) -> str:
    """For a message: a short formula as it is, and any other number by its first digits."""
    text = to_text(value := safe.release(value))
    if len(text) > 12 and not value.free_symbols:
        try:
            return f"about {_about(value)}"
        except PrecisionError:
            return "a number whose digits were not found"
    return text if len(text) < 60 and "\n" not in text else "a long formula"
