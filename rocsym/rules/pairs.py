"""Choose the rules that suit a pair of laws, by the kind of law and never by the family."""

from typing import Literal

import sympy as sp

from rocsym.distributions.base import Continuous, Law
from rocsym.errors import ParameterError
from rocsym.rules.divergence import kl_of_densities
from rocsym.rules.invariance import without_shared_map
from rocsym.rules.ratio_sweep import ratio_sweep
from rocsym.rules.sweep import Sweep, ThresholdSweep

Order = Literal["higher", "lower", "ratio"]


def require_law(law: object, name: str) -> Law:
    if isinstance(law, Law):
        return law
    if isinstance(law, type) and issubclass(law, Law):
        raise ParameterError(f"{name} is the family {law.__name__} itself; give it its parameters")
    hint = "; convert it with from_scipy" if type(law).__module__.startswith("scipy") else ""
    raise ParameterError(f"{name} must be a law, such as Normal(0, 1), not a {type(law).__name__}{hint}")


def sweep_of(controls: Law, cases: Law, order: Order) -> Sweep:
    assert isinstance(controls, Continuous) and isinstance(cases, Continuous)
    controls, cases, trend = without_shared_map(controls, cases)
    if order == "ratio":
        return ratio_sweep(controls, cases)
    return ThresholdSweep(controls, cases, (order == "higher") == (trend > 0))


def kl_of(p: Law, q: Law, closed: bool) -> sp.Expr:
    assert isinstance(p, Continuous) and isinstance(q, Continuous)
    return kl_of_densities(*without_shared_map(p, q)[:2], closed)
