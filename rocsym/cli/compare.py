"""`rocsym compare`: two tests side by side."""

import ast
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING, Annotated

import typer

from rocsym.cli.curves import Direction, curve_of
from rocsym.cli.data_options import TableOptions
from rocsym.cli.files import DocumentPath, Files, PlotPath
from rocsym.cli.options import At, Digits, Format, Measures, Output, Steps
from rocsym.cli.scores import read_subjects
from rocsym.cli.status import Status
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.errors import ParameterError, RocsymError

if TYPE_CHECKING:
    from rocsym.curve import Curve

_DIGITS_IN_WORDS = 8
_MOST_ROWS = 100
_SIDES = ("first", "second")


def compare(
    tests: Annotated[
        list[str] | None, typer.Argument(metavar="FIRST SECOND", help="Each a curve, or a pair of laws.")
    ] = None,
    lr: Annotated[bool, typer.Option("--lr", help="Compare the likelihood-ratio tests.")] = False,
    lorenz: Annotated[
        bool, typer.Option("--lorenz", help="Compare two Lorenz curves, each of a law or a formula in p.")
    ] = False,
    direction: Annotated[
        list[Direction] | None,
        typer.Option(
            help="Which values of a pair's marker are positive; repeat it for the second.  [default: higher]"
        ),
    ] = None,
    measure: Measures = None,
    at: At = None,
    digits: Digits = 15,
    output: Output = Format.TEXT,
    steps: Steps = False,
    document: DocumentPath = None,
    plot: PlotPath = None,
    *,
    table: TableOptions,
) -> int:
    """Find where two ROC curves cross, and which test is the better.

    \b
    rocsym compare "beta(1, 3)" "beta(2, 6)"
    rocsym compare "Normal(0, 1), Normal(1, 1)" "x^(1/3)"
    rocsym compare --data study.csv --score psa --score age
    """
    tests, titles = tests or [], table.score or []
    if table.data is not None and (tests or len(titles) != 2):
        raise ParameterError("--data stands in place of the two tests; name each one's column with --score")
    if len(tests) == 4:
        tests = [", ".join(tests[:2]), ", ".join(tests[2:])]
    if len(tests or titles) != 2:
        raise ParameterError('give two tests, each a curve or a pair such as "Normal(0, 1), Normal(1, 1)"')
    trees = [parse(text.replace(" vs ", ", ")) for text in tests]
    pairs = sum(isinstance(tree, ast.Tuple) for tree in trees) + (0 if lorenz else len(titles))
    if direction and (lr or len(direction) > pairs):
        raise ParameterError(
            "--direction is for a threshold on a pair of laws: give it once, or once for each pair, without --lr"
        )
    if lorenz and (lr or pairs or measure):
        raise ParameterError("--lorenz takes two laws or two formulas, and neither --lr nor --measure")
    directions = cycle(direction or [Direction.HIGHER])
    wanted = [parse(text) for text in measure or ()]
    files = Files.read(document, plot)
    settings = [setting for text in at or () for setting in parse_settings(text)]
    subjects = None if table.data is None else read_subjects(table, lorenz, map(shown, wanted))

    import rocsym
    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import Measured, measured, read_measure
    from rocsym.cli.report import Report, Row
    from rocsym.numeric.progress import Task

    reader = LawReader()

    def read(tree: ast.expr) -> "Curve":
        if lorenz:
            return reader.lorenz(tree)
        if not isinstance(tree, ast.Tuple):
            return rocsym.lr_roc(reader.curve(tree)) if lr else reader.curve(tree)
        if len(tree.elts) != 2:
            raise ParameterError(f"{shown(tree)} is no pair: give the controls' law and the cases'")
        controls, cases = map(reader.law, tree.elts)
        return curve_of(controls, cases, lr, next(directions))

    with Task("Comparing"):
        if subjects is None:
            curves, inferred = list(map(read, trees)), Measured([], {}, [])
        else:
            from rocsym.cli.samples import two_markers

            curves, inferred = two_markers(subjects, titles, lr, [next(directions), next(directions)])
        measures = {shown(tree): read_measure(reader, tree) for tree in wanted}
        values = reader.settings(settings)
        curves = [
            curve.subs({each: values[each] for each in curve.free_symbols & set(values)}) for curve in curves
        ]
        comparison = rocsym.compare(*curves)
        further = [measured(measures, curve, curve, values) for curve in curves]
        columns = [
            [
                Row.of_curve(each.curve, each.curve),
                *(Row(label, result, result) for label, result in each.rows()[1:]),
                *(replace(row, general=row.specific) for row in more.rows),
            ]
            for each, more in zip(comparison.summaries, further, strict=True)
        ]
        rows = [
            replace(row, label=f"{row.label}, {side}", latex_label=None)
            for pair in zip(*columns, strict=False)
            for side, row in zip(_SIDES, pair, strict=True)
        ]
        rows += inferred.rows
        findings = inferred.findings | {
            f"{name}, {side}": more.findings[name]
            for name in further[0].findings
            for side, more in zip(_SIDES, further, strict=True)
        }
        findings |= comparison.findings(min(digits, _DIGITS_IN_WORDS))
        with suppress(RocsymError):  # the findings say why there are none
            rows += [
                Row(f"Crossing {n}", each, each)
                for n, each in enumerate(comparison.crossings[:_MOST_ROWS], 1)
            ]
    status = Report(rows, {}, findings, steps).print(digits, output)
    if status != Status.INTERRUPTED:
        objects = [
            {side.capitalize(): more.objects}
            for side, more in zip(_SIDES, further, strict=True)
            if more.objects
        ]
        files.write([comparison, *inferred.objects, *objects], comparison, steps, digits)
    return status
