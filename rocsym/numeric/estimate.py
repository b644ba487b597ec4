"""Quadrature without a proof: between breaks, rules of rising degree must agree, and every tail must be seen to die."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, cycle, pairwise

from flint import arb, ctx

from rocsym.numeric import work
from rocsym.numeric.breaks import Breaks
from rocsym.numeric.gauss import Integrand, gauss_sum, usual_degree
from rocsym.numeric.interval import span
from rocsym.numeric.quadrature import FARTHEST_TAIL, NOISE_BITS, NOT_REAL, SINGULAR, too_narrow
from rocsym.numeric.walk import tabulate

FIRST_DEGREE = 8
MOST_STEPS = 4000
_NEGLIGIBLE_BITS = 16  # far panels are wide
_MORE_PRECISION = (2, 4, 8, 16)


@dataclass
class Track:
    """Integrands on the same nodes, from 0 to `end`, with cuts where they change."""

    integrands: Sequence[Integrand]
    end: arb
    cuts: Sequence[arb]
    is_bounded: bool = False
    """Whether the first integrand is at most the second."""
    tallest: dict[Integrand, arb] = field(default_factory=dict)

    @cached_property
    def breaks(self) -> Breaks:
        """Those of the first integrand; the second only checks the nodes."""
        return Breaks(self.integrands[0].node, self.integrands[0].slopes)

    def heights(self, integrand: Integrand, points: list[arb]) -> list[arb]:
        """A root next to a turning point or to an end loses most of its bits, so such nodes get more."""
        values = list(tabulate(integrand.node, integrand.variable, points))
        sizes = (value.abs_lower() for value in values if value.is_finite())
        self.tallest[integrand] = max([self.tallest.get(integrand, arb(0)), *sizes])
        noise, bits = self.tallest[integrand] * arb((1, NOISE_BITS - ctx.prec)), ctx.prec
        blurred = [k for k, value in enumerate(values) if not (value.is_finite() and value.rad() <= noise)]
        if blurred and self.is_bounded and integrand is self.integrands[0]:
            weight = self.integrands[1]
            for k, most in zip(
                blurred, tabulate(weight.node, weight.variable, [points[k] for k in blurred]), strict=True
            ):
                values[k] = arb(0, most.abs_upper()) if abs(most) < noise / 2**_NEGLIGIBLE_BITS else values[k]
            blurred = [k for k in blurred if not (values[k].is_finite() and values[k].rad() <= noise)]
        for times in () if integrand.holds_a_quadrature else _MORE_PRECISION:
            if not blurred:
                break
            with work.precision(bits * times):
                work.current().spend(times * len(blurred))
                sharper = tabulate(integrand.node, integrand.variable, [points[k].mid() for k in blurred])
            gains = [not 2 * new.rad() > values[k].rad() for k, new in zip(blurred, sharper, strict=True)]
            for k, new in zip(blurred, sharper, strict=True):
                values[k] = new
            blurred = [
                k
                for k, gained in zip(blurred, gains, strict=True)
                if not values[k].is_finite() or (gained and values[k].rad() > noise)
            ]
        for k in blurred:  # A root may lie too near an end for any precision. An interval stops at that end.
            if not values[k].is_finite() and not integrand.holds_a_quadrature:
                values[k] = integrand.in_intervals(points[k].mid(), 2 * bits)
        return values


@dataclass
class Panel:
    track: Track
    low: arb
    high: arb
    degree: int
    values: list[arb]
    errors: list[arb]
    is_converging: bool = True
    is_smooth: bool = True
    """Whether intervals have shown that it holds none of the breaks that they can watch."""


def _sums(track: Track, low: arb, high: arb, degree: int) -> list[arb]:
    return [gauss_sum(partial(track.heights, each), low, high, degree) for each in track.integrands]


def _bounded(track: Track, low: arb, high: arb) -> Panel:
    """For a panel with a node that has no ball, such as a root next to its pole. Its range may do."""
    ranges = [each.survey(low, high)(each.wide) for each in track.integrands]
    if track.is_bounded and ranges[1].is_finite() and not ranges[0].magnitude() <= ranges[1].magnitude():
        # A share such as TPR/(TPR + FPR) is 0/0 at an end. A higher precision narrows what is left unknown there.
        mass = (ranges[1].magnitude() * (high - low)).upper()
        if mass < arb((1, -ctx.prec // 3)):
            return Panel(track, low, high, 0, [arb(0, mass)] * 2, [arb(0)] * 2, is_converging=False)
        ranges[0] = ranges[1]
    if not all(values.is_finite() for values in ranges):
        raise work.Unresolved(SINGULAR)
    errors = [(values.magnitude() * (high - low)).upper() for values in ranges]
    return Panel(track, low, high, 0, [arb(0)] * len(errors), errors, is_converging=False)


def _raised(panel: Panel) -> Panel:
    track, low, high, degree = panel.track, panel.low, panel.high, usual_degree(panel.degree * 3 // 2)
    values = _sums(track, low, high, degree) if all(map(arb.is_finite, panel.values)) else panel.values
    if not all(map(arb.is_finite, values)):
        return _bounded(track, low, high)
    # A difference that the radii can explain is rounding, which the balls already carry.
    errors = [(new - old).abs_lower() for new, old in zip(values, panel.values, strict=True)]
    gains = all(new * 2 ** (degree // 3) <= old for new, old in zip(errors, panel.errors, strict=False))
    return Panel(track, low, high, degree, values, errors, gains)


def _panel(track: Track, low: arb, high: arb) -> Panel:
    return _raised(Panel(track, low, high, FIRST_DEGREE, _sums(track, low, high, FIRST_DEGREE), []))


def _crude(track: Track, low: arb, high: arb) -> list[arb] | None:
    """Each integral as its integrand's range times the width, if that is cheap and finite."""
    if track.integrands[0].is_costly:
        return None
    balls = [(each.survey(low, high)(each.wide) * span(high - low)).ball() for each in track.integrands]
    return balls if all(map(arb.is_finite, balls)) else None


