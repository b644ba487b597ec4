import pytest
import sympy as sp
from sympy import stats as symbolic

import rocsym as rs
from tests.support.symbols import R, x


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
