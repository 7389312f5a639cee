"""Fit autodoc to cgt's docstrings and classes."""

import inspect
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext.napoleon import GoogleDocstring
from sphinx.util.inspect import signature, stringify_signature

import cgt

PUBLIC = [getattr(module, name) for module in (cgt, cgt.spaces) for name in module.__all__]


def read_sections(
    app: Sphinx, what: str, name: str, _: Any, options: Any, lines: list[str]
) -> None:
    """Read `Args:` and the like. Napoleon itself would take a property's "Words:" for its type."""
    if what in ("class", "function", "method"):
        lines[:] = GoogleDocstring(lines).lines()


def show_parameters(app: Sphinx, what: str, name: str, cls: Any, *_: Any) -> tuple[str, str] | None:
    """Show a game's fields, and not the catch-all arguments of `Game.__new__`."""
    if not (inspect.isclass(cls) and issubclass(cls, cgt.Game)):
        return None
    fields = signature(cls.__init__, bound_method=True)
    return stringify_signature(fields, show_return_annotation=False, unqualified_typehints=True), ""


def show_public_base(app: Sphinx, name: str, cls: type, options: Any, bases: list[type]) -> None:
    """Skip a game's internal base classes."""
    if cgt.Game in cls.__mro__[1:]:
        bases[:] = [next(base for base in cls.__mro__[1:] if base in PUBLIC)]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", read_sections)
    app.connect("autodoc-process-signature", show_parameters)
    app.connect("autodoc-process-bases", show_public_base)
