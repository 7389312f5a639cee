"""Import optional dependencies."""

import importlib
from types import ModuleType

from cgt.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import a module, or raise an error that says how to install its extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the extra "{extra}". Run pip install {module.partition(".")[0]}, '
            f'or in a clone of cgt: pip install ".[{extra}]"'
        ) from error
