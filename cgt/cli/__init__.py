"""The command line: each module parses one command, calls the library and prints."""

import gc
import importlib
import sys
import threading
import traceback
from collections.abc import Sequence
from importlib import metadata
from typing import TYPE_CHECKING

import typer
from typer.core import TyperGroup

from cgt.cli import terminal
from cgt.cli.terminal import BAD_INPUT, INTERRUPTED
from cgt.errors import Error
from cgt.runtime import system
from cgt.runtime.faults import fault

if TYPE_CHECKING:
    from typer._click import Command

COMMANDS = (
    "solve",
    "positions",
    "tabulate",
    "conjecture",
    "grade",
    "play",
    "check",
    "verify",
    "table",
    "sequence",
    "quotient",
    "value",
    "plot",
    "graph",
    "serve",
    "export",
    "games",
    "new",
)
SUMMARY = """Solve, check and play combinatorial games. Start with: cgt solve waldo

cgt COMMAND --help describes a command, and cgt --version prints the version.
"""


def _command_for(words: list[str]) -> tuple["Command", str, list[str]]:
    """Return the command that some words ask for, its name in messages, and its arguments.

    For a quick start, only that command is imported, and it is run directly: the top-level
    command would import pydantic merely to read its own `--help`.
    """
    name = words[0]
    if name in COMMANDS:
        return _group_of([name]).commands[name], f"cgt {name}", words[1:]
    return _group_of(COMMANDS), "cgt", words


def _group_of(names: Sequence[str]) -> TyperGroup:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(help=SUMMARY)(lambda: None)
    for name in names:
        importlib.import_module(f"cgt.cli.{name}").register(app)
    return typer.main.get_group(app)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    words = ["--help" if word == "-h" else word for word in arguments]
    if words == ["--version"]:
        print(f"cgt {metadata.version('cgt-solver')}")
        return 0
    command, name, words = _command_for(words or ["--help"])
    try:
        with terminal.notes():
            return command.main(words, name, standalone_mode=False) or 0
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else error
        terminal.say(f"Error: {message}")
        return BAD_INPUT
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # as Typer answers a closed pipe
            raise leaving.__context__ from None
        terminal.say("Error: The plugin called exit().")
        return BAD_INPUT
    except BrokenPipeError:
        raise
    except OSError as error:
        terminal.say(f"Error: {error}")
        return BAD_INPUT
    except Exception as error:
        if "--debug" in arguments:
            traceback.print_exc()
        blamed = error if isinstance(error, Error) else fault(error, "(--debug shows where)")
        terminal.say(f"Error: {blamed}")
        return terminal.status_of(blamed)


def main() -> None:
    """Run the command that this process was started with, and exit."""
    sys.set_int_max_str_digits(0)  # heaps of any size
    system.set_up_streams()
    terminal.start_watchdog()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        terminal.abandon_output()
        status = 0 if isinstance(error, BrokenPipeError) else BAD_INPUT
    if status == INTERRUPTED:
        terminal.leave(status, "Interrupted.")
    if any(not thread.daemon for thread in threading.enumerate()[1:]):
        terminal.leave(status)  # do not wait for a compilation that is no longer needed
    gc.freeze()  # so that Python does not collect garbage as it exits
    sys.exit(status)
