"""The command line: each module parses one command, calls the library and prints."""

import gc
import importlib
import sys
import threading
import traceback
from collections.abc import Sequence
from importlib import metadata

import typer

from cgt.cli import terminal
from cgt.cli.terminal import BAD_INPUT, INTERRUPTED
from cgt.errors import Error
from cgt.runtime import system
from cgt.runtime.faults import fault

COMMANDS = (
    "solve",
    "positions",
    "tabulate",
    "conjecture",
    "play",
    "check",
    "table",
    "sequence",
    "quotient",
    "value",
    "plot",
    "graph",
    "serve",
    "games",
    "new",
)


def build(names: Sequence[str]) -> typer.Typer:
    """The application with these commands. Each costs start-up time, so a run takes only one."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(help="Solve, check and play combinatorial games. Start with: cgt solve waldo")(
        lambda: None
    )
    for name in names:
        importlib.import_module(f"cgt.cli.{name}").register(app)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    words = ["--help" if word == "-h" else word for word in arguments]
    if words == ["--version"]:
        print(f"cgt {metadata.version('cgt-solver')}")
        return 0
    command = typer.main.get_command(
        build([word for word in words[:1] if word in COMMANDS] or COMMANDS)
    )
    try:
        with terminal.notes():
            return command.main(words or ["--help"], "cgt", standalone_mode=False) or 0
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
        terminal.leave(status)  # no one is waiting for the compiler any more
    gc.freeze()  # spares a last collection
    sys.exit(status)
