"""Powers and logarithms of real quantities, split and merged as far as the known signs allow."""

from math import prod

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.facts import is_fractional
from rocsym.algebra.ordinary import product, total
from rocsym.algebra.rational import common_divisor, factored, unknowns_of
from rocsym.algebra.variables import dummy
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, POSITIVE
from rocsym.symbolic.implicit import Root

_LARGEST_MULTIPLE = 6


def power_of(factor: sp.Expr) -> tuple[sp.Expr, int]:
    """A base and a whole exponent."""
    return (factor.base, factor.exp.p) if factor.is_Pow and factor.exp.is_Integer else (factor, 1)


def absolute(expr: sp.Expr) -> sp.Expr:
    if known(expr, NONNEGATIVE):
        return expr
    if known(-expr, NONNEGATIVE):
        return -expr
    if expr.is_Mul:
        return product(*map(absolute, expr.args))
    if expr.is_Pow and expr.exp.is_Integer:
        return absolute(expr.base) ** expr.exp
    return sp.Abs(-expr if expr.could_extract_minus_sign() else expr, evaluate=False)


def _positive_factors(expr: sp.Expr) -> list[sp.Expr]:
    """Factors of a product that is not negative, none of them negative itself."""
    factors, unsure = [], []
    for factor in expr.args:
        if known(factor, POSITIVE):
            factors.append(factor)
        elif factor.is_Rational or (known(factor, NEGATIVE) and not (factor.is_Pow and factor.exp == -1)):
            factors.append(-factor)
            unsure.append(sp.S.NegativeOne)
        elif known(factor, NEGATIVE):
            factors.append(sp.Pow(-factor.base, -1, evaluate=False))
            unsure.append(sp.S.NegativeOne)
        elif factor.is_Pow and factor.exp.is_even:
            factors.append(factor)
        else:
            unsure.append(factor)
    return [factor for factor in (*factors, product(*unsure)) if factor != 1]


def _positive_base(power: sp.Pow) -> sp.Expr:
    """For a power that is not negative, a base that is not negative either."""
    base, exponent = power.base, safe.release(power.exp)
    return base if known(base, NONNEGATIVE) or exponent.is_odd or is_fractional(exponent) else absolute(base)


def real_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """A power that is known to be real, with products split and nested powers joined."""
    base, exponent = sp.S(base), sp.S(exponent)
    if isinstance(base, sp.exp):
        return safe.exp(product(base.args[0], exponent))
    if not known(base, POSITIVE) and safe.release(exponent).is_integer:
        return safe.power(base, exponent)
    # Under a power that may be whole, the inner one may be negative.
    if base.is_Pow and (is_fractional(exponent) or known(base, NONNEGATIVE) or base.exp.is_odd):
        return real_power(_positive_base(base), factored(product(base.exp, exponent)))
    if base.is_Mul and (factors := _positive_factors(base)) != [base]:
        return product(*(real_power(factor, exponent) for factor in factors))
    if base.is_Rational and base.q > 1 and not exponent.is_Rational:
        return safe.power(base.p, exponent) * safe.power(base.q, -exponent)
    return safe.power(base, exponent)


def square_root(expr: sp.Expr) -> sp.Expr:
    return real_power(factored(expr), sp.S.Half)


def split_log(argument: sp.Expr) -> sp.Expr:
    """The logarithm of a positive quantity, as a sum over its factors."""
    if isinstance(argument, sp.exp):
        return argument.args[0]
    if argument.is_Pow:
        terms = sp.Add.make_args(split_log(_positive_base(argument)))
        return total(*(product(argument.exp, term) for term in terms))
    if argument.is_Mul and (factors := _positive_factors(argument)) != [argument]:
        return total(*map(split_log, factors))
    return safe.log(argument)


def in_exponentials(expr: sp.Expr) -> sp.Expr:
    """Without tanh and coth, which are for the reader: 1 - tanh²x neither cancels nor keeps its digits."""
    sides = {h: 1 if isinstance(h, sp.tanh) else -1 for h in safe.distinct_parts(expr, sp.tanh, sp.coth)}
    return safe.replace(expr, {h: 1 - 2 / (1 + side * safe.exp(2 * h.args[0])) for h, side in sides.items()})


