"""Sound and faulty implementations of formulas, written from the textbook and not from rocsym's output."""

import math
from functools import cache
from math import exp, expm1, log, log1p, sqrt

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import rocsym as rs

a, b, m, s, x = sp.symbols("a b m s x")
n = sp.Symbol("n", positive=True, integer=True)
RESULTS = {
    "exponential AUC": lambda: rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b))),
    "exponential K-L": lambda: rs.kl_divergence(rs.Exponential(a), rs.Exponential(b)),
    "exponential ROC": lambda: rs.roc(rs.Exponential(a), rs.Exponential(b)),
    "exponential cdf": lambda: rs.Exponential(a).cdf(x),
    "binormal AUC": lambda: rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, s))),
    "binormal ROC": lambda: rs.roc(rs.Normal(0, 1), rs.Normal(m, s)),
    "normal K-L": lambda: rs.kl_divergence(rs.Normal(m, s), rs.Normal(0, 1)),
    "normal sf": lambda: rs.Normal(0, 1).sf(x),
    "gamma sf": lambda: rs.Gamma(a, scale=b).sf(x),
    "Pareto K-L": lambda: rs.kl_divergence(rs.Pareto(1, a), rs.Pareto(2, b)),
    "Laplace AUC": lambda: rs.auc(rs.roc(rs.Laplace(0, a), rs.Laplace(1, b))),
    "Bernoulli K-L": lambda: rs.kl_divergence(rs.Bernoulli(a), rs.Bernoulli(sp.S.Half)),
    "partial area": lambda: rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(1)), fpr=(0, 0.25)),
    "McClish": lambda: rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(1)), fpr=(0, 0.25), standardize=True),
    "detection": lambda: rs.roc(rs.Gamma(n, rate=1), rs.Gamma(n, scale=1 + sp.Symbol("s", positive=True))),
    "gamma AUC": lambda: rs.auc(rs.roc(rs.Gamma(a, rate=1), rs.Gamma(a, rate=b))),
    "Poisson mass": lambda: rs.Poisson(a).pdf(x),
    "uniform density": lambda: rs.Uniform(a, b).pdf(x),
    "gamma density": lambda: rs.Gamma(a, rate=1).pdf(x),
    "Laplace density": lambda: rs.Laplace(m, 1).pdf(x),
    "lognormal Gini": lambda: rs.gini(rs.lorenz_curve(rs.LogNormal(m, s))),
}


@cache
def result(name):
    return RESULTS[name]()


def exponential_kl(a, b):
    gap = (b - a) / a
    return sum((-gap) ** n / n for n in range(2, 30)) if abs(gap) < 0.1 else gap - log(b / a)


def partial_area(a):
    return 0.25 ** (1 / a + 1) / (1 / a + 1)


def laplace_auc(a, b):
    return 1 - (a * a * exp(-1 / a) - b * b * exp(-1 / b)) / (2 * (a * a - b * b))


def detection(q, n, s):
    return special.gammaincc(n, special.gammainccinv(n, q) / (1 + s))


def gamma_auc(a, b):
    return special.betainc(a, a, 1 / (1 + b)) if b > 1 else special.betaincc(a, a, b / (1 + b))


SOUND = [
    ("detection", detection),
    ("gamma AUC", gamma_auc),
    ("Poisson mass", lambda a, x: stats.poisson.pmf(x, a)),
    ("uniform density", lambda a, b, x: (a < x < b) / (b - a)),
    ("uniform density", lambda a, b, x: (a <= x <= b) / (b - a)),
    ("gamma density", lambda a, x: stats.gamma.pdf(x, a) if x > 0 else 0.0),
    ("exponential AUC", lambda a, b: a / (a + b)),
    ("exponential AUC", lambda a, b: 1 / (1 + b / a)),
    ("exponential K-L", exponential_kl),
    ("exponential ROC", lambda q, a, b: q ** (b / a)),
    ("exponential cdf", lambda a, x: -expm1(-a * x) if x > 0 else 0.0),
    ("binormal AUC", lambda m, s: math.erfc(-m / sqrt(2 + 2 * s * s)) / 2),
    ("binormal ROC", lambda q, m, s: stats.norm.sf(stats.norm.isf(q), m, s)),
    ("normal sf", lambda x: special.ndtr(-x)),
    ("gamma sf", lambda a, b, x: stats.gamma.sf(x, a, scale=b)),
    ("Pareto K-L", lambda a, b: 2 * log(a / b) + 1 - log(2) if a >= b else math.inf),
    ("partial area", partial_area),
    ("lognormal Gini", lambda s: math.erf(s / 2)),
]

