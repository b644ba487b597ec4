"""The notation of both printers, and that it never changes a formula's meaning."""

import cmath
import random
import re
import shutil
import subprocess

import pytest
import sympy as sp
from sympy import Rational, exp, log, oo, sqrt

from rocsym.special import BetaI, GammaQ, NormalCDF, NormalQuantile, StudentCDF
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root, integral
from rocsym.symbolic.latex import escape_latex, to_latex
from rocsym.symbolic.text import to_text

a, b, k, n, q, x = sp.symbols("a b k n q x")
m0, m1, s0, s1 = sp.symbols("mu_0 mu1 sigma_0 σ₁")
t = sp.Dummy("t")
CASES = sp.Piecewise((1 / (a - 1), (a > 1) & (a <= 3)), (oo, True))

# In the LaTeX column, ( and ) stand for \left( and \right).
NOTATION = [
    (4 / (3 * log(2)), "4/(3 ln 2)", r"\frac{4}{3 \ln 2}"),
    (q ** (b / a), "q^(b/a)", "q^{b/a}"),
    (1 - q, "1 - q", "1 - q"),
    (n / (n + 1), "n/(n + 1)", r"\frac{n}{n + 1}"),
    (q - q * log(q), "q - q ln q", r"q - q \ln q"),
    (q - (q - 1) * log(1 - q), "q + (1 - q) ln(1 - q)", r"q + (1 - q) \ln(1 - q)"),
    (1 + (-x - 1) * exp(-x), "1 - (x + 1) exp(-x)", "1 - (x + 1) e^{-x}"),
    (m1 - m0 + s0 * log(q), "μ₁ - μ₀ + σ₀ ln q", r"\mu_{1} - \mu_{0} + \sigma_{0} \ln q"),
    ((a / b - 1) / log(2), "(a/b - 1)/ln 2", r"\frac{1}{\ln 2} (\frac{a}{b} - 1)"),
    (3 * q**2 - 2 * q**3, "3 q^2 - 2 q^3", "3 q^{2} - 2 q^{3}"),
    (q**3 - 3 * q**2 + 3 * q, "q^3 - 3 q^2 + 3 q", "q^{3} - 3 q^{2} + 3 q"),
    (
        NormalCDF((m1 - m0) / sqrt(s0**2 + s1**2)),
        "Φ((μ₁ - μ₀)/√(σ₀^2 + σ₁^2))",
        r"\Phi(\frac{\mu_{1} - \mu_{0}}{\sqrt{\sigma_{0}^{2} + \sigma_{1}^{2}}})",
    ),
    (NormalCDF(a + b * NormalQuantile(q)), "Φ(a + b Φ⁻¹(q))", r"\Phi(a + b \Phi^{-1}(q))"),
    (exp(-(x**2) / 2) / sqrt(2 * sp.pi), "exp(-x^2/2)/√(2 π)", r"\frac{e^{-x^{2}/2}}{\sqrt{2 \pi}}"),
    (x ** (log(2) / 3), "x^(ln(2)/3)", r"x^{\ln(2)/3}"),
    (log(x) ** 2, "(ln x)^2", r"(\ln x)^{2}"),
    (3 * 2**x, "3·2^x", r"3 \cdot 2^{x}"),
    (sp.digamma(k) - sp.trigamma(k), "ψ(k) - ψ′(k)", r"\psi(k) - \psi'(k)"),
    (sp.beta(a, b) * sp.EulerGamma, "γ B(a, b)", r"\gamma \mathrm{B}(a, b)"),
    (sp.hyper([a, b], [k], x), "₂F₁(a, b; k; x)", "{}_{2}F_{1}(a, b; k; x)"),
    (sp.besseli(k - 1, x), "I_(k - 1)(x)", "I_{k - 1}(x)"),
    (sp.expint(k, x), "E_k(x)", "E_{k}(x)"),
    (sp.polylog(2, x), "Li₂(x)", r"\operatorname{Li}_{2}(x)"),
    (sp.LambertW(x, -1), "W₋₁(x)", "W_{-1}(x)"),
    (sp.Function("F_0^{-1}")(q), "F₀⁻¹(q)", "F_{0}^{-1}(q)"),
    (sp.atan(x), "arctan(x)", r"\arctan(x)"),
    (StudentCDF(n + 1, x), "T_(n + 1)(x)", "T_{n + 1}(x)"),
    (BetaI(a, b, x / 2), "I(x/2; a, b)", "I_{x/2}(a, b)"),
    (NormalCDF(a / 2 - Rational(1, 2)), "Φ((a - 1)/2)", r"\Phi(\frac{a - 1}{2})"),
    (sqrt(2) * sqrt(-log(q)), "√(-2 ln q)", r"\sqrt{-2 \ln q}"),
    (sqrt(2) * sqrt(a + b), "√(2 (a + b))", r"\sqrt{2 (a + b)}"),
    (log(sp.gamma(k)), "ln Γ(k)", r"\ln \Gamma(k)"),
    (x * sp.Piecewise((1, a > 1), (0, True)), "x·𝟙[a > 1]", r"x \mathbf{1}\left[a > 1\right]"),
    (
        sp.CRootOf(x**5 + x - 3, 0),
        "the t in (1, 2) where t^5 + t - 3 = 0",
        r"\text{the } t \in (1, 2) \text{ where } t^{5} + t - 3 = 0",
    ),
    (-oo, "-∞", r"-\infty"),
    (Rational(1, 10**30), "1/10^30", r"\frac{1}{10^{30}}"),
    (sp.Float("1.5e-40", 2), "1.5·10^(-40)", r"1.5 \cdot 10^{-40}"),
    (Held(Rational(1, 1000)) ** x, "(1/1000)^x", r"(\frac{1}{1000})^{x}"),
    (2 * Held(300) * x, "2·300 x", r"2 \cdot 300 x"),
    (x * Held(1 - exp(-100)), "x (1 - exp(-100))", "x (1 - e^{-100})"),
    (sp.gamma(Held(10**8)), "Γ(100000000)", r"\Gamma(100000000)"),
    (
        integral(exp(-t) * log(t), t, 0, oo) / log(2),
        "(∫₀^∞ exp(-t) ln t dt)/ln 2",
        r"\frac{1}{\ln 2} \int_{0}^{\infty} e^{-t} \ln t \, dt",
    ),
    (
        GammaQ(k, Root(t**3 - q, t, 0, oo)),
        "Q(k, (the t in (0, ∞) where t^3 - q = 0))",
        r"Q(k, (\text{the } t \in (0, \infty) \text{ where } t^{3} - q = 0))",
    ),
    (
        (a < 0) | ((b > 1) & sp.Ne(k, 2)),
        "a < 0 or (b > 1 and k ≠ 2)",
        r"a < 0 \text{ or } (b > 1 \text{ and } k \ne 2)",
    ),
    (sp.Interval.Ropen(0, oo), "[0, ∞)", r"\left[0, \infty)"),
    (
        CASES,
        "1/(a - 1)  if 1 < a ≤ 3\n∞          otherwise",
        r"\begin{cases} \displaystyle \frac{1}{a - 1} & \text{if } 1 < a \le 3 \\[2ex] "
        r"\displaystyle \infty & \text{otherwise} \end{cases}",
    ),
]
ODD_NAMES = [
    "a%b",
    r"\input{x}",
    "x_1_2",
    "rate_of_decay",
    "a+b",
    "}$&#^~",
    "größe",
    "率",
    "a\n\nb",
    "",
    "x_",
]


