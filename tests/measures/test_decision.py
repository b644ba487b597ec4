import itertools
from fractions import Fraction

import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from rocsym.special import NormalCDF, OwenT
from tests.support.symbols import R, a, agrees, b, d, k, m, m0, m1, n, s, s0, s1, x


def phi(z):
    return (1 + sp.erf(z / sp.sqrt(2))) / 2


def test_the_binormal_measures_are_closed():
    shift = rs.roc(rs.Normal(0, 1), rs.Normal(d, 1))
    assert rs.youden(shift).expr == 2 * NormalCDF(d / 2) - 1
    assert rs.equal_error_rate(rs.roc(rs.Normal(0, 1), rs.Normal(d, s))).expr == NormalCDF(-d / (1 + s))
    assert agrees(rs.best_threshold(shift, prevalence=0.1, cost_ratio=3).subs(d=2), 1 + sp.log(3) / 2)
    assert rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, s)), fpr=(0, 0.2)).form == "closed"


def test_the_proper_binormal_area():
    area = rs.auc(rs.lr_roc(rs.Normal(0, 1), rs.Normal(m, s)))
    assert area.subs(m=1, s=2).expr == 1 - 2 * OwenT(1 / sp.sqrt(5), R(4, 3))
    # Equal means: P(|Y| > |X|) for centred normals.
    assert agrees(area.subs(m=0, s=R(1, 2)), 2 * sp.atan(2) / sp.pi)
    assert agrees(area.subs(m=-2, s=1), phi(sp.sqrt(2)))


def test_the_equal_error_rate_at_a_corner_of_the_level_sets():
    # By symmetry the threshold is the midpoint, and a Cauchy variable exceeds 1 with chance 1/4.
    assert rs.equal_error_rate(rs.lr_roc(rs.Cauchy(0, 1), rs.Cauchy(2, 1))).expr == R(1, 4)


def test_the_repair_of_an_improper_curve():
    curve = rs.roc_from_cdf(rs.Beta(2, 6))
    assert (rs.is_proper(curve), rs.is_proper(rs.lr_roc(curve))) == (False, True)
    assert str(rs.auc(rs.lr_roc(curve)).evalf(7)) == "0.7826056"
    assert rs.is_proper(rs.roc_from_cdf(x + 2 * x**2 * (1 - x) ** 2, x)) is False


def test_the_condition_for_a_proper_curve():
    condition = rs.is_proper(rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1)))
    points = [(0, 1, 1, 1), (0, 1, 0, 1), (1, 1, 0, 1), (0, 1, 1, 2)]
    answers = [bool(condition.subs(dict(zip((m0, s0, m1, s1), point, strict=True)))) for point in points]
    assert answers == [True, True, False, False]


def test_unequal_supports_lift_the_ratio_curve():
    pair = rs.Uniform(1, 2), rs.Uniform(0, 4)
    assert [rs.lr_roc(*pair)(q).expr for q in (0, R(1, 2), 1)] == [R(3, 4), R(7, 8), 1]
    assert rs.concentration_curve(*pair)(1).expr == R(1, 4)
    assert rs.likelihood_ratio(*pair).cases.sf(10**9).expr == R(3, 4)


def test_turning_points_without_a_formula_wait_for_numbers():
    curve = rs.lr_roc(rs.Normal(0, 1), rs.Logistic(m, R(3, 4)))
    value = curve(0.1)
    assert value.form == "integral"
    assert value.subs(m=1).evalf(12) == curve.subs(m=1)(0.1).evalf(12)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"fpr": (0, R(1, 4))}, R(1, 12)),
        ({"fpr": (R(1, 4), 1)}, R(7, 12)),
        ({"tpr": (R(1, 2), 1)}, R(5, 24)),
        ({"fpr": (0, R(1, 4)), "standardize": True}, R(13, 21)),
        ({"tpr": (R(1, 2), 1), "standardize": True}, R(11, 18)),
        ({"standardize": True}, R(2, 3)),
    ],
)
def test_partial_areas_under_the_square_root(options, expected):
    assert rs.auc(rs.roc(rs.Exponential(2), rs.Exponential(1)), **options).expr == expected


def test_the_variance_of_hanley_and_mcneil():
    area = a / (a + b)
    q1, q2 = area / (2 - area), 2 * area**2 / (1 + area)
    expected = (area * (1 - area) + (k - 1) * (q1 - area**2) + (n - 1) * (q2 - area**2)) / (n * k)
    assert sp.simplify(rs.auc_variance(rs.roc(rs.Exponential(a), rs.Exponential(b)), n, k) - expected) == 0


