"""Quantiles of a distribution function in floating point, many at a time.

The range is split until a parabola fits the function on each cell to about 10⁻⁹, and the parabolas are inverted, as
in Hörmann and Leydold's numerical inversion (ACM TOMACS 13, 2003). Every cell has its true mass, so no peak is
missed however narrow. Where no parabola fits, as at a pole of the density or far out in a tail, bisection takes over.
"""

from collections.abc import Callable

import numpy as np

from rocsym.distributions.scores import Array

_RARE = 1e-9  # a cell with less mass is left to bisection
_MISFIT = 3e-8  # between the parabolas of a cell and of its parent; its halves are some 30 times closer
_CUT = 0.47  # off centre, so that a periodic density cannot hide between the cuts
Function = Callable[[Array], Array]


def _cuts(low: Array, high: Array, is_whole: bool) -> Array:
    """A point in each cell, or an end if no double lies inside. Wide cells are cut by order of magnitude."""
    near, far = np.sort(np.abs([low, high]), axis=0)
    between = np.sqrt(np.maximum(near, 5e-324)) * np.sqrt(np.minimum(far, np.finfo(float).max))
    size = np.clip(between, np.minimum(far, 1) ** 2 / 2, 2 * np.maximum(near, 1) ** 2)
    cuts = np.where(far / 4 <= near, low + _CUT * (high - low), np.where(high > 0, size, -size))
    cuts = np.where((low < 0) & (high > 0), 0, cuts)
    return np.clip(np.round(cuts), low + 1, high - 1) if is_whole else cuts


def bisected(is_reached: Callable[..., Array], low: Array, high: Array, is_whole: bool = False) -> Array:
    """For each row, the least point above `low` at which `is_reached(points, rows)` holds."""
    while len(rows := np.flatnonzero((low < (cuts := _cuts(low, high, is_whole))) & (cuts < high))):
        reached = is_reached(cuts[rows], rows)
        high[rows[reached]], low[rows[~reached]] = cuts[rows[reached]], cuts[rows[~reached]]
    return high


def _by_quadrature(pdf: Function, edges: Array, masses: Array) -> Array:
    """The mass in the first part of each cell; NaN unless the two parts add up to the cell's known mass."""
    (nodes, weights), halves = np.polynomial.legendre.leggauss(8), np.diff(edges, axis=0) / 2
    points = (edges[:2] + halves)[..., None] + halves[..., None] * nodes
    first, second = np.piecewise(points, [abs(np.log(abs(points))) < 100], [pdf]) @ weights * halves
    return np.where(abs(first + second - masses) < _RARE / 10, first, np.nan)


def inverse(cdf: Function, span: tuple[float, ...], is_whole: bool, pdf: Function | None = None) -> Function:
    """The inverse of a function that is asked only between two ends. `span` holds them and its values there."""
    # A column is a cell: its ends, the values there, and the bend b, which adds b t (1 - t) to the chord.
    cells, finished = np.array([[*span, np.nan]]).T, []
    while cells.size:
        cuts = _cuts(cells[0], cells[1], is_whole)
        goes_on = (cells[0] < cuts) & (cuts < cells[1]) & (cells[3] - cells[2] > _RARE)
        finished.append(cells[:, ~goes_on] * [[1], [1], [1], [1], [np.nan]])
        (low, high, start, stop, expected), cuts = cells[:, goes_on], cuts[goes_on]
        value = start + (_by_quadrature(pdf, np.array([low, cuts, high]), stop - start) if pdf else np.nan)
        value[np.isnan(value)] = cdf(cuts[np.isnan(value)])
        value, t, mass = np.clip(value, start, stop), (cuts - low) / (high - low), stop - start
        bend = (value - start - t * mass) / (t * (1 - t))
        fits = (abs(bend - expected) < np.minimum(_MISFIT, mass / 100)) & (abs(bend) < mass / 2)
        fits = np.tile(fits & (abs(t - 0.5) < 0.1), 2)
        halves = np.hstack(
            [[low, cuts, start, value, bend * t**2], [cuts, high, value, stop, bend * (1 - t) ** 2]]
        )
        cells = halves[:, ~fits]
        finished.append(halves[:, fits])
    table = np.hstack(finished)
    table = table[:, np.argsort(table[0])]

    def quantiles(levels: Array) -> Array:
        low, high, start, stop, bend = table.take(np.searchsorted(table[3, :-1], levels), axis=1)
        rise, slope = levels - start, stop - start + bend
        points = low + (high - low) * 2 * rise / (slope + np.sqrt(slope**2 - 4 * bend * rise))
        if len(left := np.flatnonzero(np.isnan(points))):
            wanted = levels[left]
            points[left] = bisected(lambda x, rows: cdf(x) >= wanted[rows], low[left], high[left], is_whole)
        return np.ceil(points) if is_whole else points

    return quantiles
