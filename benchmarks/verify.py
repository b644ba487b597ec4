"""Time a default `verify`, with a sound function and with a wrong one. The target is 5 s each."""

import sys
import time

import sympy as sp

import rocsym as rs

TARGET = 5
a, b, c, d, x = sp.symbols("a b c d x")
RESULTS = {
    "binormal AUC": lambda: rs.auc(rs.roc(rs.Normal(a, b), rs.Normal(c, d))),
    "binormal ROC": lambda: rs.roc(rs.Normal(a, b), rs.Normal(c, d)),
    "gamma K-L": lambda: rs.kl_divergence(rs.Gamma(a, rate=b), rs.Gamma(c, rate=d)),
    "gamma AUC": lambda: rs.auc(rs.roc(rs.Gamma(a, rate=b), rs.Gamma(c, rate=d))),
    "gamma ROC": lambda: rs.roc(rs.Gamma(a, rate=b), rs.Gamma(c, rate=d)),
    "beta K-L": lambda: rs.kl_divergence(rs.Beta(a, b), rs.Beta(c, d)),
    "uniform AUC": lambda: rs.auc(rs.roc(rs.Uniform(a, b), rs.Uniform(c, d))),
    "Laplace ROC": lambda: rs.roc(rs.Laplace(a, b), rs.Laplace(c, d)),
    "Weibull dinegentropy": lambda: rs.dinegentropy(rs.roc(rs.Weibull(a, b), rs.Weibull(c, d))),
    "beta AUC": lambda: rs.auc(rs.roc(rs.Beta(a, b), rs.Beta(c, d))),
    "beta ROC": lambda: rs.roc(rs.Beta(a, b), rs.Beta(c, d)),
    "Weibull AUC": lambda: rs.auc(rs.roc(rs.Weibull(a, b), rs.Weibull(c, d))),
    "optimal binormal ROC": lambda: rs.lr_roc(rs.Normal(0, 1), rs.Normal(a, b)),
    "binormal average precision": lambda: rs.average_precision(rs.roc(rs.Normal(0, 1), rs.Normal(a, b)), c),
    "Student's tail": lambda: rs.StudentT(a).sf(x),
}


def timed(function, result):
    start = time.process_time()
    report = rs.verify(function, result)
    return report, time.process_time() - start


def main():
    slowest = 0
    print(f"{'CPU seconds':28}{'points':>8}{'sound':>8}{'wrong':>8}")
    for name, derive in RESULTS.items():
        result = derive()
        function = result.to_function()
        report, sound = timed(function, result)
        _, wrong = timed(lambda function=function, **point: 1.01 * function(**point), result)
        slowest = max(slowest, sound, wrong)
        print(f"{name:28}{len(report.checks):8}{sound:8.2f}{wrong:8.2f}", flush=True)
    print(f"slowest {slowest:.2f} s; target {TARGET} s")
    return slowest > TARGET


if __name__ == "__main__":
    sys.exit(main())
