"""Laws of several markers."""

import numbers
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as Unordered
from decimal import Decimal
from itertools import islice
from math import prod
from typing import Any, NoReturn

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, may_meet
from rocsym.distributions.base import Array, Distribution, Drawing, Law
from rocsym.distributions.families.real_line import Normal
from rocsym.distributions.family import Domain
from rocsym.distributions.joint_matrices import Matrix, Vector, inverse_form, linked_groups, part, pivots
from rocsym.errors import ParameterError
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions, merged
from rocsym.symbolic.text import to_text

MOST_MARKERS = 100
MOST_CORRELATED = 30
ROUNDING = sp.Rational(1, 10**13)
"""The share of a variance that is put down to rounding, in a covariance that is given in floats."""

_MOST_SHOWN = 6
_COPIES = Domain("a whole number that is at least 1", POSITIVE, integer=True)


def _listed(items: Any, name: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping | Unordered) or not isinstance(
        items, Iterable | sp.MatrixBase
    ):
        raise ParameterError(f"{name} must be a list, an array or a matrix, not a {type(items).__name__}")
    if getattr(items, "ndim", 1) == 0:
        raise ParameterError(f"{name} must be a list, an array or a matrix, not a single number")
    found = list(islice(items, MOST_MARKERS + 1))
    if len(found) > MOST_MARKERS:
        raise ParameterError(f"{name} has more than {MOST_MARKERS} markers, which is the limit")
    return found


def read_vector(items: Any, name: str, length: int | None = None) -> tuple[Vector, Conditions]:
    """Exact entries, and the conditions that come with them."""
    shape: tuple[int, ...] = getattr(items, "shape", ())
    if len(shape) == 2:
        if 1 not in shape:
            raise ParameterError(f"{name} must be a vector, not a {shape[0]} by {shape[1]} matrix")
        items = getattr(items, "flat", None) if not isinstance(items, sp.MatrixBase) else items
    read = [read_argument(each, f"entry {k} of {name}") for k, each in enumerate(_listed(items, name), 1)]
    if length not in (None, len(read)):
        raise ParameterError(f"{name} has {len(read)} entries, but there are {length} markers")
    return tuple(value for value, _ in read), merged(*(conditions for _, conditions in read))


def _is_float(entry: object) -> bool:
    return isinstance(entry, numbers.Real) and not isinstance(entry, numbers.Rational | Decimal)


def read_symmetric(cov: Any, size: int, name: str, wanted: str) -> tuple[Matrix, Conditions, sp.Rational]:
    """An exact symmetric matrix, the conditions that come with it, and the share that is put down to rounding.

    `wanted` says in an error why it must have this size.
    """
    cov = cov.to_numpy() if hasattr(cov, "to_numpy") else cov
    shape: tuple[int, ...] = getattr(cov, "shape", ())
    if len(shape) == 2 and shape != (size, size):
        raise ParameterError(f"{name} is {shape[0]} by {shape[1]}, but {wanted}")
    rows = _listed(cov.tolist() if len(shape) == 2 else cov, name)
    if len(rows) != size:
        raise ParameterError(f"{name} has {len(rows)} rows, but {wanted}")
    rows = [_listed(row, f"row {k} of {name}") for k, row in enumerate(rows, 1)]
    for k, row in enumerate(rows, 1):
        if len(row) != size:
            raise ParameterError(f"row {k} of {name} has {len(row)} entries, but {wanted}")
    read = [read_vector(row, f"row {k} of {name}") for k, row in enumerate(rows, 1)]
    rounding = ROUNDING if any(_is_float(entry) for row in rows for entry in row) else sp.S.Zero
    matrix = _symmetric(tuple(row for row, _ in read), rounding, name)
    return matrix, merged(*(conditions for _, conditions in read)), rounding


def _read_covariance(cov: Any, size: int) -> tuple[Matrix, Conditions]:
    read = read_symmetric(cov, size, "MultivariateNormal's cov", f"the mean has {size} entries")
    return read[0], _positive_definite(*read)


def _symmetric(matrix: Matrix, rounding: sp.Rational, name: str) -> Matrix:
    def entry(i: int, j: int) -> sp.Expr:
        own, mirrored = matrix[min(i, j)][max(i, j)], matrix[max(i, j)][min(i, j)]
        if own == mirrored or Facts().signs(own - mirrored) == ZERO:
            return own
        excess = (own - mirrored) ** 2 - rounding**2 * matrix[i][i] * matrix[j][j]
        if excess.is_Rational and excess <= 0:
            return (own + mirrored) / 2
        raise ParameterError(
            f"{name} must be symmetric, but it gives variables {i + 1} and {j + 1} "
            f"the covariances {to_text(own)} and {to_text(mirrored)}"
        )

    return tuple(tuple(entry(i, j) for j in range(len(matrix))) for i in range(len(matrix)))


