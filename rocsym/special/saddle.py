"""The tails and the density of a generalized chi-squared variable, by an integral from a saddle point.

With K the cumulant function, P(Q > x) = Im ∫ exp(K(s) - sx)/s ds / π along any path that rises from
the positive axis, short of K's first pole, to i∞. Ours goes in steps of doubling length, each at 60° to
the axis and to the side where the integrand is smaller. Paths are kept, since neighbouring x share them.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import ceil, log2

from flint import acb, arb, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN
from rocsym.numeric.gauss import bits_of, usual_degree
from rocsym.numeric.walk import is_infinite

Term = tuple[arb, arb, arb]
"""The weight w, the degrees of freedom ν and the variance v of w·χ²(ν) + √v·Z, where Z² is part of the χ²."""

_ELLIPSES = (2.5, 4, 8)  # the sums of their half-axes, for an interval from -1 to 1
SPARE_BITS = 32
"""How many bits of the working precision are left to rounding errors."""
_MOST_HALVINGS = 6
_MOST_SADDLE_STEPS = 4000
_NODES_PER_EVALUATION = 8


@lru_cache(maxsize=64)
def _gauss_rule(degree: int, bits: int) -> list[tuple[arb, arb]]:
    half = [arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)]
    return [(side * t, weight) for t, weight in half for side in (1, -1)]


def _spend(nodes: int) -> None:
    work.current().spend(1 + nodes * (1 + ctx.prec // 400) ** 2 // _NODES_PER_EVALUATION)


def _cumulant(terms: Sequence[Term], s: acb) -> acb:
    logs = fractions = acb(0)
    for w, df, v in terms:
        gap = 1 - 2 * w * s
        logs += df * gap.log()
        fractions += v / gap
    return (s * s * fractions - logs) / 2


def _slope(terms: Sequence[Term], s: acb) -> acb:
    return sum((df * w + v * s * (1 - w * s) / (1 - 2 * w * s)) / (1 - 2 * w * s) for w, df, v in terms)


class _Panel:
    """A straight part of a path. With `power` 0 the integrand has its factor 1/s, and with 1 it has not."""

    def __init__(self, terms: Sequence[Term], start: acb, stop: acb) -> None:
        self.terms, self.middle, self.half = terms, (start + stop) / 2, (stop - start) / 2
        self.ends = start, stop
        self.value, self.slope = _cumulant(terms, self.middle).real, _slope(terms, self.middle)
        self.discs = [disc for size in _ELLIPSES if (disc := self._disc(size))]
        self.rules: dict[tuple[int, int], list[tuple[acb, acb]]] = {}

    def _disc(self, size: float) -> tuple[float, arb, arb] | None:
        """The radius of a disc around this ellipse, and how far K strays from its tangent in it."""
        radius = abs(self.half) * (size + 1 / arb(size)) / 2
        stray = arb(0)
        for w, df, v in self.terms:
            gap = abs(1 - 2 * w * self.middle)
            share = 2 * abs(w) * radius / gap
            if not share < 1:
                return None
            stray += (df * share * share / 4 + abs(v) * radius**2 / (2 * gap**3)) / (1 - share)
        # The disc must hold no pole of 1/s, nor any of the cuts, which lie on the axis beyond the poles.
        is_off_the_cuts = radius < self.middle.imag or all(
            2 * w * self.middle.real < 1 for w, _, _ in self.terms
        )
        return (size, radius, stray) if is_off_the_cuts and radius < abs(self.middle) else None

    @cached_property
    def halves(self) -> list["_Panel"]:
        return [_Panel(self.terms, self.ends[0], self.middle), _Panel(self.terms, self.middle, self.ends[1])]

    def _rule(self, degree: int, power: int) -> list[tuple[acb, acb]]:
        if (degree, power) not in self.rules:
            _spend(degree * len(self.terms))
            nodes = [(self.middle + self.half * t, weight) for t, weight in _gauss_rule(degree, ctx.prec)]
            self.rules[degree, power] = [
                (-s, _cumulant(self.terms, s).exp() * weight * (1 if power else 1 / s)) for s, weight in nodes
            ]
        return self.rules[degree, power]

    def integral(self, x: arb, power: int, tolerance: arb, halvings: int = 0) -> arb:
        """The imaginary part, with Gauss's error as `rocsym.numeric.gauss` bounds it."""
        height, steepness = self.value - self.middle.real * x, abs(self.slope - x)
        options = []
        for size, radius, stray in self.discs:
            bound = (height + steepness * radius + stray).exp() / (1 if power else abs(self.middle) - radius)
            scale = (5.1 * abs(self.half) * bound).upper()
            if scale.is_finite():
                options.append((max(bits_of(scale / tolerance), 1) / (2 * log2(size)), size, scale))
        if not options or min(options)[0] > 16 + ctx.prec // 3:
            if halvings == _MOST_HALVINGS:
                return NAN
            return sum(half.integral(x, power, tolerance, halvings + 1) for half in self.halves)
        least, size, scale = min(options)
        degree = usual_degree(4 * ceil(least / 4))
        _spend(degree)
        total = sum([(s * x).exp() * weight for s, weight in self._rule(degree, power)])
        return (total * self.half).imag + arb(0, scale / arb(size) ** (2 * degree))


