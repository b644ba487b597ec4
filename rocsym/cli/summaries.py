"""Signs that a table has more than one row for each subject, or fewer: a row of totals, or a column of counts."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise

from rocsym.cli.numerals import OTHER_MARK, is_missing, read_number, readings
from rocsym.cli.table import Table, folded

_UNITS = "(obs|observation|row|record|value|id|subject|patient|participant|person|people|case|sample|total)s?"
_WEIGHTS = re.compile(
    r"((sample|sampling|case|survey|obs|row|freq|f|p)_?)?(weights?|wts?|wgt)|w|count_of_.+"
    rf"|({_UNITS}_?|sum_of_)?(freqs?|frequency|frequencies|counts?|cnt)(_?{_UNITS}|_star)?"
)
_WHOLE_COUNTS = re.compile(rf"n+|num|number|tally|size|(n|no|nr|num|number)_?(of_)?{_UNITS}|{_UNITS}_n")
_COUNTS_OF_SOMETHING = re.compile(r"(n|num|number|count)_.+|.+_(count|cnt|freq)s?")
_TOTALS = re.compile(r"(grand |sub-?)?totals?:?|sum|all|overall|mean|median", re.IGNORECASE)
_SUMMARY = re.compile(r"(\w+ )?(sub-?)?(total|sum|summe|mean|average|avg)s?\b", re.IGNORECASE)
_LETTER = re.compile("[a-df-zA-DF-Z]")  # but the e of 1e-5
_BEYOND_CHANCE = 10  # so many counts do not rise throughout, nor are they 1, 2, 3, ... in some order
_MOST_SUMMARIES = 4  # rows such as Total and Mean, at one end of a table


def row_of_totals(table: Table, labels: int | None, numerals: Sequence[str]) -> int | None:
    """A row that holds the sums or the means of others, first of all in the column of these `numerals`."""
    rows, numbers = range(len(table)), [float(each or 0) for each in numerals]
    for count in range(1, min(_MOST_SUMMARIES, len(table) - 2) + 1):
        for data, ends in ((slice(-count), rows[-count:]), (slice(count, None), rows[:count])):
            total = sum(numbers[data])
            for end in ends:
                if not (gap := abs(total - numbers[end]) - 1e-12 * abs(total)) <= len(table) / 20:
                    continue
                is_titled = _is_titled(table, data, end)
                if not is_titled and gap > abs(numbers[end]) / 100:
                    continue
                written = [Decimal(each or 0) for each in numerals]
                if not numerals[end] or not _is_sum(written[data], written[end], bool(is_titled)):
                    continue
                # With no title, the score alone proves nothing: 1, 2, 3 are ordinary scores.
                sums, others = _sums_and_others(table, data, end, labels)
                is_last, terms = (count, end) == (1, rows[-1]), sum(map(bool, numbers[data]))
                is_plain = sums > 1 and not others and terms > (1 if is_last else 2)
                is_plain |= labels is None and is_last and not others and terms >= _BEYOND_CHANCE
                is_named = is_titled is None and is_last and (sums > 1 or not others)
                if is_titled or is_plain or is_named:
                    return end
    # The first row with a title such as "Total A" or "Mean" may be that of all rows above it.
    for cells in (worded := [cells for cells in table.columns if _LETTER.search("".join(cells))]):
        row = next((n for n, cell in enumerate(cells) if numerals[n] and _SUMMARY.match(cell)), 0)
        if len(above := [Decimal(each) for each in numerals[:row] if each]) > 1:
            own, mean = Decimal(numerals[row]), Decimal(sum(numbers[:row]) / len(above))
            if _is_sum(above, own, is_titled=True) or _is_sum([mean], own, is_titled=True):
                return row
    # The totals of a published table need not add up. Among labelled rows, their label gives them away.
    varied = (cells for cells in worded if labels is None and len(set(cells)) > 1)
    return next((row for cells in varied for row, cell in enumerate(cells) if _TOTALS.fullmatch(cell)), None)


def _is_titled(table: Table, data: slice, row: int) -> bool | None:
    """Whether the row has a title, as Total is; `None` for a word of its own that may be a name."""
    words = [(cells[row], cells[data]) for cells in table.columns if not readings(cells[row])]
    own = [(word, cells) for word, cells in words if word not in cells]
    for word, cells in own:
        if "total" in word.casefold() or (not is_missing(word) and all(map(readings, cells))):
            return True
    return None if own else False


def _sums_and_others(table: Table, data: slice, row: int, labels: int | None) -> tuple[int, int]:
    """How many of the row's numbers are the sums of their columns, and how many are not."""
    sums = others = 0
    for column, whole in enumerate(table.columns):
        if readings(cell := whole[row]):
            cells = whole[data]
            columns = ([read_number(each, mark) for each in (*cells, cell)] for mark in OTHER_MARK)
            if any(total is not None and _is_sum(terms, total, is_titled=True) for *terms, total in columns):
                sums += any(map(any, map(readings, cells)))
            else:  # an id may be a title, as 999 is, or may count on
                counts_on = readings(cell) == {each + 1 for each in readings(cells[-1])}
                others += column == labels or not (column == 0 or counts_on)
    return sums, others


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
        cells = [cell for cell in table.columns[column] if not is_missing(cell)]
        known = {cell: readings(cell) for cell in set(cells)}
        # Of 1,200 the greater reading is the whole one.
        values = [max(known[cell]) for cell in cells if known[cell]]
        if 2 * len(values) <= len(cells) or min(values) < 0:
            continue
        if len(known) == 1 and len(cells) == len(table) and (values[0] == 1 or not table.needs_scale):
            continue
        if _WEIGHTS.fullmatch(title) or (
            all(each == each.to_integral_value() for each in values) and not _are_row_numbers(values)
        ):
            return column
    return None


def _is_grouped(table: Table, used: Collection[int]) -> bool:
    """Whether labels and scores both repeat, but never together, as after grouping by them."""
    columns = [table.columns[column] for column in used]
    return max(len(set(each)) for each in columns) < len(table) == len(set(zip(*columns, strict=True)))


def _are_row_numbers(values: list[Decimal]) -> bool:
    is_long = len(values) >= _BEYOND_CHANCE
    order = sorted(values) if is_long else values
    runs = all(b - a == 1 for a, b in pairwise(order)) and not 1 < order[0] < 100
    return runs or (is_long and all(a < b for a, b in pairwise(values)))
