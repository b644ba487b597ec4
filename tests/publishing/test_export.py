"""Documents: what they hold, that text stays text, and that a failure loses nothing."""

import re
from dataclasses import replace

import pytest
import sympy as sp

import rocsym as rs
from derivations.__main__ import faults_in
from rocsym.publishing import Table, documents, glossary
from tests.support.tex import needs_tex

a, b = sp.symbols("a b", positive=True)
CURVE = rs.roc(rs.Exponential(a), rs.Exponential(b))
HOSTILE = r"50% of $x_1 & \input{secret} <b>|#[a](b) 率"


@pytest.fixture(scope="module")
def everything():
    odd = sp.Symbol(HOSTILE, positive=True)
    x = sp.Symbol("x")
    first, second = rs.roc_from_cdf(rs.Beta(1, 3)), rs.roc_from_scores([0, 1, 0, 1, 1], [1, 2, 3, 4, 3])
    return {
        HOSTILE: [HOSTILE, "long" * 60, rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(odd, 1)))],
        "Both": rs.compare(first, second),
        "Typed": rs.lorenz_curve(rs.from_pdf(6 * x * (1 - x), x, support=(0, 1))),
        "More": [
            rs.likelihood_ratio(rs.Exponential(2), rs.Exponential(1)),
            rs.kl_terms(CURVE),
            rs.verify(lambda a, b: b / (a + b), rs.auc(CURVE)),
            Table(["n", HOSTILE], [[n, sp.expand((a + b) ** n)] for n in range(15)]),
        ],
    }


def test_a_derivation_has_its_parts(tmp_path):
    text = rs.export({"AUC": rs.auc(CURVE)}, tmp_path / "auc.tex").read_text()
    parts = [
        "$a, b > 0$",
        "outranks",
        "By the gamma integral",
        r"\text{AUC} = \frac{a}{a + b}",
        "Numeric checks",
    ]
    assert sorted(parts, key=text.index) == parts
    assert text.count(r"\frac{a}{a + b}") == 1
    rows = re.findall(r"\$a = (\d\.?\d?)\$, \$b = (\d\.?\d?)\$ & \$(\S+)\$ & \$(\S+)\$", text)
    assert len(rows) == 1
    for first, second, *both in (map(sp.Rational, row) for row in rows):
        assert [float(each) for each in both] == pytest.approx(
            [float(first / (first + second))] * 2, rel=1e-7
        )


def test_a_check_that_fails_stops_the_export(tmp_path):
    with pytest.raises(rs.PrecisionError, match="its definition"):
        rs.export(replace(rs.auc(CURVE), expr=b / (a + b)), tmp_path / "wrong.tex")


def test_only_the_functions_in_use_are_defined(tmp_path):
    curve = rs.roc(rs.Gamma(a, rate=1), rs.Gamma(b, rate=1))
    text = rs.export(rs.auc(curve), tmp_path / "gamma.md", steps=False).read_text()
    assert "regularised incomplete beta function" in text
    assert "normal" not in text


def test_text_stays_text(everything, tmp_path):
    tex, markdown = (
        rs.export(everything[HOSTILE], tmp_path / f"odd.{suffix}", title=HOSTILE, steps=False).read_text(
            "utf-8"
        )
        for suffix in ("tex", "md")
    )
    assert r"\input" not in tex
    assert r"50\% of \$x\_1 \&" in tex
    assert "<b>" not in markdown
    assert r"\$x\_1 \& \\input\{secret\} \<b\>\|\#\[a\](b)" in markdown


@needs_tex
def test_a_fragment_fits_an_article(everything, tmp_path):
    objects = [
        everything,
        Table(["Definitions"], [[glossary.with_math(text)] for text in glossary.DEFINITIONS.values()]),
    ]
    rs.export(objects, tmp_path / "part.tex", title=HOSTILE, standalone=False)
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb,booktabs,graphicx,longtable}"
        r"\begin{document}\input{part}\end{document}"
    )
    assert faults_in(tmp_path / "main.tex") == []


def test_figures_go_beside_the_document(tmp_path):
    text = rs.export(CURVE.subs(a=2, b=1), tmp_path / "my 5%.md", steps=False).read_text()
    (name,) = re.findall(r"!\[.*\]\(([\w.-]+)\)", text)
    assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")


def test_a_failure_leaves_the_old_files_whole(tmp_path, monkeypatch):
    path = rs.export(CURVE.subs(a=2, b=1), tmp_path / "kept.tex", steps=False)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(rs.ParameterError, match="cannot export"):
        rs.export([CURVE.subs(a=3, b=1), object()], path)

    def full(self, content):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(documents.Path, "write_bytes", full)
    with pytest.raises(rs.ParameterError, match="No space left"):
        rs.export(CURVE.subs(a=3, b=1), path, steps=False)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("objects", "name", "cause"),
    [
        (CURVE, "a.docx", "must end in"),
        (CURVE, "none/a.tex", "no directory"),
        ([], "a.tex", "nothing to export"),
    ],
)
def test_bad_input(objects, name, cause, tmp_path):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.export(objects, tmp_path / name)


def test_the_densities_of_two_laws_are_not_set_equal(tmp_path):
    laws = [rs.sum_of(rs.Exponential(rate), rs.Normal(0, 1)) for rate in (1, 2)]
    text = rs.export(rs.auc(rs.roc(*laws)), tmp_path / "noise.md").read_text()
    equations = [part for part in text.split("$") if part.strip().startswith("f(x) =")]
    assert [each.count("=") for each in equations] == [1, 1]
