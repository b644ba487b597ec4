"""When a limit or Taylor's formula, in a small positive step, passes under an integral or a sum.

All rests on Lebesgue's theorem of dominated convergence. Mass must not escape to an end of the range, as that of
h·exp(-h·x) does while the integrand tends to 0 at every x.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    briefly,
    decline,
    gap,
    known,
    known_equal,
    remembered,
    signs,
    spend,
    unrecorded,
)
from rocsym.algebra.continuity import operations_on
from rocsym.algebra.expansions import Accrued, Large, small
from rocsym.algebra.powers import absolute, real_power
from rocsym.algebra.rational import factored
from rocsym.algebra.series import STEP, effort_of_derivative, sign_near
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.domination import (
    CLOSE,
    EFFORT_OF_A_CLOSED_FORM,
    Span,
    at_zero,
    body_and_span,
    bounds_of,
    close_by,
    is_dominated,
    is_probability,
    is_share,
    is_smooth,
    separate_terms,
    whole_base,
)
from rocsym.calculus.integration import integrate
from rocsym.special import Probability
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, REAL, ZERO
from rocsym.symbolic.implicit import Root

Limit = Callable[[sp.Expr], sp.Expr]


def _between_fixed_ends(body: sp.Expr, over: Span) -> tuple[sp.Expr, Span]:
    x, low, high = over.x, over.low, over.high
    if not (low.has(STEP) or high.has(STEP)):
        return body, over
    if over.is_whole:
        decline("the number of its terms changes")
    start, width = (high, -1) if low.is_infinite else (low, 1) if high.is_infinite else (low, high - low)
    is_finite = not (low.is_infinite or high.is_infinite)
    moved = safe.replace(body, {x: start + width * x}) * (width if is_finite else 1)
    return moved, replace(over, low=sp.S.Zero, high=sp.S.One if is_finite else sp.oo)


def taylor_under(node: sp.Expr, degree: int) -> list[sp.Expr]:
    """Taylor's coefficients up to this degree, as far as the derivatives of the integrand are dominated."""
    # They hold on both sides of 0. So both sides get the same integrals, which then are seen to agree.
    side, node = min(
        (1, node), (-1, safe.replace(node, {STEP: -STEP})), key=lambda each: _minus_signs(each[1])
    )
    found: list[sp.Expr] = []
    with suppress(Declined):
        while len(found) <= degree:
            found.append(side ** len(found) * _coefficient(node, len(found))[0])
    return found


def _minus_signs(expr: sp.Expr) -> tuple[int, str]:
    return (text := sp.srepr(expr)).count("-"), text


@remembered
def _coefficient(node: sp.Expr, n: int) -> tuple[sp.Expr, sp.Expr]:
    """The n-th coefficient, and the integrand's n-th derivative over n!."""
    body, over = _between_fixed_ends(*body_and_span(node))
    slope = _coefficient(node, n - 1)[1].diff(STEP) / n if n else body
    spend(effort_of_derivative(slope))
    if slope.has(sp.Derivative):
        decline()
    if not n and not is_smooth(body, over):
        decline()
    # The derivative of a probability in its shape is an integral of the density's, and so is bounded too.
    in_shapes = slope.atoms(sp.Integral, sp.Sum) - body.atoms(sp.Integral, sp.Sum)
    shaped = (each for each in body.atoms(sp.Function) if sp.Tuple(*each.args[:-1]).has(STEP))
    if in_shapes and not all(isinstance(each, Probability) for each in shaped):
        decline()
    with close_by(body, over, -CLOSE):

        def is_bounded(term: sp.Expr) -> bool:
            rest = sp.Mul(*(each for each in sp.Mul.make_args(term) if whole_base(each) not in in_shapes))
            return term == 0 or any(map(over.converges, bounds_of(rest)))

        for part in sp.Add.make_args(slope):
            if not (is_bounded(part) or all(map(is_bounded, separate_terms(part, over.x)))):
                decline()
    if over.is_whole and not n:
        with suppress(Declined):
            return over.closed(at_zero(body)), slope
        return at_zero(node), slope  # with the bounds that prove its digits
    return over.total(at_zero(slope)), slope


