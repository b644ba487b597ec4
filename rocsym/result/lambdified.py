"""What the functions from `sympy.lambdify` call for a special function, a root, an integral or a sum.

In doubles, a point with no value gives NaN, as in SciPy. It must not raise, since NumPy evaluates every case of a
`Piecewise` at every point. In mpmath it is an error.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from math import isnan, nan
from typing import Any, TypeAlias

import mpmath
import numpy as np
import sympy as sp

from rocsym.errors import ParameterError, RocsymError
from rocsym.result.result import Result
from rocsym.special import SpecialFunction
from rocsym.symbolic.inputs import exact

Function: TypeAlias = type[SpecialFunction] | sp.Lambda


def in_doubles(function: Function, *args: Any) -> Any:
    """The values at arrays of arguments."""
    if any(map(np.iscomplexobj, args)):
        raise ParameterError("rocsym's functions take real arguments, and these are complex")
    columns = np.broadcast_arrays(*(np.asarray(arg, dtype=float) for arg in args))
    if isinstance(function, sp.Lambda):
        each = np.vectorize(lambda *point: _double(function, point), otypes=[float])
        return np.asarray(each(*columns))[()]
    inside = function.is_defined_at(*columns) & ~np.isnan(columns).any(axis=0)
    values = np.full(np.shape(inside), nan)
    vectorised = _vectorised(function, len(args))  # type: ignore[arg-type]  # mypy cannot hash a class
    values[inside] = vectorised(*(column[inside] for column in columns))
    return values[()]


def in_mpmath(function: Function, *args: Any) -> Any:
    """The value at mpmath's current precision."""
    point = [*map(mpmath.mpmathify, args)]
    if any(each.imag or mpmath.isnan(each) for each in point):
        raise ParameterError(f"rocsym's functions take real arguments, not {mpmath.nstr(point)}")
    point = [each.real for each in point]
    if isinstance(function, sp.Lambda):
        return mpmath.mpmathify(_at(function, point))
    if not function.is_defined_at(*point):
        raise ParameterError(f"{function} is not defined at {mpmath.nstr(point)}")
    return mpmath.mpmathify(Result(function(*map(_exactly, point)), ()))


@cache
def _vectorised(function: type[SpecialFunction], count: int) -> Callable[..., Any]:
    # `to_function` takes its arguments in alphabetical order.
    symbols = [sp.Symbol(f"x{place:04}", real=True) for place in range(count)]
    return Result(function(*symbols), ()).to_function()


def _exactly(value: Any) -> sp.Expr:
    """The binary number itself, not the short decimal that it prints as."""
    number = sp.sympify(value)
    exact(number, "an argument", infinite=True)  # refuses one that is too long to be a fraction
    return sp.Rational(number) if number.is_finite else number


def _at(function: sp.Lambda, point: Sequence[Any]) -> Result:
    values = dict(zip(function.variables, map(_exactly, point), strict=True))
    return Result(function.expr, ()).substituted(values)


def _double(function: sp.Lambda, point: Sequence[float]) -> float:
    try:
        return nan if any(map(isnan, point)) else float(_at(function, point))
    except RocsymError as error:
        warnings.warn(f"the value is NaN, since {error}", RuntimeWarning, stacklevel=2)
        return nan
