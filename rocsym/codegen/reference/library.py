"""Copies out the helpers in `carried` that some code uses."""

import ast
import re
from functools import cache
from importlib.resources import files

_MODULES = ("arithmetic", "special", "roots", "integrals", "sums")
_IMPORTS = {
    "suppress": "from contextlib import suppress",
    "Fraction": "from fractions import Fraction",
    "cache": "from functools import cache",
    "count": "from itertools import count",
    "RLock": "from threading import RLock",
    "mpmath": "\nimport mpmath",
}


@cache
def helpers() -> dict[str, str]:
    carried = files(__package__).joinpath("carried")
    texts = (definitions(carried.joinpath(f"{module}.py").read_text("utf-8")) for module in _MODULES)
    return {name: text for each in texts for name, text in each.items()}


def definitions(source: str) -> dict[str, str]:
    """The text of each in a module, by its name. Annotations are left out, since they name what is not copied."""
    found = {}
    lines: list[str | None] = [*source.splitlines()]
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            for argument in filter(None, [*node.args.args, node.args.vararg, node.args.kwarg]):
                argument.annotation = None
            first, last = node.lineno - 1, node.returns.end_lineno  # type: ignore[union-attr]
            lines[first:last] = [None] * len(lines[first:last])
            lines[first] = f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
    for node in tree.body:
        text = "\n".join(each for each in lines[node.lineno - 1 : node.end_lineno] if each is not None)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = text
        elif re.match(r"mp\b", text):
            found["mp"] = text
    return found


@cache
def _names(code: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))


def needs(code: str) -> tuple[list[str], list[str], set[str]]:
    """The imports and the helpers that the code needs, and the names that those helpers use."""
    own = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    used: set[str] = set()
    while True:
        texts = [text for name, text in helpers().items() if name in used or name in own]
        if (more := set().union(*map(_names, texts))) == used:
            return [line for name, line in _IMPORTS.items() if name in used], texts, used
        used = more
