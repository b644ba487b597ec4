import shutil

import pytest

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
