"""SymPy's sums, products and powers, built without the questions that its constructors ask.

To multiply by exp(u), SymPy asks whether u is zero. To find that it cannot tell, it tries many other properties on
every part of u. Such questions serve infinities, floats and complex numbers. An ordinary expression has none, so these
functions build the same tree at once, and leave the rest to SymPy. Operators do as well off the busy paths.

>>> a, x = sp.symbols("a x")
>>> product(2 * x, raised(a * x, sp.S(-2)), exp(-x)) == 2 * x / (a * x) ** 2 * sp.exp(-x)
True
"""

from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp

from rocsym.symbolic.implicit import Root

_ONE, _ONE_ARGUMENT = sp.S.One, sp.FiniteSet(1)
_IN_SYMPYS_ORDER = cmp_to_key(sp.Basic.compare)


@lru_cache(maxsize=8192, typed=True)
def is_ordinary(expr: sp.Basic) -> bool:
    """Whether it is made of symbols, fractions, π, e, roots and integrals by arithmetic and functions."""
    if isinstance(expr, sp.Symbol):
        return expr.is_commutative and not any(map(expr.assumptions0.get, ("zero", "infinite")))
    if isinstance(expr, sp.Rational | sp.NumberSymbol | sp.Integral | Root):
        return True
    if isinstance(expr, sp.Pow) and expr.base.is_Rational and expr.base.p == 1:
        return False  # in a product, SymPy writes (1/2)^x as 2^-x
    return isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function) and all(map(is_ordinary, expr.args))


@lru_cache(maxsize=8192)
def _node(kind: type, *args: sp.Expr) -> sp.Expr:
    """A node with just these arguments. Even with `evaluate=False`, SymPy's constructors ask questions."""
    built = sp.Expr.__new__(kind, *args)
    if built.is_Function:
        built.nargs = _ONE_ARGUMENT
    else:
        built.is_commutative = True
    return built


def _joined(kind: Any, number: sp.Expr, others: list[sp.Expr]) -> sp.Expr:
    args = [number] * (number is not kind.identity) + sorted(others, key=_IN_SYMPYS_ORDER)
    return _node(kind, *args) if len(args) > 1 else args[0] if args else number


@lru_cache(maxsize=8192, typed=True)
def total(*addends: sp.Expr) -> sp.Expr:
    """As `Add`: like terms are collected."""
    if len(addends) < 2 or not all(map(is_ordinary, addends)):
        return sp.Add(*addends)
    weights: dict[sp.Expr, sp.Rational] = {}
    for weight, rest in (term.as_coeff_Mul() for each in addends for term in sp.Add.make_args(each)):
        weights[rest] = weights[rest] + weight if rest in weights else weight
    if any(rest.is_Add for rest in weights):
        return sp.Add(*addends)
    number = weights.pop(_ONE, sp.S.Zero)
    return _joined(sp.Add, number, [product(weight, rest) for rest, weight in weights.items() if weight.p])


@lru_cache(maxsize=8192, typed=True)
def product(*factors: sp.Expr) -> sp.Expr:
    """As `Mul`: like powers of one base are joined, and a fraction times a lone sum is multiplied out."""
    if len(kept := [each for each in factors if each is not _ONE]) < 2:
        return sp.S(kept[0]) if kept else _ONE
    parts = [part for each in kept for part in sp.Mul.make_args(each)]
    if not all(map(is_ordinary, kept)) or any(part.is_Mul for part in parts):
        return sp.Mul(*factors)
    numbers: list[sp.Expr] = []
    alike: dict[tuple, list[sp.Expr]] = {}
    for part in parts:
        base, exponent = (part, _ONE) if part.is_Atom else part.as_base_exp()
        key = base, exponent.as_coeff_Mul()[1]
        (numbers if base.is_Rational else alike.setdefault(key, [])).append(part)
    others = [same[0] for same in alike.values()]
    if len(numbers) + len(others) < len(parts):
        exponents = (total(*(part.as_base_exp()[1] for part in same)) for same in alike.values())
        return product(*numbers, *(raised(base, n) for (base, _), n in zip(alike, exponents, strict=True)))
    number, roots = (sp.Mul(*numbers) if numbers[1:] else numbers[0] if numbers else _ONE).as_coeff_mul()
    if number is not _ONE and len(others) == 1 and not roots and others[0].is_Add:
        return total(*(product(number, term) for term in others[0].args))
    return _joined(sp.Mul, number, [*roots, *others]) if number.p else number


@lru_cache(maxsize=8192, typed=True)
def raised(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """As `Pow`: a whole exponent goes into a product or a power. `safe.power` also guards against long numbers."""
    if exponent is _ONE or exponent is sp.S.Zero:
        return base if exponent is _ONE else _ONE
    if not (is_ordinary(base) and is_ordinary(exponent)):
        return sp.Pow(base, exponent)
    if base is sp.E or base is _ONE:
        return exp(exponent) if base is sp.E else base
    if exponent.is_Integer and base.is_Mul:
        return product(*(raised(factor, exponent) for factor in base.args))
    if exponent.is_Integer and (base.is_Pow or isinstance(base, sp.exp)) and not base.base.is_Rational:
        return raised(base.base, product(base.exp, exponent))
    is_inert = base.is_Symbol or base.is_Add or (base.is_Mul and not exponent.is_Rational)
    is_inert = is_inert and not base.is_number and not exponent.has(sp.log)
    return _node(sp.Pow, base, exponent) if is_inert else sp.Pow(base, exponent)


def exp(argument: sp.Expr) -> sp.Expr:
    is_inert = is_ordinary(argument) and not argument.is_Rational and not argument.has(sp.log)
    return _node(sp.exp, argument) if is_inert else sp.exp(argument)


def log(argument: sp.Expr) -> sp.Expr:
    is_inert = is_ordinary(argument) and argument.free_symbols and not isinstance(argument, sp.exp)
    return _node(sp.log, argument) if is_inert else sp.log(argument)


def quotient(top: sp.Expr, bottom: sp.Expr) -> sp.Expr:
    return product(top, raised(bottom, sp.S.NegativeOne))


def difference(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    return total(first, product(sp.S.NegativeOne, second))


@lru_cache(maxsize=8192)
def derivative(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """As `diff`, which asks at every level whether the derivative is zero."""
    if expr.is_Atom or not expr.has(x):
        return _ONE if expr == x else sp.S.Zero
    if not (is_ordinary(expr) and isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log)):
        return expr.diff(x)
    args, slopes = expr.args, [derivative(arg, x) for arg in expr.args]
    if expr.is_Mul:
        return total(*(product(*args[:i], own, *args[i + 1 :]) for i, own in enumerate(slopes)))
    if expr.is_Pow:
        by_exponent = product(slopes[1], log(expr.base)) if slopes[1] else slopes[1]
        return product(expr, total(by_exponent, quotient(product(slopes[0], expr.exp), expr.base)))
    return total(*slopes) if expr.is_Add else product(expr.fdiff(), slopes[0])
