"""What an implementation may be doing to a sample, each found by doing it."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from statistics import median

from rocsym.paths.base import Order
from rocsym.result import Result
from rocsym.verification.cases import SINGLE, Case, Inputs
from rocsym.verification.conventions import Area, Convention, Scale, area_in, mcclish, of_measure

Exact = Callable[[Inputs], float | None]


def _of_measure(example: Result) -> Iterator[Convention]:
    return of_measure(example, lambda expr, case: float(expr))


def of_scores(example: Result, exact: Exact) -> Iterator[Convention]:
    """Given the measure of one sample, to tell its kind, and a way to its value for any other."""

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

    yield from _of_measure(example)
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
    area = area_in(example)
    if area is None or area.is_partial:
        yield rescored("takes low scores for positive", lambda *row: -row[2])
        yield Convention(
            "has the labels reversed",
            lambda case: exact({**case.inputs, "labels": [1 - label for label in case.inputs["labels"]]}),
        )
    if area is not None and area.is_partial and area.curve.order == Order.HIGHER:
        yield Convention(
            "drops the last strip of the partial area, up to the end of its range",
            partial(_whole_strips, area),
        )


def _by_medians(exact: Exact, case: Case) -> float | None:
    labels, scores = case.inputs["labels"], case.inputs["scores"]
    controls, cases = (
        median(x for label, x in zip(labels, scores, strict=True) if label == each) for each in (0, 1)
    )
    return case.exact if controls <= cases else exact({"labels": labels, "scores": [-x for x in scores]})


def _single(score: float) -> float:
    return SINGLE.rounded(max(-SINGLE.largest, min(score, SINGLE.largest)))


def _sigmoid(score: float) -> float:
    return 1 / (1 + math.exp(-score)) if score > -700 else 0.0


def _whole_strips(area: Area, case: Case) -> float:
    rows = sorted(zip(case.inputs["scores"], case.inputs["labels"], strict=True), reverse=True)
    cases = sum(label for _, label in rows)
    corners, hits = [(Fraction(0), Fraction(0))], 0
    for count, (score, label) in enumerate(rows, 1):
        hits += label
        if count == len(rows) or rows[count][0] != score:
            corners.append((Fraction(count - hits, len(rows) - cases), Fraction(hits, cases)))
    start, stop = float(area.start), float(area.stop)
    inside = [corner for corner in corners if start <= float(corner[0]) <= stop]
    raw = float(sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(inside)))
    return raw if area.scale is Scale.RAW else mcclish(raw, start, stop)


def of_incomes(example: Result, exact: Exact) -> Iterator[Convention]:
    def by_size(clause: str, change: Callable[[float, int], float]) -> Convention:
        def predict(case: Case) -> float | None:
            size = len(case.inputs["values"])
            return None if case.exact is None or size < 2 else change(case.exact, size)

        return Convention(clause, predict)

    yield from _of_measure(example)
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
