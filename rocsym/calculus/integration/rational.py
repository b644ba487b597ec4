"""Rational functions, by partial fractions, and the substitutions that lead to them.

The denominator is split into real poles and pairs of complex ones. The weight of each fraction is a Taylor coefficient
of the other factors at the pole, and a pair gives twice the real part of what one of its poles gives.
"""

from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_zero, known, require_positive, sign
from rocsym.algebra.powers import absolute, common_measure, real_power, split_log, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import addends, is_rational_function
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import degree, linear, multiplied_out, polynomial
from rocsym.symbolic.conditions import NONZERO, POSITIVE

_HIGHEST_DEGREE = 30
_HIGHEST_DEGREE_WITH_PAIRS = 14
_IMAGINARY = sp.Dummy("iw")  # i times the height of a pole, so that its square is a formula without i


class _Pole(NamedTuple):
    """A real root if `offset` is 0, and otherwise the pair centre ± i√offset."""

    centre: sp.Expr
    offset: sp.Expr = sp.S.Zero

    def factor(self, x: sp.Expr) -> sp.Expr:
        return x - self.centre if self.offset == 0 else (x - self.centre) ** 2 + self.offset


def partial_fractions(problem: Problem) -> Solved | None:
    term, x = problem.term, problem.x
    if not term.has_only("sums"):
        return None
    powers, degrees = {}, {}
    for base, exponent in {x: term.power, **term.sums}.items():
        times, coefficients = safe.whole_number(exponent), polynomial(base, x)
        if times is None or coefficients is None:
            return None
        if times:
            powers[base], degrees[base] = times, max(coefficients)
    below = [base for base, times in powers.items() if times < 0]
    highest = _HIGHEST_DEGREE if all(degrees[base] == 1 for base in below) else _HIGHEST_DEGREE_WITH_PAIRS
    if not below or sum(abs(times) * degrees[base] for base, times in powers.items()) > highest:
        return None
    if problem.low.is_infinite or problem.high.is_infinite:
        require_positive(-1 - sum(times * degrees[base] for base, times in powers.items()))
    finite_ends = [end for end in (problem.low, problem.high) if end.is_finite]
    if any(is_zero(problem.at(base, end)) for base in below for end in finite_ends):
        decline()
    if not all(known(base, NONZERO) for base in below):
        return None
    numerator = sp.Mul(*(base**times for base, times in powers.items() if times > 0))
    orders: dict[_Pole, int] = {}
    radii: dict[sp.Expr, sp.Expr] = {}
    for base in below:
        lead, poles = _split(base, x, radii if highest < _HIGHEST_DEGREE else None)
        numerator *= lead ** powers[base]
        for pole in poles:
            same = next((other for other in orders if _coincide(pole, other, radii)), pole)
            orders[same] = orders.get(same, 0) - powers[base]
    denominator = sp.Mul(*(pole.factor(x) ** order for pole, order in orders.items()))
    value = problem.integrate(_quotient(numerator, denominator, x), x, problem.low, problem.high)
    for pole, order in orders.items():
        rest = numerator / sp.Mul(*(other.factor(x) ** n for other, n in orders.items() if other != pole))
        value += _fractions_at(problem, pole, order, rest)
    if radii:
        parts = sp.collect(sp.Add(*addends(value)), [*value.atoms(sp.log), sp.pi], evaluate=False)
        value = sp.Add(*(part * factored(weight) for part, weight in parts.items()))
    return Solved("partial fractions", safe.replace(value, radii))


def _split(base: sp.Expr, x: sp.Symbol, radii: dict[sp.Expr, sp.Expr] | None) -> tuple[sp.Expr, list[_Pole]]:
    """The leading coefficient and the roots of a line, a quadratic, or a + bxⁿ with n up to 4 or 6.

    A modulus such as exp(m/3) gets a name in `radii`, so that its powers are seen to be powers.
    """
    coefficients = dict(polynomial(base, x) or decline())
    n = next((j for j in sorted(coefficients, reverse=True) if not is_zero(coefficients[j])), 0)
    lead = coefficients.pop(n)
    if n == 0:
        return lead, []
    ratio = factored(coefficients.get(0, sp.S.Zero) / lead)
    if radii is not None and set(coefficients) == {0} and n in (1, 2, 3, 4, 6) and known(ratio, NONZERO):
        angles = [sp.pi * j / n for j in range(sign(ratio) > 0, n + 1, 2)]
        radius = real_power(sign(ratio) * ratio, sp.Rational(1, n))
        if radius.free_symbols and not is_rational_function(radius):
            name = sp.Dummy("r", positive=True)
            radii[name], radius = radius, name
        return lead, [_Pole(radius * sp.cos(angle), (radius * sp.sin(angle)) ** 2) for angle in angles]
    if n > 2:
        decline()
    if n == 1:
        return lead, [_Pole(-ratio)]
    centre = factored(-coefficients.get(1, sp.S.Zero) / (2 * lead))
    if sign(offset := factored(ratio - centre**2)) > 0:
        return lead, [_Pole(centre, offset)]
    return lead, [_Pole(centre + side * square_root(-offset)) for side in (1, -1)]


def _coincide(first: _Pole, second: _Pole, radii: dict[sp.Expr, sp.Expr]) -> bool:
    gaps = [factored(safe.replace(one - other, radii)) for one, other in zip(first, second, strict=True)]
    return not any(known(each, NONZERO) for each in gaps) and all(map(is_zero, gaps))


