"""The level sets of a function of the marker: its monotone stretches, its flat ones, and its infinite ones.

The support is cut where a formula changes and where the derivative changes sign. On each stretch the set above a level
is one interval, whose mass is a difference of tails.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, product
from operator import itemgetter

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    assume,
    attempt,
    between,
    briefly,
    decline,
    gap,
    is_at_most,
    is_below,
    known,
    known_equal,
    remembered,
)
from rocsym.algebra.inversion import invert, value_at
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration.terms import multiplied_out, single, terms_of
from rocsym.calculus.monotone import Run, runs_by_intervals, sign_runs, slope_of, trend_runs
from rocsym.distributions.base import Continuous, Course
from rocsym.distributions.invariance import is_reflection
from rocsym.distributions.pieces import Piece, segments
from rocsym.errors import ConditionError
from rocsym.groups import CONTROLS, Group
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.convolved import LongRoot
from rocsym.symbolic.kernel_sums import MANY, SEVERAL, kernels_in

ONLY_LAW = CONTROLS
"""The place of the pieces in stretches that follow a single law."""
_MOST_DENOMINATORS = 2
_PARTNER = dummy("y", "the other point of a level set")


@dataclass(frozen=True)
class Stretch:
    """An interval on which `level`, a function of `X`, rises (trend 1), falls (-1) or is flat (0).

    `pieces` are those of the laws whose mass is being followed. `turns` are the ends that are turning points, and
    `limits` the levels at both ends if they are known beforehand.
    """

    low: sp.Expr
    high: sp.Expr
    trend: int
    level: sp.Expr
    pieces: tuple[Piece, ...]
    turns: tuple[sp.Expr, ...] = ()
    limits: tuple[sp.Expr, ...] = ()

    def _level_at_end(self, end: sp.Expr, side: int) -> sp.Expr:
        if self.limits:
            return self.limits[side < 0]
        if not self.level.has(X):
            return self.level
        with between(X, self.low, self.high):
            is_turn = end in self.turns
            value = value_at(self.level, X, end) if is_turn else Approach(X, end, side).limit(self.level)
        return safe.hold_awkward(value if is_turn and self.is_long else tidy(value))

    @property
    def is_long(self) -> bool:
        """Whether the level holds a sum of kernels, which no algebra shortens."""
        return kernels_in(self.level) >= SEVERAL

    @cached_property
    def start(self) -> sp.Expr:
        return self._level_at_end(self.low, 1)

    @cached_property
    def stop(self) -> sp.Expr:
        if not self.trend:
            return self.start
        stop = self._level_at_end(self.high, -1)
        assume(self.trend * gap(self.start, stop), POSITIVE)
        return stop

    @property
    def floor(self) -> sp.Expr:
        return self.start if self.trend >= 0 else self.stop

    @property
    def ceiling(self) -> sp.Expr:
        return self.stop if self.trend >= 0 else self.start

    def point_at(self, level: sp.Expr) -> sp.Expr:
        """Where a monotone stretch has a level between its floor and its ceiling."""
        if known_equal(level, self.start):
            return self.low
        if known_equal(level, self.stop):
            return self.high
        return invert(self.level, X, level, self.low, self.high, self.trend)

    def partner(self, other: "Stretch") -> sp.Expr:
        """The point of this stretch that has the level which the other has at `X`."""
        if other is self:
            return X
        if other.level == self.level and not self.is_long and (mirror := _mirror(self)) is not None:
            return mirror
        if (centre := self.centre_with(other)) is not None:
            return 2 * centre - X
        with between(X, other.low, other.high):  # no case may depend on it
            return invert(self.level, X, other.level, self.low, self.high, self.trend)

    def centre_with(self, other: "Stretch") -> sp.Expr | None:
        """The point in which the two stretches of a pair mirror each other, with both laws and so with their ratio."""
        facing = [(self.low, other.high), (self.high, other.low)]
        sums = [own + end for own, end in facing if not (own.is_infinite and own == -end)]
        if len(self.pieces) < 2 or not sums or sp.Tuple(*sums).has(sp.oo, -sp.oo):
            return None
        centre, pairs = factored(sums[0] / 2), zip(self.pieces, other.pieces, strict=True)
        is_centre = known_equal(sums[0], sums[-1]) and all(is_reflection(*pair, centre) for pair in pairs)
        return centre if is_centre else None

    def mass(self, group: Group) -> sp.Expr:
        return self.pieces[group].mass(self.low, self.high)

    def mass_beyond(self, point: sp.Expr, group: Group, above: bool = True) -> sp.Expr:
        """The mass on the side of a point where the level is higher, or lower."""
        piece = self.pieces[group]
        return piece.mass(point, self.high) if (self.trend > 0) == above else piece.mass(self.low, point)


def _mirror(stretch: Stretch) -> sp.Expr | None:
    """The second solution of level(y) = level(x), where there are just two and it is a rational function of x."""
    with between(X, stretch.low, stretch.high):
        forms = [stretch.level, single(safe.exp(stretch.level), X).shape]
    for form in forms:
        for inner, outer in ((X, _PARTNER), (sp.log(X), sp.exp(_PARTNER))):
            unknown = dummy("z", "the inner function of a level")
            rational = safe.release(form).xreplace({inner: unknown})
            if rational.has(X) or not rational.is_rational_function(unknown):
                continue
            _, factors = factor_list(rational.xreplace({unknown: _PARTNER}) - rational)
            roots = [base for base, times in factors if times > 0 and base.has(_PARTNER)]
            slopes = [base.diff(_PARTNER) for base in roots]
            if len(roots) == 2 and not any(slope.has(_PARTNER) for slope in slopes):
                solutions = [
                    factored(_PARTNER - base / slope) for base, slope in zip(roots, slopes, strict=True)
                ]
                other = next(solution for solution in solutions if solution != unknown)
                return safe.hold_awkward(outer.xreplace({_PARTNER: other.xreplace({unknown: inner})}))
    return None


def stretches_of(
    level: sp.Expr, low: sp.Expr, high: sp.Expr, pieces: Sequence[Piece], runs: list[Run] | None = None
) -> list[Stretch]:
    runs = runs or trend_runs(level, X, low, high)
    turns = tuple(run.high for run in runs[:-1])
    return [Stretch(run.low, run.high, run.sign, level, tuple(pieces), turns) for run in runs]


def log_of_ratio(ratio: sp.Expr) -> sp.Expr:
    if ratio in (0, sp.oo):
        return -sp.oo if ratio == 0 else ratio
    return safe.hold_awkward(split_log(safe.hold_awkward(tidy(ratio))))


def straight_stretch(masses: Sequence[tuple[sp.Expr, sp.Expr]]) -> Stretch:
    """An atom, spread evenly over (0, 1). For each law it takes the mass below the atom, and that of the atom."""
    zero, one = sp.S.Zero, sp.S.One
    pieces = tuple(
        Piece(zero, one, mass, below + mass * X, 1 - below - mass * X, below, 1 - below - mass)
        for below, mass in (map(safe.hold_awkward, each) for each in masses)
    )
    (_, controls), (_, cases) = masses
    return Stretch(zero, one, 0, log_of_ratio(sp.oo if controls == 0 else cases / controls), pieces)


def _denominators(density: sp.Expr) -> int:
    """How many terms of a mixture's density are divided by a sum. Brought over one, they grow past all use."""
    return sum(
        any(
            each.base.is_Add and each.base.has(X) and safe.release(each.exp).is_negative
            for each in term.atoms(sp.Pow)
        )
        for term in sp.Add.make_args(density)
    )


