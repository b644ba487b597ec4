"""Derivatives under integrals and sums, through roots, and in shapes, against mpmath's differences."""

import pickle

import mpmath as mp
import pytest
import sympy as sp

import rocsym as rs
from rocsym.special import TricomiU

a, x, k = sp.symbols("a x k")
positive = sp.Symbol("a", positive=True)
HALF, LINE = sp.S.Half, [-mp.inf, 0, mp.inf]
N, Gamma, Logistic = rs.Normal, rs.Gamma, rs.Logistic


@pytest.fixture(autouse=True)
def _digits():
    with mp.workdps(30):
        yield


def area(controls, cases, **options):
    return rs.auc(rs.roc(controls, cases), **options)


def integral(body, low, high):
    return rs.Result(sp.Integral(body, (x, low, high)))


def gamma_cdf(shape, point):
    return mp.gammainc(shape, 0, point, regularized=True)


def beta_cdf(first, second, point):
    return mp.betainc(first, second, 0, point, regularized=True)


def poisson(rate, count):
    return rate**count * mp.exp(-rate) / mp.factorial(count)


def total(term):
    return mp.fsum(map(term, range(90)))


def logistic_sf(point):
    return 1 / (1 + mp.exp(point))


def student_sf(df, point):
    return beta_cdf(df / 2, 0.5, df / (df + point**2)) / 2


# Each result in a, the same by mpmath, and the point.
SMOOTH = {
    "integral": (
        lambda: area(N(0, 1), Logistic(a, 1)),
        lambda a: mp.quad(lambda t: mp.npdf(t) * logistic_sf(t - a), [-14, -4, 0, 4, 14]),
        1,
    ),
    "a singular end that moves": (
        lambda: area(rs.transform(Gamma(HALF, rate=1), x + a, x), Logistic(0, 1)),
        lambda a: mp.quad(lambda t: 2 * mp.exp(-t * t) * logistic_sf(t * t + a), [0, 2, 9]) / mp.sqrt(mp.pi),
        1,
    ),
    "two singular ends that move": (
        lambda: integral(sp.exp(x) / sp.sqrt((x - positive) * (2 * positive - x)), positive, 2 * positive),
        lambda a: mp.pi * mp.exp(3 * a / 2) * mp.besseli(0, a / 2),
        1,
    ),
    "a kink that moves": (
        lambda: integral(abs(x - a) * sp.exp(x), 0, 1),
        lambda a: 2 * mp.exp(a) - a * (1 + mp.e) - 1,
        HALF,
    ),
    "a jump that moves": (
        lambda: integral(sp.Piecewise((sp.exp(a * x), x**2 < a), (0, True)), 0, 1),
        lambda a: mp.expm1(a * mp.sqrt(a)) / a,
        HALF,
    ),
    "nested integrals": (
        lambda: rs.Result(sp.Integral(sp.exp(-a * x * k), (x, 0, k), (k, 0, a))),
        lambda a: mp.quad(lambda t: -mp.expm1(-a * t * t) / (a * t), [0, a]),
        1,
    ),
    "nested sums": (
        lambda: rs.Result(sp.Sum(a**x * k, (x, 0, k), (k, 0, 3))),
        lambda a: sum(a**i * j for j in range(4) for i in range(j + 1)),
        2,
    ),
    "series": (
        lambda: rs.kl_divergence(rs.Poisson(a), rs.NegativeBinomial(2, HALF)),
        lambda a: total(lambda j: poisson(a, j) * mp.log(poisson(a, j) * 2 ** (j + 2) / (j + 1))),
        2,
    ),
    "root": (
        lambda: rs.Mixture([(1, N(0, 1)), (1, N(a, 2))]).quantile(0.25),
        lambda a: mp.findroot(lambda t: mp.ncdf(t) + mp.ncdf(t, a, 2) - 0.5, 0),
        1,
    ),
    "gamma quantile": (
        lambda: Gamma(a, rate=1).quantile(HALF),
        lambda a: mp.findroot(lambda t: gamma_cdf(a, t) - 0.5, 1.7),
        2,
    ),
    "beta": (lambda: rs.Beta(2.5, a).cdf(0.25), lambda a: beta_cdf(2.5, a, 0.25), HALF),
    "Student quantile": (
        lambda: rs.StudentT(a).quantile(0.125),
        lambda a: -mp.findroot(lambda t: student_sf(a, t) - 0.125, 1.4),
        3,
    ),
    "Marcum": (
        lambda: rs.NoncentralChiSquared(a, 2).sf(3),
        lambda a: 1 - total(lambda j: poisson(1, j) * gamma_cdf(a / 2 + j, 1.5)),
        3,
    ),
    "Bessel I": (lambda: rs.Result(sp.besseli(positive, 3)), lambda a: mp.besseli(a, 3), 2),
    "Bessel K": (lambda: rs.Result(sp.besselk(a, a)), lambda a: mp.besselk(a, a), 2),
    "Tricomi": (lambda: rs.Result(TricomiU(a, 1 - a, 2)), lambda a: mp.hyperu(a, 1 - a, 2), 3 * HALF),
    "Kummer": (lambda: rs.Result(sp.hyper([positive], [HALF], -3)), lambda a: mp.hyp1f1(a, 0.5, -3), 2),
    "Gauss": (lambda: rs.Result(sp.hyper([1 - a, HALF], [3], -4)), lambda a: mp.hyp2f1(1 - a, 0.5, 3, -4), 2),
    "by definition": (
        lambda: area(rs.Beta(a, 2.5), rs.Beta(1.5, 3.5)),
        lambda a: (
            mp.quad(lambda t: t**0.5 * (1 - t) ** 2.5 * beta_cdf(a, 2.5, t), [0, 1]) / mp.beta(1.5, 3.5)
        ),
        2,
    ),
}


