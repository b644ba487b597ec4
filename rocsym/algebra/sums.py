"""Tidy a sum: collect like terms, cancel and join logarithms, and keep the shortest spelling."""

from collections.abc import Callable
from functools import lru_cache
from math import prod

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.ordinary import product, quotient, total
from rocsym.algebra.powers import common_measure, in_units, merge_powers, power_of, split_log, split_rational
from rocsym.algebra.rational import factor_list, factored, with_squares_completed
from rocsym.special import SpecialFunction
from rocsym.special.base import Share
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE

_MOST_TERMS = 200
_LN = sp.Function("ln")
_SHORT = 14
LONG = 70
"""The size past which a formula gets only the cheap rewrites."""
_LARGEST_FACTORED = 10**6

TidyProduct = Callable[[sp.Expr], sp.Expr]


@lru_cache(maxsize=8192)
def size(expr: sp.Basic) -> float:
    """Roughly how much ink the expression takes."""
    if expr.is_Rational:
        return 0.25 if expr == -1 else 1 + 0.5 * (expr.q > 1) + (abs(expr.p) * expr.q).bit_length() / 20
    if expr.is_Pow and expr.exp.is_Integer:
        is_stacked = expr.exp.p < 0 and expr.base.is_Add and any(is_fraction(term) for term in expr.base.args)
        return size(expr.base) + 0.25 * (expr.exp.p < 0) + 0.5 * (abs(expr.exp.p) > 1) + is_stacked
    inside = sum(map(size, expr.args))
    return inside if expr.is_Mul else inside + (0.5 * len(expr.args) if expr.is_Add else 1)


def is_fraction(term: sp.Expr) -> bool:
    return any(factor.is_Pow and factor.exp.is_negative for factor in sp.Mul.make_args(term))


@lru_cache(maxsize=8192)
def is_rational_function(expr: sp.Expr) -> bool:
    if expr.is_Pow:
        return expr.exp.is_Integer and is_rational_function(expr.base)
    if expr.is_Add or expr.is_Mul:
        return all(map(is_rational_function, expr.args))
    return expr.is_Symbol or expr.is_Rational


def neatly_factored(expr: sp.Expr) -> sp.Expr:
    """Factored, with each factor turned the way that one would write it: 1 - q, μ₁ - μ₀."""
    if not expr.has(sp.Add):
        return expr
    spelt = _with_reciprocals(expr)
    constant, factors = factor_list(spelt)
    if factors and factors[0][0] == spelt != expr:
        return expr
    turned = []
    for base, times in factors:
        if base.is_Add and (_is_negative_difference(base) or (times % 2 == 0 and _reads_backwards(base))):
            base, constant = -base, constant * (-1) ** abs(times)
        turned.append([with_squares_completed(base) if len(base.args) > 3 and base.is_Add else base, times])
    odd = [each for each in turned if each[1] % 2] if constant.p < 0 else []
    if unsure := [each for each in odd if is_difference(each[0]) and not _is_negative_difference(-each[0])]:
        unsure[0][0], constant = -unsure[0][0], -constant
    return product(constant, *(safe.power(base, times) for base, times in turned))


def factored_in_units(expr: sp.Expr) -> sp.Expr:
    plain, units = in_units(expr)
    return safe.replace(neatly_factored(plain), units)


def _with_reciprocals(expr: sp.Expr) -> sp.Expr:
    """With a^(-k) spelt 1/a^k, so that factoring can clear it."""
    if expr.is_Pow or isinstance(expr, sp.exp):
        base, exponent = expr.as_base_exp()
        if exponent.is_Mul and exponent.could_extract_minus_sign() and not base.is_Rational:
            return sp.Pow(base**-exponent, -1, evaluate=False)
    is_arithmetic = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    if is_rational_function(expr) or not is_arithmetic:
        return expr
    return expr.func(*map(_with_reciprocals, expr.args), evaluate=False)


def is_difference(expr: sp.Expr) -> bool:
    return expr.is_Add and any(term.could_extract_minus_sign() for term in expr.args)


