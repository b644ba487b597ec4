"""Formulas as double-precision code that keeps its digits in the tails."""

from rocsym.codegen.source import to_code, to_function

__all__ = ["to_code", "to_function"]
