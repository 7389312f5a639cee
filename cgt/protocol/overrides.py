"""Which methods a game has of its own, and which it may take from a built-in game."""

from collections.abc import Collection

from cgt.protocol import parameters
from cgt.protocol.game import Game, P, is_kind, owner
from cgt.protocol.kinds import HeapGame, has_independent_heaps

PRESENTATION = (
    *("start", "fitted_to", "parse", "format", "name_move", "parse_move", "board"),
    *("show_throw", "estimate"),
)


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "cgt"


def defines(game: Game[P], method: str) -> bool:
    """Whether a game has its own version of an optional method."""
    source = owner(game, method)
    if isinstance(game, HeapGame) and source is HeapGame:
        if method in ("parts", "normalize"):
            return has_independent_heaps(game)
        return method in ("start", "options", "validate")
    return not is_kind(source)


def has_rules_of(game: object, original: type, apart_from: Collection[str] = ()) -> bool:
    """Whether a game is `original`, or a subclass that changes only its defaults and looks."""
    harmless = {*PRESENTATION, *apart_from, *parameters.fields(original), "_needs_decorator"}
    return isinstance(game, original) and all(
        getattr(type(game), name) is getattr(original, name)
        for name in dir(original)
        if name not in harmless and not name.startswith("__")
    )
