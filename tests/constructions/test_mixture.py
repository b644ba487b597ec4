import pytest
import sympy as sp

import rocsym as rs
from rocsym.special import NormalCDF
from tests.support.symbols import R, agrees, m


def test_the_area_is_linear_in_the_weights():
    p = sp.Symbol("p")
    area = rs.auc(rs.roc(rs.Normal(0, 1), rs.Mixture([(p, rs.Normal(0, 1)), (1 - p, rs.Normal(m, 1))])))
    assert sp.expand(area - p / 2 - (1 - p) * NormalCDF(m / sp.sqrt(2))) == 0
    with pytest.raises(rs.ConditionError):
        area.subs(p=2)


def test_no_mode_is_missed():
    far = rs.Mixture([(1, rs.Normal(0, 1)), (1, rs.Normal(1000, 1))])
    assert agrees(rs.auc(rs.roc(far, rs.Logistic(1000, 1))), R(3, 4))
    assert agrees(rs.kl_divergence(far, rs.Normal(0, 1)), 250000 - sp.log(2))


def test_the_ratio_of_a_symmetric_mixture_orders_by_size():
    cases = rs.Mixture([(1, rs.Normal(-2, 1)), (1, rs.Normal(2, 1))])
    assert agrees(
        rs.lr_roc(rs.Normal(0, 1), cases)(2 * NormalCDF(-1)),
        (NormalCDF(1) + NormalCDF(-3)).rewrite(sp.erf),
        15,
    )


@pytest.mark.parametrize(
    ("components", "cause"),
    [
        ([], "pairs"),
        ([rs.Normal(0, 1)], "pairs"),
        ([(-1, rs.Normal(0, 1))], "negative"),
        ([(0, rs.Normal(0, 1))], "all be 0"),
        ([(rs.Normal(0, 1), 1)], "weight 1"),
    ],
)
def test_bad_components(components, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.Mixture(components)
