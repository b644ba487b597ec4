"""A ROC curve as polynomial arcs, one for each cell of the law of the log likelihood ratio."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, groupby
from math import factorial
from typing import Any

from flint import arb, arb_poly

from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric.convolution.dyadic import Cell, Density, start_of, width_of
from rocsym.numeric.convolution.legendre import norm, solve

_WIDEST = -1  # as a depth; exp(x/2) is a short series on such a cell
_STRAIGHT = 64  # times the mass whose place does not matter


@dataclass(frozen=True)
class Arc:
    """As u runs from 0 to 1, the level rises from `low` to `high`."""

    low: arb
    high: arb
    alarms: arb_poly
    """The controls' mass above the level."""
    misses: arb_poly
    """The cases' mass up to it."""


def _parts(density: Density, mass: arb) -> Iterator[tuple[arb, arb, list[arb_poly]]]:
    """The ends of each arc, and each law's mass from its start."""
    grid, growth = density.grid, arb_poly([1 / arb(factorial(k)) for k in range(density.grid.size + 4)])

    def masses(cell: Cell) -> list[arb_poly]:
        grid.spend(10)
        own, start, width = grid.basis.polynomial(density.on(cell)) * mass, start_of(cell), width_of(cell)
        return [
            (own * growth(arb_poly([0, tilt * width])) * (tilt * start).exp()).integral()
            for tilt in (-0.5, 0.5)
        ]

    def is_straight(cell: Cell) -> bool:
        return norm(density.on(cell)) <= _STRAIGHT * grid.least(cell[0])

    # The polynomials around an atom swing below 0. Together they are the straight line of a tie.
    for straight, group in groupby(density.leaves(_WIDEST), is_straight):
        for run in _neighbours(group) if straight else ([cell] for cell in group):
            totals = [sum(each, arb_poly()) for each in zip(*map(masses, run), strict=True)]
            lines = [arb_poly([0, total(1)]) for total in totals]
            yield start_of(run[0]), start_of(run[-1]) + width_of(run[-1]), lines if straight else totals


