"""Cancel a monotone map that two laws share. It changes no divergence, and a ROC only in its direction."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, is_below, known, note
from rocsym.algebra.variables import X
from rocsym.distributions.base import Continuous
from rocsym.rules.monotone import trend_runs
from rocsym.symbolic.conditions import NONZERO, POSITIVE


def without_shared_map(first: Continuous, second: Continuous) -> tuple[Continuous, Continuous, int, sp.Expr]:
    """The two laws before the map, 1 if it rises or -1 if it falls, and the map."""
    (left, function), (right, other_function) = first.as_image(), second.as_image()
    if function == X or function != other_function or function.has(sp.Piecewise, sp.Abs, sp.Min, sp.Max):
        return first, second, 1, X
    (a, b), (c, d) = ((pieces[0].low, pieces[-1].high) for pieces in (left.pieces(), right.pieces()))
    low, high = (a if is_below(a, c) else c), (d if is_below(b, d) else b)
    with between(X, low, high):
        has_no_pole = all(
            known(each.base, NONZERO) or known(each.exp, POSITIVE) for each in function.atoms(sp.Pow)
        )
    is_continuous = has_no_pole and not function.has(sp.tan, sp.cot)
    runs = attempt(trend_runs, safe.hold_awkward(function), X, low, high) if is_continuous else None
    if not runs or len(runs) > 1 or not runs[0].sign:
        return first, second, 1, X
    note("cancel the monotone map that both laws share", function, sp.Function("g")(X))
    left, right, trend, inner = without_shared_map(left, right)
    return left, right, trend * runs[0].sign, safe.replace(function, {X: inner})
