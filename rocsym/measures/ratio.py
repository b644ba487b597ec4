"""The likelihood ratio of two laws, and its own two laws."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.algebra.variables import unused_name
from rocsym.constructions import discrete, joint
from rocsym.constructions.ratio_law import ratio_law
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.pairs import kind_of, require_pair
from rocsym.ratios.stretches import ratio_at
from rocsym.result import Recipe, Result, derive, read_argument, read_values
from rocsym.result.typeset import typeset
from rocsym.symbolic.conditions import merged
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import Step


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
        return self(self.variable if kind_of(*self.laws) == "continuous" else None)

    @property
    def controls(self) -> Distribution:
        """The law of L at a control, whose distribution function is H_X."""
        return ratio_law(*self.laws, of_cases=False)

    @property
    def cases(self) -> Distribution:
        """The law of L at a case, whose distribution function is H_Y."""
        return ratio_law(*self.laws, of_cases=True)

    def __call__(self, x: object) -> Result:
        controls, cases = self.laws
        if isinstance(controls, Continuous) and isinstance(cases, Continuous):
            return _ratio_at(controls, cases, x)
        return (joint if kind_of(controls, cases) == "joint" else discrete).ratio(controls, cases, x)

    def subs(self, mapping: object = None, /, **by_name: object) -> "LikelihoodRatio":
        values: Values = read_values(self.free_symbols, mapping, by_name)
        substitute_conditions(merged(*(law.conditions for law in self.laws)), values)
        return LikelihoodRatio((self.laws[0].at(values), self.laws[1].at(values)))

    def latex(self, lhs: object = None, **options: Any) -> str:
        """As for a `Result`. With `lhs=True`, the left-hand side is L(x)."""
        return typeset(self.ratio, f"L({to_latex(self.variable)})", lhs, **options)

    def __repr__(self) -> str:
        return f"L({self.variable}) = {self.ratio}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex(lhs=True)}$"


def _ratio_at(controls: Continuous, cases: Continuous, x: object, closed: bool = True) -> Result:
    point, conditions = read_argument(x, "x")
    return derive(
        lambda: ratio_at(controls, cases, safe.hold_awkward(point)),
        merged(controls.conditions, cases.conditions, conditions),
        Recipe(_ratio_at, (controls, cases, point)),
        definition=Step("definition", sp.Function("f_1")(point) / sp.Function("f_0")(point)),
    )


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
