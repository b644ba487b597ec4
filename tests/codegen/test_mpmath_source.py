"""Source for mpmath, run in a fresh namespace against values from textbooks and from mpmath at a higher precision."""

import ast
import inspect
import sys
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from mpmath import mp, mpf

import rocsym as rs
from rocsym import special
from rocsym.codegen.reference.carried import arithmetic, integrals
from rocsym.special import BetaI, NormalCDF
from rocsym.special.gamma_modulus import LogGammaModulus
from rocsym.symbolic.implicit import Root, Solution

a, b, k, m, q, x = sp.symbols("a b k m q x")
oo, DIGITS = sp.oo, 20


def load(result):
    namespace = {}
    exec((result if hasattr(result, "to_code") else rs.Result(result)).to_code("mpmath"), namespace)
    return namespace["formula"]


def check(result, args, expected, digits=DIGITS):
    with mp.workdps(digits):
        value = load(result)(*args)
    with mp.workdps(2 * digits):
        wanted = expected() if callable(expected) else mpf(expected)
        assert abs(value - wanted) <= abs(wanted) * mpf(10) ** -digits


def over(integrand, low=-oo, high=oo):
    return sp.Integral(integrand, (x, low, high))


def bell(mean, sd=1):
    return sp.exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sp.sqrt(2 * sp.pi))


def auc(controls, cases):
    return rs.auc(rs.roc(controls, cases))


POWER = x ** (1 / a - 1) / a
WHERE_MPMATH_FAILS = {
    "a pole that is barely integrable": (over((POWER - 1) * sp.log(POWER), 0, 1), [1000], "998.001"),
    "a milder one": (over((POWER - 1) * sp.log(POWER), 0, 1), [10], "8.1"),
    "an inverse square root": (over(1 / sp.sqrt(x), 0, 1), [], 2),
    "a pole at 1": (over(a * (1 - x) ** (a - 1), 0, 1), ["0.01"], 1),
    "a far peak": (over(bell(m)), [100], 1),
    "a far step": (over(bell(140, 3) * NormalCDF((x - m) / 3)), [135], lambda: mp.ncdf(5 / mp.sqrt(18))),
    "two peaks": (over((bell(0) + bell(m)) / 2), [1000], 1),
    "a heavy tail": (over(a * x ** (-a - 1), 1), ["0.1"], 1),
    "a kink": (over(sp.exp(-abs(x - m)) / 2), [1], 1),
    "a kink with no formula": (over(abs(sp.cos(x)), 0, 3), [], lambda: 2 - mp.sin(3)),
    "a small integrand": (over(sp.exp(-x) / 10**40, 0), [], "1e-40"),
    "a double exponential tail": (over(sp.exp(-x - sp.exp(-x))), [], 1),
    "a normal tail": (1 - NormalCDF(x), [40], lambda: mp.ncdf(-40)),
    "a tail beside a small number": (
        1 - NormalCDF(x) + sp.exp(-(x**2) / 2),
        [40],
        lambda: mp.ncdf(-40) + mp.exp(-800),
    ),
    "erfinv next to 1": (sp.erfinv(x), [1 - Fraction(1, 2**95)], "7.94957467838305036678"),
    "an upper beta tail": (1 - BetaI(a, b, x), [2, 50, "0.9"], "4.6e-49"),
    "large beta shapes": (BetaI(a, b, x), [10**5, 10**5, 0.5], "0.5"),
    "a root in a tail": (NormalCDF(-Root(q - NormalCDF(-x), x, -oo, oo)), ["1e-60"], "1e-60"),
}


@pytest.mark.parametrize("name", WHERE_MPMATH_FAILS)
def test_right_digits_where_mpmath_alone_is_silently_wrong(name):
    check(*WHERE_MPMATH_FAILS[name])


@pytest.mark.parametrize(
    "formula",
    [
        over(x**-a, 0, 1),
        over((a * x**2 / 2 - sp.log(1 + x**2)) / (1 + x**2)),
        over(a * sp.sin(x) / x, 0),
        sp.log(4 * a) - 2 * sp.log(a + 1),  # 0, which no interval shows
    ],
)
def test_it_raises_where_it_has_no_digits(formula):
    with pytest.raises(ArithmeticError):
        load(formula)(1)


def test_a_mesh_that_misses_mass_is_refused():
    def density(x):
        return (arithmetic._exp(-x) + 10**6 * arithmetic._exp(-abs(x - 777) * 10**6) / 2) / 2

    with pytest.raises(ArithmeticError, match="misses a part"):
        arithmetic._evaluate(lambda: integrals._integral(density, 0, mp.inf, law=(density, lambda x: 0)), 0)


def _marcum_tail(low, high):
    return mp.quad(lambda t: t**2 / 3 * mp.exp(-(t**2 + 9) / 2) * mp.besseli(1, 3 * t), [low, high])