@pytest.mark.parametrize(("expr", "text", "latex"), NOTATION, ids=range(len(NOTATION)))
def test_notation(expr, text, latex):
    assert to_text(expr) == text
    assert to_latex(expr).replace(r"\left(", "(").replace(r"\right)", ")") == latex


@pytest.mark.parametrize("name", ["lambda_0", "lambda0", "λ_0", "λ₀", "lamda_0"])
def test_spellings_of_a_greek_name(name):
    assert (to_text(sp.Symbol(name)), to_latex(sp.Symbol(name))) == ("λ₀", r"\lambda_{0}")


def test_only_brackets_around_something_tall_grow():
    assert to_latex(NormalCDF(sp.gamma(a) / b)) == r"\Phi\left(\frac{\Gamma(a)}{b}\right)"


def test_an_odd_name_stays_one_word():
    assert to_text(2 * sp.Symbol("a+b")) == "2 'a+b'"
    assert to_latex(sp.Symbol("rate_of_decay")) == r"\mathit{rate\_of\_decay}"
    assert r"\input" not in to_latex(sp.Symbol(r"\input{x}") + sp.Function(r"\input{y}")(x))


def test_different_things_look_different():
    other = sp.Dummy("x")
    assert to_text(x / other) == "x/x′"
    assert to_text(integral(x * other**2, other, 0, x)) == "∫₀^x x t^2 dt"
    assert to_latex(exp(sp.Symbol("e"))) == r"\exp(e)"
    assert to_text(sp.EulerGamma / sp.Symbol("gamma")) == "γ_E/γ"
    assert to_text(sp.pi / sp.Symbol("pi")) == "π/π′"


