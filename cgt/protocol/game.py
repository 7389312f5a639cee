"""What a game is: a start, and the options of each position. All else is optional."""

import inspect
import reprlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, singledispatch
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar, cast
from weakref import WeakSet

from cgt.errors import RulesError
from cgt.protocol import parameters, sources
from cgt.protocol.board import Board
from cgt.protocol.board_captions import caption
from cgt.protocol.board_moves import board_names, match_board_move
from cgt.protocol.boards.declared import DeclaredSymmetries, declared_symmetries
from cgt.protocol.boards.positions import slot_in
from cgt.protocol.notation import Notation
from cgt.protocol.space import Space
from cgt.protocol.twins import symmetric

if TYPE_CHECKING:
    from cgt.protocol.boards.forms import Form

Position: TypeAlias = Hashable
P = TypeVar("P", bound=Position)
T = TypeVar("T")

_checked: WeakSet[type] = WeakSet()  # the game classes whose hooks are known to fit

# By method, such as `__add__`. Sums stand above this module, so games/operators.py enters them
# here. Each returns None for an operand that it does not take.
OPERATORS: dict[str, Callable[..., "Game[Any] | None"]] = {}


class Outcome(IntEnum):
    """How a position ends under best play, for the player to move."""

    LOSS = -1
    DRAW = 0
    WIN = 1

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Outcome.{self.name}"


