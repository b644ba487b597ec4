"""Independent markers as Fourier coefficients of their log ratios, and measures estimated from the product."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log10, pi

import numpy as np
import sympy as sp
from flint import arb, ctx
from numpy.polynomial import legendre

from rocsym.algebra.variables import X
from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.charts import Chart, charts
from rocsym.numeric.digits import GUARD_BITS
from rocsym.numeric.graph import Node, substitute, variable
from rocsym.numeric.spectrum import NOISE, Floats, Spectrum, Waves, half_period, waves_of
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import tabulate
from rocsym.rules.joint.enumeration import Cell, ball_of, cells_of_counts, cells_of_points
from rocsym.rules.joint.sources import Formulas, Source

_BITS = 192
_LAST_TRY_BITS = 200
_NEGLIGIBLE = 1e-17
_MOST_PANELS = 3000
_MOST_NODES = 4_000_000
_COUNTS = (2**12, 2**14, 2**16, 2**18)
_MOST_COEFFICIENTS = 2**20  # over all the markers that need nodes
_WIDEST_PHASE = 24  # that 32 nodes follow, from the middle of a panel to its end
_NODES, _WEIGHTS = legendre.leggauss(32)
_DEGREE = 24
_SAMPLES = legendre.leggauss(_DEGREE)[0]
_TO_SERIES = np.linalg.inv(legendre.legvander(_SAMPLES, _DEGREE - 1))


@dataclass(frozen=True)
class _Panel:
    """The level and the weight √(f₀f₁) on part of a stretch, as Legendre series."""

    level: Floats
    weight: Floats

    def nodes(self, frequency: float) -> tuple[Floats, Floats]:
        slope = np.abs(legendre.legval(_NODES, legendre.legder(self.level))).max()
        parts = max(ceil(frequency * slope / _WIDEST_PHASE), 2)
        if parts * len(_NODES) > _MOST_NODES:
            raise PrecisionError("the likelihood ratio of a marker changes too fast to be followed")
        points = ((2 * np.arange(parts)[:, None] + 1 + _NODES) / parts - 1).ravel()
        weights = legendre.legval(points, self.weight) * np.tile(_WEIGHTS, parts) / parts
        return legendre.legval(points, self.level), weights


def _panels_on(formulas: Formulas, chart: Chart, x: Node) -> Iterator[_Panel]:
    """Panels are halved until both series have died away and the nodes see all the mass of both laws."""

    def pulled(exprs: tuple[sp.Expr, ...]) -> list[Node]:
        return [substitute(Translation({X: x})(expr), {x: chart.x}) for expr in exprs]

    (level,), densities = pulled((formulas.level,)), pulled(formulas.densities)
    tails = pulled(formulas.above if chart.forward else formulas.below)

    def at(node: Node, points: list[arb]) -> Floats:
        return np.array([float(ball) for ball in tabulate(node, chart.t, points)])

    def beyond(t: float) -> list[arb]:
        return [tabulate(tail, chart.t, [arb(t)])[0] for tail in tails]

    waiting = [(0.0, np.inf)]
    for _ in range(_MOST_PANELS):
        if not waiting:
            return
        low, high = waiting.pop()
        after = beyond(high) if high < np.inf else [arb(0)] * 2
        masses = np.array([abs(float(a - b)) for a, b in zip(beyond(low), after, strict=True)])
        if masses.prod() < _NEGLIGIBLE**2:
            continue
        if high == np.inf:
            waiting += [(2 * low + 1, high), (low, 2 * low + 1)]
            continue
        middle, half = (low + high) / 2, (high - low) / 2
        points = [arb(middle) + arb(half) * sample for sample in _SAMPLES]
        sides = np.array([np.abs(at(density * chart.stretch, points)) * half for density in densities])
        panel = _Panel(_TO_SERIES @ at(level, points), _TO_SERIES @ np.sqrt(sides.prod(axis=0)))
        tolerance = 1e-14 + _NEGLIGIBLE / np.sqrt(masses.prod())
        if all(np.abs(2 * sides @ _TO_SERIES[0] - masses) <= 100 * tolerance * masses) and all(
            np.abs(series[-3:]).max() <= tolerance * np.abs(series).max()
            for series in (panel.level, panel.weight)
        ):
            yield panel
        else:
            waiting += [(middle, high), (low, middle)]
    raise PrecisionError(
        f"the law of a marker's ratio needs more than {_MOST_PANELS:,} panels, which is the limit"
    )


class _Marker:
    def __init__(self, cells: list[Cell], stretches: tuple[Formulas, ...] = ()) -> None:
        x = variable()
        self.panels = [
            panel
            for each in stretches
            for chart in charts(Translation()(each.low), Translation()(each.high), lambda *_: False)
            for panel in _panels_on(each, chart, x)
        ]
        points = [(float((b / a).log()), float((a * b).sqrt())) for a, b in cells if a * b > _NEGLIGIBLE**2]
        self.levels, self.weights = np.array(points).reshape(-1, 2).T
        ends = [*self.levels, *(end for each in self.panels for end in legendre.legval([-1, 1], each.level))]
        self.ends = min(ends, default=0.0), max(ends, default=0.0)
        self.spacing = np.ptp(self.levels) / (len(points) - 1) if len(points) > 1 else np.inf

    def waves(self, step: float, count: int) -> Waves:
        nodes = [(self.levels, self.weights), *(panel.nodes(step * count) for panel in self.panels)]
        levels, weights = map(np.concatenate, zip(*nodes, strict=True))
        return waves_of(levels, weights, step, count)


class _Squares:
    """A generalized chi-squared Λ, from its terms, its shift and its mass under the controls."""

    spacing = np.inf

    def __init__(self, terms: tuple[tuple[sp.Expr, ...], ...], shift: sp.Expr, mass: sp.Expr) -> None:
        self.terms = [[float(ball_of(each)) for each in term] for term in terms]
        self.shift, self.mass = float(ball_of(shift)), float(ball_of(mass))
        self.ends = -self._reach(-1), self._reach(1)

    def _cumulant(self, s: np.ndarray) -> np.ndarray:
        parts = (v * s * s / (1 - 2 * w * s) - df * np.log(1 - 2 * w * s) for w, df, v in self.terms)
        return self.shift * s + sum(parts) / 2

    def _reach(self, side: int) -> float:
        """By Chernoff's bound."""
        tilts = np.geomspace(1e-3, 1e9, 400)
        for w, _, _ in self.terms:
            tilts = tilts[2 * w * (0.5 + side * tilts) < 1]
        growth = self._cumulant(0.5 + side * tilts) - self._cumulant(np.array([0.5]))
        return float(np.min((growth - np.log(_NEGLIGIBLE)) / tilts))

    def waves(self, step: float, count: int) -> Waves:
        return self.mass * np.exp(self._cumulant(0.5 - 1j * step * np.arange(count)))


