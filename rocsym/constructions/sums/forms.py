"""Sums that close, known by the form of the characteristic function φ.

For each kind of law below, ln φ is a weight times one fixed function of scale·t. It adds over independent readings,
so those of one kind and scale pool their weights (Feller, An Introduction to Probability Theory, volume 2, XVII.3).
The kind is read off the density or the masses, whatever the law is called and however it was made.

    kind                        ln φ(t)                         weights
    normal                      -w t²/2                         the variance
    Cauchy                      -w |t|                          the scale
    gamma, noncentral χ²        -w ln(1 - it) + v it/(1 - it)   the shape, and half the noncentrality
    inverse Gaussian            w (1 - √(1 - 2it))              the mean
    Lévy                        -w √(-2it)                      the root of the scale
    Poisson                     w (exp(it) - 1)                 the rate
    binomial                    w ln(1 - p + p exp(it))         the trials
    negative binomial           -w ln((1 - q exp(it))/p)        the successes
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, is_zero, sign
from rocsym.algebra.powers import absolute, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import terms_of, vertex
from rocsym.distributions.affine import moved
from rocsym.distributions.base import Continuous, Distribution
from rocsym.distributions.families.detection import InverseGaussian, NoncentralChiSquared
from rocsym.distributions.families.discrete import Binomial, NegativeBinomial, Poisson
from rocsym.distributions.families.gamma_group import Gamma, InverseGamma
from rocsym.distributions.families.real_line import Cauchy, Normal
from rocsym.distributions.masses import BinomialMasses, NegativeBinomialMasses, PoissonMasses
from rocsym.distributions.parts import Parts
from rocsym.distributions.pieces import Piece
from rocsym.ratios.markers.components import normal_moments

ZERO, ONE = sp.S.Zero, sp.S.One


def normal(variance: sp.Expr) -> Distribution:
    return Normal(0, square_root(variance))


def cauchy(scale: sp.Expr) -> Distribution:
    return Cauchy(0, scale)


def gamma(shape: sp.Expr, offset: sp.Expr) -> Distribution:
    return Gamma(shape, rate=1) if offset == 0 else NoncentralChiSquared(2 * shape, 2 * offset) / 2


def inverse_gaussian(mean: sp.Expr) -> Distribution:
    return InverseGaussian(mean, mean**2)


def levy(root: sp.Expr) -> Distribution:
    return InverseGamma(sp.S.Half, root**2 / 2)


class Form(NamedTuple):
    """The law `kind(*weights, *fixed)`, times `scale`, plus `shift`. Without a kind it is the shift alone."""

    kind: Callable[..., Distribution] | None
    weights: tuple[sp.Expr, ...] = ()
    scale: sp.Expr = ONE
    shift: sp.Expr = ZERO
    fixed: tuple[sp.Expr, ...] = ()

    def repeated(self, copies: sp.Expr) -> "Form":
        return self._replace(weights=tuple(copies * w for w in self.weights), shift=copies * self.shift)

    def scaled(self, factor: sp.Expr) -> "Form":
        """A stable law takes the factor into its weight, so that all of its scales pool."""
        form = self._replace(shift=factor * self.shift)
        if self.kind in (normal, cauchy):
            size = factor**2 if self.kind is normal else absolute(factor)
            return form._replace(weights=(size * self.weights[0],))
        if self.kind is None or is_zero(factor):
            return Form(None, shift=form.shift)
        if self.kind is levy:
            root = square_root(sign(factor) * factor)
            return form._replace(weights=(root * self.weights[0],), scale=sign(factor) * self.scale)
        return form._replace(scale=factored(factor * self.scale))

    def parts(self) -> Parts:
        assert self.kind is not None
        return moved(self.kind(*self.weights, *self.fixed).parts(), self.scale, self.shift)


def pooled(forms: Iterable[Form]) -> tuple[list[Form], sp.Expr]:
    """One form of each kind and scale, and apart from them the whole shift."""
    found: list[Form] = []
    shift = ZERO
    for form in forms:
        shift += form.shift
        for place, other in enumerate(found):
            pairs = zip((form.scale, *form.fixed), (other.scale, *other.fixed), strict=True)
            if form.kind is other.kind and all(is_zero(a - b) for a, b in pairs):
                found[place] = other._replace(weights=tuple(map(sp.Add, other.weights, form.weights)))
                break
        else:
            found += [form._replace(shift=ZERO)] if form.kind else []
    tidied = (form._replace(weights=tuple(safe.release(tidy(w)) for w in form.weights)) for form in found)
    return [form for form in tidied if not is_zero(form.weights[0])], safe.release(shift)


def form_of(parts: Parts) -> Form | None:
    match len(parts.atoms), parts.runs, parts.densities, parts.mapped:
        case 0, (), ((_, law),), ():
            return attempt(_of_density, law)
        case 0, (run,), (), ():
            for side, each in ((1, run), (-1, run.reflected())):
                match each.is_whole_katz and each.counts:
                    case PoissonMasses(rate):
                        return Form(Poisson, (rate,), sp.S(side), run.shift)
                    case BinomialMasses(n, p) | NegativeBinomialMasses(n, p):
                        kind = NegativeBinomial if each.high == sp.oo else Binomial
                        return Form(kind, (n,), sp.S(side), run.shift, (p,))
        case 1, (), (), () if not parts.atoms[0][0].is_infinite:
            return Form(None, shift=parts.atoms[0][0])
    return None


def of_two_values(parts: Parts) -> Form | None:
    """Any law of two values is that of one trial."""
    if len(parts.atoms) != 2 or parts.runs or parts.densities or parts.mapped:
        return None
    (low, _), (high, p) = parts.atoms
    return Form(Binomial, (ONE,), high - low, low, (p,)) if (high - low).is_finite is not False else None


def _of_density(law: Continuous) -> Form | None:
    source, function = law.as_image()
    if function != X and function.is_polynomial(X) and (parabola := vertex(function, X)):
        (lead, centre, rest), moments = parabola, normal_moments(source)
        if moments:
            offset = (moments[0] - centre) ** 2 / (2 * moments[1])
            return Form(gamma, (sp.S.Half, offset), 2 * lead * moments[1], lead * rest)
    piece, *others = law.pieces()
    if others or not (piece.low.is_infinite or piece.high.is_infinite):
        return None
    if piece.low != -sp.oo or piece.high != sp.oo:
        return _on_half_line(piece)
    if moments := normal_moments(law):
        return Form(normal, (moments[1],), shift=moments[0])
    with between(X, -sp.oo, sp.oo):
        bell = vertex(1 / piece.density, X)
    return bell and Form(cauchy, (square_root(bell[2]),), shift=bell[1])


def _on_half_line(piece: Piece) -> Form | None:
    """By the kernel x^power·exp(-rate·x - pull/x), with x the distance from the end, perhaps times Bessel's I."""
    end, side = (piece.low, ONE) if piece.high == sp.oo else (piece.high, -ONE)
    with between(X, ZERO, sp.oo):
        term, *others = terms_of(safe.replace(piece.density, {X: end + side * X}), X)
        if others or not term.has_only("exponent", "others") or set(term.exponent) - {X, 1 / X}:
            return None
        rate, pull = (safe.release(-term.exponent.get(each, ZERO)) for each in (X, 1 / X))
        power, offset = safe.release(term.power), ZERO
        if isinstance(term.others, sp.besseli) and pull == 0 and rate != 0:
            order, argument = map(safe.release, term.others.args)
            offset = factored(tidy(argument**2 / (4 * rate * X)))
            if offset.has(X) or factored(order - 2 * power) != 0:
                return None
            power = order
        elif term.others != 1:
            return None
    if pull == 0:
        return Form(gamma, (power + 1, offset), side / rate, end) if rate != 0 else None
    if power != sp.Rational(-3, 2):
        return None
    if rate == 0:
        return Form(levy, (square_root(2 * pull),), side, end)
    return Form(inverse_gaussian, (2 * square_root(factored(rate * pull)),), side / (2 * rate), end)
