"""A table of results, written as text, LaTeX or JSON."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import sympy as sp

from rocsym.algebra.substitution import describe
from rocsym.cli.options import Format
from rocsym.cli.status import Status
from rocsym.curve import Curve
from rocsym.errors import ParameterError, RocsymError
from rocsym.numeric.progress import Task
from rocsym.publishing.blocks import Math
from rocsym.publishing.checks import checked, decimal
from rocsym.publishing.derivation import Narrator
from rocsym.publishing.prose import Abbreviations
from rocsym.publishing.tex import TexWriter
from rocsym.result import Result
from rocsym.symbolic.conditions import NONNEGATIVE, Condition, Conditions
from rocsym.symbolic.display import ARTICLE_WIDTH, equation_lines
from rocsym.symbolic.latex import escape_latex, to_latex
from rocsym.symbolic.steps import DEFINITION, Step, quantities
from rocsym.symbolic.text import to_text

_LATEX_WIDTH = 21  # in ems: what the longest heading leaves of a line
_CONDITIONS = "Conditions"
SHORT_FORMULA = 40  # in characters; a longer one has its decimal on the next line


@dataclass
class Row:
    """One quantity: in general, at the values given, and as a decimal if no symbol is left."""

    label: str
    general: Result
    specific: Result
    latex_label: str | None = None
    decimal: sp.Expr | None = None
    status: str | None = None  # "proved" or "estimated"
    failure: str | None = None

    @classmethod
    def of_curve(cls, general: Curve, specific: Curve) -> Self:
        variable = general.variable
        if variable.name in {symbol.name for symbol in specific.free_symbols}:
            raise ParameterError(f"{variable} is the variable of {general.label}; use another name in --at")
        formula, there = (_on_unit_interval(curve, variable) for curve in (general, specific))
        return cls(general.label, formula, there, general.latex_label)

    @property
    def heading(self) -> str:
        return f"{self.label} in {self.general.unit}" if self.general.unit else self.label

    def evaluate(self, digits: int) -> None:
        try:
            with Task(f"{self.label} to {digits} digits"):
                value = self.specific.evaluate(digits)
        except RocsymError as error:
            self.failure = str(error)
        else:
            self.decimal, self.status = value.number, "proved" if value.proved else "estimated"


class _Entry(NamedTuple):
    """A row as one of the tables shows it."""

    row: Row
    expr: sp.Expr
    conditions: Conditions
    decimal: sp.Expr | None
    failure: str | None


class _Table(NamedTuple):
    values: list[sp.Eq]
    entries: list[_Entry]
    conditions: Conditions  # those of every entry


@dataclass
class Report:
    rows: Sequence[Row]
    values: Mapping[sp.Symbol, sp.Expr]
    findings: Mapping[str, str] = field(default_factory=dict)  # conclusions in words, by label
    steps: bool = False

    def print(self, digits: int, output: Format) -> int:
        """Work out the decimals and print. The formulas are printed whatever becomes of the decimals."""
        numbers = [row for row in self.rows if not row.specific.free_symbols]
        status = 0
        try:
            for row in numbers:
                row.evaluate(digits)
        except KeyboardInterrupt:
            status = Status.INTERRUPTED
            for row in numbers:
                row.failure = row.failure or (None if row.status else "interrupted")
        finally:
            print({Format.TEXT: self.text, Format.LATEX: self.latex, Format.JSON: self.json}[output]())
        missing = [row.label for row in numbers if row.failure]
        if missing and not status:
            print(f"rocsym: no decimal for {', '.join(missing)}", file=sys.stderr)
            return Status.INCOMPLETE
        return status

    def _tables(self) -> Iterator[_Table]:
        """The formulas in general, and then at the values given. The decimals go with the last table."""
        equations = [sp.Eq(symbol, value, evaluate=False) for symbol, value in self.values.items()]
        for values in [[], equations] if equations else [[]]:
            results = [row.specific if values else row.general for row in self.rows]
            shared = tuple(
                each for each in results[0].conditions if all(each in result.conditions for result in results)
            )
            entries = []
            for row, result in zip(self.rows, results, strict=True):
                own = tuple(each for each in result.conditions if each not in shared)
                says_it_all = result.expr.is_Integer or result.expr in (sp.oo, -sp.oo)
                numbers = (
                    (row.decimal, row.failure) if values == equations and not says_it_all else (None, None)
                )
                entries.append(_Entry(row, result.expr, own, *numbers))
            yield _Table(values, entries, shared)

    def text(self) -> str:
        width = max(map(len, [_CONDITIONS, *self.findings, *(row.heading for row in self.rows)])) + 2
        lines = []
        for values, entries, conditions in self._tables():
            if values:
                lines += ["", f"At {', '.join(map(to_text, values))}"]
            for entry in entries:
                lines.append(entry.row.heading.ljust(width) + ("\n" + " " * width).join(_text_lines(entry)))
            if conditions:
                lines.append(_CONDITIONS.ljust(width) + ", ".join(map(str, conditions)))
        lines += [label.ljust(width) + text for label, text in self.findings.items()]
        shown: set[tuple] = set()
        for row in self.rows if self.steps else ():
            lines += ["", row.heading, *_text_steps(row.general, shown)]
        return "\n".join(lines)

    def latex(self) -> str:
        blocks = []
        for values, entries, conditions in self._tables():
            if values:
                blocks.append("At $" + r",\ ".join(map(to_latex, values)) + "$:")
            lines = [*map(_latex_line, entries)]
            if conditions:
                lines.append(rf"\text{{where}} \quad & {_latex_list(conditions)}")
            blocks += [r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"]
        blocks += [rf"\par {escape_latex(f'{label}: {text}')}" for label, text in self.findings.items()]
        narrator, steps = Narrator(Abbreviations({})), []
        for row in self.rows if self.steps else ():
            name = Math(row.latex_label) if row.latex_label else row.label
            steps += narrator.derivation(row.general, name, f"{row.heading}.")[0]
        blocks += [f"\n{part}" for part in TexWriter("", ARTICLE_WIDTH).write(steps)]
        failures = (f"{row.label}: {row.failure}" for row in self.rows if row.failure)
        return "\n".join([*blocks, *(f"% no decimal for {escape_latex(failure)}" for failure in failures)])

    def json(self) -> str:
        results = [
            {
                "name": row.label,
                "unit": row.general.unit,
                "formula": _described(row.general),
                "at": _described(row.specific) if self.values else None,
                "decimal": None if row.decimal is None else _decimal(row.decimal),
                "status": row.status,
                "error": row.failure,
                **({"steps": [_described_step(step) for step in row.general.steps]} if self.steps else {}),
            }
            for row in self.rows
        ]
        at = {symbol.name: to_text(value) for symbol, value in self.values.items()}
        findings = {"findings": dict(self.findings)} if self.findings else {}
        return json.dumps({"at": at, "results": results, **findings}, indent=2, ensure_ascii=False)


def _on_unit_interval(curve: Curve, variable: sp.Symbol) -> Result:
    """The curve's formula, without the conditions 0 ≤ q ≤ 1 that go without saying."""
    formula = curve.formula if variable == curve.variable else curve(variable)
    implied = (Condition(variable, NONNEGATIVE), Condition(1 - variable, NONNEGATIVE))
    return replace(formula, conditions=tuple(each for each in formula.conditions if each not in implied))


