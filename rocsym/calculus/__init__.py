"""Integrals, signs, trends and equations in one variable, within one case of a derivation."""
