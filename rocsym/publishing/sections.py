"""From each kind of object to the blocks that present it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sympy as sp

from rocsym.algebra.variables import unused_name
from rocsym.curve import Curve
from rocsym.distributions.base import Law
from rocsym.errors import ParameterError, RocsymError
from rocsym.measures.comparison import Comparison
from rocsym.measures.divergence import KLTerms
from rocsym.measures.ratio import LikelihoodRatio
from rocsym.measures.summary import Summary
from rocsym.publishing.blocks import (
    Block,
    Equation,
    Figure,
    Heading,
    Math,
    Number,
    Paragraph,
    Span,
    Table,
)
from rocsym.publishing.checks import Row, checked, checked_curve, table_of_checks
from rocsym.publishing.derivation import Narrator
from rocsym.publishing.laws import described
from rocsym.publishing.models import Model, model_of, stated_conditions
from rocsym.publishing.plots import figure_of
from rocsym.publishing.prose import Abbreviations, Prose
from rocsym.publishing.views import VIEWS
from rocsym.result import Result
from rocsym.result.abbreviations import Definitions
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import Words, equations, listed
from rocsym.verification.report import _COLUMNS, Verification

_TITLES = {
    Summary: "Summary",
    Comparison: "Comparison of two tests",
    LikelihoodRatio: "Likelihood ratio",
    KLTerms: "Kullback–Leibler terms",
    Verification: "Verification",
    Result: "Result",
}
_DEEPEST = 8
_LONGEST_NAME = 12  # a longer heading, or one of several words, is not repeated as the left-hand side
_EXACT_CROSSINGS = 4


class Presenter:
    """Presents the objects of one document, with the options of `export` that bear on the content."""

    def __init__(self, steps: bool, figures: bool, digits: int, let: Mapping[str, sp.Expr] | None) -> None:
        self.steps, self.figures, self.digits = steps, figures, digits
        self._abbreviations = Abbreviations(let)
        self._narrator = Narrator(self._abbreviations)
        self._checks: list[tuple[Number, list[Row]]] = []
        self._model: Model | None = None
        self._conditions: set[object] = set()

    def document(self, objects: object) -> Iterator[Block]:
        yield from self.blocks(objects)
        yield from table_of_checks(self._checks) if self._checks else ()

    def blocks(self, item: Any, level: int = 1, name: str | None = None) -> Iterator[Block]:
        """An object, a list of them, or a dict of them by their headings."""
        if level > _DEEPEST:
            raise ParameterError(f"the objects are nested more than {_DEEPEST} deep")
        title = VIEWS[item.kind].title if isinstance(item, Curve) else _TITLES.get(type(item))
        if name is not None or title is not None:
            yield Heading(name or title or "", level)
            level += 1
        match item:
            case str():
                yield Paragraph(item)
            case Table() | Equation() | Figure():
                yield item
            case Result():
                yield from self.result(item, name)
            case Curve():
                yield from self.curve(item)
            case Summary():
                yield from self.summary(item)
            case Comparison():
                yield from self.comparison(item)
            case LikelihoodRatio():
                yield from self.setting(Model(item.laws), item.ratio.conditions)
                yield from self.stated(Math(f"L({to_latex(item.variable)})"), item.ratio)
            case KLTerms():
                yield from self.blocks(
                    {"KL(controls‖cases)": item.controls, "KL(cases‖controls)": item.cases}, level
                )
            case Verification():
                yield from _verification(item)
            case Law():
                yield Paragraph(described(item))
            case sp.Basic():
                yield Equation(None, item)
            case Mapping():
                for heading, each in item.items():
                    yield from self.blocks(each, level, str(heading))
            case list() | tuple():
                for each in item:
                    yield from self.blocks(each, level)
            case _ if hasattr(getattr(item, "figure", None), "savefig"):
                yield Figure(item)
            case _:
                raise ParameterError(
                    f"cannot export a {type(item).__name__}; give results, curves, summaries, comparisons, "
                    "reports, plots or text, alone, in a list or in a dict"
                )

    def setting(self, model: Model | None, conditions: Conditions) -> Iterator[Block]:
        """The laws, unless they are those of the result before, and the conditions that are new for them."""
        words: Words = ()
        if model is None or not model.is_within(self._model):
            self._model, self._conditions = model, set()
            self._narrator.new_model()
            words = model.words() if model else ()
        if new := [each for each in conditions if each not in self._conditions]:
            self._conditions.update(new)
            words += (" " * bool(words), "Throughout, " if words else "Here ", *stated_conditions(new), ".")
        yield from [Paragraph(words)] * bool(words)

    def result(self, result: Result, name: str | None) -> Iterator[Block]:
        yield from self.setting(model_of(result), result.conditions)
        left = name if name and len(name) <= _LONGEST_NAME and " " not in name else None
        if self.steps and result.record:
            letter = sp.Symbol(unused_name([result.label], {each.name for each in result.symbols}))
            yield from self.derived(result, left or letter, lambda: checked(result))
            yield from self.value(result)
        else:
            yield from self.stated(left, result)

    def derived(
        self, result: Result, name: Span, check: Callable[[], list[Row]], lead: str = ""
    ) -> Iterator[Block]:
        blocks, number = self._narrator.derivation(result, name, lead)
        self._checks.append((number, check()))
        yield from blocks

    def stated(self, left: Span | None, result: Result) -> Iterator[Block]:
        prose = Prose(self._abbreviations, result)
        prose.show(Equation(left, result.expr, result.unit), is_result=True)
        yield from prose.finished()
        yield from self.value(result)

    def value(self, result: Result) -> Iterator[Block]:
        if value := self.decimal(result):
            yield Paragraph(("Value: ", value, f" {result.unit}." if result.unit else "."))

    def decimal(self, result: Result) -> Span:
        if result.free_symbols or result.expr.is_Integer or result.expr in (sp.oo, -sp.oo):
            return ""
        try:
            return Math(to_latex(result.evalf(self.digits)))
        except RocsymError:
            return "not evaluated"

    def curve(self, curve: Curve) -> Iterator[Block]:
        yield from self.setting(Model.of(curve), curve.conditions)
        if self.steps:
            yield from self.derived(curve.formula, Math(curve.latex_label), lambda: checked_curve(curve))
        else:
            yield from self.stated(Math(curve.latex_label), curve.formula)
        yield from self.figure(curve, curve, f"{VIEWS[curve.kind].title}.")

    def figure(
        self, drawn: Curve | Comparison, numbers: Curve | Sequence[Curve], caption: str
    ) -> Iterator[Block]:
        curves = [numbers] if isinstance(numbers, Curve) else numbers
        if self.figures and not any(curve.free_symbols for curve in curves):
            try:
                yield Figure(figure_of(drawn), caption)
            except RocsymError as error:
                yield Paragraph(f"No figure could be drawn: {error}.")

    def table(self, summaries: Sequence[Summary], header: Sequence[str]) -> Iterator[Block]:
        definitions: Definitions = {}
        rows = []
        for entries in zip(*(each.labelled() for each in summaries), strict=False):
            _, label, first = entries[0]
            formulas = [self._abbreviations.short(result) for _, _, result in entries]
            for _, used in formulas:
                definitions |= used
            name = (Math(label), f", {first.unit}") if first.unit else Math(label)
            values = [self.decimal(result) for _, _, result in entries]
            if len(summaries) == 1:
                rows.append([name, formulas[0][0], *values])
            else:
                rows.append([name, *(expr for expr, _ in formulas)])
                rows += [["", *((Math(r"\approx"), " ", each) if each else "" for each in values)]] * any(
                    values
                )
        shown = len(header) if len(summaries) > 1 or any(row[-1] for row in rows) else -1
        yield Table(header[:shown], [row[:shown] for row in rows])
        if definitions:
            yield Paragraph(("Here ", *listed(equations(definitions.items())), "."))

    def summary(self, summary: Summary) -> Iterator[Block]:
        yield from self.setting(Model.of(summary.curve), summary.conditions)
        yield from self.table([summary], ("Quantity", "Formula", "Value"))
        yield from self.figure(summary.curve, summary.curve, f"{VIEWS[summary.curve.kind].title}.")
        yield from self.derivations(summary, "")

    def derivations(self, summary: Summary, suffix: str) -> Iterator[Block]:
        for label, latex, result in summary.labelled() if self.steps else ():
            check = (
                partial(checked_curve, summary.curve)
                if result is summary.curve.formula
                else partial(checked, result)
            )
            yield from self.derived(result, Math(latex), check, f"{label}{suffix}.")

    def comparison(self, comparison: Comparison) -> Iterator[Block]:
        for lead, each in zip(("First.", "Second."), comparison.summaries, strict=True):
            yield Paragraph(Model.of(each.curve).words(), lead)
        yield from self.setting(None, merged(*(each.conditions for each in comparison.summaries)))
        yield from self.table(comparison.summaries, ("Quantity", "First", "Second"))
        yield from (Paragraph(f"{text}.", f"{label}:") for label, text in comparison.findings())
        with suppress(RocsymError):  # the findings say why there are none
            for number, crossing in enumerate(comparison.crossings[:_EXACT_CROSSINGS], 1):
                yield Equation(Math(f"q_{number}"), crossing.expr, remark=f"(crossing {number})")
        curves = [each.curve for each in comparison.summaries]
        yield from self.figure(comparison, curves, "Both curves, with any crossings marked.")
        for suffix, each in zip((", first test", ", second test"), comparison.summaries, strict=True):
            yield from self.derivations(each, suffix)


def _verification(report: Verification) -> Iterator[Block]:
    yield Paragraph(report._headline() + ".", "Verdict:")
    if report.checks:
        yield Table(_COLUMNS, report._rows())
    yield from (Paragraph(line.strip()) for line in report._findings())
