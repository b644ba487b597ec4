"""Level sets that symmetry makes explicit, against the best test on a fine partition of the line."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from tests.support.symbols import a, b, m

q = sp.Symbol("q")
AT = {a: 0.75, b: 1.25, m: -1.5}
CUTS = np.tan(np.linspace(-np.pi / 2, np.pi / 2, 200_001))
MIXTURE = rs.Mixture([(1, rs.Normal(m - a, b)), (1, rs.Normal(m + a, b))])
PAIRS = {
    "Cauchy": (rs.Cauchy(0, a), rs.Cauchy(m, b), [stats.cauchy(0, 0.75)], [stats.cauchy(-1.5, 1.25)]),
    "Cauchy scales": (rs.Cauchy(0, b), rs.Cauchy(0, a), [stats.cauchy(0, 1.25)], [stats.cauchy(0, 0.75)]),
    "Student": (rs.StudentT(3, m, 1), rs.StudentT(3, m, 1 + a), [stats.t(3, -1.5)], [stats.t(3, -1.5, 1.75)]),
    "mixture": (
        rs.Normal(m, b),
        MIXTURE,
        [stats.norm(-1.5, 1.25)],
        [stats.norm(c, 1.25) for c in (-2.25, -0.75)],
    ),
}


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_closed_forms_agree_with_a_partition(pair):
    masses = [np.mean([np.diff(law.cdf(CUTS)) for law in side], axis=0) for side in pair[2:]]
    order = np.argsort(np.arctan2(*masses))
    fpr, tpr = (np.cumsum(each[order]) for each in masses)
    curve = rs.lr_roc(*pair[:2])
    expected = [
        (curve(q), np.interp(0.1, fpr, tpr)),
        (rs.youden(curve), max(tpr - fpr)),
        (rs.privacy_delta(*pair[1::-1], 0.25), max(tpr - np.exp(0.25) * fpr)),
    ]
    assert all(found.form == "closed" for found, _ in expected)
    expected += [
        (rs.auc(curve), np.trapezoid(tpr, fpr)),
        (rs.auc(curve, fpr=(0, q)), np.trapezoid(np.interp(u := np.linspace(0, 0.1, 10**5), fpr, tpr), u)),
        (rs.equal_error_rate(curve), np.interp(1, fpr + tpr, fpr)),
    ]
    for found, value in expected:
        at = {symbol: number for symbol, number in {**AT, q: 0.1}.items() if symbol in found.symbols}
        assert float(found.subs(at)) == pytest.approx(value, abs=1e-4)


def test_equal_cauchy_laws_and_the_ends_of_the_curve():
    curve = rs.lr_roc(rs.Cauchy(0, a), rs.Cauchy(m, b))
    assert rs.youden(curve).subs({a: 2, b: 2, m: 0}).expr == 0
    assert float(curve(q).subs({a: 2, b: 2, m: 0, q: 0.3})) == pytest.approx(0.3)
    assert [curve(q).subs({**AT, q: end}).expr for end in (0, 1)] == [0, 1]
