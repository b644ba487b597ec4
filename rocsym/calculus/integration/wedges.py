"""Sums of Φ₂, as folded normal laws give. Each Φ₂ is the mass of a wedge in the plane, and wedges can be joined."""

from itertools import combinations, permutations, product

import sympy as sp

from rocsym.algebra.cases import known, known_equal, note, sign
from rocsym.algebra.powers import square_root
from rocsym.algebra.sums import addends
from rocsym.algebra.tidy import tidy
from rocsym.special import BivariateNormalCDF, OwenT
from rocsym.symbolic.conditions import NEGATIVE


def joined(total: sp.Expr) -> sp.Expr:
    """The sum with fewer Φ₂ in it, if any two of one weight can be joined."""
    if len(wedges := total.atoms(BivariateNormalCDF)) < 2:
        return total
    if any(len(each.atoms(BivariateNormalCDF)) > 1 for each in addends(total)):
        return total
    weights = {wedge: tidy(sp.Add(*(each.coeff(wedge) for each in addends(total)))) for wedge in wedges}
    pairs = combinations(sorted(wedges, key=sp.default_sort_key), 2)
    for join, (first, second) in product((_side_by_side, _opposite), pairs):
        (*levels, rho), (*others, other_rho) = first.args, second.args
        if weights[first] != weights[second] or weights[first] == 0 or not known_equal(rho, other_rho):
            continue
        for (h, k), (other_h, other_k) in product(permutations(levels), permutations(others)):
            if known_equal(h, -other_h) and (union := join(h, k, other_k, rho)) is not None:
                note("joining two wedges of the normal plane", union, first + second)
                rest = (each for each in addends(total) if each.coeff(first) == each.coeff(second) == 0)
                return joined(sp.Add(*rest, weights[first] * union))
    return total


def _side_by_side(h: sp.Expr, k: sp.Expr, other: sp.Expr, rho: sp.Expr) -> sp.Expr | None:
    """Φ₂(h, k; ρ) + Φ₂(-h, other; ρ), if the wedges are acute and mirror each other in a side that they share."""
    if not (known(rho, NEGATIVE) and known_equal(k - other, 2 * rho * h)):
        return None
    return BivariateNormalCDF(*map(tidy, (k, other, 1 - 2 * rho**2)))


def _opposite(h: sp.Expr, k: sp.Expr, other: sp.Expr, rho: sp.Expr) -> sp.Expr | None:
    """Φ₂(h, k; ρ) + Φ₂(-h, -k; ρ) is two of Owen's T, and one of them vanishes if h = ρk."""
    if not (known_equal(k, -other) and known_equal(h, rho * k)):
        return None
    if (side := sign(rho)) == 0:
        return sp.S.Half
    return int(side > 0) - 2 * side * OwenT(h, square_root(1 - rho**2) / (side * rho))
