"""Rules for two laws with densities."""

from collections.abc import Callable

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, explore, gap, is_coarse
from rocsym.algebra.facts import Facts
from rocsym.algebra.piecewise import join
from rocsym.distributions.base import Continuous
from rocsym.rules import unsplit
from rocsym.rules.divergence import kl_of_densities
from rocsym.rules.invariance import without_shared_map
from rocsym.rules.ratio_sweep import ratio_sweep
from rocsym.rules.sweep import Order, Sweep
from rocsym.rules.threshold_sweep import ThresholdSweep
from rocsym.symbolic.conditions import REAL
from rocsym.symbolic.implicit import Guide

_MOST_UNORDERED_ENDS = 6
_LANDMARK_MASSES = (sp.Rational(1, 100), sp.Rational(1, 4), sp.S.Half)


def _needs_whole_line(first: Continuous, second: Continuous) -> bool:
    """Three symbolic ends on each side, in no known order, make hundreds of cases."""
    if is_coarse() or min(len(first.free_symbols), len(second.free_symbols)) < 3:
        return is_coarse()
    given = Facts().given((*first.conditions, *second.conditions))
    own, other = (
        {end for piece in explore(law.pieces, given)[0].value or () for end in (piece.low, piece.high)}
        for law in (first, second)
    )
    return sum(given.signs(gap(a, b)) == REAL for a in own for b in other) > _MOST_UNORDERED_ENDS


def sweep(controls: Continuous, cases: Continuous, order: Order) -> Sweep:
    first, second, trend, shared = without_shared_map(controls, cases)
    if _needs_whole_line(controls, cases):
        return unsplit.UnsplitSweep(controls, cases, order)
    if order == "ratio":
        return ratio_sweep(first, second)
    return ThresholdSweep(first, second, (order == "higher") == (trend > 0), shared)


def kl(p: Continuous, q: Continuous, closed: bool) -> sp.Expr:
    if _needs_whole_line(p, q):
        return decline() if closed else unsplit.kl(p, q)
    return kl_of_densities(*without_shared_map(p, q)[:2], closed)


def guide(weighing: Continuous, other: Continuous, variable: sp.Symbol) -> Guide | None:
    """What the quadrature should know about integrals against the first law's density."""
    if weighing.free_symbols or other.free_symbols:
        return None
    weighing, other = explore(lambda: without_shared_map(weighing, other)[:2], ())[0].value or (
        weighing,
        other,
    )

    def everywhere(function: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        return safe.release(join(explore(lambda: function(variable), ()), Facts()))

    def landmarks() -> tuple[sp.Expr, ...]:
        return tuple(
            safe.release(point) for law in (weighing, other) for point in law.landmarks(_LANDMARK_MASSES)
        )

    points = explore(landmarks, ())[0].value or ()
    return Guide(variable, everywhere(weighing.density_at), everywhere(weighing.cdf_at), points)
