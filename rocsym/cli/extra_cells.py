"""Rows that have one cell more than the header.

R's `write.table` gives its row names no title. But the same shape comes from a last column without a title, and
from a comma that splits a number, as in 1,9 or 1,200. Each reading is tried on the columns that are needed.
"""

from collections.abc import Callable, Iterator, Sequence

from rocsym.cli.numerals import readings

Cells = Sequence[Sequence[str]]


def rival_reading(
    header: Sequence[str],
    rows: Cells,
    chosen: Cells,
    delimiter: str,
    needed: Callable[[Cells], object],
) -> str | None:
    """In words, another reading of the rows that makes sense, and gives other data than the chosen one.

    `needed` picks the data out of rows that match the header, and gives `None` if they make no sense.
    """
    for words, cells in _rivals(header, rows, delimiter):
        if (data := needed(cells)) is not None and data != needed(chosen):
            return words
    return None


def _rivals(header: Sequence[str], rows: Cells, delimiter: str) -> Iterator[tuple[str, Cells]]:
    long = [row for row in rows if len(row) > len(header)]
    if all(row[-1] == "" for row in long):
        # A split cell would have pushed an empty last column out, so the other rows must have one too.
        if any(row[-1] for row in rows):
            return
    else:
        yield "the last column may lack its title", [row[:-1] for row in rows]
    for n in reversed(range(len(header))) if delimiter == "," else ():
        if all(row[n] and row[n + 1] and readings(f"{row[n]},{row[n + 1]}") for row in long):
            yield (
                f"{long[0][n]},{long[0][n + 1]} may be one number, which its comma splits",
                [
                    [*row[:n], f"{row[n]},{row[n + 1]}", *row[n + 2 :]] if len(row) > len(header) else row
                    for row in rows
                ],
            )


def is_quoted_as_by_r(lines: Sequence[str], cells: Cells, delimiter: str) -> bool:
    """R quotes every title and every row name, and no number. Each line is the first of its row."""

    def is_all_quoted(line: str, row: Sequence[str]) -> bool:
        return line.strip() == delimiter.join(f'"{cell}"' for cell in row)

    return (
        is_all_quoted(lines[0], cells[0])
        and all(line.startswith('"') for line in lines)
        and not all(map(is_all_quoted, lines, cells))
    )
