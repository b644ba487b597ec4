import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import rocsym as rs

R = sp.Rational
seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)
values = st.lists(st.integers(0, 6), min_size=1, max_size=10)


def area(*arguments, **options):
    return rs.auc(rs.roc_from_scores(*arguments, **options))


def test_ties_count_half():
    assert area([0, 1, 1, 0], [2, 7, 2, 1]) == R(7, 8)


def test_the_direction_is_never_guessed():
    assert rs.auc(rs.roc(rs.Sample([2, 4, 5]), rs.Sample([1, 2, 3]))) == R(1, 6)


def test_tiny_scores_are_not_merged():
    assert rs.auc(rs.roc(rs.Sample([1e-12, 3e-12]), rs.Sample([2e-12, 4e-12]))) == R(3, 4)


def test_a_partial_area_keeps_its_last_strip_on_either_axis():
    curve = rs.roc(rs.Sample([1, 3, 5]), rs.Sample([2, 4, 6]))
    assert rs.auc(curve, fpr=(0, 0.5)) == R(2, 9)
    assert rs.auc(curve, fpr=(0, 0.5), standardize=True) == R(17, 27)
    assert rs.auc(curve, tpr=(R(2, 3), 1)) == R(1, 9)


def test_gini_has_no_small_sample_factor():
    assert rs.gini(rs.lorenz_curve(rs.Sample([1, 2, 3, 10]))) == R(7, 16)


def test_divergences_at_a_boundary_with_their_brackets_and_with_raw_counts():
    assert rs.kl_divergence(rs.Uniform(0, 1), rs.Beta(1, 1)) == 0
    assert float(rs.kl_divergence(rs.Normal(0, 1), rs.Normal(1, 2))) == pytest.approx(np.log(2) - 0.25)
    first, second = rs.Categorical({1: 3, 2: 1, 3: 1, 4: 3}), rs.Categorical(dict.fromkeys(range(1, 5), 1))
    assert float(rs.kl_divergence(first, second, base=2)) == pytest.approx(
        stats.entropy([3, 1, 1, 3], [1] * 4, 2)
    )


@pytest.mark.parametrize(
    "scores",
    [
        [2.0**53, 2**53 + 1],
        [10**30, 10**30 + 1],
        [1.0, np.nextafter(1, 2)],
        [0, 5e-324],
        [-np.inf, np.inf],
        [Decimal("0.1"), np.float32(0.1)],
        [Fraction(1, 3), Decimal("0." + "3" * 40 + "4")],
        [1.414, sp.sqrt(2)],
        np.array([False, True]),
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        np.array([1, 1.001], np.float16),
        1 + np.array([0, np.finfo(np.longdouble).eps]),
        pd.Series([2**60, 2**60 + 1], dtype="Int64", index=[1, 0]),
        pd.Series([1.5, 2], dtype="category"),
    ],
    ids=repr,
)
def test_different_scores_stay_different(scores):
    assert area([0, 1], scores) == 1
    assert rs.auc(rs.roc(rs.Sample(scores[:1]), rs.Sample(scores))) == R(3, 4)


@pytest.mark.parametrize("scores", [[0.1, Fraction(1, 10)], [-0.0, 0.0], [np.inf, sp.oo], [1e22, 10**22]])
def test_equal_scores_tie(scores):
    assert area([0, 1], scores) == R(1, 2)


def test_labels_of_any_kind():
    assert area(pd.Series(["well", "case"], dtype="category"), [1, 2], positive="case") == 1
    assert area(pd.Series([False, True], dtype="boolean"), [1, 2]) == 1
    assert area(np.array([-1, 1]), [1, 2], positive=-1) == 0


@pytest.mark.parametrize("weight", [0.1, 0.1 + 0.2, 1e-300, 1e300, 2**63, Fraction(1, 3), Decimal("2.5"), 0])
def test_weights_are_exact(weight):
    share = Fraction(str(weight))
    assert area([1, 0, 1], [1, 2, 3], weights=[1, 7, weight]) == share / (1 + share)