def replace(position: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    """Return a tuple with one entry changed.

    >>> cgt.replace((3, 4, 5), 1, 0)
    (3, 0, 5)
    """
    entries = list(position)
    entries[index] = value
    return tuple(entries)


@dataclass(frozen=True)
class Game(Generic[P]):
    """The base class of the rules of a game for two players. Define `start` and `options`.

    >>> class Takeaway(cgt.Game[int]):
    ...     def start(self):
    ...         return 10
    ...     def options(self, heap):
    ...         return [heap - taken for taken in (1, 2) if taken <= heap]
    >>> cgt.solve(Takeaway()).best_moves()
    [Move(name='9', to=9, outcome=Outcome.WIN)]

    The fields of a subclass, which must then be a frozen dataclass, are the game's parameters.
    Games add and negate: `G + H`, `G - H`, `G + 1` and `3 * G` are each a `Sum`.

    The other methods are optional. So are these members, which `Game` itself does not define:

    - `moves(position)`, in place of `options`, yields `(move, option)`. `str(move)` names the move.
    - `estimate(position)` returns a number that is higher if the position looks better for the
      player to move. A search tries the most promising moves first.
    - `symmetries`, in a game on `Pieces`, is a tuple of each `Symmetry` that the rules respect.

    Attributes:
        misere: Whether the wins and losses of finished positions are swapped. Always write the
            rules for normal play.
    """

    misere: bool = field(default=False, kw_only=True)

    def __init_subclass__(cls, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        sources.remember(cls)
        bases = filter(is_kind, cls.__mro__[1:])
        hooks = {name for base in bases for name, value in vars(base).items() if callable(value)}
        parameters.declare(cls, reserved=hooks)

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        parameters.fields(cls)  # finishes a class that needed no decorator
        if cls not in _checked:
            _require_fitting_hooks(cls)
            _checked.add(cls)
        return super().__new__(cls)

    def start(self) -> P:
        """Return the position in which play begins: any immutable, hashable value."""
        raise NotImplementedError

    def options(self, position: P) -> Iterable[P]:
        """Yield every position that one move reaches; none once the game is over."""
        # This is compiled from its source, so `checked_moves` does the checking.
        for _, option in self.moves(position):  # type: ignore[attr-defined]
            yield option

    def result(self, position: P) -> Outcome:
        """Return the outcome for the player to move, who has no move left. By default, a loss."""
        return Outcome.LOSS

    def turn(self, position: P) -> int:
        """Return whose move it is, 0 or 1. Unless a game defines this, the players alternate."""
        raise NotImplementedError

    @symmetric
    def normalize(self, position: P) -> P:
        """Return the one position that stands for this one and its twins, such as mirror images.

        A search stores only that one, so twins must have the same winner; see `symmetric`. By
        default it is the least of the position's images under a board game's `symmetries`.
        """
        declared = self._declared_symmetries
        return position if declared is None else declared.least(position)

    def space(self, root: P) -> Space[P] | None:
        """Return a numbering of all that `root` can reach, in which every move lowers the number.

        A solver then need not store the positions. By default there is none.
        """
        return None

    def parts(self, position: P) -> Iterable[P]:
        """Return the independent components, each a position. A move is made in just one."""
        return (position,)

    def validate(self, position: P) -> P:
        """Return a position from a user in the form that the rules use, or raise ValueError."""
        return position

    def fitted_to(self, position: P) -> Self:
        """Return this game, with the parameters that only shape the start taken from a position.

        Output then names the board that was really solved.
        """
        return self

    def parse(self, text: str) -> P:
        """Return the position that some text stands for. Raise ValueError if there is none."""
        position: P = self._notation.parse(text)
        return position

    def format(self, position: P) -> str:
        """Return one line of text for a position, which `parse` reads back."""
        return self._notation.format(position)

    def name_move(self, position: P, option: P) -> str:
        """Return what players call the move from `position` to `option`."""
        if not has_moves(type(self)):
            return default_name(self, position, option)
        for move, reached in checked_moves(self, position):
            if reached == option:
                return str(move)
        raise ValueError(f"no move leads to {self.format(option)}")

    def parse_move(self, position: P, text: str) -> P:
        """Return the option that a player's words stand for. Raise ValueError if none does."""
        return match_move(self, dict(named_options(self, position)), text)

    def board(self, position: P) -> Board | None:
        """Return a picture of a position, or None to show it as text. A `Pieces` has its own."""
        form = form_of(self)
        if form is None or not form.fits(position):
            return None
        return Board(form.pieces(position), caption=caption(self, form, position))

    def __neg__(self) -> "Game[Any]":
        return _operate("__neg__", self)

    def __add__(self, other: object) -> "Game[Any]":
        return _operate("__add__", self, other)

    def __radd__(self, other: object) -> "Game[Any]":
        return _operate("__radd__", self, other)

    def __sub__(self, other: object) -> "Game[Any]":
        return _operate("__sub__", self, other)

    def __rsub__(self, other: object) -> "Game[Any]":
        return _operate("__rsub__", self, other)

    def __mul__(self, count: int) -> "Game[Any]":
        return _operate("__mul__", self, count)

    def __rmul__(self, count: int) -> "Game[Any]":
        return _operate("__rmul__", self, count)

    def __getstate__(self) -> object:
        # What is cached is internal, and a pickled game must open in every later release.
        state, cached = super().__getstate__(), ("_notation", "_declared_symmetries")
        if not isinstance(state, dict):
            return state
        return {name: value for name, value in state.items() if name not in cached}

    @cached_property
    def _notation(self) -> Notation:
        start = self.start()
        if slot_in(start) is None:
            return Notation(start, type(self))
        from cgt.protocol.board_notation import notation_for

        return notation_for(start, type(self))

    @cached_property
    def _declared_symmetries(self) -> DeclaredSymmetries[P] | None:
        return declared_symmetries(self, may_swap=True)


def _operate(method: str, game: Game[Any], *others: object) -> "Game[Any]":
    """Apply an operator. A plugin's own goes first, whichever base class or operand has it."""
    if inherited := getattr(super(Game, game), method, None):
        return cast("Game[Any]", inherited(*others))
    reflected = method.replace("__", "__r", 1)
    gives_way = any(_has_own(other, reflected) for other in others)
    made = None if gives_way else OPERATORS[method](game, *others)
    return cast("Game[Any]", NotImplemented if made is None else made)


def _has_own(operand: object, method: str) -> bool:
    if not isinstance(operand, Game):
        return False
    return any(method in vars(cls) for cls in type(operand).__mro__ if cls is not Game)


@parameters.shown.register(Game)
def _shown(game: Game[Any]) -> str:
    """Write a game that is another's parameter, as in `Snort(graph=path:3)`."""
    values = parameters.shown_values(game)
    settings = [f"{name}={value}" for name, value in values.items() if name != "misere"]
    return f"{type(game).__name__}({', '.join(settings)})"


@parameters.shown.register(tuple)
def _shown_terms(values: tuple[object, ...]) -> object:
    """Write the games of a sum. Any other tuple stays as it is."""
    if values and all(isinstance(value, Game) for value in values):
        return " + ".join(str(parameters.shown(game)) for game in values).replace(" + -", " - ")
    return values


def symmetries_of(game: Game[P]) -> DeclaredSymmetries[P] | None:
    """Return a board game's `symmetries`, unless a `normalize` of its own takes their place."""
    return game._declared_symmetries if owner(game, "normalize") is Game else None  # noqa: SLF001


def form_of(game: Game[P]) -> "Form | None":
    """Return the form of a board game's positions, or None for any other game."""
    try:
        notation = game._notation  # noqa: SLF001
    except Exception:  # a game with a notation of its own may have no use for its start
        return None
    return getattr(notation, "form", None)


def is_kind(cls: type) -> bool:
    """Whether this is `Game`, or another of the base classes that the protocol offers."""
    return cls.__module__.startswith("cgt.protocol.")


def owner(game: Game[P], member: str) -> type:
    """Return the class that defines a member of a game."""
    return next(cls for cls in type(game).__mro__ if member in vars(cls))


def has_moves(cls: type[Game[P]]) -> bool:
    """Whether a game is played by its `moves`, as it has no `options` method."""
    return cls.options is Game.options and callable(getattr(cls, "moves", None))


def _require_fitting_hooks(cls: type[Game[P]]) -> None:
    """Raise if a member is named like a hook, a method that cgt calls, but cannot serve as it."""
    fields = parameters.fields(cls)
    for name, arguments in _hooks_of(cls).items():
        member = inspect.getattr_static(cls, name, None)
        if name in ("estimate", "moves") and (member is None or name in fields):
            continue  # `Game` has neither, so a game may lack them or have parameters so named
        if not _takes(member, arguments):
            raise RulesError(
                f"{cls.__name__}.{name} is named like the method {name}({', '.join(arguments)}), "
                "which cgt calls, but does not fit it. Rename it, or make it that method."
            )
    if "moves" not in fields and (parent := _parent_that_ignores_moves(cls)):
        raise RulesError(
            f"{cls.__name__}.moves() would be ignored, as the game is played by "
            f"{parent.__name__}.options(). Override options(), or rename moves() if it is a helper."
        )


def _hooks_of(cls: type[Game[P]]) -> dict[str, list[str]]:
    """Return the hooks of a game's kind, each with the names of its arguments."""
    hooks = {"estimate": ["position"]}
    if cls.options is Game.options:
        hooks["moves"] = ["position"]
    for kind in filter(is_kind, reversed(cls.__mro__)):
        for name, method in vars(kind).items():
            if inspect.isfunction(method) and not name.startswith("_"):
                hooks[name] = list(inspect.signature(method).parameters)[1:]
    return hooks


def _takes(member: object, arguments: list[str]) -> bool:
    """Whether a member of a class is a method that can be called with these arguments."""
    if isinstance(member, property | cached_property):
        return False
    if isinstance(member, staticmethod):
        member = member.__func__
    else:
        member = member.__func__ if isinstance(member, classmethod) else member
        arguments = ["self", *arguments]
    if not inspect.isfunction(member):  # a decorator's object, whose arguments cannot be known
        return callable(member) or hasattr(member, "__get__")
    try:
        inspect.signature(member, follow_wrapped=False).bind(*arguments)
    except TypeError:
        return False
    return True


def _parent_that_ignores_moves(cls: type[Game[P]]) -> type | None:
    """Find the class whose `options` a game inherits, if the game adds a `moves` to no effect."""
    with_options = [base for base in cls.__mro__ if "options" in vars(base)]
    parent, kind = with_options[0], next(filter(is_kind, with_options))
    if kind is not Game or parent is Game:  # no other kind has the hook `moves`
        return None
    if hasattr(parent, "moves") or not callable(getattr(cls, "moves", None)):
        return None
    code = getattr(inspect.unwrap(cls.options), "__code__", None)
    return None if code and "moves" in code.co_names else parent


def is_named_by_moves(game: Game[P]) -> bool:
    """Whether `moves` gives the names too, as no `name_move` overrules it."""
    return has_moves(type(game)) and type(game).name_move is Game.name_move


def checked_moves(
    game: Game[P], position: P, show: Callable[[P], str] = reprlib.repr
) -> Iterator[tuple[object, P]]:
    """Yield the pairs of a game's `moves`, and raise RulesError on anything else."""

    def mistake(what: str) -> RulesError:
        return RulesError(
            f"{type(game).__name__}.moves() {what} at position {show(position)}. "
            "Yield pairs: (move, option)."
        )

    moves = game.moves(position)  # type: ignore[attr-defined]
    if moves is None:
        raise mistake("returns nothing")
    for pair in moves:
        # Unpacking is no test: a string or a set of two would pass it.
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise mistake(f"yields {reprlib.repr(pair)}")
        yield pair[0], pair[1]


def has_board_names(game: Game[P]) -> bool:
    """Whether a game's moves are named by what they change on its board."""
    is_default = is_kind(owner(game, "name_move")) and not has_moves(type(game))
    return is_default and form_of(game) is not None


def default_name(game: Game[P], position: P, option: P, *throw: object) -> str:
    """Name a move by what it changes on the board, or else by the position that it leaves."""
    names = board_names(game, position, "options", *throw).names if form_of(game) else {}
    return names.get(option) or game.format(option)


@singledispatch  # so that a sum can have its own, with no new member of `Game`
def named_options(game: Game[Any], position: Any) -> Iterator[tuple[str, Any]]:
    """Yield each name of a move with its option. An option may have several names."""
    if is_named_by_moves(game):
        return ((str(move), option) for move, option in checked_moves(game, position))
    if has_board_names(game):
        return board_names(game, position, "options").spelt_options()
    return ((game.name_move(position, option), option) for option in game.options(position))


def match_move(game: Game[P], named: dict[str, P], text: str) -> P:
    """Find the option that a player's words stand for: by its exact name, or else loosely."""
    if has_board_names(game):
        return match_board_move(game, named, text)
    for spell in (str.strip, _loosely):
        matches = {option for name, option in named.items() if spell(name) == spell(text)}
        if len(matches) == 1:
            return matches.pop()
    if is_kind(owner(game, "name_move")) and not has_moves(type(game)):
        # Then a move is called by the position that it leaves.
        option = game.validate(game.parse(text))
        if option in named.values():
            return option
    raise ValueError("it is not one of the legal moves")


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()
