from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats
from scipy.special import rel_entr

import rocsym as rs
from tests.support.discrete_twins import POINTS, TWINS, Polygon, R

a, b, n, x = sp.symbols("a b n x")

PAIRS = [
    ("small poisson", "poisson"),
    ("binomial", "poisson"),
    ("poisson", "pascal"),
    ("geometric", "small poisson"),
    ("inflated", "poisson"),
    ("two rates", "poisson"),
    ("table", "binomial"),
    ("polya", "table"),
    ("biased", "certain"),
]


@pytest.mark.parametrize("order", ["higher", "lower", "ratio"])
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_every_measure_agrees_with_brute_force(first, second, order):
    (controls, p), (cases, q) = TWINS[first], TWINS[second]
    curve = rs.lr_roc(controls, cases) if order == "ratio" else rs.roc(controls, cases, order)
    twin, threshold = Polygon(p, q, order), rs.best_threshold(curve, prevalence=R(5, 12))
    gain = float(rs.sensitivity(curve, threshold)) - 1.4 * (1 - float(rs.specificity(curve, threshold)))
    for found, expected in [
        (curve(0.37), twin(0.37)),
        (rs.auc(curve), twin.area()),
        (rs.auc(curve, fpr=(0.13, 0.61)), twin.area(0.61) - twin.area(0.13)),
        (rs.youden(curve), twin.gain(1)),
        (gain, twin.gain(1.4)),
        (rs.equal_error_rate(curve), twin.equal_error()),
        (rs.average_precision(curve, 0.2), twin.average_precision(0.2)),
        (rs.auc_variance(curve, 4, 7), twin.variance(4, 7)),
    ]:
        assert float(found) == pytest.approx(expected, abs=1e-9)
    assert rs.is_proper(curve) == twin.is_concave()
    assert float(curve.formula.subs(q=0.37)) == pytest.approx(twin(0.37))


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_divergences_and_the_laws_of_the_ratio(first, second):
    (controls, p), (cases, q) = TWINS[first], TWINS[second]
    assert float(rs.kl_divergence(controls, cases)) == pytest.approx(rel_entr(p, q).sum())
    assert float(rs.kl_divergence(cases, controls)) == pytest.approx(rel_entr(q, p).sum())
    ratio = rs.likelihood_ratio(controls, cases)
    assert float(ratio(3)) == pytest.approx(q[3] / p[3])
    for law, masses in ((ratio.controls, p), (ratio.cases, q)):
        for level in (0, 0.3, 1.1, 50):
            assert float(law.cdf(level)) == pytest.approx(masses[q <= level * p].sum(), abs=1e-12)
        assert law.cdf(sp.oo) == 1
    median = float(ratio.controls.quantile(0.45))
    assert p[q < median * p * (1 - 1e-9)].sum() < 0.45 <= p[q <= median * p * (1 + 1e-9)].sum()


@pytest.mark.parametrize(
    ("family", "twin"),
    [
        (rs.Bernoulli, stats.bernoulli),
        (lambda p: rs.Binomial(3, p), lambda p: stats.binom(3, p)),
        (rs.Poisson, stats.poisson),
        (rs.Geometric, stats.geom),
    ],
)
def test_closed_forms_hold_everywhere(family, twin):
    first, second = family(a), family(b)
    results = rs.kl_divergence(first, second), rs.auc(rs.roc(first, second)), rs.auc(rs.lr_roc(first, second))
    assert {each.form for each in results} == {"closed"}
    for one, other in [(0.3, 0.6), (0.7, 0.4), (0.5, 0.5), (1, 0.5), (0.5, 1), (1, 1), (0, 0.5), (0.5, 0)]:
        if family is not rs.Geometric or one * other:
            p, q = twin(one).pmf(POINTS), twin(other).pmf(POINTS)
            expected = rel_entr(p, q).sum(), Polygon(p, q, "higher").area(), Polygon(p, q, "ratio").area()
            assert [float(each.subs(a=one, b=other)) for each in results] == pytest.approx(expected)


def test_binomials_of_symbolic_size():
    divergence = rs.kl_divergence(rs.Binomial(n, a), rs.Binomial(n, b))
    p, q = stats.binom.pmf(POINTS, 30, 0.2), stats.binom.pmf(POINTS, 30, 0.1)
    assert divergence.form == "closed"
    assert float(divergence.subs(n=30, a=0.2, b=0.1)) == pytest.approx(rel_entr(p, q).sum())
    area = rs.auc(rs.lr_roc(rs.Binomial(n, a), rs.Binomial(n, b)))
    assert float(area.subs(n=30, a=0.2, b=0.1)) == pytest.approx(Polygon(p, q, "ratio").area())


