"""The printer's own LaTeX as nested boxes, with an estimate of how wide TeX will set each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

SCRIPT_SCALE = 0.8

_TOKEN = re.compile(
    r"\\(?:begin|end)\{\w+\}|\\\\(?:\[\w+\])?|\\(?:left|right)(?:\\[a-z]+|\\?[^a-z])|\\[A-Za-z]+|\\.|."
)
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1} | dict.fromkeys(
    (r"\sqrt", r"\text", r"\mathrm", r"\mathit", r"\mathbb", r"\mathbf", r"\operatorname"), 1
)
RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\geq", r"\ne", r"\in", r"\approx"}
# In ems of Computer Modern, with the space around each sign, rounded up.
_WIDTHS = (
    dict.fromkeys(RELATIONS, 1.34)
    | dict.fromkeys(("+", "-", r"\cup", r"\cap", r"\times"), 1.23)
    | dict.fromkeys("0123456789/", 0.5)
    | dict.fromkeys("()[]|.,;'!ijlt", 0.42)
    | dict.fromkeys((r"\,", "\\ "), 0.34)
    | dict.fromkeys((" ", r"\displaystyle", r"\ensuremath", r"\tilde"), 0.0)
    | dict.fromkeys("mwMW", 1.0)
    | {r"\ln": 1.2, r"\exp": 1.9, r"\int": 1.2, r"\sum": 1.8, r"\prod": 1.7, r"\infty": 1.0, r"\cdot": 0.73}
    | {r"\quad": 1.0, r"\qquad": 2.0}
    | dict.fromkeys((r"\sin", r"\cos", r"\tan", r"\cot"), 1.9)
    | dict.fromkeys((r"\sinh", r"\cosh", r"\tanh", r"\coth"), 2.4)
    | dict.fromkeys((r"\arctan", r"\arcsin", r"\arccos"), 3.2)
)


@dataclass(frozen=True)
class Box:
    """A token, and the rows of boxes that it governs: arguments, or what stands before its `closing` token."""

    head: str
    rows: tuple[tuple["Box", ...], ...] = ()
    closing: str = ""

    @cached_property
    def text(self) -> str:
        rows = [written(row) for row in self.rows]
        return self.head + "".join(rows if self.closing else (f"{{{row}}}" for row in rows)) + self.closing

    @cached_property
    def width(self) -> float:
        if self.head == r"\text":
            return sum(0.36 if box.head == " " else 0.88 * box.width for box in self.rows[0])
        if self.head == r"\begin{cases}":
            cells = [split(line, "&") for line in split(self.rows[0], "\\\\")]
            return 2.2 + sum(max(map(width_of, column)) for column in zip(*cells, strict=True))
        inner = max(map(width_of, self.rows), default=0.0)
        if self.head in ("^", "_"):
            return SCRIPT_SCALE * inner + 0.05
        if self.head.startswith(r"\left"):
            return inner + 1.8
        if self.rows:
            return inner + {r"\frac": 0.3, r"\sqrt": 1.05, r"\binom": 1.5, r"\operatorname": 0.3}.get(
                self.head, 0
            )
        return _WIDTHS.get(self.head, 0.82 if self.head.lstrip("\\")[:1].isupper() else 0.58)


Row = tuple[Box, ...]


def parse(latex: str) -> Row:
    return _until_closed(iter(_TOKEN.findall(latex)))[0]


def _until_closed(tokens: Iterator[str]) -> tuple[Row, str]:
    row: list[Box] = []
    for token in tokens:
        if token == "}" or token.startswith((r"\right", r"\end{")):
            return tuple(row), token
        row.append(_box(token, tokens))
    return tuple(row), ""


def _box(token: str, tokens: Iterator[str]) -> Box:
    if token == "{" or token.startswith((r"\left", r"\begin{")):
        inside, closing = _until_closed(tokens)
        return Box(token, (inside,), closing)
    arguments = (_box(next(tokens), tokens) for _ in range(_ARGUMENTS.get(token, 0)))
    return Box(token, tuple(box.rows[0] if box.head == "{" else (box,) for box in arguments))


def written(row: Row) -> str:
    return "".join(box.text for box in row)


def width_of(row: Row) -> float:
    """A subscript and a superscript of one letter share their width."""
    pairs = pairwise(row)
    shared = sum(min(one.width, other.width) for one, other in pairs if {one.head, other.head} == {"^", "_"})
    return sum(box.width for box in row) - shared


def split(row: Row, separator: str) -> list[Row]:
    parts: list[list[Box]] = [[]]
    for box in row:
        if box.head.startswith(separator):
            parts.append([])
        else:
            parts[-1].append(box)
    return [tuple(part) for part in parts]


def estimated_width(latex: str) -> float:
    r"""In ems. It errs on the wide side.

    >>> round(estimated_width(r"\frac{a + b}{2}"), 1)
    2.7
    """
    return width_of(parse(latex))
