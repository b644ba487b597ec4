"""Laws from a mass function that the user typed.

The support is cut at the function's kinks and zeros. The whole numbers between two cuts make a lattice, and one at a
cut joins a neighbour whose formula gives its mass, or else stands alone.
"""

from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import (
    assume,
    attempt,
    between,
    decline,
    gap,
    in_order,
    is_at_most,
    is_zero,
    known,
    known_equal,
    remembered,
    sign,
    unrecorded,
)
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import Singular, Values, may_meet, resolve
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run, sign_runs
from rocsym.calculus.series import MOST_WRITTEN_OUT, in_gammas
from rocsym.calculus.smooth_parts import Part, between_zeros, smooth_parts
from rocsym.constructions.formulas import is_named_by, read_function, shown
from rocsym.constructions.validity import Doubts, require_equal, require_real, valid_where
from rocsym.distributions.base import Distribution
from rocsym.distributions.lattice import Lattice, floor
from rocsym.distributions.masses import K
from rocsym.distributions.parts import MOST_ATOMS, Parts
from rocsym.errors import ConditionError, ParameterError
from rocsym.result import read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, REAL, Condition, Conditions, merged
from rocsym.symbolic.text import to_text


@dataclass(frozen=True, repr=False)
class TypedMasses(Distribution):
    formula: sp.Expr
    low: sp.Expr
    high: sp.Expr
    conditions: Conditions
    normalize: bool

    def _value(self, k: sp.Expr) -> sp.Expr:
        value = _value_at(in_gammas(self.formula), k) if k.free_symbols else sp.nan
        return _value_at(self.formula, k) if value is sp.nan else value

    def _has_mass(self, k: sp.Expr) -> bool:
        if (value := self._value(k)) is sp.nan or (side := sign(value)) < 0:
            fault = "has no real value" if value is sp.nan else "is negative"
            raise ConditionError(f"the mass function {fault} at {to_text(k)}")
        return side > 0

    def _stretches(self) -> list[tuple[Run, sp.Expr]]:
        """Open intervals that cover the support but for their ends, each with one sign and one formula."""
        found, whole = [], in_gammas(self.formula)
        for low, high, formula in smooth_parts(whole, X, self.low, self.high):
            with between(X, low, high):
                bases = (each.base for each in formula.atoms(sp.Pow) if each.exp.has(X))
                if formula.has(sp.nan, sp.zoo) or not all(known(base, POSITIVE) for base in bases):
                    decline("it has no real value between the whole numbers")
                runs = (
                    [Run(low, high, int(formula != 0))] if formula == 0 or known(formula, POSITIVE) else None
                )
            require_real(formula, low, high, "the mass function", doubts := Doubts())
            if doubts.signs:
                decline("it is not known to be real")
            runs = runs or [
                Run(*cell, run.sign)
                for run in sign_runs(formula, X, low, high)
                for cell in between_zeros(formula, X, run.low, run.high)
            ]
            found += [(Run(safe.release(run.low), safe.release(run.high), run.sign), formula) for run in runs]
        return found

    def _places(self) -> tuple[list[sp.Expr], list[Part]]:
        """Whole numbers that stand alone; and the first and last of each lattice, with its formula."""
        count = gap(self.low, self.high) + 1
        is_listable = count.is_Integer and count <= MOST_ATOMS
        is_short = is_listable and count <= MOST_WRITTEN_OUT
        stretches = None if is_short else attempt(self._stretches) if is_listable else self._stretches()
        if stretches is None:
            return [self.low + place for place in range(count)], []
        wholes = self.low, self.high
        ranges: list[Part] = []
        edges = dict.fromkeys(end for run, _ in stretches for end in run[:2] if not end.is_infinite)
        cuts = [end for end in edges if is_zero(end - floor(end, wholes))]
        alone = list(cuts)
        for (left, right, side), formula in reversed(stretches):
            first = (left if left in cuts else floor(left)) + 1
            last = (right if right in cuts else -floor(-right)) - 1
            if side < 0 and is_at_most(first, last):
                raise ConditionError(
                    f"the mass function is negative at {to_text(last if first.is_infinite else first)}"
                )
            edge = [k for k in (left, right) if side > 0 and k in alone and self._has_mass(k)]
            joined = [k for k in edge if _agree(_value_at(formula, k), self._value(k))]
            first, last = left if left in joined else first, right if right in joined else last
            if side > 0 and is_at_most(first, last):
                alone = [
                    k for k in alone if k not in joined and not any(known_equal(k, each) for each in joined)
                ]
                ranges.insert(0, (first, last, formula))
        return in_order(alone), ranges

    @remembered
    def _unscaled(self, is_checked: bool) -> tuple[Parts, sp.Expr]:
        """The masses as they were typed, and their sum."""
        alone, ranges = self._places()
        atoms = tuple((k, self._value(k)) for k in alone if self._has_mass(k))
        for first, last, formula in ranges:
            with between(X, first, last):
                endless = (end for end in ends(X, first, last) if end.end.is_infinite)
                if any(attempt(end.converges, formula, sp.S.One) is False for end in endless):
                    raise ConditionError("the masses do not add up to 1: their sum is infinite")
        total = sp.S.One if is_checked and not self.normalize and len(ranges) == 1 and not atoms else None
        with unrecorded():
            runs = tuple(
                Lattice.of(safe.replace(formula, {X: K}), *span, total=total) for *span, formula in ranges
            )
        if not atoms and not runs:
            raise ConditionError("the mass function is 0 everywhere")
        total = sp.Add(*(mass for _, mass in atoms), *(run.total for run in runs))
        assume(total := total if total.has(sp.Sum) else tidy(total), POSITIVE)
        return Parts(atoms, runs), total

    @remembered
    def parts(self) -> Parts:
        parts, total = self._unscaled(True)
        return Parts.mixed([(1 / safe.hold_awkward(total), parts)]) if self.normalize else parts

    def check(self, doubts: Doubts) -> None:
        """Raise `ConditionError` if this is no law in the current case."""
        _, total = self._unscaled(False)
        if not self.normalize:
            remedy = "the masses do not add up to 1: their sum is {}; pass normalize=True to divide by it"
            require_equal(total, sp.S.One, remedy, doubts)

    def rebuilt(self, values: Values) -> "TypedMasses":
        formula, low, high = substituted((self.formula, self.low, self.high), values)
        return replace(self, formula=formula, low=low, high=high, conditions=())

    def __repr__(self) -> str:
        support = f"support=({to_text(self.low)}, {to_text(self.high)})"
        options = [
            *shown(self.formula, self.free_symbols, "k"),
            support,
            *["normalize=True"] * self.normalize,
        ]
        return f"from_pmf({', '.join(options)})"


