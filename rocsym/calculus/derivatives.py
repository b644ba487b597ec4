"""The derivative of a formula that has cases, kinks or jumps.

Inside a case it is the derivative of that case's formula. On a boundary, the formula of the boundary says nothing
about it: the derivative is the common slope of the formulas on both sides, if they meet the value there.
"""

from contextlib import suppress

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    briefly,
    decline,
    facts,
    gap,
    known,
    known_equal,
    sign,
    signs,
)
from rocsym.algebra.continuity import breaks
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.limits import allowed_moves, common_value
from rocsym.algebra.series import STEP, NoPowerSeries, branch, coefficients, limit_near
from rocsym.algebra.slopes import BINDERS, STEPS, WITH_CASES, OnBoundary, end_reached, side_of, slope
from rocsym.algebra.substitution import Singular, holds, resolve
from rocsym.algebra.tidy import tidy
from rocsym.calculus.domination import body_and_span
from rocsym.calculus.limits import series_of
from rocsym.errors import ConditionError, DerivationError
from rocsym.symbolic.conditions import NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Condition, Conditions
from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.implicit import Root, integral
from rocsym.symbolic.text import to_text

_EFFORT = 2000
_CLOSED = (NONNEGATIVE, NONPOSITIVE)


def derivative(expr: sp.Expr, symbol: sp.Symbol, conditions: Conditions) -> sp.Expr:
    """The derivative in the current case. Raises `ConditionError` where there is none."""
    try:
        inside = _inside(expr, symbol)
        if inside.is_infinite:
            raise ConditionError("an infinite value has no derivative")
        _require_smooth(inside, symbol, conditions)
        return slope(inside, {symbol: sp.S.One})
    except OnBoundary:
        return _on_boundary(expr, symbol, conditions)


def _troubles(node: sp.Basic, symbol: sp.Symbol) -> list[sp.Expr]:
    """The operation is smooth in the symbol wherever none of these is zero."""
    needs = smooth_where(node) if isinstance(node, sp.Expr) else []
    if (found := breaks(node) if needs is None else [need.expr for need in needs]) is None:
        raise DerivationError(
            f"{type(node).__name__} is not known to be smooth in {to_text(symbol)}, so it was not differentiated"
        )
    return [each for each in found if each.has(symbol)]


def _require_smooth(
    expr: sp.Basic, symbol: sp.Symbol, conditions: Conditions, bound: frozenset[sp.Symbol] = frozenset()
) -> None:
    """A singular point is a boundary, since the derivative of atan(1/a) no longer shows the jump.

    `slope` sees to those that depend on the `bound` variable of an integral, a sum or a root.
    """
    if symbol not in expr.free_symbols or safe.is_leaf(expr) or isinstance(expr, STEPS):
        return
    if isinstance(expr, Root) and not expr.free_symbols & bound:
        end_reached(expr, {symbol: sp.S.One})
    if isinstance(expr, BINDERS):
        bound = bound.union(expr.bound_symbols)
    for arg in expr.args[:1] if isinstance(expr, Summand) else expr.args:
        _require_smooth(arg, symbol, conditions, bound)
    if not isinstance(expr, sp.Expr) or isinstance(expr, (*BINDERS, *WITH_CASES, Summand)):
        return
    if isinstance(expr, sp.log) and expr.has(sp.Integral):
        return  # its pole stays in sight, and a condition on an integral is costly to check
    own = [each.expr for each in conditions if isinstance(each, Condition) and each.signs in _CLOSED]
    for trouble in (
        each for each in _troubles(expr, symbol) if not each.free_symbols & bound and 0 in signs(each)
    ):
        # At an end of the domain the formula holds as a limit, and so does its derivative.
        there = facts().given([Condition(trouble, ZERO)])
        if not any(each.has(symbol) and there.signs(each) == ZERO for each in own):
            _side(trouble, symbol)


