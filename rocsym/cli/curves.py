"""The arguments that say which curve is meant, shared by `derive` and `vectors`."""

import ast
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

import typer

from rocsym.cli.syntax import parse
from rocsym.errors import ParameterError

if TYPE_CHECKING:
    from rocsym.cli.laws import LawReader
    from rocsym.curve import Curve
    from rocsym.distributions.base import Law


class Direction(StrEnum):
    """The two orders that are a threshold on the marker. Importing `Order` would load SymPy for --help."""

    HIGHER = "higher"
    LOWER = "lower"


Controls = Annotated[str | None, typer.Argument(metavar="CONTROLS", help="The marker's law among controls.")]
Cases = Annotated[str | None, typer.Argument(metavar="CASES", help="Its law among cases.")]
CurveText = Annotated[
    str | None, typer.Option(help="A ROC curve in place of two laws: a law on [0, 1] or a formula in x.")
]
Lr = Annotated[bool, typer.Option("--lr", help="Use the likelihood-ratio test; derive shows φ too.")]
DirectionOption = Annotated[
    Direction | None, typer.Option(help="Which values of the marker are positive.  [default: higher]")
]
Lorenz = Annotated[
    bool, typer.Option("--lorenz", help="A Lorenz curve and its Gini index: of one law, or a formula in p.")
]


class Wanted(NamedTuple):
    """A curve as it was typed: two laws, one law for a Lorenz curve, or the curve itself."""

    trees: list[ast.expr]
    lr: bool
    direction: Direction | None
    lorenz: bool

    @classmethod
    def read(
        cls,
        controls: str | None,
        cases: str | None,
        curve: str | None,
        lr: bool,
        direction: Direction | None,
        lorenz: bool,
    ) -> Self:
        texts = [text for text in (controls, cases) if text is not None]
        if lorenz and (len(texts) != (curve is None) or lr or direction):
            raise ParameterError('--lorenz takes one law, as in "Pareto(a, 1)", or a formula in p')
        if not lorenz and len(texts) != (2 if curve is None else 0):
            raise ParameterError('give either two laws, as in "Normal(0, 1)" "Normal(1, 1)", or --curve')
        if direction and (lr or curve is not None):
            raise ParameterError(
                f"--direction is for a threshold on two laws; drop it or {'--lr' if lr else '--curve'}"
            )
        return cls([parse(text) for text in (texts if curve is None else [curve])], lr, direction, lorenz)

    def curve(self, reader: "LawReader") -> "Curve":
        import rocsym

        if self.lorenz:
            return reader.lorenz(self.trees[0])
        if len(self.trees) == 1:
            given = reader.curve(self.trees[0])
            return rocsym.lr_roc(given) if self.lr else given
        return curve_of(reader.law(self.trees[0]), reader.law(self.trees[1]), self.lr, self.direction)


def curve_of(controls: "Law", cases: "Law", lr: bool, direction: Direction | None) -> "Curve":
    import rocsym

    if lr:
        return rocsym.lr_roc(controls, cases)
    if controls.markers != 1:
        raise ParameterError(
            "a threshold needs a single marker; for several, add --lr, which combines them best"
        )
    return rocsym.roc(controls, cases, (direction or Direction.HIGHER).value)
