"""Make a formula fit to publish, by a fixed list of rewrites that use the known signs."""

from itertools import permutations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known, remembered, signs
from rocsym.algebra.gammas import absorb_factors, align_gammas, name_betas
from rocsym.algebra.ordinary import product, quotient, total
from rocsym.algebra.powers import absolute, in_exponentials, merge_powers, power_of, real_power, split_log
from rocsym.algebra.reductions import HALF, reduce_once
from rocsym.algebra.sums import (
    LONG,
    addends,
    factored_in_units,
    is_rational_function,
    neatly_factored,
    size,
    tidy_sum,
)
from rocsym.algebra.variables import dummy
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.kernel_sums import MANY, kernels_in


def tidy(expr: sp.Expr) -> sp.Expr:
    """An equal expression, as a statistician would write it.

    >>> k = sp.Symbol("k", positive=True)
    >>> tidy(sp.gamma(k + 1) / sp.gamma(k) + sp.log(4) - 2 * sp.log(2))
    k
    """
    once = _tidy(safe.release(sp.S(expr)))
    aligned = safe.release(align_gammas(once))
    is_settled = aligned == once and (size(once) > LONG or is_rational_function(once))
    return _name_betas(once if is_settled else _tidy(aligned))


@remembered
def _tidy(expr: sp.Basic) -> sp.Basic:
    is_whole = safe.is_leaf(expr) or isinstance(expr, Root | sp.Integral | sp.Sum | sp.Piecewise)
    if is_whole or kernels_in(expr) >= MANY:
        return expr
    if expr.is_Mul:
        return _sum_or_product(product(*map(_tidy, expr.args)))
    if expr.is_Add:
        return _sum_or_product(total(*map(_tidy, expr.args)))
    args = [_tidy(arg) for arg in expr.args]
    if expr.is_Pow:
        return _power(*args)
    if isinstance(expr, sp.exp):
        return _exponential(*args)
    if isinstance(expr, sp.log):
        return _logarithm(*args)
    if isinstance(expr, sp.Abs):
        return absolute(*args)
    if isinstance(expr, sp.sign) and len(side := signs(args[0])) == 1:
        return sp.S(min(side))
    if isinstance(expr, sp.beta):
        return _tidy(safe.beta(*args))
    if isinstance(expr, sp.tanh | sp.coth) and expr.has(sp.Symbol, sp.log):
        return _tidy(in_exponentials(expr))
    rebuilt = expr if args == list(expr.args) else safe.build(expr, args)
    simpler = reduce_once(rebuilt)
    return rebuilt if simpler is None else _tidy(simpler)


def _sum_or_product(expr: sp.Expr) -> sp.Expr:
    if expr.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        expr = safe.absorbed(expr)
        return merge_powers(expr) if expr.is_Mul and expr.has(Root) else expr  # ∞ may only end its range
    if expr.is_Mul:
        expr = _product(expr)
        if not expr.has(sp.Add) and not any(isinstance(factor, sp.log) for factor in expr.args):
            return expr
    return tidy_sum(expr, _tidy, _product) if expr.is_Add or expr.is_Mul else expr


@remembered
def _product(expr: sp.Expr) -> sp.Expr:
    if not expr.is_Mul or is_rational_function(expr):
        return expr
    if sum(factor.has(sp.gamma) for factor in expr.args) > 1:
        expr = safe.release(align_gammas(expr))
    if not any(isinstance(factor, sp.exp) or _has_symbolic_exponent(factor) for factor in expr.args):
        return expr
    powers, others = sp.sift(sp.Mul.make_args(expr), _has_symbolic_exponent, binary=True)
    options = [[real_power(*each.args) for each in powers]]
    if sum(each.base.is_Add and not is_rational_function(each.base) for each in powers) > 1:
        options.append([real_power(factored_in_units(each.base), each.exp) for each in powers])
    return min((_with_tidy_exponents(merge_powers(product(*others, *each))) for each in options), key=size)


def _has_symbolic_exponent(factor: sp.Expr) -> bool:
    return factor.is_Pow and not factor.exp.is_Rational


