"""The turning points of the ratio of two sums of positive terms, at a cost that is linear in their number.

The log of a sum has for its slope the mean of its terms' log slopes, each weighed by its term. Its curvature is the
mean of theirs plus the variance of those slopes. Taken relative to the largest term, these have close bounds on a wide
cell, where plain interval arithmetic on the quotient has none.
"""

from collections.abc import Sequence
from operator import mul

import sympy as sp
from flint import arb

from rocsym.numeric.bounds import Ranges, Slopes
from rocsym.numeric.charts import Chart
from rocsym.numeric.elementary import exp, softplus
from rocsym.numeric.graph import Node, add, factors, multiply, summands, variable
from rocsym.numeric.isolation import Isolation
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Balls, ball_sign

_Term = tuple[Node, Node, Node, sp.Expr]  # the logarithm of a term, its slope and its curvature; its formula


class _Softplus(sp.Function):
    graph = softplus


class MixtureTurns(Isolation):
    """For the slope of ln(Σ exp(b)/Σ exp(a)), given all the a and all the b."""

    stride, far_out = 0.2, arb(32)

    def __init__(self, slope: sp.Expr, symbol: sp.Symbol, sides: Sequence[Sequence[sp.Expr]]) -> None:
        self.symbol, self.graph = symbol, Translation({symbol: (x := variable())})
        super().__init__(self.graph(slope), x)
        self.slopes = Slopes(x)
        self.sides = [[*map(self._term, side)] for side in sides]

    def _term(self, log: sp.Expr) -> _Term:
        """Squares and exponents are multiplied out, to cancel between terms; the slopes of ln(1 + eᶻ) must not."""
        log = log.xreplace({sp.log(1 + e, evaluate=False): _Softplus(*e.args) for e in log.atoms(sp.exp)})
        terms, ln = sp.Add.make_args(log), sp.log(self.symbol)
        plain = {ln, *log.atoms(sp.exp)}
        node = self.graph(sp.Add(*(sp.expand(t) if t.atoms(sp.Function) <= plain else t for t in terms)))
        slope = self.slopes(node) or self.graph(log.diff(self.symbol))
        return node, slope, self.slopes(slope) or self.graph(log.diff(self.symbol, 2)), log

    def _suited_to(self, chart: Chart) -> Node:
        """With each side's leading term taken out, so that what it shares with the rest cancels exactly."""
        far, means = Balls({self.x: Balls({chart.t: self.far_out})(chart.x)}), []
        leaders = [max(side, key=lambda term: far(term[0]).mid()) for side in self.sides]
        for side, leader in zip(self.sides, leaders, strict=True):
            pairs = [(exp(_collected(term[0] - leader[0])), self._gap(term, leaders[0])) for term in side]
            means.append(add((w * gap, 1) for w, gap in pairs) / add((w, 1) for w, _ in pairs))
        return means[1] - means[0]

    def _gap(self, term: _Term, other: _Term) -> Node:
        """The difference of two slopes, over one denominator if tails are powers."""
        gap = (term[3] - other[3]).as_independent(self.symbol, as_Add=True)[1]
        is_fraction = gap.has(sp.log) and (gap := gap.diff(self.symbol)).is_rational_function(self.symbol)
        return self.graph(sp.cancel(gap)) if is_fraction else term[1] - other[1]

    def _end_signs(self, chart: Chart, function: Node, ranges: Ranges) -> tuple[int, int]:
        cell = (low := ranges.at_low(chart.x)).union(high := ranges.at_high(chart.x))
        middle, whole, reach = Balls({self.x: cell.mid()}), Balls({self.x: cell}), arb(0, cell.rad())
        parts = (part for side in self.sides for term in side for part in term[:2])
        if not all(self.slopes.is_unbroken(part, lambda each: ball_sign(whole(each))) for part in parts):
            return 0, 0
        first, second = (_bounds(side, middle, whole, reach) for side in self.sides)
        at_middle, slope, curvature = map(arb.__sub__, second, first)
        if (sign := ball_sign(slope) or ball_sign(at_middle + curvature * reach)) or not ball_sign(curvature):
            return sign, sign
        return ball_sign(Balls({self.x: low})(self.function)), ball_sign(Balls({self.x: high})(self.function))


def _collected(node: Node) -> Node:
    """With a·g - b·g as (a - b)·g, whose sign is plain however fast g grows."""
    weights: dict[Node, Node] = {}
    for term in summands(node):
        shape = multiply(factor for factor in factors(term)[1] if factor[0].variables)
        weights[shape] = term / shape + weights.get(shape, 0)
    return add((shape * weight, 1) for shape, weight in weights.items())


def _bounds(side: list[_Term], middle: Balls, whole: Balls, reach: arb) -> tuple[arb, arb, arb]:
    """The slope of the log of one sum in the middle of a cell, and its slope and curvature all over it."""
    log, slope, curvature, _ = max(side, key=lambda term: middle(term[0]).mid())
    heights = [middle(term[0]) - middle(log) for term in side]
    gaps = [middle(term[1]) - middle(slope) for term in side]
    bends = [whole(term[2] - curvature) for term in side]
    centre = _mean([height.exp() for height in heights], gaps)
    # The mean value theorem, for the slopes and then for the heights.
    gaps = [gap + bend * reach for gap, bend in zip(gaps, bends, strict=True)]
    heights = [height + gap * reach for height, gap in zip(heights, gaps, strict=True)]
    weights = [height.lower().exp().union(height.upper().exp()) for height in heights]
    gaps, centre = [gap - centre.mid() for gap in gaps], centre + middle(slope)
    drift = _mean(weights, gaps)
    spread = _mean(weights, [bend + gap * gap for bend, gap in zip(bends, gaps, strict=True)])
    return centre, centre + whole(curvature) * reach + drift, whole(curvature) + spread - drift * drift


def _mean(weights: list[arb], values: list[arb]) -> arb:
    return sum(map(mul, weights, values)) / sum(weights)
