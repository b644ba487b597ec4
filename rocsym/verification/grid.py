"""The seeded points at which an implementation is tried.

No coordinate has more than 13 digits, so that the points survive programs that write 15.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, pairwise
from typing import Any, NamedTuple

import sympy as sp

from rocsym.codegen.origin import twins_of
from rocsym.symbolic.conditions import Condition
from rocsym.verification.cases import DOUBLE, EXTREME_SIZES, LARGE_SIZES
from rocsym.verification.domain import MODERATE, Axis, Boundary, Domain
from rocsym.verification.oracle import Oracle, Point
from rocsym.verification.sizes import SizeSearch

_INTERIOR = 24
_POOL = 300
_MOST_TRIES = 3000
_MOST_IN_A_REGION = 100
_MOST_IF_COSTLY = 6
_SIDES_OF_A_BOUNDARY = 3
_LADDER = sorted({side * 2.0 ** (n / 2) for n in range(-24, 25) for side in (1, -1)} | {0.0, 0.9, 0.99})
_LONG_LADDER = sorted({side * 2.0**n for n in range(-200, 200) for side in (1, -1)} | {*_LADDER})


class Site(NamedTuple):
    point: Point
    region: str
    is_ordinary: bool


class Reach(NamedTuple):
    """How far the extremes go."""

    offsets: tuple[float, ...]  # from a boundary, or from an equal parameter
    parameters: tuple[float, ...]
    arguments: tuple[float, ...]
    probabilities: tuple[float, ...]
    size: float  # the largest at which an informative value is sought


_IN_DOUBLE = Reach(
    (1e-3, 1e-5, 1e-8, 1e-11),
    (1e-6, 1e-4, 0.01, 12, 35, 200, 1e4, 1e6),
    (1e-12, 1e-8, 1e-4, 8, 15, 35, 100, 600, 1e4, 1e8, 1e12),
    (1e-200, 1e-50, 1e-17, 1e-12, 1e-8, 1e-4, 0.9999, 0.99999999, 0.999999999999),
    math.inf,
)
_IN_SINGLE = Reach(
    (1e-2, 1e-3, 1e-5),
    (1e-3, 0.02, 12, 50, 1e3),
    (1e-6, 1e-3, 6, 10, 40, 1e3, 1e6),
    (1e-20, 1e-9, 1e-6, 1e-3, 0.999, 0.99999),
    1e3,
)


class Grid:
    """The interior, every branch, both sides of each boundary, nearly equal parameters, far tails, and all sizes."""

    def __init__(self, oracle: Oracle, seed: int) -> None:
        self.oracle, self.result, self.precision = oracle, oracle.result, oracle.precision
        self.domain = Domain(self.result)
        self.reach = _IN_DOUBLE if self.precision == DOUBLE else _IN_SINGLE
        self.generator = random.Random(seed)
        self.pool = list(islice(filter(self.domain.allows, self._draws()), _POOL))

    def sites(self) -> Iterator[Site]:
        """Ordinary points first. A formula that needs a root, an integral or a 3F2 gets fewer."""
        regions: dict[tuple[bool, str], list[Site]] = {}
        seen = set()
        found = (self._interior(), self._near_boundaries(), self._nearly_equal(), self._tails())
        for site in (site for sites in found for site in sites) if self.pool else ():
            point = self._stored(site.point)
            if (key := tuple(point.values())) not in seen and self.domain.allows(point):
                seen.add(key)
                regions.setdefault((not site.is_ordinary, site.region), []).append(site._replace(point=point))
        most = _MOST_IF_COSTLY if self.oracle.is_costly else _MOST_IN_A_REGION
        chosen = [
            group[index]
            for _, group in sorted(regions.items(), key=lambda item: item[0][0])
            for index in sorted(self.generator.sample(range(len(group)), min(most, len(group))))
        ]
        yield from (site for site in chosen if site.is_ordinary)
        rest = [*(site for site in chosen if not site.is_ordinary), *(self._sizes() if self.pool else ())]
        yield from sorted(rest, key=lambda site: not site.is_ordinary)

    def towards(self, conditions: Sequence[Condition]) -> Iterator[Point]:
        """Points that may meet the conditions: each coordinate in turn goes between the zeros that it can reach."""
        gauges = [(self.domain.gauge(each.expr), each.signs) for each in conditions]

        def met(point: Point) -> int:
            return sum(sp.sign(float(gauge(point))) in signs for gauge, signs in gauges)

        for point in sorted(self.pool[:40], key=met, reverse=True)[:4]:
            for name in [*self.domain.axes] * 2 if met(point) < len(gauges) else ():
                zeros = sorted({0.0} | {_root(gauge, point, name, _LONG_LADDER) or 0 for gauge, _ in gauges})
                middles = [(x + y) / 2 for x, y in pairwise([2 * zeros[0] - 2, *zeros, 2 * zeros[-1] + 2])]
                point = max(point, *(self._stored({**point, name: x}) for x in middles + zeros), key=met)
            yield point

    def _stored(self, point: Point) -> Point:
        return {
            name: round(point[name])
            if axis.is_whole
            else self.precision.rounded(float(f"{point[name]:.13g}"))
            for name, axis in self.domain.axes.items()
        }

    def _draws(self) -> Iterator[Point]:
        for attempt in range(_MOST_TRIES):
            # A narrow or distant domain is met by the later, wider draws.
            style, spread = (0, 1, 0, 2)[attempt % 4], 10 ** max(0, (attempt - 1000) / 500)
            yield {name: axis.draw(self.generator, style, spread) for name, axis in self.domain.axes.items()}

    def _interior(self) -> Iterator[Site]:
        met: Counter[tuple[float, ...]] = Counter()
        for index, point in enumerate(self.pool):
            met[branch := self.domain.branch(point)] += 1
            if self._is_clear_of_boundaries(point) and (index < _INTERIOR or met[branch] <= 2):
                yield Site(point, "interior" if index < _INTERIOR else "each branch", True)
        for whole in (1.0, 2.0):
            point = {name: 0.5 if axis.is_probability else whole for name, axis in self.domain.axes.items()}
            yield Site(point, "interior", True)
        for name, axis in self.domain.axes.items():
            for special in (0.5,) if axis.is_probability else (1.0, 0.0) if len(axis.signs) == 2 else (1.0,):
                yield Site({**self.pool[0], name: special}, "interior", True)

    def _is_clear_of_boundaries(self, point: Point) -> bool:
        """Within a rounding error of a boundary, and not on it, sound code may take either side."""
        point = self._stored(point)
        return all(
            not abs(each.gauge(point)) < 100 * self.precision.epsilon or each.passes_through(point)
            for each in self.domain.boundaries
        )

    def _near_boundaries(self) -> Iterator[Site]:
        on_one: list[Point] = []
        for boundary in self.domain.boundaries:
            for point, name in self._crossings(boundary, self.pool[1::2][:30] or self.pool):
                if boundary.passes_through(self._stored(point)):
                    on_one.append(point)
                    yield Site(
                        point,
                        "edge of the domain" if boundary.is_edge else "on a boundary",
                        not boundary.is_edge,
                    )
                root, is_whole = point[name], self.domain.axes[name].is_whole
                for offset in (1,) if is_whole else self.reach.offsets[:-1:2]:
                    if boundary.is_edge and boundary.gap.is_Symbol:
                        break  # the tails go there
                    for step in (offset, -offset):
                        moved = root + step * (1 if is_whole else abs(root) or 1)
                        yield Site({**point, name: moved}, "beside a boundary", False)
        corners = [point for point in on_one if self.domain.allows(point)]
        for boundary in self.domain.boundaries:
            for point, _ in self._crossings(boundary, corners[:20]):
                if boundary.passes_through(self._stored(point)) and self._is_clear_of_boundaries(point):
                    yield Site(point, "on two boundaries", False)

    def _crossings(self, boundary: Boundary, starts: list[Point]) -> Iterator[tuple[Point, str]]:
        """Points of the boundary that border on different branches, and the coordinate that was moved."""
        names = sorted({symbol.name for symbol in boundary.gap.free_symbols})
        met = set()
        for index, start in enumerate(starts):
            name = names[index % len(names)]
            if (root := _root(boundary.gauge, start, name, _LADDER)) is None:
                continue
            point, step = {**start, name: root}, 1e-6 * (abs(root) or 1)
            sides = ({**point, name: root + each} for each in (0, step, -step))
            if (branch := self.domain.branch({**point, name: root + step})) not in met and any(
                map(self.domain.allows, sides)
            ):
                met.add(branch)
                yield point, name
                if len(met) == _SIDES_OF_A_BOUNDARY:
                    return

    def _nearly_equal(self) -> Iterator[Site]:
        axes = self.domain.axes
        twins = {
            symbol.name: self.domain.gauge(twin)
            for symbol, twin in twins_of(self.result).items()
            if {symbol, *twin.free_symbols} <= self.result.symbols
        }
        groups = [twins, *({name: twin} for name, twin in twins.items() if len(twins) > 1)] if twins else []
        if not twins:
            alike = (pair for pair in combinations(axes, 2) if axes[pair[0]][1:] == axes[pair[1]][1:])
            groups = [{second: lambda point, first=first: point[first]} for first, second in islice(alike, 6)]
            # Different families meet at a shape of 1, as a gamma law meets an exponential one.
            ones = {name: lambda _: 1.0 for name, axis in axes.items() if axis.is_parameter}
            groups += [{name: one} for name, one in ones.items()] + [ones] * (len(ones) > 1)
        for group in groups:
            for start in self.pool[:2] if group is twins else self.pool[:1]:
                equal = {**start, **{name: float(twin(start)) for name, twin in group.items()}}
                if self._is_clear_of_boundaries(equal):
                    yield Site(
                        equal,
                        "equal parameters",
                        not any(equal[name] == 1 for name in group if axes[name].is_probability),
                    )
                for index, offset in enumerate(self.reach.offsets):
                    moved = {
                        name: equal[name] + (-1) ** (index + n) * (n + 1) * offset * (abs(equal[name]) or 1)
                        for n, name in enumerate(group)
                    }
                    yield Site({**equal, **moved}, "nearly equal", False)
                    if len(group) > 1:
                        name = list(group)[index % len(group)]
                        yield Site({**equal, name: moved[name]}, "nearly equal", False)

    def _tails(self) -> Iterator[Site]:
        axes = self.domain.axes
        for name, axis in axes.items():
            for value in self._extremes(axis):
                starts = ({**start, name: value} for start in self.pool[:20])
                for point in islice(filter(self.domain.allows, starts), 1 if axis.is_parameter else 3):
                    yield Site(point, "far tails", False)
        scalable = [name for name, axis in axes.items() if not axis.is_probability]
        for factor in self.reach.parameters[1::2]:
            start = self.pool[0]
            yield Site({**start, **{name: start[name] * factor for name in scalable}}, "far tails", False)

    def _sizes(self) -> Iterator[Site]:
        search = SizeSearch(self.domain, self.oracle, self.pool)
        for point, size, is_ordinary in search.points(self.reach.size, self.generator):
            if self._is_clear_of_boundaries(point) and self.domain.allows(stored := self._stored(point)):
                yield Site(stored, LARGE_SIZES if 1 < size <= MODERATE else EXTREME_SIZES, is_ordinary)

    def _extremes(self, axis: Axis) -> list[float]:
        if axis.is_probability:
            return list(self.reach.probabilities)
        if axis.is_whole:
            return [side * size for size in (30, 200, 2000) for side in axis.signs]
        sizes = self.reach.parameters if axis.is_parameter else self.reach.arguments
        return [side * size for size in sizes for side in axis.signs]


def _root(gauge: Callable[..., Any], start: Point, name: str, ladder: list[float]) -> float | None:
    """The zero of a gauge along one coordinate that is nearest to the start, to 13 digits."""
    import numpy as np

    values = np.array(ladder)
    for _ in range(9):
        signs = np.sign(gauge({**start, name: values})) * np.ones_like(values)
        changes = np.flatnonzero((signs[:-1] * signs[1:] < 0) | (signs[:-1] == 0))
        if not len(changes):
            return None
        index = changes[np.argmin(abs(values[changes] - start[name]))]
        if signs[index] == 0 or values[index + 1] - values[index] < 1e-15 * abs(values[index]):
            break
        values = np.linspace(values[index], values[index + 1], 65)
    return float(f"{values[index]:.13g}")
