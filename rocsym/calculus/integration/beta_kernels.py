"""Kernels that are powers of x and of linear functions. Formulas: DLMF 5.12, 8.17, 15.6, 16.5."""

from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known, known_equal, require_positive
from rocsym.algebra.powers import real_power, split_log
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.problem import NUDGES, Problem, Solved, log_moments
from rocsym.calculus.integration.terms import degree, linear, same_function
from rocsym.special import BetaI
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE

_MOST_TERMS = 400
_MOST_SHIFTS = 4


@dataclass(frozen=True)
class _Chart:
    """x^(s-1) (α + βx)^r dx as a constant times w^(a-1) (1 - w)^(b-1) dw, with w rising from 0 to 1."""

    constant: sp.Expr
    """|α|."""
    unit: sp.Expr
    """|α/β|."""
    start: sp.Expr
    stop: sp.Expr
    w: sp.Expr
    one_minus_w: sp.Expr

    def scale(self, s: sp.Expr, r: sp.Expr) -> sp.Expr:
        return real_power(self.constant, r) * real_power(self.unit, s)

    def shapes(self, s: sp.Expr, r: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        return (s if self.start == 0 else r + 1), (-s - r if self.stop == sp.oo else r + 1)

    def is_complete(self, problem: Problem) -> bool:
        return known_equal(problem.low, self.start) and known_equal(problem.high, self.stop)


def _chart(base: sp.Expr, problem: Problem) -> _Chart | None:
    x, line = problem.x, linear(base, problem.x)
    if line is None or not problem.is_right_of_zero or not known(base, POSITIVE):
        return None
    alpha, beta = line
    unit = factored(alpha / beta)
    if known(alpha, POSITIVE) and known(beta, POSITIVE):
        return _Chart(alpha, unit, sp.S.Zero, sp.oo, 1 / (1 + unit / x), 1 / (1 + x / unit))
    if known(alpha, POSITIVE) and known(beta, NEGATIVE):
        return _Chart(alpha, -unit, sp.S.Zero, -unit, -x / unit, 1 + x / unit)
    if known(alpha, NEGATIVE) and known(beta, POSITIVE):
        return _Chart(-alpha, -unit, -unit, sp.oo, 1 + unit / x, -unit / x)
    return None


def _only_chart(problem: Problem) -> tuple[sp.Expr, _Chart] | None:
    bases = {**problem.term.sums, **problem.term.logs}.keys() - {problem.x}
    if len(bases) != 1 or (chart := _chart(base := bases.pop(), problem)) is None:
        return None
    return base, chart


def beta_integral(problem: Problem) -> Solved | None:
    """x^(s-1) (α + βx)^r, with logarithms of both factors if the range is complete."""
    term = problem.term
    if not term.has_only("sums", "logs") or (found := _only_chart(problem)) is None:
        return None
    base, chart = found
    s, r = term.power + 1, term.sums.get(base, sp.S.Zero)
    a, b = chart.shapes(s, r)
    if chart.is_complete(problem):
        require_positive(a, b)
        first, second = NUDGES
        moved_a, moved_b = chart.shapes(s + first, r + second)
        gammas = [(1, moved_a), (1, moved_b), (-1, moved_a + moved_b)]
        orders = {first: term.logs.get(problem.x, 0), second: term.logs.get(base, 0)}
        logs = log_moments(gammas, {first: split_log(chart.unit), second: split_log(chart.constant)}, orders)
        return Solved("the beta integral", chart.scale(s, r) * safe.beta(a, b) * logs)
    if term.logs or not (known(a, POSITIVE) and known(b, POSITIVE)):
        return None
    if known_equal(problem.high, chart.stop):
        mass = BetaI(b, a, problem.at(chart.one_minus_w, problem.low))
    else:
        below = 0 if known_equal(problem.low, chart.start) else BetaI(a, b, problem.at(chart.w, problem.low))
        mass = BetaI(a, b, problem.at(chart.w, problem.high)) - below
    return Solved("the incomplete beta integral", chart.scale(s, r) * safe.beta(a, b) * mass)


def unbounded_beta_integral(problem: Problem) -> Solved | None:
    """An incomplete beta integral that may diverge at the end that it does not reach."""
    term = problem.term
    if not term.has_only("sums") or (found := _only_chart(problem)) is None or degree(term.power) is not None:
        return None
    base, chart = found
    s, r = term.power + 1, term.sums[base]
    a, b = chart.shapes(s, r)
    if known_equal(problem.high, chart.stop) or not (
        known_equal(problem.low, chart.start) or known(a, POSITIVE)
    ):
        a, b, w, origin, far, near = b, a, chart.one_minus_w, chart.stop, problem.low, problem.high
    else:
        w, origin, far, near = chart.w, chart.start, problem.high, problem.low
    if known_equal(far, chart.start) or known_equal(far, chart.stop):
        return None
    require_positive(a)

    def from_origin(end: sp.Expr) -> sp.Expr:
        point = factored(problem.at(w, end))
        if chart.start == 0 and chart.stop == sp.oo:  # Pfaff's transformation gives the series in x or 1/x
            odds = factored(point / (1 - point))
            return real_power(odds, a) * sp.hyper([a, a + b], [a + 1], -odds) / a
        return real_power(point, a) * sp.hyper([a, 1 - b], [a + 1], point) / a

    mass = from_origin(far) - (0 if known_equal(near, origin) else from_origin(near))
    return Solved("the incomplete beta integral", chart.scale(s, r) * mass)


def euler_integral(problem: Problem) -> Solved | None:
    """x^(s-1) times powers of two linear functions, over the complete range of one of them."""
    term = problem.term
    if not term.has_only("sums") or len(term.sums) != 2:
        return None
    for first, second in (term.sums, reversed(term.sums)):
        chart, line = _chart(first, problem), linear(second, problem.x)
        if (
            chart is None
            or chart.start != 0
            or not chart.is_complete(problem)
            or line is None
            or line[0] != 1
        ):
            continue
        s, r, t, slope = term.power + 1, term.sums[first], term.sums[second], line[1] * chart.unit
        if chart.stop != sp.oo and known(1 + slope, POSITIVE):
            b, z = r + 1, -slope
        elif chart.stop == sp.oo and known(slope, POSITIVE):
            b, z = -s - r - t, 1 - slope
        else:
            continue
        require_positive(s, b)
        return Solved("Euler's integral", chart.scale(s, r) * safe.beta(s, b) * sp.hyper([-t, s], [s + b], z))
    return None


def _finite_comparison(a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr) -> sp.Expr | None:
    """The chance that Beta(a, b) is below Beta(c, d), as a fraction, if a and b are whole numbers."""
    if not (a.is_Integer and b.is_Integer and c.is_Rational and d.is_Rational) or a + b > _MOST_TERMS:
        return None
    term, total = sp.rf(c, a) / sp.rf(c + d, a), sp.S.Zero
    for j in range(int(b)):
        total += term
        term *= (a + j) * (d + j) / ((j + 1) * (a + c + d + j))
    return safe.hold_awkward(total)


def _shifted_comparison(a: sp.Expr, b: sp.Expr, c: sp.Expr, d: sp.Expr) -> sp.Expr | None:
    """The same chance, if c - a and d - b are small whole numbers: in steps from 1/2, by DLMF 8.17.20."""
    up, across = factored(c - a), factored(d - b)
    if not (up.is_Integer and across.is_Integer and abs(up) + abs(across) <= _MOST_SHIFTS):
        return None
    if up == 0:
        return sp.S.Half if across == 0 else sp.S.One - _shifted_comparison(b, a, d, c)
    low = c - 1 if up > 0 else c
    step = safe.beta(a + low, b + d) / (low * safe.beta(a, b) * safe.beta(low, d))
    return _shifted_comparison(a, b, c - sp.sign(up), d) + sp.sign(up) * step


def beta_comparison(problem: Problem) -> Solved | None:
    """A beta density times a beta distribution function of the same variable."""
    term = problem.term
    if not term.has_only("sums", "others") or not isinstance(term.others, BetaI):
        return None
    if (found := _only_chart(problem)) is None or not found[1].is_complete(problem):
        return None
    base, chart = found
    s, r = term.power + 1, term.sums[base]
    (c, d), (a, b, point) = chart.shapes(s, r), term.others.args
    if same_function(point, chart.one_minus_w, problem.x):
        c, d = d, c
    elif not same_function(point, chart.w, problem.x):
        return None
    require_positive(c, d)
    mass = chart.scale(s, r) * safe.beta(c, d)
    if (chance := _finite_comparison(*map(safe.release, (a, b, c, d)))) is not None:
        return Solved("the incomplete beta function as a finite sum", mass * chance)
    if (chance := _shifted_comparison(a, b, c, d)) is not None:
        return Solved("the recurrence of the incomplete beta function", mass * chance)
    series = sp.hyper([1, a + b, a + c], [a + 1, a + b + c + d], 1)
    value = chart.scale(s, r) * safe.beta(a + c, b + d) / (a * safe.beta(a, b)) * series
    return Solved("the series of the incomplete beta function, term by term", value)
