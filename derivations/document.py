"""What the scripts share: each line goes to the terminal, and into a LaTeX document under build/."""

import re
from decimal import Decimal
from pathlib import Path

import sympy as sp

import rocsym as rs
from rocsym.symbolic.latex import escape_latex, to_latex
from rocsym.symbolic.text import to_text

Formula = rs.Result | rs.Curve | sp.Expr
Substitution = dict[sp.Symbol, sp.Expr]

DIGITS = 30
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\addtolength{\textwidth}{3cm}\addtolength{\hoffset}{-1.5cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}
\allowdisplaybreaks
\begin{document}"""


class Document:
    def __init__(self, title: str, source: str) -> None:
        self.blocks: list[str | list[str]] = [PREAMBLE, rf"\section*{{{_escaped(title)}}}"]
        print(f"\n{title}\n{'=' * len(title)}")
        self.note(source)

    def section(self, title: str) -> None:
        print(f"\n{title}")
        self.blocks.append(rf"\subsection*{{{_escaped(title)}}}")

    def note(self, text: str) -> None:
        print(f"  {text}")
        self.blocks.append(f"\n{_escaped(text)}")

    def show(self, label: str, value: Formula, printed: str | None = None) -> None:
        """A formula, with its decimal if it has one, beside the decimal that the paper prints."""
        expr = sp.S(value)
        self._row(_with_unit(label, value), "=", expr)
        if expr.free_symbols:
            return
        if not expr.is_Rational:
            self._row("", "≈", value.evalf(DIGITS))
        if printed is not None:
            self._remark(f"printed as {printed}: {_verdict(printed, Decimal(str(value.evalf(DIGITS))))}")

    def check(self, label: str, derived: Formula, stated: Formula, given: Substitution | None = None) -> None:
        """Stop unless the two formulas are identical. If `given`, that substitution covers where they should be."""
        sides = [sp.S(side.subs(given) if given else side) for side in (derived, stated)]
        if sp.simplify(sp.expand_log(sides[0] - sides[1])) != 0:
            raise SystemExit(f"{label}: {to_text(sides[0])} is not {to_text(sides[1])}")
        self._row(_with_unit(label, derived), "=", sp.S(stated if given else derived), checked=True)

    def write(self, name: str) -> None:
        path = Path("build") / f"{name}.tex"
        path.parent.mkdir(exist_ok=True)
        blocks = (
            block
            if isinstance(block, str)
            else "\\begin{align*}\n" + " \\\\\n".join(block) + "\n\\end{align*}"
            for block in self.blocks
        )
        path.write_text("\n".join([*blocks, "\\end{document}\n"]), encoding="ascii")
        print(f"\nWrote {path}")

    def _row(self, label: str, sign: str, expr: sp.Expr, checked: bool = False) -> None:
        start = f"    {label:<40} {sign} "
        print(start + to_text(expr).replace("\n", "\n" + " " * len(start)) + ("  ✓" if checked else ""))
        relation, mark = "=" if sign == "=" else r"\approx", r" \quad \checkmark" if checked else ""
        self._aligned(rf"\text{{{_escaped(label)}}} &{relation} {to_latex(expr)}{mark}")

    def _remark(self, text: str) -> None:
        print(f"    {'':<42} {text}")
        self._aligned(rf"&\quad \text{{{_escaped(text)}}}")

    def _aligned(self, line: str) -> None:
        if isinstance(self.blocks[-1], str):
            self.blocks.append([])
        self.blocks[-1].append(line)


def _escaped(text: str) -> str:
    """The text for LaTeX, with the X of H_X as a subscript."""
    return re.sub(r"\\_([XY])", r"\\textsubscript{\1}", escape_latex(text))


def _with_unit(label: str, value: Formula) -> str:
    return f"{label} in {value.unit}" if isinstance(value, rs.Result) and value.unit else label


def _verdict(printed: str, exact: Decimal) -> str:
    decimal = Decimal(printed)
    if exact.quantize(decimal) == decimal:
        return "right"
    if exact.quantize(decimal, rounding="ROUND_DOWN") == decimal:
        return "cut off, not rounded"
    return f"should be {exact.quantize(decimal)}"
