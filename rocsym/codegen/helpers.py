"""Functions that generated code brings along, as source text, since its library lacks them or gets them wrong."""

import re
from functools import cache
from importlib.resources import files

from rocsym.codegen.reference import library

# SciPy's bivariate normal CDF has only absolute accuracy, and R has none. Its derivative in the correlation is
# the density. Integrated from -1, with the correlation written as -cos 2t, every term is positive, so the tails
# keep their digits. The quadrature is tanh-sinh.
_BINORMAL = """\
def _binormal(h, k, rho):
    end, total = np.arccos(-rho) / 2, 0
    for u in np.arange(-448, 449) / 128:
        share = special.expit(np.pi * np.sinh(u))
        exponent = ((h + k) / np.sin(end * share))**2 + ((h - k) / np.cos(end * share))**2
        total = total + np.exp(-exponent / 8) * np.cosh(u) * share * (1 - share)
    overlap = special.ndtr(np.minimum(h, k)) - special.ndtr(-np.maximum(h, k))
    return np.maximum(overlap, 0) + np.where(end > 0, total * end / 128, 0)
"""

_BINORMAL_IN_R = """\
binormal <- function(h, k, rho) {
  end <- acos(-rho) / 2
  total <- 0
  for (u in (-448:448) / 128) {
    share <- plogis(base::pi * sinh(u))
    exponent <- ((h + k) / sin(end * share))^2 + ((h - k) / cos(end * share))^2
    total <- total + exp(-exponent / 8) * cosh(u) * share * (1 - share)
  }
  overlap <- pnorm(pmin(h, k)) - pnorm(-pmax(h, k))
  pmax(overlap, 0) + ifelse(rep_len(end > 0, length(total)), total * end / 128, 0)
}
"""

# SciPy's noncentral chi-squared tails go astray below about 1e-44, and R's upper one is accurate only absolutely.
# The law is a Poisson mixture of central ones. Its terms are positive, and peak at the Poisson mean or, in a tail,
# where k (k + df/2) = noncentrality x/4. More than 40 from the centre of the chi variable, a tail underflows.
_NONCENTRAL = """\
def _noncentral(side, df, noncentrality, x):
    def mixture(df, rate, x):
        peak = np.sqrt(df**2 / 16 + rate * x / 2) - df / 4
        low, high = min(peak, rate), max(peak, rate)
        if high > 3e5:  # the central tails lose digits from here on
            return np.nan
        k = np.arange(max(np.floor(low - 10 * low**0.5 - 40), 0), high + 10 * high**0.5 + 40)
        weights = special.softmax(np.append(0, np.cumsum(np.log(rate / k[1:]))))
        return weights @ getattr(stats.chi2, side)(x, df + 2 * k)

    df, noncentrality, x = np.broadcast_arrays(df, noncentrality, x)
    is_one = (side == "sf") & (noncentrality > 200) & (x < 1e-3)  # SciPy may raise an overflow there
    value = np.array(getattr(stats.ncx2, side)(np.where(is_one, 1e-3, x), df, noncentrality))
    far = (value < 1e-40) & (x > 0) & (np.abs(np.sqrt(x) - np.sqrt(df + noncentrality)) < 40)
    value[far] = [mixture(*each) for each in zip(df[far], noncentrality[far] / 2, x[far])]
    return value[()]
"""

_NONCENTRAL_IN_R = """\
noncentral <- function(lower, df, noncentrality, x) {
  mapply(function(df, rate, x) {
    gap <- sqrt(x) - sqrt(df + 2 * rate)
    if (is.na(gap)) return(NaN)
    if (abs(gap) >= 40) return(as.numeric((gap > 0) == lower))
    ends <- range(sqrt(df^2 / 16 + rate * x / 2) - df / 4, rate)
    if (ends[2] > 1e8) return(NaN)
    k <- max(floor(ends[1] - 10 * sqrt(ends[1]) - 40), 0):(ends[2] + 10 * sqrt(ends[2]) + 40)
    min(sum(dpois(k, rate) * pchisq(x, df + 2 * k, lower.tail = lower)), 1)
  }, df, noncentrality / 2, x)
}
"""

