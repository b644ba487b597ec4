"""Seeded nested constructions, each beside a simulation that does the same to draws from SciPy's laws.

A value must lie within five standard errors of its estimate. That finds a wrong law, not a wrong last digit.
Parameters and cuts are dyadic fractions, so that draws which should tie do.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import sympy as sp
from scipy import stats

import rocsym as rs

DRAWS = 200_000
HALF = sp.S.Half
a, t, x = sp.symbols("a t x")
A = 1.5
"""The value that the symbol gets once the measure is derived."""


class Twin(NamedTuple):
    text: str
    make: Callable[[], rs.Law]
    draw: Callable[[np.random.Generator], np.ndarray]


def _twin(text, make, frozen):
    return Twin(text, make, lambda rng: frozen.rvs(size=DRAWS, random_state=rng).astype(float))


def _family(generator, symbolic):
    c = a if symbolic else sp.Rational(A)
    name, arguments, frozen = generator.choice(
        [
            ("Normal", (c, 1), stats.norm(A)),
            ("Normal", (0, c), stats.norm(0, A)),
            ("Exponential", (c,), stats.expon(0, 1 / A)),
            ("Exponential", (1,), stats.expon()),
            ("ChiSquared", (3,), stats.chi2(3)),
            ("Uniform", (0, c), stats.uniform(0, A)),
            ("Uniform", (-1, 2), stats.uniform(-1, 3)),
            ("Laplace", (1, 1), stats.laplace(1)),
            ("Logistic", (c, 1), stats.logistic(A)),
            ("Beta", (2, 3), stats.beta(2, 3)),
            ("LogNormal", (0, HALF), stats.lognorm(0.5)),
            ("Poisson", (c,), stats.poisson(A)),
            ("Binomial", (4, HALF / 2), stats.binom(4, 0.25)),
            ("NegativeBinomial", (2, HALF), stats.nbinom(2, 0.5)),
            ("Sample", ([0, 1, 1, 2.5],), stats.rv_discrete(values=([0, 1, 2], [0.25, 0.5, 0.25]))),
        ]
    )
    twin = _twin(f"{name}{arguments}".replace(",)", ")"), lambda: getattr(rs, name)(*arguments), frozen)
    if name == "Sample":
        return twin._replace(draw=lambda rng: rng.choice([0, 1, 1, 2.5], DRAWS))
    return twin


def _affine(inner, other, generator):
    scale, shift = generator.choice([2, -1, 0.5, 1]), generator.choice([0, 1, -0.5])
    return Twin(
        f"({scale}*{inner.text} + {shift})",
        lambda: scale * inner.make() + shift,
        lambda rng: scale * inner.draw(rng) + shift,
    )


def _readings(inner, other, generator):
    name, combine = generator.choice(
        [("sum_of", np.sum), ("sum_of", np.sum), ("max_of", np.max), ("min_of", np.min)]
    )
    twins, copies = generator.choice([([inner, other], 1), ([inner, other], 1), ([inner], 2), ([inner], 3)])
    return Twin(
        f"{name}({', '.join(each.text for each in twins)}, copies={copies})",
        lambda: getattr(rs, name)(*(each.make() for each in twins), copies=copies),
        lambda rng: combine([each.draw(rng) for each in twins * copies], axis=0),
    )


class Rare(Exception):
    """Too few draws fall in the range to simulate it."""


def _cut(inner, other, generator):
    low, high = generator.choice([(0, np.inf), (1, np.inf), (-np.inf, 1), (0.5, 2), (0, 3), (-np.inf, 2.5)])
    name = generator.choice(["truncated", "censored"])

    def draw(rng):
        if name == "censored":
            return np.clip(inner.draw(rng), low, high)
        kept = np.empty(0)
        while len(kept) < DRAWS:
            more = (drawn := inner.draw(rng))[(low <= drawn) & (drawn <= high)]
            if len(more) < DRAWS / 8:
                raise Rare
            kept = np.concatenate([kept, more])
        return kept[:DRAWS]

    return Twin(
        f"{name}({inner.text}, {low}, {high})", lambda: getattr(rs, name)(inner.make(), low, high), draw
    )


def _binned(inner, other, generator):
    cuts = generator.choice([[0, 1, 2], [0.5], [-1, 0.25, 1, 3]])
    return Twin(
        f"binned({inner.text}, {cuts})",
        lambda: rs.binned(inner.make(), cuts),
        lambda rng: np.searchsorted(cuts, inner.draw(rng), "left").astype(float),
    )


def _mixture(inner, other, generator):
    return Twin(
        f"Mixture([(1, {inner.text}), (2, {other.text})])",
        lambda: rs.Mixture([(1, inner.make()), (2, other.make())]),
        lambda rng: np.where(rng.random(DRAWS) < 1 / 3, inner.draw(rng), other.draw(rng)),
    )


def _transform(inner, other, generator):
    formula, function = generator.choice(
        [(sp.Min(x, 1), lambda v: np.minimum(v, 1)), (abs(x - 1), lambda v: abs(v - 1)), (x**2, np.square)]
    )
    return Twin(
        f"transform({inner.text}, {formula}, x)",
        lambda: rs.transform(inner.make(), formula, x),
        lambda rng: function(inner.draw(rng)),
    )


def _compound(inner, other, generator):
    name, arguments, given = generator.choice(
        [
            ("Normal", (t, 1), lambda rng, v: rng.normal(v)),
            ("Uniform", (t, t + 1), lambda rng, v: v + rng.random(DRAWS)),
            ("Poisson", (t**2,), lambda rng, v: rng.poisson(v**2)),
            ("Exponential", (1 + t**2,), lambda rng, v: rng.exponential(1 / (1 + v**2))),
            ("Binomial", (2, 1 / (1 + sp.exp(-t))), lambda rng, v: rng.binomial(2, 1 / (1 + np.exp(-v)))),
        ]
    )
    return Twin(
        f"compound({name}{arguments}, t, {inner.text})".replace(",)", ")"),
        lambda: rs.compound(getattr(rs, name)(*arguments), t, inner.make()),
        lambda rng: given(rng, inner.draw(rng)).astype(float),
    )


def _nested(generator, depth, symbolic):
    if not depth:
        return _family(generator, symbolic)
    inner, other = _nested(generator, depth - 1, symbolic), _family(generator, False)
    step = generator.choice(
        [_affine, _readings, _readings, _cut, _cut, _binned, _mixture, _transform, _compound]
    )
    return step(inner, other, generator)


def _questions(generator, cases, controls):
    """Each is a name, what asks it of two laws, and a statistic of two draws whose mean it is."""
    point = generator.choice([0, 0.5, 1, 1.25, 2])
    yield f"cdf({point})", lambda p, c: c.cdf(point), cases <= point
    yield "auc", lambda p, c: rs.auc(rs.roc(p, c)), (cases > controls) + (cases == controls) / 2
    yield generator.choice(
        [
            ("mean", lambda p, c: rs.mean(c), cases),
            (
                "auc as controls",
                lambda p, c: rs.auc(rs.roc(c, p)),
                (cases < controls) + (cases == controls) / 2,
            ),
            ("sensitivity", lambda p, c: rs.sensitivity(rs.roc(p, c), p), cases > controls),
        ]
    )


def run(seed):
    """The construction of this seed: its text, and the verdict on each of three measures."""
    generator, rng = random.Random(seed), np.random.default_rng(seed)
    cases = _nested(generator, generator.choice([1, 2, 2, 3]), symbolic=generator.random() < 0.25)
    controls = _nested(generator, generator.choice([0, 0, 1]), symbolic=False)
    text, verdicts = f"{cases.text} against {controls.text}", []
    try:
        draws = cases.draw(rng), controls.draw(rng)
    except Rare:
        return text, [("all", "unchecked")]
    for name, ask, statistic in _questions(generator, *draws):
        try:
            result = ask(controls.make(), cases.make())
            found = float(result.subs(dict.fromkeys(result.symbols, A)).evalf(6))
        except rs.RocsymError as error:
            verdicts.append((f"{name} ({str(error)[:120]})", "refused"))
            continue
        expected, error = np.mean(statistic), np.std(statistic) / DRAWS**0.5
        is_right = abs(found - expected) <= 5 * error + 5 / DRAWS + 1e-5 * abs(expected)
        verdicts.append((name, "right" if is_right else f"{found}, not {expected:.5f} ± {error:.5f}"))
    return text, verdicts
