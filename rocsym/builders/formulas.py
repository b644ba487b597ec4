"""Read a function that a user typed: its variable, its parameters, and its smooth parts."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import between, known
from rocsym.algebra.rational import factor_list
from rocsym.algebra.substitution import resolve
from rocsym.algebra.variables import X
from rocsym.distributions.pieces import in_order
from rocsym.errors import ParameterError
from rocsym.result import read_argument
from rocsym.rules.integration.terms import degree
from rocsym.rules.monotone import sign_runs
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, Condition, Conditions, merged
from rocsym.symbolic.inputs import variable

_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.sech, sp.csch)
_MOST_NODES = 2000


def read_function(expr: object, x: object, name: str) -> tuple[sp.Expr, Conditions]:
    """The function as an expression in `X`, and the conditions under which its constants are real."""
    symbol = variable(x, "the variable")
    function, conditions = read_argument(expr, name)
    if (
        sum(1 for _ in zip(sp.preorder_traversal(function), range(_MOST_NODES + 1), strict=False))
        > _MOST_NODES
    ):
        raise ParameterError(
            f"{name} is too long: the limit is {_MOST_NODES} symbols, numbers and operations"
        )
    namesakes = {each: X for each in function.free_symbols if each.name == symbol.name}
    function = safe.replace(function, namesakes)
    function = function.replace(
        lambda each: isinstance(each, _HYPERBOLIC) and each.has(X), lambda each: each.rewrite(sp.exp)
    )
    function = function.replace(
        lambda each: isinstance(each, sp.Heaviside | sp.sign), lambda each: each.rewrite(sp.Piecewise)
    )
    own = [each for each in conditions if not each.free_symbols & namesakes.keys()]
    return function, merged(own, _constants_are_real(function))


def _constants_are_real(expr: sp.Basic) -> Iterator[Condition]:
    if isinstance(expr, sp.Piecewise):
        return
    if expr.is_Pow and not expr.base.has(X):
        if not expr.exp.is_integer:
            yield Condition(expr.base, NONNEGATIVE if expr.exp.is_positive else POSITIVE)
        elif expr.exp.is_negative:
            yield Condition(expr.base, NONZERO)
    if isinstance(expr, sp.log | sp.gamma | sp.beta) and not expr.has(X):
        yield from (Condition(arg, POSITIVE) for arg in expr.args)
    for arg in expr.args:
        yield from _constants_are_real(arg)


def _switches(expr: sp.Expr) -> list[sp.Expr]:
    """The functions whose signs choose between formulas."""
    found = [each.args[0] for each in expr.atoms(sp.Abs)]
    found += [each.lhs - each.rhs for each in expr.atoms(Relational)]
    found += [
        a - b
        for each in expr.atoms(sp.Min, sp.Max)
        for a in each.args
        for b in each.args[: each.args.index(a)]
    ]
    return sorted((each for each in found if each.has(X) and each.is_finite is not False), key=sp.count_ops)


def smooth_parts(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """The interval, cut at the kinks, jumps and poles of a typed function, with the plain formula on each part."""
    expr = safe.hold_awkward(expr)
    for switch in _switches(expr):
        with between(X, low, high):
            is_settled = known(switch, POSITIVE) or known(switch, NEGATIVE)
        if not is_settled:
            runs = sign_runs(switch, X, low, high)
            return [
                part
                for run in runs
                for part in smooth_parts(_settled(expr, switch, run.sign), run.low, run.high)
            ]
        with between(X, low, high):
            expr = _settled(expr, switch, 1 if known(switch, POSITIVE) else -1)
        return smooth_parts(expr, low, high)
    with between(X, low, high):
        expr = resolve(expr, {})
    cuts = in_order(cut for base in _singular_where_zero(expr) for cut in _zeros(base, low, high))
    return [(left, right, expr) for left, right in pairwise([low, *cuts, high])]


def _singular_where_zero(expr: sp.Expr) -> list[sp.Expr]:
    """The factors under a root, a logarithm or a fraction bar."""
    nodes = [
        each for each in expr.atoms(sp.Pow) if degree(each.exp) is None and not known(each.exp - 1, POSITIVE)
    ]
    bases = (each.args[0] for each in (*nodes, *expr.atoms(sp.log)))
    factors = {factor for base in bases if base.has(X) for factor, _ in factor_list(safe.release(base))[1]}
    return sorted((safe.hold_awkward(factor) for factor in factors if factor.has(X)), key=sp.default_sort_key)


def _zeros(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[sp.Expr]:
    return [run.high for run in sign_runs(expr, X, low, high)[:-1]]


def _settled(expr: sp.Expr, switch: sp.Expr, sign: int) -> sp.Expr:
    """The expression where the switch has this sign."""
    chosen: dict[sp.Basic, sp.Basic] = {
        each: sign * switch for each in expr.atoms(sp.Abs) if each.args[0] == switch
    }
    chosen |= {each: each.func(sign, 0) for each in expr.atoms(Relational) if each.lhs - each.rhs == switch}
    for each in expr.atoms(sp.Min, sp.Max):
        for a, b in ((a, b) for a in each.args for b in each.args if a - b == switch):
            loser = a if (sign > 0) == isinstance(each, sp.Min) else b
            chosen[each] = each.func(*(arg for arg in each.args if arg != loser), evaluate=False)
    return expr.xreplace(chosen)
