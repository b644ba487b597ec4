"""Workbooks, tables of counts, bins, incomes and DeLong's inference, from the command."""

import datetime
import io
import json
import math
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

from rocsym.cli import contents, main

# Of the 9 pairs of a case and a control, the case is higher in 6 and tied in 1.
ROWS = [[0, 0.1], [0, 0.4], [0, 0.75], [1, 0.4], [1, 1.125], [1, 0.5]]
HEADER, AREA = ["label", "score"], approx(13 / 18)
CLEAN = pd.DataFrame(ROWS, columns=HEADER).to_csv(index=False)
GRADES, COUNTS = "grade,good,bad\nA,50,2\nB,30,5\nC,20,3\n", "--controls good --cases bad"
ERROR = "Standard error (DeLong)"


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, options="", command="derive"):
        """The decimals and findings by name, with "err" for stderr. A refusal has only that."""
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main([command, "--data", str(path), "--format", "json", *options.split()])
        out, err = capsys.readouterr()
        assert status == (0 if out else 2)
        report = json.loads(out or '{"results": []}')
        decimals = {row["name"]: float(row["decimal"]) for row in report["results"] if row["decimal"]}
        return {**decimals, **report.get("findings", {}), "err": err}

    return run


def workbook(hidden=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def open_document(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{body}</table:table>')
    return file.getvalue()


def savetxt(**options):
    np.savetxt(file := io.BytesIO(), ROWS, **options)
    return file.getvalue()


def information_value(controls, cases):
    p, q = np.divide(controls, sum(controls)), np.divide(cases, sum(cases))
    return approx(sum((p - q) * np.log(p / q)))


def delong_error(labels, *markers):
    """Of one AUC or of the difference of two, by the definition, over all pairs."""
    is_case = np.array(labels) == 1
    wins = [np.sign(np.subtract.outer(each[is_case], each[~is_case])) / 2 for each in map(np.array, markers)]
    wins = wins[0] - sum(wins[1:])
    return math.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))


