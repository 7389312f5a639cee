"""The default names of a board game's moves: asking the game for them, and finding one typed."""

from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cgt.protocol.boards.forms import Form
    from cgt.protocol.boards.move_names import MoveNames
    from cgt.protocol.game import Game, P

# A move's name depends on the other moves, so all are named at once. These are the latest.
_named: deque[tuple[object, object, "MoveNames"]] = deque(maxlen=8)


def board_names(game: "Game[P]", position: "P", method: str, *throw: object) -> "MoveNames":
    """Name all the options that a method of a board game gives, such as `left_options`."""
    from cgt.protocol.boards.move_names import MoveNames

    question = (position, method, throw)
    for asked, earlier, names in tuple(_named):
        if asked is game and earlier == question:
            return names
    names = MoveNames(_form(game), position, getattr(game, method)(position, *throw), game.format)
    _named.appendleft((game, question, names))
    return names


def match_board_move(game: "Game[P]", named: "dict[str, P]", text: str) -> "P":
    """Find the one option that a player's words fit, or raise ValueError with the likely ones."""
    from cgt.protocol.boards.typed_moves import loose_matches, suggestion

    if text.strip() in named:
        return named[text.strip()]
    matches: list[P] = loose_matches(named, text, _form(game).equipment.layout.names)
    if len(matches) == 1:
        return matches[0]
    with suppress(ValueError):  # a move may also be called by the position that it leaves
        if not matches and (option := game.validate(game.parse(text))) in named.values():
            return option
    raise ValueError(suggestion(named, text, matches))


def _form(game: "Game[Any]") -> "Form":
    form: Form = game._notation.form  # type: ignore[attr-defined]  # noqa: SLF001
    return form
