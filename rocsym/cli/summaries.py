"""Signs that a table has more than one row for each subject, or fewer: a row of totals, or a column of counts."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal

from rocsym.cli.numerals import OTHER_MARK, is_missing, read_number, readings
from rocsym.cli.table import Table, folded

_WEIGHTS = re.compile(
    r"((sample|sampling|case|survey|obs|row|freq|f|p)_?)?(weights?|wts?|wgt)|w"
    r"|(row_|value_)?(freq|freqs|frequency|frequencies|counts?|cnt)"
)
_WHOLE_COUNTS = re.compile(r"n|(n|num|number)_?(of_)?(obs|rows|subjects|patients)")
_PLAINLY_SHUFFLED = 10  # so many counts are not 1, 2, 3, ... in some order by chance


def ends_with_totals(table: Table, labels: int, scores: Sequence[Decimal | None]) -> bool:
    """Whether the numbers of the last row are the sums of those above. `labels` is the column of labels.

    A title is not needed, but with none, the score alone proves nothing: 1, 2, 3 are ordinary scores.
    """
    *above, last = scores
    if last is None or len(above) < 2 or not _is_sum(above, last, is_titled=True):
        return False
    sums = others = 0
    has_title = is_titled = False
    for column in range(len(table.header)):
        *cells, cell = table.cells(column)
        if readings(cell):
            columns = ([read_number(each, mark) for each in (*cells, cell)] for mark in OTHER_MARK)
            if any(total is not None and _is_sum(terms, total, is_titled=True) for *terms, total in columns):
                sums += any(map(any, map(readings, cells)))
            elif (
                column > 0 or column == labels or readings(cell) == {each + 1 for each in readings(cells[-1])}
            ):
                others += 1  # a first number that does not count on may be a title, as 999 is
        elif cell not in cells:
            has_title = True
            is_titled |= bool(cell) and not is_missing(cell) and all(map(readings, cells))
    if is_titled:  # a word under a column of numbers
        return True
    if not _is_sum(above, last, is_titled=False):
        return False
    if has_title:
        return sums > 1 or not others
    return sums > 1 and not others and sum(map(bool, above)) > 1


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
    for column, title in enumerate(folded(title).strip("_") for title in table.header):
        if column in used or not (_WEIGHTS.fullmatch(title) or _WHOLE_COUNTS.fullmatch(title)):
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


def _are_row_numbers(values: list[Decimal]) -> bool:
    order = sorted(values) if len(values) >= _PLAINLY_SHUFFLED else values
    return any(order == list(range(first, first + len(order))) for first in (0, 1))
