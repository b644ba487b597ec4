"""Integrals with an elementary antiderivative, and integration by parts."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import is_zero, known, known_equal, note, require_positive, sign, signs, unrecorded
from rocsym.algebra.continuity import is_continuous
from rocsym.algebra.ordinary import derivative, quotient
from rocsym.algebra.powers import real_power, split_log
from rocsym.algebra.reductions import reduced
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import degree, expand_sums, linear, polynomial, terms_of, vertex
from rocsym.special import GammaP, GammaQ, NormalCDF, SpecialFunction
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import BOOKKEEPING


def power_rule(problem: Problem) -> Solved | None:
    """x^s ln^n x."""
    term, low, high = problem.term, problem.low, problem.high
    if not term.has_only("logs") or set(term.logs) - {problem.x}:
        return None
    raised, n = term.power + 1, int(term.logs.get(problem.x, 0))
    if n == 0 and degree(term.power) is not None and not (low.is_infinite or high.is_infinite):
        return Solved("the power rule", (safe.power(high, raised) - safe.power(low, raised)) / raised)
    if not problem.is_right_of_zero:
        return None
    from_zero = known_equal(low, 0) or ((n > 0 or not known(raised, POSITIVE)) and is_zero(low))
    require_positive(*[raised] * from_zero, *[-raised] * (high == sp.oo))
    if is_zero(raised):
        return Solved("the power rule", (split_log(high) ** (n + 1) - split_log(low) ** (n + 1)) / (n + 1))

    def antiderivative(point: sp.Expr) -> sp.Expr:
        logs = (
            (-1) ** j * sp.ff(n, j) * split_log(point) ** (n - j) / raised ** (j + 1) for j in range(n + 1)
        )
        return real_power(point, raised) * sp.Add(*logs) if n else real_power(point, raised) / raised

    upper = 0 if high == sp.oo else antiderivative(high)
    return Solved("the power rule", upper - (0 if from_zero else antiderivative(low)))


def polynomial_times_exponential(problem: Problem) -> Solved | None:
    term, x = problem.term, problem.x
    if not term.has_only("sums", "exponent") or list(term.exponent) != [x]:
        return None
    factor = term.without("exponent").shape
    if (coefficients := polynomial(factor, x)) is None:
        return None
    rate = term.exponent[x]
    require_positive(*[rate] * (problem.low == -sp.oo), *[-rate] * (problem.high == sp.oo))
    if is_zero(rate):
        return Solved("", problem.integrate(factor, x, problem.low, problem.high))
    series = _exponential_primitive(factor, max(coefficients), rate, x)
    upper, lower = (
        0 if end.is_infinite else problem.at(series, end) * safe.exp(rate * end)
        for end in (problem.high, problem.low)
    )
    return Solved("repeated integration by parts", upper - lower)


def _exponential_primitive(factor: sp.Expr, highest: int, rate: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """An antiderivative of a polynomial times exp(rate·x), over that exponential."""
    series = []
    for j in range(highest + 1):
        series.append((-1) ** j * factor / rate ** (j + 1))
        factor = factor.diff(x)
    return sp.Add(*series)


def tail_by_parts(problem: Problem) -> Solved | None:
    """A polynomial times an exponential and one or two Φ of lines, or an incomplete gamma function of a line."""
    term, x, low, high = problem.term, problem.x, problem.low, problem.high
    steps = [each.as_base_exp() for each in sp.Mul.make_args(term.others)]
    is_normal = all(isinstance(step, NormalCDF) and degree(n) for step, n in steps)
    is_gamma = isinstance(term.others, GammaP | GammaQ) and not term.others.args[0].has(x)
    if not (is_gamma or (is_normal and sum(n for _, n in steps) <= 2)):
        return None
    if term.logs or set(term.exponent) - {x}:
        return None
    factor, rate = term.without("exponent", "others").shape, term.exponent.get(x, sp.S.Zero)
    lines, coefficients = [linear(step.args[-1], x) for step, _ in steps], polynomial(factor, x)
    if coefficients is None or None in lines:
        return None
    for end, side in ((low, -1), (high, 1)):
        # Φ falls faster than any exponential grows, and the upper gamma tail faster than any power.
        falls = is_normal and any(line and known(-side * line[1], POSITIVE) for line in lines)
        if end.is_infinite and not (falls or (isinstance(term.others, GammaQ) and rate == 0)):
            require_positive(-side * rate)
    if is_zero(rate):
        primitive = sp.Add(*(weight * x ** (n + 1) / (n + 1) for n, weight in coefficients.items()))
    else:
        primitive = _exponential_primitive(factor, max(coefficients), rate, x) * safe.exp(rate * x)
    upper, lower = (0 if end.is_infinite else problem.at(primitive * term.others, end) for end in (high, low))
    remaining = sp.Add(*(primitive * each for each in sp.Add.make_args(term.others.diff(x))))
    note("integration by parts", upper - lower - integral(remaining, x, low, high), problem.integral)
    return Solved("", upper - lower - problem.integrate(remaining, x, low, high))


def dilogarithm(problem: Problem) -> Solved | None:
    """ln(a + bx)/x."""
    term = problem.term
    if (
        not term.has_only("logs")
        or term.power != -1
        or list(term.logs.values()) != [1]
        or problem.high == sp.oo
    ):
        return None
    line = linear(next(iter(term.logs)), problem.x)
    if line is None or line[0] != 1:
        return None
    upper, lower = (
        sp.polylog(2, -line[1] * end, evaluate=False) if end != 0 else 0
        for end in (problem.high, problem.low)
    )
    return Solved("the dilogarithm", lower - upper)


def multiply_out(problem: Problem) -> Solved | None:
    if not any(map(degree, problem.term.sums.values())):
        return None
    expanded = sp.Add(*(part.expr for part in expand_sums(problem.term.without("coefficient"))))
    note(BOOKKEEPING, integral(expanded, problem.x, problem.low, problem.high), problem.integral)
    return Solved("", problem.integrate(expanded, problem.x, problem.low, problem.high))


def logarithm_by_parts(problem: Problem) -> Solved | None:
    """Differentiate a logarithm away, where the rest has an algebraic antiderivative."""
    term, x, low, high = problem.term, problem.x, problem.low, problem.high
    if list(term.logs.values()) != [1] or term.others != 1:
        return None
    if any(part != x for part in term.exponent) or (term.exponent and degree(term.power) is None):
        return None
    logarithm, rest = sp.log(next(iter(term.logs))), term.without("logs").shape
    at_low, at_high = (end.limit(logarithm) for end in ends(x, low, high))
    if at_low.is_infinite and at_high.is_infinite:
        return None
    # The antiderivative starts where the logarithm is singular, and falls faster there than that grows.
    side, log_at_far = (-1, at_low) if at_high.is_infinite else (1, at_high)
    with unrecorded():
        inner = safe.replace(rest, {x: problem.fresh})
        mass = tidy(reduced(problem.integrate(inner, problem.fresh, *((x, high) if side < 0 else (low, x)))))
        if not all(part.has_only("sums", "exponent") for part in terms_of(mass, x)):
            return None
        boundary = 0 if log_at_far == 0 else log_at_far * problem.integrate(rest, x, low, high)
    remaining = sp.Mul(-side, mass, logarithm.diff(x))
    note("integration by parts", boundary + integral(remaining, x, low, high), problem.integral)
    return Solved("", boundary + problem.integrate(remaining, x, low, high))


def polynomial_by_parts(problem: Problem) -> Solved | None:
    """A polynomial times the logarithm of a quadratic with no root in the range, before a shift cuts that up."""
    term, limits = problem.term, [end for end in (problem.low, problem.high) if not end.is_infinite]
    has_no_roots = any(
        vertex(base, problem.x) and all(known(problem.at(base, end), POSITIVE) for end in limits)
        for base in term.logs
    )
    applies = has_no_roots and polynomial(term.without("logs").shape, problem.x)
    return logarithm_by_parts(problem) if applies else None


def chain_rule(problem: Problem) -> Solved | None:
    """h(g(x))·g'(x), for an inner function g that occurs in the term."""
    term, x, u = problem.term, problem.x, problem.fresh
    functions = [each for each in term.others.atoms(sp.Function) if each.has(x)]
    inner = [*(base for base in {**term.sums, **term.logs} if base != x and not linear(base, x)), *functions]
    special = [each for each in functions if isinstance(each, SpecialFunction)]
    for candidate in sorted(inner, key=sp.default_sort_key):
        if not candidate.has(SpecialFunction) and not all(each.has(candidate) for each in special):
            continue  # its slope cannot cancel them
        if len(terms := terms_of(quotient(term.shape, slope := derivative(candidate, x)), x)) != 1:
            continue
        outer = safe.replace(terms[0].expr, {candidate: u})
        if outer.has(x) or not is_continuous(candidate, x):
            continue
        start, stop = (end.limit(candidate) for end in ends(x, problem.low, problem.high))
        for side, (low, high) in ((1, (start, stop)), (-1, (stop, start))):
            if known(side * slope, POSITIVE):
                changed = side * integral(outer, u, low, high)
                note("substitution", changed, problem.integral, given=((u, candidate),))
                return Solved("", side * problem.integrate(outer, u, low, high))
    return None


def by_sign(problem: Problem) -> Solved | None:
    """Try again in each case of the signs in a linear factor: 1 + (k - 1)x has no root to the left if k ≤ 1."""
    lines = filter(None, (linear(base, problem.x) for base in {**problem.term.sums, **problem.term.logs}))
    unsure = [coefficient for line in lines for coefficient in line if len(signs(coefficient)) > 1]
    if not unsure:
        return None
    for coefficient in unsure:
        sign(coefficient)
    return Solved("", problem.integrate(problem.term.shape, problem.x, problem.low, problem.high))
