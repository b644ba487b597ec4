"""The law of a function of a marker.

An atom moves to the function's value, and a density becomes an `Image`. A lattice is shifted if the function adds a
whole number, and is taken atom by atom if it is short. On a long one the function must be monotone.
"""

from dataclasses import dataclass, replace
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import ask, attempt, between, explore, known_equal, remembered
from rocsym.algebra.continuity import is_continuous, is_real
from rocsym.algebra.domains import requirements
from rocsym.algebra.substitution import Singular, Values, resolve
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run, slope_of, trend_runs
from rocsym.calculus.smooth_parts import between_zeros, continuous_parts, smooth_parts
from rocsym.constructions.formulas import read_function, shown
from rocsym.constructions.image import Image
from rocsym.constructions.presumed import Presumed
from rocsym.constructions.validity import Doubts, require_real, valid_where
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.parts import MappedLattice, Parts, gathered
from rocsym.distributions.sample import Listed
from rocsym.errors import ConditionError, DerivationError, ParameterError
from rocsym.pairs import require_law
from rocsym.ratios.stretches import Stretch, stretches_of
from rocsym.result.assembly import conditions_for
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.text import to_text


@dataclass(frozen=True, repr=False)
class Transformed(Distribution):
    """The law of `function`, an expression in `X`, under the law `original`."""

    original: Distribution
    function: sp.Expr
    conditions: Conditions

    @property
    def has_density(self) -> bool:
        return self.original.has_density

    @remembered
    def parts(self) -> Parts:
        function, shift, parts = self.function, self.function - X, self.original.parts()
        parts = parts if shift.is_Integer else parts.listed_if_short()
        shifted = tuple(replace(run, shift=run.shift + shift) for run in parts.runs if shift.is_Integer)
        lattices = (*(MappedLattice(run) for run in parts.runs if not shifted), *parts.mapped)
        atoms = gathered((_real_value(function, value), mass) for value, mass in parts.atoms)
        densities = [
            (weight, TransformedDensity(law, function, self.conditions)) for weight, law in parts.densities
        ]
        return Parts(atoms, shifted, tuple(densities), tuple(map(self._mapped, lattices)))

    def _mapped(self, lattice: MappedLattice) -> MappedLattice:
        first = lattice.value(lattice.run.low)
        _real_value(self.function, first)
        low, high = (first, lattice.limit)[:: lattice.trend]
        if not (trend := _trend(self.function, low, high)):
            # A constant is left out by a condition, as it is for a density. Any other function is past the rules.
            raise (DerivationError if trend is None else ConditionError)(
                f"{self.original} has too many values to list, so the function must be smooth and rise or fall on them"
            )
        if lattice.reaches_limit:
            limit = _real_value(self.function, lattice.limit)
        else:
            with between(X, low, high):
                limit = Approach(X, lattice.limit, -lattice.trend).limit(self.function)
        return replace(
            lattice,
            value=lambda k: _value(self.function, lattice.value(k)),
            trend=trend * lattice.trend,
            limit=limit,
        )

    def as_monotone_image(self) -> tuple[Distribution, sp.Expr, int]:
        if not self.has_density and self.parts().mapped:
            law, inner, _ = self.original.as_monotone_image()
            function, parts = safe.replace(self.function, {X: inner}), law.parts()
            if not parts.mapped and (
                trend := _trend(function, parts.locate(sp.S.Zero, upper=False)[0], sp.oo)
            ):
                return law, function, trend
        return super().as_monotone_image()

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        law, function, trend = self.as_monotone_image()
        if function == X or known_equal(p, 0) or known_equal(p, 1):
            return super().quantile_at(p)
        # The search among the counts needs no numbers for the symbols of the function.
        return _value(function, law.parts().locate(safe.release(p), upper=trend < 0, inward=False)[0])

    def rebuilt(self, values: Values) -> Distribution:
        return _transformed(self.original.substituted(values), substituted(self.function, values), ())

    def __repr__(self) -> str:
        return f"transform({self.original}, {shown(self.function, self.free_symbols)[0]})"


