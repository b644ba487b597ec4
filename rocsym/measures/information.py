"""The Fisher information of one observation: the mean product of two scores, the derivatives of its log density.

The usual theory of maximum likelihood needs a support that stays where it is. Within the support a density may have a
kink that moves, as Laplace's has, but no such jump (van der Vaart, Asymptotic Statistics, section 7.2).
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NoReturn

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    attempt,
    between,
    briefly,
    decline,
    explore,
    facts,
    known_equal,
    note,
)
from rocsym.algebra.rational import factored
from rocsym.algebra.slopes import OnBoundary, score, slope
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.expectation import as_integral, closed_or_integral, diverges, expectation
from rocsym.distributions.joint import Joint, MultivariateNormal
from rocsym.distributions.joint_matrices import Matrix, inverse_form, linked_groups, part
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import K, Parts
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.groups import CONTROLS
from rocsym.pairs import guide_of_law
from rocsym.result import Recipe, Result, derive
from rocsym.summation.means import sum_on
from rocsym.summation.sums import Span, TwoLaws
from rocsym.symbolic.conditions import NONNEGATIVE, NONPOSITIVE, Condition, Conditions, merged
from rocsym.symbolic.text import to_text

_INTERIOR = "on the edge of its range, an estimate is not asymptotically normal"


def independent_blocks(law: Law) -> list[tuple[Law, sp.Expr]]:
    """The laws whose informations add up to that of this one, each with its copies."""
    rounds = law.rounds if isinstance(law, Joint) else [((law,), sp.S.One)]
    return [(block, copies) for blocks, copies in rounds for block in blocks]


def information(law: Law, first: sp.Symbol, second: sp.Symbol) -> Result:
    """One entry of the information matrix of a law of one marker, or of jointly normal ones."""
    entry = _Entry(law, ({first: sp.S.One}, {second: sp.S.One}))
    # It is a derivative, and so cannot be derived again once its symbols have numbers.
    return derive(entry.value, _interior(law), None, guide=Recipe(guide_of_law, (law,)), label="I")


def _interior(law: Law) -> Conditions:
    """The law's conditions, with every closed end left out."""
    own = [each for each in law.conditions if isinstance(each, Condition)]
    if whole := next((each.expr for each in own if each.integer), None):
        raise ParameterError(
            f"{to_text(whole)} in {law} is a whole number, so it has no Fisher information; give it its value"
        )
    closed = (each for each in own if each.signs in (NONNEGATIVE, NONPOSITIVE))
    return merged(
        law.conditions, [Condition(each.expr, each.signs - {0}, reason=_INTERIOR) for each in closed]
    )


