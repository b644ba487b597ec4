"""What a document is made of, whatever its format. A string is always plain text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, Union

import sympy as sp


@dataclass(frozen=True)
class Math:
    """LaTeX that rocsym wrote, for use within a line of text."""

    latex: str


@dataclass(eq=False)
class Number:
    """That of an equation, and a citation of it. An equation shows it only if it is a result or is cited."""

    is_shown: bool = False

    def cited(self) -> "Number":
        self.is_shown = True
        return self


Span: TypeAlias = Union[str, Math, Number, "Equation", sp.Basic]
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
    through: tuple[sp.Expr, ...] = field(default=(), kw_only=True)
    number: Number | None = field(default=None, kw_only=True)
    end: str = field(default="", kw_only=True)
    """The comma or full stop of its sentence."""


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
