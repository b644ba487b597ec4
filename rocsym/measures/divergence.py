"""Kullback-Leibler divergences and dinegentropy."""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import may_meet
from rocsym.algebra.variables import X
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Law
from rocsym.errors import ParameterError
from rocsym.pairs import guide_of, kl_of, require_pair
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.result.units import Unit
from rocsym.symbolic.conditions import POSITIVE, Condition, merged
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import Step
from rocsym.symbolic.text import to_text

_P, _Q = sp.Function("f_p")(X), sp.Function("f_q")(X)
_DEFINITION = Step("definition", integral(_P * sp.log(_P / _Q), X, -sp.oo, sp.oo))


class KLTerms(NamedTuple):
    """KL(controls‖cases) and KL(cases‖controls)."""

    controls: Result
    cases: Result


def _in_nats(p: Law, q: Law, closed: bool = True) -> Result:
    return derive(
        lambda: kl_of(p, q, closed=False),
        merged(p.conditions, q.conditions),
        Recipe(_in_nats, (p, q)),
        closed_ways=[lambda: kl_of(p, q, closed=True)] if closed else [],
        definition=_DEFINITION,
        label="D",
        guide=Recipe(guide_of, (p, q)),
    )


def _over_log(nats: sp.Expr, base: sp.Expr) -> sp.Expr:
    return nats if nats.is_infinite else nats / safe.log(base)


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
        nats = replace(nats, label="D").then(
            f"from nats to {unit}", _over_log, Result(value, merged(conditions, [above_one]))
        )
    return replace(nats, unit=unit)


def kl_divergence(p: Law, q: Law, base: object = sp.E) -> Result:
    """KL(p‖q), the mean of log(p/q) under p. It is in nats unless another `base` is given.

    >>> import rocsym as rs
    >>> kl_divergence(rs.Normal(0, 1), rs.Normal(2, 1))
    2 nats
    """
    return in_base(_in_nats(*require_pair(p, q, ("p", "q"))), base)


def kl_terms_in_nats(curve: Curve) -> KLTerms:
    terms = (_in_nats(curve.controls, curve.cases), _in_nats(curve.cases, curve.controls))
    return KLTerms(*(replace(term, conditions=merged(curve.conditions, term.conditions)) for term in terms))


def kl_terms(curve: Curve, base: object = 2) -> KLTerms:
    """Both divergences between the laws of a curve, in bits unless another `base` is given."""
    return KLTerms(*(in_base(term, base) for term in kl_terms_in_nats(require_curve(curve, "kl_terms"))))


def _both(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    return sp.oo if sp.oo in (first, second) else first + second


def sum_of_terms(terms: KLTerms) -> Result:
    return terms.controls.then("the sum of both K-L terms", _both, terms.cases)


def dinegentropy(curve: Curve, base: object = 2) -> Result:
    """The sum of both K-L terms (Jeffreys' divergence), in bits unless another `base` is given.

    >>> import rocsym as rs
    >>> dinegentropy(rs.roc_from_cdf(rs.Beta(1, 3))).expr
    4/(3*log(2))
    """
    return in_base(sum_of_terms(kl_terms_in_nats(require_curve(curve, "dinegentropy"))), base)
