"""What lets a result without symbols act as a Python number, with every digit right."""

import decimal
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import mpmath
import sympy as sp
from mpmath import libmp

from rocsym.errors import ParameterError, PrecisionError

_DIGITS_OF_A_FLOAT = 15
_GUARD_DIGITS = 14  # as for `evalf`, a value this near to a tie may round either way
_NUMERIC_FORMAT = re.compile(r"(?:\.(?P<precision>\d+))?(?P<kind>[eEfFgGn%])?$")


class NumberLike:
    """Truth, `format`, `round`, `int`, NumPy's arrays and mpmath's numbers, on top of `evalf`."""

    if TYPE_CHECKING:

        @property
        def expr(self) -> sp.Expr: ...

        @property
        def free_symbols(self) -> set[sp.Symbol]: ...

        def evalf(self, digits: int = 15) -> sp.Expr: ...

        def __float__(self) -> float: ...

        def __lt__(self, other: object) -> Any: ...

    def __bool__(self) -> bool:
        return bool(self.free_symbols) or not self.evalf(2).is_zero

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        if self.free_symbols and dtype in (None, object):
            holder = np.empty((), dtype=object)
            holder[()] = self
            return holder
        return np.array(float(self), dtype=dtype)

    def _mpmath_(self, prec: int, rounding: str) -> Any:
        """The value to so many bits, which is how mpmath takes any foreign number."""
        if self.expr.is_Rational:
            bits = libmp.from_rational(self.expr.p, self.expr.q, prec, rounding)
        else:
            bits = self.evalf(libmp.prec_to_dps(prec) + _GUARD_DIGITS)._as_mpf_val(2 * prec + 53)
        return mpmath.mp.make_mpf(libmp.mpf_pos(bits, prec, rounding))

    def _decimal(self, digits: int) -> Decimal:
        number = self.evalf(digits)
        try:
            return Decimal(float(number) if number.is_infinite else str(number))
        except decimal.InvalidOperation:
            raise PrecisionError("the value is too large or too small to be rounded; use evalf") from None

    def _to_places(self, places: int) -> Decimal:
        """The value to so many decimal places, and some more."""
        return self._decimal(max(self._decimal(2).adjusted() + 1 + places, 1) + _GUARD_DIGITS)

    def __format__(self, spec: str) -> str:
        found = _NUMERIC_FORMAT.search(spec)
        if found is None or not found[0] or (self.free_symbols and not found["kind"]):
            return format(int(self) if spec.endswith("d") and self.expr.is_Integer else str(self), spec)
        if "_" in spec[1:] or spec.startswith("_."):  # a `Decimal` groups by commas alone
            return format(self, ",".join(spec.rsplit("_", 1))).replace(",", "_")
        precision, kind = int(found["precision"] or 6), (found["kind"] or "g").lower()
        if kind in "f%":
            value = self._to_places(precision + 2)
            return format(value if value.is_finite() else float(value), spec)
        value = self._decimal(max(precision + (kind == "e"), 1))
        return format(_as_float(value) or value if value else 0.0, spec)

    def __round__(self, places: int | None = None) -> Any:
        """An int, or with `places`, a float. It is a SymPy `Float` if a float cannot hold those digits."""
        if self.expr.is_infinite and places is not None:
            return float(self)
        rounded = round(self._fraction(places or 0), places)
        if places is None:
            return rounded
        digits = len(str(abs(rounded * Fraction(10) ** places)))
        with decimal.localcontext(prec=digits):
            value = Decimal(rounded.numerator) / rounded.denominator
        return _as_float(value) or sp.Float(str(value), digits) if value else 0.0

    def _fraction(self, places: int) -> Fraction:
        if self.expr.is_Rational:
            return Fraction(int(self.expr.p), int(self.expr.q))
        value = self._to_places(places)
        if not value.is_finite():
            raise ParameterError("an infinite result is no whole number")
        return Fraction(value) if value.adjusted() > -places - 3 else Fraction(0)

    def _whole(self, direction: Callable[[Fraction], int]) -> int:
        # Digits alone would take 1 - 10⁻¹⁰⁰ for 1.
        nearest = round(self._fraction(0))
        side = -1 if self < nearest else int(self > nearest)  # type: ignore[operator]
        return direction(nearest + Fraction(side, 4))

    def __floor__(self) -> int:
        return self._whole(math.floor)

    def __ceil__(self) -> int:
        return self._whole(math.ceil)

    def __trunc__(self) -> int:
        return self._whole(math.trunc)

    __int__ = __trunc__


def _as_float(value: Decimal) -> float | None:
    """The float that prints as this value, if there is one."""
    is_short = (
        len(value.normalize(decimal.Context(prec=decimal.MAX_PREC)).as_tuple().digits) <= _DIGITS_OF_A_FLOAT
    )
    return float(value) if value.is_infinite() or (is_short and abs(value.adjusted()) < 300) else None
