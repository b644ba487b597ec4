"""What the LaTeX and Markdown writers share: which formula goes within a line or a cell, and which is displayed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import sympy as sp

from rocsym.errors import ParameterError
from rocsym.publishing.blocks import (
    Block,
    Equation,
    Figure,
    Heading,
    Line,
    Math,
    Number,
    Paragraph,
    Span,
    Table,
    spans,
)
from rocsym.symbolic.boxes import estimated_width
from rocsym.symbolic.breaking import break_lines
from rocsym.symbolic.display import equation_lines, label_latex
from rocsym.symbolic.latex import escape_latex

_BETWEEN_COLUMNS = 1.3  # in ems, as all widths here
_LETTER, _NUMBER = 0.55, 3.0


class Writer(ABC):
    """Writes one document. It keeps the figures by their file names, and every formula that it has shown."""

    figure_suffix: ClassVar[str]

    def __init__(self, stem: str, width: float, standalone: bool = True) -> None:
        self.stem, self.width, self.standalone = stem, width, standalone
        self._numbers: dict[Number, int] = {}
        self.figures: dict[str, Any] = {}
        self.formulas: list[sp.Basic] = []
        self._waiting: list[str] = []
        self._moved = 0

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def math(self, latex: str, in_cell: bool) -> str: ...

    @abstractmethod
    def heading(self, text: str, level: int) -> str: ...

    @abstractmethod
    def paragraph(self, lead: str, body: str) -> str: ...

    @abstractmethod
    def display(self, lines: Sequence[str], number: int | None = None) -> str: ...

    def citation(self, number: int) -> str:
        return f"({number})"

    @abstractmethod
    def table(self, rows: Sequence[Sequence[str]], limits: Sequence[float | None]) -> str:
        """The first row is the header. A column with a limit must wrap at that width."""

    @abstractmethod
    def figure(self, name: str, caption: str, share: float) -> str: ...

    @abstractmethod
    def document(self, title: str | None, parts: Sequence[str]) -> str: ...

    def write(self, blocks: Iterable[Block]) -> list[str]:
        parts, blocks = [], list(blocks)
        for block in blocks:
            if isinstance(block, Equation) and block.number and block.number.is_shown:
                self._numbers[block.number] = len(self._numbers) + 1
        for block in blocks:
            parts += [self._block(block), *self._waiting]
            self._waiting = []
        return parts

    def _block(self, block: Block) -> str:
        match block:
            case Heading():
                return self.heading(self.text(block.text), block.level)
            case Paragraph():
                return self.paragraph(self.text(block.lead), self._line(block.line, self.width - 4, False)[0])
            case Equation():
                number = self._numbers.get(block.number) if block.number else None
                return self.display(self._equation(block, self.width - _NUMBER * bool(number)), number)
            case Table():
                return self._table(block)
            case Figure():
                name = f"{self.stem}-figure-{len(self.figures) + 1}{self.figure_suffix}"
                self.figures[name] = figure = block.drawing.figure
                return self.figure(name, self.text(block.caption), min(1.0, figure.get_figwidth() / 7.5))

    def _equation(self, equation: Equation, width: float) -> list[str]:
        left, expr = equation.left, _formula(equation.expr)
        self.formulas += [each for each in (left, *equation.through, expr) if isinstance(each, sp.Basic)]
        written = (
            left.latex if isinstance(left, Math) else label_latex(left) if isinstance(left, str) else left
        )
        lines = equation_lines(expr, written, equation.unit, width, equation.through)
        lines[-1] += "" if lines[-1].endswith(r"\end{cases}") else equation.end
        if equation.remark:
            remark = rf"\text{{{escape_latex(equation.remark)}}}"
            if estimated_width(together := rf"{lines[-1]} \quad {remark}") <= self.width:
                return [*lines[:-1], together]
            return lines + break_lines(remark, self.width)
        return lines

    def _line(self, line: Line, room: float, in_cell: bool) -> tuple[str, float]:
        parts = [self._span(span, room, in_cell) for span in spans(line)]
        return "".join(text for text, _ in parts), sum(width for _, width in parts)

    def _span(self, span: Span, room: float, in_cell: bool) -> tuple[str, float]:
        if isinstance(span, str):
            return self.text(span), _LETTER * len(span)
        if isinstance(span, Number):
            return self.citation(self._numbers[span]), 2.0
        lines = self._lines(span)
        if len(lines) == 1 and (width := estimated_width(lines[0])) <= room:
            return self.math(lines[0], in_cell), width
        self._moved += 1
        mark = f"[{self._moved}]"
        if isinstance(formula := span if isinstance(span, Math | Equation) else _formula(span), sp.Expr):
            lines = equation_lines(formula, rf"\text{{{mark}}}", width=self.width)
        else:
            lines[0] = rf"\text{{{mark}}} \quad {lines[0]}"
        self._waiting.append(self.display(lines))
        return self.text(f"see {mark}"), 4.0

    def _lines(self, span: Span) -> list[str]:
        if isinstance(span, Math):
            return break_lines(span.latex, self.width - 3)
        if isinstance(span, Equation):
            return self._equation(span, self.width - 3)
        self.formulas.append(expr := _formula(span))
        return equation_lines(expr, width=self.width - 3)

    def _natural_width(self, line: Line) -> float:
        """Of what could stay in a cell."""
        written = [
            "(00)" if isinstance(span, Number) else span if isinstance(span, str) else self._lines(span)
            for span in spans(line)
        ]
        return sum(
            _LETTER * len(each)
            if isinstance(each, str)
            else estimated_width(each[0])
            if len(each) == 1
            else 4.0
            for each in written
        )

    def _table(self, table: Table) -> str:
        rows = [table.header, *table.rows]
        if not table.header or any(len(row) != len(table.header) for row in rows):
            raise ParameterError("every row of a table needs as many cells as its header")
        needs = [max(map(self._natural_width, column)) for column in zip(*rows, strict=True)]
        limit = _widest_column(needs, self.width - _BETWEEN_COLUMNS * len(needs))
        cells = [[self._line(cell, limit, True) for cell in row] for row in rows]
        limits = [
            limit if max(width for _, width in column) > limit else None
            for column in zip(*cells, strict=True)
        ]
        return self.table([[text for text, _ in row] for row in cells], limits)


def _formula(value: object) -> sp.Basic:
    try:
        return sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise ParameterError(f"a formula was expected, not a {type(value).__name__}") from None


def _widest_column(needs: Sequence[float], room: float) -> float:
    """Narrow columns get what they need, and the others share the rest."""
    for done, need in enumerate(sorted(needs)):
        if need > (share := room / (len(needs) - done)):
            return share
        room -= need
    return max(needs)
