"""All that the code for a result must do, in no language yet."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import islice
from math import inf, nan
from typing import Any

import sympy as sp

from rocsym.algebra.substitution import Values
from rocsym.codegen.limits import on_singularities
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.open_parts import OPEN, OpenLowering
from rocsym.codegen.precise import Precise, cases_of
from rocsym.codegen.rounding import Rounding
from rocsym.errors import ParameterError
from rocsym.symbolic.conditions import REAL, RELATIONS, AnyCondition, AnyOf, Condition
from rocsym.symbolic.terms import Term, as_term, call, variable

# A double is good if its bound is below the first share of it, or beneath notice. Above the second it is useless.
GOOD, USELESS, NEGLIGIBLE = 1e-11, 1e-6, 1e-300
GOOD_IF_OPEN = 3e-10  # with an integral, a root or a sum, whose bounds are far above their errors
_MOST_OPERATIONS = 20_000
_MOST_CASES = 100

PreciseCases = list[tuple[Term, tuple[Term, Term] | None]]


def arguments(result: Any, first: sp.Symbol | None = None) -> tuple[list[str], list[str]]:
    """The names that the value depends on, and those that only the conditions know."""
    for name, count in Counter(symbol.name for symbol in result.symbols).items():
        if count > 1:
            raise ParameterError(
                f"two different symbols are named {name}, so code cannot tell them apart; "
                "rename one with subs, or use one symbol for both"
            )
    leading = [] if first is None else [first.name]
    needed = [*leading, *sorted({symbol.name for symbol in result.free_symbols} - {*leading})]
    return needed, sorted({symbol.name for symbol in result.symbols} - {*needed})


class Program:
    """The value of a formula in these identifiers, with its limits where it is singular."""

    def __init__(self, result: Any, identifiers: Mapping[str, str]) -> None:
        if any(True for _ in islice(sp.preorder_traversal(result.expr), _MOST_OPERATIONS, None)):
            raise ParameterError(f"code is written for formulas of at most {_MOST_OPERATIONS:,} parts")
        self.views = views = OpenLowering(identifiers, result)
        self.never_negative, self.is_open = (
            views.never_negative,
            bool(result.free_symbols) and result.expr.has(*OPEN),
        )
        self.doubles = Rounding(self.never_negative)
        special, usual = [*on_singularities(result)], views
        for values, _ in special if self.is_open else ():
            with suppress(ParameterError):
                usual = usual.only_where(call("not", self.is_at(values)))
        self.value = usual.value(result.expr)
        self.formulas: list[tuple[Values, sp.Expr]] = [({}, result.expr)]
        for values, limit in reversed(special):
            there = limit.replace(views.is_zero_power, lambda _: sp.S.Zero)
            with suppress(ParameterError):
                test, value = self.is_at(values), as_term(nan)
                with suppress(ParameterError):
                    value = views.only_where(test).value(there)
                self.value = call("case", test, value, self.value)
                self.formulas.insert(0, (values, there))

    def is_at(self, values: Values) -> Term:
        return all_of(call("==", *map(self.views.value, pair)) for pair in values.items())

    def precise_cases(self, unit: Term) -> PreciseCases:
        """For arithmetic of any precision: a test, and the value and its error if code can be written for them."""
        plain = Precise(self.views.identifiers, rounding := Rounding(self.never_negative, unit))
        cases: PreciseCases = []
        with suppress(ParameterError):  # after a test that cannot be written, no case can be told
            for values, formula in self.formulas:
                place = [plain.value(sp.Eq(*pair, evaluate=False)) for pair in values.items()]
                for tests, piece in islice(cases_of(formula), _MOST_CASES):
                    cases.append((all_of([*place, *map(plain.value, tests)]), None))
                    with suppress(ParameterError):
                        cases[-1] = cases[-1][0], (plain.value(piece), rounding.total(plain.value(piece)))
                if place:
                    cases.append((all_of(place), None))
        return cases


ALWAYS = call("==", 1, 1)


def all_of(tests: Iterable[Term]) -> Term:
    return reduce(Term.__and__, [*tests] or [ALWAYS])


def any_of(tests: Iterable[Term]) -> Term:
    return reduce(lambda *both: call("or", *both), tests)


def is_finite(identifier: str) -> Term:
    return call("!=", abs(variable(identifier)), inf)


def holds(views: Lowering, condition: AnyCondition) -> Term | None:
    """The test of a condition, if floating point can make one."""
    if isinstance(condition, AnyOf):
        options = [test for option in condition.options if (test := holds(views, option)) is not None]
        return any_of(options) if len(options) == len(condition.options) else None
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
    if condition.signs == REAL and not condition.expr.is_polynomial():
        # log(0) is no real number. Only an infinite argument may give an infinite value.
        sizes = [abs(views.value(symbol)) for symbol in sorted(condition.free_symbols, key=str)]
        test &= any_of([abs(value) < inf, *(call("==", size, inf) for size in sizes)])
    return test & call("==", value, call("floor", value)) if condition.integer else test
