"""Random pairs of every kind, with their divergences worked out from the definition in mpmath and floats."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import mpmath as mp
import numpy as np
import sympy as sp
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

import rocsym as rs

T = sp.Symbol("t")
KINDS = ("densities", "counts", "samples", "mixtures", "atoms beside densities", "any two", "markers")
_STEP, _MOST_COUNTS = 1 / 32, 400


class Model(NamedTuple):
    """A law, its masses by value, its density, and the points around which that changes."""

    law: object
    atoms: dict
    density: object = lambda x: 0
    cuts: tuple = ()


def _number(generator, low=2, high=12):
    return Fraction(generator.randint(low, high), 4)


def _density(generator):
    exact = _number(generator), _number(generator, 4)
    a, b = map(float, exact)
    law, density, cuts = generator.choice(
        [
            (rs.Normal(*exact), lambda x: mp.npdf(x, a, b), (a,)),
            (rs.Laplace(*exact), lambda x: mp.exp(-abs(x - a) / b) / (2 * b), (a,)),
            (rs.Logistic(*exact), lambda x: mp.sech((x - a) / (2 * b)) ** 2 / (4 * b), (a,)),
            (rs.Exponential(exact[0]), lambda x: a * mp.exp(-a * x) * (x > 0), (0,)),
            (rs.Uniform(0, exact[1]), lambda x: (0 < x < b) / b, (0, b)),
            (
                rs.Gamma(exact[1], rate=exact[0]),
                lambda x: a**b * x ** (b - 1) * mp.exp(-a * x) / mp.gamma(b) if x > 0 else 0,
                (0,),
            ),
        ]
    )
    return Model(law, {}, density, cuts)


def _counts(generator):
    rate, n, chance = _number(generator), generator.randint(1, 5), Fraction(generator.randint(2, 6), 8)
    a, p = mp.mpf(float(rate)), mp.mpf(float(chance))
    law, mass = generator.choice(
        [
            (rs.Poisson(rate), lambda k: a**k * mp.exp(-a) / mp.factorial(k)),
            (rs.NegativeBinomial(n, chance), lambda k: mp.binomial(k + n - 1, k) * p**n * (1 - p) ** k),
            (rs.Binomial(8 * n, chance), lambda k: mp.binomial(8 * n, k) * p**k * (1 - p) ** (8 * n - k)),
        ]
    )
    return Model(law, {k: mass(k) for k in range(_MOST_COUNTS)})


def _sample(generator, sizes=(5, 30, 3000)):
    size = generator.choice(sizes)
    values = [int(generator.expovariate(1 / (1 + size / 100))) for _ in range(size)]
    return Model(rs.Sample(values), {value: mp.mpf(times) / size for value, times in Counter(values).items()})


def _mixed(generator, first, second):
    share = Fraction(generator.randint(1, 7), 8)
    w = float(share)
    return Model(
        rs.Mixture([(share, first.law), (1 - share, second.law)]),
        {k: w * first.atoms.get(k, 0) + (1 - w) * second.atoms.get(k, 0) for k in first.atoms | second.atoms},
        lambda x: w * first.density(x) + (1 - w) * second.density(x),
        first.cuts + second.cuts,
    )


def _nodes(cuts):
    """Points and weights of the double exponential rule, on each interval between the cuts."""
    for low, high in pairwise([-math.inf, *sorted(set(cuts)), math.inf]):
        for u in np.arange(-3.5, 3.5, _STEP):
            reach = mp.exp(mp.pi / 2 * mp.sinh(u))
            weight = _STEP * mp.pi / 2 * mp.cosh(u) * reach
            if math.isinf(high - low):
                yield from [(high - reach if math.isinf(low) else low + reach, weight)] * (reach < 1e4)
            else:
                yield low + (high - low) * reach / (1 + reach), weight * (high - low) / (1 + reach) ** 2


def _log_masses(p, q):
    """A row for each atom and each node, and a column for each law."""
    with mp.workdps(30):
        rows = [(p.atoms.get(k, 0), q.atoms.get(k, 0)) for k in p.atoms | q.atoms]
        rows += (
            [(w * p.density(x), w * q.density(x)) for x, w in _nodes(p.cuts + q.cuts)]
            if p.cuts + q.cuts
            else []
        )
        return np.array([[float(mp.log(mass)) for mass in row] for row in rows if any(row)])


def random_pair(kind, generator):
    """Two laws, and the logarithms of their masses on a partition of the line or the plane."""
    if kind == "markers":
        first, second = (random_pair(generator.choice(KINDS[:2]), generator) for _ in range(2))
        rows = (first[2][:, None] + second[2][None, :]).reshape(-1, 2)
        return rs.Independent(first[0], second[0]), rs.Independent(first[1], second[1]), rows
    part = generator.choice([_density, _counts])
    make = {
        "densities": _density,
        "counts": _counts,
        "samples": _sample,
        "mixtures": lambda each: _mixed(each, part(each), part(each)),
        "atoms beside densities": lambda each: _mixed(each, _sample(each, [5]), _density(each)),
        "any two": lambda each: each.choice([_density, _counts, _sample])(each),
    }[kind]
    p, q = make(generator), make(generator)
    return p.law, q.law, _log_masses(p, q)


def _log_mellin(rows, s):
    shared = rows[np.isfinite(rows).all(axis=1)]
    return logsumexp(shared @ [s, 1 - s]) if len(shared) else -math.inf


def _jensen_shannon(rows):
    rows = rows[np.isfinite(rows).any(axis=1)]
    middle = np.logaddexp(*rows.T) - math.log(2)
    return sum(np.exp(own[own > -700]) @ (own - middle)[own > -700] for own in rows.T) / 2


def _chernoff(rows):
    if _log_mellin(rows, 0.5) == -math.inf:
        return math.inf
    inside = minimize_scalar(lambda s: _log_mellin(rows, s), bounds=(0, 1), options={"xatol": 1e-10}).fun
    return -min(inside, _log_mellin(rows, 0), _log_mellin(rows, 1))


def _renyi(rows, order):
    """It is NaN if the terms have not died away where a mass has, as when the integral diverges."""
    if order > 1 and (np.isfinite(rows[:, 0]) & np.isinf(rows[:, 1])).any():
        return math.inf
    whole, far = _log_mellin(rows, order), _log_mellin(rows[rows.min(axis=1) < -60], order)
    return whole / (order - 1) if far <= whole - 20 else math.nan


MEASURES = {
    "Hellinger": (
        rs.hellinger_distance,
        lambda rows: math.sqrt(abs(math.expm1(_log_mellin(rows, 0.5)))),
        1e-7,
    ),
    "Rényi, 1/3": (
        lambda p, q: rs.renyi_divergence(p, q, Fraction(1, 3)),
        lambda rows: _renyi(rows, 1 / 3),
        1e-7,
    ),
    "Rényi, 2": (lambda p, q: rs.renyi_divergence(p, q, 2), lambda rows: _renyi(rows, 2), 1e-5),
    "Chernoff": (rs.chernoff_information, _chernoff, 1e-7),
    "Jensen-Shannon": (
        lambda p, q: rs.f_divergence(p, q, (T * sp.log(T) - (T + 1) * sp.log((T + 1) / 2)) / 2, T),
        _jensen_shannon,
        1e-7,
    ),
    "total variation": (rs.total_variation, lambda rows: np.abs(np.exp(rows) @ [1, -1]).sum() / 2, 2e-3),
}
"""Each call, its value from the masses, and the tolerance of that value."""


def number(result):
    return float(result.evalf(9))


def broken_identities(p, q):
    """The names of those that fail."""
    variation, kl, hellinger = (
        number(measure(p, q)) for measure in (rs.total_variation, rs.kl_divergence, rs.hellinger_distance)
    )
    same = {
        "Youden's index": (variation, number(rs.youden(rs.lr_roc(p, q)))),
        "f = |t - 1|/2": (variation, number(rs.f_divergence(p, q, abs(T - 1) / 2, T).by_definition())),
        "f = t ln t": (kl, number(rs.f_divergence(p, q, T * sp.log(T) - T + 1, T))),
        "f = -ln t": (kl, number(rs.f_divergence(q, p, -sp.log(T), T))),
        "f = (√t - 1)²/2": (hellinger**2, number(rs.f_divergence(p, q, (sp.sqrt(T) - 1) ** 2 / 2, T))),
    }
    ordered = {"Pinsker": (2 * variation**2, kl), "Le Cam": (hellinger**2, variation)}
    if p.markers == 1:
        coarse = [rs.Bernoulli(law.sf(Fraction(3, 2))) for law in (p, q)]
        ordered["data processing, K-L"] = number(rs.kl_divergence(*coarse)), kl
        ordered["data processing, Hellinger"] = number(rs.hellinger_distance(*coarse)), hellinger
    return [name for name, sides in same.items() if not math.isclose(*sides, rel_tol=1e-7)] + [
        name for name, (less, more) in ordered.items() if not less <= more + 1e-7
    ]
