"""The one reader of tables, as R, Excel and pandas save them. It guesses nothing that could change a number."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from rocsym.cli.extra_cells import Cells, is_quoted_as_by_r, rival_reading
from rocsym.cli.numerals import OTHER_MARK, is_missing, marks_in, read_number, readings
from rocsym.errors import ParameterError

LARGEST_FILE = 100_000_000  # bytes
_MOST_TITLE_LINES = 50
_DELIMITERS = ",;\t| "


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
    """Named columns of text. Every row has a cell for each.

    Attributes:
        delimiter: empty for JSON.
        needs_scale: whether a result would change if a whole column were a thousand times as large.
    """

    name: str
    header: list[str]
    rows: list[Row]
    delimiter: str = ","
    mark: Mark | None = None
    needs_scale: bool = False

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that occurs, in whatever case."""
        for name in names:
            same = [index for index, title in enumerate(self.header) if title == name]
            found = same or [
                index for index, title in enumerate(self.header) if folded(title) == folded(name)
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

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def numbers(self, column: int) -> list[Decimal | None]:
        """Exactly as written, or `None` where a cell is missing."""
        decimal = self._decimal_mark(column)
        return [self._number(row, column, decimal) for row in self.rows]

    def _number(self, row: Row, column: int, decimal: str) -> Decimal | None:
        cell = row.cells[column]
        if (number := read_number(cell, decimal)) is None and not is_missing(cell):
            raise self.error(row, column, f"{shown(cell)} is not a number with the decimal mark {decimal!r}")
        return number

    def _decimal_mark(self, column: int) -> str:
        if self.mark is not None:
            return "." if self.mark == Mark.POINT else ","
        sure, unsure = marks_in(self.cells(column))
        if len(sure) > 1:
            cause = f"it has a decimal comma, but {self.rows[sure['.']].place} has a point; use one mark"
            raise self.error(self.rows[sure[","]], column, cause)
        decimal = next(iter(sure), "," if self.delimiter == ";" else ".")
        # Among decimal points, 1,234 may be a slip of the hand as well as a thousand.
        doubtful = unsure.get(OTHER_MARK[decimal])
        if doubtful is None and unsure and not sure and self._may_group_thousands(column, decimal):
            doubtful = unsure[decimal]
        if doubtful is not None:
            row, cause = (
                self.rows[doubtful],
                "may be thousands or a fraction; say --decimal point or --decimal comma",
            )
            raise self.error(row, column, f"{shown(row.cells[column])} {cause}")
        return decimal

    def _may_group_thousands(self, column: int, mark: str) -> bool:
        """For a column in which the file's usual decimal mark is always followed by just three digits."""
        marked = [cell for cell in self.cells(column) if mark in cell]
        plain = [abs(each) for cell in self.cells(column) if mark not in cell for each in readings(cell)]
        plain = [each for each in plain if each and each.is_finite()]
        if not self.delimiter or not (plain or self.needs_scale):
            return False
        if self.delimiter == ",":
            # Points that group thousands are rare here. They show as 1.200 beside 3, or as 1.234 beside 850.
            largest = max(Decimal(9), *(abs(read_number(cell, mark) or Decimal(0)) for cell in marked))
            if not plain or (max(plain) <= largest and not any(cell.endswith("0") for cell in marked)):
                return False
        others = ([cell for cell in self.cells(n) if not is_missing(cell)] for n in range(len(self.header)))
        return not any(marks_in(cells)[0].keys() == {mark} and all(map(readings, cells)) for cells in others)


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


def note(message: str) -> None:
    print("rocsym:", message, file=sys.stderr)


def folded(title: str) -> str:
    return re.sub(r"[\s._-]+", "_", title.strip()).casefold()


def read_table(
    path: str,
    wanted: Sequence[Sequence[str]],
    hint: str,
    mark: Mark | None,
    needed: Callable[[Table], object],
) -> Table:
    """The table whose header has one name out of each group in `wanted`. The path "-" is standard input.

    Where the rows can be read in several ways, `needed` gives the cells that would be used from each, or
    `None` if they make no sense.
    """
    name = "the input" if path == "-" else path
    text = _read_text(path, name)
    if text.lstrip().startswith(("{", "[{", "[\n")) or path.lower().endswith(".json"):
        return _from_json(name, text, mark)
    groups = [set(map(folded, group)) for group in wanted]
    for number, line in enumerate(islice(io.StringIO(text, newline=""), _MOST_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            try:
                titles = set(
                    map(folded, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
                )
            except csv.Error:
                continue
            # Words between spaces may be a title, unless they are quoted as R quotes them, or are all there is.
            is_title = delimiter == " " and '"' not in line and len(titles - {""}) > len(groups)
            if all(group & titles for group in groups) and not is_title:
                return replace(_from_csv(name, text, number, delimiter, needed), mark=mark)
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


def _from_csv(name: str, text: str, skipped: int, delimiter: str, needed: Callable[[Table], object]) -> Table:
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, skipped), 1):
        if line.strip(f'{_DELIMITERS}"\r\n'):
            note(f"{name}, line {number}: passed over {shown(line.strip())}, above the header")
    titles, *rows = _records(name, lines, skipped, delimiter)
    header = titles.cells
    if not rows:
        raise ParameterError(f"{name} has a header but no rows")
    if _has_row_names(Table(name, header, rows, delimiter), titles, text, needed):
        header = ["", *header]
    while not header[-1]:
        header.pop()
    for place, cells in rows:
        if len(cells) < len(header) or any(cells[len(header) :]):
            cause = (
                "a cell is missing"
                if len(cells) < len(header)
                else f"every column needs a title, and a {delimiter!r} within a cell needs quotes"
            )
            raise ParameterError(
                f"{name}, {place} has {len(cells)} cells, but the header has {len(header)}; {cause}"
            )
    return Table(name, header, rows, delimiter)


def _has_row_names(table: Table, titles: Row, text: str, needed: Callable[[Table], object]) -> bool:
    """Whether each row begins with a name that has no title. An extra cell that has two readings is refused."""
    width, cells = len(table.header), [row.cells for row in table.rows]
    if not {width + 1} <= set(map(len, cells)) <= {width, width + 1}:
        return False
    long = [row for row in table.rows if len(row.cells) > width]
    has_names = any(row.cells[-1] for row in long)
    if has_names:
        if len({row.cells[0] for row in long}) < len(cells):
            return False
        lines = list(io.StringIO(text, newline=""))
        starts = [lines[int(row.place.removeprefix("line ")) - 1] for row in (titles, *long)]
        if is_quoted_as_by_r(starts, [table.header, *cells], table.delimiter):
            return True

    def data(reading: Cells) -> object:
        return needed(replace(table, rows=[Row("", [*row]) for row in reading]))

    chosen = [row[1:] if has_names else row[:width] for row in cells]
    if rival := rival_reading(table.header, cells, chosen, table.delimiter, data):
        first, remedy = (
            ("the first cell may be a row name", 'give every column a title, such as "row" for row names')
            if has_names
            else ("the last may be a stray comma", "remove such commas")
        )
        raise ParameterError(
            f"{table.name}, {long[0].place} has {width + 1} cells, but the header has {width}: {first}, or "
            f"{rival}; {remedy}, and put quotes around a number that holds a comma"
        )
    return has_names


def _from_json(name: str, text: str, mark: Mark | None) -> Table:
    def fraction(number: str) -> str:
        return number.replace(".", ",") if mark == Mark.COMMA else number

    try:
        content = json.loads(text, parse_float=fraction, parse_int=str, parse_constant=str)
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
    return Table(name, header, rows, "", mark)
