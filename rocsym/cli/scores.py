"""From a table of labels and scores to the exact sample curve."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from rocsym.cli.numerals import is_missing, readings
from rocsym.cli.summaries import column_of_counts, row_of_totals
from rocsym.cli.table import Mark, Table, read_table, shown
from rocsym.errors import ParameterError

if TYPE_CHECKING:
    from rocsym.curve import Curve

_LABELS = ("label", "labels", "y", "y_true", "class", "outcome", "target", "truth", "status")
_SCORES = ("score", "scores", "y_score", "marker", "prediction", "probability", "prob")
_SAME_LABELS = {"1.0": "1", "1,0": "1", "+1": "1", "0.0": "0", "0,0": "0", "-1.0": "-1", "-1,0": "-1"}


class LastRow(StrEnum):
    DATA = "data"
    TOTALS = "totals"


class TableOptions(NamedTuple):
    """What the user has said of a table, by the names of the options."""

    label: str | None
    score: str | None
    weight: str | None
    unweighted: bool
    positive: str | None
    decimal: Mark | None
    last_row: LastRow | None


def read_scores(path: str, options: TableOptions, needs_scale: bool) -> "Curve":
    """The ROC curve of a file, with high scores positive. `needs_scale` is as for a `Table`."""
    label, score, weight, unweighted, positive, mark, last_row = options
    if unweighted and weight is not None:
        raise ParameterError("give --weight or --unweighted, not both")
    wanted = {
        "label": _LABELS if label is None else (label,),
        "score": _SCORES if score is None else (score,),
    }
    hint = (
        f"the columns {' and '.join(names[0] for names in wanted.values())} (--label and --score name others)"
    )
    used = wanted if weight is None else {**wanted, "weight": (weight,)}

    def columns_of(table: Table) -> list[int]:
        return [_column(table, option, names) for option, names in used.items()]

    end = -1 if last_row == LastRow.TOTALS else None

    def needed(table: Table) -> list[list[str]] | None:
        cells = [table.cells(column)[:end] for column in columns_of(table)]
        return cells if _make_sense(*cells) else None

    table = read_table(path, list(wanted.values()), hint, mark, needed)
    table = replace(table, rows=table.rows[:end], needs_scale=needs_scale)
    columns = columns_of(table)
    if len(set(columns)) < len(columns):
        raise ParameterError("--label, --score and --weight must name different columns")
    if not table.rows:
        raise ParameterError(f"{table.name} has no rows above its totals")
    written = [table.numbers(column) for column in columns[1:]]
    if last_row != LastRow.DATA and (totals := row_of_totals(table, columns[0], written[0])):
        is_last = last_row is None and totals is table.rows[-1]
        remedy = "say --last-row totals to leave that row out" if is_last else "remove the rows of summaries"
        cause = f"is the sum of other rows; {remedy}, or say --last-row data if all rows are data"
        raise table.error(totals, columns[1], f"{shown(totals.cells[columns[1]])} {cause}")
    if weight is None and not unweighted and (counts := column_of_counts(table, columns)) is not None:
        title = shown(table.header[counts])
        raise ParameterError(
            f"{table.name} has a column {title} that looks like counts or weights; "
            f"say --weight {title} to use it, or --unweighted to count each row once"
        )
    cases = _cases(table, columns[0], positive)
    scores, *weights = (_complete(table, *each) for each in zip(columns[1:], written, strict=True))
    for row, each in zip(table.rows, weights[0] if weights else (), strict=False):
        if not 0 <= each < float("inf"):
            raise table.error(row, columns[2], "a weight must be finite, and zero or positive")

    import rocsym

    return rocsym.roc_from_scores(cases, scores, weights=weights[0] if weights else None)


def _column(table: Table, option: str, names: tuple[str, ...]) -> int:
    found = [column for name in names if (column := table.find(name)) is not None]
    if len(found) == 1 or (found and table.find(names[0]) is not None):
        return found[0]
    titles = ", ".join(shown(table.header[column]) for column in found or range(min(len(table.header), 10)))
    problem = (
        f"has several columns that could be the {option}" if found else f"has no column {shown(names[0])}"
    )
    raise ParameterError(f"{table.name} {problem}; choose one of {titles} with --{option}")


def _make_sense(labels: list[str], *numbers: list[str]) -> bool:
    """Two classes, and numbers where they belong. A missing cell says nothing either way."""

    def present(cells: list[str]) -> set[str]:
        return {cell for cell in set(cells) if not is_missing(cell) and cell.lower() != "nan"}

    classes = {_plain(label) for label in present(labels)} | ({"none"} & set(map(_plain, labels)))
    return len(classes) == 2 and all(cells and all(map(readings, cells)) for cells in map(present, numbers))


def _plain(label: str) -> str:
    return _SAME_LABELS.get(label, label.casefold())


def _cases(table: Table, column: int, positive: str | None) -> list[int]:
    labels = [_plain(row.cells[column]) for row in table.rows]
    seen: dict[str, str] = {}
    for row, label in zip(table.rows, labels, strict=True):
        if label not in seen:
            if (is_missing(label) and label != "none") or label == "nan":
                raise table.error(row, column, "the label is missing; fill it in or remove the row")
            if len(seen) == 2:
                raise table.error(
                    row,
                    column,
                    f"{shown(row.cells[column])} is a third label after {' and '.join(seen.values())}",
                )
            seen[label] = f"{shown(row.cells[column])} ({row.place})"
    both = " and ".join(seen.values())
    if len(seen) < 2:
        raise ParameterError(
            f"every label in {table.name} is {both}; a ROC curve needs both controls and cases"
        )
    if positive is None:
        # Of 1 and 2, either may be the cases.
        usual = ({"0", "1"}, {"-1", "1"}, {"false", "true"})
        case = max(seen) if seen.keys() in usual else None
    else:
        case = _plain(positive.strip())
    if case not in seen:
        raise ParameterError(f"the labels in {table.name} are {both}; say which marks a case with --positive")
    return [int(label == case) for label in labels]


def _complete(table: Table, column: int, written: list[Decimal | None]) -> Sequence[Decimal | float]:
    numbers = []
    for row, number in zip(table.rows, written, strict=True):
        if number is None or number.is_nan():
            raise table.error(row, column, "the number is missing; fill it in or remove the row")
        numbers.append(number)
    # A float stands for its shortest decimal, and is sorted much faster.
    floats = list(map(float, numbers))
    return floats if all(map(Decimal.__eq__, map(Decimal, map(repr, floats)), numbers)) else numbers
