"""`rocsym derive`: the curve of a test and its indices."""

import sys

from rocsym.cli.curves import Cases, Controls, CurveText, DirectionOption, Lorenz, Lr, Wanted
from rocsym.cli.data_options import TableOptions
from rocsym.cli.files import DocumentPath, Files, PlotPath
from rocsym.cli.options import At, Digits, Format, Measures, Output, Steps
from rocsym.cli.scores import read_subjects
from rocsym.cli.status import Status
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.errors import ConditionError, ParameterError


def derive(
    controls_law: Controls = None,
    cases_law: Cases = None,
    curve: CurveText = None,
    lr: Lr = False,
    direction: DirectionOption = None,
    lorenz: Lorenz = False,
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
    """Derive a ROC curve with its AUC, Gini, K-L terms and dinegentropy.

    \b
    rocsym derive "Exponential(rate=lambda_0)" "Exponential(rate=lambda_1)"
    rocsym derive --curve "beta(2, 6)"
    rocsym derive --curve "x^(1/n)" --at n=1000
    rocsym derive --data scores.csv --bins 10
    """
    if lorenz and measure:
        raise ParameterError("--lorenz takes no --measure")
    if table.data is None:
        typed = Wanted.read(controls_law, cases_law, curve, lr, direction, lorenz)
    elif controls_law is not None or curve is not None or sum(map(bool, (lorenz, lr, direction))) > 1:
        raise ParameterError("--data stands in place of laws and --curve, with --lorenz, --lr or --direction")
    elif len(table.score or ()) > 1:
        raise ParameterError("derive takes one --score; `rocsym compare --data` tests two")
    files = Files.read(document, plot)
    settings = [setting for text in at or () for setting in parse_settings(text)]
    wanted = [parse(text) for text in measure or ()]
    subjects = None if table.data is None else read_subjects(table, lorenz, map(shown, wanted))

    import rocsym
    from rocsym.algebra.substitution import describe
    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import Measured, measured, read_measure
    from rocsym.cli.report import Report, Row
    from rocsym.numeric.progress import Task

    reader = LawReader()
    with Task("Deriving"):
        if subjects is None:
            test, inferred = typed.curve(reader), Measured([], {}, [])
        else:
            from rocsym.cli.samples import one_marker

            test, inferred = one_marker(subjects, table, lr, direction)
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
    rows += [*inferred.rows, *further.rows]
    status = Report(rows, values, inferred.findings | further.findings, steps).print(digits, output)
    if status != Status.INTERRUPTED:
        files.write([*objects, *inferred.objects, *further.objects], drawn, steps, digits)
    return status
