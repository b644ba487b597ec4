"""How Python and R write each operation, and a graph of them as statements."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf, isnan
from typing import NamedTuple

from rocsym.codegen.names import PYTHON_WORDS, R_WORDS
from rocsym.codegen.terms import Term
from rocsym.errors import ParameterError

_LONGEST_INLINE = 60
# How tightly each operator binds. An operand that binds less tightly is put in brackets.
_LEVELS = {"or": 1, "and": 1, "not": 1, "add": 3, "subtract": 3, "negate": 3, "multiply": 4, "divide": 4}
_LEVELS |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 1) | {"power": 5}
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "and": "&", "or": "|"}
_SHARED = {name: f"{{0}} {_SIGNS.get(name, name)} {{1}}" for name in _LEVELS} | {"negate": "-{0}"}
_ELEMENTARY = (
    "exp",
    "expm1",
    "log",
    "log1p",
    "sqrt",
    "abs",
    "sign",
    "floor",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
)
_ARCS = ("sin", "cos", "tan", "sinh", "cosh", "tanh")

# By operation: on NumPy and SciPy, and in base R.
_CALLS: dict[str, tuple[str, str | None]] = {
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in _ELEMENTARY},
    **{f"a{name}": (f"np.arc{name}({{0}})", f"a{name}({{0}})") for name in _ARCS},
    "power": ("{0}**{1}", "{0}^{1}"),
    "not": ("np.logical_not({0})", "!{0}"),
    **dict.fromkeys(("where", "case"), ("np.where({0}, {1}, {2})", "pick({0}, {1}, {2})")),
    "min": ("np.minimum({0}, {1})", "pmin({0}, {1})"),
    "max": ("np.maximum({0}, {1})", "pmax({0}, {1})"),
    "ceiling": ("np.ceil({0})", "ceiling({0})"),
    "atan2": ("np.arctan2({0}, {1})", "atan2({0}, {1})"),
    "lgamma": ("special.gammaln({0})", "lgamma({0})"),
    "digamma": ("special.digamma({0})", "digamma({0})"),
    "polygamma": ("special.polygamma({0}, {1})", "psigamma({1}, {0})"),
    "erf": (
        "special.erf({0})",
        "pick(abs({0}) < 1e-8, ({0}) / gamma(1.5), sign({0}) * pgamma(({0})^2, 0.5))",
    ),
    "erfc": ("special.erfc({0})", "(2 * pnorm(-sqrt(2) * ({0})))"),
    "normal": ("special.ndtr({0})", "pnorm({0})"),
    "log normal": ("special.log_ndtr({0})", "pnorm({0}, log.p = TRUE)"),
    "normal quantile": ("special.ndtri({0})", "qnorm({0})"),
    "student": ("special.stdtr({0}, {1})", "pt({1}, {0})"),
    "student quantile": ("stats.t.ppf({1}, {0})", "qt({1}, {0})"),
    "gamma lower": ("special.gammainc({0}, {1})", "pgamma({1}, {0})"),
    "gamma upper": ("special.gammaincc({0}, {1})", "pgamma({1}, {0}, lower.tail = FALSE)"),
    "gamma lower quantile": ("special.gammaincinv({0}, {1})", "qgamma({1}, {0})"),
    "gamma upper quantile": ("special.gammainccinv({0}, {1})", "qgamma({1}, {0}, lower.tail = FALSE)"),
    "beta lower": ("special.betainc({0}, {1}, {2})", "pbeta({2}, {0}, {1})"),
    "beta upper": ("special.betaincc({0}, {1}, {2})", "pbeta({2}, {0}, {1}, lower.tail = FALSE)"),
    "beta lower quantile": ("special.betaincinv({0}, {1}, {2})", "qbeta({2}, {0}, {1})"),
    "beta upper quantile": ("special.betainccinv({0}, {1}, {2})", "qbeta({2}, {0}, {1}, lower.tail = FALSE)"),
    "noncentral lower": ("stats.ncx2.cdf({2}, {0}, {1})", "pchisq({2}, {0}, {1})"),
    "noncentral upper": ("stats.ncx2.sf({2}, {0}, {1})", "pchisq({2}, {0}, {1}, lower.tail = FALSE)"),
    "scaled besseli": ("special.ive({0}, {1})", "besselI({1}, {0}, expon.scaled = TRUE)"),
    "scaled besselk": ("special.kve({0}, {1})", "besselK({1}, {0}, expon.scaled = TRUE)"),
    "binormal": ("_binormal({0}, {1}, {2})", "binormal({0}, {1}, {2})"),
    "0F1": ("special.hyp0f1({0}, {1})", None),
    "1F1": ("special.hyp1f1({0}, {1}, {2})", None),
    "2F1": ("_by_mpmath('hyp2f1', {0}, {1}, {2}, {3})", None),
    "Tricomi's U": ("_by_mpmath('hyperu', {0}, {1}, {2})", None),
    "Eₙ": ("_by_mpmath('expint', {0}, {1})", None),
    "Owen's T": ("special.owens_t({0}, {1})", None),
    "Lambert's W": ("special.lambertw({0}, {1}, tol=1e-15).real", None),
    "the dilogarithm": ("special.spence({0})", None),
    "E1": ("special.exp1({0})", None),
    "Ei": ("special.expi({0})", None),
}


def _inverse(tail: tuple[str, str], guess: tuple[str, str], last: int) -> tuple[str, str]:
    """A quantile at any precision, from its tail and its value in doubles. The probability is operand `last`."""
    python, r = (
        each.format(*(form % f"{{{n}}}" for n in range(last + 1)))
        for each, form in zip(guess, ("float(%s)", "short(%s)"), strict=True)
    )
    point = f"{{{last}}}"
    return (
        f"_invert(_mp, lambda _x: {tail[0].replace(point, '_x')}, {point}, {python})",
        f"long_invert(function(.x) {tail[1].replace(point, '.x')}, {point}, {r})",
    )


_TAILS = {
    "normal": ("_mp.ncdf(_tame({0}))", "long_pnorm({0})"),
    "gamma lower": (
        "_mp.gammainc(_tame({0}, 1e6), 0, _tame({1}), regularized=True)",
        "long_pgamma({0}, {1}, 0)",
    ),
    "gamma upper": (
        "_mp.gammainc(_tame({0}, 1e6), _tame({1}), regularized=True)",
        "long_pgamma({0}, {1}, 1)",
    ),
    "beta lower": (
        "_mp.betainc(_tame({0}, 1e6), _tame({1}, 1e6), 0, _tame({2}), regularized=True)",
        "long_pbeta({0}, {1}, {2})",
    ),
}
# At any precision: on mpmath, and on the numbers of long_numbers.R.
_LONG_CALLS: dict[str, tuple[str, str | None]] = {
    **{name: (f"_mp.{name}({{0}})", f"long_{name}({{0}})") for name in ("log", "sqrt", "atan")},
    **_TAILS,
    **{
        f"{name} quantile": _inverse(tail, _CALLS[f"{name} quantile"], last)  # type: ignore[arg-type]
        for (name, tail), last in zip(_TAILS.items(), (0, 1, 1, 2), strict=True)
    },
    "exp": ("_mp.exp(_tame({0}))", "long_exp({0})"),
    "floor": ("_mp.floor(_tame({0}))", "long_floor({0})"),
    "long": ("_mp.mpf({0})", "long({0})"),
    "pi": ("_mp.pi", "(4 * long_atan(1))"),
    "abs": ("_mp.fabs({0})", "long_abs({0})"),
    "sign": ("_mp.sign({0})", "long(sign(mantissa({0})))"),
    "power": ("{0}**_tame({1})", "long_power({0}, {1})"),
    "not": ("(not {0})", "!{0}"),
    "where": ("({1} if {0} else {2})", "(if ({0}) {1} else {2})"),
    "min": ("_mp.mpf({0} if {0} < {1} else {1})", "long(if ({0} < {1}) {0} else {1})"),
    "max": ("_mp.mpf({0} if {0} > {1} else {1})", "long(if ({0} > {1}) {0} else {1})"),
    "sin": ("_mp.sin(_tame({0}))", "long_wave({0}, 1)"),
    "cos": ("_mp.cos(_tame({0}))", "long_wave({0}, 0)"),
    "lgamma": ("_mp.loggamma(_mp.mpc(_tame({0}))).real", "long_polygamma(-1, {0})"),
    "polygamma": ("_mp.psi(_tame({0}, 1e6), _tame({1}))", "long_polygamma({0}, {1})"),
    "0F1": ("_mp.hyp0f1(_tame({0}, 1e6), _tame({1}))", "long_series(NULL, list(1, {0}), {1})"),
    "1F1": ("_mp.hyp1f1(_tame({0}, 1e6), _tame({1}, 1e6), _tame({2}))", None),
    "2F1": ("_mp.hyp2f1(_tame({0}, 1e6), _tame({1}, 1e6), _tame({2}, 1e6), _tame({3}))", None),
    "besseli": ("_mp.besseli(_tame({0}, 1e6), _tame({1}))", "long_besseli({0}, {1})"),
    "besselk": ("_mp.besselk(_tame({0}, 1e6), _tame({1}))", None),
    "Tricomi's U": ("_mp.hyperu(_tame({0}, 1e6), _tame({1}, 1e6), _tame({2}))", None),
    "Eₙ": ("_mp.expint(_tame({0}, 1e6), _tame({1}))", None),
    "Ei": ("_mp.ei(_tame({0}))", None),
    "Lambert's W": ("_mp.lambertw({0}, {1})", None),
    "the polylogarithm": ("_mp.polylog(_tame({0}, 1e6), _tame({1}))", None),
}


class Language(NamedTuple):
    library: str
    templates: Mapping[str, str | None]
    reserved: frozenset[str]
    assign: str
    infinity: str
    nan: str


PYTHON = Language(
    "SciPy", _SHARED | {name: both[0] for name, both in _CALLS.items()}, PYTHON_WORDS, "=", "np.inf", "np.nan"
)
R = Language(
    "base R", {**_SHARED, **{name: both[1] for name, both in _CALLS.items()}}, R_WORDS, "<-", "Inf", "NaN"
)
LONG_PYTHON = PYTHON._replace(templates=_SHARED | {name: both[0] for name, both in _LONG_CALLS.items()})
LONG_R = R._replace(templates={**_SHARED, **{name: both[1] for name, both in _LONG_CALLS.items()}})


def statements(language: Language, targets: Mapping[str, Term], fresh: Iterator[str]) -> list[str]:
    """Lines that leave each term in its target. What is used twice, or is long, gets a name from `fresh`."""
    uses: Counter[Term] = Counter()
    waiting = [*targets.values()]
    while waiting:
        uses[part := waiting.pop()] += 1
        waiting += part.args if uses[part] == 1 else ()
    lines: list[str] = []
    named: dict[Term, str] = {}

    def operand(part: Term, level: int) -> str:
        text = written(part)
        is_loose = part not in named and _LEVELS.get(part.operation, level) < level
        return f"({text})" if is_loose or (level > 2 and text.startswith("-")) else text

    def written(part: Term) -> str:
        if part in named or part.datum is not None:
            return named.get(part) or _leaf(language, part.datum)
        if (template := language.templates.get(part.operation)) is None:
            raise ParameterError(
                f"this formula needs {part.operation}, which {language.library} lacks; "
                "use subs(...).evalf() for its values"
            )
        level = _LEVELS.get(part.operation, -1)
        for index, arg in enumerate(part.args):
            uses[arg] += template.count(f"{{{index}}}") - 1
        first = level if part.operation in ("add", "subtract", "multiply", "divide") else level + 1
        text = template.format(*(operand(arg, level + 1 if n else first) for n, arg in enumerate(part.args)))
        if part is not term and (uses[part] > 1 or len(text) > _LONGEST_INLINE):
            named[part] = next(fresh)
            lines.append(f"{named[part]} {language.assign} {text}")
        return named.get(part, text)

    for target, term in targets.items():
        last = written(term)
        lines.append(f"{target} {language.assign} {last}")
        named[term] = target if term.args else last
    return lines


def _leaf(language: Language, datum: float | str | None) -> str:
    if not isinstance(datum, float):
        return str(datum)
    if isnan(datum) or abs(datum) == inf:
        return language.nan if isnan(datum) else "-" * (datum < 0) + language.infinity
    return repr(datum).removesuffix(".0")
