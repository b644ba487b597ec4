import sympy as sp

a, b, c, d, k, n, s, u, v = sp.symbols("a b c d k n s u v", positive=True)
s0, s1, k0, k1 = sp.symbols("s0 s1 k0 k1", positive=True)
m, m0, m1, x = sp.symbols("m m0 m1 x", real=True)
R = sp.Rational


def agrees(result, expected, digits=25):
    """Whether a result has the digits of a value that was found elsewhere."""
    expected = sp.Float(expected, digits + 10) if isinstance(expected, str) else sp.N(expected, digits + 10)
    return abs(result.evalf(digits + 2) - expected) <= abs(expected) / 10**digits
