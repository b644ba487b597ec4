"""What an implementation may be doing to a sample, each found by doing it."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

from rocsym.verification.cases import SINGLE, Case, Inputs
from rocsym.verification.conventions import Convention

Exact = Callable[[Inputs], Any]
"""The way to the measure, or the whole curve, of any sample."""


def of_scores(exact: Exact) -> Iterator[Convention]:
    def rescored(
        clause: str, change: Callable[[int, int, float], float], by_rank: bool = False
    ) -> Convention:
        def predict(case: Case) -> float | None:
            labels, scores = case.inputs["labels"], case.inputs["scores"]
            if by_rank:
                rank = {score: index for index, score in enumerate(sorted(set(scores)))}
                scores = [4 * len(scores) * rank[score] for score in scores]
            return exact({"labels": labels, "scores": list(map(change, range(len(labels)), labels, scores))})

        return Convention(clause, predict)

    yield rescored("counts a tie between a case and a control as 0", lambda _, label, x: x - label, True)
    yield rescored("counts a tie between a case and a control as 1", lambda _, label, x: x + label, True)
    yield rescored("breaks ties by the order of the rows, later rows higher", lambda row, _, x: x + row, True)
    yield rescored(
        "breaks ties by the order of the rows, earlier rows higher", lambda row, _, x: x - row, True
    )
    yield rescored("rounds the scores to float32, which makes ties", lambda *row: _single(row[2]))
    yield rescored("puts the scores through a sigmoid, which saturates", lambda *row: _sigmoid(row[2]))
    yield rescored(
        "puts the scores through a float32 sigmoid, which saturates", lambda *row: _single(_sigmoid(row[2]))
    )
    yield rescored("clips the scores to [0, 1]", lambda *row: min(max(row[2], 0), 1))
    yield Convention(
        "picks the direction from the data, by the medians of the two classes", partial(_by_medians, exact)
    )
    yield rescored("takes low scores for positive", lambda *row: -row[2])._replace(is_general=True)
    yield Convention(
        "has the labels reversed",
        lambda case: exact({**case.inputs, "labels": [1 - label for label in case.inputs["labels"]]}),
        is_general=True,
    )


def of_polygons(exact: Exact) -> Iterator[Convention]:
    def redrawn(clause: str, change: Callable[[Any, Any], Any]) -> Convention:
        return Convention(clause, lambda case: change(*exact(case.inputs)))

    yield redrawn("returns its two arrays in the other order", lambda x, y: (y, x))
    yield redrawn("returns the specificity, 1 - x, for x", lambda x, y: (1 - x, y))
    yield redrawn("returns percentages", lambda x, y: (100 * x, 100 * y))
    yield Convention("leaves out the point (0, 0)", lambda case: exact(case.inputs)[:, 1:])
    yield Convention("leaves out the point (1, 1)", lambda case: exact(case.inputs)[:, :-1])


def _by_medians(exact: Exact, case: Case) -> float | None:
    labels, scores = case.inputs["labels"], case.inputs["scores"]
    controls, cases = (
        median(x for label, x in zip(labels, scores, strict=True) if label == each) for each in (0, 1)
    )
    return exact({"labels": labels, "scores": scores if controls <= cases else [-x for x in scores]})


def _single(score: float) -> float:
    return SINGLE.rounded(max(-SINGLE.largest, min(score, SINGLE.largest)))


def _sigmoid(score: float) -> float:
    return 1 / (1 + math.exp(-score)) if score > -700 else 0.0


def of_incomes(exact: Exact) -> Iterator[Convention]:
    def by_size(clause: str, change: Callable[[float, int], float]) -> Convention:
        def predict(case: Case) -> float | None:
            return None if case.exact is None or case.size < 2 else change(case.exact, case.size)

        return Convention(clause, predict)

    yield by_size("multiplies by n/(n-1), the small-sample correction", lambda value, n: value * n / (n - 1))
    yield by_size(
        "multiplies by (n-1)/n, leaving out the correction n/(n-1)", lambda value, n: value * (n - 1) / n
    )
    yield by_size("is 1/n too high, as with rectangles for trapezoids", lambda value, n: value + 1 / n)
    yield by_size("is 1/n too low, as with rectangles for trapezoids", lambda value, n: value - 1 / n)
    yield by_size("returns a percentage", lambda value, _: 100 * value)
    yield Convention(
        "drops zero incomes", lambda case: exact({"values": [*filter(None, case.inputs["values"])]})
    )
    yield Convention(
        "counts equal incomes once", lambda case: exact({"values": sorted({*case.inputs["values"]})})
    )
