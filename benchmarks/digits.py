"""How fast digits come: alone, beside mpmath's quadrature, and as more are asked for."""

import resource
import statistics
import sys
import time
from collections.abc import Callable
from fractions import Fraction as F
from functools import partial
from typing import Any

import mpmath as mp
import sympy as sp

import rocsym as rs
from checks.sweep import ORDINARY, draw

Quadrature = tuple[Callable[[Any], Any], list[Any]]
ORDINARY_CASES = 150


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    value = call()
    return time.process_time() - start, value


def auc(controls: Any, cases: Any) -> rs.Result:
    return rs.auc(rs.roc(controls, cases))


def integrals() -> dict[str, tuple[rs.Result, Quadrature]]:
    """Each result, and for mpmath its integrand in a good variable, with cuts that end where it has died."""
    exp, log, half, inf = mp.exp, mp.log, mp.mpf(1) / 2, mp.inf
    depth = mp.mp.prec * mp.ln2 + 10
    bell, fold = mp.sqrt(2 * depth), log(depth + 20)
    height = 1 / mp.sqrt(2 * mp.pi)
    log_height, gamma_height, shape = log(height), 1 / mp.gamma(5 * half), mp.mpf(5) / 2
    student_height = log(mp.gamma(3) / mp.gamma(shape) / mp.sqrt(5 * mp.pi))
    normal, around = rs.Normal(0, 1), [-bell, -4, 0, 4, bell]

    def phi(x: Any) -> Any:
        return height * exp(-x * x / 2)

    def against_normal(log_density: Callable[[Any], Any]) -> Quadrature:
        return lambda x: phi(x) * (log_height - x * x / 2 - log_density(x)), around

    def student_shift(x: Any) -> Any:
        own = log(1 + x * x / 5)
        return 3 * exp(student_height - 3 * own) * (log(1 + (x - 1) ** 2 / 5) - own)

    return {
        "AUC normal, logistic": (
            auc(normal, rs.Logistic(1, 1)),
            (lambda x: phi(x) / (1 + exp(x - 1)), around),
        ),
        "AUC normal, Cauchy": (
            auc(normal, rs.Cauchy(1, 1)),
            (lambda x: phi(x) * (half + mp.atan(1 - x) / mp.pi), around),
        ),
        "AUC normal, Gumbel": (
            auc(normal, rs.Gumbel(1, 1)),
            (lambda x: -phi(x) * mp.expm1(-exp(1 - x)), around),
        ),
        "AUC normal, gamma": (
            auc(rs.Normal(1, 1), rs.Gamma(F(5, 2), rate=1)),
            (lambda u: 2 * gamma_height * u**4 * exp(-u * u) * mp.ncdf(u * u - 1), [0, 2, 4, bell]),
        ),
        "AUC lognormal, gamma": (
            auc(rs.LogNormal(0, F(1, 2)), rs.Gamma(F(5, 2), rate=1)),
            (lambda t: gamma_height * exp(shape * t - exp(t)) * mp.ncdf(2 * t), [-bell / 2, -2, 0, 2, fold]),
        ),
        "AUC Weibull, Weibull": (
            auc(rs.Weibull(F(3, 2), 1), rs.Weibull(F(5, 2), 2)),
            (lambda u: 3 * u * u * exp(-(u**3) - (u * u / 2) ** shape), [0, 1, 2, (6 * depth) ** 0.2]),
        ),
        "AUC normal, Student": (
            auc(normal, rs.StudentT(F(7, 2), 1, 1)),
            (lambda x: phi(x) * _student_cdf(7 * half, 1 - x), [-bell, -4, 1, 4, bell]),
        ),
        "AUC logistic, Gumbel": (
            auc(rs.Logistic(0, 1), rs.Gumbel(1, 2)),
            (lambda u: exp(-u) / (1 + u * u / mp.e), [0, 1, 10, depth]),
        ),
        "K-L normal, logistic": (
            rs.kl_divergence(normal, rs.Logistic(0, 1)),
            against_normal(lambda x: -x - 2 * log(1 + exp(-x))),
        ),
        "K-L normal, Cauchy": (
            rs.kl_divergence(normal, rs.Cauchy(1, 1)),
            against_normal(lambda x: -log(mp.pi * (1 + (x - 1) ** 2))),
        ),
        "K-L Student, Student": (
            rs.kl_divergence(rs.StudentT(5, 0, 1), rs.StudentT(5, 1, 1)),
            (student_shift, [-inf, 0, 1, inf]),
        ),
        "K-L Rayleigh, Rice": (
            rs.kl_divergence(rs.Rayleigh(1), rs.Rice(2, 1)),
            (lambda x: x * exp(-x * x / 2) * (2 - log(mp.besseli(0, 2 * x))), [0, 2, 5, bell]),
        ),
    }


