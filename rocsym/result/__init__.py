"""A formula with its conditions, steps and digits, and the way to make one."""

from rocsym.result.arguments import read_argument, read_values
from rocsym.result.derivation import derive
from rocsym.result.recipe import Recipe
from rocsym.result.result import Result

__all__ = ["Recipe", "Result", "derive", "read_argument", "read_values"]
