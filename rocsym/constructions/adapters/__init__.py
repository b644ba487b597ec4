"""Laws from scipy.stats and sympy.stats. Only their parameters are read; the formulas are rocsym's own."""
