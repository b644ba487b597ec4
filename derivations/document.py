"""What the scripts share: each line goes to the terminal, and into a LaTeX document under build/."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import sympy as sp
from matplotlib.figure import Figure as Drawing

import rocsym as rs
from rocsym.publishing import Equation, Figure, Table
from rocsym.publishing.blocks import Math
from rocsym.symbolic.display import label_latex
from rocsym.symbolic.text import to_text

Formula = rs.Result | rs.Curve | sp.Expr
Substitution = dict[sp.Symbol, sp.Expr]

BUILD = Path("build")
DIGITS = 30


class Document:
    def __init__(self, title: str, source: str) -> None:
        self.title = title
        self.current: list[object] = []
        self.objects: list[object] = [self.current]
        print(f"\n{title}\n{'=' * len(title)}")
        self.note(source)

    def section(self, title: str) -> None:
        print(f"\n{title}")
        self.current = []
        self.objects.append({title: self.current})

    def note(self, text: str) -> None:
        print(f"  {text}")
        self.current.append(text)

    def laws(self, controls: rs.Law, cases: rs.Law) -> None:
        print(f"  {controls} against {cases}")
        self.current += [controls, cases]

    def show(self, label: str, value: Formula, printed: str | None = None) -> None:
        """A formula, with its decimal if it has one, beside the decimal that the paper prints."""
        expr, remarks = sp.S(value), []
        if not expr.free_symbols and not expr.is_Rational and expr != sp.oo:
            remarks.append(f"≈ {value.evalf(DIGITS)}")
        if printed is not None:
            remarks.append(f"printed as {printed}: {_verdict(printed, Decimal(str(value.evalf(DIGITS))))}")
        _print(label, value, *remarks)
        self.current.append(Equation(_set(label), expr, getattr(value, "unit", None), "; ".join(remarks)))

    def derive(self, label: str, value: rs.Result | rs.Curve) -> None:
        """A formula with its conditions, its steps and a numeric check."""
        _print(label, value)
        self.current.append({label: value})

    def check(self, label: str, derived: Formula, stated: Formula, given: Substitution | None = None) -> None:
        """Stop unless the two formulas are identical. If `given`, that substitution covers where they should be."""
        sides = [sp.S(side.subs(given) if given else side) for side in (derived, stated)]
        if sp.simplify(sp.expand_log(sides[0] - sides[1])) != 0:
            raise SystemExit(f"{label}: {to_text(sides[0])} is not {to_text(sides[1])}")
        shown = stated if given else derived
        _print(label, shown, mark="  ✓")
        self.current.append(Equation(_set(label), sp.S(shown), getattr(derived, "unit", None), "✓"))

    def table(self, header: list[str], rows: list[list[Any]]) -> None:
        for label, *values in rows:
            for column, value in zip(header[1:], values, strict=True):
                _print(f"{label}: {column}", value)
        self.current.append(Table(header, rows))

    def figure(self, caption: str, curves: object, **options: Any) -> None:
        axes = Drawing((4, 4), layout="constrained").subplots()
        self.current.append(Figure(rs.plot(curves, ax=axes, **options), caption))

    def write(self, name: str, let: dict[str, sp.Expr] | None = None) -> None:
        BUILD.mkdir(exist_ok=True)
        print(
            f"\nWrote {rs.export(self.objects, BUILD / f'{name}.tex', title=self.title, let=let, figures=False)}"
        )


def _set(label: str) -> Math:
    """The label, with the X of H_X as a subscript."""
    return Math(re.sub(r"\\_([XY])", r"}_{\1}\\text{", label_latex(label)))


def _print(label: str, value: Formula, *remarks: str, mark: str = "") -> None:
    unit = getattr(value, "unit", None)
    start = f"    {f'{label} in {unit}' if unit else label:<40} = "
    lines = [*(to_text(sp.S(value)) + mark).splitlines(), *remarks]
    print(start + ("\n" + " " * len(start)).join(lines))


def _verdict(printed: str, exact: Decimal) -> str:
    decimal = Decimal(printed)
    if exact.quantize(decimal) == decimal:
        return "right"
    if exact.quantize(decimal, rounding="ROUND_DOWN") == decimal:
        return "cut off, not rounded"
    return f"should be {exact.quantize(decimal)}"