@pytest.mark.parametrize("name", SMOOTH)
def test_first_and_second_derivatives(name):
    make, reference, point = SMOOTH[name]
    result, step = make(), mp.mpf(10) ** -7
    below, middle, above = (reference(mp.mpf(float(point)) + side * step) for side in (-1, 0, 1))
    for order, expected in enumerate([(above - below) / 2 / step, (above + below - 2 * middle) / step**2], 1):
        slope = result.diff("a", order)
        assert not slope.expr.has(sp.Derivative, sp.Subs)
        assert float(slope.subs(a=point).evalf(12)) == pytest.approx(float(expected), rel=1e-10)


@pytest.mark.parametrize("name", ["integral", "series", "gamma quantile", "Student quantile", "Marcum"])
def test_sympy_s_own_derivative_has_a_value(name):
    make, reference, point = SMOOTH[name]
    expected = mp.diff(reference, point, h=mp.mpf(10) ** -8)
    assert float(sp.N(sp.diff(make().expr, a).subs(a, point))) == pytest.approx(float(expected), rel=1e-12)


def test_a_kink_under_an_integral_and_a_sum():
    shift = mp.mpf(1)
    ends = [
        mp.findroot(lambda t: mp.npdf(t) - logistic_sf(t - shift) * logistic_sf(shift - t), t)
        for t in (-2, 1)
    ]
    slope = rs.total_variation(N(0, 1), Logistic(a, 1)).diff(a).subs(a=1)
    assert float(slope.evalf(8)) == pytest.approx(float(mp.npdf(ends[1]) - mp.npdf(ends[0])), rel=1e-7)
    slope = rs.total_variation(rs.NegativeBinomial(2, HALF), rs.Poisson(a)).diff(a).subs(a=3)
    expected = total(lambda j: poisson(3, j) * (mp.mpf(j) / 3 - 1) * (poisson(3, j) > (j + 1) / 2 ** (j + 2)))
    assert float(slope) == pytest.approx(float(expected))