def test_a_series_is_enclosed_to_many_digits():
    result = rs.kl_divergence(rs.Geometric(0.25), rs.Poisson(3))
    with mpmath.workdps(60):
        masses = (
            (mpmath.mpf(0.75) ** (k - 1) / 4, mpmath.exp(-3) * 3**k / mpmath.factorial(k))
            for k in range(1, 600)
        )
        expected = mpmath.fsum(p * mpmath.log(p / q) for p, q in masses)
    assert result.form == "integral"
    assert result.enclose(40).a < expected < result.enclose(40).b


def test_large_rates():
    k = np.arange(9000, 11200)
    expected = stats.poisson.pmf(k, 1e4) @ (stats.nbinom.sf(k, 1e4, 0.5) + stats.nbinom.pmf(k, 1e4, 0.5) / 2)
    assert float(rs.auc(rs.roc(rs.Poisson(1e4), rs.NegativeBinomial(1e4, 0.5)))) == pytest.approx(expected)
    tiny = rs.auc(rs.roc(rs.Poisson(900), rs.Poisson(2)))
    assert tiny.by_definition().evalf(20) == tiny.evalf(20)


def test_limits_are_errors_and_never_answers(monkeypatch):
    wide = rs.NegativeBinomial(2.5, 1e-6), rs.NegativeBinomial(3.25, 1e-6)
    with pytest.raises(rs.PrecisionError, match="limit"):
        rs.auc(rs.roc(*wide)).evalf()
    far = [rs.Mixture([(1, rs.Poisson(rate)), (1, rs.Poisson(10**7 - rate))]) for rate in (1e6, 2e6)]
    with pytest.raises(rs.ParameterError, match="limit"):
        rs.auc(rs.lr_roc(*far))
    many = rs.Sample(np.arange(3000))
    with pytest.raises(rs.ParameterError, match="limit"):
        rs.youden(rs.roc(many, rs.Normal(a, 1)))
    with pytest.raises(rs.ConditionError, match="turns at a point"):
        rs.auc(rs.lr_roc(rs.Poisson(a), rs.NegativeBinomial(2, b)))
    monkeypatch.setattr("rocsym.numeric.series.MOST_TERMS", 500)
    with pytest.raises(rs.PrecisionError, match="500 terms"):
        rs.kl_divergence(rs.Geometric(1e-4), rs.Poisson(3)).evalf()


def test_counts_against_a_density():
    counts, normal = rs.Poisson(2), rs.Normal(3, 1)
    expected = stats.poisson.pmf(POINTS, 2) @ stats.norm.sf(POINTS, 3)
    assert float(rs.auc(rs.roc(counts, normal))) == pytest.approx(expected)
    assert float(rs.auc(rs.roc(normal, counts, "lower"))) == pytest.approx(expected)
    assert float(rs.roc(normal, counts)(0.3)) == pytest.approx(stats.poisson.sf(stats.norm.isf(0.3, 3), 2))
    assert rs.kl_divergence(counts, normal) == rs.kl_divergence(normal, counts) == sp.oo
    assert rs.auc(rs.lr_roc(counts, normal)) == 1
    assert float(rs.youden(rs.roc(rs.Bernoulli(0.3), normal))) == pytest.approx(stats.norm.sf(1, 3))


def _detected(share, mean, at):
    return rs.Mixture([(share, rs.Sample([at])), (1 - share, rs.Normal(mean, 1))])


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("second_atom", [0, 1])
def test_atoms_beside_densities(direction, second_atom):
    curve = rs.roc(_detected(0.5, 0, 0), _detected(0.25, 1, second_atom), direction)
    cells = np.linspace(-9, 10, 19 * 2000 + 1)
    masses = []
    for share, mean, at in ((0.5, 0, 0), (0.25, 1, second_atom)):
        between = (1 - share) * np.diff(stats.norm.cdf(cells, mean))
        masses.append(np.column_stack([share * np.isclose(cells[:-1], at), between]).ravel())
    twin = Polygon.of_segments(*(each[:: -1 if direction == "higher" else 1] for each in masses))
    for found, expected in [
        (curve(0.1), twin(0.1)),
        (curve(0.5), twin(0.5)),
        (rs.auc(curve), twin.area()),
        (rs.auc(curve, fpr=(0.1, 0.6)), twin.area(0.6) - twin.area(0.1)),
        (rs.auc(curve, fpr=(0, 0.9)), twin.area(0.9)),
        (rs.youden(curve), twin.gain(1)),
        (rs.equal_error_rate(curve), twin.equal_error()),
        (rs.auc_variance(curve, 4, 7), twin.variance(4, 7)),
    ]:
        assert float(found) == pytest.approx(expected, abs=1e-6)
    assert not rs.is_proper(curve)