@pytest.mark.parametrize(
    ("function", "args", "expected"),
    [
        (special.NormalQuantile, ["0.3"], lambda: mp.sqrt(2) * mp.erfinv("-0.4")),
        (special.GammaP, ["2.5", "0.1"], lambda: mp.gammainc("2.5", 0, "0.1", regularized=True)),
        (special.GammaQ, ["2.5", 60], lambda: mp.gammainc("2.5", 60, regularized=True)),
        (special.GammaQ, ["2.5", 600], lambda: mp.gammainc("2.5", 600, regularized=True)),
        (BetaI, ["99.5", "0.5", "0.9"], lambda: mp.betainc("99.5", "0.5", 0, "0.9", regularized=True)),
        (lambda a: sp.hyper([a, a, 1], [a + 1, a + 1], 1), ["0.5"], lambda: mp.pi**2 / 8),
        (special.GammaPInverse, [1, "1e-30"], lambda: -mp.log1p("-1e-30")),
        (special.GammaQInverse, [1, "1e-30"], lambda: 30 * mp.log(10)),
        (special.BetaIInverse, [2, 1, "0.999"], lambda: mp.sqrt("0.999")),
        (special.StudentCDF, [1, -(10**9)], lambda: mp.atan("1e-9") / mp.pi),
        (special.StudentQuantile, [1, "0.9"], lambda: mp.tan(mp.pi * 2 / 5)),
        (special.MarcumP, [2, 3, 1], lambda: _marcum_tail(0, 1)),
        (special.MarcumQ, [2, 3, 5], lambda: 1 - _marcum_tail(0, 5)),
        (special.OwenT, [2, 1], lambda: mp.ncdf(2) * mp.ncdf(-2) / 2),
        (special.BivariateNormalCDF, [0, 0, "0.5"], "1/3"),
        (special.TricomiU, [1, 1, 2], lambda: mp.exp(2) * mp.e1(2)),
        (LogGammaModulus, ["0.5", 1], lambda: mp.log(mp.pi / mp.cosh(mp.pi)) / 2),
        (
            lambda z: sp.hyper([1, 1], [2], z),
            ["0.99999999999999"],
            lambda: 14 * mp.log(10) / (1 - mpf("1e-14")),
        ),
    ],
)
def test_special_functions(function, args, expected):
    check(function(*(a, b, x)[-len(args) :]), args, expected)


class TestResults:
    def test_many_digits(self):
        check(auc(rs.Normal(0, 1), rs.Normal(m, 1)), [1], lambda: mp.ncdf(1 / mp.sqrt(2)), digits=300)

    def test_on_and_near_the_chance_line(self):
        divergence = rs.kl_divergence(rs.Exponential(a), rs.Exponential(b), base=sp.E)
        check(divergence, [1, 1 + Fraction(1, 10**60)], "5e-121")
        check(divergence, ["0.1", "0.1"], 0)
        check(rs.kl_divergence(rs.Exponential(a), rs.Gamma(m, rate=b)), [3, 3, 1], 0)
        area = auc(rs.Logistic(0, 1), rs.Logistic(m, 1))
        check(area, [0], "0.5")
        check(area - sp.S.Half, ["6e-30"], "1e-30")

    def test_an_integral_with_a_far_component(self):
        cases = rs.Mixture([(1, rs.Gamma(a, rate=1)), (1, rs.Exponential(1))])
        # Half of the cases lie far above the controls, and the rest are ahead with chance E exp(-|Z|).
        area = auc(rs.HalfNormal(1), cases)
        check(area, [500], lambda: 0.5 + mp.exp(0.5) * mp.ncdf(-1), digits=15)

    def test_a_whole_limit_brings_in_no_float(self):
        def by_quadrature():
            return mp.quad(lambda t: mp.exp(-(t**2)) / (1 + mp.exp((mpf("0.3") - t**2) / 2)), [0, 2, 4, 12])

        area = auc(rs.Logistic(a, 2), rs.Gamma(b, rate=1))
        check(area, ["0.3", "0.5"], lambda: 2 * by_quadrature() / mp.sqrt(mp.pi))

    def test_a_curve_with_a_root(self):
        curve = rs.roc(rs.Mixture([(1, rs.Normal(0, 1)), (1, rs.Normal(m, 1))]), rs.Normal(1, 1))
        with mp.workdps(60):
            rate = (mp.ncdf(-12) + mp.ncdf(-9)) / 2
        check(curve, [rate, 3], lambda: mp.ncdf(-11))
        assert [load(curve)(end, 3) for end in (0, 1)] == [0, 1]

    def test_roots_of_roots_and_of_integrals(self):
        check(Root(Root(x**3 + x - m, x, -oo, oo) - q, m, -oo, oo), [2], 10)
        check(Root(q - over(sp.exp(-m * x), 0), m, 0, oo), [4], "0.25", digits=10)

    def test_a_solution(self):
        shift = auc(rs.Logistic(0, 1), rs.Logistic(m, 1)).solve(m, q)
        with mp.workdps(60):
            target = mp.e * (mp.e - 2) / (mp.e - 1) ** 2
        check(shift, [target], 1)
        with pytest.raises(ArithmeticError, match="no root"):
            load(Solution(x - a, x, 1, 2))(0)

    def test_a_derivative_in_a_shape(self):
        def by_differences():
            return mp.diff(lambda shape: mp.gammainc(shape, 0, 2, regularized=True), 1.5)

        check(rs.Gamma(a, rate=1).cdf(2).diff(a), [1.5], by_differences)

    def test_a_root_that_stays_at_an_end(self):
        check(Root(x - a, x, 1, 2) / 3, [0], "1/3")

    def test_a_double_integral(self):
        check(sp.Integral(a * x * m, (m, 0, x), (x, 0, 1)), [1], "1/8", digits=5)

    def test_sums(self):
        def by_terms():
            masses = [mp.exp(-3) * 3**n / mp.factorial(n) for n in range(90)]
            return mp.fsum(p * mp.log(p * 2 ** (n + 2) / (n + 1)) for n, p in enumerate(masses))

        check(rs.kl_divergence(rs.Poisson(a), rs.NegativeBinomial(2, q), base=sp.E), [3, 0.5], by_terms)
        check(sp.Sum(k**-a, (k, 1, oo)), [2], lambda: mp.pi**2 / 6)
        check(sp.Sum(a**k / sp.factorial(k), (k, 0, oo)), [-50], lambda: mp.exp(-50))
        check(sp.Sum(1 / k, (k, 1, m)), [4], "25/12")

    def test_an_infinite_threshold(self):
        cdf = load(rs.Normal(m, 1).cdf(x))
        assert (cdf(0, mp.inf), cdf(0, -float("inf"))) == (1, 0)
        with pytest.raises(ValueError, match="infinite"):
            cdf(mp.inf, 0)


