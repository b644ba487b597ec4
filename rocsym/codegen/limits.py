"""Where a formula holds only as a limit: on a removable singularity, at the end of a range, and at infinity."""

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import Declined, attempt, explore, facts, is_positive
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Singular, Values, describe, holds, resolve, substitute_conditions
from rocsym.codegen.origin import laws_of
from rocsym.errors import ParameterError, RocsymError
from rocsym.special import BetaI, GammaP, GammaQ
from rocsym.symbolic.conditions import (
    NONNEGATIVE,
    SIGNS_OF_RELATION,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
)
from rocsym.symbolic.discrete import Data, Lookup
from rocsym.symbolic.implicit import Root

_ENDS = (sp.S.Zero, sp.S.One)
_MOST_SINGULAR, _MOST_AT_ONCE = 3, 2  # symbols on singular values, and at infinity, for which code is written


def on_singularities(result: Any) -> Iterator[tuple[Values, sp.Expr]]:
    """Values at which the formula is singular, and what `subs` gives there, or NaN. The first that fits counts.

    A limit in one symbol says nothing where a second is special too: a/b is 0 along a = 0, but has no value
    at (0, 0). So `subs` is asked again about both at once.
    """
    known, seen = Facts().given(result.conditions), set()
    divisors = {each for each in _divisors(result.expr, known) if each.free_symbols <= result.free_symbols}
    ends = [*range_ends(result)]

    def search(values: Values) -> Iterator[tuple[Values, sp.Expr]]:
        seen.add(frozenset(values.items()))
        given, there = substitute_conditions(result.conditions, values), None
        # A root runs off to infinity at the end of a range.
        if not ((result.form != "closed" and values in ends) or _is_singular(result.expr, values, given)):
            return
        with suppress(RocsymError):
            there = result.substituted(values) if len(values) <= _MOST_SINGULAR else None
        special = {safe.replace(each, values) for each in divisors}
        limit, left = sp.nan, result.free_symbols - {*values}
        if there is not None and there.form in ("closed", result.form):
            needs = [
                _relation(each)
                for each in there.conditions
                if each not in given and each.free_symbols <= left
            ]
            limit = (
                sp.Piecewise((there.expr, sp.And(*needs)), evaluate=False)
                if {*needs} - {sp.true}
                else there.expr
            )
            cuts = limit.atoms(Relational) - result.expr.atoms(Relational)
            special |= _divisors(there.expr, known) | {
                each.lhs - each.rhs for each in cuts if isinstance(each, sp.Eq | sp.Le | sp.Ge)
            }
        if len(values) <= _MOST_SINGULAR:
            yield from among([*(range_ends(there) if there is not None else ()), *_zeros(special)], values)
        yield values, limit

    def among(places: Iterable[Values], values: Values) -> Iterator[tuple[Values, sp.Expr]]:
        for place in places:
            with suppress(RocsymError):
                both = {symbol: safe.replace(value, place) for symbol, value in values.items()} | {**place}
                if frozenset(both.items()) not in seen and not sp.Tuple(*both.values()).has(sp.zoo, sp.nan):
                    yield from search(both)

    yield from among([*ends, *_zeros(divisors)], {})
    for each in () if result.expr.has(sp.Piecewise) else sp.ordered(divisors):
        if len(each.free_symbols) > 1 and each.is_polynomial() and min(sp.degree_list(each)) > 1:
            yield {each: sp.S.Zero}, sp.nan  # a curve of poles, such as a circle


def _relation(condition: AnyCondition) -> sp.Basic:
    if isinstance(condition, AnyOf):
        return sp.Or(*map(_relation, condition.options))
    return condition.relation() if isinstance(condition, Condition) else sp.true


def range_ends(result: Any) -> Iterator[Values]:
    """A probability of 0 or 1, and a support's end."""
    cuts = {each.args for each in result.expr.atoms(Relational)}
    for symbol in sorted(result.free_symbols, key=str):
        is_probability = Condition(1 - symbol, NONNEGATIVE) in result.conditions
        yield from ({symbol: end} for end in _ENDS if is_probability or (symbol, end) in cuts)


