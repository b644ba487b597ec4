"""The limit of a formula at a point, from every side that its conditions allow.

Where every operation is continuous, the limit is made of the limits of the parts. Otherwise the trouble must lie on
one surface through the point, such as a = 1 or a = b. The formula is expanded across that surface, with the other
symbols left free. If no coefficient that the expansion divides or branches by vanishes at the point, it holds alike
in a whole neighbourhood, and so its limit is that along every path. Two surfaces that cross, as in (a - 1)/(b - 1),
fail this test, and get no limit.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import Case, Declined, ask, attempt, decline, explore, facts, known
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.series import STEP, branch, limit_near, sign_near, vanishes
from rocsym.algebra.substitution import Singular, Values, describe, put, resolve
from rocsym.algebra.tidy import tidy
from rocsym.errors import ConditionError
from rocsym.symbolic.conditions import NONZERO, REAL, ZERO, Condition, Conditions, merged

_MOST_SURFACES = 12
_MOST_CASES, _MOST_EFFORT = 30, 5000  # for each surface


def limit_at(expr: sp.Expr, values: Values, conditions: Conditions) -> sp.Expr:
    """The limit at these values of the symbols, in the current case. Raises `ConditionError` if none is shown."""
    # A value may name a symbol that is itself replaced, and a whole number has no neighbours.
    whole = {each.expr for each in conditions if isinstance(each, Condition) and each.integer}
    moving = {symbol: sp.Dummy(symbol.name) for symbol in values if symbol not in whole}
    renamed = {**values, **moving}
    around = [
        Condition(safe.replace(each.expr, renamed), each.signs)
        for each in conditions
        if isinstance(each, Condition) and each.free_symbols & moving.keys()
    ]
    point = {stand_in: values[symbol] for symbol, stand_in in moving.items()}
    limit = attempt(_limit, safe.replace(expr, renamed), point, merged(around))
    if limit is None or limit.has(sp.nan, sp.zoo):
        raise ConditionError(
            f"the formula has no value at {describe(values)}, and no limit was found that holds from every side"
        )
    return limit


def _limit(expr: sp.Expr, point: Values, conditions: Conditions) -> sp.Expr:
    if not expr.free_symbols & point.keys():
        return _value(expr, point)
    if expr in point:
        return point[expr]
    if (found := attempt(_by_continuity, expr, point, conditions)) is not None:
        return found
    for symbol, place in list(dict.fromkeys(_surfaces(expr, point)))[:_MOST_SURFACES]:
        if (found := attempt(_across, expr, symbol, place, point, conditions)) is not None:
            return found
    decline()


def _value(expr: sp.Expr, point: Values) -> sp.Expr:
    try:
        return resolve(expr, point)
    except Singular:
        decline()


def _by_continuity(expr: sp.Expr, point: Values, conditions: Conditions) -> sp.Expr:
    if smooth_where(expr) is None and not isinstance(expr, sp.Abs | sp.Min | sp.Max):
        decline()
    groups = _independent_groups(expr, point) if expr.is_Add or expr.is_Mul else ()
    args = groups if len(groups) > 1 else expr.args
    slots = {arg: sp.Dummy() for arg in args if arg.free_symbols & point.keys()}
    if not all(isinstance(arg, sp.Expr) for arg in slots):
        decline()
    limits = {slot: _limit(arg, point, conditions) for arg, slot in slots.items()}
    outer = safe.build(expr, [slots.get(arg, arg) for arg in args])
    if any(limit.has(sp.oo, -sp.oo) for limit in limits.values()) or not all(
        ask(safe.replace(each.expr, limits), each.signs) for each in smooth_where(outer) or ()
    ):
        decline()
    return _value(outer, limits)


def _independent_groups(expr: sp.Expr, point: Values) -> list[sp.Expr]:
    """The terms or factors, joined wherever they share a symbol that moves."""
    groups: list[sp.Expr] = []
    for arg in expr.args:
        linked = [each for each in groups if each.free_symbols & arg.free_symbols & point.keys()]
        groups = [*(each for each in groups if each not in linked), expr.func(arg, *linked)]
    return groups


def _surfaces(expr: sp.Expr, point: Values) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    """Surfaces through the point on which the formula may be singular, each solved for one symbol."""
    moving = sorted(expr.free_symbols & point.keys(), key=str)
    yield from ((symbol, point[symbol]) for symbol in moving)
    yield from ((first, second) for first, second in permutations(moving, 2) if point[first] == point[second])
    troubles = [each.lhs - each.rhs for each in expr.atoms(Relational)]
    troubles += [each.expr for node in expr.atoms(sp.Pow, sp.Function) for each in smooth_where(node) or ()]
    for trouble in sorted(troubles, key=sp.default_sort_key):
        for factor, _ in factor_list(safe.release(trouble))[1]:
            core = facts().same_sign(factor)
            for symbol in (each for each in moving if core.has(each) and not core.diff(each).has(each)):
                place = factored(symbol - core / core.diff(symbol))
                if (there := attempt(_value, place, point)) is not None and known(
                    there - point[symbol], ZERO
                ):
                    yield symbol, place


def _across(
    expr: sp.Expr, symbol: sp.Symbol, place: sp.Expr, point: Values, conditions: Conditions
) -> sp.Expr:
    """The limit at the point, if the limit across this surface is uniform around it."""
    others = {other: value for other, value in point.items() if other != symbol}
    on_surface = [
        Condition(safe.replace(each.expr, {symbol: place}), each.signs)
        for each in conditions
        if isinstance(each, Condition)
    ]
    base = facts().given(each for each in on_surface if _stays_off_zero(each.expr, others))
    cases = explore(
        partial(_from_both_sides, expr, symbol, place, conditions), base, _MOST_CASES, _MOST_EFFORT
    )
    case = next((case for case in cases if _surrounds(case, others)), None)
    if case is None or case.value is None:
        decline()
    limit, branches = case.value
    # The expansion takes these parts for constants, so they must stay bounded.
    constants = {
        part for each in branches for part in _constant_parts(each) if part.free_symbols & others.keys()
    }
    if any(
        _limit(part, others, conditions).is_infinite for part in sorted(constants, key=sp.default_sort_key)
    ):
        decline()
    return limit if limit.is_infinite else _limit(limit, others, conditions)


def _constant_parts(expr: sp.Basic) -> Iterator[sp.Expr]:
    if isinstance(expr, sp.Expr) and not expr.has(STEP):
        yield expr
    else:
        yield from (part for arg in expr.args for part in _constant_parts(arg))


def _stays_off_zero(expr: sp.Expr, point: Values) -> bool:
    return (there := attempt(_value, expr, point)) is not None and known(there, NONZERO)


def _surrounds(case: Case, point: Values) -> bool:
    """Whether the case holds in a whole neighbourhood of the point."""
    return all(
        ask(
            _value(answer.expr, point),
            answer.signs - ZERO if answer.free_symbols & point.keys() else answer.signs,
        )
        for answer in case.answers
    )


def _from_both_sides(
    expr: sp.Expr, symbol: sp.Symbol, place: sp.Expr, conditions: Conditions
) -> tuple[sp.Expr, list[sp.Expr]] | None:
    """The limit across the surface in the current case, and the formula on each side of it."""
    try:
        branches = [branch(safe.replace(expr, move)) for move in allowed_moves(symbol, place, conditions)]
        # Leading terms only: generated code asks this on every singular surface of a formula.
        limit = common_value([tidy(limit_near(each, depths=[1])) for each in branches])
    except Declined:
        return None
    return None if limit is None else (limit, branches)


def allowed_moves(symbol: sp.Symbol, place: sp.Expr, conditions: Conditions) -> list[Values]:
    """The symbol one small step from the place, on each side that the conditions do not rule out."""
    own = [each for each in conditions if isinstance(each, Condition) and each.signs != REAL]
    own = [
        each for each in own if symbol in each.free_symbols and known(put(each.expr, {symbol: place}), ZERO)
    ]

    def is_allowed(move: Values) -> bool:
        found = ((attempt(sign_near, safe.replace(each.expr, move)), each.signs) for each in own)
        return all(side is None or side in signs for side, signs in found)

    return [move for side in (1, -1) if is_allowed(move := {symbol: place + side * STEP})]


def common_value(values: list[sp.Expr]) -> sp.Expr | None:
    """The value that all of these have in the current case, if they have one."""
    if not values or any(value.is_infinite for value in values):
        return values[0] if len(set(values)) == 1 else None
    return values[0] if all(vanishes(value - values[0]) for value in values[1:]) else None
