"""The named families."""

from rocsym.distributions.families import bounded, detection, gamma_group, income, real_line
from rocsym.distributions.families.discrete import DISCRETE_FAMILIES, DiscreteFamily
from rocsym.distributions.family import Family

# The continuous ones, in the order in which they are written.
FAMILIES: tuple[type[Family], ...] = tuple(
    each
    for module in (real_line, gamma_group, income, detection, bounded)
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, Family) and each.__module__ == module.__name__
)
ALL_FAMILIES: tuple[type[Family | DiscreteFamily], ...] = (*FAMILIES, *DISCRETE_FAMILIES)
