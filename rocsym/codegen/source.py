"""A program as the text of a Python or R function."""

import builtins
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from math import nan
from types import CodeType
from typing import Any

import sympy as sp

from rocsym.codegen import helpers
from rocsym.codegen.languages import LONG_PYTHON, LONG_R, PYTHON, Language, R, literal, statements
from rocsym.codegen.limits import at_infinite_thresholds
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.names import identifiers, in_ascii
from rocsym.codegen.origin import as_defined
from rocsym.codegen.program import (
    ALWAYS,
    GOOD,
    GOOD_IF_OPEN,
    NEGLIGIBLE,
    USELESS,
    PreciseCases,
    Program,
    all_of,
    any_of,
    arguments,
    holds,
    is_finite,
)
from rocsym.codegen.reference.source import RESERVED, to_mpmath
from rocsym.errors import ParameterError, PrecisionError
from rocsym.symbolic.terms import Lines, Term, call, variable

_WHERE_DIGITS_CANCEL = "# Where digits have cancelled, as next to a removable singularity, use more of them."
_FAILED = "at some of these points an integral, a root or a sum has fewer than nine sure digits"
_LONGEST_TABLE = 200_000


def to_code(result: Any, language: str, name: str, first: sp.Symbol | None = None) -> str:
    """The text of a function. See `Result.to_code`."""
    kinds: dict[str, type[_Writer]] = {"python": _Python, "r": _R}
    if not isinstance(language, str) or language.lower() not in (*kinds, "mpmath"):
        raise ParameterError(f'language must be "python", "r" or "mpmath", not {language!r}')
    kind = kinds.get(language.lower())
    reserved = kind.language.reserved if kind else RESERVED
    if not isinstance(name, str) or identifiers([name], reserved, plain=True)[name] != name:
        raise ParameterError(f"name must be a plain identifier, such as auc, not {name!r}")
    if kind is None:
        return to_mpmath(result, name, first)
    try:
        return _written(result, kind, name, first)
    except ParameterError as refusal:
        # The language may lack a special function, and yet manage the integral that it came from.
        for defined in as_defined(result):
            with suppress(ParameterError):
                return _written(defined, kind, name, first)
        raise refusal from None


def _written(result: Any, kind: "type[_Writer]", name: str, first: sp.Symbol | None) -> str:
    needed, unused = arguments(result, first)
    words = identifiers([*needed, *unused], kind.language.reserved | kind.local_names, plain=kind is _R)
    writer = kind([words[each] for each in needed], [words[each] for each in unused])
    program, unassuming = Program(result, words), Lowering(words)
    for condition in result.conditions:
        optional = [words[each] for each in unused if each in {x.name for x in condition.free_symbols}]
        try:
            if (test := holds(unassuming, condition)) is not None:
                writer.check(test, f"the formula needs {condition}", optional)
                continue
        except ParameterError:
            pass
        writer.notes.append(f"# Not checked: the formula needs {in_ascii(str(condition))}")

    value, covered = program.value, [all_of(map(is_finite, writer.needed))]
    for ends, limit in at_infinite_thresholds(result):
        with suppress(ParameterError, PrecisionError):
            others = [words[each] for each in needed if each not in {symbol.name for symbol in ends}]
            test = all_of([program.is_at(ends), *map(is_finite, others)])
            statements(kind.language, {"value": (there := program.views.value(limit))}, map(str, count()))
            value, covered = call("where", test, there, value), [*covered, test]
    if result.free_symbols:
        writer.check(any_of(covered), "the code has no limit for these infinite values; give finite ones", [])

    error = program.doubles.error(value)
    if program.is_open:
        writer.compute({"value": value, "error": error.rest})
        bound = GOOD_IF_OPEN * abs(variable(writer.words["value"])) + NEGLIGIBLE
        writer.check(call("<=", variable(writer.words["error"]), bound), _FAILED, [])
        return writer.function(name, [], "".join(writer.table(*each) for each in writer.tables.items()))
    if error.risk:
        writer.compute({"value": value, "error": error.rest})
        return writer.function(name, writer.mend(program.precise_cases(variable(kind.unit))))
    writer.compute({"value": value})
    return writer.function(name, [])