def _with_tidy_exponents(expr: sp.Expr) -> sp.Expr:
    def rewritten(factor: sp.Expr) -> sp.Expr:
        if isinstance(factor, sp.exp):
            return safe.exp(_factored_in_roots(_tidy(factor.args[0])))
        if not _has_symbolic_exponent(factor):
            return factor
        base, exponent = factor.base, _tidy(factor.exp)
        top, bottom = base.as_numer_denom()
        if exponent.could_extract_minus_sign() and bottom != 1 and base.is_Mul:
            return safe.power(bottom / top, -exponent)
        return safe.power(base, exponent)

    return product(*map(rewritten, sp.Mul.make_args(expr)))


def _factored_in_roots(expr: sp.Expr) -> sp.Expr:
    """a - 2√a√b + b as (√a - √b)²."""
    roots = [each for each in safe.distinct_parts(expr, sp.Pow) if each.base.is_Symbol and each.exp == HALF]
    if not roots or not expr.is_Add:
        return expr
    names = {root: dummy("r", root.base.name) for root in roots}
    plain = expr.xreplace({**names, **{root.base: name**2 for root, name in names.items()}})
    return min(expr, neatly_factored(plain).xreplace({name: root for root, name in names.items()}), key=size)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    base = base.args[0] if isinstance(base, sp.Abs) and exponent.is_even else base
    if base.is_Add and (exponent.is_Integer or not (split := neatly_factored(base)).is_Mul):
        turned = (
            neatly_factored(base**exponent) if exponent.is_Integer and is_rational_function(base) else None
        )
        return min(filter(None, (turned, safe.power(base, exponent))), key=size, default=sp.S.Zero)
    options = [base, split] if base.is_Add else [base]
    powers = [_with_tidy_exponents(merge_powers(real_power(option, exponent))) for option in options]
    return min(powers, key=size)


def _exponential(argument: sp.Expr) -> sp.Expr:
    """exp(c ln q) is q to the c."""
    powers, rest = [], []
    for term in addends(argument):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        if len(logs) == 1 and not (weight := quotient(term, logs[0])).has(sp.log):
            powers.append(real_power(logs[0].args[0], weight))
        else:
            rest.append(term)
    if not powers:
        return safe.exp(argument)
    return _with_tidy_exponents(merge_powers(product(*powers, safe.exp(total(*rest)))))


def _logarithm(argument: sp.Expr) -> sp.Expr:
    if sum(power_of(each)[0].is_Add and each.has(sp.exp) for each in sp.Mul.make_args(argument)) > 1:
        argument = min(argument, merge_powers(factored_in_units(argument)), key=size)
    factors = sp.Mul.make_args(argument)
    if argument.is_Mul and not any(
        isinstance(each, sp.exp) or _has_symbolic_exponent(each) for each in factors
    ):
        return safe.log(argument)
    if argument.is_Add or not known(argument, POSITIVE):
        return safe.log(argument)
    return _sum_or_product(split_log(argument))


def _name_betas(expr: sp.Basic) -> sp.Basic:
    if isinstance(expr, Root | sp.Integral) or not safe.distinct_parts(expr, sp.gamma):
        return expr
    args = [_name_betas(arg) for arg in expr.args]
    rebuilt = expr if args == list(expr.args) else safe.build(expr, args)
    if isinstance(rebuilt, sp.log) and rebuilt.args[0].as_numer_denom()[0] == 1:
        return -safe.log(1 / rebuilt.args[0])
    options = [name_betas(each) for each in dict.fromkeys([rebuilt, absorb_factors(rebuilt)])]
    # Clearing a denominator may have parted the gammas of a beta function, as in 1/(Γ(a + b) - Γ(a)Γ(b)).
    for bottom in (each.base for each in sp.Mul.make_args(rebuilt) if each.is_Pow and each.exp == -1):
        for lead, other in permutations(bottom.args) if bottom.is_Add and len(bottom.args) == 2 else ():
            if lead.has(sp.gamma) and other.has(sp.gamma) and known(lead, POSITIVE):
                options.append(_name_betas(rebuilt * bottom / lead) / (1 + _name_betas(other / lead)))
    return min(options, key=size)
