"""Equations for a page: in lines that fit, in the environment that was asked for."""

from collections.abc import Sequence

import sympy as sp

from rocsym.errors import ParameterError
from rocsym.symbolic.boxes import estimated_width, parse, split, written
from rocsym.symbolic.breaking import INDENT, break_lines
from rocsym.symbolic.latex import Latex, escape_latex, to_latex, with_low_brackets
from rocsym.symbolic.names import split_name

ARTICLE_WIDTH = 32.0
"""In ems: the text of LaTeX's article class, less the room for an equation's number."""

_NARROWEST = 15
_MOST_CASES_IN_A_BRACE = 8
_DELIMITERS = {None: ("", ""), "inline": ("$", "$"), "display": ("\\[\n", "\n\\]")} | {
    name: (f"\\begin{{{name}}}\n", f"\n\\end{{{name}}}")
    for stem in ("equation", "align", "gather")
    for name in (stem, f"{stem}*")
}


def label_latex(label: object) -> str:
    r"""A left-hand side. Text is set as a symbol if it is a letter with a subscript, and else as text.

    >>> print(label_latex("A_z"), label_latex("theta"), label_latex("AUC, 5%"))
    A_{z} \theta \text{AUC, 5\%}
    """
    if isinstance(label, sp.Basic):
        return to_latex(label)
    if not isinstance(label, str):
        raise ParameterError(f"the left-hand side must be text or a SymPy expression, not {label!r}")
    parts = split_name(label)
    return to_latex(sp.Symbol(label)) if parts and len(parts[0]) == 1 else rf"\text{{{escape_latex(label)}}}"


def equation_lines(
    expr: sp.Basic,
    left: str | sp.Basic | None = None,
    unit: str | None = None,
    width: float = ARTICLE_WIDTH,
    through: Sequence[sp.Basic] = (),
) -> list[str]:
    """The equation and the definitions of its named parts. A `left` that is a string is LaTeX already."""
    before = [each for each in (left, *through) if each is not None]
    formulas = [each for each in before if not isinstance(each, str)]
    notation = Latex(sp.Tuple(*formulas, expr) if formulas else expr, spacious=True)
    start = "".join(
        f"{each if isinstance(each, str) else notation.piece(each).text} = " for each in before
    ).lstrip()
    body = notation.piece(expr).text
    if unit and expr.is_Add:
        body = rf"\left({body}\right)"
    lines = _statement(start, body, rf"\ \text{{{escape_latex(unit)}}}" if unit else "", width)
    for name, meaning in notation.definitions():
        lines += _statement(rf"\text{{with }} {name} = ", meaning, "", width)
    return lines


def _statement(start: str, body: str, end: str, width: float) -> list[str]:
    whole, boxes = with_low_brackets(start + body + end), parse(with_low_brackets(body))
    if [box.head for box in boxes] != [r"\begin{cases}"]:
        return break_lines(whole, width)
    cases = split(boxes[0].rows[0], "\\\\")
    if estimated_width(whole) <= width and len(cases) <= _MOST_CASES_IN_A_BRACE:
        return [whole]
    # A brace cannot be broken, so each case becomes an equation.
    lines = []
    for number, case in enumerate(cases):
        value, condition = (
            written(cell).strip().removeprefix(r"\displaystyle ") for cell in split(case, "&")
        )
        lead = with_low_brackets(start.removeprefix(r"\text{with } ") if number else start)
        stated = lead + value + end
        if estimated_width(together := rf"{stated} \quad {condition}") <= width:
            lines.append(together)
        else:
            lines += break_lines(stated, width)
            lines += [2 * INDENT + line for line in break_lines(condition, width - 4)]
    return lines


def stacked(lines: Sequence[str], mark: str = "") -> str:
    """The rows of an alignment, flush left. All but the last end with the mark."""
    return f"{mark and ' '}{mark} \\\\\n".join(f"& {line}" for line in lines)


def in_environment(lines: Sequence[str], environment: str | None) -> str:
    """Lines as one formula. A numbered environment gives it one number."""
    if not isinstance(environment, str | None) or environment not in _DELIMITERS:
        choice = ", ".join(name for name in _DELIMITERS if name)
        raise ParameterError(f"env must be one of {choice}, not {environment!r}")
    opening, closing = _DELIMITERS[environment]
    if len(lines) == 1:
        return opening + lines[0] + closing
    if environment in ("align", "align*"):
        return opening + stacked(lines, r"\notag" * (environment == "align")) + closing
    return f"{opening}\\begin{{aligned}}\n{stacked(lines)}\n\\end{{aligned}}{closing}"


def read_width(width: object) -> float:
    if width is None:
        return float("inf")
    if not isinstance(width, int | float) or not width >= _NARROWEST:
        raise ParameterError(f"width is in ems and must be at least {_NARROWEST}, or None, not {width!r}")
    return width
