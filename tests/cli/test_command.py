"""The command, as a user runs it."""

import json
import math
import shutil
import subprocess
import sys

import mpmath
import pytest

from rocsym.cli import main
from rocsym.distributions.families import FAMILIES
from rocsym.errors import PrecisionError
from rocsym.result import Result

EXPONENTIALS = ("Exponential(rate=lambda_0)", "exponential(Rate=λ₁)")


@pytest.fixture
def run(capsys):
    def run(*args, status=0):
        ended = main(args)
        out, err = capsys.readouterr()
        assert ended == status, err
        assert len(err.splitlines()) == (1 if status else 0)
        return out, err

    return run


@pytest.fixture
def derive(run):
    """The rows of the JSON output, by name."""

    def derive(*args, status=0):
        out, _ = run("derive", *args, "--format", "json", status=status)
        return {row["name"]: row for row in json.loads(out)["results"]}

    return derive


def test_symbolic_laws_give_formulas_conditions_and_units(run):
    out, _ = run("derive", *EXPONENTIALS)
    assert [
        part for part in ("q^(λ₁/λ₀)", "λ₀/(λ₀ + λ₁)", "λ₀ > 0, λ₁ > 0", "in bits") if part not in out
    ] == []
    assert "≈" not in out


def test_a_curve_given_as_a_law(run):
    out, _ = run("derive", "--curve", "beta(2, 6)", "--digits", "20")
    assert "1201/(420 ln 2)" in out
    assert "≈ 4.1254208193039167910 (proved)" in out


@pytest.mark.parametrize("curve", ["x^(1/n)", "q**(1/n)", "exp(ln(x)/n)"])
def test_at_keeps_the_general_formula(derive, curve):
    row = derive("--curve", curve, "--at", "n=1000")["Dinegentropy"]
    assert row["formula"]["text"] == "(n - 1)^2/(n ln 2)"
    assert row["at"]["text"] == "998001/(1000 ln 2)"
    assert (row["decimal"], row["status"], row["unit"]) == ("1439.81109350223", "proved", "bits")


@pytest.mark.parametrize("at", [["--at", "λ0=0.3, lambda_1=0.1"], ["--at", "lambda_0=3", "--at", "λ₁=1"]])
def test_at_takes_any_spelling(derive, at):
    assert derive(*EXPONENTIALS, *at)["AUC"]["at"]["text"] == "3/4"


def test_a_curve_keeps_its_variable_when_a_parameter_gives_up_the_name(derive):
    name, row = next(iter(derive("Exponential(q)", "Exponential(1)", "--at", "q=3").items()))
    variable = name.removeprefix("ROC(").removesuffix(")")
    assert (row["formula"]["text"], row["at"]["text"]) == (f"{variable}^(1/q)", f"{variable}^(1/3)")


def test_at_for_some_of_the_parameters(derive):
    row = derive(*EXPONENTIALS, "--at", "lambda_1=1")["AUC"]
    assert (row["at"]["text"], row["decimal"]) == ("λ₀/(λ₀ + 1)", None)


@pytest.mark.parametrize(
    ("options", "area"), [([], "1/4"), (["--direction", "lower"], "3/4"), (["--lr"], "3/4")], ids=str
)
def test_direction_and_likelihood_ratio(derive, options, area):
    assert derive("Exponential(1)", "Exponential(3)", *options)["AUC"]["formula"]["text"] == area


def test_lr_shows_the_concentration_curve(derive):
    rows = derive("Exponential(a)", "Exponential(b)", "--lr", "--at", "a=3, b=1")
    assert rows["φ(p)"]["at"]["text"] == "1 - (1 - p)^(1/3)"


@pytest.mark.parametrize(
    "cases",
    [
        "length_biased(Exponential(1))",
        "GAMMA(2, scale=1)",
        "pdf(x*exp(−x), 0, inf)",
        "pdf(t*e^-t, t, 0, ∞)",
        "from_pdf(5*x*exp(-x), x, support=(0, oo), normalize=True)",
        "cdf(1 - (1 + x)*exp(-x), [0, inf])",
        "from_cdf(1 - (1 + y)*exp(-y), y, support=(0, oo))",
        "transform(Gamma(2, rate=2), 2*x)",
    ],
)
def test_spellings_of_one_law(derive, cases):
    assert derive("Exponential(1)", cases)["AUC"]["formula"]["text"] == "3/4"


def test_an_integral_gets_a_decimal(derive):
    row = derive("Logistic(0, 1)", "Normal(1, 1)", "--digits", "12")["AUC"]
    expected = mpmath.quad(lambda x: mpmath.npdf(x, 1, 1) / (1 + mpmath.exp(-x)), [-12, -3, 1, 5, 14])
    assert row["formula"]["form"] == "integral"
    assert row["status"] in ("proved", "estimated")
    assert float(row["decimal"]) == pytest.approx(float(expected), abs=1e-12)


