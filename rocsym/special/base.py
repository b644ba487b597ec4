"""What every special function has in common."""

from collections.abc import Callable
from typing import Any, ClassVar

import sympy as sp

from rocsym.errors import DerivationError, ParameterError
from rocsym.numeric import evalf_hook
from rocsym.numeric.graph import Node
from rocsym.special.shapes import in_parameter
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.terms import Routine, Term


class SpecialFunction(sp.Function):
    """A real function with a name in the literature. It never expands itself into a sum.

    The first paragraph of a subclass's docstring defines it in exported documents, with LaTeX between dollar signs.

    Attributes:
        latex_form: its LaTeX, with `{0}`, `{1}`, ... for the arguments.
        text_form: the same for a terminal.
        edges: the finite ends of the domain of its last argument, the lower first.
        is_smooth_everywhere: whether it is defined and smooth at all real arguments.
        graph: its value, as a graph of the arguments that Arb can evaluate and bound.
        routine: its value in generated code, if that can be written.
    """

    latex_form: ClassVar[str]
    text_form: ClassVar[str]
    edges: ClassVar[tuple[int, ...]] = ()
    is_smooth_everywhere: ClassVar[bool] = False
    graph: ClassVar[Callable[..., Node]]
    routine: ClassVar[Routine | None] = None
    is_extended_real = True

    @classmethod
    def in_doubles(cls, *args: Term) -> Term:
        if cls.routine is None:
            raise ParameterError(
                f"no code can be written for {cls.__name__}; use subs(...).evalf() for its values"
            )
        return cls.routine(*args)

    @classmethod
    def at_any_precision(cls, *args: Term) -> Term:
        return cls.in_doubles(*args)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_hook(self, prec)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self.latex_form.format(*(printer._print(arg) for arg in self.args))
        return text if exp is None else f"{{{text}}}^{{{exp}}}"

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any, cdir: Any) -> sp.Expr:
        value = self.func(*self._centre(x))
        return value if value != 0 else next(self.lseries(x)).as_leading_term(x)

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: Any = 0) -> sp.Expr:
        """Taylor's series in the arguments. SymPy's default gets it wrong when they hold other symbols."""
        centre = self._centre(x)
        points = {sp.Dummy(): (arg - at, at) for arg, at in zip(self.args, centre, strict=True)}
        moving = {point: (step, at) for point, (step, at) in points.items() if step.has(x)}
        order = min((step.leadterm(x)[1] for step, _ in moving.values()), default=sp.S.One)
        if not order.is_positive:
            raise sp.PoleError(f"{self} has no power series where {x} is 0")
        steps = {
            point: step.nseries(x, n=n, logx=logx, cdir=cdir).removeO() for point, (step, _) in moving.items()
        }
        term = self.func(*(point if point in moving else at for point, (_, at) in points.items()))
        total = sp.S.Zero
        for power in range(max(int(sp.ceiling(n / order)), 1)):
            total += term.subs({point: at for point, (_, at) in moving.items()})
            term = sp.Add(*(step * term.diff(point) for point, step in steps.items())) / (power + 1)
        return total.expand(power_exp=False, log=False) + sp.Order(x**n, x)

    def _centre(self, x: sp.Symbol) -> list[sp.Expr]:
        """The arguments as x → 0, if the function is smooth there. Else SymPy's `limit` goes by continuity."""
        args = [arg.limit(x, 0) if arg.has(x) else arg for arg in self.args]
        if any(arg.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.Limit) for arg in args) or args[-1] in self.edges:
            raise sp.PoleError(f"{self} has no power series where {x} is 0")
        return args

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self.slope() if argindex == len(self.args) else in_parameter(self, argindex - 1)

    def spelled_out(self, t: sp.Dummy) -> sp.Expr:
        """An integral or a series in t that differs from it by something free of its parameters."""
        raise DerivationError(
            f"no formula is known for the derivative of {type(self).__name__} in a parameter"
        )

    def slope(self) -> sp.Expr:
        """The derivative in the last argument, if it has a formula."""
        raise sp.core.function.ArgumentIndexError(self, len(self.args))


