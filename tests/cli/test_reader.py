"""What the command's reader accepts, and what it refuses."""

import pytest
import sympy as sp
from sympy import Rational

from rocsym.cli.formulas import FormulaReader
from rocsym.cli.syntax import parse
from rocsym.errors import ParameterError
from rocsym.special import NormalCDF
from rocsym.symbolic.text import to_text

x, lam = sp.symbols("x lambda")


def read(text):
    return FormulaReader().formula(parse(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2^3", 8),
        ("2*x^2 + 1", 2 * x**2 + 1),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("x**-1", 1 / x),
        ("1−x", 1 - x),
        ("x² · x⁻¹ × 3 ÷ 4", 3 * x / 4),
        ("√2 * √(x)", sp.sqrt(2) * sp.sqrt(x)),
        ("0.1", Rational(1, 10)),
        ("0.1234567890123456789012345", Rational(1234567890123456789012345, 10**25)),
        (".5e-3", Rational(1, 2000)),
        ("1e-400", Rational(1, 10**400)),
        ("007", 7),
        ("lambda + λ", 2 * lam),
        ("µ - μ + mu_1 - μ₁ + lambda0 - λ_0", 0),
        ("e^x * E", sp.E * sp.exp(x)),
        ("π + pi", 2 * sp.pi),
        ("-inf", -sp.oo),
        ("∞", sp.oo),
        ("beta*gamma*N*S*I*Q*O", sp.Mul(*sp.symbols("beta gamma N S I Q O"))),
        ("Exp(x) + LN(x)", sp.exp(x) + sp.log(x)),
        ("log(8, 2) + log10(x)", sp.log(8) / sp.log(2) + sp.log(x) / sp.log(10)),
        ("Γ(5) + factorial(3) + beta(2, 3)", 30 + Rational(1, 12)),
        ("Phi(x) + Φ(x)", 2 * NormalCDF(x)),
        ("  1 +\n x ", 1 + x),
    ],
)
def test_reads_what_people_type(text, expected):
    assert read(text) == expected


def test_a_long_exponent_is_kept_as_it_is():
    assert to_text(read("12^0.1234567890123")) == "12^(1234567890123/10^13)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2x", r"write \* between"),
        ("2(x)", r"write \* between"),
        ("(x)(x)", r"write \* between"),
        ("0x10", r"write \* between"),
        ("x(1-x)", r"to multiply, write x\*"),
        ("sqr(x)", "did you mean sqrt"),
        ("phi(x)", "unknown function"),
        ("1,5", "with a point"),
        ("(1+x", "not closed"),
        ("1+x)", "not opened"),
        ("1 +", "missing"),
        ("x == 1", "not a number or a formula"),
        ("x // 2", "out of place"),
        ("exp(*x)", "out of place"),
        ("exp(**x)", "out of place"),
        ("x # half", "no meaning"),
        ("5%", "no meaning"),
        ("x.real", "no meaning"),
        ("open('notes.txt')", "no meaning"),
        ("print(1)", "unknown function"),
        ("1 + in", "cannot be the name"),
        ("True", "not a number"),
        ("exp(1, 2)", "number of arguments"),
        ("log(x, base=2)", "named arguments"),
        ("NaN", "NaN"),
        ("1/0", "undefined"),
        ("inf - inf", "undefined"),
        ("log(0)", "undefined"),
        ("gamma(-500)", "undefined"),
        ("sqrt(-1)", "not a real"),
        ("(-8)^(1/3)", "not a real"),
        ("max(1, asin(2))", "not a real"),
        ("x+" * 500 + "x", "limit is 1000"),
        ("(" * 21 + "x" + ")" * 21, "nested"),
        ("-" * 900 + "x", "chains"),
        ("x^" * 400 + "x", "chains"),
        ("1e999999999", "1000 digits"),
        ("1e-999999999", "1000 digits"),
        ("9**9**9", "1000 digits"),
        ("9^-(9^9)", "1000 digits"),
        ("9^(x - x + 9^9)", "1000 digits"),
        ("1e900*1e900*x", "1000 digits"),
        ("gamma(10**8)", "1000 digits"),
        ("factorial(1e8)", "1000 digits"),
        ("exp(1e9*log(9))", "1000 digits"),
        ("exp(exp(exp(exp(10))))", "1000 digits"),
    ],
    ids=lambda value: value[:24],
)
def test_refuses_with_the_cause(text, cause):
    with pytest.raises(ParameterError, match=cause):
        read(text)
