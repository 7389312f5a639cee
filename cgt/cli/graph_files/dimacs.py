"""Read the DIMACS format, for which networkx has no reader."""

import re

import networkx as nx

from cgt.cli.graph_files.rows import WHOLE_NUMBER, words_of
from cgt.cli.graph_files.source import Line, Source
from cgt.errors import InputError
from cgt.protocol.graph_notation import Graph

PROBLEM = re.compile(r"p ([a-z]+) ([0-9]{1,18}) ([0-9]{1,18})")


def problem_in(line: Line) -> re.Match[str] | None:
    """Match the header, such as `p edge 3 2`."""
    if line.text.lstrip('"')[:1] not in ("p", "P"):
        return None
    return PROBLEM.fullmatch(" ".join(words_of(line.text.lower())))


def read_dimacs(source: Source, lines: list[Line]) -> Graph:
    graph: Graph = nx.Graph()
    header, promised, listed = None, 0, 0
    for line in lines:
        kind, *words = words_of(line.text.lower())
        if header is None and (problem := problem_in(line)) and problem[1] != "cnf":
            header, promised = line, int(problem[3])
            source.require_few(int(problem[2]))
            graph.add_nodes_from(map(str, range(1, int(problem[2]) + 1)))
        elif kind in ("e", "a") or kind.isdecimal():
            ends = [kind, *words] if kind.isdecimal() else words
            if header is None and all(map(WHOLE_NUMBER.fullmatch, ends)):
                raise source.malformed(line, "a line such as p edge 3 2 must come first")
            if header is None:
                continue  # a title
            if len(ends) < 2 or not all(node in graph for node in ends[:2]):
                raise source.malformed(line, f"an edge has two nodes from 1 to {len(graph):,}")
            graph.add_edge(ends[0], ends[1])
            listed += 1
        elif header and kind not in ("c", "n"):  # a comment, or a node's weight
            raise source.malformed(line, "an edge is written as in e 1 2")
    if header is None:
        raise InputError(f"There is no line such as p edge 3 2 in {source.name}.")
    edges = graph.number_of_edges()
    if promised not in (listed, edges, 2 * edges):  # published files count an edge once or twice
        raise source.malformed(header, f"the file has {edges:,} edges")
    return graph
