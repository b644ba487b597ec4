"""Quadrature with a relative tolerance, whose error estimate widens the interval that it gives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import count

from rocsym.codegen.reference.carried.arithmetic import Function, Real, _ends, _exact, _sign, _Unsure, iv, mp
from rocsym.codegen.reference.carried.roots import _root


def _node(low: Real, high: Real, scale: Real, u: Real) -> tuple[Real, Real]:
    """A point and its weight in the double exponential rule (Takahasi and Mori, 1974)."""
    with mp.extraprec(30):
        if mp.isinf(_ends(low)[0]) or mp.isinf(_ends(high)[0]):
            end, side = (high, -1) if mp.isinf(_ends(low)[0]) else (low, 1)
            gap = scale * mp.exp(mp.sinh(u))
            weight, width = gap * mp.cosh(u), side
        else:
            end, width = (low, high - low) if u < 0 else (high, low - high)
            gap = 1 / (1 + mp.exp(3 * mp.sinh(abs(u))))
            weight = 3 * gap * (1 - gap) * mp.cosh(u)
    # As a fraction, a point keeps its distance from the end, where the integrand may be singular.
    is_close = isinstance(end, (int, Fraction)) and end != 0 and -(2**18) < mp.mag(gap) < -8
    return end + width * (_exact(gap) if is_close else iv.mpf(gap)), abs(width) * iv.mpf(weight)


def _trapezoids(f: Function, low: Real, high: Real, scale: Real) -> Iterator[tuple[Real, Real, Real]]:
    """With ever shorter steps: the integral, that of |f|, and the change that rounding does not explain."""

    @cache
    def term(u: Real) -> tuple[Real, Real]:
        x, weight = _node(low, high, scale, u)
        with suppress(_Unsure):
            value = weight * f(x)
            return value, max(map(abs, _ends(value)))
        return iv.mpf([-mp.inf, mp.inf]), mp.inf

    before = iv.mpf(0)
    for level in count(1):
        step = mp.ldexp(1, -level)
        total, size = term(mp.zero)
        for side in (-1, 1):
            last, rest = mp.inf, mp.inf
            for k in range(1, 20 << level):
                value, height = term(side * k * step)
                if mp.isinf(height) or (
                    k * step > 3 and mp.mpf(value.delta) > max(height / 2, last, mp.eps * size)
                ):
                    break  # the digits are lost from here on
                rest = height / (1 - height / last) if height < last else mp.inf
                rest = height if 0 in value and height <= mp.eps**2 * size else rest
                total, size, last = total + value, size + height, height
                if k * step >= 3 and rest <= mp.eps * size:
                    break
            total += iv.mpf([-rest, rest])
        total *= step
        change = max(map(abs, _ends(total.mid - before.mid)))
        if mp.isinf(mp.mpf(total.delta)):
            if level > 3:
                raise _Unsure("an integrand has no value, or does not die away at an end")
            yield total, mp.zero, mp.inf
        elif level > 2:
            is_noise = change < 4 * mp.mpf(total.delta)
            yield total + iv.mpf([-change, change]), size * step, mp.zero if is_noise else change
        else:
            yield total, mp.zero, mp.inf
        before = total if mp.isfinite(mp.mpf(total.delta)) else iv.mpf(0)


def _middle(lower: Real, upper: Real) -> tuple[Real, Real]:
    """The centre and the width of a peak with these quartiles."""
    return iv.convert(lower + upper) / 2, iv.convert(upper - lower) / 2


def _pieces(
    low: Real, high: Real, cuts: Sequence[Function], peaks: Sequence[Function]
) -> list[tuple[Real, Real, Real]]:
    """The range, cut at each kink, and at each peak (a centre and a width) that is not yet next to a cut."""
    points, found = [low, high], []
    for each in [*cuts, *peaks]:
        with suppress(ArithmeticError, ValueError):  # it need not exist at all values of the parameters
            centre, width = each() if each in peaks else (each(), 0)
            if mp.isfinite(width := abs(_ends(width)[0])):
                found.append((width, _exact(_ends(centre)[0]) if width else centre))
    for width, centre in sorted(found, key=lambda peak: peak[0]):
        is_inside = _ends(centre - iv.convert(low))[0] > 0 < _ends(iv.convert(high) - centre)[0]
        if is_inside and all(_ends(abs(iv.convert(centre) - x))[0] > 2 * width for x in points):
            points.append(centre)
    if all(mp.isinf(_ends(x)[0]) for x in points):
        points.append(Fraction(0))
    points.sort(key=_ends)
    scale = max([width for width, _ in found if width], default=mp.one)
    return [(points[n], points[n + 1], scale) for n in range(len(points) - 1)]


def _crossings(gap: Function, low: Real, high: Real, peaks: Sequence[Function]) -> list[Function]:
    """Where a function is seen to change its sign. A kink that is missed keeps the quadrature from settling."""
    signs = []
    for piece in _pieces(low, high, [], peaks):
        for x in [_node(*piece, mp.mpf(k) / 16)[0] for k in range(-56, 57)]:
            with suppress(_Unsure):
                signs.append((x, _sign(gap(x))))
    signs = sorted([each for each in signs if each[1]], key=lambda each: _ends(each[0]))
    changes = [(signs[n][0], *signs[n + 1]) for n in range(len(signs) - 1) if signs[n][1] != signs[n + 1][1]]
    return [lambda a=a, b=b, side=side: _root(lambda x: side * gap(x), a, b) for a, b, side in changes]


def _integral(
    f: Function,
    low: Real,
    high: Real,
    cuts: Sequence[Function] = (),
    peaks: Sequence[Function] = (),
    law: tuple[Function, Function] | None = None,
) -> Real:
    """The integral of f. On the same mesh, the density of a `law` must give the mass that its cdf gives."""
    if _ends(low) == _ends(high) and _ends(low)[0] == _ends(low)[1]:
        return Fraction(0)
    if _sign(iv.convert(high) - low) < 0:
        return -_integral(f, high, low, cuts, peaks, law)
    pieces = _pieces(low, high, cuts, peaks)
    rules = [_trapezoids(f, *piece) for piece in pieces]
    found, levels = [next(rule) for rule in rules], [1] * len(rules)
    tolerance = mp.ldexp(1, 28 - mp.prec)
    while True:
        values, sizes, changes = ([each[n] for each in found] for n in range(3))
        if sum(changes) <= tolerance * sum(sizes):
            break
        worst = changes.index(max(changes))
        if 2 ** levels[worst] > 16 * mp.prec:
            raise ArithmeticError(
                "an integral does not settle; it may diverge, or have a kink or a narrow peak"
            )
        found[worst], levels[worst] = next(rules[worst]), levels[worst] + 1
    if law:
        density, cdf = law
        with suppress(_Unsure):
            missed = iv.convert(1 if _ends(high)[0] == mp.inf else cdf(high + Fraction(0)))
            missed -= 0 if _ends(low)[0] == -mp.inf else cdf(low + Fraction(0))
            for n, piece in enumerate(pieces):
                rule = _trapezoids(density, *piece)
                missed -= [next(rule) for _ in range(levels[n])][-1][0]
            if _ends(abs(missed))[0] > tolerance:
                raise ArithmeticError("the quadrature misses a part of the law's mass")
    return sum(values)
