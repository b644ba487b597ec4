"""The likelihood ratio of several markers, and its laws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, explore, is_at_most, is_below, is_positive, is_zero, known_equal
from rocsym.algebra.substitution import Values
from rocsym.algebra.variables import X
from rocsym.constructions import discrete
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.joint import Joint, normal_log_density, read_vector
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError
from rocsym.pairs.reduction import reduction
from rocsym.paths.log_ratio.formula import LogRatioPath
from rocsym.ratios.markers.components import Normals, Single, components
from rocsym.ratios.markers.summands import DENSITY, neat
from rocsym.ratios.stretches import ratio_at
from rocsym.result import Recipe, Result, derive
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.steps import Step


@dataclass(frozen=True)
class _OfLevels(Continuous):
    """The law of exp(Λ), within one case of a derivation."""

    path: LogRatioPath
    law: int
    conditions: Conditions = ()

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        if point == sp.oo or not is_at_most(sp.S.Zero, point):
            return sp.S(int((point == sp.oo) != upper))
        if is_positive(point):
            return self.path.tail(self.law, point, upper)
        return self.path.rate(self.law, -sp.oo, -sp.oo, upper)

    def density_at(self, point: sp.Expr) -> sp.Expr:
        number = self.path.density(self.law, point)
        return super().density_at(point) if number is None else number

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        outside = 1 - self.path.masses[self.law]
        below, above = (sp.S.Zero, outside) if self.law else (outside, sp.S.Zero)
        if above != 0 and not is_at_most(p, 1 - above):
            return sp.oo
        if below != 0 and is_at_most(p, below):
            return sp.S.Zero
        if known_equal(p, 0) or known_equal(p, 1 - above):
            return safe.exp(self.path.ends[not known_equal(p, 0)])
        return safe.exp(self.path.level_below(self.law, p))

    def pieces(self) -> list[Piece]:
        if self.path.masses[self.law] != 1 or self.path.has_ties:
            raise ConditionError("this ratio takes one value with positive probability, so it has no density")
        total, pieces = self.path.total, []
        lowest, highest = total.ends
        for bottom, top in total.bands:
            low, high = (neat(safe.exp(end)) for end in (bottom, top))
            with between(X, low, high):
                density = total.at(DENSITY, self.law, sp.log(X), bottom) / X
                tails = [self.path.rate(self.law, sp.log(X), bottom, upper) for upper in (False, True)]
            outside = self.path.rate(self.law, bottom, bottom, False), self.path.rate(self.law, top, top)
            if density != 0 and is_below(bottom, highest) and is_below(lowest, top):
                pieces.append(Piece(low, high, density, tails[0], tails[1], *outside))
        return pieces

    def substituted(self, values: Values) -> "_OfLevels":
        return self


@dataclass(frozen=True, repr=False)
class JointRatioLaw(Continuous):
    """The law of f₁/f₀ at a control, or at a case. `of_one_marker` builds that law for a single marker."""

    controls: Joint
    cases: Joint
    of_cases: bool
    of_one_marker: Callable[[Law, Law, bool], Distribution]

    @property
    def conditions(self) -> Conditions:  # type: ignore[override]
        return merged(self.controls.conditions, self.cases.conditions)

    def _law(self) -> Distribution:
        reduced = reduction(self.controls, self.cases)
        if isinstance(reduced, LogRatioPath):
            return _OfLevels(reduced, int(self.of_cases))
        return self.of_one_marker(*reduced, self.of_cases)

    def density_at(self, point: sp.Expr) -> sp.Expr:
        return self._law().density_at(point)

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        return self._law().tail_at(point, upper)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        return self._law().quantile_at(p)

    @property
    def support(self) -> sp.Set:
        return super(Continuous, self).support

    def pieces(self) -> list[Piece]:
        if not isinstance(law := self._law(), Continuous):
            raise ConditionError(f"{self} takes one value with positive probability, so it has no density")
        return law.pieces()

    def substituted(self, values: Values) -> "JointRatioLaw":
        laws = self.controls.substituted(values), self.cases.substituted(values)
        return JointRatioLaw(*laws, self.of_cases, self.of_one_marker)

    def __repr__(self) -> str:
        return f"likelihood_ratio({self.controls}, {self.cases}).{'cases' if self.of_cases else 'controls'}"


def ratio_law(controls: Law, cases: Law, of_cases: bool) -> Distribution:
    from rocsym.constructions.ratio_law import ratio_law as of_one_marker  # that module imports this one

    assert isinstance(controls, Joint) and isinstance(cases, Joint)
    return JointRatioLaw(controls, cases, of_cases, of_one_marker)


def _multiplied(*ratios: sp.Expr) -> sp.Expr:
    if sp.oo not in ratios:
        return sp.Mul(*ratios)
    if any(is_zero(each) for each in ratios if each != sp.oo):
        raise ConditionError("the likelihood ratio is undefined where neither law has mass")
    return sp.oo


def _marker_symbols(controls: Joint, cases: Joint) -> list[sp.Symbol]:
    """x_1, x_2 and so on, or xx_1 and so on if a parameter has such a name."""
    taken = {symbol.name for symbol in controls.free_symbols | cases.free_symbols}
    choices = ([f"{'x' * length}_{k + 1}" for k in range(controls.markers)] for length in count(1))
    return sp.symbols(next(names for names in choices if taken.isdisjoint(names)), real=True)


def ratio(controls: Law, cases: Law, x: object = None, closed: bool = True) -> Result:
    """The likelihood ratio at the vector x, or as a formula in the markers."""
    assert isinstance(controls, Joint) and isinstance(cases, Joint)
    point, own = read_vector(_marker_symbols(controls, cases) if x is None else x, "x", controls.markers)
    conditions = merged(controls.conditions, cases.conditions, own)

    def is_counted(each: Single | Normals) -> bool:
        return isinstance(each, Single) and not all(isinstance(law, Continuous) for law in each.laws)

    def factor(each: Single | Normals) -> sp.Expr:
        if isinstance(each, Single):
            return ratio_at(*each.laws, safe.hold_awkward(point[each.place]))  # type: ignore[arg-type]
        entries = tuple(point[place] for place in each.places)
        below, above = (normal_log_density(*law, entries) for law in zip(each.means, each.covs, strict=True))
        return safe.exp(above - below)

    smooth = derive(
        lambda: _multiplied(*(factor(each) for each in components(controls, cases) if not is_counted(each))),
        conditions,
        Recipe(ratio, (controls, cases, point)),
        definition=Step("definition", sp.Function("f_1")(*point) / sp.Function("f_0")(*point)),
    )
    found = explore(lambda: components(controls, cases), conditions)[0].value or []
    counted = [
        discrete.ratio(*each.laws, point[each.place])
        for each in found
        if isinstance(each, Single) and is_counted(each)
    ]
    if not counted:
        return smooth
    whole = smooth.then("the ratios of independent markers multiply", _multiplied, *counted)
    return replace(whole, recipe=smooth.recipe)
