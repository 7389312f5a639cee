"""Gather translated functions into the text of one module.

The game, its parameters and every constant that the rules read are fixed in that text. It is
therefore all that the compiled code depends on, and a hash of it can never serve stale code.
"""

import ast
import re
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from cgt.compiler import constants
from cgt.compiler.effects import Audit, Effects
from cgt.compiler.guards import guard
from cgt.compiler.source import NotCompiled, Place

HEADER = [
    "from cgt.compiler import checked as ck, runtime as rt",
    "from cgt.compiler import loader",
]


class Program:
    def __init__(self, example: Any) -> None:
        self.example = example  # a position, for its shape
        self.allocates = False  # whether anything builds a list
        self.has_floats = False
        self.has_views = False  # which, like lists, need Numba to count references
        self.effects = Effects()
        self.entries: list[str] = []
        self._constants: dict[str, str] = {}
        self._functions: list[tuple[ast.FunctionDef, str | None]] = []
        self._names: dict[tuple[Any, ...], str | None] = {}
        self._kept: list[object] = []  # so that no id in `_names` is used again

    def constant(self, value: Any) -> ast.expr:
        text = constants.write(value)
        self.has_floats |= "float" in text
        if constants.is_scalar(value):
            self.allocates |= isinstance(value, str)
            return ast.Constant(value if type(value) in (bool, float) else ast.literal_eval(text))
        return self._named(text)

    def rows(self, value: Any) -> ast.expr:
        self.has_views = True
        return self._named(constants.write_rows(value))

    def _named(self, text: str) -> ast.expr:
        return ast.Name(self._constants.setdefault(text, f"CONSTANT__{len(self._constants)}"))

    def function(self, function: FunctionType, fixed: Mapping[str, Any], caller: Place) -> str:
        """The name of a function's translation, with some of its arguments fixed."""
        from cgt.compiler.translate import Translator  # the two call each other

        key = (function, *((name, id(value)) for name, value in fixed.items()))
        if key not in self._names:
            self._names[key] = None
            self._kept.append(fixed)
            translator = Translator(self, function, fixed)
            self._names[key] = translator.translate()
        if (name := self._names[key]) is None:
            raise NotCompiled("recursion does not compile. Use a loop.", caller)
        return name

    def add(self, tree: ast.FunctionDef, plugin_file: str | None) -> str:
        """Name a translated function, and put checks on it if it is a plugin's."""
        tree.name = f"{re.sub(r'^_+', '', tree.name)}__{len(self._functions)}"
        if plugin_file:
            audit = Audit(self.effects, ast.fix_missing_locations(tree), plugin_file)
            if audit.changes_arguments():
                self.effects.changers.add(tree.name)
            if audit.lends_constant():
                self.effects.lenders.add(tree.name)
            audit.guard()
            guard(ast.fix_missing_locations(tree), plugin_file)
        self._functions.append((tree, plugin_file))
        return tree.name

    def entry(self, function: Any, **fixed: Any) -> None:
        """Add a function for Python to call."""
        self.entries.append(self.function(function, fixed, Place("", 0)))

    def write(self) -> tuple[str, dict[int, Place]]:
        """The module, and where in a plugin each of its lines comes from."""
        lines = HEADER + [f"{name} = {text}" for text, name in self._constants.items()]
        lines.append(f"comparable__ = ck.{'exact' if self.has_floats else 'immutable'}")
        places, counting = {}, self.allocates or self.has_views
        for tree, plugin_file in self._functions:
            decorator = "entry" if tree.name in self.entries else "inner"
            lines += ["", f"@loader.{decorator}(counting={counting}, checked={bool(plugin_file)})"]
            text = ast.unparse(ast.fix_missing_locations(tree))
            if plugin_file:
                for old, new in zip(_statements(tree), _statements(ast.parse(text)), strict=True):
                    places[len(lines) + new.lineno] = Place(plugin_file, old.lineno)
            lines += text.splitlines()
        return "\n".join([*lines, "", f"ENTRIES = [{', '.join(self.entries)}]", ""]), places


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
