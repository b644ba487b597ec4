"""Laws built from discrete ones."""

from rocsym.distributions.base import Distribution, Law
from rocsym.result import Result


def ratio_law(controls: Law, cases: Law, of_cases: bool) -> Distribution:
    raise NotImplementedError


def ratio(controls: Law, cases: Law, x: object = None) -> Result:
    """The likelihood ratio at x, or as a formula in the marker."""
    raise NotImplementedError


def length_biased(law: Distribution) -> Distribution:
    raise NotImplementedError


def transform(law: Distribution, expr: object, x: object) -> Distribution:
    raise NotImplementedError


def mixture(components: list[tuple[object, Distribution]]) -> Distribution:
    """The weights are exact, positive and add up to 1. At least one law has atoms."""
    raise NotImplementedError