def require_few_correlated(group: Sequence[int]) -> None:
    if len(group) > MOST_CORRELATED:
        raise ParameterError(
            f"{len(group)} markers are correlated with each other, and the limit is {MOST_CORRELATED}"
        )


def _positive_definite(matrix: Matrix, conditions: Conditions, rounding: sp.Rational) -> Conditions:
    for group in linked_groups(matrix):
        require_few_correlated(group)
        for place, pivot in zip(group, pivots(part(matrix, group)), strict=False):
            share = pivot / matrix[place][place] if pivot != 0 else pivot
            is_singular = bool(share.is_Rational and abs(share) <= rounding)
            facts = Facts().given(conditions)
            needed = facts.reduce(Condition(factored(pivot), POSITIVE)) if pivot.free_symbols else None
            if is_singular or not may_meet(Condition(pivot, POSITIVE), facts):
                given = " once the markers before it are known" * (place != group[0])
                amount = "no" if is_singular else "a negative"
                remedy = "; it is singular, so leave that marker out" * is_singular
                raise ParameterError(
                    "MultivariateNormal's cov must be positive definite, "
                    f"but marker {place + 1} has {amount} variance{given}{remedy}"
                )
            conditions = merged(conditions, [needed] if needed else [])
    return conditions


def _product(*factors: sp.Expr) -> sp.Expr:
    return prod(factors)


Round = tuple[tuple[Any, ...], sp.Expr]
"""Independent laws in the order of their markers, and how many times they are read in a row."""


def width(blocks: Iterable[Law]) -> int:
    return sum(block.markers for block in blocks)


class Joint(Law):
    """The law of several markers."""

    @property
    def rounds(self) -> tuple[Round, ...]:
        return (((self,), sp.S.One),)

    @property
    def is_short(self) -> bool:
        """Whether its markers may be taken one by one."""
        return isinstance(self.markers, int) and self.markers <= MOST_MARKERS

    @property
    def blocks(self) -> tuple["Distribution | MultivariateNormal", ...]:
        """The independent laws that it consists of, in the order of the markers."""
        if not self.is_short:
            raise ParameterError(
                f"this takes the {self.markers} markers one by one, and the limit is {MOST_MARKERS}"
            )
        return tuple(block for blocks, copies in self.rounds for block in blocks * copies)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise ParameterError(f"cdf, sf and quantile need the law of one marker, but {self} has several")

    cdf = sf = quantile = _refuse

    @abstractmethod
    def pdf(self, x: object) -> Result:
        """The density at a vector; for a discrete marker, its mass is the factor."""


class MultivariateNormal(Joint):
    """Jointly normal markers, from lists, NumPy arrays or SymPy matrices. One marker gives a `Normal`.

    >>> import rocsym as rs
    >>> r = sp.Symbol("r")
    >>> controls, cases = (MultivariateNormal(mean, [[1, r], [r, 1]]) for mean in ([0, 0], [1, 1]))
    >>> rs.kl_divergence(controls, cases).expr
    1/(r + 1)
    """

    mean: Vector
    cov: Matrix

    def __new__(cls, mean: object, cov: object) -> Any:
        vector, inherited = read_vector(mean, "MultivariateNormal's mean")
        if not vector:
            raise ParameterError("MultivariateNormal's mean is empty; give one entry for each marker")
        matrix, conditions = _read_covariance(cov, len(vector))
        if len(vector) == 1:
            return Normal(Result(vector[0], inherited), Result(sp.sqrt(matrix[0][0]), conditions))
        law = super().__new__(cls)
        vars(law).update(mean=vector, cov=matrix, conditions=merged(inherited, conditions))
        vars(law).update(_key=(vector, matrix))
        return law

    @property
    def markers(self) -> int:
        return len(self.mean)

    def draws(self, drawing: Drawing) -> Array:
        return drawing.rng.multivariate_normal(
            *map(drawing.value, self._key), drawing.size, method="cholesky"
        )

    def rebuilt(self, values: Values) -> Law:
        return MultivariateNormal(*substituted(self._key, values))

    def __getnewargs__(self) -> tuple:
        return self._key

    def pdf(self, x: object, closed: bool = True) -> Result:
        point, conditions = read_vector(x, "x", self.markers)
        return derive(
            lambda: safe.exp(normal_log_density(self.mean, self.cov, point)),
            merged(self.conditions, conditions),
            Recipe(MultivariateNormal.pdf, (self, point)),
        )

    def __repr__(self) -> str:
        if self.markers > _MOST_SHOWN:
            return f"MultivariateNormal({self.markers} markers)"
        mean, *rows = (f"[{', '.join(map(to_text, row))}]" for row in (self.mean, *self.cov))
        return f"MultivariateNormal(mean={mean}, cov=[{', '.join(rows)}])"


