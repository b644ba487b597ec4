"""The law of a·X + b, which is what arithmetic on a law gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_positive, is_zero, note, remembered, sign, signs
from rocsym.algebra.facts import Facts, signs_of_product
from rocsym.algebra.substitution import Values, may_meet, pieces_of
from rocsym.algebra.variables import MARKER, X
from rocsym.calculus.trends import is_monotone, trend
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.parts import MappedLattice, Parts
from rocsym.distributions.pieces import Piece
from rocsym.distributions.sample import Listed
from rocsym.errors import ParameterError
from rocsym.result import read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONZERO, REAL, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text

Found = TypeVar("Found")


def _line(point: sp.Expr, scale: sp.Expr, shift: sp.Expr) -> sp.Expr:
    return point * sign(scale) if point.is_infinite else scale * point + shift


def moved(parts: Parts, scale: sp.Expr, shift: sp.Expr) -> Parts:
    """The parts of scale·X + shift."""
    if (trend := sign(scale)) == 0:
        return Parts.certain(shift)
    if (scale, shift) == (1, 0):
        return parts

    def mapped(lattice: MappedLattice) -> MappedLattice:
        return replace(
            lattice,
            value=lambda k: _line(lattice.value(k), scale, shift),
            trend=trend * lattice.trend,
            limit=_line(lattice.limit, scale, shift),
        )

    own = [Condition(symbol, REAL) for symbol in sp.ordered(sp.Tuple(scale, shift).free_symbols)]
    stays_whole = scale in (1, -1) and shift.is_Integer
    parts = parts if stays_whole else parts.listed_if_short()
    off_whole = (each for run in parts.runs if not stays_whole for each in MappedLattice.of(run))
    return Parts(
        tuple((_line(value, scale, shift), mass) for value, mass in parts.atoms)[::trend],
        tuple((run if trend > 0 else run.reflected()).moved(shift) for run in parts.runs if stays_whole),
        tuple(
            (weight, AffineDensity(law, scale, shift, merged(law.conditions, own)))
            for weight, law in parts.densities
        ),
        tuple(map(mapped, (*off_whole, *parts.mapped))),
    )


@dataclass(frozen=True, repr=False)
class Affine(Distribution):
    """The law of scale·X + shift, where X has the law `original`."""

    original: Distribution
    scale: sp.Expr
    shift: sp.Expr
    conditions: Conditions

    def sources(self) -> tuple[Distribution, ...]:
        return (self.original,)

    @property
    def has_density(self) -> bool:
        return self.original.has_density and self.scale != 0

    @property
    def line(self) -> tuple[sp.Expr, sp.Expr]:
        """The scale and the shift in the current case."""
        return pieces_of(self.scale, {}), pieces_of(self.shift, {})

    def parts(self) -> Parts:
        return self._noted(self._parts())

    @remembered
    def _parts(self) -> Parts:
        return moved(self.original.parts(), *self.line)

    def _noted(self, found: Found) -> Found:
        words = saying("a line moves each value of {}, and with it the distribution function", self.original)
        note("an affine image", self.scale * MARKER + self.shift, sp.Function("g")(MARKER), sentence=words)
        return found

    def as_monotone_image(self) -> tuple[Distribution, sp.Expr, int]:
        if self.has_density or not (self.parts().mapped or (self.scale == -1 and self.parts().runs)):
            return super().as_monotone_image()
        (law, inner, trend), (scale, shift) = self.original.as_monotone_image(), self.line
        return law, scale * inner + shift, trend * sign(scale)

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        scale, shift = self.line
        if is_zero(scale):
            return super().beyond(point, upper, inclusive)
        return self.original.beyond(
            _line(point, 1 / scale, -shift / scale), upper == is_positive(scale), inclusive
        )

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        scale, shift = self.line
        if is_zero(scale):
            return super().mass_at(point)
        return self.original.mass_at(_line(safe.release(point), 1 / scale, -shift / scale))

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        scale, shift = self.line
        if is_zero(scale):
            return shift
        if is_positive(scale):
            return _line(self.original.quantile_at(p), scale, shift)
        return _line(self.original.parts().locate(safe.release(p), upper=True, inward=False)[0], scale, shift)

    def trend_in(self, x: sp.Symbol) -> Signs:
        found = signs_of_product([signs(self.scale), self.original.trend_in(x)]) | trend(self.shift, x)
        return found | ZERO if is_monotone(found) and not self.scale.has(x) else super().trend_in(x)

    def draws(self, drawing: Drawing) -> Array:
        over = min(self.scale.as_coeff_Mul()[0].q, 2**53)  # so that 3 × 1/10 is the double nearest to 3/10
        scale, shift = (drawing.value(each * over) for each in (self.scale, self.shift))
        return (scale * self.original.draws(drawing) + shift) / over

    def rebuilt(self, values: Values) -> Distribution:
        law, scale, shift = substituted((self.original, self.scale, self.shift), values)
        return _affine(law, scale, shift, ())

    def __repr__(self) -> str:
        factor = {1: "", -1: "-"}.get(self.scale, f"{_bracketed(self.scale)}*")
        shift = f" + {to_text(self.shift)}".replace(" + -", " - ", 1) if self.shift != 0 else ""
        return f"{factor}{self.original}{shift}"


def _bracketed(factor: sp.Expr) -> str:
    return to_text(factor) if factor.is_Symbol or factor.is_Integer else f"({to_text(factor)})"


class AffineDensity(Continuous, Affine):
    original: Continuous

    def as_image(self) -> tuple[Continuous, sp.Expr]:
        scale, shift = self.line
        return self.original, scale * X + shift

    @remembered
    def _moved(self, pieces: tuple[Piece, ...]) -> list[Piece]:
        scale, shift = map(safe.hold_awkward, self.line)
        trend, back, found = sign(scale), {X: (X - shift) / scale}, []
        for piece in pieces[::trend]:
            low, high = (_line(end, scale, shift) for end in (piece.low, piece.high)[::trend])
            density, *tails = (safe.replace(each, back) for each in (piece.density, piece.cdf, piece.sf))
            outside = (piece.below, piece.above)[::trend]
            found.append(Piece(low, high, trend * density / scale, *tails[::trend], *outside))
        return found

    def pieces(self) -> list[Piece]:
        return self._noted(self._moved(tuple(self.original.pieces())))

    def pieces_with_tails(self) -> list[Piece]:
        return self._noted(self._moved(tuple(self.original.pieces_with_tails())))

    def threshold_at(self, mass: sp.Expr, upper: bool, inward: bool = False) -> sp.Expr:
        scale, shift = map(safe.hold_awkward, self.line)
        return _line(self.original.threshold_at(mass, upper == is_positive(scale), inward), scale, shift)

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        return [_line(point, *self.line) for point in self.original.landmarks(masses)]


def _affine(law: Distribution, scale: sp.Expr, shift: sp.Expr, conditions: Conditions) -> Distribution:
    conditions = merged(law.conditions, conditions)
    if isinstance(law, Affine):
        scale, shift, law = scale * law.scale, scale * law.shift + shift, law.original
    if (scale, shift, conditions) == (1, 0, law.conditions):
        return law
    if isinstance(law, Listed) and law.tally and scale.is_Rational and shift.is_Rational and scale != 0:
        return law.of_tally(law.tally.moved(Fraction(scale.p, scale.q), Fraction(shift.p, shift.q)))
    has_atoms = law.has_atoms or may_meet(Condition(scale, ZERO), Facts().given(conditions))
    return (Affine if has_atoms else AffineDensity)(law, scale, shift, conditions)


def affine(
    law: Law, scale: object = 1, shift: object = 0, over: object = 1, less: object = 0
) -> Distribution:
    """The law of X·scale/over + shift - less. Arithmetic on a law calls this.

    >>> import rocsym as rs
    >>> (3 - 2 * rs.Exponential(1)).cdf(1).expr
    exp(-1)
    """
    if isinstance(shift, Law) or isinstance(less, Law):
        raise ParameterError(
            "for independent readings, write sum_of(first, second) or sum_of(first, -second)"
        )
    if isinstance(scale, Law) or isinstance(over, Law):
        raise ParameterError(
            "a law cannot be multiplied or divided by a law; for a random scale, use compound"
        )
    if not isinstance(law, Distribution):
        raise ParameterError(f"arithmetic needs the law of one marker; for a score of {law}, use projected")
    read = [read_argument(each, "a number in arithmetic on a law") for each in (scale, shift, over, less)]
    (a, b, c, d), brought = zip(*read, strict=True)
    conditions, divides = merged(law.conditions, *brought), Condition(c, NONZERO)
    if not may_meet(divides, Facts().given(conditions)):
        raise ParameterError("a law cannot be divided by 0")
    return _affine(law, a / c, b - d, merged(conditions, [divides]))
