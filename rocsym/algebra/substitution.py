"""Put values into formulas and conditions, choosing cases by proved signs and never by floating point."""

from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import sympy as sp
from sympy.core.relational import Relational

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import ask, explore, gap, known, signs
from rocsym.algebra.facts import Facts
from rocsym.errors import ConditionError, ParameterError, PrecisionError
from rocsym.symbolic.conditions import (
    NONNEGATIVE,
    NONPOSITIVE,
    REAL,
    SIGNS_OF_RELATION,
    ZERO,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    Equal,
    Property,
    Signs,
    Throughout,
    assumptions_of,
    merged,
)
from rocsym.symbolic.implicit import Root, has_double_integral
from rocsym.symbolic.text import to_text

Values = Mapping[sp.Symbol, sp.Expr]

_PLACES = 30
_MET = Condition(sp.S.Zero, ZERO)


class Singular(Exception):
    """The formula, as it is written, divides by zero or is infinite at these values."""


class Substitution(dict[sp.Symbol, sp.Expr]):
    """Values that a user gave, with the `conditions` under which each is real, and their `guides` and `units`."""

    def __init__(self, *values: Values) -> None:
        super().__init__(*values)
        self.conditions: dict[sp.Symbol, Conditions] = {}
        self.guides: tuple = ()
        self.units: tuple[str | None, ...] = ()


def restricted(values: Values, symbols: Set[sp.Symbol]) -> Substitution:
    """The values of these symbols alone."""
    own = Substitution({symbol: value for symbol, value in values.items() if symbol in symbols})
    if isinstance(values, Substitution):
        own.conditions = {symbol: values.conditions[symbol] for symbol in own if symbol in values.conditions}
        own.guides, own.units = values.guides, values.units
    return own


def put(expr: sp.Basic, values: Values) -> sp.Basic:
    """The expression with the values put in. Where numbers decide a case, the others are not evaluated."""
    numeric_ones = {symbol for symbol, value in values.items() if not value.free_symbols}
    for cases in sorted(expr.atoms(sp.Piecewise), key=sp.count_ops, reverse=True):
        if expr.has(cases) and all(case.free_symbols <= numeric_ones for _, case in cases.args):
            with suppress(Singular):
                chosen = explore(partial(_chosen, cases, values), ())
                expr = safe.replace(expr, {cases: chosen[0].value}) if len(chosen) == 1 else expr
    return safe.release(safe.replace(expr, values))


def describe(values: Values) -> str:
    return ", ".join(f"{to_text(symbol)} = {to_text(value)}" for symbol, value in values.items())


def substitute_conditions(conditions: Conditions, values: Values) -> Conditions:
    """What is left of the conditions. Raises `ConditionError` if the values break one."""
    held = {symbol: safe.hold_awkward(value) for symbol, value in values.items()}
    left: list[AnyCondition] = []
    for condition in conditions:
        if any(condition == Condition(symbol, REAL) for symbol in condition.free_symbols & values.keys()):
            continue  # every value is real where its own conditions hold
        after = _condition_at(condition, held, Facts().given(left))
        if after is None:
            shown = describe(
                {symbol: values[symbol] for symbol in values if symbol in condition.free_symbols}
            )
            why = f" ({condition.reason})" if condition.reason else ""
            if isinstance(condition, Condition) and condition.expr.has(sp.Integral, Root):
                why += ", or too near to its edge to tell"
            raise ConditionError(f"{shown or describe(values)} is outside the condition {condition}{why}")
        left.append(after)
    brought = values.conditions.values() if isinstance(values, Substitution) else ()
    return merged(left, *brought, assumptions_of(*values.values()))


def _condition_at(condition: AnyCondition, values: Values, facts: Facts) -> AnyCondition | None:
    """The condition with the values put in, or `None` if it fails."""
    if isinstance(condition, AnyOf):
        options = [_condition_at(option, values, facts) for option in condition.options]
        alive = [option for option in options if isinstance(option, Condition)]
        settled = [option for option in alive if not option.free_symbols]
        return (
            AnyOf(tuple(alive), condition.reason)
            if len(alive) > 1 and not settled
            else next(iter(settled or alive), None)
        )
    if isinstance(condition, Equal | Throughout):
        case = [_condition_at(each, values, facts) for each in condition.case]
        if None in case:
            return _MET
        condition = replace(condition, case=merged(case))  # type: ignore[arg-type]
    if isinstance(condition, Equal):
        equal = replace(condition, left=put(condition.left, values), right=put(condition.right, values))
        return equal if equal.free_symbols or _agree(equal.left, equal.right) else None
    expr = put(condition.expr, values)
    if expr.has(sp.I):
        return None
    if expr.has(sp.nan, sp.zoo):
        # A formula may hold as a limit on the edge of such a condition. If so it is singular too, and is derived again.
        is_edge = isinstance(condition, Condition) and condition.signs in (NONNEGATIVE, NONPOSITIVE)
        return _MET if is_edge else None
    if isinstance(condition, Property):
        answer = getattr(expr, f"is_{condition.name}")
        is_open = answer is None and expr.free_symbols
        return replace(condition, expr=expr) if is_open or answer == condition.holds else None
    if isinstance(condition, Throughout):
        low, high = (put(end, values) for end in (condition.low, condition.high))
        after = replace(condition, expr=expr, low=low, high=high)
        return (
            after
            if after.free_symbols or -1 not in numeric.sign_pattern(expr, after.variable, low, high)[1]
            else None
        )
    return replace(condition, expr=expr) if may_meet(replace(condition, expr=expr), facts) else None