FAULTY = [
    ("detection", lambda q, n, s: detection(q, n, s) if n <= 30 else 1.0, "wrong", "only where n "),
    ("gamma AUC", lambda a, b: gamma_auc(a, b) if a < 500 else float(b < 1), "wrong", ""),
    ("gamma AUC", lambda a, b: gamma_auc(a, b) if a < 10_000 else float(b < 1), "inaccurate", ""),
    ("gamma AUC", lambda a, b: gamma_auc(a, b) + 0 * math.gamma(a), "inaccurate", ""),
    ("Poisson mass", lambda a, x: stats.poisson.pmf(x, a) * (a < 30), "wrong", ""),
    ("Poisson mass", lambda a, x: stats.poisson.pmf(x, a) * (x != 0), "wrong", "only where x = 0"),
    ("Poisson mass", lambda a, x: stats.poisson.pmf(x, a) * (1.5 if x > 0 else 1), "wrong", "1.5 times"),
    ("uniform density", lambda a, b, x: (a < x < b) / b, "wrong", ""),
    ("Laplace density", lambda m, x: exp(-abs(x - m)) / 2 * (x != m), "wrong", "only where m = x"),
    ("exponential K-L", lambda a, b: exponential_kl(a, b) / log(2), "wrong", "bits for nats"),
    ("exponential K-L", lambda a, b: exponential_kl(b, a), "wrong", "arguments swapped"),
    ("exponential K-L", lambda a, b: exponential_kl(b, a) / log(2), "wrong", "swapped, and returns bits"),
    ("exponential K-L", lambda a, b: log(a / b) + b / (a - 1), "wrong", ""),
    ("exponential K-L", lambda a, b: log(a / b) + b / a - 1, "inaccurate", ""),
    ("normal K-L", lambda m, s: (s + m * m - 1 - log(s)) / 2, "wrong", "s for a variance"),
    ("gamma sf", lambda a, b, x: stats.gamma.sf(x, a, scale=1 / b), "wrong", "b for a rate"),
    ("gamma sf", lambda a, b, x: stats.gamma.cdf(x, a, scale=b), "wrong", "other tail"),
    ("exponential cdf", lambda a, x: -expm1(-x / a) if x > 0 else 0.0, "wrong", "a for a scale"),
    ("exponential cdf", lambda a, x: 1 - exp(-a * x) if x > 0 else 0.0, "inaccurate", ""),
    ("exponential cdf", lambda a, x: -expm1(-a * x), "wrong", "only where x < 0"),
    ("exponential ROC", lambda q, a, b: q ** (a / b), "wrong", "controls and cases swapped"),
    ("exponential ROC", lambda q, a, b: exp(log(q) * b / a), "inaccurate", ""),
    ("binormal AUC", lambda m, s: special.ndtr(-m / math.hypot(1, s)), "wrong", "1 - AUC"),
    ("binormal AUC", lambda m, s: math.erf(m / sqrt(2 + 2 * s * s)), "wrong", "Gini"),
    (
        "binormal AUC",
        lambda m, s: np.float32(special.ndtr(m / math.hypot(1, s))),
        "wrong",
        "single precision",
    ),
    ("normal sf", lambda x: 1 - special.ndtr(x), "inaccurate", "only where x > 5"),
    ("normal sf", lambda x: special.ndtr(-x) * (1 + 1e-7), "wrong", ""),
    ("Pareto K-L", lambda a, b: 2 * log(a / b) + 1 - log(2) if a > b else math.inf, "wrong", ""),
    ("Laplace AUC", laplace_auc, "wrong", "ZeroDivisionError"),
    ("Bernoulli K-L", lambda a: a * np.log(2 * a) + (1 - a) * np.log(2 - 2 * a), "inaccurate", ""),
    (
        "partial area",
        lambda a: (1 + (partial_area(a) - 1 / 32) / (7 / 32)) / 2,
        "wrong",
        "McClish's standardised",
    ),
    ("McClish", partial_area, "wrong", "the raw partial area"),
    ("lognormal Gini", lambda s: special.ndtr(s / sqrt(2)), "wrong", "the AUC"),
]


