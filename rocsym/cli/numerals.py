"""Numbers as people write them: with a decimal point or comma, and perhaps with their thousands grouped."""

import re
from collections.abc import Sequence
from decimal import Decimal

OTHER_MARK = {".": ",", ",": "."}
PLAIN = {mark: re.compile(rf"-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]{{1,3}})?") for mark in ".,"}
_MISSING = {"", "na", "n/a", "#n/a", "#na", "<na>", "nat", "null", "none", "missing", ".", "?"}
_NOT_A_NUMBER = {"nan", "-nan", "#num!", "#div/0!", "#value!", "#ref!", "#name?", "#null!"}
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,4})?|inf|infinity)")
_GROUPED = re.compile(
    r"[-+−]?[1-9][0-9]{0,2}([.,' \u00a0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]*)?"
)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def read_number(cell: str, mark: str) -> Decimal | None:
    """Exactly as written with this decimal mark, or `None` if it is no number."""
    text = cell.lower().replace("−", "-")
    if text in _NOT_A_NUMBER:
        return Decimal("NaN")
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != mark:
        text = text.replace(grouped[1], "")
    if OTHER_MARK[mark] in text or not _NUMBER.fullmatch(text := text.replace(",", ".")):
        return None
    return Decimal(text)


def readings(cell: str) -> set[Decimal]:
    """Every number that a cell may stand for: two for 1,234, and none for a word or NaN."""
    numbers = (read_number(cell, mark) for mark in OTHER_MARK)
    return {each for each in numbers if each is not None and not each.is_nan()}


def marks_in(cells: Sequence[str]) -> tuple[dict[str, int], dict[str, int]]:
    """The first cell that proves each mark to be the decimal one, and the first in which it may group thousands."""
    sure: dict[str, int] = {}
    unsure: dict[str, int] = {}
    text = "".join(cells)
    present = {mark for mark in OTHER_MARK if mark in text}
    for index, cell in enumerate(cells):
        if present <= sure.keys():
            break
        marks = [letter for letter in cell if letter in ".,"]
        if not marks or not cell[-1].isdigit():
            continue
        if len(marks) == 1 and (grouped := _GROUPED.fullmatch(cell)) and grouped[1] in ".,":
            unsure.setdefault(marks[0], index)
        else:
            is_repeated = marks.count(marks[-1]) > 1
            sure.setdefault(OTHER_MARK[marks[-1]] if is_repeated else marks[-1], index)
    return sure, unsure
