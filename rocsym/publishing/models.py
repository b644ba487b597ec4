"""The laws behind a result and the conditions on them, in words. A document states them once for each model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.codegen.origin import origins_of
from rocsym.curve import Curve
from rocsym.distributions.base import Law
from rocsym.paths.base import Order
from rocsym.publishing.blocks import Math, Span
from rocsym.publishing.laws import described
from rocsym.publishing.views import is_given_as_cdf
from rocsym.result import Result
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, AnyCondition, Condition
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import Words, listed

_LOWER_ENDS = (POSITIVE, NONNEGATIVE)
_ORDERS = {
    Order.HIGHER: "High values of the marker are positive.",
    Order.LOWER: "Low values of the marker are positive.",
    Order.RATIO: "High values of the likelihood ratio are positive.",
}


class Model(NamedTuple):
    laws: tuple[Law, ...]
    curves: tuple[Curve, ...] = ()

    @classmethod
    def of(cls, curve: Curve) -> "Model":
        return cls((curve.controls, curve.cases), (curve,))

    def is_within(self, other: "Model | None") -> bool:
        """Whether the other says all that this one does. The order of two laws matters, as it does in K-L."""
        if other is None or self.laws != other.laws:
            return False
        return not self.curves or [each.order for each in self.curves] == [
            each.order for each in other.curves
        ]

    def words(self) -> Words:
        if self.curves:
            return tuple(word for curve in self.curves for word in (" ", *_test(curve)))[1:]
        opening = "The law is " if len(self.laws) == 1 else "The laws are, in this order, "
        return opening, *listed([described(law) for law in self.laws]), "."


def model_of(result: Result) -> Model | None:
    sources = [
        result,
        *(each for each in (result.check.args if result.check else ()) if isinstance(each, Result)),
    ]
    found = [each for source in sources for each in origins_of(source)]
    curves: list[Curve] = []
    for each in found:
        if isinstance(each, Curve) and not any(_is_same_test(each, other) for other in curves):
            curves.append(each)
    laws = (
        law for each in found for law in ((each.controls, each.cases) if isinstance(each, Curve) else [each])
    )
    return Model(tuple(dict.fromkeys(laws)), tuple(curves)) if found else None


def _is_same_test(first: Curve, second: Curve) -> bool:
    return any(
        (first.controls, first.cases, first.order) == (each.controls, each.cases, each.order)
        for each in (second, second.swapped())
    )


def _test(curve: Curve) -> Words:
    if curve.kind == "lorenz" and is_given_as_cdf(curve):
        return "The Lorenz curve is the distribution function of ", *described(curve.cases), "."
    if curve.kind == "lorenz":
        return "Incomes: ", *described(curve.controls), "."
    if is_given_as_cdf(curve) and curve.order == Order.LOWER:
        return "The ROC curve is the distribution function of ", *described(curve.cases), "."
    return (
        "Controls: ",
        *described(curve.controls),
        ". Cases: ",
        *described(curve.cases),
        f". {_ORDERS[curve.order]}",
    )


def stated_conditions(conditions: Sequence[AnyCondition]) -> Words:
    """Symbols with the same domain share one statement, as in σ₀, σ₁ > 0. Both ends of a share make one too."""
    plain = [each for each in conditions if isinstance(each, Condition) and not each.integer]
    bounded = {each.expr for each in plain if each.expr.is_Symbol and each.signs in _LOWER_ENDS}
    upper = {each: getattr(each.relation(), "lts", None) for each in plain if each.expr.is_Add}
    shares = {
        symbol: each for each, symbol in upper.items() if symbol in bounded and each.free_symbols == {symbol}
    }
    groups: dict[object, list[Any]] = {}
    for each in (each for each in conditions if each not in shares.values()):
        is_domain = (
            isinstance(each, Condition) and each.expr.is_Symbol and not (each.integer or each.expr in shares)
        )
        groups.setdefault(each.signs if is_domain else each, []).append(each)  # type: ignore[union-attr]

    def statement(*group: Any) -> Span:
        if (end := shares.get(getattr(group[0], "expr", None))) is not None:
            return safe.connect(sp.And, [group[0].relation(), end.relation()])
        return Math(", ".join([*(to_latex(each.expr) for each in group[:-1]), group[-1].latex()]))

    return listed([statement(*group) for group in groups.values()])