def compile_term(term: Term, parameters: Sequence[str]) -> Callable[..., Any]:
    """A vectorised callable for one term in identifiers that rocsym chose."""
    writer = _Python(parameters, [])
    writer.compute({"value": term})
    return writer.compiled("")


def compile_with_error(
    value: Term, error: Term, parameters: Sequence[str], is_open: bool
) -> Callable[..., Any]:
    """The same for a value and its error bound, which is not broadcast.

    A closed form gives NaN where it would call mpmath, since ball arithmetic is quicker at those points.
    """
    writer = _Python(parameters, [])
    writer.compute({"value": value, "error": error})
    return writer.compiled("value, error", **{} if is_open else {"_by_mpmath": lambda *_: nan})


class _Writer(ABC):
    """Collects the lines of a function of these parameters."""

    language: Language
    long_language: Language
    local_names: frozenset[str] = frozenset()
    unit: str  # the rounding of long numbers; no parameter is spelled so
    give_back: str
    give_up: str
    vector: str

    def __init__(self, needed: Sequence[str], unused: Sequence[str]) -> None:
        self.needed, self.unused = needed, unused
        taken = {*needed, *unused}
        self.words: Mapping[str, str] = identifiers(("value", "error", "ok", "lost", "size", "steps"), taken)
        self.fresh: Iterator[str] = (f"t{n}" for n in count(1) if f"t{n}" not in taken)
        self.notes: list[str] = []
        self.body: list[str] = []
        self.tables: dict[Lines, str] = {}

    def _set(self, language: Language, terms: Mapping[str, Term]) -> list[str]:
        return statements(
            language, {self.words[word]: term for word, term in terms.items()}, self.fresh, self.tables
        )

    def compute(self, terms: Mapping[str, Term]) -> None:
        self.body += self._set(self.language, terms)

    def check(self, test: Term, message: str, optional: Sequence[str]) -> None:
        """Stop unless the test holds. It is made only if the `optional` parameters are given."""
        # JSON's escapes make a string literal that both languages read as text.
        self.body += self._check(
            self._set(self.language, {"ok": test}), json.dumps(in_ascii(message)), optional
        )

    @abstractmethod
    def mend(self, cases: PreciseCases) -> list[str]:
        """Lines that work the value out again, in long numbers, where its error bound is too large."""

    @abstractmethod
    def function(self, name: str, mending: list[str], tables: str = "") -> str:
        """The whole text."""

    def table(self, lines: Lines, name: str) -> str:
        """The statement that defines it."""
        if len(lines.knots) > _LONGEST_TABLE:
            raise ParameterError(f"source holds at most {_LONGEST_TABLE:,} corners; use to_function")
        rows = (
            ", ".join(literal(self.language, each) for each in row.tolist())
            for row in (lines.knots, lines.values, lines.slopes)
        )
        numbers = ", ".join(self.vector.format(row) for row in rows)
        return f"{name} {self.language.assign} {self.language.group.format(f'{numbers}, {json.dumps(lines.side)}')}\n"

    @abstractmethod
    def _check(self, lines: list[str], message: str, optional: Sequence[str]) -> list[str]:
        """Stop with the message unless the test that the lines make holds."""

    @abstractmethod
    def _if(self, test: str, lines: list[str]) -> list[str]:
        """Run the lines if the test holds."""

    def _test(self, test: Term) -> list[str]:
        """Lines that stop as soon as the answer is known, since a later part may then have no value."""
        if test.operation not in ("and", "or"):
            return self._set(self.long_language, {"ok": test})
        is_open = self.words["ok"] + " == 0" * (test.operation == "or")
        return [*self._test(test.args[0]), *self._if(is_open, self._test(test.args[1]))]

    def _steps(self, cases: PreciseCases) -> list[str]:
        """The body of the function that gives a value and its error in long numbers; empty if there is none."""
        steps: list[str] = []
        useful = 0
        with suppress(ParameterError):
            for test, outcome in cases:
                steps += [] if test == ALWAYS else self._test(test)
                lines = [self.give_up]
                with suppress(ParameterError):
                    if outcome:
                        lines = self._set(self.long_language, {"value": outcome[0], "error": outcome[1]})
                        lines.append(self.give_back.format(**self.words))
                steps += lines if test == ALWAYS else self._if(self.words["ok"], lines)
                useful = useful if lines == [self.give_up] else len(steps)
        return steps[:useful]