def limit_under(node: sp.Expr, limit: Limit) -> sp.Expr:
    """The integral or the sum as its limit and something small, where the integrand is not smooth in the step."""
    body, over = body_and_span(node)
    body, over = _between_fixed_ends(body, over)
    for before, each, rest in _rewritten(body, over):
        for cuts in _cuts(each, rest, limit):
            parts = [
                replace(rest, low=low, high=high) for low, high in pairwise((rest.low, *cuts, rest.high))
            ]
            with suppress(Declined):
                return sp.Add(before, *(_by_terms(each, part, limit) for part in parts))
    decline("it was not shown that the limit passes under the integral or the sum")


def _rewritten(body: sp.Expr, over: Span) -> Iterator[tuple[sp.Expr, sp.Expr, Span]]:
    """The integral or the sum, in several ways, as something plus another one."""
    yield sp.S.Zero, body, over
    if not over.is_whole:
        yield from ((sp.S.Zero, each, over) for each in _standardized(body, over))
        if (found := attempt(_by_parts, body, over)) is not None:
            yield *found, over
    elif over.high == sp.oo and not over.low.is_infinite:
        # As a rate falls to 0, the first count takes all the mass.
        yield safe.replace(body, {over.x: over.low}), body, replace(over, low=over.low + 1)


def _by_parts(body: sp.Expr, over: Span) -> tuple[sp.Expr, sp.Expr]:
    """A density may tend to an atom, and so to no density, while its distribution function still has a limit."""
    x, t = over.x, dummy("t", "of an antiderivative")
    fixed = [each for each in sp.Mul.make_args(body) if each.has(x) and not each.has(STEP)]
    with between(STEP, sp.S.Zero, CLOSE), briefly(EFFORT_OF_A_CLOSED_FORM):
        with over.inside():
            share = sp.Mul(*(list(filter(is_probability, fixed)) or filter(is_share, fixed)))
            with unrecorded():
                below = tidy(integrate(safe.replace(body / share, {x: t}), t, over.low, x))
            last = Approach(x, over.high, -1).limit(share)
        return last * over.closed(body / share), -below * share.diff(x)


def with_moving_ends(node: sp.Expr, limit: Limit) -> sp.Expr:
    """An integral or a sum whose ends alone move. If it converges at their limits, it is continuous in them."""
    body, over = body_and_span(node)
    if body.has(STEP):
        decline()
    last = replace(over, low=limit(over.low), high=limit(over.high))
    for end, there in ((over.low, last.low), (over.high, last.high)):
        if not end.has(STEP):
            continue
        if over.is_whole and not there.is_infinite:
            decline()
        side = -sp.sign(there) if there.is_infinite else sign_near(end - there)
        with between(over.x, *((there, sp.oo) if side > 0 else (-sp.oo, there))):
            if not Approach(over.x, there, side).converges(body, sp.S.One):
                decline()
    rates = (
        side * end.diff(STEP) * safe.replace(body, {over.x: end})
        for side, end in ((-1, over.low), (1, over.high))
        if end.has(STEP)
    )
    is_plain = not (over.is_whole or sp.Tuple(over.low, over.high).has(Root, sp.Integral, sp.Sum))
    change = Accrued(STEP, sp.Add(*rates)) if is_plain else small(STEP)
    return change + (0 if known_equal(last.low, last.high) else last.total(body))


def _by_terms(body: sp.Expr, over: Span, limit: Limit) -> sp.Expr:
    if body == 0:
        return body
    if (whole := attempt(_of_product, body, over, limit)) is not None:
        return whole
    with close_by(body, over, sp.S.Zero):
        terms = separate_terms(body, over.x)
    return sp.Add(*(_of_product(term, over, limit) for term in terms)) if terms[1:] else decline()


