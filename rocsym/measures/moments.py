"""Expectations under a law: of any function, and its mean, variance and entropy."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import about, between, decline, note
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import MARKER, X
from rocsym.constructions.depth import is_open
from rocsym.constructions.formulas import read_function
from rocsym.constructions.truncation import require_one_marker
from rocsym.constructions.validity import Doubts, require_real, valid_where
from rocsym.distributions.base import Distribution, Law
from rocsym.distributions.expectation import as_integral, closed_or_integral
from rocsym.distributions.joint import Independent, MultivariateNormal
from rocsym.distributions.joint_matrices import linked_groups, part, pivots
from rocsym.distributions.parts import K, Parts
from rocsym.errors import ConditionError
from rocsym.groups import CONTROLS
from rocsym.measures.divergence import in_base
from rocsym.measures.means import diverging, infinity, mean_in_a_case
from rocsym.pairs import guide_of_law, require_law
from rocsym.ratios.stretches import log_density
from rocsym.result import Recipe, Result, derive
from rocsym.summation.means import stretches, sum_on
from rocsym.summation.sums import Span, TwoLaws, added
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.steps import DEFINITION, Step

_E = sp.Function("E")


def expectation(law: Law, expr: object, x: object) -> Result:
    """The mean of `expr`, a function of `x`, when `x` has the given law. It may have kinks and jumps.

    It is ±∞ where it diverges, and an error where its positive and its negative part both do.

    >>> import rocsym as rs
    >>> x = sp.Symbol("x")
    >>> expectation(rs.Exponential(1), sp.Max(x - 1, 0), x).expr
    exp(-1)
    """
    law = require_one_marker(law, "expectation")
    function, own, presumed = read_function(expr, x, "the function")

    def check(doubts: Doubts) -> None:
        presumed.require_on(law)
        for piece in (piece for _, smooth in law.parts().densities for piece in smooth.pieces()):
            for low, high, formula in stretches(function, X, piece.low, piece.high):
                require_real(formula, low, high, "the function", doubts)

    parameters = Result(sp.Add(*(function.free_symbols - {X}))).conditions
    conditions = merged(law.conditions, own, parameters)
    conditions = valid_where(check, conditions, settled=law.free_symbols | function.free_symbols)
    result = _expectation(law, function, conditions)
    return replace(
        result, unit=getattr(expr, "unit", None), guides=result.guides + getattr(expr, "guides", ())
    )


def mean(law: Law) -> Result:
    """E[X]. It is an error if both tails are too heavy for one, as Cauchy's are.

    >>> import rocsym as rs
    >>> mean(rs.Beta(2, 3)).expr, mean(rs.Pareto(1, 1)).expr
    (2/5, oo)
    """
    return _expectation(require_one_marker(law, "mean"), X)


def variance(law: Law) -> Result:
    """E[(X - E[X])²]. It is ∞ if the mean is infinite, and an error if that is undefined.

    >>> import rocsym as rs
    >>> variance(rs.Binomial(10, 0.5)).expr
    5/2
    """
    return _variance(require_one_marker(law, "variance"))


def entropy(law: Law, base: object = sp.E) -> Result:
    """Shannon's entropy of a law of atoms, or the differential entropy of a density. It is in nats by default.

    >>> import rocsym as rs
    >>> entropy(rs.Bernoulli(0.5), base=2)
    1 bits
    """
    return in_base(_entropy(require_law(law, "the law")), base)


def _derived(
    value: Callable[[bool], sp.Expr],
    law: Law,
    again: Recipe,
    meaning: sp.Expr,
    closed: bool,
    own: Conditions = (),
) -> Result:
    return derive(
        partial(value, closed),
        merged(law.conditions, own),
        again,
        definition=Step(DEFINITION, meaning),
        guide=Recipe(guide_of_law, (law,)),
    )


def _expectation(law: Distribution, function: sp.Expr, own: Conditions = (), closed: bool = True) -> Result:
    meaning = _E(safe.replace(function, {X: MARKER}))
    own = own or Result(sp.Add(*(function.free_symbols - {X}))).conditions
    value = partial(mean_in_a_case, law, function)
    return _derived(value, law, Recipe(_expectation, (law, function)), meaning, closed, own)


def _variance(law: Distribution, closed: bool = True) -> Result:
    def value(closed: bool) -> sp.Expr:
        with about(_E(MARKER)):
            first = mean_in_a_case(law, X, closed)
        if first.is_infinite:
            return note("the mean is infinite", sp.oo)
        with about(_E(MARKER**2)):
            second = mean_in_a_case(law, X**2, closed)
        if second.is_infinite or second.has(sp.Integral, sp.Sum):
            return second - first**2
        difference = tidy(second) - tidy(first) ** 2
        return note(
            "the variance is the mean square less the squared mean",
            min(difference, factored(difference), key=size),
        )

    marker = MARKER
    return _derived(value, law, Recipe(_variance, (law,)), _E(marker**2) - _E(marker) ** 2, closed)


def _entropy(law: Law, closed: bool = True) -> Result:
    if isinstance(law, Independent):
        first, *others = (
            _entropy(block, closed) * Result(copies, law.conditions)
            for blocks, copies in law.rounds
            for block in blocks
        )
        return first.then("the entropies of independent markers add up", sp.Add, *others)
    meaning = -_E(sp.log(sp.Function("f")(MARKER)))
    return _derived(partial(_entropy_in_a_case, law), law, Recipe(_entropy, (law,)), meaning, closed)


def _entropy_in_a_case(law: Law, closed: bool) -> sp.Expr:
    if isinstance(law, MultivariateNormal):
        determinant = prod(
            pivot for group in linked_groups(law.cov) for pivot in pivots(part(law.cov, group))
        )
        logs = law.markers * (1 + sp.log(2 * sp.pi)) + safe.log(safe.hold_awkward(factored(determinant)))
        return note("for jointly normal markers, ", logs / 2)
    assert isinstance(law, Distribution)
    parts = law.as_monotone_image()[0].parts()
    if not parts.densities:
        return note("summed over the values, ", _of_atoms(parts, closed))
    if parts.atoms or parts.runs or parts.mapped:
        raise ConditionError(f"the entropy is undefined, since {law} has both atoms and a density")
    pieces = parts.densities[0][1].pieces()
    logs = [-log_density(piece) for piece in pieces]
    places = [
        (each.density, log, X, each.low, each.high, ends(X, each.low, each.high))
        for each, log in zip(pieces, logs, strict=True)
    ]
    if signs := {side for place in places for side in diverging(*place)}:
        return infinity(law, signs)
    integrator = closed_or_integral if closed and not is_open(parts) else as_integral
    terms = (integrator(density * log, *limits) for density, log, *limits, _ in places)
    return note("with the density put in, ", sp.Add(*terms))


def _of_atoms(parts: Parts, closed: bool) -> sp.Expr:
    if parts.mapped:
        decline("the law has too many values that are not consecutive whole numbers")
    if (tally := parts.tally) is not None:
        shares = ((tally.share(count), times) for count, times in Counter(tally.counts.tolist()).items())
        return added([-times * share * split_log(share) for share, times in shares])
    singles, total = [], sp.S.Zero
    for place in TwoLaws((parts, parts)).places(CONTROLS):
        if not isinstance(place, Span):
            mass = safe.hold_awkward(parts.mass(place))
            singles.append(mass and -mass * split_log(mass))
            continue
        runs = [run.within(place.first, place.last) for run in place.runs_of(parts)]
        with between(K, place.first - sp.S.Half, place.last + sp.S.Half):
            surprise = -split_log(sp.Add(*(run.mass(K) for run in runs if run)))
        for run in filter(None, runs):
            if run.divergent_ends(surprise):
                return sp.oo
            total += sum_on(run, surprise, closed)
    return total + added(singles)
