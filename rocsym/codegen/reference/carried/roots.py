"""Roots, enclosed by a change of sign that interval arithmetic confirms."""

from contextlib import suppress
from fractions import Fraction

from rocsym.codegen.reference.carried.arithmetic import Function, Real, _ends, _exp, _Unsure, iv, mp


def _root(f: Function, low: Real, high: Real, is_inside: bool = False) -> Real:
    """Where the rising f reaches 0 between low and high; or, unless it `is_inside`, the end if f keeps one sign.

    The range is stretched over the whole line of t, so that a root near an end keeps its digits. The search is
    Dekker's: secant steps inside a bracket, and bisection where they are slow.
    """
    has_low, has_high = mp.isfinite(_ends(low)[0]), mp.isfinite(_ends(high)[0])

    def place(t: Real) -> Real:
        if has_low and has_high:
            return low + (high - low) / (1 + _exp(-t))
        return low + _exp(t) if has_low else high - _exp(-t) if has_high else _exp(t) - _exp(-t)

    def height(t: Real) -> Real:
        """0 where the sign is in doubt."""
        least, most = _ends(f(place(t)))
        return least if least > 0 else most if most < 0 else 0

    t, step = mp.zero, mp.one
    before, now = t, height(t)
    was = now
    while now * was > 0:
        end = (low if now > 0 else high) + Fraction(0)
        if step == 16 and not is_inside and (has_low if now > 0 else has_high):
            with suppress(ArithmeticError, ValueError):
                if all(each * now >= 0 for each in _ends(f(end))):
                    return end
        if step > 2**24 or (step > 512 and abs(now - was) < 2**40 * mp.eps * abs(now)):
            raise ArithmeticError("no root was found")
        before, was, t, step = t, now, t - mp.sign(now) * step, 2 * step
        now = height(t)
    across, steps = before, [mp.inf, mp.inf]
    while now and abs(t - across) > (least := 16 * mp.eps * (1 + abs(t))):
        share = now * (before - t) / (now - was) / (across - t) if now != was else 1
        step = max(share * abs(across - t), least / 2)
        if not (0 <= share < 1 and step < steps[-2] / 2):
            step = abs(across - t) / 2
        steps.append(step)
        before, was, t = t, now, t + mp.sign(across - t) * step
        now = height(t)
        across = before if now * was < 0 else across
    reach = 64 * mp.eps * (1 + abs(t))
    while reach < 2**-10:
        if height(t - reach) < 0 < height(t + reach):
            return iv.mpf([_ends(place(t - reach))[0], _ends(place(t + reach))[1]])
        reach *= max(256, mp.sqrt(reach / mp.eps))
    raise _Unsure("the sign of a function is in doubt around its root")
