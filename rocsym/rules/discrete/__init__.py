"""Rules for pairs in which a law has atoms."""

from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra.cases import attempt, is_coarse
from rocsym.algebra.variables import X
from rocsym.distributions.atoms import Atomic, Parts, parts_of
from rocsym.distributions.base import Continuous, Law
from rocsym.distributions.lattice import MOST_WRITTEN_OUT
from rocsym.distributions.sample import Listed, Sample
from rocsym.distributions.tallied import MOST_MADE_AT_ONCE
from rocsym.rules import continuous
from rocsym.rules.discrete.divergence import by_linearity, kl_of_parts, unmatched
from rocsym.rules.discrete.long_sweeps import LongSweep, SharedSweep, TurningSweep
from rocsym.rules.discrete.mixed import mixed_sweep
from rocsym.rules.discrete.ranking import TooManyRanked, ranking
from rocsym.rules.discrete.shared import Shared
from rocsym.rules.discrete.sweeps import AtomSweep, RankedSweep
from rocsym.rules.discrete.unordered import unordered_sweep
from rocsym.rules.sweep import Order, Sweep

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally


def sample_prevalence(controls: Law, cases: Law) -> sp.Expr | None:
    """The cases' share of the total weight, if both laws are samples."""
    if isinstance(controls, Sample) and isinstance(cases, Sample):
        return cases.total_weight / (controls.total_weight + cases.total_weight)
    return None


def tallies_of(first: Law, second: Law) -> "tuple[Tally, Tally] | None":
    if isinstance(first, Atomic) and isinstance(second, Atomic) and first.tally and second.tally:
        return first.tally, second.tally
    return None


def without_shared_map(first: Law, second: Law) -> tuple[Law, Law, sp.Expr, int]:
    """The laws of which these are images under one monotone map, that map, and whether it rises."""
    if isinstance(first, Atomic) and isinstance(second, Atomic):
        (one, function, trend), (other, *same) = first.as_image(), second.as_image()
        if same == [function, trend]:
            return one, other, function, trend
    return first, second, X, 1


def sweep(controls: Law, cases: Law, order: Order) -> Sweep:
    in_steps = sample_prevalence(controls, cases) is not None
    if tallies := tallies_of(controls, cases):
        from rocsym.rules.discrete.tallies import TallySweep  # loads NumPy

        return TallySweep(*tallies, order, in_steps)
    if order == "ratio" and is_coarse() and (unordered := unordered_sweep([(controls, cases)])):
        return unordered
    controls, cases, function, trend = without_shared_map(controls, cases)
    pair = parts_of(controls), parts_of(cases)
    if order == "ratio" and all(law.densities for law in pair):
        return mixed_sweep(*pair)
    if order == "ratio":
        return long_sweep(*pair) or RankedSweep.of(ranking(*pair), in_steps)
    return AtomSweep(*pair, (order == "higher") == (trend > 0), in_steps, function, trend)


def long_sweep(controls: Parts, cases: Parts) -> LongSweep | None:
    """The likelihood-ratio test, if there are numbers for the parameters and too many atoms to rank one by one."""
    if controls.free_symbols | cases.free_symbols:
        return None
    if shared := Shared.between(controls, cases):
        if len(shared.rows) > MOST_MADE_AT_ONCE:
            return SharedSweep(shared)
        controls, cases = shared.lumped()
    # Masses of single runs are multiples of each other, and those of mixtures are far slower to compare.
    is_plain = max(len(controls.runs), len(cases.runs)) < 2
    try:
        ranking(controls, cases, MOST_MADE_AT_ONCE if is_plain else MOST_WRITTEN_OUT)
    except TooManyRanked:
        return TurningSweep.of(controls, cases)
    return None


def kl(p: Law, q: Law, closed: bool) -> sp.Expr:
    if any(isinstance(one, Listed) and isinstance(other, Continuous) for one, other in ((p, q), (q, p))):
        return unmatched()
    if tallies := tallies_of(p, q):
        from rocsym.rules.discrete.tallies import kl_of_tallies  # loads NumPy

        is_named = closed and not isinstance(p, Listed) and not isinstance(q, Listed)
        linear = attempt(by_linearity, parts_of(p), parts_of(q)) if is_named else None
        return kl_of_tallies(*tallies) if linear is None else linear
    p, q, _, _ = without_shared_map(p, q)
    pair = parts_of(p), parts_of(q)
    shared = Shared.between(*pair)
    return shared.kl() if shared else kl_of_parts(*pair, closed)


def guide(weighing: Law, other: Law, variable: sp.Symbol) -> object:
    """That of the two densities. A sum carries its own bounds."""
    first, second = (law.smooth_part if isinstance(law, Atomic) else law for law in (weighing, other))
    if isinstance(first, Continuous) and isinstance(second, Continuous):
        return continuous.guide(first, second, variable)
    return None
