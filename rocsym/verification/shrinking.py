"""Cut a sample on which a function fails down to a smallest one."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice

from rocsym.verification.cases import Check, Inputs

_MOST_TRIES = 600
_FEW = 10  # of so many rows, every pair and triple is tried


def shrink(failure: Check, recheck: Callable[[Inputs], Check | None]) -> Check:
    """A failure from which no row can be dropped, with the plainest values that still show it."""
    tries = _MOST_TRIES
    while tries > 0:
        for inputs in islice(_simpler(failure.inputs), tries):
            tries -= 1
            if (check := recheck(inputs)) is not None and check.has_failed:
                failure = check
                break
        else:
            break
    return failure


def _simpler(inputs: Inputs) -> Iterator[Inputs]:
    *_, name = inputs
    values = inputs[name]
    size = len(values)

    def only(rows: tuple[int, ...] | list[int]) -> Inputs:
        return {key: tuple(column[row] for row in rows) for key, column in inputs.items()}

    width = size // 2
    while width:
        for start in range(0, size, width):
            yield only([*range(start), *range(start + width, size)])
        width //= 2
    if size <= _FEW:
        yield from (
            only(rows) for count in (2, 3) if count < size - 1 for rows in combinations(range(size), count)
        )
    rank = {value: float(index) for index, value in enumerate(sorted(set(values)), 1)}
    for plainer in ([rank[value] for value in values], [float(f"{value:.0e}") for value in values]):
        if len(repr(plainer)) < len(repr(list(values))):
            yield {**inputs, name: tuple(plainer)}
