"""Laws of several markers."""

from rocsym.distributions.base import Law


class Joint(Law):
    """The law of several markers."""
