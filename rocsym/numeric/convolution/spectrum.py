"""The law of a log likelihood ratio Λ from its Fourier coefficients, in floats and with estimated errors.

The coefficients are those of the measure g that √(f₀f₁) gives Λ; they multiply over independent markers.
With G = g * exp(-|x|/2), the controls' rate above x is exp(-x/2)(G/2 + G'), the cases' rate up to x is
exp(x/2)(G/2 - G'), and g = G/4 - G''. G is found from the kernel made periodic. That changes nothing if half
the period spans Λ, and otherwise less than exp(|x| - half the period) in a rate.
"""

from collections.abc import Callable
from functools import cached_property
from math import exp, pi

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, rfft
from scipy.optimize import brentq

from rocsym.errors import PrecisionError
from rocsym.groups import CASES, CONTROLS, Group

Floats = NDArray[np.float64]
Waves = NDArray[np.complex128]
Estimate = tuple[float, float]
"""A value, and what its error may be for other reasons than too few coefficients."""

NOISE = 3e-14
_NEGLIGIBLE = 1e-23
_FARTHEST_LEVEL = 32.0
_TAYLOR_TERMS = 17  # (π/4)^17/17! is below a float's rounding


def half_period(low: float, high: float) -> float:
    """For a Λ that lies between these levels."""
    return min(1.5 * (high - low), 2 * _FARTHEST_LEVEL)


def waves_of(levels: Floats, weights: Floats, step: float, count: int) -> Waves:
    """Σ weight exp(-ik step level) for k below `count`: Taylor's series around the points of a grid."""
    size = 4 * count
    places = levels * (step * size / (2 * pi))
    nearest = np.rint(places)
    cells, offsets = nearest.astype(np.int64) % size, places - nearest
    total, factor = np.zeros(count, complex), np.ones(count, complex)
    angles = -2j * pi / size * np.arange(count)
    for power in range(1, _TAYLOR_TERMS + 1):
        total += factor * rfft(np.bincount(cells, weights, size))[:count]
        factor *= angles / power
        weights = weights * offsets
    return total


