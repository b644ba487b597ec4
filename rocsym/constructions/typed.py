"""Laws from a density or a distribution function that the user typed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, gap, known, remembered, unrecorded
from rocsym.algebra.facts import Facts
from rocsym.algebra.ordinary import derivative
from rocsym.algebra.substitution import Values, may_meet
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import single
from rocsym.calculus.smooth_parts import between_zeros, continuous_parts, smooth_parts
from rocsym.constructions.formulas import is_named_by, read_function, shown
from rocsym.constructions.validity import (
    Doubts,
    require_at_the_ends,
    require_equal,
    require_not_negative,
    require_real,
    valid_where,
)
from rocsym.distributions.base import Continuous
from rocsym.distributions.expectation import diverges
from rocsym.distributions.integrated import Integrated, mass_of
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.result import read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions, merged
from rocsym.symbolic.text import to_text


@dataclass(frozen=True, repr=False)
class _Typed(Continuous):
    formula: sp.Expr
    low: sp.Expr
    high: sp.Expr
    conditions: Conditions
    is_typed = True

    def intervals(self) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
        """Those on which the function is smooth, each with its formula."""
        return smooth_parts(self.formula, X, safe.hold_awkward(self.low), safe.hold_awkward(self.high))

    def check(self, doubts: Doubts) -> None:
        """Raise `ConditionError` if this is no law in the current case."""
        raise NotImplementedError

    def rebuilt(self, values: Values) -> "_Typed":
        formula, low, high = substituted((self.formula, self.low, self.high), values)
        return replace(self, formula=formula, low=low, high=high, conditions=())

    def _shown(self, builder: str, *options: str) -> str:
        support = f"support=({to_text(self.low)}, {to_text(self.high)})"
        return f"{builder}({', '.join([*shown(self.formula, self.free_symbols), support, *options])})"


@dataclass(frozen=True, repr=False)
class TypedDensity(_Typed, Integrated):
    normalize: bool = False

    def _kernels(self) -> list[Piece]:
        return [
            Piece(left, right, _as_product(formula, left, right))
            for low, high, formula in self.intervals()
            if formula != 0
            for left, right in between_zeros(formula, X, low, high)
        ]

    def _mass(self) -> sp.Expr:
        with unrecorded():
            return tidy(sp.Add(*(mass_of(piece.density, piece.low, piece.high) for piece in self._kernels())))

    @remembered
    def pieces(self) -> list[Piece]:
        mass = safe.hold_awkward(self._mass()) if self.normalize else 1
        return [replace(piece, density=piece.density / mass) for piece in self._kernels()]

    def check(self, doubts: Doubts) -> None:
        parts = [part for part in self.intervals() if part[2] != 0]
        for low, high, formula in parts:
            require_real(formula, low, high, "the density", doubts)
            require_not_negative(formula, low, high, "the density is negative", doubts, self._mass_if_known)
        if any(diverges(formula, sp.S.One, low, high) for low, high, formula in parts):
            raise ConditionError("the density does not integrate to 1: its mass is infinite")
        if all(piece.density == 0 for piece in self._kernels()):
            raise ConditionError("the density is 0 everywhere: its mass is 0")
        if not self.normalize:
            fault = "the density does not integrate to 1: its mass is {}; pass normalize=True to divide by it"
            require_equal(self._mass(), sp.S.One, fault, doubts)

    def _mass_if_known(self) -> str:
        mass = attempt(self._mass)
        return "" if mass is None or mass.has(sp.Integral) else f" (its integral is {to_text(mass)})"

    def __repr__(self) -> str:
        return self._shown("from_pdf", *["normalize=True"] * self.normalize)


@dataclass(frozen=True, repr=False)
class TypedDistribution(_Typed):
    def intervals(self) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
        return continuous_parts(self.formula, X, safe.hold_awkward(self.low), safe.hold_awkward(self.high))

    @remembered
    def pieces(self) -> list[Piece]:
        pieces, parts = [], self.intervals()
        parts = [(*each, cdf) for a, b, cdf in parts for each in between_zeros(derivative(cdf, X), X, a, b)]
        for index, (low, high, cdf) in enumerate(parts):
            if (density := _as_product(derivative(cdf, X), low, high)) != 0:
                below = sp.S.Zero if index == 0 else _limits(cdf, low, high)[0]
                above = sp.S.Zero if index == len(parts) - 1 else 1 - _limits(cdf, low, high)[1]
                pieces.append(Piece(low, high, density, cdf, 1 - cdf, below, above))
        return pieces

    def check(self, doubts: Doubts) -> None:
        reached, parts = sp.S.Zero, attempt(self.intervals)
        # The zeros of a base may have no formula just for those parameters that make it negative.
        for power in () if parts or self.formula.has(sp.Piecewise) else self.formula.atoms(sp.Pow):
            if not power.exp.is_integer:
                require_at_the_ends(power.base, self.low, self.high, "the distribution function is not real")
        parts = parts or self.intervals()
        for low, high, cdf in parts:
            require_real(cdf, low, high, "the distribution function", doubts)
            start, stop = _limits(cdf, low, high)
            x = to_text(low)
            fault = f"it must be 0 at {x}, but is {{}}" if low == parts[0][0] else f"it jumps at {x}, to {{}}"
            require_equal(start, reached, f"this is no continuous distribution function: {fault}", doubts)
            reached = stop
        fault = f"this is no distribution function: it must be 1 at {to_text(self.high)}, but is {{}}"
        require_equal(reached, sp.S.One, fault, doubts)
        for low, high, cdf in parts:
            slope = derivative(cdf, X)
            require_not_negative(slope, low, high, "this is no distribution function: it falls", doubts)

    def __repr__(self) -> str:
        return self._shown("from_cdf")


def _limits(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[sp.Expr]:
    with between(X, low, high):
        return [tidy(end.limit(expr)) for end in ends(X, low, high)]


def _as_product(density: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """A density that was typed as a sum, with its common factors taken out."""
    with between(X, low, high):
        if not any(factor.is_Add for factor in sp.Mul.make_args(density)):
            return sp.S.Zero if known(density, ZERO) else density
        product = attempt(single, safe.hold_awkward(tidy(density)), X)
        return density if product is None else product.expr


def _read_support(support: object) -> tuple[sp.Expr, sp.Expr, Conditions]:
    if isinstance(support, sp.Interval):
        support = (support.start, support.end)
    if not isinstance(support, tuple | list | sp.Tuple) or len(support) != 2:
        raise ParameterError("support must be a pair (low, high), such as (0, sympy.oo)")
    (low, first), (high, second) = (
        read_argument(end, "an end of the support", infinite=True) for end in support
    )
    ordered = Condition(gap(low, high), POSITIVE, reason="low < high")
    if not may_meet(ordered, Facts().given(merged(first, second))):
        raise ParameterError(f"the support needs low < high, not ({to_text(low)}, {to_text(high)})")
    return low, high, merged(first, second, [ordered])


def _checked(make: Callable[..., _Typed], expr: object, x: object, support: object, name: str) -> _Typed:
    formula, own, presumed = read_function(expr, x, name)
    low, high, inherited = _read_support(support)
    if any(is_named_by(symbol, x) for symbol in low.free_symbols | high.free_symbols):
        raise ParameterError(f"the support must not depend on the variable {x}")
    law = make(formula, low, high, merged(own, inherited))

    def check(doubts: Doubts) -> None:
        presumed.require_between(low, high)
        law.check(doubts)

    return replace(law, conditions=valid_where(check, law.conditions))


def from_pdf(
    expr: object, x: object, support: object = (-sp.oo, sp.oo), normalize: bool = False
) -> Continuous:
    """The law with this density in `x` on the support, and none outside it.

    The density must not be negative, and must integrate to 1 unless `normalize` is set. What that asks of its
    symbols becomes the law's conditions.

    >>> x = sp.Symbol("x")
    >>> from_pdf(x**2, x, support=(0, 1), normalize=True).cdf(sp.S.Half).expr
    1/8
    """
    return _checked(partial(TypedDensity, normalize=bool(normalize)), expr, x, support, "the density")


def from_cdf(expr: object, x: object, support: object = (-sp.oo, sp.oo)) -> Continuous:
    """The law with this distribution function in `x`, which must rise from 0 to 1 on the support without a jump.

    >>> x = sp.Symbol("x")
    >>> from_cdf(1 - 1 / x**2, x, support=(1, sp.oo)).quantile(0.75).expr
    2
    """
    return _checked(TypedDistribution, expr, x, support, "the distribution function")
