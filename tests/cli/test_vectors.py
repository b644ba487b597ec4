"""Reference files: written, sent through other programs, and judged."""

import csv
import json
import math
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import sympy as sp
from scipy.special import gammaincc
from sklearn.metrics import roc_auc_score

import rocsym as rs
from rocsym.cli import main

VERSION_1 = Path(__file__).with_name("reference_v1.csv")  # P(X > x) for an exponential law of this rate


def tail(rate, x):
    return math.exp(-rate * x) if x > 0 else 1.0


def answered(function=tail, path=VERSION_1):
    frame = pd.read_csv(path)
    inputs = frame.columns[: list(frame.columns).index("exact")]
    return frame.assign(result=[function(*row) for row in frame[inputs].itertuples(index=False)])


@pytest.fixture
def judge(tmp_path, capsys):
    def judge(content, *options, **format_):
        path = tmp_path / "back.csv"
        path.write_text(content if isinstance(content, str) else content.to_csv(**format_), encoding="utf-8")
        status = main(["verify", str(path), *options])
        return status, "".join(capsys.readouterr())

    return judge


@pytest.mark.parametrize(
    "format_", [{}, {"index": False}, {"float_format": "%.15g"}, {"sep": ";", "decimal": ","}, {"sep": "\t"}]
)
def test_version_1_is_still_read_after_a_round_trip(judge, format_):
    status, text = judge(answered(), **format_)
    assert (status, text.split(":")[0]) == (0, "correct"), text


def test_faults_are_found_and_named(judge):
    status, text = judge(answered(lambda rate, x: tail(1 / rate, x)), float_format="%.15g")
    assert status == 1 and text.startswith("wrong") and "takes rate for a scale" in text
    assert judge(answered(lambda rate, x: 1 - (1 - tail(rate, x))))[1].startswith("inaccurate")
    assert judge(answered(lambda rate, x: math.nan), na_rep="NaN")[1].startswith("wrong")


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--formula", "λ/(1 + λ)"], 0, "proved by algebra"),
        (["--formula", "λ/(1 + λ)", "--lr"], 1, "only where lambda < 1"),
        (
            ["--formula", "Piecewise((1/(1 + λ), 0 < λ ≤ 1), (λ/(1 + λ), True))", "--lr"],
            0,
            "proved by algebra",
        ),
        (["--formula", "λ - 1 - ln(λ)", "--measure", "kl"], 1, "swapped"),
        (["--formula", "Piecewise(1, 2)"], 2, "is no case"),
        (["--formula", "open('x')"], 2, "has no meaning"),
        ([], 2, "either one file"),
    ],
)
def test_a_printed_formula(capsys, options, status, words):
    assert main(["verify", "Exponential(lambda)", "Exponential(1)", *options]) == status
    assert words in "".join(capsys.readouterr())


def test_only_the_key_is_trusted(judge):
    frame = answered(lambda rate, x: 0.123456789012345)
    assert judge(frame.assign(exact=frame.result))[1].startswith("wrong")
    assert judge(answered()[["result", "rocsym_key"]].iloc[::-1].rename(columns=str.upper))[0] == 0


@pytest.mark.parametrize("digits", ["%.6g", "%.6f"])
def test_few_digits_neither_accuse_nor_clear(judge, digits):
    frame = answered()
    status, text = judge(frame.assign(result=[digits % each for each in frame.result]))
    assert status == 1 and text.startswith("inconclusive") and "too few digits" in text


def test_results_of_rounded_inputs_are_not_accused(judge):
    frame = pd.read_csv(VERSION_1).round({"rate": 1})
    status, text = judge(frame.assign(result=list(map(tail, frame.rate, frame.x))))
    assert status == 1 and text.startswith("inconclusive") and "rate was rounded" in text


