"""Chernoff's information: the best rate at which both errors of a test can fall with the size of the sample.

It is -ln M(s) at the least point of the convex function M(s) = ∫ pˢ q¹⁻ˢ on [0, 1] (Chernoff, 1952, "A measure of
asymptotic efficiency for tests of a hypothesis based on the sum of observations"). That point is 1/2 if the laws
mirror each other. Else it is the zero of the rising slope M', or the end that is nearest to one.
"""

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    about,
    between,
    decline,
    explore,
    is_positive,
    is_zero,
    known,
    note,
    unrecorded,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import split_log, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration.terms import polynomial
from rocsym.distributions.base import Law
from rocsym.groups import CASES, CONTROLS
from rocsym.measures.divergence import MELLIN, in_base, of_two_laws
from rocsym.pairs import pair_of, require_pair
from rocsym.pairs.base import Pair
from rocsym.pairs.function import Monomial
from rocsym.pairs.growth import Growth
from rocsym.ratios.markers.transforms import S
from rocsym.result import Result
from rocsym.summation.balls import ball
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.convolved import Convolved, Rising
from rocsym.symbolic.discrete import LongSum, Lookup
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.steps import DEFINITION, Step

_UNIT = S, sp.S.Zero, sp.S.One
_LONGEST_IN_A_ROOT = 100


def chernoff_information(p: Law, q: Law, base: object = sp.E) -> Result:
    """The supremum of -ln ∫ pˢ q¹⁻ˢ for s between 0 and 1. It is in nats unless another `base` is given.

    >>> import rocsym as rs
    >>> chernoff_information(rs.Normal(0, 1), rs.Normal(2, 1))
    1/2 nats
    """
    definition = Step(DEFINITION, sp.Function("sup_s")(-sp.log(MELLIN(S))))
    return in_base(of_two_laws(_chernoff, definition, *require_pair(p, q, ("p", "q"))), base)


def _chernoff(pair: Pair, closed: bool) -> sp.Expr:
    if is_zero(tidy(1 - sp.Add(*pair.unshared(CASES)))):
        return note("the laws have no mass in common", sp.oo)
    best = (
        note("by symmetry, the best exponent is ", sp.S.Half, S)
        if pair.is_symmetric()
        else _best_end(pair)
        if closed
        else None
    )
    if best is not None:
        with about(MELLIN(best)):
            return -split_log(tidy(pair.mellin(best, closed)))
    if _is_better_searched(pair, closed):
        least = Convolved("least value of M", _least, pair.controls, pair.cases)
        return note("a search along the slope gives ", -sp.log(least))
    with between(*_UNIT), about(MELLIN(S)):
        transform = pair.mellin(S, closed)
        if transform.has(sp.Sum, sp.Integral) or not closed:
            with unrecorded():
                best = Root(pair.over_shared(Monomial(S, 1).function, closed), *_UNIT)
            return -safe.log(safe.replace(transform, {S: best}))
        cumulant = safe.hold_awkward(tidy(split_log(tidy(transform))))
        is_symmetric = tidy(cumulant - safe.replace(cumulant, {S: 1 - S})) == 0
    best = (
        note("by symmetry, the best exponent is ", sp.S.Half, S)
        if is_symmetric
        else _zero_of(cumulant.diff(S))
    )
    return -safe.replace(cumulant, {S: best})


def _best_end(pair: Pair) -> sp.Expr | None:
    """M is below 1 at an end only if a law has mass where the other has none. It may then fall all the way there."""
    for group, outward in ((CONTROLS, -1), (CASES, 1)):
        if any(pair.unshared(group)) and not pair.diverges(group, Growth(logs=1)):
            end = sp.S(int(group))
            with unrecorded():
                slope = tidy(pair.moment(Monomial(end, 1)))
            if not is_positive(outward * slope):
                return note("M falls all the way to an end", end, S)
    return None


def _zero_of(slope: sp.Expr) -> sp.Expr:
    """The rising slope has one between 0 and 1."""
    if slope.has(sp.Derivative):
        decline()
    with between(*_UNIT):
        slope = safe.hold_awkward(tidy(slope))
        top, bottom = sp.fraction(factored(slope))
        quadratic = polynomial(top, S) if known(bottom, POSITIVE) else None
    best = invert(slope, S, sp.S.Zero, *_UNIT[1:], 1)
    if best.has(Root) and quadratic and max(quadratic) == 2:
        c, b, a = (quadratic.get(n, sp.S.Zero) for n in range(3))
        best = -2 * c / (b + square_root(b**2 - 4 * a * c))
    return note("the slope of the logarithm rises, and is zero at ", best, S)


def _is_better_searched(pair: Pair, closed: bool) -> bool:
    """Whether there are numbers for all parameters, and M is a series or too long to stand inside a root."""
    if pair.controls.free_symbols or pair.cases.free_symbols:
        return False
    with unrecorded():
        sample = pair.mellin(sp.Rational(1, 3), closed)
    return sample.has(sp.Sum, LongSum) or size(sample) > _LONGEST_IN_A_ROOT


def _moment(controls: Law, cases: Law, n: int, s: sp.Expr) -> sp.Expr:
    """The n-th derivative of M at a fraction."""
    function = Monomial(safe.hold_awkward(s), n).function
    return explore(lambda: pair_of(controls, cases).over_shared(function, closed=False), ())[0].value


def _least(controls: Law, cases: Law) -> arb:
    """Near the least point, M lies above its tangent."""
    slope = Rising("slope of M", _moment, controls, cases, 1)
    best = ball(Root(Lookup(slope, S), *_UNIT))
    mantissa, exponent = map(int, best.mid().man_exp())
    value, slope_there = (ball(_moment(controls, cases, n, mantissa * sp.S(2) ** exponent)) for n in (0, 1))
    return value + arb(0, abs(slope_there * best.rad()).upper())
