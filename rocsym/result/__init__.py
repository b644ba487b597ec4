"""A formula with its conditions, steps and digits, and the way to make one."""

from rocsym.result.derivation import derive
from rocsym.result.recipe import Recipe
from rocsym.result.result import Result, read_argument

__all__ = ["Recipe", "Result", "derive", "read_argument"]
