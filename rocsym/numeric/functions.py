"""The table of SymPy's functions: how each becomes a graph that Arb can evaluate."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from math import inf
from typing import Any

import mpmath
import sympy as sp
from flint import acb, arb, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import (
    NAN,
    absolute,
    disc,
    exp,
    fixed_point,
    is_positive,
    log,
    no_box,
    power,
    select,
    sigmoid,
    softplus,
)
from rocsym.numeric.graph import INFINITY, NOWHERE, RATIONAL, ZERO, Node, Operation, as_node, at

HALF = as_node(Fraction(1, 2))
SPARE_BITS = 20
FAR_ERF = 30
PI = Operation("pi", arb.pi)()
EULER = Operation("euler", arb.const_euler)()


def accurate(function: Callable[..., arb]) -> Callable[..., arb]:
    """The function, tried again with more bits where Arb loses many to cancellation inside it."""

    def retried(*args: arb) -> arb:
        value = function(*args)
        wanted = min([ctx.prec, *(arg.rel_accuracy_bits() for arg in args)]) - SPARE_BITS
        if value.rel_accuracy_bits() >= wanted:
            return value
        with work.precision(2 * ctx.prec + 100):
            again = function(*args)
        return again if again.is_finite() else value

    return retried


def real_part(z: acb) -> arb:
    return z.real if z.imag.contains(0) else NAN


def square_root(x: Node) -> Node:
    return power(x, HALF)


def _erfc(x: arb) -> arb:
    """Far out, Arb's own has a wide radius."""
    if x < -1000:
        return 2 - _erfc(-x)
    if not x > 1000:
        return x.erfc()
    return (-x * x).exp() * (x * x).hypgeom_u(0.5, 0.5) / arb.const_sqrt_pi()


def _lowergamma_envelope(shape: Any, x: Any) -> Any:
    a = shape.range().ball()
    return x.of(arb(0).union(a.gamma()) if a > 0 else NAN)


def _polygamma(order: arb, x: arb) -> arb:
    return x.digamma() if order.is_zero() else real_part(acb(x).polygamma(order))


@accurate
def _scaled_besselk(order: arb, x: arb) -> arb:
    """exp(x) K(x). Its series loses 3x bits; if that is half of them, Arb turns to a far slower quadrature."""
    if not 2 < x < ctx.prec / 2:
        return x.bessel_k(order, scaled=True)
    # It rises with |order| and falls with x, and only exact arguments gain by more bits.
    corners = (order.abs_lower(), x.upper()), (order.abs_upper(), x.lower())
    with work.precision(ctx.prec + 5 * int(float(x))):
        return reduce(arb.union, (end.bessel_k(v, scaled=True) for v, end in corners))


def _scaled_besselk_box(order: acb, z: acb) -> acb:
    """It is a mixture of decaying exponentials, so its slope is at most that at Re z.

    There the slope of its logarithm is at most max(|order|, 1/2)/x in size.
    """
    if not z.real > 0:
        return acb(NAN)
    nearest, centre = z.real.lower(), z.real.mid()
    steepest = _scaled_besselk(order.real, nearest) * abs(order.real).max(0.5) / nearest
    return _scaled_besselk(order.real, centre) + disc(((z - centre).abs_upper() * steepest).abs_upper())


def _atan2(y: arb, x: arb) -> arb:
    return NAN if y.contains(0) and x.contains(0) else arb.atan2(y, x)


def _polylog(order: arb, x: arb) -> arb:
    return order.zeta() if x == 1 and order > 1 else x.polylog(order)


def _lambert(branch: arb, x: arb) -> arb:
    return x.lambertw(0) if branch == 0 else x.lambertw(-1) if branch == -1 else NAN


