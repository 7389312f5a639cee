"""A game as the framework uses it: with misère applied, and the plugin's mistakes named."""

import functools
import reprlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from random import Random
from typing import Any, Generic

from cgt.errors import CycleError, Error, InputError, LimitError, RulesError
from cgt.model.cases import PLAIN, Case, Cases
from cgt.model.effects import is_self_contained
from cgt.model.snapshot import Snapshot, is_unchanged, snapshot
from cgt.model.turns import TurnCheck
from cgt.protocol import Board, Game, Outcome, P, defines
from cgt.protocol.boards.positions import slot_in
from cgt.protocol.notation import is_flat
from cgt.protocol.overrides import board_start, likeness, may_use, require_board_position
from cgt.protocol.scalars import plain_numbers
from cgt.protocol.space import Space
from cgt.runtime.faults import IMMUTABLE, fault, reason
from cgt.runtime.recipes import for_object, pointer_for, pointers

CONFIRMED = 100_000  # with more options than this, parse_move is taken at its word
READ_AT_ONCE = 5000  # options, where calls may share state; some games have billions
OPTIONS_IN_PLAY = 100  # options of each position in a random game
SEEN_IN_PLAY = 5000  # positions that tell whether a game has negative numbers
SHOWN_OF_CYCLE = 8  # positions
SHOWN = 200  # characters of a position in a message


def shorten(text: str) -> str:
    return text if len(text) <= SHOWN else text[:SHOWN] + "..."


def _least(position: object) -> int:
    """Return the least entry of an int or a flat tuple of ints, and 0 for any other position."""
    entries = position if isinstance(position, tuple) else (position,)
    return min(entries, default=0) if is_flat(entries) else 0


def _read_at_once(options: Iterable[P]) -> Iterable[P]:
    """Run a generator to its end before anything else can call the rules, or drop it."""
    rest = iter(options)
    first = list(islice(rest, READ_AT_ONCE))
    return first if len(first) < READ_AT_ONCE else chain(first, rest)


