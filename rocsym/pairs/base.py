"""What every pair of laws offers to the measures: means of functions of its likelihood ratio, and its ROC curves.

With t = f₁/f₀, the mean of f is ∫ f₀ f(t) where both laws have mass. Mass of the controls alone counts at f(0), and
mass of the cases alone at the limit of f(t)/t (Liese and Vajda, 2006, "On divergences and informations in statistics
and information theory"). The rules here go by the form of f. A kink is read off the ROC curve, and a sum of terms
tˢ (ln t)ⁿ comes from the derivatives of the Mellin transform, which each kind of pair may close in its own way.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import about, decline, is_positive, note, sign
from rocsym.distributions.base import Continuous, Law
from rocsym.errors import ConditionError, ParameterError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.pairs.function import RATIO, Hinge, Monomial, RatioFunction
from rocsym.pairs.growth import Growth
from rocsym.paths.base import Order, Path

Kind = TypeVar("Kind", bound=Law)
UNKNOWN_GROWTH = "the ratio is unbounded, and f has no known bound by a power of it"
_UNSHARED = {
    CASES: "the first law has mass where the second has none",
    CONTROLS: "the second law has mass where the first has none",
}


@dataclass(frozen=True)
class Pair(ABC, Generic[Kind]):
    """Two laws within one case of a derivation. With `closed` set, a method gives a closed form or declines."""

    controls: Kind
    cases: Kind

    @abstractmethod
    def path(self, order: Order) -> Path: ...

    @abstractmethod
    def densities(self) -> tuple[Continuous, ...]:
        """Those over whose marker its integrals run, after any shared map is cancelled. There may be none."""

    @abstractmethod
    def unshared(self, group: Group) -> Iterator[sp.Expr]:
        """A group's mass where the other has none, in parts. Each is positive, or plainly 0."""

    @abstractmethod
    def diverges(self, group: Group, growth: Growth | None) -> bool:
        """Whether a group's mean of that function of its density over the other's is infinite, where both have mass.

        Without a `growth`, it declines unless that ratio is bounded.
        """

    @abstractmethod
    def _integrate(self, f: RatioFunction, closed: bool) -> sp.Expr:
        """`over_shared`, for an f of any form."""

    def _moment(self, term: Monomial) -> sp.Expr:
        return self._integrate(term.function, closed=True)

    def is_symmetric(self) -> bool:
        """Whether some map of the marker is seen to exchange the two laws."""
        return self.controls == self.cases

    def swapped(self) -> Self:
        return type(self)(self.cases, self.controls)

    def expect_ratio(self, f: RatioFunction, closed: bool) -> sp.Expr:
        """The controls' mean of a function of the likelihood ratio, with what each law has alone."""
        hinges, f = f.hinges() if closed else ([], f)
        kinks = sp.Add(*(weight * self._hinge(hinge) for weight, hinge in hinges))
        if (terms := f.monomials()) is not None and set(terms) <= {(0, 0), (1, 0)}:
            return kinks + f.at(sp.S.One)  # both laws have mass 1
        ends = [self._far_out(f, group) for group in (CASES, CONTROLS)]
        if len(infinite := {end for end in ends if end.is_infinite}) > 1:
            raise ConditionError("the mean of f is undefined: it is ∞ - ∞")
        if infinite:
            return infinite.pop()
        with about(f.mean) if kinks or any(ends) else nullcontext():
            return sp.Add(kinks, *ends, self.over_shared(f, closed))

    def mellin(self, s: sp.Expr, closed: bool) -> sp.Expr:
        """∫ f₀^(1-s) f₁^s. At 0 and 1 it is the limit from between them."""
        for group, power in ((CASES, s - 1), (CONTROLS, -s)):
            if is_positive(power) and any(self.unshared(group)):
                return note(_UNSHARED[group], sp.oo)
            if is_positive(power) and self.diverges(group, Growth(power=power)):
                return note("it diverges at an end of the support", sp.oo)
        return self.over_shared(Monomial(s, 0).function, closed)

    def over_shared(self, f: RatioFunction, closed: bool) -> sp.Expr:
        """∫ f₀ f(t) where both laws have mass. It must be known to converge."""
        terms = f.monomials() if closed else None
        if terms is None:
            return self._integrate(f, closed)
        total = sp.S.Zero
        for term, weight in terms.items():
            with nullcontext() if term.function == f else about(term.function.mean):
                total += weight * self.moment(term)
        return total

    def moment(self, term: Monomial) -> sp.Expr:
        """`over_shared` of one monomial, in closed form."""
        if term.s == 0:
            with about((-1) ** term.n * term.function.mean):
                return (-1) ** term.n * self.swapped().moment(Monomial(sp.S.One, term.n))
        return 1 - sp.Add(*self.unshared(CASES)) if term == (1, 0) else self._moment(term)

    def _far_out(self, f: RatioFunction, group: Group) -> sp.Expr:
        """What a group adds where the other has no mass, or ±∞ if the mean diverges on the way there."""
        end = f.end(group)
        if end.limit is not None and not end.limit.is_infinite:
            return end.limit and end.limit * sp.Add(*self.unshared(group))
        if any(self.unshared(group)):
            reason = f"{_UNSHARED[group]}, and f has no known limit there"
            return decline(reason) if end.limit is None else note(_UNSHARED[group], end.limit)
        if (end.growth and end.growth.is_bounded) or not self.diverges(group, end.growth):
            return sp.S.Zero
        return note("it diverges at an end of the support", end.infinity())

    def _hinge(self, hinge: Hinge) -> sp.Expr:
        """The mean of max(t - k, 0) is the greatest TPR - k FPR, by Neyman and Pearson's lemma."""
        offset, slope = hinge
        if sign(slope) < 0:
            return offset + slope + self._hinge(Hinge(-offset, -slope))
        if not (is_positive(slope) and is_positive(-offset)):
            return offset + slope if is_positive(offset + slope) else sp.S.Zero
        try:
            point = self.path(Order.RATIO).best(safe.hold_awkward(-offset / slope))
        except ParameterError as error:
            decline(str(error))  # the definition needs no curve
        subject = RatioFunction(sp.Max(offset + slope * RATIO, 0, evaluate=False)).mean
        return note(
            "the two rates of the test that is positive beyond the kink give ",
            slope * point.tpr + offset * point.fpr,
            subject,
        )
