"""`to_function` of integrals, roots, sums and samples on a thousand points, beside a loop written by hand on SciPy.

The peer's integrand is a plain formula in `math` and `scipy.special`, and it runs at its default tolerances. The
derivation is not timed.
"""

import resource
import time
from math import exp, inf, lgamma, log, pi, sqrt

import numpy as np
import sympy as sp
from scipy import special, stats
from scipy.integrate import quad
from scipy.optimize import brentq

import rocsym as rs

POINTS = 1000
a, b, k, s = sp.symbols("a b k s", positive=True)
m = sp.Symbol("m", real=True)
N, TWO = rs.Normal, rs.Mixture([(1, rs.Normal(0, 1)), (1, rs.Normal(2, 1))])
RANGES = {"a": (1, 4), "b": (1, 4), "k": (1, 4), "s": (0.5, 2), "m": (-1, 2), "q": (0.001, 0.999)}


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def bell(x):
    return exp(-x * x / 2) / sqrt(2 * pi)


def frechet(k, m, s):
    return quad(lambda x: k * x ** (-k - 1) * exp(-(x**-k)) * special.ndtr((m - log(x)) / s), 0, inf)[0]


def weibull(a, b, k):
    return quad(lambda x: k * x ** (k - 1) * exp(-(x**k)) * special.gammaincc(a, b * x), 0, inf)[0]


def logistic(m, s):
    return quad(lambda x: bell(x) * special.expit((m - x) / s), -inf, inf)[0]


def divergence(m, s):
    def integrand(x):
        z = (x - m) / s
        return bell(z) / s * (-z * z / 2 - log(s * sqrt(2 * pi)) + x + 2 * np.logaddexp(0, -x))

    return quad(integrand, -inf, inf)[0]


def betas(a, b, k, s):
    scale = exp(lgamma(a + b) - lgamma(a) - lgamma(b))
    return quad(lambda x: scale * x ** (a - 1) * (1 - x) ** (b - 1) * special.betainc(s, k, 1 - x), 0, 1)[0]


def mixture(q, m):
    return special.ndtr(m - brentq(lambda t: (special.ndtr(-t) + special.ndtr(2 - t)) / 2 - q, -40, 40))


def proper(q, m):
    vertex = -m / 3
    reach = brentq(lambda r: special.ndtr(vertex - r) + special.ndtr(-vertex - r) - q, 0, 40)
    return special.ndtr((vertex - reach - m) / 2) + special.ndtr((m - vertex - reach) / 2)


def equal_error(a, k):
    return special.gammaincc(k, brentq(lambda t: special.gammaincc(k, t) - special.gammainc(a, t), 0, 100))


def counts(a, b):
    values = np.arange(80)
    return stats.poisson.pmf(values, a) @ (
        stats.nbinom.sf(values, b, 0.4) + stats.nbinom.pmf(values, b, 0.4) / 2
    )


WORK = {
    "integral: AUC, Fréchet and lognormal": (area(rs.Frechet(k, 1), rs.LogNormal(m, s)), frechet),
    "integral: AUC, Weibull and gamma": (area(rs.Weibull(k, 1), rs.Gamma(a, rate=b)), weibull),
    "integral: AUC, normal and logistic": (area(N(0, 1), rs.Logistic(m, s)), logistic),
    "integral: K-L, normal and logistic": (rs.kl_divergence(N(m, s), rs.Logistic(0, 1)), divergence),
    "3F2: AUC of two betas": (area(rs.Beta(a, b), rs.Beta(k, s)), betas),
    "root: ROC of a normal mixture": (rs.roc(TWO, N(m, 1)), mixture),
    "root: proper binormal ROC": (rs.lr_roc(N(0, 1), N(m, 2)), proper),
    "root: equal error rate of two gammas": (
        rs.equal_error_rate(rs.roc(rs.Gamma(k, rate=1), rs.Gamma(a, rate=1))),
        equal_error,
    ),
    "sum: AUC, Poisson and negative binomial": (area(rs.Poisson(a), rs.NegativeBinomial(b, 0.4)), counts),
}


def timed(work):
    start = time.process_time()
    value = work()
    return value, time.process_time() - start


def compare(name, result, peer, generator):
    names = peer.__code__.co_varnames[: peer.__code__.co_argcount]
    points = {each: generator.uniform(*RANGES[each], POINTS) for each in names}
    rows = np.column_stack([*points.values()]).tolist()
    function, compiling = timed(result.to_function)
    (ours, own), (theirs, other) = (
        min((timed(work) for _ in range(4)), key=lambda pair: pair[1])
        for work in (lambda: function(**points), lambda: [peer(*row) for row in rows])
    )
    print(
        f"{name:42} {1e6 * own / POINTS:6.1f} µs a point, {other / own:5.1f} times the loop's speed "
        f"({other / (own + compiling):.1f} with compiling); they differ by {np.max(abs(ours / theirs - 1)):.0e}"
    )


def main():
    generator = np.random.default_rng(0)
    for name, (result, peer) in WORK.items():
        compare(name, result, peer, generator)
    function = WORK["root: ROC of a normal mixture"][0].to_function()
    _, seconds = timed(lambda: function(generator.uniform(size=10**6), 1.0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"A million roots take {seconds:.1f} s, and the process has needed {peak:.0f} MB at most")


if __name__ == "__main__":
    main()
