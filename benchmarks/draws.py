"""The time of a million draws, beside NumPy's generator, or SciPy's for a family that NumPy lacks."""

import time
import timeit

import numpy as np
import sympy as sp
from scipy import stats

import rocsym as rs

SIZE = 10**6
x = sp.Symbol("x")
rng = np.random.default_rng(0)


def by_numpy(name, *values):
    return "NumPy", lambda: getattr(rng, name)(*values, SIZE)


def by_scipy(frozen):
    return "SciPy", lambda: frozen.rvs(SIZE, random_state=rng)


MIXTURE = stats.Mixture([stats.Normal(), stats.Normal(mu=4)], weights=[0.5, 0.5])
LAWS = [
    (rs.Normal(1, 2), by_numpy("normal", 1, 2)),
    (rs.Uniform(1, 2), by_numpy("uniform", 1, 2)),
    (rs.Exponential(2), by_numpy("exponential", 0.5)),
    (rs.Gamma(2.5, scale=2), by_numpy("gamma", 2.5, 2)),
    (rs.Gamma(0.05, scale=2), by_numpy("gamma", 0.05, 2)),
    (rs.Weibull(1.5, 1), by_numpy("weibull", 1.5)),
    (rs.Rayleigh(2), by_numpy("rayleigh", 2)),
    (rs.Lomax(3, 1), by_numpy("pareto", 3)),
    (rs.Beta(2, 3), by_numpy("beta", 2, 3)),
    (rs.StudentT(4), by_numpy("standard_t", 4)),
    (rs.Poisson(3), by_numpy("poisson", 3)),
    (rs.Binomial(100, 0.3), by_numpy("binomial", 100, 0.3)),
    (rs.Geometric(0.4), by_numpy("geometric", 0.4)),
    (rs.Sample(np.arange(1000)), by_numpy("choice", np.arange(1000))),
    (
        rs.MultivariateNormal([0, 1], [[2, 1], [1, 2]]),
        by_numpy("multivariate_normal", [0, 1], [[2, 1], [1, 2]]),
    ),
    (rs.HalfNormal(2), by_scipy(stats.halfnorm(scale=2))),
    (rs.Frechet(3, 1), by_scipy(stats.invweibull(3))),
    (rs.LogLogistic(3, 1), by_scipy(stats.fisk(3))),
    (rs.SinghMaddala(3, 1, 2), by_scipy(stats.burr12(3, 2))),
    (rs.Dagum(3, 1, 0.7), by_scipy(stats.burr(3, 0.7))),
    (rs.Rice(2, 1), by_scipy(stats.rice(2))),
    (rs.from_scipy(stats.skewnorm(3)), by_scipy(stats.skewnorm(3))),
    (rs.from_pdf(x * sp.exp(-x), x, (0, sp.oo)), by_numpy("gamma", 2, 1)),
    (rs.truncated(rs.Normal(0, 1), -1, 2), by_scipy(stats.truncnorm(-1, 2))),
    (rs.truncated(rs.Normal(0, 1), 5, sp.oo), by_scipy(stats.truncnorm(5, np.inf))),
    (rs.sum_of(rs.Normal(0, 1), rs.Exponential(0.5)), by_scipy(stats.exponnorm(2))),
    (rs.compound(rs.Poisson(x), x, rs.Gamma(3, rate=1)), by_numpy("negative_binomial", 3, 0.5)),
    (
        rs.Mixture([(1, rs.Normal(mean, 1)) for mean in (0, 4)]),
        ("SciPy", lambda: MIXTURE.sample(SIZE, rng=rng)),
    ),
]


def seconds(call, repeat=5):
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeat))


if __name__ == "__main__":
    print("| Law | First draw, ms | A million, ms | Over the peer's time |\n|---|---|---|---|")
    for law, (name, peer) in LAWS:
        first, own = seconds(lambda law=law: law.sample(1), 1), seconds(lambda law=law: law.sample(SIZE, rng))
        print(f"| {law} | {1000 * first:.1f} | {1000 * own:.0f} | {own / seconds(peer):.2f} ({name}) |")
