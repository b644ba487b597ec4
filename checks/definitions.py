"""The measures from their definitions: as formulas to enclose, and by mpmath's quadrature."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

import mpmath as mp
import sympy as sp

from checks.textbook import Exact, Formula, Law, Named, Stretch
from rocsym.numeric import approximate, numeric_sign
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root, integral

X = sp.Symbol("x", real=True)
Part = tuple[Formula, Any, Any]  # an integrand and its limits


def _place(point: Any) -> Any:
    point = sp.S(point) if isinstance(point, int) else point
    return approximate(point) if isinstance(point, sp.Expr) and point.is_finite is not False else point


def _overlaps(weight: Law, other: Law) -> Iterator[tuple[Stretch, Stretch | None, Any, Any]]:
    """Each part of the first law's support, with the formulas of both laws there."""
    ends = {_place(end): end for stretch in [*weight, *other] for end in stretch[:2]}
    for low, high in pairwise(sorted(ends)):
        own, partner = (
            next((each for each in law if _place(each.low) <= low and high <= _place(each.high)), None)
            for law in (weight, other)
        )
        if own is not None:
            yield own, partner, ends[low], ends[high]


def auc_parts(m: Any, controls: Named, cases: Named) -> list[Part]:
    """The controls' density times the cases' upper tail; rocsym weighs by the cases."""
    parts: list[Part] = []
    law = cases.law(m)
    for own, partner, low, high in _overlaps(controls.law(m), law):
        if partner is not None:
            parts.append((lambda x, f=own, g=partner: m.exp(f.log_pdf(x)) * g.sf(x), low, high))  # type: ignore[misc]
        elif _place(high) <= _place(law[0].low):
            parts.append((lambda x, f=own: m.exp(f.log_pdf(x)), low, high))  # type: ignore[misc]
    return parts


def kl_parts(m: Any, p: Named, q: Named) -> list[Part] | None:
    """None if p has mass where q has none."""
    parts: list[Part] = []
    for own, partner, low, high in _overlaps(p.law(m), q.law(m)):
        if partner is None:
            return None
        parts.append((lambda x, f=own, g=partner: _weighed(m, f.log_pdf(x), g.log_pdf(x)), low, high))  # type: ignore[misc]
    return parts


def _weighed(m: Any, log_p: Any, log_q: Any) -> Any:
    return m.exp(log_p) * (log_p - log_q)


def as_formula(parts: list[Part] | None) -> sp.Expr:
    return sp.oo if parts is None else sp.Add(*(integral(f(X), X, sp.S(a), sp.S(b)) for f, a, b in parts))


def roc_formula(controls: Named, cases: Named, fpr: Fraction) -> sp.Expr:
    rate, (*earlier, last) = sp.Rational(fpr), controls.law(Exact)
    own = next((each for each in earlier if numeric_sign(rate - each.sf(each.high)) != -1), last)
    threshold = Held(Root(rate - own.sf(X), X, own.low, own.high))
    for stretch in cases.law(Exact):
        if stretch.low != -sp.oo and numeric_sign(threshold - stretch.low) == -1:
            return sp.S.One
        if stretch.high == sp.oo or numeric_sign(threshold - stretch.high) != 1:
            formula = stretch.sf(X)
            with sp.evaluate(False):
                return formula.xreplace({X: threshold})
    return sp.S.Zero


def _substituted(f: Formula, low: Any, high: Any) -> Formula:
    """The integrand over the whole line, on which no end of the range is singular."""
    if mp.isinf(low) and mp.isinf(high):
        return lambda t: f(mp.sinh(t)) * mp.cosh(t)
    if mp.isinf(low) or mp.isinf(high):
        end, side = (low, 1) if mp.isinf(high) else (high, -1)
        return lambda t: f(end + side * mp.exp(t)) * mp.exp(t)
    return lambda t: f(low + (high - low) / (1 + mp.exp(-t))) * (high - low) / (2 + 2 * mp.cosh(t))


def by_mpmath(parts: list[Part], digits: int) -> Any:
    """mpmath's quadrature, for laws of ordinary size. The integrand has more digits, for 1 - x next to 1."""
    total = mp.mpf(0)
    for f, low, high in parts:
        g = mp.workdps(3 * digits)(_substituted(f, low, high))
        cuts = [0.0]
        for side in (-1, 1):
            t = 0.5
            while t < 3 or abs(g(mp.mpf(side * t))) > 10.0**-digits:
                cuts.append(side * t)
                t += 0.5 if t < 4 else t / 2
            cuts.append(side * t)
        with mp.workdps(digits):
            value = mp.quad(g, sorted(cuts), method="gauss-legendre")
        total += value
    return total