@pytest.mark.parametrize(
    ("labels", "scores", "options", "message"),
    [
        ([0, 1], [1, np.nan], {}, r"scores\[1\] is missing"),
        ([0, 1], [None, 1], {}, r"scores\[0\] is missing"),
        ([0, 1], pd.Series([1, None], dtype="Int64"), {}, r"scores\[1\] is missing"),
        ([0, 1], np.ma.array([1, 2], mask=[0, 1]), {}, r"scores\[1\] is missing"),
        (pd.Series([True, None, False], dtype="boolean"), [1, 2, 3], {}, r"labels\[1\] is missing"),
        ([0, 1], [1, "2"], {}, r"scores\[1\] is the text"),
        ([0, 1], np.ones((2, 2)), {}, "one column"),
        ([0, 1], pd.Categorical([1, 2], categories=[2, 1], ordered=True), {}, "order of the categories"),
        ([], [], {}, "empty"),
        ([0, 1], [1], {}, "2 labels but 1 scores"),
        ([1, 1], [1, 2], {}, "every label is 1"),
        ([0, 1, 2], [1, 2, 3], {}, r"labels\[2\] is 2, a third label"),
        (["a", "b"], [1, 2], {}, "positive is 1"),
        ([0, 1], [1, 2], {"weights": [1, -1]}, r"weights\[1\]"),
        ([0, 1], [1, 2], {"weights": [np.inf, 1]}, r"weights\[0\]"),
        ([0, 1], [1, 2], {"weights": [1, 0]}, "every case has weight 0"),
        ([0, 1], [1, 2], {"weights": [1]}, "2 values but 1 weights"),
    ],
)
def test_bad_data_are_refused(labels, scores, options, message):
    with pytest.raises(rs.ParameterError, match=message):
        rs.roc_from_scores(labels, scores, **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [1, 12])
def test_agreement_with_scikit_learn(weighted, decimals):
    random = np.random.default_rng(3)
    labels = random.integers(0, 2, 20_000)
    scores, weights = (
        (random.normal(size=20_000) + labels).round(decimals),
        random.random(20_000) if weighted else None,
    )
    curve, data = rs.roc_from_scores(labels, scores, weights=weights), {"sample_weight": weights}
    fpr, tpr, _ = metrics.roc_curve(labels, scores, **data)
    for found, expected in [
        (rs.auc(curve), metrics.roc_auc_score(labels, scores, **data)),
        (
            rs.auc(curve, fpr=(0, 0.2), standardize=True),
            metrics.roc_auc_score(labels, scores, max_fpr=0.2, **data),
        ),
        (rs.average_precision(curve), metrics.average_precision_score(labels, scores, **data)),
        (rs.youden(curve), (tpr - fpr).max()),
        (rs.equal_error_rate(curve), np.interp(1, fpr + tpr, fpr)),
        (curve.expr.subs(curve.variable, R(1, 7)), np.interp(1 / 7, fpr, tpr)),
        (
            curve.parametric.tpr.subs(t=0.5),
            np.average(scores > 0.5, weights=labels * (weights if weighted else 1)),
        ),
    ]:
        assert float(found) == pytest.approx(expected, rel=1e-10)
    assert len(repr(curve) + repr(curve.cases) + curve.latex()) < 250
    assert pickle.loads(pickle.dumps(curve.formula)) == curve.formula


def test_a_divergence_of_many_terms():
    first, second = np.random.default_rng(4).integers(1, 1000, (2, 3000))
    found = rs.kl_divergence(rs.Sample(range(3000), first), rs.Sample(range(3000), second))
    assert float(found) == pytest.approx(stats.entropy(first, second), rel=1e-12)


@seeded
@given(values, values)
def test_the_area_counts_pairs(controls, cases):
    wins = sum(2 * (y > x) + (y == x) for x in controls for y in cases)
    first, second = rs.Sample(controls), rs.Sample(cases)
    expected = R(wins, 2 * len(controls) * len(cases))
    assert rs.auc(rs.roc(first, second)) == rs.auc(rs.roc(second, first, "lower")) == expected
    assert rs.auc(rs.roc(second, first)) == 1 - expected


@seeded
@given(values, values, st.sampled_from(["higher", "lower"]), st.sampled_from([R(1, 9), 1, 4]))
def test_the_best_threshold_has_the_least_cost(controls, cases, direction, cost):
    curve, side = rs.roc(rs.Sample(controls), rs.Sample(cases), direction), 1 if direction == "higher" else -1

    def rate(scores, threshold):
        return R(sum(bool(side * score > side * threshold) for score in scores), len(scores))

    best = rs.best_threshold(curve, cost_ratio=cost).expr
    fpr, tpr = rate(controls, best), rate(cases, best)
    assert (rs.sensitivity(curve, best), rs.specificity(curve, best)) == (tpr, 1 - fpr)
    assert (cost * tpr - fpr, -fpr) == max(
        (cost * rate(cases, t) - rate(controls, t), -rate(controls, t)) for t in range(-1, 8)
    )


