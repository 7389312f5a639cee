"""Settle a graph file's format, by what the user names, else its suffix, else its header."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import networkx as nx

from cgt.cli.graph_files import nauty
from cgt.cli.graph_files.adjacency import has_colons, read_adjacency_list
from cgt.cli.graph_files.edges import read_edges
from cgt.cli.graph_files.matrices import has_matrix_header, read_matrix
from cgt.cli.graph_files.source import WHOLE_NUMBER, Line, Source, filled_lines, split_rows
from cgt.cli.graph_files.standards import (
    problem_in,
    read_dimacs,
    read_gml,
    read_graphml,
    read_pajek,
)
from cgt.protocol.graph_notation import MOST_SPELT, SPELLINGS, Graph, family_of
from cgt.runtime.notes import note
from cgt.runtime.text_files import read_text

# Each format's suffixes, beside its own name.
FORMATS: dict[str, tuple[str, ...]] = {
    "edges": ("edgelist", "ncol"),
    "adjlist": (),
    "matrix": (),
    "dimacs": ("col", "clq"),
    "graph6": ("g6",),
    "sparse6": ("s6",),
    "graphml": (),
    "gml": (),
    "pajek": (),
}
# A format takes at most one option from each of its groups.
OPTIONS: dict[str, list[tuple[str, ...]]] = {
    "edges": [("header", "no-header", "counts"), ("index", "no-index")],
    "adjlist": [("header", "no-header")],
}
GML_HEADER = re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE)


def read_file(text: str) -> Sequence[Graph]:
    """Read all the graphs in [FORMAT:]FILE."""
    source = _open(text)
    lines = filled_lines(source)
    format = source.format or _format_by_header(source, lines)
    graphs: Sequence[Graph]
    if format in ("graph6", "sparse6"):
        graphs = nauty.read_graph6(source, lines)
    else:
        graphs = [_tidied(source, graph) for graph in _read(source, lines, format)]
        for graph in graphs:
            graph.name = _name_of_file(source) if len(graphs) == 1 else _name_among_others(graph)
    if not graphs:
        raise source.empty()
    return graphs


def _open(text: str) -> Source:
    """Read [FORMAT:]FILE, and take its format from that prefix or else from its suffix."""
    prefix, colon, path = text.partition(":")
    format: str | None
    format, *options = prefix.lower().split("+")
    if colon and format in FORMATS:
        _require_options(format, options)
    else:
        path, options = text, []
        suffix = Path(path).suffix.lower().removeprefix(".")
        format = next((name for name, more in FORMATS.items() if suffix in (name, *more)), None)
        _require_file(path)
    content = read_text(path, "Save it as GraphML, graph6 or a list of edges.")
    return Source(path, content, format, tuple(options))


def _require_options(format: str, options: list[str]) -> None:
    groups = OPTIONS.get(format, [])
    if len(options) != sum(not set(group).isdisjoint(options) for group in groups):
        choices = ", and ".join(f"one of +{', +'.join(group)}" for group in groups)
        raise ValueError(f"the format {format} takes {choices or 'no options'}")


def _require_file(text: str) -> None:
    """Explain what is more likely a mistyped graph or format than a file that is missing."""
    if text == "-" or os.path.exists(text):
        return
    if not re.search(r"[./\\]|:-$", text):
        raise ValueError(f"write a graph as {SPELLINGS}, or name a file")
    if re.match(r"[\w+-]{2,}:", text):
        raise ValueError(f"there is no such file, and the formats are {', '.join(FORMATS)}")


def _format_by_header(source: Source, lines: list[Line]) -> str | None:
    first = lines[0].text.lstrip()
    if first.startswith("<"):
        return "graphml"
    if nauty.is_graph6(lines):
        return "graph6"
    if first.lower().startswith(("*vertices", "*network")):
        return "pajek"
    if any(map(problem_in, lines)):
        return "dimacs"
    if GML_HEADER.search(source.text):
        return "gml"
    return None


def _read(source: Source, lines: list[Line], format: str | None) -> list[Graph]:
    match format:
        case "graphml":
            return read_graphml(source)
        case "gml":
            return [read_gml(source)]
        case "pajek":
            return [read_pajek(source, [line.text for line in lines])]
        case "dimacs":
            return [read_dimacs(source, lines)]
    if nauty.LISTING.fullmatch(lines[0].text):
        return nauty.read_listing(source, lines)
    if format == "adjlist" or (format is None and has_colons(source, lines)):
        return [read_adjacency_list(source, lines)]
    rows = split_rows(source, lines)
    if format == "matrix" or (format is None and has_matrix_header(source, rows)):
        return [read_matrix(source, rows)]
    return [read_edges(source, rows)]


def _tidied(source: Source, graph: Graph) -> Graph:
    """Make a graph simple and undirected. If all nodes are whole numbers, sort them as ints."""
    source.require_few(len(graph))
    if graph.is_directed():
        note(f"The edges of {source.name} have directions, which are left out.")
    graph = nx.Graph(graph)
    if not all(WHOLE_NUMBER.fullmatch(str(node)) for node in graph):
        return graph
    numbered = nx.relabel_nodes(graph, int)
    graph = nx.Graph()
    graph.add_nodes_from((node, numbered.nodes[node]) for node in sorted(numbered))
    graph.add_edges_from(numbered.edges(data=True))
    return graph


def _name_of_file(source: Source) -> str:
    name = Path(source.name).name
    return f"./{name}" if family_of(name) else name  # or it would pass for notation


def _name_among_others(graph: Graph) -> str:
    """Name one of a file's several graphs in graph6 or sparse6, which --graph can read back."""
    numbered = nx.convert_node_labels_to_integers(graph)
    is_plain = len(graph) <= MOST_SPELT and not nx.number_of_selfloops(graph)
    write = nx.to_graph6_bytes if is_plain else nx.to_sparse6_bytes
    return f"g6:{write(numbered, header=False).decode().strip()}"
