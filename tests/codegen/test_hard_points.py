"""Generated code next to removable singularities, at infinity, and at the conditions. Expected values are mpmath's."""

import shutil
import subprocess
from contextlib import suppress

import mpmath
import numpy as np
import pytest
import sympy as sp

import rocsym as rs
from rocsym.special import BetaI, GammaQ, NormalQuantile

a, b, n, x = sp.symbols("a b n x")
INF = np.inf
mp = mpmath.mp.clone()
mp.dps = 150


@pytest.fixture(params=["function", "python", "r"])
def run(request, tmp_path):
    """Evaluates a result at columns of values, by one of the three kinds of code."""
    if request.param == "r" and not shutil.which("Rscript"):
        pytest.skip("R is not installed")

    def evaluate(result, *columns):
        if request.param == "function":
            return result.to_function()(*columns).tolist()
        if request.param == "python":
            exec(result.to_code(), namespace := {})
            return namespace["formula"](*columns).tolist()
        vectors = (
            ", ".join(float(each).hex().replace("inf", "Inf") for each in np.ravel(c)) for c in columns
        )
        call = f"formula({', '.join(f'c({each})' for each in vectors)})"
        (script := tmp_path / "formula.R").write_text(f'{result.to_code("r")}\ncat(sprintf("%.17g", {call}))')
        done = subprocess.run(["Rscript", script], capture_output=True, text=True, timeout=60)
        if done.returncode:
            raise ValueError(done.stderr)
        return [float(word) for word in done.stdout.split()]

    return evaluate


def logistic_auc(d):
    return mp.exp(d) * (mp.expm1(d) - d) / mp.expm1(d) ** 2


def logistic_area():
    return rs.auc(rs.roc(rs.Logistic(0, 1), rs.Logistic(x, 1)))


def slope(function, mp_function, place):
    at = sp.Rational(place)
    return (
        lambda: rs.Result((function(x) - function(at)) / (x - at)),
        lambda t: (mp_function(t) - mp_function(mp.mpf(place))) / (t - place),
        place,
    )


SINGULAR = {
    "logistic AUC": (logistic_area, logistic_auc, 0),
    "its derivative": (
        lambda: logistic_area().diff(x),
        lambda d: (logistic_auc(d + d * 1e-20) - logistic_auc(d)) / (d * 1e-20),
        0,
    ),
    "binormal cut-off": (
        lambda: rs.best_threshold(rs.roc(rs.Normal(0, 1), rs.Normal(3, x))),
        lambda s: mp.findroot(lambda c: c**2 - ((c - 3) / s) ** 2 - 2 * mp.log(s), 1.5),
        1,
    ),
    "gamma K-L": (
        lambda: rs.kl_divergence(rs.Gamma(x, rate=1), rs.Exponential(1)) / (x - 1) ** 2,
        lambda k: ((k - 1) * mp.digamma(k) - mp.loggamma(k)) / (k - 1) ** 2,
        1,
    ),
    "third order": (
        lambda: rs.Result((sp.sin(x) - sp.atan(x)) / x**3),
        lambda t: (mp.sin(t) - mp.atan(t)) / t**3,
        0,
    ),
    "gamma tail": slope(
        lambda t: GammaQ(sp.S(5) / 2, t), lambda t: mp.gammainc(2.5, t, regularized=True), 90
    ),
    "beta tail": slope(
        lambda t: BetaI(sp.S(5) / 2, 3, t), lambda t: mp.betainc(2.5, 3, 0, t, regularized=True), 0.75
    ),
}


@pytest.mark.parametrize("name", SINGULAR)
def test_on_and_next_to_a_removable_singularity(name, run):
    result, exact, place = SINGULAR[name]
    points = [place + step * (place or 1) for step in (0, 2.3e-16, -1e-9, 1e-4, -1e-2)]
    expected = [float(exact(mp.mpf(point) + mp.mpf(1e-30) * (point == place))) for point in points]
    assert run(result(), points) == pytest.approx(expected, rel=2e-11, abs=0)


@pytest.mark.parametrize(
    ("formula", "point"),
    [
        (a / b, (0, 0)),
        (a / b, (1, 0)),
        (a**b, (0, 0)),
        (a**b, (0, -1)),
        (sp.atan(1 / a), (0,)),
        (sp.exp(-a / b**2), (0, 0)),
        (sp.sin(b) / b * a**2 / (a**2 + b**2), (0, 0)),
        (sp.atan(1 / (a**2 + b**2 - 25)), (3, 4)),
    ],
    ids=str,
)
def test_no_number_where_there_is_no_limit(formula, point, run):
    with suppress(rs.ConditionError):
        assert np.isnan(run(rs.Result(formula), *([each] for each in point))).all()


