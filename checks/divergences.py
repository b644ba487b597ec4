"""Check the divergences of seeded random pairs of every kind against their definitions, and by identities.

Usage: divergences.py [FIRST_SEED [LAST_SEED]]
"""

import math
import random
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import rocsym as rs
from tests.support.divergences import KINDS, MEASURES, broken_identities, number, random_pair


def fault_of(name, p, q, rows):
    measure, by_definition, tolerance = MEASURES[name]
    found, expected = number(measure(p, q)), by_definition(rows)
    is_right = math.isnan(expected) or math.isclose(found, expected, rel_tol=tolerance, abs_tol=tolerance)
    return None if is_right else f"{found}, not {expected}"


def main(first=0, last=280):
    counts, slowest = Counter(), (0, "")
    for seed in range(first, last):
        p, q, rows = random_pair(KINDS[seed % len(KINDS)], random.Random(seed))
        checks = {name: partial(fault_of, name, p, q, rows) for name in MEASURES}
        for name, check in {**checks, "identities": partial(broken_identities, p, q)}.items():
            start, subject = time.process_time(), f"seed {seed}: {name} of {p} and {q}"
            try:
                outcome = "wrong" if (fault := check()) else "right"
            except rs.RocsymError as error:
                outcome, fault = "refused", error
            counts[outcome] += 1
            slowest = max(slowest, (time.process_time() - start, subject))
            if fault:
                print(f"{outcome}, {subject}: {fault}", flush=True)
    print(f"{dict(counts)}; slowest {slowest[0]:.1f} s, {slowest[1]}")
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
