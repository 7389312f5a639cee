"""Find a plugin's source files, and digest their text.

The line `@cgt.symmetric` changes no rule, so it is left out of every text and line number.
"""

import ast
import functools
import hashlib
import importlib.util
import linecache
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, UnionType

from cgt.runtime.codes import with_nested
from cgt.runtime.faults import is_users_file
from cgt.runtime.loading import read_source

DECLARATION = re.compile(r"^[ \t]*@(cgt\.)?symmetric[ \t]*(#.*)?\r?\n", re.MULTILINE)
UTF_16 = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}  # by the byte order mark
KEPT = 64  # files whose parsed forms are kept


def without_declarations(text: str) -> str:
    return DECLARATION.sub("", text)


def hashed_text(path: Path) -> str:
    """Return a file without its declarations, with a character for each byte.

    Tables hold digests of these bytes, so the file's own encoding must play no part.
    """
    data = path.read_bytes()
    encoding = UTF_16.get(data[:2], "latin-1")
    text = without_declarations(data.decode(encoding, "replace"))
    return text.encode(encoding).decode("latin-1")


def file_digest(path: Path) -> str:
    return hashlib.sha256(hashed_text(path).replace("\r\n", "\n").encode()).hexdigest()


def first_line(code: CodeType) -> int:
    """Return the line on which some code would start if its file had no declarations."""
    path = Path(code.co_filename)
    try:
        source = read_source(path)
    except OSError:  # a notebook's cell
        source = "".join(linecache.getlines(code.co_filename)).encode(errors="replace")
    lines = source.splitlines(keepends=True)
    above = b"".join(lines[: code.co_firstlineno - 1]).decode("latin-1")  # only ASCII is sought
    return code.co_firstlineno - len(DECLARATION.findall(above))


def place_in_source(code: CodeType) -> str | None:
    """Identify some code by its file's text and its place there, which every Python agrees on.

    Return None unless that text compiles to this very code.
    """
    path = Path(code.co_filename)
    if not path.is_file():
        return None
    place = code.co_name, code.co_firstlineno
    codes = _compiled(read_source(path))
    there = [each for each in codes if (each.co_name, each.co_firstlineno) == place]
    if code not in there:
        return None
    return f"{file_digest(path)}:{first_line(code)}:{there.index(code)}"


@functools.lru_cache(KEPT)
def _compiled(source: bytes) -> list[CodeType]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return with_nested(compile(source, "", "exec", dont_inherit=True))
    return []


@functools.lru_cache(KEPT)
def nodes_of(source: bytes, kinds: type | UnionType) -> list[ast.AST]:
    """List the nodes of some kinds. A file that cannot be parsed is never run, and has none."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]
    return []


def with_all_imports(paths: Iterable[Path]) -> list[Path]:
    """List some files, and all that they import from any folder but those of installed packages."""
    return follow_imports(paths, _editable_imports)


def follow_imports(
    paths: Iterable[Path], imported_by: Callable[[Path], Iterable[Path]]
) -> list[Path]:
    """List some files, and all that `imported_by` leads to from them, each once."""
    files = list(dict.fromkeys(paths))
    for file in files:  # which grows meanwhile
        for imported in imported_by(file):
            if imported not in files:
                files.append(imported)
    return files


def _editable_imports(file: Path) -> Iterator[Path]:
    for folder, parts in imports_in(file):
        for top in [folder] if folder else _folders_with(parts[0]):
            yield from filter(is_editable, map(Path.resolve, module_files(top, parts)))


def is_editable(path: Path) -> bool:
    """Tell whether a file is a user's own source, rather than that of an installed package."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_users_file(str(path)) and not is_installed and path.is_file()


def imports_in(file: Path) -> Iterator[tuple[Path | None, list[str]]]:
    """Yield the parts of each name that a file imports, after the folder if that is relative."""
    for node in nodes_of(read_source(file), ast.Import | ast.ImportFrom):
        if isinstance(node, ast.Import):
            yield from ((None, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            folder = file.parents[node.level - 1] if node.level else None
            for alias in node.names:
                yield folder, f"{node.module or ''}.{alias.name}".lstrip(".").split(".")


def module_files(folder: Path, parts: list[str]) -> Iterator[Path]:
    """Yield the files of a module and of the packages that hold it."""
    for end in range(len(parts)):
        stem = folder.joinpath(*parts[: end + 1])
        yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


def _folders_with(name: str) -> list[Path]:
    """Find the folders from which Python imports a top-level name. Nothing is run."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places: Iterable[str | None]
    places = spec.submodule_search_locations or [spec.origin if spec.has_location else None]
    return [Path(place).parent for place in places if place]