_zero_at_zero = fixed_point(0, 0)
sin: Operation = Operation(
    "sin", arb.sin, lambda x: cos(x), acb.sin, NOWHERE, image=(-1, 1), rewrite=_zero_at_zero
)
cos: Operation = Operation("cos", arb.cos, lambda x: -sin(x), acb.cos, NOWHERE, image=(-1, 1))
atan = Operation(
    "atan", arb.atan, lambda x: (1 + x**2) ** -1, breaks=NOWHERE, trend=1, image=(-1.5708, 1.5708)
)
asin = Operation(
    "asin", arb.asin, lambda x: square_root(1 - x**2) ** -1, breaks=at(-1, 1), trend=1, domain=(-1, 1)
)
acos = Operation(
    "acos", arb.acos, lambda x: -(square_root(1 - x**2) ** -1), breaks=at(-1, 1), trend=-1, domain=(-1, 1)
)
asinh = Operation("asinh", arb.asinh, lambda x: square_root(1 + x**2) ** -1, breaks=NOWHERE, trend=1)
acosh = Operation(
    "acosh", arb.acosh, lambda x: square_root(x**2 - 1) ** -1, breaks=at(1), trend=1, domain=(1, inf)
)
erf = Operation(
    "erf",
    lambda x: 1 - _erfc(x) if abs(x) > 1000 else x.erf(),
    lambda x: 2 * exp(-(x**2)) / square_root(PI),
    breaks=NOWHERE,
    trend=1,
    image=(-1, 1),
)
erfc = Operation(
    "erfc", _erfc, lambda x: -2 * exp(-(x**2)) / square_root(PI), breaks=NOWHERE, trend=-1, image=(0, 2)
)
erfi = Operation("erfi", arb.erfi, lambda x: 2 * exp(x**2) / square_root(PI), breaks=NOWHERE, trend=1)
erfinv: Operation = Operation(
    "erfinv",
    arb.erfinv,
    lambda x: square_root(PI) * exp(erfinv(x) ** 2) / 2,
    no_box,
    at(-1, 1),
    trend=1,
    domain=(-1, 1),
)
erfcinv: Operation = Operation(
    "erfcinv",
    arb.erfcinv,
    lambda x: -square_root(PI) * exp(erfcinv(x) ** 2) / 2,
    no_box,
    at(0, 2),
    trend=-1,
    domain=(0, 2),
)
reciprocal_gamma = Operation("reciprocal_gamma", arb.rgamma, box=acb.rgamma, breaks=NOWHERE)
gamma = Operation("gamma", arb.gamma, box=acb.gamma, breaks=lambda x: [reciprocal_gamma(x)])
loggamma = Operation(
    "loggamma", arb.lgamma, box=lambda z: z.lgamma() if z.real > 0 else acb(NAN), breaks=at(0)
)
polygamma = Operation("polygamma", _polygamma, breaks=lambda _, x: [reciprocal_gamma(x)])
zeta = Operation("zeta", lambda s, *shift: s.zeta(*shift), breaks=lambda s, *shift: [s - 1, *shift])
lowergamma = Operation(
    "lowergamma",
    accurate(lambda a, x: x.gamma_lower(a) if x >= 0 else NAN),
    lambda a, x: power(x, a - 1) * exp(-x),
    breaks=at(0),
    trend=1,
    domain=(0, inf),
    envelope=_lowergamma_envelope,
)
uppergamma = Operation(
    "uppergamma",
    accurate(lambda a, x: x.gamma_upper(a) if x >= 0 else NAN),
    lambda a, x: -power(x, a - 1) * exp(-x),
    breaks=at(0),
    trend=-1,
    domain=(0, inf),
    image=(0, inf),
)
exponential_integral = Operation("Ei", accurate(arb.ei), lambda x: exp(x) / x, breaks=at(0))
scaled_besselk: Operation = Operation(
    "besselk",
    _scaled_besselk,
    lambda order, x: scaled_besselk(order, x) * (1 - order / x) - scaled_besselk(order - 1, x),
    _scaled_besselk_box,
    at(0),
    trend=-1,
    domain=(0, inf),
    image=(0, inf),
)
besseli = Operation("besseli", accurate(lambda order, x: x.bessel_i(order)), breaks=at(0))
polylog = Operation("polylog", _polylog, breaks=at(1))
lambert = Operation("LambertW", _lambert, breaks=lambda _, x: [x, x + exp(as_node(-1))])
_sin_pi = Operation("sin_pi", arb.sin_pi, lambda x: PI * cos(PI * x), breaks=NOWHERE, image=(-1, 1))
floor = Operation("floor", arb.floor, breaks=lambda x: [_sin_pi(x)], trend=1)


