"""How to make something again, perhaps for other values of the symbols."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import sympy as sp

from rocsym.algebra.substitution import Values, put
from rocsym.calculus.trends import Trend
from rocsym.symbolic.implicit import PendingGuide

Declared = dict[str, sp.Expr | Callable[[], Any]]
"""The conventions of a measure; see `Result.declaring`."""


def substituted(item: Any, values: Values) -> Any:
    """An expression, a law, a curve, a result or a tuple of them, with the values put in."""
    if isinstance(item, sp.Basic):
        return put(item, values)
    if isinstance(item, tuple):
        return tuple(substituted(each, values) for each in item)
    return item.substituted(values) if hasattr(item, "substituted") else item


@dataclass(frozen=True)
class Recipe:
    """A call that has not been made yet. From a symbol and its arguments, `trend` tells how its value moves."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    pending: tuple[Values, ...] = ()
    trend: Callable[..., Trend] | None = None

    def substituted(self, values: Values) -> "Recipe":
        return replace(self, pending=(*self.pending, values))

    def run(self, **options: Any) -> Any:
        return self.function(*reduce(substituted, self.pending, self.args), **options)

    def as_guide(self, variable: sp.Symbol) -> PendingGuide:
        return PendingGuide(variable, partial(self.run, variable=variable))

    def trend_in(self, x: sp.Symbol) -> Trend:
        return Trend() if self.trend is None else self.trend(x, *reduce(substituted, self.pending, self.args))
