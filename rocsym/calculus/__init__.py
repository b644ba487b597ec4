"""Integrals, sums and monotonicity, within one case of a derivation."""