class Rules(Generic[P]):
    """Guarded access to a game of any kind. `kinds.rules_of` makes one.

    Hot loops take `quick_options`, and `diagnose` what it raises. They may call the game itself,
    unless it `may_share_state`.
    """

    has_points = False

    def __init__(self, game: Game[P], cases: type[Cases[P]]) -> None:
        self.game, self.name = game, type(game).__name__
        for method in ("start", *cases.required):
            if not defines(game, method):
                raise RulesError(f"{self.name} has no {method}() method. It needs one.")
        if game.misere not in (False, True):
            raise InputError(f"misere must be True or False, not {game.misere!r}.")
        self.cases = cases(game, self.show)
        self.has_turns = defines(game, "turn")
        self.has_results = defines(game, "result")
        self.has_parts = may_use(game, "parts")
        self.has_estimate = callable(getattr(type(game), "estimate", None))
        self._editable: dict[type, bool] = {}
        self._turn_checks: dict[type, TurnCheck[P] | None] = {}
        try:  # these make the group of any `symmetries`
            self.has_twins, self.likeness = may_use(game, "normalize"), likeness(game)
        except Error:
            raise
        except Exception as error:
            self.start()  # in case the mistake is there
            raise fault(error, f"in the symmetries of {self.name}") from error

    # Naming mistakes

    def show(self, position: P) -> str:
        """Format a position for a message, even if the game cannot."""
        try:
            return shorten(str(self.game.format(position)))
        except Exception:
            return reprlib.repr(position)

    def blame(self, error: Exception, position: Any) -> Error:
        """Turn an exception from the game into an error that names the position."""
        return fault(error, f"in {self.name} at position {self.show(position)}")

    def diagnose(self, error: Exception, position: P) -> Error:
        """Name the mistake behind an exception from a hot loop, by running the skipped guards."""
        if not isinstance(error, Error | MemoryError):
            try:
                self.some_options(position, 1000)
            except RulesError as named:
                return named
        return self.blame(error, position)

    def cycle(self, path: list[P], repeated: P, problem: str) -> CycleError:
        """Return the error for a path that has come back to `repeated`, showing the cycle."""
        names = [self.show(position) for position in (*path[path.index(repeated) :], repeated)]
        if len(names) > SHOWN_OF_CYCLE:
            names[SHOWN_OF_CYCLE - 2 : -1] = ["..."]
        return CycleError(f"{self.name} has a cycle, {' -> '.join(names)}, {problem}.")

    def call(self, method: str, position: Hashable) -> Any:
        """Call one of the game's methods by name, and blame the game for what it raises."""
        try:
            return getattr(self.game, method)(position)
        except Exception as error:
            raise self.blame(error, position) from error

    # Positions

    def start(self) -> P:
        try:
            start = self.game.start()
            self._require_hashable(start, "start() returns")
        except Exception as error:
            raise fault(error, f"in {self.name}.start()") from error
        return self._validated(start, like=None)

    @functools.cached_property
    def board_start(self) -> P | None:
        """The start, if this is a board game."""
        return board_start(self.game)

    def admit(self, position: P) -> P:
        """Validate a position that comes from outside, and return its stored form."""
        return self._validated(position, like=None if self._validates else self.board_start)

    def accepts(self, position: P) -> bool:
        """Say whether `admit` takes a position."""
        try:
            self.admit(position)
        except InputError:
            return False
        return True

    @functools.cached_property
    def _validates(self) -> bool:
        return defines(self.game, "validate")

    def _validated(self, position: P, like: P | None) -> P:
        try:
            if like is not None:
                require_board_position(self.game, like, position)
            stored = self.game.validate(plain_numbers(position))
        except ValueError as error:
            shown = shorten(repr(position))
            raise InputError(
                f"{shown} is not a position of {self.name}: {reason(error)}"
            ) from error
        except Exception as error:
            raise self.blame(error, position) from error
        if stored is None:
            raise RulesError(f"{self.name}.validate() returns nothing. Return the position.")
        try:
            hash(stored)
        except TypeError:
            recipe = pointers(for_object(stored))
            raise InputError(
                f"{shorten(repr(stored))} is not a position. {IMMUTABLE}{recipe}"
            ) from None
        return stored

    def read(self, text: str) -> P:
        """Return the position that a user's text stands for."""
        shown = shorten(text.strip())
        try:
            position = self.game.validate(self.game.parse(text.strip()))
            if (least := _least(position)) < 0 and not self._allows_negatives:
                raise ValueError(f"{least} is negative, and the game has no validate() to allow it")
        except ValueError as error:
            raise InputError(f"Cannot read the position {shown!r}: {reason(error)}") from error
        except Exception as error:
            raise fault(error, f"in {self.name} reading {shown!r}") from error
        return self.admit(position)

    @functools.cached_property
    def _allows_negatives(self) -> bool:
        """Whether the game parses or validates for itself, or random play meets a negative."""
        if self._validates or defines(self.game, "parse"):
            return True
        play = self.random_play(self.start(), Random(0), OPTIONS_IN_PLAY)
        games = islice(play, SEEN_IN_PLAY)
        return any(_least(each) < 0 for position, options in games for each in (position, *options))

    def format(self, position: P) -> str:
        return str(self._answer("format", position))

    def board(self, position: P) -> Board | None:
        board = self.call("board", position)
        if not isinstance(board, Board | None):
            raise RulesError(f"{self.name}.board() must return a cgt.Board or None.")
        return board

    def normalize(self, position: P) -> P:
        try:
            twin = self.game.normalize(position)
        except Exception as error:
            raise self.blame(error, position) from error
        self._require_hashable(twin, "normalize() returns")
        return plain_numbers(twin)

    def parts(self, position: P) -> list[P]:
        try:
            return [*self.game.parts(position)] if self.has_parts else [position]
        except Exception as error:
            raise self.blame(error, position) from error

    # Moves

    @functools.cached_property
    def may_share_state(self) -> bool:
        """Whether one call of the rules might disturb another, as with make and unmake.

        A search leaves a generator waiting while it asks about other positions, and drops it at a
        cutoff. So the options of such rules are read at once.
        """
        return not is_self_contained(self.game)

    def cases_at(self, position: P, given: object = None) -> Sequence[Case]:
        """Return all of a position's cases, or only that of the player or the throw given."""
        try:
            cases = self.cases.at(position)
        except Exception as error:
            raise self.blame(error, position) from error
        if given is None:
            return cases
        if chosen := [case for case in cases if case.given == given]:
            return chosen
        raise InputError(self.cases.unknown(position, given))

    def options(self, position: P, case: Case | None = None) -> Iterator[P]:
        """Yield the options of one case or of all, in the game's order, repeats included."""
        try:
            before = snapshot(position) if self.is_editable(position) else None
            turn_check = self.turn_check(position)
            for each in self.cases.at(position) if case is None else [case]:
                method = f"{self.cases.method(each)}()"
                options = self.cases.checked_options(position, each)
                if options is None:
                    raise RulesError(f"{self.name}.{method} returns nothing. Yield the options.")
                if before:
                    options = self._unedited(options, position, before, method)
                if self.may_share_state:
                    options = _read_at_once(options)
                if turn_check:
                    options = turn_check.checked(position, options)
                source = f"{method} yields"
                for option in options:
                    self._require_hashable(option, source)
                    yield plain_numbers(option)
        except Exception as error:
            raise self.blame(error, position) from error

    def quick_options(self, root: P) -> Callable[[P, Case], Iterable[P]]:
        """Return `options` with only the guards against mistakes that would raise nothing."""
        if self.is_editable(root):
            return self.options
        options = self._options_at_once if self.may_share_state else self.cases.options
        turn_check = self.turn_check(root)
        if turn_check is None:
            return options
        return lambda position, case: turn_check.checked(position, options(position, case))

    def _options_at_once(self, position: P, case: Case) -> Iterable[P]:
        return _read_at_once(self.cases.options(position, case))

    def options_to_rate(self, position: P, case: Case, most: int) -> list[P]:
        """List the options of one case, repeats included. Raise LimitError past the `most`."""
        try:
            options = list(islice(self.quick_options(position)(position, case), most + 1))
        except Exception as error:
            raise self.diagnose(error, position) from error
        if len(options) > most:
            raise LimitError(f"{self.show(position)} has over {most:,} moves to rate.")
        return options

    def some_options(self, position: P, most: int, case: Case | None = None) -> list[P]:
        """Return the distinct options among the first `most`."""
        return list(dict.fromkeys(islice(self.options(position, case), most)))

    def has_more_options(self, position: P, than: int) -> bool:
        return next(islice(self.options(position), than, None), None) is not None

    def random_play(self, root: P, random: Random, most: int) -> Iterator[tuple[P, list[P]]]:
        """Play random games for ever, yielding each position with up to `most` options.

        A finished position is given the root as its option.
        """
        options = [root]
        while True:
            position = random.choice(options)
            options = self.some_options(position, most) or [root]
            yield position, options

    def name_move(self, position: P, option: P, case: Case = PLAIN) -> str:
        try:
            name = self.cases.name_move(position, option, case)
        except Exception as error:
            raise self.blame(error, position) from error
        if name is None:
            raise RulesError(f"{self.name}.name_move() returns nothing at {self.show(position)}.")
        return str(name)

    def read_move(self, position: P, text: str, case: Case = PLAIN) -> P:
        """Return the option that a player's words stand for."""
        try:
            option = self.cases.parse_move(position, text.strip(), case)
            legal = list(islice(self.options(position, case), CONFIRMED))
            if len(legal) < CONFIRMED and option not in legal:
                raise ValueError("it is not one of the legal moves")
            return option
        except ValueError as error:
            raise InputError(f"Cannot play {shorten(text.strip())!r}: {reason(error)}") from error
        except Exception as error:
            raise self.blame(error, position) from error

    def show_throw(self, throw: Hashable) -> str:
        return str(self._answer("show_throw", throw))

    # Turns and endings

    @property
    def why_last_move_may_not_decide(self) -> str | None:
        if self.has_turns:
            return "it has turn(), so a player may move again"
        if self.has_results:
            return "it has result(), so play may end in a tie, or otherwise than by the last move"
        return None

    def is_over(self, position: P) -> bool:
        return not self.some_options(position, 1)

    def result(self, position: P) -> Outcome:
        """Return the outcome of a finished position, misère included."""
        result = self.call("result", position)
        if isinstance(result, bool) or result not in (-1, 0, 1):
            raise RulesError(
                f"{self.name}.result() returns {result!r} at position {self.show(position)}. "
                "Return cgt.Outcome.WIN, DRAW or LOSS."
            )
        return Outcome(-result if self.game.misere else result)

    def points(self, position: P, option: P) -> int:
        """Return what a move gains at once. Only a scoring game has any points."""
        return 0

    def score(self, position: P) -> int:
        """Return what a finished position gains for the player to move: by default, 1 for a win."""
        return int(self.result(position))

    def turn(self, position: P) -> int:
        turn = self.call("turn", position)
        if turn not in (0, 1):
            raise RulesError(
                f"{self.name}.turn() returns {turn!r} at position {self.show(position)}. "
                "Return 0 or 1."
            )
        return int(turn)

    def passes_turn(self, position: P, option: P) -> bool:
        """Return whether the other player moves next."""
        return not self.has_turns or self.turn(position) != self.turn(option)

    def turn_check(self, position: P) -> TurnCheck[P] | None:
        """Return the check that moves from positions of this type need, if they need any."""
        if type(position) not in self._turn_checks:
            self._turn_checks[type(position)] = self._new_turn_check(position)
        return self._turn_checks[type(position)]

    def _new_turn_check(self, position: P) -> TurnCheck[P] | None:
        if self.has_turns or self.cases.players:  # to a partizan game, next() means nothing
            return None
        slot = slot_in(position)
        if slot is None:
            return None
        check = TurnCheck(slot, self.name, self.show)
        if (start := self.board_start) is not None:
            # Show it the first move of the game, as play from a late position may have few.
            with suppress(Exception):
                next(check.checked(start, self.cases.options(start, self.cases.at(start)[0])))
        return check

    # Spaces

    def space(self, root: P) -> Space[P] | None:
        space: Space[P] | None = self.call("space", root)
        if space is None:
            return None
        needs = ("rank", "unrank", "__contains__")
        if not (isinstance(getattr(space, "size", None), int) and set(needs) <= set(dir(space))):
            raise RulesError(
                f"{self.name}.space() must return an object with an int size, "
                "and the methods rank, unrank and __contains__."
            )
        try:
            if root not in space:
                raise RulesError(f"{self.name}.space() does not hold its root, {self.show(root)}.")
        except Exception as error:
            raise self.blame(error, root) from error
        return space

    def checked_rank(self, space: Space[P], position: P) -> int:
        """Return a position's rank in the space, checking that `unrank` gives it back."""
        rank = space.rank(position)
        if not 0 <= rank < space.size or space.unrank(rank) != position:
            raise RulesError(
                f"In the space of {self.name}, {self.show(position)} has rank {rank}, "
                "but unrank() does not give it back."
            )
        return rank

    def require_descent(
        self, space: Space[P], position: P, rank: int, options: Iterable[P]
    ) -> None:
        """Refuse, by name, a move that leaves the space or does not lower the rank."""
        for option in options:
            if option not in space:
                problem = "leaves the space"
            elif not 0 <= space.rank(option) < rank:
                problem = f"does not lower the rank ({rank} to {space.rank(option)})"
            else:
                continue
            raise RulesError(
                f"In {self.name}, the move from {self.show(position)} to {self.show(option)} "
                f"{problem}. Mend space(), or remove it."
            )

    def _answer(self, method: str, position: Any) -> object:
        if (answer := self.call(method, position)) is None:
            raise RulesError(f"{self.name}.{method}() returns nothing at {self.show(position)}.")
        return answer

    def _require_hashable(self, position: object, source: str) -> None:
        if position is None:
            raise RulesError(f"{self.name}.{source} None, which is no position.")
        try:
            hash(position)
        except TypeError as error:
            raise RulesError(
                f"{self.name}.{source} {reprlib.repr(position)}: {error}. {IMMUTABLE}"
                + pointer_for(position)
            ) from None

    def is_editable(self, position: P) -> bool:
        """Say whether a position has mutable parts, going by the first seen of its type."""
        if type(position) not in self._editable:
            self._editable[type(position)] = bool(snapshot(position))
        return self._editable[type(position)]

    def _unedited(
        self, options: Iterable[P], position: P, before: Snapshot, method: str
    ) -> Iterator[P]:
        """Yield the options, raising RulesError as soon as the game edits a position in place."""
        watched: list[tuple[P, Snapshot]] = [(position, before)]
        for option in options:
            self._require_unchanged(watched, method)
            if len(watched) == 1:
                self._require_hashable(option, f"{method} yields")
                watched.append((option, snapshot(option)))  # which might be used again
            yield option
        self._require_unchanged(watched, method)

    def _require_unchanged(self, watched: list[tuple[P, Snapshot]], method: str) -> None:
        for position, before in watched:
            if not is_unchanged(position, before):
                raise RulesError(
                    f"{self.name}.{method} changes its position in place. {IMMUTABLE}"
                    + pointer_for(position)
                )
