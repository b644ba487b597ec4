"""The value and the steps of a function of several results."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import answers, attempt, between, facts, is_zero, known, sign
from rocsym.algebra.continuity import is_continuous
from rocsym.algebra.domains import Requirement, requirements
from rocsym.algebra.facts import signs_of_product, signs_of_sum
from rocsym.algebra.limits import common_value, limit_at
from rocsym.algebra.powers import absolute
from rocsym.algebra.series import STEP, limit_near
from rocsym.algebra.substitution import Singular, may_meet, may_vanish, pieces_of, put, resolve
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import unused_name
from rocsym.calculus.trends import Trend, is_monotone, trend
from rocsym.errors import ConditionError
from rocsym.result.arguments import conditions_of
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import has_double_integral
from rocsym.symbolic.steps import Step

_REAL = "the result must be real"
_SENTENCES = {"arithmetic": ("then ",), "derivative": ("differentiating, ",)}


def _product(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    if not (first.is_infinite or second.is_infinite):
        return first * second
    if not (side := sign(first) * sign(second)):
        raise ConditionError("the result is undefined, as 0·∞ is")
    return side * sp.oo


def _quotient(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    if may_vanish(second) or (first.is_infinite and second.is_infinite):
        raise ConditionError("the result is undefined, as x/0 and ∞/∞ are")
    return _product(first, 1 / second)


# SymPy's own would decide signs in floating point.
_SAFER: dict[Callable, Callable[..., sp.Expr]] = {
    operator.mul: _product,
    operator.truediv: _quotient,
    abs: absolute,
}


@dataclass(frozen=True)
class Applied:
    """A function that a user gave, as a `formula` in these `variables`."""

    formula: sp.Expr
    variables: tuple[sp.Symbol, ...]

    def __call__(self, *operands: sp.Expr) -> sp.Expr:
        """The value in the current case: a limit where an operand is infinite, or the formula singular."""
        formula, values = safe.hold_awkward(self.formula), dict(zip(self.variables, operands, strict=True))
        for needed in _needs_to_be_real(formula, values):
            if not any(may_meet(replace(each, expr=put(each.expr, values)), facts()) for each in needed):
                raise ConditionError(_REAL)
        if infinite := {each: sp.sign(value) / STEP for each, value in values.items() if value.is_infinite}:
            limit = (
                attempt(limit_near, safe.replace(formula, values | infinite)) if len(infinite) == 1 else None
            )
            if limit is None:
                raise ConditionError("the function has no known limit at an infinite value")
            return limit
        try:
            return resolve(formula, values)
        except Singular:
            real = tuple(needed[0] for needed in requirements(formula, limits=True) if len(needed) == 1)
            return limit_at(formula, values, real)

    def real_where(self, formulas: Sequence[sp.Expr], given: Conditions) -> Conditions:
        """The given conditions, and those under which the function of these formulas is real."""

        def needs() -> Iterator[Requirement]:
            values = dict(zip(self.variables, _operands(formulas), strict=True))
            for needed in _needs_to_be_real(self.formula, values):
                options = tuple(replace(each, expr=put(each.expr, values)) for each in needed)
                # A result with an integral is combined again once it has numbers, and is checked then.
                if not any(
                    each.free_symbols and each.expr.has(sp.Integral, sp.Sum, Convolved) for each in options
                ):
                    yield options

        return conditions_of(lambda: list(needs()), given, _REAL)


def _needs_to_be_real(formula: sp.Expr, values: dict[sp.Symbol, sp.Expr]) -> list[Requirement]:
    """A double integral is too slow to ask. If a function of it is not real, that gets no digits."""
    needs = requirements(pieces_of(formula, values), limits=True)
    return [own for own in needs if not any(has_double_integral(put(each.expr, values)) for each in own)]


def _operands(formulas: Sequence[sp.Expr]) -> list[sp.Expr]:
    try:
        return [safe.hold_awkward(resolve(formula, {})) for formula in formulas]
    except Singular:
        raise ConditionError("the formula is undefined there") from None


def _names_of(parts: Sequence[Any]) -> list[sp.Expr]:
    """A letter for each part that has steps of its own; any other stands for itself."""
    taken = {
        step.subject.name for part in parts for step in part.record if isinstance(step.subject, sp.Symbol)
    }
    taken |= {symbol.name for part in parts for symbol in part.symbols}
    names = []
    for part in parts:
        letter = unused_name([part.label, *(f"{part.label}_{n}" for n in range(1, len(taken) + 2))], taken)
        taken.add(letter)
        names.append(sp.Symbol(letter) if part.record else part.expr)
    return names


def combine(function: Callable[..., sp.Expr], formulas: Sequence[sp.Expr], conditions: Conditions) -> sp.Expr:
    """The function of the formulas, in the current case."""
    operands = _operands(formulas)
    edges = [answer.expr for answer in answers() if 0 in answer.signs]
    whole = _as_formula(function, len(operands)) if edges else None
    # Where two cases meet, what cancels in one, as in 0/(a - 1), says nothing of the limit from the other.
    if whole is not None and any(
        _hides_pole(whole, function, operands, edge) and is_zero(edge) for edge in edges
    ):
        if not facts().solved:
            raise ConditionError("the result is undefined where its cases meet")
        unsplit = safe.replace(whole.formula, dict(zip(whole.variables, formulas, strict=True)))
        if not any(_jumps(*each, conditions) for each in zip(formulas, operands, strict=True)):
            return limit_at(safe.hold_awkward(unsplit), facts().solved, conditions)
    return _plainly(function, operands)


def _jumps(formula: sp.Expr, value: sp.Expr, conditions: Conditions) -> bool:
    """Whether a formula's value in this case, which is an equation, is not its limit there."""
    if not formula.has(sp.Piecewise) or (there := put(value, facts().solved)).has(sp.nan, sp.zoo):
        return False
    return common_value([there, limit_at(safe.hold_awkward(formula), facts().solved, conditions)]) is None


