"""Integrals: proved where the integrand can be bounded, and otherwise estimated with a check of the mass."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.bounds import Ranges, Slopes, limits_of
from rocsym.numeric.charts import Chart, charts
from rocsym.numeric.elementary import NAN, is_positive, no_box, real_power, select
from rocsym.numeric.estimate import Track, estimate
from rocsym.numeric.functions import floor
from rocsym.numeric.gauss import Integrand
from rocsym.numeric.graph import (
    ONE,
    PRODUCT,
    SUM,
    ZERO,
    Node,
    Operation,
    factors,
    leaf,
    make,
    own_breaks,
    scratch,
    substitute,
    summands,
    varying_parts,
)
from rocsym.numeric.quadrature import NOISE_BITS, Quadrature, Unproved
from rocsym.numeric.tails import LONGEST_CHAIN, TailForm
from rocsym.numeric.trapezoids import by_clusters
from rocsym.numeric.walk import Balls, constant, is_infinite

INTEGRAL = Operation("integral", is_costly=True)
CLEARANCE = 2**-10  # the share of the range, around an end, in which a regular integrand is smooth
INCREMENT_NOISE_BITS = 14
MOST_FORMS = 24
_MOST_KEPT = 5000
_NEIGHBOURS, _FLANK = 4, (2, 8, 32, 128)
_MOST_COMPONENTS = 256


@dataclass(frozen=True)
class Hints:
    """A `Guide` as graphs in the variable of integration."""

    density: Node
    cdf: Node
    landmarks: list[Node]
    is_bounded: bool


def integral(
    body: Node,
    variable: Node,
    low: Node,
    high: Node,
    hints: Callable[[], Hints | None] | None = None,
    proved: dict[tuple, arb] | None = None,
) -> Node:
    parameters = tuple(body.variables - {variable})
    return make(
        INTEGRAL,
        (low, high, *parameters),
        Integration(body, variable, (low, high), parameters, hints, proved),
    )


@dataclass(eq=False)
class Integration:
    """Gives the ball of an integral from the balls of its limits and parameters."""

    body: Node
    variable: Node
    limits: tuple[Node, Node]
    parameters: tuple[Node, ...]
    hints: Callable[[], Hints | None] | None
    proved: dict[tuple, arb] | None = None
    """Earlier values, which outlive an evaluation. A search asks for the same masses or densities many times."""
    estimated_at: int = 0
    """The precision at which a proof last failed. A search for a root would pay for that failure at every step."""

    def __call__(self, *balls: arb) -> arb:
        if not all(ball.is_finite() or is_infinite(ball) for ball in balls):
            return NAN
        key = (ctx.prec, *((b.mid().man_exp(), b.rad().man_exp()) if b.is_finite() else b > 0 for b in balls))
        proved = {} if self.proved is None else self.proved
        if key in proved:
            return proved[key]
        # A limit that is known exactly lets 1 - x cancel exactly next to it.
        low, high = (
            leaf(ball) if node.variables else node for node, ball in zip(self.limits, balls, strict=False)
        )
        body = substitute(self.body, dict(zip(self.parameters, map(leaf, balls[2:]), strict=True)))
        with scratch():
            problem = Problem(body, self.variable, low, high, self.hints)
            accounts = work.current()
            # An inner integral may be proved, and so be kept, although the outer one is an estimate.
            before, accounts.estimated = accounts.estimated, False
            try:
                value = None if before and self.estimated_at == ctx.prec else problem.prove()
            finally:
                is_proved, accounts.estimated = not accounts.estimated, accounts.estimated or before
            if value is None:
                self.estimated_at = ctx.prec
            elif len(proved) < _MOST_KEPT and is_proved:
                proved[key] = value
            return problem.estimate() if value is None else value

    # CPython keeps frames in blocks of 16 kB, and maps and unmaps one each time that a call crosses a block's end. The
    # walk of an integrand may do so a million times. A huge frame here gets a block with room for all those below it.
    __call__.__code__ = __call__.__code__.replace(co_stacksize=33_000)

    def at(self, point: Node, values: tuple[Node, ...]) -> Node:
        """The integrand at a point, for these parameters."""
        return substitute(
            self.body, {self.variable: point, **dict(zip(self.parameters, values, strict=True))}
        )

    def inside(self, low: Node, high: Node, *values: Node) -> list[Node]:
        """What the integral is at least as smooth as: the integrand at its limits."""
        return [self.at(end, values) for end in (low, high)]


class PulledBack(Integrand):
    """An integrand in the variable of a chart: in its form for the tail, or in one for the place `probe`."""

    def __init__(self, body: Node, x: Node, chart: Chart, probe: arb | None = None) -> None:
        self.source = body, x, chart
        self.form = TailForm(chart.t, chart.end, _running_integral, probe)
        super().__init__(self.form(substitute(body, {x: chart.x})) * chart.stretch, self.form.slopes)
        self.forms = [self]

    def suited_to(self, survey: Ranges) -> Integrand:
        found = next((each for each in [self, *self.forms] if each.form.suits(survey.at_middle)), None)
        if found is None and len(self.forms) < MOST_FORMS:
            found = PulledBack(*self.source, survey.middle)
            found.forms = self.forms
            self.forms.append(found)
        return found or self


class Problem:
    """One integral with constant limits."""

    def __init__(
        self, body: Node, x: Node, low: Node, high: Node, hints: Callable[[], Hints | None] | None
    ) -> None:
        self.body, self.x, self.low, self.high, self._hints = body, x, low, high, hints

    @cached_property
    def hints(self) -> Hints | None:
        return self._hints() if self._hints else None

    @cached_property
    def landmarks(self) -> list[arb]:
        """Those inside the range, in order. They need no proof."""
        found = []
        for mark in self.hints.landmarks if self.hints else []:
            with suppress(work.Unresolved, PrecisionError), work.working(True, 50_000, min(ctx.prec, 400)):
                found.append(constant(mark))
        low, high = sorted(constant(end).mid() for end in (self.low, self.high))
        return sorted(ball.mid() for ball in found if ball.is_finite() and low < ball < high)

    def prove(self) -> arb | None:
        """None if an estimate must do, and may."""
        obstacle = _obstacle(self.body)
        if obstacle is None:
            for cover in self._covers():
                try:
                    pieces = [(PulledBack(self.body, self.x, chart), arb(0), chart.end) for chart in cover]
                    return Quadrature(pieces).run()
                except Unproved as failure:
                    obstacle = str(failure)
                except work.Unresolved as failure:
                    if not (self.hints and self.hints.is_bounded):
                        raise
                    obstacle = str(failure)
        work.current().estimate(str(obstacle))
        return None

    def _covers(self) -> Iterator[list[Chart]]:
        yield charts(self.low, self.high, self._is_regular)
        if len(self.landmarks) > 1:
            yield self._guided_charts()

    def _guided_charts(self) -> list[Chart]:
        marks = self.landmarks
        if len(marks) < 2:
            return charts(self.low, self.high, self._is_regular)
        centre = marks[len(marks) // 2]
        ends = [ball for ball in map(constant, (self.low, self.high)) if ball.is_finite()]
        gaps = sorted(abs(mark - (ends[0] if ends else centre)).mid() for mark in marks)
        scale = gaps[len(gaps) // 2]
        return charts(self.low, self.high, self._is_regular, leaf(centre), leaf(scale) if scale > 0 else ONE)

    def _is_regular(self, end: Node, width: Node) -> bool:
        return is_regular(self.body, self.x, end, width)

    def estimate(self) -> arb:
        if not self.hints and (terms := self._components()):
            with suppress(work.Unresolved):
                return sum(Problem(term, self.x, self.low, self.high, None).estimate() for term in terms)
        functions = [self.body, self.hints.density] if self.hints else [self.body]
        if (found := self._by_trapezoids(functions)) and self._has_all_mass(*found[1:]):
            return found[0]
        tracks, marks = [], _graded(self.landmarks) if _is_double(self.body) else self.landmarks
        for chart in self._guided_charts():
            cuts = [t.mid() for t in map(chart.locate, marks) if 0 < t < chart.end]
            pulled = [PulledBack(node, self.x, chart) for node in functions]
            tracks.append(Track(pulled, chart.end, cuts, bool(self.hints and self.hints.is_bounded)))
        if not tracks:
            return arb(0)
        value, *mass = estimate(tracks)
        if not self._has_all_mass(*mass):
            raise work.Unresolved("the quadrature's nodes miss some of the law's mass")
        return value

    def _components(self) -> list[Node]:
        """The terms of an integrand that holds a mixture.

        Without a guide, as within a law, the nodes climb to one peak from its flanks, but may miss a second.
        """
        sums = [part for part, power in factors(self.body)[1] if part.op is SUM and power == 1]
        is_mixed = any(
            not part.data[0] and min(part.data[1]) > 0 and not _is_polynomial(part) for part in sums
        )
        return terms if is_mixed and len(terms := summands(self.body, _MOST_COMPONENTS)) > 1 else []

    def _by_trapezoids(self, functions: list[Node]) -> list[arb] | None:
        """For a double integral without cases, if its laws say where their mass lies."""
        parts, (low, high) = list(varying_parts(self.body)), map(constant, (self.low, self.high))
        has_cases = any(part.op in (select, is_positive, floor) for part in parts)
        has_scale = (
            len({mark.man_exp() for mark in self.landmarks}) > 2 or low.is_finite() or high.is_finite()
        )
        if not (_is_double(self.body) and self.hints and has_scale and low < high) or has_cases:
            return None
        with suppress(work.Unresolved):
            return by_clusters(lambda x: [*map(Balls({self.x: x}), functions)], low, high, self.landmarks)
        return None

    def _has_all_mass(self, *found: arb) -> bool:
        return all((mass * arb(1, (1, NOISE_BITS + 12 - ctx.prec))).overlaps(self._mass()) for mass in found)

    def _mass(self) -> arb:
        assert self.hints is not None
        rises = constant(self.low).mid() < constant(self.high).mid()
        levels = []
        for end, outermost in ((self.low, int(not rises)), (self.high, int(rises))):
            level = constant(substitute(self.hints.cdf, {self.x: end})) if constant(end).is_finite() else NAN
            levels.append(level if level.is_finite() else arb(outermost))  # at an end of the support
        return levels[1] - levels[0]


def _is_double(body: Node) -> bool:
    """Whether the variable stands under an inner integral sign."""
    return any(
        part.op is INTEGRAL and any(arg.variables for arg in part.args[2:]) for part in varying_parts(body)
    )


def _graded(marks: list[arb]) -> list[arb]:
    """With more points where a wide gap follows narrow ones. Its nodes would pass over the flank of a narrow law."""
    more = []
    for row in (marks, marks[::-1]):
        for place in range(_NEIGHBOURS, len(row)):
            width = row[place] - row[place - _NEIGHBOURS]
            room = abs(row[place + 1] - row[place]) if place + 1 < len(row) else arb.pos_inf()
            more += [
                (row[place] + width * times).mid() for times in _FLANK if 0 < 4 * abs(width) * times < room
            ]
    return [*marks, *more]


def _is_polynomial(node: Node) -> bool:
    return all(part.op in (SUM, PRODUCT) or not part.args for part in varying_parts(node))


def _obstacle(body: Node) -> str | None:
    """What in the integrand has no bounds off the real axis."""
    for part in varying_parts(body):
        if part.op is INTEGRAL and not any(arg.variables for arg in part.args[2:]):
            inner = _obstacle(part.data.at(part.data.variable, part.args[2:]))
            if inner:
                return inner
        elif any(len(s.args) > LONGEST_CHAIN and not _is_polynomial(s) for s in own_breaks(part) or ()):
            return "the integrand holds a logarithm or a quotient of long sums, which has no close bounds"
        elif part.args and part.op not in (SUM, PRODUCT, real_power, select, is_positive, floor):
            is_analytic = part.op.breaks and part.op.box is not no_box and (part.op.box or part.op.slope)
            if not is_analytic or any(arg.variables for arg in part.args[:-1]):
                return f"the integrand holds a varying {part.op.name}, which cannot be bounded"
    return None


def is_regular(body: Node, x: Node, end: Node, width: Node) -> bool:
    near = constant(end) + arb(0, abs(constant(width)) * CLEARANCE)
    return _is_smooth(body, Ranges(Slopes(x), near.lower(), near.upper()))


def _is_smooth(body: Node, ranges: Ranges) -> bool:
    """Whether nothing in the body is near a pole, a kink or the end of its domain. A guess will do."""
    for part in varying_parts(body):
        op = part.op
        if op is INTEGRAL:
            moving = [part.data.at(end, part.args[2:]) for end in part.args[:2] if end.variables]
            smooth = all(_is_smooth(node, ranges) for node in moving)
        elif op is PRODUCT:
            smooth = all(ranges(factor).sign() for factor, power in factors(part)[1] if power < 0)
        elif op in (real_power, is_positive):
            smooth = bool(ranges(part.args[0]).sign())
        elif op.domain != SUM.domain:
            domain, values = limits_of(op.domain), ranges(part.args[-1])
            smooth = domain.low < values.low and (values.high < domain.high or not domain.high.is_finite())
        else:
            smooth = op.ball is not None or not op.is_costly
        if not smooth:
            return False
    return True


def _running_integral(form: TailForm, node: Node) -> Node:
    """An integral whose limits move with t, as a function of t that builds on its earlier values."""
    if node.op is not INTEGRAL or any(arg.variables for arg in node.args[2:]):
        return node
    slope = ZERO
    for end, sign in zip(node.args, (-1, 1), strict=False):
        speed = form.slopes(end)
        if speed is None:
            return node
        if speed is not ZERO:
            slope += form(node.data.at(end, node.args[2:])) * speed * sign
    breaks = [form.slopes.breaks(end) for end in node.args[:2]]
    if _obstacle(slope) or None in breaks:
        return node
    values = RunningIntegral(node, Integrand(slope, form.slopes))
    of_ends = [each for group in breaks for each in group or ()]
    row = Operation("running integral", values, lambda _: slope, breaks=lambda _: of_ends, is_costly=True)
    return row(form.variable)


class RunningIntegral:
    """The values of an integral with moving limits, each found from a near one and a short integral."""

    def __init__(self, node: Node, slope: Integrand) -> None:
        self.node, self.slope = node, slope
        self.points: list[arb] = []
        self.values: list[arb] = []

    def __call__(self, t: arb) -> arb:
        point = t.mid()
        place = bisect_left(self.points, point)
        if place == len(self.points) or self.points[place] != point:
            self.values.insert(place, self._value(point, place))
            self.points.insert(place, point)
        if t.is_exact():
            return self.values[place]
        return self.values[place] + arb(0, t.rad()) * Balls({self.slope.variable: t})(self.slope.node)

    def _value(self, point: arb, place: int) -> arb:
        neighbours = [index for index in (place - 1, place) if 0 <= index < len(self.points)]
        best = NAN
        for index in sorted(neighbours, key=lambda index: abs(self.points[index] - point).mid()):
            start, known = self.points[index], self.values[index]
            stretch = (self.slope, min(start, point), max(start, point))
            ranges = Ranges(self.slope.slopes, *stretch[1:])
            if known.is_finite() and all(map(ranges.is_continuous, self.node.args[:2])):
                change = Quadrature([stretch], known.abs_lower(), INCREMENT_NOISE_BITS).run()
                value = known + change if start < point else known - change
                if value.rel_accuracy_bits() > ctx.prec - NOISE_BITS - 16:
                    return value
                best = value if not best.is_finite() or value.rad() < best.rad() else best
        if len(neighbours) == 2 and best.is_finite():
            return best
        try:
            fresh = Balls({self.slope.variable: point})(self.node)
        except work.Unresolved:
            if not best.is_finite():
                raise
            return best
        return best if best.is_finite() and not fresh.rad() < best.rad() else fresh
