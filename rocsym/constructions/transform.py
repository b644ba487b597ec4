"""The law of a function of a marker.

An atom moves to the function's value, a stretch on which the function is constant becomes an atom, and the rest of a
density becomes an `Image`. A short lattice is taken atom by atom. On a long one the function must be monotone between
its kinks and jumps.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import Declined, ask, attempt, between, explore, known_equal, only_case, remembered
from rocsym.algebra.continuity import is_continuous, is_real
from rocsym.algebra.domains import requirements
from rocsym.algebra.facts import signs_of_product
from rocsym.algebra.substitution import Singular, Values, resolve
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import linear
from rocsym.calculus.monotone import Run, slope_of, trend_runs
from rocsym.calculus.smooth_parts import between_zeros, continuous_parts, smooth_parts
from rocsym.calculus.trends import is_monotone
from rocsym.calculus.trends import trend as trend_of
from rocsym.constructions.formulas import read_function, shown
from rocsym.constructions.image import Image
from rocsym.constructions.mixture import with_one_density
from rocsym.constructions.presumed import Presumed
from rocsym.constructions.recoding import RoundedDown, recorded
from rocsym.constructions.truncation import Branch, Range, of_data, require_one_marker
from rocsym.constructions.validity import Doubts, require_real, valid_where
from rocsym.distributions.affine import moved
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.lattice import K
from rocsym.distributions.parts import MappedLattice, Parts, gathered
from rocsym.distributions.sample import Listed
from rocsym.distributions.tallied import MOST_MADE_AT_ONCE
from rocsym.errors import ConditionError, DerivationError
from rocsym.ratios.stretches import Stretch, stretches_of
from rocsym.result.assembly import conditions_for
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import REAL, ZERO, Conditions, Signs, merged
from rocsym.symbolic.text import to_text

_SWITCHES = sp.Piecewise, sp.Min, sp.Max, sp.Abs, sp.floor, sp.ceiling


@dataclass(frozen=True, repr=False)
class Transformed(Distribution):
    """The law of `function`, an expression in `X`, under the law `original`."""

    original: Distribution
    function: sp.Expr
    conditions: Conditions
    has_density = property(lambda self: self.original.has_density)

    @remembered
    def parts(self) -> Parts:
        parts, function = self.original.parts(), self.function
        if not function.has(*_SWITCHES):
            return self._moved(parts, function)
        parts = parts.listed_if_short()
        found = [self._moved(Parts(parts.atoms), function)]
        cut = [(Parts(densities=(each,)), _on_density(function, each[1])) for each in parts.densities]
        if (lattices := replace(parts, atoms=(), densities=())) != Parts():
            cut.append((lattices, _on_atoms(function, lattices)))
        for each, branches in cut:
            found += [self._moved(span.of(each, self.conditions), formula) for span, formula in branches]
        return with_one_density(Parts.mixed((sp.S.One, each) for each in found), self.conditions)

    def _moved(self, parts: Parts, function: sp.Expr) -> Parts:
        if function == X or not function.has(X):
            return recorded(parts, function)
        if (line := linear(function, X)) and all(each.is_Rational for each in line):
            return moved(parts, line[1], line[0])
        parts = parts.listed_if_short()
        lattices = (*(each for run in parts.runs for each in MappedLattice.of(run)), *parts.mapped)
        atoms = gathered((_real_value(function, value), mass) for value, mass in parts.atoms)
        densities = [
            (weight, TransformedDensity(law, function, self.conditions)) for weight, law in parts.densities
        ]
        return Parts(atoms, (), tuple(densities), tuple(self._mapped(each, function) for each in lattices))

    def _mapped(self, lattice: MappedLattice, function: sp.Expr) -> MappedLattice:
        first = lattice.value(lattice.run.low)
        _real_value(function, first)
        low, high = (first, lattice.limit)[:: lattice.trend]
        if not (trend := _trend(function, low, high)):
            # A constant is left out by a condition, as it is for a density. Any other function is past the rules.
            raise (DerivationError if trend is None else ConditionError)(
                f"{self.original} has too many values to list, so the function must be smooth and rise or fall on them"
            )
        if lattice.reaches_limit:
            limit = _real_value(function, lattice.limit)
        else:
            with between(X, low, high):
                limit = Approach(X, lattice.limit, -lattice.trend).limit(function)
        return replace(
            lattice,
            value=lambda k: _value(function, lattice.value(k)),
            trend=trend * lattice.trend,
            limit=limit,
        )

    def trend_in(self, x: sp.Symbol) -> Signs:
        """A monotone function carries the marker's trend along, and adds its own."""
        found, law = REAL, self.original
        if x in self.free_symbols and not (law.has_atoms and self.function.has(*_SWITCHES)):
            inner, pieces = law.trend_in(x), law.pieces() if isinstance(law, Continuous) else []
            with between(X, *((pieces[0].low, pieces[-1].high) if pieces else law.hull.args[:2])):
                if is_continuous(self.function, X):
                    outer, own = (trend_of(self.function, each) for each in (X, x))
                    found = ZERO | own | signs_of_product([outer, inner])
        return found if is_monotone(found) else super().trend_in(x)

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

    def draws(self, drawing: Drawing) -> Array:
        # Rounding may carry an atom over a jump, and ln X is lost where X underflows.
        if not (self.original.free_symbols or drawing.tells_apart(self.original)):
            return super().draws(drawing)
        return drawing.knowing(X, drawing.inside(self.original)).value(self.function)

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
        # A branch that is flat only at special values of the symbols, as a·x is, leaves those values out.
        if any(stretch.level.has(X) and not stretch.trend for stretch in self.stretches()):
            raise ConditionError(
                "the function is constant on a part of the support; write it there as a constant"
            )


