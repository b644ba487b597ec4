"""A continuous law as smooth pieces, and how the pieces of several laws line up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import mul

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import ask, gap, in_order, is_at_most, is_below, known_equal
from rocsym.algebra.inversion import invert, value_at
from rocsym.algebra.variables import X
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE


@dataclass(frozen=True)
class Piece:
    """An open interval on which the density is positive and has one smooth formula in `X`.

    `cdf` and `sf` are those of the whole law. `below` and `above` are the masses outside the piece.
    """

    low: sp.Expr
    high: sp.Expr
    density: sp.Expr
    cdf: sp.Expr = sp.nan
    sf: sp.Expr = sp.nan
    below: sp.Expr = sp.S.Zero
    above: sp.Expr = sp.S.Zero

    def tail(self, upper: bool) -> sp.Expr:
        return self.sf if upper else self.cdf

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        """The mass above or below a point of the piece, or one of its ends."""
        if point == self.low:
            return 1 - self.below if upper else self.below
        if point == self.high:
            return self.above if upper else 1 - self.above
        return value_at(self.tail(upper), X, point)

    def mass(self, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        upper = high == self.high and self.above == 0
        return (self.tail_at(low, upper) - self.tail_at(high, upper)) * (1 if upper else -1)

    def between(self, low: sp.Expr, high: sp.Expr) -> "Piece":
        below, above = self.tail_at(low, upper=False), self.tail_at(high, upper=True)
        return Piece(low, high, self.density, self.cdf, self.sf, below, above)

    def weighted(self, weight: sp.Expr, under: sp.Expr = sp.S.Zero, over: sp.Expr = sp.S.Zero) -> "Piece":
        """As a share of a larger law, which has these further masses below and above the piece."""
        cdf, below = (under + weight * each for each in (self.cdf, self.below))
        sf, above = (over + weight * each for each in (self.sf, self.above))
        return Piece(self.low, self.high, weight * self.density, cdf, sf, below, above)


def piece_around(pieces: Sequence[Piece], is_before: Callable[[sp.Expr], bool]) -> Piece:
    """The piece that holds a point, or one of density 0 where the law has no mass.

    `is_before(end)` says whether the point lies before an end of a piece.
    """
    low = -sp.oo
    for piece in pieces:
        if piece.low != low and is_before(piece.low):
            return _empty(low, piece.low, piece.below)
        if piece.high == sp.oo or is_before(piece.high):
            return piece
        low = piece.high
    return _empty(low, sp.oo, sp.S.One)


def _empty(low: sp.Expr, high: sp.Expr, below: sp.Expr) -> Piece:
    return Piece(low, high, sp.S.Zero, below, 1 - below, below, 1 - below)


def overlaps(pieces: Sequence[Piece], low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, Piece]]:
    """The interval, cut where the law's formula changes, with the piece that holds on each part."""
    ends = dict.fromkeys(end for piece in pieces for end in (piece.low, piece.high))
    parts, start = [], low
    for end in ends:
        if is_at_most(end, start):
            continue
        if is_at_most(high, end):
            break
        parts.append((start, end))
        start = end
    parts.append((start, high))
    return [(left, right, _piece_after(pieces, left)) for left, right in parts]


def _piece_after(pieces: Sequence[Piece], point: sp.Expr) -> Piece:
    return piece_around(pieces, lambda end: is_below(point, end))


def segments(*laws: Sequence[Piece]) -> list[tuple[sp.Expr, sp.Expr, list[Piece]]]:
    """The stretches where some law has mass and none changes formula, with each law's piece."""
    cuts = in_order(end for pieces in laws for piece in pieces for end in (piece.low, piece.high))
    found = [(low, high, [_piece_after(pieces, low) for pieces in laws]) for low, high in pairwise(cuts)]
    return [segment for segment in found if any(piece.density != 0 for piece in segment[2])]


Ends = tuple[sp.Expr, sp.Expr]


def window(own: Ends, other: Ends, total: sp.Expr, start: sp.Expr) -> Ends | None:
    """The part of one range in which the total less the point lies in the other range: the limits of a convolution.

    The total lies between `start`, included, and the next sum of two ends.
    """
    (first, last), (bottom, top) = own, other
    if is_below(start, first + bottom) or is_at_most(last + top, start):
        return None
    low = total - top if top != sp.oo and is_at_most(first + top, start) else first
    high = total - bottom if bottom != -sp.oo and is_below(start, last + bottom) else last
    return None if known_equal(low, high) else (low, high)


def mixed_pieces(laws: Sequence[tuple[sp.Expr, Sequence[Piece]]]) -> list[Piece]:
    """The pieces of a mixture, from each law's share and pieces."""
    shares, mixed = [safe.hold_awkward(share) for share, _ in laws], []
    for low, high, pieces in segments(*(pieces for _, pieces in laws)):
        rows = [
            (each.density, each.cdf, each.sf, each.tail_at(low, False), each.tail_at(high, True))
            for each in pieces
        ]
        mixed.append(
            Piece(low, high, *(sp.Add(*map(mul, shares, column)) for column in zip(*rows, strict=True)))
        )
    return mixed


def threshold_among(pieces: Sequence[Piece], mass: sp.Expr, upper: bool, inward: bool) -> sp.Expr:
    """The point with this mass above it, or below it. In a gap it is the outer end, unless `inward` is set."""
    pieces = pieces[:: -1 if upper else 1]
    for piece in pieces:
        near, far = (piece.high, piece.low) if upper else (piece.low, piece.high)
        reach = piece.tail_at(far, upper)
        if piece is pieces[-1] or ask(gap(mass, reach), POSITIVE if inward else NONNEGATIVE):
            break
    if known_equal(mass, piece.tail_at(near, upper)):
        return near
    if known_equal(mass, reach):
        return far
    return invert(piece.tail(upper), X, mass, piece.low, piece.high, -1 if upper else 1)
