"""The term of a sum in a form that can be bounded on wide complex boxes: powers and factorials as exponentials."""

from flint import acb, arb

from rocsym.numeric.elementary import NOT_ANALYTIC, disc, exp, log, real_power
from rocsym.numeric.envelope import Envelope
from rocsym.numeric.functions import gamma, reciprocal_gamma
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


def _log_rising_envelope(a: Envelope, x: Envelope) -> Envelope:
    """It is a·ψ at a point between x and x + a, and 0 < ψ(y) < ln y for y > 2."""
    least, size = x.range().low, a.range().magnitude()
    most = ((least + size).log() / least).upper()
    return a * x * x.of(Interval(arb(0), most) if least - size > 3 else WHOLE_LINE)


_digamma = Operation("digamma", arb.digamma, box=_digamma_box, breaks=gamma.breaks)
_log_gamma = Operation("log_gamma", arb.lgamma, _digamma, _log_gamma_box, at(0), envelope=_log_gamma_envelope)
# ln Γ(z + a) - ln Γ(z) is a times a mean of ψ. Bounded apart, the two would not cancel.
_log_rising = Operation(
    "log_rising",
    lambda a, x: (x + a).lgamma() - x.lgamma(),
    box=lambda a, z: a * _digamma_box(z + a * arb(0.5, 0.5)),
    breaks=lambda a, x: [x, x + a],
    envelope=_log_rising_envelope,
)


def analytic_form(term: Node) -> Node:
    """The same function, wherever the bases of its powers and the arguments of its gammas are positive."""

    def rule(part: Node, visit: Visit) -> Node:
        if part.op is real_power:
            return exp(visit(part.args[1]) * log(visit(part.args[0])))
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
