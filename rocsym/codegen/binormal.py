"""The bivariate normal distribution function, as source text. SciPy's has only absolute accuracy, and R has none.

Its derivative in the correlation is the density (Plackett's identity). Integrated from -1, with the correlation
written as -cos 2t, every term is positive, so the tails keep their digits. The quadrature is tanh-sinh.
"""

PYTHON = """\
def binormal(h, k, rho):
    end, total = np.arccos(-rho) / 2, 0
    for u in np.arange(-448, 449) / 128:
        share = special.expit(np.pi * np.sinh(u))
        exponent = ((h + k) / np.sin(end * share))**2 + ((h - k) / np.cos(end * share))**2
        total = total + np.exp(-exponent / 8) * np.cosh(u) * share * (1 - share)
    overlap = special.ndtr(np.minimum(h, k)) - special.ndtr(-np.maximum(h, k))
    return np.maximum(overlap, 0) + np.where(end > 0, total * end / 128, 0)
"""

R = """\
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