SAVED = {
    "title": workbook(data=[["Label and score"], [], HEADER, *ROWS]),
    "offset, with a remark": workbook(data=[[None, *HEADER], *([None, *row, None, "a\nb"] for row in ROWS)]),
    "notes first": workbook(notes=[["Study 7"]], data=[HEADER, *ROWS]),
    "hidden copy": workbook(["old"], old=[HEADER, *ROWS[2:]], data=[HEADER, *ROWS]),
    "as text": workbook(data=[HEADER, *([str(a), str(b).replace(".", ",")] for a, b in ROWS)]),
    "dates": workbook(data=[["on", *HEADER], *([datetime.date(2024, 1, 2), a == 1, b] for a, b in ROWS)]),
    "ods": open_document([HEADER, *ROWS]),
    "savetxt": savetxt(header="label score"),
    "savetxt, commas": savetxt(header="Run 7\nlabel, score", delimiter=","),
    "savetxt, other header": savetxt(header="label,score", fmt="%8.3f"),
    "spaces": "Label and score\n" + pd.DataFrame(ROWS, columns=HEADER).to_string(),
    "two-line title": '"Age\r\n(years)",label,score\r\n' + "".join(f"7,{a}.00,{b}\r\n" for a, b in ROWS),
    "percent": "label;score\n" + "".join(f"{a};{100 * b:g} %\n".replace(".", ",") for a, b in ROWS),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "minus sign": CLEAN.replace("0.1\n", "−1\n"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_it_is_saved(run, name):
    assert run(SAVED[name])["AUC"] == AREA


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_titles_and_labels_in_any_encoding(run, encoding):
    table = "€;µg±\nbénin;0,1\ndécédé;0,5\nbénin;0,25\n".encode(encoding)
    assert run(table, "--label € --score µg± --positive décédé")["AUC"] == 1


def test_sheets(run):
    book = workbook(train=[HEADER, [0, 1], [1, 2]], test=[HEADER, *ROWS])
    assert "['train', 'test']; choose one with --sheet" in run(book)["err"]
    assert run(book, "--sheet test")["AUC"] == AREA
    assert "no sheet 'tset'" in run(book, "--sheet tset")["err"]


def test_a_stored_number_is_never_thousands(run):
    assert run(workbook(data=[HEADER, [0, 850], [1, 1.234]]))["AUC"] == 0
    assert "--decimal" in run(workbook(data=[HEADER, [0, 850], [1, "1.234"]]))["err"]


def test_a_workbook_that_is_too_large_or_damaged(run, monkeypatch):
    book = workbook(data=[HEADER, *ROWS])
    assert "cannot read" in run(book[:-100])["err"]
    with zipfile.ZipFile(file := io.BytesIO(book), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    monkeypatch.setattr(contents, "LARGEST_FILE", 100_000)
    assert "would unpack" in run(file.getvalue())["err"]


@pytest.mark.parametrize(
    "content",
    [savetxt(), savetxt(header="remark", delimiter=";"), CLEAN.split("\n", 1)[1], workbook(data=ROWS)],
    ids=range(4),
)
def test_no_header(run, content):
    assert "--no-header" in run(content)["err"]
    assert run(content, "--no-header --label 1 --score 2")["AUC"] == AREA


@pytest.mark.parametrize("row", ["0,", "1,NA", "0,nan", "?,3", "None,3", "1,#N/A", "0,#DIV/0!", "Source: us"])
def test_a_row_is_dropped_only_if_asked(run, row):
    table = f"{CLEAN}{row}\n"
    refusal, dropped = run(table)["err"], run(table, "--drop-missing")
    assert "line 8" in refusal and "--drop-missing" in refusal
    assert dropped["AUC"] == AREA and "left out 1 of 7 rows" in dropped["err"]


def test_a_missing_cell_that_is_not_in_use_drops_nothing(run):
    assert run("label,score,age\n0,1,NA\n1,2,\n", "--drop-missing")["err"] == ""


def test_a_table_of_counts(run):
    found = run(GRADES, COUNTS)
    assert found["AUC"] == approx((2 * 25 + 5 * 65 + 3 * 90) / 1000)
    assert found["Information value"] == information_value([50, 30, 20], [2, 5, 3])
    grades = np.repeat([1, 2, 3] * 2, [50, 30, 20, 2, 5, 3])
    assert found[ERROR] == approx(delong_error([0] * 100 + [1] * 10, grades))
    assert run("points,good,bad\n9,20,3\n1,50,2\n4,30,5\n", f"{COUNTS} --score points") == found
    assert run(GRADES + "Total,100,10\n", f"{COUNTS} --last-row totals") == found


def test_bins(run):
    table = "label,score\n" + "".join(f"{each},{n}\n" for n, each in enumerate("000101001110", 1))
    for options in ("--cuts 4,8", "--bins 3", "--bins 3 --direction lower"):
        found = run(table, options)
        assert (found["Cuts"], found["Information value"]) == (
            "4, 8",
            information_value([3, 3, 1], [1, 1, 3]),
        )
    assert "Why infinite" in run(table, "--cuts 2")


def test_a_double_written_in_full_still_lies_on_its_cut(run):
    assert run(savetxt(header="label score"), "--cuts 0.4") == run(CLEAN, "--cuts 0.4")
    assert run("label,score\n0,0.1\n1,0.10000000000000001\n")["AUC"] == 1


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("income\n1\n1\n2\n6\n", ""),
        ('"x"\n"1" 1\n"2" 1\n"3" 2\n"4" 6\n', "--score x"),
        ('income\n$500.00\n$500.00\n"$1,000.00"\n"$3,000.00"\n', ""),
        ("income\n0,5\n0,5\n1\n3\n", ""),
        ("income,homes\n1,2\n2,1\n6,1\n", "--weight homes"),
        ("1\n1\n\n2\n6\n", "--no-header --score 1 --drop-missing"),
    ],
)
def test_incomes(run, content, options):
    incomes = np.array([1, 1, 2, 6])
    gini = abs(np.subtract.outer(incomes, incomes)).mean() / (2 * incomes.mean())
    assert run(content, f"--lorenz {options}")["Gini"] == approx(gini)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (GRADES + "Total,100,10\n", COUNTS, "line 5, column 'good': '100' is the sum"),
        (GRADES + "Total,101,10\n", COUNTS, "--last-row totals"),
        (GRADES, f"{COUNTS} --score grade", "words have no order"),
        (GRADES.replace("C,", "Subtotal,80,7\nC,"), COUNTS, "line 4"),
        (GRADES, "--controls good", "both --controls and --cases"),
        (GRADES.replace("30", "-30"), COUNTS, "line 3, column 'good'"),
        ("income\n1\n\n3\n", "--lorenz", "line 3, column 'income': the number is missing"),
        ("income\n1,5\n2,25\n", "--lorenz", "--delimiter none"),
        ("0,NA\n" + CLEAN, "", "line 1 has data above the header"),
        ("0,5\n" + CLEAN, "", "line 1 has data above the header"),
        ("1,0\n0,1\n1,3\n", "--label 0 --score 1", "line 1 may be titles or data"),
        ("id,label,score\nA,0,1\nB,0,2\nSubtotal,0,3\nC,1,2\nD,1,7\n", "", "line 4"),
        ("town,income\nA,10\nB,25\n2020 total,35\nC,40\n", "--lorenz", "line 4, column 'income'"),
        ("town,income\nA,10\nB,25\nC,41\nAverage,25.3\n", "--lorenz", "--last-row totals"),
        (GRADES.replace("30", ""), COUNTS, "write 0"),
        ("income\n$1\n€2\n", "--lorenz", "line 2"),
        ("income\n" + "7\n" * 12 + "84\n", "--lorenz", "--last-row totals"),
        (CLEAN, "--cuts 0,5,1,5", "rising numbers"),
        (CLEAN, "--cuts 40,50", "one bin"),
        (CLEAN, "--cuts 0.4 --bins 2", "does not go with"),
        (CLEAN, "--lorenz --bins 2", "does not go with"),
        (CLEAN, "--score a --score b", "rocsym compare"),
        (CLEAN, "--sheet a", "is for a workbook"),
    ],
)
def test_a_refusal_says_why(run, content, options, words):
    found = run(content, options)
    assert list(found) == ["err"] and words in found["err"], found


