"""The mean of any function of the likelihood ratio of several markers, from the law of its logarithm Λ.

It is an integral against the density of Λ where that has a plain formula. Otherwise discrete markers are listed, and
others are convolved by number.
"""

from contextlib import suppress
from itertools import pairwise

import sympy as sp
from flint import arb, ctx

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, decline, in_order, is_positive, note
from rocsym.distributions.expectation import as_integral, closed_or_integral
from rocsym.errors import DerivationError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.pairs.base import UNKNOWN_GROWTH, Pair
from rocsym.pairs.function import RATIO, RatioFunction
from rocsym.paths.log_ratio.convolved import ConvolvedPath
from rocsym.paths.log_ratio.enumeration import Listed, listed_cells
from rocsym.paths.log_ratio.estimates import estimated
from rocsym.paths.log_ratio.formula import LEVEL
from rocsym.paths.log_ratio.sources import Query, Source, source_of
from rocsym.ratios.markers.convolution import is_plain
from rocsym.ratios.markers.summands import Quantity
from rocsym.summation.balls import ball, column
from rocsym.symbolic.convolved import Convolved

_DESCRIPTION = "mean of f, by convolution"


def mean_over_levels(pair: Pair, path: ConvolvedPath, f: RatioFunction, closed: bool) -> sp.Expr:
    """`pair.over_shared(f)`, where `path` is the pair's."""
    source = source_of(path.components, path.counts)
    if source is None or f.expr.free_symbols - {RATIO}:
        return _by_density(path, f, closed)
    with suppress(DerivationError):
        if (formula := attempt(_by_density, path, f, closed, only_if_plain=True)) is not None:
            return formula
    if not source.squares and not any(stretches for _, stretches in source.markers):
        return _by_listing(pair, (path.counts, tuple(points for points, _ in source.markers)), f)
    return attempt(_by_convolution, path, source, f) or _by_density(path, f, closed)


def _by_density(path: ConvolvedPath, f: RatioFunction, closed: bool, only_if_plain: bool = False) -> sp.Expr:
    law = path.total
    total = sp.Add(*(mass * f.at(safe.exp(level)) for level, mass in law.atoms))
    # The laws meet near level 0. A cut there shows that to the quadrature, however far the breaks lie.
    cuts = in_order([-sp.oo, *law.breaks, sp.S.Zero, sp.oo])
    for low, high in pairwise(cuts):
        with between(LEVEL, low, high):
            density = law.at(Quantity.DENSITY, CONTROLS, LEVEL, low)
        if only_if_plain and not is_plain(density):
            decline()
        integrator = closed_or_integral if closed and is_plain(density) else as_integral
        total += integrator(density * f.at(sp.exp(LEVEL)), LEVEL, low, high)
    return note("the law of the sum of the log likelihood ratios", total)


def _by_convolution(path: ConvolvedPath, source: Source, f: RatioFunction) -> sp.Expr:
    """Its errors are shares of √(f₀f₁), so f, less its two asymptotes, must stay within a multiple of √t."""
    offset, slope = limits = [f.end(group).limit for group in Group]
    if any(limit is None or limit.is_infinite for limit in limits):
        decline()
    rest = f.expr - offset - slope * RATIO
    with between(RATIO, sp.S.Zero, sp.oo):
        if any(end.limit(rest / sp.sqrt(RATIO)).is_infinite for end in ends(RATIO, sp.S.Zero, sp.oo)):
            decline()
    number = Convolved(_DESCRIPTION, estimated, source, Query.MEAN, RatioFunction(rest).at(sp.exp(LEVEL)))
    total = offset * path.masses[CONTROLS] + slope * path.masses[CASES] + number
    return note("a numerical convolution of the log ratios", total)


def _by_listing(pair: Pair, listed: Listed, f: RatioFunction) -> sp.Expr:
    """|f| is below a sum of monomials, whose whole mean is known. So is its part on the values that are left out."""
    envelope = sp.S.Zero
    for group in Group:
        growth = f.end(group).growth or decline(UNKNOWN_GROWTH)
        power = growth.power if is_positive(growth.power) else sp.S.Zero
        if pair.diverges(group, growth):
            decline(UNKNOWN_GROWTH)
        leading = RATIO ** (1 + power if group == CASES else -power)
        envelope += growth.scale * leading * (2 + sp.log(RATIO) ** 2) ** growth.logs
    whole = pair.over_shared(RatioFunction(envelope), closed=True)
    return note(
        "the sum over the values", Convolved(_DESCRIPTION, _listed_mean, listed, f.expr, envelope, whole)
    )


def _listed_mean(listed: Listed, f: sp.Expr, envelope: sp.Expr, whole: sp.Expr) -> arb:
    cells = listed_cells(listed, ctx.prec - 30)
    ratios = {RATIO: [cases / controls for controls, cases in cells]}
    mean, covered = (
        sum(cell[CONTROLS] * value for cell, value in zip(cells, column(each, ratios), strict=True))
        for each in (f, envelope)
    )
    return mean + arb(0, abs(ball(whole) - covered).upper())
