"""Seeded laws with ordinary parameters, and rocsym's side of the measures in `brute`."""

from fractions import Fraction

import rocsym as rs


def random_law(family, generator):
    def draw(low, high):
        return Fraction(generator.randint(4 * low, 4 * high), 4)

    if family is rs.Uniform or family is rs.Triangular:
        low, first, second = draw(-1, 1), draw(0, 2), draw(0, 2) + Fraction(1, 4)
        return family(low, *[low + first] * (family is rs.Triangular), low + first + second)
    return family(
        **{
            each.name: draw(-1, 2) if str(each.domain) == "real" else draw(0, 3) + Fraction(1, 2)
            for each in family.parameters
        }
    )


def curve_of(controls, cases, order):
    return rs.lr_roc(controls, cases) if order == "ratio" else rs.roc(controls, cases, order)


MEASURES = {
    "at 0.1": lambda curve: curve(0.1),
    "at 0.7": lambda curve: curve(0.7),
    "auc": rs.auc,
    "auc to 0.3": lambda curve: rs.auc(curve, fpr=(0, 0.3)),
    "youden": rs.youden,
    "equal error": rs.equal_error_rate,
    "precision at 0.2": lambda curve: rs.average_precision(curve, 0.2),
}
