"""`rocsym derive --data`, and through it the reader of tables."""

import json
import re

import pytest

from rocsym.cli import contents, main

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
        (CLEAN.replace("0,0.75", "0"), "line 4, column 'score': the number is missing"),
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
        (b"\x1f\x8b\x08\0", "CSV UTF-8"),
        ("label,score\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_doubt_is_an_error_that_names_the_cause(run, content, words):
    status, err = run(content)
    assert status == 2 and words in err, err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "id,score,label\n1,1,9,0\n2,5,1,1\n3,2,8,0\n4,6,2,1\n",
            "line 2 has 4 cells.* 1,9 may be one number",
        ),
        ("score,label\n1,5,0\n2,7,1\n3,2,0\n", "1,5 may be one number"),
        ("name,score,label\nA,1,200.5,0\nB,2,100.5,1\nC,1,900.5,0\n", "1,200.5 may be one number"),
        ("name,score,label\nA,0.1,0,1\nB,0.9,1,0\nC,0.2,0,1\n", "row name, or the last column may lack"),
        ("id;score;label\n1;0,1;1;1\n2;0,9;2;0\n3;0,2;1;1\n", "the last column may lack"),
        ('"id","score","label"\n"A","3","0","1"\n"B","9","1","0"\n', "the last column may lack"),
        ("label,score,note\n0,850,\n1,1,200,\n", "line 3 has 4 cells.* 1,200 may be one number"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\nTotal,1,9\n", "line 5, column 'score': '9' is the sum"),
        ("name,label,score,age\nA,0,3,40\nB,1,2,50\nC,0,4,60\n合計,1,9,50\n", "--last-row"),
        ("id;label;score\n1;0;0,3\n2;1;0,3\n3;0;0,3\nSumme;1;1,0\n", "--last-row"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\n,1,9\n", "--last-row"),
        ("label,score\n0,0.1\n1,0.2\n1,0.30000000000000004\n", "--last-row"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\n999,1,9\n", "--last-row"),
        ("label,score\n0,3\n1,2\n1,4\n2,9\n", "--last-row"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\n4,1,9\n", "--last-row totals"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\nTotal,1,9\nMean,0,3\n", "line 5.* remove the rows"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\nMean,0,3\nSum,1,9\n", "line 6.* is the sum"),
        ("id,label,score\nTotal,1,9\n1,0,3\n2,1,2\n3,0,4\n", "line 2.* remove the rows"),
        ("name,label,score\nGesamt,1,9\nA,0,3\nB,1,2\nC,0,4\n", "line 2.* remove the rows"),
        *(
            (f"label,score,{title}\n0,1,9\n0,5,1\n1,2,1\n1,7,9\n", "--unweighted")
            for title in ("count(*)", "n()", "Count of id", "patient_count", "n_cases", "num", "Number", "#")
        ),
        ("label,score,loan_count\n0,1,9\n0,2,1\n1,1,1\n1,2,9\n", "--weight 'loan_count'"),
        ("label;score\n0;850\n0;950\n1;1,200\n1;2,500\n", "line 4, column 'score': '1,200' may be thousands"),
        ("label\tscore\n0\t5\n1\t7.234\n", "--decimal"),
        ("label,score\n0,850\n1,1.234\n", "--decimal"),
        ("label,score\n0,3\n1,1.200\n", "--decimal"),
        ('[{"label": 0, "score": 850}, {"label": 1, "score": "1,200"}]', "--decimal"),
        (lines("label,score,Freq", "{0},{1},{n}"), "--weight 'Freq' to use it, or --unweighted"),
        (lines("label,score,N", "{0},{1},{n}0"), "--weight 'N'"),
        (lines("label,score,sample weight", "{0},{1},0.{n}"), "--weight 'sample weight'"),
        (lines("label,score,count", '{0},{1},"{n},000"'), "--weight 'count'"),
    ],
)
def test_a_file_with_two_readings_is_refused(run, content, words):
    status, err = run(content)
    assert status == 2 and re.search(words, err), err


@pytest.mark.parametrize(
    ("content", "options", "area"),
    [
        ('"score","label"\n"1",5,0\n"2",7,1\n"3",2,0\n', "", "1"),
        ("label,score\n7,0,3\n12,1,2\n9,0,1\n", "", "1/2"),
        ("id,label,score\n1,101,0,3\n2,102,1,2\n3,103,0,1\n", "", "1/2"),
        ("label,score\n0,3,\n1,2,\n0,1,\n", "", "1/2"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\nTotal,1,9\n", "--last-row totals", "0"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\nTotal,1,9\n", "--last-row data", "1/2"),
        ("id,label,score\n1,0,3\n2,1,2\n3,0,4\n4,1,9\n", "--last-row data", "1/2"),
        ("id,label,score\n1,0,1\n2,1,2\n3,1,3\n4,0,4\n", "", "1/2"),
        ("name,label,score\nA,1,3\nB,1,2\nC,0,1\n", "", "1"),
        ("Number,label,score\n101,0,1\n102,1,5\n103,0,2\n", "", "1"),
        ("label,score,platelet_count\n0,1,250\n1,5,170\n0,2,310\n", "", "1"),
        ("name,label,score\nA,0,3\nB,1,2\nC,0,4\nTotal,1,8\n", "", "1/2"),
        ("label,score\n0,1\n1,2\n0,3\n", "", "1/2"),
        ("label,score,name\n0,1,A\n1,2,B\n0,3,C\n", "", "1/2"),
        ("label,score\n0,0\n1,1\n1,1\n", "", "1"),
        ("label,score\n0,0.1\n1,0.2\n1,0.4\n", "", "1"),
        ("label,score\nfalse,1\ntrue,2\ntrue,3\n", "", "1"),
        ("label;score\n0;850\n1;1,200\n", "--decimal point", "1"),
        ("label;score\n0;850\n1;1,200\n", "--decimal comma", "0"),
        ("label;score\n0;0,850\n0;2\n1;1,200\n", "", "1/2"),
        ("label;score;age\n0;2;41,5\n1;1,125;38\n", "", "0"),
        ("label;score\n0;1,850\n1;12,200\n", "", "1"),
        ("label,score\n0,2\n1,1.125\n", "", "0"),
        ('[{"label": 0, "score": 850}, {"label": 1, "score": 1.200}]', "--decimal comma", "0"),
        ("label,score,Freq\n0,1,9\n0,2,1\n1,1,1\n1,2,9\n", "--weight Freq", "9/10"),
        ("label,score,Freq\n0,1,9\n0,2,1\n1,1,1\n1,2,9\n", "--unweighted", "1/2"),
        ("label,count\n0,1\n1,5\n", "--score count", "1"),
        *(
            (lines("label,score,n", "{0},{1}," + n), "", "13/18")
            for n in ("{n}", "0.{n}", "-{n}", "P{n}", "80")
        ),
    ],
)
def test_a_file_with_one_reading_is_read(run, content, options, area):
    assert run(content, *options.split()) == (area, "")


def test_a_common_factor_matters_to_a_threshold(run):
    assert "--decimal" in run("label;score\n0;1,850\n1;12,200\n", "--measure", "best_threshold")[1]
    assert run("label,score\n0,1.850\n1,12.200\n", "--measure", "best_threshold")[0] == "1"


def test_the_size_limit(run, monkeypatch):
    monkeypatch.setattr(contents, "LARGEST_FILE", 20)
    assert "which is the limit" in run(CLEAN)[1]


def test_data_stand_alone(run, capsys):
    assert "--data" in run(CLEAN, "Normal(0, 1)")[1]
    assert (
        main(["derive", "--curve", "x", "--positive", "1"]) == main(["derive", "--data", "no such file"]) == 2
    )
    assert "cannot read no such file" in capsys.readouterr().err
