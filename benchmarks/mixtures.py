"""Time measures of two kernel-smoothed samples, from the building of the laws to nine digits, at two sizes.

Each cell has samples of its own, so that none gains from the turning points that another has found.
"""

import random
import sys
import time

import rocsym as rs

MEASURES = {
    "AUC": lambda p, q: rs.auc(rs.roc(p, q)),
    "partial AUC": lambda p, q: rs.auc(rs.roc(p, q), fpr=(0, 0.2)),
    "average precision": lambda p, q: rs.average_precision(rs.roc(p, q), prevalence=0.2),
    "Youden": lambda p, q: rs.youden(rs.roc(p, q)),
    "total variation": rs.total_variation,
    "K-L": rs.kl_divergence,
    "AUC of the ratio": lambda p, q: rs.auc(rs.lr_roc(p, q)),
    "Gini of the concentration": lambda p, q: rs.gini(rs.concentration_curve(p, q)),
    "quantile": lambda p, q: p.quantile(0.3),
}


def seconds(name, count):
    draw, start = random.Random(f"{name} {count}"), time.process_time()
    laws = [
        rs.Mixture([(1, rs.Normal(round(draw.gauss(mean, 1), 3), 0.5)) for _ in range(count)])
        for mean in (0, 1)
    ]
    MEASURES[name](*laws).evalf(9)
    return time.process_time() - start


def main(few=20, many=200):
    seconds("AUC", 2)  # loads the library
    for name in MEASURES:
        small, large = seconds(name, few), seconds(name, many)
        print(f"{name}: {small:.2f} s for {few} kernels, {large:.2f} s for {many}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
