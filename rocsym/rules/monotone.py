"""Where a function of one variable is positive or negative, and so where another rises or falls."""

from collections.abc import Callable
from itertools import pairwise, permutations
from typing import NamedTuple

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    is_below,
    is_positive,
    is_zero,
    known,
    known_equal,
    sign,
    signs,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.tidy import tidy
from rocsym.distributions.pieces import in_order
from rocsym.errors import PrecisionError
from rocsym.rules.integration.terms import multiplied_out, single
from rocsym.symbolic.conditions import POSITIVE, ZERO

_Flips = tuple[int, list[sp.Expr]]
"""The sign next to the lower end, and the points where it flips."""


class Run(NamedTuple):
    """An interval, and the sign that a function keeps on it."""

    low: sp.Expr
    high: sp.Expr
    sign: int


def slope_of(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative, with that of I_ν written through I_ν and I_(ν+1), so that like terms cancel."""
    lowered = {}
    for bessel in expr.atoms(sp.besseli):
        order, z = bessel.args
        lowered[sp.besseli(order - 1, z)] = sp.besseli(order + 1, z) + 2 * order / z * bessel
    return expr.diff(x).xreplace(lowered)


def sign_runs(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, by_intervals: bool = True
) -> list[Run]:
    """The interval, cut at every change of sign. It declines rather than miss one."""
    with between(x, low, high):
        found = attempt(_by_factors, expr, x, low, high, _of_factor)
        if found is None and (not by_intervals or sp.Tuple(expr, low, high).free_symbols - {x}):
            decline("the turning points have no formula")
        # Over one denominator, terms that grow and cancel in a tail are gone; but the formula is longer.
        found = (
            found
            or attempt(_by_intervals, expr, x, low, high)
            or _by_factors(expr, x, low, high, _of_any_factor)
        )
    return _runs(*found, low, high)


def runs_by_intervals(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Run]:
    return _runs(*_by_intervals(expr, x, low, high), low, high)


def _runs(first: int, flips: list[sp.Expr], low: sp.Expr, high: sp.Expr) -> list[Run]:
    runs: list[Run] = []
    for left, right in pairwise([low, *in_order(flips), high]):
        first *= (-1) ** sum(known_equal(left, flip) for flip in flips)
        if runs and runs[-1].sign == first:
            left = runs.pop().low
        runs.append(Run(left, right, first))
    return runs


def _by_factors(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, of_factor: Callable[..., _Flips]
) -> _Flips:
    if len(possible := signs(expr)) == 1:
        return min(possible), []
    constant, factors = factor_list(safe.release(sp.Add(*(term.expr for term in multiplied_out(expr, x)))))
    first = int(sp.sign(constant))
    flips: list[sp.Expr] = []
    for base, times in factors:
        own_sign, own_flips = (
            of_factor(safe.hold_awkward(base), x, low, high) if base.has(x) else (sign(base), [])
        )
        if own_sign == 0:
            return 0, []
        if times % 2:
            first, flips = first * own_sign, flips + own_flips
    return first, flips


def _of_factor(factor: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    if len(possible := signs(factor)) == 1:
        return min(possible), []
    # The constant is asked about last: once a slope is known to vanish, it is simpler.
    parts = [
        part
        for part in sorted(multiplied_out(factor, x), key=lambda part: part.shape == 1)
        if not is_zero(part.coefficient)
    ]
    if not parts:
        return 0, []
    if (
        all(known(part.shape, POSITIVE) for part in parts)
        and len({sign(part.coefficient) for part in parts}) == 1
    ):
        return sign(parts[0].coefficient), []
    # Look for a polynomial of degree 1 or 2 in one monotone function g.
    weights = {part.shape: part.coefficient for part in parts}
    for unit, shape in permutations(dict.fromkeys([sp.S.One, *weights, x]), 2):
        g = single(shape / unit, x).expr if unit != 1 else shape
        powers = [unit, shape, single(shape * g, x).shape if not g.has(sp.log) else shape * g]
        if known(unit, POSITIVE) and set(weights) <= set(powers) and (trend := _plain_trend(g, x)):
            c, b, a = (weights.get(power, sp.S.Zero) for power in powers)
            return _of_quadratic(c, b, a, g, trend, x, low, high)
    decline("the turning points have no formula")


def _of_any_factor(factor: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    return attempt(_of_factor, factor, x, low, high) or _by_intervals(factor, x, low, high)


def _plain_trend(g: sp.Expr, x: sp.Symbol) -> int:
    term = single(g.diff(x), x)
    if not term.has_only("exponent", "sums") or not known(term.shape, POSITIVE):
        return 0
    return sign(term.coefficient)


def _of_quadratic(
    c: sp.Expr, b: sp.Expr, a: sp.Expr, g: sp.Expr, trend: int, x: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> _Flips:
    if a == 0:
        first, roots = sign(b if b != 0 else c), [factored(-c / b)] if b != 0 else []
    elif is_positive(b**2 - 4 * a * c):
        first, roots = sign(a), [(side * square_root(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1)]
    else:
        return sign(a), []
    least, most = (end.limit(g) for end in ends(x, low, high)[::trend])
    flips = []
    for root in roots:
        if not is_below(least, root):
            continue
        if not is_below(root, most):
            first = -first
            continue
        first *= -trend
        flips.append(safe.hold_awkward(tidy(invert(g, x, root, low, high, trend))))
    return first, flips


def _by_intervals(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    try:
        flips, pattern = numeric.sign_pattern(safe.release(expr), x, safe.release(low), safe.release(high))
    except PrecisionError as error:
        decline(f"the turning points could not be proved ({error})")
    return pattern[0], list(flips)


def trend_runs(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Run]:
    """The interval, cut into the parts where the expression rises, falls or is flat."""
    slope = slope_of(expr, x)
    return [Run(low, high, 0)] if known(slope, ZERO) else sign_runs(slope, x, low, high)
