"""Solve a result for a symbol: one solution, with a proof that there is no other, or an error that lists them.

The conditions and the cases of the formula cut the symbol's range into points and smooth parts, and the solutions on
all of them are counted. A case of the other symbols with none, or with several, is left out by a condition.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    answers,
    attempt,
    between,
    decline,
    gap,
    in_order,
    is_below,
    is_zero,
    known,
    note,
)
from rocsym.algebra.continuity import breaks
from rocsym.algebra.limits import limit_at
from rocsym.algebra.piecewise import essential
from rocsym.algebra.powers import in_exponentials
from rocsym.algebra.series import STEP
from rocsym.algebra.substitution import Singular, holds, put, resolve, substitute_conditions
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.equations import Equation, Found, describe_range, describe_value
from rocsym.calculus.limits import limit_of
from rocsym.calculus.monotone import Run
from rocsym.calculus.smooth_parts import smooth_parts
from rocsym.calculus.trends import Trend, is_monotone
from rocsym.errors import ConditionError, DerivationError, ParameterError, PrecisionError
from rocsym.numeric import evaluate
from rocsym.result.assembly import Formula, by_cases, with_free_names
from rocsym.result.bracketing import narrowed
from rocsym.result.limits import singular_edges
from rocsym.symbolic.conditions import (
    POSITIVE,
    REAL,
    ZERO,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    Equal,
    merged,
)
from rocsym.symbolic.convolved import Convolved, Rising
from rocsym.symbolic.discrete import LongSum, Lookup, Summand
from rocsym.symbolic.implicit import Bracketed, Root, Solution, has_double_integral
from rocsym.symbolic.text import to_text

_MOST_CASES, _MOST_SHOWN, _LONG = 300, 4, 100
_STEPS = (sp.floor, sp.ceiling, sp.sign, sp.Heaviside, sp.Piecewise)
_MAY_JUMP = (*_STEPS, sp.Abs, sp.Min, sp.Max, Root, sp.Sum, LongSum, Lookup)
"""Without these, a monotone formula has no jump and no flat stretch, and its poles are removable."""


def solved(result: Any, symbol: sp.Symbol, target: Any, low: Any, high: Any) -> Formula:
    """The one value of the symbol, from `low` to `high`, at which the result has the target's value."""
    x = dummy(symbol.name, "the unknown")
    ordered = Condition(
        gap(low.expr, high.expr), POSITIVE, reason="between must be (low, high) with low < high"
    )
    everything = merged(result.conditions, target.conditions, low.conditions, high.conditions, [ordered])
    own = [each for each in everything if symbol in each.free_symbols]
    domain = sorted((_as_boolean(each, {symbol: x}) for each in own), key=sp.count_ops)
    others = [each for each in everything if each not in own]
    others += [Condition(each, REAL) for condition in own for each in condition.free_symbols - {symbol}]
    why = "on the edge the formula is only a limit, so put that value in before solving"
    edges = singular_edges(result.expr, merged(others))
    others = [*(Condition(each.expr, each.signs - ZERO, reason=why) for each, _ in edges), *others]
    problem = _Problem(result, symbol, x, target.expr, low.expr, high.expr, domain)
    try:
        formula = by_cases(problem.solution, merged(others), focus=target.expr, most=_MOST_CASES)
    except (Declined, DerivationError) as declined:
        raise DerivationError(
            f"could not solve for {symbol}, since {str(declined) or 'no rule applies'}. With numbers for all else, "
            "scipy.optimize.brentq on to_function() may find a solution, though not whether it is the only one"
        ) from None
    if problem.several and not problem.open_cases:
        raise problem.several[0]  # one solution for a few special targets is no answer
    expr = with_free_names(formula.expr, formula.conditions, {})
    later = [replace(each, signs=REAL) for each in own if isinstance(each, Condition) and each.integer]
    later += [each for each in own if not isinstance(each, Condition | AnyOf)]  # type: ignore[misc]
    left = [_at(each, {symbol: expr}) for each in later]
    left += [_at(each, {x: expr}) for each in problem.unchecked if expr.has(Solution)]
    return formula._replace(expr=expr, conditions=essential(merged(formula.conditions, *left)))


def _at(condition: AnyCondition, solution: dict[sp.Symbol, sp.Expr]) -> Conditions:
    """What else the solution must meet, such as being whole."""
    try:
        return substitute_conditions((condition,), solution)
    except (ConditionError, PrecisionError):
        ((symbol, value),) = solution.items()
        why = condition.reason if isinstance(condition, Equal) else f"the condition is {condition}"
        raise ConditionError(
            f"the target is passed where {symbol.name} is {describe_value(value)}, but {why}; try values near it"
        ) from None


