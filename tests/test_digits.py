"""A small part of the sweep, and values that plain tools get wrong."""

from fractions import Fraction

import pytest

import rocsym as rs
from checks.sweep import ORDINARY, draw, verdict, verdict_by_mpmath


@pytest.mark.parametrize("seed", range(40, 70))
def test_random_pairs_against_enclosures_of_their_definitions(seed):
    assert verdict(draw(seed)) in ("right", "infinite")


@pytest.mark.parametrize("seed", [0, 2])
def test_random_pairs_against_mpmath(seed):
    assert verdict_by_mpmath(draw(seed, ORDINARY)._replace(measure="auc")) == "right"


def test_laws_that_are_all_but_equal():
    # K-L is half the Fisher information times the squared shift, and a logistic's information is 1/3.
    divergence = rs.kl_divergence(rs.Logistic(0, 1), rs.Logistic(Fraction(1, 10**30), 1))
    assert str(divergence.evalf(10)) == "1.666666667e-61"
    assert str(divergence.by_definition().evalf(10)) == "1.666666667e-61"


def test_a_far_narrow_pair_has_the_area_of_its_standard_form():
    unit = Fraction(1, 10**12)
    far = rs.auc(rs.roc(rs.Logistic(10**6, unit), rs.Normal(10**6 + unit, unit)))
    assert far.evalf(30) == rs.auc(rs.roc(rs.Logistic(0, 1), rs.Normal(1, 1))).evalf(30)
