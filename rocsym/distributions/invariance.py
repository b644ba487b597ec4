"""Cancel a monotone map that two laws share. It changes no divergence, and a ROC only in its direction."""

from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import attempt, between, gap, is_below, known_equal, note
from rocsym.algebra.continuity import is_continuous, is_real
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import trend_runs
from rocsym.distributions.base import Continuous
from rocsym.distributions.families.bounded import Uniform
from rocsym.distributions.inner_functions import Reduced, shared_inner_function
from rocsym.distributions.pieces import Piece, segments
from rocsym.symbolic.implicit import Root

_RANK = Uniform(0, 1)


def unmapped(point: sp.Expr, side: int) -> sp.Expr:
    return point


def without_shared_map(first: Continuous, second: Continuous) -> Reduced:
    if (parent := first.parent) == second.parent != _RANK and not first == second == parent:
        note(
            "these are order statistics of one law, so what follows is on the scale that makes it uniform",
            sp.Function("F")(X),
            sp.Symbol("U"),
        )
        ranks = first.with_parent(_RANK), second.with_parent(_RANK)
        return *ranks, 1, lambda rank, side: parent.threshold_at(rank, upper=False)
    if (first.is_typed or second.is_typed) and (found := shared_inner_function(first, second)):
        return found
    (left, function), (right, other_function) = first.as_image(), second.as_image()
    if function == X or function != other_function or function.has(sp.Piecewise, sp.Abs, sp.Min, sp.Max):
        return first, second, 1, unmapped
    (a, b), (c, d) = ((pieces[0].low, pieces[-1].high) for pieces in (left.pieces(), right.pieces()))
    low, high = (a if is_below(a, c) else c), (d if is_below(b, d) else b)
    with between(X, low, high):
        is_unbroken, is_real_throughout = is_continuous(function, X), is_real(function, X)
    if is_unbroken and not is_real_throughout:
        # It is real where either law has mass, but in a gap it may not be, and may come back at another level.
        parts = segments(left.pieces(), right.pieces())
        is_unbroken = all(known_equal(before[1], after[0]) for before, after in pairwise(parts))
    runs = attempt(trend_runs, safe.hold_awkward(function), X, low, high) if is_unbroken else None
    if not runs or len(runs) > 1 or not runs[0].sign:
        return first, second, 1, unmapped
    note(
        "both markers are images under one monotone map, which changes no rate; what follows is on the scale before it",
        function,
        sp.Function("g")(X),
    )
    left, right, trend, inner = without_shared_map(left, right)

    def shared(point: sp.Expr, side: int) -> sp.Expr:
        return Approach(X, inner(point, side), side * trend).limit(function)

    return left, right, trend * runs[0].sign, shared


def is_reflection(piece: Piece, other: Piece, centre: sp.Expr) -> bool:
    """Whether the formulas of two pieces plainly mirror each other in this point."""
    with between(X, piece.low, piece.high):
        pairs = ((piece.cdf, other.sf), (piece.density, other.density))
        return any(tidy(own - safe.replace(image, {X: 2 * centre - X})) == 0 for own, image in pairs)


def centre_of_symmetry(law: Continuous) -> sp.Expr | None:
    """The point about which the law is plainly symmetric, if there is one."""
    pieces = law.pieces_with_tails()
    middle = pieces[len(pieces) // 2]
    if len(pieces) % 2 == 0:
        centre = middle.low
    elif middle.low.is_finite and middle.high.is_finite:
        centre = (middle.low + middle.high) / 2
    else:
        centre = invert(middle.cdf, X, sp.S.Half, middle.low, middle.high, 1)
        centre = sp.S.Zero if centre.has(Root) else safe.hold_awkward(tidy(centre))
    for left, right in zip(pieces, reversed(pieces), strict=True):
        if not known_equal(left.low - centre if left.low.is_finite else left.low, -gap(centre, right.high)):
            return None
        if not is_reflection(left, right, centre):
            return None
    return centre