@lru_cache(maxsize=4)
def _parts(source: Source) -> list[_Marker | _Squares]:
    with work.precision(_BITS):
        listed = {each: _Marker(cells_of_points(each[0]), each[1]) for each in set(source.markers)}
        counted = {each: _Marker(cells_of_counts(each)) for each in set(source.counts)}
        squares = [_Squares(*each) for each in source.squares]
    return [*(listed[each] for each in source.markers), *(counted[each] for each in source.counts), *squares]


@lru_cache(maxsize=len(_COUNTS))
def _spectra(source: Source, count: int) -> tuple[list[Spectrum], float]:
    """With all the coefficients, half and a quarter; and how large they may grow again further out."""
    parts = _parts(source)
    low, high = (sum(part.ends[side] for part in parts) for side in (0, 1))
    high = max(high, low + 1e-6)
    step = pi / half_period(low, high)
    waves, envelope, is_resolved = np.ones(count, complex), np.ones(count), True
    for part in dict.fromkeys(parts):
        own = part.waves(step, count) ** parts.count(part)
        waves *= own
        # The coefficients of a lattice come back with a period of 2π over its spacing.
        if step * count * part.spacing > 16 * pi:
            envelope *= np.abs(own)
        else:
            is_resolved = False
    revival = 0.0 if is_resolved else float(envelope[count // 2 :].max())
    return [Spectrum(waves[: count // share], low, high) for share in (1, 2, 4)], revival


@lru_cache(maxsize=256)
def _measured(source: Source, count: int, name: str, arguments: tuple[float, ...]) -> tuple[float, float]:
    spectra, revival = _spectra(source, count)
    (value, doubt), (coarser, _), (coarsest, _) = (getattr(each, name)(*arguments) for each in spectra)
    if name not in ("false_alarms", "misses"):  # the other measures damp high frequencies once more
        revival *= doubt / NOISE / spectra[1].frequencies[-1]
    return value, doubt + revival + max(4 * abs(value - coarser), abs(coarser - coarsest))


def estimated(source: Source, name: str, *arguments: sp.Expr) -> arb:
    """A measure of `Spectrum`, with as many coefficients as the working precision calls for."""
    work.current().estimate("the law of the ratio of these markers is a numerical convolution")
    numbers = tuple(float(ball_of(each)) for each in arguments)
    distinct = len({*source.markers, *source.counts})
    for count in _COUNTS:
        value, error = _measured(source, count, name, numbers)
        if not np.isfinite(value + error):
            raise PrecisionError("the law of the ratio of these markers is out of the range of a float")
        if (
            error < abs(value) * 2.0 ** (GUARD_BITS - 4 - ctx.prec)
            or 4 * count * distinct > _MOST_COEFFICIENTS
        ):
            break
    if ctx.prec > _LAST_TRY_BITS:
        digits = max(int(log10(max(abs(value) / error, 1))) - 1, 0)
        raise PrecisionError(
            "the law of the ratio of these markers is a numerical convolution, "
            + (
                f"which gives about {digits} digits here, and fewer where terms cancel; ask for fewer"
                if digits
                else "which gives no digit here"
            )
        )
    return arb(value, error)
