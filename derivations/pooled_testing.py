"""How a test weakens with the size of a pool that holds one case. Run `python -m derivations.pooled_testing`."""

import sympy as sp
from matplotlib.figure import Figure as Drawing

import rocsym as rs
from derivations.document import Document
from rocsym.publishing import Figure

d, n = sp.symbols("d n", positive=True)
SHIFT, SIZES = 3, (1, 2, 4, 8, 16, 32, 64)
control, case = rs.Normal(0, 1), rs.Normal(d, 1)


def pooled(combine):
    """A pool of n controls, against a pool of n - 1 controls and one case."""
    return rs.roc(combine(control, copies=n), combine(case, combine(control, copies=n - 1)))


paper = Document(
    "Pooled testing",
    "A control's marker is standard normal, and a case's is shifted by d. A pool of n is read as the sum of its "
    "markers, or as the largest. Dinegentropy is in nats.",
)
measures = {}
for name, combine in (("The sum", rs.sum_of), ("The maximum", rs.max_of)):
    curve = pooled(combine)
    measures[name] = rs.auc(curve), rs.dinegentropy(curve, base=sp.E)
    paper.section(name)
    paper.laws(curve.controls, curve.cases)
    paper.show("AUC", measures[name][0])
    paper.show("Dinegentropy", measures[name][1])

paper.section("The largest pool")
paper.note("The sum loses its shift as the root of n, so the pool that still has an AUC of 0.8 grows as d².")
paper.show("n", rs.Result(measures["The sum"][0].expr).solve(n, equals=0.8))

paper.section(f"Side by side, at d = {SHIFT}")
values = {
    name: [[measure.subs(d=SHIFT, n=size).evalf(5) for size in SIZES] for measure in both]
    for name, both in measures.items()
}
paper.table(
    ["n", "AUC, sum", "AUC, maximum", "Dinegentropy, sum", "Dinegentropy, maximum"],
    [
        [str(size), *(values[name][place][row] for place in (0, 1) for name in values)]
        for row, size in enumerate(SIZES)
    ],
)
for place, label in enumerate(("AUC", "Dinegentropy in nats")):
    axes = Drawing((4.5, 3.2), layout="constrained").subplots()
    for name, both in values.items():
        axes.plot(SIZES, [float(each) for each in both[place]], "o-", label=name)
    axes.set(xlabel="Size of the pool", ylabel=label, xscale="log")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.legend()
    paper.current.append(Figure(axes, f"{label}: the maximum keeps more of a large shift than the sum does."))

paper.write("pooled_testing")