@dataclass(frozen=True)
class _Entry:
    """The information of a law on two parameters, each given as the one symbol that moves."""

    law: Law
    both: tuple[dict[sp.Symbol, sp.Expr], dict[sp.Symbol, sp.Expr]]

    def value(self) -> sp.Expr:
        try:
            if isinstance(self.law, MultivariateNormal):
                return self._of_normals(self.law)
            assert isinstance(self.law, Distribution)
            law, function, _ = self.law.as_monotone_image()
            self._require_fixed(function)
            parts = law.parts()
            return self._of_atoms(parts) + sp.Add(*(self._of_density(*each) for each in parts.densities))
        except OnBoundary:
            raise ConditionError(f"the formula of {self.law} changes there") from None

    def _slopes(self, expr: sp.Expr) -> list[sp.Expr]:
        return [slope(expr, rates) for rates in self.both]

    def _of_mass(self, mass: sp.Expr) -> sp.Expr:
        return sp.S.Zero if mass == 0 else sp.Mul(*self._slopes(mass)) / mass

    def _moved_by(self, place: sp.Expr) -> sp.Symbol | None:
        return next((symbol for rates in self.both for symbol in rates if slope(place, rates) != 0), None)

    def _require_fixed(self, *places: sp.Expr) -> None:
        for symbol in filter(None, map(self._moved_by, places)):
            self._refuse(f"the support of {self.law} depends on {to_text(symbol)}")

    def _refuse(self, fault: str) -> NoReturn:
        raise ParameterError(
            f"{fault}, so the Fisher information does not give the variance of its estimate; "
            "give that parameter its value, or use delta_variance with a covariance of your own"
        )

    def _of_normals(self, law: MultivariateNormal) -> sp.Expr:
        """μ′ᵀ Σ⁻¹ μ′ + tr(Σ⁻¹ Σ′ Σ⁻¹ Σ′)/2, as in Kay, Estimation Theory, section 3.9."""
        total = sp.S.Zero
        for group in linked_groups(law.cov):
            cov, mean = part(law.cov, group), sp.Matrix([law.mean[place] for place in group])
            inverse = _inverse(cov)
            shifts, changes = (
                [each.applyfunc(partial(slope, rates=rates)) for rates in self.both]
                for each in (mean, sp.Matrix(cov))
            )
            total += (
                shifts[0].dot(inverse * shifts[1]) + (inverse * changes[0] * inverse * changes[1]).trace() / 2
            )
        return note("for jointly normal markers, the information is ", factored(total))

    def _of_atoms(self, parts: Parts) -> sp.Expr:
        if parts.mapped:
            decline("the law has too many values that are not consecutive whole numbers")
        self._require_fixed(*(value for value, _ in parts.atoms), *(run.low for run in parts.runs))
        if len(parts.runs) == 1 and (whole := self._of_run(parts.runs[0])) is not None:
            counted = Parts(runs=parts.runs)
            changes = (
                self._of_mass(parts.mass(at)) - self._of_mass(counted.mass(at)) for at, _ in parts.atoms
            )
            return note("the score is linear in the count", whole + sp.Add(*changes))
        discrete = replace(parts, densities=())
        total = sp.Add(
            *(
                self._of_span(discrete, place)
                if isinstance(place, Span)
                else self._of_mass(discrete.mass(place))
                for place in TwoLaws((discrete, discrete)).places(CONTROLS)
            )
        )
        return total and note("the information is the mean product of the scores of the atoms", total)

    def _of_run(self, run: Lattice) -> sp.Expr | None:
        """If one score is a + b·k, its mean product with the other is b times the other's slope of the mean."""
        for own, other in (self.both, self.both[::-1]) if run.is_whole_katz else ():
            if not (weight := tidy(score(run.counts.mass(K), own).diff(K))).has(K):
                return self._of_mass(run.weight) + run.weight * weight * slope(run.require_katz().mean, other)
        return None

    def _of_span(self, parts: Parts, span: Span) -> sp.Expr:
        """One series for each lattice, since each has its largest terms in a place of its own."""
        runs = span.runs_of(parts)
        mass = sp.Add(*(run.mass(K) for run in runs))
        with between(K, span.first - sp.S.Half, span.last + sp.S.Half):
            product = sp.Mul(*(score(mass, rates) for rates in self.both))
        within = filter(None, (run.within(span.first, span.last) for run in runs))
        return product and sp.Add(*(sum_on(run, product, closed=False) for run in within))

    def _of_density(self, weight: sp.Expr, law: Continuous) -> sp.Expr:
        pieces = law.pieces()
        self._require_regular(pieces)
        with briefly():
            total = attempt(self._by_curvature, *pieces) if len(pieces) == 1 else None
        if total is None:
            total = note(
                "the information is the mean product of the scores", sp.Add(*map(self._by_scores, pieces))
            )
        return self._of_mass(weight) + weight * total

    def _require_regular(self, pieces: list[Piece]) -> None:
        self._require_fixed(pieces[0].low, pieces[-1].high)
        for left, right in pairwise(pieces):
            if not known_equal(left.high, right.low):
                self._require_fixed(left.high, right.low)
            elif symbol := self._moved_by(left.high) or self._moved_by(right.low):
                below, above = _height(left, left.high, -1), _height(right, right.low, 1)
                if below.is_infinite or tidy(below - above) != 0:
                    self._refuse(
                        f"the density of {self.law} has a jump or a pole that moves with {to_text(symbol)}"
                    )

    def _by_curvature(self, piece: Piece) -> sp.Expr:
        """For a smooth density the entry is also minus the mean slope of a score, which is often simpler."""
        if piece.density.is_Add:
            decline()
        with between(X, piece.low, piece.high):
            curvature = safe.hold_awkward(
                tidy(-slope(tidy(score(piece.density, self.both[0])), self.both[1]))
            )
        defined = as_integral(piece.density * curvature, X, piece.low, piece.high)
        note("the information is minus the mean second derivative of the log density", defined)
        return expectation([piece], curvature)

    def _by_scores(self, piece: Piece) -> sp.Expr:
        with between(X, piece.low, piece.high):
            first, second = (score(piece.density, rates) for rates in self.both)
        is_infinite = partial(diverges, piece.density, first**2, piece.low, piece.high)
        # A first look keeps the cases of the tails out of the formula, if it is finite in all of them.
        cases = attempt(explore, is_infinite, facts()) if first == second != 0 else None
        if cases and any(case.value for case in cases) and is_infinite():
            raise ConditionError(f"the Fisher information of {self.law} is infinite")
        # That of a mixture closes only in special cases, which are not worth telling apart.
        integrator = as_integral if piece.density.is_Add and piece.density.has(sp.exp) else closed_or_integral
        constant, integrand = (piece.density * first * second).as_independent(X, as_Add=False)
        return constant * integrator(integrand, X, piece.low, piece.high)


def _inverse(matrix: Matrix) -> sp.Matrix:
    """Each entry from the quadratic form, at the sum and the difference of two unit vectors."""
    units = sp.eye(len(matrix))

    def entry(i: int, j: int) -> sp.Expr:
        plus, minus = (inverse_form(matrix, tuple(units[:, i] + side * units[:, j])) for side in (1, -1))
        return factored((plus - minus) / 4)

    return sp.Matrix(*units.shape, entry)


def _height(piece: Piece, end: sp.Expr, side: int) -> sp.Expr:
    with between(X, piece.low, piece.high):
        return Approach(X, end, side).limit(piece.density)
