"""The value and the steps of a function of several results."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known, sign
from rocsym.algebra.powers import absolute
from rocsym.algebra.substitution import resolve
from rocsym.algebra.variables import unused_name
from rocsym.errors import ConditionError
from rocsym.symbolic.conditions import ZERO
from rocsym.symbolic.steps import Step


def _product(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    if not (first.is_infinite or second.is_infinite):
        return first * second
    if not (side := sign(first) * sign(second)):
        raise ConditionError("the result is undefined, as 0·∞ is")
    return side * sp.oo


def _quotient(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    if known(second, ZERO) or (first.is_infinite and second.is_infinite):
        raise ConditionError("the result is undefined, as x/0 and ∞/∞ are")
    return _product(first, 1 / second)


# SymPy's own would decide signs in floating point.
_SAFER: dict[Callable, Callable[..., sp.Expr]] = {
    operator.mul: _product,
    operator.truediv: _quotient,
    abs: absolute,
}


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


def combine(function: Callable[..., sp.Expr], formulas: Sequence[sp.Expr]) -> sp.Expr:
    """The function of the formulas, in the current case."""
    operands = [safe.hold_awkward(resolve(formula, {})) for formula in formulas]
    combined = sp.S(_SAFER.get(function, function)(*operands))
    if combined.has(sp.nan, sp.zoo):
        raise ConditionError("the result is undefined, as x/0 and ∞ - ∞ are")
    return combined


def steps_of(rule: str, function: Callable[..., sp.Expr], parts: Sequence[Any]) -> list[Step]:
    """Each part's steps, as equations about a letter of its own, and then the function of those letters."""
    names = _names_of(parts)
    steps = [
        step if step.subject is not None else replace(step, subject=name)
        for part, name in zip(parts, names, strict=True)
        for step in part.record
    ]
    return [*steps, Step(rule, safe.release(sp.S(function(*map(safe.hold_awkward, names)))))]
