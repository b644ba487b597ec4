"""A table as columns of text, and the numbers in them. It guesses nothing that could change a number."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import itemgetter
from typing import Literal, Self

from rocsym.cli.numerals import OTHER_MARK, PLAIN, is_missing, marks_in, read_number, readings
from rocsym.errors import ParameterError

UNITS = "%$€£¥₹"
Mark = Literal["point", "comma"]


@dataclass(frozen=True)
class Table:
    """Named columns of text, all of one length.

    Attributes:
        lines: where each row begins in the file, from 1.
        delimiter: empty for JSON and for a workbook.
        needs_scale: whether a result would change if a whole column were a thousand times as large.
    """

    name: str
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]
    delimiter: str = ","
    mark: Mark | None = None
    needs_scale: bool = False

    def with_rows(self, rows: Sequence[Sequence[str]]) -> Self:
        columns = [list(map(str.strip, map(itemgetter(n), rows))) for n in range(len(self.header))]
        return replace(self, columns=columns)

    def only(self, rows: Sequence[int]) -> Self:
        columns = [[cells[row] for row in rows] for cells in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{'line' if self.delimiter else 'row'} {self.lines[row]}"

    def could_hold(self, row: Sequence[str], columns: Sequence[int]) -> bool:
        """Whether in each of these columns the row has a number, NA, or a word that the column has too."""
        cells = {n: row[n].strip() if n < len(row) else "" for n in columns}
        return all(c and (is_number(c) or is_missing(c) or c in self.columns[n]) for n, c in cells.items())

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

    def error(self, row: int, column: int, cause: str) -> ParameterError:
        return ParameterError(f"{self.name}, {self.place(row)}, column {shown(self.header[column])}: {cause}")

    def misfit(self, row: int, count: int, cause: str) -> ParameterError:
        if (width := len(self.header)) == 1 and self.delimiter in (",", " "):
            cause = f"say --delimiter none if each line is one number; otherwise {cause}"
        return ParameterError(f"{self.name}, {self.place(row)} has {count} cells, not {width}: {cause}")

    def numbers(self, column: int) -> list[Decimal | None]:
        """Exactly as written, or `None` where a cell is missing."""
        return [Decimal(each) if each else None for each in self.numerals(column)]

    def numerals(self, column: int) -> list[str]:
        """The numbers as Python spells them, with "" where a cell is missing. All may bear one sign, such as $."""
        present = (cell for cell in self.columns[column] if not is_missing(cell))
        sign = next((each for each in next(present, "") if each in UNITS), "")
        if not sign or not all(sign in cell for cell in present):
            return self._plain(column)
        columns = list(self.columns)
        columns[column] = [re.sub(rf"^(-?)[{sign}]\s?|\s?[{sign}]$", r"\1", cell) for cell in columns[column]]
        bare = replace(self, columns=columns)._plain(column)
        return [each and str(Decimal(each) / 100) for each in bare] if sign == "%" else bare

    def _plain(self, column: int) -> list[str]:
        decimal = self._decimal_mark(column)
        is_plain = PLAIN[decimal].fullmatch
        return [
            cell.replace(",", ".") if is_plain(cell) else self._numeral(row, column, decimal)
            for row, cell in enumerate(self.columns[column])
        ]

    def _numeral(self, row: int, column: int, decimal: str) -> str:
        if is_missing(cell := self.columns[column][row]):
            return ""
        if (number := read_number(cell, decimal)) is None:
            remedy = (
                f" with the decimal mark {decimal!r}; see --decimal" if readings(cell) else "; correct it"
            )
            raise self.error(row, column, f"{shown(cell)} is not a number{remedy}")
        return str(number)

    def _decimal_mark(self, column: int) -> str:
        if self.mark is not None:
            return "." if self.mark == "point" else ","
        sure, unsure = marks_in(cells := self.columns[column])
        if len(sure) > 1:
            cause = f"it has a decimal comma, but {self.place(sure['.'])} has a point; use one mark"
            raise self.error(
                sure[","], column, cause + ("" if self.delimiter else ", or say --decimal comma")
            )
        decimal = next(iter(sure), "," if self.delimiter == ";" else ".")
        # Among decimal points, 1,234 may be a slip of the hand as well as a thousand.
        doubtful = unsure.get(OTHER_MARK[decimal])
        if doubtful is None and unsure and not sure and self._may_group_thousands(column, decimal):
            doubtful = unsure[decimal]
        if doubtful is not None:
            cause = "may be thousands or a fraction; say --decimal point or --decimal comma"
            raise self.error(doubtful, column, f"{shown(cells[doubtful])} {cause}")
        return decimal

    def _may_group_thousands(self, column: int, mark: str) -> bool:
        """For a column in which the file's usual decimal mark is always followed by just three digits."""
        marked = [cell for cell in self.columns[column] if mark in cell]
        plain = [abs(each) for cell in self.columns[column] if mark not in cell for each in readings(cell)]
        plain = [each for each in plain if each and each.is_finite()]
        if not (plain or self.needs_scale):
            return False
        if self.delimiter == ",":
            # Points that group thousands are rare here. They show as 1.200 beside 3, or as 1.234 beside 850.
            largest = max(Decimal(9), *(abs(read_number(cell, mark) or Decimal(0)) for cell in marked))
            if not plain or (max(plain) <= largest and not any(cell.endswith("0") for cell in marked)):
                return False
        others = ([cell for cell in cells if not is_missing(cell)] for cells in self.columns)
        return not any(marks_in(cells)[0].keys() == {mark} and all(map(readings, cells)) for cells in others)


def is_number(cell: str) -> bool:
    return bool(readings(cell.strip(f"{UNITS}- ")))


def shown(cell: str, most: int = 40) -> str:
    return repr(cell if len(cell) <= most else f"{cell[:most]}…")


def note(message: str) -> None:
    print("rocsym:", message, file=sys.stderr)


def folded(title: str) -> str:
    """Without what programs change in a title: its case, its spaces, and the # of NumPy's `savetxt`."""
    return re.sub(r"[\s._-]+", "_", title.strip().lstrip("# ")).casefold()
