"""Switches that yield to a game's parameter of the same name, as `--line` does to a field `line`.

The game is not known until the command has been parsed. So such a switch is hidden from the parser,
which leaves it in its place among the words, and it is settled afterwards.
"""

from collections.abc import Collection
from typing import Any

from typer.core import TyperCommand

from cgt.errors import InputError

HIDDEN = "\0"  # which no word of a real command line holds


class YieldingSwitches:
    def __init__(self, names: Collection[str]) -> None:
        self._flags = {f"--{name}" for name in names}

    def command_class(self) -> type[TyperCommand]:
        flags = self._flags

        class Command(TyperCommand):
            def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
                return super().parse_args(ctx, [_hidden(word, flags) for word in args])

        return Command

    def first_word(self, words: list[str]) -> str | None:
        return next((word for word in words if not word.startswith(HIDDEN)), None)

    def settle(self, words: list[str], fields: Collection[str]) -> tuple[list[str], list[str]]:
        """The words with the game's own flags put back, and the names of the switches given."""
        kept: list[str] = []
        given = []
        for word in words:
            flag, equals, _ = word.removeprefix(HIDDEN).partition("=")
            name = flag.removeprefix("--")
            if not word.startswith(HIDDEN):
                kept.append(word)
            elif name in fields and kept:
                kept.append(word.removeprefix(HIDDEN))
            elif name in fields:
                raise InputError(f"Name the game before its parameter {flag}.")
            elif equals:
                raise InputError(f"{flag} takes no value.")
            else:
                given.append(name)
        return kept, given


def _hidden(word: str, flags: Collection[str]) -> str:
    return HIDDEN + word if word.partition("=")[0] in flags else word