def _sliver(track: Track, low: arb, high: arb) -> Panel:
    """For a cell that holds a break. Only a higher precision narrows it."""
    if not (balls := _crude(track, low, high)):
        return _panel(track, low, high)
    return Panel(track, low, high, 0, balls, [arb(0)] * len(balls))


def _panels(track: Track, low: arb, high: arb, is_smooth: bool = False) -> list[Panel]:
    """A range, cut at the integrand's breaks."""
    breaks = track.breaks
    cells = breaks.between(low, high, () if is_smooth else breaks.bounded, breaks.sampled)
    is_smooth = cells is not None
    if cells is None:
        if balls := _crude(track, low, high):  # it is halved until its breaks are few, or it is negligible
            middles, radii = [ball.mid() for ball in balls], [ball.rad() for ball in balls]
            return [Panel(track, low, high, 0, middles, radii, is_converging=False, is_smooth=False)]
        cells = breaks.between(low, high, (), [*breaks.bounded, *breaks.sampled])
    ends = pairwise([low, *chain.from_iterable(cells or ()), high])
    panels = [make(track, *cell) for make, cell in zip(cycle((_panel, _sliver)), ends) if cell[0] < cell[1]]
    return [replace(panel, is_smooth=is_smooth) for panel in panels]


def _rest(track: Track, integrand: Integrand, start: arb) -> arb:
    """What lies beyond `start`: a bound if there is one, else a guess if the integrand falls fast."""
    bound = integrand.tail(start)
    if bound.is_finite() or track.breaks.lie_beyond(start):
        return bound
    points = [(start * (1 + arb(step) / 7)).mid() for step in (0, 1, 3, 7)]
    sizes = track.heights(integrand, points)
    falls = all(size.is_finite() for size in sizes) and not 16 * abs(sizes[-1]) > abs(sizes[0])
    return (start * max(size.abs_upper() for size in sizes)).upper() if falls else bound


def estimate(tracks: Sequence[Track]) -> list[arb]:
    """The integral of each integrand, summed over the tracks."""
    panels: list[Panel] = []
    tails: list[Panel] = []
    for track in tracks:
        cuts = sorted([arb(0), arb(1), *track.cuts])
        panels += [panel for low, high in pairwise(cuts) if low < high for panel in _panels(track, low, high)]
        if not track.end.is_finite():
            if track.integrands[0].tail_leaves_a_domain(cuts[-1]):
                raise work.Unresolved(NOT_REAL)
            tails.append(_tail(track, cuts[-1]))
    panels += tails
    for _ in range(MOST_STEPS):
        columns = range(len(panels[0].values))
        scales = [max(panel.values[k].abs_upper() for panel in panels) for k in columns]
        limits = [scale * arb((1, NOISE_BITS - ctx.prec)) for scale in scales]
        failing = next(
            (k for k in columns if any(not panel.errors[k] <= limits[k] for panel in panels)), None
        )
        if failing is None:
            return [sum(panel.values[k] + arb(0, panel.errors[k]) for panel in panels) for k in columns]
        worst = panels.pop(max(range(len(panels)), key=lambda index: panels[index].errors[failing]))
        panels += _improved(worst)
    raise work.Unresolved("the quadrature did not converge")


def _tail(track: Track, start: arb) -> Panel:
    if track.is_bounded and track.integrands[0].is_costly:
        rests = [_rest(track, track.integrands[1], start)] * 2
    else:
        rests = [_rest(track, integrand, start) for integrand in track.integrands]
    if track.is_bounded and not rests[0] < rests[1]:
        rests[0] = rests[1]
    return Panel(track, start, track.end, 0, [arb(0)] * len(rests), rests)


def _improved(panel: Panel) -> list[Panel]:
    track, low, high = panel.track, panel.low, panel.high
    if not high.is_finite():
        if low > FARTHEST_TAIL:
            raise work.Unresolved("a tail of the integral does not die away, so it may diverge")
        cut = (low * 3 / 2).mid()
        return [*_panels(track, low, cut), _tail(track, cut)]
    if panel.is_converging and panel.degree < ctx.prec // 3:
        return [replace(_raised(panel), is_smooth=panel.is_smooth)]
    if too_narrow(low, high):
        raise work.Unresolved("the integrand is singular inside the range")
    middle = ((low + high) / 2).mid()
    return [*_panels(track, low, middle, panel.is_smooth), *_panels(track, middle, high, panel.is_smooth)]
