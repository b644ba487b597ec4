"""DeLong's variance of an empirical AUC, and the test of two AUCs on the same subjects, in exact arithmetic.

A subject's placement is the share of the other class that scores below it, with ties counting half. The AUC is the mean
placement of the cases. The covariance of two AUCs is estimated by S₀/n₀ + S₁/n₁, where S is the sample covariance of
the two placements within a class (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 1988). One sort gives all the
placements of a marker, so the time is O(n log n) (Sun and Xu, IEEE Signal Processing Letters 21, 2014).
"""

import operator
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from rocsym.curve import Curve, require_roc
from rocsym.distributions.limbs import Limbs
from rocsym.distributions.sample import Sample
from rocsym.distributions.sample_tally import Tally, aligned, running
from rocsym.distributions.scores import Array, read_column, read_numbers
from rocsym.errors import ConditionError, ParameterError
from rocsym.measures.scores import cases_among
from rocsym.paths.base import Order
from rocsym.result import Result
from rocsym.result.recipe import Declared
from rocsym.special import NormalCDF
from rocsym.symbolic.steps import RESULT, Step


@dataclass(frozen=True, repr=False)
class DeLongTest:
    """Two empirical AUCs of the same subjects, and the test that their true values are equal.

    Attributes:
        first: the AUC of the first marker.
        second: that of the second.
        covariance: the estimated covariance of the two.
        variance: the estimated variance of their difference.
    """

    first: Result
    second: Result
    covariance: Result
    variance: Result

    @property
    def difference(self) -> Result:
        """The first AUC less the second."""
        return self.first.then("the difference is ", operator.sub, self.second).called("Delta")

    @property
    def z(self) -> Result:
        """The difference over its standard error; 0 if the two markers place every subject alike."""
        if self.variance != 0:
            rule = "the statistic is the difference over its standard error"
            return self.difference.then(rule, _standardised, self.variance).called("z")
        if self.difference != 0:
            raise ConditionError("the two AUCs differ, but the estimated variance is 0, so there is no test")
        return self.difference

    @property
    def p_value(self) -> Result:
        """Two-sided, from the normal approximation to `z`."""
        rule = "if the true areas are equal, the statistic is about standard normal"
        return self.z.then(rule, _both_tails).called("p")

    def __repr__(self) -> str:
        rows = {"AUC, first": self.first, "AUC, second": self.second, "Difference": self.difference}
        rows["Standard error"] = self.variance**sp.S.Half
        if self.variance != 0 or self.difference == 0:
            rows["p, two-sided"] = self.p_value
        return "\n".join(f"{name:<16}{value.evalf(6)}" for name, value in rows.items())


def delong_variance(curve: Curve) -> Result:
    """DeLong's estimate of the variance of the AUC of two samples, as an exact fraction. A weight counts subjects.

    >>> import rocsym as rs
    >>> delong_variance(rs.roc_from_scores([0, 0, 0, 1, 1], [1, 2, 4, 2, 5])).expr
    1/12
    """
    curve = require_roc(curve, "delong_variance")
    if curve.order == Order.RATIO:
        raise ParameterError("delong_variance needs a threshold on the scores, not the likelihood-ratio test")
    _, *counts = aligned(_subjects(curve.controls, "controls"), _subjects(curve.cases, "cases"))
    placements = [_doubled_placements(other) for other in counts[::-1]]
    return _estimate(counts, placements, placements, "variance")


def delong_test(labels: object, first: object, second: object, positive: object = 1) -> DeLongTest:
    """DeLong's test of the AUCs of two markers that were read on the same subjects. High scores are positive.

    Args:
        labels: two different labels, of any kind.
        first: the scores of one marker, matched with the labels by position.
        second: those of the other.
        positive: the label of the cases.

    >>> test = delong_test([0, 0, 0, 1, 1], [1, 2, 4, 2, 5], [3, 1, 5, 4, 2])
    >>> test.difference, test.variance, test.p_value.evalf(4)
    (1/4, 17/72, 0.6069)
    """
    column = read_column(labels, "labels")
    scores = [_scores(each, name, len(column)) for name, each in (("first", first), ("second", second))]
    is_case = cases_among(column, positive)
    one, other = (_placements_of_subjects(each, is_case) for each in scores)
    ones, pairs = [np.ones(len(each), int) for each in one], len(one[0]) * len(one[1])
    areas = [
        _found(
            f"AUC_{place}",
            f"the cases' mean placement by marker {place} is ",
            sp.Rational(int(wins.sum()), 2 * pairs),
        )
        for place, (_, wins) in enumerate((one, other), 1)
    ]
    # A shift changes no variance, and keeps the differences from being negative.
    gaps = [a - b + 2 * len(column) for a, b in zip(one, other, strict=True)]
    variance = _estimate(ones, gaps, gaps, "variance", "the difference of the two placements")
    return DeLongTest(
        areas[0], areas[1], _estimate(ones, one, other, "covariance", "the two placements"), variance
    )


