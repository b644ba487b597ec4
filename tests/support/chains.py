"""Seeded chains of a law, a measure and further steps, each beside an oracle that puts the numbers in first.

The oracle derives the measure for laws with numbers, checks that against SciPy where it can, and takes every later
step in mpmath: a derivative by differences on both sides, a limit from points all around, and a solution by a search.
"""

import math
import operator
import random
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import mpmath
import sympy as sp
from scipy import integrate

import rocsym as rs
from rocsym.algebra import safe
from tests.support.twins import TWINS, twin

mp = mpmath.mp.clone()
mp.dps = 240
DIGITS = 230
NOISE = mp.mpf(10) ** -200
STEP = Fraction(1, 10**20)
NEXT = Fraction(1, 10**7)
HALF = sp.S.Half

a, b, m, q, w = sp.symbols("a b m q w")
n, r = sp.Symbol("n", even=True), sp.Symbol("r", positive=True)
u, x = sp.symbols("u x")


def _around(inside, edges):
    """Values inside, on, next to and outside the conditions; the first are the likeliest."""
    near = [Fraction(edge) + side * NEXT for edge in edges for side in (1, -1)]
    return [*map(Fraction, [*inside] * 4 + [*edges] * 3), *near]


VALUES = {
    a: [*_around([2, "1/2", 3, 1], [0, 1]), Fraction(-1)],
    b: [*_around([2, "1/2", "3/2", 1], [0, 1]), Fraction(-2)],
    m: _around([-1, 2, "1/2"], [0, 1]),
    q: [*_around(["1/4", "1/2", "2/3"], [0, 1]), Fraction(2)],
    w: _around([2, "1/2", -1, 3], [0, 1]),
    n: [*map(Fraction, [2, 2, 4, 4, 3, 0, "5/2"])],
    r: [*_around([2, "1/2"], [0, 1]), Fraction(-1)],
}

PAIRS = {
    "exponentials": lambda a, b: (rs.Exponential(a), rs.Exponential(b)),
    "exponential": lambda a: (rs.Exponential(a), rs.Exponential(1)),
    "even rate": lambda n: (rs.Exponential(n), rs.Exponential(2)),
    "normal shift": lambda m: (rs.Normal(0, 1), rs.Normal(m, 1)),
    "positive shift": lambda r: (rs.Laplace(0, 1), rs.Laplace(r, 1)),
    "normal scale": lambda b: (rs.Normal(0, 1), rs.Normal(1, b)),
    "log mean": lambda a: (rs.LogNormal(sp.log(a), 1), rs.LogNormal(0, 1)),
    "root sd": lambda a: (rs.Normal(0, 1), rs.Normal(0, sp.sqrt(a))),
    "arcsine mean": lambda q: (rs.Normal(0, 1), rs.Normal(sp.asin(q), 1)),
    "power mean": lambda m, w: (rs.Normal(0, 1), rs.Normal(safe.power(m, w), 1)),
    "logistic": lambda m: (rs.Logistic(0, 1), rs.Logistic(m, 1)),
    "laplace": lambda m: (rs.Laplace(0, 1), rs.Laplace(m, 1)),
    "gumbel": lambda m: (rs.Gumbel(0, 1), rs.Gumbel(m, 1)),
    "uniforms": lambda a, b: (rs.Uniform(0, a), rs.Uniform(0, b)),
    "uniform shift": lambda m: (rs.Uniform(0, 1), rs.Uniform(m, m + 1)),
    "pareto": lambda a, b: (rs.Pareto(a, 1), rs.Pareto(b, 1)),
    "weibull": lambda a, b: (rs.Weibull(a, 1), rs.Weibull(a, b)),
    "gamma": lambda a: (rs.Gamma(2, rate=a), rs.Gamma(2, rate=1)),
    "beta": lambda a: (rs.Uniform(0, 1), rs.Beta(a, 1)),
    "bernoulli": lambda q: (rs.Bernoulli(HALF), rs.Bernoulli(q)),
    "geometric": lambda q: (rs.Geometric(HALF), rs.Geometric(q)),
    "mixture": lambda q: (
        rs.Exponential(1),
        rs.Mixture([(q, rs.Exponential(1)), (1 - q, rs.Exponential(2))]),
    ),
    "typed": lambda a: (rs.Uniform(0, 1), rs.from_pdf(1 + a * (2 * x - 1) / 2, x, (0, 1))),
    "step": lambda a: (rs.Uniform(0, 2), rs.from_pdf(sp.Piecewise((1 / a, x < a), (0, True)), x, (0, 2))),
    "index as mean": lambda a: (
        rs.Normal(0, 1),
        rs.Normal(rs.youden(rs.roc(rs.Exponential(a), rs.Exponential(1))), 1),
    ),
    "index as rate": lambda a: (
        rs.Gamma(2, rate=rs.gini(rs.lorenz_curve(rs.Pareto(a, 1)))),
        rs.Exponential(1),
    ),
    "two markers": lambda m: (
        rs.Independent(rs.Laplace(0, 1), rs.Exponential(1)),
        rs.Independent(rs.Laplace(m, 1), rs.Exponential(2)),
    ),
    "table": lambda a: (
        rs.Bernoulli(HALF),
        rs.Categorical({0: rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(1))), 1: 1}),
    ),
    "no closed form": lambda m: (rs.Logistic(0, 1), rs.Normal(m, 1)),
}

