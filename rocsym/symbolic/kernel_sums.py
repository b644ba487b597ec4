"""Sums of bell-shaped or S-shaped terms, as in a smoothed sample. No rule shortens or inverts them."""

from functools import lru_cache

import sympy as sp

SEVERAL, MANY = 4, 6  # three normal kernels can still make a quadratic; from six on, nobody reads the formula


def _is_kernel(term: sp.Basic) -> bool:
    """Powers of x and of exp(x) are none: their sums collect, and become polynomials."""
    if term.is_Mul:
        return any(map(_is_kernel, term.args))
    if isinstance(term, sp.exp):
        return any(each.free_symbols for each in term.args[0].atoms(sp.Pow, sp.exp))
    is_fraction = term.is_Pow and term.base.is_Add and term.exp.is_negative
    return bool((is_fraction or (term.is_Function and term.func != sp.log)) and term.free_symbols)


@lru_cache(maxsize=8192)
def kernels_in(expr: sp.Basic) -> int:
    """The most kernels that any sum in it adds up, of those sums that have numbers for all their parameters."""
    count = sum(map(_is_kernel, expr.args)) if expr.is_Add and len(expr.args) > 2 else 0
    is_numeric = count and [each.is_Dummy for each in expr.free_symbols] == [True]
    return count if count >= MANY and is_numeric else max([count * is_numeric, *map(kernels_in, expr.args)])
