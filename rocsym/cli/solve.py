"""`rocsym solve`: the value of a symbol at which a measure meets a target."""

import ast
from typing import Annotated

import typer

from rocsym.cli.curves import Cases, Controls, CurveText, DirectionOption, Lorenz, Lr, Wanted
from rocsym.cli.options import At, Digits, Format, Output, Steps
from rocsym.cli.syntax import parse, parse_settings, shown
from rocsym.errors import ParameterError


def solve(
    equals: Annotated[str, typer.Option(metavar="TARGET", help="A number, or a formula in other symbols.")],
    controls: Controls = None,
    cases: Cases = None,
    curve: CurveText = None,
    lr: Lr = False,
    direction: DirectionOption = None,
    lorenz: Lorenz = False,
    measure: Annotated[
        str | None,
        typer.Option(
            help="gini, kl, kl_bits, dinegentropy, or a measure as for derive.  "
            "[default: auc; for a Lorenz curve, gini]"
        ),
    ] = None,
    symbol: Annotated[
        str | None,
        typer.Option("--for", metavar="SYMBOL", help="The unknown, if the measure has several symbols."),
    ] = None,
    between: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH", help='A range with just one solution, such as "0,inf".')
    ] = None,
    at: At = None,
    digits: Digits = 15,
    output: Output = Format.TEXT,
    steps: Steps = False,
) -> int:
    """Find the value of a symbol at which a measure meets a target.

    \b
    rocsym solve "Normal(0, 1)" "Normal(m, s)" --equals 0.8 --for m
    rocsym solve "Normal(0, s)" "Normal(1, s)" --measure "privacy_delta(1)" --equals 1e-5
    rocsym solve --curve "x^(1/n)" --measure dinegentropy --equals 2 --between 1,inf
    """
    wanted = Wanted.read(controls, cases, curve, lr, direction, lorenz)
    asked, target = parse(measure or ("gini" if lorenz else "auc")), parse(equals)
    unknown, ends = (None if text is None else parse(text) for text in (symbol, between))
    if ends is not None and not (isinstance(ends, ast.Tuple | ast.List) and len(ends.elts) == 2):
        raise ParameterError(f'--between takes two ends, as in "0,inf", not {shown(ends)}')
    if unknown is not None and not isinstance(unknown, ast.Name):
        raise ParameterError(f"--for takes the name of a symbol, not {shown(unknown)}")
    settings = [setting for text in at or () for setting in parse_settings(text)]

    from rocsym import Result
    from rocsym.cli.laws import LawReader
    from rocsym.cli.measures import read_result
    from rocsym.cli.report import Report, Row
    from rocsym.numeric.progress import Task
    from rocsym.symbolic.latex import to_latex
    from rocsym.symbolic.text import to_text

    reader = LawReader()
    with Task("Solving"):
        test, apply = wanted.curve(reader), read_result(reader, asked)
        given = [reader.formula(each) for each in (target, *(ends.elts if ends else ()))]
        reader.parameters |= set().union(*(each.free_symbols for each in given))
        values = reader.settings(settings)
        value = apply(test.substituted(values)).substituted(values)
        goal, *bounds = (Result(each).substituted(values) for each in given)
        if not value.symbols:
            raise ParameterError(f"{shown(asked)} has no symbol to solve for")
        if unknown is None and len(value.symbols) > 1:
            names = ", ".join(sorted(map(to_text, value.symbols)))
            raise ParameterError(f"say with --for which of {names} is the unknown")
        x = reader.formula(unknown) if unknown else min(value.symbols, key=str)
        solution = value.solve(x, goal, bounds or None)
    return Report([Row(to_text(x), solution, solution, to_latex(x))], {}, steps=steps).print(digits, output)
