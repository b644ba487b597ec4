"""Sums over a range of whole numbers in closed form: geometric, logarithmic and zeta series, and telescoping ones.

Each term is given a formula T(a) for its sum from a on, and the sum from a to b is T(a) - T(b + 1). That holds also
where the series of one term diverges, since T(a) - T(a + 1) is the term at a (Graham, Knuth and Patashnik, Concrete
Mathematics, 2.6).
"""

from collections.abc import Callable
from itertools import permutations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import attempt, decline, is_positive, is_zero, known, known_equal
from rocsym.algebra.rational import factored
from rocsym.calculus.integration.terms import linear
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE

MOST_WRITTEN_OUT = 24
_MOST_DEGREE = 6
_IN_GAMMAS: dict[type, Callable[..., tuple[tuple[sp.Expr, int], ...]]] = {
    sp.factorial: lambda n: ((n + 1, 1),),
    sp.gamma: lambda z: ((z, 1),),
    sp.binomial: lambda n, j: ((n + 1, 1), (j + 1, -1), (n - j + 1, -1)),
    sp.beta: lambda a, b: ((a, 1), (b, 1), (a + b, -1)),
    sp.RisingFactorial: lambda a, n: ((a + n, 1), (a, -1)),
}


def in_gammas(term: sp.Expr) -> sp.Expr:
    """With factorials, binomial coefficients and the like written as gamma functions."""
    return term.replace(
        lambda each: type(each) in _IN_GAMMAS,
        lambda each: sp.Mul(*(safe.gamma(z) ** power for z, power in _IN_GAMMAS[type(each)](*each.args))),
    )


def step_of(term: sp.Expr, k: sp.Symbol) -> sp.Expr:
    """The term at k + 1 over that at k, with powers and factorials cancelled."""
    step = sp.S.One
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if not base.has(k):
            step *= safe.power(base, sp.expand(safe.replace(exponent, {k: k + 1}) - exponent))
        elif type(base) in _IN_GAMMAS and not exponent.has(k):
            for z, power in _IN_GAMMAS[type(base)](*base.args):
                step *= safe.power(_rising(z, sp.expand(z.diff(k))), power * exponent)
        else:
            step *= safe.replace(factor, {k: k + 1}) / factor
    return factored(step) if step.is_rational_function(k) else step


def _rising(z: sp.Expr, count: sp.Expr) -> sp.Expr:
    if not count.is_Integer or abs(count) > _MOST_DEGREE:
        return safe.gamma(z + count) / safe.gamma(z)
    return sp.Mul(*(z + i for i in range(count)), *(1 / (z + i) for i in range(count, 0)))


