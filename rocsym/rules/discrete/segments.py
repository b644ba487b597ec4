"""What holds along one straight segment of a ROC curve."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.errors import ConditionError
from rocsym.rules.sweep import OperatingPoint
from rocsym.symbolic.text import to_text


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
