"""The command `rocsym`. Each sub-command has a file of its own, and loads SymPy only when it needs it."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from rocsym.cli.compare import compare
from rocsym.cli.data_options import with_table_options
from rocsym.cli.derive import derive
from rocsym.cli.families import families
from rocsym.cli.solve import solve
from rocsym.cli.status import Status
from rocsym.cli.vectors import vectors
from rocsym.cli.verify import verify
from rocsym.errors import RocsymError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(with_table_options(derive))
app.command()(solve)
app.command()(with_table_options(compare, "controls", "cases", "cuts", "bins"))
app.command()(families)
app.command()(vectors)
app.command()(verify)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Exact formulas and digits for ROC curves, AUC, Gini and dinegentropy."""
    if version:
        from importlib.metadata import version as version_of

        print(f"rocsym {version_of('rocsym')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(args: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        # Windows would expand the * of a formula as a file pattern.
        status = app(args, prog_name="rocsym", standalone_mode=False, windows_expand_args=False)
    except typer.BadParameter as error:
        return _complain(error.format_message(), Status.BAD_INPUT)
    except (RocsymError, typer.TyperException) as error:
        return _complain(str(error), Status.BAD_INPUT)
    if status == Status.INTERRUPTED:
        return _complain("interrupted", status)
    return status or 0


def _complain(message: str, status: int) -> int:
    print("rocsym:", *message.split(), file=sys.stderr)
    return status
