"""Join the cases of a derivation into one formula and its conditions."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Case, decline, explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import with_squares_completed
from rocsym.algebra.safe import connect
from rocsym.algebra.tidy import tidy
from rocsym.symbolic.conditions import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    REAL,
    RELATIONS,
    ZERO,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    Signs,
    mirrored,
)

Region = dict[sp.Expr, Signs]

_MOST_FOR_A_HULL = 16


def region_of(answers: Sequence[Condition]) -> Region:
    region: Region = {}
    for answer in answers:
        region[answer.expr] = region.get(answer.expr, REAL) & answer.signs
    return region


def _conditions(region: Region) -> list[Condition]:
    return [Condition(expr, signs) for expr, signs in region.items()]


def _pruned(region: Region, base: Facts) -> Region:
    """The same region, without the conditions that the others imply."""
    region = dict(region)
    for expr in list(region):
        others = {other: signs for other, signs in region.items() if other != expr}
        possible = base.given(_conditions(others)).signs(expr)
        if region[expr] == NONZERO and base.given(_conditions({expr: ZERO, **others})).is_contradictory:
            possible -= ZERO
        if possible <= region[expr]:
            region = others
        elif possible & region[expr]:
            region[expr] &= possible
    return region


def _union(first: Region, second: Region) -> Region | None:
    differing = [expr for expr in {**first, **second} if first.get(expr, REAL) != second.get(expr, REAL)]
    if len(differing) > 1:
        return None
    joined = {expr: first.get(expr, REAL) | second.get(expr, REAL) for expr in {**first, **second}}
    return {expr: signs for expr, signs in joined.items() if signs != REAL}


def _fused(regions: list[Region]) -> list[Region]:
    for first, second in combinations(range(len(regions)), 2):
        if (union := _union(regions[first], regions[second])) is not None:
            return _fused(
                [union, *(each for index, each in enumerate(regions) if index not in (first, second))]
            )
    return regions


def _hull(regions: list[Region], others: list[Region], base: Facts) -> Region | None:
    """One region that holds all these and meets none of the others."""
    within = [base.given(_conditions(region)) for region in regions]
    exprs = dict.fromkeys(expr for region in (*regions, *others) for expr in region)
    hull = {expr: frozenset().union(*(facts.signs(expr) for facts in within)) for expr in exprs}
    hull = {expr: signs for expr, signs in hull.items() if signs != REAL}
    for other in others:
        facts = base.given(_conditions(other))
        if all(facts.signs(expr) & signs for expr, signs in hull.items()):
            return None
    return hull


def simplest(regions: list[Region], others: list[Region], base: Facts) -> list[Region]:
    """Fewer and shorter regions with the same union, given those that make up the rest."""
    if len(regions) > 1 and len(regions) + len(others) <= _MOST_FOR_A_HULL:
        hull = _hull(regions, others, base)
        regions = regions if hull is None else [hull]
    return _fused([_pruned(region, base) for region in _fused(regions)])


def _relation(condition: Condition, facts: Facts, focus: sp.Expr | None) -> sp.Basic:
    """Solved for the symbol in focus, if it is linear in that."""
    condition = Condition(with_squares_completed(condition.expr), condition.signs)
    if focus is None or not focus.is_Symbol or not condition.expr.has(focus):
        return condition.relation()
    slope = condition.expr.diff(focus)
    if slope.has(focus) or facts.signs(slope) not in (POSITIVE, NEGATIVE):
        return condition.relation()
    bound = explore(lambda: tidy(-safe.replace(condition.expr, {focus: sp.S.Zero}) / slope), facts)[0].value
    signs = condition.signs if facts.signs(slope) == POSITIVE else mirrored(condition.signs)
    return RELATIONS[signs](focus, bound, evaluate=False)


def _as_boolean(regions: list[Region], facts: Facts, focus: sp.Expr | None) -> sp.Basic:
    options = [
        connect(sp.And, [_relation(each, facts, focus) for each in _conditions(region)]) for region in regions
    ]
    return sp.true if sp.true in options else connect(sp.Or, options)


def exclusions(cases: Sequence[Case], base: Facts) -> Conditions:
    """The conditions that keep the parameters out of the cases that ended in an error."""
    failed = [case for case in cases if case.error is not None]
    if len(failed) == len(cases) and failed[0].error is not None:
        raise failed[0].error
    conditions: list[Condition | AnyOf] = []
    reasons = dict.fromkeys(str(case.error) for case in failed)
    groups = {
        reason: _fused([region_of(case.answers) for case in failed if str(case.error) == reason])
        for reason in reasons
    }
    together = _fused([region for regions in groups.values() for region in regions])
    if len(reasons) == 2 and len(together) < sum(map(len, groups.values())):
        groups = {", or else ".join(reasons): together}
    for reason, regions in groups.items():
        for region in sorted(regions, key=len):
            options = [each.negated(reason) for each in _conditions(_pruned(region, base.given(conditions)))]
            conditions.append(options[0] if len(options) == 1 else AnyOf(tuple(options), reason))
    return tuple(conditions)


def join(cases: Sequence[Case], base: Facts, focus: sp.Expr | None = None) -> sp.Expr:
    """One expression that has each case's value in that case: special cases first, infinity last."""
    groups: dict[sp.Expr, list[Region]] = {}
    for case in cases:
        if case.error is None:
            groups.setdefault(case.value, []).append(region_of(case.answers))
    if len(groups) == 1:
        return next(iter(groups))
    groups = {value: _fused(regions) for value, regions in groups.items()}

    def place(value: sp.Expr) -> tuple[bool, bool, int]:
        is_special = all(ZERO in region.values() for region in groups[value])
        return value == sp.oo, not is_special, sum(map(len, groups[value]))

    *leading, last = sorted(groups, key=place)
    pieces = []
    for index, value in enumerate(leading, 1):
        later = [region for other in (*leading[index:], last) for region in groups[other]]
        regions = simplest(groups[value], later, base)
        case = _as_boolean(regions, base, focus)
        if any(each.has(sp.Piecewise) for each in case.atoms(sp.Sum)):
            decline("the sign of a sum could not be decided")  # SymPy would fold its cases out without end
        pieces.append((value, case))
        # A later piece need not repeat that this one does not apply.
        base = base.given(_conditions(region)[0].negated() for region in regions if len(region) == 1)
    return sp.Piecewise(*pieces, (last, True), evaluate=False)


