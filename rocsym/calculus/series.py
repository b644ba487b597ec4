"""Sums over a range of whole numbers in closed form: geometric, logarithmic, zeta, telescoping and hypergeometric.

A term with factorials is known by its step, the ratio of one term to the one before. If that is a quotient of linear
factors, they are the parameters of a hypergeometric series (Petkovšek, Wilf and Zeilberger, A = B, 3.3).

Any other term is given a formula T(a) for its sum from a on, and the sum from a to b is T(a) - T(b + 1). That
holds also where the series of one term diverges, since T(a) - T(a + 1) is the term at a (Graham, Knuth and Patashnik,
Concrete Mathematics, 2.6).
"""

from collections.abc import Callable
from itertools import permutations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import attempt, decline, is_positive, is_zero, known, known_equal
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, resolve
from rocsym.calculus.integration.terms import linear
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE
from rocsym.symbolic.discrete import Sum, Summand

MOST_WRITTEN_OUT = 24
_MOST_DEGREE = 6
_STEEPEST = 200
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
    total, terms = sp.S.Zero, attempt(_terms, term, k) or decline()
    for ratio, rest in dict.fromkeys(each[1:] for each in terms):
        start = sp.Add(*(each[0] for each in terms if each[1:] == (ratio, rest)))
        if rest.has(*_IN_GAMMAS) and (parts := attempt(_hypergeometric, ratio, rest, k, low, high)):
            total += sp.Add(*(sp.together(start) * part for part in parts))
            continue
        ends = [low] if high == sp.oo else [low, high + 1]
        onward = [_onward(ratio, rest, k, end, is_endless=high == sp.oo) for end in ends]
        total += start * (onward[0] - sum(onward[1:]))
    return total


def with_closed_sums(expr: sp.Expr) -> sp.Expr:
    """With a formula for each convergent `Sum` that has one."""
    for each in expr.atoms(Sum):
        if isinstance(each.function, Summand) and not each.function.has(sp.Sum, sp.Integral):
            k, *ends = each.limits[0]
            found = attempt(closed_sum, each.function.args[0], k, *(resolve(end, {}) for end in ends))
            expr = expr if found is None else safe.replace(expr, {each: found})
    return expr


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


def _hypergeometric(ratio: sp.Expr, rest: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Tuple:
    """The sum of ratio^k · rest, in parts: whole series up to Gauss's, less the few terms before `low`."""
    power = sp.Mul(*(each for each in sp.Mul.make_args(rest) if each.is_polynomial(k)))
    is_plain = all(type(each) in _IN_GAMMAS for each in rest.atoms(sp.Function) if each.has(k))
    if not (low.is_Integer and is_plain) or (degree := sp.degree(power, k)) > _MOST_DEGREE:
        decline()
    scale, above, below = _linear_factors(safe.release(step_of(rest / power, k)), k)
    # A finite series must end by itself, with a factor k - high.
    if high != sp.oo and not (-high in above and known(ratio, POSITIVE)):
        decline()
    # It starts where one of its factorials is 0!, if the terms are regular from there on.
    first = max((1 - b for b in below if b.is_Integer and 0 <= low + b - 1 < MOST_WRITTEN_OUT), default=low)
    if not all(a == -high or known(a + first, POSITIVE) for a in (*above, *below)):
        first = low
    z, start = factored(scale * ratio), safe.replace(rest / power, {k: low})
    parts, weight = [], safe.power(ratio, low) * (start if first == low else sp.expand_func(start))
    for j in reversed(range(first, low)):
        weight *= sp.Mul(*(b + j for b in below)) / sp.Mul(z, *(a + j for a in above))
        parts.append(-weight * power.subs(k, j))
    above, below = ([each + first for each in side] for side in (above, below))
    (below.remove if 1 in below else above.append)(sp.S.One)
    if len(above) > len(below) + 1 or below[1:] or not all(known(b, POSITIVE) for b in below):
        decline()
    is_gauss = 1 not in above and known_equal(z, 1) and known(sum(below) - sum(above) - degree, POSITIVE)
    has_radius = high == sp.oo and len(above) > len(below) and not is_gauss
    if (below and any(map(_is_steep, above + below))) or (has_radius and _is_outside(z)):
        decline()
    # Newton's formula writes the polynomial in falling powers, each of which raises the parameters.
    for j in range(degree + 1):
        series = sp.hyper([a + j for a in above], [b + j for b in below], z)
        parts.append(weight * power.subs(k, first) * series)
        weight *= z * sp.Mul(*(a + j for a in above)) / sp.Mul(j + 1, *(b + j for b in below))
        power = power.subs(k, k + 1) - power
    return sp.Tuple(*parts)


def _is_outside(ratio: sp.Expr) -> bool:
    """Whether a power series of radius 1 is of no use here. Above 1, the caller has seen to convergence."""
    return known(ratio - 1, NONNEGATIVE) or not is_positive(ratio + 1)


def _is_steep(parameter: sp.Expr) -> bool:
    """Whether a series with this parameter is better left a sum, which is added up from its largest term."""
    return bool((number := safe.release(parameter)).is_Rational and abs(number) > _STEEPEST)


def grows_steep(expr: sp.Expr, values: Values) -> bool:
    """Whether these values give a series in the formula such a parameter."""
    series = safe.distinct_parts(expr, sp.hyper, sp.besseli)
    sides = ((*each.ap, *each.bq) if isinstance(each, sp.hyper) else (each.order,) for each in series)
    return any(_is_steep(safe.replace(a, values)) for side in sides for a in side if a.free_symbols)


def _linear_factors(step: sp.Expr, k: sp.Symbol) -> tuple[sp.Expr, list[sp.Expr], list[sp.Expr]]:
    """c, and each a and b, for a step c ∏(k + a)/∏(k + b)."""
    scale, varying = step.as_independent(k, as_Add=False)
    above, below = list[sp.Expr](), list[sp.Expr]()
    for base, times in (each.as_base_exp() for each in sp.Mul.make_args(varying) if each != 1):
        constant, slope = (times.is_Integer and abs(times) <= _MOST_DEGREE and linear(base, k)) or decline()
        scale *= slope**times
        (above if times > 0 else below).extend([constant / slope] * abs(times))
    return scale, above, below


def _onward(ratio: sp.Expr, rest: sp.Expr, k: sp.Symbol, first: sp.Expr, is_endless: bool) -> sp.Expr:
    """The sum of ratio^k · rest from `first` on."""
    is_plain = known_equal(ratio, 1) or (not is_endless and is_zero(ratio - 1))
    if not is_plain and is_endless and _is_outside(ratio):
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
