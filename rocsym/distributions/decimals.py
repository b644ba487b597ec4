"""The shortest decimals of an array of doubles, which are those of `repr`, without making a string of each.

A double stands for all that is within half a step of it. Scaled to 17 digits, that interval is between 1 and 23 wide.
The shortest decimal is the multiple of 100 in it, or else the nearest multiple of 10, or else the nearest whole number.
"""

from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

_DIGITS = 17
_WIDEST_EXPONENT = 250
_DOUBT = 1e-9
"""Far more than the error of a scaled value, which is below 10⁻¹³."""
_SPLITTER = 2.0**27 + 1
_BLOCK = 2**14
"""So many rows at a time stay in the processor's cache."""


def shortest_decimals(column: Array) -> tuple[Array, Array]:
    """Whole numbers up to 10¹⁷, and the powers of ten that turn them into the finite doubles, none negative."""
    blocks = [_by_arithmetic(column[start : start + _BLOCK]) for start in range(0, len(column), _BLOCK)]
    digits, exponents, is_sure = map(np.concatenate, zip(*blocks, strict=True))
    doubtful, places = np.unique(column[~is_sure], return_inverse=True)
    if len(doubtful):
        digits[~is_sure], exponents[~is_sure] = np.array(list(map(_by_repr, doubtful.tolist())))[places].T
    return digits, exponents


def _by_repr(value: float) -> tuple[int, int]:
    decimal = Decimal(repr(value))
    exponent = decimal.adjusted() - _DIGITS + 1
    top, bottom = decimal.as_integer_ratio()
    return top * 10 ** max(-exponent, 0) // (bottom * 10 ** max(exponent, 0)), exponent


@cache
def _powers_of_ten() -> Array:
    """Each as a double, and the double that is left over."""
    exact = [Fraction(10) ** (_DIGITS - 1 - size) for size in range(-_WIDEST_EXPONENT, _WIDEST_EXPONENT + 1)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in exact]).T.copy()


def _halves(values: Array) -> tuple[Array, Array]:
    """Two parts of 26 bits, whose products are exact."""
    lifted = values * _SPLITTER
    high = lifted - (lifted - values)
    return high, values - high


def _by_arithmetic(column: Array) -> tuple[Array, Array, Array]:
    """The digits, the exponents, and where they are sure."""
    is_sure = (column > 10.0 ** (1 - _WIDEST_EXPONENT)) & (column < 10.0**_WIDEST_EXPONENT)
    values = np.where(is_sure, column, 1.0)
    sizes = np.floor(np.log10(values)).astype(np.int64)
    scale, scale_rest = (row[sizes + _WIDEST_EXPONENT] for row in _powers_of_ten())
    # Dekker's product: `rounded` is a whole number, and `rest` is what its rounding lost.
    (a, b), (c, d), rounded = _halves(values), _halves(scale), values * scale
    rest = (((a * c - rounded) + a * d + b * c) + b * d) + values * scale_rest
    whole = rounded.astype(np.int64)
    hundreds = whole // 100 * 100
    offset = (whole - hundreds) + rest
    reach = np.spacing(values) / 2 * scale
    # Below a power of two the step is half as long, and next to a power of ten the logarithm may be off.
    is_sure &= (np.frexp(values)[0] != 0.5) & (whole > 10 ** (_DIGITS - 1)) & (whole < 10**_DIGITS - 100)
    # Widened floats often lie exactly halfway, where both `repr` and `rint` take the even digit.
    is_exact = (scale_rest == 0) & (2 * rest == np.rint(2 * rest))
    chosen = offset
    for unit in (1, 10, 100):
        nearest = np.rint(offset / unit) * unit
        distance = abs(nearest - offset)
        is_inside = distance < reach
        is_sure &= abs(distance - reach) > _DOUBT
        is_sure &= is_exact | ~is_inside | (unit / 2 - distance > _DOUBT)
        chosen = np.where(is_inside, nearest, chosen)
    return hundreds + chosen.astype(np.int64), sizes - (_DIGITS - 1), is_sure
