"""The options of latex(), and that broken lines fit and still say the same."""

import random
import re

import pytest
import sympy as sp

import rocsym as rs
from derivations.__main__ import faults_in
from rocsym.result import abbreviations
from rocsym.symbolic.display import equation_lines, in_environment
from rocsym.symbolic.implicit import Root, integral
from tests.support.tex import needs_tex
from tests.symbolic.test_printers import Reading, a, b, latex_as_text, random_formula, x

m0, m1, s0, s1, u, v = sp.symbols("mu_0 mu_1 sigma_0 sigma_1 u v")
BINORMAL = rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1))
LET = {"a": (m1 - m0) / s1, "b": s0 / s1}
BITS = rs.dinegentropy(rs.roc_from_cdf(rs.Beta(1, 3)))
POLYNOMIAL = sp.expand((a + 2 * b + x) ** 5)


def test_the_unit_comes_with_an_equation_only():
    assert BITS.latex() == r"\frac{4}{3 \ln 2}"
    assert BITS.latex("D") == r"D = \frac{4}{3 \ln 2}\ \text{bits}"
    assert BITS.latex("D", unit=False, env="inline") == r"$D = \frac{4}{3 \ln 2}$"
    assert BITS.latex(r"\input{x}").startswith(r"\text{\textbackslash{}input\{x\}} = ")


def test_the_binormal_abbreviations():
    formula, where = BINORMAL.latex(True, let=LET, width=None).split(r", \quad \text{where } ")
    assert formula == r"\operatorname{ROC}(q) = \Phi(a + b \Phi^{-1}(q))"
    assert r"a = \frac{\mu_{1} - \mu_{0}}{\sigma_{1}}" in where
    assert r"b = \frac{\sigma_{0}}{\sigma_{1}}" in where
    assert rs.auc(BINORMAL).latex(let=LET).startswith(r"\Phi\left(\frac{a}{\sqrt{b^{2} + 1}}\right)")


def test_abbreviations_reach_the_conditions_of_cases():
    curve = rs.lr_roc(rs.Exponential(u), rs.Exponential(v))
    assert r"& \text{if } r \ge 1" in curve.latex(let={"r": u / v})
    assert r"\frac{\operatorname{max}(1, r)}{r + 1}" in rs.auc(curve).latex(let={"r": u / v})


def test_a_wrong_rewriting_is_refused(monkeypatch):
    monkeypatch.setattr(abbreviations, "_solved", lambda long, short, parameter: 2 * short)
    with pytest.raises(rs.ParameterError, match="could not confirm"):
        rs.auc(BINORMAL).latex(let=LET)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"let": {"mu_0": s0}}, "symbol of the formula already"),
        ({"let": {"a": u}}, "defined by u"),
        ({"let": [m0]}, "must map names"),
        ({"env": "verbatim"}, "env must be"),
        ({"width": 2}, "at least"),
        ({"lhs": True}, "no name of its own"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.auc(BINORMAL).latex(**options)


def rejoined(lines):
    text = " ".join(lines).replace(r"\qquad", "").replace("{}", "").replace(r"\times", "")
    return re.sub(r"\\biggr.", ")", re.sub(r"\\biggl.", "(", text))


def test_broken_formulas_read_back_to_their_value():
    point = {a: 1.3, b: 0.7, x: 2.1}
    values = {symbol.name: value for symbol, value in point.items()}
    other = sp.expand((a + b + 3 * x) ** 4)
    for expr in (
        POLYNOMIAL,
        POLYNOMIAL / (a + b),
        1 - x / other,
        POLYNOMIAL / other,
        sp.log(other) * sp.sqrt(other),
    ):
        lines = equation_lines(expr, width=20)
        assert len(lines) > 2
        reading = Reading(latex_as_text(rejoined(lines)), values)
        assert reading.sum() == pytest.approx(float(expr.subs(point)))
        assert reading.words == ["end"]


@needs_tex
def test_no_line_runs_into_the_margin(tmp_path):
    rng, t = random.Random(2), sp.Dummy("t")
    cases = sp.Piecewise((POLYNOMIAL, POLYNOMIAL > 7), (1 / POLYNOMIAL, True))
    formulas = [sp.Add(*(random_formula(rng, 4) for _ in range(4))) for _ in range(25)]
    formulas += [cases, 2 * cases + 1, x**POLYNOMIAL, sp.sqrt(POLYNOMIAL), sp.Rational(3**400, 7**200)]
    formulas += [integral(cases, x, 0, 1), a / Root(t - POLYNOMIAL, t, 0, 1), sp.gamma(POLYNOMIAL)]
    body = [in_environment(equation_lines(each, r"\text{AUC}", "bits"), "equation") for each in formulas]
    body += [rs.Result(POLYNOMIAL).latex(env=env) for env in ("align", "align*", "gather", "display")]
    body.append(rs.summary(BINORMAL).latex(env="align*", let=LET))
    body.append(rs.compare(*(rs.roc_from_cdf(rs.Beta(k, 3 * k)) for k in (1, 2))).latex(env="align*"))
    lines = [r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}", *body, r"\end{document}"]
    (tmp_path / "long.tex").write_text("\n\n".join(lines))
    assert faults_in(tmp_path / "long.tex") == []
