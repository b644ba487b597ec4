"""A curve with all its indices."""

from collections.abc import Callable
from dataclasses import dataclass

from rocsym.algebra.piecewise import essential
from rocsym.curve import Curve, require_curve
from rocsym.errors import ConditionError
from rocsym.measures.area import area_behind, gini_of_area
from rocsym.measures.divergence import KLTerms, in_base, kl_terms_in_nats, sum_of_terms
from rocsym.measures.lorenz import WithDebts
from rocsym.result import Result, read_values
from rocsym.result.typeset import listing
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.display import ARTICLE_WIDTH, in_environment

_DIVERGENCES = (
    ("KL(controls‖cases)", r"\text{KL}(\text{controls} \,\|\, \text{cases})"),
    ("KL(cases‖controls)", r"\text{KL}(\text{cases} \,\|\, \text{controls})"),
    ("Dinegentropy", r"\text{Dinegentropy}"),
)


@dataclass(frozen=True, repr=False)
class Summary:
    """A curve, its AUC, its Gini coefficient, both K-L terms and its dinegentropy.

    For a curve that is no ROC, `auc` is that of the ROC which it reflects, and has no row. Incomes with
    debts have no `divergences`.
    """

    curve: Curve
    auc: Result
    gini: Result
    divergences: tuple[Result, ...]

    def _divergence(self, place: int) -> Result:
        if not self.divergences:
            raise ConditionError("incomes with debts have no K-L terms and no dinegentropy")
        return self.divergences[place]

    @property
    def kl_controls(self) -> Result:
        """KL(controls‖cases)."""
        return self._divergence(0)

    @property
    def kl_cases(self) -> Result:
        """KL(cases‖controls)."""
        return self._divergence(1)

    @property
    def dinegentropy(self) -> Result:
        """The sum of both K-L terms."""
        return self._divergence(2)

    @property
    def kl_terms(self) -> KLTerms:
        return KLTerms(self.kl_controls, self.kl_cases)

    @property
    def conditions(self) -> Conditions:
        """Where all of its formulas hold."""
        return essential(
            merged(self.curve.conditions, *(each.conditions for each in (self.auc, *self.divergences[2:])))
        )

    def labelled(self) -> list[tuple[str, str, Result]]:
        """Each result with its label as text and as LaTeX."""
        gini = "Generalized Gini" if self.curve.kind == "concentration" else "Gini"
        rows = [
            (self.curve.label, self.curve.latex_label, self.curve.formula),
            ("AUC", r"\text{AUC}", self.auc),
            (gini, rf"\text{{{gini}}}", self.gini),
        ]
        rows += [(*labels, each) for labels, each in zip(_DIVERGENCES, self.divergences, strict=False)]
        return [row for row in rows if row[0] != "AUC" or self.curve.kind == "roc"]

    def rows(self) -> list[tuple[str, Result]]:
        """Each label with its result."""
        return [(label, result) for label, _, result in self.labelled()]

    def subs(self, mapping: object = None, /, **by_name: object) -> "Summary":
        """The summary at other values of the parameters."""
        symbols = self.curve.free_symbols.union(*(each.symbols for each in self.divergences))
        values = read_values(symbols, mapping, by_name)
        area, index = self.auc.swept(values), self.gini.swept(values)
        curve = self.curve.substituted(values)
        return Summary(
            curve,
            area,
            index,
            _unless_debts(curve, lambda: [each.swept(values) for each in self.divergences]),
        )

    def latex(
        self, *, env: str | None = None, let: object = None, width: float | None = ARTICLE_WIDTH
    ) -> str:
        """One equation for each row, for display mathematics. The options are those of `Result.latex`."""
        rows = ((label, result) for _, label, result in self.labelled())
        return in_environment(listing(rows, self.conditions, let, width), env)

    def __repr__(self) -> str:
        rows = [(label, str(result)) for label, result in self.rows()]
        if self.conditions:
            rows.append(("where", ", ".join(map(str, self.conditions))))
        width = max(len(label) for label, _ in rows) + 2
        return "\n".join(label.ljust(width) + text.replace("\n", "\n" + " " * width) for label, text in rows)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex()}$"


def summary(curve: Curve, base: object = 2) -> Summary:
    """The curve with its AUC, Gini, both K-L terms and dinegentropy, as a table.

    >>> import sympy as sp, rocsym as rs
    >>> summary(rs.roc_from_cdf(rs.Beta(1, 3)), base=sp.E)
    ROC(q)              1 - (1 - q)^3
    AUC                 3/4
    Gini                1/2
    KL(controls‖cases)  2 - ln 3 nats
    KL(cases‖controls)  ln 3 - 2/3 nats
    Dinegentropy        4/3 nats
    """
    index = require_curve(curve, "summary").gini_of_its_own()
    area = area_behind(curve) if index is None else (1 + index) / 2

    def divergences() -> list[Result]:
        terms = kl_terms_in_nats(curve)
        return [in_base(each, base) for each in (*terms, sum_of_terms(terms))]

    return Summary(
        curve, area, gini_of_area(area) if index is None else index, _unless_debts(curve, divergences)
    )


def _unless_debts(curve: Curve, divergences: Callable[[], list[Result]]) -> tuple[Result, ...]:
    try:
        return tuple(divergences())
    except ConditionError:
        if isinstance(curve, WithDebts):
            return ()
        raise
