"""Generated code, judged by `verify` and by values from the literature."""

import inspect
import math
import shutil
import subprocess

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from rocsym.special import BetaI, GammaP, TricomiU

a, b, c, d, x = sp.symbols("a b c d x")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")

RESULTS = {
    "normal K-L": lambda: rs.kl_divergence(rs.Normal(a, b), rs.Normal(c, d)),
    "gamma K-L": lambda: rs.kl_divergence(rs.Gamma(a, rate=b), rs.Gamma(c, scale=d), base=2),
    "Pareto K-L": lambda: rs.kl_divergence(rs.Pareto(a, b), rs.Pareto(c, d)),
    "Cauchy AUC": lambda: rs.auc(rs.roc(rs.Cauchy(a, b), rs.Cauchy(c, d))),
    "gamma AUC": lambda: rs.auc(rs.roc(rs.Gamma(a, rate=b), rs.Gamma(c, rate=d))),
    "binormal ROC": lambda: rs.roc(rs.Normal(0, 1), rs.Normal(a, b)),
    "Gumbel ROC": lambda: rs.roc(rs.Gumbel(0, 1), rs.Gumbel(a, b)),
    "Kumaraswamy ROC": lambda: rs.roc(rs.Kumaraswamy(a, 2), rs.Kumaraswamy(c, d)),
    "gamma Gini": lambda: rs.gini(rs.lorenz_curve(rs.Gamma(a, rate=b))),
    "half-normal quantile": lambda: rs.HalfNormal(a).quantile(x),
    "Rice pdf": lambda: rs.Rice(a, 1).pdf(x),
    "partial binormal AUC": lambda: rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(1, 2)), fpr=(0, c)),
    "log-logistic cdf": lambda: rs.LogLogistic(a, b).cdf(x),
    "inverse gamma pdf": lambda: rs.InverseGamma(a, b).pdf(x),
    "binomial pmf": lambda: rs.Binomial(a, b).pdf(x),
}


def load(source):
    namespace = {}
    exec(source, namespace)
    return namespace["formula"]


def run_r(tmp_path, source, call):
    script = tmp_path / "formula.R"
    script.write_text(f'{source}\ncat(sprintf("%.17g", {call}))\n', encoding="utf-8")
    run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True, timeout=60)
    return [float(word) for word in run.stdout.split()]


@pytest.mark.parametrize("name", RESULTS)
def test_the_function_and_its_source_are_correct(name):
    result = RESULTS[name]()
    function = result.to_function()
    report = rs.verify(function, result)
    report.assert_correct()
    names = inspect.signature(function).parameters
    columns = {name: [check.inputs[name] for check in report.checks] for name in names}
    values = [check.value for check in report.checks]
    np.testing.assert_allclose(load(result.to_code("python"))(**columns), values, rtol=2e-11)


@needs_r
@pytest.mark.parametrize("name", ["normal K-L", "gamma AUC", "partial binormal AUC"])
def test_r_agrees_with_exact_values(name, tmp_path):
    result = RESULTS[name]()
    rows = [row for row in rs.reference_values(result) if row["exact"] and row["region"] != "nearly equal"]
    names = inspect.signature(result.to_function()).parameters
    columns = (f"{name} = c({', '.join(row[name].hex() for row in rows)})" for name in names)
    values = run_r(tmp_path, result.to_code("r"), f"formula({', '.join(columns)})")
    np.testing.assert_allclose(values, [float(row["exact"]) for row in rows], rtol=1e-8, atol=1e-270)


@pytest.mark.parametrize(
    ("expr", "point", "value"),
    [
        (BetaI(2, 3, x) ** 2, 0.5, (11 / 16) ** 2),
        (2 / sp.lowergamma(sp.Rational(7, 3), x), 1, 9.16186),
        (GammaP(20, x), 0.5, 2.4354654e-25),
        (x * sp.log(sp.Integer(10) ** 30), 1, 30 * math.log(10)),
        (TricomiU(1, 1, x), 1, 0.596347362),  # the Gompertz constant
        (sp.LambertW(x), 1, 0.5671432904),
        (sp.polylog(2, x), 0.5, math.pi**2 / 12 - math.log(2) ** 2 / 2),
        (sp.gamma(x) / sp.gamma(x + 1), -0.5, -2),
        (-(x**2) + 2**-x - (1 - x), -2, -3),
    ],
)
def test_what_lambdify_and_careless_printers_get_wrong(expr, point, value):
    assert rs.Result(expr).to_function()(point) == pytest.approx(value, rel=1e-6, abs=0)


