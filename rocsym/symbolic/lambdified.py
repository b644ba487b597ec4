"""How `sympy.lambdify`, and so `sympy.nsolve`, prints the parts of a formula that only rocsym can evaluate.

Each becomes a call, such as `in_doubles(GammaP, a, x)`, of a function in `rocsym.result.lambdified`. The code that
SymPy generates imports the names in it. A root, an integral or a sum has no name, and is lent one until that import.
"""

from itertools import count
from typing import Any

import sympy as sp
from sympy.printing.pycode import SymPyPrinter

from rocsym.errors import ParameterError

_lent: dict[str, sp.Lambda] = {}
_serials = count()


def __getattr__(name: str) -> sp.Lambda:
    if name not in _lent:
        raise AttributeError(name)
    return _lent.pop(name)


class Lambdified:
    """SymPy's printing methods for NumPy, SciPy, mpmath and plain Python."""

    __slots__ = ()

    def _as_call(self: Any) -> tuple[str, tuple[sp.Expr, ...]]:
        """The full name of a function that builds this expression, and its arguments."""
        symbols, name = tuple(sp.ordered(self.free_symbols)), f"_formula{next(_serials)}"
        _lent[name] = sp.Lambda(symbols, self)
        return f"{__name__}.{name}", symbols

    def _call(self, printer: Any, evaluator: str | None) -> str:
        if not printer._settings["allow_unknown_functions"]:  # as `lambdify` does, and `pycode` does not
            raise ParameterError(f"SymPy cannot write source for {type(self).__name__}; use Result.to_code")
        if type(self).__name__ in printer._settings["user_functions"]:
            return printer._print_Function(self)
        name, args = self._as_call()
        function, texts = printer._module_format(name), [*map(printer._print, args)]
        if evaluator:
            function, texts = (
                printer._module_format(f"rocsym.result.lambdified.{evaluator}"),
                [function, *texts],
            )
        return f"{function}({', '.join(texts)})"

    def _numpycode(self, printer: Any) -> str:
        return self._call(printer, "in_doubles")

    def _mpmathcode(self, printer: Any) -> str:
        return self._call(printer, "in_mpmath")

    def _pythoncode(self, printer: Any) -> str:
        return self._call(printer, None if isinstance(printer, SymPyPrinter) else "in_doubles")

    def _refuse(self, printer: Any) -> str:
        raise ParameterError(
            f'lambdify evaluates {type(self).__name__} with "numpy", "scipy", "mpmath", "math" or "sympy" only'
        )

    _cmathcode = _cupycode = _jaxcode = _numexprcode = _tensorflowcode = _torchcode = _refuse
