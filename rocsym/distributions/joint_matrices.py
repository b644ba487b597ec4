"""Exact determinants of symmetric matrices, by FLINT. Whatever is not a fraction counts as an unknown."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from rocsym.errors import ParameterError

Vector = tuple[sp.Expr, ...]
Matrix = tuple[Vector, ...]
Polynomial = Any

MOST_TERMS = 700
_HIGHEST_POWER = 200


def part(matrix: Matrix, places: Sequence[int]) -> Matrix:
    return tuple(tuple(matrix[row][column] for column in places) for row in places)


def linked_groups(*matrices: Matrix) -> list[list[int]]:
    """The smallest sets of markers between which all the covariances are zero."""
    places = range(len(matrices[0]))
    links = [(i, j) for i in places for j in range(i) if any(each[i][j] != 0 for each in matrices)]
    return [sorted(group) for group in sp.utilities.iterables.connected_components((list(places), links))]


def _is_power(expr: sp.Expr) -> bool:
    return expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= _HIGHEST_POWER


def _is_whole_exponential(expr: sp.Expr) -> bool:
    return isinstance(expr, sp.exp) and 1 < abs(expr.exp.as_coeff_Mul()[0].p) <= _HIGHEST_POWER


def _as_power(expr: sp.Expr) -> tuple[sp.Expr, int]:
    """exp(-3a) is the cube of exp(-a), which keeps the unknowns of a decaying correlation few."""
    if _is_power(expr):
        return expr.base, int(expr.exp)
    times = abs(expr.exp.as_coeff_Mul()[0].p)
    return sp.exp(expr.exp / times), times


def _unknowns(expr: sp.Expr) -> Iterable[sp.Expr]:
    if expr.is_Add or expr.is_Mul:
        return [each for arg in expr.args for each in _unknowns(arg)]
    if _is_power(expr) or _is_whole_exponential(expr):
        return _unknowns(_as_power(expr)[0])
    return [] if expr.is_Rational else [expr]


def _checked(polynomial: Polynomial) -> Polynomial:
    if len(polynomial) > MOST_TERMS:
        raise ParameterError(
            f"a determinant of these covariances has more than {MOST_TERMS} terms; "
            "give plain numbers for more of the entries"
        )
    return polynomial


class Ring:
    """Polynomials in the unknowns of some expressions, and in one `variable` more."""

    def __init__(self, exprs: Iterable[sp.Expr]) -> None:
        self.unknowns = sorted({each for expr in exprs for each in _unknowns(expr)}, key=sp.default_sort_key)
        context = fmpq_mpoly_ctx.get(("x", len(self.unknowns) + 1))
        self.variable, *others = context.gens()
        self.one, self._generators = context.constant(1), dict(zip(self.unknowns, others, strict=True))

    def _fraction(self, expr: sp.Expr) -> tuple[Polynomial, Polynomial]:
        if expr.is_Rational:
            return self.one * fmpq(int(expr.p), int(expr.q)), self.one
        if expr in self._generators:
            return self._generators[expr], self.one
        if expr.is_Add or expr.is_Mul:
            operands = [self._fraction(arg) for arg in expr.args]
        else:
            base, times = _as_power(expr)
            operands = [self._fraction(base)[:: 1 if times > 0 else -1]] * abs(times)
        top, bottom = operands[0]
        for above, below in operands[1:]:
            top = _checked(top * below + above * bottom if expr.is_Add else top * above)
            bottom = _checked(bottom * below)
        return top, bottom

    def cleared(self, exprs: Sequence[sp.Expr]) -> tuple[list[Polynomial], Polynomial]:
        """Their numerators over one denominator, and that denominator."""
        fractions, common = [self._fraction(expr) for expr in exprs], self.one
        for _, bottom in fractions:
            common = _checked(common * (bottom / common.gcd(bottom)))
        return [top * (common / bottom) for top, bottom in fractions], common

    def coefficients(self, polynomial: Polynomial) -> list[sp.Expr]:
        """By the power of the variable, with the constant first."""
        found: list[list[sp.Expr]] = [[] for _ in range(max(polynomial.degrees()[0], 0) + 1)]
        for (degree, *powers), number in polynomial.terms():
            factors = (base ** int(n) for base, n in zip(self.unknowns, powers, strict=True))
            found[degree].append(sp.Mul(sp.Rational(int(number.p), int(number.q)), *factors))
        return [sp.Add(*terms) for terms in found]

    def quotient(self, top: Polynomial, bottom: Polynomial) -> sp.Expr:
        """Of two polynomials without the variable, in lowest terms."""
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return self.coefficients(top / lead)[0] / self.coefficients(bottom / lead)[0]


def leading_minors(rows: Sequence[Sequence[Polynomial]]) -> Iterable[Polynomial]:
    """Of a symmetric matrix, by Bareiss's elimination. It stops after one that is zero."""
    lower, before = [list(row[: index + 1]) for index, row in enumerate(rows)], 1
    while lower:
        (pivot,), *rest = lower
        yield pivot
        if pivot == 0:
            return
        lower = [
            [_checked((pivot * entry - row[0] * rest[j][0]) / before) for j, entry in enumerate(row[1:])]
            for row in rest
        ]
        before = pivot


