"""Components whose log likelihood ratio Λ is a generalized chi-squared variable.

They are known by the derivative of K(s) = ln ∫ f₀^(1-s) f₁^s, the cumulant function of Λ under the controls,
being rational. Under the cases the cumulant function is K(1 + s).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, decline, is_zero, known, known_equal
from rocsym.algebra.powers import split_log, square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.tidy import tidy
from rocsym.distributions.base import Continuous
from rocsym.distributions.families.gamma_group import Gamma
from rocsym.distributions.families.real_line import Normal
from rocsym.distributions.joint_matrices import Pencil, Polynomial
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.ratios.markers.components import Normals
from rocsym.ratios.markers.transforms import S, closed_transform
from rocsym.ratios.stretches import Stretch
from rocsym.special.quadratic_form import AtRoot
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE

QUARTER = sp.Rational(1, 4)
_HIGHEST_DEGREE = (
    3  # of a determinant in an integrand; beyond it, a product over its roots is easier to bound
)

Term = tuple[sp.Expr, sp.Expr, sp.Expr]
"""w, ν and v, as in `rocsym.special.quadratic_form`."""


def _affinity(w: sp.Expr, df: sp.Expr, v: sp.Expr, t: sp.Expr) -> sp.Expr:
    """|exp K(1/2 + it)|² for one term."""
    plain = (lambda expr: expr) if w.has(AtRoot) else factored
    widening = 1 + plain(2 * w / (1 - w)) ** 2 * t**2
    height, rate = plain((1 - 2 * w) / (1 - w) ** 2), plain(v / ((1 - 2 * w) * (1 - w)))
    power = safe.hold_awkward(df / 2)
    height = height if w.has(AtRoot) else safe.hold_awkward(height)
    return height**power * widening**-power * sp.exp(-rate * (QUARTER + t**2) / widening)


class Shift(NamedTuple):
    """Two unit normal laws, of which the cases' mean is not the lower."""

    controls: Continuous
    cases: Continuous


@dataclass(frozen=True)
class Squares:
    """Under the controls, Λ is w χ²(df) + √v Z plus the constant that makes E[exp Λ] = 1."""

    w: sp.Expr
    df: sp.Expr
    v: sp.Expr

    @property
    def _gap(self) -> sp.Expr:
        return factored(1 - 2 * self.w)

    def terms(self, group: Group) -> list[Term]:
        tilt = self._gap if group is CASES else sp.S.One
        return [(factored(self.w / tilt), self.df, factored(self.v / tilt**3))]

    def shift(self, group: Group) -> sp.Expr:
        return (
            self.df * safe.log(self._gap) / 2
            + self.v * (1 / self._gap**2 if group is CASES else -1 / self._gap) / 2
        )

    def vertex(self) -> sp.Expr | None:
        """The one value of Λ at which its law is not smooth, if there is one."""
        if is_zero(self.w):
            return sp.S.Zero if is_zero(self.v) else None
        return self.shift(CONTROLS) - self.v / (4 * self.w)

    def affinity(self, t: sp.Expr) -> sp.Expr:
        return _affinity(self.w, self.df, self.v, t)

    def repeated(self, copies: sp.Expr) -> "Squares":
        return Squares(self.w, copies * self.df, copies * self.v)

    def as_pair(self) -> tuple[Continuous, Continuous] | None:
        """Two laws of one marker with the same law of Λ, if there are any with a name."""
        if self.w == 0:
            return Shift(Normal(0, 1), Normal(square_root(safe.hold_awkward(self.v)), 1))
        if self.df == 1:
            distance = square_root(safe.hold_awkward(self.v)) / self._gap
            return Normal(0, 1), Normal(distance, square_root(safe.hold_awkward(1 / self._gap)))
        return (Gamma(self.df / 2, rate=1), Gamma(self.df / 2, rate=self._gap)) if self.v == 0 else None


def collected(squares: Sequence[Squares]) -> list[Squares]:
    """The squares, with those of equal weight merged into one."""
    found: list[Squares] = []
    for each in squares:
        same = next((index for index, other in enumerate(found) if known_equal(other.w, each.w)), None)
        if same is None:
            found.append(each)
        else:
            found[same] = Squares(each.w, found[same].df + each.df, factored(found[same].v + each.v))
    return [each for each in found if (each.w, each.v) != (0, 0)]


