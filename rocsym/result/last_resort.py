"""SymPy's general integrator, in a process that can be killed, with its answer checked by number."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined
from rocsym.algebra.facts import Facts
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.substitution import Singular, resolve
from rocsym.errors import ParameterError, RocsymError
from rocsym.result.assembly import by_cases
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE
from rocsym.symbolic.steps import Step

_POINTS = 8
_FEWEST_POINTS = 3
_DIGITS = 20
_UNTRUSTED = (sp.Integral, sp.meijerg, sp.exp_polar, sp.I, sp.nan, sp.zoo, sp.re, sp.im, sp.arg)


def integrate_by_sympy(result: Any, timeout: float) -> Step | None:
    """The step to a closed form that agrees with the result's integrals, if SymPy finds one in time."""
    if not isinstance(timeout, Real) or not 0 < timeout < math.inf:
        raise ParameterError(f"timeout must be a positive number of seconds, not {timeout!r}")
    integrals = result.expr.atoms(sp.Integral)
    if not integrals:
        return None
    facts = Facts().given(result.conditions)
    assuming = {
        symbol: sp.Dummy(
            real=True,
            positive=facts.signs(symbol) == POSITIVE or None,
            negative=facts.signs(symbol) == NEGATIVE or None,
        )
        for symbol in result.free_symbols
    }
    ordered = sorted(integrals, key=sp.default_sort_key)
    values = _in_worker([safe.replace(each, assuming) for each in ordered], float(timeout))
    if values is None or any(value.has(*_UNTRUSTED) for value in values):
        return None
    back = {stand_in: symbol for symbol, stand_in in assuming.items()}
    closed = safe.replace(
        result.expr, {each: safe.replace(value, back) for each, value in zip(ordered, values, strict=True)}
    )
    try:
        candidate = replace(
            result, expr=by_cases(lambda: resolve(closed, {}), result.conditions).expr, recipe=None
        )
    except (Declined, Singular, RocsymError):
        return None
    checked = _agreements(result, candidate)
    if not checked:
        return None
    where = f"at {checked} parameter points" if result.free_symbols else f"to {_DIGITS} digits"
    return Step(f"SymPy's integrator; not proved, but it agrees with the definition {where}", candidate.expr)


def _integrate_all(integrals: list[sp.Integral]) -> list[sp.Expr]:
    values = []
    for each in integrals:
        x, low, high = each.limits[0]
        own = sp.Dummy(positive=True) if low.is_nonnegative else sp.Dummy(real=True)
        inner = list(each.function.atoms(sp.Integral))
        integrand = each.function.xreplace(dict(zip(inner, _integrate_all(inner), strict=True)))
        integrand = integrand.xreplace({x: own}).rewrite(sp.erf)
        try:
            values.append(sp.integrate(integrand, (own, low, high)))
        except Exception:  # SymPy's integrator fails with errors of every type
            values.append(each)
    return values


def _in_worker(integrals: list[sp.Integral], timeout: float) -> list[sp.Expr] | None:
    from concurrent.futures import BrokenExecutor

    from loky import ProcessPoolExecutor  # slow to import, and seldom needed

    executor = ProcessPoolExecutor(max_workers=1)
    try:
        return executor.submit(_integrate_all, integrals).result(timeout)
    except (TimeoutError, BrokenExecutor):
        return None
    finally:
        executor.shutdown(kill_workers=True)


def _agreements(result: Any, candidate: Any) -> int:
    """At how many points the two agree; 0 if they differ anywhere, or too few points could be checked."""
    points = sample_points(result.conditions, _POINTS) if result.free_symbols else [{}]
    agreed = 0
    for point in points:
        try:
            expected = result.substituted(point).evalf(_DIGITS + 2)
        except RocsymError:
            continue
        try:
            found = candidate.substituted(point).evalf(_DIGITS + 2)
        except RocsymError:
            return 0
        if found != expected and not (
            expected.is_finite and abs(found - expected) <= abs(expected) / 10**_DIGITS
        ):
            return 0
        agreed += 1
    return agreed if agreed >= min(_FEWEST_POINTS, len(points)) else 0