def _of_product(body: sp.Expr, over: Span, limit: Limit) -> sp.Expr:
    """By dominated convergence, by its extension to bounds that move, or else by monotone convergence."""

    def pointwise(expr: sp.Expr) -> sp.Expr:
        with over.inside():
            return limit(expr)

    with close_by(body, over, sp.S.Zero):
        bounds = bounds_of(body)
    for bound in bounds:
        constant, shape = bound.as_independent(over.x, as_Add=False)
        if is_dominated(shape, over):
            if not (body / constant).has(STEP):
                return constant * over.total(body / constant)
            total = over.total(pointwise(body / constant))
            if total != 0 or not limit(constant).is_infinite:  # 0·∞ would say nothing
                return constant * (total + small(STEP))
    for bound in bounds:
        if attempt(_keeps_its_mass, bound, over, limit):
            return over.total(pointwise(body)) + small(STEP)
    with close_by(body, over, sp.S.Zero):
        if signs(body.diff(STEP)) == REAL or not over.converges(body):
            decline()
    last = pointwise(body)
    if last.is_infinite:
        return sp.sign(last) * Large(*small(STEP).args)
    return over.total(last) + small(STEP) if is_dominated(last, over) else decline()


def _keeps_its_mass(weight: sp.Expr, over: Span, limit: Limit) -> bool:
    """Whether the integral of a weight tends to that of its limit. Then it dominates as a fixed one does (Scheffé)."""
    with close_by(weight, over, sp.S.Zero):
        if not known(weight, NONNEGATIVE):
            return False
    with over.inside():
        last = limit(weight)
    with between(STEP, sp.S.Zero, CLOSE), briefly(EFFORT_OF_A_CLOSED_FORM):
        mass = over.closed(weight)
    return not last.is_infinite and known(tidy(limit(mass) - over.closed(last)), ZERO)


def _lines(body: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """The zero and the slope of each moving line in x of which an argument, or a term of one, is a power."""
    calls = (node for node in operations_on(STEP, body) if node.is_Pow or node.is_Function)
    inner = (
        each
        for node in calls
        for arg in node.args
        if isinstance(arg, sp.Expr)
        for each in (arg, *sp.Add.make_args(arg))
    )
    found = []
    for each in inner:
        factor, rest = each.as_independent(x, as_Add=False)
        line, times = rest.as_base_exp()
        if (
            each.has(STEP)
            and line.has(x)
            and not times.has(x)
            and line.is_polynomial(x)
            and not (slope := line.diff(x)).has(x)
        ):
            scale = factor.as_independent(STEP, as_Add=False)[1]
            with between(STEP, sp.S.Zero, CLOSE):
                found.append((factored(x - line / slope), slope * real_power(absolute(scale), 1 / times)))
    return list(dict.fromkeys(found))


def _cuts(body: sp.Expr, over: Span, limit: Limit) -> Iterator[tuple[sp.Expr, ...]]:
    """None, and then each point at which the integrand may tend to a jump: as Φ(x/h) does at 0, and x^(1/h) at 1."""
    yield ()
    points = () if over.is_whole else (*(attempt(limit, zero) for zero, _ in _lines(body, over.x)), sp.S.One)
    for each in dict.fromkeys(points):
        if each is not None and all(
            known(gap(*pair), POSITIVE) for pair in ((over.low, each), (each, over.high))
        ):
            yield (each,)


def _standardized(body: sp.Expr, over: Span) -> Iterator[sp.Expr]:
    """The integrand in variables that follow a weight which moves away or spreads out, over the same range."""
    x = over.x
    for zero, slope in () if over.high != sp.oo else _lines(body, x):
        with between(STEP, sp.S.Zero, CLOSE):
            slope = slope if known(slope, POSITIVE) else -slope
            if not known(slope, POSITIVE) or not (over.low == -sp.oo or over.low == zero == 0):
                continue
            with over.inside():
                moved = tidy(safe.replace(body, {x: zero + x / slope}) / slope)
        yield moved
