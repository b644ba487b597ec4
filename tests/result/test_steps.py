"""Every step is an equation, and every one of them holds."""

import pytest
import sympy as sp
from scipy import stats
from sympy.core.function import AppliedUndef

import rocsym as rs
from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.algebra.sampling import sample_points
from tests.support.symbols import R, a, b, d, k, k0, k1, m, m0, m1, s, s0, s1, u, v, x

DERIVATIONS = {
    "binormal area": lambda: rs.auc(rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1))),
    "lognormal divergence": lambda: rs.kl_divergence(rs.LogNormal(m, s), rs.Gamma(k, rate=a)),
    "weibull dinegentropy": lambda: rs.dinegentropy(rs.roc(rs.Weibull(k, a), rs.Weibull(k, b))),
    "gamma area": lambda: rs.auc(rs.roc(rs.Gamma(k0, rate=a), rs.Gamma(k1, rate=b))),
    "area by parts": lambda: rs.auc(rs.roc(rs.Uniform(0, 1), rs.Beta(u, v))),
    "logistic divergence": lambda: rs.kl_divergence(rs.Logistic(0, s), rs.Logistic(d, s)),
    "laplace divergence": lambda: rs.kl_divergence(rs.Laplace(0, s), rs.Laplace(m, s)),
    "uniform area": lambda: rs.auc(rs.roc(rs.Uniform(0, a), rs.Uniform(0, b))),
    "pareto gini": lambda: rs.gini(rs.lorenz_curve(rs.Pareto(k, s))),
    "ratio area": lambda: rs.auc(
        rs.lr_roc(rs.Exponential(a), rs.Exponential(b)), fpr=(0, R(1, 5)), standardize=True
    ),
    "curve": lambda: rs.roc(rs.Normal(0, 1), rs.Gumbel(m, s))(R(1, 5)),
    "trade-off": lambda: rs.tradeoff_curve(rs.Normal(0, 1), rs.Normal(d, 1))(R(1, 5)),
    "lorenz": lambda: rs.lorenz_curve(rs.Pareto(k, s))(R(1, 5)),
    "variance": lambda: rs.auc_variance(rs.roc(rs.Exponential(a), rs.Exponential(b)), 3, 4),
    "precision": lambda: rs.average_precision(rs.roc(rs.Exponential(2 * a), rs.Exponential(a)), R(1, 5)),
    "equal error": lambda: rs.equal_error_rate(rs.roc(rs.Normal(0, 1), rs.Normal(d, s))),
    "privacy": lambda: rs.privacy_delta(rs.Normal(0, 1), rs.Normal(d, 1), 1),
    "ratio variance": lambda: rs.auc_variance(rs.lr_roc(rs.Laplace(0, 1), rs.Laplace(d, 1)), 3, 4),
    "discrete curve": lambda: rs.concentration_curve(rs.Poisson(2), rs.Poisson(3))(R(1, 5)),
    "discrete area": lambda: rs.auc(rs.roc(rs.Geometric(R(1, 2)), rs.Geometric(R(1, 3)))),
    "markers": lambda: rs.gini(
        rs.lr_roc(*(rs.Independent(rs.Normal(t, 1), rs.Normal(0, 1 + t)) for t in (0, 1)))
    ),
    "youden": lambda: rs.youden(rs.roc(rs.Normal(0, 1), rs.Normal(d, s))),
    "lognormal area": lambda: rs.auc(rs.roc(rs.LogNormal(m0, s0), rs.LogNormal(m1, s1), direction="lower")),
    "mixture area": lambda: rs.auc(
        rs.roc(rs.Normal(0, 1), rs.Mixture([(1, rs.Normal(0, 1)), (2, rs.Normal(d, 1))]))
    ),
    "typed odds": lambda: rs.kl_terms(rs.roc_from_cdf(k * x / (1 + (k - 1) * x), x)).cases,
}


@pytest.mark.parametrize("name", DERIVATIONS)
def test_consecutive_steps_are_equal(name):
    result = DERIVATIONS[name]()
    checked = 0
    for point in sample_points(result.conditions, 5)[-2:]:
        values = dict(point)

        def number(expr, values=values):
            # The shift keeps a side that is exactly 0 from being refused.
            return numeric.evaluate(safe.replace(expr, values) + sp.E / 10**20, 14).number

        main_line = [result.substituted(point).evalf(14)]
        for step in result.steps:
            sides = sp.Tuple(step.expr, *[step.subject] * (step.subject is not None))
            if sides.has(sp.Sum) or not Facts().given(step.case).admits(point):
                continue
            if step.expr.has(AppliedUndef) or step.expr.free_symbols - values.keys():
                continue
            for between in step.through:
                assert float(number(between)) == pytest.approx(float(number(step.expr)), rel=1e-12, abs=1e-15)
            if sides.has(AppliedUndef):
                continue
            if step.subject is None:
                main_line.append(number(step.expr))
            elif step.subject.is_Symbol and step.subject not in point:
                values[step.subject] = safe.replace(step.expr, values)
            else:
                assert float(number(step.subject)) == pytest.approx(
                    float(number(step.expr)), rel=1e-12, abs=1e-15
                ), step
            checked += 1
        assert list(map(float, main_line)) == pytest.approx([float(main_line[0])] * len(main_line), rel=1e-12)
    assert checked >= 1


@pytest.mark.parametrize("name", DERIVATIONS)
def test_every_step_says_something(name):
    for step in DERIVATIONS[name]().steps:
        assert step.text and step.subject != step.expr


def test_the_binormal_area_takes_the_three_lines_of_a_textbook():
    steps = DERIVATIONS["binormal area"]().steps
    assert len(steps) == 3
    assert {m1 - m0, s0**2 + s1**2} <= set(steps[1].words)


def test_the_densities_are_equal_at_the_cut_off_that_the_steps_name():
    steps = rs.youden(rs.roc(rs.Normal(0, 1), rs.Normal(1, 2))).steps
    (cut,) = (float(step.expr) for step in steps if "quadratic" in step.text)
    assert stats.norm.pdf(cut) == pytest.approx(stats.norm.pdf(cut, 1, 2), rel=1e-13)
    assert cut > 0


def test_a_variable_gives_way_to_a_parameter_of_its_name_in_every_step():
    t, c = sp.symbols("t c", positive=True)
    steps = rs.youden(rs.roc(rs.Normal(0, t), rs.Normal(c, t))).steps
    variables = {
        each.name for step in steps for each in sp.Tuple(step.expr, step.subject or 0).atoms(sp.Dummy)
    }
    assert len(variables) == 2 and not variables & {"t", "c"}
