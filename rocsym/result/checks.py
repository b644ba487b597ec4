"""Second opinions by number, for results that have no defining integral to be checked against."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import sympy as sp

from rocsym.algebra.substitution import Values, put
from rocsym.errors import ConditionError

FormulaAt = Callable[[Values], Any]
"""The result that is being checked, at the point of the check and at any further values."""

_STEP = sp.Rational(1, 10**5)
_DIGITS = 11


class CheckedBy(StrEnum):
    """A second way to a value, each with the word that a table has for it."""

    DEFINITION = "the defining integral or sum, evaluated numerically"
    TAILS = "the two laws' own tails at a threshold"
    SEARCH = "a numerical search along the curve"
    GAIN = "the greatest gain that a search finds, beside the gain at the formula's threshold"
    DIFFERENCES = "central differences"
    NEARBY = "the function itself, close to the limit"
    EQUATION = "the left side of the equation at the solution, beside its right side"

    @property
    def word(self) -> str:
        return self.name.lower()


class Compared(NamedTuple):
    """Two results or numbers that should agree, and the values that the check itself chose."""

    formula: Any
    other: Any
    chosen: Values = {}  # noqa: RUF012


@dataclass(frozen=True)
class Check:
    """`compare(formula_at, point, *args)` finds a value in another way."""

    method: CheckedBy
    compare: Callable[..., Compared]
    args: tuple[Any, ...]
    pending: tuple[Values, ...] = ()

    def substituted(self, values: Values) -> "Check":
        return replace(self, pending=(values, *self.pending))

    def at(self, formula_at: FormulaAt, point: Values) -> Compared:
        for values in self.pending:
            point = {**point, **{symbol: put(value, point) for symbol, value in values.items()}}
        return self.compare(formula_at, point, *self.args)


def by_differences(
    formula_at: FormulaAt, point: Values, source: Any, order: tuple[sp.Symbol, ...]
) -> Compared:
    """A central difference for each symbol of a derivative."""

    def slope(there: Values, symbols: tuple[sp.Symbol, ...]) -> sp.Expr:
        if not symbols:
            return source.substituted(there).evalf(_DIGITS + 5 * len(order))
        x = symbols[0]
        step = _STEP * (abs(there[x]) or 1)
        above, below = (slope({**there, x: there[x] + side * step}, symbols[1:]) for side in (1, -1))
        return (above - below) / (2 * step)

    return Compared(formula_at({}), slope(point, order))


def nearby(formula_at: FormulaAt, point: Values, source: Any, x: sp.Symbol, *places: sp.Expr) -> Compared:
    """For a limit or a series: the source itself, at the first of these places close by that its conditions allow."""
    near = {x: put(places[0], point)}
    try:
        return Compared(formula_at(near), source.substituted({**point, **near}), near)
    except ConditionError:
        if len(places) == 1:
            raise
        return nearby(formula_at, point, source, x, *places[1:])


def put_back(formula_at: FormulaAt, point: Values, source: Any, x: sp.Symbol, target: Any) -> Compared:
    """For a solution: the target, against the source at that solution."""
    solution = formula_at({}).evalf(2 * _DIGITS)
    there = {**point, x: sp.Rational(str(solution))}
    return Compared(target.substituted(there), source.substituted(there), {x: solution})
