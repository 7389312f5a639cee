"""Options that yield to a game's parameter of the same name, as `--line` does to a field `line`.

The game is not known until the command has been parsed. So such an option is hidden from the
parser, which leaves it in its place among the words, and it is settled afterwards.
"""

from collections.abc import Collection
from typing import Any

from typer.core import TyperCommand

from cgt.cli.grouping import GroupedCommand
from cgt.errors import InputError

HIDDEN = "\0"  # which no word of a real command line holds


class YieldingSwitches:
    def __init__(
        self, names: Collection[str], with_values: Collection[str], repeatable: Collection[str]
    ) -> None:
        self._repeatable = repeatable  # whose values are gathered in a list
        self._flags = {f"--{name}" for name in names}
        self._with_values = {f"--{name}" for name in with_values}

    def command_class(self) -> type[TyperCommand]:
        hide = self._hide

        class Command(GroupedCommand):
            def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
                return super().parse_args(ctx, hide(args))

        return Command

    def _hide(self, words: list[str]) -> list[str]:
        """An option that takes a value is hidden with the word after it."""
        hidden: list[str] = []
        for before, word in zip(["", *words], words, strict=False):
            if before in self._with_values and not word.startswith("--"):
                hidden[-1] += HIDDEN + word
            else:
                hidden.append(HIDDEN + word if word.partition("=")[0] in self._flags else word)
        return hidden

    def first_word(self, words: list[str]) -> str | None:
        return next((word for word in words if not word.startswith(HIDDEN)), None)

    def settle(self, words: list[str], fields: Collection[str]) -> tuple[list[str], dict[str, Any]]:
        """The words with the game's own flags put back, and the values of the options given."""
        kept: list[str] = []
        given: dict[str, Any] = {}
        for word in words:
            if not word.startswith(HIDDEN):
                kept.append(word)
                continue
            option, *following = word.split(HIDDEN)[1:]
            flag, equals, value = option.partition("=")
            name = flag.removeprefix("--")
            if name in fields and kept:
                kept += option, *following
            elif name in fields:
                raise InputError(f"Name the game before its parameter {flag}.")
            elif flag in self._with_values:
                if not (value or following):
                    raise InputError(f"{flag} needs a value.")
                value = value or following[0]
                given[name] = [*given.get(name, ()), value] if name in self._repeatable else value
            elif equals:
                raise InputError(f"{flag} takes no value.")
            else:
                given[name] = True
        return kept, given
