"""The Kullback-Leibler divergence of two continuous laws: supports first, then tails, then expectations."""

import sympy as sp

from rocsym.algebra.cases import between, note
from rocsym.algebra.variables import X
from rocsym.calculus.expectation import as_integral, diverges, expectation
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import terms_of
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import Piece, overlaps
from rocsym.ratios.stretches import log_density
from rocsym.symbolic.implicit import integral


def kl_of_densities(p: Continuous, q: Continuous, closed: bool) -> sp.Expr:
    """KL(p‖q) in nats."""
    own, other = p.pieces(), q.pieces()
    parts = []
    for piece in own:
        for low, high, partner in overlaps(other, piece.low, piece.high):
            if partner.density == 0:
                return note("the first law has mass where the second has none", sp.oo)
            parts.append((low, high, piece, partner))
    log_ratios = [log_density(piece) - log_density(partner) for _, _, piece, partner in parts]
    spans = [
        (piece.density, log_ratio, low, high)
        for (low, high, piece, _), log_ratio in zip(parts, log_ratios, strict=True)
    ]
    if all(_vanishes(*span[1:]) for span in spans):
        return note("the densities are equal", sp.S.Zero)
    if any(diverges(*span) for span in spans):
        return note("the integral diverges at an end of the support", sp.oo)
    if not closed:
        return sp.Add(
            *(as_integral(density * log_ratio, X, low, high) for density, log_ratio, low, high in spans)
        )
    note(
        "the densities",
        sp.Add(*(integral(density * ratio, X, low, high) for density, ratio, low, high in spans)),
    )
    if len(parts) == 1:
        return expectation(own, log_ratios[0])
    # A logarithm of the own density seldom has a closed integral over a part of its piece.
    own_terms = [(piece, log_density(piece), piece.low, piece.high) for piece in own]
    cross_terms = [(piece, log_density(partner), low, high) for low, high, piece, partner in parts]
    note("entropy and cross-entropy", _as_integrals(own_terms) - _as_integrals(cross_terms))
    return _mean(own, own_terms) - _mean(own, cross_terms)


_Part = tuple[Piece, sp.Expr, sp.Expr, sp.Expr]


def _as_integrals(parts: list[_Part]) -> sp.Expr:
    return sp.Add(
        *(integral(piece.density * statistic, X, low, high) for piece, statistic, low, high in parts)
    )


def _mean(pieces: list[Piece], parts: list[_Part]) -> sp.Expr:
    """The mean of a statistic that is given by parts."""
    if len({statistic for _, statistic, _, _ in parts}) == 1:
        return expectation(pieces, parts[0][1], _as_integrals(parts))
    return sp.Add(
        *(integrate(piece.density * statistic, X, low, high) for piece, statistic, low, high in parts)
    )


def _vanishes(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> bool:
    with between(X, low, high):
        return not terms_of(expr, X)
