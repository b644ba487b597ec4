"""Rows that have one cell more than the header, or than a header would.

R's `write.table` gives its row names no title. But the same shape comes from a last column without a title, and
from a comma that splits a number, as in 1,9 or 1,200. Each reading is tried on the columns that are needed.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from rocsym.cli.numerals import readings
from rocsym.cli.table import Table, is_number

Cells = Sequence[Sequence[str]]


def has_row_names(
    table: Table, rows: Cells, lines: list[str], top: int, needed: Callable[[Table], object]
) -> bool:
    """Whether each row begins with a name that has no title. An extra cell that has two readings is refused.

    The header begins at `lines[top]`. `needed` picks the data out of a table, or `None` if they make no sense.
    """
    width = len(table.header)
    if not {width + 1} <= set(map(len, rows)) <= {width, width + 1}:
        return False
    rows = [[cell.strip() for cell in row] for row in rows]
    long = [n for n, row in enumerate(rows) if len(row) > width]
    if has_names := any(rows[n][-1] for n in long):
        if len({rows[n][0] for n in long}) < len(rows):
            return False
        starts = [lines[top], *(lines[number - 1] for number in table.lines)]
        if _is_quoted_as_by_r(starts, [table.header, *rows], table.delimiter):
            return True
    chosen = table.with_rows([row[1:] for row in rows] if has_names else rows)
    for rival, cells in _rivals(table.header, rows, table.delimiter):
        if (data := needed(table.with_rows(cells))) is not None and data != needed(chosen):
            first, remedy = (
                ("the first cell may be a row name", 'give every column a title, such as "row" for row names')
                if has_names
                else ("the last may be a stray delimiter", "remove those")
            )
            cause = f"{first}, or {rival}; {remedy}, and put quotes around a number that holds a {table.delimiter!r}"
            raise table.misfit(long[0], width + 1, cause)
    return has_names


def refuse_split_numbers(table: Table, rows: Cells, column: int) -> None:
    """With no header, 1 200 or 1,5 may be one number: if it is the whole row, or if some second part is as 050."""
    rests = {n: table.delimiter.join(row[column:]) for n, row in enumerate(rows) if any(row[column + 1 :])}
    is_suspect = column == 0 or any(re.match(r"0\d", rows[n][column + 1]) for n in rests)
    if rests and is_suspect and all(map(is_number, rests.values())):
        remedy = f"{'quote it' if column else 'say --delimiter none'}; if not, say --delimiter comma or space"
        raise table.error(min(rests), column, f"if {rests[min(rests)]} is one number, {remedy}")


def _rivals(header: Sequence[str], rows: Cells, delimiter: str) -> Iterator[tuple[str, Cells]]:
    long = [row for row in rows if len(row) > len(header)]
    if all(row[-1] == "" for row in long):
        # A split cell would have pushed an empty last column out, so the other rows must have one too.
        if any(row[-1] for row in rows):
            return
    else:
        yield "the last column may lack its title", [row[:-1] for row in rows]
    for n in reversed(range(len(header))) if delimiter in ", " else ():
        if all(row[n] and row[n + 1] and readings(delimiter.join(row[n : n + 2])) for row in long):
            joined = ([*row[:n], delimiter.join(row[n : n + 2]), *row[n + 2 :]] for row in long)
            mended = [next(joined) if len(row) > len(header) else row for row in rows]
            yield f"{delimiter.join(long[0][n : n + 2])} may be one number", mended


def _is_quoted_as_by_r(lines: Sequence[str], cells: Cells, delimiter: str) -> bool:
    """R quotes every title and every row name, and no number. Each line is the first of its row."""

    def is_all_quoted(line: str, row: Sequence[str]) -> bool:
        return line.strip() == delimiter.join(f'"{cell}"' for cell in row)

    return (
        is_all_quoted(lines[0], cells[0])
        and all(line.startswith('"') for line in lines)
        and not all(map(is_all_quoted, lines, cells))
    )
