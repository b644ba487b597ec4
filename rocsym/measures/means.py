"""The mean of a function within one case of a derivation, and whether it is finite.

A mean is ±∞ if the integral of one sign diverges, and is undefined if both do. That is read off the growth of the
integrand at the ends of each stretch on which it is smooth, before anything is integrated. A density that is itself an
integral shows no such growth, and no quadrature sees a divergence far out in a tail. There the function must be bounded
by a power of x, of which the laws that it is made from have a finite mean.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    decline,
    explore,
    facts,
    is_zero,
    note,
    sign,
    unrecorded,
)
from rocsym.algebra.variables import X
from rocsym.calculus.smooth_parts import smooth_parts
from rocsym.constructions.compounding import conditioned
from rocsym.constructions.depth import is_open
from rocsym.constructions.sums.laws import Summed
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import K, MappedLattice, Parts
from rocsym.errors import ConditionError
from rocsym.summation.means import mean_over, spans, value_at

_POWERS = (sp.S.Zero, sp.Rational(1, 4), *map(sp.Integer, (1, 2, 4, 8)))
_UNKNOWN = "it is not known whether its tail converges"


def mean_in_a_case(law: Distribution, function: sp.Expr, closed: bool = True) -> sp.Expr:
    """In the current case, with ±∞ for a mean that diverges."""
    if closed and isinstance(law, Summed) and function in (X, X**2):
        return _of_sum(law, function)
    if closed and law.as_compound() and (value := attempt(_by_conditioning, law, function)) is not None:
        return value
    source, image = law.as_image() if isinstance(law, Continuous) else law.as_monotone_image()[:2]
    if image != X:
        return mean_in_a_case(source, safe.replace(function, {X: image}), closed)
    parts = law.parts()
    with unrecorded():
        signs = set(_infinite_signs(law, parts, function))
    return infinity(law, signs) if signs else note("under this law, ", mean_over(parts, function, X, closed))


def infinity(law: Law, signs: set[int]) -> sp.Expr:
    if len(signs) > 1:
        raise ConditionError(
            f"this mean is undefined under {law}: its positive and negative parts are both infinite"
        )
    return note("the tails make it diverge", signs.pop() * sp.oo)


def _of_sum(law: Summed, power: sp.Expr) -> sp.Expr:
    """The means of independent readings add up, and so do their variances."""
    total, spread, signs = law.shift, sp.S.Zero, set()
    with unrecorded():
        for each, scale, copies in (term for term in law.terms if not is_zero(term[1] * term[2])):
            if (moment := mean_in_a_case(each, power)).is_infinite:
                signs.add(sign(moment) * sign(scale) if power == X else 1)
                continue
            first = moment if power == X else mean_in_a_case(each, X)
            total, spread = total + copies * scale * first, spread + copies * scale**2 * (moment - first**2)
    value = total if power == X else total**2 + spread
    return (
        infinity(law, signs)
        if signs
        else note("the means of independent readings add up, and so do their variances", value)
    )


def _by_conditioning(law: Distribution, function: sp.Expr) -> sp.Expr:
    """E f(X) = E E[f(X) | T], for a compound law. It needs a finite E|f(X)| (Fubini)."""

    def tower(each: sp.Expr) -> sp.Expr:
        return mean_in_a_case(*conditioned(law, lambda inner: mean_in_a_case(inner, each)))

    with unrecorded():
        sides = () if attempt(tower, function**2) not in (None, sp.oo) else (1, -1)
        signs = {side for side in sides if tower(sp.Max(side * function, 0, evaluate=False)) == sp.oo}
    value = (
        infinity(law, signs) if signs else note("that is the mean of the conditional mean", tower(function))
    )
    return decline() if value.has(sp.Integral, sp.Sum) and not is_open(law.parts()) else value


def _infinite_signs(whole_law: Distribution, parts: Parts, function: sp.Expr) -> Iterator[int]:
    """The sign of the function wherever its integral or its sum diverges."""
    is_made = whole_law.sources() or whole_law.as_compound() or is_open(parts)
    has_moment = partial(_has_moment, whole_law) if is_made else None
    for piece in (piece for _, law in parts.densities for piece in law.pieces()):
        whole = piece.low, piece.high
        for low, high, formula in attempt(smooth_parts, function, X, *whole) or [(*whole, function)]:
            yield from diverging(piece.density, formula, X, low, high, ends(X, low, high), has_moment)
    for lattice in (*map(MappedLattice, parts.runs), *parts.mapped):
        run, values = lattice.run, safe.replace(function, {X: lattice.value(K)})
        for span, formula in attempt(spans, run, values) or [(run, values)]:
            _require_values(span, formula)
            far = [end for end in ends(K, span.low, span.high) if end.end.is_infinite]
            yield from diverging(run.mass(K), formula, K, span.low, span.high, far, has_moment)


def _require_values(run: Lattice, formula: sp.Expr) -> None:
    """A pole or a root may lie at an end of the lattice, or where its formula breaks."""
    breaks = attempt(smooth_parts, formula, K, run.low, run.high) if run.low != run.high else None
    for point in {run.low, run.high, *(safe.release(high) for _, high, _ in breaks or ())}:
        if point.is_Integer:
            value_at(formula, K, point)


def diverging(
    weight: sp.Expr,
    formula: sp.Expr,
    x: sp.Symbol,
    low: sp.Expr,
    high: sp.Expr,
    places: Iterable[Approach],
    has_moment: Callable[[sp.Expr], bool] | None = None,
) -> list[int]:
    """The signs of the formula at those ends where its integral against the weight diverges."""
    if formula.is_infinite:
        return [int(sp.sign(formula))]
    found, terms = [], sp.Add.make_args(formula)
    for end in places:
        with between(x, low, high):
            if (converges := attempt(end.converges, weight, formula)) is not None:
                found += [] if converges else [end.sign(formula)]
                continue
            if terms[1:] and any(attempt(end.converges, weight, term) is False for term in terms):
                decline("the mean of one of its terms is infinite")
        if has_moment and end.end.is_infinite and not has_moment(_power_above(formula, end)):
            decline(_UNKNOWN)
    return found


def _tails(parts: Parts) -> Iterator[tuple[sp.Expr, Approach]]:
    """Each density or mass that reaches an infinite end, with the way there."""
    reaching = [
        (piece.density, X, piece.low, piece.high) for _, law in parts.densities for piece in law.pieces()
    ]
    reaching += [
        (run.mass(K), K, run.low, run.high) for run in (*parts.runs, *(each.run for each in parts.mapped))
    ]
    return ((weight, end) for weight, *span in reaching for end in ends(*span) if end.end.is_infinite)


def _far_out(end: Approach) -> AbstractContextManager[None]:
    return between(end.x, *sorted((sp.sign(end.end), end.end)))


def _power_above(function: sp.Expr, end: Approach) -> sp.Expr:
    """The least of a few powers of |x| that bounds the function far out, or ∞."""
    distance = sp.sign(end.end) * end.x
    with _far_out(end):
        limits = ((n, attempt(end.limit, function / distance**n)) for n in _POWERS)
        return next((n for n, limit in limits if limit is not None and not limit.is_infinite), sp.oo)


def _has_moment(law: Distribution, order: sp.Expr) -> bool:
    """Whether the mean of that power of |X| is shown to be finite."""
    if order == 0 or not (tails := list(_tails(parts := law.parts()))):
        return True
    if order.is_infinite:
        return False
    verdicts = set()
    for weight, end in tails:
        with _far_out(end):
            verdicts.add(attempt(end.converges, weight, (sp.sign(end.end) * end.x) ** order))
    if None not in verdicts or False in verdicts:
        return False not in verdicts
    if law.sources():
        return all(_has_moment(each, order) for each in law.sources())
    if not law.as_compound():
        return not is_open(parts)  # quadrature bounds the tail of a plain formula itself
    with suppress(Declined, ConditionError), unrecorded():
        return not _by_conditioning(law, X ** sp.ceiling(order)).is_infinite
    return False


def _fall_of_logarithm(law: Distribution) -> sp.Expr:
    """A power of |x| that bounds -ln f far out. A mean of densities falls no faster than they all do."""
    if not is_open(parts := law.parts()):
        power = max((_power_above(sp.log(weight), end) for weight, end in _tails(parts)), default=sp.S.Zero)
        if power.is_finite or not law.sources():  # the terms of a closed convolution may cancel far out
            return power
    if law.sources() or not (found := law.as_compound()):
        return max(map(_fall_of_logarithm, law.sources()), default=sp.oo)
    given = explore(partial(_fall_of_logarithm, found[0]), facts().given(found[0].conditions))
    return max(_fall_of_logarithm(found[2]), *(case.value for case in given if case.value is not None))


def require_finite_logs(law: Law, other: Law, times: sp.Expr) -> None:
    """Decline unless the law's mean of that power of the other's log density is finite, if either is an integral."""
    if not (isinstance(law, Distribution) and isinstance(other, Distribution) and law != other):
        return
    if (is_open(law.parts()) or is_open(other.parts())) and not _has_moment(
        law, times * _fall_of_logarithm(other)
    ):
        decline(_UNKNOWN)