def test_a_repeated_root_is_named():
    root = Root(t**3 - q, t, 0, 1)
    assert to_text(root / (root + a)) == "t₁/(a + t₁)\nwith t₁ = the t in (0, 1) where t^3 - q = 0"
    assert to_latex(root * exp(root)).count("where") == 1
    assert to_text(integral(root / (root + a), q, 0, 1)).splitlines() == [
        "∫₀^1 t₁(q)/(a + t₁(q)) dq",
        "with t₁(q) = the t in (0, 1) where t^3 - q = 0",
    ]


def test_cases_under_an_integral_are_named():
    assert to_text(integral(a * CASES, a, 0, 1)).splitlines() == [
        "∫₀^1 a g₁(a) da",
        "with g₁(a) = {1/(a - 1) if 1 < a ≤ 3; ∞ otherwise}",
    ]


def test_a_very_long_integer_is_written_in_full():
    number = sp.Integer(10**5000 + 7)
    assert to_text(1 / number) == "1/1" + "0" * 4999 + "7"
    assert "0" * 4999 + "7" in to_latex(number * x)


def test_deep_nesting_ends():
    expr = x
    for _ in range(30):
        expr = sp.Mul(log(expr, evaluate=False), 1 / a, evaluate=False)
    assert to_text(expr).count("ln") == to_latex(expr).count(r"\ln") == 30


def test_nothing_is_evaluated(monkeypatch):
    area, root = integral(exp(-(t**3)), t, 0, 1), Root(t**5 + t - 1, t, 0, 1)
    expr = area * x - root * x**2 + log(2) * sp.gamma(Held(10**8)) + exp(area) / sqrt(root + 1)
    condition = sp.And(sp.Gt(expr, 1, evaluate=False), a > 0)

    def refuse(*args, **kwargs):
        raise AssertionError("a printer asked for a value")

    monkeypatch.setattr(sp.Expr, "evalf", refuse)
    monkeypatch.setattr(sp.Expr, "__complex__", refuse)
    assert to_text(condition).count("∫") == to_latex(condition).count(r"\int") == 2


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(
            [a, b, x, sp.pi, Rational(rng.randint(1, 9), rng.randint(1, 4)), Held(Rational(7, 3))]
        )
    u, v = (random_formula(rng, rng.randint(max(0, depth - 2), depth - 1)) for _ in range(2))
    exponent = rng.choice([2, -1, -2, Rational(1, 2), Rational(-1, 2), Rational(2, 3), a, -a / b, log(x) / 2])
    builders = [
        *(lambda: u + v, lambda: u - v, lambda: u * v, lambda: -u * v, lambda: u / v, lambda: u**exponent),
        *(lambda: v * log(u), lambda: log(u) / v, lambda: exp(u / 9), lambda: v * sp.atan(u)),
    ]
    return rng.choice(builders)()


