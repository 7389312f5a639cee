"""The options that commands on a game share, and the `Request` that is made from them."""

import dataclasses
import inspect
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from cgt.cli import terminal
from cgt.cli.command import GameCommand
from cgt.cli.words import Parameters, flag
from cgt.errors import InputError
from cgt.model.job import Endgames, History, Job
from cgt.model.kinds import rules_of
from cgt.model.shapes import remark_on, remark_on_each_shape
from cgt.protocol import Game
from cgt.protocol.parameters import fields
from cgt.runtime.limits import Limits
from cgt.solving.catalogue import find_solver, suggestion
from cgt.solving.entry import endgames_for, new_job, open_solution, open_table
from cgt.solving.runner import Explain
from cgt.solving.solution import Solution

if TYPE_CHECKING:
    from cgt.cli.batch import Batch
    from cgt.tables.table import Table

Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set a game's parameter.")
]
Misere = Annotated[
    bool | None,
    Option("--misere/--normal", help="Misère play swaps the winner of a finished game."),
]
TimeLimit = Annotated[float | None, Option(metavar="SECONDS", help="Give up after this long.")]
Grundy = Annotated[bool, Option("--grundy", help="Also give Grundy values (impartial games).")]
Remoteness = Annotated[
    bool, Option("--remoteness", help="Also count the moves left under best play.")
]
Roots = Annotated[
    str | None,
    Option(metavar="FILE", help="Solve all that the positions in this file lead to."),
]
Compile = Annotated[
    bool | None,
    Option(
        "--compile/--no-compile",
        help="Force compiled rules, or Python. Default: compile when that pays.",
    ),
]
Memory = Annotated[
    str | None,
    Option(metavar="SIZE", help="A limit for the work, such as 4GB. Default: 90% of what is free."),
]
Threads = Annotated[
    int | None, Option(metavar="N", help="How many threads to use. Default: one for each core.")
]
Debug = Annotated[bool, Option("--debug", help="Show the whole traceback of an error.")]

NAMING = (
    "A name from `cgt games`, file.py or file.py:Class. Its parameters follow, as --NAME VALUE."
)
POSITION = "Without a POSITION, the game is at its start."
MOST_ERRORS = 10  # how many bad lines of a file of roots are shown


@dataclasses.dataclass
class Shared:
    """The options that every command on a game takes."""

    words: Annotated[
        list[str] | None,
        Argument(
            metavar="GAME [POSITION]",
            help=f"{NAMING} {POSITION}",
        ),
    ] = None
    settings: Settings = None
    misere: Misere = None
    solver: Annotated[
        str, Option(metavar="NAME", help="A solver's name or file; auto picks the cheapest.")
    ] = "auto"
    no_symmetry: Annotated[
        bool, Option("--no-symmetry", help="Solve mirror images and other twins separately.")
    ] = False
    no_shortcuts: Annotated[
        bool, Option("--no-shortcuts", help="Rely on none of the game's theorems.")
    ] = False
    compile: Compile = None
    tolerance: Annotated[
        float, Option(metavar="ERROR", help="How exactly to solve a game of chance.")
    ] = 1e-6
    table: Annotated[
        str | None, Option(metavar="DIR", help="Look answers up in this table, or solve into it.")
    ] = None
    tablebase: Annotated[
        bool,
        Option("--tablebase", help="Solve every arrangement of the pieces on the board."),
    ] = False
    endgames: Annotated[
        str | None, Option(metavar="DIR", help="Stop a search at the positions of this tablebase.")
    ] = None
    accept_edit: Annotated[
        bool, Option("--accept-edit", help="Vouch that an edit has left a table's rules unchanged.")
    ] = False
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Solve on Dask: tcp://HOST:PORT of a scheduler, or local."),
    ] = None
    memory: Memory = None
    time_limit: TimeLimit = None
    threads: Threads = None
    column: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="In a file of positions, a column to read; repeatable."),
    ] = None
    debug: Debug = False
    help: Annotated[
        bool, Option("--help", help="Show this, with the parameters of GAME if one is given.")
    ] = False


