"""Inputs and exact values for code in other languages."""

import csv
import io
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rocsym.codegen.names import PYTHON_WORDS, R_WORDS, identifiers
from rocsym.curve import Curve
from rocsym.errors import ParameterError
from rocsym.verification.cases import Case, Precision, read_tolerance
from rocsym.verification.conventions import Convention, of_formula
from rocsym.verification.formulas import oracle_for, reference_for
from rocsym.verification.row_keys import VERSION, Key, encode
from rocsym.verification.samples import Kind, SampleOracle

KEY, EXACT, REGION, RESULT = "rocsym_key", "exact", "region", "result"
_MOST_DIAGNOSED = 100  # rows that carry the values of other conventions

Row = dict[str, Any]


def reference_values(
    result: object,
    path: str | os.PathLike[str] | None = None,
    at: object = None,
    *,
    on: Kind | None = None,
    dtype: object = "float64",
    seed: int = 0,
    timeout: float = 120,
) -> list[Row]:
    """The points of `verify` with their exact values, a dict for each row.

    Add your own values as a column `result`, and `rocsym verify` judges the file.

    Args:
        result: a result or a curve; or, with `on`, a measure such as `auc`.
        path: a file to write as well: JSON if its name ends in .json, else CSV.
        at: as for `verify`, and so are `dtype`, `seed` and `timeout`.
        on: "scores" or "incomes", for a row for each hard sample.

    >>> import rocsym as rs
    >>> curve = rs.roc(rs.Exponential(2), rs.Exponential(1))
    >>> reference_values(curve, at={"q": [0.5]})
    [{'q': 0.5, 'exact': '0.70710678118654752440', 'region': 'given', 'rocsym_key': 'v1_...'}]
    """
    precision = (tolerance := read_tolerance(None, 0, dtype)).precision
    if not isinstance(path, str | os.PathLike | None):
        raise ParameterError(
            f"path must be the name of a file, not a {type(path).__name__}; give points with at=..."
        )
    if on is None:
        if callable(result) and not isinstance(result, Curve) and not hasattr(result, "free_symbols"):
            raise ParameterError('for a measure of samples, say on="scores" or on="incomes"')
        oracle, cases, typical, spare, _ = reference_for(oracle_for(result, precision, timeout), at, seed)
        diagnosed = [case for case in cases if case.is_ordinary]
        rows = _rows(cases, diagnosed, of_formula(oracle), precision, typical, spare)
    elif (
        on not in ("scores", "incomes") or not callable(result) or isinstance(result, Curve) or at is not None
    ):
        raise ParameterError('on must be "scores" or "incomes", with a measure such as auc, and without at')
    else:
        samples = SampleOracle(result, on, tolerance, seed)
        if samples.is_whole_curve:
            raise ParameterError("a row of a file holds one number; for whole curves, use verify_on_" + on)
        rows = _rows(
            samples.cases, samples.cases, samples.conventions(), precision, samples.typical, samples.spare
        )
    if path is not None:
        write(path, as_json(rows) if Path(path).suffix.lower() == ".json" else as_csv(rows))
    return rows


def write(path: str | os.PathLike[str], text: str) -> None:
    try:
        Path(path).write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise ParameterError(f"cannot write {path}: {error.strerror}") from None


def _rows(
    cases: Sequence[Case],
    diagnosed: Sequence[Case],
    conventions: Iterator[Convention],
    precision: Precision,
    typical: float,
    spare: int,
) -> list[Row]:
    if all(case.exact is None for case in cases):
        cause = (
            cases[0].digits
            if cases
            else "no point was found that meets the conditions; give some with at=..."
        )
        raise ParameterError(f"there are no reference values: {cause}")
    tried, chosen = list(conventions), {id(case) for case in diagnosed[:_MOST_DIAGNOSED]}
    about = {
        "dtype": precision.name,
        "typical": typical,
        "spare": spare,
        "conventions": [each.clause for each in tried],
        "general": [each.clause for each in tried if each.is_general],
    }
    digest = f"{zlib.crc32(repr([(case.inputs, case.digits) for case in cases]).encode()):08x}"
    # The names are plain words, which R and Python keep and no spreadsheet takes for a formula.
    columns = identifiers(cases[0].inputs, PYTHON_WORDS | R_WORDS | {KEY, EXACT, REGION, RESULT}, plain=True)
    rows = []
    for number, case in enumerate(cases, 1):
        inputs = {
            columns[name]: list(each) if isinstance(each, tuple) else each
            for name, each in case.inputs.items()
        }
        has_value = case.exact is not None
        others = [each.predict(case) for each in tried if has_value and id(case) in chosen]
        facts = case.region, case.is_ordinary, case.exact, case.leeway(0), others
        key = Key(digest, number, len(cases), inputs, *facts, about if number == 1 else {})
        rows.append(
            {**inputs, EXACT: case.digits if has_value else "", REGION: case.region, KEY: encode(key)}
        )
    return rows


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_json(rows: Sequence[Row]) -> str:
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    return f'{{"format": "rocsym reference values", "version": {VERSION}, "rows": [\n{lines}\n]}}\n'
