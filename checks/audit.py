"""Run rocsym's verification on scikit-learn, SciPy, PyTorch and R's pROC, and say what was skipped.

python checks/audit.py [--full] [sklearn] [scipy] [torch] [proc]
"""

import contextlib
import importlib.util
import io
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import sympy as sp

import rocsym as rs
from rocsym.cli import main as command
from rocsym.verification.report import describe

FULL = "--full" in sys.argv
X = sp.Symbol("x")


def show(name, report):
    print(
        f"{name}: {report.verdict}, {len(report.failures)} of {len(report.checks)} points failed", flush=True
    )
    if FULL and not report:
        print(report, end="\n\n")
    elif not report:
        check = report.example or (report.worst if report.failures else report.unchecked[0])
        print(f"    {describe(check.inputs)}: {check.remark or check.value}, exact {check.exact}")
        if report.diagnosis:
            print("   ", report.diagnosis)


def member(family, suffix=""):
    return family(**{each.name: sp.Symbol(each.name + suffix) for each in family.parameters})


def audit_sklearn():
    import sklearn
    from sklearn import metrics

    print("scikit-learn", sklearn.__version__)
    show("roc_auc_score", rs.verify_on_scores(metrics.roc_auc_score, rs.auc))
    for end in (0.05, 0.2, 0.5):
        measure = partial(rs.auc, fpr=(0, end), standardize=True)
        show(
            f"roc_auc_score(max_fpr={end})",
            rs.verify_on_scores(partial(metrics.roc_auc_score, max_fpr=end), measure),
        )
    show(
        "average_precision_score", rs.verify_on_scores(metrics.average_precision_score, rs.average_precision)
    )


def audit_scipy():
    import scipy
    from scipy import stats

    print("SciPy", scipy.__version__)
    laws = {
        rs.Normal: lambda mean, sd: stats.norm(mean, sd),
        rs.Logistic: lambda loc, scale: stats.logistic(loc, scale),
        rs.Laplace: lambda loc, scale: stats.laplace(loc, scale),
        rs.Cauchy: lambda loc, scale: stats.cauchy(loc, scale),
        rs.Gumbel: lambda loc, scale: stats.gumbel_r(loc, scale),
        rs.StudentT: lambda df, loc, scale: stats.t(df, loc, scale),
        rs.Exponential: lambda rate: stats.expon(scale=1 / rate),
        rs.Gamma: lambda shape, rate: stats.gamma(shape, scale=1 / rate),
        rs.ChiSquared: lambda df: stats.chi2(df),
        rs.InverseGamma: lambda shape, scale: stats.invgamma(shape, scale=scale),
        rs.Weibull: lambda shape, scale: stats.weibull_min(shape, scale=scale),
        rs.Rayleigh: lambda scale: stats.rayleigh(scale=scale),
        rs.HalfNormal: lambda scale: stats.halfnorm(scale=scale),
        rs.Nakagami: lambda shape, spread: stats.nakagami(shape, scale=spread**0.5),
        rs.Frechet: lambda shape, scale: stats.invweibull(shape, scale=scale),
        rs.GeneralizedGamma: lambda shape, scale, power: stats.gengamma(shape, power, scale=scale),
        rs.LogNormal: stats.lognorm,
        rs.Pareto: lambda shape, scale: stats.pareto(shape, scale=scale),
        rs.Lomax: lambda shape, scale: stats.lomax(shape, scale=scale),
        rs.LogLogistic: lambda shape, scale: stats.fisk(shape, scale=scale),
        rs.BetaPrime: lambda a, b: stats.betaprime(a, b),
        rs.SinghMaddala: lambda a, b, q: stats.burr12(a, q, scale=b),
        rs.Dagum: lambda a, b, p: stats.burr(a, p, scale=b),
        rs.InverseGaussian: lambda mean, shape: stats.invgauss(mean / shape, scale=shape),
        rs.NoncentralChiSquared: lambda df, noncentrality: stats.ncx2(df, noncentrality),
        rs.Rice: lambda nu, scale: stats.rice(nu / scale, scale=scale),
        rs.Uniform: lambda low, high: stats.uniform(low, high - low),
        rs.Beta: lambda a, b: stats.beta(a, b),
        rs.Triangular: lambda low, mode, high: stats.triang((mode - low) / (high - low), low, high - low),
        rs.Binomial: lambda n, p: stats.binom(n, p),
        rs.Poisson: lambda rate: stats.poisson(rate),
        rs.Geometric: lambda p: stats.geom(p),
        rs.NegativeBinomial: lambda n, p: stats.nbinom(n, p),
    }
    for family, frozen in laws.items():
        law = member(family)
        if family is rs.LogNormal:  # SciPy takes exp(meanlog), which would overflow here and not in SciPy
            law = rs.LogNormal(sp.log(sp.Symbol("scale", positive=True)), sp.Symbol("s"))
        for tail in ("cdf", "sf"):
            function = partial(_tail, frozen, tail)
            show(f"{family.__name__} {tail}", rs.verify(function, getattr(law, tail)(X), timeout=30))


def _tail(frozen, tail, x, **parameters):
    return getattr(frozen(**parameters), tail)(x)


