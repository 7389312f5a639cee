"""Games in the form that their text gives them, before they are simplified.

`{-1|1}` and `0` have one value but different options. That matters to an ordinal sum, and in
misère play. Each game here knows its value, and makes its options only when they are asked for.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from cgt.errors import InputError, ValueTooLarge
from cgt.values import operations
from cgt.values.forms import ZERO, Form
from cgt.values.loopy import values as loopy
from cgt.values.loopy.values import AnyValue, add, build, negate, require_loopfree
from cgt.values.operations import LEFT, RIGHT, OutcomeClass

MOST_MOVES = 50_000  # that misère play will try, outside canonical forms


@dataclass(frozen=True)
class Written(ABC):
    """A game with the options that its text gives it. `value` is its canonical form."""

    value: AnyValue

    @abstractmethod
    def _make_options(self, player: int) -> Sequence["Written"]: ...

    @cached_property
    def _options(self) -> dict[int, Sequence["Written"]]:
        return {}

    def options(self, player: int) -> Sequence["Written"]:
        # They are kept, or each level of a nested base would make those below it again.
        if player not in self._options:
            self._options[player] = self._make_options(player)
        return self._options[player]

    def option_values(self, player: int) -> tuple[AnyValue, ...]:
        return _values(self.options(player))


@dataclass(frozen=True)
class Canonical(Written):
    """A game in canonical form: a name such as `3/4` or `^*`, or a function's result."""

    def _make_options(self, player: int) -> Sequence[Written]:
        return [Canonical(option) for option in loopy.options(self.value, player)]


@dataclass(frozen=True)
class Braces(Written):
    left: tuple[Written, ...] = field(hash=False)
    right: tuple[Written, ...] = field(hash=False)

    def _make_options(self, player: int) -> Sequence[Written]:
        return self.right if player == RIGHT else self.left


@dataclass(frozen=True)
class Negative(Written):
    game: Written

    def _make_options(self, player: int) -> Sequence[Written]:
        return [negative(option) for option in self.game.options(1 - player)]


@dataclass(frozen=True)
class Sum(Written):
    first: Written
    second: Written

    def _make_options(self, player: int) -> Sequence[Written]:
        in_first = [plus(option, self.second) for option in self.first.options(player)]
        in_second = [plus(self.first, option) for option in self.second.options(player)]
        return in_first + in_second


@dataclass(frozen=True)
class Multiple(Written):
    """The sum of two or more copies of a game."""

    game: Written
    count: int

    def _make_options(self, player: int) -> Sequence[Written]:
        others = multiple(self.game, self.count - 1)
        return [plus(others, option) for option in self.game.options(player)]


@dataclass(frozen=True)
class OrdinalSum(Written):
    base: Written
    branch: Written

    def _make_options(self, player: int) -> Sequence[Written]:
        in_branch = [ordinal_sum(self.base, option) for option in self.branch.options(player)]
        return [*self.base.options(player), *in_branch]


@dataclass(frozen=True)
class Cyclic(Written):
    """A game that is written with `pass` or a label."""

    def _make_options(self, player: int) -> Sequence[Written]:
        raise InputError(
            "This depends on the form of a game that is written with a cycle. "
            "For its canonical form, write canonical(G)."
        )


