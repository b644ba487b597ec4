"""The worked results of Gasparini and Sacchetto. Run `python -m derivations.concentration`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

rate, r, ell, y = sp.symbols("lambda r l y", positive=True)
p, q = sp.symbols("p q", positive=True)

paper = Document(
    "The concentration function and the ROC curve",
    "The results of M. Gasparini and L. Sacchetto, arXiv:2001.00944, derived by rocsym. "
    "A tick marks an identity that was checked symbolically.",
)
controls = rs.Exponential(rate=rate)

paper.section("Example 1: two exponentials")
paper.note(
    "Y has rate λ and X has rate rλ. The paper takes r > 1, and l > 1/r in the laws of the likelihood ratio."
)
s, u = sp.symbols("s u", positive=True)
steeper = {r: 1 + s}  # r > 1
in_range = {r: 1 + s, ell: (1 + u) / (1 + s)}
pair = rs.Exponential(rate=r * rate), rs.Exponential(rate=rate)
ratio, best, phi = rs.likelihood_ratio(*pair), rs.lr_roc(*pair), rs.concentration_curve(*pair)
paper.check("H_X(l)", ratio.controls.cdf(ell), 1 - (1 / (r * ell)) ** (r / (r - 1)), in_range)
paper.check("H_Y(l)", ratio.cases.cdf(ell), 1 - (1 / (r * ell)) ** (1 / (r - 1)), in_range)
paper.check("H_X⁻¹(p)", ratio.controls.quantile(p), (1 - p) ** ((1 - r) / r) / r, steeper)
paper.check("φ(p)", phi(p), 1 - (1 - p) ** (1 / r), steeper)
paper.check("ROC(q)", best(q), q ** (1 / r), steeper)
paper.check("AUC", rs.auc(best), r / (r + 1), steeper)
paper.note("Without that assumption:")
paper.show("ROC(q)", best)
paper.show("AUC", rs.auc(best))
paper.figure(
    "Example 1 with r = 3: φ beside its ROC curve.",
    [each.subs({r: 3, rate: 1}) for each in (best, phi)],
    labels=["ROC", "φ"],
)

paper.section("Example 2: an exponential and its length-biased version")
biased = rs.length_biased(controls)
ratio = rs.likelihood_ratio(controls, biased)
paper.check("f_Y(y)", biased.pdf(y), rs.Gamma(2, rate=rate).pdf(y))
paper.check("H_X(l)", ratio.controls.cdf(ell), 1 - sp.exp(-ell))
paper.check("H_Y(l)", ratio.cases.cdf(ell), 1 - sp.exp(-ell) - ell * sp.exp(-ell))
paper.check("H_X⁻¹(p)", ratio.controls.quantile(p), -sp.log(1 - p))
paper.check("φ(p)", rs.concentration_curve(controls, biased)(p), p + (1 - p) * sp.log(1 - p))
paper.check("ROC(q)", rs.lr_roc(controls, biased)(q), q - q * sp.log(q))

paper.section("Lemma 1: under length bias, φ is the Lorenz curve")
paper.note("The Lorenz curve is integrated here from its definition, by SymPy's integrator.")
share = sp.integrate(y * controls.pdf(y).expr, (y, 0, u)) / sp.integrate(
    y * controls.pdf(y).expr, (y, 0, sp.oo)
)
lorenz = share.subs(u, controls.quantile(p).expr)
paper.check("φ(p)", rs.concentration_curve(controls, biased)(p), lorenz)
paper.check("Lorenz curve L(p)", rs.lorenz_curve(controls)(p), lorenz)
paper.derive("Gini index", rs.gini(rs.lorenz_curve(controls)))
lorenz_of_one = rs.lorenz_curve(rs.Exponential(1))
paper.figure(
    "Example 2: φ beside its ROC curve. Each shaded area is half the Gini index.",
    [rs.reflected(lorenz_of_one), lorenz_of_one],
    labels=["ROC", "φ"],
    shade=True,
)

paper.section("Equations 1 to 4 and Corollary 1, on both examples")
for name, laws, given in [("Example 1", pair, steeper), ("Example 2", (controls, biased), None)]:
    ratio, best, phi = rs.likelihood_ratio(*laws), rs.lr_roc(*laws), rs.concentration_curve(*laws)
    h_y, inverse_h_x = ratio.cases.cdf, ratio.controls.quantile
    if given:
        h_y, inverse_h_x = ratio.cases.subs(given).cdf, ratio.controls.subs(given).quantile
        best, phi = best.subs(given), phi.subs(given)
    under_phi = sp.integrate(phi(1 - q).expr, (q, 0, 1))
    paper.note(name + (", with r = 1 + s:" if given else ":"))
    paper.check("(2) φ(p) = H_Y(H_X⁻¹(p))", h_y(inverse_h_x(p)), phi(p), {p: 1 - sp.exp(-u)})
    paper.check("(3) ROC(q) = 1 − φ(1 − q)", best(q), 1 - phi(1 - q))
    paper.check("(4) AUC = 1 − (area under φ)", rs.auc(best), 1 - under_phi)
    paper.check("Generalized Gini, by its definition", rs.gini(phi), 1 - 2 * under_phi)
    paper.check("Corollary 1: AUC = (1 + Gini)/2", rs.auc(best), (1 + rs.gini(phi)) / 2)

paper.section("Where the text is off")
paper.note("Equation 1 takes the quantile at q, so that it falls from 1 to 0. In Example 2:")
paper.show("As printed: 1 − H_Y(H_X⁻¹(q))", 1 - h_y(inverse_h_x(q)))
paper.check("ROC(q) = 1 − H_Y(H_X⁻¹(1 − q))", 1 - h_y(inverse_h_x(1 - q)), best(q))

paper.write("concentration")
