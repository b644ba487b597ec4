"""What a law has at a point, and between the points at which its formulas change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_at_most, is_below
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import Parts, gathered
from rocsym.distributions.pieces import piece_around


class Rates(NamedTuple):
    """What a law has at a point: its mass there, and beyond it that of its atoms and that of its density."""

    mass: sp.Expr
    stepped: sp.Expr
    spread: sp.Expr

    @property
    def beyond(self) -> sp.Expr:
        return self.stepped + self.spread

    @property
    def middle(self) -> sp.Expr:
        """The mass beyond the point, with a tie counting half."""
        return self.beyond + self.mass / 2


def cuts_of(*laws: Parts, more: Sequence[sp.Expr] = ()) -> list[sp.Expr]:
    """In rising order, the points at which a formula of one of the laws changes."""
    points = []
    for law in laws:
        points += [value for value, _ in law.atoms]
        # The formula of a tail fails at the top of a run, so that point stands alone.
        points += [end for run in law.runs for end in (run.low - sp.S.Half, run.high)]
        for _, density in law.densities:
            points += [safe.release(end) for piece in density.pieces() for end in (piece.low, piece.high)]
    return [point for point, _ in gathered((point, sp.S.Zero) for point in (*points, *more))]


def runs_after(cut: sp.Expr, law: Parts) -> list[Lattice]:
    return [run for run in law.runs if is_below(cut, run.high) and is_at_most(run.low, cut + sp.S.Half)]


class Gap(NamedTuple):
    """A law between two cuts: its runs there, and what else lies beyond a point `X`, above it if `upper`."""

    runs: tuple[Lattice, ...] = ()
    stepped: sp.Expr = sp.S.Zero
    spread: sp.Expr = sp.S.Zero
    upper: bool = True

    @classmethod
    def after(cls, cut: sp.Expr, law: Parts, upper: bool) -> "Gap":
        runs = runs_after(cut, law)
        others = replace(law, runs=tuple(run for run in law.runs if run not in runs))
        spread = sp.S.Zero
        for weight, density in law.densities:
            piece = piece_around(density.pieces_with_tails(), lambda end: is_below(cut, end))
            spread += weight * piece.tail(upper)
        return cls(tuple(runs), others.stepped_beyond(cut, upper, inclusive=not upper), spread, upper)
