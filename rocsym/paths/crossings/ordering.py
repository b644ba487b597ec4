"""On which stretches of the false positive rate one ROC curve is above another."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import between, is_below, known
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run
from rocsym.errors import ConditionError
from rocsym.paths.crossings.crossings import proved_runs, smooth_stretches
from rocsym.paths.crossings.search import Trace, search
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.discrete import Lookup

UNEVEN = sp.Rational(29, 64)
"""Where the two halves of a search meet: not at 1/2, where symmetric curves cross."""

_NARROWING_BITS = 20

Vertices = Sequence[tuple[fmpq, fmpq]]


class Ordering(NamedTuple):
    """The sign of first - second on each stretch, and whether it is proved that there are no further changes."""

    runs: list[Run]
    proved: bool
    unseen: tuple[sp.Expr, sp.Expr] | None = None
    """If a search stopped short of the ends of the runs: how far from 0, and from 1."""

    @property
    def margins(self) -> tuple[sp.Expr, sp.Expr]:
        """How near to 0 and to 1 the order was seen."""
        return self.unseen or (self.runs[0].low, 1 - self.runs[-1].high)


def _joined(runs: list[Run]) -> list[Run]:
    groups = (list(group) for _, group in groupby(runs, key=lambda run: run.sign))
    return [Run(group[0].low, group[-1].high, group[0].sign) for group in groups]


def order_formulas(
    first: Trace, second: Trace, start: sp.Expr = sp.S.Zero, stop: sp.Expr = sp.S.One
) -> Ordering:
    found: list[Ordering] = []
    for low, high, one, other in smooth_stretches(first, second, start, stop):
        runs = proved_runs(one, other, low, high)
        traces = first._replace(formula=one), second._replace(formula=other)
        found += _searched(*traces, low, high) if runs is None else [Ordering(runs, True)]
    return in_a_row(found, start, stop)


def in_a_row(found: Sequence[Ordering], start: sp.Expr, stop: sp.Expr) -> Ordering:
    """The orderings of neighbouring stretches, as one."""
    known_runs = [run for each in found for run in each.runs]
    if not known_runs:
        return Ordering([], False)
    # A sliver that is out of reach goes with the run before it, or with the first.
    cuts = [start, *(run.low for run in known_runs[1:]), stop]
    whole = [Run(*ends, run.sign) for ends, run in zip(pairwise(cuts), known_runs, strict=True)]
    seen = [each.margins for each in found if each.runs]
    return Ordering(_joined(whole), all(each.proved for each in found), (seen[0][0], seen[-1][1]))


def _searched(first: Trace, second: Trace, low: sp.Expr, high: sp.Expr) -> Iterator[Ordering]:
    if sp.Tuple(first.formula, second.formula, low, high).free_symbols - {X}:
        raise ConditionError("the crossings of these curves have no formula; give numbers for the parameters")

    def cuts(start: sp.Expr, roots: Iterable[sp.Expr], stop: sp.Expr) -> Iterable[tuple[sp.Expr, sp.Expr]]:
        return pairwise([start, *(_on_sides(first, second, root) or root for root in roots), stop])

    if is_below(low, UNEVEN):
        top = UNEVEN if is_below(UNEVEN, high) else high
        roots, signs, proved, lowest = search(first, second, top, low)
        runs = [Run(a, b, way) for (b, a), way in zip(cuts(top, roots, low), signs, strict=False)]
        yield Ordering(runs[::-1], proved, (lowest, 1 - top))
    if is_below(UNEVEN, high):
        bottom = UNEVEN if is_below(low, UNEVEN) else low
        with between(X, 1 - high, 1 - bottom):
            misses = _of_misses(first), _of_misses(second)
        roots, signs, proved, lowest = search(*misses, 1 - bottom, 1 - high)
        ends = cuts(bottom, (1 - root for root in roots), high)
        runs = [Run(a, b, -way) for (a, b), way in zip(ends, signs, strict=False)]
        yield Ordering(runs, proved, (bottom, lowest))


def _of_misses(curve: Trace) -> Trace:
    """The miss rate as a function of the distance to 1."""
    formula, whole = (1 - safe.replace(each, {X: 1 - X}) for each in (curve.formula, curve.whole))
    return Trace(safe.hold_awkward(tidy(formula)), curve.shape.mirrored(), whole)


def _on_sides(first: Trace, second: Trace, crossing: sp.Expr) -> sp.Expr | None:
    """The same point, in terms of the side of each polygon that holds it, and exactly if algebra can."""
    if not crossing.has(Lookup) or not (first.shape.polygon or second.shape.polygon):
        return None
    distance = numeric.approximate(crossing), numeric.approximate(1 - crossing)
    near, least = distance[0] if distance[0] < 0.5 else 1 - distance[1], min(distance)
    step = sp.S(2) ** (least.p.bit_length() - least.q.bit_length() - _NARROWING_BITS)
    formulas, low, high = [], (near // step - 1) * step, (near // step + 2) * step
    for formula, shape, *_ in (first, second):
        if formula.has(Lookup):
            path = shape.polygon
            side = path and path.side_at(path.controls.locate(near, path.upper)[0])
            if not (side and known(low - side.fpr, POSITIVE) and known(side.end[0] - high, POSITIVE)):
                return None
            formula = safe.hold_awkward(side.height(X))
        formulas.append(formula)
    difference = formulas[0] - formulas[1]
    before, after = (numeric.numeric_sign(safe.replace(difference, {X: end})) or 0 for end in (low, high))
    return invert(difference, X, sp.S.Zero, low, high, after) if before * after < 0 else None


def _heights(vertices: Vertices, cuts: list[fmpq]) -> list[tuple[fmpq, fmpq]]:
    """A polygon's heights at both ends of each stretch between cuts that include its corners."""
    sides = ((a, b) for a, b in pairwise(vertices) if a[0] < b[0])
    heights, ((x0, y0), (x1, y1)) = [], next(sides)
    for left, right in pairwise(cuts):
        if left >= x1:
            (x0, y0), (x1, y1) = next(sides)
        slope = (y1 - y0) / (x1 - x0)
        heights.append((y0 + slope * (left - x0), y0 + slope * (right - x0)) if slope else (y0, y0))
    return heights


def order_polygons(first: Vertices, second: Vertices) -> Ordering:
    cuts = [cut for cut, _ in groupby(merge(*([x for x, _ in each] for each in (first, second))))]
    runs = []
    heights = _heights(first, cuts), _heights(second, cuts)
    for (left, right), (a, b), (c, d) in zip(pairwise(cuts), *heights, strict=True):
        before, after = (a > c) - (a < c), (b > d) - (b < d)
        if before * after < 0:
            middle = left + (right - left) * (a - c) / ((a - c) - (b - d))
            runs += [Run(left, middle, before), Run(middle, right, after)]
        else:
            runs.append(Run(left, right, before or after))
    return Ordering([Run(sp.QQ.to_sympy(a), sp.QQ.to_sympy(b), way) for a, b, way in _joined(runs)], True)