def _larger(a: Node, b: Node) -> Node:
    return select(is_positive(a - b), a, b)


def _erf(x: Node) -> Node:
    """Far out it is written by its tail, so that 1 - erf(200) keeps its digits."""
    if x.op is not RATIONAL or abs(x.data) < FAR_ERF:
        return erf(x)
    return 1 - erfc(x) if x.data > 0 else erfc(-x) - 1


def _expint(order: Node, x: Node) -> Node:
    """At 0 the product would be taken for 0."""
    if x is ZERO:
        return select(is_positive(order - 1), (order - 1) ** -1, INFINITY)
    return power(x, order - 1) * uppergamma(1 - order, x)


TABLE: dict[Any, Callable[..., Node]] = {
    sp.exp: exp,
    sp.log: lambda x, base=None: log(x) if base is None else log(x) / log(base),
    sp.Abs: absolute,
    sp.sign: lambda x: is_positive(x) - is_positive(-x),
    sp.Heaviside: lambda x, middle: select(is_positive(-x), ZERO, select(is_positive(x), as_node(1), middle)),
    sp.Max: lambda *args: reduce(_larger, args),
    sp.Min: lambda *args: -reduce(_larger, [-arg for arg in args]),
    sp.floor: floor,
    sp.ceiling: lambda x: -floor(-x),
    sp.frac: lambda x: x - floor(x),
    sp.Mod: lambda x, period: x - period * floor(x / period),
    sp.sin: sin,
    sp.cos: cos,
    sp.tan: lambda x: sin(x) / cos(x),
    sp.cot: lambda x: cos(x) / sin(x),
    sp.sec: lambda x: cos(x) ** -1,
    sp.csc: lambda x: sin(x) ** -1,
    sp.asin: asin,
    sp.acos: acos,
    sp.atan: atan,
    sp.acot: lambda x: atan(x**-1),
    sp.asec: lambda x: acos(x**-1),
    sp.acsc: lambda x: asin(x**-1),
    sp.atan2: Operation("atan2", _atan2, breaks=lambda y, x: [y, x]),
    sp.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sp.cosh: lambda x: exp(x + softplus(-2 * x)) / 2,
    sp.sech: lambda x: 2 * exp(-x - softplus(-2 * x)),
    sp.tanh: lambda x: 2 * sigmoid(2 * x) - 1,
    sp.coth: lambda x: (2 * sigmoid(2 * x) - 1) ** -1,
    sp.csch: lambda x: 2 * (exp(x) - exp(-x)) ** -1,
    sp.asinh: asinh,
    sp.acosh: acosh,
    sp.asech: lambda x: acosh(x**-1),
    sp.acsch: lambda x: asinh(x**-1),
    sp.atanh: lambda x: (log(1 + x) - log(1 - x)) / 2,
    sp.acoth: lambda x: log((x + 1) / (x - 1)) / 2,
    sp.erf: _erf,
    sp.erfc: erfc,
    sp.erfi: erfi,
    sp.erfinv: erfinv,
    sp.erfcinv: erfcinv,
    sp.gamma: gamma,
    sp.loggamma: loggamma,
    sp.factorial: lambda n: gamma(n + 1),
    sp.binomial: lambda n, k: gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1),
    sp.beta: lambda a, b: gamma(a) * gamma(b) * reciprocal_gamma(a + b),
    sp.catalan: lambda n: gamma(2 * n + 1) * reciprocal_gamma(n + 1) * reciprocal_gamma(n + 2),
    sp.polygamma: polygamma,
    sp.harmonic: lambda n, s=None: polygamma(ZERO, n + 1) + EULER if s is None else zeta(s) - zeta(s, n + 1),
    sp.zeta: zeta,
    sp.lowergamma: lowergamma,
    sp.uppergamma: uppergamma,
    sp.expint: _expint,
    sp.Ei: exponential_integral,
    sp.besseli: besseli,
    sp.besselk: lambda order, x: exp(-x) * scaled_besselk(order, x),
    sp.polylog: polylog,
    sp.LambertW: lambda x, branch=ZERO: lambert(branch, x),
}
CONSTANTS: dict[sp.Expr, Node] = {
    sp.pi: PI,
    sp.E: exp(as_node(1)),
    sp.EulerGamma: EULER,
    sp.Catalan: Operation("catalan", arb.const_catalan)(),
    sp.GoldenRatio: (1 + square_root(as_node(5))) / 2,
}


