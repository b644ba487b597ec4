"""The derivative of a formula that has cases, kinks or jumps.

Inside a case it is the derivative of that case's formula. On a boundary, the formula of the boundary says nothing
about it: the derivative is the common slope of the formulas on both sides, if they meet the value there.
"""

from contextlib import suppress

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, attempt, facts, is_zero, sign
from rocsym.algebra.limits import allowed_moves, common_value
from rocsym.algebra.series import STEP, branch, coefficients, limit_near
from rocsym.algebra.substitution import Singular, holds, resolve
from rocsym.errors import ConditionError, DerivationError
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.discrete import Lookup
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.text import to_text

_WITH_CASES = (sp.Abs, sp.sign, sp.Heaviside, sp.Min, sp.Max)
_WITH_JUMPS = (sp.Piecewise, sp.sign, sp.Heaviside, sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.acot, Lookup)


class _OnBoundary(Exception):
    """The formula changes at this very value of the symbol."""


def derivative(expr: sp.Expr, symbol: sp.Symbol, conditions: Conditions) -> sp.Expr:
    """The derivative in the current case. Raises `ConditionError` where there is none."""
    try:
        inside = _inside(expr, symbol)
    except _OnBoundary:
        return _on_boundary(expr, symbol, conditions)
    if inside.has(sp.oo, -sp.oo) and inside.is_infinite:
        raise ConditionError("an infinite value has no derivative")
    for part in safe.distinct_parts(inside, *_WITH_JUMPS):
        if symbol in part.free_symbols and not _is_continuous_cut(part, symbol):
            raise DerivationError(
                f"the formula may jump as {to_text(symbol)} changes, so it was not differentiated"
            )
    slope = _plain_derivative(inside, symbol)
    if unknown := sorted(safe.distinct_parts(slope, sp.Derivative), key=str):
        raise DerivationError(
            f"no formula is known for the derivative of {to_text(unknown[0].expr)} in {symbol}"
        )
    return slope


def _is_continuous_cut(part: sp.Expr, symbol: sp.Symbol) -> bool:
    """Cases under an integral, whose boundaries do not move with the symbol."""
    return isinstance(part, sp.Piecewise) and not any(symbol in case.free_symbols for _, case in part.args)


def _plain_derivative(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    real = sp.Dummy(symbol.name, real=True)
    return safe.replace(safe.replace(expr, {symbol: real}).diff(real), {real: symbol})


def _inside(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The one formula that holds all around the symbol's value."""
    if symbol not in expr.free_symbols:
        return _value(expr)
    if isinstance(expr, sp.Piecewise):
        chosen = next((value for value, case in expr.args if _holds_around(case, symbol)), None)
        if chosen is None:
            raise ConditionError("the formula is undefined there")
        return _inside(chosen, symbol)
    if safe.is_leaf(expr) or isinstance(expr, Root | sp.Integral | sp.Sum):
        return expr
    args = [_inside(arg, symbol) for arg in expr.args]
    if isinstance(expr, sp.Min | sp.Max):
        best, side = args[0], 1 if isinstance(expr, sp.Max) else -1
        for other in args[1:]:
            best = other if _side(other - best, symbol) == side else best
        return best
    if isinstance(expr, _WITH_CASES):
        side = _side(args[0], symbol)
        return side * args[0] if isinstance(expr, sp.Abs) else expr.func(side, *args[1:])
    return expr if args == list(expr.args) else safe.build(expr, args)


def _side(expr: sp.Expr, symbol: sp.Symbol) -> int:
    if symbol in expr.free_symbols and is_zero(expr):
        raise _OnBoundary
    return sign(expr)


def _holds_around(case: sp.Basic, symbol: sp.Symbol) -> bool:
    if symbol not in case.free_symbols:
        return holds(case, {})
    if isinstance(case, Relational):
        return bool(case.func(_side(_inside(case.lhs - case.rhs, symbol), symbol), 0))
    found = (_holds_around(part, symbol) for part in case.args)
    return all(found) if isinstance(case, sp.And) else any(found) != isinstance(case, sp.Not)


def _value(expr: sp.Expr) -> sp.Expr:
    try:
        return resolve(expr, {})
    except Singular:
        raise ConditionError("the formula is undefined there") from None


def _on_boundary(expr: sp.Expr, symbol: sp.Symbol, conditions: Conditions) -> sp.Expr:
    value = _solved(_value(expr))
    if value.is_infinite:
        raise ConditionError("an infinite value has no derivative")
    with suppress(Declined):
        moves = allowed_moves(symbol, symbol, conditions)
        sides = [_value_and_slope(_solved(safe.replace(expr, move))) for move in moves]
        is_continuous = common_value([value, *(limit for limit, _ in sides)]) is not None
        slopes = [slope * move[symbol].diff(STEP) for (_, slope), move in zip(sides, moves, strict=True)]
        if is_continuous and (slope := common_value(slopes)) is not None:
            return slope
        if facts().is_solved:
            fault = "has a kink" if is_continuous else "jumps"
            raise ConditionError(f"the formula {fault} there, and has no derivative in {to_text(symbol)}")
    raise ConditionError(f"two cases meet there, and no common derivative in {to_text(symbol)} was found")


def _solved(expr: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {symbol: safe.hold_awkward(value) for symbol, value in facts().solved.items()})


def _value_and_slope(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Both as the step falls to zero. By the mean value theorem, the limit of the slope is the one-sided slope."""
    if found := attempt(coefficients, expr, 2):
        return found[0], found[1]
    limit = limit_near(expr)
    return limit, sp.nan if limit.is_infinite else limit_near(branch(expr).diff(STEP))
