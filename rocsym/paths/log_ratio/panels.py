"""A marker's log ratio, and its weight √(f₀f₁), as polynomials on panels of the marker's line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from flint import arb, arb_mat

from rocsym.algebra.variables import X
from rocsym.errors import PrecisionError
from rocsym.numeric.charts import Chart, charts
from rocsym.numeric.convolution.legendre import Basis, norm
from rocsym.numeric.graph import Node, substitute, variable
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import tabulate
from rocsym.paths.log_ratio.sources import Formulas

_MOST_PANELS = 3000


@dataclass(frozen=True)
class Panel:
    """Legendre series on [0, 1]."""

    level: arb_mat
    weight: arb_mat


def panels_of(stretches: Sequence[Formulas], basis: Basis, negligible: arb) -> list[Panel]:
    """What is left out of a panel, or is out of place in it by a level of 1, weighs less than `negligible`."""
    return [
        panel
        for each in stretches
        for chart in charts(Translation()(each.low), Translation()(each.high), lambda *_: False)
        for panel in _panels_on(each, chart, basis, negligible)
    ]


def _panels_on(formulas: Formulas, chart: Chart, basis: Basis, negligible: arb) -> Iterator[Panel]:
    """Panels are halved until both series have died away and the nodes see all the mass of both laws."""
    x = variable()

    def pulled(exprs: tuple[sp.Expr, ...]) -> list[Node]:
        return [substitute(Translation({X: x})(expr), {x: chart.x}) for expr in exprs]

    (level,), densities = pulled((formulas.level,)), pulled(formulas.densities)
    tails = pulled(formulas.above if chart.forward else formulas.below)

    def beyond(t: arb | None) -> list[arb]:
        return [arb(0) if t is None else tabulate(tail, chart.t, [t])[0] for tail in tails]

    waiting: list[tuple[arb, arb | None]] = [(arb(0), None)]
    for _ in range(_MOST_PANELS):
        if not waiting:
            return
        low, high = waiting.pop()
        masses = [abs(a - b) for a, b in zip(beyond(low), beyond(high), strict=True)]
        most = (masses[0] * masses[1]).upper().sqrt()  # of the weight, by Cauchy-Schwarz
        if most < negligible:
            continue
        if high is None:
            waiting += [(2 * low + 1, None), (low, 2 * low + 1)]
            continue
        points = [low + (high - low) * node for node in basis.gauss[0]]
        sides = [
            [abs(value) * (high - low) for value in tabulate(density * chart.stretch, chart.t, points)]
            for density in densities
        ]
        levels = tabulate(level, chart.t, points)
        weights = [(a * b).mid().sqrt() for a, b in zip(*sides, strict=True)]
        share = (negligible / most).min(1e-3)
        if all(value.rad() < share for value in levels) and all(
            abs(basis.through(side)[0, 0] - mass) <= share * mass
            for side, mass in zip(sides, masses, strict=True)
        ):
            panel = Panel(basis.through(levels), basis.through([weight / most for weight in weights]))
            if all(norm(series, basis.size - 3) < share for series in (panel.level, panel.weight)):
                yield Panel(panel.level, (panel.weight * most).mid())
                continue
        middle = ((low + high) / 2).mid()
        waiting += [(middle, high), (low, middle)]
    raise PrecisionError(
        f"the law of a marker's ratio needs more than {_MOST_PANELS:,} panels, which is the limit"
    )
