"""Points on a curve or a density, in floating point, close enough together to be joined by lines.

A curve is traced by its threshold, so no root is needed. Thresholds are halved wherever either rate still moves, which
follows a steep end down to the smallest float. A likelihood-ratio curve is the same steps, sorted by their slope.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy.special import expit, logit

from rocsym.codegen import function as compiling
from rocsym.curve import Curve
from rocsym.distributions.base import Distribution
from rocsym.distributions.sample_tally import aligned, running
from rocsym.errors import ParameterError, PrecisionError, RocsymError
from rocsym.measures.lorenz import WithDebts
from rocsym.paths.base import Order
from rocsym.publishing.views import placed
from rocsym.result import Result

Floats = NDArray[np.float64]

SMALLEST_RATE = 1e-9
_STEP, _LOGIT_STEP = 1 / 500, 0.1
_SLOW_STEP, _SLOW_LOGIT_STEP, _SLOW_SMALLEST = 1 / 25, 1.0, 1e-4
_MOST_POINTS, _MOST_SLOW_POINTS = 400_000, 500
_LINE = (-np.inf, -1.0, 0.0, 1.0, np.inf)
_LIMITS = np.finfo(float)


class Function(NamedTuple):
    """Of an array. One that is not `fast` has no code, and costs milliseconds or more a point."""

    at: Callable[[Floats], Floats]
    fast: bool = True


def _function(result: Result, variable: sp.Symbol) -> Function:
    def value(point: float) -> float:
        try:
            return float(result.substituted({variable: sp.Rational(repr(float(point)))}).evalf(6))
        except RocsymError:
            return np.nan

    with suppress(RocsymError):
        if compiled := compiling.Function(result, variable).for_drawing():
            return Function(compiled)
    return Function(np.vectorize(value, otypes=[float]), fast=False)


def _tail(law: Distribution, upper: bool) -> Function:
    if (tally := law.tally) is not None:
        values, below = tally.values.astype(float), _shares(tally.cumulative)
        return Function(
            lambda points: (1 - below if upper else below)[np.searchsorted(values, points, "right")]
        )
    x = sp.Symbol("x", real=True)
    return _function(law.sf(x) if upper else law.cdf(x), x)


def _shares(cumulative: NDArray) -> Floats:
    return (cumulative / cumulative[-1]).astype(float)


def _middles(low: Floats, high: Floats) -> Floats:
    """Halfway on a scale that reaches 0 and infinity in a few steps. No interval has 0 or ±1 inside it."""
    near, far = np.minimum(abs(low), abs(high)), np.maximum(abs(low), abs(high))
    with np.errstate(all="ignore"):
        middles = np.select(
            [np.isinf(far), near == 0, far > 4 * near],
            [
                np.minimum(2 * near**2, _LIMITS.max),
                np.maximum(far**2 / 2, _LIMITS.tiny),
                near**0.5 * far**0.5,
            ],
            near / 2 + far / 2,
        )
    return np.where(high > 0, middles, -middles)


def _refined(
    functions: list[Function], seeds: tuple[float, ...], first: float, tails: bool = False
) -> tuple[Floats, Floats]:
    """Points, and each monotone function's values there, which go from `first` to 1 - `first`."""
    fast = all(function.fast for function in functions)
    points = np.array(seeds)
    values = np.array([[first, *function.at(points[1:-1]), 1 - first] for function in functions])
    smallest = SMALLEST_RATE if fast else _SLOW_SMALLEST
    while len(points) < (_MOST_POINTS if fast else _MOST_SLOW_POINTS):
        steps, odds = abs(np.diff(values)), abs(np.diff(logit(np.clip(values, smallest, 1 - smallest))))
        # A step that hardly moves one of the two rates is a straight line already.
        is_coarse = steps.max(0) > _STEP if fast else steps.min(0) * steps.max(0) > _SLOW_STEP**2 / 8
        if fast or tails:
            is_coarse |= odds.max(0) > _LOGIT_STEP if fast else odds.min(0) > _SLOW_LOGIT_STEP
        middles = _middles(points[:-1], points[1:])
        places = np.flatnonzero(is_coarse & (points[:-1] < middles) & (middles < points[1:]))
        if not len(places):
            break
        more = np.array([function.at(middles[places]) for function in functions])
        points, values = (
            np.insert(points, places + 1, middles[places]),
            np.insert(values, places + 1, more, axis=1),
        )
    known = np.isfinite(values).all(0)
    return points[known], np.clip(values[:, known], 0, 1)


def _has_gaps(rates: Floats) -> bool:
    return bool((abs(np.diff(rates)).min(0) > _SLOW_STEP).any())


def _by_slope(steps: Floats) -> Floats:
    ordered = steps[:, np.argsort(np.arctan2(steps[0], steps[1]), kind="stable")]
    return np.array([_shares(running(row)) for row in ordered])


def _by_thresholds(curve: Curve, tails: bool) -> Floats:
    controls, cases = curve.controls.tally, curve.cases.tally
    if controls is not None and cases is not None:
        counts = [each[:: 1 if curve.order == Order.LOWER else -1] for each in aligned(controls, cases)[1:]]
        rates = np.array([_shares(running(each)) for each in counts])
    elif isinstance(curve.controls, Distribution) and isinstance(curve.cases, Distribution):
        upper = curve.order != Order.LOWER
        functions = [_tail(curve.controls, upper), _tail(curve.cases, upper)]
        rates = _refined(functions, _LINE, float(upper), tails)[1][:, :: -1 if upper else 1]
        if not (curve.controls.has_atoms or curve.cases.has_atoms) and _has_gaps(rates):
            return _by_formula(curve, tails)
    else:
        *both, threshold = curve.parametric
        rates = _refined([_function(each, threshold) for each in both], _LINE[2:], 1.0, tails)[1][:, ::-1]
        return _completed(curve, rates)
    return _by_slope(np.maximum(np.diff(rates), 0)) if curve.order == Order.RATIO else rates