def test_the_standard_error_is_shown_where_it_exists(run):
    assert run(CLEAN)[ERROR] == approx(delong_error(*zip(*ROWS, strict=True)))
    for found in (run(CLEAN, "--lr"), run("label,score\n0,1\n0,2\n1,3\n"), run(GRADES + "D,0.5,1\n", COUNTS)):
        assert "AUC" in found and ERROR not in found


@pytest.mark.parametrize(("options", "sign"), [("", 1), ("--direction higher --direction lower", -1)])
def test_two_markers(run, options, sign):
    table = pd.DataFrame(ROWS, columns=HEADER).assign(age=[3, 1, 4, 1, 5, 9], homes=[2, 1, 1, 3, 1, 2])
    found = run(table.to_csv(), f"--score score --score age --weight homes {options}", "compare")
    subjects = table.loc[table.index.repeat(table.homes)]
    error = delong_error(subjects.label, subjects.score, sign * subjects.age)
    difference = found["AUC, first"] - found["AUC, second"]
    assert (found["Difference of AUCs"], found[ERROR]) == approx((difference, error))
    assert found["p, two-sided"] == approx(2 * norm.sf(abs(difference) / error))


def test_two_markers_without_a_test(run):
    table, scores = "label,a,b\n0,1,2\n1,2,1\n1,5,4\n", "--score a --score b"
    assert "at least two controls" in run(table, scores, "compare")["DeLong's test"]
    assert "--score" in run(table, "--score a", "compare")["err"]


def test_a_title_stays_text_in_latex(tmp_path, capsys):
    (path := tmp_path / "table.csv").write_text("label,a_1 & 5%,\\b\n0,1,2\n0,3,1\n1,2,4\n1,4,3\n")
    assert (
        main(["compare", "--data", str(path), "--score", "a_1 & 5%", "--score", "\\b", "--format", "latex"])
        == 0
    )
    assert "First: a\\_1 \\& 5\\%\n\\par Second: \\textbackslash{}b" in capsys.readouterr().out


RATINGS = "1,2\n0,1\n0,3\n1,4\n0,2\n1,5\n"  # of 9 pairs, the case is higher in 7 and tied in 1
BY_PLACE = "--label 1 --score 2"


