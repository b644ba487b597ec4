"""Check which of two seeded random curves is the higher, against a fine partition of the line.

Usage: crossings.py [FIRST_SEED [LAST_SEED]]
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import rocsym as rs
from rocsym.distributions.families import FAMILIES
from tests.support.brute import Binned
from tests.support.discrete_twins import TWINS
from tests.support.random_laws import curve_of, random_law

RATES = np.linspace(0, 1, 2004)[1:-1]
TOLERANCE = 1e-4  # that of the partition


def random_test(generator):
    """A curve, and its heights by brute force."""
    order = generator.choice(["higher", "lower", "ratio"])
    if generator.random() < 0.2:
        laws, masses = zip(*generator.sample(list(TWINS.values()), 2), strict=True)
        binned = Binned.of_masses(masses)
    else:
        family = generator.choice(FAMILIES)
        other = family if generator.random() < 0.7 else generator.choice(FAMILIES)
        laws = random_law(family, generator), random_law(other, generator)
        binned = Binned(*laws)
    return curve_of(*laws, order), np.interp(RATES, *binned.curve(order))


def main(first=0, last=300):
    counts, times = Counter(), []
    for seed in range(first, last):
        generator = random.Random(seed)
        (one, upper), (other, lower) = random_test(generator), random_test(generator)
        name = f"seed {seed}: " + " against ".join(
            f"{c.controls}, {c.cases}, {c.order}" for c in (one, other)
        )
        start = time.process_time()
        try:
            both = rs.compare(one, other)
            ends = [float(stretch.high) for stretch in both.stretches]
        except Exception as error:
            counts["refused" if isinstance(error, rs.RocsymError) else "wrong"] += 1
            print(f"refused, {name}: {error!r}", flush=True)
            continue
        times.append(time.process_time() - start)
        signs = np.array([{"first": 1, "second": -1, None: 0}[stretch.better] for stretch in both.stretches])
        is_clear = abs(upper - lower) > TOLERANCE
        is_right = (signs[np.searchsorted(ends, RATES)] == np.sign(upper - lower))[is_clear].all()
        is_right &= both.proved or both.dominant is None
        counts[("proved" if both.proved else "not proved") if is_right else "wrong"] += 1
        if not is_right or times[-1] > 10:
            print(f"{'slow' if is_right else 'WRONG'}, {name}: {times[-1]:.0f} s, {ends}", flush=True)
    print(f"{dict(counts)}; median {np.median(times):.2f} s, slowest {max(times):.0f} s")
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
