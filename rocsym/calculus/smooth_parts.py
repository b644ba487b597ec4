"""Cut the range of a variable into the parts on which a function of it has one smooth formula."""

from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import between, decline, facts, in_order, known
from rocsym.algebra.continuity import breaks, operations_on
from rocsym.algebra.substitution import Singular, resolve
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration.terms import degree
from rocsym.calculus.monotone import crossings_of_steps, sign_runs, zeros
from rocsym.errors import ConditionError
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE
from rocsym.symbolic.text import to_text

Part = tuple[sp.Expr, sp.Expr, sp.Expr]
"""The ends of an open interval, and the formula on it."""


def _switches(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The functions whose signs choose between formulas."""
    found = [each.args[0] for each in expr.atoms(sp.Abs, sp.sign)]
    found += [each.lhs - each.rhs for each in expr.atoms(Relational)]
    found += [
        a - b
        for each in expr.atoms(sp.Min, sp.Max)
        for a in each.args
        for b in each.args[: each.args.index(a)]
    ]
    own = (each for each in found if each.has(x) and _is_outside(each, expr) and each.is_finite is not False)
    return sorted(own, key=sp.count_ops)


def _is_outside(part: sp.Basic, whole: sp.Expr) -> bool:
    """Whether it is free of the variables of the integrals, sums and roots around it."""
    return part.free_symbols <= whole.free_symbols


def smooth_parts(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, by_intervals: bool = True
) -> list[Part]:
    """The interval, cut at the kinks, jumps and poles of a function, with the plain formula on each part.

    Without `by_intervals`, it declines where a kink has no formula.
    """
    expr = safe.hold_awkward(expr)
    if stairs := _stairs(expr, x, low, high):
        return [part for left, right, formula in stairs for part in smooth_parts(formula, x, left, right)]
    for switch in _switches(expr, x):
        with between(x, low, high):
            is_settled = known(switch, POSITIVE) or known(switch, NEGATIVE)
        if not is_settled:
            runs = sign_runs(switch, x, low, high, by_intervals)
            return [
                part
                for run in runs
                for part in smooth_parts(_settled(expr, switch, run.sign), x, run.low, run.high, by_intervals)
            ]
        with between(x, low, high):
            expr = _settled(expr, switch, 1 if known(switch, POSITIVE) else -1)
        return smooth_parts(expr, x, low, high, by_intervals)
    with between(x, low, high):
        try:
            expr = resolve(expr, {})
        except Singular:
            raise ConditionError(
                f"the function has no value between {to_text(low)} and {to_text(high)}; "
                "end a Piecewise with (0, True), or narrow the support"
            ) from None
    return [(left, right, expr) for left, right in _between_breaks(expr, x, low, high)]


def _stairs(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Part]:
    """The interval, cut at the steps of one floor or ceiling of a line, with its value put in on each part."""
    for node in sorted(expr.atoms(sp.floor, sp.ceiling), key=sp.default_sort_key):
        cuts = crossings_of_steps(node.args[0], sp.S.One, x, low, high)
        if cuts is not None:
            parts = [
                (a, b, safe.replace(node.args[0], {x: (a + b) / 2})) for a, b in pairwise([low, *cuts, high])
            ]
            counts = [facts().steps_below(tidy(middle), sp.S.One) for _, _, middle in parts]
            if None not in counts:
                return [
                    (a, b, safe.replace(expr, {node: sp.S(count) + int(isinstance(node, sp.ceiling))}))
                    for (a, b, _), count in zip(parts, counts, strict=True)
                ]
    return []


def _between_breaks(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> list[tuple[sp.Expr, sp.Expr]]:
    """The interval, cut from the inside of the expression out, so that only continuous functions are solved."""
    intervals = [(low, high)]
    for node in (each for each in operations_on(x, expr) if _is_outside(each, expr)):
        intervals = [
            pair
            for left, right in intervals
            for pair in pairwise([left, *_cuts(node, x, left, right), right])
        ]
    return intervals


def _cuts(node: sp.Basic, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[sp.Expr]:
    with between(x, low, high):
        is_root = node.is_Pow and degree(node.exp) is None and not known(node.exp - 1, POSITIVE)
        bases = [node.base] if is_root else breaks(node) or []
    if isinstance(node, sp.asin | sp.acos):  # asin(sin x) has kinks
        bases = [1 - node.args[0], 1 + node.args[0]]
    return in_order(cut for base in bases if base.has(x) for cut in zeros(base, x, low, high))


def between_zeros(slope: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """The interval, cut where a density or a slope touches 0. Its logarithm is not smooth there."""
    return list(pairwise([low, *zeros(slope, x, low, high, by_intervals=False), high]))


def continuous_parts(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Part]:
    """Like `smooth_parts`, for a function that is to be judged by its slope, which shows no jump."""
    parts = smooth_parts(expr, x, low, high)
    for left, right, formula in parts:
        with between(x, left, right):
            for node in operations_on(x, formula):
                if breaks(node) is None:
                    decline(f"the jumps and poles of {to_text(node)} could not be listed")
    return parts


def _settled(expr: sp.Expr, switch: sp.Expr, sign: int) -> sp.Expr:
    """The expression where the switch has this sign."""
    chosen: dict[sp.Basic, sp.Basic] = {
        each: sign * switch for each in expr.atoms(sp.Abs) if each.args[0] == switch
    }
    chosen |= {each: sp.S(sign) for each in expr.atoms(sp.sign) if each.args[0] == switch}
    chosen |= {each: each.func(sign, 0) for each in expr.atoms(Relational) if each.lhs - each.rhs == switch}
    for each in expr.atoms(sp.Min, sp.Max):
        for a, b in ((a, b) for a in each.args for b in each.args if a - b == switch):
            loser = a if (sign > 0) == isinstance(each, sp.Min) else b
            chosen[each] = each.func(*(arg for arg in each.args if arg != loser), evaluate=False)
    return safe.replace(expr, chosen)
