"""The walk over an expression that the LaTeX and text printers share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import sympy as sp
from sympy.core.relational import Relational

from rocsym.symbolic import forms
from rocsym.symbolic.arithmetic import Arithmetic, Level, Piece, is_reciprocal
from rocsym.symbolic.discrete import Data, Lookup, Summand
from rocsym.symbolic.forms import Form
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root, Sampled
from rocsym.symbolic.named_parts import distinct_parts, is_indicator, isolated, parts_to_name

SPARE_LETTERS = "tuvwsz"
INVERSE_MARK = "^{-1}"  # ends the name of an undefined function that stands for an inverse


class Notation(Arithmetic):
    """A printer for one expression. Distinct symbols in it always get distinct labels.

    If it is `spacious`, every root and every list of cases inside a formula is named, and defined after it.
    """

    def __init__(self, expr: sp.Basic, spacious: bool = False) -> None:
        super().__init__()
        self.labels: dict[sp.Basic, str] = {}
        self.written: dict[tuple[object, ...], Piece] = {}
        # These two constants have another spelling; a symbol that looks like any other constant gives way.
        constants = distinct_parts(expr, sp.NumberSymbol, type(sp.I)) - {sp.E, sp.EulerGamma}
        self.reserved = {self.piece(constant).text for constant in constants}
        free = (symbol for symbol in expr.free_symbols if symbol.is_Symbol)
        for symbol in sorted(free, key=lambda symbol: (symbol.is_Dummy, symbol.sort_key())):
            self.labels[symbol] = self.unused([symbol.name])
        self.named = parts_to_name(expr, spacious)
        for number, part in enumerate(self.named, 1):
            stem = part.args[1].name if isinstance(part, Root) else "g" if part.is_Piecewise else "r"
            self.labels[part] = self.unused([f"{stem}_{number}"])

    def definitions(self) -> list[tuple[str, str]]:
        """The name of each named part, and what it stands for."""
        found = []
        for part, variables in self.named.items():
            with ExitStack() as stack:
                for variable in variables:
                    stack.enter_context(self.binding(variable))
                body = self.piecewise(part) if part.is_Piecewise else self.operator(part)
                found.append((self.piece(part).text, body.text))
        return found

    @abstractmethod
    def name(self, name: str) -> str:
        """A symbol's name, which is the user's text."""

    @abstractmethod
    def function_name(self, name: str) -> str: ...

    @abstractmethod
    def cases(self, rows: Sequence[tuple[str, str | None]]) -> Piece:
        """Values, each with its condition; None means otherwise."""

    def exponential(self, exponent: sp.Expr) -> Piece:
        return Piece(self.fill(forms.FUNCTIONS["exp", 1], exponent), Level.CALL)

    def piece(self, expr: sp.Basic) -> Piece:
        # A layout may look at a part before placing it, which would double the work at every level.
        key = (expr, self.in_script, *self.labels.items())
        if key not in self.written:
            self.written[key] = self.new_piece(expr)
        return self.written[key]

    def new_piece(self, expr: sp.Basic) -> Piece:
        if variables := self.named.get(expr) if expr in self.labels else ():
            return Piece(self.labels[expr] + self.fill(forms.BRACKETS, self.listed(variables)), Level.CALL)
        if expr.is_Symbol or expr in self.labels:
            return Piece(self.labels.get(expr) or self.name(expr.name), Level.ATOM)
        if type(expr).__name__ in forms.CONSTANTS and not expr.is_Function:
            return self.constant(expr)
        if expr.is_Number or expr.is_Mul or is_reciprocal(expr):
            return self.product(expr)
        if expr.is_Add:
            is_mean = all(term.as_coeff_Mul()[1].is_Symbol for term in expr.args)
            whole = _over_one_denominator(expr) if is_mean else expr
            return self.sum(whole) if whole.is_Add else self.product(whole)
        if expr.is_Pow:
            return self.power(*expr.args)
        if isinstance(expr, Held | Sampled | Summand | sp.UnevaluatedExpr):
            return self.piece(expr.args[0])
        if isinstance(expr, Data):
            return Piece(self.fill(Form(rf"[\text{{{{{expr.description}}}}}]", str(expr))), Level.CALL)
        if isinstance(expr, Lookup):
            return Piece(self.piece(expr.args[0]).text + self.fill(forms.BRACKETS, expr.args[1]), Level.CALL)
        if isinstance(expr, sp.Piecewise):
            return self.piecewise(expr)
        if isinstance(expr, Root | sp.CRootOf | sp.Integral | sp.Sum | sp.Product | sp.Derivative | sp.Subs):
            return self.operator(expr)
        if isinstance(expr, sp.Set):
            return self.set(expr)
        if isinstance(expr, Relational | sp.And | sp.Or | sp.Not | sp.Contains):
            return self.statement(expr)
        if isinstance(expr, sp.Tuple):
            return Piece(self.fill(forms.BRACKETS, self.listed(expr.args)), Level.CALL)
        return self.function(expr)

    def listed(self, items: Iterable[sp.Basic]) -> str:
        return ", ".join(self.tight(self.piece(item), Level.LOGIC) for item in items)

    def joined(self, sign: str, items: Iterable[sp.Basic], level: Level) -> Piece:
        words = (self.tight(self.piece(item), Level(level + 1)) for item in items)
        return Piece(self.fill(forms.SIGNS[sign]).join(words), level)

    def is_taken(self, label: str) -> bool:
        return label in self.reserved or label in self.labels.values()

    def unused(self, names: Sequence[str]) -> str:
        """The first of the names that is free, or else the first with primes."""
        labels = [self.name(name) for name in names]
        label = next((label for label in labels if not self.is_taken(label)), labels[0])
        while self.is_taken(label):
            label = self.fill(forms.PRIME, label)
        return label

    @contextmanager
    def binding(self, variable: sp.Symbol) -> Iterator[str]:
        outside = dict(self.labels)
        self.labels[variable] = self.unused([variable.name, *SPARE_LETTERS])
        yield self.labels[variable]
        self.labels = outside

    def constant(self, expr: sp.Basic) -> Piece:
        text = self.fill(forms.CONSTANTS[type(expr).__name__])
        if expr is sp.E and self.is_taken(text):
            return self.exponential(sp.S.One)
        return Piece(
            self.fill(forms.EULER) if expr is sp.EulerGamma and self.is_taken(text) else text, Level.ATOM
        )

    def function(self, expr: sp.Basic) -> Piece:
        name, args = type(expr).__name__, expr.args
        if isinstance(expr, sp.exp):
            return self.exponential(args[0])
        if isinstance(expr, sp.log) and (
            isinstance(args[0], sp.gamma | sp.beta | sp.core.function.AppliedUndef)
            or self.piece(args[0]).level == Level.ATOM
        ):
            return Piece(self.fill(forms.BARE_LOG, args[0]), Level.OPEN)
        if isinstance(expr, sp.factorial):
            return Piece(self.tight(self.piece(args[0]), Level.ATOM) + "!", Level.POWER)
        if isinstance(expr, sp.hyper):
            upper, lower = (self.listed(side.args) for side in args[:2])
            counts = (str(len(side)) for side in args[:2])
            return Piece(self.fill(forms.HYPERGEOMETRIC, *counts, upper, lower, args[2]), Level.CALL)
        if isinstance(expr, sp.meijerg):
            orders = f"{len(expr.bm)},{len(expr.an)}", f"{len(expr.ap)},{len(expr.bq)}"
            rows = (self.listed(row) or "-" for row in (expr.ap, expr.bq))
            return Piece(self.fill(forms.MEIJER, *orders, *rows, args[2]), Level.CALL)
        if isinstance(expr, sp.polygamma) and args[0] in (0, 1):
            name, args = ("digamma" if args[0] == 0 else "trigamma"), args[1:]
        elif isinstance(expr, sp.Order):
            name, args = "O", args[:1]
        elif isinstance(expr, sp.Max | sp.Min):
            name = name.lower()
        if hasattr(expr, "latex_form"):
            form, args = Form(expr.latex_form, expr.text_form), tuple(map(_over_one_denominator, args))
        elif (name, len(args)) in forms.FUNCTIONS and not isinstance(expr, sp.core.function.AppliedUndef):
            form = forms.FUNCTIONS[name, len(args)]
        else:
            head = self.function_name(name.removesuffix(INVERSE_MARK))
            head = self.fill(forms.INVERSE, head) if name.endswith(INVERSE_MARK) else head
            return Piece(head + self.fill(forms.BRACKETS, self.listed(args)), Level.CALL)
        return Piece(self.fill(form, *args), Level.POWER if name in ("harmonic", "loggamma") else Level.CALL)

    def piecewise(self, expr: sp.Piecewise) -> Piece:
        if is_indicator(expr):
            return Piece(self.fill(forms.INDICATOR, expr.args[0].args[1]), Level.CALL)
        return self.cases(self.rows(expr))

    def rows(self, expr: sp.Piecewise) -> list[tuple[str, str | None]]:
        return [
            (self.listed([value]), None if condition is sp.true else self.piece(condition).text)
            for value, condition in (pair.args for pair in expr.args)
        ]

    def operator(self, expr: sp.Expr) -> Piece:
        """A construct that acts on a function of a variable."""
        if isinstance(expr, sp.CRootOf) and not expr.is_real:
            return Piece(self.fill(forms.COMPLEX_ROOT, str(expr.index + 1), expr.expr), Level.CLAUSE)
        if isinstance(expr, Root | sp.CRootOf):
            function, variable, low, high = expr.args if isinstance(expr, Root) else isolated(expr)
            between = self.fill(forms.INTERVAL, "(", low, high, ")")
            with self.binding(variable) as label:
                return Piece(self.fill(forms.ROOT, label, between, function), Level.CLAUSE)
        if isinstance(expr, sp.Derivative):
            text = self.tight(self.piece(expr.expr), Level.CALL)
            for variable in expr.variables:
                text = self.fill(forms.DERIVATIVE, text, variable)
            return Piece(text, Level.SUM)
        if isinstance(expr, sp.Subs):
            return self.nested(expr, list(zip(expr.variables, expr.point, strict=True)))
        return self.nested(expr, [limit.args for limit in expr.limits])

    def nested(self, expr: sp.Expr, limits: Sequence[Sequence[sp.Expr]]) -> Piece:
        """An integral, series or substitution over the given limits, of which the last is outermost."""
        if not limits:
            return self.piece(expr.args[0])
        variable, *ends = limits[-1]
        if isinstance(expr, sp.Integral) and len(ends) < 2:
            body = self.tight(self.nested(expr, limits[:-1]), Level.OPERATOR)
            return Piece(self.fill(forms.ANTIDERIVATIVE, body, variable), Level.OPERATOR)
        with self.scripted():
            bounds = [self.piece(end) for end in ends]
        with self.binding(variable) as label:
            body = self.tight(self.nested(expr, limits[:-1]), Level.OPERATOR)
        if isinstance(expr, sp.Subs):
            return Piece(self.fill(forms.AT, body, label, *bounds), Level.CLAUSE)
        form = forms.SERIES.get(type(expr).__name__, forms.INTEGRAL)
        return Piece(self.fill(form, body, label, *bounds), Level.OPERATOR)

    def set(self, expr: sp.Set) -> Piece:
        if isinstance(expr, sp.Interval):
            left, right = "(" if expr.left_open else "[", ")" if expr.right_open else "]"
            return Piece(self.fill(forms.INTERVAL, left, expr.start, expr.end, right), Level.CALL)
        if isinstance(expr, sp.FiniteSet):
            return Piece(self.fill(forms.SET, self.listed(expr.args)), Level.CALL)
        if type(expr).__name__ in forms.SIGNS:
            return self.joined(type(expr).__name__, expr.args, Level.SUM)
        return self.function(expr)

    def statement(self, expr: sp.Basic) -> Piece:
        if isinstance(expr, Relational):
            return self.joined(expr.rel_op, expr.args, Level.RELATION)
        if isinstance(expr, sp.Contains):
            return self.joined("Contains", expr.args, Level.RELATION)
        if isinstance(expr, sp.Not):
            return Piece(self.fill(forms.NOT, self.tight(self.piece(expr.args[0]), Level.ATOM)), Level.LOGIC)
        # And.args sorts its parts by a key that can take numerical values.
        parts = sorted(expr._argset, key=lambda part: self.piece(part).text)
        return (self.chain(parts) if isinstance(expr, sp.And) else None) or self.joined(
            type(expr).__name__, parts, Level.LOGIC
        )

    def chain(self, parts: Sequence[sp.Basic]) -> Piece | None:
        """`0 < x` and `x ≤ 1` as `0 < x ≤ 1`."""
        if len(parts) != 2 or not all(hasattr(part, "lts") for part in parts):
            return None
        for first, second in (parts, parts[::-1]):
            if first.gts == second.lts and not first.gts.is_Number:
                low, middle, high = (
                    self.tight(self.piece(side), Level.SUM) for side in (first.lts, first.gts, second.gts)
                )
                left, right = (
                    self.fill(forms.SIGNS[part.rel_op.replace(">", "<")]) for part in (first, second)
                )
                return Piece(low + left + middle + right + high, Level.RELATION)
        return None


def _over_one_denominator(expr: sp.Basic) -> sp.Basic:
    """m/2 - 1/2 as (m - 1)/2."""
    terms = [term.as_coeff_Mul(rational=True) for term in expr.args] if expr.is_Add else []
    denominators = {number.q for number, _ in terms}
    has_fractions = any(is_reciprocal(factor) for _, rest in terms for factor in sp.Mul.make_args(rest))
    if len(denominators) != 1 or denominators == {1} or has_fractions:
        return expr
    numerator = sp.Add(*(number.p * rest for number, rest in terms), evaluate=False)
    return sp.Mul(sp.Rational(1, denominators.pop()), numerator, evaluate=False)
