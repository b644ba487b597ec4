"""Definitions over the whole line, for symbols that leave too many cases or turning points with no formula.

They are never evaluated as they stand: a result is derived again when its symbols get values.
"""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, decline, explore, facts, note
from rocsym.algebra.piecewise import join
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.distributions.base import Continuous
from rocsym.paths.base import Method, OperatingPoint, Order, Path
from rocsym.symbolic.implicit import Root, integral

_Y, _LEVEL = dummy("y", "a second marker"), dummy("t", "a level of the ratio")
_RULE = "the definition, over the whole line"


def everywhere(function: Callable[[sp.Expr], sp.Expr], variable: sp.Symbol) -> sp.Expr:
    """A law's function as one formula that is right on the whole line."""
    return safe.release(join(explore(lambda: tidy(function(variable)), facts()), facts(), variable))


def _over_the_line(integrand: sp.Expr, variable: sp.Symbol = X) -> sp.Expr:
    return integral(integrand, variable, -sp.oo, sp.oo)


def mass_above_ratio(controls: Continuous, cases: Continuous, level: sp.Expr, of_cases: bool) -> sp.Expr:
    """One law's mass where the likelihood ratio exceeds the level."""
    densities = everywhere(controls.density_at, X), everywhere(cases.density_at, X)
    exceeds = sp.Heaviside(densities[1] - level * densities[0], sp.S.Zero, evaluate=False)
    return _over_the_line(densities[of_cases] * exceeds)


@dataclass(frozen=True)
class DefinedPath(Path):
    controls: Continuous
    cases: Continuous
    order: Order

    def _rates(self, threshold: sp.Symbol) -> list[sp.Expr]:
        if self.order == "ratio":
            return [
                mass_above_ratio(self.controls, self.cases, threshold, of_cases) for of_cases in (False, True)
            ]
        return [
            everywhere(law.sf_at if self.order == "higher" else law.cdf_at, threshold)
            for law in (self.controls, self.cases)
        ]

    def tpr(self, q: sp.Expr) -> sp.Expr:
        fpr, tpr = self._rates(_LEVEL)
        if self.order != "ratio":
            threshold = Root((q - fpr) * (1 if self.order == "higher" else -1), _LEVEL, -sp.oo, sp.oo)
            return note(_RULE, safe.replace(tpr, {_LEVEL: threshold}))
        return note(_RULE, safe.replace(tpr + _LEVEL * (q - fpr), {_LEVEL: Root(q - fpr, _LEVEL, 0, sp.oo)}))

    def ends_in_a_jump(self) -> bool:
        return self.order != "ratio"

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if method.is_closed or (start, stop) != (0, 1):
            return super().area(start, stop, method)
        if self.order != "ratio":
            return note(_RULE, _over_the_line(everywhere(self.controls.density_at, X) * self._rates(X)[1]))
        pairings = (
            everywhere(self.controls.density_at, a) * everywhere(self.cases.density_at, b)
            for a, b in ((X, _Y), (_Y, X))
        )
        return note(_RULE, _over_the_line(_over_the_line(sp.Max(*pairings, evaluate=False), _Y)) / 2)

    def is_concave(self) -> bool:
        raise Declined("there are too many cases")

    def best(self, slope: sp.Expr) -> OperatingPoint:
        if self.order != "ratio":
            decline("the turning points have no formula")
        fpr, tpr = (safe.replace(rate, {_LEVEL: slope}) for rate in self._rates(_LEVEL))
        return OperatingPoint(fpr, tpr, slope)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return decline("the turning points have no formula") if self.order == "ratio" else sp.S.Zero
