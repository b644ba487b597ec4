"""What stands in a formula for a quantity that only a numerical convolution gives."""

from rocsym.symbolic.discrete import LongSum


class Convolved(LongSum):
    """It is no closed form: its call adds up a quadrature, or a series until the rest is negligible."""