def test_a_cut_off_whose_other_cases_have_no_value(run):
    cut = rs.best_threshold(rs.roc(rs.Normal(0, 1), rs.Normal(3, x)), prevalence=0.1)
    assert run(cut, [1 - 2**-53, 1 + 2**-52]) == pytest.approx([1.5 + np.log(9) / 3] * 2, rel=1e-13)


def test_a_divisor_that_underflows(run):
    normal, gumbel = rs.Normal(0, 1), rs.Gumbel(0, 1)
    exact = [float(mp.npdf(each) / mp.ncdf(-each)) for each in (38, 50)]
    assert run(normal.pdf(x) / normal.sf(x), [38, 50]) == pytest.approx(exact, rel=1e-11)
    assert run(gumbel.pdf(x) / gumbel.sf(x), [740]) == pytest.approx([1], rel=1e-11)


def test_next_to_a_jump_or_a_pole(run):
    tail = rs.Normal(0, 1).cdf(x)
    assert run((2 * tail).apply(sp.floor), [0, 11]) == [1, 1]
    assert run(tail.apply(sp.atanh), [11]) == pytest.approx([float(mp.atanh(mp.ncdf(11)))], rel=1e-11)
    assert run(rs.Result(sp.floor(x / 49)), [49, 48]) == [1, 0]


def test_a_quantile_that_cancels(run):
    result = rs.Result(NormalQuantile(x) - NormalQuantile(sp.S(1) / 4))
    exact = mp.sqrt(2) * (mp.erfinv(2 * mp.mpf(0.25 + 1e-13) - 1) - mp.erfinv(-0.5))
    assert run(result, [0.25 + 1e-13]) == [pytest.approx(float(exact), rel=2e-11, abs=0)]


def test_on_one_singularity_and_next_to_another(run):
    result = rs.Result((sp.exp(a**2 - 4) - 1) / (a**2 - 4) * (sp.exp(b) - 1 - b) / b**2)
    assert run(result, [2, -2], [1e-9, 0]) == pytest.approx([0.5 + 1e-9 / 6, 0.5], rel=1e-14)


def test_a_tail_beyond_all_precision(run):
    assert run(rs.Gumbel(0, 1).pdf(x), [-1e10, -1e300, 1e300]) == [0, 0, 0]


def test_exponents_that_cancel():
    area = rs.auc(rs.roc(rs.HalfNormal(a), rs.Exponential(b))).to_function()
    assert area(4.2e5, 3.07e6) == pytest.approx(np.sqrt(2 / np.pi) / (4.2e5 * 3.07e6), rel=1e-11, abs=0)


def test_an_exponential_integral_that_mpmath_misses():
    value = rs.Result(sp.expint(a, x)).to_function()(1870.8, 600)
    assert value == pytest.approx(np.exp(-600) / 2470.8, rel=1e-3, abs=0)  # DLMF 8.20.6


def test_many_points_that_cancel():
    shifts = np.linspace(-1e-9, 1e-9, 5001)
    np.testing.assert_allclose(logistic_area().to_function()(shifts), 0.5 + shifts / 6, rtol=1e-14)


def test_a_divisor_that_overflows():
    value = rs.Result(sp.exp(x) / (sp.exp(x) - 1) ** 3 * (x - 2)).to_function()(300)
    assert value == pytest.approx(float(298 * mp.exp(-600)), rel=1e-11, abs=0)


def test_a_function_that_code_has_only_in_doubles_gives_no_noise():
    result = rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(1, 2)), fpr=(a, b))
    exec(result.to_code(), namespace := {})
    assert np.isnan(namespace["formula"](0.5, 0.5 + 2**-50))
    assert result.to_function()(0.5, 0.5 + 2**-50) == pytest.approx(
        float(mp.ncdf(0.5)) / 2**50, rel=1e-12, abs=0
    )


@pytest.mark.parametrize(
    "law", [rs.Gamma(a, rate=1), rs.Rice(a, 1), rs.Laplace(a, 1), rs.Poisson(a)], ids=str
)
def test_thresholds_at_infinity(law, run):
    assert run(law.cdf(x) + 2 * law.sf(x) + law.pdf(x), 2, [INF, -INF]) == [1, 2]


def test_two_thresholds_at_infinity(run):
    law = rs.Exponential(1)
    assert run(law.cdf(b) - law.cdf(a), [-INF, 0, np.log(2)], INF) == pytest.approx([1, 1, 0.5])


def test_a_parameter_at_infinity_gives_the_limit_or_an_error():
    area = rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b)))
    assert area.to_function()([INF, 1, 1], [1, INF, 1]).tolist() == [1, 0, 0.5]
    assert rs.Result((1 + 1 / x) ** x).to_function()(INF) == pytest.approx(np.e)
    for result, point in ((area, (INF, INF)), (rs.Result(sp.sin(x)), (INF,))):
        with pytest.raises(rs.ParameterError, match="no limit"):
            result.to_function()(*point)
        exec(result.to_code(), namespace := {})
        with pytest.raises(ValueError, match="no limit"):
            namespace["formula"](*point)


