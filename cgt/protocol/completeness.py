"""What a game declares of its `parts`: that they leave out nothing which has a move."""

from typing import Any

from cgt.protocol.game import Game, owner
from cgt.protocol.kinds import HeapGame
from cgt.protocol.marks import Method, has_mark, marked
from cgt.protocol.overrides import is_built_in, may_use

MARK = "_is_complete"  # the attribute that `complete` sets on a function


def complete(parts: Method) -> Method:
    """Declare that every move of a position is a move in just one of its `parts`, and conversely.

    Without that, `Game.parts` may leave out what is worth 0 in normal play, such as two equal
    heaps. So only complete parts are used in misère play.

    >>> class Heaps(cgt.games.Nim):
    ...     @cgt.complete
    ...     def parts(self, heaps):
    ...         return [(heap,) for heap in heaps]
    >>> cgt.solve(Heaps((2, 2), misere=True)).misere_form()
    *[2[2]]
    """
    return marked(parts, MARK, "@cgt.complete belongs on the line above a game's `def parts`.")


def has_complete_parts(game: Game[Any]) -> bool:
    """Whether a game has `parts` that are declared complete, for the rules that it now has."""
    if not may_use(game, "parts"):
        return False
    source = owner(game, "parts")
    parts = vars(source)["parts"]
    # `parts = Cram.parts` borrows the method, but its declaration was about Cram's rules.
    is_borrowed = is_built_in(parts) and not is_built_in(source)
    return source is HeapGame or (has_mark(parts, MARK) and not is_borrowed)
