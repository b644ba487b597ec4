"""The law of the likelihood ratio, under the controls or under the cases."""

from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_coarse, is_zero
from rocsym.algebra.substitution import Values
from rocsym.constructions import discrete, joint
from rocsym.constructions.image import Image
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.parts import Atomic, parts_of
from rocsym.pairs import kind_of
from rocsym.paths import mixed
from rocsym.ratios.stretches import Stretch
from rocsym.symbolic.conditions import Conditions, merged


@dataclass(frozen=True, repr=False)
class RatioLaw(Image):
    """The law of f₁/f₀ at a control (H_X), or at a case (H_Y), where both laws have a density."""

    controls: Law
    cases: Law
    of_cases: bool

    @property
    def conditions(self) -> Conditions:  # type: ignore[override]
        return merged(self.controls.conditions, self.cases.conditions)

    @property
    def source(self) -> Continuous:
        return parts_of(self.cases if self.of_cases else self.controls).densities[0][1]

    def stretches(self) -> list[Stretch]:
        both = mixed.stretches_of_parts(parts_of(self.controls), parts_of(self.cases))
        own = (replace(each, pieces=(each.pieces[self.of_cases],)) for each in both)
        return [stretch for stretch in own if stretch.pieces[0].density != 0]

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        if not is_coarse():
            return super().tail_at(point, upper)
        above = mixed.mass_above(parts_of(self.controls), parts_of(self.cases), point, self.of_cases)
        return above if upper else 1 - above

    def to_level(self, value: sp.Expr) -> sp.Expr:
        return -sp.oo if value.is_number and is_zero(value) else safe.log(value)

    def from_level(self, level: sp.Expr) -> sp.Expr:
        return safe.exp(level)

    def substituted(self, values: Values) -> Distribution:  # type: ignore[override]
        return ratio_law(self.controls.substituted(values), self.cases.substituted(values), self.of_cases)

    def __repr__(self) -> str:
        return f"likelihood_ratio({self.controls}, {self.cases}).{'cases' if self.of_cases else 'controls'}"


def ratio_law(controls: Law, cases: Law, of_cases: bool) -> Distribution:
    if all(
        isinstance(law.smooth_part if isinstance(law, Atomic) else law, Continuous)
        for law in (controls, cases)
    ):
        return RatioLaw(controls, cases, of_cases)
    return (joint if kind_of(controls, cases) == "joint" else discrete).ratio_law(controls, cases, of_cases)
