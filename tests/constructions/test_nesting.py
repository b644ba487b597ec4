"""Constructions of constructions, against sums and quadrature over SciPy's laws."""

import pickle
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from rocsym.errors import DerivationError
from tests.support import constructed
from tests.support.symbols import R

x = sp.Symbol("x")
_COUNTS = np.arange(80)


class Twin(NamedTuple):
    """A law as its mean of a function."""

    mean: Callable

    def below(self, point, closed=True):
        return self.mean(lambda y: y <= point + 1e-13 if closed else y < point - 1e-13)


def atoms(values, masses):
    return Twin(lambda g: sum(mass * g(value) for value, mass in zip(values, masses, strict=True)))


def exponential():
    # The points that are asked for have whole numbers as their inverse images, so no jump is inside a panel.
    return Twin(lambda g: sum(integrate.quad(lambda y: g(y) * np.exp(-y), k, k + 1)[0] for k in range(45)))


def mixed(*components):
    return Twin(lambda g: sum(share * law.mean(g) for share, law in components))


def mapped(law, function):
    return Twin(lambda g: law.mean(lambda y: g(function(y))))


def biased(law):
    total = law.mean(lambda y: y)
    return Twin(lambda g: law.mean(lambda y: y * g(y)) / total)


POISSON = atoms(_COUNTS, stats.poisson(2).pmf(_COUNTS))
THREE_PARTS = mixed((1 / 6, atoms([0.5, 3], [0.5, 0.5])), (1 / 3, POISSON), (1 / 2, exponential()))


def three_parts():
    return rs.Mixture([(1, rs.Sample([0.5, 3])), (2, rs.Poisson(2)), (3, rs.Exponential(1))])


