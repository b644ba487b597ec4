"""Kernels built on a quadratic: the normal, the Cauchy and Student's."""

from dataclasses import replace
from itertools import combinations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, known, note
from rocsym.algebra.ordinary import product
from rocsym.algebra.powers import absolute, real_power, split_log, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import addends
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import Term, degree, linear, polynomial, vertex
from rocsym.special import BivariateNormalCDF, NormalCDF, StudentCDF
from rocsym.special.normal import normal_density
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE, ZERO
from rocsym.symbolic.implicit import integral

HALF = sp.S.Half
_HIGHEST_POWER = 6
_WIDTH = sp.Dummy("w", positive=True)


def _standardised(problem: Problem, centre: sp.Expr, width: sp.Expr) -> list[sp.Expr]:
    return [
        end if end.is_infinite else factored((end - centre) / width) for end in (problem.low, problem.high)
    ]


def _normal(problem: Problem) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """The mean, the standard deviation and the whole mass, if the exponential is a multiple of a normal density."""
    term, x = problem.term, problem.x
    if term.logs or not {x**2} <= set(term.exponent) <= {x, x**2} or not known(term.exponent[x**2], NEGATIVE):
        return None
    variance = factored(-HALF / term.exponent[x**2])
    mean, sd = factored(term.exponent.get(x, sp.S.Zero) * variance), square_root(variance)
    return mean, sd, product(sd * sp.sqrt(2 * sp.pi), safe.exp(factored(mean**2 / (2 * variance))))


def gaussian_integral(problem: Problem) -> Solved | None:
    """A normal density times a polynomial, and perhaps a normal distribution function."""
    term, x, z = problem.term, problem.x, problem.fresh
    if term.has_only("exponent") and x not in term.exponent and problem.is_right_of_zero:
        return None  # a gamma kernel in x², whose distribution function has a named inverse
    if (normal := _normal(problem)) is None:
        return None
    mean, sd, mass = normal
    weights = polynomial(problem.at(term.without("exponent", "others").shape, mean + sd * z), z)
    if weights is None:
        return None
    low, high = _standardised(problem, mean, sd)
    if term.others == 1:
        rule, moments = "the Gaussian integral", _partial_moments(low, high, max(weights))
    elif isinstance(term.others, NormalCDF) and (line := linear(term.others.args[0], x)):
        a, b = factored(line[0] + line[1] * mean), line[1] * sd
        rule, moments = (
            "the normal law of a difference",
            _moments_with_cdf(low, high, max(weights), a, b),
        )
    else:
        return None
    return Solved(rule, mass * sp.Add(*(weight * moments[n] for n, weight in weights.items())))


def normal_orthant(problem: Problem) -> Solved | None:
    """A normal density times Φ and Φ₂ of lines: the chance that some normal variables all lie below their levels.

    Φ(a + bz) is the chance that e - bz < a for another standard normal e, and an end of the range bounds z itself.
    Two such variables give Φ₂, and three whose levels are 0 give Sheppard's arcsines.
    """
    term, x = problem.term, problem.x
    if term.others == 1 or term.power != 0 or term.sums or (normal := _normal(problem)) is None:
        return None
    mean, sd, mass = normal
    variables: list[tuple[sp.Expr, ...]] = []  # a, b and the variance of e
    shared = {}  # the covariances of the e
    for function, times in (each.as_base_exp() for each in sp.Mul.make_args(term.others)):
        if not isinstance(function, NormalCDF | BivariateNormalCDF) or times not in (1, 2, 3):
            return None
        if sp.Tuple(*function.args[2:]).has(x):
            return None
        for _ in range(times):
            shared[len(variables), len(variables) + 1] = sp.Add(*function.args[2:])
            for each in function.args[:2]:
                a, b = (linear(each, x) or decline()) if each.has(x) else (each, 0)
                variables.append((factored(a + b * mean), b * sd, 1))
    limits = zip((-1, 1), _standardised(problem, mean, sd), strict=True)
    variables += [(side * end, -side, 0) for side, end in limits if not end.is_infinite]
    spreads = [square_root(sp.S(noise + b**2)) for _, b, noise in variables]
    levels = [a / spread for (a, _, _), spread in zip(variables, spreads, strict=True)]
    rhos = [
        factored(variables[i][1] * variables[j][1] + sp.S(shared.get((i, j), 0))) / (spreads[i] * spreads[j])
        for i, j in combinations(range(len(variables)), 2)
    ]
    if len(levels) == 2:
        return Solved("the joint law of two normal differences", mass * BivariateNormalCDF(*levels, *rhos))
    if len(levels) != 3 or not all(known(each, ZERO) for each in levels):
        return None
    return Solved("Sheppard's orthant formula", mass * (HALF + sp.Add(*map(sp.asin, rhos)) / sp.pi) / 4)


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
    """The mean of a harmonic function under a Cauchy law is its value at location + i·scale.

    Student's laws with odd degrees of freedom follow by differentiating in the scale.
    """
    term, x = problem.term, problem.x
    if not (problem.is_on_whole_line or problem.is_on_half_line) or (bell := _bell(problem)) is None:
        return None
    lead, centre, width, exponent = bell
    if not (order := degree(-exponent)) or order > _HIGHEST_POWER:
        return None
    if not term.logs and isinstance(term.others, sp.atan) and (line := linear(term.others.args[0], x)):
        if problem.is_on_half_line:
            is_centred = (centre, line[0], order) == (0, 0, 1) and known(line[1], POSITIVE)
            return _half_cauchy(line[1] * width, lead * width) if is_centred else None
        mean = sp.atan(factored(line[0] + line[1] * centre) / (1 + absolute(line[1]) * _WIDTH))
    elif term.others == 1 and list(term.logs.values()) == [1]:
        other = _positive_quadratic(next(iter(term.logs)), x)
        if other is None or (problem.is_on_half_line and (centre, other[1]) != (0, 0)):
            return None
        mean = split_log(factored(other[0])) + sp.log((centre - other[1]) ** 2 + (_WIDTH + other[2]) ** 2)
    else:
        return None
    value = (sp.pi if problem.is_on_whole_line else sp.pi / 2) * mean / _WIDTH
    for n in range(1, order):
        value = sp.Add(*(-each / (2 * n * _WIDTH) for each in addends(value.diff(_WIDTH))))
    return Solved("Poisson's integral formula", safe.replace(value, {_WIDTH: width}) / lead**order)


