"""Special functions of intervals. Each of rocsym's is named after its class: `_gamma_p` for `GammaP`."""

from collections.abc import Sequence
from fractions import Fraction

from rocsym.codegen.reference.carried.arithmetic import (
    Function,
    Real,
    _call,
    _ends,
    _exp,
    _max,
    _min,
    _sign,
    _sqrt,
    iv,
    mp,
)
from rocsym.codegen.reference.carried.integrals import _integral
from rocsym.codegen.reference.carried.roots import _root


def _normal_cdf(z: Real) -> Real:
    low, high = _ends(z)
    if high < -1e100 or low > 1e100:  # where mpmath overflows
        return iv.mpf([0, _ends(_exp(-(z**2) / 2))[1]]) * (1 if high < 0 else -1) + int(low > 0)
    return Fraction(1, 2) if low == high == 0 else _call(mp.ncdf, z)


def _normal_quantile(p: Real) -> Real:
    if _ends(p)[0] > 0.5:
        return -_normal_quantile(1 - p)
    if _ends(p) in ([0, 0], [0.5, 0.5]):
        return Fraction(0) if _sign(p) else iv.mpf(-mp.inf)
    return _root(lambda z: _normal_cdf(z) - p, -mp.inf, mp.inf)


def _continued(first: Real, step: Function) -> Real:
    """first + a1/(b1 + a2/(b2 + ...)), where step(n) is (an, bn), by Lentz's method."""
    value, above, below = first, first, mp.inf
    for n in range(1, 10**5):
        a, b = step(n)
        above, below = b + a / above, b + a / below
        value *= above / below
        if n % 2 and abs(above / below - 1) <= 8 * mp.eps:
            return value
    raise mp.NoConvergence("a continued fraction is too long")


def _gamma_p(a: Real, x: Real) -> Real:
    def series(a: Real, x: Real) -> Real:
        return x**a * mp.exp(-x) * mp.rgamma(a + 1) * mp.hyp1f1(1, a + 1, x, maxterms=10**6)

    return 1 - _gamma_q(a, x) if _ends(x)[0] > _ends(a + 1)[1] else _call(series, a, _max(x, 0))


def _gamma_q(a: Real, x: Real) -> Real:
    def upper(a: Real, x: Real) -> Real:
        front, lost = x**a * mp.exp(-x) * mp.rgamma(a), 1.5 * (x - a - a * mp.ln(x / a)) + abs(mp.mag(a))
        if lost > mp.prec:  # Legendre's fraction converges fast where the lower tail is close to 1
            return front / _continued(x + 1 - a, lambda n: (n * (a - n), x + 2 * n + 1 - a))
        with mp.extraprec(int(lost) + 20):
            return 1 - x**a * mp.exp(-x) * mp.rgamma(a + 1) * mp.hyp1f1(1, a + 1, x, maxterms=10**6)

    if _ends(x)[0] > 1e100 * _ends(a + 1)[1]:
        return iv.mpf([0, _ends(_exp(-x / 2))[1]])
    return _call(upper, a, x) if _ends(x)[0] > _ends(a + 1)[1] else 1 - _gamma_p(a, x)


def _gamma_p_inverse(a: Real, p: Real) -> Real:
    if _ends(p)[0] > 0.5:
        return _gamma_q_inverse(a, 1 - p)
    return _root(lambda x: _gamma_p(a, a * x) - p, 0, mp.inf) * a if _sign(p) else Fraction(0)


def _gamma_q_inverse(a: Real, q: Real) -> Real:
    if _ends(q)[0] > 0.5:
        return _gamma_p_inverse(a, 1 - q)
    return _root(lambda x: q - _gamma_q(a, a * x), 0, mp.inf) * a if _sign(q) else iv.mpf(mp.inf)


def _beta_i(a: Real, b: Real, x: Real) -> Real:
    """The smaller tail is a series of positive terms, or next to 1 a continued fraction (DLMF 8.17.8, 8.17.22)."""

    def series(a: Real, b: Real, x: Real) -> Real:
        def step(n: int) -> tuple[Real, int]:
            m = n // 2
            return x * (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) / ((a + n - 1) * (a + n)), 1

        rest = mp.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6) if x < 0.8 else 1 / _continued(mp.one, step)
        return x**a * (1 - x) ** b / (a * mp.beta(a, b)) * rest

    if _ends(x * (a + b + 2))[0] > _ends(a + 1)[1]:
        return 1 - _call(series, b, a, _max(1 - x, 0))
    return _call(series, a, b, _max(x, 0))