def _agree(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether two numbers are not proved to differ, and have the same 30 decimal places."""
    if (side := numeric.numeric_sign(left - right)) is not None:
        return side == 0
    found, wanted = (numeric.evaluate(side, _PLACES + 5).number for side in (left, right))
    return bool(abs(found - wanted) <= sp.Rational(1, 10**_PLACES))


def may_meet(condition: Condition, facts: Facts) -> bool:
    """Whether the condition holds or, while it has symbols, still can."""
    if condition.integer and condition.expr.is_integer is False:
        return False
    if condition.signs == REAL and (condition.expr.is_Rational or condition.free_symbols):
        return True
    if condition.free_symbols:
        return bool(facts.signs(condition.expr) & condition.signs)
    if condition.integer or (condition.signs == REAL and condition.expr.is_infinite):
        return condition.expr.is_Integer and facts.signs(condition.expr) <= condition.signs
    return (found := signs_of_number(condition.expr)) is not None and found <= condition.signs


@lru_cache(maxsize=256)
def signs_of_number(number: sp.Expr) -> Signs | None:
    """The signs that a number may have, by its digits, which may be estimated. None if it has no real value."""
    if number.is_infinite and number.is_extended_real:
        return signs(number)
    if (side := numeric.numeric_sign(number)) is not None:
        return frozenset({side})
    try:
        if numeric.approximate(number) != 0:
            return frozenset({int(sp.sign(numeric.evaluate(number, 2).number))})
    except PrecisionError:
        return None
    # It is real, but too near to zero for its digits to tell.
    return Facts().signs(number)


def may_vanish(divisor: sp.Expr) -> bool:
    """Whether this is zero in the current case, or is a number that cannot be told from zero."""
    # A double integral is too slow to ask. If it is zero, the quotient gets no digits.
    if divisor.free_symbols or has_double_integral(divisor) or 0 not in signs(divisor):
        return known(divisor, ZERO)
    return 0 in (signs_of_number(divisor) or ())


def holds(condition: sp.Basic, values: Values) -> bool:
    """Decide the condition of a `Piecewise`, opening cases where need be."""
    if isinstance(condition, Relational):
        left, right = (resolve(side, values) for side in condition.args)
        return ask(gap(right, left), SIGNS_OF_RELATION[type(condition)])
    if isinstance(condition, sp.And):
        return all(holds(part, values) for part in condition.args)
    if isinstance(condition, sp.Or):
        return any(holds(part, values) for part in condition.args)
    if isinstance(condition, sp.Not):
        return not holds(condition.args[0], values)
    if condition in (sp.true, sp.false):
        return bool(condition)
    raise ParameterError(f"cannot decide the condition {to_text(condition)}; write it with <, ≤, > or ≥")


def _chosen(cases: sp.Piecewise, values: Values) -> sp.Expr:
    for value, condition in cases.args:
        if holds(condition, values):
            return value
    raise Singular


def pieces_of(expr: sp.Expr, values: Values) -> sp.Expr:
    """The expression with each `Piecewise` replaced by the piece that holds at the values, which are not put in."""
    if isinstance(expr, sp.Piecewise):
        return pieces_of(_chosen(expr, values), values)
    if not expr.has(sp.Piecewise) or isinstance(expr, Root | sp.Integral | sp.Sum):
        return expr
    return safe.build(expr, [pieces_of(arg, values) for arg in expr.args])


def resolve(expr: sp.Expr, values: Values) -> sp.Expr:
    """The expression with the values put in and each `Piecewise` replaced by its piece in the current case."""
    if isinstance(expr, sp.Piecewise):
        return resolve(_chosen(expr, values), values)
    if safe.is_leaf(expr) or isinstance(expr, Root | sp.Integral | sp.Sum):
        if (replaced := safe.replace(expr, values)).has(sp.nan, sp.zoo):
            raise Singular
        return replaced
    if isinstance(expr, sp.Min | sp.Max):
        chosen, *others = (resolve(arg, values) for arg in expr.args)
        if any(signs(gap(chosen, other)) == REAL for other in others):
            return safe.build(expr, [chosen, *others])
        for other in others:
            chosen = (
                other
                if ask(gap(chosen, other), frozenset({1 if isinstance(expr, sp.Max) else -1}))
                else chosen
            )
        return chosen
    args = [resolve(arg, values) for arg in expr.args]
    if args == list(expr.args):
        return expr
    is_pole = isinstance(expr, sp.log) or (expr.is_Pow and not known(args[1], frozenset({1})))
    if is_pole and may_vanish(args[0]):
        raise Singular
    rebuilt = safe.build(expr, args)
    if rebuilt.has(sp.nan, sp.zoo) or (
        rebuilt in (sp.oo, -sp.oo) and not any(arg.has(sp.oo, -sp.oo) for arg in args)
    ):
        raise Singular
    return rebuilt
