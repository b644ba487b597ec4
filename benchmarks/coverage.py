"""Derive K-L and AUC for every ordered pair of families, print the figures, and write docs/coverage.md."""

import resource
import statistics
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

import sympy as sp  # noqa: E402

from rocsym.distributions.families import FAMILIES  # noqa: E402
from tests.support.table import MEASURES, PAIRS, symbolic  # noqa: E402

INTRODUCTION = """# Coverage

Which pairs of families have a closed form when every parameter is a symbol of its own. `benchmarks/coverage.py`
writes this page. Pairs that share a parameter close more often: two Weibull laws of one shape do, for one.

`#` is a closed form, `G` is one that needs Meijer's G, `∞` is infinite for all parameters, and `·` is an integral,
which still evaluates to any precision. Columns are numbered as the rows are.
"""
HEADINGS = {"K-L": "KL(row‖column)", "AUC": "AUC, with the row as controls"}


def cell(measure, first, second):
    start = time.process_time()
    result = MEASURES[measure][0](symbolic(first, 0), symbolic(second, 1))
    mark = "·" if result.form != "closed" else "∞" if result.expr == sp.oo else "#"
    mark = "G" if mark == "#" and result.expr.has(sp.meijerg) else mark
    return mark, time.process_time() - start


def grid(marks):
    size = len(FAMILIES)
    lines = [" " * 23 + "".join(f"{number:>3}" for number in range(1, size + 1))]
    for row, family in enumerate(FAMILIES):
        lines.append(
            f"{row + 1:>2} {family.__name__:<20}"
            + "".join(f"{mark:>3}" for mark in marks[row * size : (row + 1) * size])
        )
    return "\n".join(["```text", *lines, "```"])


def main():
    sections = [INTRODUCTION]
    for measure, heading in HEADINGS.items():
        marks, seconds = zip(*(cell(measure, *pair) for pair in PAIRS), strict=True)
        count = f"{len(PAIRS) - marks.count('·')} of {len(PAIRS)} are closed"
        count += f", {marks.count('G')} of them with Meijer's G"
        count += f"; {marks.count('∞')} are always infinite" if "∞" in marks else ""
        sections.append(f"## {heading}\n\n{count}.\n\n{grid(marks)}\n")
        slowest = " against ".join(family.__name__ for family in PAIRS[seconds.index(max(seconds))])
        print(
            f"{measure}: {count}; median {statistics.median(seconds):.3f} s, slowest {max(seconds):.1f} s ({slowest})"
        )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    (ROOT / "docs" / "coverage.md").write_text("\n".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