@dataclass(frozen=True)
class Correlated:
    """Normal markers with unlike covariances. The poles of K' are the roots of D(s) = det(sΣ₀ + (1 - s)Σ₁).

    2 K(s) = s(s - 1) δᵀ(sΣ₀ + (1 - s)Σ₁)⁻¹δ - ln D(s) + s ln D(1) + (1 - s) ln D(0), for the shift δ of the mean.
    """

    pencil: Pencil

    @cached_property
    def log_volumes(self) -> sp.Expr:
        """ln(det Σ₀ / det Σ₁)."""
        ends = (self.pencil.determinant.subs({0: s}) for s in (1, 0))
        return safe.log(safe.hold_awkward(factored(self.pencil.ring.quotient(*ends))))

    def shift(self, group: Group) -> sp.Expr:
        distance = self.pencil.at(*self.pencil.form, int(group))
        return (self.log_volumes + (distance if group is CASES else -distance)) / 2

    def moment(self, s: sp.Expr, n: int) -> sp.Expr:
        """The n-th derivative of exp K at s."""
        pencil, determinant = self.pencil, self.pencil.determinant
        if s == 1 and n < 2:
            return (self.shift(CASES) - pencil.at(determinant.derivative(0), determinant, 1) / 2) ** n
        volume, top, bottom = (
            sp.Add(*(c * S**k for k, c in enumerate(pencil.ring.coefficients(each))))
            for each in (determinant, *pencil.form)
        )
        exponent = S * (S - 1) * factored(top / bottom) + S * self.log_volumes
        transform = sp.exp(exponent / 2) / sp.sqrt(factored(volume / volume.xreplace({S: 0})))
        return safe.replace(transform.diff(S, n), {S: s})

    def repeated(self, copies: sp.Expr) -> "Block":
        return self if copies == 1 else Repeated(self, copies)

    def _leading(self, extra: int) -> sp.Expr:
        """The limit of s^extra times the quadratic form in δ, where that is finite."""
        top, bottom = map(self.pencil.ring.coefficients, self.pencil.form)
        return factored(top[-1] / bottom[-1]) if len(top) + extra == len(bottom) else sp.S.Zero

    def vertex(self) -> sp.Expr | None:
        if is_zero(self.pencil.ring.coefficients(self.pencil.determinant)[-1]):
            decline("an eigenvalue of the covariances may be 1")
        return (self._leading(1) + self.log_volumes) / 2 if is_zero(self._leading(0)) else None

    @cached_property
    def _factors(self) -> list[tuple[Polynomial, int]]:
        try:
            factors = self.pencil.determinant.factor()[1]
        except OverflowError:  # python-flint 0.9 cannot sort factors that have long coefficients
            factors = self.pencil.determinant.factor_squarefree()[1]
        return [(factor, int(times)) for factor, times in factors if factor.degrees()[0] > 0]

    def _at_roots(self, zero: Polynomial, top: Polynomial, bottom: Polynomial) -> list[sp.Expr]:
        lists = [self.pencil.ring.coefficients(each) for each in (zero, top, bottom)]
        if len(lists[0]) > 2:
            return [AtRoot.of(index, *lists) if top != 0 else sp.S.Zero for index in range(len(lists[0]) - 1)]
        root = -lists[0][0] / lists[0][1]
        above, below = (sp.Add(*(c * root**n for n, c in enumerate(each))) for each in lists[1:])
        return [factored(above / below)]

    def terms(self, group: Group) -> list[Term]:
        s, (top, bottom) = self.pencil.ring.variable, self.pencil.form
        own, other = (s, s - 1)[:: -1 if group is CASES else 1]
        found = [(sp.S.Zero, sp.S.One, normal)] if (normal := self._leading(0)) != 0 else []
        for factor, times in self._factors:
            shifted = factor.gcd(bottom)
            for zero, residue in ((shifted, -top * other), (factor / shifted, 0 * s)):
                if zero.degrees()[0] > 0:
                    weights = self._at_roots(zero, s**0, 2 * own)
                    slope = bottom.derivative(0) * own**2 if residue != 0 else s**0
                    variances = self._at_roots(zero, residue, slope)
                    found += [(w, sp.S(times), v) for w, v in zip(weights, variances, strict=True)]
        return found

    def _on_the_middle_line(self, polynomial: Polynomial, t: sp.Expr) -> sp.Expr:
        """At s = 1/2 + it, for a polynomial that is the same at s and 1 - s."""
        s, *others = polynomial.context().gens()
        even = self.pencil.ring.coefficients(polynomial.compose(s + s**0 / 2, *others))[::2]
        return sp.Add(*((-1) ** n * factored(c) * t ** (2 * n) for n, c in enumerate(even)))

    def affinity(self, t: sp.Expr) -> sp.Expr:
        determinant, (top, bottom) = self.pencil.determinant, self.pencil.form
        if determinant.degrees()[0] > _HIGHEST_DEGREE and not self.pencil.ring.unknowns:
            return sp.Mul(*(_affinity(*term, t) for term in self.terms(CONTROLS)))
        s, *others = determinant.context().gens()
        half = (s**0 / 2).leading_coefficient()

        def mirrored(polynomial: Polynomial) -> Polynomial:
            return polynomial.compose(1 - s, *others)

        def scaled(polynomial: Polynomial, model: Polynomial) -> sp.Expr:
            return self._on_the_middle_line(polynomial / model.subs({0: half}).leading_coefficient() ** 2, t)

        volumes = scaled(determinant.subs({0: 0}) * determinant.subs({0: 1}), determinant)
        widening = scaled(determinant * mirrored(determinant), determinant)
        distance = scaled((top * mirrored(bottom) + mirrored(top) * bottom) / 2, bottom)
        exponent = -(QUARTER + t**2) * distance / scaled(bottom * mirrored(bottom), bottom)
        return sp.sqrt(safe.hold_awkward(volumes)) / sp.sqrt(widening) * sp.exp(exponent)


