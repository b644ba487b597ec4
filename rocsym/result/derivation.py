"""Run the rules for one quantity: in closed form if some way succeeds in every case, else as defined."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import sympy as sp

from rocsym.algebra.cases import MOST_EFFORT, Declined, coarsely
from rocsym.algebra.sums import size
from rocsym.algebra.variables import X, dummy, unused_name
from rocsym.calculus.integration import mellin
from rocsym.errors import DerivationError
from rocsym.numeric.progress import task
from rocsym.result.assembly import Formula, by_cases, with_free_names
from rocsym.result.recipe import Recipe
from rocsym.result.result import Result
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.steps import RESULT, Step

_LONGEST_CLOSED_FORM = 1200
_EFFORT_WITH_A_FALLBACK = 7000

Way = Callable[[], sp.Expr]


@task
def derive(
    defined: Way,
    conditions: Conditions,
    recipe: Recipe | None,
    *,
    closed_ways: Sequence[Way] = (),
    definition: Step | None = None,
    interior: Conditions = (),
    guide: Recipe | None = None,
    focus: sp.Expr | None = None,
    label: str = "V",
) -> Result:
    """The result of the first of the `closed_ways` that does not decline, or else of `defined`.

    Args:
        defined: gives the value in the current case, with integrals over `X` where it needs them.
        conditions: what the laws require.
        recipe: the call that is being made, if it can be made again; it must take the option `closed`.
        closed_ways: other ways to the value.
        definition: the first step.
        interior: what may be assumed without being stated.
        guide: makes the `Guide` of the integrals over `X`, given their variable.
        focus: the symbol for which the conditions of the cases are solved.
        label: a letter for the quantity.
    """
    formula = _first_that_applies(closed_ways, conditions, interior)
    formula = formula or _as_defined(defined, conditions, interior, focus)
    own = {}
    if guide is not None and formula.expr.has(X):
        taken = {symbol.name for each in formula.conditions for symbol in each.free_symbols}
        own = {X: dummy(unused_name("x", taken), repr(guide.args))}
    guides = tuple((variable, guide) for variable in own.values() if guide is not None)
    expr = with_free_names(formula.expr, formula.conditions, own)
    steps = (*filter(None, [definition]), *formula.steps, Step(RESULT, expr))
    return Result(expr, formula.conditions, record=steps, label=label, recipe=recipe, guides=guides)


def _first_that_applies(ways: Sequence[Way], conditions: Conditions, interior: Conditions) -> Formula | None:
    """Mellin's convolution comes last, and only for the ways that failed at an integral of its kind."""
    limits = conditions, interior, _LONGEST_CLOSED_FORM, _EFFORT_WITH_A_FALLBACK
    hopeful, found = [], []
    for way in ways:
        with mellin.allowing(False) as missed, suppress(Declined):
            return by_cases(way, *limits)
        hopeful += [way] * bool(missed)
    for way in hopeful:
        with mellin.allowing(True), suppress(Declined):
            found.append(by_cases(way, *limits))
    return min(found, key=lambda each: (each.expr.has(sp.meijerg), size(each.expr)), default=None)


def _as_defined(way: Way, conditions: Conditions, interior: Conditions, focus: sp.Expr | None) -> Formula:
    has_parameters = any(each.free_symbols - {focus} for each in conditions)
    try:
        effort = _EFFORT_WITH_A_FALLBACK if has_parameters else MOST_EFFORT
        return by_cases(way, conditions, interior, effort=effort, focus=focus)
    except Declined as declined:
        reason = str(declined) or "no rule applies"
    if has_parameters:
        with coarsely(), suppress(Declined):
            return by_cases(way, conditions, interior, focus=focus)
    remedy = "; give numbers for the parameters" if has_parameters else ""
    raise DerivationError(f"could not derive this, since {reason}{remedy}")
