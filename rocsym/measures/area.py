"""The area under a ROC curve, and the Gini coefficient."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, note
from rocsym.algebra.facts import Facts, signs_of_sum
from rocsym.algebra.substitution import may_meet
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.trends import Trend, trend
from rocsym.constructions.depth import is_open
from rocsym.curve import Curve, require_curve, require_roc
from rocsym.distributions.base import Distribution, read_probability
from rocsym.errors import DerivationError, ParameterError
from rocsym.pairs import guide_of_rates
from rocsym.paths.base import CLOSED_METHODS, Method, Order
from rocsym.result import Recipe, Result, derive
from rocsym.result.recipe import Declared
from rocsym.summation.means import mean_over
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions, merged
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import DEFINITION, Step, definition

_PLACE = dummy("x", "a value of one marker")
_PARAMETER = dummy("t", "a random parameter")
_RATE = dummy("r")


def auc(curve: Curve, fpr: object = None, tpr: object = None, standardize: bool = False) -> Result:
    """The area under a ROC curve: the chance that a case outranks a control, with ties counting half.

    Args:
        curve: a ROC curve.
        fpr: a range (low, high) of false positive rates, for the partial area ∫ TPR dFPR.
        tpr: a range of true positive rates instead, for ∫ (1 - FPR) dTPR.
        standardize: McClish's linear map, which takes chance to 1/2 and a perfect test to 1.

    >>> import rocsym as rs
    >>> auc(rs.roc_from_cdf(rs.Beta(1, 3))).expr
    3/4
    """
    require_roc(curve, "auc")
    if fpr is not None and tpr is not None:
        raise ParameterError("give a range of fpr or of tpr, not both")
    start, stop, conditions = _read_range(tpr, "tpr") if tpr is not None else _read_range(fpr, "fpr")
    if tpr is not None:
        curve = curve.swapped()
        start, stop = 1 - stop, 1 - start
    try:
        area = _area(curve, start, stop, extra=conditions)
    except (DerivationError, ParameterError):
        if (start, stop) != (0, 1) or (found := _as_mean_placement(curve)) is None:
            raise
        area = found
    if tpr is not None:
        area = area.called(
            "AUC", definition(integral(1 - sp.Function("ROC^{-1}")(_RATE), _RATE, 1 - stop, 1 - start))
        )
    if standardize:
        rule = "McClish's standardisation takes chance to 1/2 and a perfect test to 1"
        area = area.then(rule, _mcclish, Result(start), Result(stop))
    if (start, stop) == (0, 1):
        return area.declaring(_of_whole_area)
    return area.declaring(_of_partial_area, curve, start, stop, standardize)


def _as_mean_placement(curve: Curve) -> Result | None:
    """One law's mean of its place in the other, which needs no curve: the atoms of the two need not be put in order."""
    from rocsym.measures.moments import expectation  # loaded late, for a quick start

    for side in () if curve.order == Order.RATIO else (curve, curve.swapped()):
        own, other = side.controls, side.cases
        if isinstance(other, Distribution) and (other.has_atoms or cast(Distribution, own).has_atoms):
            with suppress(DerivationError, ParameterError):
                below = (other.cdf(_PLACE) + other.strictly_below(_PLACE)) / 2
                found = expectation(own, below if side.order == Order.LOWER else 1 - below, _PLACE)
                conditions = merged(curve.conditions, found.conditions)
                return replace(
                    found, conditions=conditions, label="AUC", recipe=Recipe(_whole_area, (curve,))
                )
    return None


def _whole_area(curve: Curve, closed: bool) -> Result:
    """With numbers, the atoms may well be put in order."""
    return auc(curve)


def _mcclish(area: sp.Expr, start: sp.Expr, stop: sp.Expr) -> sp.Expr:
    chance, perfect = (stop**2 - start**2) / 2, stop - start
    return (1 + (area - chance) / (perfect - chance)) / 2


def _of_whole_area(value: sp.Expr) -> Declared:
    return {
        "returns 1 - AUC, as if the classes or the direction were reversed": 1 - value,
        "returns the Gini, 2 AUC - 1, for the AUC": 2 * value - 1,
        "picks the direction from the data, and returns max(AUC, 1 - AUC)": sp.Max(value, 1 - value),
    }


def _of_partial_area(
    curve: Curve, start: sp.Expr, stop: sp.Expr, standardize: bool, value: sp.Expr
) -> Declared:
    chance = (stop**2 - start**2) / 2
    raw = chance + (2 * value - 1) * (stop - start - chance) if standardize else value
    declared: Declared = {"divides the partial area by the width of its range": raw / (stop - start)}
    if standardize:
        declared["returns the raw partial area for McClish's"] = raw
    else:
        declared["returns McClish's standardised partial area for the raw one"] = _mcclish(raw, start, stop)
    tally: Any = getattr(curve.controls, "tally", None)

    def whole_strips() -> Result:
        corners = [rate for count in tally.cumulative if start <= (rate := 1 - tally.share(count)) <= stop]
        area = auc(curve, (corners[-1], corners[0])).expr if corners[1:] else sp.S.Zero
        return Result(_mcclish(area, start, stop) if standardize else area)

    if tally is not None and curve.order == Order.HIGHER and not (stop - start).free_symbols:
        declared["drops the last strip of the partial area, up to the end of its range"] = whole_strips
    return declared


