"""The heights of a likelihood-ratio curve at many rates, from its two rates as functions of the threshold.

Where the ratio turns often, the curve's own formula has roots within roots, and is long to derive. But the curve is
concave, and at the threshold t its slope is t. So its height at q is the least of the tangents TPR(t) + t (q - FPR(t)),
which bisection finds. That holds across a straight side too, where the rates jump.
"""

from typing import Any

import numpy as np

from rocsym.codegen.function import Function, require_few_exact_values
from rocsym.errors import PrecisionError
from rocsym.numeric.progress import counted, task

Array = Any
_REACH = 7.25  # of asinh(ln t), at which t is about the largest double
_TOLERANCE, _MOST_STEPS = 1e-11, 70


@task
class ByTangents:
    """`Curve.to_function` of such a curve without symbols."""

    __name__ = "formula"

    def __init__(self, curve: Any, rate: Any, fpr: Any, tpr: Any) -> None:
        """`rate` is the curve's variable as a result, whose function reads and checks the argument."""
        self._curve, self._read, self._rates = curve, Function(rate), (Function(fpr), Function(tpr))

    def __call__(self, q: object) -> Array:
        points = np.asarray(self._read(q))
        is_quick = (points > 0) & (points < 1) & all(rate.for_drawing() for rate in self._rates)
        heights, others = np.empty(points.shape), points[~is_quick].tolist()
        require_few_exact_values(len(distinct := [*{*others}]))
        exact = {
            distinct[k]: float(self._curve(distinct[k]))
            for k in counted(range(len(distinct)), "exact values")
        }
        heights[~is_quick] = [exact[each] for each in others]
        if is_quick.any():
            heights[is_quick] = _least_tangents(*self._rates, points[is_quick])
        return heights[()]


def _least_tangents(fpr: Function, tpr: Function, q: Array) -> Array:
    """For a row of rates strictly between 0 and 1."""
    # For the low and the high end of each bracket: its place, its threshold, and how far its rate is from q.
    places, slopes, gaps = np.outer([-_REACH, _REACH], np.ones_like(q)), *np.empty((2, 2, len(q)))
    slopes[0], slopes[1], gaps[0], gaps[1] = 0, np.inf, 1 - q, q
    heights, left = np.ones_like(q), np.arange(len(q))
    for _ in range(_MOST_STEPS):
        middle, back = np.unique(places[:, left].mean(0), return_inverse=True)
        t = np.exp(np.sinh(middle))
        t, short, rate = t[back], q[left] - fpr(t)[back], tpr(t)[back]
        end = (short > 0).astype(int)
        places[end, left], slopes[end, left], gaps[end, left] = middle[back], t, abs(short)
        heights[left] = np.minimum(heights[left], rate + t * short)
        # A tangent lies above the curve by no more than its distance from q, times the change of the slope.
        doubt = (slopes[1, left] - slopes[0, left]) * gaps[:, left].min(0)
        if not len(left := left[~(doubt <= _TOLERANCE * heights[left])]):
            return heights
    raise PrecisionError(f"the curve is too steep at {q[left[0]]} for doubles; call it at that one number")
