"""What every special function has in common."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from math import inf
from operator import and_
from typing import Any, ClassVar

import sympy as sp
from sympy.solvers.solvers import _tsolve

from rocsym.errors import DerivationError, ParameterError, RocsymError
from rocsym.numeric import evalf_hook, numeric_sign
from rocsym.numeric.graph import Node
from rocsym.special.shapes import in_parameter
from rocsym.symbolic.callers import locals_of
from rocsym.symbolic.held import LARGEST_PLAIN, hold
from rocsym.symbolic.implicit import Evaluated, integral
from rocsym.symbolic.lambdified import Lambdified
from rocsym.symbolic.terms import Routine, Term

Forms = dict[type, sp.Expr]


class SpecialFunction(Lambdified, sp.Function):
    """A real function with a name in the literature. It never expands itself into a sum.

    The first paragraph of a subclass's docstring defines it in exported documents, with LaTeX between dollar signs.

    Attributes:
        latex_form: its LaTeX, with `{0}`, `{1}`, ... for the arguments.
        text_form: the same for a terminal.
        edges: the finite ends of the domain of its last argument, the lower first.
        positive: which of its other arguments must be positive.
        is_smooth_everywhere: whether it is defined and smooth at all real arguments.
        graph: its value, as a graph of the arguments that Arb can evaluate and bound.
        routine: its value in generated code, if that can be written.
    """

    latex_form: ClassVar[str]
    text_form: ClassVar[str]
    edges: ClassVar[tuple[int, ...]] = ()
    positive: ClassVar[slice] = slice(0)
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

    @classmethod
    def is_defined_at(cls, *numbers: Any) -> Any:
        """Whether these floats, or each of these arrays' points, lie in its domain."""
        low, high = (*cls.edges, inf)[:2] if cls.edges else (-inf, inf)
        tests = (each > 0 for each in numbers[cls.positive])
        return reduce(and_, tests, (numbers[-1] >= low) & (numbers[-1] <= high))

    @classmethod
    def _is_beyond_edges(cls, x: sp.Expr) -> bool:
        """Whether it is a number outside the domain. There it must be NaN, or SymPy solves Φ(x) = 2."""
        if x.free_symbols or x.has(Evaluated):
            return False
        gaps = (side * (x - edge) for side, edge in zip((1, -1), cls.edges, strict=False))
        return (x.has(sp.I) and x.is_extended_real is False) or any(numeric_sign(gap) == -1 for gap in gaps)

    def _as_call(self) -> tuple[str, tuple[sp.Expr, ...]]:
        return f"{type(self).__module__}.{type(self).__name__}", self.args

    def argument_at(self, value: sp.Expr) -> sp.Expr | None:
        """The last argument at which this function takes the value, if that has a name."""
        return None

    def inverse(self, argindex: int = 1) -> Callable[[sp.Expr], sp.Expr | None] | None:
        """For SymPy's solvers, which undo only functions of one argument."""
        return self.argument_at if len(self.args) == 1 else None

    def _eval_rewrite_as_exp(self, *args: sp.Expr, **hints: object) -> sp.Expr | None:
        """Undoes the others. Stuck at f(a, x) = c, `sympy.solve` goes on with `f(a, x).rewrite(exp)` = c."""
        solver = locals_of(_tsolve, above=3)
        if solver is None or solver["lhs"] != self or sp.Tuple(*args[:-1]).has(solver["sym"]):
            return None
        named = self.argument_at(solver["rhs"])
        return None if named is None else args[-1] - named + solver["rhs"]

    def in_sympy(self) -> Forms:
        """The same value in SymPy's own functions, under each one that `rewrite` may ask for."""
        return {}

    def _integral_of_slope(self, start: sp.Expr, t: sp.Dummy | None = None) -> sp.Expr:
        """Its change since the last argument was at `start`."""
        (*shapes, x), t = self.args, t or sp.Dummy("t", real=True)
        slope = self.func(*shapes, t, evaluate=False).fdiff(len(self.args))
        return integral(-slope, t, x, start) if start == sp.oo else integral(slope, t, start, x)

    def _eval_rewrite(self, rule: Any, args: Sequence[sp.Expr], **hints: object) -> sp.Expr | None:
        slots, forms = _forms(self.func, len(args))
        if (form := forms.get(getattr(rule, "__name__", rule))) is None:
            return None
        # SymPy would multiply out lowergamma(5000, x).
        shapes = (hold(arg) if arg.is_Rational and abs(arg) > LARGEST_PLAIN else arg for arg in args[:-1])
        return form.xreplace(dict(zip(slots, (*shapes, args[-1]), strict=True)))

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_hook(self, prec)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self.latex_form.format(*(printer._print(arg) for arg in self.args))
        return text if exp is None else f"{{{text}}}^{{{exp}}}"

    def _eval_as_leading_term(self, x: sp.Symbol, logx: Any, cdir: Any) -> sp.Expr:
        value = self.func(*self._centre(x, cdir))
        return value if value != 0 else next(self.lseries(x, cdir=cdir)).as_leading_term(x)

    def _eval_nseries(self, x: sp.Symbol, n: int, logx: Any, cdir: Any = 0) -> sp.Expr:
        """Taylor's series in the arguments. SymPy's default gets it wrong when they hold other symbols."""
        centre = self._centre(x, cdir)
        if centre[-1] in self.edges:
            return self._series_at_edge(centre[-1], x, n, logx, cdir)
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

    def _centre(self, x: sp.Symbol, cdir: Any) -> list[sp.Expr]:
        """The arguments as x → 0, if they stay finite. Else SymPy's `limit` goes by continuity."""
        # SymPy takes no limit of what holds an infinity, as the ends of a root may be.
        constants = {sp.Dummy(real=True): each for each in self.atoms(Evaluated) if not each.has(x)}
        masked = sp.Tuple(*self.args).xreplace({each: name for name, each in constants.items()})
        args = [arg.limit(x, 0, "-" if cdir == -1 else "+") if arg.has(x) else arg for arg in masked]
        is_lost = [arg.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.Limit) for arg in args]
        is_at_edge = args[-1] in self.edges and not isinstance(self, Probability)
        # Continuity fails here: P(a, a) tends to 1/2 but P(a, ∞) is 1, and x U(1, 2, x) does not tend to 0.
        is_degenerate = 0 in args[self.positive] or any(is_lost[self.positive])
        if is_degenerate or (is_at_edge and not isinstance(self, Quantile)):
            raise RocsymError(  # no ValueError, which `limit` would pass over
                f"SymPy cannot follow {type(self).__name__} to this end of its domain; use Result.limit"
            )
        if any(is_lost) or is_at_edge:
            raise sp.PoleError(f"{self} has no power series where {x} is 0")
        return [arg.xreplace(constants) for arg in args]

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


