"""Exact arguments, elementary functions of intervals, and the loop that raises the precision."""

from collections.abc import Callable
from fractions import Fraction
from threading import RLock
from typing import Any

import mpmath

Real = Any
Function = Callable[..., Real]


class _Intervals(mpmath.MPIntervalContext):
    def convert(self, x: Real) -> Real:
        if type(x) is Fraction:
            return super().convert(x.numerator) / x.denominator
        if type(x) is float and not mpmath.isinf(x):
            raise TypeError("a float would bring in a rounding error that is not counted")
        return x if type(x) is self.mpf else super().convert(x)


mp, iv, _lock = mpmath.MPContext(), _Intervals(), RLock()  # mpmath's own precision is never changed


class _Unsure(ArithmeticError):
    """More bits may settle it."""


def _exact(x: Any, may_be_infinite: bool = False) -> Real:
    """A float is taken at its binary value, and a string such as "0.1" or "1/3" as it is written."""
    near = mpmath.mpmathify(x)
    if mpmath.isinf(near) and may_be_infinite:
        return float(near)
    if mpmath.isinf(near):
        raise ValueError("the code has no limit for these infinite values; give finite ones")
    if mpmath.isnan(near) or mpmath.im(near) or abs(mpmath.mag(near or 1)) > 10**6:
        raise ValueError("an argument must be a real number, with a binary exponent below a million")
    ratio = mpmath.libmp.to_rational(near._mpf_) if hasattr(x, "_mpf_") else Fraction(x).as_integer_ratio()
    return Fraction(*map(int, ratio))


def _ends(x: Real) -> list[Real]:
    return [mp.make_mpf(end) for end in iv.convert(x)._mpi_]


def _evaluate(value: Function, most_bits: int) -> Real:
    """Work in interval arithmetic, with more and more bits, until the caller's digits are all known."""
    wanted = mpmath.mp.prec
    bits = wanted + 40
    while bits <= most_bits + 4 * wanted:
        with _lock:
            mp.prec = iv.prec = bits
            try:
                low, high = _ends(value())
                if low == high or high - low < mp.ldexp(min(abs(low), abs(high)), -wanted - 2):
                    return mpmath.mpf((low + high) / 2)
                doubt = "the value cannot be told from 0" if low <= 0 <= high else "too many of them cancel"
            except _Unsure as error:
                doubt = str(error)
        bits *= 2
    raise ArithmeticError(f"the digits were not found with {bits // 2} bits: {doubt}")


def _sign(x: Real) -> Fraction:
    low, high = _ends(x)
    if not (low > 0 or high < 0 or low == high):
        raise _Unsure("a number cannot be told from 0")
    return Fraction((low > 0) - (high < 0))


def _floor(x: Real) -> Fraction:
    if isinstance(x, Fraction):
        return Fraction(x // 1)
    low, high = map(mp.floor, _ends(x))
    if low != high:
        raise _Unsure("a number cannot be told from a whole number")
    return _exact(low)


def _max(*args: Real) -> Real:
    if all(isinstance(x, (int, Fraction)) for x in args):
        return Fraction(max(args))
    return iv.mpf([max(_ends(x)[side] for x in args) for side in (0, 1)])


def _min(*args: Real) -> Real:
    return -_max(*(-x for x in args))


def _rounded(x: Real) -> Real:
    return x * iv.make_mpf(((1 - mp.eps)._mpf_, (1 + mp.eps)._mpf_))


def _exp(x: Real) -> Real:
    low, high = _ends(x)
    if low == high == 0:
        return Fraction(1)
    far = mp.ldexp(1, 4 * mp.prec)  # mpmath would not come back from exp(exp(1e10))
    ends = [-mp.inf if low < -far else min(low, far), mp.inf if high > far else max(high, -far)]
    return _rounded(iv.exp(ends))


def _log(x: Real) -> Real:
    low, high = _ends(x)
    if low < 0:
        raise (ValueError if high < 0 else _Unsure)("a logarithm or a power has no real value")
    return _rounded(iv.ln(x))


def _power(x: Real, y: Real) -> Real:
    if isinstance(y, (int, Fraction)) and y.denominator == 1:
        if (
            isinstance(x, (int, Fraction))
            and abs(int(y)) * (x.numerator * x.denominator).bit_length() < 10**4
        ):
            return Fraction(x) ** int(y)
        return iv.convert(x) ** int(y)
    if _ends(x) == [0, 0] and _sign(y) > 0:
        return Fraction(0)
    return _exp(y * _log(x))


def _sqrt(x: Real) -> Real:
    return iv.sqrt(x) if _ends(x)[0] >= 0 else _exp(_log(x) / 2)


def _call(function: Function, *args: Real) -> Real:
    """An mpmath function of intervals. Its error is what another precision, and each other end, change."""
    ends = [_ends(x) for x in args]
    if not all(low == high or high - low < mp.ldexp(1 + abs(low), -20) for low, high in ends):
        raise _Unsure("the argument of a function has lost its digits")
    start = [low for low, _ in ends]
    moved = [[*start[:n], high, *start[n + 1 :]] for n, (low, high) in enumerate(ends) if low != high]
    spare = 20 + min(mp.prec, max(abs(mp.mag(x or 1)) for x in start))
    try:
        with mp.extraprec(spare):
            value = function(*start)
        with mp.extraprec(spare + 20):
            others = [function(*point) for point in moved or [start]]
    except (mp.NoConvergence, OverflowError, ValueError) as error:
        raise _Unsure(f"mpmath gave up on a function: {error}") from None
    if any(mp.im(each) or mp.isnan(each) for each in (value, *others)):
        raise _Unsure("a function has no real value")
    spread = 2 * sum(abs(other - value) for other in others if other != value)
    return _rounded(iv.mpf(mp.re(value))) + iv.mpf([-spread, spread])
