"""`rocsym derive`: the curve of a test and its indices."""

import sys
from typing import Annotated

import typer

from rocsym.cli.curves import Cases, Controls, CurveText, DirectionOption, Lorenz, Lr, Wanted, curve_of
from rocsym.cli.files import DocumentPath, Files, PlotPath
from rocsym.cli.options import At, Digits, Format, Measures, Output, Steps
from rocsym.cli.scores import LastRow, TableOptions, read_scores
from rocsym.cli.status import Status
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.cli.table import DecimalMark
from rocsym.errors import ConditionError, ParameterError

# The other measures are the same if all scores, or all weights, are multiplied by one number.
_NEED_SCALE = ("best_threshold", "sensitivity", "specificity", "auc_variance")


def derive(
    controls: Controls = None,
    cases: Cases = None,
    curve: CurveText = None,
    lr: Lr = False,
    direction: DirectionOption = None,
    lorenz: Lorenz = False,
    data: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of labels and scores, in place of two laws.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="Its column of labels.  [default: label]")] = None,
    score: Annotated[str | None, typer.Option(help="Its column of scores.  [default: score]")] = None,
    weight: Annotated[str | None, typer.Option(help="Its column of weights, if any.")] = None,
    unweighted: Annotated[
        bool, typer.Option("--unweighted", help="Count each row once, though a column looks like counts.")
    ] = False,
    positive: Annotated[
        str | None, typer.Option(help="The label of its cases.  [default: 1 or true]")
    ] = None,
    decimal: DecimalMark = None,
    last_row: Annotated[
        LastRow | None, typer.Option(help="What its last row holds, if that looks like totals.")
    ] = None,
    measure: Measures = None,
    at: At = None,
    digits: Digits = 15,
    output: Output = Format.TEXT,
    steps: Steps = False,
    document: DocumentPath = None,
    plot: PlotPath = None,
) -> int:
    """Derive a ROC curve with its AUC, Gini, K-L terms and dinegentropy.

    \b
    rocsym derive "Exponential(rate=lambda_0)" "Exponential(rate=lambda_1)"
    rocsym derive --curve "beta(2, 6)"
    rocsym derive --curve "x^(1/n)" --at n=1000
    rocsym derive --data scores.csv
    """
    if lorenz and measure:
        raise ParameterError("--lorenz takes no --measure")
    options = TableOptions(label, score, weight, unweighted, positive, decimal, last_row)
    if data is None:
        for name, given in options._asdict().items():
            if given not in (None, False):
                raise ParameterError(f"--{name.replace('_', '-')} goes with --data")
        typed = Wanted.read(controls, cases, curve, lr, direction, lorenz)
    elif controls is not None or curve is not None or lorenz or (lr and direction):
        raise ParameterError("--data stands in place of laws, --curve and --lorenz, with --lr or --direction")
    files = Files.read(document, plot)
    settings = [setting for text in at or () for setting in parse_settings(text)]
    wanted = [parse(text) for text in measure or ()]

    if data is not None:
        needs_scale = any(shown(tree).lower().startswith(_NEED_SCALE) for tree in wanted)
        sample = read_scores(data, options, needs_scale)

    import rocsym
    from rocsym.algebra.substitution import describe
    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import measured, read_measure
    from rocsym.cli.report import Report, Row
    from rocsym.numeric.progress import Task

    reader = LawReader()
    with Task("Deriving"):
        test = typed.curve(reader) if data is None else curve_of(sample.controls, sample.cases, lr, direction)
        measures = {shown(tree): read_measure(reader, tree) for tree in wanted}
        values = reader.settings(settings)
        own = {symbol: value for symbol, value in values.items() if symbol in test.free_symbols}
        try:
            general = rocsym.summary(test)
            general.rows()
        except ConditionError:
            if not own:
                raise
            print("rocsym: there is no general formula, so every row is at the values given", file=sys.stderr)
            general, own = rocsym.summary(test.subs(own)), {}
        specific = general.subs(own) if own else general
        if plot and (left := sorted(symbol.name for symbol in specific.curve.free_symbols)):
            raise ParameterError(
                f"--plot needs a value for {', '.join(left)}; give it with --at {left[0]}=..."
            )
        objects: list[object] = [general, {f"At {describe(own)}": specific}] if own else [general]
        drawn = [specific.curve]
        rows = [Row.of_curve(general.curve, specific.curve)]
        if lr:
            rows.append(Row.of_curve(rocsym.reflected(general.curve), rocsym.reflected(specific.curve)))
            objects.append(rocsym.reflected(general.curve))
            drawn.append(rocsym.reflected(specific.curve))
        indices = zip(general.rows()[1:], specific.rows()[1:], strict=False)
        rows += [Row(label, result, there) for (label, result), (_, there) in indices]
        further = measured(measures, general.curve, specific.curve, values)
    status = Report([*rows, *further.rows], values, further.findings, steps).print(digits, output)
    if status != Status.INTERRUPTED:
        files.write([*objects, *further.objects], drawn, steps, digits)
    return status
