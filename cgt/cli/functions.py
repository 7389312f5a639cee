"""Load the function that a command names after its game, as FILE.py:FUNCTION."""

import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from cgt.cli.request import NAMING, POSITION, Request, Shared
from cgt.cli.words import Parameters
from cgt.errors import InputError
from cgt.runtime.loading import load_file
from cgt.runtime.units import plural
from cgt.solving.catalogue import suggestion

ARGUMENTS = (
    "GAME FILE:FUNCTION [POSITION]",
    f"{NAMING} FILE:FUNCTION is a function in a Python file. {POSITION}",
)
FUNCTION = re.compile(r"(.*\.py)(?::+(\w+))?", re.IGNORECASE)


class FunctionRequest(Request):
    """A command line with a user's function among its words."""

    command: ClassVar[str]
    noun: ClassVar[str]  # for the function

    def __init__(self, shared: Shared, parameters: Parameters) -> None:
        game, *words = shared.words or []
        named = [found for word in words if (found := FUNCTION.fullmatch(word))]
        if not named:
            raise InputError(
                f"Name the {self.noun} after the game: cgt {self.command} GAME FILE.py:FUNCTION."
            )
        words.remove(named[-1][0])
        super().__init__(replace(shared, words=[game, *words]), parameters)
        file, name = named[-1].groups()
        self.function = _function(_module(Path(file).expanduser(), parameters.kind), file, name)


def _module(path: Path, game: type) -> ModuleType:
    """Load a function's file. The game's own is not run again, as that would remake its classes."""
    own = sys.modules.get(game.__module__)
    if not (own and own.__file__):
        return load_file(path)
    file = Path(own.__file__)
    if file == path.resolve():
        return own
    if file.parent != path.resolve().parent or file.stem in sys.modules:
        return load_file(path)
    sys.modules[file.stem] = own  # for a file that imports the game beside it
    try:
        return load_file(path)
    finally:
        sys.modules.pop(file.stem, None)


def _function(module: ModuleType, file: str, name: str | None) -> Callable[..., object]:
    """Return the function of that name or, given None, the only one that the file defines."""
    own = [
        key
        for key, value in vars(module).items()
        if inspect.isfunction(inspect.unwrap(value)) and value.__module__ == module.__name__
    ]
    if name is None and len(own) != 1:
        choices = f" Name one: {' or '.join(f'{file}:{key}' for key in own)}." if own else ""
        raise InputError(f"{file} defines {plural(len(own), 'function')}.{choices}")
    name = name or own[0]
    function: object = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"{file} has no function {name}.{suggestion(name, own)}")
    return function
