"""The root of a monotone double integral, by Brent's method on the code of `to_function`.

Such an integral is only estimated in ball arithmetic too, and takes thirty times as long there. The answer is a narrow
range at whose ends the signs are opposite, and beyond the error that the code reports.
"""

from functools import cache
from math import floor, log10
from typing import Any

import sympy as sp

from rocsym.algebra.cases import decline
from rocsym.calculus.equations import bracket
from rocsym.calculus.monotone import Run

_JUMP = 1e-5  # a larger change within 7 digits of a root


def narrowed(result: Any, target: float, run: Run) -> Run | None:
    """The part of the run, 7 to 12 digits wide, on which a result of one symbol passes the target; if it has code."""
    from scipy.optimize import brentq  # not loaded at the start, for speed

    if not (function := result.to_function().with_errors()):
        return None

    @cache
    def excess(point: Any) -> float:
        value, error = function(float(point))
        return value - target if abs(value - target) > error + 1e-14 * abs(target) else 0.0

    low, high = map(float, bracket(run, lambda point: int(sp.sign(excess(point)))))
    least = (high - low) * 1e-3  # a root of 0 has no digits
    root = brentq(excess, low, high, xtol=least * 1e-12, disp=False)
    for digits in range(12, 6, -1):
        unit = sp.S(10) ** (floor(log10(max(abs(root), least))) + 1 - digits)
        left, right = ((round(root / float(unit)) + step) * unit for step in (-1, 1))
        if -_JUMP < run.sign * excess(left) < 0 < run.sign * excess(right) < _JUMP:
            return Run(left, right, run.sign)
    decline(f"it could not be told from the target near {root:.4g}, where it may be flat or jump")
