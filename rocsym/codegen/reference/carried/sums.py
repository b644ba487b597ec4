"""Finite and infinite sums."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from rocsym.codegen.reference.carried.arithmetic import (
    Function,
    Real,
    _ends,
    _rounded,
    _sqrt,
    _Unsure,
    iv,
    mp,
)
from rocsym.codegen.reference.carried.integrals import _integral


def _finite_sum(term: Function, low: Real, high: Real) -> Real:
    if low % 1 or high % 1:
        raise ValueError("the limits of a sum must be whole numbers")
    if high - low > 10**6:
        raise ArithmeticError("a sum has more than a million terms")
    if high < low - 1:
        return -_finite_sum(term, high + 1, low - 1)
    return sum((term(Fraction(low + k)) for k in range(int(high - low) + 1)), Fraction(0))


def _sum(
    term: Function,
    low: Real,
    high: Real,
    centre: Real,
    below: Function,
    above: Function,
    rest_from: Function | None = None,
) -> Real:
    """From the largest terms outwards, until they are negligible, and so is a bound on the rest."""
    if high < low:
        return _finite_sum(term, low, high)
    start, total = Fraction(min(max(int(_ends(centre)[0]), low), high)), iv.mpf(0)
    for k, side, end, bound in ((start, 1, high, above), (start - 1, -1, low, below)):
        while low <= k <= high:
            total += (value := term(k))
            if k % 8 == 0 and k != end:
                with suppress(ZeroDivisionError, _Unsure):
                    if (rest := _ends(bound(k) + abs(value))[1]) <= mp.eps * _ends(abs(total))[1]:
                        total += iv.mpf([-rest, rest])
                        break
            if rest_from and k - start == 30 * mp.prec:
                total += rest_from(k + 1)
                break
            if abs(k - start) > 10**5:
                raise ArithmeticError("a sum needs more than 100,000 terms")
            k += side
    return total


def _series(term: Function, low: Real, marks: Sequence[Real], rest_from: Function | None = None) -> Real:
    """A series with no bound on its rest. It is followed past the marks, and until its terms die away."""
    past = 2 * max([16, *(_ends(abs(mark))[1] for mark in marks)])
    total, last, small = iv.mpf(0), mp.inf, 0
    for n in range(10**5):
        total += (value := term(k := Fraction(low + n)))
        size = _ends(abs(value))[1]
        rest = size / (1 - size / last) if size < last else mp.inf if size else 0
        small, last = small + 1 if rest <= mp.eps * _ends(abs(total))[1] else 0, size or last
        if int(k) > past and small > 16:
            return _rounded(total)
        if rest_from and int(k) > past and n > 30 * mp.prec:
            return total + rest_from(k + 1)
    raise ArithmeticError("a sum needs more than 100,000 terms")


def _smooth_rest(term: Function, start: Real, marks: Sequence[Real]) -> Real:
    """The sum of slowly falling terms from `start` on, by Gregory's formula: an integral, and differences."""
    row, weights = [iv.convert(term(start + k)) for k in range(mp.prec // 3)], [Fraction(1)]
    peaks = [lambda: (start, start), *(lambda mark=mark: (mark, _sqrt(mark)) for mark in marks)]
    total = _integral(term, start, mp.inf, peaks=peaks)
    while row:
        weights.append(
            Fraction(0) - sum(each * Fraction((-1) ** n, n + 1) for n, each in enumerate(weights[::-1], 1))
        )
        total += weights[-1] * row[0]
        if (rest := _ends(abs(row[0]))[1]) < 2**16 * mp.eps * _ends(abs(total))[1] or 0 in row[0]:
            return total + iv.mpf([-rest, rest])
        row = [row[n + 1] - row[n] for n in range(len(row) - 1)]
    raise ArithmeticError("a series does not settle")
