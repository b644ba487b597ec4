"""Rational functions, by partial fractions."""

import sympy as sp
from sympy.integrals.rationaltools import ratint

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import decline, is_zero, known, require_positive
from rocsym.algebra.powers import absolute, split_log, square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import linear, polynomial, vertex
from rocsym.symbolic.conditions import NONZERO, POSITIVE

_HIGHEST_DEGREE = 30
_HIGHEST_DEGREE_FOR_SYMPY = 8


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
    total_degree = sum(abs(times) * degrees[base] for base, times in powers.items())
    if not below or total_degree > _HIGHEST_DEGREE:
        return None
    if problem.low.is_infinite or problem.high.is_infinite:
        require_positive(-1 - sum(times * degrees[base] for base, times in powers.items()))
    if any(
        is_zero(problem.at(base, end))
        for base in below
        for end in (problem.low, problem.high)
        if end.is_finite
    ):
        decline()
    if not all(known(base, NONZERO) for base in below):
        return None
    numerator = sp.Mul(*(base**times for base, times in powers.items() if times > 0))
    if all(degrees[base] == 1 for base in below):
        value = _with_linear_poles(problem, numerator, {base: -powers[base] for base in below})
    elif (
        len(below) == 1
        and powers[below[0]] == -1
        and (shape := vertex(below[0], x))
        and known(shape[2], POSITIVE)
    ):
        value = _over_quadratic(problem, numerator, below[0], shape)
    elif total_degree <= _HIGHEST_DEGREE_FOR_SYMPY:
        value = _with_numeric_coefficients(problem)
    else:
        return None
    return Solved("partial fractions", value)


def _divided(numerator: sp.Expr, denominator: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, dict[int, sp.Expr]]:
    """The quotient, and the coefficients of the remainder."""
    top, bottom = dict(polynomial(numerator, x) or {}), polynomial(denominator, x) or {}
    quotient, lead = sp.S.Zero, max(bottom)
    for n in range(max(top), lead - 1, -1):
        multiple = factored(top.pop(n, sp.S.Zero) / bottom[lead])
        quotient += multiple * x ** (n - lead)
        for m in bottom.keys() - {lead}:
            top[n - lead + m] = top.get(n - lead + m, sp.S.Zero) - multiple * bottom[m]
    return quotient, top


def _with_linear_poles(problem: Problem, numerator: sp.Expr, bases: dict[sp.Expr, int]) -> sp.Expr:
    x, low, high = problem.x, problem.low, problem.high
    poles: dict[sp.Expr, int] = {}
    for base, order in bases.items():
        constant, slope = linear(base, x) or decline()
        if is_zero(slope):
            numerator = numerator / constant**order
            continue
        root = factored(-constant / slope)
        root = next((other for other in poles if is_zero(other - root)), root)
        poles[root] = poles.get(root, 0) + order
        numerator = numerator / slope**order
    quotient, _ = _divided(numerator, sp.Mul(*((x - root) ** order for root, order in poles.items())), x)
    value = problem.integrate(quotient, x, low, high)
    for root, order in poles.items():
        rest = numerator / sp.Mul(*((x - other) ** n for other, n in poles.items() if other != root))
        for n in range(order, 0, -1):
            weight = factored(problem.at(rest, root)) / sp.factorial(order - n)
            # At infinity the logarithms of a convergent integral cancel each other.
            upper, lower = (0 if end.is_infinite else _pole_integral(end - root, n) for end in (high, low))
            value += weight * (upper - lower)
            rest = factored(rest.diff(x)) if n > 1 else rest
    return value


def _pole_integral(distance: sp.Expr, order: int) -> sp.Expr:
    return split_log(absolute(factored(distance))) if order == 1 else distance ** (1 - order) / (1 - order)


def _over_quadratic(
    problem: Problem, numerator: sp.Expr, base: sp.Expr, shape: tuple[sp.Expr, ...]
) -> sp.Expr:
    (lead, centre, offset), x = shape, problem.x
    quotient, remainder = _divided(numerator, base, x)
    slope, width = remainder.get(1, sp.S.Zero), square_root(offset)
    level = remainder.get(0, sp.S.Zero) + slope * centre

    def antiderivative(end: sp.Expr) -> sp.Expr:
        if end.is_infinite:
            return level * sp.atan(end) / width
        z = (end - centre) / width
        return level * sp.atan(z) / width + slope * safe.log(1 + z**2) / 2

    polynomial_part = problem.integrate(quotient, x, problem.low, problem.high)
    return polynomial_part + (antiderivative(problem.high) - antiderivative(problem.low)) / lead


def _with_numeric_coefficients(problem: Problem) -> sp.Expr:
    """SymPy's rational integrator, where it is quick: no symbol, and no irreducible cubic."""
    x, integrand = problem.x, safe.release(problem.term.shape)
    if not all(atom == x or atom.is_Rational for atom in integrand.atoms()) or integrand.atoms(sp.Function):
        decline()
    if any(not each.exp.is_Integer for each in integrand.atoms(sp.Pow)):
        decline()
    if any(times < 0 and sp.degree(base, x) > 2 for base, times in factor_list(integrand)[1]):
        decline()
    antiderivative = ratint(integrand, x, real=True)
    antiderivative = antiderivative.replace(sp.log, lambda each: sp.log(absolute(each)))
    lower, upper = (
        end.limit(antiderivative) if end.end.is_infinite else problem.at(antiderivative, end.end)
        for end in ends(x, problem.low, problem.high)
    )
    return upper - lower
