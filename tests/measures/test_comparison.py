import re

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import optimize, special, stats

import rocsym as rs
from rocsym.special import NormalCDF
from tests.support.brute import Binned
from tests.support.symbols import R, d, x


def beta(a, b):
    return rs.roc_from_cdf(rs.Beta(a, b))


def binormal(mean, sd):
    return rs.roc(rs.Normal(0, 1), rs.Normal(mean, sd))


def test_the_crossing_betas_of_the_paper():
    first, second = beta(1, 3), beta(2, 6)
    both = rs.compare(first, second)
    (crossing,) = both.crossings
    # (1 - q)³ = (1 - q)⁶ (1 + 6q)
    assert sp.rem((1 - x) ** 3 * (1 + 6 * x) - 1, sp.minimal_polynomial(crossing.expr, x)) == 0
    assert str(crossing.evalf(7)) == "0.2801579"
    assert [stretch.better for stretch in both.stretches] == ["first", "second"]
    assert (both.dominant, both.by_dinegentropy.winner, both.proved) == (None, second, True)


def test_a_tie_is_a_tie():
    both = rs.compare(rs.roc_from_cdf(x ** R(1, 3), x), beta(1, 3))
    assert (both.by_dinegentropy.outcome, both.by_dinegentropy.winner) == ("tie", None)
    assert [each.form for each in both.crossings] == ["closed"]


def test_no_verdict_says_why():
    below_chance = rs.compare(beta(3, 1), beta(1, 3)).by_dinegentropy
    assert (below_chance.outcome, "below 1/2" in below_chance.reason) == (None, True)
    infinite = rs.compare(*(rs.roc(rs.Uniform(0, 2), rs.Uniform(1, high)) for high in (3, 4))).by_dinegentropy
    assert (infinite.outcome, "infinite" in infinite.reason) == (None, True)


def test_one_infinite_dinegentropy_is_the_larger():
    assert rs.compare(beta(1, 3), rs.roc(rs.Uniform(0, 2), rs.Uniform(1, 3))).by_dinegentropy == "second"


def test_a_crossing_deep_in_a_tail():
    # 1 + z = (2 + z)/0.99 at z = -101.
    assert [each.expr for each in rs.compare(binormal(1, 1), binormal(2, 0.99)).crossings] == [
        NormalCDF(-101)
    ]


@pytest.mark.parametrize("rate", [1.1, 1.001])
def test_a_deep_crossing_of_unlike_curves_is_found_and_proved_the_only_one(rate):
    both = rs.compare(binormal(3, 1), rs.roc(rs.Exponential(rate), rs.Exponential(1)))
    z = optimize.brentq(lambda z: special.log_ndtr(z + 3) - special.log_ndtr(z) / rate, -10_000, -10)
    (crossing,) = both.crossings
    assert float(sp.log(crossing.evalf(12))) == pytest.approx(special.log_ndtr(z), rel=1e-9)
    assert both.proved


def test_two_crossings_that_lie_close_together():
    # Both curves are symmetric about the falling diagonal, and would touch on it but for 1e-9.
    def gap(q, shift):
        return special.expit(shift + special.logit(q)) - stats.norm.cdf(1 + stats.norm.ppf(q))

    touch = special.ndtr(-0.5)
    shift = 2 * special.logit(1 - touch) + 1e-9
    both = rs.compare(binormal(1, 1), rs.roc(rs.Logistic(0, 1), rs.Logistic(shift, 1)))
    expected = [optimize.brentq(gap, *ends, args=shift) for ends in ((0.2, touch), (touch, 0.4))]
    assert [float(each) for each in both.crossings] == pytest.approx(expected, rel=1e-8)
    assert both.proved


def test_two_poisson_tests_cross_where_two_sides_meet():
    rates, counts = [(1, 3), (10, 15)], np.arange(80, -2, -1)
    both = rs.compare(*(rs.roc(rs.Poisson(a), rs.Poisson(b)) for a, b in rates))

    def gap(q):
        first, second = (np.interp(q, *(stats.poisson.sf(counts, rate) for rate in pair)) for pair in rates)
        return first - second

    (crossing,) = both.crossings
    assert float(crossing) == pytest.approx(optimize.brentq(gap, 0.1, 0.5, xtol=1e-15), rel=1e-12)
    assert (crossing.form, [stretch.better for stretch in both.stretches]) == ("closed", ["first", "second"])
    assert not both.proved
    assert "not proved" in str(both)


