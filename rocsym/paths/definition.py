"""Definitions over the whole line, for symbols that leave too many cases or turning points with no formula.

They are never evaluated as they stand: a result is derived again when its symbols get values.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, decline, explore, facts, note
from rocsym.algebra.piecewise import join
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.distributions.parts import Parts
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Order, Path
from rocsym.ratios.parts import atom_groups
from rocsym.symbolic.implicit import Root, integral

_Y, _LEVEL = dummy("y", "a second marker"), dummy("t", "a level of the ratio")
_POINT = dummy("x", "any point of the line")
_RULE = "the definition, over the whole line"


def everywhere(function: Callable[[sp.Expr], sp.Expr], variable: sp.Symbol) -> sp.Expr:
    """A law's function as one formula that is right on the whole line."""
    # A law's own rules reason about `X` on each piece, which a case in `X` would contradict.
    formula = join(explore(lambda: tidy(function(_POINT)), facts()), facts(), _POINT)
    return safe.release(safe.replace(formula, {_POINT: variable}))


def _over_the_line(integrand: sp.Expr, variable: sp.Symbol = X) -> sp.Expr:
    return integral(integrand, variable, -sp.oo, sp.oo)


def mass_above_ratio(laws: Sequence[Parts], ratio: sp.Expr, group: Group) -> sp.Expr:
    """A group's mass where the likelihood ratio exceeds a value. It declines unless both laws have a density."""
    weights, smooth = zip(*(law.densities[0] if law.densities else decline() for law in laws), strict=True)
    densities = [weight * everywhere(law.density_at, X) for weight, law in zip(weights, smooth, strict=True)]

    def counted(masses: Sequence[sp.Expr]) -> sp.Expr:
        return masses[group] * sp.Heaviside(
            masses[CASES] - ratio * masses[CONTROLS], sp.S.Zero, evaluate=False
        )

    atoms = (counted((point.controls, point.cases)) for point in atom_groups(*laws))
    return sp.Add(_over_the_line(counted(densities)), *atoms)


@dataclass(frozen=True)
class DefinedPath(Path):
    """Both laws have a density. They may have atoms too if the test is that of the ratio."""

    laws: tuple[Parts, Parts]
    order: Order

    def _density(self, group: Group, variable: sp.Symbol) -> sp.Expr:
        return everywhere(self.laws[group].densities[0][1].density_at, variable)

    def _rates(self, threshold: sp.Symbol) -> list[sp.Expr]:
        if self.order == Order.RATIO:
            return [mass_above_ratio(self.laws, threshold, group) for group in Group]
        smooth = (law.densities[0][1] for law in self.laws)
        return [
            everywhere(law.sf_at if self.order == Order.HIGHER else law.cdf_at, threshold) for law in smooth
        ]

    def tpr(self, q: sp.Expr) -> sp.Expr:
        fpr, tpr = self._rates(_LEVEL)
        if self.order != Order.RATIO:
            threshold = Root((q - fpr) * (1 if self.order == Order.HIGHER else -1), _LEVEL, -sp.oo, sp.oo)
            return note(_RULE, safe.replace(tpr, {_LEVEL: threshold}))
        return note(_RULE, safe.replace(tpr + _LEVEL * (q - fpr), {_LEVEL: Root(q - fpr, _LEVEL, 0, sp.oo)}))

    def ends_in_a_jump(self) -> bool:
        return self.order != Order.RATIO

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if method.is_closed or (start, stop) != (0, 1) or any(law.atoms or law.runs for law in self.laws):
            return super().area(start, stop, method)
        if self.order != Order.RATIO:
            return note(_RULE, _over_the_line(self._density(CONTROLS, X) * self._rates(X)[CASES]))
        pairings = (self._density(CONTROLS, a) * self._density(CASES, b) for a, b in ((X, _Y), (_Y, X)))
        return note(_RULE, _over_the_line(_over_the_line(sp.Max(*pairings, evaluate=False), _Y)) / 2)

    def is_concave(self) -> bool:
        raise Declined("there are too many cases")

    def best(self, slope: sp.Expr) -> OperatingPoint:
        if self.order != Order.RATIO:
            decline("the turning points have no formula")
        fpr, tpr = (safe.replace(rate, {_LEVEL: slope}) for rate in self._rates(_LEVEL))
        return OperatingPoint(fpr, tpr, slope)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return decline("the turning points have no formula") if self.order == Order.RATIO else sp.S.Zero
