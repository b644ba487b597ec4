"""Rewrite a formula in the user's abbreviations, such as a = (μ₁ - μ₀)/σ₁."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined
from rocsym.algebra.facts import Facts
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.sums import size
from rocsym.errors import ParameterError, RocsymError
from rocsym.result.formula_like import FormulaLike
from rocsym.symbolic.conditions import POSITIVE, REAL, SIGNS_OF_RELATION, Condition, merged
from rocsym.symbolic.inputs import exact

Definitions = dict[sp.Symbol, sp.Expr]

_KEPT_CANDIDATES = 4
_LARGEST_REWRITTEN = 120
_CHECKED_POINTS, _CHECKED_DIGITS = 4, 12
_POINTS_TRIED = 16


class _Candidate(NamedTuple):
    expr: sp.Expr
    solved: Definitions  # the parameters that have gone, in terms of the abbreviations


def read_abbreviations(let: object) -> dict[str, sp.Expr] | None:
    """The user's, beside which long parts that repeat get names. None for `let={}`, which asks for no names at all."""
    if let is None or let == {}:
        return {} if let is None else None
    if not isinstance(let, Mapping) or not all(isinstance(name, str | sp.Symbol) for name in let):
        raise ParameterError('let must map names to expressions, as in let={"d": m1 - m0}')
    return {str(name): exact(value, f"the abbreviation {name}") for name, value in let.items()}


def abbreviated(shown: FormulaLike, let: Mapping[str, sp.Expr]) -> tuple[sp.Expr, Definitions]:
    """The formula in those abbreviations that apply to it, and their definitions."""
    result = shown.formula
    if not let:
        return result.expr, {}
    own = {symbol.name: symbol for symbol in result.symbols}
    if clash := sorted(own.keys() & let.keys()):
        raise ParameterError(
            f"{clash[0]} is a symbol of the formula already; give the abbreviation another name"
        )
    facts = Facts().given(result.conditions)

    def stand_in(name: str, value: sp.Expr) -> sp.Dummy:
        return sp.Dummy(name, **{"positive" if facts.signs(value) == POSITIVE else "real": True})

    # SymPy takes a factor out of a radical only if the symbol itself is positive.
    signed = {name: stand_in(name, symbol) for name, symbol in own.items()}
    back = {signed[name]: symbol for name, symbol in own.items()}
    candidates = [_Candidate(safe.replace(result.expr, {own[name]: signed[name] for name in own}), {})]
    meanings: Definitions = {}
    for name, value in let.items():
        known = own | {symbol.name: meaning for symbol, meaning in meanings.items()}
        if any(symbol.name not in known for symbol in value.free_symbols):
            continue
        meaning = value.xreplace({symbol: known[symbol.name] for symbol in value.free_symbols})
        short = stand_in(name, meaning)
        back[short] = sp.Symbol(name)
        meanings[back[short]] = meaning
        long = meaning.xreplace({own[each]: signed[each] for each in own})
        found = [new for old in candidates for new in _rewritings(old, short, long, set(signed.values()))]
        found.sort(key=lambda each: (len(each.expr.free_symbols & {*signed.values()}), size(each.expr)))
        candidates = found[:_KEPT_CANDIDATES] or candidates
    expr = safe.replace(candidates[0].expr, back)
    used = {symbol: meaning for symbol, meaning in meanings.items() if symbol in expr.free_symbols}
    if not used:
        return result.expr, {}
    _require_equal(result, expr, used)
    return expr, used


def abbreviated_in_parts(
    expr: sp.Expr, within: FormulaLike, let: Mapping[str, sp.Expr]
) -> tuple[sp.Expr, Definitions]:
    """A side of a step, with each part that has a value abbreviated where that shortens it."""
    used: Definitions = {}

    def visit(part: sp.Basic) -> sp.Basic:
        if safe.is_leaf(part) or not part.free_symbols & within.formula.symbols:
            return part
        if not isinstance(part, sp.Expr) or part.has(sp.Integral, sp.Sum, sp.Derivative, AppliedUndef):
            return safe.build(part, [visit(arg) for arg in part.args])
        with suppress(ParameterError):
            short, own = abbreviated(replace(within.formula, expr=part, recipe=None), let)
            if size(short) < size(part):
                used.update(own)
                return short
        return part

    return visit(expr) if let else expr, used