class Spectrum:
    """Λ between `low` and `high`, seen through a smooth filter that ends with the last coefficient."""

    def __init__(self, waves: Waves, low: float, high: float) -> None:
        reach, orders = half_period(low, high), np.arange(len(waves))
        self.waves, self.period, self.frequencies = waves, 2 * reach, orders * (pi / reach)
        margin = (high - low) / 10
        self.low, self.high = max(low - margin, -_FARTHEST_LEVEL), min(high + margin, _FARTHEST_LEVEL)
        if not self.low < self.high:
            raise PrecisionError("the likelihood ratio of these markers is too far from 1 to be computed")
        kernel = np.where(orders % 2, 1 + exp(-reach / 2), -np.expm1(-reach / 2)) / (
            0.25 + self.frequencies**2
        )
        # The coefficient of each order but 0 stands for its conjugate too.
        self.smoothed = waves * kernel * np.exp(-36 * (orders / len(waves)) ** 10) / reach
        self.smoothed[0] /= 2
        self.of_alarms = self.smoothed * (0.5 + 1j * self.frequencies)
        self.of_misses = self.smoothed * (0.5 - 1j * self.frequencies)
        self.of_density = self.smoothed * (0.25 + self.frequencies**2)
        # Of a sum of many terms, few coefficients matter.
        self.kept = np.flatnonzero(np.abs(self.of_density) > _NEGLIGIBLE * np.abs(self.of_density[0]))

    def _at(self, coefficients: Waves, level: float) -> float:
        return float(np.sum(coefficients[self.kept] * np.exp(1j * level * self.frequencies[self.kept])).real)

    def _on_grid(self, coefficients: Waves) -> Floats:
        """Over one period, from level 0."""
        size = 4 * len(coefficients)
        return (irfft(coefficients, size) * size + coefficients[0].real) / 2

    @cached_property
    def _window(self) -> tuple[Floats, NDArray[np.int64]]:
        """The levels of the grid at which G is right, and their places in a period."""
        size = 4 * len(self.waves)
        spacing = self.period / size
        steps = np.arange(round(self.low / spacing), round(self.high / spacing))
        return steps.astype(float) * spacing, steps % size

    def _mean(self, function: Callable[[Floats, Floats, Floats], Floats]) -> float:
        """The integral against g of a function of the level, the false alarms and the misses."""
        levels, places = self._window
        alarms, misses, density = (
            self._on_grid(each)[places] for each in (self.of_alarms, self.of_misses, self.of_density)
        )
        root = np.exp(levels / 2)
        values = function(levels, alarms / root, misses * root)
        return float(np.sum(density * values)) * self.period / (4 * len(self.waves))

    def _alarms(self, level: float) -> float:
        return exp(-level / 2) * self._at(self.of_alarms, level)

    def _misses(self, level: float) -> float:
        return exp(level / 2) * self._at(self.of_misses, level)

    def _crossing(self, falling: Callable[[float], float]) -> float:
        if falling(self.low) <= 0:
            return self.low
        if falling(self.high) >= 0:
            raise PrecisionError(
                "this point is too near the start of the curve to be computed for these markers"
            )
        return brentq(falling, self.low, self.high, xtol=1e-13 * self.period, disp=False)

    def _tangent(self, level: float, q: float) -> Estimate:
        """The height at q of the curve's tangent of slope exp(level). It is least where it touches."""
        if level == self.low:
            return 1.0, abs(self._misses(level)) + NOISE
        height = 1 + exp(level) * q - exp(level / 2) * self._at(self.smoothed, level)
        return height, NOISE * exp(max(level, 0) / 2)

    def tpr(self, q: float) -> Estimate:
        return self._tangent(self._crossing(lambda level: self._alarms(level) - q), q)

    def meet_antidiagonal(self) -> Estimate:
        level = self._crossing(lambda level: self._alarms(level) - self._misses(level))
        return exp(level / 2) * self._at(self.smoothed, level) / (1 + exp(level)), NOISE

    def _inside(self, level: float) -> float:
        """The nearest level at which G is right. No mass lies between the two."""
        inside = min(max(level, self.low), self.high)
        if inside != level and abs(inside) == _FARTHEST_LEVEL:
            raise PrecisionError("this value of the ratio is too far from 1 to be computed for these markers")
        return inside

    def gain(self, level: float) -> Estimate:
        """The greatest TPR - exp(level) FPR."""
        inside = self._inside(level)
        if inside == level:
            return 1 - exp(level / 2) * self._at(self.smoothed, level), NOISE * exp(max(level, 0) / 2)
        alarms, doubt = self.error_rate(CONTROLS, inside) if inside > level else (0.0, 0.0)
        misses, other = self.error_rate(CASES, inside) if inside < level else (0.0, NOISE)
        return 1 - misses - (exp(level) * alarms if alarms else 0), other + exp(min(level, inside)) * doubt

    def error_rate(self, group: Group, level: float) -> Estimate:
        """The controls' mass above the level, or the cases' up to it."""
        inside = self._inside(level)
        rate, tilt = (self._misses, inside / 2) if group is CASES else (self._alarms, -inside / 2)
        return rate(inside), self._doubt(inside) * exp(tilt)

    def _doubt(self, inside: float) -> float:
        # Mass that is too narrow to be resolved shows as a density that grows with the number of coefficients.
        coarse = np.exp(-36 * (2 * self.frequencies / self.frequencies[-1]) ** 10)
        unresolved = 8 * abs(self._at(self.of_density * (1 - coarse), inside)) / self.frequencies[-1]
        steepness = abs(self._at(self.of_density, inside) * inside)
        return unresolved + NOISE * (1 + steepness)

    def area_until(self, q: float) -> Estimate:
        if q == 1:
            return 1 - float(np.sum(self.smoothed * self.waves.conj()).real) / 2, NOISE
        level = self._crossing(lambda level: self._alarms(level) - q)
        height, doubt = self._tangent(level, q)
        if level == self.low:
            return self.area_until(1)[0] - (1 - q), doubt + NOISE
        # The integral of exp(x) times the squared false alarms, from the level on, term by term.
        squares = rfft(self._on_grid(self.of_alarms) ** 2, norm="forward")
        turns = 2j * pi / self.period * np.arange(1, len(squares))
        waves = 2 * squares[1:] * (np.exp(turns * self.high) - np.exp(turns * level)) / turns
        rest = float((squares[0] * (self.high - level) + np.sum(waves)).real)
        return q * height - (exp(level) * q * q + rest) / 2, q * doubt + NOISE

    def shortfall(
        self, function: Callable[[Floats, Floats], Floats], against: Group, scale: float
    ) -> Estimate:
        """The integral, against one group's rate, of a function of both rates that is 0 for a perfect test."""

        def weighted(level: Floats, alarms: Floats, misses: Floats) -> Floats:
            # Above a level the controls have at most exp(-level) of the cases' mass, whatever the noise says.
            tpr = np.clip(1 - misses, NOISE, 1)
            fpr = np.clip(alarms, 0, np.minimum(np.exp(-level) * tpr, 1))
            return np.exp(level / 2 if against is CASES else -level / 2) * function(fpr, tpr)

        return self._mean(weighted), 2 * NOISE * scale
