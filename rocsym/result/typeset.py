"""The options of `latex()`."""

from collections.abc import Iterable, Mapping

import sympy as sp

from rocsym.errors import ParameterError
from rocsym.result.abbreviations import Definitions, abbreviated, abbreviated_in_parts, read_abbreviations
from rocsym.result.formula_like import FormulaLike
from rocsym.result.repeats import with_repeats_named
from rocsym.symbolic.boxes import estimated_width
from rocsym.symbolic.breaking import break_lines
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.display import ARTICLE_WIDTH, equation_lines, in_environment, label_latex, read_width
from rocsym.symbolic.latex import to_latex


def typeset(
    shown: FormulaLike,
    label: str | None = None,
    /,
    lhs: object = None,
    *,
    env: str | None = None,
    let: object = None,
    unit: bool | None = None,
    conditions: bool = False,
    width: float | None = ARTICLE_WIDTH,
) -> str:
    """See `Result.latex`. The `label`, in LaTeX, is what `lhs=True` stands for."""
    result = shown.formula
    if lhs is True and label is None:
        raise ParameterError('a result has no name of its own; give one, as in lhs="AUC"')
    left = label if lhs is True else None if lhs is None or lhs is False else label_latex(lhs)
    room, wanted = read_width(width), read_abbreviations(let)
    require_known(wanted or {}, result.symbols)
    expr, definitions = in_letters(result, wanted, {})
    shows_unit = (left is not None or env is not None) if unit is None else unit
    lines = equation_lines(expr, left, result.unit if shows_unit else None, room)
    clauses = where_lines(definitions, result.conditions if conditions else (), room)
    if len(lines + clauses) == 2 and estimated_width(joined := r", \quad ".join(lines + clauses)) <= room:
        return in_environment(lines if not clauses else [joined], env)
    return in_environment(lines + clauses, env)


def in_letters(
    shown: FormulaLike, let: Mapping[str, sp.Expr] | None, known: Definitions, side: sp.Expr | None = None
) -> tuple[sp.Expr, Definitions]:
    """A result, or a `side` of one of its steps, in abbreviations; and those of them that are not yet `known`."""
    if let is None:
        return shown.formula.expr if side is None else side, {}
    expr, used = abbreviated(shown, let) if side is None else abbreviated_in_parts(side, shown, let)
    expr, repeats = with_repeats_named(expr, known, {*let, *(each.name for each in shown.formula.symbols)})
    return expr, {name: value for name, value in (used | repeats).items() if name not in known}


def require_known(let: Mapping[str, sp.Expr], symbols: Iterable[sp.Symbol]) -> None:
    names = {symbol.name for symbol in symbols}
    for name, value in let.items():
        if unknown := sorted({symbol.name for symbol in value.free_symbols} - names - let.keys()):
            choice = ", ".join(sorted(names)) or "none"
            raise ParameterError(f"{name} is defined by {unknown[0]}, but the symbols are: {choice}")


def where_lines(definitions: Definitions, conditions: Conditions, width: float) -> list[str]:
    clauses = [f"{to_latex(name)} = {to_latex(value)}" for name, value in definitions.items()]
    clauses += [condition.latex() for condition in conditions]
    return break_lines(r"\text{where } " + r",\  ".join(clauses), width) if clauses else []


def listing(
    rows: Iterable[tuple[str, FormulaLike]], conditions: Conditions, let: object, width: float | None
) -> list[str]:
    """Several results, each after its label in LaTeX, and then what they share."""
    results = [(label, each.formula) for label, each in rows]
    room, wanted = read_width(width), read_abbreviations(let)
    require_known(wanted or {}, set().union(*(result.symbols for _, result in results)))
    lines: list[str] = []
    definitions: Definitions = {}
    for label, result in results:
        expr, used = in_letters(result, wanted, definitions)
        lines += equation_lines(expr, label, result.unit, room)
        definitions |= used
    return lines + where_lines(definitions, conditions, room)
