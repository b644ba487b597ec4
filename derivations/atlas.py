"""Closed forms for pairs of laws. Run `python -m derivations.atlas`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

m0, m1 = sp.symbols("mu_0 mu_1", real=True)
s0, s1, k0, k1, r0, r1 = sp.symbols("sigma_0 sigma_1 k_0 k_1 lambda_0 lambda_1", positive=True)
d, k, s = sp.symbols("d k s", positive=True)

PAIRS = {
    "Normal": (rs.Normal(m0, s0), rs.Normal(m1, s1)),
    "Lognormal": (rs.LogNormal(m0, s0), rs.LogNormal(m1, s1)),
    "Logistic, shifted": (rs.Logistic(0, 1), rs.Logistic(d, 1)),
    "Laplace, shifted": (rs.Laplace(0, 1), rs.Laplace(d, 1)),
    "Gumbel, shifted": (rs.Gumbel(0, 1), rs.Gumbel(d, 1)),
    "Cauchy": (rs.Cauchy(m0, s0), rs.Cauchy(m1, s1)),
    "Exponential": (rs.Exponential(r0), rs.Exponential(r1)),
    "Gamma": (rs.Gamma(k0, rate=r0), rs.Gamma(k1, rate=r1)),
    "Inverse gamma": (rs.InverseGamma(k0, s0), rs.InverseGamma(k1, s1)),
    "Weibull, one shape": (rs.Weibull(k, s0), rs.Weibull(k, s1)),
    "Fréchet, one shape": (rs.Frechet(k, s0), rs.Frechet(k, s1)),
    "Rayleigh": (rs.Rayleigh(s0), rs.Rayleigh(s1)),
    "Half-normal": (rs.HalfNormal(s0), rs.HalfNormal(s1)),
    "Pareto, one scale": (rs.Pareto(k0, s), rs.Pareto(k1, s)),
    "Lomax, one scale": (rs.Lomax(k0, s), rs.Lomax(k1, s)),
    "Uniform against beta": (rs.Uniform(0, 1), rs.Beta(k0, k1)),
    "Exponential against gamma": (rs.Exponential(r0), rs.Gamma(k, rate=r1)),
}

paper = Document(
    "An atlas of closed forms",
    "The controls' law comes first, and high values of the marker are positive. Locations are real, "
    "and all other parameters positive. "
    "The general rules derive each formula; none is looked up.",
)
for name, laws in PAIRS.items():
    curve = rs.roc(*laws)
    terms = rs.kl_terms(curve, base=sp.E)
    paper.section(name)
    paper.laws(*laws)
    paper.table(
        ["Quantity", "Formula"],
        [
            ["ROC(q)", curve],
            ["AUC", rs.auc(curve)],
            ["KL(controls‖cases), nats", terms.controls],
            ["KL(cases‖controls), nats", terms.cases],
        ],
    )

paper.write("atlas")
