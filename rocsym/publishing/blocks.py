"""What a document is made of, whatever its format. A string is always plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy as sp


@dataclass(frozen=True)
class Math:
    """LaTeX that rocsym wrote, for use within a line of text."""

    latex: str


Span: TypeAlias = str | Math | sp.Basic
Line: TypeAlias = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Paragraph:
    line: Line
    lead: str = ""
    """The first words, which stand out."""


@dataclass(frozen=True)
class Equation:
    """A displayed formula, after its left-hand side if it has one, and before a short remark."""

    left: Span | None
    expr: Any
    unit: str | None = None
    remark: str = ""


@dataclass(frozen=True)
class Table:
    """Rows of text and formulas. A formula that is too wide for its cell is displayed below the table."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Figure:
    """A Matplotlib figure, or the Axes of one."""

    drawing: Any
    caption: str = ""


Block = Heading | Paragraph | Equation | Table | Figure


def spans(line: Line) -> tuple[Span, ...]:
    return line if isinstance(line, tuple) else (line,)


def separated(items: Sequence[Span], separator: str = ", ") -> tuple[Span, ...]:
    return tuple(span for item in items for span in (separator, item))[1:]
