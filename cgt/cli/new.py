"""cgt new"""

import keyword
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cgt.cli.command import Command
from cgt.errors import InputError

HEAP_GAME = '''\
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

BOARD_GAME = '''\
from dataclasses import dataclass
from functools import cached_property

import cgt


@dataclass(frozen=True)
class {name}(cgt.Game[cgt.Pieces]):
    """Mark an empty cell. A run of your marks, across, down or diagonally, wins."""

    # Each field is a parameter, which the command line sets as --rows, --columns or --run.
    rows: int = 3
    columns: int = 3
    run: int = 3

    @cached_property
    def grid(self):
        # The notation, the names of moves and the picture all follow from the board.
        return cgt.Grid(self.rows, self.columns)

    @property
    def symmetries(self):
        # Optional: list only those that your rules have. SWAP exchanges the two sides.
        return (*self.grid.symmetries, cgt.SWAP)

    def start(self):
        return self.grid.pieces(sides="xo")

    def options(self, pieces):
        # Yield each position that one move reaches. next() gives the turn to the other side.
        if not self.has_lost(pieces):
            for cell in pieces.empty:
                yield pieces.put(cell, pieces.mover).next()

    def result(self, pieces):
        # Optional: how it has ended for a player with no move, who would otherwise lose.
        return cgt.Outcome.LOSS if self.has_lost(pieces) else cgt.Outcome.DRAW

    def has_lost(self, pieces):
        theirs = pieces.cells(pieces.opponent)
        return any(cells <= theirs for cells in self.grid.runs(self.run))
'''


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name, such as my-game.")],
    board: Annotated[
        bool, Option("--board", help="Write a game on a board, in place of one with counters.")
    ] = False,
) -> None:
    """Write a working game in NAME.py, to start your own from."""
    given = Path(name.removesuffix(".py"))
    words = re.split(r"[-_\s]+", given.name.strip())
    class_name = "".join(word[:1].upper() + word[1:] for word in words)
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{name!r} cannot name a game. Start with a letter, as in my-game.")
    path = Path(name) if name.endswith(".py") else given.with_name("_".join(words).lower() + ".py")
    if path.stem == "cgt":
        raise InputError("A file named cgt.py would hide cgt itself. Choose another name.")
    template = BOARD_GAME if board else HEAP_GAME
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(template.format(name=class_name))
    except FileExistsError:
        raise InputError(f"{path} exists already. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    print(f"Wrote {path}. Put your rules in it, and then:")
    for command in ("check", "solve", "play"):
        print(f"  cgt {command} {shlex.quote(str(path))}")


def register(app: typer.Typer) -> None:
    app.command(cls=Command)(new)