def _as_boolean(condition: AnyCondition, renamed: dict[sp.Symbol, sp.Symbol]) -> sp.Basic:
    """What the condition says of signs."""
    if isinstance(condition, AnyOf):
        return safe.connect(sp.Or, [_as_boolean(each, renamed) for each in condition.options])
    if not isinstance(condition, Condition):
        return sp.true
    return replace(condition, expr=safe.replace(condition.expr, renamed)).relation()


@dataclass
class _Problem:
    """`x` stands for the symbol, without its assumptions. The lists gather what the cases came to."""

    result: Any
    symbol: sp.Symbol
    x: sp.Symbol
    target: sp.Expr
    low: sp.Expr
    high: sp.Expr
    domain: list[sp.Basic]
    several: list[ConditionError] = field(default_factory=list)
    open_cases: list[sp.Expr] = field(default_factory=list)
    unchecked: list[Equal] = field(default_factory=list)

    def solution(self) -> sp.Expr:
        """In the current case."""
        target, formula = safe.hold_awkward(self.target), in_exponentials(self.result.expr)
        if self.symbol in target.free_symbols:
            formula, target = formula - target, sp.S.Zero
        formula, target = safe.replace(formula, {self.symbol: self.x}), _value(target)
        points, intervals = self._range()
        is_costly = len(intervals) == 1 and has_double_integral(formula)
        if is_costly and (root := self._in_doubles(formula - target, *intervals[0])) is not None:
            return root
        found: Found = []
        for low, high in intervals:
            more, inside = self._between(formula, target, low, high)
            points, found = points + more, found + inside
        flat = [each for each in found if isinstance(each, sp.Interval)]
        found += [point for point in in_order(points) if not flat and self._solves(point)]
        if len(found) == 1 and not flat:
            self.open_cases += [found[0]] * all(
                0 not in each.signs or len(each.signs) > 1 for each in answers()
            )
            return found[0]
        error = ConditionError(self._complaint(found, formula, intervals))
        self.several += [error] * bool(found)
        raise error

    def _in_doubles(self, excess: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr | None:
        """The root of a double integral that the measure's definition shows to be monotone."""
        if self.result.symbols != {self.symbol} or sp.Tuple(self.target, low, high).free_symbols:
            return None
        side, target = sum(self._course(low, high).signs), float(evaluate(self.target, 17).number)
        if not side or not (run := narrowed(self.result, target, Run(low, high, side))):
            return None
        exact = (at for at in (sp.S.Zero, sp.S.One) if run.low < at < run.high and self._plainly_solves(at))
        root = next(exact, Bracketed(side * excess, self.x, run.low, run.high))
        return note("the laws move one way with the unknown, so the target is passed once", root)

    def _range(self) -> tuple[list[sp.Expr], list[tuple[sp.Expr, sp.Expr]]]:
        """The open intervals on which the conditions hold, and the points where they may."""
        intervals = [(_value(safe.hold_awkward(self.low)), _value(safe.hold_awkward(self.high)))]
        if not is_below(*intervals[0]):
            raise ParameterError("between must be a range (low, high) with low < high")
        points = list(intervals[0])
        for condition in self.domain:
            marker = sp.Piecewise((1, condition), (0, True), evaluate=False)
            parts = [part for each in intervals for part in smooth_parts(marker, self.x, *each)]
            intervals = [(low, high) for low, high, is_met in parts if is_met]
            points += [end for part in parts for end in part[:2]]
        return [point for point in points if not point.is_infinite], intervals

    def _between(
        self, formula: sp.Expr, target: sp.Expr, low: sp.Expr, high: sp.Expr
    ) -> tuple[list[sp.Expr], Found]:
        """The points at which the formula changes, and the solutions between them."""
        course = self._course(low, high)
        try:
            parts = smooth_parts(formula, self.x, low, high, by_intervals=not is_monotone(course.signs))
            for left, right, part in parts:
                _require_continuous(part, self.x, left, right)
        except (Declined, DerivationError):
            if not is_monotone(course.signs):
                raise
            parts = [(low, high, self._evaluable(formula, sum(course.signs)))]
            if not course.is_continuous and formula.has(*_MAY_JUMP):
                self.unchecked.append(Equal(parts[0][2], target, reason="it may jump there, or be flat"))
        first, *others = {part for _, _, part in parts}
        if is_monotone(course.signs) and not (others or first.has(*_MAY_JUMP)) and size(first) > _LONG:
            parts = [(low, high, first)]  # its limits at the poles would be too much work
        found: Found = []
        for left, right, part in parts:
            own = course if is_monotone(course.signs) else self._course(left, right)
            found += Equation(
                part, self.x, target, left, right, own.signs, self._limit, self._plainly_solves
            ).solutions()
        return [part[0] for part in parts[1:]], found

    def _evaluable(self, formula: sp.Expr, side: int) -> sp.Expr:
        """A table, or a sum with no bound on its rest, has digits only by a derivation at each value."""
        is_bounded = all(isinstance(each.function, Summand) for each in formula.atoms(sp.Sum))
        if (is_bounded and not formula.has(Lookup)) or self.result.symbols != {self.symbol}:
            return formula
        name = "the result" if side > 0 else "minus the result"
        return side * Lookup(Rising(name, _signed_value, self.result, self.symbol, side), self.x)

    def _course(self, low: sp.Expr, high: sp.Expr) -> Trend:
        if self.result.recipe is None or self.symbol in self.target.free_symbols:
            return Trend()
        with between(self.x, low, high):
            return attempt(self.result.recipe.substituted({self.symbol: self.x}).trend_in, self.x) or Trend()

    def _limit(self, formula: sp.Expr, end: sp.Expr, side: int) -> sp.Expr:
        move = sp.sign(end) / STEP if end.is_infinite else end + side * STEP
        return self._estimated(safe.hold_awkward(tidy(limit_of(safe.replace(formula, {self.x: move})))))

    def _estimated(self, value: sp.Expr) -> sp.Expr:
        """A numerical convolution has no proved sign, so a number as far from the target stands in for it."""
        if not value.has(Convolved) or (value - self.target).free_symbols:
            return value
        return self.target + sp.Rational(evaluate(safe.release(value) - self.target, 2).number)

    def _solves(self, point: sp.Expr) -> bool:
        with suppress(Singular):
            if all(holds(condition, {self.x: point}) for condition in self.domain):
                at = {self.symbol: point}
                value = self._value_at(at)
                return value is not None and is_zero(gap(resolve(self.target, at), self._estimated(value)))
        return False

    def _plainly_solves(self, point: sp.Expr) -> bool:
        value = self._value_at({self.symbol: point})
        return value is not None and known(tidy(value - put(self.target, {self.symbol: point})), ZERO)

    def _value_at(self, at: dict[sp.Symbol, sp.Expr]) -> sp.Expr | None:
        try:
            if self.result.expr.has(sp.Integral, sp.Sum, Root):  # the rules may get further there
                return _value(self.result.substituted({self.symbol: safe.release(at[self.symbol])}).expr)
            with suppress(Singular):
                return resolve(safe.hold_awkward(self.result.expr), at)
            return limit_at(safe.hold_awkward(self.result.expr), at, self.result.conditions)
        except DerivationError:
            raise
        except ConditionError:
            return None

    def _complaint(self, found: Found, formula: sp.Expr, intervals: list[tuple[sp.Expr, sp.Expr]]) -> str:
        name = to_text(self.symbol)
        if not found:
            where = " or ".join(describe_range(*each) for each in intervals)
            has_numbers = sp.Tuple(formula, self.target, *sum(intervals, ())).free_symbols <= {
                self.x,
                self.symbol,
            }
            details = (
                f" in {where} gives {describe_value(self.target)}" if has_numbers and where else " gives it"
            )
            return f"no value of {name}{details}" + "; try another target or range" * has_numbers
        if self.target.free_symbols - {self.symbol} or formula.free_symbols - {self.x}:
            return f"several values of {name} give it; choose one with between=(low, high)"
        shown = [
            f"all of {describe_range(*each.args[:2])}"
            if isinstance(each, sp.Interval)
            else describe_value(each)
            for each in found[:_MOST_SHOWN]
        ]
        listed = ", ".join(shown + ["..."] * (len(found) > _MOST_SHOWN))
        return f"several values of {name} give it: {listed}; choose one with between=(low, high)"


def _signed_value(result: Any, symbol: sp.Symbol, side: int, point: sp.Expr) -> sp.Expr:
    return side * result.substituted({symbol: point}).expr


def _value(expr: sp.Expr) -> sp.Expr:
    try:
        return resolve(expr, {})
    except Singular:
        raise ConditionError("the target or the range is undefined there") from None


def _require_continuous(formula: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> None:
    """An integral smooths out the jumps of its integrand. A sum and a root do not."""
    with between(x, low, high):
        for node in _outside_integrals(formula, x):
            is_own = node.free_symbols <= formula.free_symbols and not isinstance(node, sp.Sum | Summand)
            if isinstance(node, (*_STEPS, Lookup)) or (is_own and breaks(node) is None):
                decline(f"the jumps of {describe_value(node)} could not be listed")


def _outside_integrals(node: sp.Basic, x: sp.Symbol) -> Iterator[sp.Expr]:
    if x in node.free_symbols and not isinstance(node, sp.Integral):
        if isinstance(node, sp.Expr):
            yield node
        for arg in node.args[: 1 if isinstance(node, Summand) else None]:
            yield from _outside_integrals(arg, x)
