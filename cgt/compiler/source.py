"""Find the source of a running function, and say where it does not compile."""

import ast
import copy
import functools
import linecache
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{Path(self.file).name}, line {self.line}" + (f" (`{text}`)" if text else "")


class NotCompiled(Exception):
    """The rules must run in Python. The message says why, and what to change."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(f"{place}: {reason}" if place else reason)


def definition(function: FunctionType) -> ast.FunctionDef:
    """A fresh syntax tree of a function, proven to be that of the code that runs."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    for text in _texts(function):
        if found := _find(text, code):
            return copy.deepcopy(found)
    raise NotCompiled(
        f"the source of {code.co_name}() cannot be found, or has changed since it was loaded. "
        "Define it with `def`, in a file or a notebook."
    )


def _texts(function: FunctionType) -> Iterator[str]:
    filename = function.__code__.co_filename
    yield "".join(linecache.getlines(filename, function.__globals__))
    linecache.cache.pop(filename, None)  # an edit within the same moment goes unnoticed
    yield "".join(linecache.getlines(filename, function.__globals__))
    if "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]


def _find(text: str, code: CodeType) -> ast.FunctionDef | None:
    tree = _parse(text)
    for statement in tree.body:
        if not _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef) and _first_line(node) == code.co_firstlineno:
                # A notebook compiles statement by statement, which gives other bytecode.
                units = (tree, ast.Module([statement], []))
                if any(_essence(code) in _compiled(unit) for unit in units):
                    return node
    return None


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


@functools.lru_cache(32)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@functools.lru_cache(32)
def _compiled(tree: ast.Module) -> set[object]:
    codes = [compile(tree, "<rules>", "exec", dont_inherit=True)]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return set(map(_essence, codes))


def _essence(code: CodeType) -> object:
    constants = [_essence(c) if isinstance(c, CodeType) else (type(c), c) for c in code.co_consts]
    names = code.co_names, code.co_varnames, code.co_freevars
    return code.co_firstlineno, code.co_code, tuple(constants), names
