"""Choose the rules that suit a pair of laws, by the kind of law and never by the family."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sympy as sp

from rocsym.algebra.cases import explore
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.joint import Joint
from rocsym.errors import ParameterError
from rocsym.pairs.atoms import pair_of_one_marker
from rocsym.pairs.base import Pair
from rocsym.pairs.densities import DensityPair, density_guide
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
        from rocsym.pairs.markers import MarkerPair  # loaded late, for a quick start

        return MarkerPair(controls, cases)
    assert isinstance(controls, Distribution) and isinstance(cases, Distribution)
    return pair_of_one_marker(controls, cases)


Hints = Guide | tuple[Continuous, ...] | None
"""For integrals over a variable; or, with `None` for it, the densities behind them in the current case."""


def guide_of(weighing: Law, other: Law, variable: sp.Symbol | None, is_bounded: bool = False) -> Hints:
    """Quadrature hints for integrals against the first law's density."""
    pair = pair_of(weighing, other)
    return _hints(pair.densities, (weighing, other), variable, is_bounded and isinstance(pair, DensityPair))


def guide_of_law(law: Distribution, variable: sp.Symbol | None) -> Hints:
    """The same, for one law alone."""
    return _hints(lambda: tuple(density for _, density in law.parts().densities[:1]), (law,), variable)


guide_of_rates = partial(guide_of, is_bounded=True)
"""The same, for the mean of a probability."""


def _hints(
    densities: Callable[[], tuple[Continuous, ...]],
    laws: tuple[Law, ...],
    variable: sp.Symbol | None,
    is_bounded: bool = False,
) -> Hints:
    if variable is None:
        return densities()
    found = None if any(law.free_symbols for law in laws) else explore(densities, ())[0].value
    return replace(density_guide(variable, *found), is_bounded=is_bounded) if found else None