@seeded
@given(values, values)
def test_the_ratio_curve_is_concave_and_above_both_threshold_curves(controls, cases):
    pair, grid = (rs.Sample(controls), rs.Sample(cases)), [R(i, 6) for i in range(7)]
    best, phi = rs.lr_roc(*pair), rs.concentration_curve(*pair)
    heights = [best(q).expr for q in grid]
    rises = [after - before for before, after in pairwise(heights)]
    assert rises == sorted(rises, reverse=True)
    for direction in ("higher", "lower"):
        assert all(
            height >= rs.roc(*pair, direction)(q).expr for q, height in zip(grid, heights, strict=True)
        )
    assert [1 - phi(1 - q).expr for q in grid] == heights


@seeded
@given(values, values)
def test_generalized_gini_is_half_the_mean_difference_of_the_ratio(controls, more):
    # With the cases' values among the controls', the ratio has mean 1.
    cases = [controls[index % len(controls)] for index in more]
    ratios = [R(cases.count(x) * len(controls), controls.count(x) * len(cases)) for x in controls]
    expected = sum(abs(a - b) for a in ratios for b in ratios) / (2 * len(ratios) ** 2)
    pair = rs.Sample(controls), rs.Sample(cases)
    assert rs.gini(rs.concentration_curve(*pair)) == expected == 2 * rs.auc(rs.lr_roc(*pair)).expr - 1


@pytest.mark.parametrize("incomes", [[0, 0], [-3, 1], [1, np.inf]])
def test_a_lorenz_curve_needs_incomes(incomes):
    with pytest.raises(rs.ConditionError, match="Lorenz"):
        rs.lorenz_curve(rs.Sample(incomes))


def test_samples_are_equal_whatever_holds_them():
    first, second = rs.Sample([0.5, 2, 0.5]), rs.Sample([Fraction(2), Decimal("0.5")], weights=[1, 2])
    assert (first, hash(first)) == (second, hash(second))
    assert first != rs.Sample([0.5, 2])


def test_numpy_is_not_loaded_without_data():
    code = "import sys, rocsym; rocsym.Poisson(1).cdf(1); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def _doubles():
    random, count = np.random.default_rng(5), 3000
    powers = np.array([*2.0 ** np.arange(-1074, 1024, 7), *(float(f"1e{k}") for k in range(-323, 309))])
    return {
        "uniform": random.random(count),
        "any bits": random.integers(0, 0x7FF0 << 48, count).view(float),
        "widened": (1000 * random.random(count)).astype(np.float32).astype(float),
        "whole": 10 ** random.uniform(14, 23, count),
        "short": np.append((100 * random.random(count)).round(3), [0, 0.1 + 0.2]),
        "next to powers": np.concatenate([powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf)]),
    }


@pytest.mark.parametrize("name", _doubles())
def test_long_floats_mean_what_repr_shows(name):
    floats = _doubles()[name]
    exact = [Fraction(repr(each)) for each in floats.tolist()]
    labels, scores = np.arange(len(floats)) % 2, np.arange(len(floats)) * 7 % 1001 // 2
    below, wins = Fraction(0), Fraction(0)
    for score in np.unique(scores):
        first, second = (
            sum(exact[i] for i in np.flatnonzero((scores == score) & (labels == k))) for k in (0, 1)
        )
        below, wins = below + first, wins + second * (below + Fraction(first) / 2)
    expected, curve = wins / (below * sum(exact[1::2])), rs.roc_from_scores(labels, scores, weights=floats)
    assert rs.auc(curve) == expected == 1 - rs.auc(rs.roc(curve.controls, curve.cases, "lower")).expr
    assert rs.auc(curve, fpr=(0, 0.5)) + rs.auc(curve, fpr=(0.5, 1)) == expected
    ranks = sum((2 * rank + 1 - len(exact)) * each for rank, each in enumerate(sorted(exact)))
    assert rs.gini(rs.lorenz_curve(rs.Sample(floats))) == ranks / (len(exact) * sum(exact))
