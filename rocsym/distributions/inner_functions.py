"""Find a function g through which alone the formulas of two laws depend on the marker, and give the laws of g.

Lifetime laws are often made so: G^a, exp(-aH) and G/(G + a(1 - G)), for a baseline G or a cumulative hazard H. If
F = K(g) rises strictly, g takes no value twice; being continuous, it is monotone, and K is the law of g. That needs no
inverse of g. A density h(g)·g' is the same case, with h the slope of K. The candidates are the parts of both formulas,
from the largest down, since the largest leaves the plainest laws.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, briefly, decline, gap, known, known_equal, note, signs
from rocsym.algebra.continuity import is_continuous, operations_on
from rocsym.algebra.inversion import invert, undone
from rocsym.algebra.ordinary import derivative
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration.terms import Term, linear, multiplied_out, single
from rocsym.distributions.base import Continuous
from rocsym.distributions.integrated import Integrated
from rocsym.distributions.pieces import Piece
from rocsym.special import Probability
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE, Conditions
from rocsym.symbolic.implicit import Root

SharedMap = Callable[[sp.Expr, int], sp.Expr]
"""The limit of the map at a point, from the right (1) or the left (-1)."""
Reduced = tuple[Continuous, Continuous, int, SharedMap]
"""The two laws before the map, 1 if it rises or -1 if it falls, and the map."""

_G = dummy("g", "the value of an inner function")
_LONGEST = 400


@dataclass(frozen=True)
class Outer(Integrated):
    """The law of the inner function."""

    piece: Piece
    conditions: Conditions

    def pieces(self) -> list[Piece]:
        return [self.piece]

    def pieces_with_tails(self) -> list[Piece]:
        return super().pieces_with_tails() if self.piece.cdf is sp.nan else self.pieces()

    def rebuilt(self, values: Values) -> "Outer":
        return Outer(Piece(*(safe.replace(each, values) for each in vars(self.piece).values())), ())


def shared_inner_function(*laws: Continuous) -> Reduced | None:
    pieces = [piece for law in laws for piece in law.pieces()]
    supports = [(each.low, each.high) for each in pieces]
    formulas = sp.Tuple(*(each.density if each.cdf is sp.nan else each.cdf for each in pieces))
    if len(pieces) > 2 or not all(map(known_equal, *supports)):
        return None
    if formulas.has(sp.Integral, sp.Sum, sp.Piecewise, sp.hyper, Root) or sum(map(size, formulas)) > _LONGEST:
        return None
    shared = formulas[0].free_symbols & formulas[1].free_symbols
    # A product such as x^a exp(-ax) may have taken in the power to which it was raised.
    candidates = {g for formula in formulas for g in _parts(formula) if g.is_Mul or g.free_symbols <= shared}
    with between(X, *supports[0]), briefly():
        ordered = sp.ordered(candidates, lambda each: (len(each.free_symbols - shared), -size(each)))
        return next(filter(None, (attempt(_through, g, laws, pieces) for g in ordered)), None)


def _parts(formula: sp.Expr) -> Iterator[sp.Expr]:
    """Its inner functions, but for bare powers and exponentials, which the rules of integration see through."""
    for node in operations_on(X, formula):
        moving = factored(node.as_independent(X, as_Add=True)[1]) if node.is_Add else node
        for part in (node if node.is_Add else X, moving.as_independent(X, as_Add=False)[1]):
            base, exponent = part.as_base_exp()
            if not any(each.is_polynomial(X) and linear(each, X) for each in (base, exponent)):
                yield part


def _through(g: sp.Expr, laws: tuple[Continuous, ...], pieces: list[Piece]) -> Reduced:
    """The laws of g, moved and scaled to run over (0, 1), (0, ∞) or the whole line."""
    forms = (sp.expand_power_exp(p.density) / g.diff(X) if p.cdf is sp.nan else p.cdf for p in pieces)
    outers, support = [_in_terms_of(form, g) for form in forms], (pieces[0].low, pieces[0].high)
    start, stop = (safe.hold_awkward(tidy(end.limit(g))) for end in ends(X, *support))
    if (direction := signs(gap(start, stop))) not in (POSITIVE, NEGATIVE) or not is_continuous(g, X):
        decline()
    trend = min(direction)
    (least, most), span, found = (start, stop)[::trend], (sp.S.Zero, sp.oo), []
    if least == -sp.oo:
        old, span, trend = (_G, (least, most), trend) if most == sp.oo else (most - _G, span, -trend)
    elif most == sp.oo:
        old = least + _G
    elif any(each.is_rational_function(_G) and not each.is_polynomial(_G) for each in outers):
        old = most - (most - least) / (1 + _G)  # the odds, which proportional odds merely rescale
    else:
        old, span = least + (most - least) * _G, (sp.S.Zero, sp.S.One)
    for law, piece, outer in zip(laws, pieces, outers, strict=True):
        with between(_G, *span):
            outer = tidy(safe.replace(outer, {_G: old}))
            density = tidy(trend * (old.diff(_G) * outer if piece.cdf is sp.nan else derivative(outer, _G)))
            tails = () if piece.cdf is sp.nan else (outer, tidy(1 - outer))[::trend]
        formulas = (safe.hold_awkward(safe.replace(each, {_G: X})) for each in (density, *tails))
        found.append(Outer(Piece(*span, *formulas), law.conditions))
    rule = (
        f"both laws depend on the marker through one {'rising' if trend > 0 else 'falling'} function, which changes "
        "no error rate; what follows takes its value as the marker"
    )
    scaled = note(rule, undone(old, _G, g), sp.Function("g")(X))

    def mapped_back(value: sp.Expr, side: int) -> sp.Expr:
        if value in span:
            return support[::trend][span.index(value)]
        return invert(scaled, X, safe.hold_awkward(tidy(value)), *support, trend)

    return found[0], found[1], trend, mapped_back


def _in_terms_of(expr: sp.Expr, g: sp.Expr) -> sp.Expr:
    """The expression with `_G` for g. It declines unless that leaves no `X`."""
    if not expr.has(X):
        return expr
    if expr == g or (isinstance(g, Probability) and expr == g.complement()):
        return _G if expr == g else 1 - _G
    args = [attempt(_in_terms_of, arg, g) for arg in expr.args]
    if args and None not in args:
        return safe.build(expr, args)
    if expr.is_Add or expr.is_Mul:
        # SymPy has merged the terms or the factors of g with their neighbours.
        rest = expr.func(*(old for old, new in zip(expr.args, args, strict=True) if new is None))
        if (whole := attempt(_as_line, rest, g) or attempt(_as_power, rest, g)) is not None:
            return expr.func(whole, *(new for new in args if new is not None))
    return attempt(_as_line, expr, g) or _as_power(expr, g)


def _as_line(expr: sp.Expr, g: sp.Expr) -> sp.Expr:
    own, other = ({term.shape: term.coefficient for term in multiplied_out(each, X)} for each in (expr, g))
    constant, offset = own.pop(sp.S.One, 0), other.pop(sp.S.One, 0)
    return constant + _multiple(own, other) * (_G - offset)


def _as_power(expr: sp.Expr, g: sp.Expr) -> sp.Expr:
    own, other = single(expr, X), single(g, X)
    if own.shape == 1:
        return own.coefficient
    times = _multiple(_exponents(own), _exponents(other))
    if expr == X or not (times.is_Integer or all(known(each, POSITIVE) for each in _exponents(other))):
        decline()
    return own.coefficient * safe.power(_G / other.coefficient, times)


def _exponents(term: Term) -> dict[sp.Expr, sp.Expr]:
    found = Counter({X: term.power, **term.sums})
    found.update({sp.exp(each): n for each, n in term.exponent.items()})
    found.update({sp.log(base): n for base, n in term.logs.items()})
    found.update(term.others.as_powers_dict())
    return {base: n for base, n in found.items() if n != 0 and base != 1}


def _multiple(own: dict[sp.Expr, sp.Expr], other: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """The constant that turns the other weights into these."""
    if own.keys() != other.keys() or not any(0 not in signs(each) for each in other.values()):
        decline()
    ratios = {factored(safe.release(own[key] / other[key])) for key in own}
    return ratios.pop() if len(ratios) == 1 else decline()
