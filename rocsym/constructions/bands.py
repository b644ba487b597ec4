"""The prior of a compound law, cut into bands, and each band's share in the masses, the density and the tails.

On a band the law keeps one normal form, and each end of its support moves one way. A point x then lies in a piece of
the law for an interval of the parameter, which the inverses of the piece's ends bound.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    assume,
    between,
    decline,
    explore,
    facts,
    in_order,
    is_at_most,
    is_below,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.monotone import slope_of, trend_runs, zeros
from rocsym.constructions.depth import depth
from rocsym.constructions.mixture import MOST_COMPONENTS
from rocsym.distributions.base import Continuous, Distribution
from rocsym.distributions.expectation import closed_or_integral
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice
from rocsym.distributions.parts import K, Parts, parts_of, require_listable
from rocsym.distributions.pieces import Piece
from rocsym.paths.definition import everywhere
from rocsym.summation.means import mean_over
from rocsym.symbolic.conditions import NONNEGATIVE

ZERO, ONE = sp.S.Zero, sp.S.One
_POINT = dummy("y", "of a law with cases")
_MOST_SUMMED = 300
_MOVES = f"both ends of its support, or an atom, move with a parameter that has over {MOST_COMPONENTS} values"


@dataclass(frozen=True)
class Band:
    """An interval of the parameter `t`, the prior on it, and the law's `parts` there.

    The prior is a density in `t`, or a lattice.
    """

    t: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    prior: sp.Expr | Lattice
    parts: Parts

    def mean(self, function: sp.Expr, *limits: sp.Expr, most: sp.Expr | None = None) -> sp.Expr:
        """The share of the band, or of its part between two limits, in the prior's mean of a function."""
        if isinstance(self.prior, Lattice):
            return mean_over(Parts(runs=(self.prior,)), function, self.t, most=most).xreplace({K: self.t})
        return closed_or_integral(self.prior * function, self.t, *(limits or (self.low, self.high)))

    @property
    def typical(self) -> sp.Expr:
        """Some value of the parameter in the band."""
        ends = [end for end in (self.low, self.high) if not end.is_infinite]
        return sp.Add(*ends) / 2 if len(ends) != 1 else self.low + 1 if self.high == sp.oo else self.high - 1

    def reach(self, point: sp.Expr) -> tuple[sp.Expr, ...]:
        """Where a point that moves with the parameter starts and stops."""
        if not point.has(self.t):
            return point, point
        with between(self.t, self.low, self.high):
            return tuple(tidy(end.limit(point)) for end in ends(self.t, self.low, self.high))

    def passing(self, point: sp.Expr, low: sp.Expr, high: sp.Expr) -> tuple[tuple[sp.Expr, ...], ...]:
        """For an `X` between low and high: the interval of the parameter with the point below it, and that above."""
        first, last = self.reach(point)
        whole = self.low, self.high
        if is_at_most(first, low) and is_at_most(last, low):
            return whole, ()
        if is_at_most(high, first) and is_at_most(high, last):
            return (), whole
        trend = 1 if is_below(first, last) else -1
        at = invert(point, self.t, X, *whole, trend)
        return ((self.low, at), (at, self.high))[::trend]

    @cached_property
    def pieces(self) -> list[Piece]:
        """Those of the law's density, with its weight."""
        with between(self.t, self.low, self.high):
            return [
                piece.weighted(weight)
                for weight, law in self.parts.densities
                for piece in self._pieces_of(law)
            ]

    def _pieces_of(self, law: Continuous) -> list[Piece]:
        """If kinks or an end move with a count, the law is one piece with cases, which stay under the sum."""
        pieces = law.pieces_with_tails()
        edges = sp.Tuple(*(end for piece in pieces for end in (piece.low, piece.high)))
        if not (isinstance(self.prior, Lattice) and edges.has(self.t)):
            return pieces
        has_gaps = any(a.high != b.low for a, b in pairwise(pieces))
        if has_gaps or (edges[0].has(self.t) and edges[-1].has(self.t)):
            decline(_MOVES)
        prior, outermost = self.prior, []
        for end, place in ((edges[0], 0), (edges[-1], -1)):
            far = [
                tidy(Approach(self.t, at, side).limit(end)) for at, side in ((prior.low, 1), (prior.high, -1))
            ]
            if end.has(self.t) and len(trend_runs(end, self.t, self.low, self.high)) > 1:
                decline(_MOVES)
            outermost.append(in_order(far)[place])
        formulas = (everywhere(each, _POINT) for each in (law.density_at, law.cdf_at, law.sf_at))
        return [Piece(*outermost, *(safe.replace(each, {_POINT: X}) for each in formulas))]

    @property
    def moving_atoms(self) -> list[tuple[sp.Expr, sp.Expr]]:
        """Those that a prior with a density spreads out."""
        atoms = () if isinstance(self.prior, Lattice) else self.parts.atoms
        return [(value, mass) for value, mass in atoms if value.has(self.t)]

    @property
    def edges(self) -> list[sp.Expr]:
        """The points at which the law's formulas change, other than its fixed atoms."""
        return [*(end for each in self.pieces for end in (each.low, each.high)), *dict(self.moving_atoms)]

    @property
    def spread(self) -> sp.Expr:
        """The law's mass that becomes a density."""
        return sp.Add(*(weight for weight, _ in self.parts.densities), *dict(self.moving_atoms).values())

    def _within(self, piece: Piece, low: sp.Expr, high: sp.Expr) -> tuple[sp.Expr, ...]:
        """The interval of the parameter on which the piece holds `X`."""
        started, unfinished = self.passing(piece.low, low, high)[0], self.passing(piece.high, low, high)[1]
        if not (started and unfinished):
            return ()
        whole = self.low, self.high
        return tuple(b if a == end else a for a, b, end in zip(started, unfinished, whole, strict=True))

    def density(self, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        """The band's share in the density at an `X` between low and high."""
        spans = ((piece, self._within(piece, low, high)) for piece in self.pieces)
        total = sp.Add(*(self.mean(piece.density, *span) for piece, span in spans if span))
        for value, mass in self.moving_atoms:
            below, above = self.passing(value, low, high)
            if below and above and not isinstance(self.prior, Lattice):
                trend, at = (1, below[1]) if below[1] == above[0] else (-1, below[0])
                total += safe.replace(trend * self.prior * mass / slope_of(value, self.t), {self.t: at})
        return total

    def tail(self, low: sp.Expr, high: sp.Expr, upper: bool) -> sp.Expr:
        """The band's share in the mass above such an `X`, or below it."""
        terms = [(mass, self.passing(value, low, high)[upper]) for value, mass in self.moving_atoms]
        for piece in self.pieces:
            with between(self.t, self.low, self.high):
                before = piece.above if upper else piece.below
                weight = self.parts.densities[0][0]
                mass = tidy(weight - piece.below - piece.above)
            terms.append((piece.tail(upper) - before, self._within(piece, low, high)))
            terms.append((mass, self.passing(piece.low if upper else piece.high, low, high)[upper]))
        return sp.Add(*(self.mean(function, *span, most=ONE) for function, span in terms if span))


def bands_of(
    law: Distribution, t: sp.Symbol, low: sp.Expr, high: sp.Expr, density: sp.Expr
) -> Iterator[Band]:
    """An interval of the prior's density, cut where the law changes its form and where one of its edges turns."""

    def edges() -> list[sp.Expr]:
        parts = parts_of(law)
        pieces = (piece for _, smooth in parts.densities for piece in smooth.pieces_with_tails())
        return [*(end for piece in pieces for end in (piece.low, piece.high)), *dict(parts.atoms)]

    cases = explore(edges, facts().within(t, low, high))
    switches = {answer.expr for case in cases for answer in case.answers if answer.expr.has(t)}
    switches |= {slope_of(edge, t) for case in cases for edge in case.value or () if edge.has(t)}
    cuts = in_order(cut for each in sp.ordered(switches) if each.has(t) for cut in zeros(each, t, low, high))
    for left, right in pairwise([low, *cuts, high]):
        with between(t, left, right):
            parts = parts_of(law)
        yield Band(t, left, right, density, parts)


@contextmanager
def _counting(low: sp.Expr, high: sp.Expr) -> Iterator[None]:
    """Reason about a count `X`. Its range takes in both ends, where a formula must hold too."""
    with between(X, low - sp.S.Half, high + sp.S.Half):
        for end, side in ((low, 1), (high, -1)):
            if not end.is_infinite:
                assume(side * (X - end), NONNEGATIVE)
        yield


def atoms_of(band: Band) -> Parts:
    """The band's share in the atoms."""
    with between(band.t, band.low, band.high):
        is_short = all(run.has_at_most(MOST_WRITTEN_OUT) for run in band.parts.runs)
        parts = band.parts.listed() if is_short else band.parts
    fixed = (atom for atom in parts.atoms if not atom[0].has(band.t))
    atoms = tuple((value, safe.release(tidy(band.mean(mass, most=ONE)))) for value, mass in fixed)
    found = [(ONE, Parts(atoms)), *((ONE, _lattice(band, run)) for run in parts.runs)]
    for value, mass in parts.atoms if isinstance(band.prior, Lattice) else ():
        if (value - band.t).is_Integer and not mass.has(band.t):
            found.append((mass, Parts(runs=(band.prior.moved(value - band.t),))))
        elif value.has(band.t):
            decline(_MOVES)
    return Parts.mixed(found)


def _thinned(band: Band, run: Lattice) -> Parts:
    """For counts from 0 up to the parameter, which is a count too: the mass at k is a sum over t ≥ k."""
    prior, t = band.prior, band.t
    if not (isinstance(prior, Lattice) and prior.low.is_Integer and (run.low, run.high) == (0, t)):
        decline("the range of its counts moves with the parameter")
    require_listable(prior.low)

    def mass(k: sp.Expr, first: sp.Expr) -> sp.Expr:
        later = safe.replace(prior.mass(t) * run.mass(k), {t: first + K})
        return Lattice.of(later, ZERO, prior.high - first).total

    few = tuple((sp.S(k), tidy(mass(sp.S(k), prior.low))) for k in range(prior.low))
    with _counting(prior.low, prior.high):
        formula = tidy(mass(X, X))
    rest = tidy(band.mean(run.total, most=ONE) - sp.Add(*dict(few).values()))
    return Parts(few, (Lattice.of(safe.replace(formula, {X: K}), prior.low, prior.high, total=rest),))


def _lattice(band: Band, run: Lattice) -> Parts:
    """The masses are means, and so are the tails, unless the masses are closed or few, and so are summed."""
    if sp.Tuple(run.low, run.high).has(band.t):
        return _thinned(band, run)
    with _counting(run.low, run.high - 1), between(band.t, band.low, band.high):
        given = run.mass(X), run.total, run.tail(X, upper=False), run.tail(X, upper=True)
    with _counting(run.low, run.high):
        mass, total = (tidy(band.mean(each, most=ONE)) for each in given[:2])
        is_summed = not depth(mass, {X}) or run.has_at_most(_MOST_SUMMED)
        tails = [] if is_summed else [band.mean(each, most=ONE) for each in given[2:]]
    below, above = [safe.replace(tail, {X: K}) for tail in tails] or (None, None)
    centre = safe.replace(run.centre, {band.t: band.typical}) if depth(mass, {X}) else None
    formula = safe.replace(mass, {X: K})
    averaged = Lattice.of(formula, run.low, run.high, total=total, tails=(below, above), centre=centre)
    return Parts(runs=(averaged,))
