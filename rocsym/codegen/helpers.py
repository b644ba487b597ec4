"""Functions that generated code brings along, as source text, since its library lacks them or gets them wrong."""

# SciPy's bivariate normal CDF has only absolute accuracy, and R has none. Its derivative in the correlation is
# the density. Integrated from -1, with the correlation written as -cos 2t, every term is positive, so the tails
# keep their digits. The quadrature is tanh-sinh.
_BINORMAL = """\
def binormal(h, k, rho):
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

# Slow, but SciPy's hyp2f1(1, 65.88, 80.68, -6.31) is 0.565 for 0.163.
_BY_MPMATH = """\
def by_mpmath(name, *columns):
    import mpmath

    def value(*args):
        try:
            return float(getattr(mpmath, name)(*map(float, args))) if np.all(np.isfinite(args)) else np.nan
        except (TypeError, ValueError, ZeroDivisionError, mpmath.libmp.NoConvergence):
            return np.nan

    with mpmath.workdps(20):
        return np.vectorize(value, otypes=[float])(*columns)
"""

PYTHON = {"binormal": _BINORMAL, "by_mpmath": _BY_MPMATH}
R = {"binormal": _BINORMAL_IN_R}


def needed(helpers: dict[str, str], body: list[str]) -> list[str]:
    """The lines of those that the body calls."""
    called = [text for name, text in helpers.items() if any(f"{name}(" in line for line in body)]
    return "".join(called).splitlines()
