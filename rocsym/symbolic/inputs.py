"""Turn what users pass into exact SymPy expressions."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction

import mpmath
import sympy as sp
from sympy.core.function import AppliedUndef

from rocsym.errors import ParameterError

MOST_DIGITS = 4000
_MOST_BITS = math.ceil(MOST_DIGITS * math.log2(10))
_DOUBLE_BITS = 53


def exact(value: object, name: str, *, infinite: bool = False) -> sp.Expr:
    """The value as an exact real expression. The float 0.1 means 1/10.

    Args:
        value: a number, a SymPy expression or a `Result`.
        name: what to call it in an error.
        infinite: whether ±∞ is allowed.

    >>> exact(0.1, "sd")
    1/10
    """
    expr = _convert(value, name)
    if expr.is_Rational and max(abs(expr.p), expr.q).bit_length() <= _MOST_BITS:
        return expr
    if expr.has(sp.nan, sp.zoo):
        raise ParameterError(f"{name} is NaN or undefined; give a number or a symbol")
    if expr in (sp.oo, -sp.oo):
        if infinite:
            return expr
        raise ParameterError(f"{name} is infinite; give a finite value")
    if expr.has(sp.I) or any(symbol.is_extended_real is False for symbol in expr.free_symbols):
        raise ParameterError(f"{name} must be real")
    if expr.has(sp.Derivative, sp.Limit, sp.Subs):
        raise ParameterError(
            f"{name} holds a derivative or a limit that is not worked out; call its doit() first"
        )
    if expr.has(AppliedUndef):
        raise ParameterError(f"{name} holds an undefined function; write its formula or use a symbol")
    if any(max(abs(number.p), number.q).bit_length() > _MOST_BITS for number in expr.atoms(sp.Rational)):
        raise _too_long(name)
    return expr


def refuse_rest(*exprs: sp.Expr) -> None:
    """The `Order` term of a series stands for no one function."""
    if any(expr.getO() is not None for expr in exprs):
        raise ParameterError("a series ends in an Order term, which has no value; call its removeO() first")


def variable(value: object, name: str) -> sp.Symbol:
    """The value, which must be a symbol."""
    if not isinstance(value, sp.Symbol):
        raise ParameterError(f"{name} must be a SymPy symbol, such as sympy.Symbol('x')")
    return value


def _too_long(name: str) -> ParameterError:
    return ParameterError(f"{name} has more than {MOST_DIGITS} digits, which is the limit for a number")


def _convert(value: object, name: str) -> sp.Expr:
    if hasattr(value, "_sympy_"):
        value = value._sympy_()
    if isinstance(value, sp.Expr) and not value.is_Matrix:
        floats = value.atoms(sp.Float)
        return value.xreplace({number: _from_sympy_float(number, name) for number in floats})
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return sp.Integer(int(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return _from_decimal(value, name)
    if isinstance(value, mpmath.mpf):
        return _convert(sp.Float(value, precision=max(value.bc, _DOUBLE_BITS)), name)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return _from_decimal(Decimal(repr(float(value))), name)
    if isinstance(value, str):
        raise ParameterError(f"{name} is the text {value[:40]!r}; give a number or a sympy.Symbol")
    raise ParameterError(f"{name} must be a real number or a SymPy expression, not a {type(value).__name__}")


def _from_decimal(value: Decimal, name: str) -> sp.Expr:
    if value.is_nan():
        return sp.nan
    if value.is_infinite():
        return sp.oo if value > 0 else -sp.oo
    if abs(value.adjusted()) > MOST_DIGITS:
        raise _too_long(name)
    return sp.Rational(*Fraction(value).as_integer_ratio())


def _from_sympy_float(value: sp.Float, name: str) -> sp.Expr:
    if abs(value._mpf_[2]) > 2 * _MOST_BITS:
        raise _too_long(name)
    is_double = value._prec <= _DOUBLE_BITS and 1e-300 < abs(value) < 1e300
    return _from_decimal(Decimal(repr(float(value)) if is_double else str(value)), name)
