"""The curves of a pair of laws."""

from dataclasses import replace

import sympy as sp

from rocsym.algebra.cases import is_below
from rocsym.constructions.typed import from_cdf
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Continuous, Law
from rocsym.distributions.families.bounded import Uniform
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_pair
from rocsym.paths.base import Order
from rocsym.result.assembly import conditions_for


def roc(controls: Law, cases: Law, direction: str = "higher") -> Curve:
    """The ROC curve of "positive above a threshold", or with `direction="lower"`, below it.

    >>> import rocsym as rs
    >>> a, b = sp.symbols("a b", positive=True)
    >>> roc(rs.Exponential(a), rs.Exponential(b)).expr
    q**(b/a)
    """
    if not isinstance(direction, str) or direction not in (Order.HIGHER, Order.LOWER):
        raise ParameterError(f'direction must be "higher" or "lower", not {direction!r}')
    pair = require_pair(controls, cases)
    if pair[0].markers != 1:
        raise ParameterError(
            "a threshold needs a single marker; for several, use lr_roc, which combines them best"
        )
    return Curve(*pair, Order(direction))


def roc_from_cdf(law: object, x: object = None) -> Curve:
    """The ROC curve that is a given distribution function on [0, 1]: a law's, or an expression in `x`.

    >>> import rocsym as rs
    >>> roc_from_cdf(rs.Beta(1, 3))
    ROC(q) = 1 - (1 - q)^3
    """
    if not isinstance(law, Law):
        if x is None:
            raise ParameterError(
                "roc_from_cdf needs a law, or an expression and its variable: roc_from_cdf(x**2, x)"
            )
        return Curve(Uniform(0, 1), from_cdf(law, x, support=(0, 1)), Order.LOWER)
    if x is not None or not isinstance(law, Continuous):
        raise ParameterError("roc_from_cdf needs a continuous law alone, or an expression and its variable")

    def check() -> None:
        pieces = law.pieces()
        if is_below(pieces[0].low, sp.S.Zero) or is_below(sp.S.One, pieces[-1].high):
            raise ConditionError(
                f"a ROC curve is a distribution function on [0, 1], but {law} has mass outside it"
            )

    return Curve(Uniform(0, 1), law, Order.LOWER, required=conditions_for(check, law.conditions))


def lr_roc(controls: Law | Curve, cases: Law | None = None) -> Curve:
    """The ROC curve of the likelihood-ratio test, which no other test of the marker exceeds.

    Given a curve, it reorders that curve's own marker.

    >>> import rocsym as rs
    >>> lr_roc(rs.Exponential(1), rs.Exponential(2)).expr
    q*(2 - q)
    """
    if isinstance(controls, Curve) and cases is None:
        return replace(controls, order=Order.RATIO, kind="roc")
    return Curve(*require_pair(controls, cases), Order.RATIO)


def concentration_curve(controls: Law | Curve, cases: Law | None = None) -> Curve:
    """φ(p): the cases' mass in the share p of the controls that has the lowest likelihood ratio."""
    return replace(lr_roc(controls, cases), kind="concentration")


def reflected(curve: Curve) -> Curve:
    """1 - curve(1 - p): F₁(F₀⁻¹(p)) for a threshold ROC, φ for a likelihood-ratio ROC, and back again."""
    if require_curve(curve, "reflected").kind == "tradeoff":
        raise ParameterError(
            "reflected needs a ROC or a concentration curve; use lr_roc(curve) to get the ROC"
        )
    if curve.kind != "roc":
        return replace(curve, kind="roc")
    return replace(curve, kind="concentration" if curve.order == Order.RATIO else "reflected")
