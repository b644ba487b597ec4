"""Fourteen textbook pairs, four cells each: rocsym against plain SymPy, side by side.

Each cell runs in a fresh process with SymPy's cache cleared, and is timed in CPU seconds without the imports.
SymPy gets the densities typed by hand, `integrate`, `solve` and `simplify`, and ten seconds a cell.
"""

import math
import multiprocessing
import statistics
import time

import sympy as sp

import rocsym as rs
from rocsym import *  # noqa: F403  (loaded now, so that no cell pays for it)

LIMIT = 10
a, b, d, k, k0, k1, s, s0, s1, u, v, q = sp.symbols("a b d k k0 k1 s s0 s1 u v q", positive=True)
m0, m1 = sp.symbols("m0 m1", real=True)
REAL, HALF = (-sp.oo, sp.oo), (0, sp.oo)


def normal(mean, sd):
    return rs.Normal(mean, sd), lambda x: sp.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * sp.sqrt(2 * sp.pi))


def lognormal(mean, sd):
    return rs.LogNormal(mean, sd), lambda x: normal(mean, sd)[1](sp.log(x)) / x


def exponential(rate):
    return rs.Exponential(rate), lambda x: rate * sp.exp(-rate * x)


def gamma(shape, rate):
    return rs.Gamma(
        shape, rate=rate
    ), lambda x: rate**shape * x ** (shape - 1) * sp.exp(-rate * x) / sp.gamma(shape)


def weibull(scale):
    return rs.Weibull(k, scale), lambda x: k / scale * (x / scale) ** (k - 1) * sp.exp(-((x / scale) ** k))


def pareto(shape):
    return rs.Pareto(shape, s), lambda x: shape * s**shape / x ** (shape + 1)


def logistic(loc):
    return rs.Logistic(loc, s), lambda x: sp.exp((loc - x) / s) / (s * (1 + sp.exp((loc - x) / s)) ** 2)


def laplace(loc):
    return rs.Laplace(loc, s), lambda x: sp.exp(-abs(x - loc) / s) / (2 * s)


def rayleigh(scale):
    return rs.Rayleigh(scale), lambda x: x / scale**2 * sp.exp(-(x**2) / (2 * scale**2))


def cauchy(loc):
    return rs.Cauchy(loc, s), lambda x: s / (sp.pi * (s**2 + (x - loc) ** 2))


def beta():
    return rs.Beta(
        u, v
    ), lambda x: x ** (u - 1) * (1 - x) ** (v - 1) * sp.gamma(u + v) / (sp.gamma(u) * sp.gamma(v))


PAIRS = [
    (exponential(a), exponential(b), HALF),
    (exponential(a), gamma(2, a), HALF),
    (normal(m0, s), normal(m1, s), REAL),
    (normal(m0, s0), normal(m1, s1), REAL),
    (lognormal(m0, s), lognormal(m1, s), HALF),
    (gamma(k, a), gamma(k, b), HALF),
    (gamma(k0, a), gamma(k1, b), HALF),
    (weibull(a), weibull(b), HALF),
    (pareto(a), pareto(b), (s, sp.oo)),
    (logistic(0), logistic(d), REAL),
    (laplace(0), laplace(d), REAL),
    (rayleigh(a), rayleigh(b), HALF),
    ((rs.Uniform(0, 1), lambda x: sp.S.One), beta(), (0, 1)),
    (cauchy(0), cauchy(d), REAL),
]
CELLS = ("ROC", "AUC", "KL(controls‖cases)", "KL(cases‖controls)")


def by_rocsym(pair, cell):
    (controls, _), (cases, _), _ = pair
    if cell == "ROC":
        return rs.roc(controls, cases).expr
    if cell == "AUC":
        return rs.auc(rs.roc(controls, cases)).expr
    return rs.kl_divergence(*(controls, cases)[:: 1 if cell == CELLS[2] else -1]).expr


def by_sympy(pair, cell):
    (_, f0), (_, f1), (low, high) = pair
    x, t = sp.symbols("x t", **{"real" if low == -sp.oo else "positive": True})
    if cell in CELLS[2:]:
        p, r = (f0(x), f1(x))[:: 1 if cell == CELLS[2] else -1]
        return sp.simplify(sp.integrate(p * sp.expand_log(sp.log(p) - sp.log(r), force=True), (x, low, high)))
    tail = sp.simplify(sp.integrate(f1(x), (x, t, high)))
    if cell == "AUC":
        return sp.simplify(sp.integrate(tail * f0(t), (t, low, high)))
    threshold = sp.solve(sp.simplify(sp.integrate(f0(x), (x, t, high))) - q, t)[0]
    return sp.simplify(tail.subs(t, threshold))


def _time(derive, pair, cell, pipe):
    sp.core.cache.clear_cache()
    start = time.process_time()
    try:
        is_closed = not derive(pair, cell).has(sp.Integral, sp.meijerg, sp.nan)
    except Exception:
        is_closed = False
    pipe.send(time.process_time() - start if is_closed else None)


def seconds(derive, pair, cell):
    """CPU seconds to a closed form, or None."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_time, args=(derive, pair, cell, sender))
    process.start()
    taken = receiver.recv() if receiver.poll(LIMIT) else None
    process.kill()
    process.join()
    return taken


def main():
    # SymPy imports much on first use; neither side should pay for that.
    by_sympy(PAIRS[0], "AUC")
    rs.kl_divergence(rs.Exponential(2), rs.Exponential(3))
    times = [
        (seconds(by_rocsym, pair, cell), seconds(by_sympy, pair, cell)) for pair in PAIRS for cell in CELLS
    ]
    ours = [own for own, _ in times if own is not None]
    ratios = [other / own for own, other in times if own and other]
    spread = f"median {statistics.median(ours):.3f} s, slowest {max(ours):.2f} s"
    print(f"rocsym closes {len(ours)} of {len(times)} cells: {spread}")
    print(f"SymPy closes {sum(other is not None for _, other in times)}")
    mean = math.exp(statistics.fmean(map(math.log, ratios)))
    print(
        f"rocsym is {mean:.1f} times as fast on those (geometric mean; from {min(ratios):.1f} to {max(ratios):.0f})"
    )


if __name__ == "__main__":
    main()
