"""Where a function of one variable is positive or negative, and so where another rises or falls."""

from collections.abc import Callable
from itertools import pairwise, permutations
from typing import NamedTuple

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    facts,
    in_order,
    is_below,
    is_positive,
    is_zero,
    known,
    known_equal,
    sign,
    signs,
)
from rocsym.algebra.continuity import is_continuous, operations_on
from rocsym.algebra.inversion import abridged, invert
from rocsym.algebra.ordinary import derivative
from rocsym.algebra.powers import square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.series import STEP, limit_near
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration.terms import Term, linear, multiplied_out, single
from rocsym.errors import PrecisionError
from rocsym.symbolic.conditions import NEGATIVE, NONZERO, POSITIVE, ZERO, Condition

_Flips = tuple[int, list[sp.Expr]]
"""The sign next to the lower end, and the points where it flips."""
_MOST_CUTS = 64
_Z = dummy("z", "of a digamma")


class Run(NamedTuple):
    """An interval, and the sign that a function keeps on it."""

    low: sp.Expr
    high: sp.Expr
    sign: int


def slope_of(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative, with that of I_ν written through I_ν and I_(ν+1), so that like terms cancel."""
    lowered = {}
    for bessel in expr.atoms(sp.besseli):
        order, z = bessel.args
        lowered[sp.besseli(order - 1, z)] = sp.besseli(order + 1, z) + 2 * order / z * bessel
    # SymPy's derivative of |z| is that of a complex z.
    sizes = {each: sp.Dummy() for each in expr.atoms(sp.Abs) if each.has(x)}
    plain = expr.xreplace(sizes)
    slope = derivative(plain, x) + sp.Add(
        *(plain.diff(name) * name * slope_of(each.args[0], x) / each.args[0] for each, name in sizes.items())
    )
    if sizes and slope.has(sp.Derivative):
        decline("a function in it has no slope")
    return slope.xreplace({name: each for each, name in sizes.items()}).xreplace(lowered)


def sign_runs(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, by_intervals: bool = True
) -> list[Run]:
    """The interval, cut at every change of sign. It declines rather than miss one."""
    with between(x, low, high):
        found = attempt(_by_factors, expr, x, low, high, _of_factor)
        if found is None and (not by_intervals or sp.Tuple(expr, low, high).free_symbols - {x}):
            decline("the turning points have no formula")
        # Over one denominator, terms that grow and cancel in a tail are gone; but the formula is longer.
        found = (
            found
            or attempt(_by_intervals, expr, x, low, high)
            or _by_factors(expr, x, low, high, _of_any_factor)
        )
    return _runs(*found, low, high)


def runs_by_intervals(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, *logs: tuple) -> list[Run]:
    return _runs(*_by_intervals(expr, x, low, high, *logs), low, high)


def _runs(first: int, flips: list[sp.Expr], low: sp.Expr, high: sp.Expr) -> list[Run]:
    runs: list[Run] = []
    for left, right in pairwise([low, *in_order(flips), high]):
        first *= (-1) ** sum(known_equal(left, flip) for flip in flips)
        if runs and runs[-1].sign == first:
            left = runs.pop().low
        runs.append(Run(left, right, first))
    return runs


def _by_factors(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, of_factor: Callable[..., _Flips]
) -> _Flips:
    if len(possible := signs(expr)) == 1:
        return min(possible), []
    constant, factors = factor_list(safe.release(sp.Add(*(term.expr for term in multiplied_out(expr, x)))))
    first = int(sp.sign(constant))
    flips: list[sp.Expr] = []
    for base, times in factors:
        own_sign, own_flips = (
            of_factor(safe.hold_awkward(base), x, low, high) if base.has(x) else (sign(base), [])
        )
        if own_sign == 0:
            return 0, []
        if times % 2:
            first, flips = first * own_sign, flips + own_flips
    return first, flips


def _of_factor(factor: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    if len(possible := signs(factor)) == 1:
        return min(possible), []
    # The constant is asked about last: once a slope is known to vanish, it is simpler.
    parts = sorted(multiplied_out(factor, x), key=lambda part: part.shape == 1)
    # Where a term changes sign, the roots of a quadratic need no case for each coefficient that may vanish.
    is_open = any(0 in signs(part.coefficient) for part in parts) and not factor.has(sp.sin, sp.cos)
    is_open = is_open and not all(known(part.shape, POSITIVE) for part in parts)
    if is_open and (found := attempt(_as_quadratic, parts, x, low, high)):
        return found
    if not (parts := [part for part in parts if not is_zero(part.coefficient)]):
        return 0, []
    if (
        all(known(part.shape, POSITIVE) for part in parts)
        and len({sign(part.coefficient) for part in parts}) == 1
    ):
        return sign(parts[0].coefficient), []
    if cuts := _quarter_turns(factor, x, low, high):
        return _joined(factor, x, [low, *cuts, high])
    return _as_quadratic(parts, x, low, high)


def _as_quadratic(parts: list[Term], x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    """Look for a polynomial of degree 1 or 2 in one monotone function g."""
    weights = {part.shape: part.coefficient for part in parts}
    for unit, shape in permutations(dict.fromkeys([sp.S.One, *weights, x]), 2):
        g = single(shape / unit, x).expr if unit != 1 else shape
        powers = [unit, shape, single(shape * g, x).shape if not g.has(sp.log) else shape * g]
        if known(unit, POSITIVE) and set(weights) <= set(powers) and (trend := _plain_trend(g, x)):
            c, b, a = (weights.get(power, sp.S.Zero) for power in powers)
            return _of_quadratic(c, b, a, g, trend, x, low, high)
    decline("the turning points have no formula")


def _of_any_factor(factor: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    return (
        attempt(_of_factor, factor, x, low, high)
        or attempt(_by_slope, factor, x, low, high)
        or _by_intervals(factor, x, low, high)
    )


def crossings_of_steps(
    line: sp.Expr, step: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> list[sp.Expr] | None:
    """The points inside the interval at which a line is a multiple of the step, if they are few and known."""
    found = linear(line, x)
    if found is None or low.is_infinite or high.is_infinite or signs(found[1]) not in (POSITIVE, NEGATIVE):
        return None
    start, slope = (sign(found[1]) * each for each in found)
    first, last = (
        facts().steps_below(factored(safe.release(start + slope * end)), step) for end in (low, high)
    )
    if first is None or last is None or last - first > _MOST_CUTS:
        return None
    points = (safe.hold_awkward(tidy((k * step - start) / slope)) for k in range(first + 1, last + 1))
    return [point for point in points if not known_equal(point, high)]


def _quarter_turns(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[sp.Expr]:
    """Points between which a sine or cosine in the expression keeps its sign and its direction."""
    waves = sorted(expr.atoms(sp.sin, sp.cos), key=sp.default_sort_key)
    return next(
        filter(None, (crossings_of_steps(wave.args[0], sp.pi / 2, x, low, high) for wave in waves)), []
    )


def _joined(expr: sp.Expr, x: sp.Symbol, points: list[sp.Expr]) -> _Flips:
    runs = [run for left, right in pairwise(points) for run in sign_runs(expr, x, left, right, False)]
    if len({run.sign == 0 for run in runs}) > 1:
        decline()
    return runs[0].sign, [left.high for left, right in pairwise(runs) if left.sign != right.sign]


def _by_slope(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    """A function has one sign if it has that sign, or is 0, at both ends and has it at every turning point.

    This settles a zero of high order at an end, as of 1 - (1 + x + x²/2)exp(-x), which no interval can.
    """
    parts = multiplied_out(expr, x)
    # Divided by the exponential that stands alone, that term drops out of the slope.
    exponentials = [part.without("coefficient", "power", "sums", "logs", "others").shape for part in parts]
    rarest = min(exponentials, key=exponentials.count, default=sp.S.One)
    expr = sp.Add(*((part * single(1 / rarest, x)).expr for part in parts))
    if not is_continuous(expr, x):
        decline()
    runs = sign_runs(slope_of(expr, x), x, low, high, False)
    values = [safe.replace(expr, {x: run.high}) for run in runs[:-1]]
    values += [end.limit(expr) for end in ends(x, low, high)]
    found = {sign(tidy(value)) for value in values} - {0}
    if not found and len(runs) == 1 and runs[0].sign == 0:
        return 0, []
    return (found.pop(), []) if len(found) == 1 else decline()


def _by_recurrence(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> _Flips:
    """If g tends to 0 at ∞ and g(x) - g(x + h) keeps one sign, so does g. For digammas, that step is rational.

    This is the lemma of Elbert and Laforgia, "On some properties of the gamma function" (2000).
    """
    digammas = sorted((each for each in expr.atoms(sp.polygamma) if each.has(x)), key=sp.default_sort_key)
    rates = [each.args[1].diff(x) for each in digammas]
    if high != sp.oo or not digammas or not all(rate.is_Rational and rate > 0 for rate in rates):
        decline()
    step, weight = (
        sp.ilcm(1, *(rate.q for rate in rates)),
        factored(expr.xreplace({digammas[0]: _Z}).diff(_Z)),
    )
    if signs(weight) not in (POSITIVE, NEGATIVE) or max(rates) * step > _MOST_CUTS:
        decline()
    g = sp.Add(*(term / weight for term in sp.Add.make_args(expr)))
    later = {
        each: each
        + sum(sp.diff(1 / _Z, _Z, each.args[0]).xreplace({_Z: each.args[1] + j}) for j in range(rate * step))
        for each, rate in zip(digammas, rates, strict=True)
    }
    runs = sign_runs(factored(g - g.xreplace({**later, x: x + step})), x, low, high, False)
    if runs[1:] or limit_near(safe.replace(g, {x: 1 / STEP})) != 0:
        decline()
    return runs[0].sign * sign(weight), []


def runs_by_slope(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Run]:
    """Like `sign_runs`, for a function with parameters whose factors can be judged by their turning points."""

    def of_factor(*args: sp.Expr) -> _Flips:
        return attempt(_of_factor, *args) or attempt(_by_recurrence, *args) or _by_slope(*args)

    with between(x, low, high):
        found = _by_factors(expr, x, low, high, of_factor)
    return _runs(*found, low, high)


def zeros(
    expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, by_intervals: bool = True
) -> list[sp.Expr]:
    """The points inside the interval where a continuous function crosses 0, or touches it as it turns.

    Without `by_intervals`, it gives only those that have a formula.
    """
    found: list[sp.Expr] = []
    with between(x, low, high):
        is_off_zero = known(expr, NONZERO) or (by_intervals and attempt(_learn_sign, expr, x, low, high))
        factors = [] if is_off_zero else factor_list(safe.release(expr))[1]
    for base in (safe.hold_awkward(base) for base, times in factors if times > 0 and base.has(x)):
        if base.is_Pow or isinstance(base, sp.Abs):
            found += zeros(base.args[0], x, low, high, by_intervals) if base.args[0].has(x) else []
        elif by_intervals:
            found += _zeros_of_factor(base, x, sign_runs(base, x, low, high))
        else:
            found += _zeros_of_factor(base, x, attempt(sign_runs, base, x, low, high, False) or [])
    return in_order(found)


def _learn_sign(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> bool:
    """Whether it is monotone between limits on one side of 0, as a baseline distribution function is."""
    for inner in operations_on(x, expr)[:-1]:
        if inner.is_Add and not known(inner, NONZERO):
            attempt(_learn_sign, inner, x, low, high)
    limits = [signs(tidy(end.limit(expr))) for end in ends(x, low, high)]
    side = frozenset().union(*limits) - ZERO
    if len(side) != 1 or side not in limits or not is_continuous(expr, x):
        return False
    _, *turns = sign_runs(factored(slope_of(expr, x)).as_independent(x, as_Add=False)[1], x, low, high, False)
    core = decline() if turns else facts().reduce(Condition(expr, side))
    facts().learn(core.expr, core.signs)  # so that it is known in any spelling
    facts().learn(expr, side)
    return True


def _zeros_of_factor(expr: sp.Expr, x: sp.Symbol, runs: list[Run]) -> list[sp.Expr]:
    found = [run.high for run in runs[:-1]]
    for run in runs:
        with between(x, run.low, run.high):
            if known(expr, NONZERO):
                continue
        # Where the turning points have no formula, intervals have proved the sign, and they do not pass a zero.
        turns = attempt(sign_runs, slope_of(expr, x), x, run.low, run.high, False) or []
        for before, after in pairwise(turns):
            if after.sign == run.sign and is_zero(tidy(safe.replace(expr, {x: before.high}))):
                found.append(before.high)
    return found


def _plain_trend(g: sp.Expr, x: sp.Symbol) -> int:
    term = single(g.diff(x), x)
    if not (term.has_only("exponent", "sums") or g.has(sp.sin, sp.cos)):
        return 0
    side = 1 if known(term.shape, POSITIVE) else -1 if known(term.shape, NEGATIVE) else 0
    return side * sign(term.coefficient) if side and is_continuous(g, x) else 0


def _of_quadratic(
    c: sp.Expr, b: sp.Expr, a: sp.Expr, g: sp.Expr, trend: int, x: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> _Flips:
    if is_zero(a):
        first, roots = (sign(c), []) if is_zero(b) else (sign(b), [factored(-c / b)])
    elif is_positive(b**2 - 4 * a * c):
        first, roots = sign(a), [(side * square_root(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1)]
    else:
        return sign(a), []
    least, most = (end.limit(g) for end in ends(x, low, high)[::trend])
    flips = []
    for root in roots:
        if not is_below(least, root):
            continue
        if not is_below(root, most):
            first = -first
            continue
        first *= -trend
        flips.append(safe.hold_awkward(tidy(invert(g, x, root, low, high, trend))))
    return first, flips


def _by_intervals(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, *logs: tuple) -> _Flips:
    try:
        flips, pattern = numeric.sign_pattern(*map(safe.release, (expr, x, low, high)), logs=logs)
    except PrecisionError as error:
        decline(f"the turning points could not be proved ({error})")
    return pattern[0], [*map(abridged, flips)]


def trend_runs(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Run]:
    """The interval, cut into the parts where the expression rises, falls or is flat."""
    slope = slope_of(expr, x)
    return [Run(low, high, 0)] if known(slope, ZERO) else sign_runs(slope, x, low, high)
