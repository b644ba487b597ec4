"""Sums of Φ₂, as folded normal laws give. Each Φ₂ is the mass of a wedge in the plane, and wedges can be joined."""

from itertools import combinations, permutations, product

import sympy as sp

from rocsym.algebra.cases import is_positive, known, known_equal, note
from rocsym.algebra.powers import square_root
from rocsym.algebra.sums import addends
from rocsym.algebra.tidy import tidy
from rocsym.special import BivariateNormalCDF, NormalCDF
from rocsym.symbolic.conditions import NEGATIVE


def joined(total: sp.Expr) -> sp.Expr:
    """The sum with fewer Φ₂ in it, if any two of one weight can be joined."""
    if len(wedges := total.atoms(BivariateNormalCDF)) < 2:
        return total
    weights = {wedge: tidy(sp.Add(*(each.coeff(wedge) for each in addends(total)))) for wedge in wedges}
    for first, second in combinations(sorted(wedges, key=sp.default_sort_key), 2):
        if weights[first] == weights[second] != 0 and (union := _union(first, second)) is not None:
            note("joining two wedges of the normal plane", union, first + second)
            rest = (each - each.coeff(first) * first - each.coeff(second) * second for each in addends(total))
            return joined(sp.Add(*rest, weights[first] * union))
    return total


def _union(first: sp.Expr, second: sp.Expr) -> sp.Expr | None:
    (*levels, rho), (*others, other_rho) = first.args, second.args
    for (h, k), (other_h, other_k) in product(permutations(levels), permutations(others)):
        if not (known_equal(rho, other_rho) and known_equal(h, -other_h)):
            continue
        if known(rho, NEGATIVE) and known_equal(k - other_k, 2 * rho * h):  # mirror images in a shared side
            return BivariateNormalCDF(*map(tidy, (k, other_k, 1 - 2 * rho**2)))
        if known_equal(k, -other_k) and known_equal(h, rho * k):  # opposite, with the apex on an axis
            side = 1 if is_positive(rho) else -1
            return NormalCDF(side * h) + 2 * side * BivariateNormalCDF(-h, 0, -square_root(1 - rho**2))
    return None
