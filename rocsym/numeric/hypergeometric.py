"""Hypergeometric series, also at 1, where they converge too slowly to be summed term by term."""

from collections.abc import Sequence
from functools import cache
from math import inf, prod

from flint import acb, arb, arb_poly, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN, disc, exp
from rocsym.numeric.functions import accurate, real_part, reciprocal_gamma
from rocsym.numeric.graph import NOWHERE, Node, Operation, factors
from rocsym.numeric.meijer import GammaFactor, by_contour
from rocsym.numeric.walk import constant

MOST_TERMS = 200_000
MOST_BITS_AT_ONE = 4000
WIDEST = 16
STEEP = 500


@cache
def hypergeometric(upper_count: int) -> Operation:
    """pFq, whose arguments are the p upper parameters, the lower ones, and z."""

    def ball(*args: arb) -> arb:
        upper, lower, z = list(args[:upper_count]), list(args[upper_count:-1]), args[-1]
        if z.rad() > WIDEST and z.rel_accuracy_bits() < 8:  # Arb would be slow to find nothing
            return NAN
        ends = any(a.is_integer() and a <= 0 for a in upper)
        if len(upper) == len(lower) + 1 and not ends:
            if z == 1:
                return _at_one(upper, [*lower, arb(1)])
            if not z < 1:
                return NAN
        if (len(upper), len(lower)) == (2, 1):
            steep = _by_eulers_integral(sorted(upper, key=lambda a: abs(a.mid())), lower[0], z)
            return z.hypgeom_2f1(*upper, *lower) if steep is None else steep
        diverges = len(upper) > len(lower) > 1 and z <= -1 and not ends
        summed = NAN if diverges else real_part(acb(z).hypgeom(upper, lower))
        is_barnes = len(upper) > 1 and z < 0 and z.rel_accuracy_bits() > 40 and all(a > 0 for a in upper)
        if not is_barnes or summed.rel_accuracy_bits() > min(ctx.prec, z.rel_accuracy_bits()) // 2:
            return summed
        # The series diverges or cancels, but Barnes's integral does not: DLMF 16.5.1.
        gammas = [GammaFactor(a, -1, 1) for a in upper] + [GammaFactor(b, -1, -1) for b in lower]
        scale = prod(start.gamma() ** -power for start, _, power in gammas)
        along = scale * by_contour([GammaFactor(arb(0), 1, 1), *gammas], -z)
        return along if along.is_finite() else summed

    def breaks(*args: Node) -> list[Node]:
        *lower, z = args[upper_count:]
        return [*map(reciprocal_gamma, lower), *([z - 1] if upper_count > len(lower) else [])]

    return Operation("hyper", accurate(ball), breaks=breaks)


def _by_eulers_integral(upper: Sequence[arb], c: arb, z: arb) -> arb | None:
    """2F1 with a large a, whose series cancels, as the mean of (1 - zT)^-a for T from Beta(b, c - b) (DLMF 15.6.1).

    With T = sin² θ and halves of whole numbers for b and c, the weight is analytic. The mass lies near θ = 0.
    """
    b, a = upper
    powers = [(2 * each - 1).unique_fmpz() if each.is_exact() else None for each in (b, c - b)]
    is_steep = abs(a) > STEEP and a * z < -STEEP and z < 1 and z.rel_accuracy_bits() > ctx.prec // 2
    if not is_steep or any(power is None or not 0 <= power <= WIDEST for power in powers):
        return None

    def integrand(angle: acb, analytic: bool) -> acb:
        sine, cosine = (angle * width).sin_cos()
        work.current().spent += 1  # Arb's integrator cannot pass on the error of `spend`
        return (
            (sine / width) ** powers[0]
            * cosine ** powers[1]
            * (1 - z * sine * sine).pow(-a, analytic=analytic)
        )

    width = 1 / (-a * z).sqrt().mid()
    area = acb.integral(integrand, 0, arb.pi() / (2 * width)).real
    return 2 * area * width ** (2 * b) * c.gamma() / (b.gamma() * (c - b).gamma())


