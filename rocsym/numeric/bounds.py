"""Back ends that bound a function of one variable: on a real interval, and on a complex box."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from flint import acb, arb

from rocsym.numeric.elementary import NOT_ANALYTIC, exp, log, real_power, select, softplus
from rocsym.numeric.graph import (
    ONE,
    PRODUCT,
    SUM,
    ZERO,
    Node,
    Operation,
    add,
    expanded,
    factors,
    multiply,
    own_breaks,
    terms,
)
from rocsym.numeric.interval import WHOLE_LINE, Interval, span
from rocsym.numeric.roots import ROOT
from rocsym.numeric.walk import Balls, Walk

# The terms of an exponent can be huge and cancel. One that is wider than this is bounded by its slope.
WIDE_EXPONENT = 3
MOST_EXPANDED = 4  # terms; the slope of a chain of softplus calls would double in length with each
NARROW = 1  # the radius of a box below which a slope may do better than plain arithmetic


class Slopes:
    """Derivatives in one variable, or None where the table has none.

    A derivative says nothing of continuity: that of atan(tan x) is 1. So whoever integrates one, or applies the
    mean value theorem, must also show that none of the function's `breaks` is zero on the way.
    """

    def __init__(self, variable: Node, tidy: Callable[[Node], Node] = lambda node: node) -> None:
        self.variable, self.tidy = variable, tidy
        self.done: dict[Node, Node | None] = {variable: ONE}
        self._breaks: dict[Node, Sequence[Node] | None] = {}

    def breaks(self, node: Node) -> Sequence[Node] | None:
        """What is zero wherever some part of the node is not smooth in the variable; None if that is not known."""
        if self.variable not in node.variables:
            return ()
        if node not in self._breaks:
            groups = [*map(self.breaks, node.args), own_breaks(node)]
            found = (each for group in groups for each in group or () if self.variable in each.variables)
            self._breaks[node] = None if None in groups else tuple(dict.fromkeys(found))
        return self._breaks[node]

    def is_unbroken(self, node: Node, sign: Callable[[Node], int]) -> bool:
        """Whether the node is continuous on a range, where `sign` is 0 for whatever may vanish on it."""
        breaks = self.breaks(node)
        return breaks is not None and all(map(sign, breaks))

    def __call__(self, node: Node) -> Node | None:
        if self.variable not in node.variables:
            return ZERO
        if node not in self.done:
            self.done[node] = self._derive(node)
        return self.done[node]

    def _derive(self, node: Node) -> Node | None:
        inner = [slope for slope in map(self, node.args) if slope is not None]
        if len(inner) < len(node.args):
            return None
        if node.op is SUM:
            return add(zip(inner, (weight for _, weight in terms(node)[1]), strict=True))
        if node.op is PRODUCT:
            parts = zip(factors(node)[1], inner, strict=True)
            return add(
                (multiply([(node, 1), (part, -1), (d, 1)]), n) for (part, n), d in parts if d is not ZERO
            )
        if node.op.slope is None or any(self.variable in arg.variables for arg in node.args[:-1]):
            return None
        outer = node.op.slope(*node.args)
        slope = (outer if node.op.box else self.tidy(outer)) * inner[-1]
        return slope if node.op is softplus and len(inner[-1].args) > MOST_EXPANDED else expanded(slope)


@cache
def limits_of(ends: tuple[float, float]) -> Interval:
    return Interval(arb(ends[0]), arb(ends[1]))


def call_range(op: Operation, args: list[Interval]) -> Interval:
    """Bounds on a function from bounds on its arguments."""
    if op is ROOT:
        return args[0].hull(args[1])
    if op is select:
        return args[1] if args[0].low == 1 else args[2] if args[0].high == 0 else args[1].hull(args[2])
    function, image = op.ball, limits_of(op.image)
    if op is real_power and args[0].low < 0:  # the exponent may be odd
        image = WHOLE_LINE
    if function is None:
        return image
    fixed = [arg.ball() for arg in args[:-1]]
    if op.trend:
        return (abs(args[-1]) if op.is_even else args[-1]).through(
            lambda x: function(*fixed, x), op.trend, limits_of(op.domain), image
        )
    if op.is_costly or not all(arg.is_finite() for arg in args):
        return image
    return Interval.around(function(*fixed, args[-1].ball())).meet(image)


class Ranges(Walk[Interval]):
    """Bounds for the variable between two points. Other variables are fixed at balls."""

    def __init__(self, slopes: Slopes, low: arb, high: arb, fixed: Mapping[Node, arb] | None = None) -> None:
        fixed = fixed or {}
        self.slopes, self.whole = slopes, Interval(low, high)
        super().__init__(
            {slopes.variable: self.whole} | {key: Interval.around(x) for key, x in fixed.items()}
        )
        self.middle = ((low + high) / 2).mid()
        self.at_low, self.at_middle, self.at_high = (
            Balls({slopes.variable: point, **fixed}) for point in (low, self.middle, high)
        )
        self.sharpened: set[Node] = set()

    lift = staticmethod(Interval.around)

    def power(self, value: Interval, exponent: int) -> Interval:
        return value**exponent

    def apply(self, node: Node) -> Interval:
        args = [self(arg) for arg in node.args]
        if node.op is exp and node.args[0].op is SUM and not args[0].high - args[0].low < WIDE_EXPONENT:
            args = [self.sharpen(node.args[0])]
        self.values[node] = call_range(node.op, args)
        return self.sharpen(node) if node.op.is_costly and node.op.slope else self.values[node]

    def sign(self, node: Node) -> int:
        """1 or -1 if the node is shown to keep that sign, else 0."""
        return self(node).sign() or self.sharpen(node).sign()

    def is_continuous(self, node: Node) -> bool:
        return self.slopes.is_unbroken(node, self.sign)

    def sharpen(self, node: Node) -> Interval:
        """Better bounds: the values at the ends if it is monotone, else the mean value theorem."""
        plain = self(node)
        if node in self.sharpened or not self.whole.is_finite():
            return plain
        self.sharpened.add(node)
        slope = self.slopes(node)
        if slope is None:
            return plain
        steepness = self(slope)
        if not (steepness.is_finite() and self.is_continuous(node)):
            return plain
        if not steepness.low < 0 < steepness.high:
            better = span(self.at_low(node), self.at_high(node))
        else:
            better = span(self.at_middle(node)) + steepness * (self.whole - span(self.middle))
        self.values[node] = plain.meet(better)
        return self.values[node]


class Boxes(Walk[acb]):
    """Bounds on a complex box around a real centre. They are finite only where all is analytic."""

    def __init__(self, slopes: Slopes, centre: Balls, offset: acb) -> None:
        super().__init__({slopes.variable: centre(slopes.variable) + offset})
        self.slopes, self.centre, self.offset = slopes, centre, offset

    lift = staticmethod(acb)

    def apply(self, node: Node) -> acb:
        if node.op.box is None:
            return self.by_slope(node)
        args = [self(arg) for arg in node.args]
        if not all(arg.is_finite() for arg in args):
            return NOT_ANALYTIC
        if node.op is exp and not args[0].real.rad() < WIDE_EXPONENT:
            return self.sharpen(node.args[0]).exp()
        return node.op.box(self.off_zero(node.args[0])) if node.op is log else node.op.box(*args)

    def sharpen(self, node: Node) -> acb:
        """A better box for a sum whose terms cancel."""
        plain = self(node)
        other = self.by_slope(node) if node.op is SUM and plain.is_finite() else NOT_ANALYTIC
        if not other.is_finite():
            return plain
        return acb(plain.real.intersection(other.real), plain.imag.intersection(other.imag))

    def off_zero(self, node: Node) -> acb:
        """Next to a double zero, such as that of 1 - sin² x, only the slope keeps a narrow box away from it."""
        is_narrow = self.offset.rad() < NARROW
        return self.sharpen(node) if is_narrow and self(node).contains(0) else self(node)

    def by_slope(self, node: Node) -> acb:
        """A function that is continuous on the axis, and has an analytic derivative, is analytic too."""
        slope, breaks = self.slopes(node), own_breaks(node)
        if slope is None or breaks is None or not all(self(arg).is_finite() for arg in node.args):
            return NOT_ANALYTIC
        steepness = NOT_ANALYTIC if any(self.off_zero(each).contains(0) for each in breaks) else self(slope)
        return self.centre(node) + self.offset * steepness if steepness.is_finite() else NOT_ANALYTIC
