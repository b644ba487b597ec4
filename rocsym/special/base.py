"""What every special function has in common."""

from collections.abc import Callable
from typing import Any, ClassVar

import sympy as sp

from rocsym.numeric import evalf_hook
from rocsym.numeric.graph import Node


class SpecialFunction(sp.Function):
    """A real function with a name in the literature. It never expands itself into a sum.

    Attributes:
        latex_form: its LaTeX, with `{0}`, `{1}`, ... for the arguments.
        text_form: the same for a terminal.
        graph: its value, as a graph of the arguments that every numeric back end can walk.
    """

    latex_form: ClassVar[str]
    text_form: ClassVar[str]
    graph: ClassVar[Callable[..., Node]]
    is_extended_real = True

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_hook(self, prec)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self.latex_form.format(*(printer._print(arg) for arg in self.args))
        return text if exp is None else f"{{{text}}}^{{{exp}}}"

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        if argindex != len(self.args):
            raise sp.core.function.ArgumentIndexError(self, argindex)
        return self.slope()

    def slope(self) -> sp.Expr:
        """The derivative in the last argument."""
        raise NotImplementedError


class Probability(SpecialFunction):
    """A function with values in [0, 1] that is monotone in its last argument."""

    rising: ClassVar[bool] = True

    def inverse(self, probability: sp.Expr) -> sp.Expr | None:
        """The last argument at which this function takes the value, if that has a name."""
        return None

    def complement(self) -> sp.Expr:
        """One minus this value, written without a subtraction."""
        raise NotImplementedError
