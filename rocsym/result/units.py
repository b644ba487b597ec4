"""Bits, nats and the other units of information, and when a result keeps one."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.substitution import Values
from rocsym.errors import ParameterError
from rocsym.symbolic.text import to_text

_NAMES = {sp.E: "nats", sp.Integer(2): "bits", sp.Integer(10): "hartleys"}


class Unit(str):
    """The name of the unit of a logarithm to some `base`.

    >>> Unit(sp.Integer(2)), Unit(sp.Symbol("b"))
    ('bits', 'units of base b')
    """

    base: sp.Expr

    def __new__(cls, base: sp.Expr) -> "Unit":
        unit = super().__new__(cls, _NAMES.get(base) or f"units of base {to_text(base)}")
        unit.base = base
        return unit

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.base,)


def unit_at(unit: str | None, values: Values) -> str | None:
    """The unit once the symbols of its base have values."""
    return Unit(safe.release(safe.replace(unit.base, values))) if isinstance(unit, Unit) else unit


def shared_unit(units: Sequence[str | None], action: str) -> str | None:
    """The one unit among these. A plain number is taken to be in it."""
    first, *others = sorted({unit for unit in units if unit}) or [None]  # type: ignore[list-item]
    if others:
        raise ParameterError(
            f"cannot {action} {first} and {others[0]}; give both measures the same base, as in base=2 or "
            "base=sympy.E, or multiply by the logarithm of the base to get nats, as in bits * sympy.log(2)"
        )
    return first


def unit_after(function: Callable[..., sp.Expr], operands: Sequence[Any]) -> str | None:
    """A unit survives sums and rational multiples. Any other operation drops it."""
    units = [each.unit for each in operands]
    if function in (operator.add, operator.sub, operator.neg, operator.pos, abs):
        return shared_unit(units, "subtract" if function is operator.sub else "add")
    is_factor = [each.unit is None and each.expr.is_Rational for each in operands]
    if function is operator.truediv:
        shared_unit(units, "divide")
        return units[0] if is_factor[1] else None
    return (units[0] or units[1]) if function is operator.mul and any(is_factor) else None
