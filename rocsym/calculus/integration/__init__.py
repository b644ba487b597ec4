"""Definite integrals in closed form, by recognising kernels."""

from rocsym.calculus.integration.engine import integrate

__all__ = ["integrate"]
