"""Cutting a range into pieces on each of which a function keeps its sign or crosses zero once.

This is root isolation by interval bisection (Moore, Kearfott and Cloud, Introduction to Interval Analysis, 2009).
A piece is settled if the function's range on it leaves out zero, or if that of its slope does, and is cut otherwise.
An infinite piece is settled by its envelope, and a multiple zero at a simple fraction by exact arithmetic.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from flint import arb, ctx

from rocsym.numeric import work
from rocsym.numeric.bounds import Ranges
from rocsym.numeric.charts import Chart, charts
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.gauss import BOUND_COST
from rocsym.numeric.graph import ZERO, Node, as_node, expanded, substitute, variable
from rocsym.numeric.integrals import is_regular
from rocsym.numeric.roots import root
from rocsym.numeric.tails import TailForm
from rocsym.numeric.walk import Balls, as_fraction, ball_sign, constant, exact_ball
from rocsym.numeric.zeros import is_zero

UNEVEN = Fraction(4409, 9973)  # cuts fall here, and not at the round numbers where zeros like to be
HIGHEST_CONTACT = 6
FARTHEST_TAIL = 2**30
LONGEST_FRACTION_BITS = 40_000
LARGEST_SIMPLE_DENOMINATOR = 10**6
Bracket = tuple[Fraction, Fraction]
Pattern = tuple[list[Bracket], list[int]]


class Stuck(work.Unresolved):
    """Pieces around a point became tiny and still undecided."""

    def __init__(self, point: arb) -> None:
        super().__init__(
            f"the function may touch zero, or is not smooth, near {point.mid().str(8, radius=False)}"
        )
        self.point = point


def _fraction(point: arb) -> Fraction:
    if abs(point.man_exp()[1]) > LONGEST_FRACTION_BITS:
        raise work.Unresolved("a change of sign lies too far out to be written down")
    return as_fraction(point)


def _simple_fraction(near: arb) -> Fraction | None:
    """A fraction with a small denominator in the ball, if there is one."""
    if near.contains(0):
        return Fraction(0) if near.is_finite() else None
    if not 1 / LARGEST_SIMPLE_DENOMINATOR < abs(near) < 2**200:
        return None
    middle = _fraction(near.mid())
    points = (middle.limit_denominator(largest) for largest in (1, 10, 1000, LARGEST_SIMPLE_DENOMINATOR))
    return next((point for point in points if near.overlaps(exact_ball(point))), None)


def _tail_sign(function: Node, form: TailForm, start: arb) -> int:
    """The one sign from `start` on, or 0. What rises to a limit of zero is negative."""
    envelopes = Envelopes(form.slopes, start)
    sign = envelopes(function).factor.sign()
    if sign:
        return sign
    slope, limit = form.slopes(function), form.limit(function)
    if slope is None or limit is None or not is_zero(limit) or not envelopes(slope).area().is_finite():
        return 0
    return -envelopes(form.split(slope)[1]).factor.sign() if envelopes.is_continuous(function) else 0


class Isolation:
    """Finds the brackets of a function's changes of sign. A bracket of no width is an exact point."""

    stride = 1.0  # by how much a tail is put off when it cannot be settled yet

    def __init__(self, function: Node, x: Node, tidy: Callable[[Node], Node] | None = None) -> None:
        self.function, self.x, self.tidy = function, x, tidy or (lambda node: node)
        self.ends: tuple[Node, ...] = ()

    def between(self, low: Node, high: Node) -> Pattern:
        if expanded(self.function) is ZERO or (not self.function.variables and is_zero(self.function)):
            return [], [0]
        try:
            return self._smooth_pattern(low, high)
        except Stuck as stuck:
            point = _simple_fraction(stuck.point)
            if point is None or not constant(low) < exact_ball(point) < constant(high):
                raise
        (before, left), (after, right) = self.between(low, as_node(point)), self.between(as_node(point), high)
        if left[-1] == right[0]:
            return before + after, left + right[1:]
        return [*before, (point, point), *after], left + right

    def _smooth_pattern(self, low: Node, high: Node) -> Pattern:
        reach = (high - low) * UNEVEN if (constant(low) + constant(high)).is_finite() else as_node(UNEVEN)
        self.ends = low, high
        low, high = self._past_contact(low, reach), self._past_contact(high, -reach)
        changes: list[Bracket] = []
        signs: list[int] = []

        def is_plain(end: Node, width: Node) -> bool:
            return is_regular(self.function, self.x, end, width)

        for chart in charts(low, high, is_plain, as_node(UNEVEN), as_node(2 * UNEVEN), UNEVEN):
            pieces = list(self._pieces(chart))
            for start, end, first, last in (
                pieces if chart.forward else [(b, a, d, c) for a, b, c, d in pieces[::-1]]
            ):
                signs = signs or [first]
                if first != signs[-1]:  # a pole just where two pieces meet
                    raise Stuck(Balls({chart.t: start})(chart.x))
                if first != last:
                    changes.append(self._bracket(chart, start, end, last))
                    signs.append(last)
        return changes, signs

    def _past_contact(self, end: Node, reach: Node) -> Node:
        """A point a little inside an end at which the function is zero, with no zero between the two."""
        if not constant(end).is_finite() or not is_regular(self.function, self.x, end, reach):
            return end
        t = variable()
        form = TailForm(t, arb(1))
        function = form(substitute(self.function, {self.x: end + reach * t}))
        slope: Node | None = function
        order = 0
        while slope is not None and order < HIGHEST_CONTACT and is_zero(substitute(slope, {t: ZERO})):
            slope, order = form.slopes(slope), order + 1
        if order and slope is not None:
            for halvings in range(0, ctx.prec // 2, 2):
                ranges = Ranges(form.slopes, arb(0), arb((1, -halvings)))
                if ranges(slope).is_finite() and ranges(slope).sign() and ranges.is_continuous(function):
                    return end + reach / 2**halvings
        return end

    def _pieces(self, chart: Chart) -> Iterator[tuple[arb, arb, int, int]]:
        """From t = 0 on: the ends of each piece, and the signs there."""
        form = TailForm(chart.t, chart.end)
        function = form.split(self.tidy(form(substitute(self._suited_to(chart), {self.x: chart.x}))))[1]
        cuts, far = ([arb(0), chart.end], 0) if chart.end.is_finite() else self._tail(function, form)
        waiting = list(pairwise(cuts))[::-1]
        while waiting:
            low, high = waiting.pop()
            work.current().spend(BOUND_COST)
            first, last = self._end_signs(chart, function, Ranges(form.slopes, low, high))
            if first and last:
                yield low, high, first, last
            else:
                self._check_progress(chart, low, high)
                cut = (low + (high - low) * exact_ball(UNEVEN)).mid()
                waiting += [(cut, high), (low, cut)]
        if far:
            yield cuts[-1], chart.end, far, far

    def _tail(self, function: Node, form: TailForm) -> tuple[list[arb], int]:
        """Points up to one beyond which the sign stays, and that sign. Without it, all other work would be in vain."""
        cuts = [arb(0)]
        while not (cuts[-1] >= 1 and (sign := _tail_sign(function, form, cuts[-1]))):
            work.current().spend(BOUND_COST)
            if cuts[-1] > FARTHEST_TAIL:
                raise work.Unresolved("its sign next to an end could not be bounded")
            cuts.append((cuts[-1] + (cuts[-1] + 1) * self.stride).mid())
        return cuts, sign

    def _suited_to(self, chart: Chart) -> Node:
        return self.function

    def _end_signs(self, chart: Chart, function: Node, ranges: Ranges) -> tuple[int, int]:
        """The signs at both ends of a piece that has no zero or is monotone; else zeros."""
        sign, slope = ranges.sign(function), ranges.slopes(function)
        if sign or slope is None or not (ranges(slope).is_finite() and ranges.is_continuous(function)):
            return sign, sign
        return (
            (ball_sign(ranges.at_low(function)), ball_sign(ranges.at_high(function)))
            if ranges.sign(slope)
            else (0, 0)
        )

    def _check_progress(self, chart: Chart, low: arb, high: arb) -> None:
        """Stop at a piece that halving will not decide: a tiny one, or one around a multiple zero."""
        if high - low < (1 + high) * arb((1, -ctx.prec // 2)):
            raise Stuck(Balls({chart.t: low + arb(0, 2**8 * (high - low))})(chart.x))
        if high - low < 2**-8:
            near = Balls({chart.t: low.union(high)})(chart.x)
            point = _simple_fraction(near)
            if point is None or any(
                constant(end).overlaps(exact_ball(point)) for end in self.ends if constant(end).is_finite()
            ):
                return
            if is_zero(substitute(self.function, {self.x: as_node(point)})):
                raise Stuck(exact_ball(point))

    def _bracket(self, chart: Chart, start: arb, end: arb, last: int) -> Bracket:
        """Short fractions inside a piece, on either side of its one zero."""
        low, high = (Balls({chart.t: t})(chart.x) for t in (start, end))
        a, b = _fraction(low.upper()), _fraction(high.lower())
        if a >= b:
            raise work.Unresolved("a change of sign lies too close to an end")
        zero = constant(root(self.function * last, self.x, as_node(a), as_node(b)))
        exact = _simple_fraction(zero)
        if (
            exact is not None
            and a <= exact <= b
            and is_zero(substitute(self.function, {self.x: as_node(exact)}))
        ):
            return exact, exact
        size = min(b - a, max(abs(a), abs(b)))
        unit = Fraction(2) ** (size.numerator.bit_length() - size.denominator.bit_length())
        ends = []
        for outer, inwards, sign in ((a, ceil, -last), (b, floor, last)):
            points = (inwards(outer / step) * step for step in (unit / 4**k for k in range(ctx.prec // 2)))
            ends.append(
                next((point for point in points if a <= point <= b and self._sign_at(point) == sign), None)
            )
        if ends[0] is None or ends[1] is None:
            raise work.Unresolved("a change of sign could not be bracketed")
        return ends[0], ends[1]

    def _sign_at(self, point: Fraction) -> int:
        return ball_sign(Balls({self.x: exact_ball(point)})(self.function))
