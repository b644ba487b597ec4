"""Laws built from discrete ones."""

from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import explore, is_below, is_zero, unrecorded
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, unused_name
from rocsym.constructions.discrete_images import MappedAtoms, RatioOfAtoms, value_of
from rocsym.constructions.formulas import read_function
from rocsym.constructions.integrated import mass_of
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import Lattice, NegativeBinomialMasses
from rocsym.distributions.parts import Atomic, Parts, parts_of
from rocsym.distributions.sample import MOST_PIECES, Categorical, Listed, looked_up
from rocsym.errors import ConditionError, DerivationError
from rocsym.pairs.atoms import tallies_of
from rocsym.result import Recipe, Result, derive, read_argument
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.steps import Step
from rocsym.symbolic.text import to_text

# The builders of continuous laws import this module, so it imports them where it needs them.


def ratio_law(controls: Law, cases: Law, of_cases: bool) -> Distribution:
    if tallies := tallies_of(controls, cases):
        from rocsym.ratios.atoms.tallies import ratio_tallies

        return Categorical.of_tally(ratio_tallies(*tallies)[of_cases].normalised())
    return RatioOfAtoms(controls, cases, of_cases)


def ratio(controls: Law, cases: Law, x: object = None, closed: bool = True) -> Result:
    """The likelihood ratio at x, or as a formula in the marker wherever either law has mass."""
    if x is None:
        taken = {symbol.name for symbol in controls.free_symbols | cases.free_symbols}
        point, conditions = sp.Symbol(unused_name("x", taken), real=True), merged()
    else:
        point, conditions = read_argument(x, "x", infinite=True)
    return derive(
        lambda: _ratio_at(controls, cases, point),
        merged(controls.conditions, cases.conditions, conditions),
        Recipe(ratio, (controls, cases, point)),
        definition=Step("definition", sp.Function("f_1")(point) / sp.Function("f_0")(point)),
        focus=point,
    )


def _ratio_at(controls: Law, cases: Law, point: sp.Expr) -> sp.Expr:
    assert isinstance(controls, Distribution) and isinstance(cases, Distribution)
    sizes = [len(law.tally or ()) for law in (controls, cases) if isinstance(law, Listed)]
    if point.free_symbols and sum(sizes) > MOST_PIECES and not controls.free_symbols | cases.free_symbols:
        return looked_up("ratio of the masses", _ratio_at, (controls, cases), point)
    first, second = (
        law.mass_at(point) if isinstance(law, Atomic) else sp.S.Zero for law in (controls, cases)
    )
    if first == 0 and second == 0:
        first, second = (law.density_at(safe.hold_awkward(point)) for law in (controls, cases))
    if first == 0 and second == 0:
        raise ConditionError("the likelihood ratio is undefined where neither law has mass")
    return sp.oo if first == 0 else second / first


@dataclass(frozen=True, repr=False)
class MixedAtoms(Atomic):
    """A mixture, of whose components at most one is continuous and the others have no density."""

    components: tuple[tuple[sp.Expr, Distribution], ...]
    conditions: Conditions

    def parts(self) -> Parts:
        return Parts.mixed((weight, parts_of(law)) for weight, law in self.components if not is_zero(weight))

    @property
    def smooth_part(self) -> Continuous | None:
        return next((law for _, law in self.components if isinstance(law, Continuous)), None)

    def substituted(self, values: Values) -> Distribution:  # type: ignore[override]
        from rocsym.constructions.mixture import mixture_at

        return mixture_at(self.components, self.conditions, values)

    def __repr__(self) -> str:
        return f"Mixture([{', '.join(f'({to_text(weight)}, {law})' for weight, law in self.components)}])"


def mixture(components: list[tuple[object, Distribution]]) -> Distribution:
    """The weights are exact, not negative, and add up to 1. At least one law has atoms."""
    from rocsym.constructions.mixture import ContinuousMixture

    flat, conditions = [], merged()
    for given, law in components:
        weight, inherited = read_argument(given, "a weight")
        conditions = merged(conditions, inherited, law.conditions)
        inner = law.components if isinstance(law, MixedAtoms) else [(sp.S.One, law)]
        flat += [(weight * share, each) for share, each in inner]
    smooth = [(weight, law) for weight, law in flat if isinstance(law, Continuous)]
    if len(smooth) > 1:
        total = sp.Add(*(weight for weight, _ in smooth))
        joined = ContinuousMixture(
            tuple((sp.factor(weight / total), law) for weight, law in smooth), conditions
        )
        flat = [*(each for each in flat if each not in smooth), (total, joined)]
    return MixedAtoms(tuple(flat), conditions)


