"""K-L and AUC by plain quadrature of their definitions, to about ten digits, with no rocsym code."""

from itertools import pairwise

import numpy as np
from scipy import integrate

from tests.support.densities import exp, inf, log, mp, reference
from tests.support.twins import twin


def _half_lines(cuts):
    """Maps t ↦ (x, ln dx/dt) of t > 0 that together cover the range, each running out to one cut."""
    for low, high in pairwise(cuts):
        if high == inf:
            yield lambda t, low=low: (low + mp.expm1(t), t)
        elif low == -inf:
            yield lambda t, high=high: (high - mp.expm1(t), t)
        else:
            half = (high - low) / 2
            for end, side in ((low, 1), (high, -1)):
                yield lambda t, e=end, s=side, h=half: (mp.fadd(e, s * h * exp(-t), exact=True), log(h) - t)


def _cuts(support, *others):
    return sorted({mp.mpf(point) for point in (*support, *others) if support[0] <= point <= support[-1]})


def _integral(log_size_and_sign, cuts):
    """It is infinite if the integrand has not begun to die far out on the logarithmic scale."""
    total = 0.0
    for chart in _half_lines(cuts):

        def logged(t, chart=chart):
            x, log_slope = chart(mp.mpf(t))
            size, sign = log_size_and_sign(x)
            return size + log_slope, sign

        def integrand(t, logged=logged):
            size, sign = logged(t)
            return float(sign * exp(size)) if size > -700 else 0.0

        with mp.workdps(400):
            if logged(600)[0] > -20 + logged(2)[0] and logged(600)[0] > logged(300)[0] - 0.01:
                return np.inf
        for low, high in pairwise([0, 1, 4, 16, 64, 256, 1024, 4096]):
            if low >= 4 and abs(integrand(low)) < 1e-16 and abs(integrand(2 * low)) < 1e-16:
                break
            total += integrate.quad(integrand, low, high, epsabs=1e-13, epsrel=1e-11, limit=200)[0]
    return total


def kl_by_quadrature(p, q):
    (log_p, own, own_bulk), (log_q, other, other_bulk) = reference(p), reference(q)
    if own[0] < other[0] or own[-1] > other[-1]:
        return np.inf

    def log_size_and_sign(x):
        first = log_p(x)
        ratio = first - log_q(x)
        return (first + log(abs(ratio)) if ratio else -inf), mp.sign(ratio)

    return _integral(log_size_and_sign, _cuts(own, *other, own_bulk, other_bulk))


def auc_by_quadrature(controls, cases):
    (log_cases, own, own_bulk), (_, other, other_bulk) = reference(cases), reference(controls)
    cdf = twin(controls).cdf

    def log_size_and_sign(x):
        with np.errstate(all="ignore"):
            below = np.nan_to_num(cdf(float(x)), nan=x > other_bulk)
        return log_cases(x) + log(max(below, 0)), 1

    return _integral(log_size_and_sign, _cuts(own, *other, own_bulk, other_bulk))
