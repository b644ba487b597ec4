import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from sympy import stats as symbolic

import rocsym as rs
from tests.support.discrete_twins import POINTS, TWINS, R

a, n, x = sp.symbols("a n x")


@pytest.mark.parametrize("name", TWINS)
def test_a_law_agrees_with_its_twin(name):
    law, masses = TWINS[name]
    for point in (-1, 0, 1, 2.5, 3, 10, 41):
        assert float(law.pdf(point)) == pytest.approx(masses[point == POINTS].sum(), rel=1e-9, abs=0)
        assert float(law.cdf(point)) == pytest.approx(masses[point >= POINTS].sum(), rel=1e-9, abs=0)
        assert float(law.sf(point)) == pytest.approx(masses[point < POINTS].sum(), rel=1e-9, abs=0)
        assert float(law.strictly_below(point)) == pytest.approx(
            masses[point > POINTS].sum(), rel=1e-9, abs=0
        )
        assert bool(law.support.contains(sp.nsimplify(point))) == masses[point == POINTS].any()
    for p in (0.01, 0.45, 0.99):
        assert law.quantile(p) == np.searchsorted(masses.cumsum(), p)
    assert law.quantile(0) == masses.nonzero()[0][0]
    assert law.quantile(1) == (sp.oo if masses[-1] else masses.nonzero()[0][-1])
    copy = pickle.loads(pickle.dumps(law))
    assert (copy, hash(copy), repr(copy)) == (law, hash(law), repr(law))


@pytest.mark.parametrize("p", [0, 0.3, 1])
@pytest.mark.parametrize("trials", [0, 1, 4])
def test_symbolic_formulas_hold_on_the_boundary(trials, p):
    law = rs.Binomial(n, a)
    assert law.subs(n=trials, a=p) == rs.Binomial(trials, p)
    for formula, twin in ((law.pdf(x), stats.binom.pmf), (law.cdf(x), stats.binom.cdf)):
        for point in (0, 1, 1.5, 4):
            assert float(formula.subs(n=trials, a=p, x=point)) == pytest.approx(twin(point, trials, p))


def test_quantiles_at_a_step_and_far_out():
    assert rs.Geometric(0.5).quantile(0.75) == 2
    assert rs.Binomial(1001, 0.5).quantile(0.5) == 500
    assert rs.Poisson(a).quantile(x).subs(a=3000, x=0.3) == stats.poisson.ppf(0.3, 3000)


@pytest.mark.parametrize(
    "make",
    [
        lambda: rs.Binomial(2.5, 0.5),
        lambda: rs.Bernoulli(1.1),
        lambda: rs.Poisson(-1),
        lambda: rs.Geometric(0),
        lambda: rs.NegativeBinomial(0, 0.5),
        lambda: rs.Categorical([1, 2]),
        lambda: rs.Categorical({1: 0}),
        lambda: rs.Categorical({1: -sp.pi, 2: 5}),
    ],
)
def test_bad_parameters_are_refused(make):
    with pytest.raises(rs.ParameterError):
        make()


def test_symbolic_values_and_weights():
    law = rs.Categorical({0: a, n: 2})
    assert law.subs(a=1, n=0).pdf(0) == 1
    assert law.cdf(1).subs(a=1, n=5) == R(1, 3)
    with pytest.raises(rs.ConditionError):
        law.subs(a=-1)


@pytest.mark.parametrize(
    "twin",
    [
        stats.bernoulli(0.2),
        stats.binom(5, 0.3, loc=0.5),
        stats.poisson(3, loc=-2),
        stats.geom(0.3),
        stats.nbinom(2.5, 0.3),
        stats.randint(1, 7),
    ],
)
def test_from_scipy(twin):
    assert [float(rs.from_scipy(twin).cdf(k)) for k in range(4)] == pytest.approx(twin.cdf(range(4)))


@pytest.mark.parametrize(
    "variable",
    [
        symbolic.Bernoulli("B", R(1, 3), 2, -1),
        symbolic.Binomial("B", 3, R(1, 3)),
        symbolic.Poisson("P", 2),
        symbolic.Geometric("G", R(1, 3)),
        symbolic.NegativeBinomial("N", 2, R(1, 3)),
        symbolic.Die("D", 4),
    ],
)
def test_from_sympy(variable):
    assert float(rs.from_sympy(variable).pdf(2)) == pytest.approx(float(symbolic.density(variable)(2)))