def _neighbours(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Runs of cells that are hardly wider together than the narrowest of them."""
    runs: list[list[Cell]] = []
    for cell in cells:
        if runs and start_of(cell) + width_of(cell) - start_of(runs[-1][0]) < 8 * width_of(
            max(*runs[-1], cell)
        ):
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs


class Arcs:
    """The measures of `Spectrum`, each as a ball whose radius is what the tolerance allows for.

    `mass` is that of the measure of which `density` is the shape.
    """

    def __init__(self, density: Density, mass: arb) -> None:
        self.grid, self.doubt = density.grid, mass * density.grid.least(0)
        parts = list(_parts(density, mass))
        above = list(accumulate(masses[0](1).mid() for _, _, masses in reversed(parts)))[::-1]
        below = accumulate((masses[1](1).mid() for _, _, masses in parts), initial=arb(0))
        self.arcs = [
            Arc(low, high, alarms - masses[0], misses + masses[1])
            for (low, high, masses), alarms, misses in zip(parts, above, below, strict=False)
        ]

    def _doubted(self, value: arb, times: arb | int = 1) -> arb:
        return arb(value.mid(), (self.doubt * times).upper())

    def _first(self, rising: Callable[[Arc], arb_poly], value: arb) -> tuple[int, arb]:
        """The arc and the u at which a function of the rates reaches the value, or the nearest end."""
        place = bisect_left(self.arcs, True, hi=len(self.arcs) - 1, key=lambda arc: rising(arc)(1) > value)
        return place, solve(rising(self.arcs[place]), value, self.grid.working_bits // 2)

    def _rates(self, level: arb) -> tuple[arb, arb]:
        arc = self.arcs[bisect_left(self.arcs, True, hi=len(self.arcs) - 1, key=lambda arc: arc.high > level)]
        u = ((level - arc.low) / (arc.high - arc.low)).max(0).min(1)
        return arc.alarms(u), arc.misses(u)

    def error_rate(self, group: Group, level: arb) -> arb:
        """Within a straight arc the mass may lie anywhere, and elsewhere it is out of place by less than a cell."""
        near = [arc for arc in self.arcs if abs(2 * level - arc.low - arc.high) < 2 * (arc.high - arc.low)]
        rates = [(arc.alarms, arc.misses)[group] for arc in near]
        loose = sum((abs(rate(1) - rate(0)) for rate in rates if rate.degree() == 1), arb(0))
        finest = min([arb(1), *(arc.high - arc.low for arc in near)])
        tilt = (level / 2 if group is CASES else -level / 2).exp()
        return self._doubted(self._rates(level)[group], tilt / finest) + arb(0, loose.upper())

    def level_with(self, group: Group, rate: arb) -> arb:
        def level(mass: arb) -> arb:
            sign = 1 if group is CASES else -1
            place, u = self._first(lambda arc: sign * (arc.alarms, arc.misses)[group], sign * mass)
            return self.arcs[place].low + u * (self.arcs[place].high - self.arcs[place].low)

        # At an atom the rate is in doubt but the level is not.
        near = level(rate).mid()
        slack = min(self.error_rate(group, near).rad(), (self.doubt * self.grid.least(0) ** -0.5).upper())
        return level(rate - slack).union(level(rate + slack)) + arb(0, 64 * self.grid.least(0))

    def density(self, level: arb) -> arb:
        """The controls'."""
        near = [arc for arc in self.arcs if not (level < arc.low or level > arc.high)]
        if not near or any(arc.alarms.degree() == 1 for arc in near):
            return arb(0, 1)
        width = min(arc.high - arc.low for arc in near)
        slopes = (
            -arc.alarms.derivative()((level - arc.low) / (arc.high - arc.low)) / (arc.high - arc.low)
            for arc in near
        )
        return reduce(arb.union, slopes) + arb(
            0, (self.error_rate(CONTROLS, level).rad() * self.grid.size / width).upper()
        )

    def gain(self, level: arb) -> arb:
        alarms, misses = self._rates(level)
        return self._doubted(1 - misses - level.exp() * alarms, (level / 2).exp())

    def tpr(self, q: arb) -> arb:
        place, u = self._first(lambda arc: -arc.alarms, -q)
        return self._doubted(1 - self.arcs[place].misses(u), q.rsqrt())  # the slope there is below 1/q

    def meet_antidiagonal(self) -> arb:
        place, u = self._first(lambda arc: arc.misses - arc.alarms, arb(0))
        arc = self.arcs[place]
        return self._doubted(arc.alarms(u).min(arc.misses(u)), 1 + (-abs(arc.low) / 2).exp())

    def _over_alarms(self, of_misses: Callable[[arb_poly], arb_poly], place: int, start: arb) -> arb:
        """An integral over the false positive rate, from 0 to a point of an arc."""
        self.grid.spend(8 * (len(self.arcs) - place))
        first, *rest = (
            (of_misses(arc.misses) * arc.alarms.derivative()).integral() for arc in self.arcs[place:]
        )
        return first(start) - sum(each(1) for each in (first, *rest))

    def area_until(self, q: arb) -> arb:
        return self._doubted(
            q - self._over_alarms(lambda misses: misses, *self._first(lambda arc: -arc.alarms, -q))
        )

    def shortfall(self, function: Callable[..., Any], against: Group, scale: arb, is_polynomial: bool) -> arb:
        """As for a `Spectrum`. The function takes two lists of balls or, if it `is_polynomial`, two polynomials."""

        def slope(arc: Arc) -> arb_poly:
            return (arc.misses if against is CASES else -arc.alarms).derivative()

        def weighted(arc: Arc, points: list[arb]) -> Iterator[arb]:
            alarms, misses, density = (
                each.evaluate(points, "iter") for each in (arc.alarms, arc.misses, slope(arc))
            )
            # Above a level the controls have at most exp(-level) of the cases' mass, whatever the noise says.
            most, least = (-arc.low).exp().mid(), self.doubt.mid() ** 2
            tprs = [min(max((1 - miss).mid(), least), 1 - least) for miss in misses]
            fprs = [
                max(min(fpr.mid(), (most * tpr).mid(), 1 - least), least)
                for fpr, tpr in zip(alarms, tprs, strict=True)
            ]
            return map(arb.__mul__, density, function(fprs, tprs))

        if is_polynomial:
            self.grid.spend(8 * len(self.arcs))
            parts = ((function(arc.alarms, 1 - arc.misses) * slope(arc)).integral()(1) for arc in self.arcs)
            return self._doubted(sum(parts), scale)
        return self._doubted(sum(self._integral(weighted, arc) for arc in self.arcs), scale)

    def mean(self, function: Callable[[list[arb]], Iterable[arb]]) -> arb:
        """The controls' mean of a function of the level, which takes a list and grows no faster than exp(x/2)."""

        def weighted(arc: Arc, points: list[arb]) -> Iterator[arb]:
            values = function([arc.low + u * (arc.high - arc.low) for u in points])
            return map(arb.__mul__, (-arc.alarms).derivative().evaluate(points, "iter"), values)

        return self._doubted(sum(self._integral(weighted, arc) for arc in self.arcs))

    def _integral(self, function: Callable[[Arc, list[arb]], Iterator[arb]], arc: Arc) -> arb:
        nodes = self.grid.basis.gauss[0]
        total, waiting = arb(0), [(arb(0), arb(1))]
        while waiting:
            self.grid.spend(30)
            start, width = waiting.pop()
            values = list(function(arc, [start + width * node for node in nodes]))
            size, series = norm(found := self.grid.basis.through(values)), norm(found, self.grid.size - 3)
            # Gauss's rule has twice the degree of the series.
            if width * min(series, series**2 / size * 100 if size else 0) <= self.grid.least(0) * max(
                width * size, 1
            ):
                total += width * found[0, 0]
            else:
                waiting += [(start, width / 2), (start + width / 2, width / 2)]
        return total
