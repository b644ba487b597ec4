"""Verify generated code for closed forms, integrals, roots and sums: as a function, in Python, mpmath and R.

python checks/generated_code.py [PART OF A NAME]
"""

import inspect
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from math import isclose, isnan
from pathlib import Path

import sympy as sp

import rocsym as rs
from rocsym.distributions.families import FAMILIES

X = sp.Symbol("x")
MIXED = [
    (rs.Normal, rs.Laplace),
    (rs.Laplace, rs.Normal),
    (rs.Logistic, rs.Normal),
    (rs.Gumbel, rs.Normal),
    (rs.Exponential, rs.Gamma),
    (rs.Gamma, rs.Exponential),
    (rs.Exponential, rs.Weibull),
    (rs.Weibull, rs.Gamma),
    (rs.LogNormal, rs.Gamma),
    (rs.HalfNormal, rs.Exponential),
    (rs.Uniform, rs.Normal),
    (rs.Pareto, rs.Exponential),
    (rs.Frechet, rs.LogNormal),
    (rs.Poisson, rs.NegativeBinomial),
]


def member(family, index):
    return family(**{each.name: sp.Symbol(f"{each.name}{index}") for each in family.parameters})


def formulas():
    """Names, and calls that derive the results."""
    families = [*FAMILIES, rs.Bernoulli, rs.Binomial, rs.Poisson, rs.Geometric]
    for family in families:
        law = member(family, "")
        for method in ("pdf", "cdf", "sf", "quantile"):
            yield f"{family.__name__} {method}", partial(getattr(law, method), X)
        yield f"{family.__name__} Gini", lambda law=law: rs.gini(rs.lorenz_curve(law))
    binormal = rs.roc(member(rs.Normal, 0), member(rs.Normal, 1))
    yield "binormal partial AUC", partial(rs.auc, binormal, fpr=(0, X))
    yield "binormal cut-off", lambda: rs.best_threshold(rs.roc(rs.Normal(0, 1), member(rs.Normal, 1)))
    yield "shifted logistic AUC", lambda: rs.auc(rs.roc(rs.Logistic(0, 1), rs.Logistic(X, 1)))
    two = rs.Mixture([(1, rs.Normal(0, 1)), (1, member(rs.Normal, 0))])
    yield "normal mixture ROC", lambda: rs.roc(two, rs.Normal(1, 1)).formula
    yield "normal mixture K-L", partial(rs.kl_divergence, two, rs.Normal(1, 1))
    yield "proper binormal ROC", lambda: rs.lr_roc(rs.Normal(0, 1), rs.Normal(X, 2)).formula
    for first, second in [*zip(families, families, strict=True), *MIXED]:
        laws, name = (member(first, 0), member(second, 1)), f"{first.__name__}-{second.__name__}"
        yield f"{name} K-L", partial(rs.kl_divergence, *laws)
        yield f"{name} AUC", lambda laws=laws: rs.auc(rs.roc(*laws))
        yield f"{name} ROC", lambda laws=laws: rs.roc(*laws).formula


def in_r(result, points, one_by_one):
    """A function that looks up what the R code gave at these points."""
    names = [name for name in inspect.signature(result.to_function()).parameters if name in points[0]]
    columns = (", ".join(float(point[name]).hex() for point in points) for name in names)
    arguments = ", ".join(f"c({column})" for column in columns)
    at_one = "function(...) tryCatch(formula(...), error = function(e) NaN)"
    call = f"mapply({at_one}, {arguments})" if one_by_one else f"formula({arguments})"
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "formula.R")
        script.write_text(f'{result.to_code("r")}\ncat(sprintf("%.17g", rep_len({call}, {len(points)})))\n')
        run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True, timeout=600)
    values = map(float, run.stdout.replace("NA", "NaN").split())
    table = dict(zip((tuple(point.values()) for point in points), values, strict=True))
    return lambda **point: table[tuple(point.values())]


def in_mpmath(function, check):
    """Whether the reference implementation gives the exact value, or None if it raises."""
    try:
        return isclose(function(**check.inputs), float(check.exact), rel_tol=1e-13, abs_tol=1e-320)
    except ArithmeticError:
        return None


def agrees(function, report):
    """Whether it gives what other code gave that was judged correct. That spares finding the exact values again."""
    return all(isclose(function(**check.inputs), check.value, rel_tol=1e-11) for check in report.checks)


def at_one_point(function, check):
    """Whether source with an integral, a root or a sum gives nine digits, or None if it gives up."""
    try:
        value = function(**check.inputs)
    except ValueError:
        return None
    return None if isnan(value) else isclose(value, float(check.exact), rel_tol=1e-9, abs_tol=1e-299)


def main(part=""):
    languages = ["to_function", "Python", *["R"] * bool(shutil.which("Rscript")), "mpmath"]
    verdicts, points = defaultdict(Counter), defaultdict(Counter)
    for name, derive in formulas():
        if part not in name:
            continue
        try:
            result = derive()
        except rs.RocsymError:
            continue
        report = None
        is_closed = result.form == "closed"
        for language in languages if is_closed else [each for each in languages if each != "mpmath"]:
            column = language if is_closed else f"{language}, not closed"
            try:
                if language == "to_function":
                    function, by_integral = result.to_function(), False
                elif language != "R":
                    exec(source := result.to_code(language), namespace := {})
                    by_integral = "sure digits" in source
                    function = namespace["formula"]
                else:
                    by_integral = "sure digits" in result.to_code("r")
                    function = in_r(result, [check.inputs for check in report.checks], by_integral)
            except rs.ParameterError as error:
                verdicts[column]["refused"] += 1
                print(f"{name}, {language}: {error}")
                continue
            if language == "mpmath" or by_integral:
                judge, checks = (
                    (in_mpmath, report.checks[::10])
                    if language == "mpmath"
                    else (at_one_point, report.checks)
                )
                found = [judge(function, check) for check in checks if check.exact is not None]
                verdict = "wrong" if False in found else "raises at some" if None in found else "correct"
                verdicts[column][verdict] += 1
                points[column].update(all=len(found), failed=len(found) - found.count(True))
                if verdict != "correct":
                    print(
                        f"{name}, {language}: {verdict} ({found.count(None)} of {len(found)} raise)",
                        flush=True,
                    )
                continue
            if not (report and agrees(function, report)):
                report = rs.verify(function, result, timeout=20)
            verdicts[column][report.verdict] += 1
            points[column].update(all=len(report.checks), failed=len(report.failures))
            if not report:
                worst = report.worst if report.failures else report.unchecked[0]
                print(
                    f"{name}, {language}: {report.verdict} at {len(report.failures)} of {len(report.checks)}; "
                    f"{worst.inputs} gave {worst.value} for {worst.exact} {worst.remark}",
                    flush=True,
                )
    for language, counts in verdicts.items():
        print(
            f"{language}: {dict(counts)}; {points[language]['failed']} of {points[language]['all']} points failed"
        )
    return any(counts["wrong"] for counts in verdicts.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