def _half_cauchy(z: sp.Expr, divisor: sp.Expr) -> Solved:
    """∫ atan(zt)/(1 + t²) dt over t > 0 has the derivative ln z/(z² - 1), which dilogarithms integrate."""
    dilogarithms = sp.Add(*(sp.polylog(2, each, evaluate=False) for each in (1 - z, -z) if each != 0))
    value = (sp.pi**2 / 6 - dilogarithms - safe.log(z) * safe.log(1 + z)) / 2
    return Solved("differentiation in the scale", value / divisor)


def root_substitution(problem: Problem) -> Solved | None:
    """x = u² or 1/u², which makes a Cauchy kernel of x^(-1/2) (1 + cx)^(-n), as for the hyperbolic secant law."""
    term, u = problem.term, problem.fresh
    if term.power != -HALF or term.exponent or len(term.sums) != 1 or not problem.is_on_half_line:
        return None
    ((base, exponent),) = term.sums.items()
    is_cauchy = degree(-exponent) and all(linear(each, problem.x) for each in (base, *term.logs))
    n = -2 if term.others.has(1 / sp.sqrt(problem.x)) else 2
    return problem.change_variable(u**n, 2 * u ** (n - 1), sp.S.Zero, sp.oo) if is_cauchy else None


def euler_substitution(problem: Problem) -> Solved | None:
    """x = m + s(u - 1/u)/2, by which exp(-a√((x - m)² + s²) + bx), the hyperbolic law, has Bessel's kernel."""
    x, u = problem.x, problem.fresh
    roots = [part.base for part in problem.term.exponent if part.is_Pow and part.exp == HALF]
    if len(roots) != 1 or not problem.is_on_whole_line or not (shape := _positive_quadratic(roots[0], x)):
        return None
    lead, centre, width = shape
    radius = width * (1 + u**2) / (2 * u)
    powers = (each for each in problem.term.shape.atoms(sp.Pow) if each.base == roots[0])
    rooted = problem.term.shape.xreplace(
        {p: real_power(square_root(lead) * radius, 2 * p.exp) for p in powers}
    )
    old = centre + width * u / 2 - width / (2 * u)
    return replace(problem, term=Term(x, others=rooted)).change_variable(old, radius / u, sp.S.Zero, sp.oo)


def odd_student_tail(problem: Problem) -> Solved | None:
    """Student's distribution function with odd degrees of freedom is an arctangent plus a rational function."""
    term, x, tail = problem.term, problem.x, problem.term.others
    if not isinstance(tail, StudentCDF) or not problem.is_on_whole_line or (bell := _bell(problem)) is None:
        return None
    df, t = tail.args
    if not degree(-bell[3]) or (count := degree((df - 1) / 2)) is None or count > _HIGHEST_POWER:
        return None
    z = t / sp.sqrt(df)
    series = (sp.factorial(j) / sp.rf(3 * HALF, j) * z / (1 + z**2) ** (j + 1) for j in range(count))
    plain = term.without("others").shape * (HALF + (sp.atan(z) + sp.Add(*series)) / sp.pi)
    note("the elementary form of Student's tail", integral(plain, x, -sp.oo, sp.oo), problem.integral)
    return Solved("", problem.integrate(plain, x, -sp.oo, sp.oo))
