"""`rocsym derive`: the curve of a test and its indices."""

from enum import StrEnum
from typing import Annotated

import typer

from rocsym.cli.options import At, Digits, Format, Output
from rocsym.cli.syntax import parse, parse_settings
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
    if len(texts) != (2 if curve is None else 0):
        raise ParameterError('give either two laws, as in "Normal(0, 1)" "Normal(1, 1)", or --curve')
    if direction and (lr or curve is not None):
        raise ParameterError(
            f"--direction is for a threshold on two laws; drop it or {'--lr' if lr else '--curve'}"
        )
    trees = [parse(text) for text in (texts if curve is None else [curve])]
    settings = [setting for text in at or () for setting in parse_settings(text)]

    import rocsym
    from rocsym.cli.laws import LawReader
    from rocsym.cli.progress import working
    from rocsym.cli.report import Report, Row

    reader = LawReader()
    with working("Deriving"):
        if curve is None:
            laws = reader.law(trees[0]), reader.law(trees[1])
            test = rocsym.lr_roc(*laws) if lr else rocsym.roc(*laws, (direction or Direction.HIGHER).value)
        else:
            test = rocsym.lr_roc(reader.curve(trees[0])) if lr else reader.curve(trees[0])
        values = reader.settings(settings)
        general = rocsym.summary(test)
        specific = general.subs(values) if values else general
        curves = [(general.curve, specific.curve)]
        if lr:
            curves.append((rocsym.reflected(general.curve), rocsym.reflected(specific.curve)))
        rows = [Row.of_curve(*pair) for pair in curves]
    indices = zip(general.rows()[1:], specific.rows()[1:], strict=True)
    rows += [Row(label, result, there) for (label, result), (_, there) in indices]
    return Report(rows, values).print(digits, output)
