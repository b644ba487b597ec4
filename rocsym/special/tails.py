"""Tails and quantiles as graphs for Arb.

A law on the half line or the unit interval takes the logarithm or the logit of its argument. On that scale
both tails keep their digits, and the derivative has no branch point at the ends of the support.
"""

from collections.abc import Callable
from functools import partial

from rocsym.numeric.elementary import is_positive, log, select
from rocsym.numeric.functions import HALF, square_root
from rocsym.numeric.graph import INFINITY, NOWHERE, ONE, ZERO, Node, Operation, variable
from rocsym.numeric.integrals import integral
from rocsym.numeric.roots import root
from rocsym.numeric.walk import constant

LARGEST_SERIES_SHAPE = 2000  # series are slow above it
_UNDEFINED = log(-ONE)

tail_operation = partial(Operation, breaks=NOWHERE, trend=1, image=(0, 1))


def tail(operation: Operation, *args: Node, largest_shape: int = LARGEST_SERIES_SHAPE) -> Node:
    """The operation, or for a larger shape the integral of its slope from where it is zero."""
    *shapes, last = args
    if not any(not shape.variables and constant(shape) > largest_shape for shape in shapes):
        return operation(*args)
    assert operation.slope is not None
    s = variable()
    return integral(operation.slope(*shapes, s), s, -operation.trend * INFINITY, last)


def quantile(
    lower: Callable[[Node], Node],
    upper: Callable[[Node], Node],
    p: Node,
    q: Node,
    centre: Node,
    sharpness: Node,
) -> Node:
    """Where the lower tail is p and the upper tail q, solved in the logarithm of the smaller.

    The search starts at `centre`, with steps of about 1/sqrt(sharpness).
    """
    u = variable()
    s = centre + u / square_root(1 + sharpness)
    gap = select(is_positive(p - q), log(q) - log(upper(s)), log(lower(s)) - log(p))
    return centre + root(gap, u, -INFINITY, INFINITY) / square_root(1 + sharpness)


def on_unit_interval(p: Node, at_zero: Node, at_one: Node, inside: Node) -> Node:
    """A quantile with its values at the ends, and none beyond them."""
    if p.variables:
        return inside
    below = select(is_positive(-p), _UNDEFINED, at_zero)
    above = select(is_positive(p - 1), _UNDEFINED, at_one)
    return select(is_positive(p), select(is_positive(1 - p), inside, above), below)


def symmetric_quantile(upper_quantile: Callable[[Node], Node], p: Node) -> Node:
    """The quantile of a law that is symmetric about 0, from the point with a small tail above it."""
    inside = ZERO if p is HALF else select(is_positive(p - HALF), upper_quantile(1 - p), -upper_quantile(p))
    return on_unit_interval(p, -INFINITY, INFINITY, inside)
