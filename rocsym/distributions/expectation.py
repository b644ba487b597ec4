"""Expectations by linearity, in closed form or as the integrals that define them."""

from collections.abc import Callable, Sequence

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, briefly, known_equal, note, remembered
from rocsym.algebra.ordinary import product, total
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import MARKER, X
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import terms_of
from rocsym.distributions.pieces import Piece
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import BOOKKEEPING

Integrator = Callable[[sp.Expr, sp.Symbol, sp.Expr, sp.Expr], sp.Expr]
_E = sp.Function("E")


def as_integral(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The honest answer where no rule applies."""
    if integrand == 0 or known_equal(low, high):
        return sp.S.Zero
    with between(x, low, high):
        return integral(product(*map(tidy, sp.Mul.make_args(integrand))), x, tidy(low), tidy(high))


def closed_or_integral(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    with briefly():
        value = attempt(integrate, integrand, x, low, high)
    return as_integral(integrand, x, low, high) if value is None else value


def diverges(density: sp.Expr, statistic: sp.Expr, low: sp.Expr, high: sp.Expr) -> bool:
    """Whether the tails prove that the integral of density × statistic diverges."""
    with between(X, low, high):
        return any(attempt(end.converges, density, statistic) is False for end in ends(X, low, high))


def expectation(
    pieces: Sequence[Piece],
    statistic: sp.Expr,
    subject: sp.Expr | None = None,
    idea: str = "the mean is linear",
) -> sp.Expr:
    """The mean of a statistic that has one formula on the whole support, in closed form.

    `subject` is what the steps call it, if it is not the quantity that is being derived.
    """
    terms = [term for summand in sp.Add.make_args(statistic) for term in _terms(pieces, summand)]
    note(idea, total(*(product(weight, mean_of(function)) for weight, function in terms)), subject)
    return total(*(product(weight, _mean(tuple(pieces), function)) for weight, function in terms))


def mean_of(function: sp.Expr) -> sp.Expr:
    """What the steps call the mean of a function of `X`."""
    return function if function == 1 else _E(safe.replace(function, {X: MARKER}))


def _terms(pieces: Sequence[Piece], summand: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    weight, function = summand.as_independent(X, as_Add=False)
    if _squared_line(function):
        return [(weight, function)]
    with between(X, pieces[0].low, pieces[-1].high):
        return [(weight * term.coefficient, term.shape) for term in terms_of(function, X)]


def _squared_line(function: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """a, b and T, if this is (a + bT)² for a T that is x or ln x."""
    if not (function.is_Pow and function.exp == 2 and function.base.is_Add):
        return None
    constant, moving = function.base.as_independent(X, as_Add=True)
    slope, statistic = moving.as_independent(X, as_Add=False)
    return (constant, slope, statistic) if statistic in (X, sp.log(X)) else None


@remembered
def _mean(pieces: tuple[Piece, ...], function: sp.Expr) -> sp.Expr:
    if function == 1:
        return function
    if line := _squared_line(function):
        constant, slope, statistic = line
        mean, square = (tidy(_mean(pieces, statistic**power)) for power in (1, 2))
        value = (constant + slope * mean) ** 2 + slope**2 * safe.hold_awkward(factored(square - mean**2))
        return note("a mean square is the squared mean plus the variance", value, mean_of(function))
    parts = [(product(piece.density, function), X, piece.low, piece.high) for piece in pieces]
    note(BOOKKEEPING, sp.Add(*(integral(*part) for part in parts)), mean_of(function))
    return sp.Add(*(integrate(*part) for part in parts))
