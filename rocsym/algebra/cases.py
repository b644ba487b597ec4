"""Derivation by cases.

A rule is written as if the parameters were numbers, and asks questions such as `is_positive(k - 1)`.
Where the conditions do not settle a question, `explore` runs the rule once for each answer.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Generic, NoReturn, ParamSpec, TypeVar, cast

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.errors import ConditionError, DerivationError
from rocsym.numeric.progress import task, tell
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, ZERO, AnyCondition, Condition, Signs
from rocsym.symbolic.steps import Step

MOST_CASES = 100
MOST_EFFORT = 30_000.0

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class Declined(Exception):
    """A rule does not apply. The message, if any, says why."""


class _Impossible(Exception):
    """The answers so far contradict each other, so no parameters reach this case."""


@dataclass
class Case(Generic[Value]):
    """One run of a derivation: the answers that it got, and its value or the error that excludes it."""

    facts: Facts
    answers: list[Condition]
    steps: list[Step] = field(default_factory=list)
    value: Value | None = None
    error: ConditionError | None = None


_Questions = dict[tuple[sp.Expr, Signs], bool]


@dataclass
class _Run:
    case: Case
    waiting: list[tuple[list[Condition], _Questions]]
    asked: _Questions
    effort: list[float]
    """What is left of the effort that all the cases may take together."""
    bound: frozenset[sp.Symbol] = frozenset()


_current: ContextVar[_Run] = ContextVar("rocsym_case")


@task
def explore(
    derive: Callable[[], Value],
    conditions: Iterable[AnyCondition] | Facts,
    most: int = MOST_CASES,
    most_effort: float = MOST_EFFORT,
) -> list[Case[Value]]:
    """Run `derive` in every case that it tells apart. It is declined if any of them is.

    A `ConditionError` says that the quantity does not exist in that case, and is kept as the case's `error`.
    """
    base = conditions if isinstance(conditions, Facts) else Facts().given(conditions)
    waiting: list[tuple[list[Condition], _Questions]] = [([], {})]
    cases: list[Case[Value]] = []
    effort = [most_effort]
    while waiting:
        if len(cases) + len(waiting) > most:
            raise Declined(f"it has more than {most} cases")
        answers, asked = waiting.pop(0)
        facts = base
        for answer in answers:
            facts = facts.given([answer])
        case: Case[Value] = Case(facts, answers)
        token = _current.set(_Run(case, waiting, asked, effort))
        try:
            case.value = derive()
        except _Impossible:
            continue
        except DerivationError:
            raise
        except ConditionError as error:
            case.error = error
        finally:
            _current.reset(token)
        cases.append(case)
    if not cases:
        raise ConditionError("the conditions on the parameters contradict each other")
    return cases


def only_case(derive: Callable[[], Value]) -> Value:
    """The value of a derivation that has numbers for all its parameters."""
    case, *others = explore(derive, ())
    if case.error is not None or others:
        raise case.error or DerivationError("a sign could not be decided")
    return cast(Value, case.value)


_coarse: ContextVar[bool] = ContextVar("rocsym_coarse", default=False)


@contextmanager
def coarsely() -> Iterator[None]:
    """Ask the rules for definitions that open as few cases as they can."""
    token = _coarse.set(True)
    try:
        yield
    finally:
        _coarse.reset(token)


def is_coarse() -> bool:
    return _coarse.get()


def spend(effort: float = 1) -> None:
    """Count work, in units of about one rewrite. Counting, unlike a clock, gives up alike on every machine."""
    tell()
    if (run := _current.get(None)) is not None:
        run.effort[0] -= effort
        if run.effort[0] < 0:
            raise Declined("it is too much work")


@contextmanager
def briefly(most: float = math.inf) -> Iterator[None]:
    """For an attempt that may fail without harm: it gets a share of the effort, and cannot use up the rest."""
    effort = _current.get().effort
    before = effort[0]
    effort[0] = share = min(before / 4, most)
    try:
        yield
    finally:
        effort[0] = before - (share - max(effort[0], 0))


def facts() -> Facts:
    """What is known in the current case."""
    run = _current.get(None)
    return Facts() if run is None else run.case.facts


def answers() -> list[Condition]:
    """What sets the current case apart from the others, so far."""
    return list(_current.get().case.answers)


def signs(expr: sp.Expr) -> Signs:
    """The signs that the expression may have. This never opens a new case."""
    return facts().signs(sp.S(expr))


def known(expr: sp.Expr, wanted: Signs) -> bool:
    """Whether the sign is certain to be one of those wanted. This never opens a new case."""
    return signs(expr) <= wanted


def ask(expr: sp.Expr, wanted: Signs) -> bool:
    """Whether the sign is one of those wanted. If it may or may not be, both cases are explored."""
    run, expr = _current.get(), sp.S(expr)
    case = run.case
    possible = case.facts.signs(expr)
    if not possible or case.facts.is_contradictory:
        raise _Impossible
    if possible <= wanted or not possible & wanted:
        return possible <= wanted
    if (expr, wanted) in run.asked:
        return run.asked[expr, wanted]
    yes, no = (case.facts.reduce(Condition(expr, part)) for part in (possible & wanted, possible - wanted))
    if yes.expr.free_symbols & run.bound:
        raise Declined
    # The general case goes first: it is the likeliest to decline.
    holds = yes.signs != ZERO
    taken, other = (yes, no) if holds else (no, yes)
    run.waiting.append(([*case.answers, other], {**run.asked, (expr, wanted): not holds}))
    run.asked[expr, wanted] = holds
    case.answers.append(taken)
    case.facts = case.facts.given([taken])
    return holds


def assume(expr: sp.Expr, signs: Signs) -> None:
    """Tell the current case something that is true in it, so that no case is opened in which it is false."""
    case = _current.get().case
    if expr.free_symbols:
        case.facts = case.facts.given([Condition(expr, signs)])


def is_positive(expr: sp.Expr) -> bool:
    return ask(expr, POSITIVE)


def is_zero(expr: sp.Expr) -> bool:
    return ask(expr, ZERO)


def sign(expr: sp.Expr) -> int:
    return 1 if is_positive(expr) else 0 if is_zero(expr) else -1


def gap(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """`high - low`, for ends that may be infinite."""
    low, high = safe.absorbed(low), safe.absorbed(high)
    if low == high:
        return sp.S.Zero
    if high == sp.oo or low == -sp.oo:
        return sp.oo
    return -sp.oo if high == -sp.oo or low == sp.oo else high - low


def is_below(low: sp.Expr, high: sp.Expr) -> bool:
    return ask(gap(low, high), POSITIVE)


def is_at_most(low: sp.Expr, high: sp.Expr) -> bool:
    return ask(gap(low, high), NONNEGATIVE)


def known_equal(first: sp.Expr, second: sp.Expr) -> bool:
    return known(gap(sp.S(first), sp.S(second)), ZERO)


def in_order(points: Iterable[sp.Expr]) -> list[sp.Expr]:
    """The points, sorted, each once."""
    ordered: list[sp.Expr] = []
    for point in dict.fromkeys(points):
        place = next(
            (index for index, other in enumerate(ordered) if not is_below(other, point)), len(ordered)
        )
        if place == len(ordered) or not is_zero(gap(point, ordered[place])):
            ordered.insert(place, point)
    return ordered


def require_positive(*exprs: sp.Expr) -> None:
    """Decline unless all are positive: the region of convergence of a formula."""
    if not all(is_positive(expr) for expr in exprs):
        decline()


def decline(reason: str = "") -> NoReturn:
    raise Declined(reason)


@contextmanager
def between(variable: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Iterator[None]:
    """Reason about a variable on an open interval. No case may depend on it."""
    run = _current.get()
    case, outer_facts, outer_bound, answered = run.case, run.case.facts, run.bound, len(run.case.answers)
    run.bound, case.facts = outer_bound | {variable}, outer_facts.within(variable, low, high)
    try:
        yield
    finally:
        run.bound, case.facts = outer_bound, outer_facts
        for answer in case.answers[answered:]:
            case.facts = case.facts.given([answer])


def bound_variables() -> frozenset[sp.Symbol]:
    return _current.get().bound


def note(rule: str, expr: sp.Expr, subject: sp.Expr | None = None, **more: tuple) -> sp.Expr:
    """Record a step, and pass its right-hand side on."""
    _current.get().case.steps.append(Step(rule, expr, subject, **more))
    return expr


def attempt(
    rule: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Value | None:
    """The rule's value, or `None` if it declines, in which case it leaves no steps."""
    steps = _current.get().case.steps
    recorded = len(steps)
    try:
        return rule(*args, **kwargs)
    except Declined:
        del steps[recorded:]
        return None


@contextmanager
def unrecorded() -> Iterator[None]:
    """Work aside, leaving no steps."""
    steps = _current.get().case.steps
    recorded = len(steps)
    try:
        yield
    finally:
        del steps[recorded:]


@contextmanager
def about(subject: sp.Expr) -> Iterator[None]:
    """Derive a part: what its steps say of "the quantity", they say of this subject."""
    steps = _current.get().case.steps
    recorded = len(steps)
    yield
    steps[recorded:] = [
        step if step.subject is not None else replace(step, subject=subject) for step in steps[recorded:]
    ]


_UNDER_WAY = object()


def remembered(function: Callable[..., Value]) -> Callable[..., Value]:
    """Keep the results of a function that depends on its arguments and the facts alone."""

    @wraps(function)
    def remembering(*args: Hashable) -> Value:
        key = (function, *args)
        if key not in (memo := facts().memo):
            spend()
            memo[key] = _UNDER_WAY
            try:
                value = function(*args)
            finally:
                del memo[key]
            # It may have opened cases, so the facts are fetched again.
            facts().memo[key] = value
            return value
        return decline("it leads back to itself") if memo[key] is _UNDER_WAY else memo[key]

    return remembering
