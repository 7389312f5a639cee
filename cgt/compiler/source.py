"""Find the syntax tree of a running function, and report where rules do not compile."""

import ast
import functools
import linecache
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

from cgt.runtime.codes import with_nested

VALUE_TOO_LARGE = "a position's value is too large for a compiled search."  # for NotCompiled


class Place(NamedTuple):
    """A line of a source file, for use in messages."""

    file: str
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{Path(self.file).name}, line {self.line}" + (f" (`{text}`)" if text else "")


class NotCompiled(Exception):
    """The rules must run in Python. The message says why, and what to change."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(f"{place}: {reason}" if place else reason)


class KeyOverflow(Exception):
    """Some position does not fit the packing that was chosen."""


def definition(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Return a function's syntax tree, verified to compile to the bytecode that is running."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    for text in _texts(function):
        if found := _find(text, code):
            return found
    raise NotCompiled(
        f"the source of {code.co_name}() cannot be found, or has changed since it was loaded. "
        "Define it in a file or a notebook"
    )


def trusted_definition(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Return the syntax tree of one of cgt's own functions, with no verification.

    Only the function's own lines are parsed, which is much quicker than `definition`.
    """
    code = function.__code__
    lines, first = linecache.getlines(code.co_filename), code.co_firstlineno - 1
    # The end is found by indentation, as `inspect.getblock` would add 15 ms or more to each solve.
    while lines[first].lstrip().startswith("@"):
        first += 1
    margin, last = lines[first].removesuffix(lines[first].lstrip()), first + 1
    while last < len(lines) and (
        lines[last].isspace() or lines[last].startswith((margin + " ", margin + ")"))
    ):
        last += 1
    (node,) = ast.parse("\n" * first + textwrap.dedent("".join(lines[first:last]))).body
    if not (isinstance(node, ast.FunctionDef) and node.name == code.co_name):
        raise NotCompiled("cgt has changed since it was loaded")
    return node


def _texts(function: FunctionType) -> Iterator[str]:
    """Yield each text that may hold a function's source, the likeliest first."""
    filename = function.__code__.co_filename
    yield "".join(linecache.getlines(filename, function.__globals__))
    linecache.cache.pop(filename, None)  # an edit within the same moment goes unnoticed
    yield "".join(linecache.getlines(filename, function.__globals__))
    if "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]


def _find(text: str, code: CodeType) -> ast.FunctionDef | ast.Lambda | None:
    tree = _parse(text)
    for statement in tree.body:
        if not _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            continue
        found = [node for node in _functions_in(statement) if _is_source_of(node, code)]
        # A notebook compiles statement by statement, which gives other bytecode.
        units = (tree, ast.Module([statement], []))
        if found and any(_fingerprint(code) in _fingerprints_in(unit) for unit in units):
            node = found[-1]  # of nested lambdas, the innermost
            assert isinstance(node, ast.FunctionDef | ast.Lambda)
            return node
    return None


@functools.lru_cache(256)
def _functions_in(statement: ast.stmt) -> list[ast.AST]:
    return [node for node in ast.walk(statement) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def _is_source_of(node: ast.AST, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name and _first_line(node) == code.co_firstlineno
    if not (isinstance(node, ast.Lambda) and code.co_name == "<lambda>"):
        return False
    # A line may hold several lambdas, so compare the source positions of the instructions.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    if node.lineno != code.co_firstlineno or not spans:
        return False
    return any(start <= first and last <= end for first, last in spans) and all(
        (node.lineno, node.col_offset) <= first and last <= end for first, last in spans
    )


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


@functools.lru_cache(32)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@functools.lru_cache(32)
def _fingerprints_in(tree: ast.Module) -> set[object]:
    """Compile a module, and return the fingerprint of each code object in it."""
    codes = with_nested(compile(tree, "<rules>", "exec", dont_inherit=True))
    return set(map(_fingerprint, codes))


def _fingerprint(code: CodeType) -> object:
    """Reduce a code object to the parts that decide its behaviour, for comparison."""
    names = code.co_names, code.co_varnames, code.co_freevars
    constants = tuple(map(_exact_key, code.co_consts))
    return code.co_firstlineno, code.co_code, code.co_exceptiontable, constants, names


def _exact_key(constant: object) -> object:
    """Make a key that tells apart even equal constants, such as `(1, 0.0)` and `(True, -0.0)`."""
    if isinstance(constant, CodeType):
        return _fingerprint(constant)
    if isinstance(constant, tuple | frozenset):
        return type(constant)(map(_exact_key, constant))
    return type(constant), repr(constant) if isinstance(constant, float | complex) else constant
