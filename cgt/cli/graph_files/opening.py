"""Open the file that [FORMAT:]FILE names."""

import os
import re
from pathlib import Path

from cgt.cli.graph_files.source import Source
from cgt.errors import InputError
from cgt.protocol.graph_notation import family_of
from cgt.runtime.text_files import read_text

# Each format's suffixes, beside its own name.
FORMATS: dict[str, tuple[str, ...]] = {
    "edges": ("edgelist", "ncol"),
    "adjlist": (),
    "matrix": (),
    "dimacs": ("col", "clq"),
    "graph6": ("g6",),
    "sparse6": ("s6",),
    "digraph6": ("d6",),
    "graphml": (),
    "gml": (),
    "pajek": (),
}
# A format takes at most one option from each of its groups.
OPTIONS: dict[str, list[tuple[str, ...]]] = {
    "edges": [("header", "no-header", "counts"), ("index", "no-index")],
    "adjlist": [("header", "no-header")],
}
# How files start that would otherwise be taken for faulty lists of edges. After the nodes of an
# edge, networkx writes `{}` or `{'weight': 2}`, so a node may still be called `graph`.
UNREAD_FORMATS = {
    "DOT": re.compile(
        r"""(\s | //.* | \#.* | /\*[\s\S]*?\*/)*+  # comments
        (strict\s+)? (di)?graph\b \s* ([\w.]+ | "[^"]*")? \s* \{ (?!['}])""",
        re.VERBOSE | re.IGNORECASE,
    ),
    "JSON": re.compile(r'\s*\{\s*"[^"]*"\s*:'),
}
ADVICE = "Save it as GraphML, graph6 or a list of edges."


def open_source(
    text: str, spellings: str, is_directed: bool = False, advice: str = ADVICE
) -> Source:
    """Read [FORMAT:]FILE, and take its format from that prefix or else from its suffix.

    For messages, `spellings` are the ways to give the graph without a file, and `advice` says what
    to do with a file in a format that is not read.
    """
    prefix, colon, path = text.partition(":")
    format: str | None
    format, *options = prefix.lower().split("+")
    if colon and format in FORMATS:
        _require_options(format, options)
    else:
        path, options = text, []
        suffix = Path(path).suffix.lower().removeprefix(".")
        format = next((name for name, more in FORMATS.items() if suffix in (name, *more)), None)
        _require_file(path, spellings)
    source = Source(path, read_text(path, advice), format, tuple(options), is_directed)
    for name, opening in UNREAD_FORMATS.items():
        if opening.match(source.text):
            raise InputError(f"cgt cannot read {name}, the format of {source.name}. {advice}")
    return source


def _require_options(format: str, options: list[str]) -> None:
    groups = OPTIONS.get(format, [])
    if len(options) != sum(not set(group).isdisjoint(options) for group in groups):
        choices = ", and ".join(f"one of +{', +'.join(group)}" for group in groups)
        raise ValueError(f"the format {format} takes {choices or 'no options'}")


def _require_file(text: str, spellings: str) -> None:
    """Explain what is more likely a mistyped graph or format than a file that is missing."""
    if text == "-" or os.path.exists(text):
        return
    if not re.search(r"[./\\]|:-$", text):
        raise ValueError(f"write a graph as {spellings}, or name a file")
    if re.match(r"[\w+-]{2,}:", text):
        raise ValueError(f"there is no such file, and the formats are {', '.join(FORMATS)}")


def name_of_file(source: Source) -> str:
    name = Path(source.name).name
    return f"./{name}" if family_of(name) else name  # or it would pass for notation