def test_an_infinite_divergence(derive):
    assert float(derive("Uniform(0, 1)", "Uniform(0, 2)")["Dinegentropy"]["decimal"]) == math.inf


@pytest.mark.parametrize(
    ("error", "status", "reason"),
    [(PrecisionError("too hard"), 1, "too hard"), (KeyboardInterrupt(), 130, "interrupted")],
)
def test_a_failing_decimal_loses_no_formula(derive, monkeypatch, error, status, reason):
    evaluate = Result.evaluate

    def failing(result, digits):
        if result.unit:
            raise error
        return evaluate(result, digits)

    monkeypatch.setattr(Result, "evaluate", failing)
    rows = derive("--curve", "beta(1, 3)", "--digits", "3", status=status)
    assert rows["AUC"]["decimal"] == "0.750"
    last = rows["Dinegentropy"]
    assert (last["formula"]["text"], last["decimal"], last["error"]) == ("4/(3 ln 2)", None, reason)


def test_latex(run, tmp_path):
    out, _ = run(
        "derive",
        "Exponential(rate_of_decay)",
        "Exponential(1)",
        "--lr",
        "--at",
        "rate_of_decay=3",
        "--format",
        "latex",
    )
    assert r"\frac{4}{3 \ln 2}" in out
    if shutil.which("pdflatex"):
        document = (
            r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}" + out + r"\end{document}"
        )
        (tmp_path / "out.tex").write_text(document, encoding="ascii")
        subprocess.run(["pdflatex", "-interaction=batchmode", "out.tex"], cwd=tmp_path, check=True)


def test_families(run):
    out, _ = run("families")
    assert all(f"\n{family.__name__}(" in f"\n{out}" for family in FAMILIES)
    assert "Gamma(shape, rate=... or scale=...)" in out
    assert "StudentT(df, loc=0, scale=1)" in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["Normal(0, -1)", "Normal(0, 1)"], "sd must be positive"),
        (["Normal(nan, 1)", "Normal(0, 1)"], "NaN"),
        (["Normall(0, 1)", "Normal(0, 1)"], "did you mean Normal?"),
        (["Gaussian(0, 1)", "Normal(0, 1)"], "did you mean Normal?"),
        (["--curve", "x^n", "--at", "n=q"], "another name"),
        (["exp(1)", "exp(2)"], "did you mean Exponential?"),
        (["Gamma(2, 3)", "Normal(0, 1)"], "rate or a scale"),
        (["Normal(0, 1, sigma=2)", "Normal(0, 1)"], "no parameter sigma"),
        (["Normal(0, sd=1, SD=2)", "Normal(0, 1)"], "twice"),
        (["Normal", "Normal(0, 1)"], "not a law"),
        (["pdf(exp(-x))", "Normal(0, 1)"], "ends of the support"),
        (["pdf(3*exp(-x), 0, inf)", "Normal(0, 1)"], "normalize=True"),
        (["pdf(x, 0, 1, normalize=1)", "Normal(0, 1)"], "True or False"),
        (["pdf(x, 2, 0, 1)", "Normal(0, 1)"], "cannot be the variable"),
        (["length_biased()", "Normal(0, 1)"], "length_biased(LAW)"),
        (["Normal(0, 1)"], "two laws"),
        (["Normal(0, 1)", "--curve", "x"], "two laws"),
        (["--curve", "2*x"], "1"),
        (["--curve", "t^2"], "formula in x or q"),
        (["--curve", "bta(2, 6)"], "did you mean Beta?"),
        (["--curve", "x^(9**9**9)"], "1000 digits"),
        (["--curve", "x", "--direction", "lower"], "--direction"),
        (["--curve", "x^(1/n)", "--at", "m=2"], "there are: n"),
        (["--curve", "x^(1/n)", "--at", "n=-1"], "n > 0"),
        (["--curve", "x^(1/n)", "--at", "n=1,n=2"], "twice"),
        (["--curve", "x^(1/n)", "--at", "n"], "NAME=VALUE"),
        (["--curve", "x", "--digits", "1000000"], "--digits"),
        (["--curve", "x", "--format", "xml"], "--format"),
        (["--curve", "x", "--digit", "5"], "--digit"),
        (["--curve"], "--curve"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_bad_input_gets_one_line(run, args, cause):
    out, err = run("derive", *args, status=2)
    assert out == ""
    assert cause in err


def test_help_and_version(run):
    assert "derive" in run()[0]
    assert "--digits" in run("derive", "--help")[0]
    assert run("--version")[0].startswith("rocsym 0.")
    assert "derive" in run("derve", status=2)[1]


def test_python_m_runs_the_command():
    command = [sys.executable, "-m", "rocsym", "derive", "--curve", "9**9**9"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 2
    assert finished.stderr.startswith("rocsym: 9^9^9 needs a number of more than 1000 digits")