# SciPy's upper beta tail takes a dozen times as long as its lower one.
_BETA_ABOVE = """\
def _beta_above(a, b, x):
    a, b, x = np.broadcast_arrays(a, b, x)
    is_low = x < np.where(b < 500, 0.01, 0.5)  # betaincc is slow, so 1 - x is rounded where that is harmless
    value = special.betainc(np.where(is_low, a, b), np.where(is_low, b, a), np.where(is_low, x, 1 - x))
    value = np.where(is_low, 1 - value, value)
    small = is_low & (value < 0.1)
    value[small] = special.betaincc(a[small], b[small], x[small])
    return value[()]
"""

# Slow, but SciPy's hyp2f1(1, 65.88, 80.68, -6.31) is 0.565 for 0.163.
_BY_MPMATH = """\
def _by_mpmath(name, *columns):
    import mpmath

    def value(*args):
        function = getattr(mpmath, name) if isinstance(name, str) else lambda *x: name(mpmath.mp, *x)
        try:
            return float(function(*map(float, args))) if np.all(np.isfinite(args)) else np.nan
        except (TypeError, ValueError, ZeroDivisionError, mpmath.libmp.NoConvergence):
            return np.nan

    with mpmath.workdps(20):
        return np.vectorize(value, otypes=[float])(*columns)
"""

_TAME = """\
def _tame(x, most=1e308):
    # mpmath would not come back from, say, exp(exp(1e10)).
    if not -most < x < most:
        raise OverflowError
    return x
"""

_INVERT = """\
def _invert(mp, tail, p, guess):
    # The x at which tail(x) is p, by the secant method from a double.
    start = mp.mpf(guess) * (1 + 1e-12) + 1e-30 * (guess == 0), guess
    x = mp.findroot(lambda x: tail(x) / p - 1, start, tol=mp.eps * mp.fabs(start[0]), verify=False)
    if not mp.fabs(tail(x) / p - 1) < mp.eps * 2**40:
        raise ValueError("the quantile was not found")
    return x
"""

_PRECISELY = """\
def _precisely(steps, *columns):
    # At each point, the double that `steps` gives at a precision that its own error bound accepts, or NaN.
    import mpmath

    mp = mpmath.mp.clone()

    def value(point):
        for mp.prec in (200, 400, 1200, 3600, 8000) if np.all(np.isfinite(point)) else ():
            try:
                found, error = steps(mp, mp.ldexp(1, 40 - mp.prec), *[mp.mpf(each) for each in point])
                if error < 1e-17 * mp.fabs(found):
                    return float(found)
                if error + mp.fabs(found) < 1e-320:
                    return 0.0
            except (ArithmeticError, TypeError, ValueError, mpmath.libmp.NoConvergence):
                if mp.prec >= 1200:
                    break
        return np.nan

    points, places = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
    return np.array([value(point) for point in points.tolist()])[places.ravel()]
"""

PYTHON = {
    "_binormal": _BINORMAL,
    "_noncentral": _NONCENTRAL,
    "_beta_above": _BETA_ABOVE,
    "_by_mpmath": _BY_MPMATH,
    "_tame": _TAME,
    "_invert": _INVERT,
    "_precisely": _PRECISELY,
}
R = {"binormal": _BINORMAL_IN_R, "noncentral": _NONCENTRAL_IN_R}


def in_python(body: list[str]) -> list[str]:
    """Those that the body needs: from above, from on_arrays.py, and one that mpmath source carries too."""
    code, known = "\n".join(body), PYTHON
    if re.search(r"\b_(integral|root|series|on_lines)\(", code):
        known = known | _on_arrays()
    if "_meijer_g(" in code:
        known = known | {"_meijer_g": library.helpers()["_meijer_g"] + "\n"}
    return needed(known, body)


@cache
def _on_arrays() -> dict[str, str]:
    return {name: f"{text}\n" for name, text in library.definitions(_read("on_arrays.py")).items()}


@cache
def in_r(file: str) -> dict[str, str]:
    """The paragraphs of a file of R, each by the last function that it defines."""
    paragraphs = _read(file).strip().split("\n\n")
    return {re.findall(r"^(\w+) <- function", text, re.M)[-1]: text + "\n" for text in paragraphs}


def _read(file: str) -> str:
    return files(__package__).joinpath(file).read_text("utf-8")


def needed(helpers: dict[str, str], body: list[str]) -> list[str]:
    """Those that the body calls, and those that they call in turn."""
    found: list[str] = []
    while True:
        code = "\n".join([*body, *found])
        words = {*re.findall(r"\b\w+(?=\()|\b_\w+", code)}
        called = [text for name, text in helpers.items() if name in words]
        if called == found:
            return found
        found = called
