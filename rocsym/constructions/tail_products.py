"""Products of powers of tails, such as F₁ⁿ F₂ᵐ, with their slopes and their steps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp

from rocsym.algebra.powers import real_power
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import terms_of
from rocsym.special import BetaI

_MOST_WRITTEN_OUT = 4


def collected(expr: sp.Expr, x: sp.Symbol = X) -> sp.Expr:
    """As one exponential term if it is one, as for the minimum of exponential laws."""
    terms = terms_of(expr, x)
    return terms[0].expr if len(terms) == 1 and terms[0].exponent and not terms[0].sums else expr


class Powers(NamedTuple):
    """How many times each tail is a factor."""

    copies: tuple[sp.Expr, ...]

    def product(self, tails: Iterable[sp.Expr]) -> sp.Expr:
        return sp.Mul(*(tail and real_power(tail, n) for tail, n in zip(tails, self.copies, strict=True)))

    def slope(self, densities: Sequence[sp.Expr], tails: Sequence[sp.Expr]) -> sp.Expr:
        """The product rule, with the powers that all its terms share taken out."""
        shared = sp.Mul(*(real_power(tail, n - 1) for tail, n in zip(tails, self.copies, strict=True)))
        terms = (
            n * density * sp.Mul(*tails[:place], *tails[place + 1 :])
            for place, (n, density) in enumerate(zip(self.copies, densities, strict=True))
        )
        return collected(shared * sp.Add(*terms))

    def difference(self, tails: Iterable[tuple[sp.Expr, sp.Expr]]) -> sp.Expr:
        """∏ aⁿ - ∏ (a - d)ⁿ for pairs a and d, as a sum of positive terms, so that a tiny d keeps its digits."""
        found, earlier = sp.S.Zero, sp.S.One
        for (a, d), n in zip(tails, self.copies, strict=True):
            if n.is_Integer and n <= _MOST_WRITTEN_OUT:
                own = d * sp.Add(*(a**j * (a - d) ** (n - 1 - j) for j in range(n)))
            else:
                own = d and a**n * BetaI(1, n, d / a)
            found, earlier = found * a**n + earlier * own, earlier * (a - d) ** n
        return found
