"""The helpers that mpmath source carries along. Those that a formula uses are copied out, with their comments.

A number here is an exact `Fraction` or an interval that holds the true value. Every name begins with an
underscore, or is reserved, so that no argument of a formula hides one.
"""