def _rewritings(old: _Candidate, short: sp.Symbol, long: sp.Expr, parameters: set) -> Iterator[_Candidate]:
    """With the abbreviation put in where it stands, or solved for one of the parameters."""
    long = _simplified(safe.replace(long, old.solved))
    if (direct := safe.replace(old.expr, {long: short})) != old.expr:
        yield _Candidate(direct, old.solved)
    for parameter in sorted(long.free_symbols & old.expr.free_symbols & parameters, key=str):
        if (value := _solved(long, short, parameter)) is not None:
            solved = {gone: safe.replace(each, {parameter: value}) for gone, each in old.solved.items()}
            yield _Candidate(
                _simplified(safe.replace(old.expr, {parameter: value})), solved | {parameter: value}
            )


def _solved(long: sp.Expr, short: sp.Expr, parameter: sp.Symbol) -> sp.Expr | None:
    """The parameter, by steps that can all be undone."""
    if long == parameter:
        return short
    rest, part = long.as_independent(parameter, as_Add=bool(long.is_Add))
    if part != long and (long.is_Add or (1 / rest).is_finite or rest.is_nonzero):
        return _solved(part, short - rest if long.is_Add else short / rest, parameter)
    if long.is_Pow and long.base.is_positive and long.exp.is_nonzero and not long.exp.has(parameter):
        return _solved(long.base, short ** (1 / long.exp), parameter)
    if isinstance(long, sp.log | sp.exp):
        return _solved(long.args[0], (sp.exp if isinstance(long, sp.log) else sp.log)(short), parameter)
    return None


def _simplified(expr: sp.Basic) -> sp.Basic:
    if safe.is_leaf(expr):
        return expr
    expr = safe.build(expr, [_simplified(arg) for arg in expr.args])
    if isinstance(expr, Relational) and not expr.has(sp.oo, -sp.oo):
        factors = sp.Mul.make_args(sp.factor_terms(expr.lhs - expr.rhs))
        rest = sp.Mul(*(factor for factor in factors if not factor.is_positive))
        return Condition(sp.expand_mul(rest), SIGNS_OF_RELATION[type(expr)]).relation()
    if isinstance(expr, sp.Max | sp.Min) and (common := sp.gcd_list(expr.args)).is_positive:
        return common * safe.build(expr, [sp.cancel(arg / common) for arg in expr.args])
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow) or size(expr) > _LARGEST_REWRITTEN:
        return expr
    # Functions are hidden, so that SymPy neither looks into them nor evaluates them.
    calls = (node for node in sp.preorder_traversal(expr) if node.args and not _is_arithmetic(node))
    hidden = {call: sp.Dummy() for call in calls}
    plain = expr.xreplace(hidden)
    split = sp.expand_power_base(plain)
    options = (
        plain,
        sp.factor_terms(split),
        sp.factor_terms(plain),
        sp.expand_mul(plain),
        sp.factor_terms(sp.together(plain)),
    )
    return min(options, key=size).xreplace({dummy: call for call, dummy in hidden.items()})


def _is_arithmetic(node: sp.Basic) -> bool:
    return bool(node.is_Add or node.is_Mul or node.is_Pow)


def _require_equal(shown: FormulaLike, expr: sp.Expr, used: Definitions) -> None:
    result, restored = shown.formula, safe.replace(expr, used)
    if restored == result.expr:
        return
    everywhere = merged(result.conditions, (Condition(each, REAL) for each in result.symbols))
    both = [replace(result, expr=each, recipe=None) for each in (result.expr, restored)]
    compared = 0
    # Values that are 0, 1 or equal would hide a slip.
    points = sorted(
        sample_points(everywhere, _POINTS_TRIED), key=lambda point: -len({*point.values()} - {0, 1})
    )
    for point in points[:_CHECKED_POINTS]:
        try:
            old, new = (each.substituted(point).evalf(_CHECKED_DIGITS) for each in both)
        except (RocsymError, Declined):
            continue
        if old != new and not abs(old - new) <= abs(old) * 10 ** (2 - _CHECKED_DIGITS):
            compared = 0
            break
        compared += 1
    if not compared:
        raise ParameterError(
            f"could not confirm the formula in {', '.join(map(str, used))}; try other abbreviations"
        )
