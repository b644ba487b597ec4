"""The AUC of two folded normal laws, whose four bivariate terms are joined, against SciPy's quadrature."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from rocsym.special import BivariateNormalCDF
from tests.support.symbols import R, a, b, m, x


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("first", "second", "terms"),
    [((m, 1), (b, a), 2), ((m, a), (b, a), 0), ((b, 1), (a**2 * b, a), 0)],
    ids=["any", "equal scales", "proper binormal"],
)
def test_two_folded_normal_laws(first, second, terms, order):
    laws = (first, second)[::order]
    area = rs.auc(rs.roc(*(rs.transform(rs.Normal(*law), sp.Abs(x), x) for law in laws)))
    assert len(area.expr.atoms(BivariateNormalCDF)) == terms
    for point in ({a: 1, b: 1, m: 0}, {a: R(5, 2), b: R(2, 3), m: R(-3, 4)}, {a: R(1, 3), b: 3, m: 2}):
        values = [[abs(float(sp.S(each).subs(point))) for each in law] for law in laws]
        controls, cases = (stats.foldnorm(mean / sd, scale=sd) for mean, sd in values)
        expected = integrate.quad(lambda t, f=controls, g=cases: f.pdf(t) * g.sf(t), 0, np.inf)[0]
        given = {symbol: value for symbol, value in point.items() if symbol in area.symbols}
        assert float(area.subs(given)) == pytest.approx(expected, rel=1e-7)
