"""Verify rocsym's own generated code over many closed forms: as a function, in Python, in mpmath and, if present, in R.

python checks/generated_code.py [PART OF A NAME]
"""

import inspect
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from math import isclose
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
    for first, second in [*zip(families, families, strict=True), *MIXED]:
        laws, name = (member(first, 0), member(second, 1)), f"{first.__name__}-{second.__name__}"
        yield f"{name} K-L", partial(rs.kl_divergence, *laws)
        yield f"{name} AUC", lambda laws=laws: rs.auc(rs.roc(*laws))
        yield f"{name} ROC", lambda laws=laws: rs.roc(*laws).formula


def in_r(result, points):
    """A function that looks up what the R code gave at these points."""
    names = [name for name in inspect.signature(result.to_function()).parameters if name in points[0]]
    columns = (", ".join(float(point[name]).hex() for point in points) for name in names)
    call = f"formula({', '.join(f'c({column})' for column in columns)})"
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "formula.R")
        script.write_text(f'{result.to_code("r")}\ncat(sprintf("%.17g", rep_len({call}, {len(points)})))\n')
        run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True, timeout=120)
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


def main(part=""):
    languages = ["to_function", "Python", *["R"] * bool(shutil.which("Rscript")), "mpmath"]
    verdicts = {language: Counter() for language in languages}
    points = {language: Counter() for language in languages}
    for name, derive in formulas():
        if part not in name:
            continue
        try:
            result = derive()
        except rs.RocsymError:
            continue
        report = None
        for language in languages if result.form == "closed" else ():
            try:
                if language == "to_function":
                    function = result.to_function()
                elif language != "R":
                    exec(result.to_code(language), namespace := {})
                    function = namespace["formula"]
                else:
                    result.to_code("r")
                    function = in_r(result, [check.inputs for check in report.checks])
            except rs.ParameterError as error:
                verdicts[language]["refused"] += 1
                print(f"{name}, {language}: {error}")
                continue
            if language == "mpmath":
                found = [
                    in_mpmath(function, check) for check in report.checks[::10] if check.exact is not None
                ]
                verdict = "wrong" if False in found else "raises at some" if None in found else "correct"
                verdicts[language][verdict] += 1
                points[language].update(all=len(found), failed=len(found) - found.count(True))
                if verdict != "correct":
                    print(f"{name}, mpmath: {verdict}", flush=True)
                continue
            if not (report and agrees(function, report)):
                report = rs.verify(function, result, timeout=20)
            verdicts[language][report.verdict] += 1
            points[language].update(all=len(report.checks), failed=len(report.failures))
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