class TransformedDensity(Image, Transformed):
    original: Continuous

    @property
    def source(self) -> Continuous:
        return self.original

    def as_image(self) -> tuple[Continuous, sp.Expr]:
        return self.original, self.function

    def stretches(self) -> list[Stretch]:
        stretches = []
        for piece in self.original.pieces_with_tails():
            for low, high, formula in continuous_parts(self.function, X, piece.low, piece.high):
                runs = [
                    Run(left, right, run.sign)
                    for run in trend_runs(formula, X, low, high)
                    for left, right in between_zeros(slope_of(formula, X), X, run.low, run.high)
                ]
                stretches += stretches_of(formula, low, high, [piece], runs)
        return stretches

    def check(self, presumed: Presumed, doubts: Doubts) -> None:
        """Raise `ConditionError` if this is no density in the current case."""
        presumed.require_on(self.original)
        for piece in self.original.pieces():
            for low, high, formula in smooth_parts(self.function, X, piece.low, piece.high):
                require_real(formula, low, high, "the function", doubts)
        if not all(stretch.trend for stretch in self.stretches()):
            raise ConditionError(
                "the function is constant on a part of the support, so its value has no density"
            )


def _transformed(law: Distribution, function: sp.Expr, conditions: Conditions) -> Transformed:
    return (Transformed if law.has_atoms else TransformedDensity)(law, function, conditions)


def _trend(function: sp.Expr, low: sp.Expr, high: sp.Expr) -> int | None:
    """The sign of the slope, if the function is smooth and keeps to one."""
    with between(X, low, high):
        if function.has(sp.Abs, sp.Min, sp.Max) or not (is_continuous(function, X) and is_real(function, X)):
            return None
    runs = attempt(trend_runs, function, X, low, high) or []
    return runs[0].sign if len(runs) == 1 else None


def _value(function: sp.Expr, point: sp.Expr) -> sp.Expr:
    try:
        return safe.release(resolve(function, {X: safe.hold_awkward(point)}))
    except Singular:
        return sp.nan


def _real_value(function: sp.Expr, point: sp.Expr) -> sp.Expr:
    """The value at an atom. A case in which it is not real is left out."""
    value = _value(function, point)
    needs = requirements(value) if value.free_symbols else ()
    if (
        value.has(sp.nan, sp.zoo, sp.I)
        or value.is_extended_real is False
        or not all(
            any(ask(each.expr, each.signs) for each in options if not each.integer) for options in needs
        )
    ):
        raise ConditionError(f"the function has no real value at {to_text(point)}, where the law has mass")
    return value


def transform(law: Law, expr: object, x: object) -> Distribution:
    """The law of `expr`, a function of `x`, when `x` has the given law. The function need not be monotone.

    >>> import sympy as sp, rocsym as rs
    >>> x = sp.Symbol("x")
    >>> transform(rs.Uniform(-1, 1), x**2, x).cdf(0.25).expr
    1/2
    """
    if not isinstance(law := require_law(law, "the law"), Distribution):
        raise ParameterError(f"transform needs the law of one marker, not {law}")
    function, own, presumed = read_function(expr, x, "the function")
    image = _transformed(law, function, merged(law.conditions, own))
    conditions, found = image.conditions, [law] if isinstance(law, Continuous) else []
    if law.has_density and not found:
        conditions_for(lambda: found.extend(each for _, each in law.parts().densities), conditions)
    for density in dict.fromkeys(found):
        check = TransformedDensity(density, function, conditions).check
        conditions = valid_where(partial(check, presumed), conditions, settled=law.free_symbols)
    if law.has_atoms:
        conditions = conditions_for(lambda: presumed.require_on(law), conditions)
        if isinstance(law, Listed) and law.tally and not function.free_symbols - {X}:
            return _of_data(law, function)
        conditions = conditions_for(image.parts, conditions)
    return replace(image, conditions=conditions)


def _of_data(law: Listed, function: sp.Expr) -> Listed:
    """A sample stays a sample, with its weights."""
    values, weights = zip(*law.weighted_values(), strict=True)
    (case,) = explore(lambda: [_real_value(function, value) for value in values], ())
    if case.error:
        raise case.error
    return law.of(case.value, weights)
