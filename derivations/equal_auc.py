"""What does dinegentropy tell that the AUC does not? Run `python -m derivations.equal_auc`."""

import numpy as np
import sympy as sp
from matplotlib.figure import Figure as Drawing

import rocsym as rs
from derivations.document import Document
from rocsym.publishing import Figure

A, b, m, n, x = sp.symbols("A b m n x")
AREA = sp.Rational(4, 5)
# Each curve, its parameter, and the range in which its AUC is at least 1/2.
MODELS = {
    "Binormal": (rs.roc(rs.Normal(0, 1), rs.Normal(m, 1)), m, (0, sp.oo)),
    "Bilogistic": (rs.roc(rs.Logistic(0, 1), rs.Logistic(m, 1)), m, (0, sp.oo)),
    "Power": (rs.roc_from_cdf(x ** (1 / n), x), n, (1, sp.oo)),
    "Beta": (rs.roc_from_cdf(rs.Beta(2, b)), b, (2, sp.oo)),
}

paper = Document(
    "Equal areas, unequal information",
    "Each model has one parameter, so an AUC A fixes its curve. Its dinegentropy, in nats, is then a function of A.",
)
curves, by_area = {}, {}
for name, (curve, parameter, above_chance) in MODELS.items():
    solution = rs.auc(curve).solve(parameter, equals=A, between=above_chance)
    by_area[name] = rs.dinegentropy(curve, base=sp.E).subs(parameter, solution)
    curves[name] = curve.subs(parameter, solution.subs(A, AREA))
    paper.section(name)
    paper.show("ROC(q)", curve)
    paper.show("AUC", rs.auc(curve))
    paper.show(str(parameter), solution)
    paper.show("Dinegentropy", by_area[name])
    paper.show("Dinegentropy at A = 4/5", by_area[name].subs(A, AREA))

paper.section("Side by side")
paper.figure("Four curves with an AUC of 0.8.", list(curves.values()), labels=list(curves))
axes = Drawing((4.5, 3.5), layout="constrained").subplots()
areas = np.linspace(0.5, 0.9, 41)
for name, dinegentropy in by_area.items():
    axes.plot(areas, [float(dinegentropy.subs(A, area)) for area in areas], label=name)
axes.set(xlabel="AUC", ylabel="Dinegentropy in nats")
axes.legend()
paper.current.append(Figure(axes, "The same AUC goes with a different dinegentropy in each model."))

paper.section("At the chance line")
paper.note(
    "The first three curves become the diagonal, and their dinegentropy vanishes as the square of the Gini "
    "coefficient G = 2A - 1. The beta curve crosses the diagonal: its AUC is 1/2, yet the marker is informative."
)
for name, dinegentropy in by_area.items():
    at_chance = dinegentropy.limit(A, sp.S.Half)
    paper.show(f"{name}: dinegentropy", at_chance)
    if not at_chance:
        paper.show(f"{name}: dinegentropy/G²", (dinegentropy / (2 * A - 1) ** 2).limit(A, sp.S.Half))

paper.section("A standard error")
paper.note(
    "The binormal shift m is estimated by maximum likelihood from n cases; the controls' law is known."
)
binormal = rs.dinegentropy(MODELS["Binormal"][0], base=sp.E)
error = rs.mle_variance(binormal, [(rs.Normal(m, 1), n)]).apply(sp.sqrt)
paper.show("Standard error", error)
paper.show("At A = 4/5 and n = 50", error.subs(m=rs.auc(MODELS["Binormal"][0]).solve(m, AREA), n=50))

paper.write("equal_auc")
