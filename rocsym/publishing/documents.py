"""`export`: results as a document."""

import os
import re
import zlib
from importlib.util import find_spec
from pathlib import Path

from rocsym.errors import ParameterError
from rocsym.numeric import MAX_DIGITS
from rocsym.publishing.blocks import Heading, Paragraph
from rocsym.publishing.files import write_all
from rocsym.publishing.glossary import glossary
from rocsym.publishing.markdown import MarkdownWriter
from rocsym.publishing.plots import image_of
from rocsym.publishing.sections import Presenter
from rocsym.publishing.tex import PAGE_WIDTH, TexWriter
from rocsym.publishing.writer import Writer
from rocsym.result.abbreviations import read_abbreviations
from rocsym.symbolic.display import ARTICLE_WIDTH, read_width

_WRITERS: dict[str, type[Writer]] = {".tex": TexWriter, ".md": MarkdownWriter}


def export(
    objects: object,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    standalone: bool = True,
    steps: bool = True,
    figures: bool | None = None,
    let: object = None,
    digits: int = 10,
    width: float | None = None,
) -> Path:
    r"""Write a LaTeX (.tex) or Markdown (.md) document. If that fails, an existing file stays as it was.

    Args:
        objects: a result, curve, summary, comparison, report, plot or text; a list of them; or a dict by heading.
        path: the file. Figures go beside it, as NAME-figure-1.pdf (.png for Markdown) and so on.
        title: plain text, as all strings are.
        standalone: if false, a fragment to \input.
        steps: whether each formula comes with its derivation and a numeric check.
        figures: whether curves without symbols are drawn; by default, if Matplotlib is installed.
        let: abbreviations, as for `Result.latex`; each is used where its symbols occur, in the steps too.
        digits: of the decimals.
        width: of the text, in ems; by default that of the document, or of the article class for a fragment.

    >>> import tempfile, rocsym as rs
    >>> area = rs.auc(rs.roc_from_cdf(rs.Beta(1, 3)))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     r"\text{AUC} = \frac{3}{4}" in export({"AUC": area}, f"{folder}/appendix.tex").read_text()
    True
    """
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() not in _WRITERS:
        raise ParameterError(
            f"the path must end in .tex or .md, as 'appendix.tex' does, not {str(path)[:80]!r}"
        )
    if not isinstance(title, str | None):
        raise ParameterError(f"the title must be text, not a {type(title).__name__}")
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise ParameterError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    target = Path(path)
    if not target.parent.is_dir():
        raise ParameterError(f"cannot write {target}: there is no directory {target.parent}")
    room = read_width(width if width is not None else PAGE_WIDTH if standalone else ARTICLE_WIDTH)
    writer = _WRITERS[target.suffix.lower()](_safe_stem(target.stem), room, standalone)
    draws = find_spec("matplotlib") is not None if figures is None else figures
    parts = writer.write(Presenter(steps, draws, digits, read_abbreviations(let)).document(objects))
    if not parts:
        raise ParameterError("there is nothing to export")
    if notation := glossary(writer.formulas):
        parts += writer.write([Heading("Notation", 1), Paragraph(notation)])
    images = {
        target.with_name(name): image_of(each, Path(name).suffix) for name, each in writer.figures.items()
    }
    write_all({**images, target: writer.document(title, parts).encode(errors="replace")})
    return target


def _safe_stem(stem: str) -> str:
    """For the names of figures, which the document must quote. Different stems stay different."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", stem)
    return safe if safe == stem else f"{safe}-{zlib.crc32(os.fsencode(stem)):08x}"
