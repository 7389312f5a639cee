"""Read the graphs that a command names: by notation, or in GraphML, graph6 or an edge list."""

import re
from collections.abc import Sequence
from pathlib import Path

from cgt.cli.files import read_text
from cgt.errors import InputError
from cgt.model.rules import shorten
from cgt.protocol.graph_notation import (
    MOST_NODES,
    SPELLINGS,
    Graph,
    family_of,
    parse_graph,
    parse_graph6,
)
from cgt.runtime.lazy import Mapped
from cgt.runtime.notes import note

HEADINGS = {"source", "target", "from", "to", "src", "dst", "node1", "node2", "weight"}


def read_graph(text: str) -> Graph:
    graphs = read_graphs(text)
    if len(graphs) > 1:
        raise InputError(
            f"{_title(text)} holds {len(graphs):,} graphs. `cgt tabulate` solves each of them."
        )
    return graphs[0]


def is_file(text: str) -> bool:
    """Whether this is to be read as a file's name. The notation goes first."""
    return family_of(text) is None


def read_graphs(text: str) -> Sequence[Graph]:
    if not is_file(text):
        return [parse_graph(text)]
    if text != "-" and not re.search(r"[./\\]", text) and not Path(text).exists():
        raise ValueError(f"write a graph as {SPELLINGS}, or name a file")
    content = read_text(text, "Save it as GraphML, graph6 or a list of edges.")
    if content.lstrip().startswith("<"):
        return [_from_graphml(content, text)]
    lines = _lines(content)
    if not lines:
        raise InputError(f"{_title(text)} holds no graph.")
    codes = sum(bool(re.fullmatch(r":?[?-~]+", line)) for line in lines.values())
    if text.lower().endswith((".g6", ".s6", ".graph6")) or 2 * codes >= len(lines):
        return _from_graph6(lines, text)
    return [_from_edges(lines, text)]


def _title(name: str) -> str:
    return "Standard input" if name == "-" else name


def _malformed(name: str, number: int, line: str, reason: object) -> InputError:
    return InputError(f"{_title(name)}, line {number}: cannot read {shorten(line)!r}: {reason}.")


def _lines(content: str) -> dict[int, str]:
    """By number, without comments, or the headers and remarks that nauty writes."""
    lines = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", content), start=1):
        line = re.sub(r">>(graph|sparse)6<<|^>[AZ] .*|(^|\s)[#%].*|[\ufeff\x1a]", "", line).strip()
        if line:
            lines[number] = line
    return lines


def _from_graph6(lines: dict[int, str], name: str) -> Sequence[Graph]:
    """Every line is checked now, but a graph is built only when wanted: there may be millions."""
    for number, line in lines.items():
        if not _has_its_length(line):
            try:
                parse_graph6(line)
            except ValueError as error:
                raise _malformed(name, number, line, error) from error
    return Mapped(parse_graph6, list(lines.values()))


def _has_its_length(line: str) -> bool:
    """A quick test that passes the sound graph6 of a small graph: six edges to a character."""
    nodes = ord(line[0]) - ord("?")
    pairs = nodes * (nodes - 1) // 2
    return bool(re.fullmatch(r"[?-}][?-~]*", line)) and len(line) == 1 + (pairs + 5) // 6


def _from_graphml(content: str, name: str) -> Graph:
    from xml.etree.ElementTree import ParseError

    import networkx as nx

    try:
        graph = nx.parse_graphml(content.lstrip())
    except ParseError as error:
        skipped = content[: content.index("<")].count("\n")
        reason = str(error).partition(":")[0]
        line = error.position[0] + skipped
        raise InputError(f"{_title(name)}, line {line}: this is not GraphML: {reason}.") from error
    except (nx.NetworkXError, ValueError, KeyError) as error:
        raise InputError(f"Cannot read {_title(name)} as GraphML: {error}.") from error
    if graph.is_directed():
        note(f"The edges of {_title(name)} have directions, which are left out.")
    return _finished(nx.Graph(graph), name)


def _from_edges(lines: dict[int, str], name: str) -> Graph:
    import networkx as nx

    rows = {number: _words(line) for number, line in lines.items()}
    first = min(rows)
    if len(rows) > 1 and {word.lower() for word in rows[first]} <= HEADINGS:
        note(f"Line {first} of {_title(name)} is taken as a header.")
        del rows[first]
    weighted = all(len(words) == 3 and _is_number(words[2]) for words in rows.values())
    if weighted:
        note(f"The third column of {_title(name)} is taken as each edge's weight.")
    graph: Graph = nx.Graph()
    for number, words in rows.items():
        if weighted:
            graph.add_edge(words[0], words[1], weight=float(words[2]))
        elif len(words) == 2:
            graph.add_edge(*words)
        else:
            raise _malformed(name, number, lines[number], "an edge is two nodes, such as 0 1")
    return _finished(graph, name)


def _words(line: str) -> list[str]:
    """Quotes keep a name whole. networkx writes an edge's attributes in braces."""
    line = re.sub(r"\s\{.*}$|^[(\[]|[)\]],?$", "", line)
    line = re.sub(r"\s*--\s*|\s-\s", " ", line)
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|([^\s,;"]+)', line)]


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", word))


def _finished(graph: Graph, name: str) -> Graph:
    """Nodes that are all whole numbers become ints, in order."""
    import networkx as nx

    if len(graph) > MOST_NODES:
        raise InputError(f"{_title(name)} has {len(graph):,} nodes. The most is {MOST_NODES:,}.")
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", node) for node in graph):
        numbered = nx.relabel_nodes(graph, int)
        graph = nx.Graph()
        graph.add_nodes_from((node, numbered.nodes[node]) for node in sorted(numbered))
        graph.add_edges_from(numbered.edges(data=True))
    graph.name = "standard input" if name == "-" else Path(name).name
    return graph
