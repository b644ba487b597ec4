"""Hand's H-measure: the share of the least expected loss that a test saves, on average over the costs of its errors.

At a cost c of a false alarm and 1 - c of a miss, the best test calls a point of the hull positive if its slope t has
π t (1 - c) > (1 - π) c. So the mean loss is the integral along the hull of the mean of the lesser of those two
(Hand, "Measuring classifier performance", Machine Learning 77, 2009).
"""

from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt
from rocsym.algebra.substitution import put
from rocsym.algebra.variables import X
from rocsym.calculus.trends import Trend
from rocsym.constructions.length_bias import length_biased
from rocsym.constructions.transform import transform
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Law
from rocsym.distributions.families.bounded import Beta, Uniform
from rocsym.errors import ParameterError, RocsymError
from rocsym.measures.area import auc
from rocsym.measures.curves import roc
from rocsym.measures.decision import read_prevalence
from rocsym.pairs import guide_of, pair_of, require_law
from rocsym.pairs.function import RATIO, RatioFunction
from rocsym.paths.base import Method, Order
from rocsym.paths.hull import SLOPE, over_hull
from rocsym.result import Recipe, Result, derive
from rocsym.symbolic.conditions import ZERO, merged
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import definition, equation

_HAND_S_COST = Beta(2, 2)
_WORDS = (
    "the least loss, averaged over the costs, goes by the slope of the concave hull as {}. By definition, "
)


def h_measure(curve: Curve, prevalence: object = None, cost: Law = _HAND_S_COST) -> Result:
    """Hand's H = 1 - L/L₀.

    L is the mean over c of the least c(1 - π) FPR + (1 - c) π (1 - TPR) on the curve, and L₀ the same on the diagonal.

    Args:
        curve: a ROC curve. Only its concave hull counts.
        prevalence: π, the share of cases. For two samples it is by default their own.
        cost: the law of c, on [0, 1].

    >>> import rocsym as rs
    >>> h_measure(rs.roc_from_scores([0, 1, 0, 1], [1, 2, 3, 4])).expr
    1/2
    """
    share = read_prevalence(prevalence, require_curve(curve, "h_measure"))
    return _h_measure(curve, share, require_law(cost, "cost"))


def _h_measure(curve: Curve, share: Result, cost: Law, closed: bool = True) -> Result:
    loss = _least_loss(share, cost)

    def value(method: Method) -> sp.Expr:
        if curve.order == Order.RATIO or attempt(curve.path().is_concave):
            # The curve is its own hull, and its slope is the likelihood ratio.
            function = RatioFunction(safe.hold_awkward(put(loss.expr, {SLOPE: RATIO})))
            mean = pair_of(curve.controls, curve.cases).expect_ratio(function, method.is_closed)
        else:
            mean = over_hull(curve.path(), loss.expr, method)
        return 1 - mean / safe.hold_awkward(put(loss.expr, {SLOPE: sp.S.One}))

    q, least = sp.Symbol("q"), sp.Function("loss")
    mean = integral(least(sp.Function("slope")(q)), q, sp.S.Zero, sp.S.One)
    return derive(
        partial(value, Method.DEFINITION),
        merged(curve.conditions, (each for each in loss.conditions if SLOPE not in each.free_symbols)),
        Recipe(_h_measure, (curve, share, cost), trend=_trend),
        closed_ways=[partial(value, Method.DIRECT)] * closed,
        definition=definition(1 - mean / least(1), _WORDS, equation(least(SLOPE), loss.expr)),
        label="H",
        guide=Recipe(guide_of, (curve.controls, curve.cases)),
    )


def _trend(x: sp.Symbol, curve: Curve, share: Result, cost: Law) -> Trend:
    return Trend() if x in share.symbols | cost.free_symbols else Trend(curve.trend_in(x) | ZERO)


def _least_loss(share: Result, cost: Law) -> Result:
    """The mean over c of min(c (1 - π), (1 - c) π t), as a formula in the slope t."""
    try:
        mean = auc(roc(Uniform(0, 1), cost))  # the chance that a uniform variable is below c
        costs, savings = length_biased(cost), length_biased(transform(cost, 1 - X, X))
    except RocsymError as error:
        raise ParameterError(
            f"cost must be a law on [0, 1] that is not certain to be 0 or 1 ({error})"
        ) from None
    # The two losses are equal at this cost. Each part is a tail of its own, so that nothing cancels.
    whole = share * SLOPE + 1 - share
    alarms = mean * costs.cdf(share * SLOPE / whole)
    misses = (1 - mean) * savings.strictly_below((1 - share) / whole)
    return (1 - share) * alarms + share * SLOPE * misses