def pivots(matrix: Matrix) -> Iterable[sp.Expr]:
    """Of a covariance, the variance of each marker given those before it."""
    entries, size = [entry for row in matrix for entry in row], len(matrix)
    ring = Ring(entries)
    tops, bottom = ring.cleared(entries)
    before = ring.one
    for minor in leading_minors([tops[row * size : (row + 1) * size] for row in range(size)]):
        yield ring.quotient(minor, before * bottom)
        before = minor


def eigenvalue_sums(matrix: Matrix) -> list[sp.Expr]:
    """The sum of the eigenvalues, that of their products in pairs, and so on up to the determinant.

    A symmetric matrix is positive semidefinite if none of these is negative, by Descartes's rule of signs.
    """
    entries, size = [entry for row in matrix for entry in row], len(matrix)
    ring = Ring(entries)
    tops, bottom = ring.cleared(entries)
    rows = [[tops[i * size + j] + (i == j) * ring.variable for j in range(size)] for i in range(size)]
    *_, determinant = leading_minors(rows)
    (scale,) = ring.coefficients(bottom)
    return [each / scale**order for order, each in enumerate(ring.coefficients(determinant)[-2::-1], 1)]


def inverse_form(matrix: Matrix, vector: Vector) -> sp.Expr:
    """vᵀ M⁻¹ v, for a positive definite matrix M."""
    pencil = Pencil(matrix, matrix, vector)
    return pencil.at(*pencil.form, 0)


class Pencil:
    """For the matrix M(s) = s·first + (1 - s)·second, in which s is the ring's variable.

    Attributes:
        determinant: det M(s), times something free of s.
        form: shiftᵀ M(s)⁻¹ shift in lowest terms, as a numerator and a denominator.
    """

    def __init__(self, first: Matrix, second: Matrix, shift: Vector) -> None:
        size, entries = len(shift), [entry for row in (*first, *second) for entry in row]
        self.ring = Ring([*entries, *shift])
        (tops, bottom), (border, scale) = self.ring.cleared(entries), self.ring.cleared(shift)
        s, count = self.ring.variable, size * size
        mixed = [s * a + (1 - s) * b for a, b in zip(tops[:count], tops[count:], strict=True)]
        rows = [mixed[row * size : (row + 1) * size] for row in range(size)]
        *_, self.determinant, bordered = leading_minors([*rows, [*border, 0 * s]])
        top, bottom = -bordered * bottom, self.determinant * scale**2
        common = top.gcd(bottom)
        self.form = top / common, bottom / common

    def at(self, top: Polynomial, bottom: Polynomial, s: int) -> sp.Expr:
        return self.ring.quotient(top.subs({0: s}), bottom.subs({0: s}))
