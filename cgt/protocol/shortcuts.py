"""`@cgt.shortcut`: a method that states a theorem, and which of a game's apply as it is played."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, overload

from cgt.errors import RulesError
from cgt.protocol.game import Game, is_kind
from cgt.protocol.kinds import ChanceGame, PartizanGame
from cgt.protocol.marks import Method

MARK = "_holds_in_both_conventions"  # the attribute that `shortcut` sets on a function
PLACE = "@cgt.shortcut belongs on the line above a method of a game."


@overload
def shortcut(method: Method, /) -> Method: ...
@overload
def shortcut(*, both_conventions: bool) -> Callable[[Method], Method]: ...
def shortcut(method: object = None, /, *, both_conventions: bool = False) -> object:
    """Declare that a method says what theory knows of a position, or else returns None.

    It returns an `Outcome` for the player to move, a Grundy value, a score or a `Value`; or the
    least and the most that the mover can get. In a partizan game it may also take the mover. It is
    used only in the game's default convention of play, unless it holds in `both_conventions`.

    >>> game = cgt.games.Domineering()
    >>> game.by_counting(game.parse("./."), "right")  # which has this decorator
    Outcome.LOSS
    >>> cgt.solve(game, winner=True).shortcuts
    ['by_counting']
    """

    def declare(method: Any) -> Any:
        function = getattr(method, "__func__", method)  # of a static method or a class method
        if isinstance(function, type) or not callable(function):
            raise RulesError(PLACE)
        setattr(function, MARK, both_conventions)
        return method

    return declare if method is None else declare(method)


class Shortcut(NamedTuple):
    """One of a game's shortcuts."""

    name: str
    takes_mover: bool
    in_both_conventions: bool


def shortcuts_of(game: Game[Any]) -> list[Shortcut]:
    """List the shortcuts that a game has or inherits."""
    marks = shortcut_names(type(game))
    return [Shortcut(name, _takes_mover(game, name), mark) for name, mark in marks.items()]


def shortcut_names(cls: type) -> dict[str, bool]:
    """Say of each shortcut, in the order of writing, whether it holds in both conventions."""
    members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
    return {name: mark for name, each in members.items() if (mark := _mark_of(each)) is not None}


def _mark_of(member: object) -> bool | None:
    """Find the mark above or below a method's other decorators."""
    if isinstance(member, staticmethod | classmethod):
        return _mark_of(member.__func__)
    if not callable(member):
        return None
    mark = getattr(member, MARK, None)
    if isinstance(mark, bool):
        return mark
    return _mark_of(getattr(member, "__dict__", {}).get("__wrapped__"))


def _takes_mover(game: Game[Any], name: str) -> bool:
    """Raise RulesError unless a method can be called as a shortcut."""
    where = f"{type(game).__name__}.{name}"
    if isinstance(game, ChanceGame):
        raise RulesError(f"{where} is a shortcut, which a game of chance cannot have.")
    if any(is_kind(cls) and hasattr(cls, name) for cls in type(game).__mro__):
        raise RulesError(f"{where} is a method that cgt calls. Give the shortcut another name.")
    signature = inspect.signature(getattr(game, name))
    is_partizan = isinstance(game, PartizanGame)
    if is_partizan and _accepts(signature, 2):
        return True
    if _accepts(signature, 1):
        return False
    mover = ", or that and the mover" if is_partizan else " and nothing else"
    raise RulesError(f"{where} is a shortcut, so it must take a position{mover}.")


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True
