"""Rules for two laws with densities."""

from collections.abc import Callable

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.piecewise import join
from rocsym.calculus.invariance import without_shared_map
from rocsym.distributions.base import Continuous
from rocsym.pairs.density_divergence import kl_of_densities
from rocsym.paths import definition as unsplit
from rocsym.paths.base import Order, Path
from rocsym.paths.densities import density_path, has_too_many_cases
from rocsym.symbolic.implicit import Guide

_LANDMARK_MASSES = (sp.Rational(1, 100), sp.Rational(1, 4), sp.S.Half)


def path(controls: Continuous, cases: Continuous, order: Order) -> Path:
    return density_path(controls, cases, order)


def kl(p: Continuous, q: Continuous, closed: bool) -> sp.Expr:
    if has_too_many_cases(p, q):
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