NESTED = {
    "transform of length bias": (
        lambda: rs.transform(rs.length_biased(three_parts()), x**2, x),
        mapped(biased(THREE_PARTS), lambda y: y**2),
        (1, 9),
    ),
    "length bias twice": (
        lambda: rs.length_biased(rs.length_biased(three_parts())),
        biased(biased(THREE_PARTS)),
        (1, 3),
    ),
    "length bias of a shift": (
        lambda: rs.length_biased(rs.transform(three_parts(), x + 2, x)),
        biased(mapped(THREE_PARTS, lambda y: y + 2)),
        (2, 5),
    ),
    "two falling transforms": (
        lambda: rs.transform(rs.transform(three_parts(), 1 / (1 + x), x), 1 - 4 * x, x),
        mapped(THREE_PARTS, lambda y: 1 - 4 / (1 + y)),
        (-3, 0),
    ),
    "mixture of constructions": (
        lambda: rs.Mixture(
            [(1, rs.transform(three_parts(), 2 * x, x)), (3, rs.length_biased(three_parts()))]
        ),
        mixed((1 / 4, mapped(THREE_PARTS, lambda y: 2 * y)), (3 / 4, biased(THREE_PARTS))),
        (2, 6),
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_tails_and_masses(name):
    build, twin, points = NESTED[name]
    law = build()
    for point in points:
        at_most, below = twin.below(point), twin.below(point, closed=False)
        found = law.cdf(point), law.sf(point), law.strictly_below(point), law.pdf(point)
        assert list(map(float, found)) == pytest.approx([at_most, 1 - at_most, below, at_most - below])
        # The middle of an atom's jump has the atom as its quantile.
        assert law.quantile((at_most + below) / 2).expr == point
    assert pickle.loads(pickle.dumps(law)) == law


def test_quantiles_on_both_sides_of_a_point_where_atoms_gather():
    law = rs.Mixture([(1, rs.transform(rs.Poisson(2), 1 / (1 + x), x)), (1, rs.Uniform(-1, 0))])
    assert [law.quantile(p).expr for p in (0, 0.25, 0.5, 1)] == [-1, R(-1, 2), 0, 1]
    assert law.quantile(0.6).expr == 1 / (1 + sp.S(int(stats.poisson(2).isf(0.2))))
    mirrored = rs.transform(law, -x, x)
    assert [mirrored.quantile(p).expr for p in (0, 0.5, 0.75, 1)] == [-1, 0, R(1, 2), 1]


def test_the_area_of_nested_mixed_laws():
    def law(atom, rate):
        parts = [(1, rs.Sample([atom])), (1, rs.Exponential(rate))]
        return rs.transform(rs.length_biased(rs.Mixture(parts)), sp.sqrt(x), x)

    # Length bias makes gamma laws of shape 2, and gives the atoms the shares 1/2 and 2/3.
    controls, cases = stats.gamma(2), stats.gamma(2, scale=1 / 2)
    both = integrate.quad(lambda y: controls.pdf(y) * cases.sf(y), 0, np.inf)[0]
    expected = (2 / 3 * (1 / 2 + controls.cdf(1)) + 1 / 3 * (cases.sf(1) + both)) / 2
    assert float(rs.auc(rs.roc(law(1, 1), law(1, 2)))) == pytest.approx(expected)


def test_transforms_of_counts_cancel_in_a_pair():
    controls = rs.transform(rs.transform(rs.Poisson(1), 2 * x, x), x + 1, x)
    area = rs.auc(rs.roc(controls, rs.transform(rs.Poisson(2), 2 * x + 1, x)))
    assert float(area) == pytest.approx(stats.skellam(2, 1).sf(0) + stats.skellam(2, 1).pmf(0) / 2)


@pytest.mark.parametrize(
    "measure",
    [
        lambda p, q: rs.youden(rs.roc(p, q)),
        lambda *laws: rs.auc(rs.lr_roc(*laws)),
        lambda law, _: rs.length_biased(law),
        rs.kl_divergence,
    ],
)
@pytest.mark.parametrize("other", [rs.Poisson(1), rs.Exponential(1)])
def test_atoms_off_the_whole_numbers_are_never_overlooked(measure, other):
    law = rs.Mixture([(1, rs.transform(rs.Poisson(2), x / 2, x)), (1, rs.Exponential(2))])
    with pytest.raises(rs.ParameterError, match="not consecutive whole numbers"):
        measure(law, other)


def test_the_ratio_beside_such_atoms_needs_a_number():
    ratio = rs.likelihood_ratio(rs.transform(rs.Poisson(2), 2 * x, x), rs.Exponential(1))
    assert (ratio(2).expr, ratio(1).expr) == (0, sp.oo)
    with pytest.raises(DerivationError, match="infinitely many atoms"):
        ratio(x)


def test_the_atoms_of_a_ratio_are_ties():
    halves = rs.likelihood_ratio(rs.Uniform(0, 2), rs.Uniform(1, 3)).controls  # 0 or 1
    assert halves.strictly_below(1).expr == R(1, 2)
    assert rs.auc(rs.roc(halves, rs.Sample([1]))).expr == R(3, 4)
    assert rs.kl_divergence(rs.Sample([1]), halves).expr == sp.log(2)
    coins = (rs.Independent(rs.Bernoulli(p), rs.Bernoulli(p)) for p in (0.5, 0.25))
    assert rs.auc(rs.roc(rs.likelihood_ratio(*coins).controls, rs.Sample([2.25]))).expr == R(7, 8)
    clipped = rs.likelihood_ratio(rs.Laplace(0, 1), rs.Laplace(1, 1)).cases  # e from 1 on
    assert clipped.strictly_below(sp.E).expr == R(1, 2)
    assert rs.auc(rs.roc(clipped, rs.Sample([sp.E]))).expr == R(3, 4)


@pytest.mark.parametrize(
    "build",
    [
        lambda law: law,
        rs.length_biased,
        lambda law: rs.transform(law, 2 * x, x),
        lambda law: rs.Mixture([(1, law), (1, rs.Sample([0]))]),
        lambda law: rs.Independent(law, rs.Normal(0, 1)),
        lambda law: rs.likelihood_ratio(law, rs.Exponential(1)).cases,
    ],
)
def test_substitution_keeps_the_conditions_of_a_parameter(build):
    a, b = sp.symbols("a b", positive=True)
    above_one = rs.Result(a, rs.Exponential(a - 1).conditions)
    law = build(rs.Gamma(above_one, rate=b)).substituted({b: sp.S.One})
    with pytest.raises(rs.ConditionError, match="a > 1"):
        pickle.loads(pickle.dumps(law)).subs(a=0.5)


def test_an_area_whose_atoms_cannot_be_put_in_order():
    counts = np.arange(80)
    three = stats.poisson(3)
    expected = stats.poisson(1).pmf(counts) @ (three.sf(2 * counts) + three.pmf(2 * counts) / 2)
    assert float(rs.auc(rs.roc(2 * rs.Poisson(1), rs.Poisson(3)))) == pytest.approx(expected)
    assert float(rs.auc(rs.roc(2 * rs.Poisson(1), rs.Poisson(3), "lower"))) == pytest.approx(1 - expected)
    # On each unit interval, the larger reading has the distribution function P(N ≤ k) (1 - exp(-x)).
    squares = np.diff((1 - np.exp(-np.arange(81))) ** 2) / 2
    larger = rs.max_of(rs.Poisson(2), rs.Exponential(1))
    assert float(rs.auc(rs.roc(larger, rs.Exponential(1)))) == pytest.approx(
        stats.poisson(2).cdf(counts) @ squares
    )


def test_spaced_counts_against_a_density_or_a_few_values():
    counts = np.arange(60)
    masses, halves = stats.poisson(3).pmf(counts), rs.Poisson(3) / 2
    assert float(rs.auc(rs.roc(halves, rs.Normal(2, 1)))) == pytest.approx(
        masses @ stats.norm(2).sf(counts / 2)
    )
    few = stats.binom(4, 0.25)
    expected = masses @ (few.cdf(counts / 2) - few.pmf(counts / 2) / 2)
    assert float(rs.auc(rs.roc(rs.Binomial(4, 0.25), halves))) == pytest.approx(expected)


@pytest.mark.parametrize("seed", [0, 2, 9, 15, 23, 24, 25, 31, 34, 38])
def test_a_nested_construction_agrees_with_a_simulation(seed):
    _, verdicts = constructed.run(seed)
    assert [verdict for _, verdict in verdicts] == ["right"] * 3