def _student_cdf(df: Any, t: Any) -> Any:
    tail = mp.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True) / 2
    return tail if t < 0 else 1 - tail


def beside_mpmath(digits: int) -> None:
    ratios = []
    with mp.workdps(digits + 5):
        cases = {name: case for name, case in integrals().items() if case[0].form == "integral"}
        mp.quad(lambda x: 1 / (1 + 100 * x * x), [-1, 1])  # both sides keep their nodes from call to call
        for result, _ in cases.values():
            result.evalf(digits + 1)
        for name, (result, (integrand, cuts)) in cases.items():
            ours, value = timed(partial(result.evalf, digits))
            theirs, peer = timed(partial(mp.quad, integrand, cuts))
            if abs(mp.mpf(value._mpf_) / peer - 1) > mp.mpf(10) ** (1 - digits):
                sys.exit(f"{name}: rocsym has {value}, and mpmath {peer}")
            ratios.append(theirs / ours)
            print(f"  {name:22} rocsym {ours:6.3f} s, mpmath {theirs:6.3f} s, ratio {ratios[-1]:5.1f}")
    mean = statistics.geometric_mean(ratios)
    print(f"{digits} digits: {mean:.1f} times the speed of mpmath.quad (geometric mean of {len(ratios)})")


def growth() -> None:
    results = [result for result, _ in integrals().values() if result.form == "integral"]
    for digits in (30, 100, 300):
        seconds = [timed(partial(result.evalf, digits))[0] for result in results]
        print(
            f"{digits} digits of those: median {statistics.median(seconds):.3f} s, slowest {max(seconds):.2f} s"
        )


def closed_forms() -> None:
    gammas = rs.roc(rs.Gamma(F(5, 2), rate=2), rs.Gamma(F(10, 3), rate=1))
    results = [
        rs.roc(rs.Normal(0, 1), rs.Normal(1, 2))(F(1, 10)),
        auc(rs.Normal(0, 1), rs.Normal(1, 2)),
        gammas(F(1, 10)),
        rs.auc(gammas),
        rs.dinegentropy(gammas),
        rs.roc(rs.Beta(F(3, 2), F(7, 3)), rs.Beta(F(7, 2), F(4, 3)))(F(1, 10)),
        rs.kl_divergence(rs.Beta(F(3, 2), F(7, 3)), rs.Beta(F(7, 2), F(4, 3))),
    ]
    slowest = max(timed(partial(result.evalf, 1000))[0] for result in results)
    print(f"1,000 digits of {len(results)} closed forms: slowest {slowest:.2f} s")


def ordinary_pairs() -> None:
    seconds, finite, enclosed = [], 0, 0
    for seed in range(ORDINARY_CASES):
        derivation, result = timed(draw(seed, ORDINARY).result)
        evaluation, value = timed(partial(result.evalf, 30))
        seconds.append(derivation + evaluation)
        if value != sp.oo:
            finite += 1
            try:
                result.enclose(25)
            except rs.PrecisionError:
                continue
            enclosed += 1
    median = statistics.median(seconds)
    print(
        f"30 digits for {len(seconds)} pairs, derived too: median {median:.2f} s, slowest {max(seconds):.2f} s"
    )
    print(f"enclose(25) succeeds for {enclosed} of their {finite} finite values")


def main() -> None:
    ordinary_pairs()
    closed_forms()
    beside_mpmath(50)
    beside_mpmath(200)
    growth()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"peak memory of this whole run: {peak:.0f} MB")


if __name__ == "__main__":
    main()
