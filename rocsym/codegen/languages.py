"""How Python and R write each operation, and a graph of them as statements."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from math import inf, isnan
from operator import attrgetter
from typing import NamedTuple

from rocsym.codegen.names import PYTHON_WORDS, R_WORDS
from rocsym.errors import ParameterError
from rocsym.symbolic.terms import Body, Lines, Routine, Term

_LONGEST_INLINE = 60
# How tightly each operator binds. An operand that binds less tightly is put in brackets.
_LEVELS = {"or": 1, "and": 1, "not": 1, "add": 3, "subtract": 3, "negate": 3, "multiply": 4, "divide": 4}
_LEVELS |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 1) | {"power": 5}
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "and": "&", "or": "|"}
_SHARED = {name: f"{{0}} {_SIGNS.get(name, name)} {{1}}" for name in _LEVELS} | {"negate": "-{0}"}
_WAVES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_ELEMENTARY = ("exp", "expm1", "log", "log1p", "sqrt", "abs", "sign", "floor", *_WAVES)

# By operation: on NumPy and SciPy, and in base R.
_CALLS: dict[str, tuple[str, str | None]] = {
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in _ELEMENTARY},
    **{f"a{name}": (f"np.arc{name}({{0}})", f"a{name}({{0}})") for name in _WAVES},
    "power": ("{0}**{1}", "{0}^{1}"),
    "not": ("np.logical_not({0})", "!{0}"),
    "value of": ("{0}[0]", "{0}[[1]]"),
    "error of": ("{0}[1]", "{0}[[2]]"),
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
    # An underflow must not pass for 0, where long numbers cannot mend it.
    "scaled besseli": (
        "special.ive({0}, {1})",
        "(function(i) pick(i == 0 & ({1}) > 0, NaN, i))(besselI({1}, {0}, expon.scaled = TRUE))",
    ),
    "scaled besselk": ("special.kve({0}, {1})", "besselK({1}, {0}, expon.scaled = TRUE)"),
    "0F1": ("special.hyp0f1({0}, {1})", None),
    "1F1": ("special.hyp1f1({0}, {1}, {2})", None),
    "2F1": ("_by_mpmath('hyp2f1', {0}, {1}, {2}, {3})", None),
    "Eₙ": ("_by_mpmath('expint', {0}, {1})", None),
    "Lambert's W": ("special.lambertw({0}, {1}, tol=1e-15).real", None),
    "the dilogarithm": ("special.spence({0})", None),
    "E1": ("special.exp1({0})", None),
    "Ei": ("special.expi({0})", None),
}

# At any precision: on mpmath, and on the numbers of long_numbers.R.
_LONG_CALLS: dict[str, tuple[str, str | None]] = {
    **{name: (f"_mp.{name}({{0}})", f"long_{name}({{0}})") for name in ("log", "sqrt", "atan")},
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
    "Eₙ": ("_mp.expint(_tame({0}, 1e6), _tame({1}))", None),
    "Ei": ("_mp.ei(_tame({0}))", None),
    "Lambert's W": ("_mp.lambertw({0}, {1})", None),
    "the polylogarithm": ("_mp.polylog(_tame({0}, 1e6), _tame({1}))", None),
}


class Language(NamedTuple):
    library: str
    templates: Mapping[str, str | None]
    of_routine: Callable[[Routine], str | None]
    reserved: frozenset[str]
    assign: str
    infinity: str
    nan: str
    group: str
    function: tuple[str, str, str, str]
    """The first line of a function within another, the indent of its body, its last line, and its end."""


def _column(calls: Mapping[str, tuple[str, str | None]], index: int) -> dict[str, str | None]:
    return {**_SHARED, **{name: both[index] for name, both in calls.items()}}


PYTHON = Language(
    "SciPy",
    _column(_CALLS, 0),
    attrgetter("scipy"),
    PYTHON_WORDS,
    "=",
    "np.inf",
    "np.nan",
    "[{}]",
    ("def {}({}):", "    ", "    return {}", ""),
)
R = Language(
    "base R",
    _column(_CALLS, 1),
    attrgetter("r"),
    R_WORDS,
    "<-",
    "Inf",
    "NaN",
    "list({})",
    ("{} <- function({}) {{", "  ", "  {}", "}"),
)
LONG_PYTHON = PYTHON._replace(templates=_column(_LONG_CALLS, 0), of_routine=attrgetter("mpmath"))
LONG_R = R._replace(templates=_column(_LONG_CALLS, 1), of_routine=attrgetter("long_r"))


def statements(
    language: Language,
    targets: Mapping[str, Term],
    fresh: Iterator[str],
    tables: dict[Lines, str] | None = None,
) -> list[str]:
    """Lines that leave each term in its target. What is used twice, or is long, gets a name from `fresh`.

    The `tables` that they use are given names, for the caller to define.
    """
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
            return named.get(part) or literal(language, part.datum)
        if isinstance(part.body, Lines) and tables is not None:
            return tables.setdefault(part.body, next(fresh))
        if isinstance(part.body, Body):
            named[part] = next(fresh)
            lines.extend(_function(language, named[part], part.body, fresh, tables))
            return named[part]
        template = (
            language.of_routine(part.routine) if part.routine else language.templates.get(part.operation)
        )
        if part.operation == "group":
            template = language.group.format(", ".join(f"{{{index}}}" for index in range(len(part.args))))
        if template is None:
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


def _function(
    language: Language, name: str, body: Body, fresh: Iterator[str], tables: dict[Lines, str] | None
) -> list[str]:
    first, indent, last, end = language.function
    values = {next(fresh): each for each in body.values}
    returned = language.group.format(", ".join(values)) if len(values) > 1 else next(iter(values))
    inside = (indent + line for line in statements(language, values, fresh, tables))
    return [
        first.format(name, ", ".join(body.parameters)),
        *inside,
        last.format(returned),
        *[end] * bool(end),
    ]


def literal(language: Language, datum: float | str | None) -> str:
    if not isinstance(datum, float):
        return str(datum)
    if isnan(datum) or abs(datum) == inf:
        return language.nan if isnan(datum) else "-" * (datum < 0) + language.infinity
    return repr(datum).removesuffix(".0")
