"""Check curves and decision measures of seeded random pairs against a fine partition of the line.

Usage: curves.py [FIRST_SEED [LAST_SEED]]
"""

import random
import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

import rocsym as rs
from rocsym.distributions.families import FAMILIES
from tests.support.brute import Binned, Mixed
from tests.support.random_laws import MEASURES, curve_of, random_law

TOLERANCE = 2e-5  # that of the partition


def main(first=0, last=300):
    right = wrong = refused = 0
    times = []
    for seed in range(first, last):
        generator = random.Random(seed)
        family = generator.choice(FAMILIES)
        laws = [
            random_law(each, generator)
            for each in (family, family if seed % 3 == 0 else generator.choice(FAMILIES))
        ]
        order = generator.choice(["higher", "lower", "ratio", "ratio"])
        peers = laws
        if seed % 10 == 9:
            mixed = [(generator.randint(1, 4), law) for law in (laws[1], random_law(family, generator))]
            laws, peers = [laws[0], rs.Mixture(mixed)], [laws[0], Mixed(mixed)]
        curve = curve_of(*laws, order)
        for name, expected in Binned(*peers).measures(order).items():
            start = time.process_time()
            try:
                found = float(MEASURES[name](curve).evalf(15))
            except Exception as error:
                is_clear = isinstance(error, rs.RocsymError)
                refused, wrong = refused + is_clear, wrong + (not is_clear)
                print(f"refused, seed {seed}: {name} of {laws}, {order}: {error!r}", flush=True)
                continue
            times.append(time.process_time() - start)
            is_right = abs(found - expected) < TOLERANCE
            right, wrong = right + is_right, wrong + (not is_right)
            if not is_right:
                print(f"WRONG, seed {seed}: {name} of {laws}, {order}: {found}, not {expected}", flush=True)
            elif times[-1] > 10:
                print(f"slow, seed {seed}: {name} of {laws}, {order}: {times[-1]:.0f} s", flush=True)
    print(
        f"{right} right, {wrong} wrong, {refused} refused; median {median(times):.2f} s, slowest {max(times):.0f} s"
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