@pytest.mark.parametrize(
    ("content", "options", "words", "mend", "area"),
    [
        (RATINGS, BY_PLACE, "line 1 may be titles or data", "--first-row data", 5 / 6),
        (RATINGS, BY_PLACE, "line 1 may be titles or data", "--first-row titles", 1),
        ("1,2,Al\n0,1,Bo\n0,3,Cy\n1,4,Di\n", BY_PLACE, "line 1 may", "--first-row data", 3 / 4),
        ("0,1\n0,3\n1,2\n1,4\n0,2\n1,5\n", BY_PLACE, "line 1 has data above", "--no-header", 5 / 6),
        (CLEAN.replace("label,score", "0,1"), "", "even 0 and 1", "--label 0 --score 1", 13 / 18),
        *(
            (CLEAN.replace("label,score", "0,1"), f"--no-header {BY_PLACE}", "line 1 may", *each)
            for each in (("--first-row titles", 13 / 18), ("--first-row data", 15 / 24))
        ),
        ("0,1\n" + "0,35\n1,62\n" * 5, f"--no-header {BY_PLACE}", "line 1 may", "--first-row titles", 1),
        ("0 1 200\n1 25 000\n", f"--no-header {BY_PLACE}", "if 1 200 is one", "--delimiter space", 1),
        ("score,good,bad\n3,20,30\n1,50,2\n2,30,5\n", COUNTS, "do not rise", "--score score", 123 / 148),
        ("prob,good,bad\n5%,3,1\n5%,1,3\n", COUNTS, "do not rise", "--score prob", 1 / 2),
        ("points,good,bad\n10,3,1\n20,1,3\n", f"{COUNTS} --cuts 15", "--score", "--score points", 3 / 4),
        ("id,label,score\nA,0,1\nB,1,2\nC,0,6\nMean,0,3\n", "", "line 5", "--last-row totals", 1 / 2),
    ],
)
def test_the_advice_of_a_refusal_mends_it(run, content, options, words, mend, area):
    refusal = run(content, options)
    assert list(refusal) == ["err"] and words in refusal["err"]
    assert run(content, f"{options} {mend}")["AUC"] == approx(area)


@pytest.mark.parametrize(
    ("content", "options", "area"),
    [
        ("0,1\n0,3\n1,2\n1,4\n", "--label 0 --score 1", 1 / 2),
        ("0,1\n0,3\n1,2\n1,4\n", f"--no-header {BY_PLACE}", 3 / 4),
        (pd.DataFrame([["a", *row] for row in ROWS]).to_csv(), BY_PLACE, 13 / 18),
        ("grade,1,2\nA,3,1\nB,1,3\n", "--controls 1 --cases 2", 3 / 4),
        ("score,good,bad\n10,3,1\n20,1,3\n", COUNTS, 3 / 4),
        ("Patients,6\n2024\n" + CLEAN, "", 13 / 18),
        ("fill,label,score\nzero,0,1\nzero,1,2\nmean,0,4\nmean,1,5\n", "", 3 / 4),
        ("grade,good,bad\nPoor,5,0\nAverage,3,0\nGood,1,2\n", COUNTS, 17 / 18),
    ],
)
def test_what_only_resembles_a_doubt_is_read(run, content, options, area):
    assert run(content, options)["AUC"] == approx(area)


@pytest.mark.parametrize("delimiter", " ,")
@pytest.mark.parametrize(("top", "options"), [("income\n", ""), ("", "--no-header --score 1")])
@pytest.mark.parametrize("incomes", [[1200, 25000, 43500, 2900], [1250500, 2300, 2900]])
def test_grouped_incomes_are_never_split(run, incomes, top, options, delimiter):
    table = top + "".join(f"{each:,}\n" for each in incomes).replace(",", delimiter)
    gini = approx(abs(np.subtract.outer(incomes, incomes)).mean() / (2 * np.mean(incomes)))
    found = run(table, f"--lorenz {options}")
    assert found["Gini"] == gini if " 000" in table else "--delimiter none" in found["err"]
    assert run(table, f"--lorenz {options} --delimiter none --decimal point")["Gini"] == gini


def test_a_merged_cell_stands_in_each_of_its_rows(run):
    pd.DataFrame(ROWS, columns=HEADER).assign(age=7).set_index(HEADER).to_excel(file := io.BytesIO())
    assert run(file.getvalue())["AUC"] == run(file.getvalue(), "--drop-missing")["AUC"] == AREA


@pytest.mark.parametrize("name", ['"{}" ', ""])
def test_an_empty_cell_between_two_spaces(run, name):
    rows = [*ROWS[:2], [1, ""], *ROWS[2:]]
    table = '"label" "score" "age"\n' + "".join(
        f"{name.format(n)}{a} {b} 7\n" for n, (a, b) in enumerate(rows)
    )
    assert "line 4, column 'score'" in run(table)["err"]
    assert run(table, "--drop-missing")["AUC"] == AREA


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (workbook(data=[HEADER, [0, "=1+1"], [1, "=2+2"]]), "formulas"),
        ("label,score\n0,1\n,3\n1,2\n,4\n", "on every row"),
    ],
    ids=["formulas", "groups"],
)
def test_an_empty_cell_that_stands_for_something_is_not_to_be_dropped(run, content, words):
    assert words in run(content)["err"] and "--drop-missing" not in run(content)["err"]
