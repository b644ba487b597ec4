"""Check every closed K-L and AUC of the table of family pairs against quadrature of its definition."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.table import MEASURES, PAIRS, faults


def check(cell):
    warnings.simplefilter("ignore")
    measure, (first, second) = cell
    try:
        return faults(measure, first, second)
    except Exception as error:
        return [f"{measure} of {first.__name__}, {second.__name__} raised {error!r}"], 0


def main(measures):
    formulas = points = wrong = 0
    with ProcessPoolExecutor() as pool:
        for found, checked in pool.map(check, [(measure, pair) for measure in measures for pair in PAIRS]):
            formulas, points, wrong = formulas + bool(checked), points + checked, wrong + len(found)
            for fault in found:
                print(fault, flush=True)
    print(f"{formulas} closed forms checked at {points} points: {wrong} faults")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(MEASURES)))
