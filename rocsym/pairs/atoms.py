"""Rules for pairs in which a law has atoms."""

from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, explore, is_coarse, note
from rocsym.algebra.variables import X
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import MOST_WRITTEN_OUT
from rocsym.distributions.parts import Parts, parts_of
from rocsym.distributions.sample import Listed, Sample
from rocsym.distributions.tallied import MOST_MADE_AT_ONCE
from rocsym.pairs import densities as continuous
from rocsym.pairs.atom_divergence import by_linearity, kl_of_parts, unmatched
from rocsym.paths.base import Order, Path
from rocsym.paths.mixed import mixed_path
from rocsym.paths.polygons.ranked import LongPolygon, SharedPolygon, TurningPolygon
from rocsym.paths.polygons.threshold import AtomPath, RankedPath
from rocsym.paths.unordered import unordered_path
from rocsym.ratios.atoms.ranking import TooManyRanked, ranking
from rocsym.ratios.atoms.shared import Shared

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally


def sample_prevalence(controls: Law, cases: Law) -> sp.Expr | None:
    """The cases' share of the total weight, if both laws are samples."""
    if isinstance(controls, Sample) and isinstance(cases, Sample):
        return cases.total_weight / (controls.total_weight + cases.total_weight)
    return None


def tallies_of(first: Law, second: Law) -> "tuple[Tally, Tally] | None":
    if first.tally and second.tally:
        return first.tally, second.tally
    return None


def without_shared_map(first: Law, second: Law) -> tuple[Law, Law, sp.Expr, int]:
    """The laws of which these are images under one monotone map, that map, and whether it rises."""
    if isinstance(first, Distribution) and isinstance(second, Distribution):
        (one, function, trend), (other, *same) = first.as_monotone_image(), second.as_monotone_image()
        if same == [function, trend]:
            return one, other, function, trend
    return first, second, X, 1


def path(controls: Law, cases: Law, order: Order) -> Path:
    if tallies := tallies_of(controls, cases):
        from rocsym.paths.polygons.tallies import TallyPolygon  # loads NumPy

        return TallyPolygon(*tallies, order)
    if order == "ratio" and is_coarse() and (unordered := unordered_path([(controls, cases)])):
        return unordered
    controls, cases, function, trend = without_shared_map(controls, cases)
    pair = parts_of(controls), parts_of(cases)
    if order == "ratio" and all(law.densities for law in pair):
        return mixed_path(*pair)
    if order == "ratio":
        return long_polygon(*pair) or RankedPath.of(ranking(*pair))
    return AtomPath(*pair, (order == "higher") == (trend > 0), function, trend)


def long_polygon(controls: Parts, cases: Parts) -> LongPolygon | None:
    """The likelihood-ratio test, if there are numbers for the parameters and too many atoms to rank one by one."""
    if controls.free_symbols | cases.free_symbols:
        return None
    if shared := Shared.between(controls, cases):
        if len(shared.rows) > MOST_MADE_AT_ONCE:
            return SharedPolygon(shared)
        controls, cases = shared.lumped()
    # Masses of single runs are multiples of each other, and those of mixtures are far slower to compare.
    is_plain = max(len(controls.runs), len(cases.runs)) < 2
    try:
        ranking(controls, cases, MOST_MADE_AT_ONCE if is_plain else MOST_WRITTEN_OUT)
    except TooManyRanked:
        return TurningPolygon.of(controls, cases)
    return None


def kl(p: Law, q: Law, closed: bool) -> sp.Expr:
    if any(isinstance(one, Listed) and isinstance(other, Continuous) for one, other in ((p, q), (q, p))):
        return unmatched()
    if tallies := tallies_of(p, q):
        from rocsym.pairs.tally_divergence import kl_of_tallies  # loads NumPy

        is_named = closed and not isinstance(p, Listed) and not isinstance(q, Listed)
        linear = attempt(by_linearity, parts_of(p), parts_of(q)) if is_named else None
        return kl_of_tallies(*tallies) if linear is None else linear
    p, q, _, _ = without_shared_map(p, q)
    pair = parts_of(p), parts_of(q)
    shared = Shared.between(*pair)
    if not shared:
        return kl_of_parts(*pair, closed)
    if shared.share != 1 if shared.of == 0 else not shared.is_covered:
        return unmatched()
    return note("the sum over the values", shared.total(lambda p, q: p.mass * safe.log(p.mass / q.mass)))


def guide(weighing: Distribution, other: Distribution, variable: sp.Symbol) -> object:
    """That of the two densities. A sum carries its own bounds."""
    if weighing.free_symbols or other.free_symbols or not (weighing.has_density and other.has_density):
        return None
    (case,) = explore(lambda: [law.parts().densities[0][1] for law in (weighing, other)], ())
    return case.value and continuous.guide(case.value[0], case.value[1], variable)