def normal_log_density(mean: Vector, cov: Matrix, point: Vector) -> sp.Expr:
    total = sp.S.Zero
    for group in linked_groups(cov):
        block = part(cov, group)
        distance = inverse_form(block, tuple(point[place] - mean[place] for place in group))
        total -= distance + safe.log(safe.hold_awkward(factored(prod(pivots(block)))))
    return (total - len(mean) * sp.log(2 * sp.pi)) / 2


class Independent(Joint):
    """Independent markers, or independent blocks of them, all read `copies` times over.

    A single law that is read once is returned as it is.

    >>> import rocsym as rs
    >>> controls, cases = (Independent(rs.Exponential(rate), copies=3) for rate in (3, 1))
    >>> rs.auc(rs.lr_roc(controls, cases)).expr
    459/512
    """

    def __new__(cls, *laws: Law, copies: object = 1) -> Any:
        if not laws:
            raise ParameterError("Independent needs a law for each marker, but got none")
        for place, each in enumerate(laws, 1):
            if not isinstance(each, Law):
                hint = "; unpack a list, as in Independent(*laws)" * isinstance(each, list | tuple)
                raise ParameterError(
                    f"argument {place} of Independent must be a law, such as Normal(0, 1), "
                    f"not a {type(each).__name__}{hint}"
                )
        count = _COPIES.read(copies, "copies")
        if len(laws) == 1 and count.expr == 1:
            return laws[0]
        rounds = tuple(
            own
            for each in laws
            for own in (each.rounds if isinstance(each, Joint) else [((each,), sp.S.One)])
        )
        if len(rounds) == 1:
            rounds = ((rounds[0][0], rounds[0][1] * count.expr),)
        elif count.expr != 1:
            rounds = ((Independent(*laws).blocks, count.expr),)
        if (distinct := sum(width(blocks) for blocks, _ in rounds)) > MOST_MARKERS:
            raise ParameterError(
                f"Independent has {distinct} markers, and the limit is {MOST_MARKERS}; give repeated ones as copies"
            )
        law = super().__new__(cls)
        vars(law).update(
            _key=rounds, conditions=merged(*(each.conditions for each in laws), count.conditions)
        )
        return law

    @property
    def rounds(self) -> tuple[Round, ...]:
        return self._key

    @property
    def markers(self) -> Any:
        """An expression, if the copies have a symbol."""
        count = sp.Add(*(width(blocks) * copies for blocks, copies in self.rounds))
        return int(count) if count.is_Integer else count

    def draws(self, drawing: Drawing) -> Array:
        return drawing.side_by_side(self.rounds)

    def rebuilt(self, values: Values) -> Law:
        return Independent(
            *(Independent(*blocks, copies=n) for blocks, n in substituted(self.rounds, values))
        )

    def __getnewargs__(self) -> tuple:
        return tuple(self.rounds[0][0][:1] * 2)  # any two laws will do, since the state follows

    def pdf(self, x: object) -> Result:
        point, conditions = read_vector(x, "x", self.markers)
        entries = (Result(entry, conditions) for entry in point)
        factors = [
            block.pdf(list(islice(entries, block.markers)) if block.markers > 1 else next(entries))
            for block in self.blocks
        ]
        return factors[0].then("independent densities multiply", _product, *factors[1:])

    def __repr__(self) -> str:
        def call(blocks: Iterable[object], copies: sp.Expr) -> str:
            return (
                f"Independent({', '.join(map(str, blocks))}{f', copies={to_text(copies)}' * (copies != 1)})"
            )

        if len(self.rounds) == 1:
            return call(*self.rounds[0])
        return call(
            (blocks[0] if copies == 1 else call(blocks, copies) for blocks, copies in self.rounds), sp.S.One
        )