class _Python(_Writer):
    """Helpers stand beside the function and begin with an underscore, so no parameter hides what they use."""

    language, long_language, unit = PYTHON, LONG_PYTHON, "_unit"
    give_back, give_up = "return {value}, {error}", "raise ValueError"
    local_names, vector = frozenset({"ValueError"}), "np.array([{}])"

    def _check(self, lines: list[str], message: str, optional: Sequence[str]) -> list[str]:
        lines = [*lines, f"if not np.all({self.words['ok']}):", f"    raise ValueError({message})"]
        if not optional:
            return lines
        given = " and ".join(f"{each} is not None" for each in optional)
        return self._if(given, [*_as_arrays(optional), *lines])

    def _if(self, test: str, lines: list[str]) -> list[str]:
        return [f"if {test}:", *_indented(lines)]

    def mend(self, cases: PreciseCases) -> list[str]:
        value, error, ok, lost, size, steps = self.words.values()
        lines = [f"{value}[{error} >= {USELESS} * {size} + {NEGLIGIBLE}] = np.nan"]
        if body := self._steps(cases):
            columns = ", ".join(f"np.broadcast_to({each}, {lost}.shape)[{lost}]" for each in self.needed)
            lines += [
                f"def {steps}({', '.join(['_mp', self.unit, *self.needed])}):",
                *_indented(body),
                f"{ok} = _precisely({steps}, {columns})",
                f"{value}[{lost}] = np.where(np.isnan({ok}), {value}[{lost}], {ok})",
            ]
        return [
            _WHERE_DIGITS_CANCEL,
            f"{value} = np.array({self._broadcast()})",
            f"{size} = np.abs({value})",
            f"{lost} = np.logical_not({error} - {GOOD} * {size} <= {NEGLIGIBLE})",
            f"if np.any({lost}):",
            *_indented(lines),
        ]

    def _broadcast(self) -> str:
        value = self.words["value"]
        return f"{value} + np.zeros(np.broadcast({', '.join([value, *self.needed])}).shape)"

    def compiled(self, returned: str, **replaced: Any) -> Callable[..., Any]:
        """The function itself. Its tables are handed over as they are, and not written out."""
        namespace: dict[str, Any] = {
            name: (each.knots, each.values, each.slopes, each.side) for each, name in self.tables.items()
        }
        for part in self._parts("formula", [], returned):
            exec(_code(part), namespace)
        namespace.update(replaced)
        return namespace["formula"]

    def function(self, name: str, mending: list[str], tables: str = "") -> str:
        return "\n\n".join([*self._parts(name, mending), *[tables] * bool(tables)])

    def _parts(self, name: str, mending: list[str], returned: str = "") -> list[str]:
        """The function with its imports, and then each helper."""
        lines = [*self.notes, *_as_arrays(self.needed), 'with np.errstate(all="ignore"):']
        lines += _indented([*self.body, *mending])
        lines.append(f"return {returned or (self.words['value'] + '[()]' if mending else self._broadcast())}")
        called = helpers.in_python(lines)
        if hasattr(builtins, name) and re.search(rf"(?<![\w.]){name}\b", "".join(called)):
            raise ParameterError(f"the code itself uses Python's {name}; give the function another name")
        text = "\n".join([*lines, *called])
        modules = [each for each in ("special", "stats") if re.search(rf"\b{each}\.", text)]
        imports = ["import numpy as np", *[f"from scipy import {', '.join(modules)}"] * bool(modules)]
        header = f"def {name}({', '.join([*self.needed, *(f'{each}=None' for each in self.unused)])}):"
        return ["\n".join([*imports, "", "", header, *_indented(lines), ""]), *called]


