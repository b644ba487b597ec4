"""Independent markers as Fourier coefficients of their log ratios, and measures estimated from the product.

The coefficients of a sum are the products of those of its terms. All is in floats, and the error is estimated by
repeating a measure with a half and a quarter of the coefficients.
"""

from functools import lru_cache
from math import ceil, pi

import numpy as np
import sympy as sp
from flint import arb
from numpy.polynomial import legendre

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.convolution.legendre import basis
from rocsym.numeric.convolution.spectrum import NOISE, Floats, Spectrum, Waves, half_period, waves_of
from rocsym.paths.integrand import FPR, RATES, TPR, Integrand, in_ring
from rocsym.paths.log_ratio.enumeration import Cell, cells_of_counts, cells_of_points
from rocsym.paths.log_ratio.panels import Panel, panels_of
from rocsym.paths.log_ratio.sources import ERROR_RATES, Formulas, Query, Source
from rocsym.summation.balls import ball

_BITS = 192
_NEGLIGIBLE = 1e-17
_MOST_NODES = 4_000_000
_COUNTS = (2**12, 2**14, 2**16, 2**18)
_MOST_COEFFICIENTS = 2**20  # over all the markers that need nodes
_WIDEST_PHASE = 24  # that 32 nodes follow, from the middle of a panel to its end
_NODES, _WEIGHTS = legendre.leggauss(32)
_DEGREE = 24
_ROUNDS_IN_THE_NOISE = 30  # a power of the coefficients multiplies their rounding


class _Panel:
    """A panel in floats, on [-1, 1]."""

    def __init__(self, panel: Panel) -> None:
        scales = np.sqrt(2 * np.arange(_DEGREE) + 1)
        self.level, self.weight = (
            np.array(each.entries(), float) * scales for each in (panel.level, panel.weight / 2)
        )

    def nodes(self, frequency: float) -> tuple[Floats, Floats]:
        slope = np.abs(legendre.legval(_NODES, legendre.legder(self.level))).max()
        parts = max(ceil(frequency * slope / _WIDEST_PHASE), 2)
        if parts * len(_NODES) > _MOST_NODES:
            raise PrecisionError("the likelihood ratio of a marker changes too fast to be followed")
        points = ((2 * np.arange(parts)[:, None] + 1 + _NODES) / parts - 1).ravel()
        weights = legendre.legval(points, self.weight) * np.tile(_WEIGHTS, parts) / parts
        return legendre.legval(points, self.level), weights


class _Marker:
    def __init__(self, cells: list[Cell], stretches: tuple[Formulas, ...] = ()) -> None:
        self.panels = list(map(_Panel, panels_of(stretches, basis(_DEGREE), arb(_NEGLIGIBLE))))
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
        self.terms = [[float(ball(each)) for each in term] for term in terms]
        self.shift, self.mass = float(ball(shift)), float(ball(mass))
        self.ends = -self._reach(-1), self._reach(1)

    def _cumulant(self, s: np.ndarray) -> np.ndarray:
        parts = (v * s * s / (1 - 2 * w * s) - df * np.log(1 - 2 * w * s) for w, df, v in self.terms)
        return self.shift * s + sum(parts) / 2

    def _reach(self, side: int) -> float:
        """How far to one side the mass is not negligible, by Chernoff's bound."""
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
        counted = {each: _Marker(cells_of_counts(each, _BITS // 2)) for each in set(source.counts)}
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


def _float(number: sp.Expr) -> float:
    return float(ball(number))


def _of_integrand(short: Integrand) -> tuple:
    def function(fpr: Floats, tpr: Floats) -> Floats:
        return in_ring(short.formula, {FPR: fpr, TPR: tpr}, _float)

    if short.drift is None or not short.formula.is_rational_function(*RATES):
        raise PrecisionError("this integrand is not taken in floats")
    return function, short.against, _float(short.sensitivity)


@lru_cache(maxsize=256)
def _measured(source: Source, count: int, query: Query, given: tuple) -> tuple[float, float]:
    arguments = _of_integrand(*given) if query is Query.SHORTFALL else [_float(each) for each in given]
    spectra, revival = _spectra(source, count)
    (value, doubt), (coarser, _), (coarsest, _) = (query.ask(each, *arguments) for each in spectra)
    if query not in ERROR_RATES:  # the other measures damp high frequencies once more
        revival *= doubt / NOISE / spectra[1].frequencies[-1]
    doubt *= max(1, (len(source.markers) + len(source.counts)) / _ROUNDS_IN_THE_NOISE)
    return value, doubt + revival + max(4 * abs(value - coarser), abs(coarser - coarsest))


def in_floats(source: Source, bits: int, query: Query, *arguments: sp.Expr) -> arb:
    """A measure of `Spectrum`, with as many coefficients as so many bits call for."""
    distinct = len({*source.markers, *source.counts})
    for count in _COUNTS:
        value, error = _measured(source, count, query, arguments)
        if not np.isfinite(value + error):
            raise PrecisionError("the law of the ratio of these markers is out of the range of a float")
        if error < abs(value) * 2.0**-bits or 4 * count * distinct > _MOST_COEFFICIENTS:
            break
    return arb(value, error)
