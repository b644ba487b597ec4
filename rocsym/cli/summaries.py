"""Signs that a table has more than one row for each subject, or fewer: a row of totals, or a column of counts."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise

from rocsym.cli.numerals import OTHER_MARK, is_missing, read_number, readings
from rocsym.cli.table import Row, Table, folded

_UNITS = "(obs|observation|row|record|value|id|subject|patient|participant|person|people|case|sample|total)s?"
_WEIGHTS = re.compile(
    r"((sample|sampling|case|survey|obs|row|freq|f|p)_?)?(weights?|wts?|wgt)|w|count_of_.+"
    rf"|({_UNITS}_?|sum_of_)?(freqs?|frequency|frequencies|counts?|cnt)(_?{_UNITS}|_star)?"
)
_WHOLE_COUNTS = re.compile(rf"n+|num|number|tally|size|(n|no|nr|num|number)_?(of_)?{_UNITS}|{_UNITS}_n")
_COUNTS_OF_SOMETHING = re.compile(r"(n|num|number|count)_.+|.+_(count|cnt|freq)s?")
_BEYOND_CHANCE = 10  # so many counts do not rise throughout, nor are they 1, 2, 3, ... in some order
_MOST_SUMMARIES = 4  # rows such as Total and Mean, at one end of a table


def row_of_totals(table: Table, labels: int, scores: Sequence[Decimal | None]) -> Row | None:
    """A row at either end whose numbers are the sums of the data. `labels` is the column of labels."""
    floats = [float(each) if each and not each.is_nan() else 0.0 for each in scores]
    for count in range(1, min(_MOST_SUMMARIES, len(scores) - 2) + 1):
        for data, ends in ((slice(-count), range(-count, 0)), (slice(count, None), range(count))):
            total, rows = sum(floats[data]), table.rows[data]
            for end in ends:
                if (
                    abs(total - floats[end]) <= len(scores) / 20 + 1e-12 * abs(total)
                    and (score := scores[end]) is not None
                    and _is_sum(scores[data], score, is_titled=True)
                ):
                    is_titled, sums, others = _evidence(rows, table.rows[end], labels)
                    # With no title, the score alone proves nothing: 1, 2, 3 are ordinary scores.
                    is_last, terms = (count, end) == (1, -1), sum(map(bool, floats[data]))
                    is_plain = sums > 1 and not others and terms > (1 if is_last else 2)
                    is_named = is_titled is None and is_last and (sums > 1 or not others)
                    if is_titled or (
                        (is_plain or is_named) and _is_sum(scores[data], score, is_titled=False)
                    ):
                        return table.rows[end]
    return None


def _evidence(data: Sequence[Row], row: Row, labels: int) -> tuple[bool | None, int, int]:
    """Whether the row has a title (None for what may be a name), and how many of its numbers are sums, and not."""
    sums = others = 0
    is_titled: bool | None = False
    for column, cell in enumerate(row.cells):
        cells = [each.cells[column] for each in data if column < len(each.cells)]
        if readings(cell):
            columns = ([read_number(each, mark) for each in (*cells, cell)] for mark in OTHER_MARK)
            if any(total is not None and _is_sum(terms, total, is_titled=True) for *terms, total in columns):
                sums += any(map(any, map(readings, cells)))
            else:  # an id may be a title, as 999 is, or may count on
                counts_on = readings(cell) == {each + 1 for each in readings(cells[-1])}
                others += column == labels or not (column == 0 or counts_on)
        elif cell not in cells:
            is_word_among_numbers = not is_missing(cell) and all(map(readings, cells))
            is_titled = is_titled or is_word_among_numbers or "total" in cell.casefold() or None
    return is_titled, sums, others


def _is_sum(terms: Sequence[Decimal | None], total: Decimal, is_titled: bool) -> bool:
    """Fractions may have been rounded after they were added. With no title to go by, 1% is the most allowed."""
    numbers = [each for each in terms if each is not None and not each.is_nan()]
    gap, size = abs(sum(map(float, numbers)) - float(total)), abs(float(total))
    if not numbers or not gap < float("inf") or gap > (len(terms) + 1) / 20 + 1e-12 * size:
        return False
    exponents = (int(each.as_tuple().exponent) for each in (*numbers, total))
    rounding = sum(10.0**each / 2 for each in exponents if each < 0)
    return gap <= 1e-12 * size + (rounding if is_titled else min(rounding, size / 100))


def column_of_counts(table: Table, used: Collection[int]) -> int | None:
    """A column whose title and values both suggest weights, and which would change a result."""
    for column, written in enumerate(table.header):
        title = folded(re.sub(r"\(.*\)|\W", " ", written)).strip("_") or written.replace("#", "n")
        is_tally = _COUNTS_OF_SOMETHING.fullmatch(title) and _is_grouped(table, used)
        if column in used or not (_WEIGHTS.fullmatch(title) or _WHOLE_COUNTS.fullmatch(title) or is_tally):
            continue
        cells = [row.cells[column] for row in table.rows if not is_missing(row.cells[column])]
        known = {cell: readings(cell) for cell in set(cells)}
        # Of 1,200 the greater reading is the whole one.
        values = [max(known[cell]) for cell in cells if known[cell]]
        if 2 * len(values) <= len(cells) or min(values) < 0:
            continue
        if len(known) == 1 and len(cells) == len(table.rows) and (values[0] == 1 or not table.needs_scale):
            continue
        if _WEIGHTS.fullmatch(title) or (
            all(each == each.to_integral_value() for each in values) and not _are_row_numbers(values)
        ):
            return column
    return None


def _is_grouped(table: Table, used: Collection[int]) -> bool:
    """Whether labels and scores both repeat, but never together, as after grouping by them."""
    columns = [table.cells(column) for column in used]
    return max(len(set(each)) for each in columns) < len(table.rows) == len(set(zip(*columns, strict=True)))


def _are_row_numbers(values: list[Decimal]) -> bool:
    is_long = len(values) >= _BEYOND_CHANCE
    order = sorted(values) if is_long else values
    runs = all(b - a == 1 for a, b in pairwise(order)) and not 1 < order[0] < 100
    return runs or (is_long and all(a < b for a, b in pairwise(values)))
