"""Closed forms of the literature, against mpmath's quadrature of their definitions, and their length."""

import mpmath as mp
import pytest
import sympy as sp

import rocsym as rs

a, b = sp.symbols("a b", positive=True)
m, x = sp.symbols("m x", real=True)
LINE, HALF_LINE = [-mp.inf, -3, 0, 3, mp.inf], [0, 1, 4, mp.inf]


def typed(density, low=-sp.oo, high=sp.oo):
    return rs.from_pdf(density, x, support=(low, high), normalize=True)


def kl(f, g, points):
    first, second = mp.quad(f, points), mp.quad(g, points)
    return mp.quad(lambda t: f(t) / first * mp.log(f(t) / g(t) * second / first), points)


def gini(law):
    return rs.gini(rs.lorenz_curve(law))


def outranks(f, g):
    return mp.fsum(f(i) * (g(i) / 2 + mp.fsum(map(g, range(i + 1, 40)))) for i in range(40))


def gini_of_counts(f):
    mean = mp.fsum(j * f(j) for j in range(40))
    return 2 * outranks(f, lambda j: j * f(j) / mean) - 1


def poisson(rate, first=0):
    masses = [rate**j / mp.factorial(j) * (j >= first) for j in range(40)]
    total = mp.fsum(masses)
    return lambda j: masses[j] / total


def cauchy_youden(location, scale):
    def gain(t):
        return (mp.atan(t) - mp.atan((t - location) / scale)) / mp.pi

    start = max(mp.linspace(-20, 20, 200), key=gain)
    return gain(mp.findroot(lambda t: mp.diff(gain, t), start))


def log_logistic_theil(k):
    mean = mp.beta(1 + 1 / k, 1 - 1 / k)
    return mp.quad(lambda t: mp.exp(t / k) / mean * (t / k - mp.log(mean)) / (2 + 2 * mp.cosh(t)), LINE)


