"""Derivations as a referee reads them: each thing once, cited by its number, and checked."""

import re

import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from derivations.__main__ import faults_in
from rocsym.publishing.checks import checked, checked_curve
from tests.support.symbols import R, a, b, d, k0, k1, m, m0, m1, s, s0, s1, u
from tests.support.tex import needs_tex

BINORMAL = rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1))
SHIFT = rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 1)))
RATES = rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b)))
COUNTS = rs.roc(rs.Poisson(2), rs.Poisson(4))


def exported(objects, tmp_path, **options):
    return rs.export(objects, tmp_path / "document.tex", figures=False, **options).read_text()


def test_a_model_is_stated_once_and_earlier_work_is_cited(tmp_path):
    text = exported({"AUC": rs.auc(BINORMAL), "V": rs.auc_variance(BINORMAL, 20, 10)}, tmp_path)
    assert text.count("Controls:") == text.count(r"s_{1} > 0") == text.count("is normal, with mean") == 1
    assert r"$\text{AUC}$ comes from {(1)}" in text


def test_other_laws_get_their_own_argument(tmp_path):
    deltas = [rs.privacy_delta(family(0, 1), family(d, 1), 1) for family in (rs.Normal, rs.Laplace)]
    assert "steps that led to" not in exported(deltas, tmp_path)


def test_the_second_divergence_is_not_derived_again(tmp_path):
    text = exported(rs.dinegentropy(rs.roc(rs.Gamma(k0, rate=a), rs.Gamma(k1, rate=b))), tmp_path)
    assert text.count("gamma integral") == text.count("steps that led to") == 1


def test_a_fragment_leaves_the_numbers_to_its_document(tmp_path):
    text = exported([RATES, RATES.diff(a)], tmp_path, standalone=False)
    assert r"\tag" not in text
    assert {*re.findall(r"\\eqref\{(.*?)\}", text)} == {*re.findall(r"\\label\{(.*?)\}", text)} != set()


def test_abbreviations_reach_the_steps_and_are_defined_once(tmp_path):
    text = exported(rs.youden(rs.roc(rs.Normal(m0, s), rs.Normal(m0 + d * s, s))), tmp_path, let={"h": d / 2})
    assert text.count("h = ") == 1
    assert re.search(r"c = [^$]*h", text)


def test_a_long_part_that_repeats_is_named():
    variance = rs.auc_variance(BINORMAL, 20, 10)
    part = r"\frac{m_{1} - m_{0}}{\sqrt{s_{0}^{2} + s_{1}^{2}}}"
    assert variance.latex().count(part) == 1 and f"z = {part}" in variance.latex()
    assert "z = " not in variance.latex(let={})


CHECKS = {
    "youden": (lambda: rs.youden(BINORMAL.subs({m0: 0, s0: 1, m1: 2, s1: 1})), 2 * stats.norm.cdf(1) - 1),
    "counts": (lambda: rs.youden(COUNTS), stats.poisson.cdf(2, 2) - stats.poisson.cdf(2, 4)),
    "gain at the cut-off": (lambda: rs.best_threshold(rs.roc(rs.Exponential(2), rs.Exponential(1))), 1 / 4),
    "sample": (lambda: rs.youden(rs.roc_from_scores([0, 1, 0, 1, 1], [1, 2, 3, 4, 5])), 2 / 3),
    "equal error": (
        lambda: rs.equal_error_rate(rs.roc(rs.Normal(0, 1), rs.Normal(3, 2))),
        stats.norm.cdf(-1),
    ),
    "delta": (
        lambda: rs.privacy_delta(rs.Normal(0, 1), rs.Normal(2, 1), 2),
        stats.norm.cdf(0) - float(sp.exp(2)) * stats.norm.cdf(-2),
    ),
    "derivative": (lambda: RATES.diff(a).subs({a: 1, b: 3}), 3 / 16),
    "second derivative": (lambda: RATES.diff(a, b).subs({a: 3, b: 1}), 1 / 32),
    "solution": (lambda: SHIFT.solve(m, u).subs({u: R(4, 5)}), 0.8),
    "limit": (lambda: RATES.limit(a, sp.oo).subs({b: 2}), 1),
    "series": (lambda: SHIFT.series(m, 0, 3), stats.norm.cdf(0.001 / 2**0.5)),
}


@pytest.mark.parametrize("name", CHECKS)
def test_both_sides_of_a_check_are_right(name):
    result, expected = CHECKS[name]
    (row,) = checked(result())
    assert [float(row.formula), float(row.other)] == pytest.approx([expected] * 2, rel=1e-7)


def test_each_case_is_checked():
    rows = checked(rs.best_threshold(BINORMAL))
    assert {(row.point[s0] == row.point[s1], row.formula == 0) for row in rows} == {
        (False, False),
        (True, False),
        (True, True),
    }
    assert all(float(row.formula) == pytest.approx(float(row.other), abs=1e-8) for row in rows)


def test_a_curve_of_counts_is_checked_in_the_middle_of_a_side():
    (row,) = checked_curve(COUNTS)
    assert float(row.other) == pytest.approx(stats.poisson.sf(2, 4) + stats.poisson.pmf(2, 4) / 2, rel=1e-7)


@needs_tex
def test_the_binormal_model_takes_three_pages(tmp_path):
    indices = [
        rs.auc(BINORMAL),
        rs.youden(BINORMAL),
        rs.best_threshold(BINORMAL),
        rs.auc_variance(BINORMAL, 20, 10),
    ]
    exported([BINORMAL, indices], tmp_path)
    assert faults_in(tmp_path / "document.tex") == []
    assert int(re.search(r"\((\d+) pages?", (tmp_path / "document.log").read_text("latin-1"))[1]) <= 3
