"""Two laws with densities: supports first, then tails, then integrals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, decline, explore, facts, known_equal, note, unrecorded
from rocsym.algebra.facts import Facts
from rocsym.algebra.ordinary import product
from rocsym.algebra.piecewise import join
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import terms_of
from rocsym.distributions.base import Continuous
from rocsym.distributions.expectation import as_integral, expectation
from rocsym.distributions.invariance import centre_of_symmetry, without_shared_map
from rocsym.distributions.pieces import Piece, overlaps
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.pairs.base import UNKNOWN_GROWTH, Pair
from rocsym.pairs.function import RATIO, Monomial, RatioFunction
from rocsym.pairs.growth import Growth
from rocsym.paths.base import Order, Path
from rocsym.paths.definition import everywhere
from rocsym.paths.densities import density_path, has_too_many_cases
from rocsym.ratios.stretches import collected, log_density
from rocsym.symbolic.implicit import Guide, integral

_LANDMARK_MASSES = (sp.Rational(1, 100), sp.Rational(1, 4), sp.S.Half)
_Part = tuple[Piece, sp.Expr, sp.Expr, sp.Expr]
"""A piece of a law, a statistic, and the ends between which its mean is taken."""


class _Overlap(NamedTuple):
    """An interval on which both laws have one piece, and `level` is the log likelihood ratio."""

    low: sp.Expr
    high: sp.Expr
    pieces: tuple[Piece, Piece]
    level: sp.Expr

    def integrand(self, f: RatioFunction) -> sp.Expr:
        densities, terms = [piece.density for piece in self.pieces], f.monomials()
        if terms is None or len(terms) != 1:
            return densities[CONTROLS] * f.at(safe.exp(self.level))
        (((s, n), weight),) = terms.items()
        if s in (0, 1):
            return product(product(weight, densities[int(s)]), self.level**n)
        logs = [log_density(piece) for piece in self.pieces]
        return weight * safe.exp((1 - s) * logs[CONTROLS] + s * logs[CASES]) * self.level**n


def density_guide(variable: sp.Symbol, weighing: Continuous, *others: Continuous) -> Guide:
    """Quadrature hints for integrals against the first density, from laws without symbols."""

    def on_the_line(function: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        return safe.release(join(explore(lambda: function(variable), ()), Facts()))

    def landmarks() -> tuple[sp.Expr, ...]:
        return tuple(
            safe.release(point) for law in (weighing, *others) for point in law.landmarks(_LANDMARK_MASSES)
        )

    points = explore(landmarks, ())[0].value or ()
    return Guide(variable, on_the_line(weighing.density_at), on_the_line(weighing.cdf_at), points)


@dataclass(frozen=True)
class DensityPair(Pair[Continuous]):
    weights: tuple[sp.Expr, sp.Expr] = (sp.S.One, sp.S.One)
    """Factors of the densities, for `weighted_mean` alone."""

    def path(self, order: Order) -> Path:
        return density_path(self.controls, self.cases, order)

    def densities(self) -> tuple[Continuous, ...]:
        return self._laws

    @cached_property
    def _is_unsplit(self) -> bool:
        """Whether the symbols leave so many cases that each law is taken as one piece, and nothing is closed."""
        return has_too_many_cases(self.controls, self.cases)

    @cached_property
    def _laws(self) -> tuple[Continuous, Continuous]:
        laws = self.controls, self.cases
        return laws if self._is_unsplit else without_shared_map(*laws)[:2]

    @cached_property
    def _pieces(self) -> list[list[Piece]]:
        return [[_as_one_piece(law)] if self._is_unsplit else law.pieces() for law in self._laws]

    def _cut(self, group: Group) -> Iterator[tuple[sp.Expr, sp.Expr, Piece, Piece]]:
        """A group's pieces, cut where the other's formula changes, each with the other's piece."""
        for piece in self._pieces[group]:
            for low, high, partner in overlaps(self._pieces[group.other], piece.low, piece.high):
                yield low, high, piece, partner

    @cached_property
    def _overlaps(self) -> list[_Overlap]:
        found = []
        for low, high, cases, controls in self._cut(CASES):
            if controls.density != 0:
                controls, cases = (
                    replace(piece, density=product(weight, collected(piece.density)))
                    for weight, piece in zip(self.weights, (controls, cases), strict=True)
                )
                level = log_density(cases) - log_density(controls)
                first, second = (_unsolved_symbols(piece.density) for piece in (controls, cases))
                with between(X, low, high):
                    is_zero = first == second and not self._is_unsplit and not terms_of(level, X)
                found.append(_Overlap(low, high, (controls, cases), sp.S.Zero if is_zero else level))
        return found

    def unshared(self, group: Group) -> Iterator[sp.Expr]:
        for low, high, piece, partner in self._cut(group):
            if partner.density == 0 and self._is_unsplit:
                yield integral(piece.density, X, low, high)
            elif partner.density == 0:
                yield overlaps(self._laws[group].pieces_with_tails(), low, high)[0][2].mass(low, high)

    def diverges(self, group: Group, growth: Growth | None) -> bool:
        for low, high, pieces, level in [] if self._is_unsplit else self._overlaps:
            own = level if group == CASES else -level
            with between(X, low, high):
                for end in ends(X, low, high):
                    if growth is None:
                        if attempt(end.limit, own) in (None, sp.oo):
                            decline(UNKNOWN_GROWTH)
                        continue
                    weight = product(pieces[group].density, safe.exp(product(sp.S(growth.power), own)))
                    converges = attempt(end.converges, weight, own**growth.logs)
                    if converges is False:
                        return True
                    if converges is None and growth.power != 0 and (weight.free_symbols == {X}):
                        decline("it is not known whether the integral converges")
        return False

    def _integrate(self, f: RatioFunction, closed: bool) -> sp.Expr:
        parts = [(each.integrand(f), X, each.low, each.high) for each in self._overlaps]
        if not closed and not self._is_unsplit:
            return sp.Add(*(as_integral(*part) for part in parts))
        defined = sp.Add(*(integral(*part) for part in parts))
        if self._is_unsplit:
            return decline() if closed else note("with the densities put in, over the whole line, ", defined)
        note("with the densities put in, ", defined)
        return sp.Add(*(integrate(*part) for part in parts))

    def weighted_mean(self, f: RatioFunction, weights: tuple[sp.Expr, sp.Expr], closed: bool) -> sp.Expr:
        """`over_shared`, where the densities are these shares of two laws with atoms."""
        held = safe.hold_awkward(weights[0]), safe.hold_awkward(weights[1])
        # The density of a censored law is divided by its share, which then cancels.
        if any(
            not w.is_Rational and pieces[0].density.has(w)
            for w, pieces in zip(held, self._pieces, strict=True)
        ):
            return replace(self, weights=held)._integrate(f, closed)
        controls, cases = weights
        return self.over_shared(RatioFunction(controls * f.at(cases / controls * RATIO)), closed)

    def _moment(self, term: Monomial) -> sp.Expr:
        """The cases' mean of the log ratio follows from the means of a few statistics, by linearity."""
        if term != (1, 1) or self._is_unsplit or any(self.unshared(CASES)):
            return super()._moment(term)
        own, parts = self._pieces[CASES], self._overlaps
        if all(each.level == 0 for each in parts):
            return note("the densities are equal", sp.S.Zero)
        if len(parts) == 1:
            idea = "the divergence is the mean of the log ratio under the law in its numerator, and the mean is linear"
            return expectation(own, parts[0].level, idea=idea)
        # A logarithm of the own density seldom has a closed integral over a part of its piece.
        entropy = [(piece, log_density(piece), piece.low, piece.high) for piece in own]
        cross = [(each.pieces[CASES], log_density(each.pieces[CONTROLS]), *each[:2]) for each in parts]
        note("that is the cross-entropy less the entropy", _as_integrals(entropy) - _as_integrals(cross))
        return _mean(own, entropy) - _mean(own, cross)

    def is_symmetric(self) -> bool:
        """A reflection exchanges two shifts of one symmetric law."""
        with unrecorded():
            centres = [] if self._is_unsplit else [attempt(centre_of_symmetry, law) for law in self._laws]
        if not centres or None in centres or len(self._pieces[CONTROLS]) != len(self._pieces[CASES]):
            return super().is_symmetric()
        shift = centres[CASES] - centres[CONTROLS]  # type: ignore[operator]
        return all(
            known_equal(one.low + (shift if one.low.is_finite is not False else 0), other.low)
            and tidy(one.density - safe.replace(other.density, {X: X + shift})) == 0
            for one, other in zip(*self._pieces, strict=True)
        )


def _unsolved_symbols(density: sp.Expr) -> set[sp.Symbol]:
    """Its symbols, once the equations of this case are used. Two densities with different ones are not equal."""
    return set().union(*(facts().solved.get(each, each).free_symbols for each in density.free_symbols))


@lru_cache(maxsize=8)
def _as_one_piece(law: Continuous) -> Piece:
    """The first case is the general one, and the others are its limits."""
    pieces = explore(law.pieces, law.conditions)[0].value or decline()
    (case,) = explore(lambda: everywhere(law.density_at, X), law.conditions)
    return Piece(pieces[0].low, pieces[-1].high, case.value)


def _as_integrals(parts: list[_Part]) -> sp.Expr:
    return sp.Add(
        *(integral(product(piece.density, statistic), X, low, high) for piece, statistic, low, high in parts)
    )


def _mean(pieces: list[Piece], parts: list[_Part]) -> sp.Expr:
    """The mean of a statistic that is given by parts."""
    if len({statistic for _, statistic, _, _ in parts}) == 1:
        return expectation(pieces, parts[0][1], _as_integrals(parts))
    return sp.Add(
        *(integrate(product(piece.density, statistic), X, low, high) for piece, statistic, low, high in parts)
    )
