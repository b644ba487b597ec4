"""Compound laws: a parameter of a law is itself random.

Every mass, density and tail is the prior's mean of the law's own. An atom of the prior gives a component of a mixture.
The rest of the prior is cut into bands, on each of which the law keeps one normal form and each end of its support
moves one way. A point x then lies in a piece of the law for an interval of the parameter, which the inverses of the
piece's ends bound.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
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
    is_zero,
    note,
    remembered,
    unrecorded,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.piecewise import join
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy, unused_name
from rocsym.calculus.monotone import slope_of, trend_runs, zeros
from rocsym.constructions.depth import depth, require_shallow, shallow
from rocsym.constructions.integrated import with_tails
from rocsym.constructions.mixture import MOST_COMPONENTS, Mixed, MixedDensity, with_one_density
from rocsym.constructions.presumed import Presumed
from rocsym.constructions.truncation import require_one_marker
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.expectation import closed_or_integral
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice
from rocsym.distributions.parts import K, Parts, parts_of, require_listable
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.paths.definition import everywhere
from rocsym.result import Result
from rocsym.result.arguments import read_unknown
from rocsym.result.assembly import conditions_for
from rocsym.summation.means import mean_over
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition, Conditions, Property, merged
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.text import to_text

ZERO, ONE = sp.S.Zero, sp.S.One
_POINT = dummy("y", "of a law with cases")
_MOST_SUMMED = 300
_WHOLE = sp.Dummy(integer=True)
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

    @property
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


@dataclass(frozen=True, repr=False)
class Compound(Distribution):
    """`law`, when its `symbol` follows the `prior`. `is_spread` says whether that may have a density."""

    law: Distribution
    symbol: sp.Symbol
    prior: Distribution
    conditions: Conditions
    is_spread: bool = True

    @property
    def has_density(self) -> bool:
        return self.is_spread

    def given(self, value: sp.Expr) -> Distribution:
        return self.law.substituted({self.symbol: value})

    def as_compound(self) -> tuple[Distribution, sp.Symbol, Distribution]:
        t = dummy(self.symbol.name, f"the parameter of {self}")
        return self.given(t), t, self.prior

    def parts(self) -> Parts:
        return _parts(self)

    def split_prior(self) -> tuple[list[tuple[sp.Expr, sp.Expr]], list[Band]]:
        """The atoms of the prior that are taken one by one, and the bands."""
        law, t, _ = self.as_compound()
        prior, bands = self.prior.parts(), []
        if prior.mapped:
            decline("the prior has too many values that are not consecutive whole numbers")
        if len(prior.atoms) > MOST_COMPONENTS:
            raise ParameterError(
                f"a prior may have {MOST_COMPONENTS} single values, and this one has {len(prior.atoms):,}; round them"
            )
        atoms = list(prior.atoms)
        for run in prior.runs:
            if run.has_at_most(MOST_COMPONENTS):
                atoms += run.first_atoms(run.high - run.low + 1)
                continue
            # The law may degenerate at the first value, as a count of 0 trials does.
            atoms.append((run.low, run.mass(run.low)))
            low, high = run.low + sp.S.Half, run.high + sp.S.Half
            with between(t, low, high):
                bands.append(
                    Band(
                        t,
                        low,
                        high,
                        run.starting_at(run.low + 1),
                        parts_of(law),
                    )
                )
        for weight, smooth in prior.densities:
            for piece in smooth.pieces():
                bands += _bands(law, t, piece.low, piece.high, weight * safe.replace(piece.density, {X: t}))
        return atoms, bands

    def rebuilt(self, values: Values) -> Distribution:
        law, t, prior = self.as_compound()
        # A value may be written in the name of the random parameter, which must not capture it.
        law = law.substituted(values)
        taken = {each.name for each in law.free_symbols - {t}}
        if t not in law.free_symbols:
            return law
        symbol = (
            sp.Symbol(unused_name([self.symbol.name], taken)) if self.symbol.name in taken else self.symbol
        )
        return compound(law.substituted({t: symbol}), symbol, prior.substituted(values))

    def __repr__(self) -> str:
        return f"compound({self.law}, {to_text(self.symbol)}, {self.prior})"


def _bands(law: Distribution, t: sp.Symbol, low: sp.Expr, high: sp.Expr, density: sp.Expr) -> Iterator[Band]:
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


@remembered
def _parts(whole: Compound) -> Parts:
    if isinstance(whole.prior, Mixed):  # so that each integral has one peak to find
        each = (
            (share, replace(whole, prior=prior))
            for share, prior in whole.prior.components
            if not is_zero(share)
        )
        return with_one_density(Parts.mixed((share, _parts(law)) for share, law in each), whole.conditions)
    # Counts that a function has moved off the whole numbers are taken before it.
    law, t, prior = whole.as_compound()
    if prior.parts().mapped and (image := prior.as_monotone_image())[1] != X:
        return _parts(
            replace(whole, law=law.substituted({t: safe.replace(image[1], {X: t})}), symbol=t, prior=image[0])
        )
    with unrecorded():
        atoms, bands = whole.split_prior()
        components = [(mass, whole.given(value).parts()) for value, mass in atoms]
        components += [(ONE, _counts(band)) for band in bands]
        if spread := tuple(band for band in bands if band.spread != 0):
            is_all = len(spread) == len(bands) and not atoms and all(band.spread == 1 for band in spread)
            weight = ONE if is_all else tidy(sp.Add(*(band.mean(band.spread, most=ONE) for band in spread)))
            components.append((weight, Averaged(whole, spread, weight, whole.conditions).parts()))
    return with_one_density(Parts.mixed(components), whole.conditions)


@contextmanager
def _counting(low: sp.Expr, high: sp.Expr) -> Iterator[None]:
    """Reason about a count `X`. Its range takes in both ends, where a formula must hold too."""
    with between(X, low - sp.S.Half, high + sp.S.Half):
        for end, side in ((low, 1), (high, -1)):
            if not end.is_infinite:
                assume(side * (X - end), NONNEGATIVE)
        yield


def _counts(band: Band) -> Parts:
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
    return Parts(
        runs=(
            Lattice.of(
                safe.replace(mass, {X: K}),
                run.low,
                run.high,
                total=total,
                tails=(below, above),
                centre=centre,
            ),
        )
    )


@dataclass(frozen=True, repr=False)
class Averaged(Continuous):
    """The density that some bands give, which has this `weight` in the `whole` law."""

    whole: Compound
    bands: tuple[Band, ...]
    weight: sp.Expr
    conditions: Conditions

    is_averaged = True

    def _mean(self, share: Callable[..., sp.Expr], low: sp.Expr, high: sp.Expr, *more: bool) -> sp.Expr:
        with between(X, low, high), unrecorded():
            total = sp.Add(*(share(band, low, high, *more) for band in self.bands)) / self.weight
            return safe.hold_awkward(total if total.has(sp.Integral, sp.Sum) else tidy(total))

    @remembered
    def pieces(self) -> list[Piece]:
        cuts = in_order(end for band in self.bands for edge in band.edges for end in band.reach(edge))
        pieces = (Piece(*span, self._mean(Band.density, *span)) for span in pairwise(cuts))
        return [piece for piece in pieces if piece.density != 0]

    @remembered
    def pieces_with_tails(self) -> list[Piece]:
        pieces = self.pieces()
        is_open = any(piece.density.has(sp.Integral, sp.Sum) for piece in pieces)
        # A closed density gives the shorter tails, or else integrals that are quicker to evaluate.
        integrated = [] if is_open else with_tails(tuple(pieces))
        if integrated and not _has_open_tails(integrated):
            return integrated
        averaged = []
        for piece in integrated or pieces:
            cdf, sf = (self._mean(Band.tail, piece.low, piece.high, upper) for upper in (False, True))
            require_shallow(self, cdf, sf)
            if is_open:
                below = ZERO if piece is pieces[0] else safe.replace(cdf, {X: piece.low})
                above = ZERO if piece is pieces[-1] else safe.replace(sf, {X: piece.high})
                piece = replace(piece, below=below, above=above)
            averaged.append(replace(piece, cdf=cdf, sf=sf))
        return integrated if integrated and _has_open_tails(averaged) else averaged

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        if not _has_open_tails(self.pieces_with_tails()):
            return super().landmarks(masses)
        # Its own quantiles would be roots of integrals. Those of the law at typical parameters show as much.
        found = []
        prior = self.whole.prior.parts()
        typical = [point for _, smooth in prior.densities for point in smooth.landmarks(masses[-3::2])]
        typical += [
            Parts(runs=(run,)).locate(run.total * share, False)[0]
            for run in prior.runs
            for share in (ONE / 100, ONE / 2, ONE * 99 / 100)
        ]
        for value in typical:
            parts = self.whole.given(value).parts()
            found += [point for _, smooth in parts.densities for point in smooth.landmarks(masses[-3::2])]
            found += dict(parts.atoms)
        return found

    def rebuilt(self, values: Values) -> Distribution:
        laws = (law for _, law in self.whole.substituted(values).parts().densities)
        whole = next(laws)
        return whole.components[-1][1] if isinstance(whole, MixedDensity) else whole

    def __repr__(self) -> str:
        return repr(self.whole)


def _has_open_tails(pieces: list[Piece]) -> bool:
    return any(piece.sf.has(sp.Integral, sp.Sum) for piece in pieces)


class CompoundDensity(Continuous, Compound):
    @property
    def _smooth(self) -> Continuous:
        return _parts(self).densities[0][1]

    def _noted(self, pieces: list[Piece]) -> list[Piece]:
        if len(pieces) == 1:
            note(f"the density of {self}, as a mean over the prior", pieces[0].density, sp.Function("f")(X))
        return pieces

    def pieces(self) -> list[Piece]:
        return self._noted(self._smooth.pieces())

    def pieces_with_tails(self) -> list[Piece]:
        return self._noted(self._smooth.pieces_with_tails())

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        return self._smooth.landmarks(masses)


def _is_whole(count: sp.Expr, parameter: sp.Symbol, prior: Distribution, law: Distribution) -> bool:
    """Whether a function of the parameter is a whole number wherever the prior has mass."""
    parts, given = prior.parts(), (*prior.conditions, *law.conditions)
    wholes = {each.expr: _WHOLE for each in given if isinstance(each, Condition) and each.integer}
    values = [*(value.xreplace(wholes) for value, _ in parts.atoms), *(_WHOLE for _ in parts.runs)]
    return not (parts.densities or parts.mapped) and all(
        count.xreplace({parameter: each}).is_integer for each in values
    )


def conditioned(law: Law, value: Callable[[Distribution], sp.Expr]) -> tuple[Distribution, sp.Expr]:
    """The prior of a compound law, and a quantity given the parameter, as a formula in `X`.

    It declines unless that is closed. The prior's mean of it then needs one integral fewer.
    """
    found = law.as_compound() if isinstance(law, Distribution) else None
    inner, t, prior = found or decline()
    low, high = (prior.quantile_at(p) for p in (ZERO, ONE))
    gaps = [gap for end, gap in ((low, t - low), (high, high - t)) if not end.is_infinite]
    needs = [Condition(gap, NONNEGATIVE if prior.has_atoms else POSITIVE) for gap in gaps]
    given = facts().given([*needs, *(need for need in inner.conditions if t in need.free_symbols)])
    cases = explore(lambda: tidy(value(inner)), given)
    if any(case.error or case.value.has(sp.Integral, sp.Sum, Root) for case in cases):  # type: ignore[union-attr]
        decline()
    return prior, safe.replace(join(cases, given, t), {t: X})


def compound(law: Law, symbol: object, prior: Law) -> Distribution:
    """The law when one of its parameters, `symbol`, is itself random and follows the `prior`.

    >>> import rocsym as rs
    >>> r = sp.Symbol("r")
    >>> compound(rs.Exponential(r), r, rs.Gamma(2, rate=1)).sf(1).expr
    1/4
    """
    law, prior = (require_one_marker(each, "compound") for each in (law, require_law(prior, "the prior")))
    parameter = read_unknown(symbol, law.free_symbols)
    own = [
        each for each in law.conditions if parameter in each.free_symbols and not isinstance(each, Property)
    ]
    wholes = [each.expr for each in own if isinstance(each, Condition) and each.integer]
    needs = tuple(replace(each, integer=False) if isinstance(each, Condition) else each for each in own)
    presumed = Presumed.of([parameter], needs)
    others = tuple(each for each in law.conditions if parameter not in each.free_symbols)
    known = Result(sp.Add(*(law.free_symbols - {parameter}))).conditions

    def check() -> None:
        with suppress(ConditionError):
            presumed.require_on(prior)
            if all(_is_whole(each, parameter, prior, law) for each in wholes):
                return
        domain = ", ".join(map(str, own))
        raise ConditionError(
            f"the prior {prior} leaves the domain of {to_text(parameter)} in {law}, which is {domain}"
        )

    made = Compound(law, parameter, prior, conditions_for(check, merged(others, known, prior.conditions)))
    if not law.has_atoms:
        return shallow(CompoundDensity(law, parameter, prior, made.conditions))
    found: list[Parts] = []
    conditions_for(lambda: found.append(shallow(made).parts()), made.conditions)
    return replace(made, is_spread=any(parts.densities for parts in found))
