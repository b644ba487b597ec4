"""Numerical convolutions of several markers, against binning, direct sums and closed forms."""

from functools import reduce

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, signal, stats

import rocsym as rs
from rocsym import Independent

CAUCHY = rs.Cauchy(0, 1), rs.Cauchy(1, 1)
NORMAL = rs.Normal(0, 1), rs.Normal(1, 1)
DOUBLED = rs.Poisson(1), rs.Poisson(2)
TRIPLED = rs.Poisson(1), rs.Poisson(3)
PEERS = {
    "cauchy": (CAUCHY, (stats.cauchy(0), stats.cauchy(1))),
    "normal": (NORMAL, (stats.norm(0), stats.norm(1))),
    "weibull": ((rs.Weibull(2, 1), rs.Weibull(3, 2)), (stats.weibull_min(2), stats.weibull_min(3, scale=2))),
    "lognormal": ((rs.LogNormal(0, 1), rs.LogNormal(1, 2)), (stats.lognorm(1), stats.lognorm(2, scale=np.e))),
    "logistic": ((rs.Logistic(0, 1), rs.Logistic(1, 2)), (stats.logistic(0, 1), stats.logistic(1, 2))),
    "narrower": ((rs.Normal(0, 1), rs.Normal(0.5, 0.5)), (stats.norm(0, 1), stats.norm(0.5, 0.5))),
}


def curve_of(*pairs):
    return rs.lr_roc(*(Independent(*laws) for laws in zip(*pairs, strict=True)))


def binned(pairs, width=1e-3, reach=20):
    """Each law's masses in bins of the log ratio, from the highest down."""
    shares = np.linspace(0, 1, 100_001)
    total = [np.ones(1)] * 2
    for laws in pairs:
        edges = np.union1d(*(law.ppf(shares) for law in laws))
        masses = [np.maximum(np.diff(law.cdf(edges)), 1e-300) for law in laws]
        places = np.rint((np.clip(np.log(masses[0] / masses[1]), -reach, reach) + reach) / width).astype(int)
        total = [signal.fftconvolve(total[law], np.bincount(places, masses[law])) for law in (0, 1)]
    return [np.maximum(each, 0) for each in total]


@pytest.mark.parametrize(
    "names",
    [
        "cauchy normal",
        "cauchy cauchy",
        "cauchy cauchy cauchy",
        "weibull lognormal",
        "logistic logistic",
        "lognormal narrower",
    ],
)
def test_measures_agree_with_binning(names):
    ours, peers = zip(*map(PEERS.get, names.split()), strict=True)
    curve, (controls, cases) = curve_of(*ours), binned(peers)
    fpr, tpr = np.cumsum(controls), np.cumsum(cases)
    alarms, hits = fpr - controls / 2, tpr - cases / 2
    area = controls @ hits
    spreads = controls @ hits**2 + cases @ (1 - alarms) ** 2 - 2 * area**2
    for result, expected in [
        (rs.auc(curve), area),
        (curve(0.1), np.interp(0.1, fpr, tpr)),
        (rs.youden(curve), np.max(tpr - fpr)),
        (rs.equal_error_rate(curve), np.interp(1, fpr + tpr, fpr)),
        (rs.average_precision(curve, 0.2), cases @ (hits / (hits + 4 * alarms + 1e-300))),
        (rs.auc_variance(curve, 5, 5), (area * (1 - area) + 4 * spreads) / 25),
    ]:
        assert float(result.evalf(6)) == pytest.approx(expected, rel=2e-5)


def test_a_partial_area_and_the_rates_agree_with_quadrature():
    curve = curve_of(CAUCHY, NORMAL)

    def rate(law, level):
        def above(angle):
            x = law + np.tan(angle)
            return stats.norm.sf(level - np.log((1 + x**2) / (1 + (x - 1) ** 2)) + 0.5 - law)

        angles = (np.arange(400) + 0.5) * np.pi / 400  # the integrand is smooth and periodic
        return above(angles).mean()

    level = optimize.brentq(lambda level: rate(0, level) - 0.3, -5, 5, xtol=1e-15)
    missed = integrate.quad(lambda x: np.exp(x) * rate(0, x) ** 2, level, 12, epsabs=1e-14)[0]
    area = 0.3 * rate(1, level) - (np.exp(level) * 0.09 + missed) / 2
    for result, expected in [
        (curve(0.3), rate(1, level)),
        (rs.auc(curve, fpr=(0, 0.3)), area),
        (rs.sensitivity(curve, 2), rate(1, np.log(2))),
        (rs.specificity(curve, 2), 1 - rate(0, np.log(2))),
    ]:
        assert float(result.evalf(11)) == pytest.approx(expected, abs=1e-11)


def test_digits_are_estimated_and_too_many_are_refused():
    curve = curve_of(CAUCHY, NORMAL)
    assert not rs.auc(curve).evaluate(8).proved
    with pytest.raises(rs.PrecisionError, match="at most 50 decimal places"):
        rs.auc(curve).evalf(80)
    with pytest.raises(rs.PrecisionError, match="no proved enclosure"):
        rs.auc(curve).enclose(5)