def _quotient(numerator: sp.Expr, denominator: sp.Expr, x: sp.Symbol) -> sp.Expr:
    top, bottom = dict(polynomial(numerator, x) or {}), polynomial(denominator, x) or {}
    quotient, lead = sp.S.Zero, max(bottom)
    for n in range(max(top), lead - 1, -1):
        multiple = factored(top.pop(n, sp.S.Zero) / bottom[lead])
        quotient += multiple * x ** (n - lead)
        for m in bottom.keys() - {lead}:
            top[n - lead + m] = top.get(n - lead + m, sp.S.Zero) - multiple * bottom[m]
    return quotient


def _fractions_at(problem: Problem, pole: _Pole, order: int, rest: sp.Expr) -> sp.Expr:
    """The integral of the fractions that rest/factor^order has at a pole."""
    x, root, value = problem.x, pole.centre, sp.S.Zero
    if pole.offset != 0:
        root, rest = root + _IMAGINARY, rest / (x - root + _IMAGINARY) ** order
    for n in range(order, 0, -1):
        weight = factored(problem.at(rest, root)) / sp.factorial(order - n)
        for side, end in ((1, problem.high), (-1, problem.low)):
            if n == 1:
                value += side * _logarithm(problem, weight, pole, end)
            elif not end.is_infinite:
                value += side * _with_conjugate(weight * (end - root) ** (1 - n) / (1 - n), pole)
        rest = factored(rest.diff(x)) if n > 1 else rest
    return value


def _logarithm(problem: Problem, weight: sp.Expr, pole: _Pole, end: sp.Expr) -> sp.Expr:
    """An antiderivative of weight/(x - root). At infinity the logarithms of x cancel each other, and are left out."""
    if pole.offset == 0:
        return sp.S.Zero if end.is_infinite else weight * split_log(absolute(factored(end - pole.centre)))
    height = square_root(pole.offset)
    z = end if end.is_infinite else factored((end - pole.centre) / height)
    modulus = -split_log(height) if end.is_infinite else safe.log(1 + z**2) / 2
    if problem.high == sp.oo and not end.is_infinite:
        modulus = split_log(factored(pole.factor(end))) / 2 - split_log(height)
    turn = -height * _with_conjugate(weight / _IMAGINARY, pole)
    return _with_conjugate(weight, pole) * modulus + turn * sp.atan(z)


def _with_conjugate(expr: sp.Expr, pole: _Pole) -> sp.Expr:
    """The sum of a function's values at both poles of a pair. It is even in their imaginary part."""
    if pole.offset == 0:
        return expr
    total = factored(expr + expr.xreplace({_IMAGINARY: -_IMAGINARY}))
    parts = [sp.Poly(each, _IMAGINARY) for each in total.as_numer_denom()]
    if any(n % 2 for part in parts for (n,) in part.monoms()):
        decline()  # too long to be cancelled
    top, bottom = (sp.Add(*(c * (-pole.offset) ** (n // 2) for (n,), c in part.terms())) for part in parts)
    return factored(top / bottom)


def common_root(problem: Problem) -> Solved | None:
    """u = x^p, for a rational function of powers of x that are small whole multiples of p."""
    term, x, u = problem.term, problem.x, problem.fresh
    if not term.has_only("sums") or len(term.sums) < 2 or not problem.is_right_of_zero:
        return None
    if None in map(safe.whole_number, term.sums.values()):
        return None
    parts = [part for base in term.sums for part in multiplied_out(base, x) if part.shape != 1]
    if not all(part.has_only() for part in parts):
        return None
    powers = [part.power for part in parts]
    *ratios, outer = (factored(safe.release(each / powers[0])) for each in (*powers, term.power + 1))
    if not all(each.is_Rational for each in (*ratios, outer)) or not common_measure(ratios):
        return None
    power = absolute(powers[0]) * sp.gcd([*ratios, outer])
    if power == 1 or not known(power, POSITIVE):
        return None
    limits = (
        end if end == sp.oo or is_zero(end) else real_power(end, power) for end in (problem.low, problem.high)
    )
    return problem.change_variable(u ** (1 / power), u ** (1 / power - 1) / power, *limits)


def chebyshev_substitution(problem: Problem) -> Solved | None:
    """u² = cx/(1 + cx), which makes a polynomial of x^(-1/2) (1 + cx)^(-n-1/2): Student's law for even degrees."""
    term, u = problem.term, problem.fresh
    if not (term.has_only("sums", "logs") and term.logs and len(term.sums) == 1 and problem.is_on_half_line):
        return None
    ((base, exponent),) = term.sums.items()
    if None in (degree(term.power + sp.S.Half), degree(-term.power - exponent - 2)):
        return None
    line = linear(base, problem.x)
    if not line or line[0] != 1 or not known(c := line[1], POSITIVE):
        return None
    for other in filter(None, (linear(each, problem.x) for each in term.logs)):
        sign(other[1] - c * other[0])  # whether the logarithm of a quadratic in u has real roots
    return problem.change_variable(
        u**2 / (c * (1 - u**2)), 2 * u / (c * (1 - u**2) ** 2), sp.S.Zero, sp.S.One
    )