def as_mpf(point: arb) -> tuple[int, Any, int, int]:
    """An exact finite ball as the tuple in which mpmath and SymPy keep a binary number."""
    return mpmath.libmp.from_man_exp(*map(int, point.man_exp()))


def from_mpf(number: tuple[int, Any, int, int]) -> arb:
    negative, mantissa, exponent, _ = number
    return arb((int(-mantissa if negative else mantissa), exponent))


@cache
def _mpmath() -> Any:
    """A context of our own, whose precision is set under Arb's lock."""
    return mpmath.MPContext()


def through_mpmath(name: str, breaks: Callable[..., Sequence[Node]]) -> Operation:
    """A function that the table lacks. Its radius is the spread of mpmath's values, so an estimate."""

    def ball(*args: arb) -> arb:
        work.current().estimate(f"{name} is evaluated by mpmath")
        if not all(arg.is_finite() for arg in args):
            return NAN
        context = _mpmath()
        corners = product(*([arg] if arg.is_exact() else [arg.lower(), arg.upper()] for arg in args))
        values = []
        for corner, bits in product(corners, (ctx.prec, 2 * ctx.prec)):
            context.prec = bits
            try:
                value = getattr(context, name)(*(context.make_mpf(as_mpf(arg)) for arg in corner))
            except (ArithmeticError, ValueError, context.NoConvergence):
                return NAN
            if not isinstance(value, context.mpf) or not context.isfinite(value):
                return NAN
            values.append(from_mpf(value._mpf_))
        return reduce(arb.union, values) * arb(1, (1, -ctx.prec))

    return Operation(name, ball, breaks=breaks, is_costly=True)


BY_MPMATH = {
    sp.besselj: ("besselj", at(0)),
    sp.bessely: ("bessely", at(0)),
    sp.airyai: ("airyai", NOWHERE),
    sp.airybi: ("airybi", NOWHERE),
    sp.fresnels: ("fresnels", NOWHERE),
    sp.fresnelc: ("fresnelc", NOWHERE),
    sp.li: ("li", at(0, 1)),
    sp.sinc: ("sinc", NOWHERE),
    sp.Si: ("si", NOWHERE),
    sp.Ci: ("ci", at(0)),
    sp.Shi: ("shi", NOWHERE),
    sp.Chi: ("chi", at(0)),
    sp.elliptic_k: ("ellipk", at(1)),
    sp.elliptic_e: ("ellipe", lambda *args: [1 - args[-1] * (sin(args[0]) ** 2 if args[1:] else 1)]),
    sp.lerchphi: ("lerchphi", lambda z, _, shift: [z - 1, reciprocal_gamma(shift)]),
}
TABLE |= {function: through_mpmath(*row) for function, row in BY_MPMATH.items()}
