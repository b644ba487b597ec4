"""Which path a test takes between two laws with densities."""

from dataclasses import replace

from rocsym.algebra.cases import attempt, explore, gap, is_coarse
from rocsym.algebra.facts import Facts
from rocsym.distributions.base import Continuous
from rocsym.distributions.invariance import without_shared_map
from rocsym.distributions.parts import Parts
from rocsym.paths.base import Order, Path
from rocsym.paths.cauchy import cauchy_path
from rocsym.paths.definition import DefinedPath
from rocsym.paths.level_sets import LevelSetPath
from rocsym.paths.sampled import ProvedOrSampledPath, SampledRatioPath, SampledThresholdPath, needs_sampling
from rocsym.paths.threshold import ThresholdPath
from rocsym.symbolic.conditions import REAL

_MOST_UNORDERED_ENDS = 6


def has_too_many_cases(first: Continuous, second: Continuous) -> bool:
    """Three symbolic ends on each side, in no known order, make hundreds of cases."""
    if is_coarse() or min(len(first.free_symbols), len(second.free_symbols)) < 3:
        return is_coarse()
    given = Facts().given((*first.conditions, *second.conditions))
    own, other = (
        {end for piece in explore(law.pieces, given)[0].value or () for end in (piece.low, piece.high)}
        for law in (first, second)
    )
    return sum(given.signs(gap(a, b)) == REAL for a in own for b in other) > _MOST_UNORDERED_ENDS


def density_path(controls: Continuous, cases: Continuous, order: Order) -> Path:
    if order == Order.RATIO:
        return ratio_path(controls.parts(), cases.parts())
    if has_too_many_cases(controls, cases):
        return DefinedPath((controls.parts(), cases.parts()), order)
    first, second, trend, shared = without_shared_map(controls, cases)
    kind = ProvedOrSampledPath if ProvedOrSampledPath.suits(first, second) else ThresholdPath
    kind = SampledThresholdPath if needs_sampling(first, second) else kind
    return kind(first, second, (order == Order.HIGHER) == (trend > 0), shared)


def ratio_path(controls: Parts, cases: Parts) -> Path:
    """The likelihood-ratio test of two laws that both have a density, and may have atoms."""
    (weight, first), (other_weight, second) = controls.densities[0], cases.densities[0]
    if has_too_many_cases(first, second):
        return DefinedPath((controls, cases), Order.RATIO)
    first, second, _, _ = without_shared_map(first, second)
    if weight == other_weight == 1 and (path := cauchy_path(first, second)):
        return path
    if weight == other_weight == 1 and needs_sampling(first, second):
        return SampledRatioPath(first, second)
    parts = (
        replace(controls, densities=((weight, first),)),
        replace(cases, densities=((other_weight, second),)),
    )
    if weight == other_weight == 1 and ProvedOrSampledPath.suits(first, second):
        return attempt(LevelSetPath.of, *parts) or SampledRatioPath(first, second)
    return LevelSetPath.of(*parts)
