"""The cost of the default 15 digits of an AUC, for independent markers that need a numerical convolution."""

import time

import rocsym as rs

CAUCHY = rs.Cauchy(0, 1), rs.Cauchy(1, 1)
POISSON = rs.Poisson(1), rs.Poisson(2)
MARKERS = {
    "Cauchy(0, 1) → Cauchy(1, 1), twice": [CAUCHY] * 2,
    "The same, 20 times": [CAUCHY] * 20,
    "Cauchy(0, 1) → Cauchy(k, 1), for k from 1 to 5": [(CAUCHY[0], rs.Cauchy(k, 1)) for k in range(1, 6)],
    "Weibull(2, 1) → Weibull(3, 2), LogNormal(0, 1) → LogNormal(1, 2)": [
        (rs.Weibull(2, 1), rs.Weibull(3, 2)),
        (rs.LogNormal(0, 1), rs.LogNormal(1, 2)),
    ],
    "Poisson(1) → Poisson(2), Exponential(2) → Exponential(1)": [
        POISSON,
        (rs.Exponential(2), rs.Exponential(1)),
    ],
    "Poisson(1) → Poisson(2), Laplace(0, 1) → Laplace(1, 1)": [POISSON, (rs.Laplace(0, 1), rs.Laplace(1, 1))],
}

if __name__ == "__main__":
    for name, pairs in MARKERS.items():
        start = time.process_time()
        rs.auc(rs.lr_roc(*(rs.Independent(*laws) for laws in zip(*pairs, strict=True)))).evalf(15)
        print(f"| {name} | {time.process_time() - start:.1f} |")
