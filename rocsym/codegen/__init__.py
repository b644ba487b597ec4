"""Formulas as double-precision code that keeps its digits in the tails, and raises its precision where they cancel."""
