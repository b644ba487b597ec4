"""How the command ends."""

from enum import IntEnum


class Status(IntEnum):
    """The exit statuses other than success."""

    INCOMPLETE = 1  # the formulas were printed, but a decimal is missing
    BAD_INPUT = 2
    INTERRUPTED = 130