class _Corner:
    """A point of a path, with the two ways on."""

    def __init__(self, terms: Sequence[Term], s: acb, step: arb, before: acb | None = None) -> None:
        self.terms, self.s, self.step, self.before = terms, s, step, before
        self.value = _cumulant(terms, s).real

    def height(self, x: arb) -> arb:
        return self.value - self.s.real * x

    @cached_property
    def onward(self) -> list["_Corner"]:
        ends = ((self.s + self.step * acb(side, 1.75) / 2).mid() for side in (1, -1))
        return [
            _Corner(self.terms, end, self.step * (1 if self.before is None else 2), self.s) for end in ends
        ]

    @cached_property
    def panel(self) -> _Panel:
        return _Panel(self.terms, self.before, self.s)

    @cached_property
    def upward(self) -> tuple[arb, arb]:
        """G and κ such that, from a + ib straight up to a + iτ, |exp K| grows by at most exp(G) (τ/b)^-κ."""
        growth, decay, rise = arb(0), arb(0), self.s.imag
        for w, df, v in self.terms:
            real, imaginary = 1 - 2 * w * self.s.real, 2 * w * rise
            square = real * real + imaginary * imaginary
            decay += v * rise * rise if w.is_zero() else df * imaginary * imaginary / (2 * square)
            if not real > 0:
                growth += abs(v * real) / (8 * w * w * square)
        return growth, decay


class Side:
    """The upper tail of one variable, at one precision."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.mean = sum((w * df for w, df, _ in terms), arb(0))
        self.spread = sum((2 * df * w * w + v for w, df, v in terms), arb(0)).sqrt().mid()
        largest = max(w.upper() for w, _, _ in terms)
        self.pole = (1 / (2 * largest)).lower() if largest > 0 else arb.pos_inf()
        is_bounded = all(w < 0 for w, _, _ in terms)
        self.end = -sum((v / (4 * w) for w, _, v in terms), arb(0)) if is_bounded else arb.pos_inf()
        self.shapes: dict[tuple, tuple[arb, arb]] = {}
        self.starts: dict[tuple, _Corner] = {}

    def _saddle(self, x: arb) -> _Corner | None:
        """The first point of a bisection that is within a standard step of the minimum of K(s) - sx - ln s."""
        low, high, s = arb(0), self.pole, min((1 / self.spread).mid(), (self.pole / 2).mid())
        for _ in range(_MOST_SADDLE_STEPS):
            key = s.man_exp()
            if key not in self.shapes:
                gaps = [(w, df, v, 1 - 2 * w * s) for w, df, v in self.terms]
                bend = sum((2 * df * w * w + v / gap) / (gap * gap) for w, df, v, gap in gaps) + 1 / (s * s)
                self.shapes[key] = _slope(self.terms, acb(s)).real - 1 / s, bend.sqrt()
            slope, sharpness = self.shapes[key]
            if 3 * abs(slope - x) < 2 * sharpness:
                if key not in self.starts:
                    step = min((2 / sharpness).mid(), (s / 2).mid(), ((self.pole - s) / 2).mid())
                    self.starts[key] = _Corner(self.terms, acb(s), step)
                return self.starts[key]
            if not (slope < x or slope > x):
                break
            low, high = (s, high) if slope < x else (low, s)
            s = min((2 * s).mid(), ((low + high) / 2).mid())
            if not low < s < high:
                break
        return None

    def integral(self, x: arb, power: int) -> arb:
        """P(Q > x) for the power 0, and the density for 1."""
        if x > self.end or (x >= self.end and not power):
            return arb(0)
        corner = self._saddle(x) if x < self.end else None
        if corner is None:
            return NAN
        size = corner.height(x).exp() * corner.step / (1 if power else corner.s.real)
        tolerance, total = (size * arb((1, SPARE_BITS - ctx.prec))).abs_upper(), arb(0)
        for _ in range(4 * ctx.prec):
            _spend(8 * len(self.terms))
            corner = min(corner.onward, key=lambda each: each.height(x).mid())
            total += corner.panel.integral(x, power, tolerance)
            growth, decay = corner.upward
            rest = (corner.height(x) + growth).exp() * corner.s.imag**power
            if not total.is_finite() or rest < (tolerance + total.rad()) * decay.min(1):
                break
        if not decay > power:
            work.current().estimate("the density of so few squares has no bound on the rest of its path")
        rest /= decay - power if decay > power else decay
        return (total + arb(0, rest.abs_upper())) / arb.pi()


class Variable:
    """A sum of terms, at one precision."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.sides = {1: Side(terms), -1: Side([(-w, df, v) for w, df, v in terms])}

    def _side_of(self, x: arb) -> int:
        return 1 if x.mid() > self.sides[1].mean.mid() else -1

    def density(self, x: arb) -> arb:
        side = self._side_of(x)
        return arb(0) if is_infinite(x) else self.sides[side].integral(side * x, 1)

    def tail(self, x: arb, upper: bool) -> arb:
        side = self._side_of(x)
        value = arb(0) if is_infinite(x) else self.sides[side].integral(side * x, 0)
        if not value.is_finite():
            # Next to an end of the support, or too far out for this precision: a point further in gives a bound.
            end = self.sides[side].end
            slack = 256 * (x.rad() + end.rad()) + (abs(end) + self.sides[side].spread) * arb(
                (1, 8 - ctx.prec)
            )
            inner = ((side * x).min(end) - slack).lower() if end.is_finite() else (side * x).lower()
            value = arb(0).union(self.sides[side].integral(inner, 0)) if inner.is_finite() else NAN
        return value if (side > 0) == upper else 1 - value
