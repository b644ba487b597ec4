"""A seeded sample of the table of all pairs; `make check-table` does the whole of it."""

import random

import pytest

import rocsym as rs
from tests.support.table import PAIRS, faults, symbolic

QUICK = [pair for pair in PAIRS if rs.Triangular not in pair]


def names(pair):
    return "-".join(family.__name__ for family in pair)


def test_closed_divergences_agree_with_quadrature():
    checks = [faults("K-L", *pair) for pair in random.Random(1).sample(QUICK, 24)]
    assert [fault for found, _ in checks for fault in found] == []
    assert sum(points for _, points in checks) > 24


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "pair",
    [
        (rs.Normal, rs.Exponential),
        (rs.Beta, rs.Beta),
        (rs.Nakagami, rs.HalfNormal),
        (rs.Lomax, rs.Lomax),
        (rs.Exponential, rs.InverseGamma),
        (rs.Exponential, rs.NoncentralChiSquared),
        (rs.Laplace, rs.Gumbel),
        (rs.Laplace, rs.Laplace),
        (rs.Pareto, rs.LogNormal),
        (rs.Rayleigh, rs.Normal),
        (rs.Uniform, rs.InverseGaussian),
        (rs.Gamma, rs.Rayleigh),
        (rs.BetaPrime, rs.BetaPrime),
    ],
    ids=names,
)
def test_closed_areas_agree_with_quadrature(pair):
    found, points = faults("AUC", *pair)
    assert found == []
    assert points > 0


@pytest.mark.parametrize(
    "family", [rs.Frechet, rs.Gumbel, rs.Nakagami, rs.InverseGaussian, rs.Lomax, rs.Beta]
)
def test_a_family_closes_against_itself(family):
    assert rs.kl_divergence(symbolic(family, 0), symbolic(family, 1)).form == "closed"