def test_a_poisson_test_against_a_smooth_one():
    both, counts = rs.compare(rs.roc(rs.Poisson(1), rs.Poisson(3)), binormal(1.4, 1)), np.arange(40, -2, -1)

    def gap(q):
        return np.interp(q, *(stats.poisson.sf(counts, rate) for rate in (1, 3))) - special.ndtr(
            1.4 + special.ndtri(q)
        )

    assert [float(each) for each in both.crossings] == pytest.approx(
        [optimize.brentq(gap, 0.28, 0.5)], rel=1e-10
    )


def test_a_repaired_curve_against_another():
    repaired, plain = Binned(stats.uniform(), stats.beta(2, 6)).curve("ratio"), stats.beta(1, 3).cdf
    both = rs.compare(beta(1, 3), rs.lr_roc(beta(2, 6)))
    expected = optimize.brentq(lambda q: np.interp(q, *repaired) - plain(q), 0.01, 0.5)
    assert [float(each) for each in both.crossings] == pytest.approx([expected], rel=1e-4)
    assert both.proved


def test_crossings_in_both_halves():
    both = rs.compare(binormal(1, 1), rs.roc(rs.Logistic(0, 1), rs.Logistic(2, 1)))

    def gap(q):
        return stats.norm.cdf(1 + stats.norm.ppf(q)) - special.expit(2 + special.logit(q))

    expected = [optimize.brentq(gap, low, high, xtol=1e-14) for low, high in ((0.001, 0.5), (0.5, 0.999))]
    assert [float(each) for each in both.crossings] == pytest.approx(expected, rel=1e-10)


def test_a_crossing_with_a_polygon_in_its_upper_half():
    both, counts = rs.compare(rs.roc(rs.Poisson(4), rs.Poisson(6)), binormal(1.5, 1.5)), np.arange(60, -2, -1)

    def gap(q):
        smooth = special.ndtr((1.5 + special.ndtri(q)) / 1.5)
        return np.interp(q, *(stats.poisson.sf(counts, rate) for rate in (4, 6))) - smooth

    grid = np.linspace(0.001, 0.999, 999)
    expected = [optimize.brentq(gap, *grid[k : k + 2]) for k in np.flatnonzero(np.diff(gap(grid) > 0))]
    assert [float(each) for each in both.crossings] == pytest.approx(expected, rel=1e-10)
    mirrored = rs.compare(both.first.curve.swapped(), both.second.curve.swapped())
    heights = [1 - float(both.second.curve(each)) for each in expected]
    assert [float(each) for each in mirrored.crossings] == pytest.approx(heights[::-1], rel=1e-10)


def test_touching_is_no_crossing():
    touching = rs.roc_from_cdf(x + x * (1 - x) * (1 - 2 * x) ** 2 / 2, x)
    both = rs.compare(rs.roc_from_cdf(x, x), touching)
    assert (both.crossings, both.dominant) == ((), touching)


def test_dominance_by_neyman_and_pearson():
    curve = binormal(1, 2)
    assert rs.compare(curve, rs.lr_roc(curve)).dominant == rs.lr_roc(curve)
    assert rs.compare(binormal(1, 1), rs.lr_roc(binormal(1, 1))).dominant is None


def test_symbolic_curves():
    assert rs.compare(binormal(d, 1), binormal(d, 2)).crossings[0].expr == NormalCDF(-d)
    unknown = rs.compare(binormal(d, 1), binormal(1, 1))
    with pytest.raises(rs.ConditionError, match="depend on the parameters"):
        _ = unknown.crossings
    assert unknown.subs(d=2).dominant == binormal(2, 1)


def test_a_sample_against_a_curve():
    # The steps are 1/2 up to q = 1/2, and then 1.
    steps = rs.roc(rs.Sample([1, 3]), rs.Sample([2, 4]))
    both = rs.compare(rs.roc(rs.Exponential(2), rs.Exponential(1)), steps)
    assert [each.expr for each in both.crossings] == [R(1, 4), R(1, 2)]
    assert [stretch.better for stretch in both.stretches] == ["second", "first", "second"]


def test_samples():
    # The first curve is 1/2 up to q = 1; the second is the diagonal.
    both = rs.compare(rs.roc(rs.Sample([1]), rs.Sample([0, 2])), rs.roc(rs.Sample([1]), rs.Sample([1])))
    assert [each.expr for each in both.crossings] == [R(1, 2)]
    assert [stretch.better for stretch in both.stretches] == ["first", "second"]


def better(first, second):
    return [(float(each.high), each.better) for each in rs.compare(first, second).stretches]


