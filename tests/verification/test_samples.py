"""Sound and faulty measures of samples."""

from functools import partial
from itertools import count

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats
from sklearn import metrics

import rocsym as rs
from rocsym.verification import growth

RAW = partial(rs.auc, fpr=(0, 0.3))


def pairs(labels, scores, tie=0.5):
    cases, controls = scores[labels == 1, None], scores[labels == 0]
    return (cases > controls).mean() + tie * (cases == controls).mean()


def rank_sum(labels, scores, method="average"):
    cases, controls = labels.sum(), (1 - labels).sum()
    return (stats.rankdata(scores, method)[labels == 1].sum() - cases * (cases + 1) / 2) / (cases * controls)


def without_last_strip(labels, scores):
    fpr, tpr, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    return (np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)[fpr[1:] <= 0.3].sum()


def staircase(labels, scores):
    hits = labels[np.argsort(-scores, kind="stable")]
    return [np.append(0, each.cumsum()) / each.sum() for each in (1 - hits, hits)]


def delong(labels, scores, ddof=1, tie=0.5):
    cases, controls = scores[labels == 1, None], scores[labels == 0]
    wins = (cases > controls) + tie * (cases == controls)
    return wins.mean(1).var(ddof=ddof) / len(cases) + wins.mean(0).var(ddof=ddof) / len(controls)


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    monkeypatch.setattr(growth, "clock", lambda: 0)


def sorted_gini(values):
    values.sort()
    n = len(values)
    return 2 * (np.arange(1, n + 1) * values).sum() / (n * values.sum()) - (n + 1) / n


@pytest.mark.parametrize(
    ("function", "measure"),
    [
        (pairs, rs.auc),
        (rank_sum, rs.auc),
        (lambda labels, scores: 2 * rank_sum(labels, scores) - 1, rs.gini),
        (partial(metrics.roc_auc_score, max_fpr=0.3), partial(RAW, standardize=True)),
        (metrics.average_precision_score, rs.average_precision),
        (metrics.roc_curve, rs.roc),
        (lambda y, s: [each[::-1] for each in metrics.roc_curve(y, s, drop_intermediate=False)], rs.roc),
    ],
)
def test_a_sound_function_of_scores_is_not_accused(function, measure):
    report = rs.verify_on_scores(function, measure)
    report.assert_correct()
    assert report.example is None and not report.diagnosis


@pytest.mark.parametrize(
    ("function", "measure", "verdict", "words"),
    [
        (partial(pairs, tie=0), rs.auc, "wrong", "as 0"),
        (partial(pairs, tie=1), rs.auc, "wrong", "as 1"),
        (partial(rank_sum, method="ordinal"), rs.auc, "wrong", "order of the rows"),
        (lambda y, s: pairs(y, -s), rs.auc, "wrong", "1 - AUC"),
        (lambda y, s: max(pairs(y, s), pairs(y, -s)), rs.auc, "wrong", "max(AUC, 1 - AUC)"),
        (lambda y, s: 2 * pairs(y, s) - 1, rs.auc, "wrong", "the Gini"),
        (lambda y, s: pairs(y, s.astype("f")), rs.auc, "inaccurate", "float32"),
        (lambda y, s: pairs(y, special.expit(s)), rs.auc, "inaccurate", "sigmoid"),
        (lambda y, s: pairs(y, s.round(6)), rs.auc, "inaccurate", "least step between values"),
        (partial(rank_sum, method="max"), rs.auc, "wrong", "only where the sample has ties"),
        (lambda y, s: metrics.roc_curve(y, s)[1::-1], rs.roc, "wrong", "in the other order"),
        (lambda y, s: [each[1:] for each in metrics.roc_curve(y, s)], rs.roc, "wrong", "(0, 0)"),
        (lambda y, s: metrics.roc_curve(y, s.round()), rs.roc, "wrong", "least step between values"),
        (staircase, rs.roc, "wrong", "earlier rows higher"),
        (partial(metrics.roc_auc_score, max_fpr=0.3), RAW, "wrong", "McClish"),
        (without_last_strip, RAW, "wrong", "last strip"),
    ],
)
def test_a_faulty_function_of_scores_is_caught(function, measure, verdict, words):
    report = rs.verify_on_scores(function, measure)
    assert report.verdict == verdict, report
    assert words in report.diagnosis, report
    assert report.example.has_failed and len(report.example.inputs["labels"]) <= 3


def test_the_smallest_example_is_plain():
    example = rs.verify_on_scores(partial(pairs, tie=1), rs.auc).example
    assert sorted(example.inputs["labels"]) == [0, 1] and len(set(example.inputs["scores"])) == 1
    assert (example.value, example.exact) == (1, 0.5)


def test_a_fault_that_needs_many_rows_keeps_just_those():
    report = rs.verify_on_scores(lambda y, s: pairs(y, s) + (len(y) > 20), rs.auc)
    assert len(report.example.inputs["labels"]) == 21


def test_a_gross_error_on_a_hundred_rows_is_wrong():
    scores = rs.verify_on_scores(lambda y, s: rank_sum(y[:50], s[:50]), rs.auc)
    incomes = rs.verify_on_incomes(lambda x: sorted_gini(x[:50]), rs.gini)
    for report, name in ((scores, "scores"), (incomes, "values")):
        wrong = {len(check.inputs[name]) for check in report.failures if check.outcome == "wrong"}
        assert report.verdict == "wrong" and (min(wrong), max(wrong)) == (100, 500)


