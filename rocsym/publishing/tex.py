"""Documents for pdflatex. They need no package beyond Debian's texlive-latex-recommended."""

import re
from collections.abc import Sequence

from rocsym.publishing.writer import Writer
from rocsym.symbolic.display import stacked
from rocsym.symbolic.latex import escape_latex

PAGE_WIDTH = 44.0  # in ems
_PACKAGES = "amsmath,amssymb,booktabs,graphicx,longtable"
_PREAMBLE = rf"""\documentclass[a4paper]{{article}}
\usepackage[textwidth=16cm,textheight=24cm]{{geometry}}
\usepackage{{{_PACKAGES}}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{0.7ex}}
\begin{{document}}"""
_SETTINGS = r"\begingroup\allowdisplaybreaks\raggedright\lineskiplimit=2pt\lineskip=3pt"
_ROOM = "\\vskip0pt plus 8em\\penalty-200\\vskip0pt plus -8em\n"  # a new page, rather than a rule alone at its foot
_MOST_UNBROKEN_ROWS = 13
_HEADINGS = ("section", "subsection", "subsubsection")
_LONG_WORD, _PIECE = re.compile(r"\S{25,}"), 8


class TexWriter(Writer):
    figure_suffix = ".pdf"

    def text(self, text: str) -> str:
        words = re.split(f"({_LONG_WORD.pattern})", text)
        return "".join(
            _breakable(word) if index % 2 else escape_latex(word) for index, word in enumerate(words)
        )

    def math(self, latex: str, in_cell: bool) -> str:
        return (
            rf"$\displaystyle {latex}$" if in_cell and re.search(r"\\(frac|int|sum)", latex) else f"${latex}$"
        )

    def heading(self, text: str, level: int) -> str:
        return rf"\{_HEADINGS[min(level, len(_HEADINGS)) - 1]}*{{{text}}}"

    def paragraph(self, lead: str, body: str) -> str:
        return rf"\textbf{{{lead}}} {body}\nopagebreak" if lead else body

    def display(self, lines: Sequence[str], number: int | None = None) -> str:
        """A fragment leaves the numbers to its document. On its own, they are right after one run of pdflatex."""
        body = lines[0] if len(lines) == 1 else stacked(lines)
        if number is None:
            return f"\\[\n{body}\n\\]" if len(lines) == 1 else f"\\begin{{align*}}\n{body}\n\\end{{align*}}"
        tag = rf"\tag{{{number}}}" if self.standalone else rf"\label{{{self.stem}:{number}}}"
        kind, body = ("equation", body) if len(lines) == 1 else ("align", stacked(lines, r"\notag"))
        return f"\\begin{{{kind}}}\n{body} {tag}\n\\end{{{kind}}}"

    def citation(self, number: int) -> str:
        return f"{{({number})}}" if self.standalone else rf"\eqref{{{self.stem}:{number}}}"

    def table(self, rows: Sequence[Sequence[str]], limits: Sequence[float | None]) -> str:
        columns = "".join("l" if limit is None else f"p{{{limit:.1f}em}}" for limit in limits)
        header, *body = (
            " & ".join(
                cell if limit is None else rf"\raggedright {cell}"
                for cell, limit in zip(row, limits, strict=True)
            )
            + r" \tabularnewline"
            for row in rows
        )
        between = "\n\\addlinespace\n" if any(r"\displaystyle" in line for line in body) else "\n"
        kind = "tabular" if len(body) <= _MOST_UNBROKEN_ROWS else "longtable"
        lines = [
            r"\toprule",
            header,
            r"\midrule",
            between.join(body),
            r"\bottomrule",
        ]
        table = "\n".join([rf"\begin{{{kind}}}{{@{{}}{columns}@{{}}}}", *lines, rf"\end{{{kind}}}"])
        return (
            f"\\nopagebreak\\smallskip{{\\centering\n{table}\\par}}\\medskip"
            if kind == "tabular"
            else _ROOM + table
        )

    def figure(self, name: str, caption: str, share: float) -> str:
        picture = rf"\includegraphics[width={share:.2f}\linewidth]{{{name}}}"
        return f"\\begin{{center}}\n{picture}\n\n\\nopagebreak{{\\small {caption}\\par}}\n\\end{{center}}"

    def document(self, title: str | None, parts: Sequence[str]) -> str:
        heading = [] if title is None else [rf"{{\LARGE {self.text(title)}\par}}\medskip"]
        # A blank line before a display would add an empty paragraph.
        body = re.sub(r"\n\n(?=\\\[|\\begin\{(?:align|equation))", "\n", "\n\n".join([*heading, *parts]))
        body = f"{_SETTINGS}\n\n{body}\n\n\\endgroup\n"
        if self.standalone:
            return f"{_PREAMBLE}\n{body}\\end{{document}}\n"
        return f"% Written by rocsym. It needs \\usepackage{{{_PACKAGES}}}.\n{body}"


def _breakable(word: str) -> str:
    return r"\allowbreak{}".join(
        escape_latex(word[start : start + _PIECE]) for start in range(0, len(word), _PIECE)
    )
