"""Write several files so that a failure leaves the old ones whole."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from rocsym.errors import ParameterError


def write_all(contents: Mapping[Path, bytes]) -> None:
    """The files share a directory. All are written aside first, and then moved into place in this order."""
    targets = [path.resolve() for path in contents]
    for path, target in zip(contents, targets, strict=True):
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ParameterError(f"cannot write {path}: it is a directory or read-only")
    try:
        with tempfile.TemporaryDirectory(dir=targets[-1].parent, prefix=".rocsym-") as aside:
            drafts = [Path(aside, str(number)) for number in range(len(targets))]
            for draft, target, content in zip(drafts, targets, contents.values(), strict=True):
                draft.write_bytes(content)
                if target.exists():
                    shutil.copymode(target, draft)
            for draft, target in zip(drafts, targets, strict=True):
                draft.replace(target)
    except OSError as error:
        raise ParameterError(f"cannot write {[*contents][-1]}: {error.strerror}") from None