def common_measure(weights: list[sp.Rational]) -> sp.Rational | None:
    """The largest number of which all the weights are small whole multiples."""
    measure = common_divisor(weights)
    return measure if all(abs(weight / measure) <= _LARGEST_MULTIPLE for weight in weights) else None


def in_units(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
    """With (ab)ᵏ, a²ᵏ and bᵏ as products of symbols for aᵏ and bᵏ, so that they factor; and those symbols' values."""
    if expr.has(Root, sp.Integral, sp.Sum):
        return expr, {}
    powers = {each: each.as_base_exp() for each in unknowns_of(expr)}
    parts, is_one = {}, len({split_rational(n)[1] for _, n in powers.values() if n.free_symbols}) == 1
    for power, (base, exponent) in powers.items():
        bases = [each.as_base_exp() for each in sp.Mul.make_args(base)]
        if exponent.free_symbols and all(n.is_Rational and known(each, POSITIVE) for each, n in bases):
            terms = [exponent] if is_one else sp.Add.make_args(sp.expand_mul(exponent))
            parts[power] = [
                ((b, rest), n * c) for b, n in bases for c, rest in map(split_rational, terms) if c
            ]
    every = [part for each in parts.values() for part in each]
    steps = {key: common_divisor([n for other, n in every if other == key]) for key, _ in every}
    names = {key: dummy("u", f"unit {n}") for n, key in enumerate(steps)}
    spelt = {power: prod(names[key] ** (n / steps[key]) for key, n in parts[power]) for power in parts}
    return safe.replace(expr, spelt), {names[key]: safe.power(key[0], key[1] * steps[key]) for key in names}


def split_rational(expr: sp.Expr) -> tuple[sp.Rational, sp.Expr]:
    """A rational factor and the rest, the same rest for all rational multiples of an expression."""
    number, rest = factored(expr).as_coeff_Mul(rational=True)
    if rest.is_Add:
        content, rest = rest.primitive()
        number *= content
    return (-number, -rest) if rest.could_extract_minus_sign() else (number, rest)


def merge_powers(expr: sp.Expr) -> sp.Expr:
    """Join the exponentials, the powers of one base, and the bases of one exponent."""
    factors = [
        (each, sp.S.One) if each.is_Rational else each.as_base_exp() for each in sp.Mul.make_args(expr)
    ]
    if all(exponent.is_Rational and base != sp.E for base, exponent in factors):
        return expr
    exponents: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in factors:
        exponents[base] = total(exponents[base], exponent) if base in exponents else exponent
    plain = [safe.exp(factored(exponents.pop(sp.E, sp.S.Zero)))]
    groups: dict[sp.Expr, list[tuple[sp.Expr, sp.Rational, sp.Rational]]] = {}
    for base, exponent in exponents.items():
        whole, rest = _whole_part(exponent)
        if rest == 0 or not known(base, POSITIVE):
            plain.append(safe.power(base, whole + rest))
            continue
        if base.is_Rational:
            plain.append(safe.power(base, whole))
        multiple, shared = split_rational(rest)
        groups.setdefault(shared, []).append((base, multiple, sp.S.Zero if base.is_Rational else whole))
    for shared, members in groups.items():
        measure = common_measure([multiple for _, multiple, _ in members])
        if len(members) == 1 or measure is None:
            plain += [safe.power(base, multiple * shared + whole) for base, multiple, whole in members]
            continue
        measure = -measure if all(multiple < 0 for _, multiple, _ in members) else measure
        plain += [safe.power(base, whole) for base, _, whole in members]
        joined = prod(base ** (multiple / measure) for base, multiple, _ in members)
        plain.append(safe.power(joined, measure * shared))
    return product(*plain)


def _whole_part(exponent: sp.Expr) -> tuple[sp.Rational, sp.Expr]:
    whole, rest = exponent.as_coeff_Add(rational=True)
    simpler = factored(rest)
    if simpler.is_Rational or simpler.is_Add:
        more, rest = simpler.as_coeff_Add(rational=True)
        return whole + more, rest
    return whole, rest
