"""Read columns of data exactly, into NumPy arrays whose order and ties are those of the data.

An array of floats stands for their shortest decimals, which keep that order. What neither floats nor
64-bit integers can hold goes into an array of `Fraction`s, with floats for ±∞.
"""

import math
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from rocsym.distributions.decimals import shortest_decimals
from rocsym.distributions.limbs import Limbs
from rocsym.errors import ParameterError
from rocsym.symbolic.inputs import MOST_DIGITS, exact

Array = np.ndarray[Any, Any]

_WHOLE_IN_A_DOUBLE = 2**53
_DIGITS_THAT_SURVIVE = 15
_WIDEST_IN_LIMBS = 120
"""Over more orders of magnitude, most limbs would be 0, and Python's integers are quicker."""
_FIRST_TRIED = 100
_FLOATS = {float, np.float64, np.float32, np.float16}


def read_column(data: object, name: str) -> Array:
    """The entries by position, unchanged. There is at least one."""
    if isinstance(data, str | bytes | Mapping | Set) or not isinstance(data, Iterable):
        raise ParameterError(f"{name} must be a list, an array or a column, not a {type(data).__name__}")
    column = np.asarray(data) if hasattr(data, "__array__") else np.fromiter(data, dtype=object)
    if column.ndim != 1:
        raise ParameterError(f"{name} must be one column, not an array of shape {column.shape}")
    if not len(column):
        raise ParameterError(f"{name} is empty; give at least one value")
    if np.ma.is_masked(data):
        raise missing(name, int(np.ma.getmaskarray(np.asanyarray(data)).argmax()))
    if column.dtype.kind == "f" and np.isnan(column).any():
        raise missing(name, int(np.isnan(column).argmax()))
    return column


def missing(name: str, position: int) -> ParameterError:
    return ParameterError(f"{name}[{position}] is missing or NaN; drop that row or fill it in")


def is_missing(entry: object) -> bool:
    if isinstance(entry, Decimal):
        return entry.is_nan()
    # pandas' NA is not even equal or unequal to itself.
    return (
        entry is None
        or entry is sp.nan
        or not isinstance(same := entry == entry, bool | np.bool_)
        or not same
    )


def read_numbers(data: object, name: str) -> Array | list[sp.Expr]:
    """An exact array; or expressions, if some entry is not a fraction or ±∞."""
    column, declared = read_column(data, name), getattr(data, "dtype", None)
    if getattr(declared, "ordered", False) and not declared.categories.is_monotonic_increasing:  # type: ignore[union-attr]
        raise ParameterError(
            f"the order of the categories of {name} is not that of their values; pass .cat.codes"
        )
    if column.dtype == object:
        column = _narrowed(column)
    kind = column.dtype.kind
    if kind == "f":
        return read_column(column, name).astype(np.promote_types(column.dtype, float)) + 0.0  # -0.0 is 0
    if kind in "biu":
        return column.astype(float) if _fits_doubles(column) else column.copy()
    if kind != "O":
        raise ParameterError(f"{name} must hold real numbers, but {name}[0] is {column[0]!r}")
    entries = [_read_entry(entry, name, position) for position, entry in enumerate(column)]
    if any(isinstance(entry, sp.Expr) for entry in entries):
        return [as_expr(entry) for entry in entries]
    return np.fromiter(entries, dtype=object)


def _fits_doubles(column: Array) -> bool:
    return column.min() > -_WHOLE_IN_A_DOUBLE and column.max() < _WHOLE_IN_A_DOUBLE


def _narrowed(column: Array) -> Array:
    """Python's numbers as a machine array, where that loses nothing."""
    types = set(map(type, column))
    whole = {each for each in types if issubclass(each, int | np.integer | np.bool_)}
    if not types - whole <= _FLOATS:
        return column
    try:
        narrow = column.astype(np.int64 if types == whole else float)
    except OverflowError:
        return column
    return narrow if whole in (types, set()) or _fits_doubles(narrow) else column