def test_the_variance_with_ties_by_enumeration():
    # The ratio is 1/2 on the left half and 3/2 on the right.
    cases = rs.Mixture([(1, rs.Uniform(0, 1)), (3, rs.Uniform(1, 2))])
    moments = [Fraction(0), Fraction(0)]
    for xs in itertools.product((0, 1), repeat=2):
        for ys in itertools.product((0, 1), repeat=3):
            chance = Fraction(3 ** sum(ys), 4 * 4**3)
            area = sum(Fraction(1 + y - x, 2) for x in xs for y in ys) / 6
            moments = [moments[0] + chance * area, moments[1] + chance * area**2]
    assert rs.auc_variance(rs.lr_roc(rs.Uniform(0, 2), cases), 2, 3) == moments[1] - moments[0] ** 2


def test_the_privacy_of_the_gaussian_and_laplace_mechanisms():
    # Balle and Wang (2018), and Balle, Barthe and Gaboardi (2018).
    assert agrees(
        rs.privacy_delta(rs.Normal(0, 1), rs.Normal(d, 1), 1).subs(d=1), phi(-R(1, 2)) - sp.E * phi(-R(3, 2))
    )
    laplace = rs.privacy_delta(rs.Laplace(0, 1), rs.Laplace(2, 1), a)
    assert [laplace.subs(a=epsilon).expr for epsilon in (1, 2, 3)] == [1 - sp.exp(-R(1, 2)), 0, 0]
    assert rs.privacy_delta(rs.Uniform(0, 1), rs.Uniform(0, 4), 5).expr == R(3, 4)
    assert rs.tradeoff_curve(rs.Laplace(0, 1), rs.Laplace(1, 1))(0.2).expr == 5 * sp.exp(-1) / 4


def test_the_best_threshold_may_be_an_end():
    curve = rs.roc(rs.Exponential(2), rs.Exponential(1))
    assert rs.best_threshold(curve).expr == sp.log(2)
    assert rs.best_threshold(curve, prevalence=0.9).expr == 0
    assert rs.best_threshold(rs.roc(rs.Exponential(1), rs.Exponential(2)), prevalence=0.1).expr == sp.oo
    assert rs.best_threshold(rs.lr_roc(curve), prevalence=0.2, cost_ratio=2).expr == 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda curve: rs.auc(rs.reflected(curve)), "gini"),
        (lambda curve: rs.auc(curve, fpr=(0.5, 0.2)), "low < high"),
        (lambda curve: rs.auc(curve, fpr=0.2), "range"),
        (lambda curve: rs.auc(curve, fpr=(0, 20)), "between 0 and 1"),
        (lambda curve: rs.auc(curve, fpr=(0, 1), tpr=(0, 1)), "not both"),
        (lambda curve: rs.auc(curve.controls), "needs a curve"),
        (lambda curve: rs.average_precision(curve), "prevalence"),
        (lambda curve: rs.best_threshold(curve, prevalence=1), "prevalence"),
        (lambda curve: rs.auc_variance(curve, 2.5, 3), "whole number"),
        (lambda curve: rs.privacy_delta(curve.controls, curve.cases, -1), "epsilon"),
        (lambda curve: rs.dinegentropy(curve, base=1), "above 1"),
        (lambda curve: curve(1.5), "between 0 and 1"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        call(rs.roc(rs.Normal(0, 1), rs.Normal(1, 1)))


@pytest.mark.parametrize("family", [rs.Logistic, rs.Gumbel])
def test_a_location_family_is_proper_only_for_an_upward_shift(family):
    # Unequal scales make the log ratio infinite, with one sign, at both ends.
    mean, scale = sp.symbols("m s")
    assert rs.is_proper(rs.roc(family(0, 1), family(mean, scale))) == sp.Eq(scale, 1) & (mean >= 0)


def test_a_binormal_average_precision_is_proved():
    def precision(x):
        tpr = stats.norm.sf(x, 1.3, 0.7)
        return stats.norm.pdf(x, 1.3, 0.7) * tpr / (tpr + 4 * stats.norm.sf(x))

    found = rs.average_precision(rs.roc(rs.Normal(0, 1), rs.Normal(1.3, 0.7)), 0.2).evaluate(15)
    assert found.proved
    assert float(found.number) == pytest.approx(integrate.quad(precision, -8, 12)[0], rel=1e-9)


def test_no_case_depends_on_the_marker():
    """The area is the cases' mean rank by ratio, here on a grid of the controls' quantiles."""
    ranks = [(k + 0.5) / 40_000 for k in range(40_000)]
    points = stats.t.ppf(ranks, 5)
    ratios = sorted(stats.t.pdf(points, 5, 1) / stats.t.pdf(points, 5))
    expected = sum(rank * ratio for rank, ratio in zip(ranks, ratios, strict=True)) / len(ranks)
    area = rs.auc(rs.lr_roc(rs.StudentT(5, 0, 1), rs.StudentT(5, 1, 1)))
    assert float(area) == pytest.approx(expected, abs=1e-4)