class Reading:
    """The value of printed text, by the usual conventions. It refuses `a/b c` and `ln a b` as ambiguous."""

    def __init__(self, text, values):
        self.words = [*re.findall(r"[a-zπ]+|[0-9]+|\S", text), "end"]
        self.values = values

    def take(self, *wanted):
        return self.words.pop(0) if self.words[0] in wanted else None

    def ends_product(self):
        return self.words[0] in ("+", "-", "/", ")", "end")

    def sum(self):
        total = -self.term() if self.take("-") else self.term()
        while sign := self.take("+", "-"):
            total += self.term() if sign == "+" else -self.term()
        return total

    def term(self):
        value = self.power()
        while not self.ends_product():
            self.take("·")
            value *= self.power()
        if self.take("/"):
            value /= self.power()
        assert self.words[0] in ("+", "-", ")", "end")
        return value

    def power(self):
        base = self.atom()
        return complex(base.real, base.imag + 0.0) ** self.atom() if self.take("^") else base

    def atom(self):
        word = self.words.pop(0)
        if word == "(":
            value = self.sum()
            assert self.take(")")
            return value
        functions = {"ln": cmath.log, "exp": cmath.exp, "arctan": cmath.atan, "√": cmath.sqrt}
        if word not in functions:
            return int(word) if word.isdigit() else self.values[word]
        is_bare = self.words[0] != "("
        value = functions[word](self.atom())
        if is_bare:
            assert self.words[0] in ("+", "-", ")", "end", "ln") or (word == "√" and self.words[0] != "^")
        return value


def latex_as_text(latex):
    text = latex.replace(r"\left", "").replace(r"\right", "").replace(r"\cdot", "·").replace(r"\pi", "π")
    groups = [
        (r"\\frac<([^<>]*)><([^<>]*)>", r"((\1)/(\2))"),
        (r"\\sqrt<([^<>]*)>", r"√(\1)"),
        (r"\^<([^<>]*)>", r"^(\1)"),
    ]
    text, before = text.replace("{", "<").replace("}", ">"), None
    while text != before:
        before = text
        for pattern, replacement in groups:
            text = re.sub(pattern, replacement, text)
    return text.replace("\\", "")


def test_printed_formulas_read_back_to_their_value():
    rng, point, compared = random.Random(1), {a: 1.3, b: 0.7, x: 2.1}, 0
    values = {"a": 1.3, "b": 0.7, "x": 2.1, "π": cmath.pi, "e": cmath.e}
    for _ in range(400):
        expr = random_formula(rng, 4)
        plain = expr.replace(Held, lambda number: number)
        parts = [
            part.subs(point).evalf()
            for part in sp.preorder_traversal(plain)
            if part.is_Pow or part.is_Function
        ]
        if plain.has(sp.nan, sp.zoo, sp.I, sp.AccumBounds) or not all(
            part.is_real and abs(part) < 1e6 for part in parts
        ):
            continue
        expected = complex(plain.subs(point).evalf())
        for text in (to_text(expr), latex_as_text(to_latex(expr))):
            reading = Reading(text, values)
            assert reading.sum() == pytest.approx(expected, rel=1e-8), text
            assert reading.words == ["end"]
        compared += 1
    assert compared > 200


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    formulas = [expr for expr, _, _ in NOTATION] + [2 * CASES + 1, x**CASES]
    formulas += [
        sp.Symbol(name) ** 2 / sp.Dummy(name) ** x + sp.Function(name or "f")(x) for name in ODD_NAMES
    ]
    characters = "".join(map(chr, [*range(0x250), *range(0x370, 0x400), *range(0x2000, 0x20A0)]))
    body = [rf"\[{to_latex(expr)}\]" for expr in formulas] + [escape_latex(each) for each in characters]
    lines = [r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}", *body, r"\end{document}"]
    (tmp_path / "all.tex").write_text("\n".join(lines), encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