def _read_entry(entry: Any, name: str, position: int) -> Any:
    if isinstance(entry, Fraction):
        return entry
    if isinstance(entry, int | np.integer | np.bool_):
        return Fraction(int(entry))
    if is_missing(entry):
        raise missing(name, position)
    if isinstance(entry, float | np.floating):
        return as_fraction(entry)
    if isinstance(entry, Decimal) and entry.is_finite() and abs(entry.adjusted()) <= MOST_DIGITS:
        return Fraction(entry)
    value = exact(entry, f"{name}[{position}]", infinite=True)
    return Fraction(value.p, value.q) if value.is_Rational else float(value) if value.is_infinite else value


def as_fraction(entry: Any) -> Any:
    """What an entry of an exact array stands for: a `Fraction`, or the float ±∞."""
    if not isinstance(entry, float | np.floating):
        return entry if isinstance(entry, Fraction) else Fraction(int(entry))
    if np.isinf(entry):
        return float(entry)
    return Fraction(Decimal(str(entry) if isinstance(entry, np.longdouble) else repr(float(entry))))


def as_expr(entry: Any) -> sp.Expr:
    return entry if isinstance(entry, sp.Expr) else sp.S(as_fraction(entry))


def as_fractions(column: Array) -> Array:
    return column if column.dtype == object else np.fromiter(map(as_fraction, column), dtype=object)


def read_weights(data: object, count: int, name: str = "weights") -> Array | list[sp.Expr]:
    """As many finite weights as there are values. Of an array, none is negative."""
    weights = read_numbers(data, name)
    if len(weights) != count:
        raise ParameterError(f"there are {count} values but {len(weights)} {name}")
    if isinstance(weights, np.ndarray) and (bad := (weights < 0) | (weights == math.inf)).any():
        position = int(bad.argmax())
        raise ParameterError(f"{name}[{position}] is {weights[position]}; it must be finite and not negative")
    return weights


def as_multiples(column: Array) -> tuple[Array | Limbs, int]:
    """Finite numbers that are not negative, as whole numbers over a common denominator."""
    if column.dtype.kind in "iu":
        return compact(column.astype(object)), 1
    if column.dtype == object:
        scale = 1
        for denominator in {entry.denominator for entry in column}:
            scale = math.lcm(scale, denominator)
            if scale.bit_length() * math.log10(2) > MOST_DIGITS:
                raise ParameterError(f"the common denominator of these numbers has over {MOST_DIGITS} digits")
        return compact(np.fromiter((n.numerator * (scale // n.denominator) for n in column), object)), scale
    largest = column.max()
    for places in range(_DIGITS_THAT_SURVIVE):
        if largest >= 10.0 ** (_DIGITS_THAT_SURVIVE - places):
            break
        if _has_places(column[:_FIRST_TRIED], places) and _has_places(column, places):
            return compact(np.rint(column * 10**places).astype(np.int64)), 10**places
    if column.dtype != float:
        return as_multiples(as_fractions(column))
    digits, exponents = shortest_decimals(column)
    places = max(-int(exponents[digits != 0].min()), 0)
    shifts = np.maximum(exponents + places, 0)
    if shifts[digits != 0].max() <= _WIDEST_IN_LIMBS:
        return Limbs.of_decimals(digits, np.where(digits != 0, shifts, 0)), 10**places
    powers = np.array([10**shift for shift in range(shifts.max() + 1)], object)
    return digits.astype(object) * powers[shifts], 10**places


def _has_places(column: Array, places: int) -> bool:
    return np.array_equal(np.rint(column * 10**places) / 10**places, column)


def compact(counts: Array, room: int = 1) -> Array:
    """Whole numbers as 64-bit integers if their sum times `room` surely fits, else as Python's."""
    return counts.astype(np.int64 if int(counts.max()) * len(counts) * room < 2**62 else object, copy=False)
