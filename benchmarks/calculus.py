"""Solve, differentiate and take limits: CPU seconds of each call, beside SymPy or mpmath on the same formula.

The measure is derived first, and SymPy's cache is then cleared. A peer's answer is not checked; it has ten seconds.
"""

import signal
import statistics
import time

import mpmath
import sympy as sp

import rocsym as rs

LIMIT, DIGITS = 10, 20
a, u = sp.symbols("a u", positive=True)
N = rs.Normal


def area(controls, cases, **options):
    return rs.auc(rs.roc(controls, cases), **options)


def closed_inverses():
    return [
        area(N(0, 1), N(a, 2)),
        area(rs.Exponential(a), rs.Exponential(1)),
        area(rs.Gamma(2.5, rate=a), rs.Gamma(2.5, rate=1)),
        area(rs.Gumbel(0, 1), rs.Gumbel(a, 1)),
        area(rs.Rayleigh(1), rs.Rice(a, 1)),
        rs.youden(rs.roc(N(0, 1), N(a, 1))),
        rs.gini(rs.lorenz_curve(rs.LogNormal(0, a))),
        rs.gini(rs.lorenz_curve(rs.Weibull(a, 1))),
        rs.hellinger_distance(N(0, 1), N(a, 1)),
        rs.kl_divergence(N(a, 1), N(0, 2)),
    ]


def closed_roots():
    return [
        (area(rs.Logistic(0, 1), rs.Logistic(a, 1)), 0.8),
        (area(rs.Laplace(0, 1), rs.Laplace(a, 1)), 0.8),
        (area(N(0, 1), N(a, 1), fpr=(0, 0.1)), 0.05),
        (area(rs.Beta(2, 3), rs.Beta(a, 3)), 0.8),
        (area(rs.Poisson(2), rs.Poisson(a)), 0.8),
        (rs.privacy_delta(N(0, a), N(1, a), 1), 1e-5),
        (rs.privacy_delta(N(0, 2), N(1, 2), a), 1e-5),
        (rs.roc(rs.ChiSquared(20), rs.NoncentralChiSquared(20, 20 * a))(1e-6), 0.9),
        (rs.youden(rs.roc(rs.Exponential(a), rs.Exponential(1))), 0.4),
        (rs.gini(rs.lorenz_curve(rs.Gamma(a, rate=1))), 0.4),
    ]


def integral_roots():
    return [
        (area(rs.Weibull(2, 1), rs.LogNormal(a, 1)), 0.9),
        (area(rs.Weibull(2, a), rs.LogNormal(0, 1)), 0.8),
        (area(N(0, 1), rs.Gamma(a, rate=1)), 0.9),
        (area(rs.StudentT(3), rs.Logistic(a, 1)), 0.9),
        (area(rs.Logistic(0, 1), N(a, 1)), 0.8),
        (area(rs.Gumbel(0, 1), N(a, 1)), 0.8),
        (rs.average_precision(rs.roc(N(0, 1), N(a, 1)), 0.1), 0.5),
    ]


def _give_up(*_):
    raise TimeoutError


def seconds(call, *args):
    """None if it fails, or takes too long."""
    sp.core.cache.clear_cache()
    start = time.process_time()
    signal.setitimer(signal.ITIMER_REAL, LIMIT)
    try:
        call(*args)
    except (TimeoutError, NotImplementedError, ValueError, TypeError, ArithmeticError):
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.process_time() - start


def by_mpmath(result, target):
    """A secant search from 1, on the function that rocsym writes for mpmath. It proves nothing."""
    scope = {}
    exec(result.to_code("mpmath"), scope)
    with mpmath.workdps(DIGITS):
        return mpmath.findroot(lambda value: scope["formula"](value) - target, 1.5)


def report(name, problems, ours, peer_name, peer):
    times = [(seconds(ours, *each), seconds(peer, *each)) for each in problems]
    own = [first for first, _ in times]
    assert None not in own, f"{name}: a call failed"
    ratios = [second / first for first, second in times if second]
    speed = (
        f"{statistics.geometric_mean(ratios):.2f} times the speed of {peer_name}" if ratios else "no ratio"
    )
    print(
        f"{name}: median {statistics.median(own):.3f} s, slowest {max(own):.2f} s; "
        f"{speed}, which answers {len(ratios)} of {len(times)}"
    )


def main():
    signal.signal(signal.SIGALRM, _give_up)
    inverses = [(each,) for each in closed_inverses()]
    formulas = inverses + [(each,) for each, _ in closed_roots()]
    inverses[0][0].solve(a, 0.75).evalf()  # loads what is loaded late
    report(
        "closed solve", inverses, lambda r: r.solve(a, u), "sympy.solve", lambda r: sp.solve(r.expr - u, a)
    )
    report("diff", formulas, lambda r: r.diff(a), "diff and simplify", lambda r: sp.simplify(r.expr.diff(a)))
    report(
        "limit", formulas, lambda r: r.limit(a, sp.oo), "sympy.limit", lambda r: sp.limit(r.expr, a, sp.oo)
    )
    for name, problems in (("a closed form", closed_roots()), ("an integral", integral_roots())):
        report(
            f"root of {name}, {DIGITS} digits",
            problems,
            lambda result, target: result.solve(a, target).evalf(DIGITS),
            "mpmath.findroot",
            by_mpmath,
        )


if __name__ == "__main__":
    main()