def test_two_cauchy_markers_to_twenty_digits():
    # The ratio of a unit shift is 3/2 + (√5/2) cos θ at a case, for a uniform angle θ.
    with mp.workdps(30):
        middle, swing = mp.mpf(3) / 2, mp.sqrt(5) / 2

        def angle_of(ratio):
            return mp.acos(min((ratio - middle) / swing, 1))

        def partners(angle):
            return angle_of(2 / (middle + swing * mp.cos(angle)))

        expected = mp.quad(partners, [0, angle_of(2 / (middle + swing))]) / mp.pi**2
        assert abs(mp.mpf(str(rs.sensitivity(curve_of(CAUCHY, CAUCHY), 2).evalf(20))) - expected) < 1e-20


def test_the_quantiles_and_the_density_of_the_ratio():
    angles = (np.arange(200) + 0.5) * np.pi / 200
    # A case's log ratio is normal around these, and a control's around their opposites.
    centres = np.log(1.5 + np.sqrt(5) / 2 * np.cos(angles)) + 0.5
    ratio = rs.likelihood_ratio(*(Independent(*laws) for laws in zip(CAUCHY, NORMAL, strict=True)))
    for law, side in ((ratio.controls, -1), (ratio.cases, 1)):
        level = float(sp.log(law.quantile(0.3).evalf(12)))
        assert stats.norm.cdf(level - side * centres).mean() == pytest.approx(0.3, abs=1e-11)
        assert float(law.pdf(2).evalf(12)) == pytest.approx(
            stats.norm.pdf(np.log(2) - side * centres).mean() / 2
        )


def test_the_default_digits_are_reached():
    curve = curve_of(CAUCHY, NORMAL)
    with mp.workdps(25):
        angles = [(k + mp.mpf(1) / 2) * mp.pi / 60 for k in range(60)]
        levels = [mp.log(mp.mpf(3) / 2 + mp.sqrt(5) / 2 * mp.cos(angle)) for angle in angles]
        # A control's levels are a case's, negated. The normal ones differ by a mean of 1 and a variance of 2.
        area = mp.fsum(mp.ncdf((1 + a + b) / mp.sqrt(2)) for a in levels for b in levels) / 3600
    assert float(rs.auc(curve)) == float(area)


def test_no_mass_lies_past_the_greatest_ratio():
    laws = (Independent(law, law) for law in CAUCHY)
    assert rs.privacy_delta(*laws, epsilon=2).expr == 0  # the log ratio is at most 2 ln((3 + √5)/2) = 1.92
    assert rs.sensitivity(curve_of(CAUCHY, CAUCHY), 0.1).expr == 1


def test_poisson_markers_with_different_ratios_have_proved_digits():
    curve = curve_of(DOUBLED, TRIPLED)
    with mp.workdps(40):
        counts = sorted(np.ndindex(45, 45), key=lambda pair: -(2 ** pair[0]) * 3 ** pair[1])
        area = fpr = tpr = mp.mpf(0)
        for j, k in counts:
            controls = mp.exp(-2) / mp.factorial(j) / mp.factorial(k)
            cases = controls * mp.exp(-3) * 2**j * 3**k
            if fpr < 0.25 <= fpr + controls:
                height = tpr + (0.25 - fpr) * cases / controls
            area, fpr, tpr = area + controls * (tpr + cases / 2), fpr + controls, tpr + cases
        for result, expected in [(rs.auc(curve), area), (curve(0.25), height)]:
            value = result.evaluate(25)
            assert value.proved
            assert abs(mp.mpf(str(value.number)) - expected) < 1e-25


