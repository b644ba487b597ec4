"""Seeded samples on which implementations are known to go wrong."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rocsym.verification.cases import DOUBLE, LARGE_SAMPLES, Inputs, Precision

_SIZES = (2, 3, 5, 8, 13, 40, 100, 217, 500)
_EXTREME_SIZES = (5, 8, 13, 40)


class Trial(NamedTuple):
    inputs: Inputs
    region: str
    is_ordinary: bool


def hard_scores(precision: Precision, seed: int) -> Iterator[Trial]:
    generator = random.Random(seed)
    is_double = precision == DOUBLE
    huge, tiny = (1e300, 1e-300) if is_double else (1e36, 1e-35)

    def trial(region: str, labels: Sequence[int], scores: Sequence[float], is_ordinary: bool = True) -> Trial:
        stored = tuple(precision.rounded(float(score)) for score in scores)
        return Trial({"labels": tuple(labels), "scores": stored}, region, is_ordinary)

    def ranked(size: int, shift: float, cases: int | None = None) -> tuple[list[int], list[int]]:
        """Shuffled labels, and the ranks of scores that are higher by `shift` among cases."""
        cases = cases or generator.randint(max(1, size // 3), size // 2)
        labels = generator.sample([0] * (size - cases) + [1] * cases, size)
        marks = [generator.gauss(shift * label, 1) for label in labels]
        rank = {mark: index for index, mark in enumerate(sorted(marks))}
        return labels, [rank[mark] for mark in marks]

    ordinary: dict[str, tuple[float, Callable[[int, int], float]]] = {
        "distinct scores": (1, lambda rank, size: round((rank + 1) / (size + 1), 4)),
        "ties": (1, lambda rank, size: (1 + 3 * rank // max(size, 4)) / 4),
        "worse than chance": (-1, lambda rank, size: round((rank + 1) / (size + 1), 4)),
        "separated": (100, lambda rank, size: round((rank + 1) / (size + 1), 4)),
        "all equal": (0, lambda rank, size: 0.5),
        "scores beyond 0 and 1": (1, lambda rank, size: round(8 * rank / size - 4, 3)),
    }
    extreme: dict[str, Callable[[int, int], float]] = {
        "large scores": lambda rank, size: 20 + 25 * rank,
        "huge scores": lambda rank, size: huge * (2 * rank / size - 1),
        "tiny scores": lambda rank, size: tiny * (rank + 1),
        "last bits": lambda rank, size: 0.5 + rank * precision.epsilon / 2,
        "close scores": lambda rank, size: 0.25 + rank * precision.epsilon**0.6,
    }
    for region, (shift, score) in ordinary.items():
        for size in _SIZES:
            labels, ranks = ranked(size, shift)
            yield trial(region, labels, [score(rank, size) for rank in ranks])
    yield trial("ties", [0, 1, 0, 1], [0.0, -0.0, -0.0, 1.0])
    for region, score in extreme.items():
        for size in _EXTREME_SIZES:
            labels, ranks = ranked(size, 1)
            yield trial(region, labels, [score(rank, size) for rank in ranks], False)
    for cases in (1, 3, 997, 999):
        labels, ranks = ranked(1000, 1, cases)
        yield trial("great imbalance", labels, [(rank + 1) / 1000 for rank in ranks], False)
    labels, ranks = ranked(1000, 1)
    yield trial("a thousand rows", labels, [rank // 3 / 1000 for rank in ranks], False)


def large_sample(kind: str, seed: int, size: int) -> Trial:
    """Scores in two classes of one size, or incomes. They have ties, and are exact in single precision."""
    import numpy as np

    generator = np.random.default_rng([abs(seed), size])
    if kind == "scores":
        labels = generator.permutation(size) % 2
        columns = {"labels": labels, "scores": np.round(generator.normal(labels + 8) * 2**12) / 2**16}
    else:
        columns = {"values": np.ceil(generator.lognormal(5, 1, size))}
    return Trial({name: tuple(column.tolist()) for name, column in columns.items()}, LARGE_SAMPLES, False)


def hard_incomes(precision: Precision, seed: int) -> Iterator[Trial]:
    generator = random.Random(seed)
    huge = 1e140 if precision == DOUBLE else 1e15

    def trial(region: str, values: Sequence[float], is_ordinary: bool = True) -> Trial:
        shuffled = generator.sample(list(values), len(values))
        return Trial(
            {"values": tuple(precision.rounded(float(each)) for each in shuffled)}, region, is_ordinary
        )

    def incomes(size: int) -> list[float]:
        return [round(generator.lognormvariate(3, 1), 2) + 1 for _ in range(size)]

    for size in _SIZES:
        yield trial("distinct incomes", incomes(size))
        yield trial("ties", [1, *(generator.randint(1, 3) for _ in range(size - 1))])
        yield trial("all equal", [7] * size)
        yield trial("zero incomes", [0] * (size // 2) + incomes(size - size // 2))
        yield trial("one has all", [0] * (size - 1) + [10])
    yield trial("one person", [5], False)
    for size in _EXTREME_SIZES:
        yield trial("huge incomes", [huge * each for each in incomes(size)], False)
        yield trial("tiny incomes", [each / huge for each in incomes(size)], False)
        yield trial("last bits", [1 + rank * precision.epsilon for rank in range(size)], False)
        yield trial("great inequality", [1e12, *incomes(size)], False)
    yield trial("a thousand rows", incomes(1000), False)
