"""Whether a function that the user wrote may have a peak that quadrature steps over.

A peak on its own is noticed: the sum over the nodes does not settle, or it is 0. So is a sharp step. But a narrow peak
on a smooth background, as in 1 + exp(-(x - m)²/s²), may fall between two nodes while the sum settles on the
background. That takes a sum with a sharp term that turns, or with two sharp terms that move in opposite ways.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import sympy as sp
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from rocsym.algebra.cases import Declined, between, explore
from rocsym.calculus.trends import is_monotone, trend
from rocsym.codegen.landmarks import line
from rocsym.codegen.origin import arguments_of
from rocsym.errors import RocsymError
from rocsym.symbolic.conditions import Conditions

_BLUNT = (
    sp.log,
    sp.Abs,
    sp.Min,
    sp.Max,
    sp.Piecewise,
    sp.sign,
    sp.Heaviside,
)  # the range is cut at their kinks
_HIGHEST_BLUNT_POWER = 8

Ranges = dict[sp.Symbol, tuple[sp.Expr, sp.Expr]]


def written_functions(item: Any) -> Iterator[sp.Expr]:
    """The formulas that a result was derived from, but for those of its laws."""
    if hasattr(item, "recipe"):
        if item.recipe is None:
            yield from (each.function for each in item.expr.atoms(sp.Integral))
        for argument in arguments_of(item):
            yield from written_functions(argument)
    elif isinstance(item, sp.Expr):
        yield item
    elif not hasattr(item, "controls") and not hasattr(item, "markers"):
        for name in ("source", "formula", "expr"):  # of a derivative, a curve's integrand, an f-divergence
            yield from written_functions(getattr(item, name)) if hasattr(item, name) else ()


def typed_laws(law: Any) -> Iterator[Any]:
    yield from [law] * getattr(law, "is_typed", False)
    for source in law.sources():
        yield from typed_laws(source)


def is_sharp(expr: sp.Expr, ranges: Ranges, conditions: Conditions) -> bool:
    """Whether it may go from negligible to large over a distance that is short beside the distance from 0."""
    if not expr.has(*ranges):
        return False
    if isinstance(expr, sp.exp) and any(line(expr.args[0], x) for x in ranges):
        return False
    if expr.is_Pow and not (expr.exp.is_Rational and abs(expr.exp) <= _HIGHEST_BLUNT_POWER):
        return True
    if (
        expr.is_Pow
        and expr.exp < 0
        and (expr.has(sp.exp) or not _move_together([expr.base], ranges, conditions))
    ):
        return True
    is_steep = expr.is_Function and not isinstance(expr, _BLUNT)
    return is_steep or any(is_sharp(arg, ranges, conditions) for arg in expr.args)


def may_hide_a_peak(expr: sp.Expr, ranges: Ranges, conditions: Conditions) -> bool:
    def turns(part: sp.Expr) -> bool:
        return not _move_together([part], ranges, conditions)

    for total in expr.atoms(sp.Add):
        sharp = [term for term in total.args if is_sharp(term, ranges, conditions)]
        if sharp and not _move_together(sharp, ranges, conditions):
            return True
    # With two peaks, the one that is seen is the background of the other.
    for power in expr.atoms(sp.exp):
        inner = power.args[0].atoms(sp.Pow, TrigonometricFunction)
        if any(turns(each.base if each.is_Pow else each) for each in inner if each.has(*ranges)):
            return True
    return False


def _move_together(terms: list[sp.Expr], ranges: Ranges, conditions: Conditions) -> bool:
    """Whether all of them rise in all the variables, or all fall."""

    def check() -> bool:
        with ExitStack() as stack:
            for x, ends in ranges.items():
                stack.enter_context(between(x, *ends))
            return is_monotone(frozenset().union(*(trend(term, x) for term in terms for x in ranges)))

    with suppress(RocsymError, Declined):
        return all(case.value for case in explore(check, conditions))
    return False
