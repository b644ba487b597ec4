"""Independent markers as distribution functions of their log ratios, convolved to as many digits as are asked."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import accumulate, count
from math import prod
from typing import Any

import sympy as sp
from flint import arb, arb_poly

from rocsym.errors import PrecisionError
from rocsym.groups import Group
from rocsym.numeric import work
from rocsym.numeric.convolution.arcs import Arcs
from rocsym.numeric.convolution.dyadic import Density, Grid, convolved, of_masses
from rocsym.numeric.convolution.legendre import basis, solve
from rocsym.paths.integrand import FPR, RATES, TPR, Integrand, in_ring
from rocsym.paths.log_ratio.enumeration import Cell, cells_of_counts, cells_of_points
from rocsym.paths.log_ratio.panels import panels_of
from rocsym.paths.log_ratio.sources import Formulas, Query, Source
from rocsym.summation.balls import ball, columns_of

_BITS_APART = 6
_SPARE_BITS = 8


@dataclass(eq=False)
class _Summand:
    """The weight that √(f₀f₁) gives a log ratio, and the share of it up to each level."""

    weight: arb
    share: Callable[[arb], arb]


def _of_marker(cells: list[Cell], stretches: tuple[Formulas, ...], grid: Grid) -> _Summand:
    atoms = sorted(((b / a).log().mid(), (a * b).sqrt().mid()) for a, b in cells)
    levels, steps = [level for level, _ in atoms], [*accumulate((mass for _, mass in atoms), initial=arb(0))]
    own, bits = basis(grid.size + 8), grid.bits + _SPARE_BITS
    spans: list[tuple[arb, arb, arb_poly, arb_poly, arb]] = []
    for panel in panels_of(stretches, own, arb((1, -bits))):
        level, weight = own.polynomial(panel.level), own.polynomial(panel.weight)
        if level(0) > level(1):
            level, weight = level(arb_poly([1, -1])), weight(arb_poly([1, -1]))
        spans.append((level(0).mid(), level(1).mid(), level, weight.integral(), panel.weight[0, 0]))
    total = steps[-1] + sum(span[-1] for span in spans)

    def share(at: arb) -> arb:
        found = steps[bisect_right(levels, at.mid())]
        for low, high, level, weight, whole in spans:
            if high <= at:
                found += whole
            elif low < at:
                found += weight(solve(level, at, bits // 2 + _SPARE_BITS))
        return found / total

    return _Summand(total, share)


def _of_square(w: arb, v: arb, shift: arb) -> _Summand:
    """w Z² + √v Z + shift. The weight leaves Z normal."""
    slope, spread = v.sqrt(), (1 - w).rsqrt()
    mean = slope / (2 * (1 - w))

    def below(z: arb) -> arb:
        return ((mean - z) / (spread * arb(2).sqrt())).erfc() / 2

    def share(at: arb) -> arb:
        if not (square := (v + 4 * w * (at - shift)).mid()) > 0:
            return arb(int(w < 0))
        far = -(slope + square.sqrt()) / 2
        near = below((shift - at) / far)
        return near if w.is_zero() else near - below(far / w) + int(w < 0)

    return _Summand(spread * (mean * slope / 4 + shift / 2).exp(), share)


def _of_gamma(w: arb, df: arb, shift: arb) -> _Summand:
    """w χ²(df) + shift."""

    def share(at: arb) -> arb:
        size = ((at - shift) * (1 - w) / (2 * w)).mid()
        inner = size.gamma_lower(df / 2, regularized=1) if size > 0 else arb(0)
        if not inner.rad() < 2.0**-30:
            raise PrecisionError("the law of a marker's ratio has too many degrees of freedom")
        return inner if w > 0 else 1 - inner

    return _Summand((1 - w) ** (-df / 2) * (shift / 2).exp(), share)


def _of_squares(terms: tuple[tuple[sp.Expr, ...], ...], shift: sp.Expr) -> Iterator[_Summand]:
    offset = ball(shift)
    for w, df, v in terms:
        if v != 0:
            yield _of_square(ball(w), ball(v), offset)
            df, offset = df - 1, arb(0)
        if w != 0 and df != 0:
            yield _of_gamma(ball(w), ball(df), offset)
            offset = arb(0)


def _reach(summand: _Summand, grid: Grid) -> int:
    """The power of 2 within which its levels lie."""
    return next(
        power
        for power in count()
        if not 1 - summand.share(arb(2**power)) + summand.share(-arb(2**power)) > grid.least(0)
    )


def _power(density: Density, copies: int) -> Density:
    """By repeated squaring."""
    if copies == 1:
        return density
    half = _power(density, copies // 2)
    return convolved(convolved(half, half), density) if copies % 2 else convolved(half, half)


@lru_cache(maxsize=4)
def _arcs(source: Source, grid: Grid) -> Arcs:
    """The smoothest summands go first, since they leave the fewest cells."""
    counted = Counter(each for terms, shift, _ in source.squares for each in _of_squares(terms, shift))
    for (points, stretches), times in sorted(
        Counter(source.markers).items(), key=lambda item: len(item[0][0])
    ):
        counted[_of_marker(cells_of_points(points), stretches, grid)] = times
    for counts, times in Counter(source.counts).items():
        counted[_of_marker(cells_of_counts(counts, grid.bits + _SPARE_BITS), (), grid)] = times
    weight = prod(
        [*(each.weight for each in counted.elements()), *(ball(each[2]) for each in source.squares)]
    )
    grid = replace(grid, top=-max(_reach(each, grid) for each in counted))
    return Arcs(
        reduce(convolved, (_power(of_masses(each.share, grid), n) for each, n in counted.items())), weight
    )


def _of_integrand(short: Integrand) -> tuple[Callable[..., Any], Group, arb, bool]:
    def of_polynomials(fpr: arb_poly, tpr: arb_poly) -> arb_poly:
        return in_ring(short.formula, {FPR: fpr, TPR: tpr}, ball)

    function = of_polynomials if short.is_polynomial else columns_of(short.formula, RATES)
    return function, short.against, ball(short.sensitivity), short.is_polynomial


def _number_or_function(expr: sp.Expr) -> Any:
    return columns_of(expr, list(expr.free_symbols)) if expr.free_symbols else ball(expr)


def refined(source: Source, bits: int, query: Query, *arguments: sp.Expr) -> arb:
    """A measure of `Arcs`. Its error is estimated from a second grid, of lower degree and for errors of 2^-bits."""
    balls = []
    for grid in (Grid(bits), Grid(bits + _BITS_APART)):
        with work.precision(grid.working_bits):
            given = (
                _of_integrand(*arguments) if query is Query.SHORTFALL else map(_number_or_function, arguments)
            )
            balls.append(query.ask(_arcs(source, grid), *given))
    coarse, fine = balls
    return fine + arb(0, coarse.rad() + 2 * abs(coarse.mid() - fine.mid()).upper())
