"""What a game declares of its twins: the positions that its `normalize` maps to the same one."""

from enum import IntEnum

from cgt.protocol.marks import Method, has_mark, marked

MARK = "_is_symmetric"  # the attribute that `symmetric` sets on a function


class Likeness(IntEnum):
    """How much twins have in common. Each level includes those before it."""

    NOTHING = 0  # `normalize` was written for other rules, or for the other convention of play
    WINNER = 1
    VALUE = 2  # in any sum
    PLAY = 3  # the same moves up to twins, and so the same remoteness, score and cycles


def symmetric(normalize: Method) -> Method:
    """Declare that the twins of a game's `normalize` are one position seen two ways.

    Twins are the positions that `Game.normalize` makes one. With this decorator on that method,
    they are merged for every question, and not only for who wins.

    >>> class Piles(cgt.games.Nim):
    ...     @cgt.symmetric
    ...     def normalize(self, heaps):
    ...         return tuple(sorted(heaps))
    >>> cgt.solve(Piles(), solver="dfs", remoteness=True).remoteness()
    15
    """
    misplaced = "@cgt.symmetric belongs on the line above a game's `def normalize`."
    return marked(normalize, MARK, misplaced)


def is_symmetric(normalize: object) -> bool:
    """Whether a method has been declared `symmetric`."""
    return has_mark(normalize, MARK)
