"""Probability laws."""

from rocsym.distributions.affine import affine as _affine
from rocsym.distributions.base import Law as _Law

# Arithmetic on a law makes a subclass of `Law`, which `base` cannot import. Whoever has a law has run this.
_Law.affine = _affine
