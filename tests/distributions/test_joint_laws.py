"""How laws of several markers are given."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from rocsym import Independent, MultivariateNormal

UNIT = [[1, 0], [0, 1]]


def test_lists_arrays_and_matrices_give_one_law():
    mean, cov = [0.1, 2], [[1, 0.3], [0.3, 2]]
    law = MultivariateNormal(mean, cov)
    assert law == MultivariateNormal(np.array(mean), np.array(cov))
    assert law == MultivariateNormal(sp.Matrix(mean), sp.Matrix(cov))
    assert repr(law) == "MultivariateNormal(mean=[1/10, 2], cov=[[1, 3/10], [3/10, 2]])"


def test_one_marker_is_a_plain_law():
    assert MultivariateNormal([1], [[4]]) == rs.Normal(1, 2)
    assert Independent(rs.Exponential(2)) == rs.Exponential(2)


def test_blocks_nest_and_pickle():
    block = MultivariateNormal([0, 1], [[2, 1], [1, 2]])
    law = Independent(Independent(rs.Exponential(2), block), rs.Laplace(0, 1))
    assert law.markers == 4
    assert pickle.loads(pickle.dumps(law)) == law
    expected = 2 * np.exp(-1) * stats.multivariate_normal([0, 1], [[2, 1], [1, 2]]).pdf([1, -1]) / 2 / np.e
    assert float(law.pdf([0.5, 1, -1, 1])) == pytest.approx(expected, rel=1e-13)
    assert law.pdf([-1, 1, -1, 1]).expr == 0


def test_positive_definiteness_is_a_condition():
    r = sp.Symbol("r")
    law = MultivariateNormal([0, 0], [[1, r], [r, 1]])
    assert law.subs(r=0) == MultivariateNormal([0, 0], UNIT)
    with pytest.raises(rs.ConditionError):
        law.subs(r=1)


def test_rounding_in_floats_is_averaged():
    law = MultivariateNormal([0, 0], [[1, 0.1 + 0.2], [0.3, 1]])
    assert law.cov[0][1] == law.cov[1][0] == sp.Rational("0.30000000000000002")


@pytest.mark.parametrize(
    ("mean", "cov", "message"),
    [
        ([0, 0], [[1, 0.5], [0.4, 1]], "symmetric"),
        ([0, 0], [[1, 1], [1, 1]], "singular"),
        ([0, 0], [[3, 1], [1, 1 / 3 + 1e-16]], "singular"),
        ([0, 0], [[1, 2], [2, 1]], "negative variance"),
        ([0, 0], [[0, 0], [0, 1]], "marker 1 has no variance"),
        ([0, 0], [[1, 0], [0]], "row 2"),
        ([0, 0], [1, 1], "row 1"),
        ([0, 0], np.eye(3), "3 by 3"),
        ([0, np.nan], UNIT, "NaN"),
        (0, UNIT, "must be a list"),
        (np.eye(2), UNIT, "vector"),
        ([], [], "empty"),
        (np.zeros(101), np.eye(101), "limit"),
        (np.zeros(31), np.eye(31) + 1, "limit is 30"),
    ],
)
def test_a_bad_normal_law_is_refused(mean, cov, message):
    with pytest.raises(rs.ParameterError, match=message):
        MultivariateNormal(mean, cov)


def test_a_bad_list_of_laws_is_refused():
    with pytest.raises(rs.ParameterError, match="unpack"):
        Independent([rs.Normal(0, 1)] * 2)
    with pytest.raises(rs.ParameterError, match="none"):
        Independent()
    with pytest.raises(rs.ParameterError, match="3 entries"):
        MultivariateNormal([0, 0], UNIT).pdf([1, 2, 3])