def _beta_i_inverse(a: Real, b: Real, p: Real) -> Real:
    if _ends(p) in ([0, 0], [1, 1]):
        return p
    if _ends(p)[0] > 0.99:
        return _root(lambda x: 1 - p - _beta_i(b, a, 1 - x), 0, 1)
    return _root(lambda x: _beta_i(a, b, x) - p, 0, 1)


def _student_cdf(df: Real, t: Real) -> Real:
    half, square = Fraction(1, 2), t**2
    if _ends(abs(t))[0] < 1:
        return half + _sign(t) * _beta_i(half, half * df, square / (df + square)) / 2
    tail = _beta_i(half * df, half, df / (df + square)) / 2
    return tail if _sign(t) < 0 else 1 - tail


def _student_quantile(df: Real, p: Real) -> Real:
    if _ends(p)[0] > 0.5:
        return -_student_quantile(df, 1 - p)
    if _ends(p) in ([0, 0], [0.5, 0.5]):
        return Fraction(0) if _sign(p) else iv.mpf(-mp.inf)
    return _root(lambda t: _student_cdf(df, t) - p, -mp.inf, 0)


def _marcum(is_upper: bool, order: Real, a: Real, b: Real) -> Real:
    """A Poisson mixture of gamma tails. The smaller tail is summed, in positive terms."""
    rate, x = iv.convert(a) ** 2 / 2, iv.convert(b) ** 2 / 2
    sums_upper = _ends(x)[0] > _ends(order + rate)[1]

    def series(order: Real, rate: Real, x: Real) -> Real:
        mass, gain = mp.exp(-rate), x**order * mp.exp(-x) * mp.rgamma(order + 1)
        partial, total = mp.gammainc(order, x, regularized=True) if sums_upper else mass, 0
        for k in range(1, 10**6):
            total += (term := partial * (mass if sums_upper else gain))
            if term <= mp.eps * total:
                return total
            mass, partial = mass * rate / k, partial + (gain if sums_upper else mass * rate / k)
            gain *= x / (order + k)
        raise mp.NoConvergence("Marcum's series is too long")

    if sums_upper and _ends(x - 4 * (order + rate))[0] > 10**4 * mp.prec:
        tail = iv.mpf([0, _ends(_exp(order + rate - x / 2))[1]])  # Chernoff's bound
    else:
        tail = _call(series, order, rate, x)
    return tail if is_upper == sums_upper else 1 - tail


def _marcum_p(order: Real, a: Real, b: Real) -> Real:
    return _marcum(False, order, a, b)


def _marcum_q(order: Real, a: Real, b: Real) -> Real:
    return _marcum(True, order, a, b)


def _owen_t(h: Real, a: Real) -> Real:
    return _integral(lambda t: _exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), 0, a) / (2 * iv.pi)


def _bivariate_normal_cdf(h: Real, k: Real, rho: Real) -> Real:
    """The density is the derivative in the correlation, -cos 2t. From -1 on, every term is positive."""

    def density(t: Real) -> Real:
        return _exp(-(((h + k) / iv.sin(t)) ** 2 + ((h - k) / iv.cos(t)) ** 2) / 8)

    overlap = _max(_normal_cdf(_min(h, k)) - _normal_cdf(-_max(h, k)), 0)
    return overlap + _integral(density, 0, _call(mp.acos, -rho) / 2) / iv.pi


def _tricomi_u(a: Real, b: Real, z: Real) -> Real:
    return _call(mp.hyperu, a, b, z)


def _log_gamma_modulus(a: Real, y: Real) -> Real:
    return _call(lambda a, y: mp.loggamma(mp.mpc(a, y)).real, a, y)


def _erfinv(y: Real) -> Real:
    return _normal_quantile((y + Fraction(1)) / 2) / _sqrt(2)


