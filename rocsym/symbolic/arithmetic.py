"""Sums, products and powers for the LaTeX and text printers: what goes where, and which brackets it needs.

Nothing here asks SymPy for a value, or builds an expression that SymPy would evaluate.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum, auto
from string import Formatter
from typing import NamedTuple

import sympy as sp
from flint import fmpz

from rocsym.symbolic import forms
from rocsym.symbolic.forms import Form
from rocsym.symbolic.ordering import TALL, factor_key, has_minus, ordered_terms, signed_factors

MOST_ZEROS = 9  # an integer that ends in more is written with a power of ten


class Level(IntEnum):
    """How tightly a piece of notation holds together."""

    CLAUSE = auto()  # the x where ...
    LOGIC = auto()
    RELATION = auto()
    SUM = auto()  # also anything with a minus sign in front
    OPERATOR = auto()  # an integral or a series
    SLASHED = auto()
    PRODUCT = auto()
    OPEN = auto()  # ln x, which would swallow a factor after it
    POWER = auto()  # also a radical or a stacked fraction
    CALL = auto()
    ATOM = auto()


class Piece(NamedTuple):
    text: str
    level: Level


class Arithmetic(ABC):
    """Numbers, sums, products and powers. A subclass gives the typography."""

    def __init__(self) -> None:
        self.in_script = False

    @abstractmethod
    def piece(self, expr: sp.Basic) -> Piece:
        """Any expression."""

    @abstractmethod
    def template(self, form: Form) -> str:
        """The half of the form that is meant for this notation."""

    @abstractmethod
    def script(self, mark: str, piece: Piece) -> str:
        """What fills the slot of a template after `_` or `^`, with the mark."""

    @abstractmethod
    def raised(self, base: str, exponent: Piece) -> str: ...

    @abstractmethod
    def radical(self, radicand: Piece) -> str: ...

    @abstractmethod
    def gap(self, left: str, right: str) -> str:
        """The space between two factors."""

    def fill(self, form: Form, *parts: sp.Basic | Piece | str) -> str:
        """The form with its parts written in; those in a subscript or superscript are kept compact."""
        text = ""
        for literal, slot, _, _ in Formatter().parse(self.template(form)):
            text += literal
            if slot is None:
                continue
            part = parts[int(slot)]
            with self.scripted(text.endswith(("_{", "^{"))):
                piece = self.piece(part) if isinstance(part, sp.Basic) else part
            if isinstance(piece, str):
                piece = Piece(piece, Level.ATOM)
            if literal.endswith(("_", "^")):
                text = text[:-1] + self.script(text[-1], piece)
            else:
                text += self.tight(piece, Level.LOGIC)
        return text

    @contextmanager
    def scripted(self, entering: bool = True) -> Iterator[None]:
        before, self.in_script = self.in_script, self.in_script or entering
        yield
        self.in_script = before

    def tight(self, piece: Piece, level: Level) -> str:
        """The text, in brackets if it holds together less tightly than the level."""
        return piece.text if piece.level >= level else self.template(forms.BRACKETS).format(piece.text)

    def sum(self, total: sp.Add) -> Piece:
        text = ""
        for term in ordered_terms(total):
            if has_minus(term):
                text += (" - " if text else "-") + self.tight(self.magnitude(term), Level.OPERATOR)
            else:
                text += (" + " if text else "") + self.tight(self.piece(term), Level.OPERATOR)
        return Piece(text, Level.SUM)

    def product(self, term: sp.Expr) -> Piece:
        """A number, a product or a reciprocal."""
        piece = self.magnitude(term)
        return Piece("-" + self.tight(piece, Level.OPERATOR), Level.SUM) if has_minus(term) else piece

    def magnitude(self, term: sp.Expr) -> Piece:
        """The term without its leading minus sign."""
        above, below = _split(signed_factors(term)[1])
        return self.fraction(above, below) if below else self.row(above)

    def fraction(self, above: Sequence[sp.Expr], below: Sequence[sp.Expr]) -> Piece:
        numerator = self.tight(self.row(above, closed=True), Level.PRODUCT)
        return Piece(f"{numerator}/{self.tight(self.row(below), Level.OPEN)}", Level.SLASHED)

    def row(self, factors: Sequence[sp.Expr], closed: bool = False) -> Piece:
        """Factors side by side. If `closed`, more will follow them."""
        ordered = sorted(_under_one_radical(factors), key=factor_key)
        pieces = [self.factor(factor) for factor in ordered] or [Piece("1", Level.ATOM)]
        for index, factor in enumerate(ordered):
            following = ordered[index + 1 : index + 2]
            exposed = not isinstance(following[0], sp.log) if following else closed
            if isinstance(factor, sp.log) and exposed:
                pieces[index] = Piece(self.fill(forms.FUNCTIONS["log", 1], factor.args[0]), Level.CALL)
        return self.beside(pieces)

    def beside(self, pieces: Sequence[Piece]) -> Piece:
        if len(pieces) == 1:
            return pieces[0]
        ends_in_operator = pieces[-1].level == Level.OPERATOR
        words = [self.tight(piece, Level.PRODUCT) for piece in pieces]
        if ends_in_operator:
            words[-1] = pieces[-1].text
        text = words[0]
        for word in words[1:]:
            text += (self.fill(forms.TIMES) if word[0].isdigit() else self.gap(text, word)) + word
        return Piece(text, Level.OPERATOR if ends_in_operator else Level.PRODUCT)

    def factor(self, factor: sp.Expr) -> Piece:
        if factor.is_Integer and factor.p >= 0:
            digits = str(fmpz(factor.p))  # Python's own str() refuses more than 4300 digits
            head = digits.rstrip("0")
            zeros = len(digits) - len(head)
            return self.scientific(head, zeros) if zeros > MOST_ZEROS else Piece(digits, Level.ATOM)
        if factor.is_Float and not has_minus(factor):
            head, _, exponent = sp.sstr(factor, full_prec=True).partition("e")
            return self.scientific(head, int(exponent)) if exponent else Piece(head, Level.ATOM)
        return self.piece(factor)

    def scientific(self, head: str, exponent: int) -> Piece:
        scale = self.raised("10", self.piece(sp.Integer(exponent)))
        if head == "1":
            return Piece(scale, Level.POWER)
        return Piece(head + self.fill(forms.TIMES) + scale, Level.PRODUCT)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> Piece:
        if exponent is sp.S.Half:
            return Piece(self.radical(self.piece(base)), Level.POWER)
        written = self.piece(base)
        level = Level.ATOM if isinstance(base, (sp.log, sp.exp, *TALL)) else Level.CALL
        with self.scripted():
            return Piece(self.raised(self.tight(written, level), self.piece(exponent)), Level.POWER)


def is_reciprocal(factor: sp.Basic) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0)


def _split(factors: Sequence[sp.Expr]) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """The factors of the numerator and of the denominator."""
    above: list[sp.Expr] = []
    below: list[sp.Expr] = []
    for factor in factors:
        if factor.is_Rational:
            above.append(sp.Integer(factor.p))
            below.append(sp.Integer(factor.q))
        elif is_reciprocal(factor):
            below.append(
                factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False)
            )
        elif _is_surd(factor) and below and below[0].is_Integer and below[0].p % factor.base.p == 0:
            below[0] //= factor.base  # SymPy keeps 1/√2 as √2/2
            below.append(factor)
        else:
            above.append(factor)
    return [part for part in above if part is not sp.S.One], [part for part in below if part is not sp.S.One]


def _is_surd(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp is sp.S.Half and factor.base.is_Integer and factor.base.p > 0)


def _under_one_radical(factors: Sequence[sp.Expr]) -> list[sp.Expr]:
    """√2 √π as √(2π), and √2 √x as √(2x)."""
    roots = [factor for factor in factors if _is_surd(factor) or factor == sp.sqrt(sp.pi)]
    others = [
        factor for factor in factors if factor.is_Pow and factor.exp is sp.S.Half and factor not in roots
    ]
    roots += others if len(others) == 1 else []
    if len(roots) < 2:
        return list(factors)
    parts = [part for root in roots for part in sp.Mul.make_args(root.base)]
    number = sp.Mul(*(part for part in parts if part.is_Rational))
    rest = [part for part in parts if not part.is_Rational]
    radicand = sp.Mul(*[number] * (number != 1), *rest, evaluate=False)
    return [factor for factor in factors if factor not in roots] + [
        sp.Pow(radicand, sp.S.Half, evaluate=False)
    ]