def _text_lines(entry: _Entry) -> list[str]:
    lines = to_text(entry.expr).splitlines()
    if entry.conditions:
        lines.append(f"where {', '.join(map(str, entry.conditions))}")
    if entry.decimal is not None:
        decimal = f"≈ {_decimal(entry.decimal)} ({entry.row.status})"
        lines[-1:] = [f"{lines[-1]} {decimal}"] if len(lines[-1]) <= SHORT_FORMULA else [lines[-1], decimal]
    return [*lines, f"no decimal: {entry.failure}"] if entry.failure else lines


def _text_steps(result: Result, shown: set[tuple]) -> list[str]:
    """Of a quantity that was derived for a row above, only the value."""
    steps: list[Step] = []
    for part in quantities(result.steps):
        key = tuple((each.rule, each.expr, each.case) for each in part)
        is_repeated = key in shown and part[0].rule == DEFINITION and part[-1].subject is not None
        is_said = len(part) > 1 and part[-2].expr == part[-1].expr and not part[-2].case
        steps += (
            [replace(part[-1], rule="as derived above")] if is_repeated else part[: -1 if is_said else None]
        )
        shown.add(key)
    lines = [f"{number:>3}. {step}" for number, step in enumerate(steps, 1)]
    for point, ours, theirs, method in checked(result):
        place = f" at {describe({name: decimal(value) for name, value in point.items()})}" * bool(point)
        lines.append(f"     check{place}: {ours}; by {method.word}, {theirs}")
    return [line.replace("\n", "\n       ") for line in lines]


def _described_step(step: Step) -> dict[str, object]:
    equation = step.expr if step.subject is None else sp.Eq(step.subject, step.expr, evaluate=False)
    return {
        "rule": step.rule,
        "sentence": step.text,
        "text": to_text(equation),
        "latex": to_latex(equation),
        "given": [f"{to_text(left)} = {to_text(right)}" for left, right in step.given],
        "case": [str(condition) for condition in step.case],
    }


def _latex_line(entry: _Entry) -> str:
    heading = entry.row.latex_label or rf"\text{{{escape_latex(entry.row.heading)}}}"
    first, *rest = equation_lines(entry.expr, width=_LATEX_WIDTH)
    parts = [f"{heading} &= {first}", *(f"&{line}" for line in rest)]
    if entry.conditions:
        parts.append(rf"&\quad \text{{where }} {_latex_list(entry.conditions)}")
    if entry.decimal is not None:
        parts.append(rf"&\approx {to_latex(entry.decimal)} \quad \text{{({entry.row.status})}}")
    return " \\\\\n  ".join(parts)


def _decimal(number: sp.Expr) -> str:
    """As most languages read it."""
    return {sp.oo: "inf", -sp.oo: "-inf"}.get(number) or str(number)


def _latex_list(conditions: Conditions) -> str:
    return r",\ ".join(condition.latex() for condition in conditions)


def _described(result: Result) -> dict[str, object]:
    return {
        "text": to_text(result.expr),
        "latex": to_latex(result.expr),
        "form": result.form,
        "conditions": [str(condition) for condition in result.conditions],
    }
