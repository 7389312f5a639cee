"""cgt new"""

import keyword
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from cgt.errors import InputError

TEMPLATE = '''\
from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class {name}(cgt.Game[int]):
    """Take counters from one heap, at most a few at a time. The last counter wins."""

    # Each field is a parameter, which the command line sets as --heap or --most.
    heap: int = cgt.start_parameter(21)  # only start() reads it, so `cgt tabulate` solves once
    most: int = 3

    def start(self) -> int:
        # A position is any immutable value: an int, a string, a tuple, a frozenset, a frozen
        # dataclass. Write ordinary Python, and cgt compiles it; `cgt check` says if it cannot.
        return self.heap

    def options(self, position: int):
        # Yield each position that one move reaches. A player with no move loses.
        for taken in range(1, min(self.most, position) + 1):
            yield position - taken

    def name_move(self, position: int, option: int) -> str:
        # Optional: what players call a move.
        return str(position - option)
'''


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name, such as my-game.")],
) -> None:
    """Write a working plugin to start from."""
    given = Path(name.removesuffix(".py"))
    words = re.split(r"[-_\s]+", given.name.strip())
    class_name = "".join(word[:1].upper() + word[1:] for word in words)
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{name!r} cannot name a game. Start with a letter, as in my-game.")
    path = Path(name) if name.endswith(".py") else given.with_name("_".join(words).lower() + ".py")
    if path.stem == "cgt":
        raise InputError("A file named cgt.py would hide cgt itself. Choose another name.")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(TEMPLATE.format(name=class_name))
    except FileExistsError:
        raise InputError(f"{path} exists already. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    print(f"Wrote {path}. Put your rules in it, and then:")
    for command in ("check", "solve", "play"):
        print(f"  cgt {command} {shlex.quote(str(path))}")


def register(app: typer.Typer) -> None:
    app.command()(new)
