"""Bessel's I of a varying argument, as a power times the exponential of a tame function.

I_v(z) = (z/2)^v exp(L(z)). The derivative of L is z q(z), where q(z) = I_{v+1}(z)/(z I_v(z)) is the
sum of 2/(z² + j²) over the positive zeros j of J_v, for v > -1. Every bound below comes from that sum.
"""

from math import inf
from typing import Any

from flint import acb, arb, ctx

from rocsym.numeric.elementary import NAN, NOT_ANALYTIC, disc, exp, power
from rocsym.numeric.functions import accurate, besseli
from rocsym.numeric.graph import NOWHERE, RATIONAL, Node, Operation
from rocsym.numeric.walk import constant

MOST_SERIES_TERMS = 3000


@accurate
def _log_series(order: arb, x: arb) -> arb:
    if not order > -1:
        return NAN
    x = abs(x)
    largest_term = abs((order * order + x * x).sqrt() - order).upper() / 2
    if order > 20 and largest_term < MOST_SERIES_TERMS:  # Arb's own choice of method is slow here
        count = int(float(largest_term + (2 * largest_term * ctx.prec).sqrt())) + ctx.prec // 2
        return acb(x * x / 4).hypgeom([], [order + 1], n=count).real.log() - (order + 1).lgamma()
    if x > 30:
        return x.bessel_i(order, scaled=True).log() + x - order * (x / 2).log()
    return (x * x / 4).hypgeom_0f1(order + 1, regularized=True).log()


def _quotient(order: arb, x: arb) -> arb:
    return (_log_series(order + 1, x) - _log_series(order, x)).exp() / 2


def _quotient_box(order: acb, z: acb) -> acb:
    v, size = order.real, z.abs_upper()
    if size * size < 2 * (v + 1):  # the sum of 1/j² is 1/(4(v + 1)), so every j² is above 2|z|²
        return 1 / (2 * (v + 1)) + disc(size * size / (4 * (v + 1) * (v + 1)))
    if not z.real > 0:
        return _quotient_box(order, -z) if z.real < 0 else NOT_ANALYTIC
    # |z² + j²| is at least cos(arg z) (|z|² + j²), which bounds the derivative of z q(z).
    nearest, centre = z.real.lower(), z.real.mid()
    tangent = z.imag.abs_upper() / nearest
    steepest = _quotient(v, nearest) * (1 + tangent * tangent)
    return (centre * _quotient(v, centre) + disc((z - centre).abs_upper() * steepest)) / z


def _quotient_envelope(order: Any, z: Any) -> Any:
    """From q_v = 1/(2(v + 1) + z r), where r = I_{v+2}/I_{v+1} lies between z/(2(v + 2) + z) and 1."""
    one, two = z.of(1), z.of(2)
    return one / (two * (order + one) + z * (one / (one + two * (order + two) / z)).hull(one))


def _log_series_envelope(order: Any, z: Any) -> Any:
    start = z.of(z.range().low)
    return z.of(_log_series(order.range().ball(), z.range().low)) + (z - start) * z * _quotient_envelope(
        order, z
    )


quotient: Operation = Operation(
    "bessel_quotient",
    _quotient,
    lambda order, z: z * quotient(order, z) * (quotient(order + 1, z) - quotient(order, z)),
    _quotient_box,
    NOWHERE,
    trend=-1,
    is_even=True,
    image=(0, inf),
    envelope=_quotient_envelope,
)
log_series = Operation(
    "bessel_log_series",
    _log_series,
    lambda order, z: z * quotient(order, z),
    breaks=NOWHERE,
    trend=1,
    is_even=True,
    envelope=_log_series_envelope,
)


def bessel_i(order: Node, z: Node) -> Node:
    if order.variables:
        return besseli(order, z)
    if constant(order) > -1:
        return power(z / 2, order) * exp(log_series(order, z))
    if order.op is RATIONAL and order.data > -3:
        return bessel_i(order + 2, z) + 2 * (order + 1) / z * bessel_i(order + 1, z)
    return besseli(order, z)
