"""Documents in Markdown, with tables and mathematics as GitHub and Pandoc read them."""

import re
from collections.abc import Sequence

from rocsym.publishing.writer import Writer
from rocsym.symbolic.display import in_environment

_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|$&~^!@]|:(?=//)")
_MATHS_IN_TEXT = re.compile(r"\\ensuremath\{((?:[^{}]|\{\})*)\}")
_STARTS_A_LIST = re.compile(r"^(\d*)([-+=.):])")


class MarkdownWriter(Writer):
    figure_suffix = ".png"

    def text(self, text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))

    def math(self, latex: str, in_cell: bool) -> str:
        return f"${_inert(latex).strip()}$"

    def heading(self, text: str, level: int) -> str:
        return f"{'#' * min(level + 1, 6)} {text}"

    def paragraph(self, lead: str, body: str) -> str:
        return f"**{lead}** {body}".strip() if lead else _STARTS_A_LIST.sub(r"\1\\\2", body.strip())

    def display(self, lines: Sequence[str], number: int | None = None) -> str:
        tag = "" if number is None else rf" \tag{{{number}}}"
        return f"$$\n{_inert(in_environment(lines, None))}{tag}\n$$"

    def table(self, rows: Sequence[Sequence[str]], limits: Sequence[float | None]) -> str:
        return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(limits), *rows[1:]])

    def figure(self, name: str, caption: str, share: float) -> str:
        return f"![{caption}]({name})"

    def document(self, title: str | None, parts: Sequence[str]) -> str:
        return "\n\n".join([*([] if title is None else [f"# {self.text(title)}"]), *parts]) + "\n"


def _inert(latex: str) -> str:
    """Without the signs that would end a cell or open a tag, or a command that only TeX itself has."""
    latex = _MATHS_IN_TEXT.sub(r"}\1 \\text{", latex)
    for sign, command in ((r"\|", r"\Vert "), ("|", r"\vert "), ("<", r"\lt "), (">", r"\gt ")):
        latex = latex.replace(sign, command)
    return latex
