"""The elementary functions that rewriting relies on, and choices between cases."""

from collections.abc import Callable
from math import inf

from flint import acb, arb, ctx

from rocsym.numeric.graph import (
    INFINITY,
    NOWHERE,
    ONE,
    RATIONAL,
    ZERO,
    Node,
    Operation,
    add,
    as_node,
    at,
    factors,
    multiply,
)

NAN = arb.nan()
NOT_ANALYTIC = acb(NAN, NAN)
UNDECIDED = arb(0.5, 0.5)


def disc(radius: arb) -> acb:
    """A box around zero that holds every number of at most this size."""
    side = arb(0, radius)
    return acb(side, side)


def no_box(*_: acb) -> acb:
    """For a function whose slope holds the function again, and so cannot bound it off the real axis."""
    return NOT_ANALYTIC


def fixed_point(argument: int, value: int) -> Callable[[Node], Node | None]:
    return lambda x: as_node(value) if x.op is RATIONAL and x.data == argument else None


def _log_rewrite(x: Node) -> Node | None:
    if x is ONE:
        return ZERO
    if x is ZERO:
        return -INFINITY
    scale, parts = factors(x)
    logs: list[tuple[Node, int]] = []
    rest = []
    for part, power in parts:
        if part.op is exp:
            logs.append((part.args[0], power))
        elif part.op is sigmoid:
            logs.append((softplus(-part.args[0]), -power))
        else:
            rest.append((part, power))
    return add([*logs, (log(multiply(rest) * scale), 1)]) if logs else None


def _softplus_ball(x: arb) -> arb:
    return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()


def _softplus_box(z: acb) -> acb:
    if z.real > 0:
        return z + _softplus_box(-z)
    if z.real < -1:
        return z.exp().log1p()
    height = z.imag.abs_upper()
    if not height < 3:
        return NOT_ANALYTIC
    along_axis = _softplus_ball(z.real.lower()).union(_softplus_ball(z.real.upper()))
    return along_axis + disc(height * _largest_sigmoid(height))


def _largest_sigmoid(height: arb) -> arb:
    """A bound on |1/(1 + e^-z)| for |Im z| at most `height`, which is below π."""
    return arb(1) if height < 1.5 else 1 / height.sin()


def _sigmoid_box(z: acb) -> acb:
    if z.real > 1:
        return 1 / (1 + (-z).exp())
    if z.real < -1:
        small = z.exp()
        return small / (1 + small)
    if z.rad() < 0.5:
        return 1 / (1 + (-z).exp())
    height = z.imag.abs_upper()
    return disc(_largest_sigmoid(height)) if height < 3 else NOT_ANALYTIC


def _relative_box(function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    """f(z)/z for a series z + c z² + ... whose coefficients are at most 1/2."""

    def box(z: acb) -> acb:
        size, value = z.abs_upper(), function(z) / z
        return 1 + disc(size / (2 - 2 * size)) if size < 0.6 and not value.rad() < size else value

    return box


def _relative_ball(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    def ball(x: arb) -> arb:
        near_zero = x.rel_accuracy_bits() < ctx.prec // 2 and abs(x) < 0.5 and x.rad() >= x * x
        return arb(1, x.abs_upper()) if near_zero or x.is_zero() else function(x) / x

    return ball


def _ratio_slope(at_zero: float, formula: Callable[[acb], acb], *breaks: int) -> Operation:
    """The derivative of such a ratio, whose series has coefficients of at most 1."""

    def box(z: acb) -> acb:
        size, value = z.abs_upper(), formula(z)
        return at_zero + disc(2 * size) if size < 0.5 and not value.rad() < size else value

    return Operation("ratio_slope", lambda x: box(acb(x)).real, box=box, breaks=at(*breaks))


def _log1p_box(z: acb) -> acb:
    return z.log1p() if z.real > -1 else (1 + z).log(analytic=True)


def _power_ball(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent > 0 and not base.is_zero():
        return arb(0, base.abs_upper() ** exponent) if base >= 0 else NAN
    return base**exponent


def _select_ball(condition: arb, yes: arb, no: arb) -> arb:
    return yes if condition == 1 else no if condition == 0 else yes.union(no) + 0 * condition


def _step_ball(x: arb) -> arb:
    return arb(1) if x > 0 else arb(0) if x <= 0 else UNDECIDED if x.is_finite() else NAN


exp: Operation = Operation(
    "exp",
    arb.exp,
    lambda x: exp(x),
    acb.exp,
    NOWHERE,
    trend=1,
    image=(0, inf),
    rewrite=fixed_point(0, 1),
)
log: Operation = Operation(
    "log",
    lambda x: arb.neg_inf() if x.is_zero() else x.log(),
    lambda x: x**-1,
    lambda z: z.log(analytic=True),
    at(0),
    trend=1,
    domain=(0, inf),
    rewrite=_log_rewrite,
)
sigmoid: Operation = Operation(
    "sigmoid",
    lambda x: 1 / (1 + (-x).exp()) if x > 0 else x.exp() / (1 + x.exp()),
    lambda x: sigmoid(x) * sigmoid(-x),
    _sigmoid_box,
    NOWHERE,
    trend=1,
    image=(0, 1),
)
softplus = Operation("softplus", _softplus_ball, sigmoid, _softplus_box, NOWHERE, trend=1, image=(0, inf))
expm1 = Operation(
    "expm1", arb.expm1, exp, acb.expm1, NOWHERE, trend=1, image=(-1, inf), rewrite=fixed_point(0, 0)
)
log1p = Operation(
    "log1p",
    arb.log1p,
    lambda x: (1 + x) ** -1,
    _log1p_box,
    at(-1),
    trend=1,
    domain=(-1, inf),
    rewrite=fixed_point(0, 0),
)
# expm1(x)/x and log1p(x)/x, which let a small factor x be taken out
expm1_ratio: Operation = Operation(
    "expm1_ratio",
    _relative_ball(arb.expm1),
    _ratio_slope(0.5, lambda z: (z.exp() - z.expm1() / z) / z),
    _relative_box(acb.expm1),
    NOWHERE,
    trend=1,
    image=(0, inf),
)
log1p_ratio: Operation = Operation(
    "log1p_ratio",
    _relative_ball(arb.log1p),
    _ratio_slope(-0.5, lambda z: (1 / (1 + z) - _log1p_box(z) / z) / z, -1),
    _relative_box(_log1p_box),
    at(-1),
    trend=-1,
    domain=(-1, inf),
    image=(0, inf),
)
real_power = Operation("power", _power_ball, breaks=lambda base, _: [base], image=(0, inf))

# Truth is 1, falsehood 0, and a ball that holds both is "unknown".
is_positive = Operation(
    "is_positive",
    _step_ball,
    breaks=at(0),
    trend=1,
    image=(0, 1),
    rewrite=lambda x: as_node(int(x.data > 0)) if x.op is RATIONAL else None,
)
select = Operation(
    "select",
    _select_ball,
    breaks=NOWHERE,  # those of its condition are enough
    rewrite=lambda condition, yes, no: yes if condition is ONE else no if condition is ZERO else None,
)


def power(base: Node, exponent: Node) -> Node:
    """base^exponent, for a base that is not negative unless the exponent is an integer."""
    whole = exponent.op is RATIONAL and exponent.data.denominator == 1
    if whole:
        return base**exponent.data
    if base is ONE:
        return ONE
    return exp(base.args[0] * exponent) if base.op is exp else real_power(base, exponent)


def absolute(x: Node) -> Node:
    return select(is_positive(x), x, -x)
