"""Functions of a law with atoms, where the values may be too many to list."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import Declined, ask, between, decline, explore, is_below, known_equal
from rocsym.algebra.continuity import is_continuous, is_real
from rocsym.algebra.domains import requirements
from rocsym.algebra.substitution import Singular, Values, resolve, substitute_conditions
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import trend_runs
from rocsym.constructions.formulas import shown
from rocsym.distributions.base import Law
from rocsym.distributions.lattice import Lattice, first_whole
from rocsym.distributions.parts import MOST_ATOMS, Atomic, K, Parts, compare, gathered, parts_of
from rocsym.distributions.sample import looked_up
from rocsym.errors import ConditionError, DerivationError, ParameterError
from rocsym.pairs.atoms import long_polygon, without_shared_map
from rocsym.paths.polygons.ranked import TurningPolygon
from rocsym.ratios.atoms.ranking import ranking
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.discrete import Sum
from rocsym.symbolic.text import to_text


class Labelled(NamedTuple):
    """A law of labels, and their values, which rise with them (trend 1) or fall, and never reach `bound`."""

    labels: Parts
    value: Callable[[sp.Expr], sp.Expr]
    trend: int
    bound: sp.Expr | None


class Relabelled(Atomic):
    """A function of a law without a density, monotone if that law has infinitely many values."""

    @abstractmethod
    def source(self) -> Parts: ...

    @abstractmethod
    def labelled(self) -> Labelled: ...

    def _is_endless(self) -> bool:
        return any(not run.has_at_most(MOST_ATOMS) for run in self.source().runs)

    @abstractmethod
    def _values(self) -> Callable[[sp.Expr], sp.Expr]: ...

    def parts(self) -> Parts:
        if self._is_endless():
            raise ParameterError(
                f"{self} has too many values that are not consecutive whole numbers, "
                "so it can be paired only with the same function of another law"
            )
        value = self._values()
        return Parts(gathered((value(label), mass) for label, mass in self.source().listed().atoms))

    def beyond(self, point: sp.Expr, upper: bool, closed: bool) -> sp.Expr:
        if not self._is_endless():
            return super().beyond(point, upper, closed)
        image, side = self.labelled(), 1 if upper else -1
        atoms = (
            mass
            for label, mass in image.labels.atoms
            if side * compare(image.value(label), point) >= 1 - closed
        )
        return sp.Add(*atoms, *(_run_beyond(run, image, point, side, closed) for run in image.labels.runs))

    def density_at(self, point: sp.Expr) -> sp.Expr:
        if not self._is_endless():
            return super().density_at(point)
        point = safe.release(point)
        return self.beyond(point, True, closed=True) - self.beyond(point, True, closed=False)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        if not self._is_endless():
            return super().quantile_at(p)
        image, p = self.labelled(), safe.release(p)
        rate, from_top = (sp.S.Zero, True) if known_equal(p, 1) else (p, False)
        label, _ = image.labels.locate(rate, from_top == (image.trend > 0), inward=known_equal(rate, 0))
        return image.value(label)

    @property
    def support(self) -> sp.Set:
        def values() -> sp.Set:
            image = self.labelled()
            runs = (
                sp.ImageSet(sp.Lambda(K, image.value(K)), sp.Range(run.low, run.high + 1))
                for run in image.labels.runs
            )
            return sp.Union(
                sp.FiniteSet(*(image.value(label) for label, _ in image.labels.atoms)), *runs, evaluate=False
            )

        if not any(case.value for case in explore(self._is_endless, self.conditions)):
            return super().support
        return sp.Union(*(case.value for case in explore(values, self.conditions) if case.value is not None))


def _run_beyond(run: Lattice, image: Labelled, point: sp.Expr, side: int, closed: bool) -> sp.Expr:
    is_later = side == image.trend
    if image.bound is not None and image.trend * compare(point, image.bound) >= 0:
        return sp.S.Zero if is_later else run.total
    if point.free_symbols or image.labels.free_symbols or image.value(run.low).free_symbols:
        sides = (image.value(K), point)[::side]
        counted = (run.mass(K), (sp.Ge if closed else sp.Gt)(*sides, evaluate=False))
        return Sum(sp.Piecewise(counted, (0, True), evaluate=False), (K, run.low, run.high))
    least = int(is_later != closed)
    if least and point == (sp.oo if image.trend > 0 else 0) and image.bound is None:
        return sp.S.Zero if is_later else run.total
    first = first_whole(
        lambda k: image.trend * compare(image.value(k), point) >= least, run.low, run.high + 1
    )
    return run.tail(first - 1, upper=is_later)


@dataclass(frozen=True, repr=False)
class RatioOfAtoms(Relabelled):
    """The law of f₁/f₀ at a control, or at a case."""

    controls: Law
    cases: Law
    of_cases: bool

    @property
    def conditions(self) -> Conditions:  # type: ignore[override]
        return merged(self.controls.conditions, self.cases.conditions)

    def _pair(self) -> tuple[Parts, Parts]:
        first, second, _, _ = without_shared_map(self.controls, self.cases)
        return parts_of(first), parts_of(second)

    def beyond(self, point: sp.Expr, upper: bool, closed: bool) -> sp.Expr:
        if not (path := long_polygon(*self._pair())):
            return super().beyond(point, upper, closed)
        if point.free_symbols:
            return looked_up("tail of the ratio", _tail, (self, upper, closed), point)
        above = sp.S.One if is_below(point, sp.S.Zero) else path.above(point, closed == upper)[self.of_cases]
        return above if upper else 1 - above

    def density_at(self, point: sp.Expr) -> sp.Expr:
        if not long_polygon(*self._pair()):
            return super().density_at(point)
        return self.beyond(safe.release(point), True, closed=True) - self.beyond(
            safe.release(point), True, False
        )

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        path = long_polygon(*self._pair())
        return (
            path.quantile(safe.release(p), self.of_cases)
            if isinstance(path, TurningPolygon)
            else super().quantile_at(p)
        )

    def labelled(self) -> Labelled:
        ranked = ranking(*self._pair())
        ends = [run.high for law in ranked.laws for run in law.runs]
        bound = None if len(set(ends)) > 1 else ranked.ratio_at(sp.oo) if ends else None
        return Labelled(ranked.laws[self.of_cases], ranked.ratio_at, ranked.trend, bound)

    def source(self) -> Parts:
        return self.labelled().labels

    def _values(self) -> Callable[[sp.Expr], sp.Expr]:
        return self.labelled().value

    def substituted(self, values: Values) -> "RatioOfAtoms":
        return RatioOfAtoms(self.controls.substituted(values), self.cases.substituted(values), self.of_cases)

    def __repr__(self) -> str:
        return f"likelihood_ratio({self.controls}, {self.cases}).{'cases' if self.of_cases else 'controls'}"


def _tail(law: Atomic, upper: bool, closed: bool, point: sp.Expr) -> sp.Expr:
    return law.beyond(point, upper, closed)


def value_of(function: sp.Expr, point: sp.Expr) -> sp.Expr:
    try:
        value = safe.release(resolve(function, {X: safe.hold_awkward(point)}))
    except Singular:
        value = sp.nan
    if value.has(sp.nan, sp.zoo, sp.I) or value.is_extended_real is False:
        raise ConditionError(f"the function has no real value at {to_text(point)}, where the law has mass")
    return value


def _require_real(function: sp.Expr, point: sp.Expr) -> None:
    """Keep the symbols to the values at which the function is real at this point."""
    for options in requirements(value_of(function, point)):
        if not any(ask(each.expr, each.signs) for each in options if not each.integer):
            raise ConditionError(
                f"the function has no real value at {to_text(point)}, where the law has mass"
            )


@dataclass(frozen=True, repr=False)
class MappedAtoms(Relabelled):
    """The law of a function of `X`."""

    original: Atomic
    function: sp.Expr
    conditions: Conditions

    def source(self) -> Parts:
        return self.original.parts()

    def _values(self) -> Callable[[sp.Expr], sp.Expr]:
        return lambda label: value_of(self.function, label)

    def _is_endless(self) -> bool:
        return not (self.function - X).is_Integer and super()._is_endless()

    def parts(self) -> Parts:
        if not (shift := self.function - X).is_Integer:
            return super().parts()
        parts = self.source()
        runs = tuple(replace(run, shift=run.shift + shift) for run in parts.runs)
        return Parts(tuple((value + shift, mass) for value, mass in parts.atoms), runs)

    def _trend(self) -> int:
        low = self.source().locate(sp.S.Zero, upper=False)[0]
        _require_real(self.function, low)
        try:
            with between(X, low, sp.oo):
                is_smooth = is_continuous(self.function, X) and not self.function.has(sp.Abs, sp.Min, sp.Max)
                is_smooth = is_smooth and is_real(self.function, X)
            runs = trend_runs(self.function, X, low, sp.oo) if is_smooth else decline()
        except Declined:
            runs = []
        if len(runs) != 1 or not runs[0].sign:
            # A constant is left out by a condition, as it is for a density. Any other function is past the rules.
            raise (ConditionError if len(runs) == 1 else DerivationError)(
                f"{self.original} has too many values to list, so the function must be smooth and rise or fall on them"
            )
        return runs[0].sign

    def labelled(self) -> Labelled:
        trend, value = self._trend(), self._values()
        with between(X, self.source().locate(sp.S.Zero, upper=False)[0], sp.oo):
            bound = Approach(X, sp.oo, -1).limit(self.function)
        return Labelled(self.source(), lambda label: bound if label == sp.oo else value(label), trend, bound)

    def check(self) -> object:
        if self._is_endless():
            return self.labelled()
        if self.function.free_symbols - {X} or self.original.free_symbols:
            for label, _ in () if (self.function - X).is_Integer else self.source().listed().atoms:
                _require_real(self.function, label)
        return self.parts()

    def as_image(self) -> tuple[Atomic, sp.Expr, int]:
        return (self.original, self.function, self._trend()) if self._is_endless() else super().as_image()

    def substituted(self, values: Values) -> "MappedAtoms":
        own = {symbol: value for symbol, value in values.items() if symbol in self.free_symbols}
        conditions = substitute_conditions(self.conditions, own)
        return MappedAtoms(self.original.substituted(values), substituted(self.function, values), conditions)

    def __repr__(self) -> str:
        return f"transform({self.original}, {shown(self.function, self.free_symbols)[0]})"
