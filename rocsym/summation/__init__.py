"""Sums over the atoms of a law: one by one, in closed form, or with a bound on the rest."""
