"""The two groups that a test tells apart."""

from enum import IntEnum


class Group(IntEnum):
    """It is also the place of the group's law, mass or rate in any pair of them."""

    CONTROLS = 0
    CASES = 1

    @property
    def other(self) -> "Group":
        return Group(1 - self)


CONTROLS, CASES = Group
