"""The parts of a formula that read better under a name of their own."""

from collections import Counter

import sympy as sp

from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.implicit import Root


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
    unprinted = sp.Tuple(*(bound for term in expr.atoms(Summand) for bound in term.args[1:])).atoms(
        sp.Piecewise
    )
    counts = Counter(
        node
        for node in sp.postorder_traversal(expr)
        if isinstance(node, Root | sp.CRootOf)
        or (node.is_Piecewise and not (is_indicator(node) or node in unprinted))
    )
    binders = expr.atoms(Root, sp.Integral, sp.Sum, sp.Product, sp.Subs) if counts else ()
    bound = {symbol for binder in binders for symbol in binder.bound_symbols} - expr.free_symbols
    wholes = expr.args if isinstance(expr, sp.Tuple) else (expr,)
    named = {}
    for part, count in counts.items():
        variables = tuple(sorted(part.free_symbols & bound, key=sp.default_sort_key))
        is_awkward = bool(variables) if part.is_Piecewise else count > 1
        if (spacious or is_awkward) and part not in wholes:
            named[part] = variables
    return named
