"""Kernels built on a quadratic: the normal, the Cauchy and Student's."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.powers import absolute, real_power, split_log, square_root
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import linear, polynomial, vertex
from rocsym.special import BivariateNormalCDF, NormalCDF, StudentCDF
from rocsym.special.normal import normal_density
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE

HALF = sp.S.Half


def _standardised(problem: Problem, centre: sp.Expr, width: sp.Expr) -> list[sp.Expr]:
    return [
        end if end.is_infinite else factored((end - centre) / width) for end in (problem.low, problem.high)
    ]


def gaussian_integral(problem: Problem) -> Solved | None:
    """A normal density times a polynomial, and perhaps a normal distribution function."""
    term, x, z = problem.term, problem.x, problem.fresh
    if term.logs or not {x**2} <= set(term.exponent) <= {x, x**2} or not known(term.exponent[x**2], NEGATIVE):
        return None
    if term.has_only("exponent") and x not in term.exponent and problem.is_right_of_zero:
        return None  # a gamma kernel in x², whose distribution function has a named inverse
    variance = factored(-HALF / term.exponent[x**2])
    mean, sd = factored(term.exponent.get(x, sp.S.Zero) * variance), square_root(variance)
    weights = polynomial(problem.at(term.without("exponent", "others").shape, mean + sd * z), z)
    if weights is None:
        return None
    low, high = _standardised(problem, mean, sd)
    if term.others == 1:
        rule, moments = "Gaussian integral", _partial_moments(low, high, max(weights))
    elif isinstance(term.others, NormalCDF) and (line := linear(term.others.args[0], x)):
        a, b = factored(line[0] + line[1] * mean), line[1] * sd
        rule, moments = (
            "the difference of two normal variables",
            _moments_with_cdf(low, high, max(weights), a, b),
        )
    elif problem.is_on_whole_line and set(weights) == {0} and (lines := _under_two_cdfs(term.others, x)):
        # Φ(a + bz) is the chance that another standard normal is below a + bz. Two such differences share z.
        spreads = [square_root(factored(1 + (b * sd) ** 2)) for _, b in lines]
        levels = (factored(a + b * mean) / spread for (a, b), spread in zip(lines, spreads, strict=True))
        rho = factored(lines[0][1] * lines[1][1] * variance / (spreads[0] * spreads[1]))
        rule, moments = "two normal differences", [BivariateNormalCDF(*levels, rho)]
    else:
        return None
    mass = sd * sp.sqrt(2 * sp.pi) * safe.exp(factored(mean**2 / (2 * variance)))
    return Solved(rule, mass * sp.Add(*(weight * moments[n] for n, weight in weights.items())))


def _under_two_cdfs(product: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """The constant and the slope of each line, if this is a product of two Φs of lines."""
    factors = [product.base] * 2 if product.is_Pow and product.exp == 2 else sp.Mul.make_args(product)
    lines = [line for each in factors if isinstance(each, NormalCDF) and (line := linear(each.args[0], x))]
    return lines if len(lines) == len(factors) == 2 else []


def _boundary(z: sp.Expr, n: int) -> sp.Expr:
    return sp.S.Zero if z.is_infinite else z**n * normal_density(z)


def _partial_moments(low: sp.Expr, high: sp.Expr, highest: int) -> list[sp.Expr]:
    """The integrals of z^n φ(z)."""
    moments = [NormalCDF(-low) if high == sp.oo else NormalCDF(high) - NormalCDF(low)]
    for n in range(1, highest + 1):
        moments.append(_boundary(low, n - 1) - _boundary(high, n - 1) + (n - 1) * moments[n - 2])
    return moments


def _moments_with_cdf(low: sp.Expr, high: sp.Expr, highest: int, a: sp.Expr, b: sp.Expr) -> list[sp.Expr]:
    """The integrals of z^n φ(z) Φ(a + bz), by parts."""
    spread = square_root(1 + b**2)
    level, rho = a / spread, -b / spread
    if high == sp.oo:
        moments = [BivariateNormalCDF(-low, level, -rho)]
    else:
        moments = [BivariateNormalCDF(high, level, rho) - BivariateNormalCDF(low, level, rho)]
    # φ(z) φ(a + bz) is φ(level) φ(y), with y = spread·(z - centre).
    centre = level * rho
    start, stop = (end if end.is_infinite else spread * (end - centre) for end in (low, high))
    inner = _partial_moments(start, stop, highest)
    for n in range(1, highest + 1):
        edges = [
            0 if end.is_infinite else _boundary(end, n - 1) * NormalCDF(a + b * end) for end in (low, high)
        ]
        powers = (sp.binomial(n - 1, j) * centre ** (n - 1 - j) * inner[j] / spread**j for j in range(n))
        moments.append(
            edges[0] - edges[1] + (n - 1) * moments[n - 2] - rho * normal_density(level) * sp.Add(*powers)
        )
    return moments


def _bell(problem: Problem) -> tuple[sp.Expr, ...] | None:
    """a, m, s and r, if the term's one sum is (a((x - m)² + s²))^r."""
    term = problem.term
    if len(term.sums) != 1 or term.exponent or term.power != 0:
        return None
    ((base, exponent),) = term.sums.items()
    shape = _positive_quadratic(base, problem.x)
    return None if shape is None else (*shape, safe.release(exponent))


def _positive_quadratic(base: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    shape = vertex(base, x)
    if shape is None or not (known(shape[0], POSITIVE) and known(shape[2], POSITIVE)):
        return None
    return shape[0], shape[1], square_root(shape[2])


def student_integral(problem: Problem) -> Solved | None:
    if not problem.term.has_only("sums") or (bell := _bell(problem)) is None:
        return None
    lead, centre, width, exponent = bell
    df = factored(-2 * exponent - 1)
    if not known(df, POSITIVE):
        return None
    low, high = _standardised(problem, centre, width / square_root(df))
    share = StudentCDF(df, -low) if high == sp.oo else StudentCDF(df, high) - StudentCDF(df, low)
    mass = real_power(lead, exponent) * real_power(width, -df) * safe.beta(df / 2, HALF)
    return Solved("Student's integral", mass * share)


def poisson_integral(problem: Problem) -> Solved | None:
    """The mean of a harmonic function under a Cauchy law is its value at location + i·scale."""
    term = problem.term
    if not problem.is_on_whole_line or (bell := _bell(problem)) is None or bell[3] != -1:
        return None
    lead, centre, width, _ = bell
    if (
        not term.logs
        and isinstance(term.others, sp.atan)
        and (line := linear(term.others.args[0], problem.x))
    ):
        mean = sp.atan(factored((line[0] + line[1] * centre) / (1 + absolute(line[1]) * width)))
    elif term.others == 1 and list(term.logs.values()) == [1]:
        if (other := _positive_quadratic(next(iter(term.logs)), problem.x)) is None:
            return None
        mean = split_log(factored(other[0])) + split_log((centre - other[1]) ** 2 + (width + other[2]) ** 2)
    else:
        return None
    return Solved("Poisson's integral formula", sp.pi / (lead * width) * mean)
