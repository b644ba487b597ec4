"""Write docs/families.md from the families' own declarations."""

import inspect
from pathlib import Path

import sympy as sp

from rocsym.algebra.piecewise import essential
from rocsym.distributions.families import FAMILIES
from rocsym.distributions.families.discrete import DISCRETE_FAMILIES

PAGE = Path(__file__).with_name("families.md")
INTRODUCTION = """# Families

`make docs` writes this page from the families' declarations. Where a rate may be given, so may its reciprocal, the
scale.
"""


def row(family):
    law = family(**{each.name: sp.Symbol(each.name, real=True) for each in family.parameters})
    call = ", ".join(
        each.name + ("=" if each.keyword_only else "" if each.default is None else f"={each.default}")
        for each in family.parameters
    )
    meaning = " ".join(inspect.getdoc(family).split("\n\n")[0].split()).replace("|", r"\|")
    return f"| `{family.__name__}({call})` | {', '.join(map(str, essential(law.conditions)))} | {meaning} |"


def page():
    tables = [
        "\n".join(
            [f"## {heading}\n", "| Family | Conditions | Meaning |", "|---|---|---|", *map(row, families), ""]
        )
        for heading, families in (("Continuous", FAMILIES), ("Discrete", DISCRETE_FAMILIES))
    ]
    return "\n".join([INTRODUCTION, *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
