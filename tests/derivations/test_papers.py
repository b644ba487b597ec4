"""The scripts for both papers run, show the exact values, and write documents that compile."""

import runpy
import shutil

import pytest
import sympy as sp

from derivations.__main__ import faults_in
from derivations.document import Document

SHOWN = {
    "dinegentropy": [
        "4/(3 ln 2)",
        "printed as 1.923596: should be 1.923593",
        "1201/(420 ln 2)",
        "printed as 4.12548: should be 4.12542",
        "(n - 1)^2/(n ln 2)",
        "printed as 11.685: cut off",
        "printed as 1439.814: should be 1439.811",
        "cross at q = 0.2801579",
    ],
    "concentration": ["q^(1/r)", "r/(r + 1)", "q - q ln q"],
}


@pytest.mark.parametrize("name", SHOWN)
def test_paper(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_module(f"derivations.{name}")
    output = capsys.readouterr().out
    assert [line for line in SHOWN[name] if line not in output] == []
    assert (tmp_path / "build" / f"{name}.tex").read_text().endswith("\\end{document}\n")
    if shutil.which("pdflatex"):
        assert faults_in(tmp_path / "build" / f"{name}.tex") == []


def test_a_false_identity_stops_the_script():
    x = sp.Symbol("x", positive=True)
    with pytest.raises(SystemExit, match="is not"):
        Document("Title", "Source").check("Wrong", sp.log(x + 1), sp.log(x))
