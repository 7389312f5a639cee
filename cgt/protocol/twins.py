"""How much the twins that a game's `normalize` merges are known to have in common."""

from enum import IntEnum


class Likeness(IntEnum):
    """Each level includes those before it. A built-in game declares its own as `_likeness`."""

    UNKNOWN = 0  # `normalize` was written for other rules
    VALUE = 1  # all that a plugin promises
    PLAY = 2  # the same moves, up to twins, and so the same remoteness
    MIRRORS = 3  # and play from the start that reaches one of them can reach all
