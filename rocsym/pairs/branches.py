"""Where each branch of a function of the likelihood ratio holds, and whether it is real and finite there."""

from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import between, decline, facts, in_order
from rocsym.algebra.continuity import breaks, is_continuous, is_real, operations_on
from rocsym.algebra.domains import requirements
from rocsym.algebra.substitution import Singular, may_meet, pieces_of, resolve
from rocsym.calculus.monotone import sign_runs, zeros
from rocsym.errors import ConditionError, ParameterError
from rocsym.symbolic.conditions import REAL, Condition
from rocsym.symbolic.text import to_text

_NOT_REAL = "f must be real for every t > 0"
_SINGULAR = "f must be real and finite for every t > 0, but it has a singular point"


class Branch(NamedTuple):
    """A formula without a `Piecewise`, and an open interval on which it holds."""

    expr: sp.Expr
    low: sp.Expr
    high: sp.Expr


def branches(expr: sp.Expr, t: sp.Symbol, low: sp.Expr) -> list[Branch]:
    """Those above `low`. A condition can change only where its two sides meet, if they are continuous."""
    gaps = sorted({each.lhs - each.rhs for each in expr.atoms(Relational)}, key=sp.default_sort_key)
    with between(t, low, sp.oo):
        if not all(is_real(gap, t) and is_continuous(gap, t) for gap in gaps):
            decline("a condition in f is not known to be real and continuous")
    cuts = in_order([low, sp.oo, *(cut for gap in gaps if gap.has(t) for cut in zeros(gap, t, low, sp.oo))])
    return [
        Branch(pieces_of(expr, {t: left + 1 if right == sp.oo else (left + right) / 2}), left, right)
        for left, right in pairwise(cuts)
    ]


def require_regular(f: sp.Expr, t: sp.Symbol) -> None:
    """Refuse an f that has a pole, or is not real, at some positive t. It may have kinks and jumps."""
    if any(each.args[-1].cond != sp.true for each in f.atoms(sp.Piecewise) if each.has(t)):
        raise ParameterError("f needs a value for every t > 0; end its Piecewise with (value, True)")
    if _fault(f, t, sp.S.Zero, sp.oo) is None:
        return  # it does not matter which branch holds where
    found = branches(f, t, sp.S.Zero)
    for expr, low, high in found:
        if fault := _fault(expr, t, low, high):
            raise ConditionError(fault)
    for before, after in pairwise(found):
        try:
            values = [resolve(f, {t: after.low})]
        except Singular:
            values = [sp.zoo]
        for (expr, *ends), side in ((before, -1), (after, 1)):
            with between(t, *ends):
                values.append(Approach(t, after.low, side).limit(expr))
        if any(each.is_infinite or not may_meet(Condition(each, REAL), facts()) for each in values):
            raise ConditionError(f"{_SINGULAR} at {to_text(after.low)}")


def _fault(expr: sp.Expr, t: sp.Symbol, low: sp.Expr, high: sp.Expr) -> str | None:
    """Why some operation, in any branch, is not real and finite on the open interval."""
    for node in operations_on(t, expr):
        if not isinstance(node, sp.Expr) or isinstance(node, sp.Piecewise | sp.Heaviside):
            continue
        with between(t, low, high):
            poles = breaks(node)
        if poles is None:
            raise ParameterError(f"f holds {type(node).__name__}, whose poles and jumps are not known")
        if points := [point for each in poles if each.has(t) for point in zeros(each, t, low, high)]:
            return f"{_SINGULAR} at {to_text(points[0])}; a Piecewise can give it other values around there"
        for need, *_ in requirements(node, limits=True):
            runs = sign_runs(need.expr, t, low, high) if need.expr.has(t) else []
            if any(run.sign not in need.signs for run in runs):
                return _NOT_REAL
    return None
