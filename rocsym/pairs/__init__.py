"""Choose the rules that suit a pair of laws, by the kind of law and never by the family."""

from dataclasses import replace

import sympy as sp

from rocsym.algebra.cases import only_case
from rocsym.distributions.base import Distribution, Law
from rocsym.distributions.joint import Joint
from rocsym.errors import ParameterError
from rocsym.pairs.atoms import pair_of_one_marker
from rocsym.pairs.base import Pair
from rocsym.pairs.densities import DensityPair, density_guide
from rocsym.pairs.markers import MarkerPair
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


def pair_of(controls: Law, cases: Law) -> Pair:
    """A pair keeps what it finds, so each case of a derivation needs its own."""
    if isinstance(controls, Joint) and isinstance(cases, Joint):
        return MarkerPair(controls, cases)
    assert isinstance(controls, Distribution) and isinstance(cases, Distribution)
    return pair_of_one_marker(controls, cases)


def guide_of(weighing: Law, other: Law, variable: sp.Symbol) -> Guide | None:
    """Quadrature hints for integrals against the first law's density."""
    return pair_of(weighing, other).guide(variable)


def guide_of_law(law: Distribution, variable: sp.Symbol) -> Guide | None:
    """The same, for one law alone."""
    densities = () if law.free_symbols else only_case(law.parts).densities
    return density_guide(variable, densities[0][1]) if densities else None


def guide_of_rates(weighing: Law, other: Law, variable: sp.Symbol) -> Guide | None:
    """The same, for the mean of a probability."""
    pair = pair_of(weighing, other)
    guide = pair.guide(variable)
    return replace(guide, is_bounded=True) if guide and isinstance(pair, DensityPair) else guide
