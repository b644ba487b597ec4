"""Random pairs of laws over many orders of magnitude: is any digit wrong, and how often is one refused?

Run `python checks/sweep.py [COUNT [FIRST]]`. Each of rocsym's values, at 20 digits, is set against
a proved enclosure of the measure's definition, built from the formulas in `textbook.py`. A twentieth
as many AUCs of ordinary laws are also set against mpmath's quadrature.
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import mpmath
import sympy as sp

import rocsym
from checks.definitions import as_formula, auc_parts, by_mpmath, kl_parts, roc_formula
from checks.textbook import FAMILIES, Exact, Floating, Named, parameters_of
from rocsym.errors import PrecisionError
from rocsym.numeric import enclose

DIGITS = 20
PLACES = {"mean", "loc", "low", "mode", "high"}
SIZES = {"sd", "scale", "nu"}


class Spread(NamedTuple):
    """Ranges of log10: of shapes, of a unit that both laws share, and of each scale in that unit."""

    shapes: tuple[float, float]
    unit: float
    scales: float


ORDINARY, WIDE, EXTREME = Spread((-0.3, 0.8), 0, 0.5), Spread((-1.3, 2), 8, 1), Spread((-3, 5), 12, 3)


class Case(NamedTuple):
    measure: str
    first: Named
    second: Named
    fpr: Fraction

    def __str__(self) -> str:
        return f"{self.measure}({self.first}, {self.second})" + (
            f"({self.fpr})" if self.measure == "roc" else ""
        )

    def result(self) -> "rocsym.Result":
        first, second = (
            getattr(rocsym, each.family)(**each.keywords()) for each in (self.first, self.second)
        )
        if self.measure == "kl":
            return rocsym.kl_divergence(first, second)
        curve = rocsym.roc(first, second)
        return rocsym.auc(curve) if self.measure == "auc" else curve(self.fpr)

    def definition(self) -> sp.Expr:
        if self.measure == "roc":
            return roc_formula(self.first, self.second, self.fpr)
        return as_formula((auc_parts if self.measure == "auc" else kl_parts)(Exact, self.first, self.second))


def _law(rng: random.Random, family: str, spread: Spread, unit: Fraction) -> Named:
    def size(low: float, high: float) -> Fraction:
        return Fraction(f"{10 ** rng.uniform(low, high):.2g}")

    values = []
    for name in parameters_of(family):
        scale = unit * size(-spread.scales, spread.scales)
        if (
            family == "InverseGaussian"
            or name in SIZES
            or (name == "b" and family in ("GB2", "SinghMaddala", "Dagum"))
        ):
            values.append(scale)
        elif name in ("mode", "high"):
            values.append(values[-1] + scale)
        elif name in PLACES:
            values.append(rng.choice((-1, 1, 1)) * scale)
        elif name == "meanlog":
            values.append(
                Fraction(f"{float(mpmath.log(scale.numerator) - mpmath.log(scale.denominator)):.2f}")
            )
        else:
            values.append(scale**2 if name == "spread" else size(*spread.shapes))
    return Named(family, tuple(values))


def draw(seed: int, spread: Spread | None = None) -> Case:
    rng = random.Random(seed)
    spread = spread or rng.choice((ORDINARY, ORDINARY, WIDE, WIDE, EXTREME))
    families = rng.choices(list(FAMILIES), k=2)
    # A family without a scale lives near 1, and so does its partner.
    has_unit = not {"ChiSquared", "BetaPrime", "NoncentralChiSquared", "Beta", "Kumaraswamy"} & set(families)
    unit = Fraction(10) ** round(rng.uniform(-spread.unit, spread.unit) * has_unit)
    first, second = (_law(rng, family, spread, unit) for family in families)
    fpr = rng.choice(
        (Fraction(1, 10), Fraction(1, 2), Fraction(99, 100), Fraction(1, 10**6), Fraction(1, 10**30))
    )
    return Case(rng.choice(("auc", "auc", "kl", "kl", "roc")), first, second, fpr)


def verdict(case: Case) -> str:
    """One of: right, refused, WRONG, infinite (and no finite enclosure exists), unchecked."""
    try:
        value = case.result().evalf(DIGITS)
    except PrecisionError:
        return "refused"
    try:
        truth = enclose(case.definition(), DIGITS + 5)
    except PrecisionError:
        return "infinite" if value == sp.oo else "unchecked"
    return "right" if _agrees(value, mpmath.mp.make_mpf(truth._mpi_[0])) else "WRONG"


def verdict_by_mpmath(case: Case) -> str:
    """The same for an AUC of ordinary laws, against a method that shares no arithmetic with rocsym."""
    value = case.result().evalf(DIGITS)
    with mpmath.workdps(4 * DIGITS):
        truth = by_mpmath(auc_parts(Floating, case.first, case.second), DIGITS + 8)
    if 0 < truth < 1e-4:
        return "too small for mpmath's absolute tolerance"
    return "right" if _agrees(value, truth) else "WRONG"


def _agrees(value: sp.Expr, truth: mpmath.mpf) -> bool:
    with mpmath.workprec(8 * DIGITS + truth._mpf_[2].bit_length()):
        got = mpmath.mpf(value._mpf_) if value.is_Float else mpmath.mpf(float(value))
        if not truth or mpmath.isinf(truth):
            return got == truth
        last_place = mpmath.mpf(10) ** (mpmath.floor(mpmath.log10(abs(truth))) + 1 - DIGITS)
        return abs(got - truth) <= 0.6 * last_place


def _tally(title: str, judge: Callable[[Case], str], cases: list[Case]) -> Counter[str]:
    tally: Counter[str] = Counter()
    slowest = 0.0
    for case in cases:
        start = time.perf_counter()
        found = judge(case)
        slowest = max(slowest, time.perf_counter() - start)
        tally[found] += 1
        if found in ("refused", "WRONG", "unchecked"):
            print(f"{found}: {case}", flush=True)
    print(f"{len(cases)} cases {title}: {dict(tally)}; the slowest, with its check, took {slowest:.1f} s")
    return tally


def main(count: int = 2000, first: int = 0) -> int:
    tally = _tally("against enclosures", verdict, [draw(seed) for seed in range(first, first + count)])
    ordinary = [draw(seed, ORDINARY)._replace(measure="auc") for seed in range(first, first + count // 80)]
    # Their tails are series, which mpmath takes minutes to sum far out.
    ordinary = [case for case in ordinary if not re.search("NoncentralChiSquared|Rice", str(case))]
    tally += _tally("against mpmath", verdict_by_mpmath, ordinary)
    return int(tally["WRONG"] > 0 or tally["refused"] > count / 100)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
