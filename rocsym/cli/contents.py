"""What a file holds: text, the records of JSON, or the sheets of a workbook."""

import io
import json
import sys
import zipfile
import zlib
from functools import partial
from pathlib import Path

from rocsym.cli.data_options import TableOptions
from rocsym.cli.table import Mark, Table
from rocsym.errors import ParameterError

LARGEST_FILE = 100_000_000  # bytes
_MOST_CELLS = 20_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls


def read_bytes(path: str, name: str) -> bytes:
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ParameterError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise ParameterError(f"{name} is larger than {LARGEST_FILE // 10**6} MB, which is the limit")
    return data


def text_of(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # A table is no prose. Judged by its looks, UTF-8 with a minus sign − would be taken for Windows-1252.
    ignore_looks: dict = {"steps": 1, "chunk_size": 1, "threshold": 10, "preemptive_behaviour": False}
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], **ignore_looks).best()
    if match is None or "\0" in str(match):
        raise ParameterError(f'{name} is not text in UTF-8, UTF-16 or Windows-1252; save it as "CSV UTF-8"')
    return str(match)


def sheets_of(data: bytes, name: str, options: TableOptions) -> dict[str, list[str]]:
    """The sheet that is chosen, or else each visible one, as lines with tabs between the cells."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    sheets, chosen = {}, options.sheet
    # A merged cell stands in each of its rows, unless it is a count. Calamine finds none in .ods.
    fills = options.controls is None and b"content.xml" not in data
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(part.file_size for part in archive.infolist()) > LARGEST_FILE:
                limit = f"{LARGEST_FILE // 10**6} MB, which is the limit"
                raise ParameterError(f"{name} would unpack to more than {limit}; save the sheet as CSV")
            if damaged := archive.testzip():  # which also holds each part to the size that it declares
                raise zipfile.BadZipFile(f"{damaged} is damaged")
        book = load_workbook(io.BytesIO(data))
        if chosen not in (None, *(titles := book.sheet_names)):
            raise ParameterError(f"{name} has no sheet {chosen!r}; choose one of {titles} with --sheet")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        for title in visible if chosen is None else [chosen]:
            sheet = book.get_sheet_by_name(title, load_merged_cells=fills)
            if (sheet.total_height + 1) * (sheet.total_width + 1) > _MOST_CELLS:
                raise CalamineError(f"sheet {title!r} spans over {_MOST_CELLS:,} cells")
            rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if fills else ():
                for row in rows[top + 1 : bottom + 1]:
                    if left < len(row) and row.count("") < len(row):
                        row[left] = rows[top][left]
            sheets[title] = ["\t".join([_cell(each, options.decimal) for each in row]) for row in rows]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise ParameterError(f"cannot read {name} as a workbook ({error}); save the sheet as CSV") from None
    return sheets


def from_json(text: str, name: str, mark: Mark | None) -> Table:
    try:
        content = json.loads(text, parse_float=partial(_numeral, mark), parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ParameterError(f"{name} is not valid JSON: {error}") from None
    records = content.get("rows") if isinstance(content, dict) else content
    if not isinstance(records, list) or not records or not all(isinstance(each, dict) for each in records):
        raise ParameterError(f'{name} must hold a list with an object for each row, by itself or as "rows"')
    header = list(dict.fromkeys(title for record in records for title in record))
    if len(header) * len(records) > LARGEST_FILE:
        raise ParameterError(f"the rows of {name} do not share their columns")
    columns = [[_cell(each.get(title), mark) for each in records] for title in header]
    return Table(name, header, columns, range(1, len(records) + 1), "", mark)


def _numeral(mark: Mark | None, number: str) -> str:
    """A number that was stored as one, spelled so that nobody takes 1.234 for thousands."""
    number += "e0" if number[-4:-3] == "." and number[-3:].isdigit() else ""
    return number.replace(".", ",") if mark == "comma" else number


def _cell(value: object, mark: Mark | None) -> str:
    if isinstance(value, float):
        return _numeral(mark, repr(value).removesuffix(".0"))
    text = "" if value is None else str(getattr(value, "value", value))  # an error has a value, such as #N/A
    return text.replace("'", "") if isinstance(value, list) else " ".join(text.split()).lstrip('"')
