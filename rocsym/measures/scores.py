"""The empirical ROC curve of labelled scores."""

from typing import TYPE_CHECKING

from rocsym.curve import Curve
from rocsym.distributions.sample import Sample
from rocsym.errors import ParameterError
from rocsym.paths.base import Order

if TYPE_CHECKING:
    from rocsym.distributions.scores import Array


def roc_from_scores(labels: object, scores: object, positive: object = 1, weights: object = None) -> Curve:
    """The exact empirical ROC curve, with high scores positive. Tied scores are joined by a straight line.

    Args:
        labels: two different labels, of any kind.
        scores: a list, an array or a column, matched with the labels by position.
        positive: the label of the cases.
        weights: what each row counts for; 0 leaves it out.

    >>> import rocsym as rs
    >>> rs.auc(roc_from_scores([0, 1, 1, 0], [0.2, 0.7, 0.2, 0.1])).expr
    7/8
    """
    # NumPy is loaded only when there are data.
    from rocsym.distributions.scores import read_column, read_numbers, read_weights

    column, values = read_column(labels, "labels"), read_numbers(scores, "scores")
    if len(column) != len(values):
        raise ParameterError(f"there are {len(column)} labels but {len(values)} scores")
    masses = None if weights is None else read_weights(weights, len(values))
    is_case = cases_among(column, positive)
    samples = []
    for name, rows in (("control", ~is_case), ("case", is_case)):
        own = None if masses is None else _chosen(masses, rows)
        if own is not None and not any(weight != 0 for weight in own):
            raise ParameterError(f"every {name} has weight 0; a ROC curve needs both classes")
        samples.append(Sample(_chosen(values, rows), own))
    return Curve(samples[0], samples[1], Order.HIGHER)


def _chosen(column: "Array | list", rows: "Array") -> "Array | list":
    return [column[row] for row in rows.nonzero()[0]] if isinstance(column, list) else column[rows]


def cases_among(labels: "Array", positive: object) -> "Array":
    from rocsym.distributions.scores import is_missing, missing

    entries = labels.tolist() if labels.dtype == object else None
    try:
        if entries is not None and any(map(is_missing, set(entries))):
            raise missing("labels", next(row for row, entry in enumerate(entries) if is_missing(entry)))
    except TypeError:
        raise ParameterError("labels must be one column of numbers or strings") from None
    is_first = labels == labels[:1]
    second_row = int(is_first.argmin())
    first, second = labels.item(0), labels.item(second_row)
    if is_first.all():
        raise ParameterError(f"every label is {first!r}; a ROC curve needs both controls and cases")
    is_known = is_first | (labels == labels[second_row : second_row + 1])
    if not is_known.all():
        row = int(is_known.argmin())
        raise ParameterError(
            f"labels[{row}] is {labels.item(row)!r}, a third label after {first!r} and {second!r}; there must be two"
        )
    if is_missing(positive) or positive not in (first, second):
        raise ParameterError(
            f"positive is {positive!r}, but the labels are {first!r} and {second!r}; name one as positive=..."
        )
    return is_first if positive == first else ~is_first
