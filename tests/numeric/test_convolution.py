"""Sums on halved cells, against laws whose sums are known."""

import mpmath as mp
import pytest
from flint import arb

from rocsym.groups import CASES, CONTROLS
from rocsym.numeric import work
from rocsym.numeric.convolution.arcs import Arcs
from rocsym.numeric.convolution.dyadic import Grid, convolved, of_masses

GRID = Grid(48, top=-6)


def gamma(shape, start):
    return lambda x: (x - start).gamma_lower(arb(shape), regularized=1) if x > start else arb(0)


def atoms(*places):
    return lambda x: arb(sum(bool(x >= place) for place in places)) / len(places)


@pytest.mark.parametrize(
    ("first", "second", "shape", "starts"),
    [
        (gamma(0.5, -0.3), gamma(0.25, 0.1), 0.75, [mp.mpf(-0.3) + 0.1]),  # two poles
        (gamma(1, 0), gamma(1, -1), 2, [-1]),  # jumps on the edges of cells
        (atoms(-0.7, 0, 0.4), gamma(0.5, 0), 0.5, [-0.7, 0, 0.4]),
    ],
)
def test_poles_jumps_and_atoms(first, second, shape, starts):
    with work.working(may_estimate=True, bits=GRID.working_bits):
        arcs = Arcs(convolved(of_masses(first, GRID), of_masses(second, GRID)), arb(1))
        found = float(arcs.error_rate(CONTROLS, arb(0.45)))
    # The controls' law is the measure times exp(-x/2).
    tails = (mp.exp(-mp.mpf(a) / 2) * mp.gammainc(shape, 1.5 * (0.45 - a), regularized=True) for a in starts)
    assert found == pytest.approx(float(mp.fsum(tails) / 1.5**shape / len(starts)), abs=1e-12)


def test_atoms_keep_their_masses():
    with work.working(may_estimate=True, bits=GRID.working_bits):
        pair = (of_masses(atoms(*places), GRID) for places in [(-1, 0.3), (-1, -0.31, 0.3)])
        arcs = Arcs(convolved(*pair), arb(1))
        found, on_a_tie = arcs.error_rate(CASES, arb(-0.5)), arcs.error_rate(CASES, arb(-2))
    expected = mp.fsum(mp.exp(level / 2) for level in (-2, -1.31, -0.7, -0.7)) / 6
    assert float(found) == pytest.approx(float(expected), abs=1e-12)
    assert on_a_tie.rad() > 0.05
