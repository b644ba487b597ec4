"""Arithmetic on asymptotic expansions in a variable t → ∞.

An expansion is a sum of scales such as t^a·ln(t)·exp(-t²), plus remainders that are small against given scales.
A function of it is taken to some `depth`, the number of terms of Taylor's formula after the constant. Where the terms
cancel down to a remainder, the analysis declines.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from math import factorial, prod
from typing import TypeAlias

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_positive, is_zero, known, remembered, signs, spend
from rocsym.algebra.facts import is_fractional
from rocsym.algebra.powers import real_power, split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import is_rational_function, size
from rocsym.algebra.tidy import tidy
from rocsym.symbolic.conditions import NEGATIVE

# A scale is the exponential of a weighted sum of growing things. Each of them is a scale again, or a
# whole number n for the n-fold logarithm of t.
Scale: TypeAlias = frozenset[tuple["Scale | int", sp.Expr]]

ONE: Scale = frozenset()
T: Scale = frozenset({(1, sp.S.One)})
_HIGHEST_EXACT_POWER = 12
_TAGS = count()


class Small(sp.Function):
    """Something that tends to zero on the way of its first argument. Any further one tells two of them apart."""


class Accrued(sp.Function):
    """`Accrued(x, slope)`: the function of x with that slope which tends to zero."""


class Large(sp.Function):
    """Something that tends to +∞, with the arguments of `Small`."""


def small(x: sp.Symbol) -> Small:
    """One that cancels no other."""
    return Small(x, next(_TAGS))


def _plain(weight: sp.Expr) -> sp.Expr:
    """A sum of weights, in which ln 4 and 2 ln 2 cancel too."""
    return factored(tidy(weight) if weight.has(sp.log) and not weight.free_symbols else weight)


def scale_of(weights: Iterable[tuple[Scale | int, sp.Expr]]) -> Scale:
    total: dict[Scale | int, sp.Expr] = {}
    for thing, weight in weights:
        total[thing] = _plain(safe.release(total[thing] + weight)) if thing in total else safe.release(weight)
    return frozenset((thing, weight) for thing, weight in total.items() if weight != 0)


def raised(scale: Scale, exponent: sp.Expr | int) -> Scale:
    return scale_of((thing, weight * exponent) for thing, weight in scale)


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
    quotient = scale_of([*_as_scale(first), *raised(_as_scale(second), -1)])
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


@remembered
def _is_plainly_below(first: Scale, second: Scale) -> bool:
    """Whether the second outgrows the first whatever the parameters are."""
    quotient = scale_of([*first, *raised(second, -1)])
    return all(len(signs(weight)) == 1 for _, weight in quotient) and _compare(first, second) < 0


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
                scale = scale_of([*first, *second]) if first and second else first or second
                terms[scale] = terms.get(scale, sp.S.Zero) + left * right
        pairs = [(small, scale) for small in self.remainders for scale in (*other.terms, *other.remainders)]
        pairs += [(small, scale) for small in other.remainders for scale in self.terms]
        return Expansion(terms, tuple(dict.fromkeys(scale_of([*small, *scale]) for small, scale in pairs)))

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
        inverse = Expansion({raised(scale, -1): 1 / weight})
        return scale, weight, inverse * self.only(scale, -1)

    def only(self, level: Scale, side: int) -> "Expansion":
        terms = {scale: weight for scale, weight in self.terms.items() if _compare(scale, level) == side}
        return Expansion(terms, self.remainders)

    def to_first_order(self) -> "Expansion":
        """δ + o(δ)."""
        return Expansion(self.terms, (*self.terms, *self.remainders))

    def pruned(self) -> "Expansion":
        """Without the terms that a remainder hides, and with tidy weights, so that a zero shows."""

        def shows(scale: Scale) -> bool:
            return not any(_is_plainly_below(scale, small) for small in self.remainders)

        spend(sum(1 + size(weight) / 50 for weight in self.terms.values()) / 4)
        terms = {
            scale: factored(weight if is_rational_function(weight) else tidy(weight))
            for scale, weight in self.terms.items()
            if shows(scale)
        }
        remainders = tuple(filter(shows, self.remainders))
        return Expansion({scale: weight for scale, weight in terms.items() if weight != 0}, remainders)

    def composed(self, weights: Sequence[sp.Expr]) -> "Expansion":
        """w₁δ + … + wₙδⁿ + o(δⁿ), for a vanishing δ."""
        rest = Expansion({}, tuple(raised(scale, len(weights)) for scale in (*self.terms, *self.remainders)))
        total, power = constant(weights[0]) * self + rest, self
        for weight in weights[1:]:
            power = (power * self + rest).pruned()
            total += constant(weight) * power
        return total


def constant(value: sp.Expr | int) -> Expansion:
    return Expansion({ONE: sp.S(value)} if value != 0 else {})


def about(value: sp.Expr) -> Expansion:
    return Expansion(constant(value).terms, (ONE,))


def log_slope(scale: Scale) -> tuple[Scale, sp.Expr]:
    """The leading term of t·d/dt of the logarithm of a scale."""
    thing, weight = _largest(sorted(scale, key=lambda pair: _order(pair[0]))) or decline()
    if thing == 1:
        return ONE, weight
    if isinstance(thing, int):
        decline()
    inner_scale, inner_weight = log_slope(thing) if _compare(thing, T) >= 0 or 1 in dict(thing) else decline()
    return scale_of([*thing, *inner_scale]), weight * inner_weight


def antiderivative(rate: Expansion) -> Expansion:
    """The function that tends to zero and has this t·d/dt."""
    powers = {scale: dict(scale).get(1) for scale in (*rate.terms, *rate.remainders) if len(scale) == 1}
    if all(known(powers.get(scale) or sp.S.Zero, NEGATIVE) for scale in (*rate.terms, *rate.remainders)):
        return Expansion(
            {scale: weight / powers[scale] for scale, weight in rate.terms.items()}, rate.remainders
        )
    # The integral of c·exp(S) comes to c·exp(S)/S' where t·S' settles or grows.
    scale, weight, _ = rate.split()
    slope_scale, slope = log_slope(scale)
    return Expansion({scale_of([*scale, *raised(slope_scale, -1)]): weight / slope}) * about(sp.S.One)


def log_of(scale: Scale) -> Expansion:
    return Expansion(
        {_as_scale(thing): weight for thing, weight in sorted(scale, key=lambda pair: _order(pair[0]))}
    )


def power(base: Expansion, exponent: sp.Expr, depth: int = 1) -> Expansion:
    times = safe.whole_number(exponent)
    if times is not None and 0 < times <= _HIGHEST_EXACT_POWER:
        return reduce(Expansion.__mul__, [base] * times)
    scale, weight, rest = base.split()
    if is_fractional(exponent) and known(weight, NEGATIVE):
        decline("it is not real")
    main = Expansion({raised(scale, exponent): real_power(weight, exponent)})
    binomials = [prod(exponent - j for j in range(n)) / factorial(n) for n in range(1, depth + 1)]
    return main * (constant(1) + rest.composed(binomials))


def logarithm(argument: Expansion, depth: int = 1) -> Expansion:
    scale, weight, rest = argument.split()
    if known(weight, NEGATIVE):
        decline("it is not real")
    weights = [-sp.Rational((-1) ** n, n) for n in range(1, depth + 1)]
    return log_of(scale) + constant(split_log(weight)) + rest.composed(weights)


def exponential(argument: Expansion, depth: int = 1) -> Expansion:
    growing = argument.growing()
    if growing.remainders:
        # exp(-s + o(s)) is small against exp(-s/2).
        top, weight = (depth > 1 and growing.leading()) or decline()
        return (
            decline() if is_positive(weight) else Expansion({}, (scale_of([(_as_thing(top), weight / 2)]),))
        )
    scale = scale_of((_as_thing(scale), weight) for scale, weight in growing.terms.items())
    level = sp.Add(*argument.only(ONE, 0).terms.values())
    weights = [sp.Rational(1, factorial(n)) for n in range(1, depth + 1)]
    return Expansion({scale: safe.exp(level)}) * (constant(1) + argument.only(ONE, -1).composed(weights))


BOUNDED = Expansion({}, (_as_scale(4),))
"""Something that stays bounded, and so is small against the fourfold logarithm."""
