"""All that the code for a result must do, in no language yet."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra.cases import Declined, explore
from rocsym.algebra.substitution import Singular, Values, resolve, substitute_conditions
from rocsym.codegen import nearly_equal
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.origin import twins_of
from rocsym.codegen.terms import Term, call, variable, where
from rocsym.errors import ParameterError, RocsymError
from rocsym.symbolic.conditions import NONNEGATIVE, REAL, RELATIONS, AnyCondition, AnyOf, Condition

_MOST_OPERATIONS = 20_000


class Repair(NamedTuple):
    """Where `near` holds, the value is `slope` plus the quadrature of `curvature` along the line."""

    near: Term
    slope: Term
    curvature: Term


class Program(NamedTuple):
    checks: list[tuple[AnyCondition, Term]]
    value: Term
    repair: Repair | None


def arguments(result: Any, first: sp.Symbol | None = None) -> tuple[list[str], list[str]]:
    """The names that the value depends on, and those that only the conditions know."""
    leading = [] if first is None else [first.name]
    needed = [*leading, *sorted({symbol.name for symbol in result.free_symbols} - {*leading})]
    return needed, sorted({symbol.name for symbol in result.symbols} - {*needed})


def program_of(result: Any, identifiers: Mapping[str, str], along: str, outcome: str) -> Program:
    """The program in these identifiers. A repair has two more: the place `along` its line, and the `outcome` so far."""
    if result.form != "closed" and result.free_symbols:
        what = "a root" if result.form == "implicit" else "an integral or a sum"
        raise ParameterError(
            f"code needs a closed form, and this formula holds {what}; use subs(...).evalf() for its values, "
            "or reference_values for a table of them"
        )
    if (
        sum(1 for _ in zip(range(_MOST_OPERATIONS), sp.preorder_traversal(result.expr), strict=False))
        == _MOST_OPERATIONS
    ):
        raise ParameterError(f"code is written for formulas of at most {_MOST_OPERATIONS:,} parts")
    position = sp.Symbol("s" + "_" * max(map(len, identifiers), default=0), positive=True)
    views = Lowering({**identifiers, position.name: along}, result.conditions)
    known = [
        each for each in result.conditions if {symbol.name for symbol in each.free_symbols} <= {*identifiers}
    ]
    checks = [(each, test) for each in known if (test := holds(views, each)) is not None]
    value = views.value(result.expr)
    repair = _repair(result, views, variable(outcome), position) if result.unit else None
    for symbol, place, there in _limits(result):
        with suppress(ParameterError):
            limit = views.value(there.replace(views.is_zero_power, lambda _: sp.S.Zero))
            value = where(call("==", views.value(symbol), views.value(place)), limit, value)
    return Program(checks, value, repair)


def holds(views: Lowering, condition: AnyCondition) -> Term | None:
    """The test of a condition, if floating point can make one."""
    if isinstance(condition, AnyOf):
        options = [test for option in condition.options if (test := holds(views, option)) is not None]
        return (
            reduce(lambda *both: call("or", *both), options)
            if len(options) == len(condition.options)
            else None
        )
    if not isinstance(condition, Condition):
        return None
    try:
        value = views.value(condition.expr)
    except ParameterError:
        return None
    test = (
        call("==", value, value)
        if condition.signs == REAL
        else call(RELATIONS[condition.signs].rel_op, value, 0)
    )
    return test & call("==", value, call("floor", value)) if condition.integer else test


def _limits(result: Any) -> Iterator[tuple[sp.Symbol, sp.Expr, sp.Expr]]:
    """Where a formula may hold only as a limit: at equal parameters, a probability of 0 or 1, or a support's end."""
    cuts = {each.args for each in result.expr.atoms(Relational)}
    places = list(_twins(result).items())
    for symbol in sorted(result.free_symbols, key=str):
        is_probability = Condition(1 - symbol, NONNEGATIVE) in result.conditions
        places += [(symbol, end) for end in (sp.S.Zero, sp.S.One) if is_probability or (symbol, end) in cuts]
    for symbol, place in places:
        with suppress(RocsymError):
            if _is_singular(result, {symbol: place}):
                yield symbol, place, result.substituted({symbol: place}).expr


def _twins(result: Any) -> dict[sp.Symbol, sp.Expr]:
    twins = twins_of(result).items()
    return {symbol: twin for symbol, twin in twins if {symbol, *twin.free_symbols} <= result.free_symbols}


def _is_singular(result: Any, values: Values) -> bool:
    try:
        explore(lambda: resolve(result.expr, values), substitute_conditions(result.conditions, values))
    except (Singular, Declined):
        return True
    return False


def _repair(result: Any, views: Lowering, value: Term, position: sp.Symbol) -> Repair | None:
    twins = _twins(result)
    if (expansion := nearly_equal.expand_between(result.expr, twins, position)) is None:
        return None
    pairs = [(symbol, twin) for symbol, twin in twins.items() if -1 not in views.facts.signs(symbol)]
    pairs += [(1 - symbol, 1 - twin) for symbol, twin in pairs if -1 not in views.facts.signs(1 - symbol)]
    # Large shapes make large terms. A difference in location that is large beside them has not cancelled.
    is_placed = len(pairs) < len(twins)
    sum_like = result.expr.as_independent(*result.free_symbols, as_Add=False)[1]
    parts = [views.value(part) for part in sp.Add.make_args(sum_like) if not is_placed]
    near = nearly_equal.is_near(value, parts, [(views.value(a), views.value(b)) for a, b in pairs])
    try:
        return Repair(near, *map(views.value, expansion))
    except ParameterError:
        return None
