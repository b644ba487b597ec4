"""DeLong's variance and test, against the definition over all pairs and against pROC."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import rocsym as rs

LABELS = [0] * 7 + [1] * 6
FIRST = [1, 2, 2, 3, 5, 4, 2, 3, 5, 6, 2, 7, 4]
SECOND = [0.3, 0.1, 0.9, 0.4, 0.4, 0.8, 0.2, 0.4, 0.7, 0.1, 0.95, 0.6, 0.8]


def placements(labels, scores):
    controls, cases = ([x for y, x in zip(labels, scores, strict=True) if y == group] for group in (0, 1))
    wins = np.array([[Fraction(1 + (y > x) - (y < x), 2) for y in cases] for x in controls])
    return wins.sum(1) / len(cases), wins.sum(0) / len(controls)


def covariance(labels, first, second):
    pairs = zip(placements(labels, first), placements(labels, second), strict=True)
    return sum((a - sum(a) / len(a)) @ (b - sum(b) / len(b)) / (len(a) * (len(a) - 1)) for a, b in pairs)


SCORES = st.sampled_from([-np.inf, -1.5, 0, 0.1, 1, 2, 3, np.inf])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(SCORES, SCORES), min_size=4, max_size=14), st.data())
def test_the_definition(rows, data):
    labels = [0, 0, 1, 1] + [data.draw(st.integers(0, 1)) for _ in rows[4:]]
    first, second = zip(*rows, strict=True)
    test, own = rs.delong_test(labels, first, second), covariance(labels, first, first)
    assert rs.delong_variance(rs.roc_from_scores(labels, first)).expr == own
    assert test.covariance.expr == covariance(labels, first, second)
    assert test.variance.expr == own + covariance(labels, second, second) - 2 * test.covariance.expr
    assert test.difference.expr == sum(placements(labels, first)[1] - placements(labels, second)[1]) / sum(
        labels
    )


def test_the_figures_of_proc():
    """From pROC 1.18.0: var(roc), cov(roc1, roc2) and roc.test(roc1, roc2, method = "delong")."""
    test = pickle.loads(pickle.dumps(rs.delong_test(LABELS, FIRST, SECOND)))
    found = rs.delong_variance(rs.roc_from_scores(LABELS, FIRST)), test.covariance, test.z, test.p_value
    assert list(map(float, found)) == pytest.approx(
        [0.0171107331821618, -0.00619803476946334, 0.588301267778341, 0.556330094795525], rel=1e-12
    )


def test_weights_count_subjects():
    weights = np.array([3, 1, 0, 2, 1, 1, 5, 2, 2, 1, 4, 0, 1])
    labels, scores = np.repeat(LABELS, weights).tolist(), np.repeat(FIRST, weights).tolist()
    curve = rs.roc_from_scores(LABELS, FIRST, weights=weights)
    assert rs.delong_variance(curve).expr == covariance(labels, scores, scores)
    halves = rs.roc(rs.Sample([1, 1, 2], [0.5, 0.5, 2]), rs.Sample([2, 3]))
    assert rs.delong_variance(halves).expr == covariance([0, 0, 0, 1, 1], *[[1, 2, 2, 2, 3]] * 2)


@pytest.mark.parametrize("n", [10**5, 10**9, 10**30])
def test_counts_that_overflow(n):
    """Half of each class lies in the middle, so each has two placements a quarter apart."""
    curve = rs.roc(rs.Sample([0, 1], [n, n]), rs.Sample([1, 2], [n, n]))
    assert rs.delong_variance(curve).expr == sp.Rational(2, 64 * (2 * n - 1))


def test_a_variance_of_zero():
    assert rs.delong_test(LABELS, FIRST, np.exp(FIRST)).p_value == 1
    opposite = rs.delong_test([0, 0, 1, 1], [1, 2, 3, 4], [4, 3, 2, 1])
    assert "Standard error  0" in repr(opposite)
    with pytest.raises(rs.ConditionError, match="no test"):
        _ = opposite.p_value


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rs.delong_variance(rs.roc_from_scores([0, 0, 1], [1, 2, 3])), "at least two cases"),
        (lambda: rs.delong_variance(rs.roc(rs.Normal(0, 1), rs.Sample([1, 2]))), "use auc_variance"),
        (lambda: rs.delong_variance(rs.roc(rs.Sample([1, 2], [0.5, 2]), rs.Sample([1, 2]))), "must be whole"),
        (lambda: rs.delong_variance(rs.lr_roc(rs.Sample([1, 2]), rs.Sample([1, 3]))), "likelihood-ratio"),
        (lambda: rs.delong_test([0, 1, 1], [1, 2, 3], [1, 3, 2]), "at least two controls"),
        (lambda: rs.delong_test(LABELS, FIRST, SECOND[1:]), "12 scores in second"),
        (lambda: rs.delong_test(LABELS, FIRST, [np.nan, *SECOND[1:]]), r"second\[0\]"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        call()
