"""Formulas as double-precision code that keeps its digits in the tails, and raises its precision where they cancel."""

from rocsym.codegen.function import Function, to_function
from rocsym.codegen.source import to_code

__all__ = ["Function", "to_code", "to_function"]
