"""For which values of its symbols a typed function is what it is said to be.

What the rules cannot prove for all values stays a condition, which is checked when the values are known.
"""

from collections.abc import Callable, Set
from itertools import product
from typing import NamedTuple

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import (
    Case,
    Declined,
    answers,
    attempt,
    between,
    decline,
    explore,
    gap,
    is_zero,
    known,
    signs,
)
from rocsym.algebra.domains import requirements
from rocsym.algebra.facts import Facts
from rocsym.algebra.piecewise import essential, exclusions
from rocsym.algebra.powers import absolute
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.substitution import substitute_conditions
from rocsym.algebra.sums import is_rational_function
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import linear
from rocsym.calculus.monotone import Run, runs_by_slope, sign_runs
from rocsym.errors import ConditionError, ParameterError, RocsymError
from rocsym.result import Result
from rocsym.symbolic.conditions import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    AnyOf,
    Condition,
    Conditions,
    Equal,
    Throughout,
    merged,
)
from rocsym.symbolic.text import to_text

_POINTS = 6


class Doubts:
    """What a check could not settle by algebra in one case."""

    def __init__(self) -> None:
        self.signs: dict[Throughout, None] = {}
        self.equalities: list[tuple[sp.Expr, sp.Expr, str]] = []


def require_not_negative(
    expr: sp.Expr, low: sp.Expr, high: sp.Expr, fault: str, doubts: Doubts, detail: Callable[[], str] = str
) -> None:
    with between(X, low, high):
        if known(expr, NONNEGATIVE):
            return
    try:
        runs = _runs(expr, low, high)
    except Declined:
        if not sp.Tuple(expr, low, high).free_symbols - {X}:
            raise
        require_at_the_ends(expr, low, high, fault)
        formula, start, stop = map(safe.release, (expr, low, high))
        doubts.signs[Throughout(formula, X, start, stop, tuple(answers()), f"or else {fault}")] = None
        return
    for run in runs:
        if run.sign < 0:
            ends_shown = (Result(tidy(end)) for end in (run.low, run.high))
            left, right = (to_text(end.evalf(6)) if end.form != "closed" else str(end) for end in ends_shown)
            where = "" if expr.free_symbols - {X} else f" between {left} and {right}{detail()}"
            raise ConditionError(f"{fault}{where or ' on a part of the support'}")


def require_at_the_ends(expr: sp.Expr, low: sp.Expr, high: sp.Expr, fault: str) -> None:
    with between(X, low, high):
        if any(attempt(end.sign, expr) == -1 for end in ends(X, low, high)):
            raise ConditionError(f"{fault} near an end of the support") from None


def _runs(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Run]:
    if not sp.Tuple(expr, low, high).free_symbols - {X}:
        return sign_runs(expr, X, low, high)
    runs = attempt(_over_a_full_turn, expr, low, high) or attempt(sign_runs, expr, X, low, high)
    return runs or runs_by_slope(expr, X, low, high)


def _over_a_full_turn(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Run]:
    """The signs of a function of one sine or cosine that takes every value from -1 to 1, whatever its phase."""
    waves = [each for each in expr.atoms(sp.sin, sp.cos) if each.has(X)]
    line = linear(waves[0].args[0], X) if len(waves) == 1 else None
    if line is None or not known(line[1], NONZERO):
        decline()
    if gap(low, high) != sp.oo and not known(absolute(line[1]) * (high - low) - 2 * sp.pi, NONNEGATIVE):
        decline()
    with between(X, low, high):
        rest = sp.Mul(*(each for each in sp.Mul.make_args(expr) if not known(each, POSITIVE)))
    if rest.xreplace({waves[0]: sp.S.Zero}).has(X):
        decline()
    return sign_runs(rest.xreplace({waves[0]: X}), X, -sp.S.One, sp.S.One)


def require_real(expr: sp.Expr, low: sp.Expr, high: sp.Expr, name: str, doubts: Doubts) -> None:
    """No root or logarithm of a negative number inside the interval, and the like."""
    for need, *_ in requirements(expr, limits=True):
        if need.expr.has(X):
            fault = f"{name} is not real, since {to_text(need.expr)} is negative"
            require_not_negative(need.expr, low, high, fault, doubts)


