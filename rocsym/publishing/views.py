"""Each kind of curve as a reader meets it: its name, its axes, and where it puts the two rates of a test."""

from typing import Any, Literal, NamedTuple

from rocsym.constructions.typed import TypedDistribution
from rocsym.curve import Curve, Kind
from rocsym.distributions.families.bounded import Uniform
from rocsym.paths.base import Order

SIZE = (4.4, 4.4)  # of a figure, in inches


class View(NamedTuple):
    title: str
    axes: tuple[str, str]
    free_corner: Literal["lower right", "upper left", "upper right"]


VIEWS: dict[Kind, View] = {
    "roc": View("ROC curve", ("False positive rate", "True positive rate"), "lower right"),
    "reflected": View("Reflected ROC curve", ("Specificity", "False negative rate"), "upper left"),
    "concentration": View(
        "Concentration curve", ("Share of controls, p", "Share of cases, φ(p)"), "upper left"
    ),
    "lorenz": View("Lorenz curve", ("Share of the population, p", "Share of the total, L(p)"), "upper left"),
    "tradeoff": View("Trade-off curve", ("Type I error, α", "Type II error, T(α)"), "upper right"),
}


def placed(curve: Curve, fpr: Any, tpr: Any) -> tuple[Any, Any]:
    """The point of the curve for a test with these rates."""
    return fpr if curve.kind in ("roc", "tradeoff") else 1 - fpr, tpr if curve.kind == "roc" else 1 - tpr


def is_given_as_cdf(curve: Curve) -> bool:
    if curve.kind == "lorenz":
        return isinstance(curve.cases, TypedDistribution)
    return curve.controls == Uniform(0, 1) and curve.order != Order.HIGHER
