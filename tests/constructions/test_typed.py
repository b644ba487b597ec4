import numpy as np
import pytest
import sympy as sp
from scipy import integrate

import rocsym as rs
from rocsym.special import NormalCDF, NormalQuantile
from tests.support.symbols import R, a, agrees, b, c, d, k, m, x

HALF_LINE = (0, sp.oo)


def lindley(rate):
    return rs.from_pdf(rate**2 / (1 + rate) * (1 + x) * sp.exp(-rate * x), x, HALF_LINE)


# A typed density with a parameter, and the named law that it is.
SPELLINGS = {
    "normal": (
        lambda t: rs.from_pdf(sp.exp(t * x - x**2 / 2 - t**2 / 2) / sp.sqrt(2 * sp.pi), x),
        lambda t: rs.Normal(t, 1),
    ),
    "logistic": (lambda t: rs.from_pdf(1 / (4 * sp.cosh((x - t) / 2) ** 2), x), lambda t: rs.Logistic(t, 1)),
    "laplace": (lambda t: rs.from_pdf(sp.exp(-abs(x - t)) / 2, x), lambda t: rs.Laplace(t, 1)),
    "cauchy": (
        lambda t: rs.from_pdf(1 / (sp.pi * (x**2 - 2 * t * x + t**2 + 1)), x),
        lambda t: rs.Cauchy(t, 1),
    ),
    "levy": (
        lambda t: rs.from_pdf(sp.sqrt(t / (2 * sp.pi * x**3)) * sp.exp(-t / (2 * x)), x, HALF_LINE),
        lambda t: rs.InverseGamma(R(1, 2), t / 2),
    ),
    "maxwell": (
        lambda t: rs.from_pdf(x**2 * sp.exp(-(x**2) / (2 * t**2)), x, HALF_LINE, normalize=True),
        lambda t: rs.Nakagami(R(3, 2), 3 * t**2),
    ),
    "weibull": (lambda t: rs.from_cdf(1 - sp.exp(-((x / t) ** 3)), x, HALF_LINE), lambda t: rs.Weibull(3, t)),
    "lognormal": (lambda t: rs.transform(rs.Normal(t, 1), sp.exp(x), x), lambda t: rs.LogNormal(t, 1)),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_typed_law_gets_the_closed_forms_of_its_named_twin(name):
    typed, named = (rs.summary(rs.roc(make(sp.S.One), make(a))) for make in SPELLINGS[name])
    for (_, found), (_, expected) in zip(typed.rows(), named.rows(), strict=True):
        assert found.form == "closed"
        at = {symbol: R(3, 10) if symbol.name == "q" else R(5, 2) for symbol in found.symbols}
        assert found.subs(at).evalf(20) == expected.subs(at).evalf(20)


def test_lindley():
    curve = rs.roc(lindley(a), lindley(b))
    assert curve.form == "closed"
    assert rs.auc(curve).subs(a=3, b=1).expr == R(207, 256)
    # At the threshold 1, the upper tails are (1 + 3/4)e⁻³ and (1 + 1/2)e⁻¹.
    assert agrees(curve(7 * sp.exp(-3) / 4).subs(a=3, b=1), 3 * sp.exp(-1) / 2)


def test_gompertz_laws_have_proportional_hazards():
    first, second = (rs.from_pdf(c * t * sp.exp(t + c * x - t * sp.exp(c * x)), x, HALF_LINE) for t in (a, b))
    curve = rs.roc(first, second)
    assert (curve.expr, rs.auc(curve).expr) == (curve.variable ** (b / a), a / (a + b))


def test_a_polynomial():
    law = rs.from_pdf(12 * x**2 - 12 * x**3, x, (0, 1))
    assert rs.kl_divergence(law, rs.Beta(3, 2)).expr == 0
    assert rs.auc(rs.roc(rs.Uniform(0, 1), law)).expr == R(3, 5)


def test_proportional_odds_and_the_binormal_curve():
    odds = rs.dinegentropy(rs.roc_from_cdf(k * x / (1 + (k - 1) * x), x), base=sp.E)
    assert agrees(odds.subs(k=3), 4 * sp.log(3) - 4)
    assert odds.subs(k=1).expr == 0
    assert rs.auc(rs.roc_from_cdf(NormalCDF(m + b * NormalQuantile(x)), x)).expr == NormalCDF(
        m / sp.sqrt(1 + b**2)
    )


def test_a_density_without_closed_forms_still_has_digits():
    law = rs.from_pdf(sp.exp(x - x**4), x, normalize=True)
    below, above = (integrate.quad(lambda t: np.exp(t - t**4), *limits)[0] for limits in ((-9, 0), (0, 9)))
    assert law.cdf(0).form == "integral"
    assert float(law.cdf(0).evalf(12)) == pytest.approx(below / (below + above), rel=1e-9)


def test_pieces_and_gaps():
    law = rs.from_pdf(sp.Piecewise((R(1, 2), x < 1), (0, x < 2), (R(1, 2), True)), x, (0, 3))
    assert [law.cdf(point).expr for point in (R(1, 2), R(3, 2), R(5, 2))] == [R(1, 4), R(1, 2), R(3, 4)]
    assert law.support == sp.Union(sp.Interval(0, 1), sp.Interval(2, 3))
    assert rs.roc(law, rs.Uniform(0, 3))(R(1, 2)).expr == R(2, 3)
    assert rs.kl_divergence(rs.Uniform(0, 3), law).expr == sp.oo


def test_what_a_density_asks_of_plain_symbols_becomes_its_conditions():
    mean, sd, theta = sp.symbols("mean sd theta")
    normal = rs.from_pdf(sp.exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sp.sqrt(2 * sp.pi)), x)
    assert normal.cdf(0).subs(mean=-1, sd=1).expr == NormalCDF(1)
    tilted = rs.from_pdf(1 + theta * (2 * x - 1), x, (0, 1))
    assert tilted.cdf(R(1, 2)).subs(theta=-1).expr == R(3, 4)
    for result, values in (
        (normal.cdf(0), {"sd": -1}),
        (tilted.cdf(R(1, 2)), {"theta": 2}),
        (lindley(theta).sf(1), {"theta": 0}),
    ):
        with pytest.raises(rs.ConditionError):
            result.subs(values)


