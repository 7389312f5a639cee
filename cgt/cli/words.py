"""Read the words that no option of the command claims: the game, its parameters and a position."""

import dataclasses
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from cgt.cli.graph_files import read_graph
from cgt.errors import InputError
from cgt.protocol import Game, parameters
from cgt.protocol.graph_notation import SPELLINGS, parse_graph
from cgt.protocol.notation import parse_ints
from cgt.solving.catalogue import create, suggestion
from cgt.views import text


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@contextmanager
def reading(name: str, value: str) -> Iterator[None]:
    try:
        yield
    except InputError:  # about a file, and complete
        raise
    except ValueError as error:
        raise InputError(f"Cannot read {flag(name)} {value}: {error}.") from error


class Parameters:
    """The parameters of one game class, as the command line sets them."""

    def __init__(self, kind: type[Game[Any]], taken: Collection[str]) -> None:
        self.kind, self.taken = kind, taken
        self.fields = parameters.fields(kind)
        self.values: dict[str, Any] = {}

    def take_flags(self, words: list[str]) -> list[str]:
        """Set each `--NAME VALUE`, and return the other words."""
        words, others = words[::-1], []
        while words:
            word = words.pop()
            if not (word.startswith("--") and word[2:3].isalpha()):
                others.append(word)
                continue
            name, equals, value = word[2:].partition("=")
            if not equals:
                name, value = self._take_value(name, words)
            self.set(name, value)
        return others

    def _take_value(self, name: str, words: list[str]) -> tuple[str, str]:
        negated = name.removeprefix("no-")
        if self._key(name) not in self.fields and self._key(negated) in self.fields:
            return negated, "false"
        read = self._reader(name)
        if read is parameters.parse_bool:
            spelt_out = words and self._spells_bool(words[-1])
            return name, words.pop() if spelt_out else "true"
        if not words or words[-1].startswith("--"):
            raise InputError(f"{flag(name)} needs a value.")
        value = words.pop()
        if value.isdecimal() and words and re.fullmatch(r"0\d\d", words[-1]):
            raise InputError(f"{value} {words[-1]} looks like one number. Leave out the space.")
        if read is parse_ints:
            while words and value.endswith((",", ";")):
                value += words.pop()
            if words and value.isdecimal() and words[-1].isdecimal():
                raise InputError(
                    f"Is {words[-1]} part of {flag(name)}, or the position? "
                    f"Write {flag(name)} {value},{words[-1]} or {flag(name)}={value} {words[-1]}."
                )
        return name, value

    def _spells_bool(self, word: str) -> bool:
        return word.isalpha() and word.lower() in parameters.TRUTHS

    def set(self, name: str, value: str) -> None:
        read = self._reader(name)
        with reading(name, value):
            self.values[self._key(name)] = read(value)

    def _key(self, name: str) -> str:
        return name.strip().replace("-", "_")

    def _reader(self, name: str) -> Callable[[str], Any]:
        field = self.fields.get(self._key(name))
        if field is None:
            flags = [flag(key) for key in self.fields]
            raise InputError(
                f"There is no option or parameter {flag(name)}."
                f"{suggestion(flag(name), [*flags, *self.taken])}\n"
                f"The parameters of {self.kind.__name__} are {', '.join(flags)}."
            )
        read = parameters.reader(field)
        if read is parse_graph:
            return read_graph  # only a command may name a file
        if read:
            return read
        raise InputError(
            f"{name} can be set only from Python: it is no int, bool, str, graph or tuple of ints."
        )

    def game(self) -> Game[Any]:
        return create(self.kind, self.values)

    def help(self) -> str:
        rows = {}
        for key, field in self.fields.items():
            usage = f"--set {key}=VALUE" if flag(key) in self.taken else f"{flag(key)} VALUE"
            if key == "misere":
                usage = "--misere / --normal"
            elif parameters.reader(field) is None:
                usage = f"{key} (from Python only)"
            elif parameters.reader(field) is parameters.parse_bool and flag(key) not in self.taken:
                usage = f"{flag(key)} / {flag('no-' + key)}"
            known = field.default is not dataclasses.MISSING
            shown = text.parameter(field.default)
            if key == "misere":
                shown = "misère" if field.default is True else "normal"
            rows[usage] = f"default: {shown}" if known else ""
            if parameters.reader(field) is parse_graph:
                rows[usage] = f"{SPELLINGS}; or FILE or FORMAT:FILE"
                if (default := parameters.default(field)) is not None:
                    rows[usage] += f"; default: {text.parameter(default)}"
        width = max(map(len, rows))
        lines = [f"  {usage:<{width}}  {default}".rstrip() for usage, default in rows.items()]
        heading = f"Parameters of {self.kind.__name__}:"
        return "\n".join([text.description(self.kind), "", heading, *lines]).lstrip("\n")
