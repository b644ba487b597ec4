"""The tutorial notebook runs in a real kernel, and shows what it promises."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "derivations" / "tutorial.ipynb"


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert r"\Phi" in shown[0]["text/latex"]
    assert sum("image/png" in each for each in shown) == 2
    assert any(each.get("text/plain", "").startswith("wrong") for each in shown)
    assert r"\Phi(a + b \Phi^{-1}(q))" in (tmp_path / "appendix.tex").read_text()
