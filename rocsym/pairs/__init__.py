"""Choose the rules that suit a pair of laws, by the kind of law and never by the family."""

from dataclasses import replace
from typing import Any

import sympy as sp

from rocsym.distributions.base import Continuous, Law
from rocsym.distributions.joint import Joint
from rocsym.errors import ParameterError
from rocsym.pairs import atoms as discrete
from rocsym.pairs import densities as continuous
from rocsym.pairs import markers as joint
from rocsym.paths.base import Order, Path
from rocsym.symbolic.implicit import Guide


def require_law(law: object, name: str) -> Law:
    if isinstance(law, Law):
        return law
    if isinstance(law, type) and issubclass(law, Law):
        raise ParameterError(f"{name} is the family {law.__name__} itself; give it its parameters")
    hint = "; convert it with from_scipy" if type(law).__module__.startswith("scipy") else ""
    hint = "; wrap data in Sample(...)" if hasattr(law, "__len__") and not isinstance(law, str) else hint
    raise ParameterError(f"{name} must be a law, such as Normal(0, 1), not a {type(law).__name__}{hint}")


def require_pair(
    first: object, second: object, names: tuple[str, str] = ("controls", "cases")
) -> tuple[Law, Law]:
    """Two laws of equally many markers."""
    pair = require_law(first, names[0]), require_law(second, names[1])
    if pair[0].markers != pair[1].markers:
        raise ParameterError(f"{names[0]} has {pair[0].markers} markers and {names[1]} has {pair[1].markers}")
    return pair


def kind_of(first: Law, second: Law) -> str:
    if isinstance(first, Joint) or isinstance(second, Joint):
        return "joint"
    return "continuous" if isinstance(first, Continuous) and isinstance(second, Continuous) else "discrete"


def _rules(first: Law, second: Law) -> Any:
    return {"continuous": continuous, "discrete": discrete, "joint": joint}[kind_of(first, second)]


def path_of(controls: Law, cases: Law, order: Order) -> Path:
    return _rules(controls, cases).path(controls, cases, order)


def kl_of(p: Law, q: Law, closed: bool) -> sp.Expr:
    """KL(p‖q) in nats: in closed form, or else as defined."""
    return _rules(p, q).kl(p, q, closed)


def guide_of(weighing: Law, other: Law, variable: sp.Symbol) -> object:
    """What the evaluator should know about the integrals or sums over the marker."""
    return _rules(weighing, other).guide(weighing, other, variable)


def guide_of_rates(weighing: Law, other: Law, variable: sp.Symbol) -> object:
    """The same, for the mean of a probability."""
    guide = guide_of(weighing, other, variable)
    return (
        replace(guide, is_bounded=True)
        if isinstance(guide, Guide) and kind_of(weighing, other) == "continuous"
        else guide
    )