@dataclass(frozen=True)
class Repeated:
    """Independent copies of correlated markers. Their cumulant functions add."""

    block: Correlated
    copies: sp.Expr

    def terms(self, group: Group) -> list[Term]:
        return [(w, self.copies * df, self.copies * v) for w, df, v in self.block.terms(group)]

    def shift(self, group: Group) -> sp.Expr:
        return self.copies * self.block.shift(group)

    def vertex(self) -> sp.Expr | None:
        return (own := self.block.vertex()) and self.copies * own

    def affinity(self, t: sp.Expr) -> sp.Expr:
        return safe.power(self.block.affinity(t), safe.hold_awkward(self.copies))


Block = Squares | Correlated | Repeated


def of_normals(normals: Normals) -> Squares | Correlated:
    first, second = ([entry for row in cov for entry in row] for cov in normals.covs)
    ratio = factored(first[0] / second[0])
    if any(factored(a - ratio * b) != 0 for a, b in zip(first, second, strict=True)):
        return Correlated(normals.pencil)
    distance = normals.pencil.at(*normals.pencil.form, 0)
    return Squares(factored((1 - ratio) / 2), sp.S(len(normals.places)), factored(ratio * distance))


def of_stretches(stretches: Sequence[Stretch]) -> Squares:
    """For a marker's stretches of finite ratio, given that it lies in them. It declines unless K' has that form."""
    transform = closed_transform(stretches)
    with between(S, sp.S.Zero, sp.S.One):
        bend = factored(safe.release(split_log(tidy(transform)).diff(S, 2)))
    poles = [base for base, times in factor_list(bend)[1] if times < 0 and base.has(S)]
    if len(poles) > 1 or not bend.is_rational_function(S) or any(each.diff(S).has(S) for each in poles):
        decline()
    w = factored(-poles[0].diff(S) / (2 * poles[0].xreplace({S: 0}))) if poles else sp.S.Zero
    # K''(s) (1 - 2ws)³ = 2νw²(1 - 2ws) + v.
    line = factored(bend * (1 - 2 * w * S) ** 3)
    df = factored(-line.diff(S) / (4 * w**3)) if poles else sp.S.One
    v = factored(line - 2 * df * w**2 * (1 - 2 * w * S))
    if df.has(S) or v.has(S) or not (known(df, POSITIVE) and known(v, NONNEGATIVE)):
        decline()
    return Squares(w, df, v)