MEASURES = {
    "auc": lambda p, c: rs.auc(rs.roc(p, c)),
    "gini": lambda p, c: rs.gini(rs.roc(p, c)),
    "best auc": lambda p, c: rs.auc(rs.lr_roc(p, c)),
    "kl": rs.kl_divergence,
    "dinegentropy": lambda p, c: rs.dinegentropy(rs.roc(p, c)),
    "youden": lambda p, c: rs.youden(rs.roc(p, c)),
    "roc": lambda p, c: rs.roc(p, c)(sp.Rational(1, 4)),
    "cdf": lambda p, c: c.cdf(1) - p.cdf(HALF),
}

UNITS = {"kl": "nats", "dinegentropy": "bits"}


class Outside(Exception):
    """There is no value, and none may be given."""


class Singular(Exception):
    """An operation is undefined at this very point, so a limit may be given."""


class Unchecked(Exception):
    """The oracle cannot tell."""


class Chain(NamedTuple):
    text: str
    make: Callable[[], rs.Result]
    oracle: Callable  # of a point, and the step of its differences
    symbols: frozenset
    derivatives: int = 0
    unit: str | None = None


def _number(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def _fraction(number):
    if not mp.isfinite(number):
        raise Outside
    if number and abs(mp.log10(abs(number))) > 30:
        raise Unchecked
    exact = Fraction(int(mp.ldexp(number, 900)), 2**900)
    plain = exact.limit_denominator(10**40)
    return plain if abs(_number(plain) - number) <= NOISE else exact


def _by_scipy(measure, controls, cases):
    if not all(type(law).__name__ in TWINS for law in (controls, cases)):
        return None
    first, second = twin(controls), twin(cases)
    if measure == "auc":
        return integrate.quad(lambda u: second.sf(first.isf(u)), 0, 1, points=[0.1, 0.25, 0.5, 0.75, 0.9])[0]
    if measure == "roc":
        return second.sf(first.isf(0.25))
    return second.cdf(1) - first.cdf(0.5) if measure == "cdf" else None


@cache
def _numbers_first(pair, measure, values):
    """The value, or the kind of exception to raise."""
    try:
        laws = PAIRS[pair](*map(sp.Rational, values))
    except rs.RocsymError:
        return Outside
    try:
        result = MEASURES[measure](*laws)
        if result.form != "closed":
            return Unchecked if any(value.denominator > 1 / NEXT for value in values) else (result.evalf(30),)
        value = result.evalf(DIGITS)
    except rs.RocsymError:
        return Unchecked
    if all(value.denominator < 10 and abs(value) < 100 for value in values):
        with warnings.catch_warnings(action="ignore"):
            expected = _by_scipy(measure, *laws)
        assert expected is None or abs(expected - value) < 1e-6, (
            f"{measure} of {laws} is {expected}, not {value}"
        )
    return value


@cache
def _symbolic(pair, measure, symbols):
    return MEASURES[measure](*PAIRS[pair](*symbols))


def _measure(generator):
    pair, measure = generator.choice(sorted(PAIRS)), generator.choice(sorted(MEASURES))
    if pair == "two markers":
        measure = generator.choice(["best auc", "kl"])
    code = PAIRS[pair].__code__
    symbols = tuple(globals()[name] for name in code.co_varnames[: code.co_argcount])

    def oracle(point, step):
        _check_assumptions(point, symbols)
        found = _numbers_first(pair, measure, tuple(point[symbol] for symbol in symbols))
        if isinstance(found, type):
            raise found
        if isinstance(found, tuple):
            if step != STEP:
                raise Unchecked  # an integral has too few digits for differences
            (found,) = found
        return mp.mpf(str(float(found) if found.is_infinite else found))

    return Chain(
        f"{measure}[{pair}]",
        lambda: _symbolic(pair, measure, symbols),
        oracle,
        frozenset(symbols),
        unit=UNITS.get(measure),
    )


def _check_assumptions(point, symbols):
    if (n in symbols and point[n] % 2) or (r in symbols and point[r] <= 0):
        raise Outside


def _real(function, *values):
    """A function of mpmath's, as rocsym should have it."""
    try:
        found = function(*values)
    except ZeroDivisionError:
        raise Singular from None
    except OverflowError:
        raise Unchecked from None
    if isinstance(found, mp.mpc):
        raise Outside
    if mp.isnan(found):
        raise Unchecked if any(map(mp.isinf, values)) else Singular
    if function in (operator.add, operator.sub) and abs(found) < 1e-28 * abs(values[0]):
        if NOISE * abs(values[0]) < abs(found) and abs(found) > 1e-32 * abs(values[0]):
            raise Unchecked  # all that an integral's digits show
        return found if abs(found) > NOISE * abs(values[0]) else mp.zero
    return found


def _power(base, exponent):
    if mp.isinf(base) or mp.isinf(exponent) or abs(exponent) > 1000 or base == 0 > exponent:
        raise Unchecked
    if base == exponent == 0:
        raise Singular
    if base < 0 and NOISE < abs(exponent - mp.nint(exponent)) < 1e-12:
        raise Unchecked  # a derivative by differences may stand for a whole number
    return base ** (mp.nint(exponent) if abs(exponent - mp.nint(exponent)) < NOISE else exponent)


def _plain(expr):
    """A number or a SymPy expression, as a chain."""
    function = sp.lambdify(
        symbols := sorted(sp.S(expr).free_symbols, key=str), expr, [{"log": mp.log, "pi": mp.pi}]
    )

    def oracle(point, step):
        _check_assumptions(point, symbols)
        if not symbols:
            return mp.mpf(str(sp.N(sp.nsimplify(expr), 240)))
        return _real(function, *(_number(point[symbol]) for symbol in symbols))

    return Chain(str(expr), lambda: expr, oracle, frozenset(symbols))


def _each(first, second, point, step):
    """Both values. A point outside either's conditions is outside, whatever else is wrong."""
    values, troubles = [], []
    for chain in (first, second):
        try:
            values.append(chain.oracle(point, step))
        except (Singular, Unchecked) as trouble:
            troubles.append(trouble)
    if troubles:
        raise max(troubles, key=lambda trouble: isinstance(trouble, Unchecked))
    return values


def _arithmetic(chain, generator):
    plain = [
        2,
        0.5,
        HALF,
        sp.S.One,
        sp.pi,
        w,
        w,
        sp.log(w),
        r,
        *(each - 1 for each in chain.symbols),
        *chain.symbols,
    ]
    other = (
        _measure(generator) if generator.random() < 0.35 else _plain(generator.choice(sorted(plain, key=str)))
    )
    sign, function = generator.choice(
        [("+", operator.add), ("-", operator.sub), ("*", operator.mul), ("**", operator.pow)]
        + [("/", operator.truediv)] * 2
    )
    first, second = (chain, other) if generator.random() < 0.5 else (other, chain)
    units = {first.unit, second.unit} - {None}

    def oracle(point, step):
        if len(units) > 1 and sign in ("+", "-", "/"):
            raise Outside
        return _real(_power if sign == "**" else function, *_each(first, second, point, step))

    is_multiple = other.text in ("2", "0.5", "1/2", "1") and (
        sign == "*" or (sign == "/" and other is second)
    )
    return Chain(
        f"({first.text} {sign} {second.text})",
        lambda: function(first.make(), second.make()),
        oracle,
        chain.symbols | other.symbols,
        chain.derivatives,
        min(units, default=None) if sign in ("+", "-") or is_multiple else None,
    )


def _bounded(function):
    def guarded(value):
        if abs(value) > 1e4 and mp.isfinite(value):
            raise Unchecked
        return function(value)

    return guarded


FUNCTIONS = {
    "sqrt": (sp.sqrt, mp.sqrt),
    "log": (sp.log, mp.log),
    "exp(-v)": (lambda v: sp.exp(-v), _bounded(lambda v: mp.exp(-v))),
    "abs": (sp.Abs, abs),
    "asin": (sp.asin, mp.asin),
    "atan": (sp.atan, mp.atan),
    "v log v": (lambda v: v * sp.log(v), lambda v: v and v * mp.log(v)),
    "max": (lambda v: sp.Max(v, HALF), lambda v: max(v, mp.mpf(0.5))),
    "sign": (sp.sign, mp.sign),
}


def _apply(chain, generator):
    name = generator.choice(sorted(FUNCTIONS))
    symbolic, numeric = FUNCTIONS[name]
    return chain._replace(
        text=f"{chain.text}.apply({name})",
        make=lambda: chain.make().apply(symbolic),
        oracle=lambda point, step: _real(numeric, chain.oracle(point, step)),
        unit=None,
    )


def _finer(step):
    if step < STEP**3:
        raise Unchecked
    return step**2 / 10**5


def value_or_limit(oracle, point, moving, step):
    """The value, or else that which the points all around agree on."""
    try:
        return oracle(point, step)
    except Singular:
        pass
    generator, found = random.Random(0), []
    for _ in range(3 * len(moving)):
        move = {
            each: generator.randint(1, 9) * generator.choice([step, -step]) for each in moving if each != n
        }
        for side in (1, -1):
            try:
                near, far = (
                    oracle(point | {each: point[each] + times * move[each] for each in move}, _finer(step))
                    for times in (side, 1000 * side)
                )
            except (Outside, Singular):
                continue
            if near != far and not abs(near - far) <= 1e-12 * max(abs(near), 1e-3):
                raise Unchecked  # a pole, or as slow an approach as that of 1/ln h
            found.append(near)
    if n in moving:
        raise Unchecked  # a formula may cancel its pole at a whole number
    if not found:
        raise Singular
    if len(set(found)) == 1 or max(found) - min(found) <= 1e-12 * max(abs(found[0]), 1e-3):
        raise Limit(found[0])
    raise Outside


class Limit(Unchecked):
    """The value is only a limit, with too few digits for a further step."""


def _subs(chain, generator):
    symbol = generator.choice(sorted(chain.symbols, key=str))
    kind = generator.choice(["number", "number", "expression", "result", "result"])
    expressions = [w, w**2, 1 / w, sp.log(w), r, *sorted(chain.symbols - {symbol}, key=str)]
    value = (
        _measure(generator)
        if kind == "result"
        else _plain(
            sp.Rational(generator.choice(VALUES[symbol]))
            if kind == "number"
            else generator.choice(expressions)
        )
    )

    def oracle(point, step):
        try:
            number = _fraction(value.oracle(point, step))
        except Singular:
            raise Outside from None
        return value_or_limit(chain.oracle, point | {symbol: number}, [symbol], step)

    text = f"{chain.text}.subs({symbol}={value.text})"
    symbols = (chain.symbols - {symbol}) | value.symbols
    return Chain(text, lambda: chain.make().subs({symbol: value.make()}), oracle, symbols, *chain[-2:])


def _diff(chain, generator):
    return _slope(chain, generator.choice(sorted(chain.symbols, key=str)))


def _slope(chain, symbol):
    def oracle(point, step):
        def at(distance):
            return chain.oracle(point | {symbol: point[symbol] + distance * step}, _finer(step))

        if symbol == n:
            raise Unchecked
        try:
            centre = at(0)
        except Singular:
            centre = None
        slopes, heights = [], []
        for side in (1, -1):
            try:
                near, middle, far = at(side), at(2 * side), at(3 * side)
            except Outside:
                continue
            if mp.isinf(near):
                raise Outside
            slope, next_slope = (side * rise / _number(step) for rise in (middle - near, far - middle))
            if abs(slope - next_slope) > 1e-12 * max(abs(slope), 1e-3):
                raise Unchecked  # a pole, or a vertical tangent
            slopes.append(slope if abs(slope) > 10 * abs(next_slope - slope) else mp.zero)
            heights.append(near - side * slope * _number(step))
        heights += [] if centre is None else [centre]
        if not slopes and centre is not None:
            raise Unchecked  # at an isolated point, as at a whole number, it is the formula's derivative
        if not slopes or not max(heights) - min(heights) <= 1e-15 * max(1, abs(heights[0])):
            raise Outside
        if abs(slopes[0] - slopes[-1]) > 1e-6 * max(abs(slopes[0]), 1e-3):
            raise Outside
        return slopes[0] if abs(slopes[0]) > NOISE / _number(step) else mp.zero

    text = f"{chain.text}.diff({symbol})"
    return Chain(
        text, lambda: sp.diff(chain.make(), symbol), oracle, chain.symbols, chain.derivatives + 1, chain.unit
    )


def _near(chain, symbol, to, point, step):
    """The limit of the oracle, from each side on which it has values."""
    found = []
    for side in (1, -1) if to.is_finite else (int(sp.sign(to)),):
        places = [
            Fraction(int(to)) + side * each if to.is_finite else side / each for each in (step, 1000 * step)
        ]
        try:
            near, far = (chain.oracle(point | {symbol: place}, _finer(step)) for place in places)
        except Outside:
            continue
        except (Singular, Limit):
            raise Unchecked from None
        if near != far and not abs(near - far) <= 1e-12 * max(abs(near), 1e-3):
            raise Unchecked  # a pole, or a slow approach
        found.append(near if abs(near) >= abs(far) / 10 else mp.zero)
    if not found:
        raise Unchecked  # the other symbols may be on an edge that is reached only in the limit
    if found[0] != found[-1] and not abs(found[0] - found[-1]) <= 1e-12 * max(abs(found[0]), 1e-3):
        raise Outside
    return found[0]


def _limit(chain, generator):
    symbol, to = (
        generator.choice(sorted(chain.symbols, key=str)),
        sp.S(generator.choice([0, 0, 1, sp.oo, -sp.oo])),
    )
    return Chain(
        f"{chain.text}.limit({symbol}, {to})",
        lambda: chain.make().limit(symbol, to),
        lambda point, step: _near(chain, symbol, to, point, step),
        chain.symbols - {symbol},
        2,  # too few digits for differences
        chain.unit,
    )


def _series(chain, generator):
    """The tangent at 0 or 1, which is the series up to the second order."""
    symbol, at = generator.choice(sorted(chain.symbols, key=str)), sp.S(generator.choice([0, 1]))
    slope = _slope(chain, symbol)

    def oracle(point, step):
        height, rate = _near(chain, symbol, at, point, step), _near(slope, symbol, at, point, step)
        if mp.isinf(height):
            raise Unchecked
        return height + rate * _number(point[symbol] - int(at))

    text = f"{chain.text}.series({symbol}, {at}, 2)"
    return Chain(
        text, lambda: chain.make().series(symbol, at, 2).removeO(), oracle, chain.symbols, 2, chain.unit
    )


def _variance(chain, generator):
    symbol = generator.choice(sorted(chain.symbols, key=str))
    slope = _slope(chain, symbol)
    return slope._replace(
        text=f"delta_variance({chain.text}, {symbol})",
        make=lambda: rs.delta_variance(chain.make(), [symbol], [[HALF]]),
        oracle=lambda point, step: slope.oracle(point, step) ** 2 / 2,
        unit=None,
    )


def _solve(chain, generator):
    """The target is the value at a known point. That point is the answer, unless a search finds another."""
    symbol = generator.choice(sorted(chain.symbols, key=str))
    answer, is_general = generator.choice(VALUES[symbol][:4]), generator.random() < 0.5
    between = generator.choice([None, None, (answer - Fraction(1, 8), answer + Fraction(1, 4))])
    others = sorted({*VALUES[symbol], *map(Fraction, (-30, -2, -0.5, "1/30", "1/3", 30))})

    def make():
        result = chain.make()
        target = result.subs({symbol: answer})
        if is_general:
            return result.solve(symbol, u, between).subs({u: target})
        return result.solve(symbol, target, between)

    def oracle(point, step):
        def at(place):
            try:
                return chain.oracle(point | {symbol: place}, step)
            except (Outside, Singular, Unchecked):
                return None

        try:
            target = chain.oracle(point | {symbol: answer}, step)
        except (Singular, Limit):
            raise Unchecked from None
        if mp.isinf(target):
            raise Outside
        places = [each for each in others if not between or between[0] <= each <= between[1]]
        if not chain.derivatives and _has_another_solution(at, target, places, answer):
            raise Outside
        return _number(answer)

    text = f"{chain.text}.solve({symbol}, {'u' if is_general else 'its value'} at {answer}, {between})"
    return Chain(text, make, oracle, chain.symbols - {symbol}, 2)


def _has_another_solution(function, target, places, answer):
    values = {place: value for place in places if (value := function(place)) is not None}
    if any(value == target for place, value in values.items() if abs(place - answer) > Fraction(1, 100)):
        return True
    for low, high in pairwise(values):
        below, above = values[low] - target, values[high] - target
        if not low <= answer <= high and below * above < 0 and mp.isfinite(start := abs(below - above)):
            for _ in range(10):
                if (middle := function((low + high) / 2)) is None:
                    break
                if (middle - target) * below > 0:
                    low, below = (low + high) / 2, middle - target
                else:
                    high, above = (low + high) / 2, middle - target
            if abs(below - above) < start / 200:  # else it may be a jump
                return True
    return False


def draw(generator):
    """A chain, and the way in which it gets its numbers."""
    chain, ending = _measure(generator), generator.choice(["subs"] * 4 + ["function", "code", "mpmath"])
    for _ in range(generator.randint(0, 3) - (ending != "subs")):
        steps = [_arithmetic, _arithmetic, _apply]
        steps += [_subs, *[_diff] * (chain.derivatives < 2)] if chain.symbols else []
        if chain.symbols and n not in chain.symbols and chain.derivatives < 2:
            steps += [_solve, _limit, generator.choice([_series, _variance])]
        chain = generator.choice(steps)(chain, generator)
    return chain, ending


def _through_code(result, ending, point):
    values = {symbol.name: float(point[symbol]) for symbol in result.symbols}
    if ending == "function":
        return result.to_function()(**values)
    scope = {}
    exec(result.to_code("mpmath" if ending == "mpmath" else "python"), scope)
    try:
        return scope["formula"](
            **{name: values[name] for name in {each.name for each in result.free_symbols}}
        )
    except (ValueError, ArithmeticError) as error:
        raise rs.ConditionError(str(error)) from None


def _judge(chain, result, ending, point):
    """One of "right", "refused" (there is a value), "rightly refused" and "unchecked", or else the fault."""
    tolerance, floor = (1e-5, 1e-9) if chain.derivatives else (1e-13 if ending == "subs" else 1e-9, 1e-300)
    try:
        expected = value_or_limit(chain.oracle, point, sorted(chain.symbols, key=str), STEP)
    except Limit as limit:
        expected, tolerance, floor = limit.args[0], 1e-5, 1e-9
    except (Outside, Singular):
        expected = None
    except Unchecked:
        expected = math.nan
    try:
        if isinstance(result, rs.RocsymError):
            raise result
        if ending == "subs":
            found = result.subs({symbol: point[symbol] for symbol in result.symbols}).evalf(15)
            found = mp.mpf(str(float(found) if found.is_infinite else found))
        else:
            found, expected = float(_through_code(result, ending, point)), expected and float(expected)
    except rs.RocsymError:
        return "rightly refused" if expected is None else "unchecked" if mp.isnan(expected) else "refused"
    if expected is None:
        if abs(found) > 1e100 and mp.isfinite(found):
            return "unchecked"  # a divisor too small for the oracle's differences
        is_unchecked = ending in ("code", "mpmath") and (
            result.symbols != result.free_symbols or math.isnan(found)
        )
        return "unchecked" if is_unchecked else f"{mp.nstr(found, 15)} where there is no value"
    if mp.isnan(expected):
        return "unchecked"
    if ending == "code" and math.isnan(found):
        return "refused"  # source code has no other way to say so
    if found == expected or (
        mp.isfinite(expected) and abs(found - expected) <= tolerance * abs(expected) + floor
    ):
        return "right"
    if ending == "code" and abs(found - expected) <= 1e-6 * abs(expected):
        return "six digits"  # all that source promises where it cannot raise its precision
    return f"{mp.nstr(found, 15)}, not {mp.nstr(expected, 15)}"


def run(seed):
    """The chain of this seed at two points: its text, and for each point the values and the verdict."""
    generator = random.Random(seed)
    chain, ending = draw(generator)
    try:
        result = chain.make()
        assert isinstance(result, rs.Result), f"{chain.text} is a {type(result).__name__}"
    except rs.RocsymError as error:
        result = error
    verdicts = []
    for _ in range(2):
        point = {symbol: generator.choice(VALUES[symbol]) for symbol in sorted(chain.symbols, key=str)}
        if ending != "subs":
            point = {symbol: Fraction(float(value)) for symbol, value in point.items()}
        shown = ", ".join(f"{symbol}={value}" for symbol, value in point.items())
        verdicts.append((shown, _judge(chain, result, ending, point)))
    return f"{chain.text} by {ending}", verdicts


SOUND = ("right", "six digits", "rightly refused", "refused", "unchecked")