# The result, the most operations that it may have, and its value at numbers.
FORMS = {
    "equal error rate of Cauchy laws": (
        lambda: rs.equal_error_rate(rs.roc(rs.Cauchy(0, a), rs.Cauchy(m, b))),
        7,
        lambda a, b, m: (
            0.5 - mp.atan(mp.findroot(lambda t: mp.atan(t) + mp.atan((a * t - m) / b), 0)) / mp.pi
        ),
    ),
    "Youden's index of Cauchy laws": (
        lambda: rs.youden(rs.roc(rs.Cauchy(0, a), rs.Cauchy(m, b))),
        40,
        lambda a, b, m: cauchy_youden(m / a, b / a),
    ),
    "Dagum AUC": (
        lambda: rs.auc(rs.roc(rs.Dagum(a, 1, b), rs.Dagum(a, b, a))),
        12,
        lambda a, b, m: mp.quad(lambda u: 1 - (1 + b**a * (u ** (-1 / b) - 1)) ** -a, [0, 0.5, 1]),
    ),
    "half-normal against Rice": (
        lambda: rs.auc(rs.roc(rs.HalfNormal(a), rs.Rice(b, 1))),
        50,
        lambda a, b, m: mp.quad(
            lambda t: mp.erf(t / a / mp.sqrt(2)) * t * mp.exp(-(t**2 + b**2) / 2) * mp.besseli(0, b * t),
            [0, 3, 15],
        ),
    ),
    "skew-normal curve": (
        lambda: rs.roc(rs.Normal(0, 1), typed(sp.exp(-(x**2) / 2) * rs.Normal(0, 1).cdf(a * x).expr))(0.1),
        6,
        lambda a, b, m: mp.quad(lambda t: 2 * mp.npdf(t) * mp.ncdf(a * t), [mp.sqrt(2) * mp.erfinv(0.8), 12]),
    ),
    "hyperbolic secant AUC": (
        lambda: rs.auc(rs.roc(typed(1 / sp.cosh(x)), typed(1 / sp.cosh(x - m)))),
        22,
        lambda a, b, m: mp.quad(lambda t: 2 * mp.atan(mp.exp(m - t)) * mp.sech(t), LINE) / mp.pi**2,
    ),
    "hyperbolic secant K-L": (
        lambda: rs.kl_divergence(typed(1 / sp.cosh(x)), typed(1 / sp.cosh(x - m))),
        7,
        lambda a, b, m: kl(mp.sech, lambda t: mp.sech(t - m), [-50, -3, 0, 3, 50]),
    ),
    "hyperbolic K-L": (
        lambda: rs.kl_divergence(*(typed(sp.exp(-c * sp.sqrt(4 + (x - 1) ** 2))) for c in (a, b))),
        20,
        lambda a, b, m: kl(*(lambda t, c=c: mp.exp(-c * mp.hypot(2, t)) for c in (a, b)), LINE),
    ),
    "K-L of powers of a sine": (
        lambda: rs.kl_divergence(typed(sp.sin(x) ** a, 0, sp.pi), typed(sp.sin(x) ** b, 0, sp.pi)),
        24,
        lambda a, b, m: kl(lambda t: mp.sin(t) ** a, lambda t: mp.sin(t) ** b, [0, mp.pi / 2]),
    ),
    "K-L of cut exponentials": (
        lambda: rs.kl_divergence(typed(sp.exp(a * x), -1, 1), typed(sp.exp(b * x), -1, 1)),
        13,
        lambda a, b, m: kl(lambda t: mp.exp(a * t), lambda t: mp.exp(b * t), [-1, 1]),
    ),
    "log-logistic Theil index": (
        lambda: rs.kl_divergence(rs.length_biased(law := rs.LogLogistic(a, b)), law),
        12,
        lambda a, b, m: log_logistic_theil(a),
    ),
    "Weibull Pietra index": (
        lambda: rs.youden(rs.lr_roc(law := rs.Weibull(a, b), rs.length_biased(law))),
        6,
        lambda a, b, m: mp.quad(lambda t: mp.exp(-(t**a)), [mean := mp.gamma(1 + 1 / a), 3, 20]) / mean,
    ),
    "tapered Pareto Gini": (
        lambda: gini(rs.from_cdf(1 - x**-a * sp.exp(b - b * x), x, support=(1, sp.oo))),
        16,
        lambda a, b, m: (
            1
            - mp.fdiv(
                *(
                    1 + mp.quad(lambda t, n=n: (1 + t) ** (-n * a) * mp.exp(-n * b * t), HALF_LINE)
                    for n in (2, 1)
                )
            )
        ),
    ),
    "zero-truncated Poisson Gini": (
        lambda: gini(rs.truncated(rs.Poisson(a), 1, sp.oo)),
        13,
        lambda a, b, m: gini_of_counts(poisson(a, 1)),
    ),
    "AUC of truncated Poisson laws": (
        lambda: rs.auc(rs.roc(rs.truncated(rs.Poisson(a), 2, sp.oo), rs.truncated(rs.Poisson(b), 1, sp.oo))),
        70,
        lambda a, b, m: outranks(poisson(a, 2), poisson(b, 1)),
    ),
    "zero-inflated Poisson Gini": (
        lambda: gini(rs.Mixture([(1, rs.Sample([0])), (2, rs.Poisson(a))])),
        13,
        lambda a, b, m: gini_of_counts(lambda j, f=poisson(a): (2 * f(j) + (j == 0)) / 3),  # noqa: B008
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_is_closed_short_and_right(name):
    derive, most, reference = FORMS[name]
    result = derive()
    assert result.form == "closed"
    cases = [each.expr for each in result.expr.args] if result.expr.is_Piecewise else [result.expr]
    assert max(map(sp.count_ops, cases)) <= most
    for point in ({a: 1.5, b: 2.25, m: 0.75}, {a: 2, b: 1, m: -1}):
        own = {symbol.name: number for symbol, number in point.items() if symbol in result.symbols}
        with mp.workdps(15):
            expected = pytest.approx(float(reference(*map(mp.mpf, point.values()))), rel=1e-9)
        assert float(result.subs(**own)) == expected
        assert result.to_function()(**own) == expected


def test_a_power_of_a_distribution_function_keeps_its_conditions():
    muth = 1 - sp.exp(b * x - (sp.exp(b * x) - 1) / b)
    area = rs.auc(rs.roc(*(rs.from_cdf(muth**n, x, support=(0, sp.oo)) for n in (a, 2 * a))))
    assert area.subs(a=0.5, b=1).expr == sp.Rational(2, 3)
    with pytest.raises(rs.ConditionError):
        area.subs(a=0.5, b=2)


def test_what_cancels_is_cancelled():
    assert "2 b/|b^2 - 1|" in str(rs.auc(rs.lr_roc(rs.Normal(0, 1), rs.Normal(m, b))))
    whole = rs.from_cdf((x * (2 - x)) ** a, x, support=(0, 1))
    half = rs.from_cdf((4 * x * (2 - x) / 3) ** b, x, support=(0, 0.5))
    assert not rs.auc(rs.roc(whole, half)).expr.has(2 ** (-2 * a - b))
