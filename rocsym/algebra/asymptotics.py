"""How an expression behaves at an end of an interval: its limit, and whether its integral converges.

The variable is written as ±t or end ± 1/t with t → ∞. An expansion is a sum of scales such as
t^a·ln(t)·exp(-t²), plus remainders that are small against given scales. Where the terms cancel down to a
remainder, the analysis declines.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, is_positive, is_zero, known, remembered, sign
from rocsym.algebra.powers import real_power, split_log
from rocsym.algebra.rational import factored
from rocsym.special import Probability, SpecialFunction
from rocsym.symbolic.conditions import NONZERO

# A scale is the exponential of a weighted sum of growing things. Each of them is a scale again, or a
# whole number n for the n-fold logarithm of t.
Scale: TypeAlias = frozenset[tuple["Scale | int", sp.Expr]]

ONE: Scale = frozenset()
_T: Scale = frozenset({(1, sp.S.One)})
_HIGHEST_EXACT_POWER = 12


def _scale(weights: Iterable[tuple[Scale | int, sp.Expr]]) -> Scale:
    total: dict[Scale | int, sp.Expr] = {}
    for thing, weight in weights:
        total[thing] = (
            factored(safe.release(total[thing] + weight)) if thing in total else safe.release(weight)
        )
    return frozenset((thing, weight) for thing, weight in total.items() if weight != 0)


def _raised(scale: Scale, exponent: sp.Expr | int) -> Scale:
    return _scale((thing, weight * exponent) for thing, weight in scale)


def _as_scale(thing: Scale | int) -> Scale:
    return frozenset({(thing + 1, sp.S.One)}) if isinstance(thing, int) else thing


def _as_thing(scale: Scale) -> Scale | int:
    if len(scale) == 1:
        ((thing, weight),) = scale
        if isinstance(thing, int) and thing > 1 and weight == 1:
            return thing - 1
    return scale


def _order(scale: Scale | int) -> str:
    """A key that orders scales alike in every process, so that cases come out alike."""
    return str(scale) if isinstance(scale, int) else str(sorted((_order(a), sp.srepr(b)) for a, b in scale))


@remembered
def _compare(first: Scale | int, second: Scale | int) -> int:
    """1 if the first outgrows the second, -1 if the second does, 0 if they are the same."""
    if first == second:
        return 0
    if isinstance(first, int) and isinstance(second, int):
        return 1 if first < second else -1
    quotient = _scale([*_as_scale(first), *_raised(_as_scale(second), -1)])
    weights = sorted(quotient, key=lambda pair: _order(pair[0])) if len(quotient) > 2 else list(quotient)
    largest = _largest(weights)
    return 0 if largest is None else 1 if is_positive(largest[1]) else -1


def _largest(terms: list[tuple]) -> tuple | None:
    """The largest scale whose weights do not cancel, and their sum."""
    while terms:
        top = terms[:1]
        smaller: list[tuple] = []
        for term in terms[1:]:
            order = _compare(term[0], top[0][0])
            if order > 0:
                top, smaller = [term], smaller + top
            else:
                (smaller if order else top).append(term)
        weight = sp.Add(*(weight for _, weight in top))
        if not is_zero(weight):
            return top[0][0], weight
        terms = smaller
    return None


@dataclass(frozen=True)
class Expansion:
    """A sum of weighted scales, plus something small against each of the `remainders`."""

    terms: dict[Scale, sp.Expr]
    remainders: tuple[Scale, ...] = ()

    def __add__(self, other: "Expansion") -> "Expansion":
        terms = dict(self.terms)
        for scale, weight in other.terms.items():
            terms[scale] = terms.get(scale, sp.S.Zero) + weight
        terms = {scale: weight for scale, weight in terms.items() if weight != 0}
        return Expansion(terms, tuple(dict.fromkeys(self.remainders + other.remainders)))

    def __mul__(self, other: "Expansion") -> "Expansion":
        terms: dict[Scale, sp.Expr] = {}
        for first, left in self.terms.items():
            for second, right in other.terms.items():
                scale = _scale([*first, *second]) if first and second else first or second
                terms[scale] = terms.get(scale, sp.S.Zero) + left * right
        pairs = [(small, scale) for small in self.remainders for scale in (*other.terms, *other.remainders)]
        pairs += [(small, scale) for small in other.remainders for scale in self.terms]
        return Expansion(terms, tuple(dict.fromkeys(_scale([*small, *scale]) for small, scale in pairs)))

    def leading(self) -> tuple[Scale, sp.Expr] | None:
        """The largest scale and its weight; `None` if the expansion is exactly zero."""
        largest = _largest(list(self.terms.items()))
        if any(largest is None or _compare(largest[0], small) < 0 for small in self.remainders):
            decline("its terms cancel")
        return largest

    def growing(self) -> "Expansion":
        """Without what stays bounded."""
        terms = {scale: weight for scale, weight in self.terms.items() if _compare(scale, ONE) > 0}
        return Expansion(terms, tuple(small for small in self.remainders if _compare(small, ONE) > 0))

    def limit(self) -> sp.Expr:
        if (largest := self.growing().leading()) is not None:
            return sp.oo if is_positive(largest[1]) else -sp.oo
        return sp.Add(*(weight for scale, weight in self.terms.items() if _compare(scale, ONE) == 0))

    def split(self) -> tuple[Scale, sp.Expr, "Expansion"]:
        """A scale s, a weight w and a vanishing δ, such that this is w·s·(1 + δ)."""
        scale, weight = self.leading() or decline("it is zero")
        inverse = Expansion({_raised(scale, -1): 1 / weight})
        return scale, weight, inverse * self._only(scale, -1)

    def _only(self, level: Scale, side: int) -> "Expansion":
        terms = {scale: weight for scale, weight in self.terms.items() if _compare(scale, level) == side}
        return Expansion(terms, self.remainders)

    def to_first_order(self) -> "Expansion":
        """δ + o(δ)."""
        return Expansion(self.terms, (*self.terms, *self.remainders))


def _constant(value: sp.Expr | int) -> Expansion:
    return Expansion({ONE: sp.S(value)} if value != 0 else {})


def _about(value: sp.Expr) -> Expansion:
    return Expansion(_constant(value).terms, (ONE,))


@dataclass(frozen=True)
class Approach:
    """The variable `x` on its way to `end`, from above (`side` 1) or from below (`side` -1)."""

    x: sp.Symbol
    end: sp.Expr
    side: int

    def limit(self, expr: sp.Expr) -> sp.Expr:
        found = attempt(lambda: self.expand(expr).limit())
        return self._limit_by_continuity(expr) if found is None else found

    def _limit_by_continuity(self, expr: sp.Expr) -> sp.Expr:
        if not (
            expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, SpecialFunction | sp.exp | sp.log)
        ):
            decline()
        args = [self.limit(arg) if arg.has(self.x) else arg for arg in expr.args]
        if expr.is_Mul and any(arg.is_infinite for arg in args):
            signs = [sign(arg) for arg in args]
            return sp.Mul(*signs) * sp.oo if all(signs) else decline()
        if expr.is_Add and len(infinite := {arg for arg in args if arg.is_infinite}) == 1:
            return infinite.pop()
        if expr.is_Pow and (args[0].is_infinite or is_zero(args[0])) and not expr.exp.has(self.x):
            if args[0] == -sp.oo and safe.whole_number(expr.exp) is None:
                decline()
            args = [
                args[0] if args[0].is_infinite else sp.S.Zero,
                safe.whole_number(expr.exp) or sign(expr.exp),
            ]
        value = -sp.oo if isinstance(expr, sp.log) and is_zero(args[0]) else safe.build(expr, args)
        return decline() if value.has(sp.nan, sp.zoo) or (value.has(sp.oo, -sp.oo) and value.args) else value

    def sign(self, expr: sp.Expr) -> int:
        """The sign that the expression keeps near the end."""
        largest = self.expand(expr).leading()
        return 0 if largest is None else sign(largest[1])

    def converges(self, density: sp.Expr, statistic: sp.Expr) -> bool:
        """Whether the integral of their product converges at this end."""
        # Against dt/(t ln t ln ln t), which only just diverges; dx is dt or dt/t².
        slack = [(1, sp.S(1 if self.end.is_infinite else -1)), (2, sp.S.One), (3, sp.S.One)]
        log_weight = self._log_size(density) + _log_of(_scale(slack))

        def is_harmless(scale: Scale) -> bool:
            largest = (log_weight + _log_of(scale)).leading()
            return largest is not None and not is_positive(largest[1])

        expansion = self.expand(statistic)
        terms = {scale: weight for scale, weight in expansion.terms.items() if not is_harmless(scale)}
        remainders = tuple(small for small in expansion.remainders if not is_harmless(small))
        return Expansion(terms, remainders).leading() is None

    @remembered
    def _log_size(self, expr: sp.Expr) -> Expansion:
        """The growing part of the logarithm."""
        if not expr.has(self.x):
            return _constant(0)
        if expr.is_Mul:
            return reduce(Expansion.__add__, map(self._log_size, expr.args))
        if isinstance(expr, sp.exp):
            return self.expand(expr.args[0]).growing()
        if expr.is_Pow and not expr.exp.has(self.x):
            return _constant(expr.exp) * self._log_size(expr.base)
        return _log_of(self.expand(expr).split()[0])

    @remembered
    def expand(self, expr: sp.Expr) -> Expansion:
        if not expr.has(self.x):
            return _constant(expr)
        if expr == self.x:
            if self.end.is_infinite:
                return Expansion({_T: sp.sign(self.end)})
            return _constant(self.end) + Expansion({_raised(_T, -1): sp.S(self.side)})
        if expr.is_Add or expr.is_Mul:
            return reduce(
                Expansion.__add__ if expr.is_Add else Expansion.__mul__, map(self.expand, expr.args)
            )
        if expr.is_Pow:
            if expr.exp.has(self.x):
                return _exponential(self.expand(expr.exp) * _logarithm(self.expand(expr.base)))
            return _power(self.expand(expr.base), expr.exp)
        if not isinstance(expr, sp.Function) or any(arg.has(self.x) for arg in expr.args[:-1]):
            decline()
        if isinstance(expr, sp.Piecewise):
            decline()
        argument = self.expand(expr.args[-1])
        if isinstance(expr, sp.exp):
            return _exponential(argument)
        if isinstance(expr, sp.log):
            return _logarithm(argument)
        if isinstance(expr, sp.Abs):
            return _constant(self.sign(expr.args[0])) * argument
        return self._other_function(expr, argument)

    def _other_function(self, expr: sp.Function, argument: Expansion) -> Expansion:
        point = argument.limit()
        if isinstance(expr, sp.besseli) and point == sp.oo:
            return _exponential(argument) * _power(argument, -sp.S.Half) * _about(1 / sp.sqrt(2 * sp.pi))
        if isinstance(expr, sp.besseli) and is_zero(point):
            order = expr.args[0]
            return _power(argument, order) * _about(safe.power(2, -order) / safe.gamma(order + 1))
        if not isinstance(expr, Probability | sp.atan | sp.asin | sp.erf | sp.besseli | sp.sin | sp.cos):
            decline()
        value = safe.build(expr, [*expr.args[:-1], point])
        if isinstance(value, sp.AccumBounds):
            decline()
        if value == 0 and isinstance(expr, Probability):
            return self._vanishing_probability(expr)
        if not point.is_infinite and not known(value, NONZERO):
            slope = safe.replace(expr.fdiff(len(expr.args)), {expr.args[-1]: point})
            if not slope.has(self.x, sp.zoo, sp.nan):
                return _constant(value) + _constant(slope) * argument._only(ONE, -1).to_first_order()
        return _about(value)

    def _vanishing_probability(self, expr: Probability) -> Expansion:
        """The integral of the slope's leading term."""
        slope = expr.slope() * expr.args[-1].diff(self.x)
        scale, weight, _ = self.expand(slope).split()
        # In t, the function is the integral of c·exp(S), which comes to c·exp(S)/S' where t·S' settles or grows.
        jacobian = (_T, sp.sign(self.end)) if self.end.is_infinite else (_raised(_T, -1), -sp.S(self.side))
        scale, weight = _scale([*scale, *jacobian[0]]), weight * jacobian[1]
        rate_scale, rate = _log_slope(scale)
        return Expansion({_scale([*scale, *_raised(rate_scale, -1)]): weight / rate}) * _about(sp.S.One)


