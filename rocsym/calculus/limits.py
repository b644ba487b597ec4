"""Limits and series, in a small positive step, of formulas that hold roots, integrals and sums.

Each of those is replaced by its Taylor polynomial of some degree and a `Small` rest, which leaves a closed formula for
`algebra.series`. Where terms cancel, the degree is raised.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    ask,
    attempt,
    between,
    decline,
    known,
    known_equal,
    remembered,
    sign,
)
from rocsym.algebra.expansions import Large, small
from rocsym.algebra.inversion import invert
from rocsym.algebra.series import STEP, holds_near, limit_near, powers_below, sign_near
from rocsym.algebra.tidy import tidy
from rocsym.calculus.domination import CLOSE
from rocsym.calculus.under_integrals import limit_under, taylor_under, with_moving_ends
from rocsym.special.shapes import variable_for
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, ZERO
from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.implicit import Root

_DEGREES = (0, 1, 2, 4, 6)
_MOST_TERMS = 50
_IMPLICIT = (Root, sp.Integral, sp.Sum)
_WITH_FLATS = (sp.Min, sp.Max, sp.Abs, sp.sign, sp.Heaviside, sp.floor, sp.ceiling)
_WHOLE_LINE, _HALF_LINES = (-sp.oo, sp.oo), ((sp.S.Zero, sp.oo), (-sp.oo, sp.S.Zero))

Answer = TypeVar("Answer")


def limit_of(expr: sp.Expr) -> sp.Expr:
    """The limit as the step falls to zero."""
    return _answer(limit_near, expr)


def sign_of(expr: sp.Expr) -> int:
    """The sign for all small steps."""
    return _answer(sign_near, expr)


def series_of(expr: sp.Expr, order: int) -> dict[int, sp.Expr]:
    """The coefficients of the powers of the step below this order."""
    return _unfolding(lambda closed: powers_below(closed, order), expr, [order + more for more in (0, 2, 4)])


def _moving(expr: sp.Expr, *kinds: type) -> list[sp.Expr]:
    return sorted((each for each in safe.distinct_parts(expr, *kinds) if each.has(STEP)), key=str)


def _answer(question: Callable[[sp.Expr], Answer], expr: sp.Expr) -> Answer:
    for root in _moving(expr, Root):
        with suppress(Declined):
            return _answer(question, _along(root, expr))
    return _unfolding(question, expr, _DEGREES)


def _unfolding(question: Callable[[sp.Expr], Answer], expr: sp.Expr, degrees: Sequence[int]) -> Answer:
    if not _moving(expr, *_IMPLICIT):
        return question(expr)
    for degree in degrees[:-1]:
        if (found := attempt(lambda n: question(_unfolded(expr, n)), degree)) is not None:
            return found
    return question(_unfolded(expr, degrees[-1]))


@remembered
def _unfolded(expr: sp.Basic, degree: int) -> sp.Basic:
    """The expression with a polynomial and a small rest for each root, integral and sum that moves."""
    if not expr.has(STEP) or safe.is_leaf(expr):
        return expr
    if isinstance(expr, sp.Piecewise):
        chosen = next((value for value, case in expr.args if holds_near(_unfolded(case, degree))), None)
        return decline("it is undefined there") if chosen is None else _unfolded(chosen, degree)
    if not isinstance(expr, _IMPLICIT):
        return safe.build(expr, [_unfolded(arg, degree) for arg in expr.args])
    if isinstance(expr, sp.Sum) and (written := _written_out(expr)) is not None:
        return _unfolded(written, degree)
    if isinstance(expr, Root):
        terms = [_limit_of_root(expr)]
        if terms[0].is_infinite:
            return sp.sign(terms[0]) * Large(*small(STEP).args)
        while len(terms) <= degree and (term := attempt(_next_term, expr, tuple(terms))) is not None:
            terms.append(term)
    elif (found := attempt(with_moving_ends, expr, limit_of)) is not None:
        return found
    elif not (terms := taylor_under(expr, degree)):
        return limit_under(expr, limit_of)
    return sp.Add(*(term * STEP**n for n, term in enumerate(terms)), STEP ** (len(terms) - 1) * small(STEP))


def _written_out(total: sp.Sum) -> sp.Expr | None:
    k, low, high = total.limits[0]
    if total.limits[1:] or not (low.is_Integer and high.is_Integer and 0 <= high - low < _MOST_TERMS):
        return None
    term = total.function.args[0] if isinstance(total.function, Summand) else total.function
    return sp.Add(*(safe.replace(term, {k: sp.S(n)}) for n in range(low, high + 1)))


def _equation(root: Root) -> tuple[sp.Expr, sp.Expr]:
    """The terms of a root's function without the step and with it. Single points do not move where it changes sign."""
    function, x = root.args[:2]

    def generic(cases: sp.Piecewise) -> sp.Expr:
        pieces = [piece for piece in cases.args if not (isinstance(piece[1], sp.Eq) and piece[1].has(x))]
        return pieces[0][0] if pieces[0][1] == sp.true else sp.Piecewise(*pieces, evaluate=False)

    function = safe.replace(function, {each: generic(each) for each in function.atoms(sp.Piecewise)})
    return function.as_independent(STEP, as_Add=True)


