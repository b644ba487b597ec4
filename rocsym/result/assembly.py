"""From the cases of a derivation to the parts of a result."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import MOST_CASES, MOST_EFFORT, Case, Declined, decline, explore, facts
from rocsym.algebra.facts import Facts
from rocsym.algebra.mirrors import merge_mirrors
from rocsym.algebra.ordinary import is_ordinary
from rocsym.algebra.piecewise import essential, exclusions, join, region_of
from rocsym.algebra.shortening import shortened
from rocsym.algebra.substitution import Singular, resolve
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import renamed, renaming
from rocsym.errors import DerivationError
from rocsym.symbolic.conditions import ZERO, Condition, Conditions, merged
from rocsym.symbolic.implicit import Sampled
from rocsym.symbolic.steps import ON_A_BOUNDARY, Step


class Formula(NamedTuple):
    expr: sp.Expr
    conditions: Conditions
    steps: tuple[Step, ...]


def by_cases(
    derive: Callable[[], sp.Expr],
    conditions: Conditions,
    interior: Conditions = (),
    longest: float = math.inf,
    effort: float = MOST_EFFORT,
    focus: sp.Expr | None = None,
    most: int = MOST_CASES,
) -> Formula:
    """Derive a value in every case, tidy it, and join the cases.

    `interior` is assumed as well, but not stated: the caller sees to the boundary. It declines once all
    the cases together are `longest` symbols long.
    """
    base = Facts().given((*conditions, *interior))
    ink = 0.0

    def value() -> sp.Expr:
        nonlocal ink
        raw = sp.S(derive())
        # Where the ratio had to be read at points, the definition is a far slower way to the digits.
        if not raw.free_symbols and size(raw) > longest / 3 and not raw.has(Sampled):
            decline("the formula is too long to be of use")
        finished = _finished(raw)
        ink += size(finished) * bool(finished.free_symbols)
        return finished if ink <= longest else decline("the formula is too long to be of use")

    cases = explore(value, base, most, effort)
    excluded = exclusions(cases, base)
    if any(not each.free_symbols for each in excluded):
        raise DerivationError(f"could not decide whether {excluded[0]} ({excluded[0].reason})")
    _absorb_boundaries(cases)
    steps = _steps([case for case in cases if case.error is None])
    merge_mirrors(cases, base, focus)
    expr = shortened(join(cases, base.given(excluded), focus), base)
    return Formula(expr, essential(merged(conditions, excluded)), steps)


def conditions_for(check: Callable[[], object], conditions: Conditions) -> Conditions:
    """The conditions, narrowed to the cases in which the check raises no `ConditionError`."""
    base = Facts().given(conditions)
    try:
        return merged(conditions, exclusions(explore(check, base), base))
    except Declined as declined:
        raise DerivationError(
            f"could not check this law, since {str(declined) or 'no rule applies'}"
        ) from None


def _finished(value: sp.Expr) -> sp.Expr:
    value = sp.S(value)
    if safe.distinct_parts(value, type(sp.nan), type(sp.zoo)):
        decline("a formula came out undefined")
    return tidy(with_equalities(safe.release(value)))


def with_equalities(value: sp.Expr) -> sp.Expr:
    """In a case such as a = b, write the value without one of them."""
    try:
        return resolve(value, facts().solved) if facts().solved else value
    except Singular:
        return value


def _absorb_boundaries(cases: list[Case]) -> None:
    """A case such as a = b needs no piece of its own if the formulas of its neighbours hold there too."""
    valid = [(case, region_of(case.answers)) for case in cases if case.error is None]

    def absorbed(case: Case, equations: set[sp.Expr], may_split: bool) -> list[Case]:
        for other, around in valid:
            # Whatever else the neighbour's formula needs, such as a denominator that is not 0, must hold here.
            unmet = {expr for expr, signs in around.items() if not case.facts.signs(expr) <= signs}
            if len(unmet) == 1 and unmet <= equations and _holds_in(other.value, case):
                return [replace(case, value=other.value)]
            if may_split and len(unmet) == 2 and len(rest := unmet - equations) == 1:
                (inside,) = (Condition(expr, around[expr]) for expr in rest)
                halves = [(case.facts.given([c]), [*case.answers, c]) for c in (inside, inside.negated())]
                parts = [Case(*half, value=case.value) for half in halves if not half[0].is_contradictory]
                if parts[1:] and all(found := [absorbed(part, equations, False) for part in parts]):
                    return [part for (part,) in found]
        return []

    for case, region in valid:
        equations = {expr for expr, signs in region.items() if signs == ZERO}
        if equations and (parts := absorbed(case, equations, len(region) == 1)):
            case.facts, case.answers, case.value = parts[0].facts, parts[0].answers, parts[0].value
            cases += parts[1:]


def _holds_in(formula: sp.Expr, case: Case) -> bool:
    own: sp.Expr = case.value

    def value() -> sp.Expr:
        restricted = with_equalities(formula)
        # What is left of an equation could hide a division by zero.
        is_solved = facts().is_solved and not restricted.has(*facts().solved)
        return tidy(restricted - own) if is_solved else sp.nan

    if formula.has(sp.Integral) or any(not is_ordinary(each) and each.is_infinite for each in (formula, own)):
        return formula == own
    return formula == own or [each.value for each in explore(value, case.facts)] == [0]


def _steps(cases: list[Case]) -> tuple[Step, ...]:
    """Those of all cases, then those of each. A boundary that has a neighbour's formula only says so."""
    regions = [tuple(Condition(*pair) for pair in region_of(case.answers).items()) for case in cases]
    equations = [sum(each.signs == ZERO for each in region) for region in regions]
    own, boundaries = [], []
    for count, case, region in sorted(zip(equations, cases, regions, strict=True), key=lambda each: each[0]):
        if any(
            other.value == case.value and fewer < count for other, fewer in zip(cases, equations, strict=True)
        ):
            boundaries.append(Step(ON_A_BOUNDARY, case.value, case=region))
        else:
            own.append((dict.fromkeys(case.steps), region))
    shared = [step for step in own[0][0] if all(step in steps for steps, _ in own[1:])]
    # With one case left, its steps may still fail on the boundaries.
    shared = [] if boundaries and len(own) == 1 else shared
    apart = (replace(step, case=region) for steps, region in own for step in steps if step not in shared)
    return (*shared, *apart, *boundaries)


def with_free_names(expr: sp.Expr, conditions: Conditions, first: dict[sp.Dummy, sp.Dummy]) -> sp.Expr:
    """Rename the `first` variables as given, and any other whose name a parameter has."""
    taken = {symbol.name for symbol in (*_symbols(conditions), *first.values())}
    bound = safe.distinct_parts(expr, sp.Dummy) - set(first) - _symbols(conditions)
    return renamed(expr, {**renaming(bound, taken), **first})


def _symbols(conditions: Conditions) -> set[sp.Symbol]:
    """The parameters, which may be dummies too."""
    return set().union(*(each.free_symbols for each in conditions))