@lru_cache(maxsize=256)
def _needed(conditions: Conditions) -> tuple[int, ...]:
    kept = list(range(len(conditions)))
    for index, each in enumerate(conditions):
        others = [conditions[other] for other in kept if other != index]
        is_named_elsewhere = each.free_symbols <= set().union(*(other.free_symbols for other in others))
        options = each.options if isinstance(each, AnyOf) else (each,)
        if is_named_elsewhere and any(_follows(option, others) for option in options):
            kept.remove(index)
    return tuple(kept)


def _follows(condition: AnyCondition, others: list[AnyCondition]) -> bool:
    """What a symbol assumes of itself is no ground to drop that very condition."""
    if not isinstance(condition, Condition) or condition.integer:
        return False
    if condition.signs == REAL:
        return condition.expr.is_Symbol
    if not condition.expr.is_Symbol:
        if Condition(-condition.expr, mirrored(condition.signs)) in others:
            return True
        bare = [each for each in others if isinstance(each, Condition) and each.expr.is_Symbol]
        return Facts().given(bare).signs(condition.expr) <= condition.signs
    plain = {condition.expr: sp.Dummy()}
    linear = [
        Condition(each.expr.xreplace(plain), each.signs)
        for each in others
        if isinstance(each, Condition)
        and each.free_symbols == condition.free_symbols
        and each.expr.is_polynomial(condition.expr)
        and each.expr.diff(condition.expr).is_Rational
    ]
    return Facts().given(linear).signs(plain[condition.expr]) <= condition.signs


def essential(conditions: Conditions) -> Conditions:
    """Without k > 0 where k > 1 is there too."""
    return tuple(conditions[index] for index in _needed(conditions))


def where(cases: Sequence[Case], base: Facts) -> sp.Basic:
    """The condition under which the value of the cases is true."""
    regions = [region_of(case.answers) for case in cases if case.value]
    others = [region_of(case.answers) for case in cases if not case.value]
    return _as_boolean(simplest(regions, others, base), base, None) if others else sp.true
