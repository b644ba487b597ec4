"""Judge the rows of a reference file that has come back with someone's results.

The truth is in each row's key. The visible inputs only show whether the results may belong to other inputs,
and the digits of the results whether a difference may be the rounding of the file.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from rocsym.errors import ParameterError
from rocsym.verification.cases import Case, Check, Outcome, Tolerance, agrees, judge, read_tolerance
from rocsym.verification.conventions import Convention
from rocsym.verification.diagnosis import diagnose
from rocsym.verification.report import Verification
from rocsym.verification.row_keys import Key

_FULL_DIGITS = 15
_PARSING_ERRORS = 4  # units of roundoff by which a fast reader of decimals may miss


class Returned(NamedTuple):
    """A row as it came back.

    Attributes:
        place: such as "line 7".
        inputs: those that the row still shows, or `None` for one that can no longer be read.
        result: `None` if it is missing.
    """

    place: str
    key: Key
    inputs: Mapping[str, float | list[float] | None]
    result: Decimal | None


def judge_rows(rows: Sequence[Returned], rtol: float | None, atol: float) -> Verification:
    about = _complete(rows).about
    tolerance, typical = read_tolerance(rtol, atol, about["dtype"]), about["typical"]
    last_place = _last_place(
        [row.result for row in rows if row.result is not None and row.result.is_finite()]
    )
    checks = tuple(_check(row, tolerance, typical, last_place) for row in rows)
    others = {id(check.case): row.key.others for row, check in zip(rows, checks, strict=True)}

    def predict(index: int, case: Case) -> float | None:
        return others[id(case)][index] if index < len(others[id(case)]) else None

    conventions = (
        Convention(str(clause), partial(predict, n), clause in about.get("general", ()))
        for n, clause in enumerate(about["conventions"])
    )
    # Only rocsym's own gaps may be spared. A result that is missing or blurred clears nothing.
    is_blurred = any(check.outcome == Outcome.UNCHECKED and check.exact is not None for check in checks)
    diagnosis = diagnose(checks, conventions, tolerance, typical, "function")
    return Verification(checks, tolerance, diagnosis, spare=0 if is_blurred else about["spare"])


def _complete(rows: Sequence[Returned]) -> Key:
    """The key of the first row that was written, if every row is there once."""
    found: dict[int, Returned] = {}
    for row in rows:
        if row.key.file != rows[0].key.file:
            raise ParameterError(
                f"{row.place} and {rows[0].place} come from different reference files; verify each alone"
            )
        if (earlier := found.setdefault(row.key.row, row)) is not row:
            raise ParameterError(f"{row.place} repeats {earlier.place}; keep one of them")
    written = rows[0].key.rows
    if len(found) < written:
        first = next(number for number in range(1, written + 1) if number not in found)
        raise ParameterError(
            f"{written - len(found)} of the {written} rows are gone, the first being row {first} as written; "
            "keep every row, with NaN where your code fails"
        )
    return found[1].key


def _last_place(results: Sequence[Decimal]) -> Callable[[Decimal], float]:
    """For a result of this column, the size of the last digit that its writer would have kept."""
    shapes = [result.as_tuple() for result in results if result]
    digits = max((len(shape.digits) for shape in shapes), default=0)
    finest = min((int(shape.exponent) for shape in shapes), default=0)

    def unit(result: Decimal) -> float:
        # A spreadsheet writes ten digits of some numbers, and six of those with an exponent.
        kept = digits if digits >= _FULL_DIGITS else max(len(result.as_tuple().digits), min(digits, 6))
        return float(f"1e{max(finest, result.adjusted() - kept + 1) if result else finest}")

    return unit


def _check(
    row: Returned, tolerance: Tolerance, typical: float, last_place: Callable[[Decimal], float]
) -> Check:
    key = row.key
    case = Case(
        key.inputs, key.region, key.is_ordinary, key.exact, "rocsym had no value", lambda _: key.leeway
    )
    check = judge(case, math.nan if row.result is None else float(row.result), "", tolerance, typical)
    if not check.has_failed or key.exact is None:
        return check
    slack = _PARSING_ERRORS * tolerance.precision.epsilon
    changed = [name for name, seen in row.inputs.items() if not _is_same(seen, key.inputs[name], slack)]
    if row.result is None:
        doubt = "the result is missing; if your code gave NaN, write NaN, not NA or nothing"
    elif changed:
        doubt = f"{changed[0]} was rounded or changed on the way; compute from the file as it was written"
    elif row.result.is_finite() and agrees(
        check.value, key.exact, tolerance, key.leeway + last_place(row.result) / 2
    ):
        doubt = f"the result {row.result} has too few digits to tell; write 17, or raise --rtol"
    else:
        return check
    return replace(check, outcome=Outcome.UNCHECKED, remark=f"{row.place}: {doubt}")


def _is_same(seen: float | list[float] | None, written: float | list[float], slack: float) -> bool:
    if isinstance(seen, list) or isinstance(written, list) or seen is None:
        return seen == written
    return abs(seen - written) <= slack * abs(written)
