"""From the record of a derivation to the steps that a reader is shown.

The rules record each rewrite of an integral on its own, bookkeeping and all. Here those rewrites are carried back
into the equation in which the integral first stood, so that it is worked line by line, one idea to a line, as a
textbook would. Both sides are then tidied, and no bound variable keeps the name of a parameter.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, between, explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.mirrors import normal_form
from rocsym.algebra.shortening import shortened
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy, renamed, renaming, unused_name
from rocsym.errors import ConditionError
from rocsym.result.assembly import with_equalities
from rocsym.symbolic.conditions import REAL, Condition, Conditions
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import BOOKKEEPING, ON_A_BOUNDARY, RESULT, Step, equations, listed, quantities

_MOST_LINES = 12  # a recurrence may lead back to its own integral
_MOST_JOINED = 20
_Case = tuple[Condition, ...]


def told(record: Sequence[Step], conditions: Conditions, reserved: Iterable[str] = ()) -> tuple[Step, ...]:
    """The steps to show. No variable in them has one of the `reserved` names."""
    parameters = set().union(*(each.free_symbols for each in conditions))
    taken = {symbol.name for symbol in parameters}.union(reserved)
    steps = [step for part in quantities(record) for step in _Working(part).steps()]
    variables = {step: _variables(step) - parameters for step in steps}
    # A variable that must give way gets the same new name in every step.
    used = {each.name for own in variables.values() for each in own}
    spare: dict[str, str] = {}
    for name in sorted(used & taken):
        spare[name] = unused_name([f"{name}_1"] * name.isupper(), taken | used | {*spare.values()})
    shown = (_presented(step, conditions, _new_names(variables[step], spare, taken)) for step in steps)
    said = (step for step in shown if step.subject != step.expr)
    return tuple(
        step for part in quantities(said) for step in _with_cases_joined(part, Facts().given(conditions))
    )


def _with_cases_joined(steps: Sequence[Step], facts: Facts) -> Sequence[Step]:
    """Two cases with the same steps, on either side of one equation, are told as one."""

    def content(case: _Case) -> list[object]:
        own = (step for step in steps if step.case == case)
        return [(step.words, step.subject, normal_form(step.expr, facts)) for step in own]

    cases = dict.fromkeys(step.case for step in steps if step.case and step.rule != ON_A_BOUNDARY)
    for first, second in combinations(cases, 2) if len(cases) <= _MOST_JOINED else ():
        apart = [*{*first} ^ {*second}]
        if len(apart) == 2 and apart[0].expr == apart[1].expr and content(first) == content(second):
            either = Condition(apart[0].expr, apart[0].signs | apart[1].signs)
            both = tuple(
                either if each in apart else each
                for each in first
                if each not in apart or either.signs != REAL
            )
            kept = [
                replace(step, case=both) if step.case == first else step
                for step in steps
                if step.case != second
            ]
            return _with_cases_joined(kept, facts)
    return steps


class _Working:
    """The steps of one quantity, with the rewrites of its integrals put into the equations that hold them."""

    def __init__(self, record: Sequence[Step]) -> None:
        self.record = record
        self.places = {
            (step.subject, step.case): place
            for place, step in reversed(list(enumerate(record)))
            if _rewrites_an_integral(step) and step.expr != step.subject
        }
        self.used: set[int] = set()

    def steps(self) -> list[Step]:
        placed: list[tuple[int, Step]] = []
        for place, step in enumerate(self.record):
            if _rewrites_an_integral(step):
                if place in self.used or self.places.get((step.subject, step.case)) != place:
                    continue
                step = Step(BOOKKEEPING, step.subject, step.subject, case=step.case)
            lines = [] if step.rule == RESULT else list(self._lines(step, step.expr, step.case, place))
            placed += [(place, step)] * (step.rule != BOOKKEEPING) + lines
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _lines(self, start: Step, line: sp.Expr, case: _Case, place: int) -> Iterator[tuple[int, Step]]:
        """Each line applies one rule wherever it is due. It stands where that rule was last recorded."""
        unsaid = (start.expr,) * (start.rule == BOOKKEEPING and start.expr != start.subject)
        for _ in range(_MOST_LINES):
            line = self._past_bookkeeping(line, case)
            if not (due := self._due(line, case)):
                break
            rule = self.record[due[0]].rule
            due = [each for each in due if self.record[each].rule == rule]
            given = tuple(dict.fromkeys(pair for each in due for pair in self.record[each].given))
            words = ("substituting ", *listed(equations(given))) if given else (f"by {rule}",)
            line, place = self._past_bookkeeping(self._rewritten(line, due), case), max(place, *due)
            yield place, Step(rule, line, start.subject, given, case, unsaid, (*words, ", "))
            start, unsaid = replace(start, rule=rule), ()
        for other in () if case else dict.fromkeys(own for _, own in self.places if own):
            yield from self._lines(start, line, other, place)

    def _due(self, line: sp.Expr, case: _Case) -> list[int]:
        found = (
            self.places.get((each, case), self.places.get((each, ()))) for each in line.atoms(sp.Integral)
        )
        return sorted(place for place in found if place is not None)

    def _rewritten(self, line: sp.Expr, places: list[int]) -> sp.Expr:
        self.used.update(places)
        return safe.replace(line, {self.record[each].subject: self.record[each].expr for each in places})

    def _past_bookkeeping(self, line: sp.Expr, case: _Case) -> sp.Expr:
        for _ in range(_MOST_LINES):
            if not (due := [each for each in self._due(line, case) if self.record[each].rule == BOOKKEEPING]):
                break
            line = self._rewritten(line, due)
        return line


def _rewrites_an_integral(step: Step) -> bool:
    return isinstance(step.subject, sp.Integral) and not step.sentence


def _variables(step: Step) -> set[sp.Dummy]:
    sides = [step.expr, step.subject, *step.through, *sum(step.given, ()), *step.sentence]
    return safe.distinct_parts(sp.Tuple(*(each for each in sides if isinstance(each, sp.Basic))), sp.Dummy)


def _new_names(variables: set[sp.Dummy], spare: dict[str, str], taken: set[str]) -> dict[sp.Dummy, sp.Dummy]:
    moved = {
        each: dummy(spare[each.name], str(each.dummy_index)) if each.name in spare else each
        for each in variables
    }
    apart = renaming(moved.values(), taken)
    return {each: apart.get(new, new) for each, new in moved.items()}


def _presented(step: Step, conditions: Conditions, names: dict[sp.Dummy, sp.Dummy]) -> Step:
    def shown(expr: sp.Basic) -> sp.Basic:
        if isinstance(expr, sp.Eq):
            return sp.Eq(*map(shown, expr.args), evaluate=False)
        if not isinstance(expr, sp.Expr):
            return expr
        with suppress(Declined, ConditionError):
            (case,) = explore(
                lambda: tidy(_with_tidy_integrals(with_equalities(expr))), (*conditions, *step.case), most=1
            )
            expr = expr if case.value is None else shortened(case.value, case.facts)
        return renamed(safe.release(expr), names)

    return replace(
        step,
        expr=step.expr if step.rule == RESULT else shown(step.expr),
        subject=shown(step.subject),
        given=tuple((shown(left), shown(right)) for left, right in step.given),
        through=tuple(map(shown, step.through)),
        sentence=tuple(map(shown, step.sentence)),
    )


def _with_tidy_integrals(expr: sp.Expr) -> sp.Expr:
    """A constant goes back under its integral where that is shorter, as where it completes a square."""
    if safe.is_leaf(expr) or not expr.has(sp.Integral):
        return expr
    integrals = [each for each in sp.Mul.make_args(expr) if isinstance(each, sp.Integral)]
    if len(integrals) != 1:
        return safe.build(expr, [_with_tidy_integrals(arg) for arg in expr.args])
    (whole,), constant = (
        integrals,
        sp.Mul(*(each for each in sp.Mul.make_args(expr) if each not in integrals)),
    )
    x, low, high = whole.limits[0]

    def of(integrand: sp.Expr) -> sp.Expr:
        with between(x, low, high):
            return integral(tidy(integrand), x, tidy(low), tidy(high))

    outside = tidy(_with_tidy_integrals(constant)) * of(whole.function)
    if constant.is_Rational or constant.has(sp.Integral):
        return outside
    return inside if size(inside := of(constant * whole.function)) < size(outside) - 1 else outside