def _transformed(law: Distribution, function: sp.Expr, conditions: Conditions) -> Transformed:
    has_atoms = not isinstance(law, Continuous) or _may_be_flat(
        function, law, merged(law.conditions, conditions)
    )
    return (Transformed if has_atoms else TransformedDensity)(law, function, conditions)


def _may_be_flat(function: sp.Expr, law: Continuous, conditions: Conditions) -> bool:
    if not function.has(*_SWITCHES):
        return not function.has(X)
    try:
        cases = explore(lambda: _on_density(function, law), conditions)
    except Declined:
        return False  # the check of the function says why
    return any(not formula.has(X) for case in cases for _, formula in case.value or ())


def _on_density(function: sp.Expr, law: Continuous) -> list[Branch]:
    """Each flat stretch is a branch, and so is all that lies between two of them."""
    parts = [each for piece in law.pieces() for each in smooth_parts(function, X, piece.low, piece.high)]
    branches = []
    for _, group in groupby(parts, lambda part: part[2].has(X) or (part[2],)):
        lows, highs, formulas = zip(*group, strict=True)
        formula = formulas[0] if len(set(formulas)) == 1 else function
        branches.append((Range(*map(safe.release, (lows[0], highs[-1]))), safe.release(formula)))
    return branches


def _on_atoms(function: sp.Expr, parts: Parts) -> list[Branch]:
    """The open ranges between kinks and jumps, and their ends, where the function may have any value."""
    low, high = (parts.locate(sp.S.Zero, upper)[0] for upper in (False, True))
    smooth = [tuple(map(safe.release, part)) for part in smooth_parts(function, X, low, high)]
    ends = dict.fromkeys(end for part in smooth for end in part[:2] if parts.mass(end) != 0)
    points = [(Range(end, end), _real_value(function, end)) for end in ends]
    return [*points, *((Range(left, right, False, False), formula) for left, right, formula in smooth)]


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
    >>> transform(rs.Exponential(1), sp.Min(x, 3), x).pdf(3).expr
    exp(-3)
    """
    law = require_one_marker(law, "transform")
    function, own, presumed = read_function(expr, x, "the function")
    steps = [each for each in function.atoms(sp.floor, sp.ceiling) if each.has(X)]
    if law.has_density and len(steps) == 1 and not function.xreplace({steps[0]: K}).has(X):
        # The function of a rounded value; ⌈y⌉ is -⌊-y⌋.
        side = 1 if isinstance(steps[0], sp.floor) else -1
        inner = _checked(law, side * steps[0].args[0], own, presumed)
        rounded = RoundedDown(law if side * steps[0].args[0] == X else inner, inner.conditions)
        outer = safe.replace(function, {steps[0]: side * X})
        return rounded if outer == X else _checked(rounded, outer, (), Presumed((), ()))
    return _checked(law, function, own, presumed)


def _checked(law: Distribution, function: sp.Expr, own: Conditions, presumed: Presumed) -> Distribution:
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
    if len(law.tally or ()) > MOST_MADE_AT_ONCE and function.has(*_SWITCHES):
        branches = only_case(lambda: attempt(_on_atoms, function, law.parts()))
        if recoded := of_data(law, branches or []):
            return recoded
    values, weights = zip(*law.weighted_values(), strict=True)
    (case,) = explore(lambda: [_real_value(function, value) for value in values], ())
    if case.error:
        raise case.error
    return law.of(case.value, weights)
