"""The exact value of a result at exactly the given doubles."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.substitution import substitute_conditions
from rocsym.errors import ConditionError, ParameterError, PrecisionError, RocsymError
from rocsym.numeric.work import Work
from rocsym.result import Result
from rocsym.result.sweeps import Sweep
from rocsym.symbolic.inputs import exact as read_exactly
from rocsym.symbolic.names import split_name
from rocsym.verification.cases import Case, Precision

Point = Mapping[str, float]
DIGITS = 20
GIVEN = "given"  # the region of the points that a user chose
_ROUNDINGS = 8  # sound code may act as if each input were off by this many units of roundoff
_FAR_SHORT = 1e-6
_FEW = 2  # gross errors at ordinary points
_MUCH_SMALLER = 2.0**-40
_WORK = 500_000  # evaluations of integrands for a default grid: about three seconds


class Oracle:
    """Evaluates one result, until a deadline on the clock `time.monotonic`. An integral gets `rtol`/1000."""

    def __init__(self, result: Result, precision: Precision, deadline: float, rtol: float = 0) -> None:
        self.result, self.precision, self.deadline, self.rtol = result, precision, deadline, rtol
        self.digits = 3 - round(math.log10(rtol)) if rtol > 1e-17 and result.form == "integral" else DIGITS
        self.symbols = sorted(result.symbols, key=str)
        self._sweep, self._gross_errors, self._start = Sweep(result), 0, Work.total
        series = result.expr.atoms(sp.hyper, sp.meijerg)
        self.is_costly = result.form != "closed" or any(len(each.ap) + len(each.bq) > 3 for each in series)

    @property
    def load(self) -> float:
        """The counted work so far, as a share of what a default grid may take."""
        return (Work.total - self._start) / _WORK

    def exact(self, point: Mapping[str, float | sp.Expr], digits: int | None = None) -> sp.Expr:
        """Raises `ConditionError` outside the conditions, and `PrecisionError` if there is no value."""
        digits = digits or self.digits
        values = {symbol: _exactly(point[symbol.name]) for symbol in self.symbols}
        substitute_conditions(self.result.conditions, values)
        if time.monotonic() > self.deadline:
            raise PrecisionError("the time ran out; raise timeout")
        try:
            if at := self._sweep.point(values, partial(numeric.evaluate, digits=digits)):
                return numeric.evaluate(at, digits).number
            return self.result.substituted(values).evalf(digits)
        except RocsymError as error:
            raise PrecisionError(str(error)) from None

    def value(self, point: Mapping[str, float | sp.Expr], digits: int | None = None) -> float | None:
        with suppress(ConditionError, PrecisionError):
            return float(self.exact(point, digits))
        return None

    def stored(self, point: Point) -> float:
        """The value as a number of the precision, or NaN if it has none, overflows or underflows."""
        with suppress(ConditionError, PrecisionError):
            value = self.precision.rounded(float(exact := self.exact(point)))
            if exact == 0 or exact.is_infinite or self.precision.smallest <= abs(value) < math.inf:
                return value
        return math.nan

    def case(self, point: Point, region: str, is_ordinary: bool) -> Case:
        """Raises `ConditionError` outside the conditions."""
        try:
            exact = self.exact(point)
        except PrecisionError as error:
            return Case(point, region, is_ordinary, None, str(error))
        leeway = partial(self._leeway, point, exact, is_ordinary)
        return Case(point, region, is_ordinary, float(exact), as_text(exact), leeway)

    def _leeway(self, point: Point, exact: sp.Expr, is_ordinary: bool, error: float) -> float:
        """The problem's own conditioning: how far the value moves when each input moves by rounding errors.

        Of the two sides the calmer counts, so that a jump at a boundary excuses nothing. Nor does a jump
        on both sides, as a mass has: it stays when the move shrinks. The result is 0 if one probe shows
        that it falls far short of `error`.
        """
        is_settled = self._gross_errors > _FEW or (is_ordinary and exact != 0 and self.load > 1 / 3)
        if is_settled and error > _FAR_SHORT * abs(exact):
            return 0.0  # the verdict is settled, and each probe costs another exact value
        step = _ROUNDINGS * self.precision.epsilon
        patient = Oracle(self.result, self.precision, math.inf, self.rtol)
        names = sorted({symbol.name for symbol in self.result.free_symbols})
        names = [name for name in names if point[name] and not isinstance(point[name], int)]

        def change(shifts: Mapping[str, float]) -> float:
            moved = {
                name: _exactly(point[name]) * (1 + _exactly(shift * step)) for name, shift in shifts.items()
            }
            with suppress(ConditionError, PrecisionError):
                return abs(float(patient.exact({**point, **moved}) - exact))
            return math.inf

        together = {name: math.cos(index + 1) for index, name in enumerate(names)}
        if not exact.is_finite or (error and change(together) < _FAR_SHORT * error):
            self._gross_errors += is_ordinary and exact.is_finite
            return 0.0
        total = 0.0
        for name in names:
            if (calmer := change({name: 1})) > _ROUNDINGS * step * abs(float(exact)):
                calmer = min(calmer, change({name: -1}))
            if calmer > _FAR_SHORT * abs(float(exact)) and change({name: _MUCH_SMALLER}) > calmer / 2:
                continue
            total += calmer if math.isfinite(calmer) else 0.0
        return total


class Reference(NamedTuple):
    """The cases for one formula, and what is needed to judge values against them."""

    oracle: Oracle
    cases: list[Case]
    typical: float
    spare: int
    shortfall: str


def in_symbols_of(result: Result, given: object, name: str, *others: sp.Symbol) -> sp.Expr:
    """An expression in the result's own symbols, which it means by their names: `mu0` is `mu_0` and `μ₀`."""
    expr = read_exactly(given, name, infinite=True)
    own = {key: each for each in result.symbols for key in (split_name(each.name) or each.name, each.name)}
    meant = {x: own.get(x.name, own.get(split_name(x.name) or "")) for x in expr.free_symbols - {*others}}
    if unknown := sorted(each.name for each, symbol in meant.items() if symbol is None):
        names = ", ".join(sorted(map(str, result.symbols))) or "none"
        raise ParameterError(f"{name} has {', '.join(unknown)}, but the result's symbols are: {names}")
    return safe.release(safe.replace(expr, meant))


def as_text(exact: sp.Expr) -> str:
    """As most languages read it. What is beyond the range of doubles is 0 or infinite."""
    value = float(exact)
    return str(exact) if 0 < abs(value) < math.inf else "0" if value == 0 else "-Inf" if value < 0 else "Inf"


def _exactly(value: float | sp.Expr) -> sp.Expr:
    return value if isinstance(value, sp.Expr) else sp.Rational(*value.as_integer_ratio())
