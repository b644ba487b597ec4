"""Compound laws: a parameter of a law is itself random.

Every mass, density and tail is the prior's mean of the law's own. An atom of the prior gives a component of a mixture,
and the rest of it is cut into `bands`, over which the integration rules or the rules for sums take the mean.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    between,
    decline,
    explore,
    facts,
    in_order,
    is_zero,
    note,
    remembered,
    unrecorded,
)
from rocsym.algebra.piecewise import join
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy, unused_name
from rocsym.constructions.bands import Band, atoms_of, bands_of
from rocsym.constructions.depth import require_shallow, shallow
from rocsym.constructions.mixture import MOST_COMPONENTS, Mixed, MixedDensity, with_one_density
from rocsym.constructions.presumed import Presumed
from rocsym.constructions.truncation import require_one_marker
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.integrated import with_tails
from rocsym.distributions.parts import Parts, parts_of
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.result import Result
from rocsym.result.arguments import read_unknown
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition, Conditions, Property, merged
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text

ZERO, ONE = sp.S.Zero, sp.S.One
_WHOLE = sp.Dummy(integer=True)


@dataclass(frozen=True, repr=False)
class Compound(Distribution):
    """`law`, when its `symbol` follows the `prior`. `is_spread` says whether that may have a density."""

    law: Distribution
    symbol: sp.Symbol
    prior: Distribution
    conditions: Conditions
    is_spread: bool = True
    has_density = property(lambda self: self.is_spread)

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
            if not run.low.is_infinite:
                atoms.append((run.low, run.mass(run.low)))
                run = run.starting_at(run.low + 1)
            low, high = run.low - sp.S.Half, run.high + sp.S.Half
            with between(t, low, high):
                bands.append(Band(t, low, high, run, parts_of(law)))
        for weight, smooth in prior.densities:
            for piece in smooth.pieces():
                bands += bands_of(law, t, piece.low, piece.high, weight * safe.replace(piece.density, {X: t}))
        return atoms, bands

    def draws(self, drawing: Drawing) -> Array:
        return self.law.draws(drawing.knowing(self.symbol, drawing.inside(self.prior)))

    def rebuilt(self, values: Values) -> Distribution:
        law, t, prior = self.as_compound()
        # A value may be written in the name of the random parameter, which must not capture it.
        law = law.substituted(values)
        taken = {each.name for each in law.free_symbols - {t}}
        if t not in law.free_symbols:
            return law
        name = self.symbol.name
        symbol = sp.Symbol(unused_name([name], taken)) if name in taken else self.symbol
        return compound(law.substituted({t: symbol}), symbol, prior.substituted(values))

    def __repr__(self) -> str:
        return f"compound({self.law}, {to_text(self.symbol)}, {self.prior})"


@remembered
def _parts(whole: Compound) -> Parts:
    if isinstance(whole.prior, Mixed):  # so that each integral has one peak to find
        present = (each for each in whole.prior.components if not is_zero(each[0]))
        each = ((share, replace(whole, prior=prior)) for share, prior in present)
        return with_one_density(Parts.mixed((share, _parts(law)) for share, law in each), whole.conditions)
    # Counts that a function has moved off the whole numbers are taken before it.
    law, t, prior = whole.as_compound()
    if prior.parts().mapped and (image := prior.as_monotone_image())[1] != X:
        law = law.substituted({t: safe.replace(image[1], {X: t})})
        return _parts(replace(whole, law=law, symbol=t, prior=image[0]))
    with unrecorded():
        atoms, bands = whole.split_prior()
        components = [(mass, whole.given(value).parts()) for value, mass in atoms]
        components += [(ONE, atoms_of(band)) for band in bands]
        if spread := tuple(band for band in bands if band.spread != 0):
            is_all = len(spread) == len(bands) and not atoms and all(band.spread == 1 for band in spread)
            weight = ONE if is_all else tidy(sp.Add(*(band.mean(band.spread, most=ONE) for band in spread)))
            components.append((weight, Averaged(whole, spread, weight, whole.conditions).parts()))
    return with_one_density(Parts.mixed(components), whole.conditions)


@dataclass(frozen=True, repr=False)
class Averaged(Continuous):
    """The density that some bands give, which has this `weight` in the `whole` law."""

    whole: Compound
    bands: tuple[Band, ...]
    weight: sp.Expr
    conditions: Conditions

    is_averaged = True

    def _mean(self, share: Callable[..., sp.Expr], low: sp.Expr, high: sp.Expr, *more: bool) -> sp.Expr:
        bands = [band for band in self.bands if band.edges]  # its pieces are found before `X` is confined
        with between(X, low, high), unrecorded():
            total = sp.Add(*(share(band, low, high, *more) for band in bands)) / self.weight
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
            note(
                "a mean over the prior",
                pieces[0].density,
                sp.Function("f")(X),
                sentence=saying("as a mean over the prior, {} has the density ", self),
            )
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
