"""Numbers that SymPy must not compute with.

SymPy's constructors expand `gamma(10**8)` and `3**(10**9)` at once, and factor the base of
`12**0.1234567890123`. None of that ends in useful time. They also take `log(1 + 10**-30)` for zero.
Such a number is wrapped in `Held`.
"""

from typing import Any

import sympy as sp

LARGEST_PLAIN = 100


class Held(sp.Function):
    """A positive number that prints and evaluates as itself, but stays out of exact arithmetic."""

    nargs = 1
    is_positive = True
    is_number = False  # keeps SymPy from deciding signs in floating point

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return sp.S.Zero

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: Any) -> str:
        text = printer._print(self.args[0])
        return text if self.args[0].is_Integer and self.args[0] > 0 else f"({text})"

    # As a Python integer it would be multiplied out after all, and NumPy has no functions of a long one.
    def _pythoncode(self, printer: Any) -> str:
        return f"float({printer._print(self.args[0])})"

    def _numpycode(self, printer: Any) -> str:
        return f"{printer._module_format('numpy.float64')}({printer._print(self.args[0])})"

    def _mpmathcode(self, printer: Any) -> str:
        return f"{printer._module_format('mpmath.mpf')}({printer._print(self.args[0])})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = printer._print(self.args[0])
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(self.args[0])


def is_awkward(number: sp.Expr, largest: int = LARGEST_PLAIN) -> bool:
    """Whether this is a fraction too long to be an exponent or the argument of a gamma function."""
    return bool(number.is_Rational) and max(abs(number.p), number.q) > largest


def hold(number: sp.Rational) -> sp.Expr:
    """The number, wrapped, with its sign outside."""
    return Held(number) if number.p > 0 else -Held(-number)
