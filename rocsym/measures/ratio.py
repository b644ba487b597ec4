"""The likelihood ratio of two laws, and its own two laws."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, explore, is_zero
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.algebra.variables import unused_name
from rocsym.constructions.ratio_law import ordinary_ratio_law
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.joint import Joint, normal_log_density, read_vector, width
from rocsym.distributions.sample import MOST_PIECES, Listed, looked_up
from rocsym.errors import ConditionError
from rocsym.groups import Group
from rocsym.pairs import require_pair
from rocsym.ratios.markers.components import Normals, Single, components
from rocsym.ratios.stretches import ratio_at
from rocsym.result import Recipe, Result, derive, read_argument, read_values
from rocsym.result.typeset import typeset
from rocsym.symbolic.conditions import merged
from rocsym.symbolic.discrete import Sum
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import DEFINITION, Step

_UNDEFINED = "the likelihood ratio is undefined where neither law has mass"


@dataclass(frozen=True, repr=False)
class LikelihoodRatio:
    """L = f₁/f₀. Call it for its value at a point."""

    laws: tuple[Law, Law]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.laws[0].free_symbols | self.laws[1].free_symbols

    @property
    def variable(self) -> sp.Symbol:
        """The symbol in which `ratio` is written."""
        return sp.Symbol(unused_name("x", {symbol.name for symbol in self.free_symbols}), real=True)

    @cached_property
    def ratio(self) -> Result:
        """L as a formula in the marker, wherever either law has mass."""
        if not isinstance(self.laws[0], Joint):
            return self(self.variable)
        markers = width(self.laws[0].blocks)
        # x_1, x_2 and so on, or xx_1 and so on if a parameter has such a name.
        taken = {symbol.name for symbol in self.free_symbols}
        choices = ([f"{'x' * length}_{k + 1}" for k in range(markers)] for length in count(1))
        return self(sp.symbols(next(names for names in choices if taken.isdisjoint(names)), real=True))

    @property
    def controls(self) -> Distribution:
        """The law of L at a control, whose distribution function is H_X."""
        return ordinary_ratio_law(*self.laws, Group.CONTROLS)

    @property
    def cases(self) -> Distribution:
        """The law of L at a case, whose distribution function is H_Y."""
        return ordinary_ratio_law(*self.laws, Group.CASES)

    def __call__(self, x: object) -> Result:
        ratio = _ratio_of_one if self.laws[0].markers == 1 else _ratio_of_several
        return ratio(*self.laws, x)  # type: ignore[arg-type]

    def subs(self, mapping: object = None, /, **by_name: object) -> "LikelihoodRatio":
        values: Values = read_values(self.free_symbols, mapping, by_name)
        substitute_conditions(merged(*(law.conditions for law in self.laws)), values)
        return LikelihoodRatio((self.laws[0].substituted(values), self.laws[1].substituted(values)))

    def latex(self, lhs: object = None, **options: Any) -> str:
        """As for a `Result`. With `lhs=True`, the left-hand side is L(x)."""
        return typeset(self.ratio, f"L({to_latex(self.variable)})", lhs, **options)

    def __repr__(self) -> str:
        if isinstance(self.laws[0], Joint) and not self.laws[0].is_short:
            return f"likelihood_ratio({self.laws[0]}, {self.laws[1]})"
        return f"L({self.variable}) = {self.ratio}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex(lhs=True)}$"


def _definition(*point: sp.Expr) -> Step:
    return Step(DEFINITION, sp.Function("f_1")(*point) / sp.Function("f_0")(*point))


def _ratio_of_one(controls: Distribution, cases: Distribution, x: object, closed: bool = True) -> Result:
    """At an atom of either law it is the ratio of the masses, and elsewhere that of the densities."""
    has_atoms = controls.has_atoms or cases.has_atoms
    point, conditions = read_argument(x, "x", infinite=has_atoms)
    return derive(
        lambda: _ratio_at(controls, cases, point),
        merged(controls.conditions, cases.conditions, conditions),
        Recipe(_ratio_of_one, (controls, cases, point)),
        definition=_definition(point),
        focus=point if has_atoms else None,
    )


def _ratio_at(controls: Distribution, cases: Distribution, point: sp.Expr) -> sp.Expr:
    if isinstance(controls, Continuous) and isinstance(cases, Continuous):
        return ratio_at(controls, cases, safe.hold_awkward(point))
    laws = controls, cases
    is_long = sum(len(law.tally or ()) for law in laws if isinstance(law, Listed)) > MOST_PIECES
    if is_long and point.free_symbols and not any(law.free_symbols for law in laws):
        return looked_up("ratio of the masses", _ratio_at, laws, point)
    first, second = (law.mass_at(point) for law in laws)
    if sp.Tuple(first, second).has(Sum) and any(law.has_density for law in laws):
        decline("it depends on whether the point is one of infinitely many atoms")
    if first == 0 and second == 0:
        first, second = (law.density_at(safe.hold_awkward(point)) for law in laws)
    if first == 0 and second == 0:
        raise ConditionError(_UNDEFINED)
    return sp.oo if first == 0 else second / first


def _ratio_of_several(controls: Joint, cases: Joint, x: object, closed: bool = True) -> Result:
    """The product over independent markers. Each one with atoms is derived apart, so that cases do not multiply."""
    point, own = read_vector(x, "x", controls.markers)
    conditions = merged(controls.conditions, cases.conditions, own)

    def has_atoms(each: Single | Normals) -> bool:
        return isinstance(each, Single) and any(law.has_atoms for law in each.laws)

    def factor(each: Single | Normals) -> sp.Expr:
        if isinstance(each, Single):
            return _ratio_at(*each.laws, point[each.place])
        entries = tuple(point[place] for place in each.places)
        below, above = (normal_log_density(*law, entries) for law in zip(each.means, each.covs, strict=True))
        return safe.exp(above - below)

    smooth = derive(
        lambda: _multiplied(
            *(factor(each) for each in components(controls.blocks, cases.blocks) if not has_atoms(each))
        ),
        conditions,
        Recipe(_ratio_of_several, (controls, cases, point)),
        definition=_definition(*point),
    )
    found = explore(lambda: components(controls.blocks, cases.blocks), conditions)[0].value or []
    apart = [
        _ratio_of_one(*each.laws, point[each.place])
        for each in found
        if isinstance(each, Single) and has_atoms(each)
    ]
    if not apart:
        return smooth
    return replace(
        smooth.then("the ratios of independent markers multiply", _multiplied, *apart), recipe=smooth.recipe
    )


def _multiplied(*ratios: sp.Expr) -> sp.Expr:
    if sp.oo not in ratios:
        return sp.Mul(*ratios)
    if any(is_zero(each) for each in ratios if each != sp.oo):
        raise ConditionError(_UNDEFINED)
    return sp.oo


def likelihood_ratio(controls: Law, cases: Law) -> LikelihoodRatio:
    """The ratio of the cases' density to the controls', with its law under each.

    >>> import rocsym as rs
    >>> ratio = likelihood_ratio(rs.Exponential(1), rs.Gamma(2, rate=1))
    >>> ratio.ratio.expr
    x
    >>> ratio.controls.quantile(sp.S.Half).expr
    log(2)
    """
    return LikelihoodRatio(require_pair(controls, cases))
