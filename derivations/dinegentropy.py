"""The worked results of Singpurwalla and Lai. Run `python -m derivations.dinegentropy`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

n, t, x = sp.symbols("n t x", positive=True)
rate0, rate1 = sp.symbols("lambda_0 lambda_1", positive=True)
controls, cases = rs.Exponential(rate=rate0), rs.Exponential(rate=rate1)
beta13, beta26, beta31 = (rs.roc_from_cdf(rs.Beta(a, b)) for a, b in [(1, 3), (2, 6), (3, 1)])
power = rs.roc_from_cdf(x ** (1 / n), x)


def theorem_integral(f0: sp.Expr, f1: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The integral of Theorem 4.1 up to `high`, by SymPy's integrator, which shares no rule with rocsym."""
    integrand = sp.expand((f0 - f1) * sp.expand_log(sp.log(f0 / f1), force=True), log=False)
    return sum(sp.integrate(term, (t, 0, high)) for term in sp.Add.make_args(integrand)) / sp.log(2)


paper = Document(
    "The dinegentropy of diagnostic tests",
    "The results of N. D. Singpurwalla and B. Lai, arXiv:2008.13127, derived by rocsym. "
    "A tick marks an identity that was checked symbolically.",
)

paper.section("Sections 2 to 4: sensitivity, specificity, AUC and Gini")
paper.note("Controls and cases are exponential, with rates λ₀ and λ₁.")
curve = rs.roc(controls, cases)
paper.show("ROC(q)", curve)
paper.show("Sp(t)", specificity := rs.specificity(curve, t))
paper.check(
    "Se(t) = 1 − F₁(F₀⁻¹(Sp(t)))", rs.sensitivity(curve, t), 1 - cases.cdf(controls.quantile(specificity))
)
paper.derive("AUC", rs.auc(curve))
paper.check("Gini = 2 AUC − 1", rs.gini(curve), 2 * rs.auc(curve) - 1)
paper.check("AUC of a random test", rs.auc(rs.roc(controls, controls)), sp.S.Half)

paper.section("Theorem 4.1")
paper.note("The dinegentropy of a curve against the diagonal equals the integral of (f₀ − f₁) log₂(f₀/f₁).")
of_curve = rs.dinegentropy(rs.roc_from_cdf(curve.expr, curve.variable))
paper.check(
    "Exponentials, from their ROC,",
    of_curve,
    theorem_integral(controls.pdf(t).expr, cases.pdf(t).expr, sp.oo),
)
paper.check("Exponentials, from their laws,", rs.dinegentropy(curve), of_curve)
for name, curve in [("beta(1, 3)", beta13), ("beta(2, 6)", beta26)]:
    density = sp.factor(curve.expr.diff(curve.variable).subs(curve.variable, t))
    paper.check(f"{name}: dinegentropy", rs.dinegentropy(curve), theorem_integral(sp.S.One, density, 1))

paper.section("Section 4.1.1: two curves that cross and share an AUC")
paper.show("beta(1, 3): ROC(q)", beta13)
paper.check("AUC", rs.auc(beta13), sp.Rational(3, 4))
paper.show("KL(curve‖diagonal)", rs.kl_terms(beta13).cases, printed="0.623166")
paper.show("KL(diagonal‖curve)", rs.kl_terms(beta13).controls, printed="1.30043")
paper.show("Dinegentropy", rs.dinegentropy(beta13), printed="1.923596")
paper.show("beta(2, 6): ROC(q)", beta26)
paper.check("AUC", rs.auc(beta26), sp.Rational(3, 4))
paper.show("Dinegentropy", rs.dinegentropy(beta26), printed="4.12548")
both = rs.compare(beta13, beta26)
(crossing,) = both.crossings
(dip,) = rs.compare(beta26, rs.roc_from_cdf(x, x)).crossings
paper.figure("Two curves with AUC 3/4, and where they cross.", both)
paper.note(
    f"The curves cross at q = {crossing.evalf(7)}. Below q = {dip.evalf(6)}, beta(2, 6) is under the diagonal."
)
repaired = rs.auc(rs.lr_roc(beta26))
paper.note(
    f"It is not concave. Ordering the same marker by its likelihood ratio gives AUC {repaired.evalf(7)}."
)

paper.section("Section 4.1.1: curves that approach a perfect test")
paper.show("ROC(q)", power)
paper.derive("Dinegentropy", general := rs.dinegentropy(power))
for value, printed in [(1, "0"), (10, "11.685"), (100, "141.398"), (1000, "1439.814")]:
    paper.show(f"n = {value}: dinegentropy", general.subs({n: value}), printed=printed)
paper.figure("The curves q^(1/n) approach a perfect test.", power, sweep={n: [1, 3, 10, 100, 1000]})

paper.section("Where the text is off")
paper.note("Different tests can share both AUC and dinegentropy: n = 3 gives those of beta(1, 3).")
paper.check("AUC", rs.auc(power).subs({n: 3}), rs.auc(beta13))
paper.check("Dinegentropy", general.subs({n: 3}), rs.dinegentropy(beta13))

paper.note(
    "A larger dinegentropy need not be a better test: beta(3, 1) is worse than chance, and scores the same."
)
paper.show("AUC", rs.auc(beta31))
paper.check("Dinegentropy", rs.dinegentropy(beta31), rs.dinegentropy(beta13))

paper.note("A K-L distance is never negative (Gibbs). Here that is the inequality ln n ≤ n − 1.")
paper.check("KL(curve‖diagonal)", rs.kl_terms(power, base=sp.E).cases, n - 1 - sp.log(n))

paper.note("F₀ ≥ F₁ keeps a curve above the diagonal, but does not make it concave.")
paper.show("ROC(q)", bump := rs.roc_from_cdf(x + 2 * x**2 * (1 - x) ** 2, x))
paper.show("ROC′′(0)", bump.expr.diff(bump.variable, 2).subs(bump.variable, 0))

paper.note(
    "The integral of Theorem 4.1 runs over the supports. Negated exponentials have no mass on t > 0, and yet:"
)
negated = rs.roc(rs.transform(controls, -x, x), rs.transform(cases, -x, x), direction="lower")
paper.check("Dinegentropy", rs.dinegentropy(negated), of_curve)

paper.write("dinegentropy")
