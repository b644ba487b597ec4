"""The options that sub-commands share."""

from enum import StrEnum
from typing import Annotated

import typer

MOST_DIGITS = 10_000


class Format(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    JSON = "json"


At = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Put in values; repeat it, or use commas.")
]
Measures = Annotated[
    list[str] | None, typer.Option(help='A further row, such as youden or "auc(fpr=(0, 0.2))"; repeat it.')
]
Digits = Annotated[int, typer.Option(min=1, max=MOST_DIGITS, help="Significant digits of each decimal.")]
Output = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to write the results.")]
Steps = Annotated[
    bool, typer.Option("--steps", help="Show how each formula is derived, and check it by number.")
]
