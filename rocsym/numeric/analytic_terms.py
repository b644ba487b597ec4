"""The term of a sum in a form that can be bounded on wide complex boxes: powers and factorials as exponentials."""

from dataclasses import replace
from functools import cache, partial, reduce
from operator import truediv

from flint import acb, arb, arb_series, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import NOT_ANALYTIC, disc, exp, log, log1p, real_power
from rocsym.numeric.envelope import Envelope
from rocsym.numeric.functions import gamma, reciprocal_gamma, zeta
from rocsym.numeric.graph import (
    PRODUCT,
    Node,
    Operation,
    Visit,
    add,
    at,
    factors,
    multiply,
    rebuild,
    rewritten,
    terms,
)
from rocsym.numeric.interval import ABOVE_ALL, WHOLE_LINE, Interval


def _digamma_box(z: acb) -> acb:
    """By Binet's formula, ψ(z) is within 1/(2x) + 1/(12x²) of ln z, where x is the real part."""
    return z.log() + disc(1 / z.real.lower()) if z.real > 1 else NOT_ANALYTIC


def _log_gamma_box(z: acb) -> acb:
    """Stirling's formula errs by at most 1/(12x)."""
    if not z.real > 1:
        return NOT_ANALYTIC
    return (z - 0.5) * z.log() - z + (2 * arb.pi()).log() / 2 + disc(1 / z.real.lower())


def _log_gamma_envelope(x: Envelope) -> Envelope:
    """ln Γ(x)/x rises, and is above ln x - 1 - ln x/(2x)."""
    least = x.range().low
    return x * x.of(Interval((least.log() - 1.2).lower(), ABOVE_ALL) if least > 2 else WHOLE_LINE)


_digamma = Operation("digamma", arb.digamma, box=_digamma_box, breaks=gamma.breaks)
_log_gamma = Operation("log_gamma", arb.lgamma, _digamma, _log_gamma_box, at(0), envelope=_log_gamma_envelope)
# ln Γ(z + a) - ln Γ(z) is a times a mean of ψ. Bounded apart, the two would not cancel.
_log_rising = Operation(
    "log_rising",
    lambda a, x: (x + a).lgamma() - x.lgamma(),
    box=lambda a, z: a * _digamma_box(z + a * arb(0.5, 0.5)),
    breaks=lambda a, x: [x, x + a],
)


def _scaled_zeta_box(s: acb, z: acb) -> acb:
    """ζ(s, z) is within x^(-s)/2 of z^(1-s)/(s - 1) + z^(-s)/2, where x is the real part."""
    if not (z.real > 0 and s.real > 1):
        return NOT_ANALYTIC
    least = z.real.lower()
    return 1 / (s - 1) + 1 / (2 * z) + disc((z.abs_upper() / least) ** (s.real - 1) / (2 * least))


def _scaled_zeta_envelope(s: Envelope, x: Envelope) -> Envelope:
    order = s.range().ball()
    return x.of(1 / (order - 1) + arb(0).union(1 / x.range().low) if order > 1 else WHOLE_LINE)


# x^(s-1) ζ(s, x), which tends to 1/(s - 1)
_scaled_zeta: Operation = Operation(
    "scaled_zeta",
    lambda s, x: (
        s.zeta(x) * x ** (s - 1) if x < arb(2) ** ctx.prec else _scaled_zeta_box(acb(s), acb(x)).real
    ),
    lambda s, x: ((s - 1) * _scaled_zeta(s, x) - s * _scaled_zeta(s + 1, x)) / x,
    _scaled_zeta_box,
    lambda _, x: [x],
    envelope=_scaled_zeta_envelope,
)