def _value_at(formula: sp.Expr, k: sp.Expr) -> sp.Expr:
    """NaN where it has no real value."""
    try:
        value = resolve(formula, {X: k})
    except Singular:
        return sp.nan
    return sp.nan if value.has(sp.I, sp.zoo, sp.oo, -sp.oo) else value


def _agree(first: sp.Expr, second: sp.Expr) -> bool:
    return first is not sp.nan and tidy(safe.release(in_gammas(first / second))) == 1


def _read_support(support: object) -> tuple[sp.Expr, sp.Expr, Conditions]:
    if not isinstance(support, tuple | list | sp.Tuple) or len(support) != 2:
        raise ParameterError("support must be a pair (low, high), such as (0, sympy.oo)")
    (low, first), (high, second) = (
        read_argument(end, "an end of the support", infinite=True) for end in support
    )
    needs = [Condition(end, REAL, integer=True) for end in (low, high) if not end.is_infinite]
    needs.append(Condition(gap(low, high), NONNEGATIVE, reason="low ≤ high"))
    given = Facts().given(merged(first, second))
    if low == sp.oo or high == -sp.oo or not all(may_meet(need, given) for need in needs):
        raise ParameterError(
            f"the support needs whole numbers low ≤ high, not ({to_text(low)}, {to_text(high)})"
        )
    return low, high, merged(first, second, needs)


def from_pmf(expr: object, k: object, support: object, normalize: bool = False) -> Distribution:
    """The law with this mass at each whole number `k` of the support `(low, high)`, whose ends may be infinite.

    No mass may be negative, and they must add up to 1 unless `normalize` is set. What that asks of the symbols
    becomes the law's conditions.

    >>> k = sp.Symbol("k")
    >>> from_pmf(1 / k**2, k, support=(1, sp.oo), normalize=True).pdf(2).expr
    3/(2*pi**2)
    """
    formula, own, presumed = read_function(expr, k, "the mass function")
    low, high, inherited = _read_support(support)
    if any(is_named_by(symbol, k) for symbol in low.free_symbols | high.free_symbols):
        raise ParameterError(f"the support must not depend on the variable {k}")
    law = TypedMasses(formula, low, high, merged(own, inherited), bool(normalize))

    def check(doubts: Doubts) -> None:
        law.check(doubts)
        presumed.require_on(law)

    return replace(law, conditions=valid_where(check, law.conditions))
