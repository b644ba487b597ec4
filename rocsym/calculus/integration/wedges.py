"""Sums of Φ₂, as folded normal laws give. Each Φ₂ is the mass of a wedge in the plane, and wedges can be joined."""

from itertools import combinations, product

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
        if not (0 != weights[first] == weights[second] and known_equal(first.args[2], second.args[2])):
            continue
        if (union := join(*first.args, *second.args[:2])) is not None:
            note("joining two wedges of the normal plane", union, first + second)
            rest = (each for each in addends(total) if each.coeff(first) == each.coeff(second) == 0)
            return joined(sp.Add(*rest, weights[first] * union))
    return total


def _side_by_side(h: sp.Expr, k: sp.Expr, rho: sp.Expr, *other: sp.Expr) -> sp.Expr | None:
    """Φ₂(h, k; ρ) + Φ₂(-h, k - 2ρh; ρ) for ρ < 0: acute wedges that mirror each other in a side that they share."""
    if not (known(rho, NEGATIVE) and all(map(known_equal, other, (-h, k - 2 * rho * h)))):
        return None
    return BivariateNormalCDF(*map(tidy, (k, other[1], 1 - 2 * rho**2)))


def _opposite(h: sp.Expr, k: sp.Expr, rho: sp.Expr, *other: sp.Expr) -> sp.Expr | None:
    """Φ₂(h, k; ρ) + Φ₂(-h, -k; ρ) is two of Owen's T, and one of them vanishes if h = ρk."""
    if not any(all(map(known_equal, other, each)) for each in ((-h, -k), (-k, -h))):
        return None
    for near, far in ((h, k), (k, h)):
        if known_equal(near, rho * far):
            if (side := sign(rho)) == 0:
                return sp.S.Half
            return int(side > 0) - 2 * side * OwenT(near, square_root(1 - rho**2) / (side * rho))
    return None
