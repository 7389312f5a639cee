"""The default caption of a board game's picture: the side to move, and the other fields."""

from collections.abc import Callable
from functools import singledispatch
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cgt.protocol.boards.forms import Form
    from cgt.protocol.boards.pieces import Pieces
    from cgt.protocol.game import Game

LONGEST_TURN = 100  # moves of one player in a row, that are followed


def caption(game: "Game[Any]", form: "Form", position: Any) -> str:
    pieces, parts = form.pieces(position), []
    if tells_the_mover(game, lambda each: form.pieces(each) if form.fits(each) else None, position):
        side = pieces.mover
        if len(side) > 1:
            side = f"{('first', 'second')[pieces.turn]} side ({' '.join(side)})"
        parts.append(f"{side} to move")
    for key, value in form.others(position).items():
        label = f"position[{key}]=" if isinstance(key, int) else ""  # any other has its name
        parts.append(label + form.write(key, value))
    return ", ".join(parts)


@singledispatch  # a partizan game has its own
def tells_the_mover(
    game: "Game[Any]", pieces_of: "Callable[[Any], Pieces | None]", position: Any
) -> bool:
    """Whether the `Pieces` of a position is known to say who is to move.

    A game that never calls `next()` has the first side to move for ever, which means nothing. So
    this asks to see it: the second side to move here, or after a turn from here or from the start.
    """

    def is_second(each: object) -> bool:
        pieces = pieces_of(each)
        return pieces is not None and pieces.turn == 1

    if is_second(position):
        return True
    ends = (_after_a_turn(game, each) for each in (position, game.start()))
    return any(map(is_second, ends))


def _after_a_turn(game: "Game[Any]", position: Any) -> Any:
    """Play first options until the other player is to move, or the game ends or repeats."""
    seen = {position}
    while (option := first_option(game, position)) is not None and option not in seen:
        if _passes_turn(game, position, option) or len(seen) > LONGEST_TURN:
            return option
        seen.add(position := option)
    return position


def _passes_turn(game: "Game[Any]", position: Any, option: Any) -> bool:
    try:
        return game.turn(option) != game.turn(position)
    except NotImplementedError:  # the players alternate
        return True


@singledispatch  # a game of chance has its own
def first_option(game: "Game[Any]", position: Any) -> Any:
    """Return an option of a position, or None if it has none."""
    return next(iter(game.options(position) or ()), None)