def test_arrays_broadcast_and_scalars_stay_scalars():
    roc = rs.roc(rs.Exponential(a), rs.Exponential(b)).to_function()
    assert list(inspect.signature(roc).parameters) == ["q", "a", "b"]
    assert roc([[0], [0.25], [1]], a=[1, 2], b=1).tolist() == [[0, 0], [0.25, 0.5], [1, 1]]
    assert isinstance(roc(0.25, 2, 1), float)
    perfect = rs.roc(rs.Uniform(0, 1), rs.Uniform(2, 3)).to_function()
    assert perfect(np.linspace(0, 1, 3)).tolist() == [1, 1, 1]
    gini = rs.gini(rs.lorenz_curve(rs.Pareto(a, b))).to_function()
    assert gini(a=2) == gini(a=2, b=5) == 1 / 3


def test_values_outside_the_conditions_are_refused():
    gini = rs.gini(rs.lorenz_curve(rs.Pareto(a, 1)))
    for bad in (0.5, [2, math.nan]):
        with pytest.raises(rs.ConditionError, match="a > 1"):
            gini.to_function()(bad)
        with pytest.raises(ValueError, match="a > 1"):
            load(gini.to_code())(bad)
    for named in ({}, {"a": "2"}, {"a": 2, "z": 1}):
        with pytest.raises(rs.ParameterError):
            gini.to_function()(**named)


@pytest.mark.parametrize("point", [(1.5, 2.5, -0.7), (200, 5.49, -6.31), (13.8, 65.88, -6.31)])
def test_scipy_is_not_trusted_with_a_2f1(point):
    result = rs.Result(sp.hyper((1, c), (a + c + 1,), x))
    expected = pytest.approx(float(result.subs(dict(zip("acx", point, strict=True)))), rel=1e-10)
    assert result.to_function()(*point) == expected
    assert result.to_function()([point[0]], *point[1:])[0] == expected
    assert load(result.to_code())(*point) == expected


def test_a_nan_is_replaced_by_the_exact_value():
    ratio = rs.Result(sp.sin(x) / x).to_function()
    assert ratio(0) == 1 and ratio([[0, math.pi / 2]]).tolist() == [[1, pytest.approx(2 / math.pi)]]
    assert ratio(np.zeros(2000)).tolist() == [1] * 2000


NAMES = [
    "lambda",
    "λ₀",
    "a b",
    "np",
    "value",
    "t1",
    "function",
    "pick",
    'x"); stop("run\n',
    "print(1/0)#\\",
    "T",
    "map",
    "float",
    "ValueError",
    "error",
    "steps",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text(name):
    area = rs.auc(rs.roc(rs.Exponential(sp.Symbol(name)), rs.Exponential(1)))
    assert area.to_function()(**{name: 3}) == area.to_function()(3) == load(area.to_code())(3) == 0.75


@needs_r
def test_a_name_stays_text_in_r(tmp_path):
    total = sum(map(sp.Symbol, NAMES))
    source = rs.Exponential(total).cdf(x).to_code("R")
    values = run_r(tmp_path, source, f"formula({', '.join(['0.25'] * (len(NAMES) + 1))})")
    assert values == [pytest.approx(1 - math.exp(-len(NAMES) / 16))]


def test_a_function_falls_back_on_exact_values():
    area = rs.auc(rs.roc(rs.Normal(0, 1), rs.Logistic(a, 1))).to_function()
    expected = [
        integrate.quad(lambda t, loc=loc: stats.norm.cdf(t) * stats.logistic.pdf(t, loc), -50, 50)[0]
        for loc in (1, 2)
    ]
    assert list(area([1, 2])) == pytest.approx(expected, rel=1e-9)


def test_what_cannot_be_written_is_a_clear_error():
    with pytest.raises(rs.ParameterError, match="across kinks"):
        rs.Result(sp.Integral(abs(x**3 - a), (x, 0, 2))).to_code()
    with pytest.raises(rs.ParameterError, match="2F1, which base R lacks"):
        rs.Result(sp.hyper((1, a), (b,), x)).to_code("r")
    with pytest.raises(rs.ParameterError, match='"python", "r" or "mpmath"'):
        rs.Result(a).to_code("c")
    with pytest.raises(rs.ParameterError, match="plain identifier"):
        rs.Result(a).to_code("python", name="f(): pass")
