"""Where one curve lies above another."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, decline, is_below, known, sign
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, holds, resolve
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run, sign_runs
from rocsym.paths.crossings.search import Trace
from rocsym.paths.crossings.ties import exceeds
from rocsym.special import Probability, SpecialFunction
from rocsym.symbolic.conditions import NONZERO, POSITIVE, ZERO
from rocsym.symbolic.discrete import Lookup
from rocsym.symbolic.implicit import Root

_HIGHEST_DEGREE = 60


def smooth_stretches(
    first: Trace, second: Trace, start: sp.Expr, stop: sp.Expr
) -> list[tuple[sp.Expr, sp.Expr, sp.Expr, sp.Expr]]:
    """The interval, cut where either curve's formula changes, with both plain formulas."""
    cuts = [*_cuts(first), *_cuts(second)]
    ends = [start, stop]
    for cut in cuts:
        place = next((index for index, end in enumerate(ends) if not _is_clearly_below(end, cut)), 0)
        if place and _is_clearly_below(cut, ends[place]):
            ends.insert(place, cut)
    stretches = []
    for low, high in pairwise(ends):
        middle = {X: (low + high) / 2}
        with between(X, low, high):
            stretches.append(
                (
                    low,
                    high,
                    *(
                        safe.hold_awkward(resolve(_piece(each.formula, middle), {}))
                        for each in (first, second)
                    ),
                )
            )
    return stretches


def _cuts(curve: Trace) -> Iterator[sp.Expr]:
    conditions = [condition for _, condition in curve.formula.args] if curve.formula.is_Piecewise else []
    switches = (
        each.lhs - each.rhs for each in sp.Tuple(*conditions).atoms(Relational) if X in each.free_symbols
    )
    for switch in sorted(switches, key=sp.default_sort_key):
        if X not in (slope := switch.diff(X)).free_symbols and slope != 0 and not switch.has(sp.floor):
            yield safe.hold_awkward(tidy(-safe.replace(switch, {X: sp.S.Zero}) / slope))
        elif not curve.corners:
            decline("the corners of a curve have no formula")
    yield from curve.corners


def _is_clearly_below(low: sp.Expr, high: sp.Expr) -> bool:
    """Numbers that no digit tells apart are one cut in two spellings."""
    return is_below(low, high) if (high - low).free_symbols else exceeds(high, low)


def _piece(formula: sp.Expr, point: Values) -> sp.Expr:
    """Chosen at one point, since a cut that holds a root cannot always be compared with the variable."""
    if not formula.is_Piecewise or formula.free_symbols != {X}:
        return formula
    return next(value for value, condition in formula.args if holds(condition, point))


def proved_runs(first: sp.Expr, second: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Run] | None:
    """The signs of first - second on an interval, if algebra or interval arithmetic settles them up to its ends."""
    with between(X, low, high):
        if known(tidy(first - second), ZERO):
            return [Run(low, high, 0)]
        difference = _peeled(first, second)
    # Interval arithmetic is slow on a quantile function, and has no bound for it near 0 and 1.
    has_quantile = any(
        each.has(X) and not isinstance(each, Probability) for each in difference.atoms(SpecialFunction)
    )
    if any(X in each.free_symbols for each in difference.atoms(Root, Lookup, sp.Integral)):
        return None
    return attempt(_algebraic_runs, first - second, low, high) or attempt(
        sign_runs, difference, X, low, high, not has_quantile
    )


def _peeled(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """Something with the sign of first - second, without the monotone functions that both are values of."""
    (a, left), (b, right) = (each.as_independent(X, as_Add=True) for each in (first, second))
    if a == b != 0:
        return _peeled(left, right)
    (a, left), (b, right) = (each.as_independent(X, as_Add=False) for each in (first, second))
    if a == b != 1 and known(a, NONZERO):
        return sign(a) * _peeled(left, right)
    if (
        first.func == second.func
        and first.args[:-1] == second.args[:-1]
        and isinstance(first, Probability | sp.atan)
    ):
        return (1 if getattr(first, "rising", True) else -1) * _peeled(first.args[-1], second.args[-1])
    if all(
        known(each, POSITIVE) and (each.is_Pow or isinstance(each, sp.exp) or each == X)
        for each in (first, second)
    ):
        logs = split_log(first), split_log(second)
        if first.is_Pow and second.is_Pow and first.exp == second.exp and known(first.exp, NONZERO):
            return sign(first.exp) * _peeled(first.base, second.base)
        return logs[0] - logs[1]
    return first - second


def _algebraic_runs(difference: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Run]:
    """Every zero is a root of the polynomial that is left when the radicals are eliminated."""
    difference = safe.release(difference)
    equation, relations = difference, []
    while radicals := [
        each for each in sp.postorder_traversal(equation) if each.is_Pow and not each.exp.is_Integer
    ]:
        base = radicals[0].base
        shared = [each for each in radicals if each.base == base]
        if not all(each.exp.is_Rational for each in shared):
            decline()
        order, root = sp.ilcm(1, *(each.exp.q for each in shared)), sp.Dummy()
        equation = equation.xreplace({each: root ** (each.exp * order) for each in shared})
        relations.append((root, sp.numer(sp.together(root**order - base))))
    unknowns = [X, *(root for root, _ in relations)]
    parts = sp.Tuple(equation, *(relation for _, relation in relations))
    if (
        parts.atoms(sp.Function, sp.NumberSymbol)
        or parts.free_symbols - set(unknowns)
        or parts.has(sp.Integral)
    ):
        decline()
    if not equation.is_rational_function(*unknowns) or any(
        abs(each.exp) > _HIGHEST_DEGREE for each in parts.atoms(sp.Pow)
    ):
        decline()
    polynomial = sp.numer(factored(equation))
    for root, relation in reversed(relations):
        if sp.Poly(polynomial, *unknowns).total_degree() * sp.degree(relation, root) > _HIGHEST_DEGREE:
            decline()
        polynomial = sp.resultant(polynomial, relation, root)
    if polynomial == 0:
        decline()
    roots = [root for root, _ in sp.Poly(polynomial, X).real_roots(multiple=False)]
    cuts = [low, *(root for root in roots if is_below(low, root) and is_below(root, high)), high]
    return [Run(left, right, _sign_between(difference, left, right)) for left, right in pairwise(cuts)]


def _sign_between(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> int:
    middle = numeric.approximate((low + high) / 2)
    if not (known(middle - low, POSITIVE) and known(high - middle, POSITIVE)):
        middle = (low + high) / 2
    found = numeric.numeric_sign(safe.replace(expr, {X: middle}))
    return decline() if found is None else found
