"""The errors that rocsym raises. Each message names the cause and, where there is one, a remedy."""


class RocsymError(Exception):
    """The base of every error that rocsym raises on purpose."""


class ParameterError(RocsymError, ValueError):
    """An argument is not of the kind, or not in the range, that the call needs."""


class ConditionError(RocsymError, ValueError):
    """A formula was used outside its conditions, or the quantity does not exist for these laws."""


class DerivationError(ConditionError):
    """The quantity may well exist, but it is past what the rules can derive. This never becomes a condition."""


class PrecisionError(RocsymError, ArithmeticError):
    """The digits asked for could not be established."""