def _is_negative_difference(expr: sp.Expr) -> bool:
    return is_difference(expr) and size(expr) < _SHORT and known(expr, NEGATIVE)


def _reads_backwards(difference: sp.Expr) -> bool:
    """μ₀ - μ₁, where the numbered symbols differ in their index alone."""
    if len(difference.args) != 2 or known(difference, POSITIVE):
        return False
    plus, minus = sorted(difference.args, key=lambda term: term.could_extract_minus_sign())
    if not (plus.is_Symbol and (-minus).is_Symbol):
        return False
    return plus.name[:-1] == (-minus).name[:-1] != "" and plus.name < (-minus).name


def addends(expr: sp.Expr) -> list[sp.Expr]:
    """The terms, with products multiplied out over every sum that is not a rational function."""
    if expr.is_Add:
        return [term for arg in expr.args for term in addends(arg)]
    if not expr.is_Mul:
        return [expr]
    terms = [sp.S.One]
    for factor in expr.args:
        parts = addends(factor) if factor.is_Add and not is_rational_function(factor) else [factor]
        if len(terms) * len(parts) > _MOST_TERMS:
            return [expr]
        terms = [product(term, part) for term in terms for part in parts]
    return terms


@lru_cache(maxsize=4096)
def _canonical(expr: sp.Expr) -> tuple:
    """The same for two products of functions whose arguments differ in spelling alone."""
    return tuple(
        (each.func, *map(factor_list, each.args))
        if isinstance(each, SpecialFunction | sp.exp | sp.atan)
        else each
        for each in sp.Mul.make_args(expr)
    )


def _collect(terms: list[sp.Expr], tidy_product: TidyProduct) -> dict[sp.Expr, list[sp.Expr]]:
    groups: dict[sp.Expr, list[sp.Expr]] = {}
    spellings: dict[tuple, sp.Expr] = {}
    for term in terms:
        factors = sp.Mul.make_args(tidy_product(term) if term.is_Mul else term)
        rest = product(*(factor for factor in factors if not is_rational_function(factor)))
        rest = spellings.setdefault(_canonical(rest), rest) if len(terms) > 1 else rest
        groups.setdefault(rest, []).append(product(*filter(is_rational_function, factors)))
    return groups


def _rational_sum(terms: list[sp.Expr], is_alone: bool, is_coefficient: bool) -> sp.Expr:
    plain = total(*terms)
    whole = neatly_factored(plain)
    if not whole.has(sp.Add):
        return whole
    by_denominator: dict[sp.Expr, list[sp.Expr]] = {}
    for term in sp.Add.make_args(plain):
        term = min(neatly_factored(term), term, key=size)
        below = [each for each in sp.Mul.make_args(term) if each.is_Pow and each.exp.is_negative]
        by_denominator.setdefault(1 / product(*below), []).append(term)
    parts = []
    for denominator, group in by_denominator.items():
        content, numerator = total(*(product(term, denominator) for term in group)).primitive()
        together = product(content, numerator, 1 / denominator)
        parts.append(min(neatly_factored(together), together, total(*group), key=size))
    apart = total(*parts)
    # One fraction is worth a little more ink if its numerator has factors, or if it saves a bracket.
    has_factors = sum(times for base, times in factor_list(plain)[1] if times > 0) > 1
    allowance = is_coefficient or (has_factors if is_alone else has_factors - 1)
    return whole if size(whole) < size(apart) + allowance else apart


