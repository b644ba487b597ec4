"""From a table of labels and scores to the exact sample curve."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from rocsym.cli.table import Mark, Table, is_missing, note, read_table, shown
from rocsym.errors import ParameterError

if TYPE_CHECKING:
    from rocsym.curve import Curve

_LABELS = ("label", "labels", "y", "y_true", "class", "outcome", "target", "truth", "status")
_SCORES = ("score", "scores", "y_score", "marker", "prediction", "probability", "prob")
_SAME_LABELS = {"1.0": "1", "1,0": "1", "+1": "1", "0.0": "0", "0,0": "0", "-1.0": "-1", "-1,0": "-1"}


def read_scores(
    path: str,
    label: str | None,
    score: str | None,
    weight: str | None,
    positive: str | None,
    mark: Mark | None,
) -> "Curve":
    """The ROC curve of a file, with high scores positive."""
    wanted = {
        "label": _LABELS if label is None else (label,),
        "score": _SCORES if score is None else (score,),
    }
    hint = (
        f"the columns {' and '.join(names[0] for names in wanted.values())} (--label and --score name others)"
    )
    table = read_table(path, list(wanted.values()), hint, mark)
    columns = [_column(table, option, names) for option, names in wanted.items()]
    columns += [] if weight is None else [_column(table, "weight", (weight,))]
    if len(set(columns)) < len(columns):
        raise ParameterError("--label, --score and --weight must name different columns")
    if weight is None and table.find("weight", "weights", "count") is not None:
        note("each row counts once; to weigh the rows by a column, name it with --weight")
    cases = _cases(table, columns[0], positive)
    scores, *weights = (_numbers(table, column) for column in columns[1:])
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


def _numbers(table: Table, column: int) -> Sequence[Decimal | float]:
    numbers = []
    for row, number in zip(table.rows, table.numbers(column), strict=True):
        if number is None or number.is_nan():
            raise table.error(row, column, "the number is missing; fill it in or remove the row")
        numbers.append(number)
    # A float stands for its shortest decimal, and is sorted much faster.
    floats = list(map(float, numbers))
    return floats if all(map(Decimal.__eq__, map(Decimal, map(repr, floats)), numbers)) else numbers
