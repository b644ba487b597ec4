"""`rocsym vectors`: inputs and exact values, to test code in any language."""

import ast
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rocsym.cli.curves import Cases, Controls, CurveText, DirectionOption, Lorenz, Lr, Wanted
from rocsym.cli.options import At
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.errors import ParameterError

if TYPE_CHECKING:
    from rocsym.cli.laws import LawReader

_OF_A_LAW = ("pdf", "cdf", "sf", "quantile")


Measure = Annotated[
    str | None,
    typer.Option(
        help="curve, gini, kl, kl_bits, dinegentropy, or a measure as for derive; of one law, pdf, cdf, sf or "
        "quantile.  [default: auc; for a Lorenz curve, gini]"
    ),
]


class FileFormat(StrEnum):
    CSV = "csv"
    JSON = "json"


def vectors(
    controls: Controls = None,
    cases: Cases = None,
    curve: CurveText = None,
    lr: Lr = False,
    direction: DirectionOption = None,
    lorenz: Lorenz = False,
    scores: Annotated[
        bool, typer.Option("--scores", help="Hard samples of labels and scores, in place of laws.")
    ] = False,
    incomes: Annotated[
        bool, typer.Option("--incomes", help="Hard samples of incomes, in place of laws.")
    ] = False,
    measure: Measure = None,
    at: At = None,
    float32: Annotated[
        bool, typer.Option("--float32", help="For code that works in single precision.")
    ] = False,
    seed: Annotated[int, typer.Option(help="Of the points.")] = 0,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="The file.  [default: standard output]")
    ] = None,
    file_format: Annotated[
        FileFormat | None,
        typer.Option("--format", case_sensitive=False, help="[default: by the file's name, or csv]"),
    ] = None,
) -> int:
    """Write inputs and exact values. Add your results as a column, and run `rocsym verify`.

    \b
    rocsym vectors "Normal(0, 1)" "Normal(mu, sigma)" --output auc.csv
    rocsym vectors "Gamma(k, rate=r)" --measure sf
    rocsym vectors --scores --measure "auc(fpr=(0, 0.2))"
    """
    asked = parse(measure or ("gini" if lorenz or incomes else "auc"))
    settings = [setting for text in at or () for setting in parse_settings(text)]
    given = (controls, cases, curve, lr, direction, lorenz)
    if not (scores or incomes):
        derive = read_request(asked, *given)
    elif (scores and incomes) or any(given) or shown(asked).lower() in _OF_A_LAW:
        raise ParameterError(
            "--scores and --incomes each stand in place of laws, and take a measure of a curve"
        )

    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import read_result
    from rocsym.numeric.progress import Task
    from rocsym.verification.reference_files import as_csv, as_json, reference_values, write

    reader = LawReader()
    options: dict[str, Any] = {"dtype": "float32" if float32 else "float64", "seed": seed}
    with Task("Working out exact values"):
        if scores or incomes:
            apply, values = read_result(reader, asked), reader.settings(settings)
            kind: Any = "scores" if scores else "incomes"
            rows = reference_values(lambda test: apply(test).substituted(values), on=kind, **options)
        else:
            rows = reference_values(derive(reader).substituted(reader.settings(settings)), **options)
    is_json = file_format == FileFormat.JSON if file_format else (output or "").lower().endswith(".json")
    text = as_json(rows) if is_json else as_csv(rows)
    if output is None:
        print(text, end="")
    else:
        write(output, text)
    return 0


def read_request(asked: ast.expr, controls: str | None, *others: Any) -> Callable[["LawReader"], Any]:
    """The way to the measure of one law, or of the curve that the arguments of `Wanted.read` give."""
    if (method := shown(asked).lower()) not in _OF_A_LAW:
        wanted = Wanted.read(controls, *others)

        from rocsym.cli.measures import read_result

        return lambda reader: read_result(reader, asked)(wanted.curve(reader))
    if controls is None or any(others):
        raise ParameterError(f'--measure {shown(asked)} takes one law, as in "Gamma(k, rate=r)"')
    return partial(_of_law, parse(controls), method)


def _of_law(tree: ast.expr, method: str, reader: "LawReader") -> Any:
    import sympy as sp

    from rocsym.algebra.variables import unused_name

    law = reader.law(tree)
    if not hasattr(law, method):
        raise ParameterError(f"{shown(tree)} has no {method}; give a law of one marker")
    name = unused_name(["p" if method == "quantile" else "x"], {symbol.name for symbol in law.free_symbols})
    return getattr(law, method)(sp.Symbol(name))
