"""Compare whole empirical curves as polygons, so that it does not matter which collinear points are listed.

Two points start at (0, 0) and walk along the two polygons at the same pace. The error is how far they get apart.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rocsym.errors import ParameterError
from rocsym.verification.calling import as_number, call
from rocsym.verification.cases import SINGLE, Case, Check, Inputs, Tolerance, judge, rounding_noise

Polygon = Any  # an array with a row of x and a row of y
_MOST_ARRAYS = 10  # x and y may be followed by a few others, such as the thresholds


@dataclass(frozen=True)
class PolygonCheck(Check):
    """Its `value` is the distance of the function's `polygon` from the exact one, so its `exact` is 0."""

    polygon: Polygon = field(default=None, compare=False, repr=False)

    def matches(self, prediction: Any, tolerance: Tolerance, typical: float) -> bool:
        is_curve = self.polygon is not None and np.ndim(prediction) > 0
        return is_curve and _farthest(self.polygon, prediction)[0] <= rounding_noise(tolerance, 1)

    def is_single(self, typical: float) -> bool:
        return self.value <= SINGLE.rtol and bool((self.polygon.astype(np.float32) == self.polygon).all())

    @property
    def relative_error(self) -> float:
        return self.error  # relative to the side of the unit square

    @property
    def ulps(self) -> float:
        return self.error / self.precision.epsilon


def corners(inputs: Inputs) -> Polygon:
    """Of the ROC curve of scores, or the Lorenz curve of incomes. Each is right to a few units of roundoff."""
    if "labels" in inputs:
        labels, (values, ranks) = np.array(inputs["labels"]), np.unique(inputs["scores"], return_inverse=True)
        steps = [np.bincount(ranks[labels == label], minlength=len(values))[::-1] for label in (0, 1)]
    else:
        values, counts = np.unique(inputs["values"], return_counts=True)
        steps = [counts, counts * values]
    sums = np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1)
    return sums / sums[:, -1:]


def judge_polygon(case: Case, given: Any, tolerance: Tolerance) -> Check:
    if isinstance(count := call(len, given), int) and count > _MOST_ARRAYS:
        raise ParameterError(f"the function must return two arrays, x and y, not a table of {count} rows")
    try:
        polygon = np.array([given[0], given[1]], dtype=float)
        # Either end may come first, as in pROC.
        polygon = polygon[:, ::-1] if polygon[1, 0] > polygon[1, -1] else polygon
        gap, own, exact = _farthest(polygon, corners(case.inputs))
        remark = "gave ({:.6g}, {:.6g}) for ({:.6g}, {:.6g}), a gap of {:.2g}".format(*own, *exact, gap)
    except (TypeError, ValueError, LookupError):
        raised = as_number(given)[1] if isinstance(given, Exception) else ""
        gap, polygon, remark = math.nan, None, raised or "did not give two arrays of one length, x and y"
    check = judge(case, gap, remark, tolerance._replace(atol=tolerance.atol + tolerance.rtol), 1)
    return PolygonCheck(case, gap, check.outcome, remark, check.precision, polygon=polygon)


def _farthest(first: Polygon, second: Polygon) -> tuple[float, Any, Any]:
    """The greatest distance, and where the two walkers are then. It is reached when one is at a corner."""
    with np.errstate(all="ignore"):
        walked = [abs(np.diff(each, prepend=0)).sum(axis=0).cumsum() for each in (first, second)]
        one, other = (
            np.array([np.interp(np.concatenate(walked), lengths, row) for row in each])
            for lengths, each in zip(walked, (first, second), strict=True)
        )
        gaps = abs(one - other).max(axis=0)
    place = gaps.argmax()
    return float(gaps[place]), one[:, place], other[:, place]
