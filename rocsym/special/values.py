"""The special functions as graphs that the numeric back ends can walk.

Incomplete gamma and beta functions take the logarithm or the logit of their argument. On that scale
both tails keep their digits, and the derivative has no branch point at the ends of the support.
"""

from collections.abc import Callable

from flint import arb

from rocsym.numeric.elementary import NAN, exp, is_positive, log, no_box, select, sigmoid, softplus
from rocsym.numeric.functions import HALF, PI, accurate, erfc, erfcinv, loggamma, square_root
from rocsym.numeric.graph import (
    INFINITY,
    NOWHERE,
    ONE,
    SUM,
    ZERO,
    Node,
    Operation,
    as_node,
    at,
    factors,
    variable,
)
from rocsym.numeric.integrals import integral
from rocsym.numeric.roots import root
from rocsym.numeric.walk import constant, is_infinite
from rocsym.special.series import gamma_lower, gamma_upper

# Series are slow above these shapes, and there the density is integrated.
LARGEST_GAMMA_SHAPE = 10**6
LARGEST_SERIES_SHAPE = 2000
ROOT_TWO = square_root(as_node(2))
UNDEFINED = log(-ONE)


def normal_probability(z: Node) -> Node:
    return erfc(-z / ROOT_TWO) / 2


def normal_quantile(p: Node) -> Node:
    return _on_unit_interval(p, -INFINITY, INFINITY, _odd(lambda tail: ROOT_TWO * erfcinv(2 * tail), p))


def _odd(upper_quantile: Callable[[Node], Node], p: Node) -> Node:
    return select(is_positive(p - HALF), upper_quantile(1 - p), -upper_quantile(p))


def _on_unit_interval(p: Node, at_zero: Node, at_one: Node, inside: Node) -> Node:
    if p.variables:
        return inside
    below = select(is_positive(-p), UNDEFINED, at_zero)
    above = select(is_positive(p - 1), UNDEFINED, at_one)
    return select(is_positive(p), select(is_positive(1 - p), inside, above), below)


def _probability(row: Operation, *args: Node) -> Node:
    """A row of this file, or for a large shape the integral of its slope from where it is zero."""
    *shapes, last = args
    largest = LARGEST_GAMMA_SHAPE if row in (GAMMA_LOWER, GAMMA_UPPER) else LARGEST_SERIES_SHAPE
    if not any(not shape.variables and constant(shape) > largest for shape in shapes):
        return row(*args)
    assert row.slope is not None
    s = variable()
    return integral(row.slope(*shapes, s), s, -row.trend * INFINITY, last)


def _quantile(
    lower: Callable[[Node], Node],
    upper: Callable[[Node], Node],
    p: Node,
    q: Node,
    centre: Node,
    sharpness: Node,
) -> Node:
    """Where the lower tail is p and the upper tail q, solved in the logarithm of the smaller.

    The search starts at `centre`, with steps of about 1/sqrt(sharpness).
    """
    u = variable()
    s = centre + u / square_root(1 + sharpness)
    gap = select(is_positive(p - q), log(q) - log(upper(s)), log(lower(s)) - log(p))
    return centre + root(gap, u, -INFINITY, INFINITY) / square_root(1 + sharpness)


def _gamma_slope(a: Node, s: Node) -> Node:
    return exp(a * s - exp(s) - loggamma(a))


GAMMA_LOWER = Operation("gamma_lower", gamma_lower, _gamma_slope, breaks=NOWHERE, trend=1, image=(0, 1))
GAMMA_UPPER = Operation(
    "gamma_upper",
    gamma_upper,
    lambda a, s: -_gamma_slope(a, s),
    breaks=NOWHERE,
    trend=-1,
    image=(0, 1),
    mirror=GAMMA_LOWER,
)


def gamma_probability(a: Node, x: Node, upper: bool) -> Node:
    return _probability(GAMMA_UPPER if upper else GAMMA_LOWER, a, log(x))


def gamma_quantile(a: Node, p: Node, q: Node) -> Node:
    s = _quantile(
        lambda s: _probability(GAMMA_LOWER, a, s),
        lambda s: _probability(GAMMA_UPPER, a, s),
        p,
        q,
        log(1 + a),
        a,
    )
    return _on_unit_interval(p, ZERO, INFINITY, exp(s))


