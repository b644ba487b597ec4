"""The order in which a statistician writes terms and factors.

It is decided from structure alone. SymPy's own order takes the numerical value of every constant
factor, which never ends for some integrals and roots.
"""

from functools import lru_cache

import sympy as sp

from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root

TALL = (sp.Integral, sp.Sum, sp.Product, sp.Piecewise, sp.Limit, Root, sp.CRootOf)


@lru_cache(maxsize=4096)  # each level of brackets asks again about all those inside it
def signed_factors(term: sp.Expr) -> tuple[bool, tuple[sp.Expr, ...]]:
    """Whether the term is written with a minus sign in front, and the factors after that sign.

    A bracket trades signs with the term where that saves one: (-x - 1) y is -(x + 1) y, and -(p - 1) y is (1 - p) y.
    """
    factors = _factors(term)
    first = factors[0]
    minus = bool(first.p < 0 if first.is_Rational else first.is_Number and first.is_extended_negative)
    if minus:
        factors[0] = -factors[0]
    for index, factor in enumerate(factors):
        if factor.is_Add and len(factors) > 1:
            negative = [part for part in factor.args if has_minus(part)]
            less_a_number = len(factor.args) == 2 and [part.is_Number for part in negative] == [True]
            if len(negative) == len(factor.args) or (minus and less_a_number):
                minus, factors[index] = not minus, sp.Add(*(-part for part in factor.args), evaluate=False)
    return minus, tuple(factors)


def has_minus(term: sp.Expr) -> bool:
    return signed_factors(term)[0]


def _factors(term: sp.Expr) -> list[sp.Expr]:
    if term.is_Mul or isinstance(term, Held):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


def ordered_terms(total: sp.Add) -> list[sp.Expr]:
    """A polynomial by degree, anything else with positive terms first: `q^2 - q + 1`, `1 - q`."""
    terms = sorted(total.args, key=_term_key)
    if (rest := next((term for term in terms if term.is_Order), None)) is not None:
        return sorted(terms, key=lambda term: (term is rest, _power_in_series(term, rest)))
    if all(_degree(term) is not None for term in terms) and len(total.free_symbols) == 1:
        for candidate in (terms, terms[::-1]):
            if not has_minus(candidate[0]):
                return candidate
    elif len(terms) == 2 and terms[1].is_Rational and _degree(terms[0]) is None:
        terms.reverse()
    # Monomials stay together, as in a - b + f(x), if one of them can lead.
    monomials = [term for term in terms if _degree(term)]
    leading = [] if all(map(has_minus, monomials)) else monomials
    return sorted(terms, key=lambda term: (term not in leading, has_minus(term)))


def _power_in_series(term: sp.Expr, rest: sp.Order) -> int:
    """A series starts with its largest term."""
    moving = term.as_independent(*rest.variables, as_Add=False)[1]
    exponent = moving.as_base_exp()[1] if moving != 1 else sp.S.Zero
    return int(exponent) * (-1 if rest.point[0].is_infinite else 1) if exponent.is_Integer else 0


def factor_key(factor: sp.Expr) -> tuple[int, list[str]]:
    """Numbers, letters, radicals, brackets, functions; then logarithms, which have no closing bracket."""
    base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
    if isinstance(factor, TALL):
        rank = 9
    elif isinstance(base, sp.log):
        rank = 8
    elif exponent is sp.S.Half:
        rank = 4
    elif base.is_Number or isinstance(base, Held):
        rank = 1 if factor.is_Pow else 0
    elif base.is_Atom:
        rank = 3 if base.is_Symbol else 2
    elif isinstance(base, sp.exp):
        rank = 6
    else:
        rank = 7 if base.is_Function else 5
    return rank, _names(base)


def _term_key(term: sp.Expr) -> tuple[bool, bool, bool, int, list[str], bool]:
    degree, names = _degree(term), _names(term)
    return term.has(sp.Order, *TALL), not names, degree is None, -(degree or 0), names, term.is_Number


def _degree(term: sp.Expr) -> int | None:
    """The total degree of a monomial, or None for any other term."""
    degree = 0
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        if base.is_Symbol and exponent.is_Integer and exponent.p > 0:
            degree += exponent.p
        elif not (factor.is_Number or isinstance(factor, Held)):
            return None
    return degree


def _names(expr: sp.Basic) -> list[str]:
    return sorted(str(getattr(symbol, "name", "")) for symbol in expr.free_symbols)
