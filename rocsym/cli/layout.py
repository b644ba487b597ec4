"""The one reader of tables. It finds the header, the delimiter and the rows, however the file was saved."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from statistics import mode
from typing import NamedTuple

from rocsym.cli.contents import WORKBOOK_SIGNATURES, from_json, read_bytes, sheets_of, text_of
from rocsym.cli.data_options import TableOptions
from rocsym.cli.extra_cells import has_row_names, refuse_split_numbers
from rocsym.cli.numerals import readings
from rocsym.cli.table import Table, folded, is_number, note, shown
from rocsym.errors import ParameterError

_MOST_TITLE_LINES = 50
_DELIMITERS = "\t;|, "  # the first is the least likely to stand within a cell
_CHOICES = {"comma": ",", "space": " ", "none": "\t", None: _DELIMITERS}  # by --delimiter
_BLANK = f'{_DELIMITERS}"\n'

Wanted = Sequence[Sequence[str]]


class _Header(NamedTuple):
    """It takes the lines from `start` up to `end`, counted from 0. The delimiter is that of the rows."""

    titles: list[str]
    start: int
    end: int
    delimiter: str

    @property
    def is_single(self) -> bool:
        return sum(map(bool, self.titles)) == 1


def read_table(options: TableOptions, wanted: Wanted, hint: str, needed: Callable[[Table], object]) -> Table:
    """The table whose header has one name out of each group in `wanted`. The path "-" is standard input.

    Where the rows can be read in several ways, `needed` gives the cells that would be used from each, or
    `None` if they make no sense.
    """
    options = replace(options, no_header=options.no_header or options.first_row == "data")
    name = "the input" if options.data == "-" else str(options.data)
    data = read_bytes(str(options.data), name)
    if data.startswith(WORKBOOK_SIGNATURES):
        options.refuse("is not for a workbook", "delimiter")
        sheets = sheets_of(data, name, options)
    else:
        options.refuse(f"is for a workbook, which {name} is not", "sheet")
        text = text_of(data, name)
        if text.lstrip().startswith(("{", "[{", "[\n", "[\r")) or name.lower().endswith(".json"):
            return from_json(text, name, options.decimal)
        sheets = {"": io.StringIO(text, newline=None).readlines()}
    found = {sheet: each for sheet, lines in sheets.items() if (each := _header(lines, wanted, options))}
    if not found:
        first = next((line.strip() for lines in sheets.values() for line in lines if line.strip()), "")
        begins = f"it begins {shown(first, 100)}" if first else "it is empty"
        raise ParameterError(f"{name} has no header with {hint}; {begins}")
    if len(found) > 1:
        raise ParameterError(f"{name} has such a table on each of {list(found)}; choose one with --sheet")
    [(sheet, header)] = found.items()
    name, lines = f"{name}, sheet {shown(sheet)}" if sheet else name, sheets[sheet]
    records = dict(_records(lines, header.end, header.delimiter, name))
    if not records:
        raise ParameterError(f"{name} has a header but no rows")
    if header.delimiter == " " and len(set(map(len, records.values()))) > 1:
        # R's `write.table` may leave a missing cell empty, between two spaces.
        exact = {number: tuple(*csv.reader([lines[number - 1]], delimiter=" ")) for number in records}
        records = {**exact} if len(set(map(len, exact.values()))) == 1 else records
    # In a single column, a blank line is a missing cell.
    numbers = list(range(header.end + 1, max(records) + 1) if header.is_single else records)
    rows = [records.get(number, ()) for number in numbers]
    table = Table(name, header.titles, [], numbers, "" if sheet else header.delimiter, options.decimal)
    if not (sheet or options.no_header) and has_row_names(table, rows, lines, header.start, needed):
        table = replace(table, header=["", *table.header])
    while not sheet and not table.header[-1]:
        table.header.pop()
    used, place = [table.find(*group) or 0 for group in wanted], f"{name}, {'row' if sheet else 'line'}"
    if options.no_header and not (sheet or options.delimiter):
        refuse_split_numbers(table, rows, max(used))
    table = _filled(table, rows, last_wanted=max(used))
    for number, line in enumerate(lines[: header.start], 1):
        if line[:1] != "#" and table.could_hold(next(_sample([line], header.delimiter), ()), used):
            raise ParameterError(f"{place} {number} has data above the header; move it, or say --no-header")
        if line.strip(_BLANK):
            note(f"{place} {number}: passed over {shown(line.strip())}, above the table")
    if not options.first_row and _is_top_in_doubt(table, [table.header[n] for n in used], options.no_header):
        raise ParameterError(f"{place} {header.start + 1} may be titles or data; say which with --first-row")
    return table


def _is_top_in_doubt(table: Table, names: list[str], no_header: bool) -> bool:
    """Titles may be numbers. Those of pandas are 0, 1, …, and show if the rows below have nothing near them."""
    row = [cells[0] for cells in table.columns] if no_header else table.header
    titled = [(title, cells[no_header:]) for title, cells in zip(row, table.columns, strict=True) if title]
    is_unlike = any(
        {str(n - 1), title, str(n + 1)}.isdisjoint(cells)
        and (len(cells) > 9 or not any(map(str.isdigit, cells)))
        for n, (title, cells) in enumerate(titled)
    )
    is_pandas = all(title == str(n) for n, (title, _) in enumerate(titled)) and (is_unlike or "0" in names)
    # The places that the same options would choose with --no-header.
    places = [max(int(each) - 1, 0) if each.isdecimal() else len(row) for each in names]
    return is_pandas if no_header else not is_pandas and table.could_hold(row, places)


def _filled(table: Table, rows: list[Sequence[str]], last_wanted: int) -> Table:
    width = len(table.header)
    for n, cells in enumerate(rows):
        if len(cells) <= last_wanted:  # however it is aligned, it lacks a cell that is in use
            rows[n] = (*cells, *[""] * width)
        elif len(cells) < width:
            raise table.misfit(n, len(cells), "write NA for a cell that is missing")
        elif len(cells) > width and "".join(cells[width:]).strip():
            cause = f"every column needs a title, and a {table.delimiter!r} within a cell needs quotes"
            raise table.misfit(n, len(cells), cause)
    return table.with_rows(rows)


def _header(lines: list[str], wanted: Wanted, options: TableOptions) -> _Header | None:
    """The likeliest. One word, or words between spaces, may be a title above the header."""
    lines, found = lines[: 2 * _MOST_TITLE_LINES], []
    if options.no_header:
        start = next((n for n, line in enumerate(lines) if line.strip(_BLANK) and line[:2] != "# "), 0)
        delimiter = _delimiter(lines[start:], len(wanted), options)
        titles = [str(n + 1) for n in range(mode([*map(len, _sample(lines[start:], delimiter))] or [0]))]
        return _Header(titles, start, start + (options.first_row == "titles"), delimiter) if titles else None
    for start, delimiter in product(range(min(len(lines), _MOST_TITLE_LINES)), _CHOICES[options.delimiter]):
        cells = next(_sample(lines[start:], delimiter), ()) if lines[start].strip(_BLANK) else ()
        if not all(set(map(folded, cells)) & set(map(folded, group)) for group in wanted):
            continue
        end = start + 1 + sum(cell.count("\n") for cell in cells)
        titles = [cell.strip() for cell in (cells[1:] if (delimiter, cells[0]) == (" ", "#") else cells)]
        # One title shows no delimiter, and NumPy's `savetxt` takes its header as free text.
        if len(titles) == 1 or lines[start].startswith("# "):
            delimiter = _delimiter(lines[end:], len(titles), options)
        row = next(_sample(lines[end:], delimiter), ())
        fits = abs(len(row) - len(titles)) <= 1 or is_number(" ".join(row))
        if delimiter != " " or (fits and any(map(readings, row))):
            found.append(_Header(titles, start, end, delimiter))
    return min(found, key=lambda each: (each.is_single, each.delimiter == " "), default=None)


def _delimiter(lines: list[str], least_columns: int, options: TableOptions) -> str:
    """The one that splits the most rows. A single column is split by none, and gets the tab."""
    rows = [line.strip() for line in lines if line.strip()]
    if options.delimiter or (least_columns == 1 and " 0" in "".join(rows) and all(map(is_number, rows))):
        return _CHOICES[options.delimiter or "none"]  # no column holds the 000 of 25 000
    has_bare_commas = options.decimal == "comma" and not any('"' in line for line in lines)
    choices = _DELIMITERS.replace(",", "") if has_bare_commas else _DELIMITERS
    splits = {each: [len(row) > 1 for row in _sample(lines, each)] for each in choices}
    best = max(splits, key=lambda each: sum(splits[each]))
    return best if least_columns > 1 or all(splits[best]) else "\t"


def _records(
    lines: list[str], skipped: int, delimiter: str, name: str
) -> Iterator[tuple[int, Sequence[str]]]:
    """The rows that are not blank, each with the line on which it begins."""
    rest = islice(lines, skipped, None)
    trimmed = (line.rstrip(" \n") + "\n" for line in rest) if delimiter == " " else rest
    reader, start = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True), skipped + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield start, tuple(cells)  # which, unlike a list, costs the garbage collector nothing
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ParameterError(f"{name}, line {start}: {error}; look for a stray quotation mark") from None


def _sample(lines: list[str], delimiter: str) -> Iterator[Sequence[str]]:
    """The rows up to the first that this delimiter cannot split."""
    with suppress(ParameterError):
        yield from (cells for _, cells in _records(lines, 0, delimiter, ""))
