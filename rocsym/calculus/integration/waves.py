"""Integrals that hold sines and cosines of linear functions."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_zero, known, require_positive
from rocsym.algebra.powers import absolute, square_root
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import degree, linear, polynomial
from rocsym.symbolic.conditions import NONZERO


def polynomial_times_wave(problem: Problem) -> Solved | None:
    """A polynomial times exp(cx) times one sine or cosine."""
    term, x, wave = problem.term, problem.x, problem.term.others
    if not isinstance(wave, sp.sin | sp.cos) or term.logs or set(term.exponent) - {x}:
        return None
    factor, line = term.without("others", "exponent").shape, linear(wave.args[0], x)
    if not line or not polynomial(factor, x):
        return None
    rate = term.exponent.get(x, sp.S.Zero)
    require_positive(*[rate] * (problem.low == -sp.oo), *[-rate] * (problem.high == sp.oo))
    if not known(rate, NONZERO) and is_zero(line[1]):
        return Solved(
            "",
            wave.func(line[0])
            * problem.integrate(term.without("others").shape, x, problem.low, problem.high),
        )
    # The antiderivative of w·exp(cx) is (cw - w')/(c² + ω²) times exp(cx), where ω is the frequency of w.
    antiderivative = sp.S.Zero
    while factor != 0:
        wave = sp.expand_mul(rate * wave - wave.diff(x), deep=False) / (rate**2 + line[1] ** 2)
        antiderivative, factor = antiderivative + factor * wave, -factor.diff(x)
    upper, lower = (
        0 if end.is_infinite else _at(problem, antiderivative, end) * safe.exp(rate * end)
        for end in (problem.high, problem.low)
    )
    return Solved("repeated integration by parts", upper - lower)


def _at(problem: Problem, expr: sp.Expr, point: sp.Expr) -> sp.Expr:
    """With each angle cancelled, so that a multiple of π shows."""
    angles = {
        wave: wave.func(factored(safe.release(problem.at(wave.args[0], point))))
        for wave in expr.atoms(sp.sin, sp.cos)
    }
    return problem.at(expr.xreplace(angles), point)


def product_of_waves(problem: Problem) -> Solved | None:
    """cos a cos b = (cos(a - b) + cos(a + b))/2, where a sine is a cosine a quarter turn late."""
    term, x = problem.term, problem.x
    powers = [each.as_base_exp() for each in sp.Mul.make_args(term.others)]
    if not all(
        isinstance(wave, sp.sin | sp.cos) and degree(n) and linear(wave.args[0], x) for wave, n in powers
    ):
        return None
    waves = [wave for wave, n in powers for _ in range(degree(n) or 0)]
    if len(waves) < 2:
        return None
    total = waves[0]
    for wave in waves[1:]:
        terms = (each.as_independent(x, as_Add=False) for each in sp.Add.make_args(total))
        total = sp.Add(*(weight * part for weight, other in terms for part in _product(other, wave)))
    rest = term.without("others").shape
    integrand = sp.Add(*(rest * each for each in sp.Add.make_args(total)))
    return Solved(
        "products of sines and cosines as sums", problem.integrate(integrand, x, problem.low, problem.high)
    )


def _product(first: sp.Expr, second: sp.Expr) -> list[sp.Expr]:
    if first == 1:
        return [second]
    a, b = (wave.args[0] - (sp.pi / 2 if isinstance(wave, sp.sin) else 0) for wave in (first, second))
    return [sp.cos(sp.expand_mul(a + side * b)) / 2 for side in (1, -1)]


def von_mises_integral(problem: Problem) -> Solved | None:
    """The mean of exp(κ cos θ) over whole turns is I₀(κ): DLMF 10.32.1."""
    term = problem.term
    if not term.has_only("exponent") or term.power != 0 or len(term.exponent) != 1:
        return None
    ((wave, concentration),) = term.exponent.items()
    if not _spans_whole_turns(problem, wave):
        return None
    return Solved("Bessel's integral", (problem.high - problem.low) * sp.besseli(0, absolute(concentration)))


def poisson_kernel(problem: Problem) -> Solved | None:
    """The mean of 1/(c + b cos θ) over whole turns is 1/√(c² - b²), if c > |b|."""
    term, x = problem.term, problem.x
    waves = [each for each in term.shape.atoms(sp.sin, sp.cos) if each.has(x)]
    if len(waves) != 1 or not _spans_whole_turns(problem, waves[0]):
        return None
    denominator = (1 / term.shape).xreplace({waves[0]: problem.fresh})
    if denominator.has(x) or not (line := linear(denominator, problem.fresh)):
        return None
    c, b = line
    require_positive(c, factored(c - b), factored(c + b))
    return Solved("Poisson's kernel", (problem.high - problem.low) / square_root(c**2 - b**2))


def _spans_whole_turns(problem: Problem, wave: sp.Expr) -> bool:
    line = linear(wave.args[0], problem.x) if isinstance(wave, sp.sin | sp.cos) else None
    width = problem.high - problem.low
    return bool(line and safe.whole_number(factored(safe.release(line[1] * width / (2 * sp.pi)))))