def test_a_parameter_must_be_real(run):
    area = rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(sp.log(a), 1)))
    assert run(area, [1]) == [0.5]
    for bad in (0, -1):
        with pytest.raises((rs.ConditionError, ValueError), match=r"condition|needs"):
            run(area, [bad])


def test_a_symbol_that_only_the_conditions_know_is_checked_if_given(run):
    gini = rs.gini(rs.lorenz_curve(rs.Pareto(a, b)))
    assert run(gini, [2], [1]) == run(gini, [2]) == [1 / 3]
    with pytest.raises((rs.ConditionError, ValueError), match="b > 0"):
        run(gini, [2], [-1])


@pytest.mark.parametrize(
    ("result", "good", "value", "bad"),
    [
        (lambda: rs.auc(rs.roc(rs.Exponential(sp.Symbol("n", prime=True)), rs.Exponential(1))), 3, 0.75, 9),
        (lambda: rs.from_pdf(sp.Piecewise((1 / b, x < b), (0, True)), x, (0, 10)).cdf(1), 4, 0.25, 40),
    ],
)
def test_conditions_that_doubles_cannot_test(result, good, value, bad):
    function = result().to_function()
    assert function([good] * 2000).tolist() == [value] * 2000
    with pytest.raises(rs.ConditionError):
        function([good, bad])


def test_source_states_what_it_cannot_check():
    area = rs.auc(rs.roc(rs.Exponential(sp.Symbol("n", prime=True)), rs.Exponential(1)))
    for language in ("python", "r"):
        assert any(
            "# Not checked" in line and "prime" in line for line in area.to_code(language).splitlines()
        )


def test_two_symbols_of_one_name_are_refused():
    result = rs.Result(a / (a + sp.Symbol("a", positive=True)))
    for write in (result.to_function, result.to_code):
        with pytest.raises(rs.ParameterError, match="two different symbols are named a"):
            write()


@pytest.mark.parametrize("names", [("σ2", "σ²"), ("base", "digits"), ("long", "points"), ("error", "float")])
def test_parameters_named_as_the_code_names_its_own(names, run):
    first, second = map(sp.Symbol, names)
    result = rs.Result((sp.exp(first) - 1 - first) / first**2 + second)
    assert run(result, [1e-20], [2]) == [2.5]


def test_a_function_is_not_named_as_one_that_it_calls():
    for language, name in (("r", "exp"), ("python", "float")):
        with pytest.raises(rs.ParameterError, match="name"):
            logistic_area().to_code(language, name=name)


def test_far_tails_that_doubles_lose_silently():
    shape, level = sp.symbols("shape level")
    # With s = q^(1/b) far below the least double, the curve is (s/2)^b.
    curve = rs.roc(rs.Kumaraswamy(2, shape), rs.Kumaraswamy(1, shape)).to_function()
    assert curve(q=0.5, shape=1e-4) == pytest.approx(0.5 * 2**-1e-4, rel=1e-12)
    # With 3 degrees of freedom the tail is 2√3/(π |t|³).
    quantile = rs.StudentT(shape).quantile(level).to_function()
    assert quantile(shape=3, level=1e-200) == pytest.approx(-np.cbrt(2 * 3**0.5 / np.pi * 1e200), rel=1e-12)


def test_far_tails_of_the_noncentral_chi_squared_law(run):
    def area(controls, cases):
        mass = lambda rate, k: mp.exp(-rate) * mp.mpf(rate) ** k / mp.factorial(k)  # noqa: E731
        below, total = 0, 0
        for k in range(900):
            total += mass(cases, k) * (below + mass(controls, k) / 2)
            below += mass(controls, k)
        return float(total)

    points = [(3, 4), (60, 0.5), (110, 0.001), (220, 2), (500, 30)]
    found = run(rs.auc(rs.roc(rs.Poisson(a), rs.Poisson(b))), *np.transpose(points))
    assert found == pytest.approx([area(*point) for point in points], rel=1e-11, abs=0)


def test_the_lower_tail_of_a_gamma_law_with_a_huge_shape():
    shape, point = 4.5e6, 4.49e6
    with mp.workdps(30):
        series = mp.hyp1f1(1, shape + 1, point, maxterms=10**6)
        tail = float(mp.exp(shape * mp.log(point) - point - mp.loggamma(shape + 1)) * series)
    assert rs.Gamma(a, rate=1).cdf(x).to_function()(shape, point) == pytest.approx(tail, rel=1e-11, abs=0)