@pytest.mark.parametrize(("name", "function"), SOUND)
def test_a_sound_function_is_not_accused(name, function):
    report = rs.verify(function, result(name))
    report.assert_correct()
    assert report.diagnosis == "" and not report.unchecked


@pytest.mark.parametrize(("name", "function", "verdict", "words"), FAULTY)
def test_a_faulty_function_is_caught(name, function, verdict, words):
    report = rs.verify(function, result(name))
    assert report.verdict == verdict, report
    assert (words or "No convention fits") in report.diagnosis, report


def test_an_end_of_a_density_may_be_given_and_need_not_be_a_double():
    doubled = 2 * rs.Uniform(0, 0.1).pdf(x)
    report = rs.verify(lambda x: 20 * (0 < x <= 0.1), doubled, at={"x": [0, 0.05, 0.1]})
    assert report.verdict == "correct" and report.worst.inputs == {"x": 0.05}


def test_an_atom_at_the_end_of_a_density_is_no_convention():
    inflated = rs.Mixture([(1, rs.Sample([0])), (3, rs.Exponential(1))])
    assert rs.verify(lambda x: 0.75 * exp(-x), inflated.pdf(x), at={"x": [0, 1]}).verdict == "wrong"


def test_the_exact_value_is_taken_at_the_double():
    # 0.1 as a double is 2^-55/5 more than 1/10, and 0.125 - 0.1 is exact in floating point.
    report = rs.verify(lambda x: x - 0.125 + 0.025, x - sp.Rational(1, 10), at={"x": 0.1})
    assert report.checks[0].exact == 2.0**-55 / 5


def test_the_worst_point_has_its_error_and_ulps():
    report = rs.verify(lambda x: x + 8 * math.ulp(x) * (x == 1), x, at=[{"x": 3}, {x: 1}], rtol=1e-20)
    assert report.worst.inputs == {"x": 1.0}
    assert (report.worst.ulps, report.worst.relative_error) == (8, 2.0**-49)


def test_conditioning_and_underflow_are_allowed_for():
    close = [{"x": 1 + 1e-12}]
    assert rs.verify(lambda x: log(x * 3 / 3.0000000000000004), sp.log(x), at=close).verdict == "correct"
    assert rs.verify(lambda x: 1.1 * log1p(x - 1), sp.log(x), at=close).verdict != "correct"
    assert rs.verify(lambda x: 0.0, result("normal sf"), at={"x": [37, 1e5]}).verdict == "correct"
    assert rs.verify(lambda x: 0.0, result("normal sf"), at={"x": 20}).verdict == "inaccurate"


def test_float32_and_atol():
    def single(m, s):
        return special.ndtr(np.float32(m) / np.hypot(np.float32(1), np.float32(s)))

    rs.verify(single, result("binormal AUC"), dtype=np.float32).assert_correct()
    assert (
        rs.verify(lambda m, s: single(m, s) * 1.001, result("binormal AUC"), dtype="float32").verdict
        == "wrong"
    )
    rs.verify(lambda x: 1 - special.ndtr(x), result("normal sf"), atol=1e-15).assert_correct()


def test_the_grid_is_seeded_and_reaches_every_branch():
    c, d = sp.symbols("c d")
    area = rs.auc(rs.roc(rs.Uniform(a, b), rs.Uniform(c, d)))
    points = [check.inputs for check in rs.verify(lambda **_: 0.5, area, atol=0.9).checks]
    orders = {"".join(sorted(point, key=point.get)) for point in points if len(set(point.values())) == 4}
    assert orders == {"abcd", "acbd", "acdb", "cabd", "cadb", "cdab"}
    for first, second in ("ac", "bd", "ad", "bc"):
        gaps = [point[first] - point[second] for point in points]
        assert 0 in gaps and any(0 < gap < 1e-6 for gap in gaps) and any(0 < -gap < 1e-6 for gap in gaps)

    def grid(seed):
        return [check.inputs for check in rs.verify(lambda x: x, x, seed=seed).checks]

    assert grid(1) == grid(1) != grid(2)


