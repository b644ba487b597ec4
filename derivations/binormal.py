"""The binormal model and its proper version. Run `python -m derivations.binormal`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

m0, m1 = sp.symbols("mu_0 mu_1", real=True)
s0, s1, d, s = sp.symbols("sigma_0 sigma_1 d s", positive=True)
curve = rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1))

paper = Document("The binormal model", "The marker is normal among controls and among cases.")

paper.section("A threshold on the marker")
paper.derive("The curve", curve)
paper.derive("AUC", rs.auc(curve))
paper.show("Dinegentropy", rs.dinegentropy(curve))
paper.show("AUC up to f", rs.auc(curve, fpr=(0, sp.Symbol("f", positive=True))))

paper.section("Equal variances")
paper.note(
    "The likelihood ratio rises with the marker, so a threshold is the best test. The means are d apart."
)
shifted = rs.roc(rs.Normal(0, 1), rs.Normal(d, 1))
paper.check("ROC(q)", rs.lr_roc(shifted), shifted)
paper.show("AUC", rs.auc(shifted))
paper.show("Youden's index", rs.youden(shifted))
paper.show("Equal error rate", rs.equal_error_rate(shifted))

paper.section("The proper binormal model")
paper.note(
    "With unequal variances the curve crosses the diagonal. The likelihood-ratio test calls both tails positive, "
    "and is never worse. Here controls are standard normal, and cases have mean d and standard deviation 1 + s."
)
wider = rs.roc(rs.Normal(0, 1), rs.Normal(d, 1 + s))
proper = rs.lr_roc(wider)
paper.show("ROC(q)", proper)
paper.derive("AUC of the proper curve", rs.auc(proper))
example = [each.subs({d: 1, s: 1}) for each in (wider, proper)]
names = ["threshold", "likelihood ratio"]
paper.note("For d = 1 and s = 1:")
for name, each in zip(names, example, strict=True):
    paper.show(f"AUC, {name}", rs.auc(each))
paper.figure("The two densities, for d = 1 and s = 1.", example[0], densities=True)
paper.figure("The likelihood-ratio test removes the hook.", example, labels=names)
paper.figure("On probit axes the binormal curve is a line.", example, labels=names, scale="probit")

paper.write("binormal", let={"a": (m1 - m0) / s1, "b": s0 / s1})
