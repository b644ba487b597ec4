"""The best threshold and the likelihood-ratio test, where a density is a convolution or a mean over a prior.

Interval arithmetic then seldom finds the turns of the ratio, so it is read at points. The line is halved until no cell
holds much of either law, the outermost hold next to nothing, and the masses in each cell are in a ratio that lies
between those at its ends. The first points are the laws' landmarks, so that a narrow component is not passed over. That
is evidence and no proof, so every value is `Sampled`, and its digits are marked as estimated.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise
from math import inf

import sympy as sp
from flint import arb

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, note
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.monotone import slope_of
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import Piece, segments
from rocsym.groups import CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.integrand import RATES, TPR, Integrand
from rocsym.paths.threshold import ThresholdPath
from rocsym.paths.traced import integral_until, rate_at
from rocsym.ratios.stretches import Stretch, known_course, log_of_ratio
from rocsym.special import Probability
from rocsym.special.quadratic_form import GeneralizedChiSquaredDensity
from rocsym.summation.balls import ball
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import Root, Sampled, Solution

_DIGITS, _SLACK = 12, 1e-6
_HEAVIEST_CELL, _LIGHTEST_CELL = 1 / 16, 1e-40
_FLOOR = safe.hold_awkward(sp.Rational(1, 10**60))  # added to a tail, so that a far one needs no digits
_FLAT = 1e-10  # readings of the ratio that are this near show no trend
_NEAREST = 24  # to an end of a finite range, as a logarithm
_SHORTEST_STEP, _MOST_POINTS = 2.0**-6, 250
_MASSES = (sp.Rational(1, 10**6), sp.Rational(1, 20), sp.S.Half)
_SLOPE = dummy("s", "of a tangent")
_POINT = dummy("c", "where two densities cross")


def needs_sampling(controls: Continuous, cases: Continuous) -> bool:
    """Whether these laws have numbers for parameters, and a density is past interval arithmetic.

    It is if the point stands under an integral sign; or in a distribution function that a convolution has left, whose
    terms cancel far out; or in a function that has no slope.
    """
    laws = controls, cases
    if any(law.free_symbols for law in laws) or known_course(*laws):
        return False
    return any(_is_past_intervals(piece.density, law) for law in laws for piece in law.pieces())


def _is_past_intervals(density: sp.Expr, law: Continuous) -> bool:
    inner = [each.function for each in density.atoms(sp.Integral, sp.Sum)]
    inner += density.atoms(GeneralizedChiSquaredDensity)
    tails = [each for each in density.atoms(Probability) if X in each.free_symbols]
    return any(X in each.free_symbols for each in inner) or bool(tails and law.is_averaged)


def _number(expr: sp.Expr) -> sp.Expr:
    return numeric.evaluate(expr, _DIGITS).number


def _reach(end: sp.Expr, outermost: sp.Expr) -> sp.Expr:
    """How far the trend at the outermost reading is taken to hold: nearly up to the end, if that is finite."""
    return safe.hold_awkward(outermost if end.is_infinite else end + (outermost - end) / 10**15)


def _within(radius: sp.Expr) -> arb:
    return arb(0, ball(radius).upper())


@lru_cache(maxsize=16)
def _ratios(
    marks: tuple[sp.Expr, ...], low: sp.Expr, high: sp.Expr, controls: Piece, cases: Piece
) -> list[tuple[sp.Expr, sp.Expr]]:
    """The `marks` and more points of a segment on which both laws have one piece, in order, with their ratios."""
    pieces = controls, cases

    def point(s: float) -> sp.Expr:
        """The place s runs over the whole line, and reaches each end exponentially."""
        step = sp.Rational(str(sp.exp(sp.Float(s)).n(8)))
        if low.is_infinite:
            return (step - 1 / step) / 2 if high.is_infinite else high - 1 / step
        return low + step if high.is_infinite else (low + high * step) / (1 + step)

    @cache
    def at(expr: sp.Expr, s: float) -> sp.Expr:
        return _number(safe.replace(expr, {X: safe.hold_awkward(point(s))}))

    def ratio(s: float) -> sp.Expr:
        return at(cases.density, s) / at(controls.density, s)

    def mass(piece: Piece, left: float, right: float) -> sp.Expr:
        """From the lighter tail, in which less cancels."""
        upper = at(piece.sf + _FLOOR, right if left == -inf else left) < 0.5
        first, last = (
            _number(piece.tail_at(high if s > 0 else low, upper) + _FLOOR)
            if abs(s) == inf
            else at(piece.tail(upper) + _FLOOR, s)
            for s in (left, right)
        )
        share = abs(first - last)
        return share if share > _SLACK * max(first, last) else sp.S.Zero

    def is_settled(left: float, right: float) -> bool:
        masses = [mass(piece, left, right) for piece in pieces]
        if inf in (-left, right):
            end, s = (low, right) if left == -inf else (high, left)
            return max(masses) < _LIGHTEST_CELL or (abs(s) > _NEAREST and not end.is_infinite)
        least, most = sorted((ratio(left), ratio(right)))
        fits = 0 in masses or least * (1 - 10 * _SLACK) <= masses[1] / masses[0] <= most * (1 + 10 * _SLACK)
        # Around a turn the masses never fit, so a short cell needs only to be light.
        return max(masses) < _HEAVIEST_CELL and (fits or right - left < _SHORTEST_STEP)

    gaps = (
        ([] if low.is_infinite else [x - low]) + ([] if high.is_infinite else [1 / (high - x)]) for x in marks
    )
    inside = ((x, [numeric.approximate(each) for each in own]) for x, own in zip(marks, gaps, strict=True))
    places = sorted(
        {
            0.0,
            *(
                float(sp.log(sp.prod(own)) if own else sp.asinh(x))
                for x, own in inside
                if all(each > 0 for each in own)
            ),
        }
    )
    waiting, most = list(pairwise([-inf, *places, inf])), _MOST_POINTS + len(places)
    while waiting:
        if len(places) > most:
            decline(f"{_MOST_POINTS} points do not show the shape of the likelihood ratio")
        if not is_settled(*(cell := waiting.pop())):
            left, right = cell
            cut = right * 1.5 - 1 if left == -inf else left * 1.5 + 1 if right == inf else (left + right) / 2
            places.append(cut)
            waiting += [(left, cut), (cut, right)]
    return [(point(s), ratio(s)) for s in sorted(places)]


@dataclass(frozen=True)
class _Pair:
    controls: Continuous
    cases: Continuous

    @cached_property
    def segments(self) -> list[tuple[sp.Expr, sp.Expr, list[Piece], list[tuple[sp.Expr, sp.Expr]]]]:
        found, laws = [], (self.controls, self.cases)
        points = (point for law in laws for point in law.landmarks(_MASSES))
        marks = tuple(dict.fromkeys(numeric.approximate(safe.release(each)) for each in points))
        for low, high, pieces in segments(self.controls.pieces_with_tails(), self.cases.pieces_with_tails()):
            is_shared = all(piece.density != 0 for piece in pieces)
            alone = [(low, sp.oo if pieces[0].density == 0 else sp.S.Zero)]
            found.append((low, high, pieces, _ratios(marks, low, high, *pieces) if is_shared else alone))
        return found

    def gains(
        self, slope: sp.Expr, level: sp.Expr | None = None
    ) -> Iterator[tuple[sp.Expr, sp.Expr, list[Piece]]]:
        """From left to right, the intervals on which the ratio exceeds the slope, which lies near the `level`."""
        level = _number(slope) if level is None else level
        for low, high, pieces, readings in self.segments:
            excess = safe.replace(pieces[1].density - slope * pieces[0].density, {X: _POINT})
            sides = [
                (x, 1 if ratio > level else -1) for x, ratio in readings if abs(ratio / level - 1) > _SLACK
            ]
            if not sides:
                decline("the likelihood ratio cannot be told from the slope")
            cuts = [
                Root(side * excess, _POINT, a, b)
                for (a, before), (b, side) in pairwise(sides)
                if side != before
            ]
            for left, right in list(pairwise([low, *cuts, high]))[int(sides[0][1] < 0) :: 2]:
                yield left, right, pieces

    def trends(self) -> set[int]:
        """1 if the ratio rises somewhere, and -1 if it falls."""
        steps = list(pairwise(ratio for *_, readings in self.segments for _, ratio in readings))
        return {1 if b > a else -1 for a, b in steps if max(a, b) > min(a, b) * (1 + _SLACK)}

    @cached_property
    def stretches(self) -> tuple[Stretch, ...]:
        """Those of the log ratio, as far as it was read. It turns next to each reading that is an extreme."""
        found = []
        for low, high, pieces, readings in self.segments:
            if any(piece.density == 0 for piece in pieces):
                found.append(Stretch(low, high, 0, log_of_ratio(readings[0][1]), tuple(pieces)))
                continue
            level = safe.log(pieces[1].density) - safe.log(pieces[0].density)
            steps = [
                (left, right, 1 if b > a else -1)
                for (left, a), (right, b) in pairwise(readings)
                if abs(b / a - 1) > _FLAT
            ] or decline("the likelihood ratio cannot be told from a constant")
            turns, trends = [], [steps[0][2]]
            for (left, _, before), (_, right, trend) in pairwise(steps):
                if trend != before:
                    if level.has(sp.Integral, sp.Sum):
                        decline(
                            "the likelihood ratio turns, and each of its values is an integral or a series"
                        )
                    slope = safe.replace(slope_of(level, X), {X: _POINT})
                    turns.append(Root(trend * slope, _POINT, left, right))
                    trends.append(trend)
            first, last = _reach(low, readings[0][0]), _reach(high, readings[-1][0])
            for span, trend in zip(pairwise([first, *turns, last]), trends, strict=True):
                limits = tuple(safe.replace(level, {X: end}) for end in span)
                found.append(Stretch(*span, trend, level, tuple(pieces), limits=limits))
        return tuple(found)

    def with_unread_mass(self, value: sp.Expr, size: sp.Expr = sp.S.One) -> sp.Expr:
        """A value from the `stretches`, in doubt by the mass that they leave out, times the size of its integrand."""
        masses = [
            piece.mass(*span)
            for low, high, pieces, readings in self.segments
            if all(piece.density != 0 for piece in pieces)
            for span in ((low, _reach(low, readings[0][0])), (_reach(high, readings[-1][0]), high))
            for piece in pieces
        ]
        if (unread := sp.Rational(_number(sp.Add(_FLOOR, *masses)))) > _LIGHTEST_CELL**0.5:
            decline("too much mass lies next to an end, where the likelihood ratio was not read")
        return Sampled(value + Convolved("share of the unread tails", _within, 4 * size * unread))

    def checked(self, fpr: sp.Expr, tpr: sp.Expr, threshold: sp.Expr, slope: sp.Expr) -> OperatingPoint:
        """A crossing beyond the last reading may matter if next to nothing is gained, and the ratio is on its way."""
        level, ratios = _number(slope), [ratio for *_, readings in self.segments for _, ratio in readings]
        outermost = (ratios[:2], ratios[:-3:-1]) if ratios[1:] else ()
        is_nearing = any((outer - inner) * (level - outer) > _SLACK * level for outer, inner in outermost)
        gain = numeric.approximate(tpr - slope * fpr)
        if is_nearing and gain < _LIGHTEST_CELL**0.5 * (1 + level):
            decline("the densities may cross far out in a tail, where no point was read")
        note("the densities cross where their values at points show", threshold, sp.Symbol("threshold"))
        return OperatingPoint(*map(Sampled, (fpr, tpr, threshold)))


class SampledThresholdPath(ThresholdPath):
    @property
    def _proved(self) -> ThresholdPath:
        return ThresholdPath(self.controls, self.cases, self.upper, self.shared_map)

    def arcs(self) -> tuple[list[Stretch], bool]:
        return list(_Pair(self.controls, self.cases).stretches)[:: -1 if self.upper else 1], self.upper

    def from_arcs(self, value: sp.Expr) -> sp.Expr:
        return _Pair(self.controls, self.cases).with_unread_mass(value)

    def is_concave(self) -> bool:
        """Points can show that the ratio turns back, but not that it never does."""
        if (-1 if self.upper else 1) in _Pair(self.controls, self.cases).trends():
            return False
        decline("the likelihood ratio was not seen to turn back, but that is no proof")

    def best(self, slope: sp.Expr) -> OperatingPoint:
        if slope.free_symbols:
            return self._proved.best(slope)
        pair = _Pair(self.controls, self.cases)
        gains = list(pair.gains(slope))[:: -1 if self.upper else 1]
        ends = ((low if self.upper else high, pieces) for low, high, pieces in gains)
        peaks = [(*(piece.tail_at(end, self.upper) for piece in pieces), end) for end, pieces in ends]
        start = pair.segments[-1][1] if self.upper else pair.segments[0][0]
        fpr, tpr, threshold = max(
            [(sp.S.Zero, sp.S.Zero, start), *peaks],
            key=lambda peak: numeric.approximate(peak[1] - slope * peak[0]),
        )
        side = 1 if threshold == pair.segments[0][0] else -1
        return pair.checked(fpr, tpr, self.shared_map(threshold, side), slope)


class ProvedOrSampledPath(SampledThresholdPath):
    """For densities that hold a distribution function, as a maximum's does. Intervals fail on some of them."""

    @staticmethod
    def suits(*laws: Continuous) -> bool:
        tails = (each for law in laws for piece in law.pieces() for each in piece.density.atoms(Probability))
        return not any(law.free_symbols for law in laws) and any(X in each.free_symbols for each in tails)

    def is_concave(self) -> bool:
        proved = attempt(self._proved.is_concave)
        return super().is_concave() if proved is None else proved

    def arcs(self) -> tuple[list[Stretch], bool]:
        return attempt(self._proved.arcs) or super().arcs()

    def from_arcs(self, value: sp.Expr) -> sp.Expr:
        return value if attempt(self._proved.arcs) else super().from_arcs(value)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        return attempt(self._proved.best, slope) or super().best(slope)