def _plainly(function: Callable[..., sp.Expr], operands: Sequence[sp.Expr]) -> sp.Expr:
    combined = safe.absorbed(sp.S(_SAFER.get(function, function)(*operands)))
    if combined.has(sp.nan, sp.zoo):
        raise ConditionError("the result is undefined, as x/0 and ∞ - ∞ are")
    return combined


def _as_formula(function: Callable[..., sp.Expr], count: int) -> Applied | None:
    """A user's operation. The measures' own have no poles."""
    if function in (operator.add, operator.sub, operator.mul, operator.truediv):
        slots = tuple(sp.Dummy() for _ in range(count))
        return Applied(function(*slots), slots)
    return function if isinstance(function, Applied) else None


def _poles(expr: sp.Expr) -> list[sp.Expr]:
    """The expression is singular where one of these is zero."""
    return [
        needed[0].expr for needed in requirements(expr) if 0 not in needed[0].signs and not _is_waived(needed)
    ]


def _is_waived(needed: Requirement) -> bool:
    return any(known(other.expr, other.signs - ZERO) for other in needed[1:])


def _hides_pole(
    whole: Applied, function: Callable[..., sp.Expr], operands: Sequence[sp.Expr], edge: sp.Expr
) -> bool:
    """Whether the operation is singular where the edge is zero, though its result no longer shows it."""
    there, values = facts().given([Condition(edge, ZERO)]), dict(zip(whole.variables, operands, strict=True))
    poles = [put(pole, values) for pole in _poles(whole.formula)]
    poles += [pole for operand in operands for pole in _poles(operand)]
    if not any(there.signs(pole) == ZERO for pole in poles):
        return False
    with suppress(ConditionError):
        return not any(there.signs(pole) == ZERO for pole in _poles(tidy(_plainly(function, operands))))
    return True


def trend_of_combination(x: sp.Symbol, rule: str, function: Callable[..., sp.Expr], *parts: Any) -> Trend:
    """By the chain rule, from what the definitions of the parts tell."""
    slots = [sp.Dummy() if x in part.symbols else part.expr for part in parts]
    moving = {slot: part for slot, part in zip(slots, parts, strict=True) if x in part.symbols}
    if isinstance(function, Applied):
        formula = safe.replace(function.formula, dict(zip(function.variables, slots, strict=True)))
    else:
        formula = sp.S(function(*slots))
    own = {slot: part.recipe.trend_in(x) if part.recipe else Trend() for slot, part in moving.items()}
    inner = [
        each.signs if is_monotone(each.signs) else trend(moving[slot].expr, x) for slot, each in own.items()
    ]
    with ExitStack() as ranges:
        for slot, part in moving.items():
            ranges.enter_context(between(slot, sp.S.Zero if known(part.expr, POSITIVE) else -sp.oo, sp.oo))
        if not all(is_continuous(formula, slot) for slot in moving):
            return Trend()
        chained = [
            signs_of_product([trend(formula, slot), each]) for slot, each in zip(moving, inner, strict=True)
        ]
    return Trend(signs_of_sum([ZERO, *chained]), all(each.is_continuous for each in own.values()))


def named_steps(parts: Sequence[Any]) -> tuple[list[Step], list[sp.Expr]]:
    """Each part's steps, as equations about a letter of its own; and those letters."""
    names = _names_of(parts)
    steps = [
        step if step.subject is not None else replace(step, subject=name)
        for part, name in zip(parts, names, strict=True)
        for step in part.record
    ]
    return steps, names


def steps_of(rule: str, function: Callable[..., sp.Expr], parts: Sequence[Any]) -> list[Step]:
    """The steps of the parts, and then the function of their letters."""
    steps, names = named_steps(parts)
    if isinstance(function, Applied):
        formula = put(function.formula, dict(zip(function.variables, names, strict=True)))
    else:
        formula = safe.release(sp.S(function(*map(safe.hold_awkward, names))))
    return [*steps, Step(rule, formula, sentence=_SENTENCES.get(rule, ()))]
