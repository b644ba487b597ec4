"""`rocsym derive`: the curve of a test and its indices."""

from enum import StrEnum
from typing import Annotated

import typer

from rocsym.cli.options import At, Digits, Format, Output
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.errors import ParameterError


class Direction(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


def derive(
    controls: Annotated[str | None, typer.Argument(help="The marker's law among controls.")] = None,
    cases: Annotated[str | None, typer.Argument(help="Its law among cases.")] = None,
    curve: Annotated[
        str | None, typer.Option(help="A ROC curve in place of two laws: a law on [0, 1] or a formula in x.")
    ] = None,
    lr: Annotated[bool, typer.Option("--lr", help="Use the likelihood-ratio test, and show φ too.")] = False,
    direction: Annotated[
        Direction | None, typer.Option(help="Which values of the marker are positive.  [default: higher]")
    ] = None,
    lorenz: Annotated[
        bool, typer.Option("--lorenz", help="The Lorenz curve and Gini index of one law.")
    ] = False,
    measure: Annotated[
        list[str] | None,
        typer.Option(help='A further row, such as youden or "auc(fpr=(0, 0.2))"; repeat it.'),
    ] = None,
    at: At = None,
    digits: Digits = 15,
    output: Output = Format.TEXT,
) -> int:
    """Derive a ROC curve with its AUC, Gini, K-L terms and dinegentropy.

    \b
    rocsym derive "Exponential(rate=lambda_0)" "Exponential(rate=lambda_1)"
    rocsym derive --curve "beta(2, 6)"
    rocsym derive --curve "x^(1/n)" --at n=1000
    """
    texts = [text for text in (controls, cases) if text is not None]
    if lorenz and (len(texts) != 1 or lr or direction or measure or curve is not None):
        raise ParameterError(
            '--lorenz takes one law, as in "Pareto(a, 1)", and no other kind of curve or --measure'
        )
    if not lorenz and len(texts) != (2 if curve is None else 0):
        raise ParameterError('give either two laws, as in "Normal(0, 1)" "Normal(1, 1)", or --curve')
    if direction and (lr or curve is not None):
        raise ParameterError(
            f"--direction is for a threshold on two laws; drop it or {'--lr' if lr else '--curve'}"
        )
    trees = [parse(text) for text in (texts if curve is None else [curve])]
    settings = [setting for text in at or () for setting in parse_settings(text)]
    wanted = [parse(text) for text in measure or ()]

    import rocsym
    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import read_measure
    from rocsym.cli.progress import working
    from rocsym.cli.report import Report, Row
    from rocsym.symbolic.text import to_text

    reader = LawReader()
    with working("Deriving"):
        if lorenz:
            test = rocsym.lorenz_curve(reader.law(trees[0]))
        elif curve is None:
            laws = reader.law(trees[0]), reader.law(trees[1])
            test = rocsym.lr_roc(*laws) if lr else rocsym.roc(*laws, (direction or Direction.HIGHER).value)
        else:
            test = rocsym.lr_roc(reader.curve(trees[0])) if lr else reader.curve(trees[0])
        measures = {shown(tree): read_measure(reader, tree) for tree in wanted}
        values = reader.settings(settings)
        general = rocsym.summary(test)
        own = {symbol: value for symbol, value in values.items() if symbol in test.free_symbols}
        specific = general.subs(own) if own else general
        rows = [Row.of_curve(general.curve, specific.curve)]
        if lr:
            rows.append(Row.of_curve(rocsym.reflected(general.curve), rocsym.reflected(specific.curve)))
        indices = zip(general.rows()[1:], specific.rows()[1:], strict=True)
        rows += [Row(label, result, there) for (label, result), (_, there) in indices]
        findings = {}
        for label, apply in measures.items():
            found = apply(general.curve)
            if isinstance(found, rocsym.Curve):
                rows.append(Row.of_curve(found, apply(specific.curve)))
            elif isinstance(found, rocsym.Result):
                rows.append(Row(label, found, found.substituted(values)))
            else:
                answer = apply(specific.curve) if own else found
                findings[label] = (
                    ("yes" if answer else "no") if isinstance(answer, bool) else f"if {to_text(answer)}"
                )
    return Report(rows, values, findings).print(digits, output)
