"""What every continuous family must do."""

import pickle
import random
from fractions import Fraction

import pytest
import sympy as sp

import rocsym as rs
from rocsym.distributions.families import FAMILIES
from tests.support.random_laws import random_law
from tests.support.table import symbolic
from tests.support.twins import twin

pytestmark = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)


def example(family):
    return random_law(family, random.Random(family.__name__))


def test_agrees_with_its_scipy_twin(family):
    law = example(family)
    other = twin(law)
    for p in (0.02, 0.4, 0.9):
        point = float(other.ppf(p))
        assert float(law.quantile(p)) == pytest.approx(point, rel=1e-8)
        for name in ("pdf", "cdf", "sf"):
            assert float(getattr(law, name)(point)) == pytest.approx(getattr(other, name)(point), rel=1e-8)


def test_is_right_at_and_outside_the_ends_of_its_support(family):
    law = example(family)
    low, high = law.support.inf, law.support.sup
    assert (float(low), float(high)) == tuple(twin(law).support())
    assert (law.quantile(0).expr, law.quantile(1).expr) == (low, high)
    for point, below in ((low, 0), (low - 1, 0), (high, 1), (high + 1, 1)):
        assert (law.cdf(point).expr, law.sf(point).expr) == (below, 1 - below)
    assert law.pdf(low - 1).expr == law.pdf(high + 1).expr == 0


def test_symbolic_formulas_hold_inside_and_outside_the_support(family):
    general, law, x = symbolic(family, 0), example(family), sp.Symbol("x")
    values = {f"{name}_0": value for name, value in law.values.items()}
    other = twin(law)
    for name in ("pdf", "cdf", "sf"):
        formula = getattr(general, name)(x)
        for point in (float(other.ppf(0.3)), -3.5):
            assert float(formula.subs(x=point, **values)) == pytest.approx(
                getattr(other, name)(point), rel=1e-8
            )
    assert float(general.quantile(x).subs(x=0.8, **values)) == pytest.approx(other.ppf(0.8), rel=1e-8)


def test_refuses_parameters_outside_their_domains(family):
    for parameter in family.parameters:
        bad = [float("nan"), float("inf"), "1", 1j, None] + [Fraction(-1, 2)] * (
            str(parameter.domain) != "real"
        )
        for value in bad:
            with pytest.raises(rs.ParameterError, match=parameter.name):
                family(**{**example(family).values, parameter.name: value})


def test_is_a_value(family):
    law = example(family)
    assert pickle.loads(pickle.dumps(law)) == law
    assert hash(law) == hash(family(**law.values))
    assert family.__name__ in rs.__all__
    with pytest.raises(AttributeError):
        law.values = {}


def test_is_no_test_against_itself(family):
    law = symbolic(family, 0)
    assert rs.kl_divergence(law, law).expr == 0
    assert rs.auc(rs.roc(example(family), example(family))).expr == sp.S.Half
