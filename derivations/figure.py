"""The figure of the README. Run `python -m derivations.figure`."""

from pathlib import Path

import rocsym as rs
from rocsym.publishing.plots import figure_of, image_of

both = rs.compare(rs.roc_from_cdf(rs.Beta(1, 3)), rs.roc_from_cdf(rs.Beta(2, 6)))
labels = [
    f"beta({each.curve.cases.a}, {each.curve.cases.b}): AUC {each.auc}, {each.dinegentropy.evalf(4)} bits"
    for each in both.summaries
]
figure = figure_of(both, labels=labels)
Path("docs/figure.svg").write_bytes(image_of(figure, ".svg"))