class Unfinished(Written):
    """A game within braces that has a label of those, or of braces around them, among its moves."""

    __eq__, __hash__, __setattr__ = object.__eq__, object.__hash__, object.__setattr__

    def __init__(self) -> None:
        self.by_player: tuple[Sequence[Written], Sequence[Written]] = (), ()
        self.labels = {self}  # that it uses, and that are still open

    @property
    def value(self) -> NoReturn:
        raise InputError("A label can stand only as an option in braces, as in a{0|||a|*||*}.")

    def _make_options(self, player: int) -> Sequence[Written]:
        return self.value

    def define(self, left: Sequence[Written], right: Sequence[Written]) -> Written:
        """Give it its options. Return the finished game, unless it has a label that is open."""
        left, right = ([self if to is PASS else to for to in moves] for moves in (left, right))
        self.by_player = left, right
        inner = [to for to in (*left, *right) if isinstance(to, Unfinished)]
        self.labels = set().union(*(to.labels for to in inner)) - {self}
        if self.labels:
            return self
        return Cyclic(loopy.of_graph(self, self._graph()))

    def _graph(self) -> dict["Unfinished", Any]:
        graph: dict[Unfinished, Any] = {}
        waiting = [self]
        while waiting:
            if (game := waiting.pop()) not in graph:
                graph[game] = [
                    [to if isinstance(to, Unfinished) else to.value for to in moves]
                    for moves in game.by_player
                ]
                waiting += [
                    to for moves in game.by_player for to in moves if isinstance(to, Unfinished)
                ]
        return graph


PASS = Unfinished()
EMPTY = Canonical(ZERO)


def braces(
    left: Sequence[Written], right: Sequence[Written], label: Unfinished | None = None
) -> Written:
    """Return {left | right}. Its options may have used a `label` for it."""
    if any(isinstance(option, Unfinished) for option in (*left, *right)):
        return (label or Unfinished()).define(left, right)
    return Braces(build(_values(left), _values(right)), tuple(left), tuple(right))


def negative(game: Written) -> Written:
    value = negate(game.value)
    return Canonical(value) if isinstance(game, Canonical) else Negative(value, game)


def plus(first: Written, second: Written) -> Written:
    if first == EMPTY:
        return second
    if second == EMPTY:
        return first
    return Sum(add(first.value, second.value), first, second)


def multiple(game: Written, count: int) -> Written:
    if count < 0:
        return negative(multiple(game, -count))
    if count < 2:
        return game if count else EMPTY
    return Multiple(loopy.multiple(game.value, count), game, count)


def times(count: Written, game: Written) -> Written:
    """Return a multiple of a game. The integer may come second, unless both are integers."""
    for factor, other in ((count, game), (game, count)):
        integer = operations.as_integer(factor.value) if isinstance(factor.value, Form) else None
        if integer is not None:
            return multiple(other, integer)
    raise InputError("A multiple needs an integer. For any other factor, there is norton(G, U).")


def ordinal_sum(base: Written, branch: Written) -> Written:
    if isinstance(base, Canonical):
        value = loopy.ordinal_sum_of_canonical(base.value, branch.value)
    else:
        left, right = base.option_values(LEFT), base.option_values(RIGHT)
        value = loopy.ordinal_sum(left, right, branch.value)
    return OrdinalSum(value, base, branch)


def incentives(game: Written, player: int) -> list[Form]:
    """Return the greatest incentives of a game as it is written."""
    values = game.value, *game.option_values(player)
    own, *reached = (require_loopfree(each, "An incentive") for each in values)
    return operations.greatest_gains(own, tuple(reached), player)


def misere_outcome_class(game: Written) -> OutcomeClass:
    """Return who wins a game as it is written, if the player who cannot move wins."""
    known: dict[tuple[Written, int], bool] = {}
    moves = 0

    def wins(position: Written, player: int) -> bool:
        nonlocal moves
        value = require_loopfree(position.value, "Misère play")
        if isinstance(position, Canonical):
            return operations.wins_in_misere(value, player)
        if (position, player) not in known:
            options = position.options(player)
            moves += len(options)
            if moves > MOST_MOVES:
                raise ValueTooLarge(
                    f"Misère play of a game as it is written may try at most {MOST_MOVES:,} moves."
                )
            known[position, player] = not options or not all(wins(to, 1 - player) for to in options)
        return known[position, player]

    return operations.class_by_winners(wins(game, LEFT), wins(game, RIGHT))


def _values(games: Sequence[Written]) -> tuple[AnyValue, ...]:
    return tuple(game.value for game in games)
