"""A program as the text of a Python or R function, or as a callable."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

import sympy as sp

from rocsym.codegen import helpers
from rocsym.codegen.languages import PYTHON, Language, R, statements
from rocsym.codegen.names import identifiers
from rocsym.codegen.nearly_equal import NODES
from rocsym.codegen.program import Program, arguments, program_of
from rocsym.codegen.terms import Term
from rocsym.errors import ConditionError, ParameterError, PrecisionError

_MOST_MENDED = 1000  # points of one call at which a NaN from SciPy is replaced by the exact value
_NEARLY_EQUAL = (
    "# The terms cancel between nearly equal laws: use Taylor's formula with its integral remainder."
)


def to_code(result: Any, language: str, name: str, first: sp.Symbol | None = None) -> str:
    """The text of a function. See `Result.to_code`."""
    chosen = {"python": PYTHON, "r": R}.get(language.lower() if isinstance(language, str) else "")
    if chosen is None:
        raise ParameterError(f'language must be "python" or "r", not {language!r}')
    if not isinstance(name, str) or identifiers([name], chosen.reserved, plain=True)[name] != name:
        raise ParameterError(f"name must be a plain identifier, such as auc, not {name!r}")
    needed, unused = arguments(result, first)
    words = identifiers([*needed, *unused], chosen.reserved | {"pick", "binormal"}, plain=chosen is R)
    writer = _Writer(chosen, [words[each] for each in needed], [words[each] for each in unused])
    program = program_of(
        result, {each: words[each] for each in needed}, writer.words["s"], writer.words["value"]
    )
    # JSON's escapes make a string literal that both languages read as text.
    complaints = [
        json.dumps(f"the formula needs {_in_ascii(str(condition))}") for condition, _ in program.checks
    ]
    if chosen is R:
        return writer.r(name, program, [f"stop({each})" for each in complaints])
    return writer.python(name, program, [f"raise ValueError({each})" for each in complaints])


def _in_ascii(text: str) -> str:
    signs = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!="})
    return "".join(letter if " " <= letter <= "\ud7ff" else "?" for letter in text.translate(signs))


def to_function(result: Any, first: sp.Symbol | None = None) -> Callable[..., Any]:
    """A vectorised callable. See `Result.to_function`."""
    import numpy as np

    needed, unused = arguments(result, first)
    compiled = _on_scipy(result, needed)
    words = identifiers([*needed, *unused], PYTHON.reserved)
    depended = {symbol.name for symbol in result.free_symbols}
    kinds = inspect.Parameter
    signature = inspect.Signature(
        [
            kinds(word, kinds.POSITIONAL_OR_KEYWORD, default=None if name in unused else kinds.empty)
            for name, word in words.items()
        ]
    )

    def formula(*args: object, **named: object) -> Any:
        try:
            given = signature.bind(*args, **{words.get(name, name): value for name, value in named.items()})
            columns = [np.asarray(given.arguments[words[name]]) for name in needed]
            if any(column.dtype.kind not in "biufO" for column in columns):
                raise TypeError("the values must be real numbers")
            columns = list(np.broadcast_arrays(*(column.astype(float) for column in columns)))
        except (TypeError, ValueError) as error:
            raise ParameterError(f"cannot call formula{signature}: {error}") from None
        values = np.array(compiled(*columns))
        if len(failed := np.argwhere(np.isnan(values))) > _MOST_MENDED:
            raise PrecisionError(
                f"SciPy has no value at {len(failed):,} of these points, and exact values fill in "
                f"at {_MOST_MENDED:,} at most; use subs(...).evalf()"
            )
        for index in map(tuple, failed):
            point = {name: column[index].item() for name, column in zip(needed, columns, strict=True)}
            values[index] = float(result.subs({name: Fraction(point[name]) for name in depended}))
        return values[()]

    formula.__signature__ = signature  # type: ignore[attr-defined]
    return formula


def _on_scipy(result: Any, needed: Sequence[str]) -> Callable[..., Any]:
    """The formula in floating point; NaN throughout if SciPy cannot express it, so that exact values fill in."""
    import numpy as np

    # What is compiled holds these identifiers, numbers and the table of operations; no text of the user's.
    neutral = {name: f"x{index}" for index, name in enumerate(needed)}
    writer = _Writer(PYTHON, [*neutral.values()], [])
    try:
        program = program_of(result, neutral, writer.words["s"], writer.words["value"])
        errors = [f"the values are outside the condition {condition}" for condition, _ in program.checks]
        source = writer.python(
            "formula", program, [f"raise Outside(errors[{n}])" for n in range(len(errors))]
        )
    except ParameterError:
        return lambda *columns: np.full(np.broadcast(0, *columns).shape, np.nan)
    return _compiled(source, Outside=ConditionError, errors=errors)


def compile_term(term: Term, parameters: Sequence[str]) -> Callable[..., Any]:
    """A vectorised callable for one term in identifiers that rocsym chose."""
    return _compiled(_Writer(PYTHON, parameters, []).python("formula", Program([], term, None), []))


def _compiled(source: str, **namespace: Any) -> Callable[..., Any]:
    exec(compile(source, "<rocsym formula>", "exec"), namespace)
    return namespace["formula"]


class _Writer:
    """Lays a program out as a function of these parameters."""

    def __init__(self, language: Language, needed: Sequence[str], unused: Sequence[str]) -> None:
        self.language, self.needed, self.unused = language, needed, unused
        taken = {*needed, *unused}
        own = ("value", "ok", "near", "total", "bend", "s", "weight", "size", "node")
        self.words: Mapping[str, str] = identifiers(own, taken)
        self.fresh: Iterator[str] = (f"t{n}" for n in count(1) if f"t{n}" not in taken)

    def _set(self, word: str, term: Term) -> list[str]:
        return statements(self.language, self.words[word], term, self.fresh)

    def python(self, name: str, program: Program, complaints: Sequence[str]) -> str:
        value, ok, near, total, bend, s, weight, *_ = self.words.values()
        body = []
        for (_condition, test), complaint in zip(program.checks, complaints, strict=True):
            body += [*self._set("ok", test), f"if not np.all({ok}):", f"    {complaint}"]
        body += self._set("value", program.value)
        if program.repair:
            step = [*self._set("bend", program.repair.curvature), f"{total} = {total} + {weight} * {bend}"]
            loop = [f"for {s}, {weight} in (", *(f"    {node}," for node in NODES), "):", *_indented(step)]
            mend = [
                *self._set("total", program.repair.slope),
                *loop,
                f"{value} = np.where({near}, {total}, {value})",
            ]
            body += [
                _NEARLY_EQUAL,
                *self._set("near", program.repair.near),
                f"if np.any({near}):",
                *_indented(mend),
            ]
        lines = [f"{each} = np.asarray({each}, dtype=float)" for each in self.needed]
        lines += ['with np.errstate(all="ignore"):', *_indented(body)]
        shape = f"np.broadcast({', '.join([value, *self.needed])}).shape"
        lines.append(f"return {value} + np.zeros({shape})")
        lines[:0] = helpers.needed(helpers.PYTHON, body)
        modules = [each for each in ("special", "stats") if any(f"{each}." in line for line in lines)]
        imports = ["import numpy as np", *[f"from scipy import {', '.join(modules)}"] * bool(modules)]
        header = f"def {name}({', '.join([*self.needed, *(f'{each}=None' for each in self.unused)])}):"
        return "\n".join([*imports, "", "", header, *_indented(lines), ""])

    def r(self, name: str, program: Program, complaints: Sequence[str]) -> str:
        value, ok, near, total, bend, s, weight, size, node = self.words.values()
        body = []
        for (_condition, test), complaint in zip(program.checks, complaints, strict=True):
            body += [*self._set("ok", test), f"if (!isTRUE(all({ok}))) {complaint}"]
        body += self._set("value", program.value)
        if program.repair:
            points, weights = (", ".join(map(repr, column)) for column in zip(*NODES, strict=True))
            step = [f"{s} <- c({points})[{node}]", f"{weight} <- c({weights})[{node}]"]
            step += [*self._set("bend", program.repair.curvature), f"{total} <- {total} + {weight} * {bend}"]
            mend = [*self._set("total", program.repair.slope), f"for ({node} in 1:{len(NODES)}) {{"]
            mend += [*_indented(step, 2), "}", f"{value} <- pick({near}, {total}, {value})"]
            body += [_NEARLY_EQUAL, *self._set("near", program.repair.near)]
            body += [f"if (any({near}, na.rm = TRUE)) {{", *_indented(mend, 2), "}"]
        lines = [f"{size} <- length({' + '.join(['0', *self.needed])})"]
        lines += [f"{each} <- rep_len(as.double({each}), {size})" for each in self.needed]
        if any("pick(" in line for line in body):
            lines.append(f"pick <- function(test, yes, no) ifelse(rep_len(test %in% TRUE, {size}), yes, no)")
        lines += helpers.needed(helpers.R, body)
        lines += ["suppressWarnings({", *_indented(body, 2), "})", f"rep_len({value}, {size})"]
        header = (
            f"{name} <- function({', '.join([*self.needed, *(f'{each} = NULL' for each in self.unused)])}) {{"
        )
        return "\n".join([header, *_indented(lines, 2), "}", ""])


def _indented(lines: Sequence[str], width: int = 4) -> list[str]:
    return [(" " * width + line).rstrip() for line in lines]
