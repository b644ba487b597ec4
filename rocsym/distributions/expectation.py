"""Expectations by linearity, in closed form or as the integrals that define them."""

from collections.abc import Callable, Sequence
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, briefly, known_equal, note, remembered
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import terms_of
from rocsym.distributions.pieces import Piece
from rocsym.symbolic.implicit import integral

Integrator = Callable[[sp.Expr, sp.Symbol, sp.Expr, sp.Expr], sp.Expr]


def as_integral(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The honest answer where no rule applies."""
    if integrand == 0 or known_equal(low, high):
        return sp.S.Zero
    with between(x, low, high):
        return integral(sp.Mul(*map(tidy, sp.Mul.make_args(integrand))), x, tidy(low), tidy(high))


def closed_or_integral(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    with briefly():
        value = attempt(integrate, integrand, x, low, high)
    return as_integral(integrand, x, low, high) if value is None else value


def diverges(density: sp.Expr, statistic: sp.Expr, low: sp.Expr, high: sp.Expr) -> bool:
    """Whether the tails prove that the integral of density × statistic diverges."""
    with between(X, low, high):
        return any(attempt(end.converges, density, statistic) is False for end in ends(X, low, high))


def expectation(pieces: Sequence[Piece], statistic: sp.Expr, subject: sp.Expr | None = None) -> sp.Expr:
    """The mean of a statistic that has one formula on the whole support, in closed form.

    `subject` is what the steps call it, if it is not the quantity that is being derived.
    """
    note("linearity of the expectation", _by_linearity(pieces, statistic, _mean_as_integral), subject)
    return _by_linearity(pieces, statistic, _mean)


def _by_linearity(pieces: Sequence[Piece], statistic: sp.Expr, mean_of: Callable[..., sp.Expr]) -> sp.Expr:
    mean, total = partial(mean_of, tuple(pieces)), sp.S.Zero
    for summand in sp.Add.make_args(statistic):
        weight, function = summand.as_independent(X, as_Add=False)
        if (
            function.is_Pow
            and function.exp == 2
            and (square := _mean_square(mean, function.base)) is not None
        ):
            total += weight * square
            continue
        with between(X, pieces[0].low, pieces[-1].high):
            terms = terms_of(function, X)
        total += sp.Add(
            *(weight * term.coefficient * (mean(term.shape) if term.shape != 1 else 1) for term in terms)
        )
    return total


def _mean_as_integral(pieces: tuple[Piece, ...], function: sp.Expr) -> sp.Expr:
    return sp.Add(*(integral(piece.density * function, X, piece.low, piece.high) for piece in pieces))


@remembered
def _mean(pieces: tuple[Piece, ...], function: sp.Expr) -> sp.Expr:
    return sp.Add(*(integrate(piece.density * function, X, piece.low, piece.high) for piece in pieces))


def _mean_square(mean_of: Callable[[sp.Expr], sp.Expr], base: sp.Expr) -> sp.Expr | None:
    """E[(a + bT)²] as the squared mean plus the variance, which is how one would write it."""
    constant, moving = base.as_independent(X, as_Add=True)
    slope, statistic = moving.as_independent(X, as_Add=False)
    if statistic not in (X, sp.log(X)):
        return None
    mean, square = mean_of(statistic), mean_of(statistic**2)
    variance = square - mean**2 if mean.has(sp.Integral) else factored(tidy(square) - tidy(mean) ** 2)
    return (constant + slope * mean) ** 2 + slope**2 * safe.hold_awkward(variance)
