"""A formula as Python statements on the exact fractions and intervals of `carried`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count

import sympy as sp
from sympy.core.relational import Relational

from rocsym.codegen import landmarks
from rocsym.codegen.names import identifiers
from rocsym.codegen.reference.library import helpers
from rocsym.errors import ParameterError
from rocsym.numeric.functions import BY_MPMATH
from rocsym.special import SpecialFunction
from rocsym.special.meijer import orders
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.discrete import Data, Lookup, Summand
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root, Sampled, Solution
from rocsym.symbolic.named_parts import isolated

_BINDERS = (Root, sp.Integral, sp.Sum)
_WIDTH = 90
_LARGEST_EXPONENT = 16  # a fraction is not raised further exactly
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_CONSTANTS = {sp.pi: "iv.pi", sp.E: "_exp(1)", sp.EulerGamma: "iv.euler", sp.Catalan: "iv.catalan"}
_CONSTANTS |= {
    sp.GoldenRatio: "iv.phi",
    sp.oo: "iv.inf",
    -sp.oo: "iv.ninf",
    sp.true: "True",
    sp.false: "False",
}
_SAME_NAME = (
    "sin cos tan cot sec csc asin acos atan acot asec acsc atan2 sinh cosh tanh coth sech csch asinh acosh atanh "
    "acoth asech acsch erf erfc erfi gamma loggamma factorial binomial beta digamma zeta expint besseli besselk polylog"
)
_OF_MPMATH = {getattr(sp, name): name for name in _SAME_NAME.split()} | {sp.polygamma: "psi", sp.Ei: "ei"}
_OF_MPMATH |= {function: row[0] for function, row in BY_MPMATH.items()}
_TEMPLATES = {
    **{function: f"_call(mp.{name}, {{all}})" for function, name in _OF_MPMATH.items()},
    **{
        each: f"_{each.__name__.lower()}({{all}})"
        for each in (sp.exp, sp.log, sp.sign, sp.floor, sp.Max, sp.Min)
    },
    sp.erfinv: "_erfinv({0})",
    sp.erfcinv: "_erfcinv({0})",
    sp.Abs: "abs({0})",
    sp.ceiling: "(-_floor(-({0})))",
    sp.LambertW: "_call(mp.lambertw, {all})",
    sp.lowergamma: "(_gamma_p({0}, {1})*_call(mp.gamma, {0}))",
    sp.uppergamma: "_call(mp.gammainc, {0}, {1})",
}
_REWRITES: dict[type, Callable[..., sp.Basic]] = {
    sp.frac: lambda x: x - sp.floor(x),
    sp.Mod: lambda x, period: x - period * sp.floor(x / period),
    sp.Heaviside: lambda x, middle: sp.Piecewise((0, x < 0), (1, x > 0), (middle, True)),
    sp.harmonic: lambda n, s=1: (
        sp.digamma(n + 1) + sp.EulerGamma if s == 1 else sp.zeta(s) - sp.zeta(s, n + 1)
    ),
    sp.trigamma: lambda x: sp.polygamma(1, x),
    sp.catalan: lambda n: sp.binomial(2 * n, n) / (n + 1),
    sp.ITE: lambda test, yes, no: (test & yes) | (~test & no),
    sp.UnevaluatedExpr: lambda x: x,
    Summand: lambda term, *bounds: term,
}


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}".rstrip() for line in lines]


class Block:
    """The statements of one function, or of one branch of it.

    Attributes:
        names: the identifier of each symbol, and of each part that has been worked out.
        exact: the symbols that are known to be fractions, so that Python can compare them.
        taken: every identifier in the source so far.
    """

    def __init__(
        self, names: Mapping[sp.Basic, str], exact: set[sp.Symbol], taken: set[str], laws: landmarks.Laws
    ) -> None:
        self.names, self.exact, self.taken, self.laws = dict(names), exact, taken, laws
        self.lines: list[str] = []

    def inner(self) -> "Block":
        return Block(self.names, self.exact, self.taken, self.laws)

    def fresh(self, stem: str, numbered: bool = False) -> str:
        options = (f"{stem}{n or ''}" for n in count(int(numbered)))
        self.taken.add(word := next(each for each in options if each not in self.taken))
        return word

    def give(self, expr: sp.Expr) -> list[str]:
        """All its lines, when it ends by returning this."""
        if isinstance(expr, sp.Piecewise):
            for piece, test in expr.args:
                if test == sp.true:
                    return self.give(piece)
                self.branch(self.text(test), self.inner().give(piece))
            expr = sp.nan
        if expr in (sp.nan, sp.zoo):
            return [*self.lines, 'raise ValueError("the formula has no value here")']
        parts = Counter(_sure_parts(expr, self.names))
        for part, uses in parts.items():
            if part != expr and (uses > 1 or isinstance(part, _BINDERS)) and part not in self.names:
                self._name(part)
        self._shorten(expr)
        text = self.text(expr)
        return [*self.lines, f"return {text}"]

    def _shorten(self, expr: sp.Expr) -> None:
        """Name the longest parts of what would not fit on a line."""
        if isinstance(expr, (*_BINDERS, sp.Piecewise, Summand)):
            return
        parts = [
            each for each in expr.args if each.args and isinstance(each, sp.Expr) and each not in self.names
        ]
        for part in sorted(parts, key=self._length, reverse=True):
            if self._length(expr) > _WIDTH:
                self._name(part)

    def _length(self, expr: sp.Expr) -> int:
        return len(Block(self.names, self.exact, {*self.taken}, self.laws).text(expr))

    def branch(self, test: str, lines: list[str]) -> None:
        self.lines += [f"if {test}:", *indented(lines)]

    def define(self, name: str, argument: str, lines: list[str]) -> None:
        gap = [""] if self.lines and self.lines[-1] else []
        self.lines += [*gap, f"def {name}({argument}):", *indented(lines), ""]

    def _name(self, part: sp.Expr) -> None:
        self._shorten(part)
        text = self.text(part)
        self.names[part] = self.fresh("t", numbered=True)
        self.lines.append(f"{self.names[part]} = {text}")

    def text(self, expr: sp.Basic, level: int = _SUM) -> str:
        """The expression, in brackets if it binds less tightly than the level."""
        text, own = (self.names[expr], _ATOM) if expr in self.names else self._written(expr)
        return f"({text})" if own < level else text

    def _written(self, expr: sp.Basic) -> tuple[str, int]:
        if expr in _CONSTANTS:
            return _CONSTANTS[expr], _ATOM
        if expr.is_Integer:
            return _whole(expr.p), _ATOM if expr >= 0 else _SUM
        if expr.is_Rational or expr.is_Float:
            return _fraction(sp.Rational(expr)), _ATOM
        if expr.is_Add:
            terms = sorted(expr.args, key=lambda term: (term.could_extract_minus_sign(), term.is_Number))
            texts = [
                self.text(term) if term.is_Mul or term.is_Number else self.text(term, _PRODUCT)
                for term in terms
            ]
            signed = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])
            return texts[0] + "".join(signed), _SUM
        if expr.is_Mul or (expr.is_Pow and _is_divisor(expr)):
            return self._product(sp.Mul.make_args(expr))
        if expr.is_Pow:
            if expr.exp.is_Integer and expr.exp < _LARGEST_EXPONENT:
                return f"{self._number(expr.base, _ATOM)}**{expr.exp}", _POWER
            if expr.exp == sp.S.Half:
                return f"_sqrt({self.text(expr.base)})", _ATOM
            return f"_power({self.text(expr.base)}, {self.text(expr.exp)})", _ATOM
        if isinstance(expr, Relational):
            if self.is_exact(expr.lhs) and self.is_exact(expr.rhs):
                return f"{self.text(expr.lhs)} {expr.rel_op} {self.text(expr.rhs)}", _PRODUCT
            return f"_sign({self.text(expr.lhs - expr.rhs)}) {expr.rel_op} 0", _PRODUCT
        if isinstance(expr, sp.And | sp.Or):
            # What can be compared exactly comes first, since the rest may have a value only then.
            tests = sorted(sp.ordered(expr.args), key=lambda test: not all(map(self.is_exact, test.args)))
            return f" {type(expr).__name__.lower()} ".join(self.text(each, _PRODUCT) for each in tests), _SUM
        if isinstance(expr, sp.Not):
            return f"not {self.text(expr.args[0], _PRODUCT)}", _SUM
        if type(expr) in _REWRITES:
            return self._number(_REWRITES[type(expr)](*expr.args), _ATOM), _ATOM
        return self._call(expr), _ATOM

    def is_exact(self, expr: sp.Basic) -> bool:
        """Whether it comes out as a fraction."""
        if expr.is_Add or expr.is_Mul or isinstance(expr, Held | sp.Abs | sp.Max | sp.Min):
            return all(map(self.is_exact, expr.args))
        if expr.is_Pow:
            return expr.exp.is_Integer and abs(expr.exp) < _LARGEST_EXPONENT and self.is_exact(expr.base)
        return expr.is_Rational or expr in self.exact or isinstance(expr, sp.floor | sp.ceiling | sp.sign)

    def _number(self, expr: sp.Expr, level: int) -> str:
        """Never a plain int, since Python divides those in floating point."""
        return _fraction(expr) if expr.is_Integer else self.text(expr, level)

    def _product(self, factors: Iterable[sp.Expr]) -> tuple[str, int]:
        ratio, top, bottom = sp.S.One, [], []
        for factor in factors:
            if factor.is_Rational:
                ratio *= factor
            elif factor.is_Pow and _is_divisor(factor) and factor not in self.names:
                power = factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False)
                bottom.append(self._number(power, _POWER))
            else:
                top.append(self.text(factor, _POWER))
        if not top and not bottom:
            return _fraction(ratio), _ATOM
        top = [_whole(abs(ratio.p))] * (abs(ratio.p) != 1 or not top) + top
        bottom = [_whole(ratio.q)] * (ratio.q != 1) + bottom
        below = f"/({'*'.join(bottom)})" if len(bottom) > 1 else "".join(f"/{each}" for each in bottom)
        return "-" * (ratio.p < 0) + "*".join(top) + below, _PRODUCT

    def _call(self, expr: sp.Basic) -> str:
        if isinstance(expr, Held | Sampled):
            return self._number(expr.args[0], _ATOM)
        if isinstance(expr, sp.Piecewise):
            name = self.fresh("cases")
            self.define(name, "", self.inner().give(expr))
            return (
                f"({name}() + Fraction(0))"
                if any(x.is_Integer or x.is_Piecewise for x, _ in expr.args)
                else f"{name}()"
            )
        if isinstance(expr, sp.CRootOf) and expr.is_real:
            polynomial, x, low, high = isolated(expr)
            return self.text(Root(polynomial * sp.sign(polynomial.subs(x, high)), x, low, high))
        if isinstance(expr, Root):
            body, x, low, high = expr.args
            inside = ", is_inside=True" * isinstance(expr, Solution)
            return (
                f"_root({self._function('equation', x, body)}, {self.text(low)}, {self.text(high)}{inside})"
            )
        if isinstance(expr, sp.Integral | sp.Sum) and len(expr.limits[-1]) == 3:
            body = expr.function if len(expr.limits) == 1 else expr.func(expr.function, *expr.limits[:-1])
            return (self._sum if isinstance(expr, sp.Sum) else self._integral)(body, *expr.limits[-1])
        if isinstance(expr, sp.hyper):
            above, below = (", ".join(map(self.text, each)) for each in (expr.ap, expr.bq))
            return f"_hyper([{above}], [{below}], {self.text(expr.argument)})"
        if isinstance(expr, sp.meijerg):
            listed = ", ".join(map(self.text, (*expr.ap, *expr.bq, expr.argument)))
            return f"_call(lambda *_x: _meijer_g(mp, {orders(expr)}, *_x), {listed})"
        template = _TEMPLATES.get(type(expr))
        own = re.sub(r"(?<![A-Z])(?=[A-Z])|(?=[A-Z][a-z])", "_", type(expr).__name__).lower()
        if isinstance(expr, SpecialFunction) and own in helpers():
            template = own + "({all})"
        if template is None:
            raise ParameterError(
                f"no mpmath code can be written for {_described(expr)}; use subs(...).evalf() for its values"
            )
        is_plain = isinstance(expr, SpecialFunction | sp.Abs | sp.lowergamma)
        args = [self._number(arg, _SUM) if is_plain else self.text(arg) for arg in expr.args]
        return template.format(*args, all=", ".join(args))

    def _function(self, stem: str, x: sp.Symbol, body: sp.Expr, is_exact: bool = False) -> str:
        """Define a function of x, and give its name."""
        block, name = self.inner(), self.fresh(stem)
        block.names = {part: word for part, word in self.names.items() if x not in part.free_symbols}
        plain = identifiers([x.name], (), plain=True)[x.name]
        word = identifiers([plain], self.taken | {*block.names.values()})[plain]
        block.names[x], block.exact = word, self.exact | {x} if is_exact else self.exact - {x}
        block.taken = self.taken | {word}
        self.define(name, word, block.give(body))
        return name

    def _lambdas(self, items: Iterable[sp.Basic]) -> list[str]:
        """A hint that cannot be written is done without."""
        found = []
        for item in dict.fromkeys(items):
            with suppress(ParameterError):
                text = f"({', '.join(map(self.text, item))})" if isinstance(item, tuple) else self.text(item)
                found.append(f"lambda: {'_middle' * isinstance(item, landmarks.Quartiles)}{text}")
        return [*dict.fromkeys(found)]

    def _list(self, stem: str, items: list[str]) -> str:
        name, text = self.fresh(stem), ", ".join(items)
        long = [f"{name} = [", *indented(f"{item}," for item in items), "]"]
        self.lines += long if len(text) > _WIDTH - 20 else [f"{name} = [{text}]"]
        return name

    def _integral(self, body: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> str:
        if isinstance(body, sp.Integral) and isinstance(body.function, sp.Max):
            raise ParameterError(
                "no mpmath code can be written for a double integral across a kink; give the laws their numbers first"
            )
        ends = f"{self.text(low)}, {self.text(high)}"
        arguments = [self._function("integrand", x, body), ends]
        found = [*landmarks.peaks(body, x), *self.laws.peaks(x)]
        if peaks := self._lambdas(found):
            arguments.append(f"peaks={(named := self._list('peaks', peaks))}")
        gaps = {gap: landmarks.line(gap, x) for gap in landmarks.kinks(body, x)}
        points = [line[0] for line in gaps.values() if line]
        with suppress(ParameterError):
            if law := self.laws.mass(x):
                density, cdf = self._function("density", x, law[0]), self._function("cdf", x, law[1])
                arguments.append(f"law=({density}, {cdf})")
                points += [line[0] for gap in landmarks.kinks(law[0], x) if (line := landmarks.line(gap, x))]
        cuts = self._lambdas(each for each in points if each not in (low, high))
        for gap in (gap for gap, line in gaps.items() if not line):
            cuts.append(f"*_crossings({self._function('gap', x, gap)}, {ends}, {named if peaks else '[]'})")
        if cuts:
            arguments.append(f"cuts={self._list('cuts', cuts)}")
        return f"_integral({', '.join(arguments)})"

    def _sum(self, body: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> str:
        if not all(self.is_exact(end) or end.is_infinite for end in (low, high)):
            raise ParameterError(
                "no mpmath code can be written for a sum whose limits are not plainly whole numbers"
            )
        first, last = ("float('inf')" if end == sp.oo else self.text(end) for end in (low, high))
        if isinstance(body, Summand) and any(
            end.is_infinite and bound == sp.oo for end, bound in zip((low, high), body.args[1:], strict=False)
        ):
            body = body.args[0]  # it has no bound to stop by
        if low.is_infinite and not isinstance(body, Summand):
            halves = self._sum(body.xreplace({k: -k}), k, -sp.Min(high, 0), sp.oo)
            return f"({halves} + {self._sum(body, k, sp.S.One, sp.Max(high, 0))})"
        plain = body.args[0] if isinstance(body, Summand) else body
        is_smooth = high == sp.oo and landmarks.is_smooth(plain, k)
        term, rest = self._function("term", k, plain, is_exact=not is_smooth), ""
        marks = f"[{', '.join(map(self.text, landmarks.sizes(plain, k)))}]" if high == sp.oo else ""
        if is_smooth:
            rest = f", {(name := self.fresh('rest'))}"
            self.define(name, "_k", [f"return _smooth_rest({term}, _k, {marks})"])
        if isinstance(body, Summand):
            _, below, above, centre, *_ = body.args
            bounds = f"{self._function('below', k, below, True)}, {self._function('above', k, above, True)}"
            first = "-float('inf')" if low.is_infinite else first
            return f"_sum({term}, {first}, {last}, {self.text(centre)}, {bounds}{rest})"
        return (
            f"_series({term}, {first}, {marks}{rest})" if marks else f"_finite_sum({term}, {first}, {last})"
        )


def _sure_parts(expr: sp.Basic, known: Mapping[sp.Basic, str]) -> list[sp.Basic]:
    """The calls that are made in every case, inner ones first. A constant of an integrand counts twice."""
    free = expr.free_symbols
    seen: set[sp.Basic] = set()

    def walk(part: sp.Basic, is_bound: bool) -> Iterator[sp.Basic]:
        if part in known or isinstance(part, sp.Piecewise):
            return
        is_call = isinstance(part, (*_BINDERS, sp.Function)) and not isinstance(part, Held | Summand)
        is_named = is_call and isinstance(part, sp.Expr) and part.free_symbols <= free - bound
        if not (is_named and part in seen):
            for arg in part.args[:1] if isinstance(part, Summand) else part.args:
                yield from walk(arg, (is_bound and not is_named) or isinstance(part, _BINDERS))
        if is_named:
            seen.add(part)
            yield from [part] * (1 + is_bound)

    bound = {x for each in expr.atoms(*_BINDERS) for x in each.bound_symbols}
    return [*walk(expr, False)]


def _is_divisor(power: sp.Pow) -> bool:
    return bool(power.exp.is_Rational and power.exp < 0)


def _whole(number: int) -> str:
    return str(number) if number.bit_length() < 10_000 else hex(number)  # Python reads no longer decimals


def _fraction(number: sp.Rational) -> str:
    return f"Fraction({_whole(number.p)}{f', {_whole(number.q)}' * (number.q != 1)})"


def _described(expr: sp.Basic) -> str:
    if isinstance(expr, Convolved):
        return "a numerical convolution"
    if isinstance(expr, Data | Lookup):
        return "data that are too many to write out"
    return "an Order term, which removeO() drops" if isinstance(expr, sp.Order) else type(expr).__name__