def hyper(upper: Sequence[Node], lower: Sequence[Node], z: Node) -> Node:
    """pFq, in a form that can be bounded if it is 1F1 with positive parameters."""
    if z.variables and len(upper) == len(lower) == 1:
        (a,), (b,) = upper, lower
        if not a.variables | b.variables and 0 < constant(a) < constant(b):
            # Kummer's transformation takes the growth out, where z looks positive.
            return exp(z) * _kummer(b - a, b, -z) if factors(z)[0] > 0 else _kummer(a, b, z)
        if not a.variables | b.variables and 0 < constant(b) < constant(a):
            return _steep_kummer(a, b, z)
    return hypergeometric(len(upper))(*upper, *lower, z)


@accurate
def _kummer_ball(a: arb, b: arb, z: arb) -> arb:
    return z.hypgeom_1f1(a, b)


def _kummer_box(a: acb, b: acb, z: acb) -> acb:
    """The slope of 1F1(a; b; z) is at most that at |z|, as its series has positive coefficients.

    If a < b it is the mean of e^(zT) for T from Beta(a, b - a), so its slope is at most that at Re z.
    """
    a, b, centre = a.real, b.real, z.real.mid()
    steepest = a / b * _kummer_ball(a + 1, b + 1, z.real.upper() if a < b else z.abs_upper())
    return _kummer_ball(a, b, centre) + disc(((z - centre).abs_upper() * steepest).abs_upper())


_kummer: Operation = Operation(
    "kummer",
    _kummer_ball,
    lambda a, b, z: a / b * _kummer(a + 1, b + 1, z),
    _kummer_box,
    NOWHERE,
    trend=1,
    image=(0, inf),
)
# For a > b, where it has zeros and turns at negative z.
_steep_kummer: Operation = Operation(
    "steep_kummer", _kummer_ball, lambda a, b, z: a / b * _steep_kummer(a + 1, b + 1, z), _kummer_box, NOWHERE
)


def _at_one(upper: Sequence[arb], lower: Sequence[arb]) -> arb:
    """The sum of the terms t(n), where t(0) = 1 and t(n + 1)/t(n) = ∏(n + a)/∏(n + b).

    The tail telescopes. If t(n) R(n) - t(n + 1) R(n + 1) = t(n) (1 + e(n)), then the tail from N
    is t(N) R(N)/(1 + e) for some e no larger than the e(n), as its terms have one sign.
    """
    excess = sum(lower) - sum(upper) - 1
    size = max(abs(number).upper() for number in [*upper, *lower])
    order = ctx.prec // 6 + 4
    if not excess > 0 or ctx.prec > MOST_BITS_AT_ONE or not 64 * (size + order) < MOST_TERMS:
        return NAN
    start = 64 * (int(float(size)) + order)
    work.current().spend(start // 8)
    total, term = arb(0), arb(1)
    for n in range(start):
        total += term
        term *= prod(a + n for a in upper) / prod(b + n for b in lower)
    with work.precision(2 * ctx.prec):
        return total + term * _tail_ratio(upper, lower, excess, order, start)


def _tail_ratio(upper: Sequence[arb], lower: Sequence[arb], excess: arb, order: int, start: int) -> arb:
    """R(N)/(1 + e), with R(n) a sum of c_k/(n)_k for k from -1, all as polynomials in u = 1/n."""
    u = arb_poly([0, 1])
    above, below = (prod((1 + number * u for number in side), start=arb_poly([1])) for side in (upper, lower))
    # `error` is e(n) over the denominator `below` (1 + u) ... (1 + k u), whose coefficients vanish in turn.
    error = -below
    ratio, rising = arb(0), arb(1)
    for k in range(-1, order):
        if k == -1:
            change = arb_poly((below - above * (1 + u)).coeffs()[1:])
            basis = arb(start)
        else:
            error *= 1 + k * u
            change = below * (1 + k * u) - above
            change = arb_poly([0] * (k + 1) + change.coeffs()[1:])
            basis = 1 / rising
            rising *= start + k
        weight = -error[k + 1] / (excess + k + 1)
        error = arb_poly([0] * (k + 2) + (error + weight * change).coeffs()[k + 2 :])
        ratio += weight * basis
    largest = sum(abs(coefficient) / arb(start) ** j for j, coefficient in enumerate(error.coeffs()))
    smallest_denominator = prod(1 - abs(b) / start for b in lower)
    return ratio / arb(1, largest / smallest_denominator)
