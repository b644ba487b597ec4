"""What holds along one straight segment of a ROC curve."""

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.variables import dummy
from rocsym.calculus.summation.balls import Balls, ball, column
from rocsym.errors import ConditionError
from rocsym.paths.base import OperatingPoint, precision
from rocsym.symbolic.text import to_text

_SEGMENT = [dummy(name, "of a segment") for name in "xyab"]


class Unattained(OperatingPoint):
    """Rates that only a test which counts the threshold itself as positive has."""

    @property
    def threshold(self) -> sp.Expr:
        raise ConditionError(
            f"no threshold is best: the best test takes {to_text(self[2])} itself as positive, "
            "but a threshold is always negative"
        )


def precision_along(prevalence: sp.Expr, fpr: sp.Expr, tpr: sp.Expr, across: sp.Expr, up: sp.Expr) -> sp.Expr:
    """Precision integrated over recall, on the segment that starts at these rates."""
    positives = prevalence * tpr + (1 - prevalence) * fpr
    more = prevalence * up + (1 - prevalence) * across
    offset = (1 - prevalence) * (tpr * across - fpr * up)
    bend = 0 if offset == 0 else offset / more * safe.log(1 + more / positives)
    return prevalence * up / more * (up + bend)


def precision_of_segments(prevalence: sp.Expr, fprs: Balls, tprs: Balls, across: Balls, up: Balls) -> arb:
    """The same for many segments in a row, within an evaluation."""
    start = int(
        fprs[0].is_zero() and tprs[0].is_zero()
    )  # where the formula is 0·∞, and precision is constant
    rest = (each[start:] for each in (fprs, tprs, across, up))
    first = up[0] * precision(ball(prevalence), across[0], up[0]) if start else arb(0)
    return sum(column(precision_along(prevalence, *_SEGMENT), dict(zip(_SEGMENT, rest, strict=True))), first)


def precision_at_one_rate(odds: sp.Expr, fpr: sp.Expr, tpr: sp.Expr) -> sp.Expr:
    """Precision integrated up to this recall, at one false positive rate. `odds` is controls to cases."""
    return tpr if fpr == 0 else tpr - odds * fpr * safe.log(1 + tpr / (odds * fpr))
