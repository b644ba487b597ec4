"""`rocsym verify`: judge a reference file to which someone has added their results, or a printed formula."""

import json
import re
from collections.abc import Sequence
from typing import Annotated

import typer

import rocsym
from rocsym.cli.curves import Cases, CurveText, DirectionOption, Lorenz, Lr
from rocsym.cli.data_options import DecimalMark, Sheet, TableOptions
from rocsym.cli.layout import read_table
from rocsym.cli.status import Status
from rocsym.cli.syntax import parse
from rocsym.cli.table import Table, note, shown
from rocsym.cli.vectors import Measure, read_request
from rocsym.errors import ParameterError

_ROW_NAMES = re.compile(r"|x(\.\d+)?|index|unnamed: \d+|\.\.\.\d+", re.IGNORECASE)


def verify(
    file: Annotated[
        str | None, typer.Argument(help="From `rocsym vectors`, with your results; - for standard input.")
    ] = None,
    cases: Cases = None,
    formula: Annotated[str | None, typer.Option(help="Judge this, with laws for the file.")] = None,
    measure: Measure = None,
    curve: CurveText = None,
    lr: Lr = False,
    direction: DirectionOption = None,
    lorenz: Lorenz = False,
    column: Annotated[str | None, typer.Option(help="The column of your results.  [default: result]")] = None,
    rtol: Annotated[
        float | None, typer.Option(help="The relative error allowed.  [default: 1e-9; float32: 1e-4]")
    ] = None,
    atol: Annotated[float, typer.Option(help="An absolute error that is allowed as well.")] = 0.0,
    decimal: DecimalMark = None,
    sheet: Sheet = None,
) -> int:
    """Judge your results, or a formula, against exact values. The exit status is 0 only for "correct".

    \b
    rocsym vectors "Normal(0, 1)" "Normal(mu, sigma)" --output auc.csv
    rocsym verify auc.csv
    rocsym verify "Normal(0, 1)" "Normal(mu, sigma)" --formula "Phi(mu/sqrt(1 + sigma^2))"
    """
    given = (cases, curve, lr, direction, lorenz)
    if formula is not None:
        printed, asked = parse(formula), parse(measure or ("gini" if lorenz else "auc"))
        derive = read_request(asked, file, *given)

        from rocsym.cli.laws import LawReader

        result = derive(reader := LawReader())
        print(report := rocsym.verify(reader.formula(printed), result, rtol=rtol, atol=atol))
        return 0 if report else Status.INCOMPLETE
    if file is None or measure or any(given):
        raise ParameterError("give either one file, or laws and --formula")

    def needed(table: Table) -> list[list[str]] | None:
        places = (table.find("rocsym_key"), table.find(column or "result"))
        cells = [table.columns[place] for place in places if place is not None]
        return cells if all(re.match(r"v\d+_", key) for key in cells[0]) else None

    hint = "the column rocsym_key, which `rocsym vectors` writes"
    table = read_table(TableOptions(file, sheet, decimal=decimal), [["rocsym_key"]], hint, needed)

    from rocsym.verification.reference_files import EXACT, KEY, REGION, RESULT
    from rocsym.verification.returned_files import Returned, judge_rows
    from rocsym.verification.row_keys import decode

    if (key_column := table.find(KEY)) is None:
        raise ParameterError(f"{table.name} has no column {KEY}, which `rocsym vectors` writes")
    keys = []
    for row, cell in enumerate(table.columns[key_column]):
        try:
            keys.append(decode(cell))
        except ParameterError as error:
            raise table.error(row, key_column, str(error)) from None
    places = {name: table.find(name) for name in keys[0].inputs}
    own = {key_column, table.find(EXACT), table.find(REGION), *places.values()}
    results = table.numbers(_result_column(table, column or RESULT, own, may_choose=column is None))
    inputs = {
        name: _inputs(table, place, isinstance(keys[0].inputs[name], list))
        for name, place in places.items()
        if place is not None
    }
    rows = [
        Returned(
            table.place(n),
            key,
            {name: seen[n] for name, seen in inputs.items() if name in key.inputs},
            result,
        )
        for n, (key, result) in enumerate(zip(keys, results, strict=True))
    ]
    report = judge_rows(rows, rtol, atol)
    print(report)
    return 0 if report else Status.INCOMPLETE


def _result_column(table: Table, name: str, own: set[int | None], may_choose: bool) -> int:
    if (found := table.find(name)) is not None:
        if found in own:
            raise ParameterError(f"the column {shown(name)} is rocsym's own; name the one with your results")
        return found
    added = [n for n, title in enumerate(table.header) if n not in own and not _ROW_NAMES.fullmatch(title)]
    titles = ", ".join(shown(table.header[n]) for n in added[:10])
    if may_choose and len(added) == 1:
        note(f"taking the column {titles} for your results")
        return added[0]
    remedy = f"choose one of {titles} with --column" if added else "add it, with your value for each row"
    raise ParameterError(f"{table.name} has no column {shown(name)}; {remedy}")


def _inputs(table: Table, column: int, are_lists: bool) -> Sequence[float | list[float] | None]:
    if not are_lists:
        return [None if each is None else float(each) for each in table.numbers(column)]
    return list(map(_sample, table.columns[column]))


def _sample(cell: str) -> list[float] | None:
    try:
        return [float(each) for each in json.loads(cell)]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
