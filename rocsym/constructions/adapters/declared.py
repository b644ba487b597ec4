"""A law of SciPy that is declared by its formula, at numbers that SciPy allows, so that there is nothing to check."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import remembered
from rocsym.constructions.adapters.scipy_formulas import FORMULAS
from rocsym.constructions.adapters.scipy_masses import MASSES
from rocsym.distributions.base import Array, Distribution, Drawing
from rocsym.distributions.integrated import Integrated
from rocsym.distributions.parts import Parts
from rocsym.distributions.pieces import Piece
from rocsym.symbolic.text import to_text

_LEAST_MASS = 1e-4


@dataclass(frozen=True, repr=False)
class Declared(Distribution):
    name: str
    shapes: tuple[sp.Expr, ...]
    conditions = ()

    def draws(self, drawing: Drawing) -> Array:
        from scipy import stats  # slow to import

        own, kind = getattr(stats, self.name), int if self.has_atoms else float
        shapes = [kind(each) if each.is_Integer else float(each) for each in self.shapes]
        # SciPy's counts are cut off at 64 bits, and its fallback solves an equation for each draw.
        if not vars(type(own)).keys() & {"_rvs", "_ppf"} or (kind is int and own.pmf(1e17, *shapes) > 1e-27):
            return super().draws(drawing)
        return own.rvs(*shapes, size=drawing.size, random_state=drawing.rng)

    def rebuilt(self, values: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"from_scipy(stats.{self.name}({', '.join(map(to_text, self.shapes))}))"


class DeclaredCounts(Declared):
    @remembered
    def parts(self) -> Parts:
        runs = MASSES[self.name](*self.shapes)
        return Parts.certain(runs[0].low) if runs[0].has_at_most(1) else Parts(runs=runs)


class DeclaredDensity(Integrated, Declared):
    @remembered
    def pieces(self) -> list[Piece]:
        return FORMULAS[self.name](*map(safe.hold_awkward, self.shapes))

    def pieces_with_tails(self) -> list[Piece]:
        return super().pieces_with_tails() if self.pieces()[0].cdf is sp.nan else self.pieces()

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        """They need not be exact, and SciPy's quantiles are far quicker than the root of an integral."""
        if not self.pieces_with_tails()[0].cdf.has(sp.Integral):
            return super().landmarks(masses)
        return [point for mass in masses for point in _rough_quantiles(self, float(safe.release(mass)))]


@lru_cache(maxsize=256)
def _rough_quantiles(law: Declared, mass: float) -> list[sp.Expr]:
    from scipy import stats  # slow to import

    levels = sorted({max(mass, _LEAST_MASS), 1 - max(mass, _LEAST_MASS)})
    points = getattr(stats, law.name).ppf(levels, *map(float, law.shapes))
    return [sp.Rational(point) for point in points if math.isfinite(point)]
