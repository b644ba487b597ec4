import pytest
import sympy as sp
from scipy import stats
from sympy import stats as symbolic

import rocsym as rs
from rocsym.constructions.adapters import _SCIPY_LOCATED, _SCIPY_SCALED
from tests.support.symbols import R, x


@pytest.mark.parametrize("name", [*_SCIPY_LOCATED, *_SCIPY_SCALED])
def test_a_frozen_scipy_law_keeps_its_loc_and_scale(name):
    family = getattr(stats, name)
    shapes = {"triang": [0.25], "erlang": [3]}.get(name, [2.5, 1.5][: family.numargs])
    frozen = family(*shapes, loc=-1, scale=1.5)
    law, point = rs.from_scipy(frozen), float(frozen.ppf(0.3))
    assert float(law.cdf(point)) == pytest.approx(0.3, rel=1e-8)
    assert float(law.pdf(point)) == pytest.approx(frozen.pdf(point), rel=1e-8)


def test_shapes_by_name():
    assert rs.from_scipy(stats.beta(b=3, a=2)) == rs.Beta(2, 3)


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        (stats.norm, "frozen"),
        (stats.norm(0, -1), "positive"),
        (stats.vonmises(1), "from_pdf"),
        (stats.norm([0, 1]), "loc"),
    ],
)
def test_what_has_no_twin_is_refused(law, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.from_scipy(law)


@pytest.mark.parametrize(
    "variable",
    [
        *(
            getattr(symbolic, name)("X", 2, 3)
            for name in ["Gamma", "Weibull", "Pareto", "Gumbel", "LogLogistic", "Lomax", "Nakagami"]
        ),
        *(
            getattr(symbolic, name)("X", 2, 3)
            for name in ["GaussianInverse", "GammaInverse", "Erlang", "Gompertz", "BetaPrime"]
        ),
        symbolic.Triangular("X", 0, 4, 1),
        symbolic.Dagum("X", 2, 3, 4),
        symbolic.Frechet("X", 2, 3, 1),
        symbolic.Maxwell("X", 2),
    ],
    ids=lambda variable: type(variable.pspace.distribution).__name__,
)
def test_sympy_s_order_of_parameters(variable):
    point = R(5, 2)
    assert float(rs.from_sympy(variable).pdf(point)) == pytest.approx(
        float(symbolic.density(variable)(point)), rel=1e-12
    )


def test_a_function_of_a_sympy_variable():
    law = rs.from_sympy(sp.exp(symbolic.Normal("Z", 0, 1)))
    assert rs.kl_divergence(law, rs.LogNormal(0, 1)).expr == 0
    with pytest.raises(rs.ParameterError, match="random variable"):
        rs.from_sympy(x)
