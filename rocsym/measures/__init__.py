"""Curves and indices: each is a definition and calls to the rules."""
