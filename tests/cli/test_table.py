"""`rocsym derive --data`, and through it the reader of tables."""

import json

import pytest

from rocsym.cli import main, table

# Of the 9 pairs of a case and a control, the case is higher in 6 and tied in 1.
CLEAN = "label,score\n0,0.1\n0,0.4\n0,0.75\n1,0.4\n1,0.5\n1,1250\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()[1:]]


def lines(header, row):
    return header + "\n" + "".join(row.format(*cells, n=n) + "\n" for n, cells in enumerate(ROWS, 1))


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options):
        path = tmp_path / "scores.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["derive", "--data", str(path), "--format", "json", *options])
        out, err = capsys.readouterr()
        if status:
            return status, err
        return next(row["formula"]["text"] for row in json.loads(out)["results"] if row["name"] == "AUC"), err

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.upper(),
        lines('"","label","score"', '"{n}",{0},{1}'),
        lines('"label" "score"', '"{n}" {0} {1}'),
        lines("label,score", "{n},{0},{1}"),
        lines(",Score,Label", "{n},{1},{0}.0"),
        lines("y_true,y_score,note", '{0},{1},"two\nlines, ""quoted"""'),
        lines("label,score,note", "{0},{1},Zoë").encode("cp1252"),
        CLEAN.replace("\n0,", "\nFALSE,").replace("\n1,", "\nTRUE,"),
        CLEAN.replace("1250", "Inf").replace("0.1", "−1E-3"),
        CLEAN.replace("1250", '"1,250.00"'),
    ],
)
def test_a_file_as_people_save_it(run, content):
    assert run(content) == ("13/18", "")


def test_a_title_is_passed_over_aloud(run):
    area, err = run("The label and score of each patient\n\n" + CLEAN)
    assert area == "13/18" and "line 1: passed over" in err


def test_options(run):
    words = lines("ill,psa,n", "{0},{1},{n}").replace("\n0,", "\nno,").replace("\n1,", "\nYes,")
    named = ("--label", "ILL", "--score", "psa", "--positive", "yes")
    assert run(words, *named)[0] == run(CLEAN, "--positive", "0", "--direction", "lower")[0] == "13/18"
    assert run(words, *named, "--weight", "n")[0] == "59/90"  # (4·2 + 5·3 + 6·6)/(6·15)
    assert run("label;score\n0;1.250\n1;2\n", "--decimal", "point")[0] == "1"
    assert run("label;score\n0;1.250\n1;2\n", "--decimal", "comma")[0] == "0"


def test_digits_beyond_a_double_still_count(run):
    assert run("label,score\n0,0.1\n1,0.10000000000000000001\n")[0] == "1"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("0.75", ""), "line 4, column 'score': the number is missing"),
        (CLEAN.replace("0.75", "NA"), "line 4, column 'score': the number is missing"),
        (CLEAN.replace("0.75", "NaN"), "line 4, column 'score': the number is missing"),
        (CLEAN.replace("0,0.75", ",0.75"), "line 4, column 'label': the label is missing"),
        (CLEAN.replace("0,0.75", "2,0.75"), "line 5, column 'label': '1' is a third label"),
        (CLEAN.replace("0,0.75", "0"), "line 4 has 1 cells"),
        (CLEAN.replace("0.75", "0,75"), "line 4 has 3 cells"),
        (CLEAN.replace("1250", "1.25").replace(".", ","), "line 2 has 3 cells"),
        (CLEAN.replace("0.75", "high"), "line 4, column 'score': 'high' is not a number"),
        (CLEAN.replace("0.75", "1e999999999"), "is not a number"),
        (CLEAN.replace("0.75", '"0.75'), "line 4"),
        (CLEAN.replace("0.75", '"0,75"'), "decimal comma, but line 2 has a point"),
        (CLEAN.replace("1250", '"1,250"'), "line 7, column 'score': '1,250' may be thousands"),
        ("label;score\n0;1.250\n1;2\n", "--decimal"),
        (CLEAN.replace("\n0,", "\n2,"), "--positive"),
        (CLEAN.replace("\n0,", "\n1,"), "both controls and cases"),
        (lines("label,score,Score", "{0},{1},{n}").replace("score", "SCORE"), "2 columns named score"),
        (lines("y,class,score", "{0},{0},{1}"), "--label"),
        (CLEAN.replace("score", "psa"), "--score"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ("label,score\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_doubt_is_an_error_that_names_the_cause(run, content, words):
    status, err = run(content)
    assert status == 2 and words in err, err


def test_the_size_limit(run, monkeypatch):
    monkeypatch.setattr(table, "LARGEST_FILE", 20)
    assert "which is the limit" in run(CLEAN)[1]


def test_data_stand_alone(run, capsys):
    assert "--data" in run(CLEAN, "Normal(0, 1)")[1]
    assert (
        main(["derive", "--curve", "x", "--positive", "1"]) == main(["derive", "--data", "no such file"]) == 2
    )
    assert "cannot read no such file" in capsys.readouterr().err
