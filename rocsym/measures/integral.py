"""Integrals of any function of both rates along a ROC curve."""

from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between
from rocsym.algebra.continuity import is_continuous
from rocsym.algebra.facts import signs_of_product, signs_of_sum
from rocsym.algebra.variables import dummy
from rocsym.calculus.trends import Trend, trend
from rocsym.curve import Curve, require_roc
from rocsym.errors import ParameterError
from rocsym.groups import CASES, CONTROLS
from rocsym.pairs import guide_of, guide_of_rates
from rocsym.paths.base import CLOSED_METHODS, Method
from rocsym.paths.integrand import FPR, RATES, TPR, Integrand
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.result.arguments import symbols_named
from rocsym.symbolic.conditions import POSITIVE, ZERO, Conditions, assumed_signs, merged, mirrored
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.inputs import variable
from rocsym.symbolic.steps import DEFINITION, Step

_GROUPS = {"fpr": CONTROLS, "tpr": CASES}


def along_curve(
    curve: Curve, integrand: Integrand, conditions: Conditions = (), closed: bool = True
) -> Result:
    """The integral along a curve. The `conditions` are those of the integrand's own symbols."""

    def value(method: Method) -> sp.Expr:
        return curve.path().integrate(integrand, method)

    laws = (curve.controls, curve.cases)
    own, other = (dummy("q"), "ROC") if integrand.against is CONTROLS else (dummy("r"), "ROC^{-1}")
    written = {integrand.own_rate: own, integrand.other_rate: sp.Function(other)(own)}
    return derive(
        partial(value, Method.DEFINITION),
        merged(curve.conditions, conditions),
        Recipe(along_curve, (curve, integrand), trend=_trend),
        closed_ways=[partial(value, method) for method in CLOSED_METHODS if closed],
        definition=Step(
            DEFINITION, integral(safe.replace(integrand.formula, written), own, sp.S.Zero, sp.S.One)
        ),
        guide=Recipe(
            guide_of_rates if integrand.size == 1 else guide_of,
            (laws[integrand.against], laws[integrand.against.other]),
        ),
    )


def _trend(x: sp.Symbol, curve: Curve, integrand: Integrand) -> Trend:
    """A curve that rises has a higher TPR at each FPR, and a lower FPR at each TPR."""
    moves = curve.trend_in(x) if integrand.against is CONTROLS else mirrored(curve.trend_in(x))
    with between(FPR, sp.S.Zero, sp.S.One), between(TPR, sp.S.Zero, sp.S.One):
        if not all(is_continuous(integrand.formula, each) for each in (x, integrand.other_rate)):
            return Trend()
        direct, through_rate = (trend(integrand.formula, each) for each in (x, integrand.other_rate))
    return Trend(signs_of_sum([direct, signs_of_product([through_rate, moves])]) | ZERO)


def curve_integral(curve: Curve, expr: object, fpr: object, tpr: object, over: str = "fpr") -> Result:
    """The integral of an expression in both rates along a ROC curve, which runs through ties in straight lines.

    Args:
        curve: a ROC curve.
        expr: the integrand. Any other symbol in it is a parameter of the result.
        fpr: the symbol that stands for the false positive rate.
        tpr: the symbol for the true positive rate.
        over: "fpr" for ∫ expr dFPR, or "tpr" for ∫ expr dTPR.

    >>> import rocsym as rs
    >>> u, v = sp.symbols("u v")
    >>> curve_integral(rs.roc(rs.Exponential(3), rs.Exponential(1)), (1 - u) * v, u, v).expr
    9/28
    """
    require_roc(curve, "curve_integral")
    if not isinstance(over, str) or over not in _GROUPS:
        raise ParameterError(f'over must be "fpr" or "tpr", not {over!r}')
    given = variable(fpr, "fpr"), variable(tpr, "tpr")
    formula, conditions = read_argument(expr, "the integrand", limits=True)
    rates = {
        each: rate
        for symbol, rate in zip(given, RATES, strict=True)
        for each in (symbol, *symbols_named(symbol, formula.free_symbols))
    }
    if {*rates.values()} != {FPR, TPR} or rates.keys() & curve.free_symbols:
        raise ParameterError("fpr and tpr must be two different symbols, and no parameters of the curve")
    if any(each.is_integer or not assumed_signs(each) >= POSITIVE for each in rates):
        raise ParameterError(
            "the symbols for the rates must be free to lie between 0 and 1; drop their assumptions"
        )
    own = tuple(each for each in conditions if not each.free_symbols & rates.keys())
    # A parameter that only such a condition names must still be known to the result.
    own = merged(own, Result(sp.Add(*(formula.free_symbols - rates.keys()))).conditions)
    return along_curve(curve, Integrand(safe.replace(formula, rates), _GROUPS[over]), own)