def test_a_distant_domain_and_whole_numbers():
    assert rs.verify(lambda a: 1 / (2 * (a - 500) - 1), rs.gini(rs.lorenz_curve(rs.Pareto(a - 500, 1))))
    none = rs.Binomial(a, b).cdf(0)
    assert rs.verify(lambda a, b: math.prod([1 - b] * a), none)


def test_a_root_is_verified_at_fewer_points():
    law = rs.from_cdf((x + x**5) / 2, x, support=(0, 1))

    def bisect(a):
        low, high = 0.0, min(1.0, 2 * a)
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (middle, high) if middle + middle**5 < 2 * a else (low, middle)
        return low

    assert law.quantile(a).form == "implicit"
    assert rs.verify(bisect, law.quantile(a)).verdict == "correct"


def test_no_values_are_inconclusive():
    report = rs.verify(lambda x: 0.0, result("normal sf"), timeout=1e-9)
    assert report.verdict == "inconclusive" and "timeout" in str(report)
    with pytest.raises(AssertionError, match="inconclusive"):
        report.assert_correct()


def test_any_name_can_be_passed():
    area = rs.auc(rs.roc(rs.Exponential(sp.Symbol("lambda")), rs.Exponential(sp.Symbol("<b> c"))))
    assert rs.verify(lambda lambda_, x_b__c: lambda_ / (lambda_ + x_b__c), area)
    report = rs.verify(lambda **given: given["lambda"] / (given["lambda"] + given["<b> c"]), area)
    assert report.verdict == "correct" and "&lt;b&gt; c" in report._repr_html_()


@pytest.mark.parametrize("vectorized", [False, True])
def test_real_signatures(vectorized):
    def verify(function, exact, *arguments):
        return rs.verify(function, exact, arguments=arguments, vectorized=vectorized)

    normal, positive = rs.Normal(m, s).cdf(x), rs.Gamma(a, rate=b).cdf(sp.Symbol("x", positive=True))
    verify(stats.norm.cdf, normal, x, "m", s).assert_correct()
    verify(stats.gamma.sf, result("gamma sf"), x, a, 0, b).assert_correct()
    verify(special.gammainc, positive, a, b * x).assert_correct()
    verify(lambda x, /, m, s: special.ndtr((x - m) / s), normal, x).assert_correct()
    assert "arguments=[x, m, s]" in verify(stats.norm.cdf, normal, x, s, m).note
    with pytest.raises(rs.ParameterError, match=r"arguments=\[x, m, s\]"):
        verify(stats.norm.cdf, normal)


def test_an_argument_that_overflows_does_not_count_against_the_function():
    rs.verify(stats.lognorm.cdf, rs.LogNormal(m, s).cdf(x), arguments=[x, s, 0, sp.exp(m)]).assert_correct()


def test_no_call_is_advised_that_gives_other_values():
    with pytest.raises(rs.ParameterError, match=r"parameters are \(x, ") as error:
        rs.verify(stats.gamma.cdf, rs.Gamma(a, rate=b).cdf(x))
    assert "call verify" not in str(error.value)


def test_a_rule_holds_at_every_point_that_it_counts():
    report = rs.verify(special.betainc, rs.Beta(a, b).cdf(x), arguments=[a, b, x])
    wrong = [check.inputs["x"] for check in report.failures if check.outcome == "wrong"]
    assert f"only where x < 0 or x > 1; that is at {len(wrong)} of" in report.diagnosis
    assert all(x < 0 or x > 1 for x in wrong)


def test_no_rule_is_fitted_to_one_point():
    area = result("exponential AUC")
    for check in rs.verify(lambda a, b: 0, area).checks[:12:2]:
        report = rs.verify(lambda a, b, at=check.inputs: a / (a + b) * (at != {"a": a, "b": b}), area)
        assert len(report.failures) == 1 and not {"<", ">", "≤", "≥"} & {*report.diagnosis}


