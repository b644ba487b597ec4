"""Independent markers as plain formulas, from which a numerical convolution starts."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import sympy as sp

from rocsym.algebra.variables import X
from rocsym.distributions.parts import K
from rocsym.groups import CONTROLS, Group
from rocsym.ratios.markers.counts import Counts
from rocsym.ratios.markers.summands import Component, Marker, Quadratic
from rocsym.ratios.stretches import Stretch


class Query(Enum):
    """What is asked of the law of a sum of log ratios. The value describes it, with a place for its argument."""

    TPR = "ROC({})"
    AREA_UNTIL = "area from 0 to {}"
    FALSE_ALARMS = "FPR above the log ratio {}"
    MISSES = "FNR up to the log ratio {}"
    LEVEL_OF_ALARMS = "log ratio with an FPR of {}"
    LEVEL_OF_MISSES = "log ratio with an FNR of {}"
    DENSITY = "controls' density of the log ratio at {}"
    GAIN = "greatest TPR - exp({}) FPR"
    MEET_ANTIDIAGONAL = "meeting with the antidiagonal"
    SHORTFALL = "shortfall from a perfect test"
    MEAN = "mean of f"

    def ask(self, law: Any, *arguments: object) -> Any:
        """`Outcomes`, `Spectrum` and `Arcs` each answer with their method of the same name, or one for both groups."""
        if self in ERROR_RATES:
            return law.error_rate(Group(ERROR_RATES.index(self)), *arguments)
        if self in LEVELS:
            return law.level_with(Group(LEVELS.index(self)), *arguments)
        return getattr(law, self.name.lower())(*arguments)


ERROR_RATES = Query.FALSE_ALARMS, Query.MISSES
LEVELS = Query.LEVEL_OF_ALARMS, Query.LEVEL_OF_MISSES

Points = tuple[tuple[sp.Expr, sp.Expr], ...]
"""Finite levels, each with the controls' mass."""


class Formulas(NamedTuple):
    """A stretch, in `X`. `below` and `above` are each law's masses between `X` and the ends."""

    low: sp.Expr
    high: sp.Expr
    level: sp.Expr
    densities: tuple[sp.Expr, ...]
    below: tuple[sp.Expr, ...]
    above: tuple[sp.Expr, ...]


class Source(NamedTuple):
    markers: tuple[tuple[Points, tuple[Formulas, ...]], ...]
    counts: tuple[Counts, ...]
    squares: tuple[tuple, ...]
    """The terms, the shift and the mass of a generalized chi-squared variable, under the controls."""


def _formulas(stretch: Stretch) -> Formulas:
    return Formulas(
        stretch.low,
        stretch.high,
        stretch.level,
        tuple(piece.density for piece in stretch.pieces),
        tuple(piece.mass(stretch.low, X) for piece in stretch.pieces),
        tuple(piece.mass(X, stretch.high) for piece in stretch.pieces),
    )


def _symbols(item: tuple | sp.Expr) -> set[sp.Symbol]:
    return set().union(*map(_symbols, set(item))) if isinstance(item, tuple) else sp.S(item).free_symbols


def source_of(components: Sequence[Component], counts: tuple[Counts, ...]) -> Source | None:
    """The markers as plain formulas; None if a parameter is a symbol."""
    markers = Counter(each for each in components if isinstance(each, Marker)).items()
    source = Source(
        tuple(
            marker
            for each, n in markers
            for marker in [(each.points, tuple(map(_formulas, each.stretches)))] * n
        ),
        counts,
        tuple(
            (tuple(each.forms[CONTROLS][0]), each.forms[CONTROLS][1], each.masses[CONTROLS])
            for each in components
            if isinstance(each, Quadratic)
        ),
    )
    return source if _symbols(source) <= {X, K} else None
