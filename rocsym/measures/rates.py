"""Sensitivity and specificity, at a threshold that is fixed or random.

A random threshold T is independent of the marker Y, and a tie is negative. So the rate P(Y > T) is the area under the
ROC curve of T against Y, less the half of each tie which that counts.
"""

from dataclasses import replace

import sympy as sp

from rocsym.algebra.cases import Declined, explore
from rocsym.constructions.ratio_law import ratio_law
from rocsym.constructions.truncation import require_one_marker
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Distribution, Law
from rocsym.errors import DerivationError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.measures.area import auc
from rocsym.measures.decision import ties
from rocsym.measures.moments import expectation
from rocsym.paths.base import Order
from rocsym.result import Recipe, Result
from rocsym.symbolic.conditions import merged

_POINT = sp.Dummy("t", real=True)


def sensitivity(curve: Curve, threshold: object) -> Result:
    """The chance that a case tests positive. On a likelihood-ratio curve the threshold is a value of the ratio.

    The threshold may be a law, independent of the marker.

    >>> import rocsym as rs
    >>> sensitivity(rs.roc(rs.Exponential(3), rs.Exponential(1)), rs.Exponential(2)).expr
    2/3
    """
    return _rate(require_curve(curve, "sensitivity"), CASES, threshold)


def specificity(curve: Curve, threshold: object) -> Result:
    """The chance that a control tests negative. The threshold may be a law, independent of the marker."""
    return 1 - _rate(require_curve(curve, "specificity"), CONTROLS, threshold)


def _rate(curve: Curve, group: Group, threshold: object, closed: bool = True) -> Result:
    if not isinstance(threshold, Law):
        return curve.rate(group, threshold)
    threshold, marker = (
        require_one_marker(threshold, "a random threshold"),
        (curve.controls, curve.cases)[group],
    )
    if curve.order == Order.RATIO:
        marker = ratio_law(curve.controls, curve.cases, group)
    assert isinstance(marker, Distribution)
    lower, higher = (marker, threshold) if curve.order == Order.LOWER else (threshold, marker)
    if _is_unpaired(higher):
        rate = expectation(higher, lower.strictly_below(_POINT), _POINT)
    elif _is_unpaired(lower):
        rate = expectation(lower, higher.sf(_POINT), _POINT)
    else:
        rate = auc(pair := Curve(lower, higher, Order.HIGHER))
        if (tied := ties(pair, 1)).expr != 0:
            rate = rate.then("a tie with the threshold is negative", _without_ties, tied)
    rate = rate if closed else rate.by_definition()
    return replace(
        rate,
        conditions=merged(curve.conditions, rate.conditions),
        recipe=Recipe(_rate, (curve, group, threshold)),
    )


def _is_unpaired(law: Distribution) -> bool:
    """Whether it may be a law that pairs do not take: of endless values that are not whole, or a ratio with ties."""
    try:
        cases = [case.value for case in explore(law.parts, law.conditions) if case.value]
        return any(parts.mapped or (parts.atoms and not law.has_atoms) for parts in cases)
    except Declined as declined:
        raise DerivationError(f"could not derive {law}, since {str(declined) or 'no rule applies'}") from None


def _without_ties(area: sp.Expr, tied: sp.Expr) -> sp.Expr:
    return area - tied / 2
