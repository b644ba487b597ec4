"""Names for the parameters of tests."""


def named(value):
    """Its text without any address, since every worker must collect the same names."""
    return str(value).split(" at 0x")[0]