class Share(SpecialFunction):
    """A function with values in [0, 1]."""

    def complement(self) -> sp.Expr:
        """One minus this value, written without a subtraction."""
        raise NotImplementedError


class Probability(Share):
    """A tail of a law at its last argument: the lower one if it is `rising`. The other arguments are its shapes.

    Attributes:
        shifts: for each shape, whether the whole law moves up with it (1) or down (-1).
        other_routine: one minus it in generated code, without the subtraction.
        log_routine: its logarithm there, where the value itself may underflow.
        log_divisor: ln D from the shapes, if the lower tail tends to x^a/D next to 0, with a the first shape.
    """

    rising: ClassVar[bool] = True
    shifts: ClassVar[tuple[int, ...]] = ()
    quantile: ClassVar[type["Quantile"] | None] = None
    other_routine: ClassVar[Routine | None] = None
    log_routine: ClassVar[Routine | None] = None
    log_divisor: ClassVar[Any] = None

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return cls.other_routine(*args) if cls.other_routine else 1 - cls.in_doubles(*args)

    def spelled_out(self, t: sp.Dummy) -> sp.Expr:
        *shapes, x = self.args
        slope, start = self.func(*shapes, t, evaluate=False).slope(), self.ends()[0]
        return integral(slope, t, start, x) if self.rising else integral(-slope, t, x, start)

    @classmethod
    def ends(cls) -> tuple[sp.Expr, ...]:
        """The last arguments at which it is 0 and 1."""
        support = (*map(sp.S, cls.edges), sp.oo)[:2] if cls.edges else (-sp.oo, sp.oo)
        return support if cls.rising else support[::-1]

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        x = args[-1]
        if isinstance(x, Quantile) and x.inverts is cls and x.args[:-1] == args[:-1]:
            return x.args[-1]
        return sp.S(cls.ends().index(x)) if x in cls.ends() else None

    def argument_at(self, probability: sp.Expr) -> sp.Expr | None:
        """The last argument at which this function takes the value, if that has a name."""
        return self.quantile and self.quantile(*self.args[:-1], probability)


class SymmetricProbability(Probability):
    """The distribution function of a law that is symmetric about 0."""

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        *shapes, x = args
        if x.is_Mul and isinstance(-x, Quantile) and (lower := super().eval(*shapes, -x)) is not None:
            return 1 - lower
        return sp.S.Half if x == 0 else super().eval(*args)

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return cls.in_doubles(*args[:-1], -args[-1])

    def spelled_out(self, t: sp.Dummy) -> sp.Expr:
        return integral(super().spelled_out(t).function, t, sp.S.Zero, self.args[-1])

    def complement(self) -> sp.Expr:
        return self.func(*self.args[:-1], -self.args[-1])


class Quantile(SpecialFunction):
    """The inverse of the probability that it `inverts`, in the last argument.

    Its `other_routine` takes one minus that probability, which keeps the digits of the far tail.
    """

    inverts: ClassVar[type[Probability]]
    other_routine: ClassVar[Routine | None] = None
    edges = (0, 1)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "inverts" in vars(cls):
            cls.inverts.quantile = cls

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return cls.other_routine(*args) if cls.other_routine else cls.in_doubles(*args[:-1], 1 - args[-1])

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        p = args[-1]
        if isinstance(p, cls.inverts) and p.args[:-1] == args[:-1]:
            return p.args[-1]
        return cls.inverts.ends()[p] if p in (0, 1) else None

    def slope(self) -> sp.Expr:
        return 1 / self.inverts(*self.args[:-1], self, evaluate=False).slope()

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        """In a shape, the quantile moves so that its probability stays the same."""
        probability = self.inverts(*self.args[:-1], self, evaluate=False)
        return self.slope() * (1 if argindex == len(self.args) else -probability.fdiff(argindex))


class SymmetricQuantile(Quantile):
    """The quantile of a law that is symmetric about 0."""

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return -cls.in_doubles(*args)

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return sp.S.Zero if args[-1] == sp.S.Half else super().eval(*args)