@lru_cache(maxsize=64)
def _code(source: str) -> CodeType:
    return compile(source, "<rocsym formula>", "exec")


def _as_arrays(words: Sequence[str]) -> list[str]:
    return [f"{each} = np.asarray({each}, dtype=float)" for each in words]


class _R(_Writer):
    """R looks past numbers when it seeks a function, so a parameter hides none of base R."""

    language, long_language, unit = R, LONG_R, ".unit"
    give_back, give_up = "return(list({value}, {error}))", "stop()"
    vector = "c({})"
    local_names = frozenset({"pick", "binormal", "noncentral", *helpers.in_r("on_arrays.R")})

    def _check(self, lines: list[str], message: str, optional: Sequence[str]) -> list[str]:
        lines = [*lines, f"if (!isTRUE(all({self.words['ok']}))) stop({message})"]
        given = " && ".join(f"!is.null({each})" for each in optional)
        return self._if(given, lines) if optional else lines

    def _if(self, test: str, lines: list[str]) -> list[str]:
        return [f"if ({test}) {{", *_indented(lines, 2), "}"]

    def mend(self, cases: PreciseCases) -> list[str]:
        value, error, ok, lost, size, _ = self.words.values()
        lines = [
            _WHERE_DIGITS_CANCEL,
            f"{value} <- rep_len({value}, {size})",
            f"{lost} <- which(!({error} - {GOOD} * abs({value}) <= {NEGLIGIBLE}) %in% TRUE)",
            f"{value}[which({error} >= {USELESS} * abs({value}) + {NEGLIGIBLE})] <- NaN",
        ]
        if not (body := self._steps(cases)):
            return lines
        inner = [
            *"".join(helpers.needed(helpers.in_r("long_numbers.R"), [*body, "long_value("])).splitlines(),
            f"steps <- function({', '.join([self.unit, *self.needed])}) {{",
            *_indented([*body, "stop()"], 2),
            "}",
            "apply(points, 1, long_value, steps = steps)",
        ]
        points = f"unname(cbind({', '.join(f'{each}[{lost}]' for each in self.needed)}))"
        mending = [f"{ok} <- (function(points) {{", *_indented(inner, 2), f"}})({points})"]
        mending.append(f"{value}[{lost}] <- ifelse(is.na({ok}), {value}[{lost}], {ok})")
        return [*lines, f"if (length({lost})) {{", *_indented(mending, 2), "}"]

    def function(self, name: str, mending: list[str], tables: str = "") -> str:
        value, size, body = self.words["value"], self.words["size"], [*self.body, *mending]
        lines = [f"{size} <- length({' + '.join(['0', *self.needed])})"]
        lines += [f"{each} <- rep_len(as.double({each}), {size})" for each in self.needed]
        if any("pick(" in line for line in body):
            lines.append(
                "pick <- function(test, yes, no) ifelse(rep_len(test %in% TRUE, length(test + yes + no)), yes, no)"
            )
        lines += "".join(helpers.needed(helpers.R | helpers.in_r("on_arrays.R"), body)).splitlines()
        lines += [
            *tables.splitlines(),
            "suppressWarnings({",
            *_indented(body, 2),
            "})",
            f"rep_len({value}, {size})",
        ]
        code = re.sub(r'".*"|#.*', "", "\n".join(lines))
        if re.search(rf"(?<![\w.:]){name}\(", code) and not re.search(rf"\b{name} <- function", code):
            raise ParameterError(f"the code itself calls R's {name}; give the function another name")
        header = (
            f"{name} <- function({', '.join([*self.needed, *(f'{each} = NULL' for each in self.unused)])}) {{"
        )
        return "\n".join([header, *_indented([*self.notes, *lines], 2), "}", ""])


def _indented(lines: Sequence[str], width: int = 4) -> list[str]:
    return [(" " * width + line).rstrip() for line in lines]
