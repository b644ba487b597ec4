"""Break a formula into lines: before a sign, and inside as few brackets as can be."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rocsym.symbolic.boxes import RELATIONS, SCRIPT_SCALE, Box, Row, parse, split, width_of, written

INDENT, _INDENT_WIDTH = r"\qquad ", 2.0

_TIMES = r"\times "
# What a break costs, beside that of each line and of each bracket around it.
_AT_A_CLAUSE, _AT_A_SIGN, _AT_A_FACTOR, _AT_A_DIGIT = 0.0, 2.0, 6.0, 20.0
_LINE, _BRACKET, _OVERFLOW = 10.0, 5.0, 1000.0
_TAKE_AN_ARGUMENT = (r"\ln", r"\int", r"\sum", r"\prod", r"\cdot", r"\text", r"\displaystyle", r"\partial")


class _Unit(NamedTuple):
    """What is never broken. A line that starts with it costs `cost`, and has `lead` in front."""

    text: str
    width: float
    cost: float = math.inf
    lead: str = ""


def break_lines(latex: str, width: float) -> list[str]:
    r"""Lines of at most `width` ems, of which all but the first are indented.

    >>> break_lines("a + b + c (d + e) + f", 9)
    ['a + b + c (d + e)', '\\qquad {}+ f']
    """
    row = parse(latex)
    if width_of(row) <= width:
        return [latex]
    first, *rest = _lines(row, width)
    return [first, *(INDENT + line for line in rest)]


def _lines(row: Row, width: float) -> list[str]:
    units = list(_units(row, width - _INDENT_WIDTH - 4, 0))
    starts = [index for index, unit in enumerate(units) if index == 0 or unit.cost < math.inf]
    ends = [*starts[1:], len(units)]
    widths = [sum(unit.width for unit in units[start:end]) for start, end in zip(starts, ends, strict=True)]
    best: list[tuple[float, int]] = [(0.0, 0)]
    for last in range(len(starts)):
        options: list[tuple[float, int]] = []
        used = 0.0
        for first in range(last, -1, -1):
            unit, used = units[starts[first]], used + widths[first]
            spare = width - used - (_INDENT_WIDTH + 1.3 * (unit.lead == _TIMES) if first else 0)
            if spare < 0 and options:
                break
            ragged = _OVERFLOW if spare < 0 else 2 * (spare / width) ** 2
            options.append((best[first][0] + _LINE + ragged + (unit.cost if first else 0), first))
        best.append(min(options))
    lines, end = [], len(starts)
    while end:
        first = best[end][1]
        chosen = units[starts[first] : ends[end - 1]]
        lines.append(((chosen[0].lead if first else "") + "".join(unit.text for unit in chosen)).strip(" "))
        end = first
    return [line + " " if line.endswith("\\") else line for line in reversed(lines)]


def _units(row: Row, room: float, depth: int) -> Iterator[_Unit]:
    before: Box | None = None  # the last box that is no space and no script
    is_after_space = False
    for box in row:
        cost, lead = _break_before(box, before, is_after_space)
        units = _opened(box, room, depth) if box.width > room else [_Unit(box.text, box.width)]
        yield units[0]._replace(cost=cost + _BRACKET * depth, lead=lead)
        yield from units[1:]
        depth += (box.head == "(") - (box.head == ")")
        is_after_space = box.head == " "
        before = before if box.head in (" ", "^", "_") else box


def _break_before(box: Box, before: Box | None, is_after_space: bool) -> tuple[float, str]:
    if before is None or box.head in (" ", r"\,", r"\quad", "\\ "):
        return math.inf, ""
    if not is_after_space:
        return _AT_A_DIGIT if box.head.isdigit() and before.head.isdigit() else math.inf, ""
    if before.head in (",", ";", r"\quad", "\\ ") or box.text.startswith(r"\text{ "):
        return _AT_A_CLAUSE, ""
    if before.head in (*RELATIONS, "+", "-", r"\,", *_TAKE_AN_ARGUMENT):
        return _AT_A_DIGIT if before.head in (r"\int", r"\sum", r"\text", *RELATIONS) else math.inf, ""
    if box.head in (*RELATIONS, "+", "-", r"\cdot"):
        return _AT_A_CLAUSE if box.head in RELATIONS else _AT_A_SIGN, "{}"
    return _AT_A_FACTOR, _TIMES


def _opened(box: Box, room: float, depth: int) -> list[_Unit]:
    """A box that is too wide for a line, rewritten so that it can be broken."""

    def bracketed(row: Row, left: str = "[", right: str = "]", power: str = "") -> list[_Unit]:
        closing = _Unit(rf" \biggr{right}{power}", 0.8 + 0.3 * len(power))
        return [_Unit(rf"\biggl{left} ", 0.8), *_units(row, room, depth + 1), closing]

    def times(units: list[_Unit]) -> list[_Unit]:
        return [units[0]._replace(cost=_AT_A_SIGN + _BRACKET * depth, lead=_TIMES), *units[1:]]

    if box.head.startswith(r"\left"):
        return bracketed(box.rows[0], box.head.removeprefix(r"\left"), box.closing.removeprefix(r"\right"))
    if box.head == r"\sqrt":
        return bracketed(box.rows[0], power="^{1/2}")
    if box.head == r"\frac":
        above, below = box.rows
        if width_of(below) <= room:
            reciprocal = Box(r"\frac", (parse("1"), below))
            return [_Unit(reciprocal.text, reciprocal.width), *times(bracketed(above))]
        inverse = bracketed(below, power="^{-1}")
        return inverse if written(above) == "1" else [*bracketed(above), *times(inverse)]
    if box.head in ("^", "_"):
        stacked = r" \\ ".join(_lines(box.rows[0], 0.7 * room / SCRIPT_SCALE))
        return [_Unit(rf"{box.head}{{\substack{{{stacked}}}}}", 0.7 * room)]
    if box.head == r"\text":
        words = [Box(r"\text", ((*word, Box(" ")),)) for word in split(box.rows[0], " ")]
        return [_Unit(word.text, word.width, _AT_A_CLAUSE) for word in words]
    return [_Unit(box.text, box.width)]