def test_a_costly_result_gets_as_many_points_as_its_work_allows(monkeypatch):
    monkeypatch.setattr("rocsym.verification.oracle._WORK", 10_000)
    area = rs.auc(rs.roc(rs.Weibull(a, 1), rs.Weibull(b, 2)))

    def by_quadrature(a, b):
        return integrate.quad(lambda u: exp(-(((-log(u)) ** (1 / a) / 2) ** b)), 0, 1, epsrel=1e-10)[0]

    sound, wrong = rs.verify(by_quadrature, area, rtol=1e-6), rs.verify(lambda a, b: 0.1, area, rtol=1e-6)
    assert area.form == "integral" and wrong.verdict == "wrong" and sound.verdict != "wrong"
    assert 2 < len(wrong.checks) < len(sound.checks) and wrong.checks[0].case.is_ordinary
    assert f"only {len(wrong.checks)} of the grid's points" in str(wrong)


def test_what_a_measure_may_declare():
    area = result("exponential AUC")

    def diagnosis(function, entry):
        return rs.verify(function, area.declaring(lambda value: {"slips": entry})).diagnosis

    assert diagnosis(lambda a, b: a / b, area / (1 - area)) == "The function slips."
    assert diagnosis(lambda a, b: 0.5, 0.5) == "The function slips."
    with pytest.raises(rs.ParameterError, match="'slips' has x"):
        diagnosis(lambda a, b: 0.5, x)


def test_an_exception_at_some_points_is_a_verdict():
    def refusing(x):
        if (x == 1).any():
            raise ValueError("not at 1")
        return special.ndtr(-x)

    report = rs.verify(refusing, result("normal sf"), vectorized=True)
    assert report.verdict == "wrong" and [check.inputs for check in report.failures] == [{"x": 1}]
    assert rs.verify(laplace_auc, result("Laplace AUC"), at={"a": 1, "b": 1}).verdict == "wrong"


def test_a_measure_declares_its_conventions_and_keeps_them():
    area = rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(1)), fpr=(0, x), standardize=True)
    assert "the raw partial area" in rs.verify(partial_area, area.subs(x=0.25)).diagnosis
    own = (2 * result("exponential AUC")).declaring(lambda b, value: {"scales by b": b * value}, b)
    assert rs.verify(lambda a: 6 * a / (a + 3), own.subs(b=3)).diagnosis == "The function scales by b."


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (lambda u, v: u / (u + v), {}, r"arguments=\[a, b\]"),
        (lambda u, v: 0, {}, r"parameters are \(u, v\).*numbers and expressions"),
        (lambda a, b: "0.5", {}, "not one real number"),
        (lambda a, b: math.nan, {}, "NaN at every point"),
        (lambda a, b: float("2D array"), {}, "raised ValueError"),
        (lambda a: 0, {}, "names of the symbols"),
        (lambda a, b: 0, {"arguments": [a, x]}, "has x, but"),
        (lambda a, b: 0, {"arguments": a}, "must be a list"),
        (lambda a, b: a.sum(), {"vectorized": True}, "a value for each point"),
        (lambda a, b: a / (a + b) if a > 0 else 0, {"vectorized": True}, r"call verify\(function, result\)"),
        (lambda a, b: a.astype(float), {}, "vectorized=True"),
        (np.exp, {"arguments": [a, b], "vectorized": True}, "too many arguments"),
        (a / (a + x), {}, "has x, but the result's symbols are: a, b"),
        (a / (a + b), {"vectorized": True}, "are for code"),
        ("a/(a + b)", {}, "must be a function"),
        (0.5, {}, "must be a function"),
        (lambda a, b: 0, {"at": []}, "from 1 to"),
        (lambda a, b: 0, {"at": {"a": range(1, 10**9), "b": 1}}, "10,000"),
        (lambda a, b: 0, {"at": {"a": 1}}, "the symbols are: a, b"),
        (lambda a, b: 0, {"at": {"a": 1, "b": math.nan}}, "finite"),
        (lambda a, b: 0, {"at": {"a": 1, "b": -1}}, "outside the condition"),
        (lambda a, b: 0, {"rtol": -1}, "rtol"),
        (lambda a, b: 0, {"dtype": "float16"}, "dtype"),
    ],
)
def test_bad_input_is_an_error_and_no_verdict(function, options, words):
    with pytest.raises(rs.RocsymError, match=words):
        rs.verify(function, result("exponential AUC"), **options)