@accurate
def _beta_lower(a: arb, b: arb, s: arb) -> arb:
    if is_infinite(s) or not (a > 0 and b > 0 and s.is_finite()):
        return arb(int(s > 0)) if is_infinite(s) else NAN
    if s.mid() > ((a + 1) / (b + 1)).log():
        return 1 - (1 / (1 + s.exp())).beta_lower(b, a, regularized=1)
    odds = s.exp()
    return (odds / (1 + odds)).beta_lower(a, b, regularized=1)


def _log_beta(a: Node, b: Node) -> Node:
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def _beta_slope(a: Node, b: Node, s: Node) -> Node:
    return exp(-a * softplus(-s) - b * softplus(s) - _log_beta(a, b))


def _beta_mirror(a: Node, b: Node, s: Node) -> Node | None:
    return BETA_LOWER(b, a, -s) if constant(a - b if s is ZERO else s) > 0 else None


BETA_LOWER = Operation(
    "beta_lower", _beta_lower, _beta_slope, breaks=NOWHERE, trend=1, image=(0, 1), mirror=_beta_mirror
)


def _logit(x: Node) -> Node:
    """For x = n/(n + d) it is log(n/d), in which nothing cancels."""
    for share, sign in ((x, 1), (1 - x, -1)):
        for part, power in factors(share)[1]:
            if part.op is SUM and part.variables and power == -1:
                return sign * log(share * part / (part - share * part))
    return log(x) - log(1 - x)


def beta_probability(a: Node, b: Node, x: Node) -> Node:
    return _probability(BETA_LOWER, a, b, _logit(x))


def _beta_logit(a: Node, b: Node, p: Node) -> Node:
    return _quantile(
        lambda s: _probability(BETA_LOWER, a, b, s),
        lambda s: _probability(BETA_LOWER, b, a, -s),
        p,
        1 - p,
        log((1 + a) / (1 + b)),
        a * b / (a + b),
    )


def beta_quantile(a: Node, b: Node, p: Node) -> Node:
    return _on_unit_interval(p, ZERO, ONE, sigmoid(_beta_logit(a, b, p)))


def _student(df: arb, t: arb) -> arb:
    if is_infinite(t):
        return arb(int(t > 0))
    if t.contains(0):
        return arb(0.5, t.abs_upper())  # the density is below 1
    tail = _beta_lower(df / 2, arb(0.5), (df / (t * t)).log()) / 2
    return tail if t < 0 else 1 - tail


def _student_slope(df: Node, t: Node) -> Node:
    return exp(-(df + 1) / 2 * log(1 + t**2 / df) - log(df) / 2 - _log_beta(df / 2, HALF))


def _student_mirror(df: Node, t: Node) -> Node | None:
    return STUDENT(df, -t) if constant(t) > 0 else None


STUDENT = Operation(
    "student", _student, _student_slope, breaks=NOWHERE, trend=1, image=(0, 1), mirror=_student_mirror
)


def student_probability(df: Node, t: Node) -> Node:
    return _probability(STUDENT, df, t)


def student_quantile(df: Node, p: Node) -> Node:
    def upper_quantile(tail: Node) -> Node:
        return exp((log(df) - _beta_logit(df / 2, HALF, 2 * tail)) / 2)

    return _on_unit_interval(p, -INFINITY, INFINITY, ZERO if p is HALF else _odd(upper_quantile, p))


def owen(h: Node, a: Node) -> Node:
    t = variable()
    return integral(exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), t, ZERO, a) / (2 * PI)


def bivariate_normal(h: Node, k: Node, rho: Node) -> Node:
    """An integral of positive terms, so that a far tail keeps its digits."""
    if rho is ONE:
        return normal_probability(select(is_positive(h - k), k, h))
    if rho is -ONE:
        return is_positive(h + k) * (normal_probability(h) - normal_probability(-k))
    x = variable()
    given = normal_probability((k - rho * x) / square_root(1 - rho**2))
    return integral(exp(-(x**2) / 2) * given, x, -INFINITY, h) / square_root(2 * PI)


tricomi: Operation = Operation(
    "tricomi",
    accurate(lambda a, b, z: z.hypgeom_u(a, b)),
    lambda a, b, z: -a * tricomi(a + 1, b + 1, z),
    no_box,
    at(0),
)
