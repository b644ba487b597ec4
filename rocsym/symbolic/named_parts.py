"""The parts of a formula that read better under a name of their own."""

from collections import Counter
from functools import cache
from typing import Any

import sympy as sp

from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.implicit import Root


def distinct_parts(expr: sp.Basic, *kinds: type) -> set[Any]:
    """Like `atoms`, but a part that stands many times, as a root within a root does, is entered once."""
    seen, waiting = {expr}, [expr]
    while waiting:
        waiting += (fresh := set(waiting.pop().args) - seen)
        seen |= fresh
    return {part for part in seen if isinstance(part, kinds)}


def is_indicator(expr: sp.Basic) -> bool:
    return (
        bool(expr.is_Piecewise)
        and [pair.args[0] for pair in expr.args] == [1, 0]
        and expr.args[1][1] is sp.true
    )


def isolated(root: sp.CRootOf) -> tuple[sp.Expr, sp.Symbol, sp.Rational, sp.Rational]:
    """The polynomial of a real root, its variable, and an interval that holds no other root."""
    variable = sp.Dummy("t")
    (low, high), _ = root.poly.intervals()[root.index]
    return root.poly.as_expr(variable), variable, low, high


def parts_to_name(expr: sp.Basic, spacious: bool) -> dict[sp.Basic, tuple[sp.Symbol, ...]]:
    """The parts, inner ones first, each with the bound variables of which it is a function.

    They are the roots that occur twice, and the cases under an integral; if `spacious`, all inner roots and cases.
    The entries of a tuple are formulas in their own right.
    """
    bounds = sp.Tuple(*(bound for term in distinct_parts(expr, Summand) for bound in term.args[1:]))
    unprinted = bounds.atoms(sp.Piecewise)

    @cache
    def counted(node: sp.Basic) -> Counter:
        has_cases = node.is_Piecewise and not (is_indicator(node) or node in unprinted)
        own = [node] if has_cases or isinstance(node, Root | sp.CRootOf) else []
        return sum(map(counted, node.args), Counter()) + Counter(own)

    counts = counted(expr)
    binders = distinct_parts(expr, Root, sp.Integral, sp.Sum, sp.Product, sp.Subs) if counts else ()
    bound = {symbol for binder in binders for symbol in binder.bound_symbols} - expr.free_symbols
    wholes = expr.args if isinstance(expr, sp.Tuple) else (expr,)
    named = {}
    for part, count in counts.items():
        variables = tuple(sorted(part.free_symbols & bound, key=sp.default_sort_key))
        is_awkward = bool(variables) if part.is_Piecewise else count > 1
        if (spacious or is_awkward) and part not in wholes:
            named[part] = variables
    return named
