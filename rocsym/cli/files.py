"""The options `--output` and `--plot`, shared by `derive` and `compare`."""

import sys
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import typer

from rocsym.errors import ParameterError

DocumentPath = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Also write a document: .tex or .md.")
]
PlotPath = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Also draw the curves: .pdf, .png or .svg.")
]


class Files(NamedTuple):
    document: Path | None
    plot: Path | None

    @classmethod
    def read(cls, document: Path | None, plot: Path | None) -> Self:
        """Refuse a bad path before any work is done."""
        for option, path, types in (
            ("--output", document, (".tex", ".md")),
            ("--plot", plot, (".pdf", ".png", ".svg")),
        ):
            if path is not None and path.suffix.lower() not in types:
                raise ParameterError(f"the file of {option} must end in {' or '.join(types)}")
            if path is not None and not path.parent.is_dir():
                raise ParameterError(f"cannot write {path}: there is no directory {path.parent}")
        return cls(document, plot)

    def write(self, objects: object, curves: object, steps: bool, digits: int) -> None:
        from rocsym.numeric.progress import Task
        from rocsym.publishing.documents import export
        from rocsym.publishing.files import write_all
        from rocsym.publishing.plots import figure_of, image_of

        if self.document is not None:
            with Task("Writing"):
                export(objects, self.document, steps=steps, digits=digits)
            print(f"rocsym: wrote {self.document}", file=sys.stderr)
        if self.plot is not None:
            with Task("Drawing"):
                write_all({self.plot: image_of(figure_of(curves), self.plot.suffix.lower())})
            print(f"rocsym: wrote {self.plot}", file=sys.stderr)
