"""Lorenz curves: of incomes, of incomes with debts, and given as a formula.

L(p) is the integral of the quantile function Q up to p, over the mean μ (Gastwirth, 1971). Without debts that is a
ROC curve, reflected: the law against its length-biased version. With debts it dips below 0, and is the ROC of no pair.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import cast

import sympy as sp

from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import Declined, between, explore, is_below, is_positive
from rocsym.algebra.substitution import Values, resolve
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.constructions.length_bias import LengthBiased, length_biased, length_biased_if_possible
from rocsym.constructions.typed import from_cdf
from rocsym.constructions.validity import Doubts, require_not_negative, valid_where
from rocsym.curve import Curve
from rocsym.distributions.base import Continuous, Distribution, Law, read_probability
from rocsym.distributions.families.bounded import Uniform
from rocsym.distributions.sample import Listed
from rocsym.errors import ConditionError, ParameterError
from rocsym.measures.area import gini
from rocsym.measures.moments import expectation, mean
from rocsym.paths.base import Order
from rocsym.result import Result
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import merged

_INCOME, _LEVEL = dummy("x", "an income"), dummy("c", "a level of income")


def lorenz_curve(law: object, p: object = None) -> Curve:
    """The share of the total that the poorest share p holds: under a law, or as a formula in `p`.

    A law may have negative values if its mean is positive. A formula must be convex, and rise from 0 to 1.

    >>> import rocsym as rs
    >>> lorenz_curve(rs.Uniform(0, 1)).expr
    p**2
    >>> rs.gini(lorenz_curve(rs.Sample([-6, -1, 0, 3, 20])))
    7/5
    """
    if not isinstance(law, Law):
        if p is None:
            raise ParameterError(
                "lorenz_curve needs a law, or a formula and its variable: lorenz_curve(p**2, p)"
            )
        try:
            shares = from_cdf(law, p, support=(0, 1))
        except ParameterError as error:
            raise ParameterError(
                f"a Lorenz formula must rise from 0 to 1; with debts, give the law ({error})"
            ) from None
        convex = valid_where(partial(_require_convex, shares), shares.conditions, settled=shares.free_symbols)
        return Curve(Uniform(0, 1), shares, Order.HIGHER, "lorenz", convex)
    if p is not None or not isinstance(law, Distribution):
        raise ParameterError("lorenz_curve needs the law of one marker alone, or a formula and its variable")
    if not _may_have_debts(law):
        # The likelihood ratio is x over the mean, so the marker is already in its order.
        return Curve(law, length_biased(law), Order.HIGHER, "lorenz")
    average = mean(law)
    required = conditions_for(partial(_require_a_total, law, average), average.conditions)
    return WithDebts(law, length_biased_if_possible(law), Order.HIGHER, "lorenz", required)


def _require_convex(shares: Continuous, doubts: Doubts) -> None:
    pieces, fault = shares.pieces(), "a Lorenz curve must be convex, but its slope falls"
    for piece in pieces:
        require_not_negative(piece.density.diff(X), piece.low, piece.high, fault, doubts)
    for pair in pairwise(pieces):
        slopes = []
        for piece, end, side in zip(pair, (pair[0].high, pair[1].low), (-1, 1), strict=True):
            with between(X, piece.low, piece.high):
                slopes.append(tidy(Approach(X, end, side).limit(piece.density)))
        if is_below(pair[0].high, pair[1].low) or is_below(*slopes[::-1]):
            raise ConditionError(f"{fault} at a corner")
    if is_below(pieces[-1].high, sp.S.One):
        raise ConditionError(f"{fault} to 0")


def _may_have_debts(law: Distribution) -> bool:
    try:
        cases = explore(lambda: is_below(law.quantile_at(sp.S.Zero), sp.S.Zero), law.conditions)
    except Declined:
        return False
    return any(case.value for case in cases)


def _require_a_total(law: Law, average: Result) -> None:
    value = resolve(average.expr, {})
    if value.is_infinite or not is_positive(value):
        raise ConditionError(f"a Lorenz curve needs a finite, positive mean, but {law} has none")


@dataclass(frozen=True, repr=False)
class WithDebts(Curve):
    """It has values and a Gini index. Any measure of a pair holds only where there are no debts."""

    controls: Distribution

    @cached_property
    def _mean(self) -> Result:
        found = mean(self.controls)
        return replace(found, conditions=merged(found.conditions, self.required))

    @cached_property
    def _without_debts(self) -> tuple[Curve, Result] | None:
        """Paying everyone the largest debt c takes the curve nearer the diagonal, by the factor μ/(μ + c)."""
        if (least := self.controls.quantile(0)).expr.has(-sp.oo):
            return None
        law = self.controls - least
        return Curve(law, length_biased(law), Order.HIGHER, "lorenz"), 1 - least / self._mean

    def _at(self, point: object) -> Result:
        if self.kind != "lorenz":
            return super()._at(point)
        p = Result(*read_probability(point, f"the argument {self.variable}"))
        if self._without_debts:
            curve, factor = self._without_debts
            return p - factor * (p - curve(p))
        if p.expr in (0, 1):
            return replace(p, conditions=self.conditions)
        # The poorest share p holds p·Q(p), less what each of them lacks of Q(p).
        level = self.controls.quantile(p)
        lacking = expectation(self.controls, sp.Max(_LEVEL - _INCOME, 0), _INCOME).subs({_LEVEL: level})
        return (p * level - lacking) / self._mean

    def gini_of_its_own(self) -> Result | None:
        if self.kind != "lorenz":
            return None
        if self._without_debts:
            curve, factor = self._without_debts
            return factor * gini(curve)
        # Half the mean difference of two incomes is the mean of x (P(X < x) - P(X > x)).
        rank = self.controls.strictly_below(_INCOME) - self.controls.sf(_INCOME)
        return expectation(self.controls, _INCOME * rank, _INCOME) / self._mean

    def substituted(self, values: Values) -> Curve:
        moved = super().substituted(values)
        again = lorenz_curve(moved.controls)
        return replace(
            again, kind=self.kind, order=self.order, required=merged(again.required, moved.required)
        )


def paid_alike(first: Curve, second: Curve) -> tuple[Curve, ...]:
    """Two curves without debts in the same order, if there are such: each income gains one multiple of its mean."""
    laws = [each.controls for each in (first, second) if isinstance(each.cases, LengthBiased | Listed)]
    if len(laws) != 2 or not all(each.kind == "lorenz" for each in (first, second)):
        return ()
    lows = [cast(Distribution, law).quantile(0) for law in laws]
    if any(low.expr.has(-sp.oo) for low in lows):
        return ()
    gain = abs(lows[0] / mean(laws[0])) + abs(lows[1] / mean(laws[1]))
    paid = (law + gain * mean(law) for law in laws)
    return tuple(Curve(law, length_biased(law), Order.HIGHER, "lorenz") for law in paid)
