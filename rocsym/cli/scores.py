"""From a table of subjects, of counts or of incomes to exact columns of labels, scores and weights."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from math import inf
from typing import NamedTuple

from rocsym.cli.data_options import TableOptions
from rocsym.cli.layout import read_table
from rocsym.cli.numerals import is_missing, read_number, readings
from rocsym.cli.summaries import column_of_counts, row_of_totals
from rocsym.cli.table import UNITS, Table, is_number, note, shown
from rocsym.errors import ParameterError

_LABELS = ("label", "labels", "y", "y_true", "class", "outcome", "target", "truth", "status")
_SCORES = ("score", "scores", "y_score", "marker", "prediction", "probability", "prob")
_COUNTS = ("weight", "controls", "cases")
# The other measures are the same if all scores are multiplied by one number.
_NEED_SCALE = ("best_threshold", "sensitivity", "specificity", "auc_variance")

Numbers = Sequence[float | Decimal]


class Subjects(NamedTuple):
    """Columns of one length. A case has the label 1, and incomes have no labels."""

    labels: list[int]
    markers: list[Numbers]
    weights: Numbers | None


def read_subjects(options: TableOptions, lorenz: bool, measures: Iterable[str]) -> Subjects:
    """The columns that the options name, for a ROC curve or a Lorenz curve and these further measures."""
    roles, names = zip(*_wanted(options, lorenz), strict=True)
    table = _table(options, roles, names)
    columns = [_column(table, *each) for each in zip(roles, names, strict=True)]
    if len(set(columns)) < len(columns):
        raise ParameterError(f"{' and '.join(f'--{role}' for role in roles)} must name different columns")
    needs_scale = options.cuts or any(each.lower().startswith(_NEED_SCALE) for each in measures)
    table = replace(table, needs_scale=bool(needs_scale))
    cells = [_cells(table, *each) for each in zip(roles, columns, strict=True)]
    _refuse_summaries(table, columns, cells, roles[0] == "label", options)
    if roles == ("controls", "cases") and (n := table.find(*_SCORES)) is not None and n not in columns:
        order = [min(own) for cell in table.columns[n] if (own := readings(cell.strip(f"{UNITS} ")))]
        if order != sorted(set(order)):
            raise table.error(0, n, "the rows do not rise in it; name it with --score, or rename it")
    if missing := {row: own.index("") for row, own in enumerate(zip(*cells, strict=True)) if "" in own}:
        first, count = min(missing), f"{len(missing):,} of {len(table):,} rows"
        if not options.drop_missing or len(missing) == len(table):
            column, role = columns[missing[first]], roles[missing[first]]
            raise table.error(first, column, _why_missing(role, table.columns[column], count))
        note(f"{table.name}: left out {count} for a missing cell, the first at {table.place(first)}")
        kept = [row for row in range(len(table)) if row not in missing]
        table, cells = table.only(kept), [[each[row] for row in kept] for each in cells]
    markers = [_exactly(own) for role, own in zip(roles, cells, strict=True) if role == "score"]
    counts = [_weights(table, columns[n], cells[n]) for n, role in enumerate(roles) if role in _COUNTS]
    if options.controls is not None:
        scores = markers[0] if markers else range(1, len(table) + 1)
        return Subjects([0] * len(table) + [1] * len(table), [[*scores, *scores]], [*counts[0], *counts[1]])
    labels = [] if lorenz else _cases(table, columns[0], cells[0], options.positive)
    return Subjects(labels, markers, counts[0] if counts else None)


def _wanted(options: TableOptions, lorenz: bool) -> list[tuple[str, Sequence[str]]]:
    """Each column in use: its option, and the titles that it may have."""
    scores: list[tuple[str, Sequence[str]]] = [("score", [name]) for name in options.score or ()]
    if lorenz:
        options.refuse("does not go with --lorenz", "label", "positive", "controls", "cases", "cuts", "bins")
    if options.controls is not None and options.cases is not None:
        options.refuse("does not go with a table of counts", "label", "positive", "weight", "unweighted")
        if not scores:
            options.refuse("needs scores to cut; name their column with --score", "cuts")
        return [("controls", [options.controls]), ("cases", [options.cases]), *scores]
    options.refuse("is for a table of counts, which needs both --controls and --cases", "controls", "cases")
    if options.weight is not None:
        options.refuse("does not go with --weight", "unweighted")
    return [
        *([] if lorenz else [("label", _LABELS if options.label is None else [options.label])]),
        *(scores or [("score", ("income", "incomes", *_SCORES) if lorenz else _SCORES)]),
        *([] if options.weight is None else [("weight", [options.weight])]),
    ]


def _table(options: TableOptions, roles: Sequence[str], names: Sequence[Sequence[str]]) -> Table:
    end = -1 if options.last_row == "totals" else None

    def needed(table: Table) -> list[list[str]] | None:
        cells = [table.columns[_column(table, *each)][:end] for each in zip(roles, names, strict=True)]
        return cells if all(map(_makes_sense, roles, cells)) else None

    named = " and ".join(f"{shown(own[0])} (--{role})" for role, own in zip(roles, names, strict=True))
    advice = "name the columns by their titles, even 0 and 1, or say --no-header if the first row is data"
    table = read_table(options, names, f"{named}; {advice}", needed)
    if end and len(table) == 1:
        raise ParameterError(f"{table.name} has no rows above its totals")
    return table.only(range(len(table) - 1)) if end else table


def _column(table: Table, option: str, names: Sequence[str]) -> int:
    found = [column for name in names if (column := table.find(name)) is not None]
    if len(found) == 1 or (found and table.find(names[0]) is not None):
        return found[0]
    titles = ", ".join(shown(table.header[column]) for column in found or range(min(len(table.header), 10)))
    problem = (
        f"has several columns that could be the {option}" if found else f"has no column {shown(names[0])}"
    )
    raise ParameterError(f"{table.name} {problem}; choose one of {titles} with --{option}")


def _makes_sense(role: str, cells: list[str]) -> bool:
    """Two classes, or numbers. A missing cell says nothing either way."""
    if role == "label":
        return len(set(_classes(cells)) - {""}) == 2
    present = {cell for cell in set(cells) if not is_missing(cell) and cell.lower() != "nan"}
    return bool(present) and all(map(readings, present))


def _cells(table: Table, role: str, column: int) -> list[str]:
    """Each in one spelling, or "" if it is missing."""
    if role == "label":
        return _classes(table.columns[column])
    cells = table.columns[column]
    if role == "score" and not any(is_number(each) or is_missing(each) for each in cells):
        remedy = "number them, or count them in rising rows for --controls and --cases, without --score"
        raise table.error(0, column, f"{shown(cells[0])} is not a number, and words have no order; {remedy}")
    # The standard error depends on the size of the counts.
    numerals = replace(table, needs_scale=table.needs_scale or role in _COUNTS).numerals(column)
    return ["" if each == "NaN" else each for each in numerals]


def _refuse_summaries(
    table: Table, columns: list[int], cells: list[list[str]], has_labels: bool, options: TableOptions
) -> None:
    labels, first = (columns[0], 1) if has_labels else (None, 0)
    if options.last_row != "data" and (row := row_of_totals(table, labels, cells[first])) is not None:
        is_last = options.last_row is None and row == len(table) - 1
        remedy = "say --last-row totals to leave that row out" if is_last else "remove the rows of summaries"
        cause = f"is the sum or mean of other rows; {remedy}, or say --last-row data if all rows are data"
        raise table.error(row, columns[first], f"{shown(cells[first][row])} {cause}")
    is_settled = options.weight or options.unweighted or options.controls
    if not is_settled and (counts := column_of_counts(table, columns)) is not None:
        title = shown(table.header[counts])
        raise ParameterError(
            f"{table.name} has a column {title} that looks like counts or weights; "
            f"say --weight {title} to use it, or --unweighted to count each row once"
        )


def _why_missing(role: str, cells: list[str], count: str) -> str:
    """An empty cell may stand for something, and then its row must not be dropped."""
    cause = f"the {'label' if role == 'label' else 'number'} is missing"
    if not any(cells):
        return (
            "no row has a value here; if they are formulas, save the file from a spreadsheet to compute them"
        )
    if role == "label" and 2 * cells.count("") >= len(cells):
        return f"{cause} in {count}; write it on every row, not once for each group"
    fill = "write 0 if there are none" if role in ("controls", "cases") else "fill it in"
    return f"{cause}; {fill}, or say --drop-missing to leave out {count}"


def _exactly(numerals: list[str]) -> Numbers:
    """Floats, if the column is one of doubles as Python, NumPy or C writes them. They are sorted much faster."""
    floats = list(map(float, numerals))
    for form in ("%r", "%.18e", "%.17g"):
        pairs = zip(numerals, (form % each for each in floats), strict=True)
        if all(text == own or Decimal(text) == Decimal(own) for text, own in pairs):
            return floats
    return list(map(Decimal, numerals))


def _weights(table: Table, column: int, numerals: list[str]) -> Numbers:
    for row, each in enumerate(weights := _exactly(numerals)):
        if not 0 <= each < inf:
            raise table.error(row, column, "a count or a weight must be finite, and zero or positive")
    return weights


def _class_of(label: str) -> str:
    """One spelling for 1, +1 and 1.00, and for Yes and yes; "" if the label is missing."""
    if (number := read_number(label.replace(",", "."), ".")) is not None:
        return "" if number.is_nan() else str(number.normalize() + 0)
    return "" if is_missing(label) and label.casefold() != "none" else label.casefold()


def _classes(labels: list[str]) -> list[str]:
    spelled = {label: _class_of(label) for label in set(labels)}
    if len(set(spelled.values()) - {"", "none"}) > 1:  # else None is a class, as beside Severe
        spelled = {label: "" if each == "none" else each for label, each in spelled.items()}
    return [spelled[label] for label in labels]


def _cases(table: Table, column: int, classes: list[str], positive: str | None) -> list[int]:
    seen: dict[str, str] = {}
    for each in dict.fromkeys(classes):
        label = shown(table.columns[column][row := classes.index(each)])
        if len(seen) == 2:
            cause = f"{label} is a third label after {' and '.join(seen.values())}"
            raise table.error(row, column, f"{cause}; keep two classes, or name another column with --label")
        seen[each] = f"{label} ({table.place(row)})"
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
        case = _class_of(positive.strip())
    if case not in seen:
        raise ParameterError(f"the labels in {table.name} are {both}; say which marks a case with --positive")
    return [int(each == case) for each in classes]
