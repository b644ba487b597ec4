"""Kernels of the noncentral chi-squared and Rice laws: Bessel's I and Marcum's Q.

Such a law is a gamma law whose shape is raised by a Poisson variable. With half an odd number as the shape it is the
law of a normal vector's squared length in an odd dimension, and its functions are elementary (DLMF 10.49).
"""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, known, note, require_positive
from rocsym.algebra.powers import real_power, square_root
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.gamma_kernels import decay_rate, gamma_mass, probability_between
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import Term, degree, single
from rocsym.special import GammaP, GammaQ, MarcumP, MarcumQ, NormalCDF
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.implicit import integral

HALF = sp.S.Half
_MOST_BESSEL_TERMS = 16
_HIGHEST_ELEMENTARY_ORDER = 4


class _Law(NamedTuple):
    """A gamma law whose shape is raised by a Poisson variable with mean `extra`."""

    shape: sp.Expr
    rate: sp.Expr
    extra: sp.Expr


def _slope_in_root(argument: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """b, if the argument is b√x with b > 0."""
    term = single(argument, x)
    return term.coefficient if term.shape == sp.sqrt(x) and known(term.coefficient, POSITIVE) else None


def _mixture(term: Term, rate: sp.Expr) -> dict[_Law, sp.Expr] | None:
    """x^s exp(-ax) I_ν(b√x) as a sum of weighted densities. Each further power of x raises the shape by 1 or 2."""
    if term.others == 1:
        require_positive(term.power + 1, rate)
        return {_Law(term.power + 1, rate, sp.S.Zero): gamma_mass(term.power + 1, rate)}
    if not isinstance(term.others, sp.besseli) or not (b := _slope_in_root(term.others.args[1], term.x)):
        return None
    order = term.others.args[0]
    if (n := degree(factored(safe.release(term.power - order / 2)))) is None:
        return None
    require_positive(order + 1, rate)
    extra = factored(b**2 / (4 * rate))
    mass = real_power(b / 2, order) * real_power(rate, -order - 1 - n) * safe.exp(extra)
    return {
        _Law(order + 1 + n + j, rate, extra): mass
        * sp.binomial(n, j)
        * sp.rf(order + 1 + j, n - j)
        * extra**j
        for j in range(n + 1)
    }


def bessel_i_integral(problem: Problem) -> Solved | None:
    """x^s exp(-ax) I_ν(b√x), the kernel of the noncentral chi-squared law."""
    term, x, rate = problem.term, problem.x, decay_rate(problem)
    if rate is None or not term.has_only("exponent", "others") or not isinstance(term.others, sp.besseli):
        return None
    if problem.is_on_half_line and (b := _slope_in_root(term.others.args[1], x)):
        order = term.others.args[0]
        shape = term.power + 1 + order / 2
        require_positive(shape, rate, order + 1)
        series = sp.hyper([shape], [order + 1], b**2 / (4 * rate))
        mass = real_power(b / 2, order) * gamma_mass(shape, rate) / safe.gamma(order + 1) * series
        return Solved("the Laplace transform of a Bessel function", mass)
    parts = []
    for law, weight in (_mixture(term, rate) or {}).items():
        args = (law.shape, square_root(2 * law.extra), square_root(2 * rate) * sp.sqrt(x))
        parts.append(weight * probability_between(problem, MarcumP(*args), MarcumQ(*args)))
    return Solved("Marcum's integral", sp.Add(*parts)) if parts else None


def noncentral_comparison(problem: Problem) -> Solved | None:
    """A central or noncentral gamma density of whole shape, times Marcum's function."""
    term, rate = problem.term, decay_rate(problem)
    tails = [each for each in sp.Mul.make_args(term.others) if isinstance(each, MarcumP | MarcumQ)]
    if (
        len(tails) != 1
        or rate is None
        or not term.has_only("exponent", "others")
        or not problem.is_on_half_line
    ):
        return None
    shape, a, argument = tails[0].args
    if sp.Tuple(shape, a).has(term.x) or not (b := _slope_in_root(argument, term.x)):
        return None
    other, total = _Law(shape, b**2 / 2, a**2 / 2), sp.S.Zero
    for law, weight in (_mixture(replace(term, others=term.others / tails[0]), rate) or decline()).items():
        below = _chance_below(law, other)
        total += weight * (below if isinstance(tails[0], MarcumQ) else 1 - below)
    return Solved("the race of two Poisson processes", total)


def _chance_below(first: _Law, second: _Law) -> sp.Expr:
    """P(X < Y), where each is the time of an event in a Poisson process, and X's has the share p of all events.

    With the shapes m and n, that is P(B + D ≥ m). B is binomial with m + n - 1 trials and the chance p, and D is the
    difference of two Poisson counts, of means p·(Y's extra) and (1 - p)·(X's extra). P(D ≥ 0) is Marcum's Q₁, and
    the masses of D near 0, which are Bessel functions, correct it.
    """
    p, trials = factored(first.rate / (first.rate + second.rate)), first.shape + second.shape - 1
    if (first.extra, first.shape, second.shape) == (0, HALF, 1):
        # Lindsey's error rate of coherent detection in Rician fading (1964) is half the other chance.
        a, b = (square_root(second.extra / 2) * (1 + side * square_root(p)) for side in (-1, 1))
        bessel = safe.exp(-second.extra * (1 + p) / 2) * sp.besseli(0, second.extra * factored(1 - p) / 2)
        return 1 - 2 * MarcumQ(1, a, b) + (1 + square_root(p)) * bessel
    is_central, m = first.extra == 0, degree(first.shape) or decline()
    n = 1 if is_central else degree(second.shape) or decline()
    if not is_central and (m + n > _MOST_BESSEL_TERMS or not known(second.extra, POSITIVE)):
        decline()
    q = factored(1 - p)
    up, down = factored(p * second.extra), factored(q * first.extra)
    masses = [sp.ff(trials, i) / sp.factorial(i) * p**i * real_power(q, trials - i) for i in range(m + n - 1)]
    a, b = square_root(2 * up), square_root(2 * down)
    total = MarcumQ(1, a, b)
    for j in range(1 - n, m):
        mass = up**j / sp.factorial(j) if is_central else (a / b) ** j * sp.besseli(abs(j), a * b)
        short = sp.Add(*masses[: m - j])
        total += safe.exp(factored(-up - down)) * mass * factored(1 - short if j < 0 else -short)
    return total


def odd_dimensions(problem: Problem) -> Solved | None:
    """Write the functions of half-odd order with exp and Φ, where that leaves a polynomial times a normal density."""
    term, x, u = problem.term, problem.x, problem.fresh
    if not term.has_only("exponent", "others") or list(term.exponent) not in ([x], [x**2]):
        return None
    if not problem.is_right_of_zero or not (4 * term.power).is_Integer or term.others == 1:
        return None
    functions = [each.as_base_exp()[0] for each in sp.Mul.make_args(term.others)]
    if problem.is_on_half_line and isinstance(term.others, GammaP | GammaQ):
        return None  # the ratio of two gamma variables has the plainer answer
    plain = term.shape.xreplace({each: _elementary(each) for each in functions})
    note(
        "the elementary form of half-odd orders",
        integral(plain, x, problem.low, problem.high),
        problem.integral,
    )
    if x**2 in term.exponent:
        return Solved("", problem.integrate(plain, x, problem.low, problem.high))
    limits = (end if end == sp.oo else square_root(end) for end in (problem.low, problem.high))
    return replace(problem, term=Term(x, others=plain)).change_variable(u**2, 2 * u, *limits)


def _elementary(function: sp.Expr) -> sp.Expr:
    if not isinstance(function, sp.besseli | GammaP | GammaQ | MarcumP | MarcumQ):
        decline()
    order, *_, z = function.args
    if (steps := degree(order + HALF)) is None or steps > _HIGHEST_ELEMENTARY_ORDER:
        decline()
    if isinstance(function, sp.besseli):
        grows, falls = (safe.exp(side * z) * real_power(2 * sp.pi * z, -HALF) for side in (1, -1))
        lower, upper = grows + falls, grows - falls
        for j in range(steps):
            lower, upper = upper, lower - (2 * j + 1) / z * upper
        return lower
    orders = [j - HALF for j in range(1, steps)]
    if isinstance(function, GammaP | GammaQ):
        rises = (real_power(z, j) * safe.exp(-z) / sp.gamma(j + 1) for j in orders)
        tail = 2 * NormalCDF(-square_root(2 * z)) + sp.Add(*rises)
    else:
        a = function.args[1]
        rises = (real_power(z / a, j) * _elementary(sp.besseli(j, a * z, evaluate=False)) for j in orders)
        tail = NormalCDF(a - z) + NormalCDF(-a - z) + safe.exp(-(a**2 + z**2) / 2) * sp.Add(*rises)
    return 1 - tail if function.rising else tail
