"""The sum of an analytic function over many consecutive whole numbers, from a few values, with a proved error."""

from functools import lru_cache
from math import ceil, cos, log2, pi

from flint import acb, arb, ctx, fmpq, fmpq_poly

from rocsym.numeric import work
from rocsym.numeric.bounds import Boxes, Slopes
from rocsym.numeric.gauss import BOUND_COST
from rocsym.numeric.graph import Node
from rocsym.numeric.walk import Balls, bits_of, tabulate

_ELLIPSES = (4, 16, 64)
_MOST_NODES = 256
_NODES_AT_A_TIME = 16
_GRID = 2**24


@lru_cache(maxsize=200)
def _rule(count: int, degree: int) -> tuple[list[fmpq], list[fmpq]]:
    """Nodes on [-1, 1], and weights that sum any polynomial below the degree over `count` evenly spaced points."""
    nodes = [fmpq(round(_GRID * cos(pi * (place + 0.5) / degree)), _GRID) for place in range(degree)]
    half = fmpq(count - 1, 2)
    # The sums of powers are differences of Bernoulli polynomials; the odd ones vanish.
    sums = [
        2 * fmpq_poly.bernoulli_poly(power + 1)(half + 1) / (power + 1) / half**power
        for power in range(0, degree, 2)
    ]
    whole = fmpq_poly([1])
    for node in nodes:
        whole *= fmpq_poly([-node, 1])
    weights = []
    for node in nodes:
        basis = whole // fmpq_poly([-node, 1])
        weights.append(sum(map(fmpq.__mul__, basis.coeffs()[::2], sums)) / basis(node))
    return nodes, weights


def smooth_sum(term: Node, slopes: Slopes, places: range, tolerance: arb) -> arb | None:
    """The sum to about the tolerance, if the term is tame enough around the places.

    A function of size at most M inside the ellipse ρ is within 2M/((ρ - 1) ρ^n) of a polynomial of degree n
    (Trefethen, Approximation Theory and Approximation Practice, 8.2), and the rule is exact for that polynomial.
    """
    count = places.stop - places.start
    middle, radius = arb(places[0] + places[-1]) / 2, arb(count - 1) / 2
    centre, best = Balls({slopes.variable: middle}), None
    for size in _ELLIPSES:
        work.current().spend(BOUND_COST)
        rho = arb(size)
        offset = acb(arb(0, radius * (rho + 1 / rho) / 2), arb(0, radius * (rho - 1 / rho) / 2))
        bound = Boxes(slopes, centre, offset)(term)
        if not bound.is_finite():
            break
        scale = 2 * bound.abs_upper() * rho / (rho - 1)
        needed = max(bits_of(2 * count * scale / tolerance) / log2(size), 1)
        if best is None or needed < best[0]:
            best = needed, scale, rho
    if best is None or best[0] > min(ctx.prec, _MOST_NODES):
        return None
    needed, scale, rho = best
    degree = _NODES_AT_A_TIME * ceil(needed / _NODES_AT_A_TIME)
    nodes, exact = _rule(count, degree)
    weights = list(map(arb, exact))
    values = tabulate(term, slopes.variable, [middle + radius * node for node in nodes])
    error = (count + sum(map(abs, weights))) * scale / rho**degree
    total = sum(map(arb.__mul__, weights, values)) + arb(0, error.upper())
    return total if total.is_finite() else None