class TestTheSource:
    def test_it_imports_mpmath_alone_and_only_the_helpers_that_it_uses(self):
        source = auc(rs.Normal(0, 1), rs.Normal(m, 1)).to_code("mpmath", name="area")
        nodes = [*ast.walk(ast.parse(source))]
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        modules |= {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
        assert modules - sys.stdlib_module_names == {"mpmath"}
        assert "def area(m):" in source and "_integral" not in source and "_root" not in source

    def test_kinds_of_argument_and_the_precision(self):
        third = load(a / 3)
        with mp.workprec(77):
            assert {third(each) for each in (0.5, "0.5", "1/2", Fraction(1, 2), mpf(0.5))} == {mpf(1) / 6}
            assert third(1) == mpf(1) / 3 and third("0.1") == mpf(1) / 30 != third(0.1)
            for bad in (float("nan"), 1j, "1e999999999"):
                with pytest.raises(ValueError, match="real number"):
                    third(bad)
            assert mpmath.mp.prec == 77

    def test_conditions(self):
        area = load(auc(rs.Binomial(m, q), rs.Binomial(m, q / 2)))
        for args, message in (((2.5, 0.5), "an integer"), ((2, 1 + Fraction(1, 10**99)), "q <= 1")):
            with pytest.raises(ValueError, match=message):
                area(*args)
        unused = load(auc(rs.Normal(0, b), rs.Normal(b, b)))
        assert unused() == unused(2)
        with pytest.raises(ValueError, match="b > 0"):
            unused(-1)

    def test_names_stay_names(self):
        names = ["Fraction", "_exp", "a'); 1/0 #\n", "integrand", "iv", "lambda", "t1", "value", "x", "λ₀"]
        total = sum(n * sp.Symbol(name, positive=True) for n, name in enumerate(names, 1))
        formula = load(sp.Integral(sp.exp(t := sp.Dummy("x")) * sp.sqrt(total), (t, -oo, 0)))
        assert {"lambda_", "λ0", "value", "x"} <= {*inspect.signature(formula).parameters}
        assert formula(9, *[0.5] * 9) == 6

    @pytest.mark.parametrize("name", ["max", "mpmath", "Fraction", "mp", "_exp", "a b"])
    def test_a_name_that_the_code_needs_is_refused(self, name):
        with pytest.raises(rs.ParameterError, match="name"):
            rs.Result(sp.exp(a)).to_code("mpmath", name=name)

    def test_what_cannot_be_written(self):
        markers = [
            rs.Independent(rs.Logistic(0, 1), rs.Normal(0, 1)),
            rs.Independent(rs.Logistic(1, 1), rs.Laplace(1, 1)),
        ]
        with pytest.raises(rs.ParameterError, match="numerical convolution"):
            rs.auc(rs.lr_roc(*markers)).to_code("mpmath")
        with pytest.raises(rs.ParameterError, match="Order term"):
            rs.Result(a + sp.Order(a**2), ()).to_code("mpmath")