@dataclass(frozen=True, repr=False)
class BiasedAtoms(Atomic):
    original: Atomic
    smooth_part: Continuous | None = None
    conditions: Conditions = ()

    def parts(self) -> Parts:
        parts = self.original.parts()
        low, _ = parts.locate(sp.S.Zero, upper=False)
        _require_sizes(self.original, low, parts.atoms[-1][0] if parts.atoms else sp.S.One)
        sized = [(value * mass, Parts(((value, sp.S.One),))) for value, mass in parts.atoms]
        for run in parts.runs:
            if isinstance(counts := run.counts, NegativeBinomialMasses) and counts.n == run.shift:
                # Counting trials, not failures, it stays a single run.
                sized.append(
                    (
                        run.weight * counts.n / counts.p,
                        Parts(runs=(Lattice(counts.biased(), shift=run.shift),)),
                    )
                )
                continue
            # k f(k) is shift·f(k) plus j f(j) for the count j.
            sized.append((run.weight * run.shift, Parts(runs=(replace(run, weight=sp.S.One),))))
            sized.append((run.weight * run.counts.mean, _moved_on(run)))
        for weight, law in parts.densities:
            assert self.smooth_part is not None
            with unrecorded():
                mean = sp.Add(*(mass_of(X * piece.density, piece.low, piece.high) for piece in law.pieces()))
            sized.append((weight * tidy(mean), parts_of(self.smooth_part)))
        sized = [(size, each) for size, each in sized if not is_zero(size)]
        if not sized:
            raise _no_mean(self.original)
        total = sp.Add(*(size for size, _ in sized))
        return Parts.mixed((size / total, each) for size, each in sized)

    def substituted(self, values: Values) -> Distribution:  # type: ignore[override]
        from rocsym.constructions.length_bias import length_biased as of_any_law

        return of_any_law(self.original.substituted(values))  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"length_biased({self.original})"


def _moved_on(run: Lattice) -> Parts:
    if is_zero(run.counts.top - 1):
        return Parts(((run.shift + 1, sp.S.One),))
    return Parts(runs=(Lattice(run.counts.biased(), shift=run.shift + 1),))


def _require_sizes(law: Distribution, low: sp.Expr, high: sp.Expr) -> None:
    if is_below(low, sp.S.Zero):
        raise ConditionError(
            f"length bias and Lorenz curves need a law without negative values, but {law} has some"
        )
    if high == sp.oo:
        raise _no_mean(law)


def _no_mean(law: Distribution) -> ConditionError:
    return ConditionError(f"length bias and Lorenz curves need a finite, positive mean, but {law} has none")


def length_biased(law: Distribution) -> Distribution:
    from rocsym.constructions.length_bias import length_biased as of_any_law

    law = _atomic(law)
    if isinstance(law, Listed) and (tally := law.tally):
        from rocsym.distributions.sample_tally import size_biased

        conditions_for(lambda: _require_sizes(law, tally.value(0), tally.value(-1)), ())
        if tally.value(-1) == 0:
            raise _no_mean(law)
        return Categorical.of_tally(size_biased(tally).normalised())
    smooth = law.smooth_part and of_any_law(law.smooth_part)
    biased = BiasedAtoms(law, smooth)  # type: ignore[arg-type]
    inherited = merged(law.conditions, smooth.conditions if smooth else ())
    return replace(biased, conditions=conditions_for(biased.parts, inherited))


def transform(law: Distribution, expr: object, x: object) -> Distribution:
    from rocsym.constructions.transform import transform as of_any_law

    law = _atomic(law)
    function, conditions, presumed = read_function(expr, x, "the function")
    if isinstance(law, MixedAtoms) and law.smooth_part:
        return mixture(
            [(Result(share, law.conditions), of_any_law(each, expr, x)) for share, each in law.components]
        )
    if law.smooth_part:
        raise DerivationError(
            f"transform is not available for {law}; apply it to the components of a mixture"
        )
    if isinstance(law, Listed) and law.tally and not function.free_symbols - {X}:
        values, weights = zip(*law.weighted_values(), strict=True)

        def image_of(value: sp.Expr) -> sp.Expr:
            presumed.require_at(value)
            return value_of(function, value)

        (case,) = explore(lambda: list(map(image_of, values)), ())
        if case.error:
            raise case.error
        return law.of(case.value, weights)
    image = MappedAtoms(law, function, merged(law.conditions, conditions))
    conditions = conditions_for(lambda: presumed.require_on(law), image.conditions)
    return replace(image, conditions=conditions_for(image.check, conditions))


def _atomic(law: Distribution) -> Atomic:
    if not isinstance(law, Atomic):
        raise DerivationError(f"this is not available for {law}")
    return law
