"""From a formula to floating-point operations that neither cancel nor overflow needlessly.

Each part of a formula can be had in three views: its value, its logarithm, and its value less one. A sum
such as 1 - X asks X for the third view, a power asks its base for the second, and so on down, so that
1 - (1 - q)^k becomes -expm1(k log1p(-q)) without a rule of its own.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from math import inf, pi, prod

import sympy as sp
from sympy.core.relational import Relational

from rocsym import numeric, special
from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.codegen import probabilities
from rocsym.errors import ParameterError
from rocsym.special import kernels
from rocsym.special.meijer import in_code
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.terms import ONE, ZERO, Term, as_term, call, variable, where

_DIGITS = 25
_GAMMAS = (sp.gamma, sp.beta, sp.factorial, sp.binomial)
CONNECTIVES = {sp.And: "and", sp.Or: "or", sp.Min: "min", sp.Max: "max"}
_SAME_NAME = (
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh floor ceiling sign erf erfc polygamma"
)
_DIRECT = {name: name for name in _SAME_NAME.split()} | {"Abs": "abs", "loggamma": "lgamma", "Ei": "Ei"}
_REWRITES: dict[type, Callable[..., sp.Expr]] = {
    sp.cot: lambda x: sp.Pow(sp.tan(x, evaluate=False), -1, evaluate=False),
    sp.coth: lambda x: sp.Pow(sp.tanh(x, evaluate=False), -1, evaluate=False),
    sp.digamma: lambda x: sp.polygamma(0, x),
    sp.trigamma: lambda x: sp.polygamma(1, x),
    sp.harmonic: lambda x: sp.polygamma(0, x + 1) + sp.EulerGamma,
    sp.erfcinv: lambda y: -special.NormalQuantile(y / 2) / sp.sqrt(2),
    sp.lowergamma: lambda a, x: special.GammaP(a, x) * safe.gamma(a),
}


class Lowering(probabilities.Views):
    """The three views of expressions in symbols that meet the conditions."""

    def __init__(self, identifiers: Mapping[str, str], conditions: Conditions = ()) -> None:
        self.identifiers, self.facts = identifiers, Facts().given(conditions)
        self.bound: Mapping[sp.Symbol, Term] = {}
        self.value, self.log, self.less_one = map(cache, (self._value, self._log, self._less_one))

    def _value(self, expr: sp.Basic) -> Term:
        if not expr.free_symbols and isinstance(expr, sp.Expr):
            return as_term(_number(expr))
        if expr.is_Symbol:
            return self.bound.get(expr) or variable(self.identifiers[expr.name])
        if isinstance(expr, sp.Piecewise):
            return self._by_cases(expr, self.value)
        if isinstance(expr, Relational):
            return call(expr.rel_op, *map(self.value, expr.args))
        if type(expr) in CONNECTIVES:
            parts = map(self.value, sp.ordered(expr.args))
            return reduce(lambda *both: call(CONNECTIVES[type(expr)], *both), parts)
        if expr in (sp.true, sp.false):
            return call("==", 1, bool(expr))
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or isinstance(expr, _GAMMAS):
            return self._product(sp.Mul.make_args(expr))
        if expr.is_Pow:
            return self._power(expr)
        return self._function(expr)

    def _by_cases(self, expr: sp.Piecewise, view: Callable[[sp.Expr], Term]) -> Term:
        term = as_term(float("nan"))
        for piece, condition in reversed(expr.args):
            term = (
                view(piece)
                if condition == sp.true
                else call("case", self.value(condition), view(piece), term)
            )
        return term

    def _function(self, expr: sp.Basic) -> Term:
        name = type(expr).__name__
        if isinstance(expr, sp.exp):
            return call("exp", self.value(expr.args[0]))
        if isinstance(expr, sp.log):
            return self.log(expr.args[0])
        if isinstance(expr, sp.Not):
            return call("not", self.value(expr.args[0]))
        if isinstance(expr, probabilities.FUNCTIONS):
            return probabilities.value(self, expr)
        if isinstance(expr, special.SpecialFunction):
            return expr.in_doubles(*map(self.value, expr.args))
        if isinstance(expr, sp.polygamma) and expr.args[0] == 0:
            return call("digamma", self.value(expr.args[1]))
        if isinstance(expr, sp.besseli | sp.besselk):
            return call("exp", self.log(expr))
        if (called := in_code(expr, self.value)) is not None:
            return called
        if isinstance(expr, sp.hyper):
            operands = map(self.value, (*expr.ap, *expr.bq, expr.argument))
            return call(f"{len(expr.ap)}F{len(expr.bq)}", *operands)
        if isinstance(expr, sp.erfinv):
            return kernels.inverse_erf(self.value(expr.args[0]))
        if isinstance(expr, sp.LambertW):
            return call("Lambert's W", *map(self.value, (*expr.args, sp.S.Zero)[:2]))
        if isinstance(expr, sp.polylog) and expr.args[0] == 2:
            return call("the dilogarithm", -self.less_one(expr.args[1]))
        if isinstance(expr, sp.expint) and expr.args[0] == 1:
            return call("E1", self.value(expr.args[1]))
        if isinstance(expr, sp.expint):
            return kernels.exponential_integral(*map(self.value, expr.args))
        if isinstance(expr, sp.uppergamma) and self.facts.signs(expr.args[0]) == {1}:
            return self.value(special.GammaQ(*expr.args) * safe.gamma(expr.args[0]))
        if type(expr) in _REWRITES and not (isinstance(expr, sp.harmonic) and len(expr.args) > 1):
            return self.value(_REWRITES[type(expr)](*expr.args))
        if name in _DIRECT:
            return call(_DIRECT[name], *map(self.value, expr.args))
        what = "a curve of so many pieces" if name == "Lookup" else name
        raise ParameterError(f"no code can be written for {what}; use subs(...).evalf() for its values")

    def _sum(self, expr: sp.Add) -> Term:
        constant, rest = expr.as_coeff_Add()
        parts = list(sp.Add.make_args(rest))
        if constant != 0:
            for part in parts:
                if (joined := self._with_constant(part, constant)) is not None:
                    return sum((self.value(each) for each in parts if each is not part), joined)
        # The constant comes last: in a - b + 1, the difference may be exact.
        return sum(map(self.value, [*parts, constant]), ZERO)

    def _with_constant(self, part: sp.Expr, constant: sp.Expr) -> Term | None:
        """The sum of the two, if there is a way to it in which they do not cancel."""
        ratio = -part / constant
        factor, core = ratio.as_independent(*ratio.free_symbols, as_Add=False)
        if isinstance(core, sp.atan) and factor in (2 / sp.pi, -2 / sp.pi):
            angle = call("atan2", 1, self.value(core.args[0] * sp.sign(factor)))
            return _number(constant) * 2 / pi * angle
        if isinstance(core, special.NormalCDF) and factor == 2:
            return -_number(constant) * call("erf", self.value(core.args[0]) / 2**0.5)
        if factor == 1 and not core.is_Symbol and not core.is_Add:
            return -_number(constant) * self.less_one(core)
        return None

    def is_zero_power(self, expr: sp.Basic) -> bool:
        return expr.is_Pow and expr.base == 0 and self.facts.signs(expr.exp) == {1}

    def _is_steep(self, factor: sp.Expr) -> bool:
        """Whether this may leave the range of doubles while a product that holds it does not."""
        base, exponent = factor.as_base_exp()
        if isinstance(factor, sp.exp) or isinstance(base, (*_GAMMAS, sp.besseli, sp.besselk)):
            return True
        if exponent.is_Rational and abs(exponent) <= 4:
            return base != factor and base.is_Add and self._has_steep(base) and self._is_positive(base)
        return _needs_positive_base(factor) or self._is_positive(base)

    def _has_own_log(self, factor: sp.Expr) -> bool:
        base = factor.as_base_exp()[0]
        return self._is_steep(factor) or (
            isinstance(base, probabilities.FUNCTIONS) and self._is_positive(base)
        )

    def _has_steep(self, expr: sp.Expr) -> bool:
        return any(self._is_steep(each) for part in sp.Add.make_args(expr) for each in sp.Mul.make_args(part))

    def _is_positive(self, expr: sp.Expr) -> bool:
        """Whether it is never negative, and so has a logarithm."""
        if probabilities.is_never_negative(expr) or (expr.is_Mul and all(map(self._is_positive, expr.args))):
            return True
        if isinstance(expr, sp.exp | sp.binomial | sp.factorial) or _needs_positive_base(expr):
            return True
        return (expr.is_Pow and self._is_positive(expr.base)) or -1 not in self.facts.signs(expr)

    def _product(self, factors: Sequence[sp.Expr]) -> Term:
        steep = [each for each in factors if self._is_steep(each)]
        constant = sp.Mul(*(each for each in factors if not each.free_symbols))
        is_extreme = constant != 1 and not 1e-100 < abs(_number(constant)) < 1e100
        tails = [each for each in factors if isinstance(each, special.Probability)]
        may_overflow = len(steep) > 1 or any(tails or isinstance(each, _GAMMAS) for each in steep)
        if not (may_overflow or is_extreme):
            return self._plain_product(constant, [each for each in factors if each.free_symbols])
        inside = [each for each in factors if each in steep or self._is_positive(each)]
        outside = [self.value(each) for each in factors if each not in inside and each.free_symbols]
        signs = [self._sign(each) for each in steep]
        for each in factors:
            if each not in inside and not each.free_symbols:
                inside.append(-each)
                signs.append(-ONE)
        return prod([*outside, *signs], start=call("exp", self._log_of_product(inside)))

    def _plain_product(self, constant: sp.Expr, factors: Sequence[sp.Expr]) -> Term:
        below = [each for each in factors if each.is_Pow and each.exp.is_Rational and each.exp < 0]
        top = prod((self.value(each) for each in factors if each not in below), start=self.value(constant))
        return top / prod((self.value(each.base**-each.exp) for each in below), start=ONE)

    def _sign(self, factor: sp.Expr) -> Term:
        """The sign that the logarithm of a steep factor loses."""
        base, exponent = factor.as_base_exp()
        if not isinstance(base, sp.gamma | sp.beta) or not exponent.is_odd:
            return ONE
        arguments = base.args if isinstance(base, sp.gamma) else (*base.args, sp.Add(*base.args))
        doubtful = [self.value(each) for each in arguments if not self._is_positive(each)]
        return prod((where(x < 0, call("sign", call("sin", pi * x)), 1) for x in doubtful), start=ONE)

    def _power(self, expr: sp.Pow) -> Term:
        base, exponent = expr.args
        if self._is_steep(expr) and not base.is_Symbol:
            return call("exp", self.log(expr)) * self._sign(expr)
        if exponent.is_Rational and exponent < 0:
            return 1 / self.value(base**-exponent)
        if exponent == sp.S.Half:
            return call("sqrt", self.value(base))
        return call("power", self.value(base), self.value(exponent))

    def _log(self, expr: sp.Expr) -> Term:
        """The logarithm of what is not negative; of a gamma function, that of its size."""
        if not expr.free_symbols:
            size = abs(_number(expr))
            is_plain = size in (0, inf) and expr.is_Number and not (expr.is_Rational and expr != 0)
            return as_term((inf if size else -inf) if is_plain else _number(safe.log(_size_of(expr))))
        if isinstance(expr, sp.exp):
            return self.value(expr.args[0])
        if isinstance(expr, sp.Piecewise):
            return self._by_cases(expr, self.log)
        if expr.is_Pow and (self._is_steep(expr) or self._is_positive(expr.base)):
            exponent = self.value(expr.exp)
            product = exponent * self.log(expr.base)
            return where(call("==", exponent, 0), 0, product) if 0 in self.facts.signs(expr.exp) else product
        if isinstance(expr, _GAMMAS) or (expr.is_Mul and any(map(self._has_own_log, expr.args))):
            return self._log_of_product(sp.Mul.make_args(expr))
        if isinstance(expr, sp.besseli | sp.besselk):
            return kernels.log_bessel(type(expr).__name__, *map(self.value, expr.args))
        if isinstance(expr, probabilities.FUNCTIONS):
            return probabilities.log(self, expr)
        if expr.is_Add and (term := self._log_of_binomial(expr)) is not None:
            return term
        if expr.is_Add or (expr.is_Mul and any(each.as_base_exp()[1] == -1 for each in expr.args)):
            return kernels.log_near_one(self.value(expr), self.less_one(expr))
        return call("log", self.value(expr))

    def _log_of_binomial(self, expr: sp.Add) -> Term | None:
        """The logarithm of 1 + X, 1 - X, X - 1 or X + Y, from those of X and Y."""
        constant, rest = expr.as_coeff_Add()
        if (
            constant == 0
            and len(rest.args) == 2
            and all(self._has_steep(each) and self._is_positive(each) for each in rest.args)
        ):
            first, second = map(self.log, rest.args)
            return first + kernels.log_one_plus_exp(second - first)
        if abs(constant) != 1 or rest.is_Add or not self._has_steep(rest):
            return None
        if self._is_positive(rest):
            inner = self.log(rest)
            return (
                kernels.log_one_plus_exp(inner) if constant == 1 else inner + kernels.log_one_less_exp(-inner)
            )
        return kernels.log_one_less_exp(self.log(-rest)) if self._is_positive(-rest) else None

    def _log_of_product(self, factors: Sequence[sp.Expr]) -> Term:
        gammas: dict[int, list[sp.Expr]] = {1: [], -1: []}
        total, mild = ZERO, []
        for factor in factors:
            base, exponent = factor.as_base_exp()
            if not factor.free_symbols:
                total += self.log(factor)
            elif isinstance(base, sp.beta):
                total += self.value(exponent) * kernels.log_beta(*map(self.value, base.args))
            elif isinstance(base, sp.binomial):
                n, k = base.args
                size = kernels.log_beta(self.value(n - k + 1), self.value(k + 1)) + self.log(n + 1)
                total -= self.value(exponent) * size
            elif isinstance(base, sp.gamma | sp.factorial) and exponent in (1, -1):
                gammas[int(exponent)].append(base.args[0] + int(isinstance(base, sp.factorial)))
            elif self._has_own_log(factor):
                total += self.log(factor)
            else:
                mild.append(factor)
        while gammas[1] and gammas[-1]:
            pairs = ((top, bottom) for top in gammas[1] for bottom in gammas[-1])
            top, bottom = min(pairs, key=lambda pair: _unlikeness(*pair))
            total += kernels.log_gamma_ratio(*map(self.value, (top, bottom, sp.expand(top - bottom))))
            gammas[1].remove(top)
            gammas[-1].remove(bottom)
        for side, arguments in gammas.items():
            total = sum((side * call("lgamma", self.value(each)) for each in arguments), total)
        if any(not self._is_positive(each) for each in mild):
            return total + call("log", abs(self.value(sp.Mul(*mild))))
        return total + self.log(sp.Mul(*mild))

    def _less_one(self, expr: sp.Expr) -> Term:
        if expr.is_Add or not expr.free_symbols:
            return self.value(expr - 1)
        if isinstance(expr, sp.Piecewise):
            return self._by_cases(expr, self.less_one)
        if isinstance(expr, probabilities.FUNCTIONS):
            return probabilities.less_one(self, expr)
        is_power = expr.is_Pow and expr.exp != -1 and self._is_positive(expr.base)
        if (is_power or self._has_steep(expr)) and self._is_positive(expr):
            return call("expm1", self.log(expr))
        top, bottom = sp.fraction(expr)
        if bottom.free_symbols and sp.count_ops(expr) < 40:
            gap = min(top - bottom, sp.expand_mul(top - bottom), key=sp.count_ops)
            if not gap.as_coeff_Add()[0] or expr.is_Pow or not top.is_Add:
                return self.value(gap) / self.value(bottom)
        return self.value(expr) - 1


def _needs_positive_base(expr: sp.Expr) -> bool:
    return expr.is_Pow and not expr.exp.is_integer and not expr.base.is_negative


def _unlikeness(top: sp.Expr, bottom: sp.Expr) -> tuple[int, int, int]:
    """Least for two arguments whose common terms cancel in their difference."""
    gap, common = sp.expand(top - bottom), top.free_symbols & bottom.free_symbols
    leading = {term for term in sp.Add.make_args(sp.expand(top)) if term.is_polynomial()}
    return len(gap.free_symbols & common & sp.Tuple(*leading).free_symbols), -len(common), sp.count_ops(gap)


def _number(expr: sp.Expr) -> float:
    if expr.is_Rational and max(abs(expr.p), expr.q) < 1e300:
        return expr.p / expr.q
    return float(expr if expr in (sp.oo, -sp.oo, sp.nan) else numeric.evaluate(expr, _DIGITS).number)


def _size_of(constant: sp.Expr) -> sp.Expr:
    return -constant if numeric.numeric_sign(constant) == -1 else constant
