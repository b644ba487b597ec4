"""Points at which a symbol is large or small, and the value still tells right code from wrong.

With a shape of 200 and all else moderate, a ROC curve is 1 to the last digit, and code that returns 1 would pass.
So each symbol in turn, and then all together, are taken through a range of sizes. At each size one other
coordinate is moved, by bracketing and bisection, until the value is in the middle of those that ordinary points
have. Where it cannot get there, as with the low peak of a wide density, it goes as near as it can.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import sympy as sp

from rocsym.errors import RocsymError
from rocsym.verification.domain import Domain
from rocsym.verification.oracle import Oracle, Point

_LARGE = (20, 45, 100, 300, 1000, 5000, 30_000)
_SMALL = (0.02,)
_IF_COSTLY = (60, 600)
_LARGEST_WHOLE = 10_000  # code may loop over a count
_LARGEST_ORDINARY = 100  # n! and n^n are still doubles
_FARTHEST = 1e7  # a coordinate is moved no further from 1 than by this factor
_PROBABILITIES = (0.3, 0.03, 0.97, 1e-3, 0.999, 1e-6, 0.999999)
_MOST_STEPS = 32  # along one coordinate
_MOST_MOVED = 3  # coordinates that are tried at one size
_MOST_EXACT = 16  # values for one symbol's search that the oracle supplies, where floating point has none
_MOST_LOAD = 0.5  # the points themselves need the rest of the oracle's work


class SizeSearch:
    """Values are in floating point where the formula allows it: they only guide the choice of points."""

    def __init__(self, domain: Domain, oracle: Oracle, pool: Sequence[Point]) -> None:
        self.domain, self.oracle = domain, oracle
        self._exact_left = _MOST_EXACT
        self._gauge: Callable[[Point], float] | None = None
        # SciPy's hypergeometric functions are not to be trusted with large parameters, and mpmath's may not end.
        if oracle.result.form == "closed" and not oracle.result.expr.has(sp.hyper, sp.meijerg):
            with suppress(RocsymError):
                self._gauge = domain.gauge(oracle.result.expr)
        tried = [(self._value(point), point) for point in pool[: 40 if self._gauge else 6]]
        values = sorted({value for value, _ in tried if math.isfinite(value)}) or [0.0]
        low, high = values[len(values) // 10], values[-1 - len(values) // 10]
        self.low, self.high = low + (high - low) / 5, high - (high - low) / 5
        # A value far beyond the usual ones, as a quantile may be, is plainly not held at a bound.
        self._unbounded = 2 * max(1, abs(low), abs(high))
        self.start = min(tried, key=lambda each: self._remoteness(each[0]))[1]

    def points(self, largest: float, generator: random.Random) -> Iterator[tuple[Point, float, bool]]:
        """Each with its size, and whether it is ordinary: moderate, with an informative value."""
        axes, used = self.domain.axes, {symbol.name for symbol in self.oracle.result.free_symbols}
        sized = [name for name, axis in axes.items() if name in used and not axis.is_probability]
        for group in [*([name] for name in sized), *[sized] * (len(sized) > 1)]:
            is_whole = any(axes[name].is_whole for name in group)
            top = min(largest, _LARGEST_WHOLE) if is_whole else largest
            for sizes in (_LARGE, () if is_whole else _SMALL) if self._gauge else (_IF_COSTLY,):
                movable = sorted(used - set(group)) or group[1:]
                generator.shuffle(movable)
                drawn = [size * generator.uniform(0.9, 1) for size in sizes if size <= top]
                self._exact_left = _MOST_EXACT
                yield from self._follow(group, movable, drawn)

    def _follow(
        self, group: list[str], movable: list[str], sizes: list[float]
    ) -> Iterator[tuple[Point, float, bool]]:
        """The point found at one size is the start for the next."""
        point = self.start
        for size in sizes:
            growth = size / (max(abs(point[name]) for name in group) or 1)
            found = []
            for each, value in self._candidates(self._scaled(point, group, growth), movable, growth):
                is_informative = self._side(value) == 0
                is_ordinary = is_informative and size > 1 and self.domain.is_moderate(each, _LARGEST_ORDINARY)
                found.append((not is_ordinary, self._remoteness(value), each))
                if is_ordinary or (is_informative and not 1 < size <= _LARGEST_ORDINARY):
                    break
            is_extreme, _, best = min(found, key=lambda each: each[:2])
            if self._allows(best):
                yield (point := best), size, not is_extreme

    def _candidates(self, start: Point, movable: list[str], growth: float) -> Iterator[tuple[Point, float]]:
        yield start, (value := self._value(start))
        for name in movable[:_MOST_MOVED]:
            yield self._along(start, value, name, growth)
            movable.append(movable.pop(0))  # so the one that serves comes first at the next size
        # Ends of a support, for one, may have to move together.
        together = self._scaled(start, [n for n in movable if not self.domain.axes[n].is_probability], growth)
        if together != start:
            yield together, self._value(together)

    def _scaled(self, point: Point, names: list[str], factor: float) -> Point:
        return {**point, **{name: self._times(name, point[name], factor) for name in names}}

    def _times(self, name: str, value: float, factor: float) -> float:
        """A large argument is made whole, since a mass is 0 between whole numbers."""
        product = self._short(name, value * factor, 5)
        return product if self.domain.axes[name].is_parameter or abs(product) < 10 else round(product)

    def _short(self, name: str, value: float, digits: int) -> float:
        return round(value) if self.domain.axes[name].is_whole else float(f"{value:.{digits}g}")

    def _along(self, start: Point, value: float, name: str, growth: float) -> tuple[Point, float]:
        """The best point on one line: look outwards, bisect where the value passes the range, or climb a peak."""
        tried = {start[name]: value}
        outwards = (each for each in self._outwards(name, start[name], growth) if each not in tried)
        for _ in range(_MOST_STEPS):
            best, line = min(tried, key=lambda x: self._remoteness(tried[x])), sorted(tried)
            if self._side(tried[best]) == 0:
                break
            gaps = [(x, y) for x, y in pairwise(line) if self._side(tried[x]) * self._side(tried[y]) < 0]
            if gaps or (step := next(outwards, None)) is None:
                beside = [gap for gap in pairwise(line) if best in gap and tried[gap[0]] != tried[gap[1]]]
                if not gaps and len(beside) < 2:
                    break
                step = self._middle(
                    name, *(gaps[0] if gaps else max(beside, key=lambda gap: gap[1] - gap[0]))
                )
                if step in tried:
                    break
            tried[step] = self._value({**start, name: step})
        best = min(tried, key=lambda x: self._remoteness(tried[x]))
        return {**start, name: best}, tried[best]

    def _outwards(self, name: str, start: float, growth: float) -> Iterator[float]:
        axis = self.domain.axes[name]
        if axis.is_probability:
            yield from _PROBABILITIES
        # What keeps the value in place is mostly a power of the size.
        factors = [
            growth,
            1 / growth,
            4,
            1 / 4,
            *[-1, -growth] * (len(axis.signs) - 1),
            20,
            0.05,
            400,
            0.0025,
        ]
        for value in (self._times(name, start or 1, factor) for factor in factors):
            if 1 / _FARTHEST < abs(value) < _FARTHEST:
                yield value

    def _middle(self, name: str, low: float, high: float) -> float:
        """With few digits, and whole if it can be."""
        middle = math.copysign(math.sqrt(low * high), low) if low * high > 0 else (low + high) / 2
        if high - low > 1 and low < round(middle) < high:
            return round(middle)
        short = (self._short(name, middle, digits) for digits in range(3, 9))
        return next((each for each in short if abs(each - middle) < (high - low) / 8), low)

    def _allows(self, point: Point) -> bool:
        counts = (abs(point[name]) for name, axis in self.domain.axes.items() if axis.is_whole)
        return max(counts, default=0) <= _LARGEST_WHOLE and self.domain.allows(point)

    def _value(self, point: Point) -> float:
        if not self._allows(point):
            return math.nan
        value = float(self._gauge(point)) if self._gauge else math.nan
        if math.isnan(value) and self._exact_left > 0 and self.oracle.load < _MOST_LOAD:
            self._exact_left -= 1
            return math.nan if (rough := self.oracle.value(point, 4)) is None else rough
        return value

    def _side(self, value: float) -> float:
        """0 for an informative value, -1 below those, 1 above them, and NaN for no value."""
        if math.isnan(value):
            return math.nan
        return 0 if self._unbounded < abs(value) < _FARTHEST**2 else (value > self.high) - (value < self.low)

    def _remoteness(self, value: float) -> tuple[float, float]:
        """The second entry tells apart values that are all but 0."""
        if math.isnan(value):
            return math.inf, 0
        return (max(self.low - value, value - self.high), -abs(value)) if self._side(value) else (0, 0)