def _divisors(expr: sp.Expr, known: Facts) -> set[sp.Expr]:
    """What makes a pole if it is 0."""
    found = {each.base for each in expr.atoms(sp.Pow) if not each.exp.is_Rational or each.exp < 0}
    found |= {each.args[-1] for each in expr.atoms(sp.log, sp.coth, sp.cot, sp.gamma, sp.polygamma)}
    found |= {each.args[0] + side for each in expr.atoms(sp.atanh) for side in (1, -1)}
    return {
        each
        for each in found
        if not each.has(sp.Piecewise, Root, sp.Integral, sp.Sum) and 0 in known.signs(each)
    }


def _zeros(divisors: Set[sp.Expr]) -> Iterator[Values]:
    """Those that are plain to see."""
    usable = (each for each in divisors if each.free_symbols and not each.has(sp.Piecewise, sp.nan, sp.zoo))
    factors = {factor.as_base_exp()[0] for each in usable for factor in sp.Mul.make_args(factored(each))}
    for divisor in sp.ordered(factors):
        symbols = sorted(divisor.free_symbols, key=str)
        for index, symbol in enumerate(symbols):
            rest, part = divisor.as_independent(symbol, as_Add=True)
            slope, core = part.as_independent(symbol, as_Add=False)
            if core == symbol:
                yield {symbol: -rest / slope}
                break
            trials = [{symbol: place} for place in (*_ENDS, *symbols[index + 1 :])]
            for place in (*trials, dict.fromkeys(symbols, sp.S.Zero)):
                with suppress(RocsymError):
                    if safe.replace(divisor, place) == 0:
                        yield place


def _is_singular(expr: sp.Expr, values: Values, conditions: Conditions) -> bool:
    try:
        explore(lambda: resolve(expr, values), conditions)
    except (Singular, Declined):
        return True
    return False


def at_infinite_thresholds(result: Any) -> Iterator[tuple[Values, sp.Expr]]:
    """The limits that can be found in the symbols that are no parameters of a law."""
    known = Facts().given(result.conditions)
    symbols = sorted(result.free_symbols.difference(*(law.free_symbols for law in laws_of(result))), key=str)
    options = [[(x, side * sp.oo) for side in (1, -1) if side in known.signs(x - 2 * side)] for x in symbols]
    groups = [[each] for ends in options for each in ends]
    if len(symbols) == _MOST_AT_ONCE:
        groups += map(list, product(*options))
    for ends in map(dict, groups):
        with suppress(ParameterError):
            yield ends, at_infinity(result, ends).expr


def at_infinity(result: Any, ends: Values) -> Any:
    """The result in its other symbols, when these go to ±∞ in any manner."""
    others = tuple(each for each in result.conditions if not each.free_symbols & {*ends})
    try:
        cases = explore(lambda: _limit(result.expr, ends), result.conditions)
        for case in cases:
            if case.error or sp.Tuple(case.value, *(each.expr for each in case.answers)).has(*ends, sp.nan):
                raise Declined
    except (Declined, Singular, RocsymError):
        raise ParameterError(f"no limit was found at {describe(ends)}; give a finite value") from None
    pieces = [(case.value, sp.And(*(each.relation() for each in case.answers))) for case in cases]
    is_one = len({case.value for case in cases}) == 1
    expr = cases[0].value if is_one else sp.Piecewise(*pieces, evaluate=False)
    return replace(result, expr=expr, conditions=others, recipe=None)


def _limit(expr: sp.Expr, ends: Values) -> sp.Expr:
    expr = _far_out(expr, ends)
    moving = sorted(expr.free_symbols & {*ends}, key=str)
    if not moving:
        return expr
    if isinstance(expr, Lookup) and type(expr.args[0]) is Data and expr.args[1] in ends:
        return Lookup(expr.args[0], ends[expr.args[1]])  # a sample's tails end, so the limit is the value
    if isinstance(expr, GammaP | GammaQ | BetaI) and not expr.args[-1].has(*ends):
        # The tail of a count: a law whose shape grows leaves every fixed point behind.
        *shapes, x = (_limit(each, ends) for each in expr.args)
        if shapes.count(sp.oo) == 1 and (len(shapes) == 1 or (is_positive(x) and is_positive(1 - x))):
            return sp.Integer(isinstance(expr, GammaQ) or shapes[0] != sp.oo)
    if len(moving) == 1:
        if (found := attempt(_approach(moving[0], ends).limit, expr)) is not None:
            return found
        if (simpler := sp.Mul(*(_equivalent(each, ends) for each in sp.Mul.make_args(expr)))) != expr:
            return _limit(simpler, ends)
        if ends[moving[0]] == sp.oo and expr.has(sp.log(moving[0])):
            t = sp.Dummy(positive=True)
            return _limit(safe.replace(expr, {sp.log(moving[0]): t, moving[0]: sp.exp(t)}), {t: sp.oo})
    if steps := {each: sp.Dummy(real=True) for each in expr.atoms(sp.floor, sp.ceiling) if each.has(*ends)}:
        more = {step: _limit(each.args[0], ends) for each, step in steps.items()}
        if all(end.is_infinite for end in more.values()):
            return _limit(expr.xreplace(steps), {**ends, **more})
    elif isinstance(expr, sp.Integral) and len(expr.limits) == 1 and not expr.function.has(*ends):
        x, *range_ = expr.limits[0]
        return sp.Integral(expr.function, (x, *(_limit(each, ends) for each in range_)))
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        parts = [_limit(part, ends) for part in expr.args]
        is_pole = expr.is_Pow and expr.exp < 0 and 0 in facts().signs(parts[0])
        if not is_pole and not any(part.is_infinite for part in parts):
            return expr.func(*parts)
    raise Declined


