"""Sums over whole numbers: outward from the largest terms, until what is left is proved to be negligible.

A sum that brings no bound on what is left gets one from `remainders`. Failing that, it goes on until its latest terms
are negligible, and its digits are estimated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from itertools import accumulate
from math import inf
from operator import sub
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.analytic_terms import analytic_form
from rocsym.numeric.bounds import Slopes
from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import (
    RATIONAL,
    Node,
    Operation,
    add,
    as_node,
    leaf,
    make,
    own_breaks,
    scratch,
    substitute,
    variable,
    varying_parts,
)
from rocsym.numeric.remainders import Remainder
from rocsym.numeric.smooth_sums import smooth_sum
from rocsym.numeric.walk import Balls, Column, Columns, constant
from rocsym.symbolic.convolved import LongRoot
from rocsym.symbolic.discrete import LongSum, RoughSummand, Sum, Summand

MOST_TERMS = 270_000
_SHORTEST_SMOOTH = 512
_COST_OF_A_SMOOTH_BLOCK = 80
_HOPELESS = 2.0**-30
"""A sum that must be taken term by term is not begun if so much would be left at the limit."""
_FIRST_BLOCK = 32
_LONGEST_GAP = 4096
"""Without a bound, terms that are exactly 0 are followed so far."""
_LONGEST_RISE = 300
"""Costly terms without a bound are followed so far while they grow steeply."""
_SLACK_BITS = 12
_MOST_BITS_FOR_A_TERM = 2500
_MOST_WRITTEN_OUT = 2000

SERIES = Operation("series", is_costly=True)


def series(expr: sp.Sum | LongSum, translation: Callable[[dict], Callable[[sp.Basic], Node]]) -> Node:
    """The graph of a sum. `translation` makes a translator, given further variables."""
    if isinstance(expr, LongRoot):
        node = partial(translation({x: translation({})(at) for x, at in expr.data[1:]}), expr.data[0])
        return make(SERIES, (), partial(_remembered, lambda: constant(node()), _proved_balls(expr)))
    if isinstance(expr, LongSum):
        if expr.function is sp.Add:
            return add((node, 1) for node in map(translation({}), expr.data))
        return make(SERIES, (), lambda: expr.function(*expr.data))
    summand, (symbol, low, high) = reduce(Sum, expr.limits[:-1], expr.function), expr.limits[-1]
    if not isinstance(summand, Summand):
        first, last = ends = [*map(translation({}), (low, high))]
        if all(end.op is RATIONAL and end.data % 1 == 0 for end in ends):
            places = range(int(first.data), int(last.data) + 1)
            if 0 <= places.stop - places.start <= _MOST_WRITTEN_OUT:
                return add((translation({symbol: as_node(place)})(summand), 1) for place in places)
    if not isinstance(summand, Summand):
        raise PrecisionError("there is no bound on the remainder of this sum")
    index = variable()
    below, above, centre, *rest = map(translation({symbol: index}), summand.args[1:])
    stand_ins = {part: variable() for part in summand.args[4::2]}
    values, gains = (
        dict(zip(map(stand_ins.get, summand.args[4::2]), rest[at::2], strict=True)) for at in (0, 1)
    )
    term = translation({symbol: index, **stand_ins})(summand.args[0])
    running = {part: (values[part], gains[part]) for part in stand_ins.values() if part in term.variables}
    limits = [None if end.is_infinite else translation({})(end) for end in (low, high)]
    bounds = [
        None if given == sp.oo else node
        for given, node in zip(summand.args[1:], (below, above), strict=False)
    ]
    whole = _Series(index, term, running, bounds, centre, limits, isinstance(summand, RoughSummand))
    nodes = (term, below, above, centre, *rest, *filter(None, limits))
    parameters = tuple(frozenset().union(*(node.variables for node in nodes)) - {index, *stand_ins.values()})
    if not any(bounds) and not expr.free_symbols:
        return make(SERIES, (), partial(_remembered, whole, _proved_balls(expr)))
    return make(SERIES, parameters, _InnerSeries(whole, parameters) if parameters else whole)


@lru_cache(maxsize=256)
def _proved_balls(expr: sp.Sum) -> dict[int, arb]:
    """By precision. The total of some masses stands in every formula of their law, and in every sign asked of it."""
    return {}


def _remembered(whole: Callable[[], arb], balls: dict[int, arb]) -> arb:
    if (ball := balls.get(ctx.prec)) is None:
        ball = whole()
        balls.update({} if work.current().estimated else {ctx.prec: ball})
    return ball


@dataclass(eq=False)
class _InnerSeries:
    """A sum inside a root or an integral is taken anew for each value of their variables."""

    whole: "_Series"
    parameters: tuple[Node, ...]

    def __call__(self, *balls: arb) -> arb:
        if not all(ball.is_finite() for ball in balls):
            return NAN
        with scratch():
            fixed = partial(
                substitute, replacements=dict(zip(self.parameters, map(leaf, balls), strict=True))
            )
            running = {
                part: (fixed(value), fixed(gain)) for part, (value, gain) in self.whole.running.items()
            }
            whole = self.whole
            bounds, ends = ([node and fixed(node) for node in each] for each in (whole.bounds, whole.ends))
            return _Series(
                whole.index, fixed(whole.term), running, bounds, fixed(whole.centre), ends, whole.is_rough
            )()

    def inside(self, *values: Node) -> list[Node]:
        """What the sum is as smooth as: any one term, if all have their breaks in the same places."""
        whole = self.whole
        term = whole.plain_term
        if any(end and end.variables for end in whole.ends):
            raise PrecisionError("the integrand holds a sum whose number of terms varies")
        for part in varying_parts(term):
            breaks = own_breaks(part)
            if any(each.variables > {whole.index} for each in ([part] if breaks is None else breaks)):
                raise PrecisionError("the integrand holds a sum that is not known to be smooth")
        given = dict(zip(self.parameters, values, strict=True))
        return [substitute(term, {whole.index: (whole.ends[0] or as_node(0)) + 1, **given})]


def _finite(value: Callable[[], arb]) -> arb:
    """Masses that are differences lose their digits far out, and with more bits the whole sum would go further."""
    bits, found = ctx.prec, value()
    while found.is_nan() and (bits := 4 * bits) <= _MOST_BITS_FOR_A_TERM:
        with work.precision(bits):
            found = value()
    return found


class _Rest(NamedTuple):
    """The terms that were not added: their sum is within `most` of the `value`."""

    most: arb
    is_guess: bool = False
    value: Callable[[], arb] = arb


@dataclass(eq=False)
class _Series:
    index: Node
    term: Node
    running: dict[Node, tuple[Node, Node]]
    bounds: list[Node | None]
    """On the earlier terms and on the later ones. Where there is none, it is found from the form of the term."""
    centre: Node
    ends: list[Node | None]
    """None for an infinite one."""
    is_rough: bool
    spent: int = 0

    @cached_property
    def plain_term(self) -> Node:
        return substitute(self.term, {part: value for part, (value, _) in self.running.items()})

    def _at(self, node: Node, place: int) -> arb:
        return _finite(lambda: Balls({self.index: arb(place)})(node))

    def _block(self, places: range) -> arb:
        self._spend(len(places))
        work.current().spend(len(places))
        return _finite(partial(self._added, places))

    def _added(self, places: range) -> arb:
        columns = {self.index: Column([arb(place) for place in places])}
        walk = Columns(columns)
        for part, (value, gain) in self.running.items():
            # From the end where it is least, so that nothing cancels.
            gains = walk(gain).balls[1:]
            if gains and gains[0] < 0:
                balls = list(accumulate(reversed(gains), sub, initial=self._at(value, places[-1])))[::-1]
            else:
                balls = list(accumulate(gains, initial=self._at(value, places[0])))
            walk.values[part] = Column(balls)
        return sum(walk(self.term).balls, arb(0))

    def _long_block(self, places: range, tolerance: arb) -> arb:
        """From a few values wherever the term is smooth, in blocks whose lengths are powers of two."""
        count = places.stop - places.start
        if count < _SHORTEST_SMOOTH or self.running or not tolerance > 0:
            return self._block(places)
        first = 2 ** (count.bit_length() - 1)
        if first == count:
            self._spend(_COST_OF_A_SMOOTH_BLOCK + count.bit_length() ** 2 // 50)
            if (total := smooth_sum(*self._analytic, places, tolerance)) is not None:
                return total
            first //= 2
        return self._long_block(places[:first], tolerance) + self._long_block(places[first:], tolerance)

    @cached_property
    def _analytic(self) -> tuple[Node, Slopes]:
        return analytic_form(self.term), Slopes(self.index)

    def _spend(self, terms: int) -> None:
        self.spent += terms
        if self.spent > MOST_TERMS:
            raise PrecisionError(f"the sum needs more than {MOST_TERMS:,} terms, which is the limit")

    def _rest(self, terms: Remainder, end: float, place: int, latest: arb) -> _Rest:
        """What the terms beyond a place may add, after a block of them that came to `latest`."""
        if place == end:
            return _Rest(arb(0))
        bound, distance, is_endless = self.bounds[terms.side > 0], abs(place - terms.origin), abs(end) == inf
        if is_endless and not self.running and (error := terms.error_of_integral(distance)).is_finite():
            return _Rest(error, value=partial(terms.by_integral, distance))
        most = terms.most(distance) if bound is None else abs(self._at(bound, place))
        if is_guess := bound is None and is_endless and not terms.has_bound:
            most = abs(latest) * (NAN if latest.is_zero() and distance < _LONGEST_GAP else 1)
        elif is_guess := self.is_rough:
            most += abs(latest)
        return _Rest(
            most.upper() if most.is_finite() else arb("inf"), is_guess
        )  # there may be a bound further out

    def _tolerance(self, total: arb, places: range) -> arb:
        """Where the terms rise steeply, the total so far says little of the size of the sum."""
        ends = (abs(self._at(self.term, end)).lower() for end in (places[0], places[-1]) if not self.running)
        return max([abs(total).upper(), *ends]) / 2**ctx.prec

    def __call__(self) -> arb:
        self.spent = 0
        wholes = [None if end is None else constant(end).unique_fmpz() for end in self.ends]
        if wholes.count(None) > self.ends.count(None):
            return NAN
        low, high = (
            side * inf if end is None else int(end) for side, end in zip((-1, 1), wholes, strict=True)
        )
        if high < low:
            return arb(0) if high == low - 1 else NAN
        first = last = int(min(max(int(constant(self.centre).mid().floor().mid().unique_fmpz()), low), high))
        above = self.bounds[1]
        if (
            self.running
            and above
            and last + MOST_TERMS < high
            and self._at(above, last + MOST_TERMS) > _HOPELESS
        ):
            self._spend(MOST_TERMS + 1)
        rest_below, rest_above = (
            partial(self._rest, Remainder(self.plain_term, self.index, first, side), end)
            for side, end in ((-1, low), (1, high))
        )
        total, before, after = (
            self._block(range(first, last + 1)),
            rest_below(first, NAN),
            rest_above(last, NAN),
        )
        while total.is_finite():
            size = arb(1) if total.is_zero() else abs(total).upper()  # every term may be 0
            if (error := before.most + after.most) <= max(size / 2 ** (ctx.prec - _SLACK_BITS), total.rad()):
                if (before.is_guess or after.is_guess) and (error > 0 or not self.is_rough):
                    work.current().estimate("the remainder of this sum has no bound")
                return total + before.value() + after.value() + arb(0, error.upper())
            block = max(_FIRST_BLOCK, 2 ** ((last - first) // 6).bit_length())
            if is_downward := before.most > after.most:
                places = range(int(max(first - block, low)), first)
            else:
                places = range(last + 1, int(min(last + block, high)) + 1)
            total += (latest := self._long_block(places, self._tolerance(total, places)))
            is_rising = last - first > _LONGEST_RISE and abs(latest) > 1000 * size
            if (
                is_rising
                and self.bounds[1] is None
                and any(part.op.is_costly for part in varying_parts(self.term))
            ):
                raise PrecisionError("the terms of this sum go on growing, so it may diverge")
            if is_downward:
                first, before = places[0], rest_below(places[0], latest)
            else:
                last, after = places[-1], rest_above(places[-1], latest)
        return NAN
