"""The steps of a result, as a referee reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import sympy as sp

from rocsym.publishing.blocks import Block, Equation, Math, Paragraph, Span, separated
from rocsym.publishing.glossary import with_math
from rocsym.symbolic.steps import Step

# What the undefined functions of a definition stand for, by their names.
_LEGENDS = {
    ("F_0", "F_1"): "$F_0$ and $F_1$ are the distribution functions of controls and cases.",
    ("f_0", "f_1"): "$f_0$ and $f_1$ are the densities of controls and cases.",
    ("f_p", "f_q"): r"$f_p$ and $f_q$ are the densities of the first and the second law in a divergence.",
    ("E_q",): "$E_q$ is the mean, under the second law, of a function of the ratio $t = f_p/f_q$.",
    ("M",): r"$M(s) = \int f_p^s f_q^{1 - s}$, for the densities or masses of the first and the second law.",
    (
        "H_X",
        "H_Y",
    ): "$H_X$ and $H_Y$ are the distribution functions of the likelihood ratio at controls and cases.",
    ("L",): "$L(x)$ is the likelihood ratio, the cases' density over the controls'.",
}


def legends(formulas: Sequence[sp.Basic]) -> list[Block]:
    calls = set().union(*(formula.atoms(sp.core.function.AppliedUndef) for formula in formulas))
    used = {type(call).__name__.removesuffix("^{-1}") for call in calls}
    return [Paragraph(with_math(text)) for names, text in _LEGENDS.items() if used.intersection(names)]


def derivation(steps: Sequence[Step], name: Span | None, shown: set[tuple]) -> Iterator[Block]:
    """Each step under its number and name, case by case. What is in `shown` has been derived further up."""
    number, was_split, rule = 0, False, None
    main = None  # the last value of the quantity itself
    for case, group in groupby(abridged(steps, shown), key=lambda step: step.case):
        if case:
            yield Paragraph((*separated([Math(each.latex()) for each in case]), "."), "Case")
        elif was_split:
            yield Paragraph("", "In all cases.")
        was_split, rule = bool(case), None
        for step in group:
            if step.expr == (main if step.subject is None and not case else step.subject):
                continue
            if step.rule != rule or step.given:
                number, rule = number + 1, step.rule
                given = [sp.Eq(left, right, evaluate=False) for left, right in step.given]
                title = rule[:1].upper() + rule[1:]
                yield Paragraph(
                    (title, *((", with ", *separated(given)) if given else ()), ":"), f"{number}."
                )
            if step.subject is not None:
                yield Equation(step.subject, step.expr)
            else:
                yield Equation(name or (None if number == 1 else Math("")), step.expr)
            main = step.expr if step.subject is None and not case else None


def abridged(steps: Sequence[Step], shown: set[tuple]) -> Iterator[Step]:
    """Of a quantity that was derived before, only the result."""
    part: list[Step] = []
    for step in steps:
        part.append(step)
        if step.rule == "result" and not step.case:
            key = tuple((each.rule, each.expr, each.case) for each in part)
            is_repeated = key in shown and part[0].rule == "definition" and step.subject is not None
            yield from [replace(step, rule="as derived above")] if is_repeated else part
            shown.add(key)
            part = []
    yield from part
