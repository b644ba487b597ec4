"""The values of Marcum's functions: a series of positive terms, or for large parameters an integral."""

from functools import lru_cache, partial
from itertools import accumulate
from operator import mul

from flint import arb, arb_poly, ctx

from rocsym.numeric.bessel import log_series
from rocsym.numeric.elementary import NAN, exp, log
from rocsym.numeric.functions import square_root
from rocsym.numeric.graph import INFINITY, NOWHERE, ZERO, Node, Operation, as_node, variable
from rocsym.numeric.integrals import integral
from rocsym.numeric.walk import constant, is_infinite
from rocsym.special.series import Key, gamma_lower, gamma_upper, key_of
from rocsym.special.values import LARGEST_SERIES_SHAPE

MOST_SERIES_TERMS = 8000


@lru_cache(maxsize=32)
def _poisson_series(shape: Key, rate: Key, count: int, bits: int, upper: bool) -> tuple[arb_poly, arb]:
    """The terms x^n w(n)/Γ(shape + n + 1) below `count`, and the coefficient of the next.

    w(n) is the chance that a Poisson variable is above n if `upper`, and otherwise at most n.
    """
    m, mean = (arb(*key) for key in (shape, rate))
    masses = list(accumulate(range(1, count + 1), lambda mass, n: mass * mean / n, initial=(-mean).exp()))
    if upper:
        beyond = gamma_lower(arb(count + 1), mean.log())
        weights = list(accumulate(masses[:0:-1], initial=beyond))[::-1]
    else:
        weights = [*accumulate(masses[:-1]), arb(1)]
    scales = accumulate(range(1, count + 1), lambda scale, n: scale / (m + n), initial=(m + 1).rgamma())
    coefficients = list(map(mul, weights, scales))
    return arb_poly(coefficients[:-1]), coefficients[-1]


def _noncentral(upper: bool, shape: arb, rate: arb, s: arb) -> arb:
    """A tail at x = e^s of a gamma law whose shape is raised by a Poisson variable of this rate."""
    if is_infinite(s) or not (shape > 0 and rate > 0 and s.is_finite()):
        return arb(int((s < 0) == upper)) if is_infinite(s) else NAN
    x = s.exp()
    if (x.mid() > shape + rate) != upper:
        return 1 - _noncentral(not upper, shape, rate, s)
    largest_term = (x * rate).sqrt() if upper else x
    if not largest_term < MOST_SERIES_TERMS:  # Chernoff's bound, at half the rate of decay
        return arb(0, (shape * arb(2).log() + rate - x.lower() / 2).exp().abs_upper())
    count = 1 << (2 * int(float(largest_term)) + ctx.prec // 2).bit_length()
    series, following = _poisson_series(key_of(shape), key_of(rate), count, ctx.prec, upper)
    ratio = x / (shape + count + 1) * (rate / (count + 2) if upper else 1)  # bounds that of later terms
    total = (shape * s - x).exp() * (series(x) + arb(0, following * x**count / (1 - ratio)))
    return total + gamma_upper(shape, s) if upper else total


def _noncentral_slope(shape: Node, rate: Node, s: Node) -> Node:
    return exp(shape * s - exp(s) - rate + log_series(shape - 1, 2 * square_root(rate) * exp(s / 2)))


NONCENTRAL_LOWER = Operation(
    "noncentral_lower", partial(_noncentral, False), _noncentral_slope, breaks=NOWHERE, trend=1, image=(0, 1)
)
NONCENTRAL_UPPER = Operation(
    "noncentral_upper",
    partial(_noncentral, True),
    lambda *args: -_noncentral_slope(*args),
    breaks=NOWHERE,
    trend=-1,
    image=(0, 1),
)


def marcum(order: Node, a: Node, b: Node, upper: bool) -> Node:
    is_small = all(
        not each.variables and constant(each) < LARGEST_SERIES_SHAPE for each in (order, a * a / 2)
    )
    if is_small and (b.variables or constant(a * b) < MOST_SERIES_TERMS):
        return (NONCENTRAL_UPPER if upper else NONCENTRAL_LOWER)(
            order, a**2 / 2, 2 * log(b) - log(as_node(2))
        )
    x = variable()
    exponent = (2 * order - 1) * log(x) - (order - 1) * log(as_node(2)) - (x**2 + a**2) / 2
    density = exp(exponent + log_series(order - 1, a * x))
    return -integral(density, x, INFINITY, b) if upper else integral(density, x, ZERO, b)
