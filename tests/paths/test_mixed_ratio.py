"""The likelihood-ratio test of laws with both atoms and densities, against a fine partition of the line."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from tests.support.discrete_twins import Polygon

CELLS = np.linspace(-30, 30, 120_001)
VALUES = np.arange(4)


def mixed(masses, law, twin):
    """A law, and its masses at `VALUES` and then in the cells."""
    rest = 1 - sum(map(sp.nsimplify, masses.values()))
    atoms = [(mass, rs.Sample([value])) for value, mass in masses.items()]
    cells = np.maximum(np.diff(twin.cdf(CELLS)), -np.diff(twin.sf(CELLS)) * (twin.sf(CELLS[1:]) < 0.5))
    listed = [masses.get(value, 0) for value in VALUES]
    return rs.Mixture([*atoms, (rest, law)]), np.concatenate([listed, float(rest) * cells])


def exponential(masses, rate):
    return mixed(masses, rs.Exponential(rate), stats.expon(scale=1 / rate))


def ranked(p, q):
    p, q = p[p + q > 0], q[p + q > 0]
    _, groups = np.unique(np.arctan2(p, q).round(8), return_inverse=True)
    return Polygon.of_segments(np.bincount(groups, p), np.bincount(groups, q))


PAIRS = {
    "inside the range": lambda: (exponential({0: 0.2}, 2), exponential({0: 0.5}, 1)),
    "one has no atom": lambda: (exponential({0: 0.3}, 1), exponential({}, 3)),
    "unshared atoms": lambda: (exponential({0: 0.2, 1: 0.1}, 1), exponential({0: 0.1, 2: 0.3}, 2)),
    "a turning ratio": lambda: (
        mixed({0: 0.3}, rs.Normal(0, 1), stats.norm()),
        mixed({0: 0.4}, rs.Normal(1, 2), stats.norm(1, 2)),
    ),
    "tied with a flat ratio": lambda: (
        mixed({3: 0.5}, rs.Uniform(0, 2), stats.uniform(0, 2)),
        mixed({3: 0.5}, rs.Uniform(1, 3), stats.uniform(1, 2)),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_every_measure(name):
    (controls, p), (cases, q) = PAIRS[name]()
    curve, twin, ratio = rs.lr_roc(controls, cases), ranked(p, q), rs.likelihood_ratio(controls, cases)
    delta = max(np.maximum(a - np.exp(0.3) * b, 0).sum() for a, b in ((p, q), (q, p)))
    for found, expected in [
        (curve(0.37), twin(0.37)),
        (rs.concentration_curve(curve)(0.1), 1 - twin(0.9)),
        (rs.auc(curve), twin.area()),
        (rs.auc(curve, fpr=(0.13, 0.61)), twin.area(0.61) - twin.area(0.13)),
        (rs.youden(curve), twin.gain(1)),
        (rs.equal_error_rate(curve), twin.equal_error()),
        (rs.privacy_delta(controls, cases, 0.3), delta),
    ]:
        assert float(found) == pytest.approx(expected, abs=1e-6)
    # The partition ties the points of each cell.
    assert float(rs.auc_variance(curve, 4, 7)) == pytest.approx(twin.variance(4, 7), abs=1e-5)
    recalls = (np.arange(100_000) + 0.5) / 100_000
    precision = np.mean(recalls / (recalls + np.interp(recalls, twin.tpr, twin.fpr)))
    assert float(rs.average_precision(curve, 0.5)) == pytest.approx(precision, abs=1e-4)
    assert float(rs.sensitivity(curve, 0.9)) == pytest.approx(q[q > 0.9 * p].sum(), abs=1e-3)
    assert float(ratio.controls.cdf(1.4)) == pytest.approx(p[q <= 1.4 * p].sum(), abs=1e-3)
    level = float(ratio.controls.quantile(0.45))
    assert p[q < level * p * (1 - 1e-6)].sum() - 1e-3 < 0.45 < p[q <= level * p * (1 + 1e-6)].sum() + 1e-3


def test_symbolic_weights_and_rates():
    a, b, r, s = sp.symbols("a b r s", positive=True)
    laws = [rs.Mixture([(w, rs.Sample([0])), (1 - w, rs.Exponential(rate))]) for w, rate in ((r, a), (s, b))]
    curve = rs.lr_roc(*laws)
    area, height = rs.auc(curve), curve(0.37)
    assert area.form == "closed"
    for values in [(0.2, 0.5, 2, 1), (0.6, 0.1, 2, 1), (0.3, 0.4, 1, 3), (0.3, 0.6, 1, 1), (1, 0.5, 1, 2)]:
        twin = ranked(*(exponential({0: w}, rate)[1] for w, rate in (values[::2], values[1::2])))
        given = dict(zip((r, s, a, b), values, strict=True))
        assert float(area.subs(given)) == pytest.approx(twin.area(), abs=1e-6)
        assert float(height.subs(given)) == pytest.approx(twin(0.37), abs=1e-6)


def test_a_definition_is_derived_again_at_numbers():
    df = sp.Symbol("df", positive=True)
    controls, p = mixed({0: 0.4}, rs.Logistic(1, 1), stats.logistic(1))
    cases = rs.Mixture([(0.3, rs.Sample([0])), (0.7, rs.StudentT(df))])
    twin = ranked(p, mixed({0: 0.3}, rs.StudentT(9), stats.t(9))[1])
    assert float(rs.youden(rs.lr_roc(controls, cases)).subs(df=9)) == pytest.approx(twin.gain(1), abs=1e-6)


def test_counts_beside_densities():
    def law(counts, mean):
        return rs.Mixture([(1, counts), (1, rs.Normal(mean, 1))])

    p, q = (
        np.concatenate([stats.binom.pmf(VALUES, 3, chance), np.diff(stats.norm.cdf(CELLS, mean))]) / 2
        for chance, mean in ((0.3, 0), (0.6, 1))
    )
    curve = rs.lr_roc(law(rs.Binomial(3, 0.3), 0), law(rs.Binomial(3, 0.6), 1))
    assert float(rs.auc(curve)) == pytest.approx(ranked(p, q).area(), abs=1e-6)
    with pytest.raises(rs.ParameterError, match="values on the atoms"):
        rs.auc(rs.lr_roc(law(rs.Poisson(1), 0), law(rs.Poisson(2), 1)))
