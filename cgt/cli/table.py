"""cgt table"""

import json
from random import Random
from typing import Annotated

import typer
from typer import Argument, Option

from cgt.cli import terminal
from cgt.cli.columns import aligned
from cgt.cli.command import Command
from cgt.cli.request import Compile, Debug, Json, Memory, Threads, TimeLimit, take_from_table
from cgt.cli.words import Parameters
from cgt.errors import InputError, TableError
from cgt.runtime.limits import Limits
from cgt.runtime.units import format_bytes, format_count, plural
from cgt.solving.catalogue import GAMES
from cgt.solving.saved.matching import WrongValue
from cgt.solving.saved.provenance import is_trusted
from cgt.study.verify_table import open_to_verify, verify_all, verify_sample
from cgt.tables.identity import restored
from cgt.tables.table import Table
from cgt.views import text

Folder = Annotated[str, Argument(metavar="DIR", help="The folder given to --table.")]


def info(folder: Folder, as_json: Json = False) -> None:
    """Describe a saved table."""
    opened = Table(folder)
    table = opened.manifest
    for index in range(len(table.shards)):
        if not opened.files.path(index).exists():
            table.shards[index] = None
    shards, written = len(table.shards), [receipt for receipt in table.shards if receipt]
    size = 8 * sum(receipt.words for receipt in written)
    name = table.source if table.source and ":" not in table.source else table.game
    if as_json:
        shown = ("parameters", "fingerprint", "solver", "remoteness", "counted", "positions")
        record = {"game": name, "position": table.root, **{k: getattr(table, k) for k in shown}}
        record |= {"counts": table.counts, "complete": not table.missing, "shards": shards}
        record |= {"shards_written": len(written), "bytes": size, "version": table.version}
        print(json.dumps(record))
        return
    counts = ", ".join(f"{kind} {format_count(n)}" for kind, n in (table.counts or {}).items())
    state = "complete" if not table.missing else "partial; solve with --all --table to finish it"
    settings = [f"{key} {text.parameter(restored(each))}" for key, each in table.parameters.items()]
    lines = {
        "game": f"{name}, rules {table.fingerprint}",
        "parameters": ", ".join(settings),
        "solved from": table.root,
        "solver": f"{table.solver}, with remoteness" if table.remoteness else table.solver,
        "positions": f"{format_count(table.positions)} ({table.counted}){counts and ': '}{counts}",
        "shards": f"{len(written)} of {shards}, {format_bytes(size)}: {state}",
    }
    if tolerance := table.facts.get("tolerance"):
        lines["solver"] += f", to a tolerance of {tolerance:g}"
    print(*aligned(list(lines.items())), sep="\n")


def verify(
    folder: Folder,
    game: Annotated[
        str | None, Argument(metavar="[GAME]", help="The plugin, if it has moved or is not yours.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Picks the sample.")] = 0,
    every: Annotated[bool, Option("--all", help="Check every entry, and not a sample.")] = False,
    compile: Compile = None,
    memory: Memory = None,
    time_limit: TimeLimit = None,
    threads: Threads = None,
    debug: Debug = False,
) -> None:
    """Check a saved table against its game's rules.

    Every checksum is checked, and then a sample of the entries. With --all, every entry is, and
    the exit status is 1 if one is wrong.
    """
    table, limits = Table(folder), Limits(memory, time_limit)
    with terminal.working(limits):
        if damage := table.damage(limits):
            raise TableError("\n".join(map(str, damage.values())))
    missing, shards = table.manifest.missing, table.manifest.shards
    print(f"ok     The checksums of {plural(len(shards) - len(missing), 'shard')} match.")
    if missing:
        raise TableError(
            f"The table is partial: {len(missing)} of {len(shards)} shards are not yet solved. "
            "Solve with --table to finish it."
        )
    if game is None and not is_trusted(table.manifest.source):
        untested = f"The rules were not tested. To run them: cgt table verify {folder} FILE.py"
        if every:  # a script must not take that for a pass
            raise InputError(f"{untested} --all")
        print(untested)
        return
    parameters = Parameters(GAMES.find(game or table.manifest.source), ())
    take_from_table(parameters, table)
    try:
        with terminal.working(limits):
            stored = open_to_verify(parameters.game(), table, limits, compile, threads)
            findings = (verify_all if every else verify_sample)(stored, Random(seed))
    except WrongValue as fault:
        if not every:
            raise
        print(f"FAULT  {fault}")
        raise typer.Exit(terminal.FAULT) from None
    for finding in findings:
        print(f"ok     {finding}")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Describe or verify a saved table.", rich_markup_mode=None)
    group.command(cls=Command)(info)
    group.command(cls=Command)(verify)
    app.add_typer(group, name="table")
