"""Put values into formulas and conditions, choosing cases by proved signs and never by floating point."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp
from sympy.core.relational import Relational

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import ask, attempt, gap, known, signs
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factored
from rocsym.errors import ConditionError, ParameterError
from rocsym.symbolic.conditions import (
    REAL,
    SIGNS_OF_RELATION,
    ZERO,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    Equal,
    Throughout,
    assumptions_of,
    merged,
)
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.inputs import exact
from rocsym.symbolic.text import to_text

Values = Mapping[sp.Symbol, sp.Expr]

_MOST_DERIVATIVES = 6
_PLACES = 30


class Singular(Exception):
    """The formula, as it is written, divides by zero or is infinite at these values."""


def read_values(
    symbols: set[sp.Symbol], mapping: object, by_name: Mapping[str, object]
) -> dict[sp.Symbol, sp.Expr]:
    """The exact value of each symbol that is named, by itself or by its name."""
    try:
        pairs = [*dict(mapping or {}).items(), *by_name.items()]  # type: ignore[call-overload]
    except (TypeError, ValueError):
        raise ParameterError(
            "give the values as a dict or by name, as in subs({a: 3}) or subs(a=3)"
        ) from None
    values: dict[sp.Symbol, sp.Expr] = {}
    for key, value in pairs:
        name = key.name if isinstance(key, sp.Symbol) else key
        matches = [key] if key in symbols else [symbol for symbol in symbols if symbol.name == name]
        if not matches:
            choice = ", ".join(sorted({symbol.name for symbol in symbols})) or "none"
            raise ParameterError(f"there is no symbol {name} to substitute; the symbols are: {choice}")
        number = exact(value, f"the value of {name}")
        if any(values.get(symbol, number) != number for symbol in matches):
            raise ParameterError(f"{name} is given two different values")
        values.update(dict.fromkeys(matches, number))
    return values


def describe(values: Values) -> str:
    return ", ".join(f"{to_text(symbol)} = {to_text(value)}" for symbol, value in values.items())


def substitute_conditions(conditions: Conditions, values: Values) -> Conditions:
    """What is left of the conditions. Raises `ConditionError` if the values break one."""
    held = {symbol: safe.hold_awkward(value) for symbol, value in values.items()}
    left: list[AnyCondition] = []
    for condition in conditions:
        after = _condition_at(condition, held, Facts().given(left))
        if after is None:
            shown = describe(
                {symbol: values[symbol] for symbol in values if symbol in condition.free_symbols}
            )
            why = f" ({condition.reason})" if condition.reason else ""
            raise ConditionError(f"{shown or describe(values)} is outside the condition {condition}{why}")
        left.append(after)
    return merged(left, assumptions_of(*values.values()))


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
    if isinstance(condition, Equal):
        return _equality_at(condition, values, facts)
    expr = safe.release(safe.replace(condition.expr, values))
    if expr.has(sp.nan, sp.zoo, sp.I):
        return None
    if isinstance(condition, Throughout):
        low, high = (safe.release(safe.replace(end, values)) for end in (condition.low, condition.high))
        after = replace(condition, expr=expr, low=low, high=high)
        return (
            after
            if after.free_symbols or -1 not in numeric.sign_pattern(expr, after.variable, low, high)[1]
            else None
        )
    return replace(condition, expr=expr) if may_meet(replace(condition, expr=expr), facts) else None


def _equality_at(condition: Equal, values: Values, facts: Facts) -> Equal | None:
    case = [_condition_at(each, values, facts) for each in condition.case]
    if None in case:
        return Equal(sp.S.One, sp.S.One)
    left, right = (safe.release(safe.replace(side, values)) for side in (condition.left, condition.right))
    after = replace(condition, left=left, right=right, case=tuple(merged(case)))  # type: ignore[arg-type]
    return after if after.free_symbols or _agree(left, right) else None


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
    possible = facts.signs(condition.expr)
    if condition.free_symbols:
        return bool(possible & condition.signs)
    return (
        possible <= condition.signs
        and possible != REAL
        and (not condition.integer or condition.expr.is_Integer)
    )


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


def resolve(expr: sp.Expr, values: Values) -> sp.Expr:
    """The expression with the values put in and each `Piecewise` replaced by its piece in the current case."""
    if isinstance(expr, sp.Piecewise):
        for value, condition in expr.args:
            if holds(condition, values):
                return resolve(value, values)
        raise Singular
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
    if is_pole and known(args[0], ZERO):
        raise Singular
    rebuilt = safe.build(expr, args)
    if rebuilt.has(sp.nan, sp.zoo) or (
        rebuilt in (sp.oo, -sp.oo) and not any(arg.has(sp.oo, -sp.oo) for arg in args)
    ):
        raise Singular
    return rebuilt


def resolve_with_limits(expr: sp.Expr, values: Values, conditions: Conditions) -> sp.Expr:
    """Like `resolve`, and where the formula is singular it takes the limit, if there is one."""
    stand_ins = {symbol: sp.Dummy(symbol.name) for symbol in values}
    expr = _chosen_pieces(expr, values).xreplace(stand_ins)
    for symbol, value in values.items():
        try:
            expr = resolve(expr, {stand_ins[symbol]: value})
        except Singular:
            sides = _allowed_sides(symbol, value, conditions)
            limit = attempt(_limit, expr, stand_ins[symbol], value, sides)
            if limit is None:
                raise ConditionError(
                    f"the formula has no value, and no limit was found, at {describe(values)}"
                ) from None
            expr = limit
    return expr


def _chosen_pieces(expr: sp.Expr, values: Values) -> sp.Expr:
    if not isinstance(expr, sp.Piecewise):
        return expr
    return next((value for value, condition in expr.args if holds(condition, values)), sp.nan)


def _allowed_sides(symbol: sp.Symbol, value: sp.Expr, conditions: Conditions) -> list[int]:
    possible = Facts().given(conditions).signs(symbol - value)
    return [side for side in (1, -1) if side in possible]


def _limit(expr: sp.Expr, symbol: sp.Symbol, value: sp.Expr, sides: list[int]) -> sp.Expr | None:
    top, bottom = factored(expr).as_numer_denom()
    try:
        for _ in range(_MOST_DERIVATIVES):
            above, below = (resolve(part, {symbol: value}) for part in (top, bottom))
            if not known(below, ZERO):
                return above / below
            if not known(above, ZERO) or top.has(sp.Abs, sp.Piecewise) or bottom.has(sp.Abs, sp.Piecewise):
                break
            top, bottom = top.diff(symbol), bottom.diff(symbol)
    except Singular:
        pass
    limits = {Approach(symbol, value, side).limit(expr) for side in sides}
    return limits.pop() if len(limits) == 1 else None
