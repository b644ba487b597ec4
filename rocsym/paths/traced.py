"""The likelihood-ratio curve of two laws with numbers for parameters, traced by number along the level of the ratio.

Where the ratio turns often, the formula has an integral for each stretch in each band, with a root for every other
stretch inside it. Here a band is one integral over the log ratio l, and each root is found once for a node, by Newton's
method. A rate changes with l by the sum of f/|l'| over those roots. Both rates are known at the ends of a panel, which
shows the error of its Gauss rule and any peak that the nodes have missed. That is an estimate; points are proved.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx

from rocsym.algebra.cases import only_case
from rocsym.algebra.variables import X
from rocsym.groups import Group
from rocsym.numeric import bounds, graph, quadrature, roots, translate, work
from rocsym.numeric.gauss import gauss_rule, usual_degree
from rocsym.numeric.walk import Column, Columns, bits_of, constant, tabulate
from rocsym.paths.integrand import RATES, Integrand
from rocsym.ratios.stretches import Stretch
from rocsym.summation.balls import Balls, ball, columns_of

_MOST_STEPS, _EXTRA_BITS = 12, 32  # roots next to a turning point lose bits


class _Arc:
    """A stretch as graphs and balls. `above` is each law's mass on the higher side of a point in it."""

    def __init__(self, stretch: Stretch) -> None:
        self.x, self.trend = graph.variable(), stretch.trend
        node = translate.Translation({X: self.x})
        self.level, self.low, self.high = map(node, (stretch.level, stretch.low, stretch.high))
        self.slope = bounds.Slopes(self.x)(self.level) or node(stretch.level.diff(X))
        self.floor, self.ceiling = ball(stretch.floor), ball(stretch.ceiling)
        self.masses = [ball(stretch.mass(group)) for group in Group]
        self.densities = [node(piece.density) for piece in stretch.pieces]
        self.above = [node(stretch.mass_beyond(X, group)) for group in Group]

    def at(self, level: arb) -> list[arb]:
        """Each law's mass above the level, and then the point that has it, or the nearest end."""
        if (is_all := not level > self.floor) or not level < self.ceiling:
            end = self.low if is_all == (self.trend > 0) else self.high
            return [*(mass * is_all for mass in self.masses), constant(end)]
        excess = (self.level - graph.leaf(level)) * self.trend
        place = constant(roots.root(excess, self.x, self.low, self.high))
        return [*(tabulate(mass, self.x, [place])[0] for mass in self.above), place]

    def solve(self, levels: Balls, shares: Balls, first: arb, last: arb) -> Balls:
        """The points with these levels, which lie about so far on the way from `first` to `last`."""
        places = [(first + (last - first) * share).mid() for share in shares]
        (left, right), waiting = sorted([first.mid(), last.mid()]), set(range(len(places)))
        for _ in range(_MOST_STEPS * (last - first).is_finite()):
            columns = Columns({self.x: Column([places[k] for k in waiting])})
            steps = (columns(self.level) + Column([-levels[k] for k in waiting])) / columns(self.slope)
            for k, step in zip([*waiting], steps.balls, strict=True):
                old, new = places[k], (places[k] - step).mid()
                places[k] = new if left < new < right else ((old + (left if step > 0 else right)) / 2).mid()
                if abs(step) < (old - left).min(right - old) * arb((1, -ctx.prec // 2)) + 2 * step.rad():
                    waiting.remove(k)
            if not waiting:
                break
        return [self.at(levels[k])[-1].mid() if k in waiting else x for k, x in enumerate(places)]


class _Point(NamedTuple):
    level: arb
    rates: Balls
    share: arb = arb(0)
    places: Balls = ()


class _Band(NamedTuple):
    """From the level `top` down to `bottom`, as a share u runs from 0 to 1. With no arcs, it is a straight line."""

    top: arb = arb(0)
    bottom: arb = arb(0)
    arcs: Sequence[_Arc] = ()
    passed: Balls = ()

    def level(self, u: arb) -> tuple[arb, arb]:
        """With the speed of its fall. It is flat at a finite end, so that roots are smooth in u at a turning point."""
        if not self.top.is_finite():
            return self.bottom + ((1 - u) / u) ** 2, 2 * (1 - u) / u**3
        if not (height := self.top - self.bottom).is_finite():
            return self.top - (u / (1 - u)) ** 2, 2 * u / (1 - u) ** 3
        return self.top - height * u * u * (3 - 2 * u), height * 6 * u * (1 - u)

    def end(self, share: int) -> _Point:
        *masses, places = zip(*(arc.at(self[share]) for arc in self.arcs), strict=True)
        return _Point(self[share], [sum(masses[g], self.passed[g]) for g in Group], arb(share), places)

    def trace(self, shares: Balls, first: _Point, last: _Point) -> tuple[list[Balls], ...]:
        """Both rates at these shares of a panel, their slopes in that share, and the points of each arc."""
        if not self.arcs:
            lines = [(a, b - a) for a, b in zip(first.rates, last.rates, strict=True)]
            return [[a + b * u for u in shares] for a, b in lines], [[b] * len(shares) for _, b in lines], []
        width, places = last.share - first.share, []
        levels, falls = zip(*(self.level(first.share + width * u) for u in shares), strict=True)
        rates, gains = [Column([each]) for each in self.passed], [Column([arb(0)])] * 2
        for arc, *ends in zip(self.arcs, first.places, last.places, strict=True):
            places.append(arc.solve(levels, shares, *ends))
            at = Columns({arc.x: Column(places[-1])})
            speed = Column([fall * width * arc.trend for fall in falls]) / at(arc.slope)
            rates = [rates[g] + at(arc.above[g]) for g in Group]
            gains = [gains[g] + at(arc.densities[g]) * speed for g in Group]
        return [each.balls for each in rates], [each.balls for each in gains], places


def _along(integrand: Integrand, panels: list[tuple[_Point, _Point, _Band]], tolerance: arb) -> arb:
    """A panel is halved until Gauss's rule also gives the known gain of the rate, and the change of the integrand."""
    function = columns_of(integrand.formula, RATES)
    by = [columns_of(integrand.formula.diff(rate), RATES) for rate in RATES]  # its slopes
    own, size, total = integrand.against, ball(integrand.size), arb(0)
    for _ in range(quadrature.MOST_PIECES + len(panels)):
        if not panels:
            return total
        first, last, band = panels.pop()
        gain = last.rates[own] - first.rates[own]
        if (most := abs(gain * size)).mid() < tolerance:
            total += arb(0, most.upper())
            continue
        # A concave curve is as near to its chord as its slopes are to each other.
        if band.arcs and (doubt := most * abs(first.level - last.level)).mid() < tolerance:
            total, band = total + arb(0, doubt.upper()), _Band()
        start, stop = function(*zip(first.rates, last.rates, strict=True))
        if all(map(arb.is_finite, [start, stop, *((*first.places, *last.places) if band.arcs else ())])):
            nodes, weights = gauss_rule(usual_degree(int(bits_of(most / tolerance) / 3) + 4), ctx.prec)
            rates, gains, _ = band.trace([(1 + node) / 2 for node in nodes], first, last)
            rows = [gains[own]], [function(*rates), gains[own]], *([by[k](*rates), gains[k]] for k in Group)
            mass, value, *changes = (sum(map(prod, zip(weights, *row, strict=True))) / 2 for row in rows)
            if (abs(gain * (sum(changes) - stop + start)) + size * abs(mass - gain)).mid() < tolerance:
                total += value + arb(0, tolerance)
                continue
        rates, _, places = ([each[0] for each in part] for part in band.trace([arb(0.5)], first, last))
        middle = _Point(band.level(share := (first.share + last.share) / 2)[0], rates, share, places)
        panels += [(first, middle, band), (middle, last, band)]
    raise work.Unresolved("the quadrature did not converge")


def _meeting(arcs: list[_Arc], weight: int, target: arb) -> _Point:
    """Where FPR + weight·TPR reaches the target: from a point just before, on a line with the curve's slope there."""

    def shortfall(level: arb) -> tuple[arb, arb, arb]:
        is_unsure = any(end.rad() > 0 and level.overlaps(end) for a in arcs for end in (a.floor, a.ceiling))
        fpr, tpr, _ = map(sum, zip(*(arc.at(level) for arc in arcs), strict=True))
        return target - fpr - weight * tpr + arb(0, 2 * is_unsure), fpr, tpr

    level = roots.Search(lambda level: shortfall(level)[0], arb.neg_inf(), arb.pos_inf()).run(None)
    rest, fpr, tpr = (arb(0), target, arb(1)) if level == arb.neg_inf() else shortfall(level.upper())
    across = rest / (1 + weight * level.exp())
    return _Point(level, [fpr + across, tpr + level.exp() * across])


def rate_at(stretches: Sequence[Stretch], weight: int, target: sp.Expr, group: Group) -> arb:
    """A group's rate where FPR + weight·TPR has this value."""
    return _meeting(only_case(lambda: [*map(_Arc, stretches)]), weight, ball(target)).rates[group]


def integral_until(stretches: Sequence[Stretch], integrand: Integrand, fpr: sp.Expr) -> arb:
    """The integral of a bounded function along the curve, from its start to a false positive rate."""
    work.current().estimate("the curve was traced by number")
    tolerance, panels = arb((1, quadrature.NOISE_BITS - ctx.prec)), []
    with work.precision(ctx.prec + _EXTRA_BITS):
        arcs, reached = only_case(lambda: [*map(_Arc, stretches)]), _Point(arb.pos_inf(), [arb(0)] * 2)
        end = _Point(arb.neg_inf(), [arb(1)] * 2) if fpr == 1 else _meeting(arcs, 0, ball(fpr))
        critical = [arb(0), *(level.mid() for arc in arcs for level in (arc.floor, arc.ceiling))]
        lowest = end.level.mid()
        for top, bottom in pairwise(sorted([lowest, *(c for c in critical if c > lowest)], reverse=True)):
            active = [arc for arc in arcs if arc.floor.mid() <= bottom and top <= arc.ceiling.mid()]
            if active and top > bottom + tolerance:  # nearer levels count as one; lines join the bands
                passed = [sum((a.masses[g] for a in arcs if a.floor.mid() >= top), arb(0)) for g in Group]
                band = _Band(top, bottom, active, passed)
                panels += [(reached, first := band.end(0), _Band()), (first, reached := band.end(1), band)]
        return _along(integrand, [*panels, (reached, end, _Band())], tolerance)
