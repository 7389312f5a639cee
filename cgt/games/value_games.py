"""A value as a game, for use in a sum. Its positions are values too."""

import dataclasses
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import Any

from cgt.errors import InputError
from cgt.protocol import Game, PartizanGame, parameters, shortcut, start_parameter
from cgt.protocol.kinds import parse_players_move
from cgt.values import Value, parse
from cgt.values.forms import Simple
from cgt.values.value import form_of, wrap

Operand = Value | int | Fraction


@dataclasses.dataclass(frozen=True)
class OnValues(Game[Value]):
    """A game whose positions are values. A move is called by the value that it leaves."""

    value: Value = start_parameter(Value())  # noqa: RUF009

    def start(self) -> Value:
        return self.value

    def parts(self, position: Value) -> Iterable[Value]:
        return [position] if position else []

    def validate(self, position: Value) -> Value:
        if not isinstance(position, Operand):
            raise ValueError("give a cgt.values.Value, an int or a Fraction")
        return _playable(as_value(position))

    def parse(self, text: str) -> Value:
        return _playable(parse(text))

    def format(self, position: Value) -> str:
        return str(position)

    def name_move(self, position: Value, option: Value) -> str:
        return f"to {option}"

    @shortcut
    def by_value(self, position: Value) -> Value:
        return position


class NimberGame(OnValues):
    """A nimber, 0 included. Both players have the same moves, so a sum with it may be impartial."""

    def options(self, position: Value) -> Iterator[Value]:
        return _smaller_nimbers(position)

    def validate(self, position: Value) -> Value:
        if not is_nimber(value := super().validate(position)):
            raise ValueError(f"{value} is no nimber, as this game's positions are")
        return value

    def parse_move(self, position: Value, text: str) -> Value:
        option = self.validate(_value_left(text))
        if stars_of(option) >= stars_of(position):
            raise ValueError("it is not one of the legal moves")
        return option


class ValueGame(OnValues, PartizanGame[Value]):
    """Any value, played in its canonical form."""

    def left_options(self, position: Value) -> Iterable[Value]:
        return _smaller_nimbers(position) if stars_of(position) else position.left

    def right_options(self, position: Value) -> Iterable[Value]:
        return _smaller_nimbers(position) if stars_of(position) else position.right

    def options(self, position: Value) -> Iterator[Value]:
        return chain(self.left_options(position), self.right_options(position))


@parse_players_move.register
def _parse_players_move(game: ValueGame, position: Value, text: str, player: object) -> Value:
    option = _value_left(text)
    if stars_of(position):
        stars = option - position.mean
        is_legal = is_nimber(stars) and stars_of(stars) < stars_of(position)
    else:
        is_legal = option in (position.left if player == "left" else position.right)
    if not is_legal:
        raise ValueError("it is not one of the legal moves")
    return option


@parameters.shown.register
def _shown(game: OnValues) -> str:
    return str(game.value)


def game_of(operand: Operand) -> Game[Any]:
    """Return the game that a value stands for."""
    value = _playable(as_value(operand))
    return NimberGame(value) if is_nimber(value) else ValueGame(value)


def as_value(operand: Operand) -> Value:
    return wrap(form_of(operand))


def is_nimber(value: Value) -> bool:
    return value == Value.of(nimber=stars_of(value))


def stars_of(value: Value) -> int:
    """Return n if a value is a number plus *n, and otherwise 0."""
    form = form_of(value)
    return form.nimber if isinstance(form, Simple) and not form.ups else 0


def _playable(value: Value) -> Value:
    if not value.is_stopper:
        raise InputError(
            f"{value} is no stopper, so it has no canonical form to play in. "
            "Add it to the game's value instead: cgt.solve(game).value() + value."
        )
    return value


def _smaller_nimbers(value: Value) -> Iterator[Value]:
    """Yield the options of a number plus a nimber one by one, as they may be too many to list."""
    number = value.left_stop
    return (Value.of(number, nimber=smaller) for smaller in range(stars_of(value)))


def _value_left(move: str) -> Value:
    return parse(move.strip().removeprefix("to "))
