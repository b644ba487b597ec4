"""One formula at many points: CPU time of `float(result.subs(...))`, beside mpmath or SymPy on the same formula.

The result is derived first. The two take turns at each point, so both meet the same load, and they must agree.

Usage: sweeps.py [POINTS]
"""

import dataclasses
import math
import statistics
import sys
import time

import mpmath as mp
import sympy as sp

import rocsym as rs

a, b = sp.symbols("a b", positive=True)
N, LINE, HALF_LINE = rs.Normal, [-mp.inf, mp.inf], [0, mp.inf]


def area(controls, cases, **options):
    return rs.auc(rs.roc(controls, cases), **options)


def logistic(x):
    return 1 / (1 + mp.exp(-x))


def by_quad(integrand, ends):
    return lambda a, b: mp.quad(lambda x: integrand(x, a, b), ends)


def integrals():
    yield (
        "AUC, Fréchet and lognormal",
        area(rs.Frechet(a, 1), rs.LogNormal(b, 1)),
        by_quad(lambda x, a, b: a * x ** (-a - 1) * mp.exp(-(x**-a)) * mp.ncdf(b - mp.log(x)), HALF_LINE),
    )
    yield (
        "AUC, Weibull and lognormal",
        area(rs.Weibull(a, 1), rs.LogNormal(b, 1)),
        by_quad(lambda x, a, b: a * x ** (a - 1) * mp.exp(-(x**a)) * mp.ncdf(b - mp.log(x)), HALF_LINE),
    )
    yield (
        "AUC, normal and logistic",
        area(N(0, 1), rs.Logistic(b, a)),
        by_quad(lambda x, a, b: mp.npdf(x) * logistic((b - x) / a), LINE),
    )
    yield (
        "AUC, Cauchy and normal",
        area(rs.Cauchy(0, 1), N(b, a)),
        by_quad(lambda x, a, b: mp.ncdf((b - x) / a) / (mp.pi * (1 + x * x)), LINE),
    )
    yield (
        "K-L, normal from logistic",
        rs.kl_divergence(N(b, a), rs.Logistic(0, 1)),
        by_quad(lambda x, a, b: (p := mp.npdf(x, b, a)) * mp.log(p / (logistic(x) * logistic(-x))), LINE),
    )
    yield (
        "K-L, Weibull from Lomax",
        rs.kl_divergence(rs.Weibull(a, b), rs.Lomax(2, 1)),
        by_quad(
            lambda x, a, b: (
                (p := a / b * (x / b) ** (a - 1) * mp.exp(-((x / b) ** a))) * mp.log(p * (1 + x) ** 3 / 2)
            ),
            HALF_LINE,
        ),
    )
    yield (
        "partial AUC, logistic and normal",
        area(rs.Logistic(0, 1), N(b, a), fpr=(0, 0.2)),
        by_quad(lambda x, a, b: logistic(x) * logistic(-x) * mp.ncdf((b - x) / a), [mp.log(4), mp.inf]),
    )


def sums_and_roots():
    def poisson(k, mean):
        return mp.exp(-mean) * mean**k / mp.factorial(k)

    def mixed_curve(a, b):
        cut = mp.findroot(lambda t: (mp.ncdf(-t) + mp.ncdf((b - t) / a)) / 2 - 0.2, 1)
        return mp.ncdf(2 - cut)

    yield (
        "entropy, Poisson (nsum)",
        rs.entropy(rs.Poisson(a + b)),
        lambda a, b: mp.nsum(lambda k: -(p := poisson(k, a + b)) * mp.log(p), HALF_LINE),
    )
    yield (
        "K-L, Poisson from Pascal (nsum)",
        rs.kl_divergence(rs.Poisson(a), rs.NegativeBinomial(b, 0.5)),
        lambda a, b: mp.nsum(
            lambda k: (p := poisson(k, a)) * mp.log(p * 2 ** (k + b) / mp.binomial(k + b - 1, k)), HALF_LINE
        ),
    )
    mixture = rs.Mixture([(1, N(0, 1)), (1, N(b, a))])
    yield "ROC, normal mixture (findroot)", rs.roc(mixture, N(2, 1))(0.2), mixed_curve


def closed_forms():
    for name, result in {
        "AUC, binormal": area(N(0, 1), N(b, a)),
        "AUC, exponential": area(rs.Exponential(a), rs.Exponential(b)),
        "AUC, Laplace (cases)": area(rs.Laplace(0, 1), rs.Laplace(b, a)),
        "AUC, uniform (cases)": area(rs.Uniform(0, a), rs.Uniform(b, b + 1)),
        "K-L, gamma": rs.kl_divergence(rs.Gamma(a, rate=b), rs.Gamma(3, rate=1)),
        "Hellinger, normal": rs.hellinger_distance(N(0, 1), N(b, a)),
    }.items():
        plain = result.expr.rewrite(sp.erf)
        yield name, result, lambda x, y, plain=plain: plain.subs({a: x, b: y})


def curves():
    for name, curve in {
        "ROC, binormal": rs.roc(N(0, 1), N(1, 2)),
        "ROC, Laplace (cases)": rs.roc(rs.Laplace(0, 1), rs.Laplace(1, 2)),
        "likelihood-ratio ROC (root)": rs.lr_roc(N(0, 1), N(1, 2)),
    }.items():
        yield name, curve, lambda _, y, curve=curve: dataclasses.replace(curve)(y / 2)


def compare(name, result, peer, count):
    ours = theirs = 0
    for index in range(count):
        x, y = 1.5 + 1.5 * (index + 0.37) / count, 0.3 + (index + 1) * 0.618034 % 1
        start = time.process_time()
        found = float(result(y / 2) if isinstance(result, rs.Curve) else result.subs({a: x, b: y}))
        middle = time.process_time()
        wanted = float(peer(x, y))
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
        assert math.isclose(found, wanted, rel_tol=1e-6), (name, x, y, found, wanted)
    print(f"  {name:34} {1000 * ours / count:6.2f} ms, {theirs / ours:5.1f} times the peer's speed")
    return theirs / ours


def main(count=200):
    for title, rows in (
        ("Integrals, beside mpmath.quad", integrals),
        ("Sums and roots, beside mpmath", sums_and_roots),
        ("Closed forms, beside SymPy's subs", closed_forms),
        ("Calls of one curve, beside first calls, which derive", curves),
    ):
        print(title)
        print(f"  geometric mean: {statistics.geometric_mean([compare(*row, count) for row in rows()]):.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
