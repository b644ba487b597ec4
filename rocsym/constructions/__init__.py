"""Laws that the rules make from a density, a CDF or another law."""
