"""Divergences between two laws. Each is the mean of a function of their likelihood ratio."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import about, is_zero
from rocsym.algebra.facts import Facts
from rocsym.algebra.ordinary import product, quotient
from rocsym.algebra.powers import split_log
from rocsym.algebra.substitution import Values, may_meet, put, substitute_conditions
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Law
from rocsym.distributions.family import NONNEGATIVE
from rocsym.errors import ParameterError
from rocsym.groups import Group
from rocsym.measures.means import require_finite_logs
from rocsym.pairs import guide_of, pair_of, require_pair
from rocsym.pairs.base import Pair
from rocsym.pairs.branches import require_regular
from rocsym.pairs.function import RATIO, RatioFunction, with_plain_kinks
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.result.arguments import symbols_named
from rocsym.result.recipe import Declared
from rocsym.result.units import Unit
from rocsym.symbolic.conditions import POSITIVE, Condition, Conditions, assumed_signs, merged
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.inputs import exact, variable
from rocsym.symbolic.steps import Step, definition, equation
from rocsym.symbolic.text import to_text

MELLIN = sp.Function("M")
"""What the steps call ∫ pˢ q¹⁻ˢ."""
_P, _Q = sp.Function("f_p")(X), sp.Function("f_q")(X)
_KL = RATIO * sp.log(RATIO)


class KLTerms(NamedTuple):
    """KL(controls‖cases) and KL(cases‖controls)."""

    controls: Result
    cases: Result


@dataclass(frozen=True)
class _Function:
    """An expression in `RATIO`, and the conditions on its other symbols."""

    expr: sp.Expr
    conditions: Conditions = ()

    def substituted(self, values: Values) -> "_Function":
        return _Function(put(self.expr, values), substitute_conditions(self.conditions, values))


def _over_the_line(integrand: sp.Expr) -> sp.Expr:
    return integral(integrand, X, -sp.oo, sp.oo)


def of_two_laws(
    body: Callable[..., sp.Expr],
    defined: Step,
    p: Law,
    q: Law,
    *arguments: Result | _Function,
    closed: bool = True,
) -> Result:
    """A quantity that `body(pair, *arguments, closed)` gives, for the pair whose ratio is p/q."""

    def way(is_closed: bool) -> sp.Expr:
        return body(pair_of(q, p), *(safe.hold_awkward(each.expr) for each in arguments), is_closed)

    return derive(
        partial(way, False),
        merged(p.conditions, q.conditions, *(each.conditions for each in arguments)),
        Recipe(of_two_laws, (body, defined, p, q, *arguments)),
        closed_ways=[partial(way, True)] if closed else [],
        definition=defined,
        label="D",
        guide=Recipe(guide_of, (p, q)),
    )


def _mean(pair: Pair, f: sp.Expr, closed: bool) -> sp.Expr:
    value, laws = pair.expect_ratio(function := RatioFunction(f), closed), (pair.controls, pair.cases)
    for group in Group if value.has(sp.Integral, sp.Sum) else ():
        if (growth := function.end(group).growth) and not growth.is_bounded:
            require_finite_logs(laws[group], laws[group.other], sp.S(growth.logs))
    return value


def _checked_mean(pair: Pair, f: sp.Expr, closed: bool) -> sp.Expr:
    require_regular(f, RATIO)
    return _mean(pair, f, closed)


def mean_of_ratio(p: Law, q: Law, f: sp.Expr, conditions: Conditions = ()) -> Result:
    """∫ q f(p/q), for an f in `RATIO` that is real and finite. The `conditions` are those of its other symbols."""
    defined = definition(_over_the_line(product(_Q, safe.replace(f, {RATIO: quotient(_P, _Q)}))))
    return of_two_laws(_mean, defined, p, q, _Function(f, conditions))


def f_divergence(p: Law, q: Law, f: object, t: object) -> Result:
    """∫ q f(p/q), for an expression `f` in the symbol `t`. Any other symbol in it is a parameter of the result.

    f(0) is its limit there, and mass of p where q has none counts at the limit of f(t)/t. It need not be convex, and
    may have kinks, but must be real and finite for every t > 0.

    >>> import rocsym as rs
    >>> t = sp.Symbol("t")
    >>> f_divergence(rs.Exponential(3), rs.Exponential(2), (t - 1) ** 2, t).expr
    1/8
    """
    p, q = require_pair(p, q, ("p", "q"))
    expr = exact(f, "f")
    ratios = {variable(t, "t"), *symbols_named(t, expr.free_symbols)}
    if ratios & (p.free_symbols | q.free_symbols) or (expr.free_symbols and not expr.has(*ratios)):
        raise ParameterError(f"{t} must be a symbol of f, and no parameter of the laws")
    if any(each.is_integer or not assumed_signs(each) >= POSITIVE for each in ratios):
        raise ParameterError(f"{t} must be free to take any positive value; drop its assumptions")
    expr = with_plain_kinks(safe.replace(expr, dict.fromkeys(ratios, RATIO)))
    conditions = merged(
        getattr(f, "conditions", ()), *(read_argument(each, "f")[1] for each in _constants(expr))
    )
    defined = definition(_over_the_line(_Q * safe.replace(expr, {RATIO: _P / _Q})))
    own = tuple(each for each in conditions if not each.free_symbols & ratios)
    return of_two_laws(_checked_mean, defined, p, q, _Function(expr, own))


def _constants(expr: sp.Basic) -> list[sp.Expr]:
    """The largest parts that are free of the ratio."""
    if isinstance(expr, sp.Expr) and not expr.has(RATIO):
        return [expr]
    return [part for arg in expr.args for part in _constants(arg)]


def total_variation(p: Law, q: Law) -> Result:
    """½ ∫ |p - q|: the greatest difference between the chances that the laws give to one event.

    >>> import rocsym as rs
    >>> total_variation(rs.Exponential(2), rs.Exponential(1)).expr
    1/4
    """
    defined = definition(_over_the_line(sp.Abs(_P - _Q, evaluate=False)) / 2)
    excess = sp.Max(RATIO - 1, 0, evaluate=False)  # p exceeds q by as much as q exceeds p
    return of_two_laws(_mean, defined, *require_pair(p, q, ("p", "q")), _Function(excess))


def _hellinger(pair: Pair, closed: bool) -> sp.Expr:
    with about(MELLIN(sp.S.Half)):
        return sp.sqrt(1 - pair.mellin(sp.S.Half, closed))


def hellinger_distance(p: Law, q: Law) -> Result:
    """√(1 - ∫ √(pq)), which lies between 0 and 1.

    >>> import rocsym as rs
    >>> hellinger_distance(rs.Uniform(0, 1), rs.Uniform(0, 4)).expr
    sqrt(2)/2
    """
    defined = definition(sp.sqrt(1 - _over_the_line(sp.sqrt(_P * _Q))))
    return of_two_laws(_hellinger, defined, *require_pair(p, q, ("p", "q")))


def _renyi(pair: Pair, order: sp.Expr, closed: bool) -> sp.Expr:
    if is_zero(order - 1):
        return _mean(pair, _KL, closed)
    with about(MELLIN(order)):
        transform = tidy(pair.mellin(order, closed))
    return sp.oo if transform in (0, sp.oo) else split_log(safe.hold_awkward(transform)) / (order - 1)


def renyi_divergence(p: Law, q: Law, order: object, base: object = sp.E) -> Result:
    """ln(∫ pᵅ q¹⁻ᵅ)/(α - 1) for the order α ≥ 0, in nats unless another `base` is given.

    At the orders 0 and 1 it is the limit, which at 1 is KL(p‖q). It is ∞ where the integral diverges.

    >>> import rocsym as rs
    >>> renyi_divergence(rs.Normal(0, 1), rs.Normal(2, 1), order=3)
    6 nats
    """
    given = NONNEGATIVE.read(order, "order")
    alpha = given.expr if given.expr.is_Symbol else dummy("alpha")
    formula = sp.log(_over_the_line(_P**alpha * _Q ** (1 - alpha))) / (alpha - 1)
    laws = require_pair(p, q, ("p", "q"))
    order_said = () if alpha == given.expr else ("at the order {}, ", equation(alpha, given.expr))
    nats = of_two_laws(_renyi, definition(formula, *order_said), *laws, given)
    return in_base(nats, base)


def _in_nats(p: Law, q: Law) -> Result:
    return mean_of_ratio(p, q, _KL)


def _over_log(nats: sp.Expr, base: sp.Expr) -> sp.Expr:
    return nats if nats.is_infinite else quotient(nats, safe.log(base))


def in_base(nats: Result, base: object) -> Result:
    """A divergence in the unit of another base of the logarithm."""
    value, conditions = read_argument(base, "base")
    above_one = Condition(value - 1, POSITIVE)
    if not may_meet(above_one, Facts().given(conditions)):
        raise ParameterError(
            f"base must be above 1, as 2 (bits) and sympy.E (nats) are, not {to_text(value)}"
        )
    unit = Unit(value)
    if value != sp.E:
        nats = (
            nats.called(nats.label if "_" in nats.label else f"{nats.label}_nats")
            .then(f"in {unit}, ", _over_log, Result(value, merged(conditions, [above_one])))
            .called(nats.label)
        )
    return replace(nats, unit=unit)


def kl_divergence(p: Law, q: Law, base: object = sp.E) -> Result:
    """KL(p‖q), the mean of log(p/q) under p. It is in nats unless another `base` is given.

    >>> import rocsym as rs
    >>> kl_divergence(rs.Normal(0, 1), rs.Normal(2, 1))
    2 nats
    """
    return in_base(_in_nats(*require_pair(p, q, ("p", "q"))), base).declaring(_of_kl, p, q, base)


def _of_kl(p: Law, q: Law, base: object, value: sp.Expr) -> Declared:
    swapped, own = "has the K-L arguments swapped", Unit(exact(base, "base"))
    others = [unit for unit in map(Unit, (sp.Integer(2), sp.E)) if unit != own]
    endings = {own: ": it returns KL(q‖p)"} | {unit: f", and returns {unit} for {own}" for unit in others}
    return {swapped + ending: partial(kl_divergence, q, p, unit.base) for unit, ending in endings.items()}


def kl_terms_in_nats(curve: Curve) -> KLTerms:
    def term(own: Group) -> Result:
        laws, (first, second) = (
            (curve.controls, curve.cases),
            (sp.Function(f"f_{int(each)}")(X) for each in (own, own.other)),
        )
        words = f"the divergence of the {own.name.lower()} from the {own.other.name.lower()} is "
        found = _in_nats(laws[own], laws[own.other])
        found = found.called(
            f"D_{int(own)}{int(own.other)}", definition(_over_the_line(first * sp.log(first / second)), words)
        )
        return replace(found, conditions=merged(curve.conditions, found.conditions))

    return KLTerms(*map(term, Group))


def kl_terms(curve: Curve, base: object = 2) -> KLTerms:
    """Both divergences between the laws of a curve, in bits unless another `base` is given."""
    return KLTerms(*(in_base(term, base) for term in kl_terms_in_nats(require_curve(curve, "kl_terms"))))


def _both(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    return sp.oo if sp.oo in (first, second) else first + second


def sum_of_terms(terms: KLTerms) -> Result:
    return terms.controls.then("the dinegentropy is the sum of both terms", _both, terms.cases).called("D")


def dinegentropy(curve: Curve, base: object = 2) -> Result:
    """The sum of both K-L terms (Jeffreys' divergence), in bits unless another `base` is given.

    >>> import rocsym as rs
    >>> dinegentropy(rs.roc_from_cdf(rs.Beta(1, 3))).expr
    4/(3*log(2))
    """
    return in_base(sum_of_terms(kl_terms_in_nats(require_curve(curve, "dinegentropy"))), base)