def test_rounding_that_grows_with_the_rows_is_allowed():
    def by_shares(values):
        shares = np.cumsum(np.sort(values) / values.sum())
        return 1 - (2 * shares.sum() - shares[-1]) / len(values)

    rs.verify_on_incomes(by_shares, rs.gini).assert_correct()


def test_samples_grow_until_32_bit_counts_overflow():
    def in_32_bits(labels, scores):
        cases, controls = labels.sum(), (1 - labels).sum()
        return rank_sum(labels, scores) * cases * controls / (np.int32(cases) * np.int32(controls))

    report = rs.verify_on_scores(in_32_bits)
    assert report.verdict == "wrong" and "32 bits" in report.diagnosis and "160,000 rows" in str(report)


def test_all_pairs_get_no_sample_that_they_cannot_hold():
    report = rs.verify_on_scores(pairs)
    assert max(check.case.size for check in report.checks) <= 20_000 and "memory" in report.note


def test_slow_code_gets_no_larger_samples(monkeypatch):
    monkeypatch.setattr(growth, "clock", count(step=0.1).__next__)
    report = rs.verify_on_scores(rank_sum)
    assert report.verdict == "correct" and "1,250 rows, since the function takes long" in report.note


def test_delong_leaves_a_class_of_one_unchecked():
    report = rs.verify_on_scores(delong, rs.delong_variance)
    assert report.verdict == "correct" and report.unchecked
    assert all(1 in np.bincount(check.inputs["labels"]) for check in report.unchecked)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (partial(delong, ddof=0), "n for n - 1"),
        (partial(delong, tie=0), "counts a tie"),
        (lambda y, s: delong(y, s) ** 0.5, "standard error"),
    ],
)
def test_the_usual_slips_in_delongs_variance(function, words):
    assert words in rs.verify_on_scores(function, rs.delong_variance).diagnosis


def test_a_limit_on_the_rows_is_not_taken_for_an_overflow():
    diagnosis = rs.verify_on_scores(lambda y, s: rank_sum(y[:1200], s[:1200])).diagnosis
    assert "first fails at 1,250 rows" in diagnosis and "32 bits" not in diagnosis


def test_a_rounded_value():
    assert "4 decimal places" in rs.verify_on_scores(lambda y, s: round(rank_sum(y, s), 4)).diagnosis


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda x, y: (1 - x, y), "specificity"),
        (lambda x, y: (1 - x[::-1], y[::-1]), "specificity"),
        (lambda x, y: (100 * x, 100 * y), "percentages"),
        (lambda x, y: (np.float32(x), np.float32(y)), "single precision"),
    ],
)
def test_a_curve_in_other_terms(change, words):
    assert words in rs.verify_on_scores(lambda y, s: change(*metrics.roc_curve(y, s)[:2]), rs.roc).diagnosis


@pytest.mark.parametrize(
    ("function", "measure", "words"),
    [
        (metrics.roc_curve, rs.auc, "the measure is roc"),
        (lambda y, s: np.column_stack(metrics.roc_curve(y, s)[:2]), rs.roc, "two arrays"),
        (lambda y, s: float("2D array"), rs.auc, "raised ValueError"),
    ],
)
def test_a_wrong_call_is_no_verdict(function, measure, words):
    with pytest.raises(rs.ParameterError, match=words):
        rs.verify_on_scores(function, measure)


def test_a_whole_lorenz_curve():
    def lorenz(values, start=0):
        return np.linspace(start, 1, len(values) + 1), np.append(0, np.sort(values).cumsum()) / values.sum()

    rs.verify_on_incomes(lorenz, rs.lorenz_curve).assert_correct()
    assert rs.verify_on_incomes(partial(lorenz, start=1e-6), rs.lorenz_curve).verdict == "wrong"


def test_single_precision():
    rs.verify_on_scores(lambda y, s: np.float32(pairs(y, s)), rs.auc, dtype="float32").assert_correct()


def test_incomes():
    rs.verify_on_incomes(sorted_gini, rs.gini).assert_correct()
    corrected = rs.verify_on_incomes(lambda x: sorted_gini(x) * len(x) / (len(x) - 1), rs.gini)
    assert corrected.verdict == "wrong" and "n/(n-1)" in corrected.diagnosis
    assert len(corrected.example.inputs["values"]) == 2
    assert "zero incomes" in rs.verify_on_incomes(lambda x: sorted_gini(x[x > 0]), rs.gini).diagnosis
    assert rs.verify_on_incomes(lambda x: sorted_gini(x + 1e-12), rs.gini).verdict == "inaccurate"


def test_bad_input():
    with pytest.raises(rs.ParameterError, match=r"\(labels, scores\)"):
        rs.verify_on_scores(sorted_gini, rs.auc)
    with pytest.raises(rs.ParameterError, match="use gini"):
        rs.verify_on_incomes(sorted_gini, rs.auc)
    with pytest.raises(rs.ParameterError, match="no symbol left"):
        rs.verify_on_scores(pairs, lambda curve: sp.Symbol("t") * rs.auc(curve))
    with pytest.raises(rs.ParameterError, match="measure must be a function"):
        rs.verify_on_scores(pairs, "auc")
