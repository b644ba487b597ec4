"""Laws built from joint ones."""

from rocsym.distributions.base import Distribution, Law
from rocsym.result import Result


def ratio_law(controls: Law, cases: Law, of_cases: bool) -> Distribution:
    raise NotImplementedError


def ratio(controls: Law, cases: Law, x: object = None) -> Result:
    """The likelihood ratio at x, or as a formula in the marker."""
    raise NotImplementedError
