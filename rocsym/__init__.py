"""Exact formulas and digits for the mathematics of diagnostic tests."""

import ast
from importlib import import_module
from types import FunctionType

_MODULE_OF = {
    alias.name: statement.module
    for statement in ast.parse(__spec__.loader.get_data(f"{__file__}i")).body  # the stub beside this file
    for alias in statement.names
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    """Load a public name on first use, so that the command can refuse bad input without waiting for SymPy."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'rocsym' has no attribute {name!r}")
    found = getattr(import_module(_MODULE_OF[name]), name)
    if isinstance(found, FunctionType):  # it shows its progress, and stops cleanly
        found = import_module("rocsym.numeric.progress").task(found)
        found.__module__ = __name__  # where pickle looks for it
    return globals().setdefault(name, found)


def __dir__() -> list[str]:
    return __all__