def _erfcinv(y: Real) -> Real:
    return -_normal_quantile(y / Fraction(2)) / _sqrt(2)


def _hyper(above: list[Real], below: list[Real], z: Real) -> Real:
    count, is_at_one = len(above), len(above) == len(below) + 1 > 2 and _ends(z) == [1, 1]
    if is_at_one and _ends(sum(below) - sum(above))[0] > 0:
        return _call(lambda *args: _hyper_at_one(args[:count], args[count:]), *above, *below)
    return _call(lambda z, *args: mp.hyper(args[:count], args[count:], z), z, *above, *below)


def _meijer_g(mp: Real, orders: tuple[int, int, int], *args: Real) -> Real:
    """By mpmath's series where they are short (its asymptotic ones may be wrong); else Barnes's integral."""
    (m, n, p), (*shapes, z) = orders, map(mp.mpf, args)
    a, b, excess = shapes[:p], shapes[p:], len(shapes) - 2 * p
    is_short = (z if excess > 0 else 1 / z) < 300 if excess else abs(mp.ln(z)) > 0.25
    if is_short and max(map(abs, shapes)) < 300:
        side = 1 if excess > 0 or (not excess and z < 1) else 2
        return mp.re(mp.meijerg([a[:n], a[n:]], [b[:m], b[m:]], z, series=side, force_series=True))
    gammas = [(1 - x, -1, 1) if j < n else (x, 1, -1) for j, x in enumerate(a)]
    gammas += [(x, 1, 1) if j < m else (1 - x, -1, -1) for j, x in enumerate(b)]

    def log_f(t: Real) -> Real:
        with mp.extraprec(20 + max(0, mp.mag(reach))):
            return sum(power * mp.loggamma(x + side * t) for x, side, power in gammas) - t * mp.ln(z) - peak

    reach, peak, tiny = sum(map(abs, shapes)) + z + 1 / z, 0, mp.ln(mp.eps) - 5
    low, high = -min(b[:m], default=reach), 1 - max(a[:n], default=-reach)
    if not (low < high and z > 0 and 2 * (m + n) > len(shapes)):
        raise ValueError("Barnes's integral does not converge")
    for _ in range(2000):
        t = (low + high) / 2
        width = 1 / mp.sqrt(sum(mp.psi(1, x + side * t) for x, side, power in gammas if power > 0))
        if high - low < width / 2:
            break
        is_rising = sum(side * power * mp.psi(0, x + side * t) for x, side, power in gammas) > mp.ln(z)
        low, high = (low, t) if is_rising else (t, high)
    # The path goes downhill from the saddle point, in steps that double.
    peak, path = mp.re(log_f(t)), [0, mp.mpc(0, 1)]
    while mp.re(log_f(t + width * (s := path[-1]))) + mp.ln(s.imag) > tiny:
        steps = [s + s.imag * mp.mpc(turn, 1) for turn in (0, -1, 1)]
        path.append(min(steps, key=lambda s: mp.re(log_f(t + width * s))))
    with mp.extraprec(max(0, mp.mag(t / width)) // 2):
        total = mp.quad(lambda s: mp.exp(log_f(t + width * s)), path, method="gauss-legendre")
    return total.imag * width * mp.exp(peak) / mp.pi


def _hyper_at_one(above: Sequence[Real], below: Sequence[Real]) -> Real:
    """After n terms, the rest is n times the next term times a series in 1/n. Levin's transformation removes it."""
    stride, order = 4 * int(max(map(abs, [*above, *below]))) + 20, mp.prec // 5
    with mp.extraprec(mp.prec):
        total, term, top, bottom = 0, mp.one, 0, 0
        for n in range(min(stride * order, 10**5)):
            total += term
            term *= mp.fprod(a + n for a in above) / mp.fprod(b + n for b in [*below, 1])
            if not term or (n > stride and abs(term) < mp.eps * abs(total)):
                return total
            j, left = divmod(n + 1, stride)
            if not left:
                weight = (-1) ** j * mp.binomial(order, j) * j ** (order - 2) / term
                top, bottom = top + weight * total, bottom + weight
        if j < order:
            raise mp.NoConvergence("a hypergeometric series is too long")
        return top / bottom