def _log_parts(argument: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """Bases and weights whose weighted logarithms add up to this one."""
    if argument.is_Rational and max(argument.p, argument.q) <= _LARGEST_FACTORED:
        return [(sp.Integer(prime), sp.Integer(times)) for prime, times in argument.factors().items()]
    parts = []
    for term in sp.Add.make_args(split_log(argument)):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        if len(logs) != 1:
            return [(argument, sp.S.One)]
        base, weight = logs[0].args[0], quotient(term, logs[0])
        inner = _log_parts(base) if base.is_Rational and base != argument else [(base, sp.S.One)]
        parts += [(each, weight * times) for each, times in inner]
    return parts


def _joined_logs(logs: dict[sp.Expr, list[sp.Expr]], tidy_product: TidyProduct) -> list[sp.Expr]:
    weights: dict[sp.Expr, sp.Expr] = {}
    for argument, coefficients in logs.items():
        for base, weight in _log_parts(argument):
            weights[base] = weights.get(base, sp.S.Zero) + weight * total(*coefficients)
    groups: dict[sp.Expr, dict[sp.Expr, sp.Rational]] = {}
    for base, weight in weights.items():
        multiple, shared = split_rational(weight)
        if multiple != 0:
            groups.setdefault(shared, {})[base] = multiple
    return [
        product(neatly_factored(weight * shared), safe.log(argument))
        for shared, multiples in groups.items()
        for weight, argument in _one_log_or_few(multiples, tidy_product)
    ]


def _one_log_or_few(multiples: dict[sp.Expr, sp.Rational], tidy_product: TidyProduct) -> list[tuple]:
    def joined(members: dict[sp.Expr, sp.Rational], measure: sp.Rational) -> tuple[sp.Rational, sp.Expr]:
        measure = -measure if all(multiple < 0 for multiple in members.values()) else measure
        return measure, tidy_product(prod(base ** (multiple / measure) for base, multiple in members.items()))

    by_size: dict[sp.Rational, dict[sp.Expr, sp.Rational]] = {}
    for base, multiple in multiples.items():
        by_size.setdefault(abs(multiple), {})[base] = multiple
    few = [joined(members, measure) for measure, members in by_size.items()]
    measure = common_measure(list(multiples.values()))
    if len(few) == 1 or measure is None:
        return few
    one = [joined(multiples, measure)]
    return min(one, few, key=lambda logs: sum(size(weight * _LN(each)) for weight, each in logs))


def _with_complement(groups: dict[sp.Expr, list[sp.Expr]], tidy_part: TidyProduct) -> None:
    """Write c - c·Φ(z) as c·Φ(-z), and use only one of a probability and its complement."""
    for key in list(groups):
        share = next((each for each in sp.Mul.make_args(key) if isinstance(each, Share)), None)
        if share is None or key not in groups or len(groups) == 1:
            continue
        weight, rest, other = total(*groups[key]), key / share, share.complement()
        other = rest * (other.func(*map(tidy_part, other.args)) if other.args else other)
        other = next((each for each in groups if _canonical(each) == _canonical(other)), other)
        if other in groups or factored(weight + total(*groups.get(rest, []))) == 0:
            del groups[key]
            groups.setdefault(rest, []).append(weight)
            groups.setdefault(other, []).append(-weight)


def turned(expr: sp.Expr) -> sp.Expr:
    """With each factor that is known to be negative turned round, and a minus sign taken into a difference."""
    if not expr.is_Mul:
        return expr
    sign, factors = 1, []
    for factor in expr.args:
        base, times = power_of(factor)
        if _is_negative_difference(base):
            sign, factor = sign * (-1) ** abs(times), (-base) ** times
        factors.append(factor)
    return product(sp.S(sign), *factors)


def tidy_sum(expr: sp.Expr, tidy_part: TidyProduct, tidy_product: TidyProduct) -> sp.Expr:
    """The shortest of: the expression, its collected terms, and those with common factors taken out."""
    groups = _collect(addends(expr), tidy_product)
    _with_complement(groups, tidy_part)
    logs = {key.args[0]: groups.pop(key) for key in list(groups) if isinstance(key, sp.log)}
    terms = _joined_logs(logs, tidy_product)
    alone = not terms and len(groups) == 1
    terms += [product(_rational_sum(weights, alone, key != 1), key) for key, weights in groups.items()]
    collected = total(*map(turned, terms))
    if is_rational_function(collected) or not collected.has(sp.Add):
        return collected
    common = neatly_factored(collected) if size(collected) < LONG else collected
    handicaps = {turned(expr): 0.25, turned(merge_powers(common)): 0.5, collected: 0.0}
    return min(handicaps, key=lambda each: size(each) + handicaps[each])
