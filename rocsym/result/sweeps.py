"""One formula at many points: the number comes at once, and the formula there is derived only if it is looked at."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import sympy as sp

from rocsym import numeric
from rocsym.algebra.domains import requirements
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.errors import RocsymError
from rocsym.result.combination import Applied
from rocsym.symbolic.conditions import AnyOf, Condition
from rocsym.symbolic.implicit import Root

_MISSES_TO_SPARE, _RETRY_EVERY = 3, 16


class Deferred(NamedTuple):
    """What a result holds in place of its fields: the point that gives its digits, and the way to the rest."""

    point: numeric.Point
    derive: Callable[[], Any]


class OnDemand:
    """A field of a deferred result. Once an instance has the field, Python no longer asks here."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, result: Any, owner: type | None = None) -> Any:
        if result is None:
            return self
        vars(result).update(result._deferred.derive().__getstate__())
        return vars(result)[self.name]


class Sweep:
    """What is worked out once for all the points of a result."""

    def __init__(self, result: Any) -> None:
        self.expr, self.guides, self.symbols = result.expr, result.guides, result.symbols
        self.plain = [each for each in result.conditions if isinstance(each, Condition | AnyOf)]
        self.others = tuple(each for each in result.conditions if each not in self.plain)
        is_unfit = result.form != "closed" and (_is_nested(self.expr) or _lacks_conditions(result))
        self.credit: float = -inf if is_unfit else _MISSES_TO_SPARE
        """A quadrature that finds no proof is wasted, so they are seldom tried while most of them fail."""

    def point(self, values: Values, probe: Callable[[numeric.Point], object]) -> numeric.Point | None:
        """The formula at these values, if they are fractions at which `probe` gets its digits."""
        is_plain = all(symbol in values and values[symbol].is_Rational for symbol in self.symbols)
        is_bare = not getattr(values, "guides", ()) and not any(getattr(values, "units", ()))
        self.credit += 1 / _RETRY_EVERY
        if not (self.credit >= 1 and self.symbols and is_plain and is_bare):
            return None
        guides = [guide.substituted(values).as_guide(variable) for variable, guide in self.guides]
        point = numeric.Point(self.expr, values, self.plain, guides)
        try:
            if self.others:
                substitute_conditions(self.others, values)
            probe(point)
        except RocsymError:
            self.credit -= point.was_costly
            return None
        self.credit += 1
        return point


def _is_nested(expr: sp.Expr) -> bool:
    """Whether each value of an integrand or an equation is an integral or a sum, which a new derivation may avoid."""
    return any(each.args[0].has(sp.Integral, sp.Sum) for each in expr.atoms(sp.Integral, sp.Sum, Root))


def _lacks_conditions(item: Any) -> bool:
    """Whether it was made by a function such as a square root. That of an integral is checked only at numbers."""
    if isinstance(item, Applied):
        return any(requirements(item.formula, limits=True))
    recipe = getattr(getattr(item, "source", item), "recipe", None)
    return recipe is not None and any(map(_lacks_conditions, recipe.args))
