"""A graph file with what the user said of its format, and the errors that point into it."""

from dataclasses import dataclass
from typing import NamedTuple

from cgt.errors import InputError
from cgt.model.rules import shorten
from cgt.protocol.graph_notation import MOST_NODES


class Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    format: str | None  # as the user or the suffix gives it
    options: tuple[str, ...]  # the `header` of `edges+header:FILE`

    @property
    def name(self) -> str:
        return "standard input" if self.path == "-" else self.path

    def malformed(self, line: Line, reason: object) -> InputError:
        shown = shorten(line.text)
        return InputError(f"{self.name}, line {line.number}: cannot read {shown!r}: {reason}.")

    def empty(self) -> InputError:
        return InputError(f"There is no graph in {self.name}.")

    def ambiguous(self, readings: dict[str, str]) -> InputError:
        """Make the error that offers some formats, each with the case in which it is right."""
        choices = {self.spelling(format): case for format, case in readings.items()}
        width = max(map(len, choices))
        listed = [f"  {choice:<{width}}  if {case}" for choice, case in choices.items()]
        heading = f"There are two ways to read {self.name}. To choose, name the file as"
        return InputError("\n".join([heading, *listed]))

    def spelling(self, format: str) -> str:
        """Name this file with a format, and with the options that were already given for that."""
        name, *options = format.split("+")
        given = self.options if name == self.format else ()
        return f"{'+'.join([name, *given, *options])}:{self.path}"

    def require_few(self, nodes: int) -> None:
        if nodes > MOST_NODES:
            raise InputError(f"The graph in {self.name} has over {MOST_NODES:,} nodes.")
