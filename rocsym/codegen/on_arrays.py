"""Integrals, roots, sums and look-ups at many points at once. Generated Python carries a copy of what it calls.

Each gives its values and a bound on their errors, which is infinite or NaN where it failed. The functions that they
take are of one variable and of the `args`. Integrals and roots are over the whole line, onto which the caller has
stretched their range. Points that are not `wanted`, as those of another case of a formula, are passed over.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Function = Callable[..., Any]


def _in_chunks(work: Function, size: int, wanted: Array, *groups: tuple) -> Array:
    # The work gets each group as a table with a column for each point, and so few points that memory stays small.
    wanted, *columns = np.broadcast_arrays(wanted, *(each for group in groups for each in group))
    found, places = np.full((2, wanted.size), np.nan), np.flatnonzero(wanted)
    for start in range(0, len(places), size):
        chosen = places[start : start + size]
        table = np.array([column.flat[chosen] for column in columns], dtype=float).reshape(-1, len(chosen))
        found[:, chosen] = work(*np.split(table, np.cumsum([len(group) for group in groups])[:-1]))
    return found.reshape(2, *wanted.shape)


def _stretches(centres: Array, widths: Array) -> tuple:
    # The line, cut at each centre that is not within three of its widths of a cut. A kink has the width 0.
    # A stretch is origin + scale * v for v from 0 to its top; the last row tells whose it is.
    centres = np.where(np.isfinite(centres + widths), centres, np.nan)
    centres[0] = np.where(np.isnan(centres).all(0), 0, centres[0])
    widest = np.nanmax(np.where(np.isnan(centres), 0, np.nan_to_num(np.abs(widths), posinf=0)), 0)
    widest, order = np.where(widest > 0, widest, 1), np.argsort(centres, 0)
    cuts, widths = np.take_along_axis(centres, order, 0), np.take_along_axis(np.abs(widths), order, 0)
    for row in range(1, len(cuts)):
        cuts[row] = np.where(cuts[row] - cuts[row - 1] > 3 * widths[row], cuts[row], cuts[row - 1])
    scales = np.vstack([-widest, np.diff(cuts, axis=0), widest])
    rows, owners = np.nonzero(scales)
    tops = np.where((rows == 0) | (rows == len(cuts)), np.inf, 1)
    return np.vstack([cuts[:1], cuts])[rows, owners], scales[rows, owners], tops, owners


def _integral(
    wanted: Array, integrand: Function, rounding: Function, peaks: tuple, mass: Array, args: tuple
) -> Array:
    # The peaks are centres and then widths, with that of the law that weighs the integrand first. The integrand also
    # gives that law's density, or 0, which must come to its mass on the same mesh.
    def values(u: Array, args: Array) -> tuple:
        value, density = integrand(u, *args)
        is_known = np.isfinite(value + density)
        return np.where(is_known, value, 0), np.where(is_known, density, 0)

    def errors(u: Array, is_near: Array, mass: Array, args: Array) -> tuple:
        # A point without a value counts as an error, unless it is so far out that the density is gone.
        # It is charged a thousand times the density; with no density to go by, enough to fail the point.
        value, density, error = rounding(u, *args)
        charge = np.where(mass > 0, 1e3 * np.where(np.isnan(density), 0, density), 1e200 * is_near)
        is_known = np.isfinite(value + error)
        return np.where(is_known, value, 0), np.where(is_known, error * ((value != 0) | is_near), charge)

    def work(peaks: Array, masses: Array, args: Array) -> tuple:
        value, error = np.full((2, peaks.shape[1]), np.inf)
        for rule in (_by_trapezoids, _by_tanh_sinh):
            left = np.flatnonzero(~(error < 3e-11 * np.abs(value)))
            for own in np.array_split(left, 1 + len(left) * len(peaks) // 2000) if len(left) else ():
                centres, widths = np.split(peaks[:, own], 2)
                value[own], error[own], weight = rule(
                    values, errors, centres, widths, masses[0, own], args[:, own]
                )
                error[own[~(np.abs(weight - masses[0, own]) <= 1e-10 * masses[0, own] + 1e-14)]] = np.inf
        return value, error

    return _in_chunks(work, 4000, wanted, peaks, (mass,), args)


def _by_trapezoids(
    values: Function, errors: Function, centres: Array, widths: Array, mass: Array, args: Array
) -> tuple:
    # One trapezoidal rule in t, for u = centre + scale sinh t, whose step is halved until the sum stands still. It is
    # ten times as quick as cutting the line, where no peak is much narrower than the first or far from it.
    is_peak = np.isfinite(centres + widths)
    centre, scale = (
        np.take_along_axis(each, is_peak.argmax(0)[None], 0).T for each in (centres, 3 * np.abs(widths))
    )
    distances = np.hypot(scale.T, centres - centre.T)
    longest = np.where(is_peak, np.abs(widths) / distances * (distances < 12 * scale.T), np.inf).min(0)
    value, weight, noise = np.zeros((3, len(mass)))
    error, left, t = np.full(len(mass), np.inf), np.flatnonzero(longest >= 1 / 64), np.arange(-16, 17) / 4
    for step in 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64:
        u, own, sizes = centre[left] + scale[left] * np.sinh(t), args[:, left, None], step * scale[left, 0]
        parts, before = np.broadcast_arrays(*values(u, own), u), value[left]
        value[left], weight[left] = (
            total[left] / 2 + sizes * (part @ np.cosh(t))
            for total, part in ((value, parts[0]), (weight, parts[1]))
        )
        if step == 1 / 4:
            # What lies past the last nodes: their values, times ten times the slope of sinh there.
            beyond = 300 * np.abs(parts[0][:, [0, -1]]).sum(1)
            noise[left] = sizes * ((errors(u, True, mass[left, None], own)[1] + 0 * u) @ np.cosh(t) + beyond)
        else:
            error[left] = np.where(step <= longest[left], np.abs(value[left] - before) + noise[left], np.inf)
        left = left[~(error[left] <= 1e-11 * np.abs(value[left]) + 2 * noise[left])]
        t = np.arange(-4 + step / 2, 4, step)
    return value, error, weight


def _by_tanh_sinh(
    values: Function, errors: Function, centres: Array, widths: Array, mass: Array, args: Array
) -> tuple:
    # Between the peaks and beyond them. A second integral rides along as the imaginary part.
    from scipy.integrate import tanhsinh

    origin, scale, tops, owners = _stretches(centres, widths)

    def totals(function: Function, **options: Any) -> tuple:
        def at(v: Array, place: Array) -> Array:
            # Half of the nodes lie on an end, as far as doubles can tell.
            both, is_apart = np.zeros(v.shape, complex), (v.real > 1e-25) & (v.real != tops[place])
            v, place = v.real[is_apart], np.broadcast_to(place, v.shape)[is_apart]
            first, second = function(origin[place] + scale[place] * v, v, owners[place])
            both[is_apart] = (first + 1j * second) * np.abs(scale[place])
            return both

        found = tanhsinh(at, 0, tops, args=(np.arange(len(tops)),), rtol=0, **options)
        parts = found.integral.real, found.integral.imag, np.nan_to_num(np.abs(found.error), nan=np.inf)
        return tuple(np.bincount(owners, part) for part in parts)

    def scaled(u: Array, v: Array, owner: Array) -> tuple:
        # SciPy extrapolates an error below 1, and may then stop too soon. At this scale it gives the last change.
        # The tolerance is 1e20: the `aim` for the value, and 1e-11 for the mass.
        value, density = values(u, args[:, owner])
        return value / aim[owner] * 1e20, density * 1e31

    rough, noise, _ = totals(lambda u, v, owner: errors(u, v < 30, mass[owner], args[:, owner]), maxlevel=2)
    aim = np.maximum(np.maximum(1e-12 * np.abs(rough), noise), 1e-303)
    value, weight, change = totals(scaled, atol=1e20, minlevel=4, maxlevel=8)
    return value / 1e20 * aim, change / 1e20 * aim + noise, weight / 1e31


def _root(wanted: Array, function: Function, rounding: Function, args: tuple) -> Array:
    # Where a rising function reaches 0; or -inf or inf, if it plainly keeps one sign. The search is in asinh(u).
    from scipy.optimize.elementwise import find_root

    def height(w: Array, *args: Array) -> Array:
        return function(np.sinh(w), *args) + np.zeros_like(w)

    def sure_sign(u: Array, args: Array) -> Array:
        value, error = rounding(u, *args)
        return np.where((np.abs(value) > error) | np.isinf(value), np.sign(value), 0) + np.zeros_like(u)

    def work(args: Array) -> tuple:
        near, far = np.zeros((2, args.shape[1]))
        side, left = np.where(height(near, *args) > 0, -1.0, 1.0), np.arange(len(near))
        for step in (1, 2, 3, 5, 8, 16, 32, 64, 128, 256, 700):
            near[left], far[left] = far[left], side[left] * step
            if not len(left := left[side[left] * height(far[left], *args[:, left]) < 0]):
                break
        ends = np.minimum(near, far), np.maximum(near, far)
        root = np.sinh(
            find_root(height, ends, args=tuple(args), tolerances={"fatol": 0, "xatol": 1e-300}, maxiter=200).x
        )
        error, reach = np.full(len(root), np.inf), np.where(root == 0, 1e-17, 1e-14 * np.abs(root))
        open_ = np.flatnonzero(np.isfinite(root))
        for _ in range(24):  # until the signs on both sides are beyond the rounding errors
            below, above = (sure_sign(root[open_] + way * reach[open_], args[:, open_]) for way in (-1, 1))
            is_held = (below < 0) & (above > 0)
            error[open_[is_held]] = reach[open_[is_held]]
            reach *= 8
            if not len(open_ := open_[~is_held]):
                break
        left = left[sure_sign(np.sinh(far[left]), args[:, left]) == -side[left]]
        root[left], error[left] = side[left] * np.inf, 0
        return root, error

    return _in_chunks(work, 50_000, wanted, args)


def _series(wanted: Array, terms: Function, rests: Function, span: tuple, args: tuple) -> Array:
    # In ever longer blocks of terms on both sides of the centre, until the bounds on the rest are negligible.
    def work(span: Array, args: Array) -> tuple:
        low, high, centre = span
        total, error = np.zeros((2, len(low)))
        start = np.clip(np.round(np.nan_to_num(centre)), low, high)
        for side, end in ((1, high), (-1, low)):
            first, length = start - (side < 0), 16
            rest, left = np.zeros(len(low)), np.flatnonzero(~(side * (first - end) > 0) & (low <= high))
            while len(left) and length <= 2**15:
                for own in np.array_split(left, 1 + len(left) * length // 2**18):
                    index = first[own, None] + side * np.arange(length)
                    is_inside = side * (index - end[own, None]) <= 0
                    value, noise = (
                        np.where(is_inside, each, 0) for each in terms(index, *args[:, own, None])
                    )
                    total[own] += value.sum(1)
                    error[own] += (noise + 1e-15 * np.abs(value)).sum(1)
                    is_done = side * (index[:, -1] - end[own]) >= 0
                    rest[own] = np.where(is_done, 0, rests(index[:, -1], *args[:, own])[side > 0])
                left = left[~(rest[left] <= 1e-14 * np.abs(total[left]) + 1e-305) & np.isfinite(error[left])]
                first, length = first + side * length, 2 * length
            error += rest
        return total, np.where(np.isnan(low + start), np.inf, error)

    return _in_chunks(work, 50_000, wanted, span, args)


def _on_lines(table: tuple, x: Array, doubt: Array) -> tuple:
    # A function that is a line from each knot on, at an x that is known to within `doubt`.
    def at(x: Array) -> tuple:
        knots, values, slopes, side = table
        place = np.maximum(np.searchsorted(knots, x, side) - 1, 0)
        is_flat = slopes[place] == 0
        rise = np.where(is_flat, 0, slopes[place] * (x - knots[place]))
        return values[place] + rise + np.where(np.isnan(x), x, 0), np.where(is_flat, 0, slopes[place] * x)

    value, size = at(x)
    spread = np.abs(at(x + doubt)[0] - at(x - doubt)[0]) if np.any(doubt) else 0
    return value, 4e-16 * np.abs(size) + spread
