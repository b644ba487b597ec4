"""From a syntax tree to a SymPy expression, through a fixed list of operations and functions."""

import ast
import inspect
import operator
from collections.abc import Callable
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.cli.syntax import LONGEST_NUMBER, TOO_LONG, exact, shown, suggestion
from rocsym.errors import ParameterError
from rocsym.special import BetaI, NormalCDF, NormalQuantile
from rocsym.symbolic.names import SPELLED, split_name


def _log(argument: sp.Expr, base: sp.Expr = sp.E) -> sp.Expr:
    return safe.log(argument) / safe.log(base)


def _unary(function: Callable[[sp.Expr], sp.Expr]) -> Callable[[sp.Expr], sp.Expr]:
    return lambda argument: function(argument)


FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    "exp": safe.exp,
    "log": _log,
    "ln": safe.log,
    "log2": lambda argument: _log(argument, sp.Integer(2)),
    "log10": lambda argument: _log(argument, sp.Integer(10)),
    "sqrt": lambda argument: safe.power(argument, sp.S.Half),
    "abs": _unary(sp.Abs),
    "min": lambda first, *others: sp.Min(first, *others),
    "max": lambda first, *others: sp.Max(first, *others),
    "gamma": safe.gamma,
    "factorial": lambda argument: safe.gamma(argument + 1),
    "beta": safe.beta,
    "betainc": lambda a, b, x: BetaI(a, b, x),
    "psi": lambda argument: safe.apply(sp.polygamma, sp.S.Zero, argument),
    "Phi": _unary(NormalCDF),
    "probit": _unary(NormalQuantile),
    **{
        name: _unary(getattr(sp, name))
        for name in ("erf", "erfc", "erfinv", "sin", "cos", "tan", "sinh", "cosh", "tanh", "coth")
    },
    **{arc + name: _unary(getattr(sp, f"a{name}")) for arc in ("a", "arc") for name in ("sin", "cos", "tan")},
}
CONSTANTS = {"e": sp.E, "E": sp.E, "pi": sp.pi, "π": sp.pi}
INFINITIES = ("oo", "inf", "infinity")
_CEILING = sp.Integer(10) ** LONGEST_NUMBER
_OPERATIONS: dict[type, Callable[..., sp.Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: safe.power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_RELATIONS = {ast.Lt: sp.Lt, ast.LtE: sp.Le, ast.Gt: sp.Gt, ast.GtE: sp.Ge, ast.Eq: sp.Eq, ast.NotEq: sp.Ne}


def function_named(name: str) -> Callable[..., sp.Expr] | None:
    """The function, whatever the letter case; but φ is not Φ."""
    name = SPELLED.get(name, name)
    return FUNCTIONS.get(name) or FUNCTIONS.get(name.lower())


class FormulaReader:
    """Reads formulas with one table of symbols, in which `lambda_0`, `lambda0` and `λ₀` are the same.

    >>> from rocsym.cli.syntax import parse
    >>> FormulaReader().formula(parse("0.1·mu_1 + μ₁ − e^x"))
    11*mu_1/10 - exp(x)
    """

    def __init__(self) -> None:
        self._symbols: dict[object, sp.Symbol] = {}

    def symbol(self, name: str) -> sp.Symbol:
        spelled = SPELLED.get(name, name)
        return self._symbols.setdefault(split_name(name) or name, sp.Symbol(spelled))

    def formula(self, node: ast.expr) -> sp.Expr:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return sp.Rational(*exact(node.value).as_integer_ratio())
        if isinstance(node, ast.Name):
            return self._named(node.id)
        if isinstance(node, ast.BinOp):
            return self._applied(node, _OPERATIONS[type(node.op)], [node.left, node.right])
        if isinstance(node, ast.UnaryOp):
            return self._applied(node, _OPERATIONS[type(node.op)], [node.operand])
        if isinstance(node, ast.Call) and shown(node.func).lower() == "piecewise":
            return sp.Piecewise(*map(self._piece, [*node.args, *node.keywords] or [node]), evaluate=False)
        if isinstance(node, ast.Call):
            return self._applied(node, _function_of(node), node.args)
        hint = "; a decimal is written with a point" if isinstance(node, ast.Tuple) else ""
        raise ParameterError(f"{shown(node)} is not a number or a formula{hint}")

    def _piece(self, node: ast.AST) -> tuple[sp.Expr, sp.Basic]:
        match node:
            case ast.Tuple([value, ast.Constant(True)]):
                return self.formula(value), sp.true
            case ast.Tuple([value, ast.Compare(first, signs, others)]):
                pairs = zip(signs, pairwise(map(self.formula, [first, *others])), strict=True)
                relations = [_RELATIONS[type(sign)](*sides, evaluate=False) for sign, sides in pairs]
                return self.formula(value), safe.connect(sp.And, relations)
        raise ParameterError(f"{shown(node)} is no case; write Piecewise((VALUE, 0 < a <= 1), (VALUE, True))")

    def _named(self, name: str) -> sp.Expr:
        if name.lower() == "nan":
            raise ParameterError("NaN is not a number; give a number or a symbol")
        if name.lower() in INFINITIES:
            return sp.oo
        return CONSTANTS[name] if name in CONSTANTS else self.symbol(name)

    def _applied(self, node: ast.expr, function: Callable[..., sp.Expr], operands: list[ast.expr]) -> sp.Expr:
        values = [self.formula(operand) for operand in operands]
        value = function(*values)
        flaw = _flaw(value)
        if flaw:
            raise ParameterError(f"{shown(node)} {flaw}")
        return value


def _flaw(value: sp.Expr) -> str | None:
    """Why the value cannot be used, if it cannot. Its parts have passed this test, which keeps it quick."""
    if value.has(sp.nan, sp.zoo, sp.AccumBounds):
        return "is undefined"
    try:
        rough = sp.S.One if value.free_symbols else value.evalf(5)  # only its size matters
    except ValueError:  # a pole of the gamma function
        return "is undefined"
    if value.has(sp.I) or rough.has(sp.I):
        return "is not a real number"
    is_long = any(max(abs(number.p), number.q) > _CEILING for number in value.atoms(sp.Rational))
    if is_long or (rough.is_Float and not rough.is_zero and not 1 / _CEILING <= abs(rough) <= _CEILING):
        return TOO_LONG
    return None


def _function_of(call: ast.Call) -> Callable[..., sp.Expr]:
    name = shown(call.func)
    function = function_named(name)
    if function is None:
        hint = suggestion(name, FUNCTIONS)
        raise ParameterError(f"unknown function {name!r}{hint}; to multiply, write {name}*(...)")
    if call.keywords:
        raise ParameterError(f"{shown(call)}: the function {name} takes no named arguments")
    try:
        inspect.signature(function).bind(*call.args)
    except TypeError:
        raise ParameterError(f"{shown(call)}: wrong number of arguments for the function {name}") from None
    return function