def require_equal(value: sp.Expr, target: sp.Expr, fault: str, doubts: Doubts) -> None:
    """`fault` has a place for the value. It must equal the target for all values of the symbols in this case."""
    difference = tidy((value - target).rewrite(HyperbolicFunction, sp.exp))
    if known(difference, ZERO):
        return
    # A rational function that is not plainly 0 hides no identity, so it can be asked about.
    if is_rational_function(difference) and is_zero(difference):
        return
    if difference.is_infinite or 0 not in signs(difference):
        raise ConditionError(fault.replace("{}", _shown(value)))
    doubts.equalities.append((safe.release(value), safe.release(target), fault))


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

    def trial(positive: list[sp.Symbol]) -> _Trial:
        return _trial(check, merged(conditions, [Condition(symbol, POSITIVE) for symbol in positive]))

    try:
        best = _with_doubts(trial(plain))
    except ParameterError as first:
        if not plain:
            raise
        try:
            return _with_doubts(trial([]))
        except ParameterError:
            raise first from None
    for symbol in [each for each in plain if 0 in given.signs(each)]:
        fewer = [each for each in plain if each != symbol]
        try:
            wider = trial(fewer)
        except ParameterError:
            continue
        if wider.is_proved and not any(isinstance(each, AnyOf) for each in wider.conditions):
            best, plain = wider.conditions, fewer
    return essential(best)


class _Trial(NamedTuple):
    """The conditions that keep out the cases in which a check fails, and its doubts in each of the others."""

    conditions: Conditions
    passed: list[tuple[Case, Doubts]]

    @property
    def is_proved(self) -> bool:
        return not any(doubts.signs or doubts.equalities for _, doubts in self.passed)


def _is_general(case: Case) -> bool:
    return all(answer.signs != ZERO for answer in case.answers)


def _trial(check: Callable[[Doubts], None], conditions: Conditions) -> _Trial:
    def doubts_in_a_case() -> Doubts:
        check(doubts := Doubts())
        return doubts

    base = Facts().given(conditions)
    try:
        cases = explore(doubts_in_a_case, base, most=60)
        # A function that fails in every general case is a mistake, even if it is a law at some special value.
        faults = [case.error for case in cases if _is_general(case)]
        if faults and all(faults):
            raise ParameterError(str(faults[0]))
        passed = [(case, case.value) for case in cases if case.value is not None]
        return _Trial(merged(conditions, exclusions(cases, base)), passed)
    except ConditionError as error:
        raise ParameterError(str(error)) from None
    except Declined as declined:
        raise ParameterError(
            f"could not check this function, since {str(declined) or 'no rule applies'}"
        ) from None


def _with_doubts(trial: _Trial) -> Conditions:
    """The conditions, and each doubt as one more. A function that fails at the first values tried is refused."""
    if trial.is_proved:
        return trial.conditions
    unsettled = [each for _, doubts in trial.passed for each in doubts.signs]
    conditions = merged(trial.conditions, unsettled)
    general = [each for each in trial.passed if _is_general(each[0])] or trial.passed
    try:
        points = sample_points(conditions, _POINTS)
        faults = [_fault_by_number(case, doubts, points) for case, doubts in general]
    except RocsymError as error:
        raise ParameterError(f"could not check this function: {error}") from None
    if unsettled and not points:
        raise ParameterError(
            f"{unsettled[0].reason.removeprefix('or else ')} for all the values that were tried"
        )
    if all(faults):
        raise ParameterError(faults[0])
    given = Facts().given(conditions)
    equalities = []
    for case, doubts in trial.passed:
        if not all(given.signs(each.expr) & each.signs for each in case.answers):
            continue
        region = merged(each for each in case.answers if not given.signs(each.expr) <= each.signs)
        equalities += [
            Equal(value, target, region, f"or else {fault.replace('{}', to_text(value))}")  # type: ignore[arg-type]
            for value, target, fault in doubts.equalities
        ]
    return merged(conditions, equalities)


def _fault_by_number(case: Case, doubts: Doubts, points: list[dict[sp.Symbol, sp.Expr]]) -> str | None:
    for point, (value, target, fault) in product(filter(case.facts.admits, points), doubts.equalities):
        try:
            substitute_conditions((Equal(value, target),), point)
        except ConditionError:
            return fault.replace("{}", _shown(value))
    return None
