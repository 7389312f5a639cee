"""Import what only an extra installs."""

import importlib
from typing import Any

from cgt.errors import InputError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the extra "{extra}". Run pip install {module.partition(".")[0]}, '
            f'or in a clone of cgt: pip install ".[{extra}]"'
        ) from error