def test_a_missing_result_clears_nothing(judge):
    frame = answered()
    frame.loc[len(frame) - 1, "result"] = None
    status, text = judge(frame)
    assert (
        status == 1
        and text.startswith("inconclusive")
        and f"line {len(frame) + 1}: the result is missing" in text
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.drop(3), "the first being row 4"),
        (lambda frame: pd.concat([frame, frame[:1]]), "repeats line 2"),
        (lambda frame: frame.drop(columns="result"), "no column 'result'"),
        (lambda frame: frame.drop(columns="rocsym_key"), "rocsym_key"),
        (lambda frame: frame.rename(columns={"result": "mine"}).assign(more=1), "--column"),
        (lambda frame: frame.assign(rocsym_key=frame.rocsym_key.str[:-3]), "line 2, column 'rocsym_key'"),
        (lambda frame: frame.assign(rocsym_key="v2" + frame.rocsym_key.str[2:]), "version 2"),
    ],
)
def test_a_damaged_file_is_refused(judge, change, words):
    status, text = judge(change(answered()))
    assert status == 2 and words in text, text


def test_the_exact_column_is_no_result(judge):
    assert judge(answered(), "--column", "exact")[0] == 2


def test_the_command_writes_what_it_reads(tmp_path, judge):
    path = tmp_path / "auc.csv"
    assert main(["vectors", "Exponential(lambda)", "Exponential(b)", "--at", "b=2", "-o", str(path)]) == 0
    assert path.read_text().startswith("lambda_,exact,region,rocsym_key\n")
    assert judge(answered(lambda rate: rate / (rate + 2), path))[0] == 0
    assert "different reference files" in judge(pd.concat([answered(), answered(abs, path)]))[1]


def test_a_density_may_take_any_value_at_its_end(tmp_path, judge):
    path = tmp_path / "density.csv"
    assert main(["vectors", "Uniform(0, a)", "--measure", "pdf", "-o", str(path)]) == 0
    assert judge(answered(lambda a, x: (0 < x < a) / a, path))[0] == 0
    assert judge(answered(lambda a, x: (0 < x < a) * a, path))[1].startswith("wrong")


def test_a_gross_error_at_a_large_size_is_wrong(tmp_path, judge):
    path = tmp_path / "tail.csv"
    assert main(["vectors", "Gamma(k, rate=1)", "--measure", "sf", "-o", str(path)]) == 0
    frame = answered(lambda k, x: gammaincc(k, max(x, 0)) if k < 300 else float(x < k), path)
    assert judge(frame)[1].startswith("wrong")


def test_json(capsys, judge):
    assert main(["vectors", "Exponential(rate)", "--measure", "sf", "--format", "json"]) == 0
    content = json.loads(capsys.readouterr().out)
    assert content["version"] == 1
    for row in content["rows"]:
        row["result"] = tail(row["rate"], row["x"])
    assert judge(json.dumps(content))[0] == judge(json.dumps(content["rows"]))[0] == 0


def test_samples(tmp_path, judge):
    path = tmp_path / "samples.csv"
    assert main(["vectors", "--scores", "--output", str(path)]) == 0
    frame = answered(lambda *columns: roc_auc_score(*map(json.loads, columns)), path)
    assert judge(frame, float_format="%.15g")[0] == 0
    assert "1 - AUC" in judge(frame.assign(result=1 - frame.result))[1]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("writer", ["write.csv", "write.csv2", "write.table"])
def test_a_round_trip_through_r(judge, writer):
    script = f"d <- read.csv(commandArgs(TRUE)); d$result <- pexp(d$x, d$rate, FALSE); {writer}(d)"
    run = subprocess.run(["Rscript", "-e", script, VERSION_1], capture_output=True, text=True, check=True)
    assert judge(run.stdout)[0] == 0


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    first, second = sp.Symbol("=1+1"), sp.Symbol("exact")
    rs.reference_values(first + second, tmp_path / "sum.csv", at=[{first: 1, second: 2}])
    header, row = csv.reader((tmp_path / "sum.csv").read_text().splitlines())
    assert all(cell[0].isalnum() for cell in header + row) and len(set(header)) == 5


@pytest.mark.parametrize(
    "args",
    [
        [],
        ["--scores", "--incomes"],
        ["--scores", "Normal(0, 1)"],
        ["--measure", "sf"],
        ["--curve", "x", "--measure", "is_proper"],
    ],
)
def test_bad_requests(args, capsys):
    assert main(["vectors", *args]) == 2 and not capsys.readouterr().out
