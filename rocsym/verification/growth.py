"""Double the sample towards sizes at which 32-bit counts overflow, while the function stays quick and small.

Code that compares all pairs takes four times the time and memory at each step. Its arrays show in `tracemalloc`, and
it is stopped one step before they would pass 128 MB. Arrays that do not show, such as PyTorch's, soon take too long.
"""

import tracemalloc
from collections.abc import Callable
from time import perf_counter as clock
from typing import Any

from rocsym.verification.cases import Case, Check

_SIZES = [1250 * 2**step for step in range(8)]  # the last has more than 2^32 pairs of a control and a case
_MOST_BYTES = 32e6
_SECONDS, _SECONDS_A_ROW, _SECONDS_FOR_THE_EXACT_VALUE = 0.02, 4e-6, 1.0


def grown(case_of: Callable[[int], Case], check: Callable[[Case], Check]) -> tuple[list[Check], str]:
    """The checks on ever larger samples, and the reason if they stopped short."""
    checks = []
    for size in _SIZES:
        case, wait = _timed(case_of, size)
        was_tracing, allowed = tracemalloc.is_tracing(), _SECONDS + _SECONDS_A_ROW * size
        tracemalloc.start()
        try:
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            found, seconds = _timed(check, case)
            memory = tracemalloc.get_traced_memory()[1] - before
        finally:
            if not was_tracing:
                tracemalloc.stop()
        checks += [found] * (case.exact is not None)
        if found.has_failed or size == _SIZES[-1]:
            break
        if memory > _MOST_BYTES:
            return checks, "the function takes much memory"
        if seconds > allowed and _timed(check, case)[1] > allowed:  # tracing is slow, and a machine may stall
            return checks, "the function takes long"
        if case.exact is None or wait > _SECONDS_FOR_THE_EXACT_VALUE:
            return checks, "the exact value takes long"
    return checks, ""


def _timed(function: Callable[[Any], Any], argument: object) -> tuple[Any, float]:
    start = clock()
    return function(argument), clock() - start
