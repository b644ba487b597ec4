"""The one reader of tables, as R, Excel and pandas save them. It guesses nothing that could change a number."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from rocsym.errors import ParameterError

LARGEST_FILE = 100_000_000  # bytes
_MOST_TITLE_LINES = 50
_DELIMITERS = ",;\t| "
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "."}
_NOT_A_NUMBER = {"nan", "-nan", "#num!", "#div/0!", "#value!"}
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,4})?|inf|infinity)")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,' \u00a0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]*)?")


class Mark(StrEnum):
    POINT = "point"
    COMMA = "comma"


DecimalMark = Annotated[
    Mark | None,
    typer.Option("--decimal", help="The decimal mark, for a file in which 1,234 could be either."),
]


class Row(NamedTuple):
    place: str
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Named columns of text. Every row has a cell for each."""

    name: str
    header: list[str]
    rows: list[Row]
    delimiter: str = ","
    mark: Mark | None = None

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that occurs, in whatever case."""
        for name in names:
            same = [index for index, title in enumerate(self.header) if title == name]
            found = same or [
                index for index, title in enumerate(self.header) if _folded(title) == _folded(name)
            ]
            if len(found) > 1:
                raise ParameterError(
                    f"{self.name} has {len(found)} columns named {name}; rename or remove one"
                )
            if found:
                return found[0]
        return None

    def error(self, row: Row, column: int, cause: str) -> ParameterError:
        return ParameterError(f"{self.name}, {row.place}, column {shown(self.header[column])}: {cause}")

    def numbers(self, column: int) -> list[Decimal | None]:
        """Exactly as written, or `None` where a cell is missing."""
        decimal = self._decimal_mark(column)
        return [self._number(row, column, decimal) for row in self.rows]

    def _number(self, row: Row, column: int, decimal: str) -> Decimal | None:
        text = row.cells[column].lower().replace("−", "-")
        if is_missing(text) or text in _NOT_A_NUMBER:
            return None if is_missing(text) else Decimal("NaN")
        if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != decimal:
            text = text.replace(grouped[1], "")
        if {".": ",", ",": "."}[decimal] in text or not _NUMBER.fullmatch(text := text.replace(",", ".")):
            raise self.error(
                row, column, f"{shown(row.cells[column])} is not a number with the decimal mark {decimal!r}"
            )
        return Decimal(text)

    def _decimal_mark(self, column: int) -> str:
        if self.mark is not None:
            return "." if self.mark == Mark.POINT else ","
        sure: dict[str, Row] = {}
        unsure: dict[str, Row] = {}
        for row in self.rows:
            text = row.cells[column].replace("−", "-")
            marks = [letter for letter in text if letter in ".,"]
            if not marks or not text[-1].isdigit():
                continue
            if len(marks) == 1 and (grouped := _GROUPED.fullmatch(text)) and grouped[1] in ".,":
                unsure.setdefault(marks[0], row)
            else:
                repeated = marks.count(marks[-1]) > 1
                sure.setdefault({".": ",", ",": "."}[marks[-1]] if repeated else marks[-1], row)
        if len(sure) > 1:
            raise self.error(
                sure[","], column, f"it has a decimal comma, but {sure['.'].place} has a point; use one mark"
            )
        usual = "," if self.delimiter == ";" else "."
        decimal = next(iter(sure), usual)
        # Among decimal points, 1,234 may be a slip of the hand as well as a thousand.
        if doubtful := unsure.get({".": ",", ",": "."}[decimal]):
            cause = "may be thousands or a fraction; say --decimal point or --decimal comma"
            raise self.error(doubtful, column, f"{shown(doubtful.cells[column])} {cause}")
        return decimal


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


def note(message: str) -> None:
    print("rocsym:", message, file=sys.stderr)


def _folded(title: str) -> str:
    return re.sub(r"[\s._-]+", "_", title.strip()).casefold()


def read_table(path: str, wanted: Sequence[Sequence[str]], hint: str, mark: Mark | None = None) -> Table:
    """The table whose header has one name out of each group in `wanted`. The path "-" is standard input."""
    name = "the input" if path == "-" else path
    text = _read_text(path, name)
    if text.lstrip().startswith(("{", "[{", "[\n")) or path.lower().endswith(".json"):
        return _from_json(name, text)
    groups = [set(map(_folded, group)) for group in wanted]
    for number, line in enumerate(islice(io.StringIO(text, newline=""), _MOST_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            try:
                titles = set(
                    map(_folded, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
                )
            except csv.Error:
                continue
            # Words between spaces may be a title, unless they are quoted as R quotes them, or are all there is.
            is_title = delimiter == " " and '"' not in line and len(titles - {""}) > len(groups)
            if all(group & titles for group in groups) and not is_title:
                return _from_csv(name, text, number, delimiter, mark)
    first = next((line.strip() for line in text[:10_000].splitlines() if line.strip()), "")
    raise ParameterError(
        f"{name} has no header with {hint}; " + (f"it begins {shown(first)}" if first else "it is empty")
    )


def _read_text(path: str, name: str) -> str:
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ParameterError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise ParameterError(f"{name} is larger than {LARGEST_FILE // 10**6} MB, which is the limit")
    if b"\0" in data:
        raise ParameterError(f'{name} is a workbook, UTF-16 or other binary data; save it as "CSV UTF-8"')
    return data.decode("utf-8-sig", errors="backslashreplace")


def _records(name: str, lines: Iterator[str], skipped: int, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = skipped + 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(f"line {start}", stripped)
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ParameterError(f"{name}, line {start}: {error}; look for a stray quotation mark") from None


def _from_csv(name: str, text: str, skipped: int, delimiter: str, mark: Mark | None) -> Table:
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, skipped), 1):
        if line.strip(f'{_DELIMITERS}"\r\n'):
            note(f"{name}, line {number}: passed over {shown(line.strip())}, above the header")
    (_, header), *rows = _records(name, lines, skipped, delimiter)
    if not rows:
        raise ParameterError(f"{name} has a header but no rows")
    if _has_unnamed_row_names(header, rows, delimiter):
        header = ["", *header]
    while not header[-1]:
        header.pop()
    for place, cells in rows:
        if len(cells) < len(header) or any(cells[len(header) :]):
            cause = (
                "a cell is missing"
                if len(cells) < len(header)
                else f"a {delimiter!r} within a cell needs quotes"
            )
            raise ParameterError(
                f"{name}, {place} has {len(cells)} cells, but the header has {len(header)}; {cause}"
            )
    return Table(name, header, rows, delimiter, mark)


def _has_unnamed_row_names(header: list[str], rows: list[Row], delimiter: str) -> bool:
    """R's write.table gives the row names no title. Bare decimal commas also make one cell too many."""
    if not all(len(row.cells) == len(header) + 1 for row in rows) or not any(row.cells[-1] for row in rows):
        return False
    names = [row.cells[0] for row in rows]
    if delimiter == "," and any(each.lstrip("-").isdigit() for each in names):
        return len(names) > 2 and names == [str(number) for number in range(1, len(names) + 1)]
    return len(set(names)) == len(names)


def _from_json(name: str, text: str) -> Table:
    try:
        content = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ParameterError(f"{name} is not valid JSON: {error}") from None
    records = content.get("rows") if isinstance(content, dict) else content
    if not isinstance(records, list) or not records or not all(isinstance(each, dict) for each in records):
        raise ParameterError(f'{name} must hold a list with an object for each row, by itself or as "rows"')
    header = list(dict.fromkeys(title for record in records for title in record))
    if len(header) * len(records) > LARGEST_FILE:
        raise ParameterError(f"the rows of {name} do not share their columns")

    def cell(value: object) -> str:
        return (
            ""
            if value is None
            else str(value).replace("'", "")
            if isinstance(value, list)
            else str(value).strip()
        )

    rows = [Row(f"row {n}", [cell(each.get(title)) for title in header]) for n, each in enumerate(records, 1)]
    return Table(name, header, rows, mark=Mark.POINT)
