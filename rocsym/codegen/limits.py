"""Where a formula holds only as a limit: on a removable singularity, at the end of a range, and at infinity."""

from collections.abc import Iterator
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
from rocsym.symbolic.conditions import NONNEGATIVE, SIGNS_OF_RELATION, Condition
from rocsym.symbolic.discrete import Data, Lookup

_MOST_AT_ONCE = 2  # symbols on singular values, or at infinity, for which code is written


def on_singularities(result: Any, depth: int = _MOST_AT_ONCE) -> Iterator[tuple[Values, sp.Expr]]:
    """Values at which the formula is singular, and its limit there. Of two that fit a point, the first counts."""
    for symbol, place in dict.fromkeys(_places(result) if depth else ()):
        with suppress(RocsymError):
            if _is_singular(result, {symbol: place}):
                there = result.substituted({symbol: place})
                if there.form == "closed":
                    for values, limit in on_singularities(there, depth - 1):
                        yield {symbol: place, **values}, limit
                    yield {symbol: place}, there.expr


def _places(result: Any) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    """A probability of 0 or 1, a support's end, and the plain zeros of what is divided by."""
    cuts, ends = {each.args for each in result.expr.atoms(Relational)}, (sp.S.Zero, sp.S.One)
    for symbol in sorted(result.free_symbols, key=str):
        is_probability = Condition(1 - symbol, NONNEGATIVE) in result.conditions
        yield from ((symbol, end) for end in ends if is_probability or (symbol, end) in cuts)
    known = Facts().given(result.conditions)
    divisors = {each.base for each in result.expr.atoms(sp.Pow) if not each.exp.is_Rational or each.exp < 0}
    divisors |= {each.args[0] for each in result.expr.atoms(sp.log, sp.coth, sp.cot, sp.gamma)}
    divisors = {each for each in divisors if not each.has(sp.Piecewise) and 0 in known.signs(each)}
    factors = {factor.as_base_exp()[0] for each in divisors for factor in sp.Mul.make_args(factored(each))}
    for divisor in sp.ordered(factors):
        symbols = sorted(divisor.free_symbols, key=str)
        for index, symbol in enumerate(symbols):
            rest, part = divisor.as_independent(symbol, as_Add=True)
            slope, core = part.as_independent(symbol, as_Add=False)
            if core == symbol:
                yield symbol, -rest / slope
                break
            for place in (*ends, *symbols[index + 1 :]):
                with suppress(RocsymError):
                    if safe.replace(divisor, {symbol: place}) == 0:
                        yield symbol, place


def _is_singular(result: Any, values: Values) -> bool:
    try:
        explore(lambda: resolve(result.expr, values), substitute_conditions(result.conditions, values))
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
