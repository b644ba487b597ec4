"""Limits and series. The expected values are textbook ones, or mpmath's."""

import mpmath as mp
import pytest
import sympy as sp

import rocsym as rs
from rocsym.special import BetaI, GammaP, GammaPInverse, GammaQ, MarcumQ, NormalCDF, StudentCDF

a, b, k, m, n, p, q, s, t, u, x = sp.symbols("a b k m n p q s t u x")
N, E, R, HALF, oo = rs.Normal, rs.Exponential, rs.Result, sp.S.Half, sp.oo
kl = rs.kl_divergence


def gamma(shape, rate=1):
    return rs.Gamma(shape, rate=rate)


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def binormal(sd=1):
    return rs.roc(N(0, 1), N(m, sd))


def over_gini_squared(law):
    """Dinegentropy against the squared Gini index, both as functions of the AUC of a shift."""
    curve = rs.roc(law(0, 1), law(m, 1))
    return rs.dinegentropy(curve, base=sp.E).subs(m, rs.auc(curve).solve(m, u)) / (2 * u - 1) ** 2


LIMITS = {
    "the chance line, in a quantile": (lambda: over_gini_squared(N).limit(u, HALF), sp.pi),
    "the chance line, in a root": (lambda: over_gini_squared(rs.Logistic).limit(u, HALF), 3),
    "a corner": (lambda: (binormal(s).apply(sp.log) / sp.log(q)).limit("q", 0), 1 / s**2),
    "the other corner": (lambda: ((1 - rs.roc(gamma(k, 2), gamma(k))) / (1 - q)).limit(q, 1), 2**-k),
    "a partial area": (lambda: (rs.auc(binormal(), fpr=(0, q)) / q / binormal()).subs(m=1).limit(q, 0), HALF),
    "large shapes": (lambda: area(gamma(k), gamma(k + sp.sqrt(k))).limit(k, oo), NormalCDF(1 / sp.sqrt(2))),
    "small shapes": (lambda: area(gamma(k), gamma(2 * k)).limit(k, 0), sp.Rational(2, 3)),
    "Stirling's series": (lambda: kl(gamma(k, k), gamma(2 * k, 2 * k)).limit(k, oo), (1 - sp.log(2)) / 2),
    "the largest ratio": (lambda: rs.renyi_divergence(E(2), E(1), a).limit(a, oo), sp.log(2)),
    "a whole number": (lambda: kl(rs.Binomial(n, 1 / n), rs.Binomial(n, 2 / n)).limit(n, oo), 1 - sp.log(2)),
    "a symbol as the point": (lambda: (kl(E(a), E(b)) / (a - b) ** 2).limit(a, b), 1 / (2 * b**2)),
    "one side": (lambda: kl(rs.Uniform(0, a), rs.Uniform(0, 1)).limit(a, 1, "+"), oo),
    "dominated convergence": (lambda: area(N(0, 1), rs.Logistic(m, s)).limit(s, 0), NormalCDF(m)),
    "a weight that moves away": (lambda: area(N(m, 1), rs.Logistic(0, 1)).limit(m, oo), 0),
    "Scheffé": (lambda: area(rs.StudentT(n), rs.StudentT(n, 1)).limit(n, oo), NormalCDF(1 / sp.sqrt(2))),
    "a logarithm under an integral": (lambda: kl(N(0, 1), rs.StudentT(n)).limit(n, oo), 0),
    "a density that tends to an atom": (
        lambda: area(rs.Weibull(k, 1), rs.Weibull(2, 1)).limit(k, oo),
        1 / sp.E,
    ),
    "a sum": (lambda: area(rs.Poisson(1), rs.NegativeBinomial(2, p)).limit(p, 1), 1 / (2 * sp.E)),
    "a root that leaves": (lambda: rs.equal_error_rate(rs.roc(E(a), E(1))).limit(a, oo), 0),
    # In these the integrand tends to 0 at every point.
    "mass that escapes": (lambda: R(sp.Integral(m**2 * sp.exp(-(m**2) * t), (t, 0, oo))).limit(m, 0), 1),
    "mass that gathers": (lambda: R(sp.Integral(m / (m**2 + t**2), (t, 0, 1))).limit(m, 0, "+"), sp.pi / 2),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit(name):
    make, expected = LIMITS[name]
    assert sp.simplify(make().expr - expected) == 0 or make().expr == expected


def test_the_limit_has_cases_conditions_a_unit_and_steps():
    slope = (binormal() / q).limit(q, 0)
    assert [slope.subs(m=each).expr for each in (-1, 0, 1)] == [0, 1, oo]
    found = kl(E(a), E(b), base=2).limit(a, 1)
    assert (found.unit, str(found.conditions), found.steps[-2].rule) == (
        "bits",
        "(b > 0,)",
        "limit",
    )


def test_the_corners_of_a_curve_stay_where_they_are():
    perfect = binormal().limit(m, oo)
    assert [perfect.subs(q=each).expr for each in (0, 1e-9, 1)] == [0, 1, 1]


@pytest.mark.parametrize(
    ("formula", "point", "near", "reference"),
    [
        (GammaP(x, sp.exp(-1 / x)), 0, 1e-4, lambda x: mp.gammainc(x, 0, mp.exp(-1 / x), regularized=True)),
        (BetaI(3, x, 2 / x), oo, 1e4, lambda x: mp.betainc(3, x, 0, 2 / x, regularized=True)),
        (BetaI(x, 2 * x, HALF / 2), 0, 1e-4, lambda x: mp.betainc(x, 2 * x, 0, 0.25, regularized=True)),
        (
            MarcumQ(x, 1, 2),
            0,
            1e-4,
            lambda x: mp.quad(lambda t: t**x * mp.exp(-(t**2 + 1) / 2) * mp.besseli(x - 1, t), [2, 20]),
        ),
        (GammaPInverse(x, HALF) - x, 1, 1, lambda x: mp.log(2) - x),
    ],
)
def test_a_shape_at_its_edge(formula, point, near, reference):
    assert float(R(formula).limit(x, point, "+" if point == 0 else None)) == pytest.approx(
        float(reference(mp.mpf(near))), abs=1e-3
    )


@pytest.mark.parametrize(
    ("formula", "point", "reference"),
    [
        (NormalCDF(-x) * sp.exp(x**2 / 2), oo, lambda x: mp.ncdf(-x) * mp.exp(x**2 / 2)),
        (
            GammaQ(9, x) * sp.exp(x) / x**8,
            oo,
            lambda x: mp.gammainc(9, x, regularized=True) * mp.exp(x) / x**8,
        ),
        (StudentCDF(3, -x), oo, lambda x: mp.betainc(1.5, 0.5, 0, 3 / (3 + x**2), regularized=True) / 2),
        (sp.binomial(2 * x, x) * sp.sqrt(x) / 4**x, oo, lambda x: mp.binomial(2 * x, x) * mp.sqrt(x) / 4**x),
        (sp.beta(x, 2 * x), 0, lambda x: mp.beta(x, 2 * x)),
        (GammaP(x, x), 2, lambda x: mp.gammainc(x, 0, x, regularized=True)),
        (
            sp.Integral(sp.exp(-(t**2)) / (1 + sp.exp(t - x)), (t, -oo, oo)),
            1,
            lambda x: mp.quad(lambda t: mp.exp(-(t**2)) / (1 + mp.exp(t - x)), [-12, 0, 12]),
        ),
    ],
)
def test_a_series_is_right_but_for_its_order(formula, point, reference):
    step = sp.Rational(1, 10**4)
    near = 1 / step if point == oo else point + step
    value = R(formula).series(x, point, 4).removeO().subs(x, near).evalf(25)
    with mp.workdps(30):
        assert abs(mp.mpf(value) - reference(mp.mpf(near))) < 50 * step**4


def test_a_measure_with_a_derivative_is_continuous():
    overlap = mp.quad(lambda x: min(mp.npdf(x), mp.sech((x - 1) / 2) ** 2 / 4), mp.linspace(-12, 12, 97))
    distance = rs.total_variation(N(0, 1), rs.Logistic(m, 1)).limit(m, 1)
    assert float(distance.evalf(6)) == pytest.approx(float(1 - overlap), abs=1e-5)


def test_the_series_of_a_root():
    # The AUC is 1/2 + m/6 - m³/180 + …, which is inverted by hand.
    shift = area(rs.Logistic(0, 1), rs.Logistic(m, 1)).solve(m, u).series(u, HALF)
    assert sp.expand(shift.removeO().expr - 6 * (u - HALF) - 36 * (u - HALF) ** 3 / 5) == 0


@pytest.mark.parametrize(("formula", "point"), [(1 / sp.sin(x), 0), (sp.log(x), 1), (x / (x + 1), -oo)])
def test_a_series_is_written_as_by_sympy(formula, point):
    assert R(formula).series(x, point).expr == sp.series(formula, x, point, 4)


def test_what_a_series_can_do():
    series = area(N(0, s), N(m, s)).series("m", order=2)
    assert str(series.subs(s=1)) == "1/2 + m/(2 √π) + O(m^2)"
    assert series.latex().endswith("O(m^{2})")
    for use in (
        series.evalf,
        lambda: series + 1,
        lambda: series.diff(m),
        lambda: series.subs(m=0),
        lambda: N(series, 1),
    ):
        with pytest.raises(rs.ParameterError, match="removeO"):
            use()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: R(abs(x) / x).limit(x, 0), "-1 from below and 1 from above"),
        (lambda: R(a / x).limit(x, 0), "from below"),
        (lambda: kl(E(a), E(1)).limit(a, -1), "outside the condition a > 0"),
        (lambda: kl(E(a), E(1)).limit(a, 0, "-"), "outside the condition a > 0"),
        (lambda: kl(rs.Binomial(n, 0.3), rs.Binomial(n, 0.5)).limit(n, 3), "whole"),
        (lambda: R(GammaP(x, 1)).limit(x, 0, "-"), "could not establish"),
        (lambda: R(sp.sin(x)).limit(x, oo), "could not establish"),
        (lambda: R(sp.Integral(sp.sin(x * t) / t, (t, 0, oo))).limit(x, 0, "+"), "passes under the integral"),
        (
            lambda: R(sp.Integral(NormalCDF(x * t) / (1 + t**2), (t, 0, oo))).series(x, 0, 2),
            "could not establish",
        ),
        (lambda: rs.youden(rs.roc(E(a), E(1))).series(a, 1), "kink"),
        (lambda: rs.roc(E(a), E(1)).series(q), "no power series"),
        (lambda: R(x).limit(x, 0, "up"), "side must be"),
        (lambda: R(x).limit(x, 2 * x), "must not depend"),
        (lambda: R(x).limit("y", 0), "the symbols are: x"),
        (lambda: R(x).series(x, 0, 2.5), "order must be"),
    ],
)
def test_where_there_is_none(make, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        make()


def test_a_maximum_at_a_pole():
    m, s = sp.symbols("m s")
    gain = rs.youden(rs.roc(rs.Normal(0, s), rs.Normal(m, s))).apply(sp.exp)
    assert gain.subs(m=1).limit(s, 0) == sp.E
    with pytest.raises(rs.ConditionError):
        rs.Result(sp.exp(sp.Max(0, sp.atan(m / s)))).subs(m=0, s=0)
