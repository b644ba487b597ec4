"""Input past the limits is refused before SymPy is loaded, which takes most of a second."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("giant", ["x+" * 1000, "9**9**9", "1e999999999", "gamma(10**8)"], ids=range(4))
def test_a_giant_is_refused_without_loading_sympy(giant):
    command = [sys.executable, "-X", "importtime", "-m", "rocsym", "derive", "--curve", giant]
    *imports, complaint = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert "1000" in complaint
    assert not any("sympy" in line for line in imports)
