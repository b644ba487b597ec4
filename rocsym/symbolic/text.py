"""Formulas for a terminal."""

from collections.abc import Sequence

import sympy as sp

from rocsym.symbolic.arithmetic import Level, Piece
from rocsym.symbolic.forms import Form
from rocsym.symbolic.names import split_name
from rocsym.symbolic.notation import Notation

_SUBSCRIPTS = str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋")
WIDEST_ALIGNED = 60  # longer values of cases are not padded to one width


def to_text(expr: sp.Basic) -> str:
    """The formula on one line, or one for each case. A part that it names is defined on a further line.

    >>> a, b, q = sp.symbols("lambda_0 lambda_1 q")
    >>> to_text(1 - q ** (b / a)), to_text(4 / (3 * sp.log(2)))
    ('1 - q^(λ₁/λ₀)', '4/(3 ln 2)')
    >>> print(to_text(sp.Piecewise((1 / (a - 1), a > 1), (sp.oo, True))))
    1/(λ₀ - 1)  if λ₀ > 1
    ∞           otherwise
    """
    expr = sp.sympify(expr, strict=True)
    notation = _Text(expr)
    if isinstance(expr, sp.Piecewise):
        rows = notation.rows(expr)
        width = max((len(value) for value, _ in rows if len(value) <= WIDEST_ALIGNED), default=0)
        lines = [f"{value:<{width}}  {_when(condition)}" for value, condition in rows]
    else:
        lines = [notation.piece(expr).text]
    return "\n".join(lines + [f"with {name} = {body}" for name, body in notation.definitions()])


def _when(condition: str | None) -> str:
    return "otherwise" if condition is None else f"if {condition}"


def _subscript(text: str) -> str:
    lowered = text.translate(_SUBSCRIPTS)
    return lowered if text.isascii() and text.removeprefix("-").isdigit() else f"_{text}"


class _Text(Notation):
    def template(self, form: Form) -> str:
        return form.text

    def name(self, name: str) -> str:
        parts = split_name(name)
        if parts is None:
            return name if name.isidentifier() else repr(name)
        stem, subscript = parts
        return stem + _subscript(subscript) if subscript else stem

    def function_name(self, name: str) -> str:
        return self.name(name)

    def script(self, mark: str, piece: Piece) -> str:
        if mark == "_" and not _subscript(piece.text).startswith("_"):
            return _subscript(piece.text)
        return mark + self.tight(piece, Level.ATOM)

    def raised(self, base: str, exponent: Piece) -> str:
        return base + self.script("^", exponent)

    def radical(self, radicand: Piece) -> str:
        return "√" + self.tight(radicand, Level.ATOM)

    def gap(self, left: str, right: str) -> str:
        return " "

    def cases(self, rows: Sequence[tuple[str, str | None]]) -> Piece:
        return Piece(
            "{" + "; ".join(f"{value} {_when(condition)}" for value, condition in rows) + "}", Level.CALL
        )
