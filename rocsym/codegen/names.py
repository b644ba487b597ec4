"""Identifiers for symbols, whose names are any text."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable

from rocsym.symbolic.names import SPELLED

PYTHON_WORDS = frozenset({*keyword.kwlist, "np", "special", "stats", "float", "binormal", "by_mpmath"})
R_WORDS = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"}
    | {"Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)


def _spelled(name: str, plain: bool) -> str:
    text = unicodedata.normalize("NFKC", name)
    if plain:
        text = re.sub(r"[^A-Za-z0-9_]", lambda match: SPELLED.get(match[0], "_"), text)
    text = "".join(letter if f"x{letter}".isidentifier() else "_" for letter in text)
    return text if text[:1].isalpha() and text.isidentifier() else f"x{text}"


def identifiers(names: Iterable[str], reserved: Collection[str], plain: bool = False) -> dict[str, str]:
    """A different identifier for each name. A name that is fit to be one keeps itself.

    Args:
        names: any text.
        reserved: words that get an underscore after them.
        plain: whether to keep to ASCII.

    >>> identifiers(["lambda", "λ₀", "a b", "a_b", "2x"], PYTHON_WORDS)
    {'lambda': 'lambda_', 'λ₀': 'λ0', 'a b': 'a_b_', 'a_b': 'a_b', '2x': 'x2x'}
    """
    found = {name: _spelled(name, plain) for name in names}
    taken = {name for name, word in found.items() if name == word and word not in reserved}
    for name in sorted(found.keys() - taken):
        while found[name] in taken or found[name] in reserved:
            found[name] += "_"
        taken.add(found[name])
    return found


def in_ascii(text: str) -> str:
    """Text for a comment or a message, on one line."""
    signs = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!="})
    return "".join(each if each.isprintable() and each <= "\ud7ff" else "?" for each in text.translate(signs))