def test_a_limit_of_detection():
    controls, cases = (
        rs.Mixture([(share, rs.Sample([0])), (1 - share, rs.Exponential(rate))])
        for share, rate in ((0.75, 2), (0.25, 1))
    )
    spread = integrate.quad(lambda t: rel_entr(0.5 * np.exp(-2 * t), 0.75 * np.exp(-t)), 0, 50)[0]
    assert float(rs.kl_divergence(controls, cases)) == pytest.approx(rel_entr(0.75, 0.25) + spread)
    assert rs.is_proper(rs.roc(controls, cases))
    assert rs.gini(rs.lorenz_curve(cases)) == R(1, 4) + R(3, 4) / 2
    with pytest.raises(rs.ConditionError, match="no threshold is best"):
        rs.best_threshold(rs.roc(rs.Normal(0, 1), rs.Sample([1])))


@pytest.mark.parametrize("name", ["binomial", "poisson", "geometric", "polya", "table", "inflated", "biased"])
def test_gini_is_the_relative_mean_difference(name):
    law, masses = TWINS[name]
    expected = masses @ abs(POINTS[:, None] - POINTS) @ masses / (2 * masses @ POINTS)
    assert float(rs.gini(rs.lorenz_curve(law))) == pytest.approx(expected)


def test_transforms():
    falling = [rs.transform(rs.Poisson(rate), sp.exp(-x), x) for rate in (2, 3)]
    assert float(falling[0].cdf(0.1)) == pytest.approx(stats.poisson.sf(2, 2))
    assert (falling[0].cdf(0), falling[0].quantile(0), falling[0].quantile(1)) == (0, 0, 1)
    expected = stats.skellam.sf(0, 2, 3) + stats.skellam.pmf(0, 2, 3) / 2
    assert float(rs.auc(rs.roc(*falling))) == pytest.approx(expected)
    assert rs.transform(rs.Binomial(2, a), (x - 1) ** 2, x).pdf(1).subs(a=0.25) == R(10, 16)
    assert rs.transform(rs.Sample([-1, 1, 2]), x**2, x) == rs.Sample([1, 1, 4])
    for function in (sp.log(x), (x - 3) ** 2, 1 / (2 * x - 5)):
        with pytest.raises(rs.ConditionError):
            rs.transform(rs.Poisson(2), function, x)
    with pytest.raises(rs.ParameterError, match="same function"):
        rs.youden(rs.roc(falling[0], rs.Poisson(1)))


@pytest.mark.parametrize(("low", "high"), [(1, 3), (2.5, 2.6), (0, 2), (3, 1)])
def test_youden_of_symbolic_poisson_laws_is_closed(low, high):
    a, b = sp.symbols("a b")
    index = rs.youden(rs.roc(rs.Poisson(a), rs.Poisson(b)))
    counts = np.arange(-1, 60)
    expected = np.max(stats.poisson.sf(counts, high) - stats.poisson.sf(counts, low))
    assert (index.form, float(index.subs(a=low, b=high))) == ("closed", pytest.approx(expected, abs=1e-14))


def test_a_symbolic_threshold_that_falls_on_a_tie():
    # At 1/4 against 3/4 the ratio is 1 at five successes, which then count as negative.
    a, b = sp.symbols("a b")
    threshold = rs.best_threshold(rs.roc(rs.Binomial(10, a), rs.Binomial(10, b)))
    assert threshold.subs(a=0.25, b=0.75).evalf() == sp.Float(5)


def test_a_symbolic_binomial_test_is_proper_if_the_cases_succeed_more():
    n, a, b = sp.symbols("n a b")
    condition = rs.is_proper(rs.roc(rs.Binomial(n, a), rs.Binomial(n, b)))
    for low, high in product([0, sp.S(1) / 3, sp.S(1) / 2, 1], repeat=2):
        assert condition.subs({n: 4, a: low, b: high}) == (low <= high)
