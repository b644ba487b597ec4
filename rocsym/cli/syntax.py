"""From what people type to a checked syntax tree. Python's parser builds the tree; nothing runs it."""

import ast
import difflib
import keyword
import re
from collections.abc import Callable, Iterable
from decimal import Context, Decimal, Overflow
from fractions import Fraction

from rocsym.errors import ParameterError

LONGEST_TEXT = 1000
DEEPEST_BRACKETS = 20
DEEPEST_TREE = 100
LONGEST_NUMBER = 1000  # in digits, written out in full
TOO_LONG = f"needs a number of more than {LONGEST_NUMBER} digits, which is the limit"

_ROUGH = Context(prec=30, Emax=LONGEST_NUMBER, traps=[Overflow])
_ROUGH_OPERATIONS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Mult: _ROUGH.multiply,
    ast.Div: _ROUGH.divide,
    ast.Pow: _ROUGH.power,
}
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "^": "**", "∞": " oo ", "[": "(", "]": ")"}
    | {"≤": "<=", "≥": ">=", "≠": "!="}
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_PLAIN = str.maketrans(_RAISED + _LOWERED, "0123456789-0123456789")
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WORD = r"[^\W\d]\w*"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<word>{_WORD})|\*\*|[<>=!]=|\S")
_OPERATORS = {"+", "-", "*", "/", "**", "(", ")", ",", "=", "{", "}", ":", "<", "<=", ">", ">=", "==", "!="}
_NODES = (
    *(ast.Constant, ast.Name, ast.Load, ast.Call, ast.keyword, ast.Tuple, ast.Dict),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UnaryOp, ast.UAdd, ast.USub),
    *(ast.Compare, ast.cmpop),
)


def parse(text: str) -> ast.expr:
    """The tree of a formula or a law. Its constants are `True`, `False`, or the text of a number.

    >>> ast.unparse(parse("1 − λ₀·x^0.1"))
    "'1' - λ0 * x ** '0.1'"
    """
    return _tree(text, "{}")


def parse_settings(text: str) -> list[tuple[str, ast.expr]]:
    """The names and the trees of `a=1, b=2`."""
    call = _tree(text, "settings({})")
    if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
        raise unreadable(text, "write NAME=VALUE, as in n=1000")
    return [(str(setting.arg), setting.value) for setting in call.keywords]


def exact(literal: str) -> Fraction:
    """The number that a decimal stands for: 0.1 is 1/10."""
    return Fraction(Decimal(literal))


def shown(node: ast.AST) -> str:
    """A part of a tree, for a message."""
    return _shortened(ast.unparse(node).replace("'", "").replace(" ** ", "^"))


def unreadable(text: str, reason: str) -> ParameterError:
    return ParameterError(f"cannot read {_shortened(text)!r}: {reason}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, or nothing."""
    by_key = {name.lower(): name for name in known}
    begun = [key for key in by_key if len(word) > 2 and key.startswith(word.lower())]
    near = begun or difflib.get_close_matches(word.lower(), by_key, n=1)
    return f" (did you mean {by_key[near[0]]}?)" if near else ""


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."


def _tree(text: str, frame: str) -> ast.expr:
    if len(text) > LONGEST_TEXT:
        raise unreadable(text, f"it has {len(text)} characters, and the limit is {LONGEST_TEXT}")
    source = frame.format(" ".join(_tokens(text)))
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError:
        hint = "an operator, a comma or a value is missing or out of place"
        raise unreadable(
            text, f"{hint} (NAME=VALUE goes last, inside a call)" if "=" in text else hint
        ) from None
    level: list[ast.AST] = [tree]
    for _ in range(DEEPEST_TREE):
        if not all(map(_is_allowed, level)):
            raise unreadable(text, "an operator is out of place")
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise unreadable(text, f"it chains more than {DEEPEST_TREE} operations")
    _rough_value(tree)
    return tree


def _is_allowed(node: ast.AST) -> bool:
    unpacks = getattr(node, "arg", "") is None or None in getattr(node, "keys", ())
    return isinstance(node, _NODES) and not unpacks


def _rough_value(node: ast.AST) -> Decimal:
    """A number's rough value, or NaN. It refuses the plainest giants before SymPy has to be loaded."""
    parts = [_rough_value(child) for child in ast.iter_child_nodes(node)]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return Decimal(node.value)
    if isinstance(node, ast.UnaryOp):
        return parts[1].copy_negate() if isinstance(node.op, ast.USub) else parts[1]
    is_gamma = isinstance(node, ast.Call) and shown(node.func).lower() in ("gamma", "factorial", "γ")
    try:
        if isinstance(node, ast.BinOp) and type(node.op) in _ROUGH_OPERATIONS:
            return _ROUGH_OPERATIONS[type(node.op)](parts[0], parts[2])
        if is_gamma and len(parts) == 2 and not parts[1].is_signed():
            _ROUGH.power(_ROUGH.divide(parts[1], 4), parts[1])  # less than Γ, where that is large
    except Overflow:
        raise ParameterError(f"{shown(node)} {TOO_LONG}") from None
    return Decimal("NaN")


def _plain(text: str) -> str:
    """The text with mathematical signs spelled as Python spells them."""
    text = re.sub(f"[{_RAISED}]+", lambda raised: f"^({raised[0].translate(_PLAIN)})", text)
    text = re.sub(rf"(?<=[^\W\d])[{_LOWERED}]+", lambda lowered: lowered[0].translate(_PLAIN), text)
    text = re.sub(rf"√\s*({_NUMBER}|{_WORD})", r"√(\1)", text)
    return text.replace("√", " sqrt").translate(_SIGNS)


def _tokens(text: str) -> list[str]:
    """The words of the text. A number comes quoted, so that Python does not round it to a float."""
    tokens: list[str] = []
    depth, previous, previous_kind = 0, "", None
    for match in _TOKEN.finditer(_plain(text)):
        token, kind = match[0], match.lastgroup
        ends_value = previous_kind is not None or previous in (")", "}")
        if ends_value and (kind is not None or (token == "(" and previous_kind != "word")):
            raise unreadable(text, f"write * between {previous!r} and {token!r} to multiply")
        depth += {"(": 1, "{": 1, ")": -1, "}": -1}.get(token, 0)
        if depth > DEEPEST_BRACKETS:
            raise unreadable(text, f"brackets are nested more than {DEEPEST_BRACKETS} deep")
        if depth < 0:
            raise unreadable(text, "a bracket is closed that was not opened")
        tokens.append(_checked(token, kind, text))
        previous, previous_kind = token, kind
    if depth or not tokens:
        raise unreadable(text, "a bracket is not closed" if depth else "it is empty")
    return tokens


def _checked(token: str, kind: str | None, text: str) -> str:
    if kind == "number":
        digits, _, exponent = token.lower().partition("e")
        if len(digits) + abs(int(exponent or 0)) > LONGEST_NUMBER:
            raise unreadable(text, f"{_shortened(token)} has more than {LONGEST_NUMBER} digits")
        return repr(token)
    if token == "lambda":
        return "λ"
    if token.lower() in ("true", "false"):
        return token.capitalize()
    if keyword.iskeyword(token):
        raise unreadable(text, f"{token!r} cannot be the name of a symbol")
    if not (token in _OPERATORS or token.isidentifier()):
        raise unreadable(text, f"{token!r} has no meaning in a formula")
    return token
