"""Measures of constructed laws: CPU seconds from building the laws to 15 digits, with SymPy's cache cleared.

The peer for those with an inner integral is nested `scipy.integrate.quad`, which gives doubles and no proof.
"""

import statistics
import time

import numpy as np
import sympy as sp
from scipy import integrate, special, stats

import rocsym as rs
from rocsym import *  # noqa: F403  (loaded now, so that no call pays for it)

a, b, d, k, n, s, t = sp.symbols("a b d k n s t", positive=True)
m = sp.Symbol("m", real=True)
N, E = rs.Normal, rs.Exponential


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


CLOSED = {
    "normal noise": lambda: area(rs.sum_of(N(0, 1), N(0, s)), rs.sum_of(N(d, 1), N(0, s))),
    "a pool": lambda: area(
        rs.sum_of(N(0, 1), copies=n), rs.sum_of(rs.sum_of(N(0, 1), copies=n - 1), N(d, 1))
    ),
    "two rates": lambda: rs.sum_of(E(a), E(b)).sf(t),
    "exponential and noise": lambda: area(N(0, 1), rs.sum_of(E(a), N(0, 1))),
    "Poisson sums": lambda: rs.kl_divergence(rs.sum_of(rs.Poisson(a), rs.Poisson(b)), rs.Poisson(a)),
    "maxima": lambda: area(rs.max_of(N(0, 1), copies=n), rs.max_of(N(0, 1), copies=k)),
    "minima": lambda: rs.kl_divergence(rs.min_of(E(a), copies=n), rs.min_of(E(a), E(b))),
    "truncation": lambda: area(rs.truncated(E(a), 0, t), rs.truncated(E(b), 0, t)),
    "censoring": lambda: rs.kl_divergence(rs.censored(E(a), 0, t), rs.censored(E(b), 0, t)),
    "a rating scale": lambda: area(rs.binned(N(0, 1), [0, 1, 2]), rs.binned(N(d, 1), [0, 1, 2])),
    "a random mean": lambda: area(N(0, 1), rs.compound(N(m, 1), m, N(d, s))),
    "Poisson-gamma": lambda: rs.variance(rs.compound(rs.Poisson(t), t, rs.Gamma(k, rate=b))),
    "500 rounds": lambda: rs.privacy_delta(*(rs.Independent(N(c, s), copies=500) for c in (0, 1)), epsilon=2),
}


def _mean(density, function, low, high):
    return integrate.quad(lambda y: density(y) * function(y), low, high, epsabs=0, epsrel=1e-13, limit=200)[0]


def _lognormal(y):
    return np.exp(-(np.log(y) ** 2) / 2) / (y * np.sqrt(2 * np.pi))


def _logistic(y):
    return special.expit(y) * special.expit(-y)


def _noisy_tail(density, low):
    return lambda point: _mean(density, lambda y: special.ndtr(y - point), low, np.inf)


INTEGRALS = {
    "lognormal and noise": (
        lambda: area(rs.Logistic(0, 1), rs.sum_of(rs.LogNormal(0, 1), N(0, 1))),
        lambda: _mean(_logistic, _noisy_tail(_lognormal, 0), -np.inf, np.inf),
    ),
    "Weibull and noise": (
        lambda: area(rs.Logistic(0, 1), rs.sum_of(rs.Weibull(1.5, 2), N(0, 1))),
        lambda: _mean(_logistic, _noisy_tail(stats.weibull_min(1.5, scale=2).pdf, 0), -np.inf, np.inf),
    ),
    "a logistic mean": (
        lambda: area(rs.Logistic(-1, 1), rs.compound(N(m, 1), m, rs.Logistic(0, 1))),
        lambda: _mean(lambda y: _logistic(y + 1), _noisy_tail(_logistic, -np.inf), -np.inf, np.inf),
    ),
    "K-L with noise": (
        lambda: rs.kl_divergence(rs.sum_of(rs.Logistic(0, 1), N(0, 1)), rs.Logistic(0, 2)),
        None,
    ),
    "Youden with noise": (lambda: rs.youden(rs.roc(N(0, 1), rs.sum_of(rs.LogNormal(0, 1), N(0, 1)))), None),
    "Poisson-lognormal": (
        lambda: area(rs.Poisson(1), rs.compound(rs.Poisson(t), t, rs.LogNormal(0, 1))),
        None,
    ),
}


def timed(call):
    sp.core.cache.clear_cache()
    start = time.process_time()
    value = call()
    return time.process_time() - start, value


def main():
    times = {name: timed(call) for name, call in CLOSED.items()}
    assert all(result.form == "closed" for _, result in times.values())
    seconds = {name: each for name, (each, _) in times.items()}
    slowest = max(seconds, key=seconds.get)
    print(
        f"closed: median {statistics.median(seconds.values()):.2f} s, slowest {seconds[slowest]:.2f} s ({slowest})"
    )
    for name, (ours, peer) in INTEGRALS.items():
        own, value = timed(lambda ours=ours: ours().evalf(15))
        line = f"{name}: {own:.2f} s"
        if peer:
            other, number = timed(peer)
            line += f"; {other / own:.2f} times the speed of SciPy, which is off by {abs(number - float(value)):.0e}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