def _log_slope(scale: Scale) -> tuple[Scale, sp.Expr]:
    """The leading term of t·d/dt of the logarithm of a scale."""
    thing, weight = _largest(sorted(scale, key=lambda pair: _order(pair[0]))) or decline()
    if thing == 1:
        return ONE, weight
    if isinstance(thing, int):
        decline()
    inner_scale, inner_weight = (
        _log_slope(thing) if _compare(thing, _T) >= 0 or 1 in dict(thing) else decline()
    )
    return _scale([*thing, *inner_scale]), weight * inner_weight


def _log_of(scale: Scale) -> Expansion:
    return Expansion(
        {_as_scale(thing): weight for thing, weight in sorted(scale, key=lambda pair: _order(pair[0]))}
    )


def _power(base: Expansion, exponent: sp.Expr) -> Expansion:
    times = safe.whole_number(exponent)
    if times is not None and 0 < times <= _HIGHEST_EXACT_POWER:
        return reduce(Expansion.__mul__, [base] * times)
    scale, weight, rest = base.split()
    main = Expansion({_raised(scale, exponent): real_power(weight, exponent)})
    return main * (_constant(1) + _constant(exponent) * rest.to_first_order())


def _logarithm(argument: Expansion) -> Expansion:
    scale, weight, rest = argument.split()
    return _log_of(scale) + _constant(split_log(weight)) + rest.to_first_order()


def _exponential(argument: Expansion) -> Expansion:
    growing = argument.growing()
    if growing.remainders:
        decline()
    scale = _scale((_as_thing(scale), weight) for scale, weight in growing.terms.items())
    constant = sp.Add(*argument._only(ONE, 0).terms.values())
    return Expansion({scale: safe.exp(constant)}) * (_constant(1) + argument._only(ONE, -1).to_first_order())


def ends(x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> tuple[Approach, Approach]:
    return Approach(x, low, 1), Approach(x, high, -1)
