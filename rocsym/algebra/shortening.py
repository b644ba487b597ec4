"""The last pass over a finished formula: of a few equal spellings of each part, keep the shortest.

`tidy` gives the rules a form in which things cancel. This pass is for the reader alone. A rewrite must save
enough ink to pay for a new bracket or function. None brings a denominator that is 0 where the formula had a value.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore, known, remembered
from rocsym.algebra.facts import Facts
from rocsym.algebra.gammas import by_recurrence, in_own_betas, with_reflections
from rocsym.algebra.powers import absolute, in_units, merge_powers, power_of, real_power, square_root
from rocsym.algebra.rational import factor_list, factored, unknowns_of
from rocsym.algebra.sums import addends, factored_in_units, is_difference, is_fraction, neatly_factored, size
from rocsym.algebra.tidy import tidy
from rocsym.special import BivariateNormalCDF, NormalCDF, OwenT
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import Root

_LEAST_SAVING, _SHORTEST, _LONGEST = 0.7, 5, 400  # by `size`, in which a symbol counts 1
# Functions of x, and the same in u = eˣ.
_HYPERBOLIC = (
    (lambda x: sp.tanh(x / 2), lambda u: (u - 1) / (u + 1)),
    (lambda x: sp.coth(x / 2), lambda u: (u + 1) / (u - 1)),
    (sp.sinh, lambda u: (u - 1 / u) / 2),
    (lambda x: sp.sinh(x / 2) ** 2, lambda u: (u - 1) ** 2 / u / 4),
)


def shortened(formula: sp.Expr, given: Facts) -> sp.Expr:
    """An equal formula, for one that is real under the given facts.

    >>> d = sp.Symbol("d")
    >>> shortened((sp.exp(d) + 1 - 2 * sp.exp(d / 2)) / (sp.exp(d) - 1), Facts())
    tanh(d/4)
    """
    if isinstance(formula, sp.Piecewise):
        pairs = [safe.build(pair, [shortened(pair.expr, given), pair.cond]) for pair in formula.args]
        return formula if pairs == list(formula.args) else safe.build(formula, pairs)
    if not safe.distinct_parts(formula, Root, sp.Integral, sp.Sum, sp.Piecewise, sp.Order, Convolved):
        with suppress(Declined):
            if _SHORTEST < size(formula) < _LONGEST and formula.free_symbols:
                return explore(lambda: _without_minus(_shortest(formula)), given, most=1)[0].value or formula
    return formula


@remembered
def _shortest(expr: sp.Expr) -> sp.Expr:
    if safe.is_leaf(expr) or (ink := size(expr)) < _SHORTEST or not expr.free_symbols:
        return expr
    present = _with_short_parts(expr, _LONGEST)
    # Only what is shorter is rewritten further, so the search ends.
    rewritten = (each for each in _rewrites(expr) if each != expr and size(each) < 1.5 * ink)
    options = (_shortest(each) if size(each) < ink else _with_short_parts(each, ink) for each in rewritten)
    best = min(options, key=size, default=present)
    is_neater = best != present and ink > 4 * _SHORTEST and sp.count_ops(best) < sp.count_ops(present) - 1
    return best if is_neater or size(best) <= size(present) - _LEAST_SAVING else present


def _with_short_parts(expr: sp.Expr, longest: float) -> sp.Expr:
    args = [_shortest(arg) if size(arg) < longest else arg for arg in expr.args]
    args = args if expr.is_Add else list(map(_without_minus, args))
    built = expr if args == list(expr.args) else safe.build(expr, args)
    return _with_squares_whole(_under_one_root(built)) if built.is_Mul else built


def _rewrites(expr: sp.Expr) -> Iterator[sp.Expr]:
    powers = [power_of(factor) for term in sp.Add.make_args(expr) for factor in sp.Mul.make_args(term)]
    sums = [times for base, times in powers if base.is_Add and base.has(sp.Function, sp.Pow)]
    if expr.is_Add:
        yield _collected(expr)
        if len(sp.Add.make_args(flat := sp.Add(*(terms := addends(expr))))) < len(terms):
            yield _collected(flat)
        if 2 in sums and expr.has(sp.Function):  # parts of a square may cancel
            yield tidy(sp.Add(*map(sp.expand_multinomial, addends(expr))))
        bases = {term.as_coeff_Mul()[1].as_base_exp()[0] for term in expr.args}
        if len(expr.args) == 2 and len(bases) == 1 and known(bases.pop(), POSITIVE):
            other, plus = sorted(expr.args, key=lambda term: term.as_coeff_Mul()[0])
            yield min(expr, plus * tidy(1 + tidy(other / plus)), key=sp.count_ops)
        if len(expr.args) == 3 and any(times == -2 for _, times in powers):
            yield from _as_square(expr)
    if expr.is_Mul:
        yield from _multiplied_out(expr)
        if (half := expr.args[0]) in (sp.S.Half, -sp.S.Half) and isinstance(rest := expr / half, sp.log):
            yield 2 * half * safe.log(real_power(rest.args[0], sp.S.Half))
        for factor, times in powers:
            yield from (tidy(expr / factor**times * other**times) for other in _other_names(factor, expr))
    yield from (tidy(each) for each in (with_reflections(expr), by_recurrence(expr)) if each != expr)
    if isinstance(expr, sp.asin) and known(rest := 1 - expr.args[0] ** 2, POSITIVE):
        yield sp.atan(expr.args[0] / square_root(rest))
    if min(sums, default=0) < 0 or any(isinstance(base, sp.exp) and expr.has(1 / base) for base, _ in powers):
        yield from _as_hyperbolic(*in_units(_with_squares_whole(expr)))
        yield factored_in_units(in_own_betas(expr)).replace(lambda each: each.is_Mul, merge_powers)


def _other_names(factor: sp.Expr, product: sp.Expr) -> Iterator[sp.Expr]:
    """Spellings of a function that bring something out, which may cancel in the product."""
    if isinstance(factor, sp.Abs) and (parts := factor.args[0].as_numer_denom())[1] != 1:
        yield absolute(parts[0]) / absolute(parts[1])
    if isinstance(factor, BivariateNormalCDF) and 0 in factor.args[:2]:
        h, rho = sum(factor.args[:2]), factor.args[2]
        if known(rho, POSITIVE) and known(rest := factored(1 - rho**2), POSITIVE):  # else the two cancel
            yield NormalCDF(h) / 2 + OwenT(h, rho / square_root(rest))
    if isinstance(factor, sp.hyper) and (len(factor.ap), len(factor.bq)) == (2, 1):
        (c,), rest = factor.bq, factored(1 - factor.argument)
        has_power = any(each.is_Pow and not each.exp.is_Rational for each in product.args)
        for a, b in permutations(factor.ap) if has_power and known(rest, POSITIVE) else ():
            yield real_power(rest, -a) * sp.hyper([a, c - b], [c], 1 - 1 / rest)  # Pfaff: DLMF 15.8.1


def _as_hyperbolic(expr: sp.Expr, units: dict[sp.Expr, sp.Expr]) -> Iterator[sp.Expr]:
    """As a + b·h(x), where eˣ is a unit. Then b is the same between any two values of the unit."""
    for u in (u for u in units if isinstance(units[u], sp.exp) and u in unknowns_of(expr)):
        for function, in_u in _HYPERBOLIC:
            b = factored((expr - safe.replace(expr, {u: sp.S(2)})) / (in_u(u) - in_u(sp.S(2))))
            # Not 1 - tanh x, which has no digits left at large x.
            if not (b.has(u, sp.nan, sp.zoo) or (a := factored(expr - b * in_u(u))).has(u) or a in (b, -b)):
                yield safe.replace(
                    neatly_factored(a) + neatly_factored(b) * function(units[u].args[0]), units
                )


def _collected(total: sp.Expr) -> sp.Expr:
    """With brackets round the terms that have most in common. A difference and its negative are one factor."""
    spellings: dict[sp.Expr, tuple[sp.Expr, int]] = {}
    numbers: dict[sp.Expr, sp.Expr] = {}
    factors: dict[sp.Expr, list[sp.Expr]] = {}
    for term in sp.Add.make_args(total):
        numbers[term], rest = term.as_coeff_mul()
        factors[term] = []
        for base, times in map(power_of, rest):
            if base.is_Add:
                content, base = base.primitive()
                spellings.setdefault(-base, (base, -1))
                base, side = spellings.setdefault(base, (base, 1))
                numbers[term] *= (side * content) ** times
            factors[term].append(base**times)

    def shared(group: list[sp.Expr]) -> set[sp.Expr]:
        return set.intersection(*(set(factors[term]) for term in group))

    # Only equal powers are shared, as by hand: Horner's scheme is shorter, but hard to read.
    groups = [[term for term in factors if each in factors[term]] for own in factors.values() for each in own]
    if not (groups := [group for group in groups if group[1:]]):
        return total
    group = max(groups, key=lambda each: (len(each) - 1) * size(sp.Mul(*shared(each))))
    least = min((numbers[term] for term in group), key=lambda number: (abs(number), -number))
    least, common = least if all((numbers[term] / least).is_Integer for term in group) else 1, shared(group)
    rests = {term: Counter(factors[term]) - Counter(common) for term in group}
    inner = sp.Add(*(sp.Mul(numbers[term] / least, *rests[term].elements()) for term in group))
    if len(logs := inner.atoms(sp.log)) > 1 and len(tidy(inner).atoms(sp.log)) < len(logs):
        inner = tidy(inner)
    return sp.Mul(least, *common, inner) + _collected(total - sp.Add(*group))


def _as_square(total: sp.Expr) -> Iterator[sp.Expr]:
    """a²/b² - 2 + b²/a² as (a/b - b/a)²."""
    number, powers = factor_list(total)
    if all(times % 2 == 0 for _, times in powers):
        root = _with_squares_whole(sp.Mul(*(base ** (times // 2) for base, times in powers)))
        yield from (number * each**2 for each in _multiplied_out(root))


def _multiplied_out(product: sp.Expr) -> Iterator[sp.Expr]:
    """(bm - s²)/(bs) as m/s - s/b."""
    sums, others = sp.sift(sp.Mul.make_args(product), lambda factor: factor.is_Add, binary=True)
    if len(sums) == 1 and any(times < 0 and sums[0].has(base) for base, times in map(power_of, others)):
        yield sp.Add(*(sp.Mul(term, *others) for term in sums[0].args))


def _under_one_root(product: sp.Expr) -> sp.Expr:
    roots, others = sp.sift(product.args, lambda each: each.is_Pow and 2 * each.exp in (1, -1), binary=True)
    if sum((not root.base.is_Atom) + any(map(is_fraction, root.base.args)) for root in roots) < 2:
        return product
    factors = sp.Mul.make_args(neatly_factored(sp.Mul(*(root**2 for root in roots))))
    plain = [b ** (n // 2) for b, n in map(power_of, factors) if n % 2 == 0 and known(b, POSITIVE)]
    inside = _with_squares_whole(sp.Mul(*factors, *(each**-2 for each in plain)))
    options = (sp.Mul(*others, *plain, power(inside, sp.S.Half)) for power in (real_power, safe.power))
    return min(*options, product, key=sp.count_ops)


def _with_squares_whole(product: sp.Expr) -> sp.Expr:
    """(b + 1)(b - 1) as b² - 1, and (b + 1)(b² - b + 1) as b³ + 1."""
    sums = [each for each in map(power_of, product.args) if each[0].is_Add] if product.is_Mul else []
    for (first, times), (second, other_times) in combinations(sums, 2):
        is_alike = times == other_times and first.free_symbols == second.free_symbols
        if is_alike and len((whole := sp.Add(*(a * b for a in first.args for b in second.args))).args) == 2:
            others = [each for each in product.args if power_of(each)[0] not in (first, second)]
            side = -1 if all(term.could_extract_minus_sign() for term in whole.args) else 1
            return _with_squares_whole(sp.Mul(side ** abs(times), (side * whole) ** times, *others))
    return product


def _without_minus(expr: sp.Expr) -> sp.Expr:
    """-(a - b)/c as (b - a)/c, unless a - b is known to be positive."""
    for factor in expr.args if expr.is_Mul and expr.args[0].is_Rational and expr.args[0] < 0 else ():
        if is_difference(factor) and not known(factor, POSITIVE):
            return sp.Mul(-1, -factor, *(each for each in expr.args if each is not factor))
        if isinstance(factor, sp.tanh) and (turned := _without_minus(-factor.args[0])) != -factor.args[0]:
            return -expr / factor * sp.tanh(turned)
    return expr
