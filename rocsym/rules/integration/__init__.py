"""Definite integrals in closed form, by recognising kernels."""

from rocsym.rules.integration.engine import integrate

__all__ = ["integrate"]
