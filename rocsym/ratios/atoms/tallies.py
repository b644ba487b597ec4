"""The likelihood ratio of two tallies, in whole-number arithmetic on arrays."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

from rocsym.distributions.sample_tally import Tally, aligned
from rocsym.groups import CASES, CONTROLS, Group


def ratio_tallies(controls: Tally, cases: Tally) -> tuple[Tally, Tally]:
    """The laws of the likelihood ratio."""
    _, first, second = aligned(controls, cases)
    shared = (first != 0) & (second != 0)
    ties: dict[Fraction | float, list[int]] = {
        Fraction(0): [int(first[second == 0].sum()), 0],
        math.inf: [0, int(second[first == 0].sum())],
    }
    for (own, other), times in Counter(
        zip(first[shared].tolist(), second[shared].tolist(), strict=True)
    ).items():
        tie = ties.setdefault(Fraction(other * controls.total, own * cases.total), [0, 0])
        tie[CONTROLS] += own * times
        tie[CASES] += other * times
    ratios = sorted(ties)

    def law(group: Group) -> Tally:
        kept = [ratio for ratio in ratios if ties[ratio][group]]
        return Tally(np.array(kept, object), np.array([ties[ratio][group] for ratio in kept], object))

    return law(CONTROLS), law(CASES)
