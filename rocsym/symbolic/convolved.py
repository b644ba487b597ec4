"""What stands in a formula for a quantity that can only be worked out by number."""

from rocsym.symbolic.discrete import Data, LongSum


class Convolved(LongSum):
    """It is no closed form: its call adds up a quadrature, or a series until the rest is negligible."""


class LongRoot(LongSum):
    """A root of a sum of many kernels, or such a sum there. Written out, each of its terms would hold all the rest."""


class Rising(Data):
    """The table of a rising function, whose values at two fractions bound it between them."""
