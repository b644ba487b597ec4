"""The options --steps, --output and --plot."""

import json

import pytest

from rocsym.cli import main

PAIR = ["derive", "Exponential(rate=a)", "Exponential(rate=b)"]


def test_steps_in_each_format(capsys):
    assert main([*PAIR, "--steps"]) == 0
    assert "gamma integral" in capsys.readouterr().out
    assert main([*PAIR, "--steps", "--format", "latex"]) == 0
    assert "By the gamma integral," in capsys.readouterr().out
    assert main([*PAIR, "--steps", "--format", "json"]) == 0
    steps = json.loads(capsys.readouterr().out)["results"][1]["steps"]
    assert (steps[0]["rule"], steps[-1]["text"]) == ("definition", "a/(a + b)")


def test_a_document_and_a_plot(tmp_path):
    document, plot = tmp_path / "out.tex", tmp_path / "out.svg"
    assert main([*PAIR, "--at", "a=2,b=1", "--output", str(document), "--plot", str(plot)]) == 0
    assert all(
        each in document.read_text() for each in (r"\frac{a}{a + b}", r"\frac{2}{3}", r"\end{document}")
    )
    assert "rocsym-line-0" in plot.read_text()


def test_a_comparison(tmp_path):
    document = tmp_path / "both.md"
    assert main(["compare", "beta(1, 3)", "beta(2, 6)", "--output", str(document)]) == 0
    assert "0.28015793" in document.read_text()


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("--plot", "a.png", "--at a="),
        ("--plot", "a.tex", "must end in"),
        ("--output", "no/a.tex", "no directory"),
    ],
)
def test_bad_input(option, name, cause, tmp_path, capsys):
    assert main([*PAIR, option, str(tmp_path / name)]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