def test_a_staircase_with_irrational_corners():
    scores = np.random.default_rng(0).normal(1, 1, 30)
    both = rs.compare(rs.roc(rs.Normal(0, 1), rs.Sample(scores)), binormal(1, 1))
    thresholds = np.linspace(6, -4, 400_001)
    is_above = (scores > thresholds[:, None]).mean(axis=1) > stats.norm.sf(thresholds - 1)
    expected = stats.norm.sf(thresholds[np.flatnonzero(np.diff(is_above))])
    assert [float(each) for each in both.crossings] == pytest.approx(expected, abs=2e-5)
    assert both.proved


def test_a_jump_at_an_atom_of_the_cases():
    # Half of the cases count all at once, at the threshold 1.
    cases = rs.Mixture([(1, rs.Sample([1])), (1, rs.Normal(1, 1))])
    found = better(rs.roc(rs.Normal(0, 1), cases), binormal(1, 1))
    assert found == [(pytest.approx(stats.norm.sf(1)), "second"), (1, "first")]


def test_a_step_that_runs_along_a_constant_curve():
    perfect = rs.roc(rs.Uniform(0, 1), rs.Uniform(2, 3))
    assert better(rs.roc(rs.Sample([1, 3]), rs.Sample([2, 4])), perfect) == [(0.5, "second"), (1, None)]


def test_a_threshold_is_as_good_as_the_ratio_where_both_take_the_same_set():
    # The ratio is highest at the value 2, and then at 0.
    laws = rs.Categorical({0: 5, 1: 3, 2: 2}), rs.Categorical({0: 2, 1: 1, 2: 7})
    assert better(rs.lr_roc(*laws), rs.roc(*laws)) == [(0.2, None), (1, "first")]
    # The density falls to 0 at 1/2, and comes back to its starting value at 3/4.
    cases = rs.Mixture([(1, rs.Triangular(0, 0, 0.5)), (2, rs.Triangular(0.5, 1, 1))])
    curve = rs.roc(rs.Uniform(0, 1), cases)
    assert better(curve, rs.lr_roc(curve)) == [(0.25, None), (1, "second")]


def test_a_binomial_test_weaves_around_its_normal_limit():
    both = rs.compare(rs.roc(rs.Binomial(40, 0.5), rs.Binomial(40, 0.55)), binormal(0.634, 1))
    corners, rates = np.arange(40, -2, -1), special.ndtr(np.linspace(-4, 4, 80_001))
    polygon = np.interp(rates, *(stats.binom.sf(corners, 40, p) for p in (0.5, 0.55)))
    expected = rates[np.flatnonzero(np.diff(polygon > special.ndtr(0.634 + special.ndtri(rates))))]
    found = [rate for rate in map(float, both.crossings) if rates[0] < rate < rates[-1]]
    assert len(expected) > 4
    assert found == pytest.approx(expected, abs=1e-4)


def poisson(controls, cases, curve=rs.roc):
    return curve(rs.Poisson(controls), rs.Poisson(cases))


def test_an_order_that_was_only_seen_is_no_dominance(tmp_path):
    # Far beyond the search, at the count 1000, the Poisson test is below q^0.7.
    fpr, tpr = (mpmath.gammainc(1000, 0, rate, regularized=True) for rate in (1, 5))
    assert tpr < fpr**0.7
    both = rs.compare(poisson(1, 5), rs.roc(rs.Exponential(1), rs.Exponential(0.7)))
    assert (both.dominant, both.proved, both.crossings) == (None, False, ())
    assert re.fullmatch(r"not proved; the first .* from .*-458\) to 1", dict(both.findings())["Dominant"])
    rs.export(both, tmp_path / "both.md")
    for report in (repr(both), both.latex(width=None), (tmp_path / "both.md").read_text()):
        assert "not proved; the first was not seen below" in report


@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        (poisson(1, 5), poisson(1, 3)),
        (poisson(1, 5), poisson(2, 4)),
        (poisson(5, 1, rs.lr_roc), poisson(5, 3, rs.lr_roc)),
    ],
)
def test_dominance_by_the_stochastic_order(upper, lower):
    assert rs.compare(upper, lower).dominant == rs.compare(lower, upper).dominant == upper


def test_heights_that_are_taken_to_be_equal_prove_nothing():
    # atan 2 + atan 1/2 is π/2, which the rewrites do not find: the line passes through a corner.
    one = (sp.atan(2) + sp.atan(R(1, 2))) / (sp.pi / 2)
    steps = rs.roc(rs.Sample([1, 3]), rs.Sample([2, 4]))
    assert not rs.compare(steps, rs.roc(rs.Exponential(one), rs.Exponential(1))).proved
