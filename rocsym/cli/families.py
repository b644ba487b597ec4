"""`rocsym families`: the named laws and their parameters."""

import inspect
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rocsym.distributions.family import Parameter


def families() -> None:
    """List the families and their parameters."""
    from rocsym.cli.laws import BUILT
    from rocsym.distributions.families import ALL_FAMILIES

    for family in ALL_FAMILIES:
        summary = inspect.cleandoc(family.__doc__ or "").split("\n\n")[0].replace("`", "")
        print(f"{family.__name__}({', '.join(map(_usage, family.parameters))})")
        print("   ", *summary.split())
        print("   ", "; ".join(f"{parameter.name}: {parameter.domain}" for parameter in family.parameters))
    print("\nLaws of your own:", *BUILT.values(), sep="\n    ")


def _usage(parameter: "Parameter") -> str:
    usage = parameter.name
    if parameter.default is not None or parameter.keyword_only:
        usage += f"={'...' if parameter.default is None else parameter.default}"
    return f"{usage} or {parameter.reciprocal}=..." if parameter.reciprocal else usage
