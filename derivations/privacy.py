"""The Gaussian and Laplace mechanisms of differential privacy. Run `python -m derivations.privacy`."""

import sympy as sp

import rocsym as rs
from derivations.document import Document

mu, epsilon = sp.symbols("mu epsilon", positive=True)
MECHANISMS = {"Gaussian": rs.Normal, "Laplace": rs.Laplace}

paper = Document(
    "The Gaussian and Laplace mechanisms",
    "Noise of scale 1 is added to a statistic that one person can move by μ. The trade-off curve T(α) is the least "
    "type II error of a test for that person at level α. The mechanism is (ε, δ)-private for δ = δ(ε) and no less.",
)
curves = []
for name, noise in MECHANISMS.items():
    laws = noise(0, 1), noise(mu, 1)
    curves.append(rs.tradeoff_curve(*laws))
    paper.section(f"The {name} mechanism")
    paper.derive("The trade-off curve", curves[-1])
    paper.derive("δ(ε)", rs.privacy_delta(*laws, epsilon))
    paper.show("AUC of the best attack", rs.auc(rs.lr_roc(*laws)))
    paper.show("KL", rs.kl_divergence(*laws))
    paper.figure(f"The {name} mechanism.", curves[-1], sweep={mu: [0.5, 1, 2, 4]})

paper.section("Side by side")
paper.figure("Both mechanisms at μ = 1.", [each.subs({mu: 1}) for each in curves], labels=list(MECHANISMS))

paper.write("privacy")
