"""When a limit or Taylor's formula, in a small positive step, passes under an integral or a sum.

All rests on Lebesgue's theorem of dominated convergence. Mass must not escape to an end of the range, as that of
h·exp(-h·x) does while the integrand tends to 0 at every x.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    Declined,
    assume,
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
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.expansions import Large, small
from rocsym.algebra.powers import absolute, real_power
from rocsym.algebra.rational import factored
from rocsym.algebra.series import STEP, sign_near
from rocsym.algebra.sums import addends, size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration import integrate
from rocsym.special import Probability
from rocsym.special.shapes import variable_for
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE, REAL, ZERO
from rocsym.symbolic.discrete import RoughSummand, Sum, Summand
from rocsym.symbolic.implicit import integral

CLOSE = sp.Rational(1, 10**9)
"""What holds for all steps below this holds for all small ones."""
_EFFORT_OF_A_CLOSED_FORM = 1000
_MOST_BOUNDS = 6

Limit = Callable[[sp.Expr], sp.Expr]


@dataclass(frozen=True)
class _Range:
    """What an integral runs over, or a sum if it `is_whole`."""

    x: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    is_whole: bool
    bounds: tuple[sp.Expr, ...] = ()
    """Those of a `Summand`, which show where the large terms lie."""

    @contextmanager
    def inside(self) -> Iterator[None]:
        with between(self.x, self.low - int(self.is_whole), self.high + int(self.is_whole)):
            for room in (self.x - self.low, self.high - self.x) if self.is_whole else ():
                if not room.has(sp.oo, -sp.oo):
                    assume(room, NONNEGATIVE)
            yield

    def total(self, body: sp.Expr) -> sp.Expr:
        """The integral or the sum, in closed form if the rules find one."""
        with self.inside():
            factor, body = tidy(body).as_independent(self.x, as_Add=False)
        if factor == 0:
            return sp.S.Zero
        with suppress(Declined), briefly(_EFFORT_OF_A_CLOSED_FORM):
            return factor * self.closed(body)
        if self.is_whole:
            bounds = [_at_zero(each) for each in self.bounds]
            is_guided = bounds and not sp.Tuple(*bounds).has(sp.nan, sp.zoo)
            return factor * Sum(
                RoughSummand(body, *bounds) if is_guided else body, (self.x, self.low, self.high)
            )
        if self.low == -self.high:
            # At the chance line, what is odd often drops out.
            with suppress(Declined), briefly(_EFFORT_OF_A_CLOSED_FORM):
                return factor * self.closed(_even_part(body, self.x))
        return factor * integral(body, self.x, self.low, self.high)

    def closed(self, body: sp.Expr) -> sp.Expr:
        with unrecorded():
            return self._mass(body) if self.is_whole else integrate(body, self.x, self.low, self.high)

    def _mass(self, body: sp.Expr) -> sp.Expr:
        """The sum of a Poisson or negative binomial series, whose terms have the ratio (αk + β)/(k + 1) (Panjer)."""
        k, term = self.x, safe.replace(body, {self.x: self.x + self.low})
        with between(k, -sp.S.One, sp.oo):
            line = factored(tidy((k + 1) * safe.replace(term, {k: k + 1}) / term))
        alpha, beta = factored(line.diff(k)), safe.replace(line, {k: sp.S.Zero})
        if (
            self.high != sp.oo
            or alpha.has(k)
            or not line.is_polynomial(k)
            or not known(1 - alpha**2, POSITIVE)
        ):
            decline()
        first = safe.replace(term, {k: sp.S.Zero})
        if alpha == 0:
            return first * safe.exp(beta)
        return first * safe.power(1 - alpha, -beta / alpha) if known(alpha, NONZERO) else decline()

    def converges(self, term: sp.Expr) -> bool:
        """Whether a product converges absolutely, by asymptotics that are alike for all steps."""
        factors = sp.Mul.make_args(term)
        divisors = (each.base for each in factors if each.is_Pow and not known(each.exp, NONNEGATIVE))
        if not all(known(each, NONZERO) for each in divisors if each.has(self.x)):
            return False
        # These are bounded by their terms, though they may vanish.
        loose = [
            each for each in factors if _whole_base(each).is_Add or isinstance(_whole_base(each), sp.log)
        ]
        firm = sp.Mul(*(each for each in factors if each not in loose))
        open_ends = [
            each for each in ends(self.x, self.low, self.high) if each.end.is_infinite or not self.is_whole
        ]
        return all(attempt(each.converges, firm, sp.Mul(*loose)) for each in open_ends)


def _whole_base(factor: sp.Expr) -> sp.Expr:
    return factor.base if factor.is_Pow and factor.exp.is_Integer and factor.exp > 0 else factor


def _even_part(body: sp.Expr, x: sp.Symbol) -> sp.Expr:
    both = sp.expand_power_exp(body + safe.replace(body, {x: -x}))
    # Factoring must see that exp(-x) is 1/exp(x).
    slot = sp.Dummy(positive=True)
    slots = {each: slot**rate for each in both.atoms(sp.exp) if (rate := each.args[0] / x).is_Integer}
    return tidy(safe.replace(factored(safe.replace(both, slots)), {slot: sp.exp(x)}) / 2)


def _parts(node: sp.Expr) -> tuple[sp.Expr, _Range]:
    if len(node.limits) != 1 or len(node.limits[0]) != 3:
        decline()
    if any(node.variables[0] in each.variables for each in node.function.atoms(sp.Integral, sp.Sum)):
        # Else that inner one would seem to depend on the variable.
        renamed = {node.variables[0]: variable_for(node, "x")}
        node = safe.build(node, [safe.replace(arg, renamed) for arg in node.args])
    body, *bounds = node.function.args[:4] if isinstance(node.function, Summand) else [node.function]
    # The rules know the signs and the asymptotics of Γ.
    body = safe.replace(
        body, {each: each.rewrite(sp.gamma, deep=False) for each in body.atoms(sp.factorial, sp.binomial)}
    )
    return body, _Range(*node.limits[0], isinstance(node, sp.Sum), tuple(bounds))


@contextmanager
def _close_by(body: sp.Expr, over: _Range, least: sp.Expr) -> Iterator[None]:
    """Reason about the whole range, and all steps from the least to a little above 0, at once."""
    with between(STEP, least, CLOSE):
        for node in operations_on(STEP, body):
            part = node.as_independent(over.x, as_Add=True)[0] if node.is_Add else sp.S.Zero
            if part.has(STEP) and part.is_polynomial(STEP) and (found := signs(_at_zero(part))) <= NONZERO:
                assume(part, found)
        with over.inside():
            yield


def _at_zero(expr: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {STEP: sp.S.Zero})


def _between_fixed_ends(body: sp.Expr, over: _Range) -> tuple[sp.Expr, _Range]:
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
    body, over = _between_fixed_ends(*_parts(node))
    slope = _coefficient(node, n - 1)[1].diff(STEP) / n if n else body
    spend(size(slope) / 10)
    if slope.has(sp.Derivative):
        decline()
    if not n and not _is_smooth(body, over):
        decline()
    # The derivative of a probability in its shape is an integral of the density's, and so is bounded too.
    in_shapes = slope.atoms(sp.Integral, sp.Sum) - body.atoms(sp.Integral, sp.Sum)
    shaped = (each for each in body.atoms(sp.Function) if sp.Tuple(*each.args[:-1]).has(STEP))
    if in_shapes and not all(isinstance(each, Probability) for each in shaped):
        decline()
    with _close_by(body, over, -CLOSE):
        for term in addends(slope) if in_shapes else sp.Add.make_args(slope):
            rest = sp.Mul(*(each for each in sp.Mul.make_args(term) if _whole_base(each) not in in_shapes))
            if not (term == 0 or any(map(over.converges, _bounds(rest)))):
                decline()
    if over.is_whole and not n:
        with suppress(Declined):
            return over.closed(_at_zero(body)), slope
        return _at_zero(node), slope  # with the bounds that prove its digits
    return over.total(_at_zero(slope)), slope


def _is_smooth(body: sp.Expr, over: _Range) -> bool:
    """Whether it is so in the step, at 0 too, all over the range."""
    with _close_by(body, over, -CLOSE):
        needs = (smooth_where(node) for node in operations_on(STEP, body) if node != STEP)
        return all(each is not None and all(known(need.expr, need.signs) for need in each) for each in needs)


def _is_dominated(term: sp.Expr, over: _Range) -> bool:
    """Whether its integral converges absolutely, and alike for all steps around 0."""
    if not _is_smooth(term, over):
        return False
    with _close_by(term, over, -CLOSE):
        return term == 0 or over.converges(term)


def _bounds(term: sp.Expr) -> list[sp.Expr]:
    """Simpler products that are at least as large in size, and last the term itself.

    A probability is at most 1, and a positive sum in the denominator is at least any of its terms.
    """

    def options(factor: sp.Expr) -> list[sp.Expr]:
        base, times = factor.as_base_exp()
        if not (base.is_Add and times.is_Integer and times < 0 and factor.has(sp.Function)):
            return [factor]
        is_positive = all(known(each, POSITIVE) for each in base.args)
        return [*(each**times for each in base.args if is_positive), factor]

    def without(is_share: Callable[[sp.Expr], bool], bound: sp.Expr) -> sp.Expr:
        return sp.Mul(*(each for each in sp.Mul.make_args(bound) if not is_share(each)))

    choices = islice(product(*map(options, sp.Mul.make_args(term))), _MOST_BOUNDS)
    products = [without(_is_probability, sp.Mul(*each)) for each in choices]
    return list(dict.fromkeys([*products, *(without(_is_moving_share, each) for each in products), term]))


def _is_probability(factor: sp.Expr) -> bool:
    return isinstance(_whole_base(factor), Probability)


def _is_share(factor: sp.Expr) -> bool:
    base, times = factor.args if factor.is_Pow else (factor, sp.S.One)
    return all(known(each, NONNEGATIVE) for each in (base, 1 - base, times)) or (
        known(base - 1, NONNEGATIVE) and known(-times, NONNEGATIVE)
    )


def _is_moving_share(factor: sp.Expr) -> bool:
    return factor.has(STEP) and _is_share(factor)


def limit_under(node: sp.Expr, limit: Limit) -> sp.Expr:
    """The integral or the sum as its limit and something small, where the integrand is not smooth in the step."""
    body, over = _parts(node)
    if not body.has(STEP) and (found := attempt(_between_limits, body, over, limit)) is not None:
        return found + small(STEP)
    body, over = _between_fixed_ends(body, over)
    for before, each, rest in _rewritten(body, over):
        for cuts in _cuts(each, rest, limit):
            parts = [
                replace(rest, low=low, high=high) for low, high in pairwise((rest.low, *cuts, rest.high))
            ]
            with suppress(Declined):
                return sp.Add(before, *(_by_terms(each, part, limit) for part in parts))
    decline("it was not shown that the limit passes under the integral or the sum")


def _rewritten(body: sp.Expr, over: _Range) -> Iterator[tuple[sp.Expr, sp.Expr, _Range]]:
    """The integral or the sum, in several ways, as something plus another one."""
    yield sp.S.Zero, body, over
    if not over.is_whole:
        yield from ((sp.S.Zero, each, over) for each in _standardized(body, over))
        if (found := attempt(_by_parts, body, over)) is not None:
            yield *found, over
    elif over.high == sp.oo and not over.low.is_infinite:
        # As a rate falls to 0, the first count takes all the mass.
        yield safe.replace(body, {over.x: over.low}), body, replace(over, low=over.low + 1)


def _by_parts(body: sp.Expr, over: _Range) -> tuple[sp.Expr, sp.Expr]:
    """A density may tend to an atom, and so to no density, while its distribution function still has a limit."""
    x, t = over.x, dummy("t", "of an antiderivative")
    fixed = [each for each in sp.Mul.make_args(body) if each.has(x) and not each.has(STEP)]
    with between(STEP, sp.S.Zero, CLOSE), briefly(_EFFORT_OF_A_CLOSED_FORM):
        with over.inside():
            share = sp.Mul(*(list(filter(_is_probability, fixed)) or filter(_is_share, fixed)))
            with unrecorded():
                below = tidy(integrate(safe.replace(body / share, {x: t}), t, over.low, x))
            last = Approach(x, over.high, -1).limit(share)
        return last * over.closed(body / share), -below * share.diff(x)


def _between_limits(body: sp.Expr, over: _Range, limit: Limit) -> sp.Expr:
    """An integral that converges at the limits of its ends is continuous in them."""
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
    return sp.S.Zero if known_equal(last.low, last.high) else last.total(body)


def _by_terms(body: sp.Expr, over: _Range, limit: Limit) -> sp.Expr:
    if body == 0:
        return body
    if (whole := attempt(_of_product, body, over, limit)) is not None:
        return whole
    terms = addends(body)
    return sp.Add(*(_of_product(term, over, limit) for term in terms)) if terms[1:] else decline()


def _of_product(body: sp.Expr, over: _Range, limit: Limit) -> sp.Expr:
    """By dominated convergence, by its extension to bounds that move, or else by monotone convergence."""

    def pointwise(expr: sp.Expr) -> sp.Expr:
        with over.inside():
            return limit(expr)

    with _close_by(body, over, sp.S.Zero):
        bounds = _bounds(body)
    for bound in bounds:
        constant, shape = bound.as_independent(over.x, as_Add=False)
        if _is_dominated(shape, over):
            return constant * (over.total(pointwise(body / constant)) + small(STEP))
    for bound in bounds:
        if attempt(_keeps_its_mass, bound, over, limit):
            return over.total(pointwise(body)) + small(STEP)
    with _close_by(body, over, sp.S.Zero):
        if signs(body.diff(STEP)) == REAL or not over.converges(body):
            decline()
    last = pointwise(body)
    if last.is_infinite:
        return sp.sign(last) * Large(*small(STEP).args)
    return over.total(last) + small(STEP) if _is_dominated(last, over) else decline()


def _keeps_its_mass(weight: sp.Expr, over: _Range, limit: Limit) -> bool:
    """Whether the integral of a weight tends to that of its limit. Then it dominates as a fixed one does (Scheffé)."""
    with _close_by(weight, over, sp.S.Zero):
        if not known(weight, NONNEGATIVE):
            return False
    with over.inside():
        last = limit(weight)
    with between(STEP, sp.S.Zero, CLOSE), briefly(_EFFORT_OF_A_CLOSED_FORM):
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


def _cuts(body: sp.Expr, over: _Range, limit: Limit) -> Iterator[tuple[sp.Expr, ...]]:
    """None, and then each point at which the integrand may tend to a jump: as Φ(x/h) does at 0, and x^(1/h) at 1."""
    yield ()
    points = () if over.is_whole else (*(attempt(limit, zero) for zero, _ in _lines(body, over.x)), sp.S.One)
    for each in dict.fromkeys(points):
        if each is not None and all(
            known(gap(*pair), POSITIVE) for pair in ((over.low, each), (each, over.high))
        ):
            yield (each,)


def _standardized(body: sp.Expr, over: _Range) -> Iterator[sp.Expr]:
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
