"""Constructors that cannot hang, and a walker that builds with them. See `rocsym.symbolic.held`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from rocsym.algebra import ordinary
from rocsym.errors import PrecisionError
from rocsym.numeric import approximate, numeric_sign
from rocsym.symbolic.held import Held, hold, is_awkward
from rocsym.symbolic.implicit import Root, integral
from rocsym.symbolic.named_parts import distinct_parts as distinct_parts

_MOST_BITS_IN_A_POWER = 1400
_MOST_BITS_UNDER_A_ROOT = 200
_INFINITIES = frozenset({sp.oo, -sp.oo})
_NEAR = sp.Rational(1, 1000)
_DECIDED_BY_SIGNS = (sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.sign, sp.Abs)
_SELF_EXPANDING = (
    sp.gamma,
    sp.loggamma,
    sp.polygamma,
    sp.beta,
    sp.factorial,
    sp.binomial,
    sp.expint,
    sp.uppergamma,
    sp.lowergamma,
    sp.harmonic,
    sp.zeta,
)


def is_leaf(expr: sp.Basic) -> bool:
    """Whether a walk should stop here."""
    return not expr.args or isinstance(expr, Held | sp.CRootOf)


def absorbed(expr: sp.Expr) -> sp.Expr:
    """∞ for m + ∞, which SymPy keeps as a sum unless it knows that m is finite."""
    return expr.args[0] if getattr(expr, "is_Add", False) and expr.args[0] in _INFINITIES else expr


@lru_cache(maxsize=4096)  # the same root may stand in a formula thousands of times
def hold_awkward(expr: sp.Expr) -> sp.Expr:
    """The expression with every long fraction held."""
    if is_leaf(expr):
        return hold(expr) if is_awkward(expr) else expr
    args = [hold_awkward(arg) for arg in expr.args]
    return expr if args == list(expr.args) else build(expr, args)


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    base, exponent = sp.S(base), sp.S(exponent)
    if exponent.is_Rational and abs(exponent.p) != exponent.q:
        sizes = [max(abs(number.p), number.q).bit_length() for number in _numeric_factors(base)]
        too_long = sum(sizes) * abs(exponent.p) > _MOST_BITS_IN_A_POWER * exponent.q
        if sizes and is_awkward(exponent) and (too_long or not exponent.is_Integer):
            exponent = hold(exponent)
        elif (too_long and abs(exponent.p) > 2) or (exponent.q > 2 and sum(sizes) > _MOST_BITS_UNDER_A_ROOT):
            base = hold_awkward(base)
    return ordinary.raised(base, exponent)


def _numeric_factors(base: sp.Expr) -> list[sp.Rational]:
    bases = (factor.base if factor.is_Pow else factor for factor in sp.Mul.make_args(base))
    return [each for each in bases if each.is_Rational and abs(each) not in (0, 1)]


def exp(argument: sp.Expr) -> sp.Expr:
    # SymPy turns exp(n*log(3)) into 3**n.
    return ordinary.exp(hold_awkward(argument) if argument.has(sp.log) else argument)


def log(argument: sp.Expr) -> sp.Expr:
    argument = sp.S(argument)
    if isinstance(argument, sp.exp):
        return argument.args[0]
    if _is_nearly_one(argument):
        return sp.log(Held(argument))
    # SymPy would multiply out a sum with a root in it, merely to learn its sign.
    has_root = argument.is_Add and argument.has(Root)
    return sp.log(argument, evaluate=False) if has_root else ordinary.log(argument)


def _is_nearly_one(number: sp.Expr) -> bool:
    if number.is_Rational:
        return number != 1 and abs(number - 1) < _NEAR
    if number.is_Atom or not number.is_number or number.has(sp.nan, sp.zoo):
        return False
    return numeric_sign(number - 1 + _NEAR) == 1 and numeric_sign(number - 1 - _NEAR) == -1


def apply(function: type[sp.Function], *args: sp.Expr) -> sp.Expr:
    """A function that would expand itself at large whole numbers."""
    return function(*(hold(arg) if is_awkward(arg) else arg for arg in map(sp.S, args)))


def gamma(argument: sp.Expr) -> sp.Expr:
    return apply(sp.gamma, argument)


def beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return ordinary.quotient(ordinary.product(gamma(a), gamma(b)), gamma(a + b))


def build(model: sp.Basic, args: Sequence[sp.Basic]) -> sp.Basic:
    """A node like `model` with other arguments."""
    if model.is_Add or model.is_Mul:
        return absorbed((ordinary.total if model.is_Add else ordinary.product)(*args))
    if model.is_Pow:
        return power(*args)
    if isinstance(model, sp.exp):
        return exp(*args)
    if isinstance(model, sp.log):
        return log(*args)
    if isinstance(model, _SELF_EXPANDING):
        return apply(model.func, *args)
    if (
        isinstance(model, _DECIDED_BY_SIGNS)
        and not sp.Tuple(*args).free_symbols
        and not all(arg.is_Number for arg in args)
    ):
        return _decided(model.func, *args)
    if isinstance(model, sp.Integral) and len(args) == 2 and len(args[1]) == 3:
        return integral(args[0], *args[1])
    if isinstance(model, ExprCondPair | sp.Piecewise) and _has_cases_in_a_root(args):
        return sp.Basic.__new__(model.func, *args)  # SymPy would lift them out of the root, with its variable
    if isinstance(model, sp.Min | sp.Max) and sp.Tuple(*args).has(sp.zoo, sp.nan):
        return sp.nan  # SymPy raises as soon as it looks at such a number
    if isinstance(model, Relational | sp.Piecewise | sp.Min | sp.Max | sp.Heaviside) or (
        isinstance(model, sp.Abs | sp.sign) and args[0].free_symbols  # SymPy takes a symbol to be complex
    ):
        return model.func(*args, evaluate=False)
    if isinstance(model, sp.And | sp.Or):
        return connect(model.func, args)
    return absorbed(model.func(*args))


def _has_cases_in_a_root(args: Sequence[sp.Basic]) -> bool:
    last = (arg.args[1] for arg in args) if isinstance(args[0], ExprCondPair) else args[1:]
    return any(root.has(sp.Piecewise) for condition in last for root in condition.atoms(Root))


def _decided(function: type[sp.Function], number: sp.Expr, modulus: sp.Expr = sp.S.One) -> sp.Expr:
    """SymPy would take the floor of 1 - 10⁻²⁰⁰ in floating point. What no proof decides stays as it is."""
    if function in (sp.frac, sp.Mod):
        return number - modulus * _decided(sp.floor, number / modulus)
    nearest = sp.S.Zero
    if function in (sp.floor, sp.ceiling):
        with suppress(PrecisionError):
            nearest = sp.floor(approximate(number) + sp.S.Half)
        if numeric_sign(1 - (number - nearest) ** 2) != 1:
            return function(number, evaluate=False)
    if (side := numeric_sign(number - nearest)) is None:
        return function(number, evaluate=False)
    return side * number if function is sp.Abs else function(nearest + sp.Rational(side, 2))


def connect(connective: type[sp.Basic], relations: Sequence[sp.Basic]) -> sp.Basic:
    """`And` or `Or` of relations, which SymPy must not evaluate in floating point."""
    if len(relations) < 2:
        return connective(*relations)
    joined = sp.Basic.__new__(connective, *relations)
    joined._argset = frozenset(relations)
    return joined


def replace(expr: sp.Basic, mapping: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Like `xreplace`, with the safe constructors, and leaving bound variables alone."""
    if expr in mapping:
        return mapping[expr]
    if is_leaf(expr) or (isinstance(expr, Root) and _is_untouched(expr, mapping)):
        return expr
    if isinstance(expr, Root | sp.Integral | sp.Sum):
        args = _replace_around_bound_variable(expr, mapping)
    else:
        args = [replace(arg, mapping) for arg in expr.args]
    return expr if args == list(expr.args) else build(expr, args)


