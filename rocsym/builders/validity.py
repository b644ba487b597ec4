"""For which values of its symbols a typed function is what it is said to be.

What the rules cannot prove for all values stays a condition, which is checked when the values are known.
"""

from collections.abc import Callable, Set

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import Declined, attempt, between, explore, facts, known, signs
from rocsym.algebra.facts import Facts
from rocsym.algebra.piecewise import essential, exclusions
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.errors import ConditionError, ParameterError, RocsymError
from rocsym.result import Result
from rocsym.rules.monotone import sign_runs
from rocsym.symbolic.conditions import (
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    AnyOf,
    Condition,
    Conditions,
    Throughout,
    merged,
)
from rocsym.symbolic.text import to_text

_DIGITS = 30
_POINTS = 6


class Doubts:
    """What a check could not settle by algebra."""

    def __init__(self) -> None:
        self.signs: dict[Throughout, None] = {}
        self.equalities: dict[tuple[sp.Expr, sp.Expr, str, Facts], None] = {}


def require_not_negative(
    expr: sp.Expr, low: sp.Expr, high: sp.Expr, fault: str, doubts: Doubts, detail: Callable[[], str] = str
) -> None:
    with between(X, low, high):
        if known(expr, NONNEGATIVE):
            return
    try:
        runs = sign_runs(expr, X, low, high)
    except Declined:
        if not sp.Tuple(expr, low, high).free_symbols - {X}:
            raise
        with between(X, low, high):
            if any(attempt(end.sign, expr) == -1 for end in ends(X, low, high)):
                raise ConditionError(f"{fault} near an end of the support") from None
        doubts.signs[
            Throughout(safe.release(expr), X, safe.release(low), safe.release(high), f"or else {fault}")
        ] = None
        return
    for run in runs:
        if run.sign < 0:
            ends_shown = (Result(tidy(end)) for end in (run.low, run.high))
            left, right = (to_text(end.evalf(6)) if end.form != "closed" else str(end) for end in ends_shown)
            where = "" if expr.free_symbols - {X} else f" between {left} and {right}{detail()}"
            raise ConditionError(f"{fault}{where or ' on a part of the support'}")


def require_real(expr: sp.Expr, low: sp.Expr, high: sp.Expr, name: str, doubts: Doubts) -> None:
    """No root or logarithm of a negative number inside the interval."""
    for node in sp.postorder_traversal(expr):
        if not (node.is_Pow or isinstance(node, sp.log)) or not (base := node.args[0]).has(X):
            continue
        times = safe.whole_number(node.exp) if node.is_Pow else None
        if times is None:
            require_not_negative(
                base, low, high, f"{name} is not real, since {to_text(base)} is negative", doubts
            )


def require_equal(value: sp.Expr, target: sp.Expr, fault: str, doubts: Doubts) -> None:
    """`fault` has a place for the value. It must equal the target for all values of the symbols in this case."""
    difference = tidy(value - target)
    if known(difference, ZERO):
        return
    if difference.is_infinite or 0 not in signs(difference):
        raise ConditionError(fault.replace("{}", _shown(value)))
    doubts.equalities[value, target, fault, facts()] = None


def _shown(value: sp.Expr) -> str:
    result = Result(value)
    return to_text(result.evalf(12)) if result.form != "closed" and not value.free_symbols else to_text(value)


def valid_where(
    check: Callable[[Doubts], None], conditions: Conditions, settled: Set[sp.Symbol] = frozenset()
) -> Conditions:
    """The conditions under which the check passes. Raises `ParameterError` if it never does.

    A symbol without assumptions is taken to be positive, unless the check proves that it need not be, or its
    domain is `settled` already.
    """
    given = Facts().given(conditions)
    symbols = sorted(set().union(*(each.free_symbols for each in conditions)) - settled, key=str)
    plain = [symbol for symbol in symbols if {1, -1} <= given.signs(symbol) and symbol.is_real is None]

    def trial(positive: list[sp.Symbol]) -> tuple[Conditions, bool]:
        return _trial(check, merged(conditions, [Condition(symbol, POSITIVE) for symbol in positive]))

    try:
        best, _ = trial(plain)
    except ParameterError as first:
        if not plain:
            raise
        try:
            return trial([])[0]
        except ParameterError:
            raise first from None
    for symbol in [each for each in plain if 0 in given.signs(each)]:
        fewer = [each for each in plain if each != symbol]
        try:
            wider, is_proved = trial(fewer)
        except ParameterError:
            continue
        if is_proved and not any(isinstance(each, AnyOf) for each in wider):
            best, plain = wider, fewer
    return essential(best)


def _trial(check: Callable[[Doubts], None], conditions: Conditions) -> tuple[Conditions, bool]:
    doubts, base = Doubts(), Facts().given(conditions)
    try:
        conditions = merged(
            conditions, exclusions(explore(lambda: check(doubts), base, most=60), base), doubts.signs
        )
    except ConditionError as error:
        raise ParameterError(str(error)) from None
    except Declined as declined:
        raise ParameterError(
            f"could not check this function, since {str(declined) or 'no rule applies'}"
        ) from None
    points = sample_points(conditions, _POINTS) if doubts.signs or doubts.equalities else []
    if doubts.signs and not points:
        raise ParameterError(
            f"{next(iter(doubts.signs)).reason.removeprefix('or else ')} for all the values that were tried"
        )
    for value, target, fault, case in doubts.equalities:
        _check_by_number(value, target, fault, [point for point in points if case.admits(point)])
    return conditions, not (doubts.signs or doubts.equalities)


def _check_by_number(
    value: sp.Expr, target: sp.Expr, fault: str, points: list[dict[sp.Symbol, sp.Expr]]
) -> None:
    for point in points:
        try:
            found, wanted = (Result(side).substituted(point).evalf(_DIGITS + 5) for side in (value, target))
        except RocsymError as error:
            raise ParameterError(f"could not check this function: {error}") from None
        if abs(found - wanted) > sp.Rational(1, 10**_DIGITS):
            raise ParameterError(fault.replace("{}", _shown(value)))