def test_ties_among_counts_count_half():
    curve = curve_of(DOUBLED, (rs.Poisson(1), rs.Poisson(4)), (rs.Bernoulli(0.5), rs.Bernoulli(sp.S(2) / 3)))
    # The ratio doubles with each unit of j + 2k + the bit.
    controls, cases = (
        np.convolve(
            np.convolve(stats.poisson.pmf(np.arange(60), a), [1 - chance, chance]),
            stats.poisson.pmf(np.arange(120) / 2, b),
        )
        for a, b, chance in ((1, 1, 0.5), (2, 4, 2 / 3))
    )
    fpr, tpr = np.cumsum(controls[::-1]), np.cumsum(cases[::-1])
    outranked, outranking = np.cumsum(controls) - controls / 2, tpr[::-1] - cases / 2
    area = cases @ outranked
    spreads = 3 * (controls @ outranking**2 - area**2) + 2 * (cases @ outranked**2 - area**2)

    def precision(share, k):
        hits, alarms = tpr[k] - share * cases[::-1][k], fpr[k] - share * controls[::-1][k]
        return cases[::-1][k] * hits / (hits + 4 * alarms)

    ratio = rs.likelihood_ratio(curve.controls, curve.cases)
    heavy = np.flatnonzero(cases[::-1] > 1e-18)
    for result, expected in [
        (rs.auc(curve), area),
        (ratio.cases.quantile(0.4), 2.0 ** np.searchsorted(np.cumsum(cases), 0.4) * np.exp(-4) * 2 / 3),
        (rs.auc_variance(curve, 3, 4), (area * (1 - area) - controls @ cases / 4 + spreads) / 12),
        (rs.average_precision(curve, 0.2), sum(integrate.quad(precision, 0, 1, k)[0] for k in heavy)),
        (rs.youden(curve), np.max(tpr - fpr)),
        (rs.equal_error_rate(curve), np.interp(1, fpr + tpr, fpr)),
        (rs.specificity(curve, 2), controls[: int(np.log2(3 * np.exp(4))) + 1].sum()),
    ]:
        assert float(result) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize(
    ("pair", "tails"),
    [
        (NORMAL, [stats.norm(-0.5).sf, stats.norm(0.5).sf]),
        ((rs.Exponential(2), rs.Exponential(1)), [stats.expon(-np.log(2), scale).sf for scale in (0.5, 1)]),
    ],
)
def test_a_poisson_marker_beside_a_continuous_one(pair, tails):
    counts = np.arange(40)

    def rate(law, level):
        return stats.poisson.pmf(counts, 1 + law) @ tails[law](level + 1 - counts * np.log(2))

    curve = curve_of(DOUBLED, pair)
    level = optimize.brentq(lambda level: rate(0, level) - 0.1, -5, 5, xtol=1e-15)
    assert float(curve(0.1).evalf(10)) == pytest.approx(rate(1, level), abs=1e-10)
    kinks = np.arange(-15, 45) * np.log(2) - 1
    halves = (
        integrate.fixed_quad(np.vectorize(lambda x: np.exp(x) * rate(0, x) ** 2 / 2), x, x + np.log(2), n=8)[
            0
        ]
        for x in kinks
    )
    assert float(rs.auc(curve).evalf(10)) == pytest.approx(1 - sum(halves) - np.exp(kinks[0]) / 2, abs=1e-10)


def test_many_counts_are_estimated():
    curve = curve_of(*((rs.Poisson(0.25), rs.Poisson(0.25 * 2**step)) for step in (1, 2, 3, 4, 5)))
    # The ratio doubles with each unit of Σ step · count.
    controls, cases = np.ones(1), np.ones(1)
    for step in (1, 2, 3, 4, 5):
        controls = np.convolve(controls, stats.poisson.pmf(np.arange(200) / step, 0.25))
        cases = np.convolve(cases, stats.poisson.pmf(np.arange(200) / step, 0.25 * 2**step))
    value = rs.auc(curve).evaluate(3)
    assert not value.proved
    assert float(value.number) == pytest.approx(cases @ (np.cumsum(controls) - controls / 2), abs=5e-4)


def brute_area(*pairs):
    """Half the sum of the larger way to pair two outcomes, from each marker's two rows of masses."""
    controls, cases = (reduce(np.kron, rows) for rows in zip(*pairs, strict=True))
    return np.maximum(np.outer(controls, cases), np.outer(cases, controls)).sum() / 2


def test_counts_that_do_not_share_all_their_values():
    k, x = np.arange(30), sp.Symbol("x")
    poisson = stats.poisson(2).pmf
    shifted = (rs.Poisson(2), rs.transform(rs.Poisson(2), x + 1, x)), (poisson(k), poisson(k - 1))
    bounded = (rs.Poisson(2), rs.Binomial(4, 0.5)), (poisson(k), stats.binom.pmf(k, 4, 0.5))
    for first, second in ((shifted, shifted), (shifted, bounded)):
        found = rs.auc(curve_of(first[0], second[0]))
        assert float(found) == pytest.approx(brute_area(first[1], second[1]), abs=1e-12)
    assert float(curve_of(shifted[0], bounded[0])(0)) == 0
    assert float(curve_of(shifted[0][::-1], shifted[0][::-1])(0)) == pytest.approx(1 - (1 - poisson(0)) ** 2)


def test_markers_that_may_be_undetected():
    def law(undetected, rate):
        return rs.Mixture([(undetected, rs.Sample([0])), (1 - undetected, rs.Exponential(rate))])

    pair = law(sp.S(1) / 2, 2), law(sp.S(1) / 5, 1)

    def rate(of, level):
        # Each detected marker adds ln(4/5) + x to the log ratio, and each other one ln(2/5).
        detected, scale = [(0.5, 0.5), (0.8, 1)][of]
        tails = [
            level < 2 * np.log(0.4),
            *(stats.gamma.sf(level - np.log(0.16 * 2**n), n, scale=scale) for n in (1, 2)),
        ]
        return stats.binom.pmf(range(3), 2, detected) @ tails

    assert float(curve_of(pair, pair)(rate(0, 0.3))) == pytest.approx(rate(1, 0.3), abs=1e-12)