def _pooled(s0: sp.Expr, s1: sp.Expr, n0: sp.Expr, n1: sp.Expr) -> sp.Expr:
    return s0 / n0 + s1 / n1


def _usual_slips(s0: sp.Expr, s1: sp.Expr, n0: int, n1: int, value: sp.Expr) -> Declared:
    return {
        "divides by n for n - 1 in the variances": s0 * (n0 - 1) / n0**2 + s1 * (n1 - 1) / n1**2,
        "returns the standard error for the variance": sp.sqrt(value),
        "divides the variance of each class by the size of the other": s0 / n1 + s1 / n0,
    }


def _standardised(difference: sp.Expr, variance: sp.Expr) -> sp.Expr:
    return difference / sp.sqrt(variance)


def _both_tails(z: sp.Expr) -> sp.Expr:
    return 2 * NormalCDF(-abs(z))


def _found(label: str, rule: str, value: sp.Expr) -> Result:
    return replace(Result(value), record=(Step(rule, value), Step(RESULT, value)), label=label)


def _subjects(law: object, name: str) -> Tally:
    if not isinstance(law, Sample) or law.tally is None:
        raise ParameterError(
            f"delong_variance needs two samples of numbers, but the {name} are {law}; for laws, use auc_variance"
        )
    tally = law.tally
    if tally.unit != 1:
        if any((count * tally.unit).denominator != 1 for count in tally.counts.tolist()):
            raise ParameterError(
                f"delong_variance counts subjects, so the weights of the {name} must be whole"
            )
        tally = Tally(
            tally.values, tally.counts.astype(object) * tally.unit.numerator // tally.unit.denominator
        )
    return tally


def _scores(data: object, name: str, count: int) -> Array:
    if isinstance(scores := read_numbers(data, name), list):
        raise ParameterError(f"{name} must hold decimals or fractions, not formulas")
    if len(scores) != count:
        raise ParameterError(f"there are {count} labels but {len(scores)} scores in {name}")
    return scores


def _doubled_placements(counts: Array) -> Array:
    """At each value in rising order: twice the number of this class below it, plus the number that tie."""
    return 2 * running(counts)[:-1] + counts


def _placements_of_subjects(scores: Array, is_case: Array) -> list[Array]:
    """Doubled, for the controls and for the cases."""
    values, ranks = np.unique(scores, return_inverse=True)
    classes = ranks[~is_case], ranks[is_case]
    return [
        _doubled_placements(np.bincount(other, minlength=len(values)))[own]
        for own, other in (classes, classes[::-1])
    ]


def _estimate(
    counts: list[Array], first: list[Array], second: list[Array], kind: str, of: str = "the placement"
) -> Result:
    """S₀/n₀ + S₁/n₁, from the doubled placements of each class and how many subjects have each."""
    sizes, spreads = [int(each.sum()) for each in counts], []
    for name, label, weights, a, b, n, other in zip(
        ("controls", "cases"), ("S_0", "S_1"), counts, first, second, sizes, sizes[::-1], strict=True
    ):
        if n < 2:
            raise ConditionError(f"DeLong's variance needs at least two {name}, and there is one")
        spread = n * _sum_of_products(weights, a, b) - _sum_of_products(weights, a) * _sum_of_products(
            weights, b
        )
        rule = f"the sample {kind} of {of} among the {n:,} {name} is "
        spreads.append(_found(label, rule, sp.Rational(spread, n * (n - 1) * (2 * other) ** 2)))
    estimate = spreads[0].then("by DeLong's estimate, ", _pooled, spreads[1], *map(Result, sizes))
    estimate = estimate.declaring(_usual_slips, *(each.expr for each in spreads), *sizes)
    return estimate.called("Var" if kind == "variance" else "Cov")


def _sum_of_products(weights: Array, a: Array, b: Array | None = None) -> int:
    """Exactly, for whole numbers that are not negative."""
    b = np.ones(len(a), int) if b is None else b
    if object in (weights.dtype, a.dtype) or max(int(weights.max()) * int(a.max()), b.max()) >= 10**18:
        return int((weights.astype(object) * a * b).sum())
    return Limbs.of_integers(weights * a).dot(Limbs.of_integers(b))
