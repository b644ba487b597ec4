"""Changes of variable. They cancel the monotone map that makes a family of a normal, gamma or beta variable."""

from collections.abc import Iterator

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import gap, is_at_most, is_positive, is_zero, known, known_equal
from rocsym.algebra.ordinary import product
from rocsym.algebra.powers import absolute, real_power, split_log
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import Term, degree, linear, multiplied_out, single, vertex
from rocsym.special.normal import NormalCDF, NormalQuantile, normal_density
from rocsym.symbolic.conditions import NONZERO, POSITIVE


def _hard_sums(term: Term) -> list[sp.Expr]:
    """The sums that cannot be multiplied out."""
    return [base for base, exponent in term.sums.items() if degree(exponent) is None] + [
        base for base in term.logs if base != term.x
    ]


def _inner_terms(term: Term) -> list[Term]:
    """The functions of x in the exponent and in the hard sums."""
    inner = [single(weight * part, term.x) for part, weight in term.exponent.items()]
    return inner + [
        part for base in _hard_sums(term) for part in multiplied_out(base, term.x) if part.shape != 1
    ]


def exponential_substitution(problem: Problem) -> Solved | None:
    """u = b exp(cx), where that occurs in a sum or an exponent."""
    term, x, u = problem.term, problem.x, problem.fresh
    inner = next((part for part in _inner_terms(term) if list(part.exponent) == [x]), None)
    if inner is None or not known(rate := inner.exponent[x], NONZERO) or degree(term.power) is None:
        return None
    if any(single(part, x).power != 0 and part != x for part in term.exponent):
        return None
    side = 1 if is_positive(rate) else -1
    offset = split_log(absolute(inner.coefficient)) if known(inner.coefficient, NONZERO) else sp.S.Zero
    limits = [
        sp.exp(side * end) if end.is_infinite else safe.exp(factored(rate * end + offset))
        for end in (problem.low, problem.high)
    ]
    return problem.change_variable((sp.log(u) - offset) / rate, side / (rate * u), *limits[::side])


def logarithmic_substitution(problem: Problem) -> Solved | None:
    """u = ln x, where the exponent or a special function holds a logarithm."""
    term, x, u = problem.term, problem.x, problem.fresh
    holds_log = any(part.has(sp.log(x)) for part in term.exponent) or any(
        isinstance(each, sp.log) and each.has(x) for each in term.others.atoms(sp.log)
    )
    if not holds_log or term.sums or not problem.is_right_of_zero:
        return None
    if any(part.power != 0 or part.exponent for part in _inner_terms(term)):
        return None
    low = -sp.oo if is_zero(problem.low) else split_log(problem.low)
    return problem.change_variable(sp.exp(u), sp.exp(u), low, split_log(problem.high))


def quantile_substitution(problem: Problem) -> Solved | None:
    """x = Φ(u), where the term holds Φ⁻¹(x)."""
    if not problem.term.shape.has(NormalQuantile(problem.x)):
        return None
    u = problem.fresh
    return problem.change_variable(
        NormalCDF(u), normal_density(u), *map(NormalQuantile, (problem.low, problem.high))
    )


def power_substitution(problem: Problem) -> Solved | None:
    """u = x^p, where that makes the exponent and the hard sums simple."""
    term, u = problem.term, problem.fresh
    inner = _inner_terms(term)
    if not inner or not problem.is_right_of_zero or not all(part.has_only() for part in inner):
        return None
    powers = [part.power for part in inner]
    for power in powers:
        ratios = [factored(safe.release(other / power)) for other in powers]
        in_exponent, in_sums = set(ratios[: len(term.exponent)]), set(ratios[len(term.exponent) :])
        if in_sums <= {1, -1} and (in_exponent in ({1, -1}, {1, 2}) or in_exponent <= {1}):
            break
    else:
        return None
    if (1 in powers and (power == 1 or -1 in in_exponent)) or not known(power, NONZERO):
        return None
    side = 1 if is_positive(power) else -1
    low = (sp.S.Zero if side > 0 else sp.oo) if is_zero(problem.low) else real_power(problem.low, power)
    high = (sp.oo if side > 0 else sp.S.Zero) if problem.high == sp.oo else real_power(problem.high, power)
    jacobian = product(side / power, safe.power(u, 1 / power - 1))
    return problem.change_variable(safe.power(u, 1 / power), jacobian, *(low, high)[::side])


def midpoint_substitution(problem: Problem) -> Solved | None:
    """x = c(1 - u) on (0, c), which turns (x(2c - x))^p into (1 - u²)^p, times a polynomial."""
    term, x, u, c = problem.term, problem.x, problem.fresh, problem.high
    if not term.sums or (base := 1 - x / (2 * c)) not in term.sums or not known_equal(problem.low, 0):
        return None
    p = term.power if degree(term.sums[base] - term.power) else term.sums[base]
    rest = (term * Term(x, power=-p, sums={base: -p})).shape
    if degree(p) is not None or not rest.is_polynomial(x) or not known(p + 1, POSITIVE):
        return None
    parts = multiplied_out(problem.at(rest, c * (1 - u)) * c * real_power(c / 2, p), u)
    integrand = sp.Add(*(each.expr * (1 - u**2) ** p for each in parts))
    return Solved("symmetry about the upper limit", problem.integrate(integrand, u, sp.S.Zero, sp.S.One))


def _centres(expr: sp.Expr, x: sp.Symbol, is_hard: bool = False) -> Iterator[sp.Expr]:
    """The points about which roots, poles and logarithms are taken."""
    if not expr.has(x):
        return
    if is_hard and (expr == x or expr.is_Add):
        if (line := linear(expr, x)) and known(line[1], NONZERO):
            yield factored(-line[0] / line[1])
            return
        if shape := vertex(expr, x):
            yield shape[1]
            return
    if expr.is_Pow:
        yield from _centres(expr.base, x, is_hard or degree(expr.exp) is None)
        return
    inherits = is_hard and (expr.is_Mul or expr.is_Add)
    for arg in expr.args:
        yield from _centres(arg, x, inherits or isinstance(expr, sp.log | sp.Abs))


def shift(problem: Problem) -> Solved | None:
    """Move the origin to a root or a centre of symmetry, and keep to the right of it."""
    x, u, low, high = problem.x, problem.fresh, problem.low, problem.high
    centres = list(dict.fromkeys(_centres(problem.term.shape, x)))
    centres = centres or [sp.S.Zero for part in problem.term.exponent if part not in (x, x**2)][:1]
    if not centres or len(centres) > 3:
        return None
    at_an_end = [centre for centre in centres if known_equal(centre, low) or known_equal(centre, high)]
    centre = sp.S.Zero if 0 in centres else (at_an_end or centres)[0]
    if centre == 0 and problem.is_right_of_zero:
        return None
    if is_at_most(centre, low):
        return problem.change_variable(centre + u, sp.S.One, factored(low - centre), gap(centre, high))
    if is_at_most(high, centre):
        return problem.change_variable(centre - u, sp.S.One, factored(centre - high), gap(low, centre))
    halves = (problem.integrate(problem.term.shape, x, *limits) for limits in ((low, centre), (centre, high)))
    return Solved("splitting the range", sp.Add(*halves))


def shift_single(problem: Problem) -> Solved | None:
    """Shift early if there is just one centre: that leaves a kernel with a plain answer."""
    return shift(problem) if len(set(_centres(problem.term.shape, problem.x))) == 1 else None