def audit_torch():
    import torch
    from torch import distributions as td

    print("PyTorch", torch.__version__)
    laws = {
        rs.Normal: lambda mean, sd: td.Normal(mean, sd),
        rs.Laplace: td.Laplace,
        rs.Cauchy: td.Cauchy,
        rs.Gumbel: td.Gumbel,
        rs.Exponential: td.Exponential,
        rs.Gamma: lambda shape, rate: td.Gamma(shape, rate),
        rs.HalfNormal: td.HalfNormal,
        rs.LogNormal: lambda meanlog, sdlog: td.LogNormal(meanlog, sdlog),
        rs.Pareto: lambda shape, scale: td.Pareto(scale, shape),
        rs.Uniform: td.Uniform,
        rs.Beta: lambda a, b: td.Beta(a, b),
        rs.Bernoulli: lambda p: td.Bernoulli(p),
        rs.Poisson: td.Poisson,
        rs.Geometric: lambda p: td.Geometric(p),
    }

    def build(family, suffix, point):
        values = {each.name: point[each.name + suffix] for each in family.parameters}
        return laws[family](
            **{name: torch.tensor(value, dtype=torch.float64) for name, value in values.items()}
        )

    def divergence(first, second, **point):
        return td.kl_divergence(build(first, "0", point), build(second, "1", point))

    for first in laws:
        for second in laws:
            usual = {f"{name}{n}": value for name, value in _USUAL.items() for n in "01"}
            try:
                divergence(first, second, **usual)
            except NotImplementedError:
                continue
            result = rs.kl_divergence(member(first, "0"), member(second, "1"))
            name = f"KL({first.__name__}‖{second.__name__})"
            show(name, rs.verify(partial(divergence, first, second), result, timeout=30))


_USUAL = dict.fromkeys(
    ("mean", "sd", "loc", "scale", "rate", "shape", "meanlog", "sdlog", "low", "a", "b", "p"), 0.5
)
_USUAL["high"] = 0.75


def audit_proc():
    versions = 'cat("pROC", format(packageVersion("pROC")), "on R", format(getRversion()))'
    print(subprocess.run(["Rscript", "-e", versions], capture_output=True, text=True, check=True).stdout)
    runs = {
        'auc, direction "<"': ("auc", "<"),
        'auc, direction "auto" (the default)': ("auc", "auto"),
        "partial auc": ("auc(fpr=(0, 0.2))", "<", "0.2", "FALSE"),
        "corrected partial auc": ("auc(fpr=(0, 0.2), standardize=True)", "<", "0.2", "TRUE"),
    }
    for name, (measure, *options) in runs.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as text:
            path = str(Path(folder, "vectors.csv"))
            command(["vectors", "--scores", "--measure", measure, "--output", path])
            subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), path, *options], check=True)
            status = command(["verify", path])
        headline, *rest = text.getvalue().splitlines()
        shown = (
            [line for line in rest if FULL or line.startswith(("Diagnosis", "Worst", "  "))] if status else []
        )
        print(f"{name}: {headline}", *shown, sep="\n    ")
    audit_delong()


def audit_delong():
    """On 200 seeded pairs of markers, of 12 to 20,000 subjects, with few ties or many."""
    random, tables, exact = np.random.default_rng(0), [], []
    for index, size in enumerate(np.geomspace(12, 20_000, 200).astype(int)):
        labels = np.append([0, 0, 0, 1, 1, 1], random.random(size - 6) < random.uniform(0.05, 0.95))
        first = random.normal(labels / 2)
        first, second = (each.round(index % 4) for each in (first, random.normal(first)))
        tables.append(np.column_stack([np.full(size, index), labels, first, second]))
        test = rs.delong_test(labels, first, second)
        variance = rs.delong_variance(rs.roc_from_scores(labels, first))
        exact.append([float(each) for each in (variance, test.covariance, test.p_value)])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "markers.csv")
        np.savetxt(path, np.vstack(tables), "%.10g", ",", header="set,label,first,second", comments="")
        script = Path(__file__).with_name("audit_delong.R")
        theirs = subprocess.run(["Rscript", script, path], capture_output=True, text=True, check=True).stdout
    agree = np.isclose(
        np.loadtxt(io.StringIO(theirs)), exact, rtol=1e-9, atol=[0, 1e-18, 0]
    )  # a covariance may be 0
    for name, column in zip(("var", "cov", "roc.test"), agree.T, strict=True):
        print(f"DeLong's {name}: {column.sum()} of {len(column)} agree")


def has_proc():
    probe = ["Rscript", "-e", "library(pROC)"]
    return shutil.which("Rscript") and subprocess.run(probe, capture_output=True, check=False).returncode == 0


AUDITS = {
    "sklearn": (audit_sklearn, partial(importlib.util.find_spec, "sklearn"), "pip install scikit-learn"),
    "scipy": (audit_scipy, partial(importlib.util.find_spec, "scipy"), "pip install scipy"),
    "torch": (audit_torch, partial(importlib.util.find_spec, "torch"), "pip install torch==2.13.0"),
    "proc": (audit_proc, has_proc, "apt install r-cran-proc"),
}

if __name__ == "__main__":
    for name in [each for each in sys.argv[1:] if each != "--full"] or AUDITS:
        audit, is_there, remedy = AUDITS[name]
        if is_there():
            audit()
        else:
            print(f"Skipped {name}, which is not installed: {remedy}")
        print()
