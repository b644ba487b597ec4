"""The density of a sum of two readings, of which one at least has a density.

The density or a tail of X + Y at x is the mean, over X, of that of Y at x - X. Between two sums of the ends of their
pieces it has one formula: closed where the integration rules reach, and else an integral or a sum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    in_order,
    is_below,
    known_equal,
    remembered,
    sign,
    unrecorded,
)
from rocsym.algebra.substitution import Values
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration.terms import multiplied_out
from rocsym.constructions.depth import require_shallow
from rocsym.constructions.sums.forms import Form, normal
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.expectation import closed_or_integral
from rocsym.distributions.integrated import Integrated
from rocsym.distributions.parts import MappedLattice, Parts
from rocsym.distributions.pieces import Piece, overlaps, window
from rocsym.ratios.markers.components import normal_moments
from rocsym.special.quadratic_form import (
    GeneralizedChiSquaredDensity,
    GeneralizedChiSquaredP,
    GeneralizedChiSquaredQ,
)
from rocsym.summation.means import mean_over
from rocsym.symbolic.conditions import Conditions

_FIRST = dummy("y", "the first of two readings")
_SHIFT = dummy("t", "a reading that is given")


class Within(Continuous):
    """A part of a sum, which holds within one case of a derivation."""

    conditions: Conditions = ()

    def rebuilt(self, values: Values) -> Law:
        decline("a part of a sum has no symbols of its own")


def _is_elementary(expr: sp.Expr) -> bool:
    """Whether it holds only polynomials and exponentials, whose integrals are of the same kind."""
    powers = (each for each in expr.atoms(sp.Pow) if each.has(X))
    functions = (each for each in expr.atoms(sp.Function, sp.Integral, sp.Sum) if each.has(X))
    return all(each.exp.is_Integer and each.exp > 0 for each in powers) and all(
        isinstance(each, sp.exp) and each.exp.is_polynomial(X) and not each.exp.diff(X).has(X)
        for each in functions
    )


def difficulty(law: Continuous) -> int:
    """Laws are added from the easiest on, so that an integral, if one is left, comes last."""
    pieces = law.pieces()
    if all(_is_elementary(piece.density) for piece in pieces):
        return 0
    if any(piece.density.has(sp.Integral, sp.Sum) for piece in pieces):
        return 3
    return 1 if (pieces[0].low, pieces[0].high) == (-sp.oo, sp.oo) else 2


def _integral(integrand: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """Polynomials, as for many uniform laws, are far quicker without the rules."""
    plain = safe.release(sp.Tuple(integrand, low, high))
    if all(
        each.is_polynomial(X, _FIRST) and each.is_finite is not False for each in plain
    ) and not plain.atoms(sp.Function):
        primitive = sp.Poly(plain[0], _FIRST, X).integrate(_FIRST)
        upper, lower = (primitive.compose(sp.Poly(end, _FIRST, X)) for end in plain[:0:-1])
        return (upper - lower).as_expr()
    with unrecorded():
        return closed_or_integral(integrand, _FIRST, low, high)


def _collected(expr: sp.Expr) -> sp.Expr:
    terms = None if expr.has(sp.Integral) else attempt(multiplied_out, safe.hold_awkward(expr), X)
    return expr if terms is None else sp.Add(*(term.expr for term in terms))


def _spread(first: Sequence[sp.Expr], second: Sequence[sp.Expr]) -> list[sp.Expr]:
    """Landmarks of a sum, from those of its terms, of which the last are the medians."""
    return [*(a + second[-1] for a in first[:-1]), *(first[-1] + b for b in second)]


@dataclass(frozen=True)
class TwoDensities(Within, Integrated):
    """The integrals run over the first law, which therefore needs no closed tails."""

    first: Continuous
    second: Continuous

    def as_compound(self) -> tuple[Distribution, sp.Symbol, Distribution]:
        return self.second + _SHIFT, _SHIFT, self.first

    def _mean(
        self,
        own: list[Piece],
        other: list[Piece],
        formula: Callable[[Piece], sp.Expr],
        x: sp.Expr,
        start: sp.Expr,
    ) -> sp.Expr:
        """At an x that lies between `start` and the next break."""
        total = sp.S.Zero
        for bottom, top, partner in overlaps(other, -sp.oo, sp.oo):
            inner = safe.replace(formula(partner), {X: x - _FIRST})
            for piece in own if inner != 0 else ():
                if not (ends := window((piece.low, piece.high), (bottom, top), x, start)):
                    continue
                if partner.density == 0:
                    total += inner * piece.mass(*ends)
                else:
                    total += _integral(safe.replace(piece.density, {X: _FIRST}) * inner, *ends)
        require_shallow("this sum", total)
        return _collected(total)

    @remembered
    def pieces(self) -> list[Piece]:
        both, found = (self.first.pieces(), self.second.pieces()), []
        ends = [[end for each in own for end in (each.low, each.high) if not end.is_infinite] for own in both]
        for low, high in pairwise(in_order([-sp.oo, *(a + b for a in ends[0] for b in ends[1]), sp.oo])):
            with between(X, low, high):
                found.append(Piece(low, high, self._mean(*both, attrgetter("density"), X, low)))
        return [piece for piece in found if piece.density != 0]

    @remembered
    def pieces_with_tails(self) -> list[Piece]:
        pieces, found = self.pieces(), []
        if all(_is_elementary(piece.density) for piece in pieces):
            return super().pieces_with_tails()
        both = self.first.pieces_with_tails(), self.second.pieces_with_tails()
        if any(piece.cdf.has(sp.Integral, sp.Sum) for piece in both[1]):
            if not any(piece.density.has(sp.Integral) for piece in pieces):
                return super().pieces_with_tails()
            both = both[::-1]
        for piece in pieces:
            with between(X, piece.low, piece.high):
                cdf, sf = (self._mean(*both, attrgetter(tail), X, piece.low) for tail in ("cdf", "sf"))
            below, above = (
                sp.S.Zero if piece is outermost else self._mean(*both, attrgetter(tail), end, end)
                for tail, end, outermost in (("cdf", piece.low, pieces[0]), ("sf", piece.high, pieces[-1]))
            )
            found.append(replace(piece, cdf=cdf, sf=sf, below=below, above=above))
        return found

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        # Quadrature finds the flanks of an integral by itself, and each far point would cost it many.
        masses = masses[-3:] if any(piece.density.has(sp.Integral) for piece in self.pieces()) else masses
        return _spread(*(law.landmarks([*masses, sp.S.Half]) for law in (self.first, self.second)))


@dataclass(frozen=True)
class CountAndDensity(Within):
    """A count with too many values to list, which has mass 1, plus a reading with a density."""

    count: MappedLattice
    noise: Continuous

    @remembered
    def pieces(self) -> list[Piece]:
        own, count = self.noise.pieces(), self.count
        first = count.value(count.run.low)
        step = count.trend * (count.value(count.run.low + 1) - first)
        is_even = not (count.value(_FIRST + 1) - count.value(_FIRST)).expand().has(_FIRST)
        is_unbroken = all(known_equal(a.high, b.low) for a, b in pairwise(own))
        is_endless = own[0].low.is_infinite and own[-1].high.is_infinite
        if not is_unbroken or not (is_endless or (is_even and not is_below(own[-1].high - own[0].low, step))):
            decline("the noise is too narrow to fill the gaps between the values of a long count")
        last = count.limit if count.run.high == sp.oo else count.value(count.run.high)
        low, high = (first, last)[:: count.trend]
        stretches = overlaps(self.noise.pieces_with_tails(), -sp.oo, sp.oo)
        peak = (normal := normal_moments(self.noise)) and 1 / sp.sqrt(normal[1])  # a bound on its density

        def mean(name: str) -> sp.Expr:
            cases = [(getattr(piece, name), sp.Lt(X, top, evaluate=False)) for _, top, piece in stretches]
            function = (
                sp.Piecewise(*cases[:-1], (cases[-1][0], True), evaluate=False) if cases[1:] else cases[0][0]
            )
            function = safe.replace(function, {X: X - _FIRST})
            return mean_over(
                Parts(mapped=(count,)), function, _FIRST, False, peak if name == "density" else sp.S.One
            )

        low, high = safe.absorbed(low + own[0].low), safe.absorbed(high + own[-1].high)
        with between(X, low, high):
            return [Piece(low, high, *map(mean, ("density", "cdf", "sf")))]

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        parts, masses = Parts(mapped=(self.count,)), [*masses, sp.S.Half]
        own = [parts.locate(mass, upper)[0] for mass in masses for upper in (False, True)]
        return _spread(own, self.noise.landmarks(masses))


@dataclass(frozen=True)
class Squares(Within):
    """Gamma laws of any shapes and scales, and a normal one: the generalized chi-squared law."""

    forms: tuple[Form, ...]

    def pieces(self) -> list[Piece]:
        terms, x, sides = [], X, set()
        for form in self.forms:
            if form.kind is normal:
                terms += [sp.S.Zero, sp.S.One, form.weights[0]]
            else:
                shape, offset = form.weights
                terms += [form.scale / 2, 2 * shape, 2 * offset * form.scale**2]
                x -= offset * form.scale
            sides.add(0 if form.kind is normal else sign(form.scale))
        functions = GeneralizedChiSquaredDensity, GeneralizedChiSquaredP, GeneralizedChiSquaredQ
        whole = Piece(-sp.oo, sp.oo, *(function(*terms, x) for function in functions))
        if 0 in sides:
            return [whole]
        if len(sides) == 1:
            return [replace(whole, low=sp.S.Zero) if 1 in sides else replace(whole, high=sp.S.Zero)]
        return [whole.between(-sp.oo, sp.S.Zero), whole.between(sp.S.Zero, sp.oo)]

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        points = [sp.S.Zero]
        for form in self.forms:
            points = _spread(points, form.parts().densities[0][1].landmarks([*masses, sp.S.Half]))
        return points
