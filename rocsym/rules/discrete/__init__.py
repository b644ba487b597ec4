"""Rules for pairs in which a law has atoms."""

import sympy as sp

from rocsym.distributions.base import Law
from rocsym.distributions.sample import Sample
from rocsym.rules.sweep import Order, Sweep


def sample_prevalence(controls: Law, cases: Law) -> sp.Expr | None:
    """The cases' share of the total weight, if both laws are samples."""
    if isinstance(controls, Sample) and isinstance(cases, Sample):
        return cases.total_weight / (controls.total_weight + cases.total_weight)
    return None


def sweep(controls: Law, cases: Law, order: Order) -> Sweep:
    from rocsym.rules.discrete.tallies import TallySweep

    return TallySweep(controls.tally, cases.tally, order, sample_prevalence(controls, cases) is not None)


def kl(p: Law, q: Law, closed: bool) -> sp.Expr:
    from rocsym.rules.discrete.tallies import kl_of_tallies

    return kl_of_tallies(p.tally, q.tally)


def guide(weighing: Law, other: Law, variable: sp.Symbol) -> object:
    return None