def _inside(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The one formula that holds all around the symbol's value."""
    if symbol not in expr.free_symbols:
        return _value(expr)
    if isinstance(expr, sp.Piecewise):
        chosen = next((value for value, case in expr.args if _holds_around(case, symbol)), None)
        if chosen is None:
            raise ConditionError("the formula is undefined there")
        return _inside(chosen, symbol)
    if safe.is_leaf(expr) or isinstance(expr, BINDERS):
        return expr
    args = [_inside(arg, symbol) for arg in expr.args]
    if isinstance(expr, sp.Min | sp.Max):
        best, side = args[0], 1 if isinstance(expr, sp.Max) else -1
        for other in args[1:]:
            best = other if _side(other - best, symbol) == side else best
        return best
    if isinstance(expr, WITH_CASES):
        side = _side(args[0], symbol)
        return side * args[0] if isinstance(expr, sp.Abs) else expr.func(side, *args[1:])
    return expr if args == list(expr.args) else safe.build(expr, args)


def _side(expr: sp.Expr, symbol: sp.Symbol) -> int:
    return side_of(expr, {symbol: sp.S.One})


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
    if value in (sp.oo, -sp.oo):
        raise ConditionError("an infinite value has no derivative")
    # Cases that were merged, as in max(0, a), are parted again: the series on each side need that sign.
    for kink in sp.ordered(value.atoms(sp.Max, sp.Min, sp.Abs)):
        if kink.free_symbols <= value.free_symbols:
            sign(kink.args[0] - sum(kink.args[1:2]))
    own = (
        [] if value.has(sp.nan, sp.zoo, sp.AccumBounds) else [value]
    )  # at a removable singularity there is none
    # On a boundary that is not solved for a symbol, series seldom succeed, and grow fast.
    with suppress(Declined, OnBoundary), briefly(_EFFORT if facts().is_solved else _EFFORT / 10):
        moves = allowed_moves(symbol, symbol, conditions)
        with suppress(Declined, OnBoundary):
            if expr.has(sp.Integral):
                return _where_integrals_meet(expr, symbol, conditions)
        sides = [_value_and_slope(_solved(safe.replace(expr, move))) for move in moves]
        height = common_value([*map(_as_series_write_it, own), *(limit for limit, _ in sides)])
        is_continuous = height is not None and not height.is_infinite
        slopes = [rate * move[symbol].diff(STEP) for (_, rate), move in zip(sides, moves, strict=True)]
        if is_continuous and (common := common_value(slopes)) is not None:
            return common
        if facts().is_solved:
            fault = "has a kink" if is_continuous else "jumps"
            raise ConditionError(f"the formula {fault} there, and has no derivative in {to_text(symbol)}")
    raise ConditionError(f"two cases meet there, and no common derivative in {to_text(symbol)} was found")


def _as_series_write_it(value: sp.Expr) -> sp.Expr:
    """With its integrals closed where the rules can, so that it is seen to equal the limits from both sides."""
    spans = {
        each: body_and_span(each)
        for each in value.atoms(sp.Integral)
        if each.free_symbols <= value.free_symbols
    }
    return safe.replace(value, {each: over.total(body) for each, (body, over) in spans.items()})


def _where_integrals_meet(expr: sp.Expr, symbol: sp.Symbol, conditions: Conditions) -> sp.Expr:
    """The slope, if the formula of each side is smooth at the boundary too, and all come to the same integrals."""
    values, slopes = [_value(expr)], []
    for move in allowed_moves(symbol, symbol, conditions):
        values.append(safe.replace(branch(safe.replace(expr, move)), {STEP: sp.S.Zero}))
        _require_smooth(values[-1], symbol, ())
        slopes.append(slope(values[-1], {symbol: sp.S.One}))
    values, slopes = ([_spelled_alike(_solved(each)) for each in group] for group in (values, slopes))
    agree = all(tidy(each - group[0]) == 0 for group in (values, slopes) for each in group[1:])
    return slopes[0] if agree and slopes else decline()


def _spelled_alike(expr: sp.Expr) -> sp.Expr:
    """The expression with tidy integrands, and without the integrals over a single point."""

    def spelled(body: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        if known_equal(low, high):
            return sp.S.Zero
        with between(x, *((low, high) if known(gap(low, high), POSITIVE) else (-sp.oo, sp.oo))):
            return integral(tidy(body), x, low, high)

    single = (each for each in expr.atoms(sp.Integral) if len(each.limits) == 1)
    return safe.replace(expr, {each: spelled(each.function, *each.limits[0]) for each in single})


def _solved(expr: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {symbol: safe.hold_awkward(value) for symbol, value in facts().solved.items()})


def _value_and_slope(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Both as the step falls to zero. By the mean value theorem, the limit of the slope is the one-sided slope."""
    with suppress(Declined, NoPowerSeries):
        if expr.has(*BINDERS) and min(terms := series_of(expr, 2), default=0) >= 0:
            return terms.get(0, sp.S.Zero), terms.get(1, sp.S.Zero)
    if found := attempt(coefficients, expr, 2):
        return found[0], found[1]
    limit = limit_near(expr)
    return limit, sp.nan if limit.is_infinite else limit_near(slope(branch(expr), {STEP: sp.S.One}))
