"""What holds for every special function. A new one needs a row in `REFERENCES`."""

import inspect
import math
import re
import shutil
import subprocess
from itertools import chain, islice

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

import rocsym as rs
from rocsym import special as s
from rocsym.errors import DerivationError
from rocsym.numeric import evaluate
from rocsym.publishing.blocks import Math
from rocsym.publishing.glossary import glossary
from rocsym.special import quadratic_form as chi
from rocsym.special.base import Probability, Quantile, Share
from rocsym.special.gamma_modulus import LogGammaModulus
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.text import to_text


def gamma_p(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


def beta_i(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True)


def student(df, t):
    return 0.5 + t * mp.hyp2f1(0.5, (df + 1) / 2, 1.5, -t * t / df) / (mp.sqrt(df) * mp.beta(0.5, df / 2))


def marcum_p(order, a, b):
    rate = a * a / 2
    return mp.fsum(
        mp.exp(-rate) * rate**k / mp.factorial(k) * gamma_p(order + k, b * b / 2) for k in range(50)
    )


def owen(h, a):
    return mp.quad(lambda t: mp.exp(-h * h * (1 + t * t) / 2) / (1 + t * t), [0, a]) / (2 * mp.pi)


def binormal(h, k, rho):
    """By Plackett's identity."""
    rest = mp.quad(
        lambda t: mp.exp((h * k * mp.sin(t) - (h * h + k * k) / 2) / mp.cos(t) ** 2), [0, mp.asin(rho)]
    )
    return mp.ncdf(h) * mp.ncdf(k) + rest / (2 * mp.pi)


def one_term(weight, df, variance, x):
    """The lower tail of a scaled and shifted noncentral chi-squared variable."""
    centre = mp.sqrt(variance) / (2 * weight)
    return marcum_p(df / 2, centre, mp.sqrt(x / weight + centre**2))


def inverse(function, guess):
    return lambda *args: mp.findroot(lambda x: function(*args[:-1], x) - args[-1], guess)


# The value in mpmath, and arguments that doubles hold exactly.
REFERENCES = {
    s.NormalCDF: (mp.ncdf, [-1.25]),
    s.NormalQuantile: (inverse(mp.ncdf, -0.3), [0.375]),
    s.OwenT: (owen, [0.75, 1.5]),
    s.BivariateNormalCDF: (binormal, [0.75, -0.5, 0.375]),
    s.GammaP: (gamma_p, [2.25, 1.5]),
    s.GammaQ: (lambda a, x: 1 - gamma_p(a, x), [2.25, 1.5]),
    s.GammaPInverse: (inverse(gamma_p, 1.5), [2.25, 0.375]),
    s.GammaQInverse: (inverse(lambda a, x: 1 - gamma_p(a, x), 2.4), [2.25, 0.375]),
    s.BetaI: (beta_i, [2.25, 1.5, 0.625]),
    s.BetaIInverse: (inverse(beta_i, (0.5, 0.55)), [2.25, 1.5, 0.375]),
    s.StudentCDF: (student, [2.25, -1.25]),
    s.StudentQuantile: (inverse(student, -0.35), [2.25, 0.375]),
    s.MarcumP: (marcum_p, [1.25, 0.75, 1.5]),
    s.MarcumQ: (lambda *args: 1 - marcum_p(*args), [1.25, 0.75, 1.5]),
    s.TricomiU: (mp.hyperu, [0.75, 2.25, 1.5]),
    LogGammaModulus: (lambda a, y: mp.log(abs(mp.gamma(a + 1j * y))), [0.75, 1.5]),
    chi.GeneralizedChiSquaredP: (one_term, [1.5, 3, 0.75, 2.25]),
    chi.GeneralizedChiSquaredQ: (lambda *args: 1 - one_term(*args), [1.5, 3, 0.75, 2.25]),
    chi.GeneralizedChiSquaredDensity: (
        lambda *args: mp.diff(one_term, args, (0, 0, 0, 1)),
        [1.5, 3, 0.75, 2.25],
    ),
}
IN_CODE = [function for function in REFERENCES if function.__name__ in s.__all__]
NOT_IN_R = {s.OwenT, s.TricomiU}
IN_DOUBLES_ONLY = {s.OwenT, s.BivariateNormalCDF, s.MarcumP, s.MarcumQ}
SLOW_IN_R = {s.GammaPInverse, s.GammaQInverse, s.BetaIInverse, s.StudentQuantile}  # at a raised precision
STEP = 2.0**-45
_GAMMAS = [sp.lowergamma, sp.uppergamma, sp.hyper, sp.Integral]
_BETAS = [sp.betainc, sp.betainc_regularized, sp.hyper, sp.Integral]
REWRITES = {
    s.NormalCDF: [sp.erf, sp.erfc, sp.hyper, sp.Integral],
    s.NormalQuantile: [sp.erfinv, sp.erfcinv],
    s.OwenT: [sp.Integral],
    s.BivariateNormalCDF: [sp.Integral],
    s.GammaP: _GAMMAS,
    s.GammaQ: _GAMMAS,
    s.BetaI: _BETAS,
    s.StudentCDF: _BETAS,
    s.MarcumP: [sp.marcumq, sp.Integral],
    s.MarcumQ: [sp.marcumq, sp.Integral],
    s.TricomiU: [sp.hyper],
    LogGammaModulus: [sp.loggamma],
}


def for_each(functions):
    return pytest.mark.parametrize("function", list(functions), ids=lambda function: function.__name__)


@pytest.fixture(autouse=True)
def _enough_digits():
    with mp.workdps(40):
        yield


def reference(function, index=-1, shift=0):
    value, point = REFERENCES[function]
    args = [*map(mp.mpf, point)]
    args[index] += shift
    return value(*args)


def in_symbols(function):
    """A call on symbols, and their values."""
    point = dict(
        zip(sp.symbols("a b c d", real=True), map(sp.Rational, REFERENCES[function][1]), strict=False)
    )
    return function(*point), point


def digits(expr, point):
    return mp.mpf(evaluate(expr.xreplace(point), 25).number)


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def test_every_function_has_a_reference():
    # AtRoot stands for a constant, and is tested with the quadratic forms.
    assert {
        kind
        for kind in descendants(s.SpecialFunction)
        if hasattr(kind, "graph") and not kind.__subclasses__()
    } == {
        *REFERENCES,
        chi.AtRoot,
    }


@for_each(REFERENCES)
def test_arb_agrees_with_mpmath(function):
    assert mp.almosteq(digits(*in_symbols(function)), reference(function), 1e-23)


@for_each(REFERENCES)
def test_derivatives_agree_with_differences(function):
    call, point = in_symbols(function)
    for index, symbol in enumerate(point):
        try:
            slope = call.diff(symbol)
        except DerivationError:
            assert function not in IN_CODE
            continue
        if function in IN_CODE or not slope.has(sp.Derivative):
            difference = (reference(function, index, STEP) - reference(function, index, -STEP)) / (2 * STEP)
            assert mp.almosteq(digits(slope, point), difference, 1e-20)


@for_each(kind for kind in REFERENCES if issubclass(kind, Share))
def test_complements_add_up_to_one(function):
    call, point = in_symbols(function)
    assert mp.almosteq(digits(call.complement(), point), 1 - reference(function), 1e-23)


@for_each(kind for kind in REFERENCES if issubclass(kind, Quantile))
def test_quantiles_undo_their_probabilities(function):
    call, point = in_symbols(function)
    *shapes, p = point
    probability = function.inverts(*shapes, p)
    assert function.inverts(*shapes, call) == function(*shapes, probability) == p
    assert probability.argument_at(p) == call
    assert [function.inverts(*shapes, function(*shapes, end)) for end in (0, 1)] == [0, 1]
    assert (function(*shapes, 0) < function(*shapes, 1)) == (digits(call.diff(p), point) > 0)


@for_each(REFERENCES)
def test_printed_forms_show_each_argument_once(function):
    args = sp.symbols("alpha beta gamma delta")[: len(REFERENCES[function][1])]
    call = function(*args)
    assert all(to_text(call).count(to_text(arg)) == 1 for arg in args)
    for latex in (to_latex(call), sp.latex(call)):
        assert all(latex.count(to_latex(arg)) == 1 for arg in args)
        assert latex.count("{") == latex.count("}")


@for_each(REFERENCES)
def test_documents_define_it_by_its_own_notation(function):
    first, *_ = glossary([in_symbols(function)[0]])
    assert isinstance(first, Math)
    assert first.latex.startswith(re.match(r"\\[A-Za-z]+|.", to_latex(in_symbols(function)[0]))[0])
    assert inspect.getdoc(function).count("$") % 2 == 0


def in_last_argument(function):
    """A call on one symbol, the symbol, and its value."""
    call, point = in_symbols(function)
    x, at = point.popitem()
    return call.xreplace(point), x, at


def as_mpf(number):
    return mp.mpf(sp.N(number, 30))


@for_each(REFERENCES)
def test_sympy_gives_its_digits(function):
    call, point = in_symbols(function)
    assert mp.almosteq(as_mpf(call.subs(point)), reference(function), 1e-28)


@for_each(REFERENCES)
def test_lambdify_agrees_with_mpmath(function):
    call, point = in_symbols(function)
    *shapes, last = REFERENCES[function][1]
    expr, values = 2 / call**2, [2 / reference(function, -1, shift) ** 2 for shift in (0, 1 / 64)]
    for modules in (None, "numpy", "scipy"):
        found = sp.lambdify([*point], expr, modules)(*shapes, np.array([[last, last + 1 / 64, np.nan]]))
        assert found == pytest.approx(np.array([[*values, np.nan]], dtype=float), rel=1e-12, nan_ok=True)
    assert sp.lambdify([*point], expr, "math")(*shapes, last) == pytest.approx(float(values[0]), rel=1e-12)
    assert mp.almosteq(sp.lambdify([*point], expr, "mpmath")(*shapes, last), values[0], 1e-36)


@for_each(kind for kind in REFERENCES if kind.edges)
def test_lambdify_has_no_value_outside_the_domain(function):
    call, x, _ = in_last_argument(function)
    assert math.isnan(sp.lambdify(x, call)(-2))
    with pytest.raises(rs.ParameterError, match="not defined"):
        sp.lambdify(x, call, "mpmath")(-2)


@for_each(REFERENCES)
def test_nsolve_finds_the_argument(function):
    call, x, at = in_last_argument(function)
    assert float(sp.nsolve(call - reference(function), x, (at + 0.01, at + 0.02))) == pytest.approx(at, 1e-12)


@for_each(REFERENCES)
def test_solve_undoes_it_or_says_that_it_cannot(function):
    call, point = in_symbols(function)
    x, at = point.popitem()
    target = sp.Symbol("target")
    if issubclass(function, Quantile) or getattr(function, "quantile", None):
        (found,) = sp.solve(call.subs(x, 2 * x) - target, x)
        assert mp.almosteq(digits(found, {**point, target: sp.Float(reference(function))}), at / 2, 1e-23)
    else:
        with pytest.raises((NotImplementedError, rs.ConditionError)):
            sp.solve(call - target, x)
    if point:
        with pytest.raises((NotImplementedError, rs.ConditionError)):
            sp.solve(call - target, call.args[0])
    if getattr(function, "quantile", None):
        assert sp.solve(call - 2, x) == sp.solve(call + sp.sqrt(2), x) == []
    assert call.rewrite(sp.exp) == sp.simplify(call) == call


@for_each(kind for kind in REFERENCES if kind is not chi.GeneralizedChiSquaredDensity)
def test_series_agree_with_mpmath_nearby(function):
    call, x, at = in_last_argument(function)
    order = 2 if function.__module__ == chi.__name__ else 3  # the density's slope has no formula
    near = call.series(x, at, order).removeO().subs(x, at + sp.Rational(1, 2**20))
    assert mp.almosteq(as_mpf(near), reference(function, -1, 2.0**-20), 0, 100 * 2.0 ** (-20 * order))


@for_each(kind for kind in REFERENCES if issubclass(kind, Probability) and kind.edges)
def test_series_at_the_edge_agree_with_mpmath(function):
    call, x, at = in_last_argument(function)
    near = call.series(x, 0, 5).removeO().subs(x, sp.Rational(1, 2**12))
    assert mp.almosteq(as_mpf(near), reference(function, -1, 2.0**-12 - float(at)), 0, 2.0**-58)


@for_each(REWRITES)
def test_rewrites_keep_the_value(function):
    call, point = in_symbols(function)
    for kind in REWRITES[function]:
        form = call.rewrite(kind)
        assert form.has(kind) and not form.has(function)
        # By mpmath, since SymPy has no digits for two of these.
        form = form.replace(sp.erfcinv, lambda y: sp.erfinv(1 - y))
        form = form.replace(sp.marcumq, lambda *args: sp.marcumq(*args).rewrite(sp.Integral))
        assert complex(form.subs(point).evalf(15)) == pytest.approx(float(reference(function)), rel=1e-13)


def code_checks(function):
    """Formulas, their arguments and their values. The last cancels, so its code must raise the precision."""
    call, point = in_symbols(function)
    last, step = call.args[-1], sp.Symbol("step", real=True)
    given, value = {symbol.name: float(number) for symbol, number in point.items()}, reference(function)
    yield call, given, value
    yield 1 - call, given, 1 - value
    yield sp.log(abs(call) if value < 0 else call), given, mp.log(abs(value))
    change = math.nan if function in IN_DOUBLES_ONLY else reference(function, -1, STEP) - value
    yield (call.xreplace({last: last + step}) - call) / step, {**given, "step": STEP}, change / STEP


@for_each(IN_CODE)
def test_python_code_agrees_with_mpmath(function):
    for expr, given, value in code_checks(function):
        namespace = {}
        exec(rs.Result(expr, ()).to_code("python"), namespace)
        assert namespace["formula"](**given) == pytest.approx(float(value), rel=1e-12, nan_ok=True)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_code_agrees_with_mpmath(tmp_path):
    lines, values = ["invisible(compiler::enableJIT(0))"], []  # compiling takes longer than one call
    checks = (
        islice(code_checks(kind), 3 if kind in SLOW_IN_R else None)
        for kind in IN_CODE
        if kind not in NOT_IN_R
    )
    for expr, given, value in chain.from_iterable(checks):
        arguments = ", ".join(f"{name} = {number.hex()}" for name, number in given.items())
        lines += [rs.Result(expr, ()).to_code("r"), f'cat(sprintf("%.17g ", formula({arguments})))']
        values.append(float(value))
    (script := tmp_path / "all.R").write_text("\n".join(lines), encoding="utf-8")
    run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True, timeout=120)
    assert [*map(float, run.stdout.split())] == pytest.approx(values, rel=1e-12, nan_ok=True)


@for_each(kind for kind in REFERENCES if kind not in IN_CODE or kind in NOT_IN_R)
def test_code_that_cannot_be_written_is_refused(function):
    with pytest.raises(rs.ParameterError, match="evalf"):
        rs.Result(in_symbols(function)[0], ()).to_code("r")