def test_a_series_whose_own_terms_die_before_those_of_its_derivative():
    slope = area(N(0, 1), rs.Poisson(a)).diff(a).subs(a=1e-30)
    assert float(slope) == pytest.approx(float(mp.ncdf(1) - 0.5))


def test_where_two_cases_with_integrals_meet():
    other = rs.Mixture([(1, rs.Laplace(0, 1)), (1, N(1, 1))])

    def weighted(t):
        return -mp.sign(t) * mp.exp(-abs(t)) / 2 * mp.log(mp.exp(-abs(t)) / 4 + mp.npdf(t, 1) / 2)

    slope = rs.kl_divergence(rs.Laplace(a, 1), other).diff(a).subs(a=0)
    assert float(slope) == pytest.approx(float(mp.quad(weighted, LINE)))


def test_a_root_inside_its_bracket_has_no_cases():
    slope = rs.Mixture([(1, rs.Exponential(1)), (1, rs.Exponential(a))]).quantile(0.3).diff(a)
    assert not slope.expr.has(sp.Piecewise) and list(map(str, slope.conditions)) == ["a > 0"]


def test_the_ends_of_a_curve_do_not_move():
    slope = rs.roc(Gamma(a, rate=1), Gamma(a, rate=HALF)).diff(a)
    assert slope.subs(a=3, q=0) == 0 and slope.subs(a=3, q=1).evalf() == 0


def test_a_derivative_keeps_its_unit_steps_and_guides():
    slope = pickle.loads(pickle.dumps(rs.kl_divergence(N(0, 1), Logistic(a, 1)).diff(a)))
    assert slope.unit == "nats" and slope.steps[-2].rule == "derivative"
    (_, guide), *_ = area(N(0, 1), Logistic(a, 1)).diff(a).subs(a=1).guides
    assert not guide.run(variable=x).is_bounded


@pytest.mark.parametrize(
    "make",
    [
        lambda: integral(abs(x - a), 0, 1).diff(a, 2).subs(a=0),
        lambda: integral(sp.log(a**2 + x**2), -1, 1).diff(a).subs(a=0),
        lambda: integral(sp.atan(1 / (x - a)), 0, 1).diff(a),
        lambda: integral(sp.Max(a * x, 0), -1, 1).diff(a).subs(a=0).evalf(),
        lambda: integral(sp.Piecewise((1, x**2 < a), (0, True)), -1, 1).diff(a).subs(a=0),
        lambda: rs.Result(sp.Sum(abs(k - a), (k, 0, 3))).diff(a).subs(a=1).evalf(),
        lambda: rs.Poisson(a).cdf(x).diff(x).subs(a=1, x=2),
    ],
)
def test_no_number_at_a_kink_or_a_jump(make):
    with pytest.raises((rs.ConditionError, rs.PrecisionError)):
        make()


@pytest.mark.parametrize(
    "integrand", ["a**3*exp(-a**2*t)", "log(1 + a**2*t**2)/(1 + t**2)", "a**2/(a**2 + t**2)/(1 + t**2)"]
)
def test_no_derivative_is_given_where_the_integrand_changes_scale(integrand):
    """These are a, π ln(1 + |a|) and about π|a|/2, yet each integrand has the slope 0 at a = 0."""
    t = sp.Symbol("t")
    slope = rs.Result(sp.Integral(sp.sympify(integrand), (t, 0, sp.oo))).diff("a")
    with pytest.raises(rs.ConditionError, match="no common derivative"):
        slope.subs(a=0)


def test_a_derivative_where_merged_cases_meet():
    """At equal spreads the cut-off is m/2, and by the envelope theorem only the cases' rate moves."""
    m, s = sp.symbols("m s")
    slope = rs.youden(rs.roc(rs.Normal(0, 1), rs.Normal(m, s))).diff(s)
    assert float(slope.subs(m=1, s=1)) == pytest.approx(float(-sp.exp(-0.125) / sp.sqrt(8 * sp.pi)))
