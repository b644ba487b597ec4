"""Laws with more atoms than can be taken one by one, against brute force on SciPy's masses."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats
from scipy.special import logsumexp

import rocsym as rs
from tests.support.discrete_twins import Polygon, R

x = sp.Symbol("x")
K = np.arange(4000)


def poisson(rate):
    return rs.Poisson(rate), stats.poisson.logpmf(K, rate)


def binomial(n, p):
    return rs.Binomial(n, p), stats.binom.logpmf(K, n, p)


def polya(n, p):
    return rs.NegativeBinomial(n, p), stats.nbinom.logpmf(K, n, p)


def mixed(*laws):
    return rs.Mixture([(1, law) for law, _ in laws]), logsumexp([logs for _, logs in laws], 0) - np.log(
        len(laws)
    )


def shifted(law):
    return rs.transform(law[0], x + 1, x), np.append(-np.inf, law[1][:-1])


def observed(values):
    with np.errstate(divide="ignore"):
        return rs.Sample(values), np.log(np.bincount(values, minlength=len(K)) / len(values))


def masses_and_logs(first, second):
    kept = np.isfinite(np.maximum(first, second))
    return np.exp(first[kept]), np.exp(second[kept]), (second[kept] - first[kept]).round(9)


def polygon(p, q, scores):
    groups = np.unique(-scores, return_inverse=True)[1]
    return Polygon.of_segments(np.bincount(groups, p), np.bincount(groups, q))


def assert_measures(curve, twin):
    recalls = (np.arange(200_000) + 0.5) / 200_000
    precision = np.mean(recalls / (recalls + 4 * np.interp(recalls, twin.tpr, twin.fpr)))
    assert float(rs.average_precision(curve, 0.2)) == pytest.approx(precision, abs=1e-5)
    for found, expected in [
        (curve(0.3701), twin(0.3701)),
        (rs.auc(curve), twin.area()),
        (rs.auc(curve, fpr=(0.13, 0.61)), twin.area(0.61) - twin.area(0.13)),
        (rs.youden(curve), twin.gain(1)),
        (rs.equal_error_rate(curve), twin.equal_error()),
    ]:
        assert float(found) == pytest.approx(expected, abs=1e-9)


COUNTS = {
    "a ratio that turns": lambda: (poisson(250), polya(250, 0.5)),
    "a finite law": lambda: (poisson(300), binomial(1000, 0.3)),
    "mixtures": lambda: (mixed(poisson(2), poisson(30)), mixed(poisson(9), poisson(24))),
    "a ratio with a limit": lambda: (mixed(poisson(0), polya(5, 0.1)), shifted(polya(5, 0.1))),
    "a sample": lambda: (observed(np.random.default_rng(0).poisson(500, 10_000)), poisson(503)),
}


@pytest.mark.parametrize("name", COUNTS)
def test_the_ratio_of_counts(name):
    (controls, first), (cases, second) = COUNTS[name]()
    p, q, logs = masses_and_logs(first, second)
    curve, twin = rs.lr_roc(controls, cases), polygon(p, q, logs)
    assert_measures(curve, twin)
    assert float(rs.auc_variance(curve, 4, 7)) == pytest.approx(twin.variance(4, 7))
    assert float(rs.specificity(curve, 1.13)) == pytest.approx(p[logs <= np.log(1.13)].sum())
    lower = rs.roc(controls, cases, "lower")
    assert float(rs.youden(lower)) == pytest.approx((q - p).cumsum().max())
    assert not rs.is_proper(lower)


def test_a_shared_component_and_the_law_of_the_ratio():
    (controls, first), (cases, second) = mixed(poisson(2), poisson(40)), mixed(poisson(9), poisson(40))
    p, q, logs = masses_and_logs(first, second)
    order, law = np.argsort(logs), rs.likelihood_ratio(controls, cases).controls
    assert float(law.quantile(0.3)) == pytest.approx(
        np.exp(logs[order][np.searchsorted(p[order].cumsum(), 0.3)])
    )
    assert float(law.quantile(0)) == pytest.approx(np.exp(logs.min()))
    curve = pickle.loads(pickle.dumps(rs.lr_roc(controls, cases).formula))
    assert float(curve.subs(q=0.37)) == pytest.approx(polygon(p, q, logs)(0.37))


def test_ties_between_the_two_sides_of_a_turn():
    (controls, first), (cases, second) = mixed(binomial(60, 0.4), binomial(60, 0.6)), binomial(60, 0.5)
    twin = polygon(*masses_and_logs(first, second))
    assert float(rs.auc_variance(rs.lr_roc(controls, cases), 2, 3)) == pytest.approx(twin.variance(2, 3))


def test_a_ranked_area_is_enclosed():
    area = rs.auc(rs.lr_roc(rs.Poisson(60), rs.NegativeBinomial(60, 0.5)))
    with mpmath.workdps(60):
        p = [mpmath.exp(-60) * 60**k / mpmath.factorial(k) for k in range(420)]
        q = [mpmath.binomial(k + 59, k) / 2 ** (k + 60) for k in range(420)]
        expected = above = 0
        for across, up in sorted(zip(p, q, strict=True), key=lambda masses: masses[0] / masses[1]):
            expected, above = expected + across * (above + up / 2), above + up
    assert area.form == "integral"
    assert area.enclose(40).a < expected < area.enclose(40).b


@pytest.mark.parametrize(
    "law", [poisson(1000), binomial(3000, 0.5), polya(5, 0.1), polya(1, 0.05)], ids=lambda law: str(law[0])
)
def test_privacy_of_counting_noise(law):
    moved, epsilon = shifted(law), sp.Symbol("epsilon", positive=True)
    p, q, logs = masses_and_logs(law[1], moved[1])
    for loss in (0, 0.02, 0.2):
        expected = max(np.maximum(a - np.exp(loss) * b, 0).sum() for a, b in ((p, q), (q, p)))
        assert float(rs.privacy_delta(law[0], moved[0], loss)) == pytest.approx(expected, rel=1e-7, abs=0)
    assert float(rs.privacy_delta(law[0], moved[0], epsilon).subs(epsilon=0.2)) == pytest.approx(
        expected, rel=1e-7, abs=0
    )
    assert float(rs.tradeoff_curve(law[0], moved[0])(0.1)) == pytest.approx(1 - polygon(p, q, logs)(0.1))


def test_the_formula_of_delta_is_its_definition():
    (law, first), epsilon = poisson(4), sp.Symbol("epsilon", positive=True)
    p, q, _ = masses_and_logs(first, shifted(poisson(4))[1])
    formula = rs.privacy_delta(law, shifted(poisson(4))[0], epsilon).expr.xreplace({epsilon: R(1, 3)})
    summed = formula.replace(
        lambda part: isinstance(part, sp.Sum),
        lambda part: sum(
            part.function.subs(part.limits[0][0], k).doit().evalf() for k in range(part.limits[0][1], 30)
        ),
    )
    expected = max(np.maximum(a - np.exp(1 / 3) * b, 0).sum() for a, b in ((p, q), (q, p)))
    assert float(summed) == pytest.approx(expected)


def staircase(values, masses, twin, swapped, direction):
    """The curve of atoms as the controls, against a continuous law."""
    atoms, between = np.zeros((2, 2 * len(values) + 1))
    atoms[1::2], between[::2] = masses, np.diff([0, *twin.cdf(values), 1])
    steps = (
        each[:: -1 if direction == "higher" else 1] for each in (atoms, between)[:: -1 if swapped else 1]
    )
    return Polygon.of_segments(*steps)


@pytest.mark.parametrize(("swapped", "direction"), [(False, "higher"), (True, "higher"), (True, "lower")])
def test_a_long_sample_against_a_density(swapped, direction):
    values, counts = np.unique(np.random.default_rng(1).normal(size=5000).round(4), return_counts=True)
    pair = (rs.Sample(values, counts), rs.Laplace(0.5, 1))[:: -1 if swapped else 1]
    curve = rs.roc(*pair, direction)
    assert_measures(curve, staircase(values, counts / 5000, stats.laplace(0.5), swapped, direction))
    assert not rs.is_proper(curve)
    assert (rs.auc(rs.lr_roc(curve)), rs.dinegentropy(curve)) == (1, sp.oo)


def test_a_long_sample_against_counts():
    random = np.random.default_rng(2)
    scores, counts = random.normal(6, 2, 5000).round(3), random.geometric(0.0005, 8000)
    curve, twin = rs.roc(rs.Poisson(5), rs.Sample(scores)), stats.poisson(5)
    assert float(rs.auc(curve)) == pytest.approx(np.mean(twin.cdf(scores) - twin.pmf(scores) / 2))
    thresholds = np.union1d(scores, range(20))
    gains = 1 - np.searchsorted(np.sort(scores), thresholds, "right") / 5000 - twin.sf(thresholds)
    assert float(rs.best_threshold(curve)) == thresholds[gains.argmax()]
    values = np.union1d(scores, range(11))
    steps = (
        stats.binom.pmf(values, 10, 0.5),
        np.bincount(np.searchsorted(values, scores), minlength=len(values)) / 5000,
    )
    assert_measures(rs.roc(rs.Binomial(10, 0.5), rs.Sample(scores)), polygon(*steps, values))
    values, times = np.unique(counts, return_counts=True)
    expected = times / 8000 @ (np.log(times / 8000) - stats.geom.logpmf(values, 0.0004))
    assert float(rs.kl_divergence(rs.Sample(counts), rs.Geometric(0.0004))) == pytest.approx(expected)
    assert rs.kl_divergence(rs.Sample(scores), rs.Poisson(5)) == sp.oo


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("law", "twin"),
    [(rs.Normal(3, 1), stats.norm(3)), (rs.Lomax(2, 5), stats.lomax(2, scale=5))],
    ids=["light", "heavy"],
)
def test_endless_counts_against_a_density(law, twin, swapped, direction):
    curve = rs.roc(*(rs.Poisson(5), law)[:: -1 if swapped else 1], direction)
    assert_measures(curve, staircase(K[:60], stats.poisson.pmf(K[:60], 5), twin, swapped, direction))
    assert not rs.is_proper(curve)


def test_the_best_threshold_of_counts_against_a_density():
    gains = stats.norm.sf(K[:30], 8, 2) - 4 * stats.poisson.sf(K[:30], 5)
    assert rs.best_threshold(rs.roc(rs.Poisson(5), rs.Normal(8, 2)), prevalence=0.2) == int(gains.argmax())
    # The counts have the heavier tail, so where cases are rare it is best to call nobody positive.
    assert rs.best_threshold(rs.roc(rs.Poisson(5), rs.Normal(8, 2)), prevalence=1e-3) == sp.oo
    twin = stats.poisson.logsf(K[:300], 5), stats.norm.logcdf(K[:300], 200)
    assert rs.best_threshold(rs.roc(rs.Poisson(5), rs.Normal(200, 1))) == int(np.logaddexp(*twin).argmin())
    both = rs.Mixture([(1, rs.Poisson(2)), (1, rs.Exponential(1))])
    assert rs.best_threshold(rs.roc(rs.Geometric(0.3), both), prevalence=0.1) == sp.oo
    assert (rs.youden(rs.roc(both, both)), rs.is_proper(rs.roc(both, both))) == (0, True)
    apart = rs.roc(rs.Uniform(-2, -1), rs.Poisson(5))
    assert rs.is_proper(apart)
    assert rs.auc_variance(apart, 3, 3) == 0


def test_long_series():
    k, slow = np.arange(1, 600_000), rs.Geometric(1e-4)
    p = stats.geom.pmf(k, 1e-4)
    assert float(rs.auc(rs.roc(slow, rs.Normal(9000, 50)))) == pytest.approx(
        p @ stats.norm.sf(k, 9000, 50), rel=1e-11
    )
    for law, logs in (
        (rs.Poisson(3), stats.poisson.logpmf(k, 3)),
        (rs.NegativeBinomial(2.5, 1e-4), stats.nbinom.logpmf(k, 2.5, 1e-4)),
    ):
        assert float(rs.kl_divergence(slow, law)) == pytest.approx(p @ (np.log(p) - logs), rel=1e-9)


def test_a_series_of_a_hundred_million_terms_is_enclosed():
    area = rs.auc(rs.roc(rs.NegativeBinomial(2.5, 2e-6), rs.Geometric(1e-6))).enclose(40)
    with mpmath.workdps(60):
        # From the generating function of the controls at r = 1 - p, less the half tie that 0 does not have.
        p, own = mpmath.mpf(10) ** -6, mpmath.mpf(2) / 10**6
        half_tie = p / (1 - p) / 2
        expected = (1 + half_tie) * (own / (1 - (1 - own) * (1 - p))) ** 2.5 - half_tie * own**2.5
    assert area.a < expected < area.b
