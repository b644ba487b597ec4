"""M(s) = ∫ f₀^(1-s) f₁^s of one marker, which multiplies over independent ones."""

from collections.abc import Sequence

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, decline, known, remembered, unrecorded
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration import integrate
from rocsym.distributions.pieces import Piece
from rocsym.ratios.stretches import Stretch, log_density
from rocsym.special.gamma_modulus import LogGammaModulus
from rocsym.symbolic.conditions import POSITIVE

S = dummy("s", "the argument of a cumulant function")

_Joined = tuple[Stretch, sp.Expr, sp.Expr]


def spans_of(stretches: Sequence[Stretch]) -> list[_Joined]:
    """Neighbouring stretches that have the same formulas, joined: one of them, and the ends."""
    spans: list[_Joined] = []
    for each in stretches:
        joins = spans and (spans[-1][0].pieces, spans[-1][2]) == (each.pieces, each.low)
        spans.append((each, spans.pop()[1] if joins else each.low, each.high))
    return spans


@remembered
def _over_span(pieces: tuple[Piece, ...], low: sp.Expr, high: sp.Expr) -> sp.Expr:
    with between(S, sp.S.Zero, sp.S.One), unrecorded():
        return integrate(
            safe.exp((1 - S) * log_density(pieces[0]) + S * log_density(pieces[1])), X, low, high
        )


def closed_transform(stretches: Sequence[Stretch]) -> sp.Expr:
    """M over these stretches, for 0 < `S` < 1. It declines if there is no closed form."""
    return sp.Add(*(_over_span(each.pieces, low, high) for each, low, high in spans_of(stretches)))


def _on_the_middle_line(line: sp.Expr, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The real and imaginary parts of a linear function of s, at 1/2 + it."""
    slope = factored(line.diff(S))
    return decline() if slope.has(S) else (factored(line.xreplace({S: sp.S.Half})), slope * t)


def _log_of_line(line: sp.Expr, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    real, imaginary = _on_the_middle_line(line, t)
    if not known(real, POSITIVE):
        decline()
    return sp.log(real**2 + imaginary**2) / 2, sp.atan(imaginary / real)


def log_modulus(product: sp.Expr, t: sp.Expr) -> sp.Expr:
    """ln |M(1/2 + it)|, where M is a product of powers and gamma functions of linear functions."""
    if not product.has(S):
        return sp.log(product**2) / 2
    if product.is_Mul:
        return sp.Add(*(log_modulus(factor, t) for factor in product.args))
    if isinstance(product, sp.gamma):
        real, imaginary = _on_the_middle_line(product.args[0], t)
        return LogGammaModulus(real, imaginary) if known(real, POSITIVE) else decline()
    if isinstance(product, sp.exp):
        return _on_the_middle_line(product.exp, t)[0]
    if product.is_Pow and not product.exp.has(S):
        return product.exp * log_modulus(product.base, t)
    if product.is_Pow:
        (real, imaginary), (size, angle) = _on_the_middle_line(product.exp, t), _log_of_line(product.base, t)
        return real * size - imaginary * angle
    constant, factors = factor_list(product)
    lines = ((_on_the_middle_line(base, t), times) for base, times in factors)
    return sp.log(abs(constant)) + sp.Add(*(times * sp.log(a**2 + b**2) / 2 for (a, b), times in lines))
