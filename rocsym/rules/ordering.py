"""On which stretches of the false positive rate one ROC curve is above another."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from heapq import merge
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, is_below, known, known_equal
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.errors import ConditionError
from rocsym.rules.crossing_search import search_tail
from rocsym.rules.crossings import proved_runs, smooth_stretches
from rocsym.rules.monotone import Run
from rocsym.symbolic.conditions import POSITIVE

Vertices = Sequence[tuple[sp.Rational, sp.Rational]]


class Ordering(NamedTuple):
    """The sign of first - second on each stretch, and whether it is proved that there are no further changes."""

    runs: list[Run]
    proved: bool


def _joined(runs: list[Run]) -> list[Run]:
    groups = (list(group) for _, group in groupby(runs, key=lambda run: run.sign))
    return [Run(group[0].low, group[-1].high, group[0].sign) for group in groups]


def order_formulas(
    first: sp.Expr, second: sp.Expr, start: sp.Expr = sp.S.Zero, stop: sp.Expr = sp.S.One
) -> Ordering:
    """For two ROC curves as formulas in `X`."""
    runs, proved = [], True
    for low, high, one, other in smooth_stretches(first, second, start, stop):
        found = proved_runs(one, other, low, high)
        proved = proved and found is not None
        runs += _searched(one, other, low, high) if found is None else found
    return Ordering(_joined(runs), proved)


def _searched(first: sp.Expr, second: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Run]:
    if sp.Tuple(first, second, low, high).free_symbols - {X}:
        raise ConditionError("the crossings of these curves have no formula; give numbers for the parameters")
    half, runs = sp.S.Half, []
    if is_below(low, half):
        top = half if is_below(half, high) else high
        points, signs = search_tail(first, second, top, low)
        runs += [Run(a, b, sign) for (b, a), sign in zip(pairwise([top, *points, low]), signs, strict=True)][
            ::-1
        ]
    if is_below(half, high):
        # Near 1, the miss rates are compared, as functions of the distance to 1.
        bottom = half if is_below(low, half) else low
        with between(X, 1 - high, 1 - bottom):
            misses = [safe.hold_awkward(tidy(1 - safe.replace(each, {X: 1 - X}))) for each in (first, second)]
        points, signs = search_tail(misses[0], misses[1], 1 - bottom, 1 - high)
        cuts = [bottom, *(1 - point for point in points), high]
        runs += [Run(a, b, -sign) for (a, b), sign in zip(pairwise(cuts), signs, strict=True)]
    return runs


def order_polygon_and_formula(
    vertices: Vertices, formula: sp.Expr, height: Callable[[sp.Expr], sp.Expr]
) -> Ordering:
    """For a polygon, first, and a curve that is given as a formula in `X` and by its `height` at a number."""
    sides = [(a, b) for a, b in pairwise(vertices) if a[0] < b[0]]
    runs: list[Run] = []
    proofs: list[bool] = []

    def order(start: int, stop: int) -> None:
        # Both curves rise, so a whole run of sides is settled by its two corners.
        (left, bottom), (right, top) = sides[start][0], sides[stop - 1][1]
        if known(bottom - height(right), POSITIVE) or known(height(left) - top, POSITIVE):
            runs.append(Run(left, right, 1 if known(bottom - height(right), POSITIVE) else -1))
        elif stop - start > 1:
            order(start, (start + stop) // 2)
            order((start + stop) // 2, stop)
        elif (
            bottom == top
            and known(top - height(left), POSITIVE)
            and known(height(right) - top, POSITIVE)
            and not formula.has(sp.Piecewise)
        ):
            crossing = invert(formula, X, top, left, right, 1)
            runs.extend([Run(left, crossing, 1), Run(crossing, right, -1)])
        elif (
            bottom == top
            and not formula.has(sp.Piecewise)
            and (known_equal(height(left), top) or known_equal(height(right), top))
        ):
            runs.append(Run(left, right, -1 if known_equal(height(left), top) else 1))
        else:
            found = order_formulas(
                bottom + (top - bottom) * (X - left) / (right - left), formula, left, right
            )
            runs.extend(found.runs)
            proofs.append(found.proved)

    order(0, len(sides))
    return Ordering(_joined(runs), all(proofs))


def _heights(
    vertices: list[tuple[Fraction, Fraction]], cuts: list[Fraction]
) -> list[tuple[Fraction, Fraction]]:
    """A polygon's heights at both ends of each stretch between cuts that include its corners."""
    sides = ((a, b) for a, b in pairwise(vertices) if a[0] < b[0])
    heights, ((x0, y0), (x1, y1)) = [], next(sides)
    for left, right in pairwise(cuts):
        if left >= x1:
            (x0, y0), (x1, y1) = next(sides)
        slope = (y1 - y0) / (x1 - x0)
        heights.append((y0 + slope * (left - x0), y0 + slope * (right - x0)) if slope else (y0, y0))
    return heights


def order_polygons(first: Vertices, second: Vertices) -> Ordering:
    polygons = [[(_fraction(x), _fraction(y)) for x, y in vertices] for vertices in (first, second)]
    cuts = [cut for cut, _ in groupby(merge(*([x for x, _ in polygon] for polygon in polygons)))]
    runs = []
    for (left, right), (a, b), (c, d) in zip(
        pairwise(cuts), *(_heights(each, cuts) for each in polygons), strict=True
    ):
        before, after = (a > c) - (a < c), (b > d) - (b < d)
        if before * after < 0:
            middle = left + (right - left) * (a - c) / ((a - c) - (b - d))
            runs += [Run(left, middle, before), Run(middle, right, after)]
        else:
            runs.append(Run(left, right, before or after))
    return Ordering(
        [Run(sp.Rational(low), sp.Rational(high), sign) for low, high, sign in _joined(runs)], True
    )


def _fraction(number: sp.Rational) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
