"""The options that say how to read a table, declared once for every command that takes --data."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Annotated, Any, Literal

from typer import Option

from rocsym.cli.table import Mark
from rocsym.errors import ParameterError

Command = Callable[..., int]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook, if several hold such a table.")]
DecimalMark = Annotated[Mark | None, Option(help="The decimal mark, if 1,234 could be either.")]


@dataclass(frozen=True)
class TableOptions:
    data: Annotated[str | None, Option(metavar="FILE", help="A table, in place of laws; - for stdin.")] = None
    sheet: Sheet = None
    no_header: Annotated[bool, Option("--no-header", help="Its columns go by number, from 1.")] = False
    first_row: Annotated[Literal["titles", "data"] | None, Option(help="What it holds, if in doubt.")] = None
    label: Annotated[str | None, Option(help="Its column of labels.  [default: label]")] = None
    positive: Annotated[str | None, Option(help="The label of its cases.  [default: 1 or true]")] = None
    score: Annotated[list[str] | None, Option(help="A column of scores, or of incomes.")] = None
    weight: Annotated[str | None, Option(help="Its column of weights, if any.")] = None
    unweighted: Annotated[bool, Option("--unweighted", help="Ignore what looks like weights.")] = False
    controls: Annotated[str | None, Option(help="In a table of counts, the column of controls.")] = None
    cases: Annotated[str | None, Option(help="In a table of counts, the column of cases.")] = None
    cuts: Annotated[str | None, Option(metavar="4,8", help="Bin the scores at these values.")] = None
    bins: Annotated[int | None, Option(min=2, max=200, help="Bin the scores at quantiles.")] = None
    drop_missing: Annotated[bool, Option("--drop-missing", help="Drop rows with a missing cell.")] = False
    last_row: Annotated[Literal["totals", "data"] | None, Option(help="What it holds, if in doubt.")] = None
    decimal: DecimalMark = None
    delimiter: Annotated[Literal["comma", "space", "none"] | None, Option(help="Only if in doubt.")] = None

    def refuse(self, why: str, *names: str) -> None:
        """An error if one of these options was given; by default, any."""
        for name in names or vars(self):
            if getattr(self, name) not in (None, False):
                raise ParameterError(f"--{name.replace('_', '-')} {why}")


def with_table_options(command: Command, *omitted: str) -> Command:
    """The command with an option for each field of `TableOptions`, in place of its last parameter, `table`."""
    names = [field.name for field in fields(TableOptions) if field.name not in omitted]

    @wraps(command, assigned=("__name__", "__doc__"))
    def gathering(**given: Any) -> int:
        table = TableOptions(**{name: given.pop(name) for name in names})
        if table.data is None:
            table.refuse("goes with --data")
        return command(**given, table=table)

    *own, _ = inspect.signature(command).parameters.values()
    shared = [inspect.signature(TableOptions).parameters[name] for name in names]
    gathering.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return gathering
