"""From each kind of object to the blocks that present it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy as sp

from rocsym.codegen.origin import laws_of
from rocsym.curve import Curve
from rocsym.distributions.base import Law
from rocsym.errors import ParameterError, RocsymError
from rocsym.measures.comparison import Comparison
from rocsym.measures.divergence import KLTerms
from rocsym.measures.ratio import LikelihoodRatio
from rocsym.measures.summary import Summary
from rocsym.paths.base import Order
from rocsym.publishing.blocks import (
    Block,
    Equation,
    Figure,
    Heading,
    Line,
    Math,
    Paragraph,
    Span,
    Table,
    separated,
)
from rocsym.publishing.checks import check_of_curve, check_of_result
from rocsym.publishing.derivation import derivation
from rocsym.publishing.laws import described, listed
from rocsym.publishing.plots import figure_of
from rocsym.publishing.views import VIEWS, is_given_as_cdf
from rocsym.result import Result
from rocsym.result.abbreviations import Definitions, abbreviated
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.latex import to_latex
from rocsym.verification.report import _COLUMNS, Verification

_TITLES = {
    Summary: "Summary",
    Comparison: "Comparison of two tests",
    LikelihoodRatio: "Likelihood ratio",
    KLTerms: "Kullback–Leibler terms",
    Verification: "Verification",
    Result: "Result",
}
_ORDERS = {
    Order.HIGHER: "High values of the marker are positive.",
    Order.LOWER: "Low values of the marker are positive.",
    Order.RATIO: "High values of the likelihood ratio are positive.",
}
_DEEPEST = 8
_LONGEST_NAME = 24  # a longer heading is not repeated as the left-hand side
_EXACT_CROSSINGS = 4


@dataclass(frozen=True)
class Presenter:
    """The options of `export` that bear on the content."""

    steps: bool
    figures: bool
    digits: int
    let: Mapping[str, sp.Expr]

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
                yield from self.summary(item, level)
            case Comparison():
                yield from self.comparison(item, level)
            case LikelihoodRatio():
                yield Paragraph(_pair(*item.laws))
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

    def result(self, result: Result, name: str | None) -> Iterator[Block]:
        if laws := laws_of(result):
            yield Paragraph(("From ", *listed(laws), "."))
        left = name if name and len(name) <= _LONGEST_NAME else None
        yield from self.stated(left, result)
        if self.steps and result.steps:
            yield Paragraph("", "Derivation.")
            yield from derivation(result.steps, left, set())
            yield from check_of_result(result)

    def stated(
        self, left: Span | None, result: Result, conditions: Conditions | None = None
    ) -> Iterator[Block]:
        expr, definitions = abbreviated(result, self.let)
        yield Equation(left, expr, result.unit)
        if value := self.decimal(result):
            yield Paragraph(("Value: ", value, f" {result.unit}." if result.unit else "."))
        yield from _where(definitions, result.conditions if conditions is None else conditions)

    def decimal(self, result: Result) -> Span:
        if result.free_symbols or result.expr.is_Integer or result.expr in (sp.oo, -sp.oo):
            return ""
        try:
            return Math(to_latex(result.evalf(self.digits)))
        except RocsymError:
            return "not evaluated"

    def curve(self, curve: Curve) -> Iterator[Block]:
        yield Paragraph(_test(curve))
        yield from self.stated(Math(curve.latex_label), curve.formula, curve.conditions)
        yield from self.figure(curve, curve, f"{VIEWS[curve.kind].title}.")
        if self.steps:
            yield Paragraph("", "Derivation.")
            yield from derivation(curve.steps, Math(curve.latex_label), set())
            yield from check_of_curve(curve)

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
            formulas = [abbreviated(result, self.let) for _, _, result in entries]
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
        yield from _where(definitions, tuple(dict.fromkeys(c for each in summaries for c in each.conditions)))

    def summary(self, summary: Summary, level: int) -> Iterator[Block]:
        yield Paragraph(_test(summary.curve))
        yield from self.table([summary], ("Quantity", "Formula", "Value"))
        yield from self.figure(summary.curve, summary.curve, f"{VIEWS[summary.curve.kind].title}.")
        yield from self.derivations(summary, level, "")

    def derivations(self, summary: Summary, level: int, suffix: str) -> Iterator[Block]:
        shown: set[tuple] = set()
        for label, latex, result in summary.labelled() if self.steps else ():
            yield Heading(label + suffix, level)
            yield from derivation(result.steps, Math(latex), shown)
            is_curve = result is summary.curve.formula
            yield from check_of_curve(summary.curve) if is_curve else check_of_result(result)

    def comparison(self, comparison: Comparison, level: int) -> Iterator[Block]:
        for lead, each in zip(("First.", "Second."), comparison.summaries, strict=True):
            yield Paragraph(_test(each.curve), lead)
        yield from self.table(comparison.summaries, ("Quantity", "First", "Second"))
        yield from (Paragraph(f"{text}.", f"{label}:") for label, text in comparison.findings())
        with suppress(RocsymError):  # the findings say why there are none
            for number, crossing in enumerate(comparison.crossings[:_EXACT_CROSSINGS], 1):
                yield Equation(Math(f"q_{number}"), crossing.expr, remark=f"(crossing {number})")
        curves = [each.curve for each in comparison.summaries]
        yield from self.figure(comparison, curves, "Both curves, with any crossings marked.")
        for suffix, each in zip((", first test", ", second test"), comparison.summaries, strict=True):
            yield from self.derivations(each, level, suffix)


def _where(definitions: Definitions, conditions: Conditions) -> Iterator[Block]:
    if definitions:
        equations = [sp.Eq(name, value, evaluate=False) for name, value in definitions.items()]
        yield Paragraph(("Here ", *separated(equations), "."))
    if conditions:
        yield Paragraph(("Conditions: ", *separated([Math(each.latex()) for each in conditions]), "."))


def _pair(controls: Law, cases: Law) -> tuple[Span, ...]:
    return "Controls: ", *described(controls), ". Cases: ", *described(cases), ". "


def _test(curve: Curve) -> Line:
    if curve.kind == "lorenz" and is_given_as_cdf(curve):
        return "The Lorenz curve is the distribution function of ", *described(curve.cases), "."
    if curve.kind == "lorenz":
        return "Incomes: ", *described(curve.controls), "."
    if is_given_as_cdf(curve) and curve.order == Order.LOWER:
        return "The ROC curve is the distribution function of ", *described(curve.cases), "."
    return *_pair(curve.controls, curve.cases), _ORDERS[curve.order]


def _verification(report: Verification) -> Iterator[Block]:
    yield Paragraph(report._headline() + ".", "Verdict:")
    if report.checks:
        yield Table(_COLUMNS, report._rows())
    yield from (Paragraph(line.strip()) for line in report._findings())
