"""Whole results, and their roots, integrals and sums, in the hands of SymPy and mpmath."""

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import rocsym as rs
from rocsym.special import GammaP, NormalCDF, NormalQuantile, TricomiU
from rocsym.symbolic.held import Held

a, m, x = sp.symbols("a m x")
HALF = sp.S.Half


def auc(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def binormal():
    return auc(rs.Normal(0, 1), rs.Normal(m, 1))


def mixture(mean):
    return rs.Mixture([(1, rs.Normal(0, 1)), (2, rs.Normal(mean, 1))])


def area_of_counts(rate):
    k, cases = np.arange(80), stats.nbinom(2.5, 0.5)
    return stats.poisson(rate).pmf(k) @ (cases.sf(k) + cases.pmf(k) / 2)


# A result in a, and its value by SciPy or mpmath.
IMPLICIT = {
    "root": (
        lambda: mixture(a).quantile(HALF),
        lambda a: float(mp.findroot(lambda t: mp.ncdf(t) + 2 * mp.ncdf(t - a) - 1.5, 1)),
    ),
    "integral": (
        lambda: auc(rs.Weibull(a, 1), rs.LogNormal(0, 1)),
        lambda a: stats.lognorm(1).expect(stats.weibull_min(a).cdf),
    ),
    "sum": (lambda: auc(rs.Poisson(a), rs.NegativeBinomial(2.5, 0.5)), area_of_counts),
}


@pytest.mark.parametrize("kind", IMPLICIT)
def test_what_has_no_closed_form_has_values(kind):
    build, reference = IMPLICIT[kind]
    result, values = build(), [reference(1.5), reference(2)]
    assert result.form != "closed"
    assert sp.lambdify(a, result)(np.array([1.5, 2])) == pytest.approx(values, rel=1e-8)
    assert float(sp.N(result.expr.subs(a, 2))) == pytest.approx(values[1], rel=1e-8)
    assert float(sp.nsolve(result - values[0], a, 1.4)) == pytest.approx(1.5, rel=1e-6)


@pytest.mark.parametrize("kind", ["root", "integral"])
def test_sympy_is_kept_from_their_calculus(kind):
    expr = IMPLICIT[kind][0]().expr
    with pytest.raises(rs.RocsymError, match=r"Result\.solve"):
        sp.solve(expr - HALF, a)
    with pytest.raises(rs.RocsymError, match=r"Result\.series"):
        sp.series(expr, a, 1, 2)
    with pytest.raises(rs.RocsymError, match="to_code"):
        sp.pycode(expr)
    assert float(sp.simplify(expr).subs(a, 2).evalf()) == pytest.approx(IMPLICIT[kind][1](2), rel=1e-8)


def test_a_constant_root_loses_no_solution():
    equation = NormalCDF(m - IMPLICIT["root"][0]().subs(a=2).expr) - HALF
    assert [*map(float, sp.solve(equation, m))] == pytest.approx([IMPLICIT["root"][1](2)])
    with pytest.raises(rs.RocsymError, match=r"Result\.solve"):
        sp.solveset(equation, m, sp.Reals)


def test_a_result_goes_into_the_solvers():
    equation, root = binormal() - 0.9, pytest.approx(2**0.5 * special.ndtri(0.9))
    assert float(sp.nsolve(equation, m, 1)) == root
    assert [*map(float, sp.solve(equation, m))] == [*map(float, sp.solveset(equation, m, sp.Reals))] == [root]


def test_n_of_a_result_has_right_digits():
    with mp.workdps(60):
        assert mp.almosteq(sp.N(rs.Normal(0, 1).cdf(10).apply(sp.log), 25) / mp.log(mp.ncdf(10)), 1, 1e-24)


def test_lambdify_keeps_tails_and_cases():
    points = np.array([-1, 0, 1e-50, 1, np.inf])
    found = sp.lambdify(x, rs.Gamma(2.5, rate=1).cdf(x))(points)
    assert found == pytest.approx(stats.gamma(2.5).cdf(points), rel=1e-12, abs=0)
    assert sp.lambdify(x, NormalQuantile(x))(1e-300) == pytest.approx(stats.norm.ppf(1e-300))
    assert sp.lambdify(x, rs.Sample(range(3000)).cdf(x))(np.array([-1, 299.5])) == pytest.approx([0, 0.1])


def test_lambdify_takes_the_callers_own_function_and_refuses_other_libraries():
    assert sp.lambdify(x, NormalCDF(x), {"NormalCDF": abs})(-7) == 7
    with pytest.raises(rs.ParameterError, match="mpmath"):
        sp.lambdify(x, NormalCDF(x), "cmath")


def test_a_held_number_is_not_multiplied_out():
    assert mp.almosteq(sp.lambdify(x, x * 3 ** Held(10**9), "mpmath")(1), mp.power(3, 10**9))
    assert sp.lambdify(x, x * sp.log(Held(10**30)))(1) == pytest.approx(30 * np.log(10))
    assert GammaP(5000, x).rewrite(sp.lowergamma).has(sp.lowergamma)


def test_limits_are_right_or_refused():
    assert sp.limit(binormal(), m, sp.oo) == 1
    assert sp.limit(GammaP(7, x) / x**7, x, 0) == 1 / sp.factorial(7)
    for expr, to in ((x * TricomiU(1, 2, x), 0), (GammaP(x, 1), 0), (GammaP(x, x), sp.oo)):
        with pytest.raises(rs.RocsymError, match=r"Result\.limit"):
            sp.limit(expr, x, to)


def test_mpmath_takes_a_result_at_its_precision():
    area = binormal().subs(m=1)
    with mp.workdps(60):
        value = mp.ncdf(mp.sqrt(0.5))
        for found in (mp.mpmathify(area), mp.mpf(area), mp.sqrt(area) ** 2, mp.mpf(0) + area):
            assert isinstance(found, mp.mpf) and mp.almosteq(found, value, 1e-59)
        assert mp.mpmathify(rs.Result(sp.Rational(1, 3))) == mp.mpf(1) / 3
    ends = [sp.oo, -sp.oo, sp.log(4) - 2 * sp.log(2)]
    assert [mp.mpmathify(rs.Result(each)) for each in ends] == [mp.inf, -mp.inf, 0]
    with pytest.raises(rs.ParameterError, match="value for m"):
        mp.mpmathify(binormal())


def test_n_of_a_curve_keeps_its_rate():
    curve = rs.roc(rs.Exponential(2), rs.Exponential(1))
    (rate,) = curve.expr.free_symbols
    assert float(sp.N(curve).subs(rate, 0.25)) == pytest.approx(0.5)
