"""Formulas of numbers as balls, many at a time, within an evaluation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import sympy as sp
from flint import arb, ctx

from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import K
from rocsym.numeric import work
from rocsym.numeric.graph import variable
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Column, Columns, constant
from rocsym.special import Probability

Balls = Sequence[arb]

MOST_CHARGED = 100_000
"""The work that a sum over data counts for at most, since the data themselves bound it."""

_USUAL_BITS = 128
_COST_OF_A_TAIL = 200
"""About how many masses take as long as one incomplete gamma or beta function."""


def charge(values: int) -> None:
    """Count work that grows with the precision, so that a sum which is exactly 0 is soon given up."""
    work.current().spend(int(values * max(ctx.prec / _USUAL_BITS, 1) ** 1.3))


def ball(number: sp.Expr) -> arb:
    return constant(Translation()(number))


def columns_of(formula: sp.Expr, symbols: Sequence[sp.Symbol]) -> Callable[..., Balls]:
    """The formula as a function of equally long columns, one for each symbol."""
    variables = {symbol: variable() for symbol in symbols}
    node = Translation(variables)(sp.S(formula))

    def in_each_row(*columns: Balls) -> Balls:
        balls = Columns(dict(zip(variables.values(), map(Column, columns), strict=True)))(node).balls
        return balls if len(balls) == len(columns[0]) else [balls[0]] * len(columns[0])

    return in_each_row


def column(formula: sp.Expr, given: Mapping[sp.Symbol, Balls]) -> Balls:
    """The formula in each row of equally long columns."""
    return columns_of(formula, list(given))(*given.values())


def at_wholes(formula: sp.Expr, wholes: Sequence[int]) -> Balls:
    """The values of a formula in `K` at these whole numbers."""
    return column(formula, {K: list(map(arb, wholes))}) if wholes else []


def tails_of(run: Lattice, wholes: Sequence[int], upper: bool) -> Balls:
    """The run's mass above each whole number, or up to it. They rise, from `low` - 1 to before `high`."""
    if wholes[0] < run.low:
        return [ball(run.tail(run.low - 1, upper)), *(tails_of(run, wholes[1:], upper) if wholes[1:] else ())]
    if not run.counts.tail(K, upper).has(Probability, sp.Sum):
        return at_wholes(run.tail(K, upper), wholes)
    # From the end where it is least, so that nothing cancels; a near neighbour is reached by adding masses.
    ordered = wholes[:: -1 if upper else 1]
    steps = [
        range(min(pair) + 1, max(pair) + 1) if max(pair) - min(pair) <= _COST_OF_A_TAIL else range(0)
        for pair in pairwise(ordered)
    ]
    charge(sum(len(step) or _COST_OF_A_TAIL for step in steps))
    masses = iter(at_wholes(run.mass(K), [k for step in steps for k in step]))
    tails = [ball(run.tail(sp.S(ordered[0]), upper))]
    for k, step in zip(ordered[1:], steps, strict=True):
        tails.append(sum((next(masses) for _ in step), tails[-1]) if step else ball(run.tail(sp.S(k), upper)))
    return tails[:: -1 if upper else 1]
