"""The length-biased version of a law."""

from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_below, remembered, unrecorded
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.expectation import diverges
from rocsym.constructions import discrete
from rocsym.constructions.integrated import Integrated, mass_of
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import Conditions


@dataclass(frozen=True, repr=False)
class LengthBiased(Integrated):
    original: Continuous
    conditions: Conditions

    @remembered
    def pieces(self) -> list[Piece]:
        pieces = self.original.pieces()
        with unrecorded():
            mean = sp.Add(*(mass_of(X * piece.density, piece.low, piece.high) for piece in pieces))
        mean = safe.hold_awkward(tidy(mean))
        return [Piece(piece.low, piece.high, X * piece.density / mean) for piece in pieces]

    def substituted(self, values: Values) -> Law:  # type: ignore[override]
        return length_biased(self.original.substituted(values))

    def __repr__(self) -> str:
        return f"length_biased({self.original})"


def length_biased(law: Law) -> Law:
    """The law with density x f(x)/E[X]. It needs a law without negative values, and a finite mean.

    >>> import rocsym as rs
    >>> length_biased(rs.Exponential(1)).cdf(1).expr
    1 - 2*exp(-1)
    """
    if not isinstance(law := require_law(law, "the law"), Distribution):
        raise ParameterError(f"length bias needs the law of one marker, not {law}")
    if not isinstance(law, Continuous):
        return discrete.length_biased(law)
    return LengthBiased(law, conditions_for(lambda: _check(law), law.conditions))


def _check(law: Continuous) -> None:
    pieces = law.pieces()
    if is_below(pieces[0].low, sp.S.Zero):
        raise ConditionError(
            f"length bias and Lorenz curves need a law without negative values, but {law} has some"
        )
    if diverges(pieces[-1].density, X, pieces[-1].low, pieces[-1].high):
        raise ConditionError(
            f"length bias and Lorenz curves need a finite mean, but that of {law} is infinite"
        )
