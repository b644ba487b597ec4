"""Limits and series of a result in one symbol, from within its conditions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import zip_longest
from math import factorial
from numbers import Integral
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, answers, attempt, decline, known
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.expansions import small
from rocsym.algebra.facts import Facts
from rocsym.algebra.series import STEP, NoPowerSeries, vanishes
from rocsym.algebra.substitution import Singular, Values, put, resolve, substitute_conditions
from rocsym.algebra.tidy import tidy
from rocsym.calculus.limits import limit_of, series_of, sign_of
from rocsym.errors import ConditionError, DerivationError, ParameterError, RocsymError
from rocsym.result.arguments import namesakes, read_argument, read_orders
from rocsym.result.assembly import Formula, by_cases
from rocsym.result.checks import Check, CheckedBy, nearby
from rocsym.result.combination import named_steps
from rocsym.result.recipe import Recipe
from rocsym.result.units import unit_at
from rocsym.symbolic.conditions import (
    NONNEGATIVE,
    NONPOSITIVE,
    REAL,
    ZERO,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    Property,
    merged,
)
from rocsym.symbolic.inputs import refuse_rest
from rocsym.symbolic.steps import DEFINITION, RESULT, Step, saying
from rocsym.symbolic.text import to_text

_SIDES: dict[object, tuple[int, ...]] = {
    **dict.fromkeys((None, "+-"), (1, -1)),
    **dict.fromkeys(("+", "right", "above", 1), (1,)),
    **dict.fromkeys(("-", "left", "below", -1), (-1,)),
}
_FROM = {1: "from above", -1: "from below"}
_CLOSED = (NONNEGATIVE, NONPOSITIVE)
_HIGHEST_ORDER = 12

Question = Callable[[dict[int, sp.Expr]], sp.Expr]


class _Coefficients(sp.Function):
    """The lowest power of a series, and its coefficients from there on. So each is tidied by itself."""


@dataclass(frozen=True)
class _Point:
    """Where the `symbol` of a `result` goes, and the `sides` from which it may come."""

    result: Any
    symbol: sp.Symbol
    place: sp.Expr
    sides: tuple[int, ...]
    conditions: Conditions
    """Those of the place, and those on the other symbols."""
    order: int = 0
    """That of the series, if one is wanted."""

    def __str__(self) -> str:
        return f"{to_text(self.symbol)} → {to_text(self.place)}"

    def derive(self, task: str, value: Question) -> Formula:
        """The value in every case, from the formula a small step away on each side that the conditions allow.

        A formula may hold only as a limit at an edge of another symbol, as Φ(Φ⁻¹(q) + m) does at q = 0. Two limits
        need not commute, so there the other symbol gets its value first.
        """
        edges = singular_edges(self.result.expr, self.conditions)
        interior = tuple(replace(each, signs=each.signs - ZERO) for each, _ in edges)
        formula = self._inside(task, value, interior)
        for (edge, there), strict in zip(edges, interior, strict=True):
            try:
                on_edge = _read_point(
                    self.result.substituted(there), self.symbol, put(self.place, there), None
                )
                own = replace(on_edge, sides=self.sides, order=self.order).derive(task, value)
            except ConditionError:
                own = None
            if own is None or not set(own.conditions) <= set(
                substitute_conditions(formula.conditions, there)
            ):
                formula = formula._replace(conditions=merged(formula.conditions, [strict]))
            elif not self._continues(formula, there, own.expr):
                pieces = formula.expr.args if formula.expr.is_Piecewise else [(formula.expr, True)]
                first = (own.expr, Condition(edge.expr, ZERO).relation())
                formula = formula._replace(expr=sp.Piecewise(first, *pieces, evaluate=False))
        return formula

    def _continues(self, formula: Formula, there: Values, value: sp.Expr) -> bool:
        """Whether the formula has this value at the edge."""
        pairs = [(formula.expr, value)]
        if isinstance(value, _Coefficients) and formula.expr.func == value.func:
            pairs = list(zip_longest(formula.expr.args, value.args, fillvalue=sp.nan))
        try:
            return all(
                type(self.result)(own, formula.conditions).substituted(there).expr == its
                for own, its in pairs
            )
        except ConditionError:
            return False

    def _inside(self, task: str, value: Question, interior: Conditions) -> Formula:
        def in_a_case() -> sp.Expr:
            found = value(self._formulas())
            if any(not answer.free_symbols for answer in answers()):
                decline("a number in it cannot be told from zero")
            return found

        try:
            return by_cases(in_a_case, self.conditions, interior)
        except (Declined, Singular) as declined:
            for other in self._other_forms():
                with suppress(DerivationError):
                    return replace(self, result=replace(other, recipe=None))._inside(task, value, interior)
            reason = str(declined) or "no rule applies"
            raise DerivationError(f"could not establish the {task} as {self}, since {reason}") from None

    def _other_forms(self) -> Iterator[Any]:
        """The definition, which may show what a closed form hides, and Taylor's formula from the derivatives.

        The second is for measures of laws, inside their conditions. The digits of a derivative show that it exists.
        """
        result, x, there = self.result, self.symbol, {self.symbol: self.place}
        if result.recipe is None:
            return
        if (defined := result.by_definition()).expr != result.expr:
            yield defined
        if (
            result.form == "closed"
            or self.place.is_infinite
            or all(step.rule != DEFINITION for step in result.record)
        ):
            return
        with suppress(RocsymError):
            own = (each for each in result.conditions if isinstance(each, Condition) and each.signs != REAL)
            if any(known(put(each.expr, there), ZERO) for each in own):
                return
            values = [result.substituted(there).expr]
            for _ in range(max(self.order, 1)):
                result = result.diff(x)
                slope = result.substituted(there)
                if self.order > 1 and any(
                    each.function.has(sp.Integral) for each in slope.expr.atoms(sp.Integral)
                ):
                    return  # each double integral takes seconds
                slope.evalf(3)
                values.append(slope.expr)
            terms = (value * (x - self.place) ** n / factorial(n) for n, value in enumerate(values))
            yield replace(self.result, expr=sp.Add(*terms, (x - self.place) ** (len(values) - 1) * small(x)))

    def _formulas(self) -> dict[int, sp.Expr]:
        place = safe.hold_awkward(resolve(self.place, {}))
        if place.is_infinite:
            moves = {side: -side / STEP for side in self.sides if side * place < 0}
        else:
            moves = {side: place + side * STEP for side in self.sides}
        own = [each for each in self.result.conditions if self.symbol in each.free_symbols]
        if not place.is_infinite and any(isinstance(each, Condition) and each.integer for each in own):
            raise ConditionError(
                f"{to_text(self.symbol)} takes whole steps, so it can only tend to infinity; use subs"
            )
        broken = {side: self._broken(own, move) for side, move in moves.items()}
        if None not in broken.values():
            side = f" {_FROM[self.sides[0]]}" if len(self.sides) == 1 else ""
            why = " and ".join(dict.fromkeys(map(str, broken.values())))
            raise ConditionError(
                f"{self}{side} is " + (f"outside the condition {why}" if why else "impossible")
            )
        expr = safe.hold_awkward(self.result.expr)
        return {
            side: safe.replace(expr, {self.symbol: moves[side]}) for side in moves if broken[side] is None
        }

    def _broken(self, conditions: list[AnyCondition], move: sp.Expr) -> AnyCondition | None:
        """One that fails a small step away. There the others need not even be real."""
        failed = next((each for each in conditions if attempt(self._holds, each, move) is False), None)
        return failed or next((each for each in conditions if not self._holds(each, move)), None)

    def _holds(self, condition: AnyCondition, move: sp.Expr) -> bool:
        if isinstance(condition, AnyOf):
            if any(self._holds(option, move) for option in condition.options if not option.integer):
                return True
            if any(option.integer and self.symbol not in option.free_symbols for option in condition.options):
                decline(f"the sides that are open depend on {condition}; choose one with side")
            return False
        if not isinstance(condition, Condition) or condition.signs == REAL:
            return True
        return (
            sign_of(safe.replace(safe.hold_awkward(condition.expr), {self.symbol: move})) in condition.signs
        )

    def finished(self, rule: str, expr: sp.Expr, formula: Formula, unit: str | None) -> Any:
        """The limit, or the series. It is checked at a distance that leaves its rest near 1e-9."""
        steps, (name,) = named_steps([self.result])
        side = f" {_FROM[self.sides[0]]}" * (len(self.sides) == 1 and not self.place.is_infinite)
        words = saying("the {} of {} as {} → {}{}", rule, name, self.symbol, self.place, f"{side} is ")
        step = Step(rule, expr, given=((self.symbol, self.place),), sentence=words)
        distance = sp.Rational(1, 10 ** -(-9 // max(self.order, 1)))
        near = (
            [sp.sign(self.place) / distance]
            if self.place.is_infinite
            else [self.place + each * distance for each in self.sides]
        )
        return type(self.result)(
            expr,
            formula.conditions,
            unit,
            record=(*steps, *formula.steps, step, Step(RESULT, expr)),
            check=Check(CheckedBy.NEARBY, nearby, (self.result, self.symbol, *near)),
        )


def singular_edges(expr: sp.Expr, conditions: Conditions) -> list[tuple[Condition, Values]]:
    """The closed conditions on whose edges the formula holds only as a limit, each with the values on its edge."""
    nodes = safe.distinct_parts(expr, sp.Function, sp.Pow)
    needs = [need.expr for node in nodes for need in smooth_where(node) or ()]
    found: list[tuple[Condition, Values]] = []
    for each in conditions:
        if isinstance(each, Condition) and each.signs in _CLOSED:
            there = Facts().given([*conditions, Condition(each.expr, ZERO)])
            found += [(each, there.solved)] * bool(
                there.solved and any(there.signs(need) == ZERO for need in needs)
            )
    return found


def _read_point(result: Any, symbol: object, to: object, side: object) -> _Point:
    refuse_rest(result.expr)
    if not isinstance(symbol, sp.Symbol | str):
        raise ParameterError(f"give the symbol that moves, or its name, not {symbol!r}")
    (moving,) = read_orders([symbol], result.symbols)
    place, brought = read_argument(to, "the point", infinite=True)
    renamed = namesakes(place, result.symbols)
    place, brought = put(place, renamed), substitute_conditions(brought, renamed)
    if moving in place.free_symbols:
        raise ParameterError(f"the point must not depend on {to_text(moving)} itself")
    if not isinstance(side, str | Integral | None) or side not in _SIDES:
        raise ParameterError(f'side must be "+" (from above), "-" (from below) or None, not {side!r}')
    others = [each for each in result.conditions if moving not in each.free_symbols]
    # What only numbers can check, such as that a typed density is one, is asked of the point itself.
    by_number = tuple(
        each
        for each in result.conditions
        if each not in others and not isinstance(each, Condition | AnyOf | Property)
    )
    if by_number and place.is_infinite:
        raise DerivationError(
            f"could not tell whether {by_number[0]} holds as {to_text(moving)} → {to_text(place)}"
        )
    there = substitute_conditions(by_number, {moving: place}) if by_number else ()
    return _Point(result, moving, place, _SIDES[side], merged(others, brought, there))


def _differ(first: sp.Expr, second: sp.Expr) -> bool:
    if first.is_infinite or second.is_infinite:
        return first != second
    gap = tidy(first - second)
    return not (known(gap, ZERO) if gap.free_symbols else vanishes(gap))


def _absent(message: str) -> ConditionError:
    """That becomes a condition only at single values of the other symbols: a/x must not get the limit "0 if a = 0"."""
    return (ConditionError if any(each.signs == ZERO for each in answers()) else DerivationError)(message)


def limit(result: Any, symbol: object, to: object, side: object) -> Any:
    """See `Result.limit`."""
    point = _read_point(result, symbol, to, side)

    def value(formulas: dict[int, sp.Expr]) -> sp.Expr:
        first, *others = (tidy(limit_of(each)) for each in formulas.values())
        if others and _differ(first, others[0]):
            raise _absent(
                f"as {point}, the limit is {to_text(others[0])} from below and {to_text(first)} from above; "
                'choose one with side="-" or side="+"'
            )
        return first

    formula = point.derive("limit", value)
    return point.finished("limit", formula.expr, formula, unit_at(result.unit, {point.symbol: point.place}))


def series(result: Any, symbol: object, at: object, order: object) -> Any:
    """See `Result.series`."""
    point = _read_point(result, symbol, at, None)
    if not isinstance(order, Integral) or not 0 <= (count := int(order)) <= _HIGHEST_ORDER:
        raise ParameterError(f"order must be a whole number from 0 to {_HIGHEST_ORDER}, not {order!r}")
    x, place, point = point.symbol, point.place, replace(point, order=count)
    if place.has(sp.Piecewise):
        raise ParameterError("the point of a series must be one formula, without cases")

    def of_side(expr: sp.Expr, side: int) -> dict[int, sp.Expr]:
        try:
            found = series_of(expr, count)
        except NoPowerSeries as error:
            raise _absent(f"there is no power series as {point}, since {error}") from None
        direction = -side if place.is_infinite else side
        return {n: tidy(sp.S(direction) ** n * term) for n, term in found.items()}

    def value(formulas: dict[int, sp.Expr]) -> sp.Expr:
        first, *others = (of_side(expr, side) for side, expr in formulas.items())
        powers = range(min([0, *first, *(n for each in others for n in each)]), count)
        for n in powers if others else ():
            if _differ(first.get(n, sp.S.Zero), others[0].get(n, sp.S.Zero)):
                fault = "jumps" if n <= 0 else "has a kink" if n == 1 else f"has no derivative of order {n}"
                raise _absent(f"there is no power series as {point}, since the formula {fault} there")
        return _Coefficients(powers.start, *(first.get(n, 0) for n in powers))

    formula = point.derive("series", value)
    step = 1 / x if place.is_infinite else x - place
    polynomials = {
        each: sp.Add(*(term * step**n for n, term in enumerate(each.args[1:], int(each.args[0]))))
        for each in formula.expr.atoms(_Coefficients)
    }
    expr = _with_rest(safe.replace(formula.expr, polynomials), _order_term(step**count, x, place))
    formula = formula._replace(conditions=merged(formula.conditions, _own_conditions(point)))
    found = point.finished("series", expr, formula, result.unit)
    return replace(found, recipe=Recipe(_series_again, (result, x, place, count)))


def _series_again(result: Any, *arguments: object, closed: bool) -> Any:
    return series(result if closed else result.by_definition(), *arguments)


def _own_conditions(point: _Point) -> Conditions:
    """Those on the symbol, which still say on which side of the point the series holds."""
    return tuple(each for each in point.result.conditions if point.symbol in each.free_symbols)


def _order_term(power: sp.Expr, x: sp.Symbol, place: sp.Expr) -> sp.Order:
    """SymPy's constructor would take limits to find a leading term."""
    return sp.Expr.__new__(sp.Order, power, sp.Tuple(x, place))


def _with_rest(polynomial: sp.Expr, rest: sp.Order) -> sp.Expr:
    """Their sum, in SymPy's order of terms, but without its limits to see which terms the rest swallows."""
    terms = [term for term in (*sp.Add.make_args(polynomial), rest) if term != 0]
    return sp.Add(*sorted(terms, key=cmp_to_key(sp.Basic.compare)), evaluate=False)


def series_at(result: Any, values: Values) -> Any:
    """A series at other values of its parameters, which are put into the formula before it is expanded again."""
    if result.recipe is None or sp.Tuple(*values, *values.values()).has(*result.expr.getO().variables):
        refuse_rest(result.expr)
    return result.recipe.substituted(values).run(closed=True)


def without_rest(result: Any) -> Any:
    """See `Result.removeO`."""
    if result.expr.getO() is None:
        return result
    expr = sp.Add(*(term for term in sp.Add.make_args(result.expr) if not term.is_Order))
    return replace(
        result,
        expr=expr,
        recipe=None,
        record=(*result.record, Step("leaving out the rest", expr), Step(RESULT, expr)),
    )
