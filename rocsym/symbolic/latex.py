"""Formulas for a paper. They need the packages amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Sequence

import sympy as sp

from rocsym.symbolic.arithmetic import Level, Piece
from rocsym.symbolic.forms import Form
from rocsym.symbolic.names import GREEK, SPELLED, split_name
from rocsym.symbolic.notation import Notation
from rocsym.symbolic.ordering import TALL

LARGEST_EXPONENT = 12  # in nodes; a larger one is written exp(...)
NEXT_CASE = r" \\[2ex] "

# Brackets around nothing tall need not grow, and are set closer if they do not.
_LOW_BRACKETS = re.compile(
    r"\\left\(((?:(?!\\(?:left|right|frac|binom|sqrt|int|sum|prod|begin)).)*)\\right\)"
)
_TALL_SIGNS = re.compile(r"\\(frac|int|sum|prod|begin|text\{the )")
_MATHS = (
    {letter: f"\\{name}" for letter, name in SPELLED.items()}
    | {chr(ord("₀") + digit): f"{{}}_{digit}" for digit in range(10)}
    | {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∞": r"\infty", "‖": r"\|", "−": "-", "×": r"\times"}
    | {"·": r"\cdot", "√": r"\surd", "∈": r"\in", "′": "{}'", "²": "{}^2", "¹": "{}^1", "⁻": "{}^-"}
    | {"≈": r"\approx", "∫": r"\int", "±": r"\pm", "→": r"\to", "✓": r"\checkmark", "³": "{}^3", "₋": "{}_-"}
    | {sign: sign for sign in "<>|"}
)
_ESCAPES = (
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]`*"}  # these would act on a command or a letter before them
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"“": "``", "”": "''", "‘": "{`}", '"': "{''}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
    | {"–": "--", "—": "---", "’": "'", "…": r"\dots{}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}"}
    | {sign: rf"\ensuremath{{{command}}}" for sign, command in (_MATHS | {"φ": r"\varphi"}).items()}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True))


def to_latex(expr: sp.Basic) -> str:
    r"""The formula in a statistician's notation, without dollar signs.

    >>> a, b, q = sp.symbols("lambda_0 lambda_1 q")
    >>> print(to_latex(1 - q ** (b / a)), to_latex(4 / (3 * sp.log(2))), sep="\n")
    1 - q^{\lambda_{1}/\lambda_{0}}
    \frac{4}{3 \ln 2}
    """
    expr = sp.sympify(expr, strict=True)
    notation = Latex(expr)
    definitions = (f"{name} = {body}" for name, body in notation.definitions())
    return with_low_brackets(r", \quad \text{with } ".join([notation.piece(expr).text, *definitions]))


def with_low_brackets(latex: str) -> str:
    count = 1
    while count:
        latex, count = _LOW_BRACKETS.subn(r"(\1)", latex)
    return latex


def escape_latex(text: str) -> str:
    r"""Any text as ASCII that pdflatex sets as that text. A character that it lacks shows its code point.

    >>> print(escape_latex("5% of λ_0 & more"))
    5\% of \ensuremath{\lambda}\_0 \& more
    """
    return "".join(map(_escape, unicodedata.normalize("NFC", text)))


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if letter in SPELLED and not marks:
        return _ESCAPES[letter]
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _word(word: str, font: str) -> str | None:
    """A stem or a subscript in mathematics, if it can be set there."""
    if word in SPELLED:
        return _MATHS[word]
    if not (word.isascii() and word.isalnum()):
        return None
    font = "text" if font == "mathit" and word.isupper() else font  # as AUC is
    return word if len(word) == 1 or word.isdigit() else f"\\{font}{{{word}}}"


class Latex(Notation):
    def template(self, form: Form) -> str:
        return form.latex

    def name(self, name: str) -> str:
        stem, subscript = split_name(name) or ("", "")
        letter, index = _word(stem, "mathit"), _word(subscript, "mathrm")
        if letter and (index or not subscript):
            return f"{letter}_{{{index}}}" if index else letter
        if name.isascii() and name.isidentifier():
            return rf"\mathit{{{escape_latex(name)}}}"
        return rf"\text{{`{{}}{escape_latex(name)}{{}}'}}"

    def function_name(self, name: str) -> str:
        stem, _, index = name.partition("_")
        if not (stem.isascii() and stem.isalnum() and len(stem) > 1) or stem in GREEK or "_" in index:
            return self.name(name)
        return rf"\operatorname{{{stem}}}" + (f"_{{{self.name(index)}}}" if index else "")

    def script(self, mark: str, piece: Piece) -> str:
        return f"{mark}{{{piece.text}}}"

    def raised(self, base: str, exponent: Piece) -> str:
        return base + self.script("^", exponent)

    def radical(self, radicand: Piece) -> str:
        return rf"\sqrt{{{radicand.text}}}"

    def gap(self, left: str, right: str) -> str:
        # TeX ignores a plain space, which would run words together.
        words = re.search(r"\\(mathit|text)\{[^{}]*\}(_\{\w*\})?$", left) or right.startswith(
            (r"\mathit", r"\text")
        )
        return r"\, " if words else " "

    def fraction(self, above: Sequence[sp.Expr], below: Sequence[sp.Expr]) -> Piece:
        if self.in_script:
            return super().fraction(above, below)
        tall = [factor for factor in above if _TALL_SIGNS.search(self.piece(factor).text)]
        numerator = self.row([factor for factor in above if factor not in tall])
        stacked = Piece(rf"\frac{{{numerator.text}}}{{{self.row(below).text}}}", Level.POWER)
        return self.beside([stacked, self.row(tall)]) if tall else stacked

    def exponential(self, exponent: sp.Expr) -> Piece:
        is_small = sum(1 for _ in sp.preorder_traversal(exponent)) <= LARGEST_EXPONENT
        if is_small and not self.is_taken("e") and not exponent.has(sp.exp, *TALL):
            return self.power(sp.E, exponent)
        return super().exponential(exponent)

    def cases(self, rows: Sequence[tuple[str, str | None]]) -> Piece:
        style = "" if self.in_script else r"\displaystyle "
        lines = (
            f"{style}{value} & "
            + (r"\text{otherwise}" if condition is None else rf"\text{{if }} {condition}")
            for value, condition in rows
        )
        return Piece(r"\begin{cases} " + NEXT_CASE.join(lines) + r" \end{cases}", Level.OPERATOR)
