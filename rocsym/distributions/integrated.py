"""Laws that state a density alone, and get their distribution functions by integration."""

from dataclasses import replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, briefly, decline, remembered, unrecorded
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration import integrate
from rocsym.distributions.base import Continuous
from rocsym.distributions.expectation import closed_or_integral
from rocsym.distributions.pieces import Piece


class Integrated(Continuous):
    def pieces_with_tails(self) -> list[Piece]:
        return with_tails(tuple(self.pieces()))


def mass_of(density: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The integral of a function of `X`, between limits that may hold `X` too."""
    inner = dummy("t", f"under {len(density.atoms(sp.Integral))} integrals")
    density = safe.replace(density, {X: inner})
    with briefly():
        exchanged = attempt(_exchanged, density, inner, low, high) if density.has(sp.Integral) else None
    return closed_or_integral(density, inner, low, high) if exchanged is None else exchanged


def _exchanged(density: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """For a density that is itself an integral, the other order may close the inner one (Fubini's theorem)."""
    held = [each for each in sp.Mul.make_args(density) if each.has(sp.Integral) and x in each.free_symbols]
    if len(held) != 1 or not isinstance(held[0], sp.Integral) or sp.Tuple(*held[0].limits).has(x):
        decline()
    ((t, start, stop),) = held[0].limits
    with between(t, start, stop):
        given = tidy(integrate(density / held[0] * held[0].function, x, low, high))
    return closed_or_integral(given, t, start, stop)


@remembered
def with_tails(pieces: tuple[Piece, ...]) -> list[Piece]:
    """The pieces of a density, with their distribution functions."""
    complete = []
    with unrecorded():
        masses = (
            [safe.hold_awkward(tidy(mass_of(piece.density, piece.low, piece.high))) for piece in pieces]
            if len(pieces) > 1
            else []
        )
        for index, piece in enumerate(pieces):
            below, above = sp.Add(*masses[:index]), sp.Add(*masses[index + 1 :])
            with between(X, piece.low, piece.high):
                cdf, sf = (
                    below + mass_of(piece.density, piece.low, X),
                    above + mass_of(piece.density, X, piece.high),
                )
            if cdf.has(sp.Integral) != sf.has(sp.Integral):
                cdf, sf = (1 - sf, sf) if cdf.has(sp.Integral) else (cdf, 1 - cdf)
            complete.append(replace(piece, cdf=cdf, sf=sf, below=below, above=above))
    return complete