def analytic_form(term: Node) -> Node:
    """The same function, wherever the bases of its powers and the arguments of its gammas are positive."""

    def rule(part: Node, visit: Visit) -> Node:
        if part.op is real_power:
            return exp(visit(part.args[1]) * log(visit(part.args[0])))
        if part.op is zeta and len(part.args) == 2 and not part.args[0].variables:
            s, x = part.args[0], visit(part.args[1])
            return exp((1 - s) * log(x)) * _scaled_zeta(s, x)
        if part.op is not PRODUCT and part.op not in (gamma, reciprocal_gamma):
            return rebuild(part, map(visit, part.args))
        gammas, others = [], []
        for factor, power in factors(part)[1]:
            if factor.variables and factor.op in (gamma, reciprocal_gamma):
                gammas.append((visit(factor.args[0]), power if factor.op is gamma else -power))
            else:
                others.append((visit(factor), power))
        return multiply([*others, (exp(_logarithm(gammas)), 1)])

    return rewritten(term, rule)


def _excess_size(order: int, a: arb, x: arb) -> arb:
    """Times x^-(order + 1), a bound from x on: Cauchy's estimate, from |a|(|a| + 1)/(x - |a|) at order 0."""
    size = a.abs_upper()
    return arb.fac_ui(order) * 2**order * 4 * size * (size + 1) if x > 4 * size + 2 else ABOVE_ALL


@cache
def _excess(order: int) -> Operation:
    """A derivative of ln Γ(x + a) - ln Γ(x) - a ln x, which is of the size of 1/x."""

    def box(a: acb, z: acb) -> acb:
        return disc(_excess_size(order, a.real, z.real) / z.real.lower() ** (order + 1))

    def ball(a: arb, x: arb) -> arb:
        if not 0 < x < arb(2) ** ctx.prec:
            return box(acb(a), acb(x)).real
        with work.precision(3 * ctx.prec):  # the terms cancel, and so would their radii
            at_middle = arb_series([x.mid(), 1], prec=order + 1)
            value = (at_middle + a).lgamma() - at_middle.lgamma() - a * at_middle.log()
        spread = x.rad() and x.rad() * _excess_size(order + 1, a, x) / x ** (order + 2)
        return value[order] * arb.fac_ui(order) + arb(0, spread.abs_upper())

    def envelope(a: Envelope, x: Envelope) -> Envelope:
        size = _excess_size(order, a.range().ball(), x.range().low).upper()
        return reduce(truediv, [x] * (order + 1), x.of(Interval(-size, size)))

    return Operation(
        "excess", ball, lambda a, x: _excess(order + 1)(a, x), box, lambda a, x: [x, x + a], envelope=envelope
    )


_small_log_gamma = replace(
    _log_gamma, envelope=lambda x: x * x * x.of(Interval(arb(0), arb(1)) if x.range().low > 2 else WHOLE_LINE)
)


def far_form(term: Node) -> Node:
    """The analytic form, with gamma functions whose size shows far out: from below in an exponent, else from above."""

    def rule(part: Node, visit: Visit, is_exponent: bool = False) -> Node:
        if part.op is exp and not is_exponent:
            return exp(rewritten(part.args[0], partial(rule, is_exponent=True)))
        if part.op is log and terms(part.args[0])[0] == 1:
            return log1p(visit(part.args[0]) - 1)
        if part.op is _log_rising:
            a, x = part.args
            return a * log(x) + _excess(0)(a, x)
        if part.op is _log_gamma and not is_exponent:
            return _small_log_gamma(*part.args)
        return rebuild(part, map(visit, part.args))

    return rewritten(analytic_form(term), rule)


def _logarithm(gammas: list[tuple[Node, int]]) -> Node:
    """Of a product of powers of gamma functions, each measured from the first whose argument differs by a constant."""
    anchors: list[Node] = []
    logs = []
    for argument, power in gammas:
        anchor = next((each for each in anchors if not (argument - each).variables), argument)
        anchors.append(anchor)
        logs += [(_log_gamma(anchor), power)] + [(_log_rising(argument - anchor, anchor), power)] * (
            anchor is not argument
        )
    return add(logs)