class SampledRatioPath(_Pair, Path):
    """If the ratio is monotone it is the curve of a threshold. Else its integrals are traced along the levels."""

    def best(self, slope: sp.Expr) -> OperatingPoint:
        fpr, tpr = decline() if slope.free_symbols else self._rates(slope)
        return self.checked(fpr, tpr, slope, slope)

    def _rates(self, slope: sp.Expr, level: sp.Expr | None = None) -> list[sp.Expr]:
        gains = list(self.gains(slope, level))
        return [sp.Add(*(pieces[group].mass(low, high) for low, high, pieces in gains)) for group in Group]

    def _by_threshold(self) -> ThresholdPath:
        if len(trends := self.trends()) != 1:
            decline("the likelihood ratio is not monotone, and its turns could not be proved")
        note(
            "the ratio is monotone at the points that were read, so a threshold is the best test",
            sp.Function("ROC")(sp.Symbol("q")),
        )
        return ThresholdPath(self.controls, self.cases, upper=1 in trends)

    def tpr(self, q: sp.Expr) -> sp.Expr:
        if len(self.trends()) == 1 or q.free_symbols:
            return Sampled(self._by_threshold().tpr(q))
        # Between two ratios that were read, each crossing stays between the same two points.
        read = sorted(
            {ratio for *_, readings in self.segments for _, ratio in readings if 1e-300 < ratio < 1e300}
        )
        levels = [sp.Rational(a) for a, b in pairwise([*read, sp.oo]) if b > a * (1 + 10 * _SLACK)]
        place = bisect_left(
            levels, True, key=lambda level: bool(numeric.approximate(q - self._rates(level)[0]) > 0)
        )
        if not 0 < place < len(levels):
            decline("the slope of the curve there lies beyond the ratios that were read")
        low, high = levels[place - 1 : place + 1]
        fpr, tpr = self._rates(_SLOPE, (low + high) / 2)
        return Sampled(safe.replace(tpr, {_SLOPE: Solution(q - fpr, _SLOPE, low, high)}))

    def _traced(self, name: str, function: Callable[..., arb], *arguments: object) -> sp.Expr:
        value = Convolved(f"{name}, by level sets", function, self.stretches, *arguments)
        return note("the level sets of the likelihood ratio, as its values at points show them", value)

    def meet_antidiagonal(self) -> sp.Expr:
        if len(self.trends()) == 1:
            return Sampled(self._by_threshold().meet_antidiagonal())
        return self.with_unread_mass(self._traced("equal error rate", rate_at, 1, sp.S.One, CONTROLS))

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if len(self.trends()) == 1 or start.free_symbols | stop.free_symbols:
            return Sampled(self._by_threshold().area(start, stop, method))
        area = partial(self._traced, "area", integral_until, Integrand(TPR))
        return self.with_unread_mass((stop and area(stop)) - (start and area(start)))

    def integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        if len(self.trends()) == 1 or integrand.size is None or integrand.formula.free_symbols - {*RATES}:
            return Sampled(self._by_threshold().integrate(integrand, method))
        value = self._traced("integral", integral_until, integrand, sp.S.One)
        return self.with_unread_mass(value, integrand.size)