def _completed(curve: Curve, rates: Floats) -> Floats:
    """A gap is right if the curve is straight there, as it is where the likelihood ratio is flat."""
    roc = Curve(curve.controls, curve.cases, curve.order)
    for gap in np.flatnonzero(np.diff(rates).min(0) > _SLOW_STEP):
        q, height = rates[:, gap : gap + 2].mean(1)
        if abs(float(roc(q).evalf(6)) - height) > _STEP:
            return _by_formula(curve, False)
    return rates


def _by_formula(curve: Curve, tails: bool) -> Floats:
    """For laws whose thresholds no float can tell apart, as with a mean of 10²⁰ and a spread of 1."""
    roc = Curve(curve.controls, curve.cases, curve.order)
    height = _function(roc.formula, roc.variable)
    functions = [
        Function(lambda q: q),
        Function(np.vectorize(lambda q: float(roc(float(q)).evalf(6))), fast=False),
    ]
    rates = _refined([functions[0], height if height.fast else functions[1]], (0.0, 0.5, 1.0), 0.0, tails)[1]
    if _has_gaps(rates):
        raise PrecisionError("the curve could not be evaluated closely enough to be drawn")
    return rates


def trace(curve: Curve, tails: bool = False) -> Floats:
    """The two coordinates, from left to right. With `tails`, they are also fit for log and probit axes."""
    if isinstance(curve, WithDebts):
        height = _function(curve.formula, curve.variable)
        shares = (1 - np.cos(np.linspace(0, np.pi, 401 if height.fast else 61)[1:-1])) / 2
        return np.array([[0, *shares, 1], [0, *height.at(shares), 1]])
    rates = _by_thresholds(curve, tails)
    points = np.array(placed(curve, *(_subdivided(rates) if tails else rates)))
    return points if points[0, 0] < points[0, -1] else points[:, ::-1]


def _subdivided(rates: Floats) -> Floats:
    """A long straight segment is bent on other axes."""
    shares = expit(np.linspace(logit(SMALLEST_RATE), -logit(SMALLEST_RATE), 200))
    odds = np.diff(logit(np.clip(rates, SMALLEST_RATE, 1 - SMALLEST_RATE)))
    long = np.flatnonzero((odds.min(0) > 0) & (odds.max(0) > 2 * _LOGIT_STEP))
    places = np.sort(np.concatenate([np.arange(rates.shape[1]), (long[:, None] + shares).ravel()]))
    return np.array([np.interp(places, np.arange(len(row)), row) for row in rates])


def crossings(first: Floats, second: Floats) -> Floats:
    """Where two traces change order, by more than a line's thickness."""
    falls = first[1, 0] > first[1, -1]
    along = [x - y if falls else x + y for x, y in (first, second)]
    grid = np.union1d(*along)
    one, other = (
        np.array([np.interp(grid, at, row) for row in rows])
        for at, rows in zip(along, (first, second), strict=True)
    )
    gap = one[1] - other[1]
    apart = np.flatnonzero(abs(gap) > _STEP / 4)
    changes = np.flatnonzero(np.diff(np.sign(gap[apart])))
    meetings = [start + np.argmax(gap[start:] * gap[start] <= 0) for start in apart[changes]]
    return one[:, np.array(meetings, dtype=int)]


class Shape(NamedTuple):
    """A law's density along `x`, and its atoms."""

    x: Floats
    density: Floats
    atoms: Floats
    masses: Floats


def shapes(laws: list[Distribution]) -> list[Shape]:
    """On a common range that holds the bulk of each law."""
    cdfs = [_tail(law, upper=False) for law in laws]
    grids = [_refined([cdf, cdf], _LINE, 0.0) for cdf in cdfs]
    quantiles = np.array([np.interp([0.001, 0.1, 0.9, 0.999], below[0, 1:-1], x[1:-1]) for x, below in grids])
    spread = 1.5 * (quantiles[:, 2] - quantiles[:, 1])
    low = np.maximum(quantiles[:, 0], quantiles[:, 1] - spread).min()
    high = np.minimum(quantiles[:, 3], quantiles[:, 2] + spread).max()
    margin = (high - low) / 25
    if not np.isfinite(margin):
        raise ParameterError("these laws spread too far to be drawn")
    found = []
    for law, (points, below) in zip(laws, grids, strict=True):
        x = density = atoms = masses = np.empty(0)
        if (tally := law.tally) is not None:
            atoms, masses = tally.values.astype(float), np.diff(_shares(tally.cumulative))
        elif law.has_atoms:
            jumps = np.flatnonzero(
                (np.diff(points) <= 1e-14 * abs(points[1:]) + _LIMITS.tiny) & (np.diff(below[0]) > 1e-4)
            )
            atoms, masses = points[jumps + 1], np.diff(below[0])[jumps]
        if law.has_density and masses.sum() < 0.99:
            marker = sp.Symbol("x", real=True)
            pdf = _function(law.pdf(marker), marker)
            bulk = points[(below[0] > 0.01) & (below[0] < 0.99) & (low < points) & (points < high)]
            x = np.setdiff1d(
                np.union1d(np.linspace(low - margin, high + margin, 600 if pdf.fast else 60), bulk), atoms
            )
            density = pdf.at(x)
        found.append(Shape(x, density, atoms, masses))
    return found