def collected(density: sp.Expr) -> sp.Expr:
    """Between two kinks, many Laplace kernels are a·exp(x/h) + b·exp(-x/h). The long a and b go under short names."""
    if len(terms := sp.Add.make_args(density)) < MANY or kernels_in(density) or density.free_symbols != {X}:
        return density
    weights = sp.sift(map(_weight_and_shape, terms), itemgetter(1))
    sums = {shape: sp.Add(*(weight for weight, _ in like)) for shape, like in weights.items()}
    named = (shape * LongRoot("sum of weights", sp.S, weight) for shape, weight in sums.items())
    return sp.Add(*named) if SEVERAL * len(sums) <= len(terms) else density


@lru_cache(maxsize=1024)
def _weight_and_shape(term: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return sp.expand_power_exp(term).as_independent(X, as_Add=False)


@remembered
def log_density(piece: Piece) -> sp.Expr:
    with between(X, piece.low, piece.high):
        return split_log(collected(piece.density))


def log_ratio(controls: Piece, cases: Piece, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """ln(f₁/f₀) where the two pieces overlap, with like terms collected."""
    if controls.density == 0 or cases.density == 0:
        return sp.oo if controls.density == 0 else -sp.oo
    difference = log_density(cases) - log_density(controls)
    has_fractions = max(_denominators(controls.density), _denominators(cases.density)) > _MOST_DENOMINATORS
    if has_fractions or kernels_in(difference) >= SEVERAL:
        return difference
    with between(X, low, high):
        terms = terms_of(difference, X)
        return sp.Add(*(term.expr for term in multiplied_out(sp.Add(*(term.expr for term in terms)), X)))


def known_course(controls: Continuous, cases: Continuous) -> Course | None:
    return controls.ratio_course(controls, cases) or cases.ratio_course(controls, cases)


def ratio_stretches(controls: Continuous, cases: Continuous) -> list[Stretch]:
    """The stretches of the log likelihood ratio, from left to right, with the controls' and the cases' pieces."""
    stretches, trend = [], cases.trend_against(controls) or -controls.trend_against(cases)
    for low, high, pieces in segments(controls.pieces_with_tails(), cases.pieces_with_tails()):
        level = log_ratio(pieces[0], pieces[1], low, high)
        if course := known_course(controls, cases):
            return [Stretch(low, high, course[0], level, tuple(pieces), limits=course[1:])]
        find: Callable = attempt if kernels_in(level) < 2 * MANY else lambda rule, *given: rule(*given)
        runs = [Run(low, high, trend)] if trend else find(_runs_of_mixtures, level, pieces, low, high)
        stretches += stretches_of(level, low, high, pieces, runs)
    return stretches


def _runs_of_mixtures(level: sp.Expr, pieces: Sequence[Piece], low: sp.Expr, high: sp.Expr) -> list[Run]:
    """The ratio rises with Σ f g (ln g - ln f)' over all pairs of components, in which those that are shared cancel."""
    sides = [sp.Add.make_args(collected(piece.density)) for piece in pieces]
    if sp.Tuple(level, low, high).free_symbols != {X} or max(map(len, sides)) == 1:
        decline()
    count = kernels_in(level)
    if count < SEVERAL and max(_denominators(piece.density) for piece in pieces) < _MOST_DENOMINATORS:
        with briefly():
            if runs := attempt(sign_runs, slope_of(level, X), X, low, high, False):
                return runs
    with between(X, low, high):
        if not all(known(term, POSITIVE) for side in sides for term in side):
            decline()
        logs = {term: safe.release(split_log(term)) for side in sides for term in side}
    rates = {term: slope_of(log, X) for term, log in logs.items()}
    if count > 2:  # in linear time, unless the components that lead both laws cancel
        first, second = (sp.Add(*(f * rates[f] for f in side)) / sp.Add(*side) for side in sides)
        by_side = [tuple(map(logs.get, side)) for side in sides]
        if runs := attempt(runs_by_intervals, second - first, X, low, high, *by_side):
            return runs
    pairs = product(*sides) if count < 2 * MANY else decline("the turning points could not be proved")
    return runs_by_intervals(sp.Add(*(f * g * (rates[g] - rates[f]) for f, g in pairs)), X, low, high)


def never_turns_back(stretches: Sequence[Stretch], trend: int) -> bool:
    """Whether the level never falls (trend 1), or never rises (-1)."""
    return all(stretch.trend != -trend for stretch in stretches) and all(
        is_at_most(*(left.stop, right.start)[::trend]) for left, right in pairwise(stretches)
    )


def turns_back_between_ends(controls: Continuous, cases: Continuous, trend: int) -> bool:
    """Whether the limits at the ends of some piece show, without any turning point, that the ratio does."""
    for low, high, pieces in segments(controls.pieces(), cases.pieces()):
        level = log_ratio(pieces[0], pieces[1], low, high)
        with between(X, low, high):
            start, stop = (tidy(end.limit(level)) for end in ends(X, low, high)[::trend])
        if level.has(X) and (is_below(stop, start) or (start == stop and start.is_infinite)):
            return True
    return False


def overall_trend(stretches: Sequence[Stretch]) -> int | None:
    return next((trend for trend in (1, -1) if never_turns_back(stretches, trend)), None)


def mass_beyond_level(stretches: Sequence[Stretch], level: sp.Expr, group: Group, above: bool) -> sp.Expr:
    """The mass where the function exceeds the level, if `above`, or else where it does not."""
    total = sp.S.Zero
    for stretch, opposite in zip(stretches, reversed(stretches), strict=True):
        if stretch.trend < 0 < opposite.trend and stretch.centre_with(opposite) is not None:
            stretch = opposite  # its mass is the same, and so the two add up
        if is_at_most(stretch.ceiling, level):
            total += 0 if above else stretch.mass(group)
        elif not is_below(stretch.floor, level):
            total += stretch.mass(group) if above else 0
        else:
            total += stretch.mass_beyond(stretch.point_at(level), group, above)
    return total


def ratio_at(controls: Continuous, cases: Continuous, point: sp.Expr) -> sp.Expr:
    """f₁/f₀ at a point; at an end of a support, its limit from inside."""
    parts = segments(controls.pieces(), cases.pieces())
    for index, (low, high, (first, second)) in enumerate(parts):
        if is_below(point, low):
            break
        if (is_below if index + 1 < len(parts) else is_at_most)(point, high):
            if first.density == 0:
                return sp.oo
            with between(X, low, high):
                ratio = single(second.density / first.density, X).expr
                for end in ends(X, low, high):
                    if known_equal(point, end.end):
                        return end.limit(ratio)
                return safe.replace(safe.hold_awkward(tidy(second.density / first.density)), {X: point})
    raise ConditionError("the likelihood ratio is undefined where neither law has mass")
