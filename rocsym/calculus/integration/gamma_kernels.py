"""Kernels with an exponential of x or 1/x, on the positive half-line. Formulas: DLMF 5.9, 8.2, 8.19, 10.32, 13.4."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_positive, is_zero, known, known_equal, require_positive
from rocsym.algebra.ordinary import product
from rocsym.algebra.powers import real_power, split_log, square_root
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import NUDGES, Problem, Solved, log_moments
from rocsym.calculus.integration.terms import degree, linear
from rocsym.special import BetaI, GammaP, GammaQ, NormalCDF, Probability, TricomiU
from rocsym.symbolic.conditions import POSITIVE

HALF = sp.S.Half


def decay_rate(problem: Problem) -> sp.Expr | None:
    """a, if the exponential is exp(-ax)."""
    exponent = problem.term.exponent
    return -exponent[problem.x] if list(exponent) == [problem.x] and problem.is_right_of_zero else None


def gamma_mass(shape: sp.Expr, rate: sp.Expr) -> sp.Expr:
    return product(safe.gamma(shape), real_power(rate, -shape))


def probability_between(problem: Problem, below: Probability, above: Probability) -> sp.Expr:
    """The mass between the limits, from a distribution function of x and its complement."""
    if problem.high == sp.oo:
        return problem.at(above, problem.low)
    return problem.at(below, problem.high) - problem.at(below, problem.low)


def gamma_integral(problem: Problem) -> Solved | None:
    """x^(k-1) exp(-ax) ln^n x."""
    term, x, rate = problem.term, problem.x, decay_rate(problem)
    if rate is None or not term.has_only("exponent", "logs") or set(term.logs) - {x}:
        return None
    shape = term.power + 1
    if problem.is_on_half_line:
        require_positive(shape, rate)
        if not term.logs:
            return Solved("the gamma integral", gamma_mass(shape, rate))
        nudge = NUDGES[0]
        logs = log_moments([(1, shape + nudge)], {nudge: -split_log(rate)}, {nudge: term.logs[x]})
        return Solved("the gamma integral", product(gamma_mass(shape, rate), logs))
    if term.logs or shape == 1 or not known(rate, POSITIVE) or not known(shape, POSITIVE):
        return None
    mass = probability_between(problem, GammaP(shape, rate * x), GammaQ(shape, rate * x))
    return Solved("the incomplete gamma integral", gamma_mass(shape, rate) * mass)


def exponential_integral(problem: Problem) -> Solved | None:
    """x^s exp(-ax) on a part of the half-line, where s or a may have either sign."""
    term, rate = problem.term, decay_rate(problem)
    if rate is None or not term.has_only("exponent"):
        return None
    shape = term.power + 1
    if is_zero(problem.low) or (problem.high != sp.oo and known(shape, POSITIVE)):
        require_positive(shape, *[rate] * (problem.high == sp.oo))
        if problem.high == sp.oo:
            return Solved("the gamma integral", gamma_mass(shape, rate))
        upper, lower = (
            real_power(end, shape) * sp.hyper([shape], [shape + 1], -rate * end) / shape
            if not is_zero(end)
            else 0
            for end in (problem.high, problem.low)
        )
        return Solved("Kummer's integral", upper - lower)
    require_positive(rate)
    lower, upper = (
        0 if end == sp.oo else real_power(end, shape) * safe.apply(sp.expint, -term.power, rate * end)
        for end in (problem.low, problem.high)
    )
    return Solved("the exponential integral", lower - upper)


def gamma_ratio(problem: Problem) -> Solved | None:
    """A gamma density times a gamma distribution function: the ratio of the two variables is a beta one."""
    term, rate = problem.term, decay_rate(problem)
    if (
        rate is None
        or not term.has_only("exponent", "others")
        or not isinstance(term.others, GammaP | GammaQ)
    ):
        return None
    other_shape, argument = term.others.args
    line = linear(argument, problem.x)
    if not problem.is_on_half_line or line is None or line[0] != 0:
        return None
    shape, other_rate = term.power + 1, line[1]
    require_positive(shape, rate)
    if isinstance(term.others, GammaP):
        chance = BetaI(other_shape, shape, other_rate / (rate + other_rate))
    else:
        chance = BetaI(shape, other_shape, rate / (rate + other_rate))
    return Solved("the ratio of two gamma variables", gamma_mass(shape, rate) * chance)


def confluent_integral(problem: Problem) -> Solved | None:
    """x^(a-1) (1 + cx)^r exp(-zx), up to infinity or to the root of the sum."""
    term, rate = problem.term, decay_rate(problem)
    if rate is None or not term.has_only("exponent", "sums") or len(term.sums) != 1 or term.power == 0:
        return None
    ((base, exponent),) = term.sums.items()
    line, a = linear(base, problem.x), term.power + 1
    if line is None or line[0] != 1 or not known_equal(problem.low, 0):
        return None
    if problem.high == sp.oo and known(line[1], POSITIVE):
        require_positive(a, rate)
        return Solved(
            "Tricomi's integral", gamma_mass(a, line[1]) * TricomiU(a, a + exponent + 1, rate / line[1])
        )
    if problem.high == sp.oo or not known_equal(problem.at(base, problem.high), 0):
        return None
    require_positive(a, exponent + 1)
    series = sp.hyper([a], [a + exponent + 1], -rate * problem.high)
    return Solved("Kummer's integral", real_power(problem.high, a) * safe.beta(a, exponent + 1) * series)


def bessel_k_integral(problem: Problem) -> Solved | None:
    """x^(ν-1) exp(-ax - b/x), the kernel of the inverse Gaussian law."""
    term, x = problem.term, problem.x
    if (
        not term.has_only("exponent", "logs")
        or set(term.exponent) != {x, 1 / x}
        or not problem.is_right_of_zero
    ):
        return None
    order, a, b = safe.release(term.power + 1), -term.exponent[x], -term.exponent[1 / x]
    if not (known(a, POSITIVE) and known(b, POSITIVE)):
        return None
    z, centre = 2 * square_root(a * b), square_root(b / a)
    mass = 2 * real_power(centre, order) * sp.besselk(order, z)
    if problem.is_on_half_line and not term.logs:
        return Solved("the Bessel integral", mass)
    if abs(order) != HALF:
        return None
    if problem.is_on_half_line and term.logs == {x: 1}:
        # The derivative of K in its order, at ±1/2: DLMF 10.38.7.
        return Solved(
            "the Bessel integral",
            mass * (split_log(centre) + 2 * order * safe.exp(2 * z) * sp.expint(1, 2 * z)),
        )
    if term.logs:
        return None

    def tail(end: sp.Expr, side: int) -> sp.Expr:
        """The mass below (side 1) or above (side -1) a point."""
        if end == sp.oo or is_zero(end):
            return sp.S.Zero
        near, far = (square_root(2 * a) * (end + shift) / sp.sqrt(end) for shift in (-centre, centre))
        return NormalCDF(side * near) - 2 * order * side * safe.exp(2 * z) * NormalCDF(-far)

    share = tail(problem.low, -1) if problem.high == sp.oo else tail(problem.high, 1) - tail(problem.low, 1)
    return Solved("the inverse Gaussian distribution function", mass * share)


def parabolic_integral(problem: Problem) -> Solved | None:
    """x^(ν-1) exp(-ax² + bx) on the half-line, from the even and the odd part of exp(bx)."""
    term, x = problem.term, problem.x
    if not term.has_only("exponent") or set(term.exponent) != {x, x**2} or not problem.is_on_half_line:
        return None
    half, a, b = (term.power + 1) / 2, -term.exponent[x**2], term.exponent[x]
    if not is_positive(half) or not is_positive(a):
        return None
    even = gamma_mass(half, a) * sp.hyper([half], [HALF], b**2 / (4 * a))
    odd = b * gamma_mass(half + HALF, a) * sp.hyper([half + HALF], [3 * HALF], b**2 / (4 * a))
    return Solved("the parabolic cylinder integral", (even + odd) / 2)


def _kummer_tails(problem: Problem, a: sp.Expr, p: sp.Expr, c: sp.Expr) -> Solved | None:
    """x^(b-1) exp(-px) ₁F₁(a; b; cx) for a whole a, as for Swerling's radar targets.

    Its Laplace transform is Γ(b) (s + p)^(a-b) (s + p - c)^(-a), so each step down in a leaves one term behind.
    """
    x, b, count, net = problem.x, problem.term.power + 1, degree(a), factored(p - c)
    if not count or not all(known(each, POSITIVE) for each in (b, c, net)):
        return None
    gain, kernel = factored(p / net), x**b * safe.exp(-p * x) / b
    left = [gamma_mass(b, c) * safe.exp(-net * x) * GammaP(b, c * x)]
    left += [kernel * sp.hyper([j], [b + 1], c * x) for j in range(2, count + 1)]
    rest = factored(c / net) * sp.Add(*(each * gain**j for j, each in enumerate(reversed(left))))
    mass = gain**count * gamma_mass(b, p)
    below, above = mass * GammaP(b, p * x) - rest, mass * GammaQ(b, p * x) + rest
    if problem.high == sp.oo:
        return Solved("Kummer's recurrence", problem.at(above, problem.low))
    start = 0 if known_equal(problem.low, 0) else problem.at(below, problem.low)
    return Solved("Kummer's recurrence", problem.at(below, problem.high) - start)


def laplace_transform_of_kummer(problem: Problem) -> Solved | None:
    """x^(s-1) exp(-px) ₁F₁(a; b; cx) over the half line: DLMF 13.10.3."""
    term, x, kummer = problem.term, problem.x, problem.term.others
    if not (
        isinstance(kummer, sp.hyper) and len(kummer.ap) == len(kummer.bq) == 1 and problem.is_right_of_zero
    ):
        return None
    line = linear(kummer.argument, x)
    if not term.has_only("exponent", "others") or list(term.exponent) != [x] or not line or line[0] != 0:
        return None
    if sp.Tuple(kummer.ap, kummer.bq).has(x):
        return None
    shape, rate = term.power + 1, -term.exponent[x]
    if not problem.is_on_half_line:
        return (
            _kummer_tails(problem, kummer.ap[0], rate, line[1]) if known_equal(shape, kummer.bq[0]) else None
        )
    require_positive(shape, rate, rate - line[1])
    gauss = sp.hyper([*kummer.ap, safe.release(shape)], safe.release(kummer.bq), line[1] / rate)
    return Solved(
        "the Laplace transform of Kummer's function", safe.gamma(shape) * safe.power(rate, -shape) * gauss
    )
