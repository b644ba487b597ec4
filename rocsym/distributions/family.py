"""Named families: one declaration of the parameters drives the checks, the docs and the tests."""

import inspect
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import ask
from rocsym.algebra.facts import Facts
from rocsym.algebra.powers import merge_powers
from rocsym.algebra.substitution import Values, may_meet, pieces_of
from rocsym.distributions.base import Array, Continuous, Drawing, Law
from rocsym.distributions.pieces import Piece
from rocsym.errors import ConditionError, ParameterError
from rocsym.numeric.progress import task
from rocsym.result import Result, read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic import conditions as signs
from rocsym.symbolic.conditions import Condition, Conditions, Signs, merged
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.text import to_text

_ANY = signs.REAL


@dataclass(frozen=True)
class Domain:
    """The values that a parameter may take: its signs, and those of 1 minus it."""

    description: str
    signs: Signs
    signs_below_one: Signs = _ANY
    integer: bool = False

    def __str__(self) -> str:
        return self.description

    def read(self, value: object, name: str, given: Conditions = ()) -> Result:
        """The value, exact, with the conditions that keep it in this domain."""
        expr, inherited = read_argument(value, name)
        required, conditions = self.conditions(expr), merged(given, inherited)
        if not all(may_meet(each, Facts().given(conditions)) for each in required):
            raise ParameterError(f"{name} must be {self}, not {to_text(expr)}")
        return Result(expr, merged(conditions, required))

    def conditions(self, value: sp.Expr) -> list[Condition]:
        bounds = [Condition(value, self.signs, self.integer), Condition(1 - value, self.signs_below_one)]
        return [bound for bound in bounds if bound.signs != signs.REAL or not value.free_symbols]


REAL = Domain("real", signs.REAL)
POSITIVE = Domain("positive", signs.POSITIVE)
NONNEGATIVE = Domain("zero or positive", signs.NONNEGATIVE)


@dataclass(frozen=True)
class Parameter:
    """A parameter of a family.

    Attributes:
        reciprocal: the name under which 1 over it may be given instead.
        keyword_only: for a parameter that tools disagree about, so that its place would not say what it means.
    """

    name: str
    domain: Domain
    default: int | None = None
    reciprocal: str | None = None
    keyword_only: bool = False


class Parametric(Law):
    """A law that is given by the values of its declared `parameters`."""

    parameters: ClassVar[tuple[Parameter, ...]] = ()
    generator: ClassVar[Any] = None
    """Makes draws from a NumPy generator, a size, and the numbers that `core` gives, which may be arrays."""
    core: ClassVar[Any] = staticmethod(lambda **values: values.values())
    values: dict[str, sp.Expr]

    def __init_subclass__(cls) -> None:
        if "formulas" in vars(cls):  # another law, for which an inherited generator would be wrong
            cls.generator = vars(cls).get("generator")
        kinds = inspect.Parameter
        own = [
            kinds(
                each.name,
                kinds.KEYWORD_ONLY if each.keyword_only else kinds.POSITIONAL_OR_KEYWORD,
                default=None if each.reciprocal else kinds.empty if each.default is None else each.default,
            )
            for each in cls.parameters
        ]
        names = filter(None, (each.reciprocal for each in cls.parameters))
        others = [kinds(name, kinds.KEYWORD_ONLY, default=None) for name in names]
        cls.__signature__ = inspect.Signature([*own, *others])  # type: ignore[attr-defined]

    @task
    def __init__(self, *args: object, **kwargs: object) -> None:
        given, values, conditions = self._bind(args, kwargs), {}, merged()
        for parameter in self.parameters:
            name = (given[parameter.name] is None and parameter.reciprocal) or parameter.name
            value = parameter.domain.read(given[name], f"{type(self).__name__}'s {name}", conditions)
            values[parameter.name] = value.expr if name == parameter.name else 1 / value.expr
            conditions = value.conditions
        for condition in self.constraints(**values):
            if not may_meet(condition, Facts().given(conditions)):
                shown = ", ".join(f"{name} = {to_text(value)}" for name, value in values.items())
                raise ParameterError(f"{type(self).__name__} needs {condition.reason}, but {shown}")
            conditions = merged(conditions, [condition])
        vars(self).update(values, values=values, conditions=conditions, _key=tuple(values.values()))

    def _bind(self, args: tuple[object, ...], kwargs: dict[str, object]) -> dict[str, Any]:
        family, signature = type(self).__name__, inspect.signature(type(self))
        either = next((each for each in self.parameters if each.reciprocal), None)
        if either is not None and either.keyword_only and len(args) == len(self.parameters):
            raise ParameterError(
                f"say whether {family}'s last parameter is a {either.name} or a {either.reciprocal}: "
                f"write {either.name}=... or {either.reciprocal}=..."
            )
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            unknown = [name for name in kwargs if name not in signature.parameters]
            cause = f"has no parameter {unknown[0]}" if unknown else f"cannot take these arguments ({error})"
            raise ParameterError(
                f"{family} {cause}; its parameters are {', '.join(signature.parameters)}"
            ) from None
        bound.apply_defaults()
        given = bound.arguments
        if either is not None and (given[either.name] is None) == (given[either.reciprocal or ""] is None):
            raise ParameterError(f"{family} needs either {either.name} or {either.reciprocal}, and not both")
        return given

    @staticmethod
    def constraints(**values: sp.Expr) -> list[Condition]:
        """Conditions that tie several parameters together."""
        return []

    @property
    def held_values(self) -> dict[str, sp.Expr]:
        values = {name: pieces_of(value, {}) for name, value in self.values.items()}
        if values != self.values:
            # A parameter has cases, and the one at hand may lie outside the domain.
            own = [need for each in self.parameters for need in each.domain.conditions(values[each.name])]
            if not all(ask(need.expr, need.signs) for need in [*own, *self.constraints(**values)]):
                raise ConditionError(f"{type(self).__name__} does not exist for these parameters")
        return {name: safe.hold_awkward(_with_powers_merged(value)) for name, value in values.items()}

    def draws(self, drawing: Drawing) -> Array:
        if not (generator := type(self).generator):
            return super().draws(drawing)
        return generator(drawing.rng, drawing.size, *map(drawing.value, self.core(**self.values)))

    def rebuilt(self, values: Values) -> Law:
        return type(self)(**{name: substituted(value, values) for name, value in self.values.items()})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={to_text(value)}' for name, value in self.values.items())})"

    def _repr_latex_(self) -> str:
        values = r",\ ".join(rf"\text{{{name}}} = {to_latex(value)}" for name, value in self.values.items())
        return rf"$\displaystyle \operatorname{{{type(self).__name__}}}\left({values}\right)$"


class Family(Parametric, Continuous):
    """A continuous family. It declares its `parameters`, and its `formulas` take them by name."""

    formulas: ClassVar[Any]

    def pieces(self) -> list[Piece]:
        return type(self).formulas(**self.held_values)


def _with_powers_merged(value: sp.Expr) -> sp.Expr:
    """A result is spelt for the reader, as a·a^k may be, and the rules would not see its powers cancel."""
    is_unmerged = value.is_Mul and any(each.is_Pow and each.exp.free_symbols for each in value.args)
    return merge_powers(value) if is_unmerged else value
