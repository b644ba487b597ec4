"""Lorenz curves and Gini indices of income models. Run `python -m derivations.income`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

a, b, k, r, s = sp.symbols("a b k r sigma", positive=True)
MODELS = {
    "Exponential": rs.Exponential(scale=b),
    "Pareto": rs.Pareto(a, b),
    "Lomax": rs.Lomax(a, b),
    "Lognormal": rs.LogNormal(sp.Symbol("mu", real=True), s),
    "Gamma": rs.Gamma(k, scale=b),
    "Weibull": rs.Weibull(k, b),
    "Log-logistic": rs.LogLogistic(a, b),
    "Singh–Maddala": rs.SinghMaddala(a, b, r),
    "Dagum": rs.Dagum(a, b, r),
}

paper = Document(
    "Income models",
    "A Lorenz curve is the concentration curve of a law against its length-biased version. "
    "It needs a finite mean, and does not depend on the scale.",
)
for name, law in MODELS.items():
    curve = rs.lorenz_curve(law)
    paper.section(name)
    paper.current.append(law)
    paper.show("L(p)", curve)
    paper.show("Gini", rs.gini(curve))
    paper.note(f"Conditions: {', '.join(map(str, curve.conditions))}.")

paper.section("Two of the derivations")
paper.derive("Gini (Pareto)", rs.gini(rs.lorenz_curve(MODELS["Pareto"])))
paper.derive("Gini (lognormal)", rs.gini(rs.lorenz_curve(MODELS["Lognormal"])))

paper.section("Equal indices, different curves")
equal = [rs.lorenz_curve(rs.Exponential(1)), rs.lorenz_curve(rs.Pareto(sp.Rational(3, 2), 1))]
paper.check("Gini", *map(rs.gini, equal))
paper.figure("An exponential and a Pareto law with the same Gini index.", equal)
paper.figure("Lognormal incomes.", rs.lorenz_curve(rs.LogNormal(0, s)), sweep={s: [0.25, 0.5, 1, 2]})

paper.write("income")