def _stepped(point: sp.Expr, side: int) -> sp.Expr:
    return sp.sign(point) / STEP if point.is_infinite else point + side * STEP


@remembered
def _limit_of_root(root: Root) -> sp.Expr:
    """The roots of rising functions tend to that of their limit, if it has no flat stretch."""
    x, (low, high), (fixed, moving) = root.args[1], map(limit_of, root.args[2:]), _equation(root)
    if known_equal(low, high):
        return low
    with between(x, low, high):
        moved = limit_of(moving)
        function = moved if moved.is_infinite else fixed + moved
        pieces = [value for cases in function.atoms(sp.Piecewise) for value, _ in cases.args]
        if not (function.has(x) if pieces else tidy(function).has(x)):
            side = sign(function) or decline("the equation of a root vanishes in the limit")
            return low if side > 0 else high
    if function.has(*_WITH_FLATS) or not all(piece.has(x) for piece in pieces):
        decline("the equation of a root may have many solutions in the limit")

    def beside(point: sp.Expr, side: int) -> sp.Expr:
        return limit_of(safe.replace(function, {x: _stepped(point, side)}))

    # At the chance line a shift is 0 and a ratio is 1, which undoing the operations would not show.
    for point in (sp.S.Zero, sp.S.One):
        is_inside = known(point - low, POSITIVE) and known(high - point, POSITIVE)
        if is_inside and (value := attempt(beside, point, 1)) is not None and known(tidy(value), ZERO):
            return point
    for end, side in ((low, 1), (high, -1)):
        if ask(side * tidy(beside(end, side)), NONNEGATIVE):
            return end
    return invert(function, x, sp.S.Zero, low, high, 1)


def _taylor_polynomial(expr: sp.Expr, x: sp.Symbol, point: sp.Expr, degree: int) -> sp.Expr:
    """It stands in for a costly function, if it is the same on both sides of the point."""
    above, below = (series_of(safe.replace(expr, {x: point + side * STEP}), degree + 1) for side in (1, -1))
    if not all(
        known(tidy(above.get(n, 0) - (-1) ** abs(n) * below.get(n, 0)), ZERO) for n in {*above, *below}
    ):
        decline()
    return sp.Add(*(term * (x - point) ** n for n, term in above.items()))


@remembered
def _next_term(root: Root, terms: tuple[sp.Expr, ...]) -> sp.Expr:
    """The next coefficient of a root's series, by the method of undetermined coefficients.

    With c for it, the function starts with (a·c + b)·hⁿ. If a > 0, it changes sign between c = -b/a ± ε.
    """
    x, n, (fixed, moving) = root.args[1], len(terms), _equation(root)
    function = moving + (attempt(_taylor_polynomial, fixed, x, terms[0], n) or fixed)
    c = variable_for(root, "c")
    guess = sp.Add(*(term * STEP**k for k, term in enumerate((*terms, c))))

    def solved(low: sp.Expr, high: sp.Expr) -> sp.Expr:
        with between(c, low, high):
            found = series_of(safe.replace(function, {x: guess}), n + 1)
        line = found.pop(n, sp.S.Zero)
        slope = tidy(line.diff(c))
        if any(each.has(c) for each in (slope, *found.values())) or not ask(slope, POSITIVE):
            decline()
        return tidy(-safe.replace(line, {c: sp.S.Zero}) / slope)

    if (term := attempt(solved, *_WHOLE_LINE)) is None:
        # The function has a formula for each side of the point, or only one side.
        above, below = (attempt(solved, *half) for half in _HALF_LINES)
        is_above = above is not None and (sign(above) > 0 or above == below == 0)
        term = above if is_above else below if below is not None and sign(below) < 0 else decline()
    inside = safe.replace(guess, {c: term})
    for end, side in zip(root.args[2:], (1, -1), strict=True):
        if not end.is_infinite and sign_of(inside - end) != side:
            decline()
    return term


def _along(root: Root, expr: sp.Expr) -> sp.Expr:
    """The expression with the root itself as the variable, if its equation gives the step in terms of it."""
    x, (fixed, moving) = root.args[1], _equation(root)
    if any(end.has(STEP) for end in root.args[2:]):
        decline()
    with between(*root.args[1:]):
        inverse = invert(moving, STEP, -fixed, sp.S.Zero, CLOSE, 1)
    if inverse.atoms(Root) - root.args[0].atoms(Root):
        decline()
    point = _limit_of_root(root)
    for end, side in ((root.args[3], 1), (root.args[2], -1)):
        step = safe.replace(inverse, {x: _stepped(point, side)})
        if not known_equal(point, end) and known(tidy(limit_of(step)), ZERO) and sign_of(step) > 0:
            return safe.replace(expr, {root: _stepped(point, side), STEP: step})
    decline()
