"""Integrals that hold sines and cosines of linear functions."""

from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_positive, is_zero, known, note, require_positive
from rocsym.algebra.powers import absolute, square_root
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import degree, linear, polynomial
from rocsym.symbolic.conditions import NEGATIVE, NONZERO, POSITIVE
from rocsym.symbolic.implicit import integral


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
        "writing products of sines and cosines as sums",
        problem.integrate(integrand, x, problem.low, problem.high),
    )


def _product(first: sp.Expr, second: sp.Expr) -> list[sp.Expr]:
    if first == 1:
        return [second]
    a, b = (wave.args[0] - (sp.pi / 2 if isinstance(wave, sp.sin) else 0) for wave in (first, second))
    return [sp.cos(sp.expand_mul(a + side * b)) / 2 for side in (1, -1)]


def squared_sine_substitution(problem: Problem) -> Solved | None:
    """u = sin²θ on each quarter turn, which makes a beta kernel of powers and logarithms of sin θ and cos θ."""
    shape, x, u = problem.term.shape, problem.x, problem.fresh
    angles = {wave.args[0] for wave in shape.atoms(sp.sin, sp.cos) if wave.has(x)}
    if len(angles) != 1 or not (line := linear(angle := angles.pop(), x)) or not known(line[1], POSITIVE):
        return None
    ends = (factored(safe.release(2 * problem.at(angle, end) / sp.pi)) for end in (problem.low, problem.high))
    first, last = map(safe.whole_number, ends)
    if first is None or last is None or last - first > 4:
        return None
    quarters = (
        {
            sp.sin(angle): (-1) ** (j % 4 // 2) * sp.sqrt(u),
            sp.cos(angle): (-1) ** ((j + 1) % 4 // 2) * sp.sqrt(1 - u),
        }
        for j in range(first, last)
    )
    integrand = sp.Add(*(safe.replace(shape, each) for each in quarters)) / (
        2 * line[1] * sp.sqrt(u) * sp.sqrt(1 - u)
    )
    if integrand.has(x):
        return None
    note("substitution", integral(integrand, u, 0, 1), problem.integral, given=((u, sp.sin(angle) ** 2),))
    return Solved("", problem.integrate(integrand, u, sp.S.Zero, sp.S.One))


def fourier_coefficient(problem: Problem) -> Solved | None:
    """One sine or cosine, or none, against the kernel of a circular law over whole turns.

    Each kernel is a series c₀ + 2 Σ cₙ cos nθ, so that its mean against cos(nθ + φ) is cₙ cos φ. The cₙ of exp(κ cos θ)
    are Iₙ(κ) (DLMF 10.32.3). Those of 1/(c + b cos θ) are geometric, and its logarithm has them divided by n.
    """
    term, x, width = problem.term, problem.x, problem.high - problem.low
    if term.power != 0 or not term.shape.has(sp.sin, sp.cos) or width.is_infinite:
        return None
    factors = [each for each in sp.Mul.make_args(term.without("exponent").shape) if each != 1]
    waves = [each for each in factors if isinstance(each, sp.sin | sp.cos)]
    logs = [each.args[0] for each in factors if isinstance(each, sp.log)]
    poles = [each.base for each in factors if each.is_Pow and each.exp == -1]
    exponent = [weight * part for part, weight in term.exponent.items()]
    kernels = [_cosine(each, x) for each in (*exponent, *poles, *logs)]
    if len(waves) > 1 or len(waves + logs + poles) < len(factors) or not kernels:
        return None
    level, swing, frequency, phase = kernels[0]
    if not safe.whole_number(factored(safe.release(frequency * width / (2 * sp.pi)))):
        return None
    if any(each.frequency != frequency for each in kernels):
        return None
    if len(exponent) > 1 and not factors:  # waves of one frequency add up to one wave
        square = sp.Add(*(a.swing * b.swing * sp.cos(a.phase - b.phase) for a in kernels for b in kernels))
        return Solved("Bessel's integral", width * sp.besseli(0, sp.sqrt(square)))
    if len(kernels) > 1:
        if exponent or waves or len(poles) != 1 or len(logs) != 1:
            return None
        (first, root), (second, other_root) = map(_geometric, kernels)
        overlap = 1 - 2 * first * second * sp.cos(kernels[1].phase - phase) + (first * second) ** 2
        mean = (safe.log(factored((kernels[1].level + other_root) / 2)) + safe.log(overlap)) / root
        return Solved("Poisson's integral formula", width * mean) if is_positive(root) else None
    n, weight = 0, sp.S.One
    if waves:
        _, sense, multiple, shift = _cosine(waves[0], x)
        n = degree(factored(safe.release(multiple / frequency))) or decline()
        weight = sense * sp.cos(sp.expand_mul(shift - n * phase))
    if exponent:
        side = -1 if known(swing, NEGATIVE) else 1
        bessel = side**n * sp.besseli(n, side * swing if n else absolute(swing))
        return Solved("Bessel's integral", width * weight * bessel)
    ratio, root = _geometric(kernels[0])
    if poles:
        return Solved("Poisson's kernel", width * weight * ratio**n / root) if is_positive(root) else None
    mean = -(ratio**n) / n if n else safe.log(factored((level + root) / 2))
    return Solved("the Fourier series of the logarithm", width * weight * mean)


class _Cosine(NamedTuple):
    """level + swing·cos(frequency·x + phase)."""

    level: sp.Expr
    swing: sp.Expr
    frequency: sp.Expr
    phase: sp.Expr


def _cosine(expr: sp.Expr, x: sp.Symbol) -> _Cosine:
    level, moving = expr.as_independent(x, as_Add=True)
    swing, wave = moving.as_independent(x, as_Add=False)
    phase, frequency = (isinstance(wave, sp.sin | sp.cos) and linear(wave.args[0], x)) or decline()
    phase -= sp.pi / 2 if isinstance(wave, sp.sin) else 0
    side = -1 if known(frequency, NEGATIVE) else 1
    return _Cosine(level, swing, side * frequency, side * phase)


def _geometric(kernel: _Cosine) -> tuple[sp.Expr, sp.Expr]:
    """r and √(c² - b²), where c + b cos θ is a multiple of |1 - r exp(iθ)|² and |r| ≤ 1."""
    c, b = kernel.level, kernel.swing
    require_positive(c)
    if is_positive(factored(b - c)) or is_positive(factored(-b - c)):
        decline()
    root = square_root(c**2 - b**2)
    return factored(-b / (c + root)), root