def test_a_sign_that_algebra_cannot_settle_is_checked_at_the_values():
    law = rs.from_pdf(1 + d * sp.sin(2 * sp.pi * x), x, (0, 1))
    assert law.cdf(R(1, 2)).subs(d=R(1, 2)).expr == R(1, 2) + 1 / (2 * sp.pi)
    with pytest.raises(rs.ConditionError, match="negative"):
        law.cdf(R(1, 2)).subs(d=2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rs.from_pdf(x, x, (0, 1)), "mass is 1/2; pass normalize=True"),
        (lambda: rs.from_pdf(sp.exp(-a * x), x, HALF_LINE), "mass is 1/a"),
        (lambda: rs.from_pdf(0.3989 * sp.exp(-(x**2) / 2), x), "mass is"),
        (lambda: rs.from_pdf(1 / x, x, (0, 1), normalize=True), "mass is infinite"),
        (lambda: rs.from_pdf(1 / x**2, x, (-1, 1), normalize=True), "mass is infinite"),
        (lambda: rs.from_pdf(3 * x - R(1, 2), x, (0, 1)), "negative between 0 and 1/6"),
        (lambda: rs.from_pdf(1, x, (1, 0)), "low < high"),
        (lambda: rs.from_pdf("2*x", x, (0, 1)), "text"),
        (lambda: rs.from_pdf(2 * x, "x", (0, 1)), "symbol"),
        (lambda: rs.roc_from_cdf(2 * x, x), "must be 1 at 1"),
        (lambda: rs.roc_from_cdf((1 + x) / 2, x), "must be 0 at 0"),
        (lambda: rs.roc_from_cdf(4 * x**2 - 3 * x, x), "falls"),
        (lambda: rs.roc_from_cdf(x + sp.sin(2 * sp.pi * x) / 3, x), "falls"),
        (lambda: rs.roc_from_cdf(sp.Piecewise((x / 2, x < R(1, 2)), (x, True)), x), "jumps"),
        (lambda: rs.roc_from_cdf(sp.sqrt(2 * x - 1), x), "not real"),
        (lambda: rs.roc_from_cdf(rs.Exponential(1)), "outside"),
        (lambda: rs.transform(rs.Normal(0, 1), sp.log(x), x), "not real"),
    ],
)
def test_what_is_no_law_is_refused(make, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        make()


def test_a_transform_need_not_be_monotone():
    assert rs.kl_divergence(rs.transform(rs.Normal(0, 1), x**2, x), rs.ChiSquared(1)).expr == 0
    assert agrees(rs.transform(rs.Cauchy(0, 1), 1 / x, x).cdf(1), R(3, 4))


def test_a_shared_map_cancels():
    pair = [rs.transform(rs.Normal(mean, 1), -x - x**3, x) for mean in (0, m)]
    assert rs.auc(rs.roc(*pair)).expr == NormalCDF(-m / sp.sqrt(2))
    assert rs.kl_divergence(*pair).expr == m**2 / 2