@cache
def _forms(function: type[SpecialFunction], count: int) -> tuple[list[sp.Dummy], dict[str, sp.Expr]]:
    """Kept, since `sympy.simplify` asks for many rewrites that do not exist."""
    slots = [sp.Dummy(real=True) for _ in range(count)]
    return slots, {kind.__name__: form for kind, form in function(*slots).in_sympy().items()}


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
        return self._integral_of_slope(self.ends()[0], t)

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
        if x in cls.ends():
            return sp.S(cls.ends().index(x))
        return sp.nan if cls._is_beyond_edges(x) else None

    def argument_at(self, value: sp.Expr) -> sp.Expr | None:
        return self.quantile and self.quantile(*self.args[:-1], value)

    def in_sympy(self) -> Forms:
        return {sp.Integral: self._integral_of_slope(self.ends()[0])}

    def _series_at_edge(self, edge: sp.Expr, x: sp.Symbol, n: int, logx: Any, cdir: Any) -> sp.Expr:
        """That of the density, integrated term by term. Its powers may be fractions."""
        *shapes, last = self.args
        side, gap = 1 if edge == self.edges[0] else -1, sp.Dummy(positive=True)
        order = (last - edge).leadterm(x, cdir=cdir)[1]
        if not order.is_positive or sp.Tuple(*shapes).has(x) or sp.Tuple(*shapes[self.positive]).free_symbols:
            raise sp.PoleError(f"{self} has no power series where {x} is 0")
        density = side * self.func(*shapes, edge + side * gap).slope()
        terms = density.series(gap, 0, max(int(sp.ceiling(n / order)), 1)).removeO().expand()
        powers = (term.as_coeff_exponent(gap) for term in sp.Add.make_args(terms))
        change = sp.Add(*(size * (side * (last - edge)) ** (k + 1) / (k + 1) for size, k in powers))
        return self.func(*shapes, edge) + change.nseries(x, n=n, logx=logx, cdir=cdir) + sp.Order(x**n, x)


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
        return self._integral_of_slope(sp.S.Zero, t)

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
            cls.inverts.quantile, cls.positive = cls, cls.inverts.positive

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return cls.other_routine(*args) if cls.other_routine else cls.in_doubles(*args[:-1], 1 - args[-1])

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        p = args[-1]
        if isinstance(p, cls.inverts) and p.args[:-1] == args[:-1]:
            return p.args[-1]
        if p in (0, 1):
            return cls.inverts.ends()[p]
        return sp.nan if cls._is_beyond_edges(p) else None

    def argument_at(self, value: sp.Expr) -> sp.Expr:
        return self.inverts(*self.args[:-1], value)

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