def _read_range(bounds: object, name: str) -> tuple[sp.Expr, sp.Expr, Conditions]:
    if bounds is None:
        return sp.S.Zero, sp.S.One, ()
    if not isinstance(bounds, tuple | list | sp.Tuple) or len(bounds) != 2:
        raise ParameterError(f"{name} must be a range (low, high), such as (0, 0.2)")
    (start, first), (stop, second) = (read_probability(bound, f"each end of {name}") for bound in bounds)
    ordered = Condition(stop - start, POSITIVE)
    if not may_meet(ordered, Facts().given(merged(first, second))):
        raise ParameterError(f"{name} must be a range (low, high) with low < high")
    return start, stop, merged(first, second, [ordered])


def _area(
    curve: Curve, start: sp.Expr, stop: sp.Expr, extra: Conditions | None = None, closed: bool = True
) -> Result:
    if extra is None:
        extra = _read_range((start, stop), "the range")[2]

    def value(method: Method) -> sp.Expr:
        return curve.path().area(safe.hold_awkward(start), safe.hold_awkward(stop), method)

    def by_conditioning(group: str) -> sp.Expr:
        """The area is linear in the law of the cases, and the whole area in that of the controls too."""
        from rocsym.constructions.compounding import conditioned  # loaded late, for a quick start

        whole = getattr(curve, group)
        is_linear = curve.order != Order.RATIO and (group == "cases" or (start, stop) == (0, 1))
        if not (is_linear and whole.as_compound() and is_open(whole.parts())):
            decline()

        def given(law: Distribution) -> sp.Expr:
            path = replace(curve, **{group: law}).path()  # type: ignore[arg-type]
            ends = safe.hold_awkward(start), safe.hold_awkward(stop)
            found = attempt(path.area, *ends, Method.DIRECT)
            return path.area(*ends, Method.BY_PARTS) if found is None else found

        prior, formula = conditioned(whole, given)
        mean = mean_over(prior.parts(), safe.replace(formula, {X: _PARAMETER}), _PARAMETER, most=sp.S.One)
        return note("the area is the mean of the area given the random parameter", mean)

    def by_difference() -> sp.Expr:
        """The whole area is P(Y > X), and the noise of both laws may add up to a closed form."""
        from rocsym.constructions.sums.laws import SummedDensity, sum_of  # loaded late, for a quick start

        laws = (curve.cases, curve.controls)[:: 1 if curve.order == Order.HIGHER else -1]
        is_whole = curve.order != Order.RATIO and (start, stop) == (0, 1)
        if is_whole and any(isinstance(law, SummedDensity) and is_open(law.parts()) for law in laws):
            with suppress(DerivationError, ParameterError):
                return note(
                    "that is the chance that the difference of the two readings is positive",
                    sum_of(laws[0], -laws[1]).sf_at(sp.S.Zero),
                )
        decline()

    ways: list[Callable[[], sp.Expr]] = [
        *(partial(value, each) for each in CLOSED_METHODS),
        *(partial(by_conditioning, each) for each in ("cases", "controls")),
        by_difference,
    ]
    return derive(
        partial(value, Method.DEFINITION),
        merged(curve.conditions, extra),
        Recipe(_area, (curve, start, stop), trend=_trend_of_area),
        closed_ways=ways if closed else (),
        definition=_definition(curve, start, stop),
        interior=merged([Condition(start, POSITIVE), Condition(1 - stop, POSITIVE)]),
        label="AUC",
        guide=Recipe(guide_of_rates, (curve.controls, curve.cases)),
    )


def _definition(curve: Curve, start: sp.Expr, stop: sp.Expr) -> Step:
    area = integral(sp.Function("ROC")(curve.variable), curve.variable, start, stop)
    words = ("the area is the chance that a case outranks a control, with ties counting half",)
    return definition(area, *words * ((start, stop) == (0, 1)))


def _trend_of_area(x: sp.Symbol, curve: Curve, start: sp.Expr, stop: sp.Expr) -> Trend:
    return Trend(signs_of_sum([curve.trend_in(x), trend(stop, x), trend(-start, x)]) | ZERO)


def _twice_less_one(area: sp.Expr) -> sp.Expr:
    return 2 * area - 1


def area_behind(curve: Curve) -> Result:
    """The area under the ROC curve of which this curve is a view."""
    area = auc(replace(curve, kind="roc"))
    if curve.kind != "lorenz" or not area.record or area.record[0].rule != DEFINITION:
        return area
    words = (
        "a Lorenz curve mirrors the ROC curve whose controls are the incomes, and whose cases are "
        "incomes drawn in proportion to their size; the area under that is "
    )
    return area.called("AUC", definition(area.record[0].expr, words))


def _of_gini(value: sp.Expr) -> Declared:
    return {
        "returns the AUC, (1 + Gini)/2, for the Gini": (1 + value) / 2,
        "has the wrong sign, as if the classes or the order were reversed": -value,
        "returns half the Gini, the area to the diagonal": value / 2,
    }


def gini_of_area(area: Result) -> Result:
    rule = "the Gini coefficient is twice the area between the curve and the diagonal"
    return area.then(rule, _twice_less_one).called("Gini").declaring(_of_gini)


def gini(curve: Curve) -> Result:
    """Twice the area between the curve and the diagonal.

    That is 2 AUC - 1 for a ROC curve, the generalized Gini for φ, and the Gini index for a Lorenz curve.

    >>> import rocsym as rs
    >>> gini(rs.roc_from_cdf(rs.Beta(1, 3))).expr
    1/2
    """
    own = require_curve(curve, "gini").gini_of_its_own()
    return gini_of_area(area_behind(curve)) if own is None else own.declaring(_of_gini)
