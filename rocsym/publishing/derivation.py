"""The steps of a result as running text, the way a referee reads them.

A step is a sentence with its equation. A result is printed once, at the end and under a number. What was derived
further up is cited by its number, and so is a derivation that took the same steps with other constants.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import sympy as sp
from sympy.core.function import AppliedUndef

from rocsym.algebra.sums import size
from rocsym.publishing.blocks import Block, Equation, Math, Number, Span
from rocsym.publishing.laws import described
from rocsym.publishing.prose import Abbreviations, Prose
from rocsym.result import Result
from rocsym.result.telling import told
from rocsym.symbolic.conditions import ZERO, Condition
from rocsym.symbolic.display import label_latex
from rocsym.symbolic.steps import DEFINITION, ON_A_BOUNDARY, Step, Words, listed, quantities

_SHORT, _LONGEST_IN_A_LINE = 5, 13
_OPERATORS = (sp.Integral, sp.Sum)
_Case = tuple[Condition, ...]


class Narrator:
    """Tells the derivations of one document, and remembers the numbers under which things were said."""

    def __init__(self, abbreviations: Abbreviations) -> None:
        self.abbreviations = abbreviations
        self.numbers: dict[Hashable, Number] = {}
        self.model = 0

    def new_model(self) -> None:
        self.model += 1
        self.abbreviations.forget()

    def derivation(self, result: Result, name: Span, lead: str = "") -> tuple[list[Block], Number]:
        """The text, and the number of the result."""
        *parts, final = quantities(told(result.record, result.conditions, self.abbreviations.let or ()))
        prose, number = Prose(self.abbreviations, result, lead), Number(is_shown=True)
        name = Math(label_latex(name)) if isinstance(name, str) else name
        values: dict[sp.Expr, sp.Expr] = {}
        for *steps, last in parts:
            is_silent = last is parts[-1][-1] and _only_rescales(final, last.subject)
            if size(last.expr) > _SHORT and last.subject:
                last = replace(last, expr=values.get(last.expr, last.expr))
                values.setdefault(last.expr, last.subject)
            _Quantity([*steps, last], name, prose, self).tell(
                number if is_silent else Number(is_shown=True), is_silent
            )
        _Quantity(final, name, prose, self, is_final=True).tell(number)
        return prose.finished(), number


class _Quantity:
    """The steps of one quantity on the way, from its definition to its value."""

    def __init__(
        self,
        part: Sequence[Step],
        name: Span,
        prose: Prose,
        narrator: Narrator,
        is_final: bool = False,
    ) -> None:
        *steps, self.last = part
        self.name = name if self.last.subject is None else self.last.subject
        self.prose, self.numbers, self.model, self.is_final = (
            prose,
            narrator.numbers,
            narrator.model,
            is_final,
        )
        self.definition = steps.pop(0) if steps and steps[0].rule == DEFINITION else None
        self.boundaries = [step for step in steps if step.rule == ON_A_BOUNDARY]
        self.steps = [step for step in steps if step.rule != ON_A_BOUNDARY]
        # An integral shows what it is about. Steps without one may look alike for quite different laws.
        has_integral = any(sp.Tuple(step.expr, *step.through).has(sp.Integral) for step in self.steps)
        self.scope = None if has_integral else self.model
        self.outlines = {case: (self.scope, outline) for case, outline in _outlines(self.steps).items()}

    def tell(self, number: Number, is_silent: bool = False) -> None:
        """If it `is_silent`, its value is left to the next quantity, which has that number."""
        value = Equation(
            self.name, self.last.expr, self.prose.result.unit if self.is_final else None, number=number
        )
        whole = (
            self.scope,
            self.last.expr,
            *((step.rule, step.expr, step.case) for step in filter(None, [self.definition, *self.steps])),
        )
        if self.definition and (earlier := self._earlier(whole, number)):
            self.prose.say(
                *(("by ", earlier, ",") if self.is_final else (self.name, " comes from ", earlier, "."))
            )
            return self.prose.show(value, is_result=True) if self.is_final else None
        if self.definition and (key := (self.definition, self.name)) not in self.numbers:
            self.numbers[key] = self.numbers[self.model, key] = number
            self._step(self.definition)
        elif self.definition and self.numbers.setdefault((self.model, key), number) is number:
            is_new = not (self.outlines and all(each in self.numbers for each in self.outlines.values()))
            if is_new:
                self.prose.say(self.name, " is defined as for ", self.numbers[key].cited(), ".")
        if self.definition and self.outlines and all(each in self.numbers for each in self.outlines.values()):
            earlier = self.numbers[next(iter(self.outlines.values()))].cited()
            self.prose.say(
                "the steps that led to ", earlier, " give ", *([self.name, "."] if is_silent else ())
            )
            return None if is_silent else self.prose.show(value, self.is_final)
        for outline in self.outlines.values():
            self.numbers.setdefault(outline, number)
        self._argue(None if is_silent else value)

    def _earlier(self, key: Hashable, number: Number) -> Number | None:
        """Where this was said before. If nowhere, it is said under this number."""
        return None if (found := self.numbers.setdefault(key, number)) is number else found.cited()

    def _argue(self, value: Equation | None) -> None:
        cases = {step.case for step in self.steps if step.case}
        ending = self._ending(len(cases)) if value else None
        self._by_cases(ending)
        if value and ending:
            through = (*ending.through, *[ending.expr] * (not self._is_value(ending)))
            self.prose.show(replace(value, through=through), self.is_final)
        elif value:
            self.prose.say("together," if len(cases) > 1 else "so", anew=len(cases) > 1)
            self.prose.show(value, self.is_final)
        if self.boundaries:
            where = (
                _conditions([each for each in step.case if each.signs == ZERO]) for step in self.boundaries
            )
            self.prose.say(ON_A_BOUNDARY, " if ", *listed(list(dict.fromkeys(where)), ", or if "), ".")

    def _ending(self, cases: int) -> Step | None:
        """The last step, if its sentence can lead straight into the result."""
        has_cases = self.last.expr.is_Piecewise
        if not self.steps or not self._is_main(step := self.steps[-1]) or cases + has_cases > 1:
            return None
        return step if self._is_value(step) or not (has_cases or step.expr.has(*_OPERATORS)) else None

    def _by_cases(self, ending: Step | None) -> None:
        met: dict[Hashable, Step] = {}
        for case, group in groupby(self.steps, key=lambda step: step.case):
            own = list(self._chained(list(group)))
            if case:
                self.prose.open("if ", *_conditions(case), ", ", anew=bool(met))
                outline, last = self.outlines.get(case) or tuple(step.rule for step in own), own[-1]
                if outline in met and (
                    met[outline].expr == last.expr
                    or (self._is_main(last) and self._is_value(last) and met[outline].rule == last.rule)
                ):
                    self.prose.say("the argument is the same.")
                    continue
                if outline in met and (len(own) > 1 or met[outline].words == last.words):
                    own = [replace(last, sentence=("by the same steps, ",), through=())]
                met[outline] = last
            for before, step in zip([None, *own], own, strict=False):
                if step is ending:
                    self.prose.say(*_leading_in(step))
                elif (
                    case
                    and step is own[-1]
                    and self._is_main(step)
                    and self._is_value(step)
                    and size(step.expr) > _SHORT
                ):
                    self.prose.say(*_words(step), "the value below follows." if _runs_on(step) else ".")
                else:
                    self._step(step, is_alike=before is not None and before.words == step.words)

    def _chained(self, steps: list[Step]) -> Iterator[Step]:
        """An integral on the side is worked in one chain of equalities."""

        def chain_of(step: Step) -> Hashable:
            # A name is no such chain: f(x) may be the density of one law, and then of another.
            is_aside = step.subject is not None and step.subject.has(*_OPERATORS) and not self._is_main(step)
            return step.subject if is_aside and _runs_on(step) else id(step)

        for _, group in groupby(steps, chain_of):
            *before, last = group
            through = (*(each for step in before for each in (*step.through, step.expr)), *last.through)
            words = (*(word for step in before for word in (*step.words, "then ")), *last.words)
            yield replace(last, through=through, sentence=words) if before else last

    def _step(self, step: Step, is_alike: bool = False) -> None:
        """A short equation stands in its sentence. A long one is displayed, or cited if it was displayed before."""
        equation = Equation(
            self.name if step.subject is None else step.subject, step.expr, through=step.through
        )
        sides = sp.Tuple(step.expr, *step.through, *[step.subject] * (step.subject is not None))
        is_definition, number = step.rule == DEFINITION, Number()
        words = ("likewise,",) if is_alike else _leading_in(step)
        is_tall = sides.has(sp.Piecewise) or (sides.has(*_OPERATORS) and not is_definition)
        if not is_tall and size(sides) <= _LONGEST_IN_A_LINE + 4 * is_definition:
            self.prose.say(*words, " ", equation, ".")
        elif step.subject is not None and (earlier := self._earlier(equation, number)):
            self.prose.say(*words, " ", *((earlier, " holds.") if _runs_on(step) else ("see ", earlier, ".")))
        else:
            self.prose.say(*words)
            self.prose.show(replace(equation, number=number))

    def _is_main(self, step: Step) -> bool:
        """Whether it is an equation for the quantity itself."""
        is_named = isinstance(step.subject, sp.Symbol) and step.subject.name == self.prose.result.label
        return step.subject in (None, self.last.subject) or (is_named and self.is_final)

    def _is_value(self, step: Step) -> bool:
        """Whether nothing is left to be worked out on its right-hand side."""
        is_open = step.expr.has(*_OPERATORS) and not self.last.expr.has(*_OPERATORS)
        names = step.expr.free_symbols - self.prose.result.symbols - self.last.expr.free_symbols
        return not (is_open or names or step.expr.atoms(AppliedUndef))


def _conditions(case: Sequence[Condition]) -> Words:
    return listed([Math(each.latex()) for each in case])


def _words(step: Step) -> Words:
    words = ("by definition, ",) if step.words == (DEFINITION,) else step.words
    return tuple(
        span for word in words for span in ([word] if isinstance(word, str | sp.Basic) else described(word))
    )


def _runs_on(step: Step) -> bool:
    return isinstance(last := _words(step)[-1], str) and last.endswith(" ")


def _leading_in(step: Step) -> Words:
    """The sentence up to its equation."""
    *words, last = _words(step)
    return (*words, last.rstrip()) if _runs_on(step) else (*words, last, ":")


def _only_rescales(part: Sequence[Step], name: sp.Expr | None) -> bool:
    """Whether a quantity is a number times the one of this name, as bits are of nats."""
    return len(part) == 2 and name is not None and part[0].expr != name and (part[0].expr / name).is_number


def _outlines(steps: Sequence[Step]) -> dict[_Case, Hashable]:
    """For each case, its rules and the shapes of the functions that they worked on. Empty if there were none."""
    cases = dict.fromkeys(step.case for step in steps if step.case) or [()]
    shapes = {step: _shape(sp.Tuple(step.expr, *step.through)) for step in steps}
    found = {
        case: frozenset((step.rule, shapes[step]) for step in steps if step.case in ((), case))
        for case in cases
    }
    return dict(found) if any(shapes.values()) else {}


def _shape(expr: sp.Basic) -> Hashable:
    """What is left of a function of the bound variables when its constants are struck out."""
    if not expr.has(sp.Dummy):
        return None
    if expr.is_Symbol:
        return "variable"
    inner = Counter(filter(None, map(_shape, expr.args[:1] if isinstance(expr, _OPERATORS) else expr.args)))
    if inner.total() == 1 and (expr.is_Add or expr.is_Mul):
        return next(iter(inner))
    return (
        type(expr).__name__,
        frozenset(inner.items()),
        expr.exp if expr.is_Pow and expr.exp.is_Integer else None,
    )