def closed_sum(term: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The sum from `low` to `high`, which must be known to converge. It declines if there is no formula."""
    if low == -sp.oo:
        middle = sp.S.Zero if high == sp.oo else high
        downward = closed_sum(safe.replace(term, {k: -k}), k, -middle, sp.oo)
        return downward + (closed_sum(term, k, middle + 1, high) if high == sp.oo else 0)
    scale, difference = term.as_independent(k, as_Add=False)
    for lead, other in (
        permutations(difference.args) if difference.is_Add and len(difference.args) == 2 else ()
    ):
        if safe.replace(lead, {k: k + 1}) == -other:
            after = Approach(k, high, -1).limit(lead) if high == sp.oo else safe.replace(lead, {k: high + 1})
            return scale * (safe.replace(lead, {k: low}) - after)
    total = sp.S.Zero
    for start, ratio, rest in attempt(_terms, term, k) or decline():
        ends = [low] if high == sp.oo else [low, high + 1]
        onward = [_onward(ratio, rest, k, end, is_endless=high == sp.oo) for end in ends]
        total += start * (onward[0] - sum(onward[1:]))
    return total


def _terms(expr: sp.Expr, k: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """The expression as a sum of start · ratio^k · rest."""
    one, (base, exponent) = sp.S.One, expr.as_base_exp()
    if not expr.has(k):
        return [(expr, one, one)]
    if expr.is_Add:
        return [term for arg in expr.args for term in _terms(arg, k)]
    if expr.is_Mul or (base.is_Add and exponent.is_Integer and 1 < exponent <= _MOST_DEGREE):
        halves = expr.as_two_terms() if expr.is_Mul else (base, base ** (exponent - 1))
        first, second = (_terms(half, k) for half in halves)
        return [(a * b, r * s, f * g) for a, r, f in first for b, s, g in second]
    if not base.has(k) and (line := linear(exponent, k)):
        return [(safe.power(base, line[0]), safe.power(base, line[1]), one)]
    return decline() if expr.has(sp.Sum, sp.Integral) else [(one, one, expr)]


def _onward(ratio: sp.Expr, rest: sp.Expr, k: sp.Symbol, first: sp.Expr, is_endless: bool) -> sp.Expr:
    """The sum of ratio^k · rest from `first` on."""
    is_plain = known_equal(ratio, 1) or (not is_endless and is_zero(ratio - 1))
    if not is_plain and is_endless and (known(ratio - 1, NONNEGATIVE) or not is_positive(ratio + 1)):
        decline()
    rest = sp.Mul(*(safe.power(*each) for each in rest.as_powers_dict().items()))
    base, exponent = (k, sp.S.Zero) if rest == 1 else rest.as_base_exp()
    if base == k and exponent.is_Integer and exponent >= 0:
        if is_plain:
            return decline() if is_endless else -sp.bernoulli(exponent + 1, first) / (exponent + 1)
        variable = sp.Dummy("r")
        series = variable**first / (1 - variable)
        for _ in range(exponent):
            series = variable * series.diff(variable)
        return safe.replace(series, {variable: ratio})
    if exponent.has(k) or not (line := linear(base, k)):
        return _telescoped(rest, k, first) if is_plain else decline()
    offset, slope = line[0] / line[1], line[1]
    if not known(slope, POSITIVE) or (not first.has(sp.Dummy) and not known(first + offset, POSITIVE)):
        decline()
    if not is_plain:
        series = safe.power(ratio, -offset) * _lerch(ratio, -exponent, first + offset, is_endless)
    elif is_positive(-exponent - 1) if is_endless else not is_zero(exponent + 1):
        series = safe.apply(sp.zeta, -exponent, *[first + offset][: int(first + offset != 1)])
    else:
        series = decline() if is_endless else -safe.apply(sp.polygamma, sp.S.Zero, first + offset)
    return safe.power(slope, exponent) * series


def _lerch(ratio: sp.Expr, order: sp.Expr, first: sp.Expr, is_endless: bool) -> sp.Expr:
    """The sum of ratio^n/n^order from `first` on: a polylogarithm less its first terms, or Gauss's series."""
    if not is_endless and not known(1 - ratio, POSITIVE):
        decline()
    if first.is_Integer and first <= MOST_WRITTEN_OUT:
        whole = -safe.log(1 - ratio) if order == 1 else sp.polylog(order, ratio, evaluate=False)
        return whole - sp.Add(*(safe.power(ratio, n) * safe.power(n, -order) for n in range(1, first)))
    if order != 1:
        decline()
    return safe.power(ratio, first) / first * sp.hyper([1, first], [first + 1], ratio)


def _telescoped(term: sp.Expr, k: sp.Symbol, first: sp.Expr) -> sp.Expr:
    """For steps (k + a)/(k + b), as in 1/(k (k + 1)) and the Yule-Simon law."""
    top, bottom = (linear(each, k) for each in step_of(term, k).as_numer_denom())
    if not (top and bottom and top[1] == bottom[1]):
        decline()
    a, b = top[0] / top[1], bottom[0] / bottom[1]
    if not is_positive(b - a - 1):
        decline()
    return safe.replace(term, {k: first}) * (first + b - 1) / (b - a - 1)
