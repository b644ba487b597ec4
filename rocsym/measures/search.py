"""Best points of a curve by a plain search in floating point. They check the exact ones in a document."""

from collections.abc import Callable
from dataclasses import replace
from math import sinh

import sympy as sp

from rocsym.algebra.cases import only_case
from rocsym.algebra.substitution import Values
from rocsym.algebra.variables import CUT_OFF
from rocsym.curve import Curve
from rocsym.errors import PrecisionError
from rocsym.groups import CASES, CONTROLS
from rocsym.result import Result
from rocsym.result.checks import Compared, FormulaAt

_LOG_ODDS = [
    3.6 * sinh(step / 5) for step in range(-15, 16)
]  # of the false positive rate; dense in the middle
_MOST_CORNERS = 5000


def _height(curve: Curve) -> Callable[[float], float]:
    function = replace(curve, kind="roc").to_function()
    return lambda q: float(function(q))


def _greatest_gain(curve: Curve, slope: Result) -> sp.Expr:
    """The greatest ROC(q) - slope·q: over a sample's corners, or else on a grid and then by Brent's method."""
    from scipy.optimize import minimize_scalar
    from scipy.special import expit

    rate = float(slope)
    if all(tallies := [getattr(law, "tally", None) for law in (curve.controls, curve.cases)]):
        corners = sum(map(len, tallies)) <= _MOST_CORNERS and only_case(lambda: curve.path().vertices())  # type: ignore[arg-type]
        if not corners:
            raise PrecisionError("too many corners to search")
        return sp.Float(max(float(tpr) - rate * float(fpr) for fpr, tpr in corners))
    height = _height(curve)

    def loss(step: float, centre: float) -> float:
        return rate * expit(centre + step) - height(expit(centre + step))

    best = min(_LOG_ODDS, key=lambda each: loss(0, each))
    # Its tolerance grows with the distance from 0, so a second pass starts from the first one's answer.
    for reach in (0.8 + abs(best) / 4, 1e-6):
        best += minimize_scalar(loss, bounds=(-reach, reach), args=(best,), options={"xatol": 1e-6 * reach}).x
    return sp.Float(round(max(-loss(0, best), height(0)), 15))


def gain_by_search(formula_at: FormulaAt, point: Values, slope: Result, *curves: Curve) -> Compared:
    gains = (_greatest_gain(curve.substituted(point), slope.substituted(point)) for curve in curves)
    return Compared(formula_at({}), max(gains))


def threshold_by_search(formula_at: FormulaAt, point: Values, slope: Result, curve: Curve) -> Compared:
    """A flat maximum tells little of its place, so the gains are compared."""
    curve, slope, threshold = curve.substituted(point), slope.substituted(point), formula_at({})
    gain = curve.rate(CASES, threshold) - slope * curve.rate(CONTROLS, threshold)
    return Compared(gain, _greatest_gain(curve, slope), {CUT_OFF: threshold.evalf(10)})


def equal_error_by_search(formula_at: FormulaAt, point: Values, curve: Curve) -> Compared:
    from scipy.optimize import brentq

    height = _height(curve.substituted(point))
    return Compared(formula_at({}), sp.Float(brentq(lambda q: height(q) + q - 1, 0, 1, xtol=1e-300)))