class Request:
    """A game, a position of it, and how to solve it."""

    def __init__(self, shared: Shared, parameters: Parameters) -> None:
        assert shared.words
        self.shared, self.parameters, self.typed = shared, parameters, list(shared.words)
        self.name = short_name(shared.words[0])
        self.limits = Limits(shared.memory, shared.time_limit)
        self.history = History()
        self.solver = find_solver(shared.solver)
        words = read_parameters(shared, parameters)
        self.table = None if shared.table is None else open_table(shared.table)
        if self.table and self.table.is_claimed:
            take_from_table(parameters, self.table)
        self.game: Game[Any] = parameters.game()
        self.rules = rules_of(self.game)
        self.position = self.rules.read(" ".join(words)) if words else None
        if self.position is not None:
            remark_on(self.rules, self.position)
        self.roots: list[Any] | None = None
        self._endgames: Endgames | None = None
        self._game_of_endgames: Game[Any] | None = None  # a batch's lines may each fit the game

    def read_batch(self, name: str) -> "Batch[Any]":
        from cgt.cli.batch import Batch

        return Batch(name, self.rules, self.shared.column or ())

    def read_roots(self, name: str | None, has_batch: bool = False) -> None:
        """Read the file of --roots, if any. One bad line is an error, as it would be left out."""
        if name is None:
            if self.shared.column and not has_batch:
                flags = [flag(key) for key in fields(type(self.game))]
                raise InputError(
                    "--column names a column of the file that --batch or --roots reads."
                    + suggestion("--column", flags)
                )
            return
        batch = self.read_batch(name)
        if errors := batch.errors:
            more = f"\nThere are {len(errors):,} such lines." if errors[MOST_ERRORS:] else ""
            raise InputError("\n".join(errors[:MOST_ERRORS]) + more)
        self.roots = list(batch.positions.values())
        remark_on_each_shape(self.rules, self.roots)

    def job(self, position: object = None, **wanted: object) -> Job[Any]:
        """Make the job for a position: by default the one given, or else the start."""
        return new_job(
            self.game,
            self.position if position is None else position,
            roots=self.roots,
            limits=self.limits,
            history=self.history,
            threads=self.shared.threads,
            symmetry=not self.shared.no_symmetry,
            shortcuts=not self.shared.no_shortcuts,
            compile=self.shared.compile,
            tolerance=self.shared.tolerance,
            tablebase=self.shared.tablebase,
            **wanted,
        )

    def solve(
        self, position: object = None, explain: Explain | None = None, **wanted: int | None
    ) -> Solution[Any]:
        job = self.job(position, table=self.table, cluster=self.shared.cluster, **wanted)
        if self.shared.endgames is not None:
            if job.game != self._game_of_endgames:
                self._endgames = endgames_for(job, self.shared.endgames, self.shared.accept_edit)
                self._game_of_endgames = job.game
            job = dataclasses.replace(job, endgames=self._endgames)
        given = position is not None or self.position is not None or bool(self.roots)
        return open_solution(job, self.solver, given, self.shared.accept_edit, explain)


def short_name(game: str) -> str:
    """Return the name that output gives a game: as it was typed, but without a file's folder."""
    return Path(game).name if ".py" in game else game.lower()


def read_parameters(shared: Shared, parameters: Parameters) -> list[str]:
    """Set the parameters that the command gives, and return the words of the position."""
    assert shared.words
    words = parameters.take_flags(shared.words[1:])
    for setting in shared.settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            form = f" Write --set set={setting}." if "set" in parameters.fields else ""
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}.{form}")
        parameters.set(key, value)
    if shared.misere is not None:
        parameters.values["misere"] = shared.misere
    return words


def take_from_table(parameters: Parameters, table: "Table") -> None:
    """Fill in the parameters that the command leaves out."""
    from cgt.tables.identity import restored

    if table.manifest.game == parameters.kind.__name__:
        for name in parameters.fields.keys() & table.manifest.parameters.keys():
            parameters.values.setdefault(name, restored(table.manifest.parameters[name]))


def add_game_command(
    app: typer.Typer,
    command: Callable[..., None],
    without: Collection[str] = (),
    request: Callable[[Shared, Parameters], object] = Request,
    arguments: tuple[str, str] | None = None,
) -> None:
    """Add a command whose first argument is a `request`, made from the shared options.

    `without` names the shared options that it does not take. `arguments` is the usage and the help
    of a command whose words are not GAME [POSITION].
    """
    own = list(inspect.signature(command).parameters.values())[1:]
    if not any(p.name == "roots" for p in own):  # it reads no file of positions
        without = (*without, "column")
    shared = [p for name, p in inspect.signature(Shared).parameters.items() if name not in without]
    if arguments:
        usage = Argument(metavar=arguments[0], help=arguments[1])
        shared[0] = shared[0].replace(annotation=Annotated[list[str] | None, usage])

    def run(context: typer.Context, **values: Any) -> None:
        options = Shared(**{p.name: values.pop(p.name) for p in shared})
        parameters: Parameters | None = context.obj
        if options.help:
            print(context.get_help() + (f"\n\n{parameters.help()}" if parameters else ""))
        elif parameters is None:
            raise InputError(f"Name a game: cgt {command.__name__} GAME. `cgt games` lists them.")
        else:
            try:
                command(request(options, parameters), **values)
                sys.stdout.flush()
            except BrokenPipeError:
                terminal.abandon_output()

    context = next(iter(inspect.signature(run).parameters.values()))
    run.__signature__ = inspect.Signature([context, shared[0], *own, *shared[1:]])  # type: ignore[attr-defined]
    app.command(command.__name__, cls=GameCommand, help=command.__doc__, add_help_option=False)(run)