def _equivalent(factor: sp.Expr, ends: Values) -> sp.Expr:
    """A simpler factor whose ratio to this one goes to 1, for functions that have no expansion of their own."""
    if isinstance(factor, sp.besseli) and not factor.order.has(*ends):
        if _limit(z := factor.argument, ends) == sp.oo:
            return sp.exp(z) / sp.sqrt(2 * sp.pi * z)
        return sp.besseli(factor.order, 0) if facts().signs(z) == {0} else factor
    return factor


def _approach(symbol: sp.Symbol, ends: Values) -> Approach:
    return Approach(symbol, ends[symbol], -1 if ends[symbol] == sp.oo else 1)


def _far_out(expr: sp.Expr, ends: Values) -> sp.Expr:
    """The same function far out, where it no longer changes from one piece to another."""
    if isinstance(expr, sp.Piecewise):
        chosen = next((piece for piece, test in expr.args if _holds_far_out(test, ends)), sp.nan)
        return _far_out(chosen, ends)
    if not expr.has(sp.Piecewise, sp.Abs, sp.sign, sp.Min, sp.Max) or isinstance(expr, sp.Integral | sp.Sum):
        return expr
    args = [_far_out(arg, ends) for arg in expr.args]
    if isinstance(expr, sp.Abs | sp.sign) and expr.has(*ends):
        return _sign_far_out(args[0], ends) * (args[0] if isinstance(expr, sp.Abs) else sp.S.One)
    if isinstance(expr, sp.Min | sp.Max) and expr.has(*ends):
        chosen, side = args[0], 1 if isinstance(expr, sp.Max) else -1
        for other in args[1:]:
            chosen = other if _sign_far_out(other - chosen, ends) == side else chosen
        return chosen
    return safe.build(expr, args)


def _sign_far_out(expr: sp.Expr, ends: Values) -> int:
    moving = [*expr.free_symbols & {*ends}]
    if len(moving) == 1 and (side := attempt(_approach(moving[0], ends).sign, expr)) is not None:
        return side
    limits = [_limit(part, ends) for part in sp.Add.make_args(expr)]
    if len(infinite := {each for each in limits if each.is_infinite}) == 1:
        return 1 if sp.oo in infinite else -1
    if infinite or (moving and 0 in facts().signs(sp.Add(*limits))):
        raise Declined
    return 1 if holds(sp.Gt(sp.Add(*limits), 0, evaluate=False), {}) else -1


def _holds_far_out(test: sp.Basic, ends: Values) -> bool:
    if not test.has(*ends):
        return holds(test, {})
    if isinstance(test, sp.And | sp.Or):
        # A part that names no infinite symbol comes last, since it may open a case.
        parts = sorted(test.args, key=lambda part: not part.has(*ends))
        return (all if isinstance(test, sp.And) else any)(_holds_far_out(part, ends) for part in parts)
    if not isinstance(test, Relational):
        raise Declined
    left, right = (_far_out(side, ends) for side in test.args)
    if isinstance(test, sp.Eq | sp.Ne) and sp.floor(left) == right and _limit(left, ends).is_infinite:
        return isinstance(test, sp.Ne)  # infinity is no whole number, so a count has no mass there
    return _sign_far_out(left - right, ends) in SIGNS_OF_RELATION[type(test)]
