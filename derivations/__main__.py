"""Write every document into build/, and compile it if pdflatex is present. A line in the margin is an error."""

import runpy
import shutil
import subprocess
from pathlib import Path

from derivations.document import BUILD

NAMES = (
    "dinegentropy",
    "concentration",
    "binormal",
    "atlas",
    "income",
    "privacy",
    "equal_auc",
    "pooled_testing",
)


def faults_in(path: Path) -> list[str]:
    """Compile a document, and return TeX's errors and its complaints of lines that are too long."""
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    found = [line for line in run.stdout.splitlines() if line.startswith(("!", r"Overfull \hbox"))]
    return found or ([f"pdflatex ended with status {run.returncode}"] if run.returncode else [])


def main() -> None:
    for name in NAMES:
        runpy.run_module(f"derivations.{name}")
    if not shutil.which("pdflatex"):
        print("\nThere is no pdflatex, so no PDF was made.")
    elif faults := [f"{name}.tex: {fault}" for name in NAMES for fault in faults_in(BUILD / f"{name}.tex")]:
        raise SystemExit("\n".join(faults))
    else:
        print(f"\nCompiled {len(NAMES)} documents in {BUILD}/, with no line in the margin.")


if __name__ == "__main__":
    main()