def _is_untouched(root: Root, mapping: Mapping[sp.Basic, sp.Basic]) -> bool:
    return all(old.is_Symbol for old in mapping) and root.free_symbols.isdisjoint(mapping)


def _replace_around_bound_variable(expr: sp.Basic, mapping: Mapping[sp.Basic, sp.Basic]) -> list[sp.Basic]:
    bound, *ends = expr.args[1:] if isinstance(expr, Root) else expr.args[1]
    inside = {old: new for old, new in mapping.items() if old != bound}
    if any(bound in new.free_symbols for new in inside.values()):
        inside[bound] = sp.Dummy(bound.name, **bound.assumptions0)
    limits = [inside.get(bound, bound), *(replace(end, mapping) for end in ends)]
    body = replace(expr.args[0], inside)
    return [body, *limits] if isinstance(expr, Root) else [body, sp.Tuple(*limits)]


@lru_cache(maxsize=4096)
def release(expr: sp.Basic) -> sp.Basic:
    """The expression with its held numbers worked out, as far as that is safe."""
    if isinstance(expr, Held):
        return release(expr.args[0])
    if is_leaf(expr):
        return expr
    args = [release(arg) for arg in expr.args]
    return expr if args == list(expr.args) else build(expr, args)


def whole_number(expr: sp.Expr) -> int | None:
    """The integer that this is, if it plainly is one."""
    number = release(expr)
    return int(number) if number.is_Integer else None
