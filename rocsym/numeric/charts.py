"""Changes of variable that send each singular or infinite end of a range to t = ∞."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from rocsym.numeric.elementary import exp
from rocsym.numeric.graph import ONE, ZERO, Node, variable
from rocsym.numeric.interval import ABOVE_ALL
from rocsym.numeric.walk import constant, is_infinite


@dataclass(frozen=True)
class Chart:
    """x as a function of t, which runs from 0 to `end`.

    Attributes:
        stretch: dx/dt, negated if t runs against the range.
        forward: whether t runs from the first limit towards the second.
        locate: the t of a point x.
    """

    t: Node
    x: Node
    stretch: Node
    end: arb
    forward: bool
    locate: Callable[[arb], arb]


def _straight(start: Node, width: Node) -> Chart:
    t = variable()
    return Chart(t, start + width * t, width, arb(1), True, lambda x: (x - constant(start)) / constant(width))


def _towards(end: Node, width: Node, forward: bool) -> Chart:
    """From end + width to a finite end."""
    t = variable()
    gap = width * exp(-t)

    def locate(x: arb) -> arb:
        return (constant(width) / (x - constant(end))).log()

    return Chart(t, end + gap, -gap if forward else gap, ABOVE_ALL, forward, locate)


def _away(start: Node, width: Node, forward: bool) -> Chart:
    """From a point to infinity, on the side and at the scale of `width`."""
    t = variable()
    gap = width * exp(t)

    def locate(x: arb) -> arb:
        return ((x - constant(start)) / constant(width)).log1p()

    return Chart(t, start - width + gap, gap if forward else -gap, ABOVE_ALL, forward, locate)


def charts(
    low: Node,
    high: Node,
    is_regular: Callable[[Node, Node], bool],
    centre: Node = ZERO,
    scale: Node = ONE,
    share: Fraction = Fraction(1, 2),
) -> list[Chart]:
    """Charts that cover the range from `low` to `high`, in that order.

    `is_regular(end, width)` says whether the function is smooth at a finite end. `centre` and `scale`
    say where the action is in an infinite range, and `share` where to cut a finite one.
    """
    first, second = constant(low), constant(high)
    if is_infinite(first) and is_infinite(second):
        width = scale if second > 0 else -scale
        return [] if first == second else [_away(centre, -width, False), _away(centre, width, True)]
    if is_infinite(first) or is_infinite(second):
        forward = is_infinite(second)
        end, side = (low, second) if forward else (high, first)
        width = scale if side > 0 else -scale
        if is_regular(end, width):
            return [_away(end, width, forward)]
        found = [_towards(end, width, not forward), _away(end + width, width, forward)]
        return found if forward else found[::-1]
    width = high - low
    if width is ZERO:
        return []
    regular = is_regular(low, width), is_regular(high, width)
    if all(regular):
        return [_straight(low, width)]
    if any(regular):
        return [_towards(high, -width, True) if regular[0] else _towards(low, width, False)]
    return [_towards(low, width * share, False), _towards(high, width * (share - 1), True)]
