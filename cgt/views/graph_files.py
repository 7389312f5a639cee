"""A solved game's graph as GraphML, DOT or JSON."""

import io
import json
import re
from collections.abc import Callable
from typing import TypeAlias

import networkx as nx

from cgt.errors import RulesError
from cgt.model.theories import Facts
from cgt.protocol import P
from cgt.solving.graph import to_networkx
from cgt.solving.solution import Solution
from cgt.views.text import spelt_out

Graph: TypeAlias = "nx.DiGraph[str]"

# In DOT, quotes cannot hold an odd run of backslashes before a quote, a new line or their end.
UNQUOTABLE = re.compile(r'(\\+)(?=["\n]|\Z)')
FILLS = {
    **dict.fromkeys(("win", "first"), "#dddddd"),
    **dict.fromkeys(("loss", "second"), "#56b4e9"),
    **dict.fromkeys(("draw", "right"), "#e69f00"),
    "left": "#f0e442",
}


def export(solution: Solution[P], depth: int | None, format: str) -> bytes:
    """Return a file's contents in one of the `FORMATS`, with positions as they are typed."""
    rules, graph = solution.job.rules, to_networkx(solution, depth)
    spell = spelt_out if format == "graphml" else str
    named = nx.relabel_nodes(graph, {position: spell(rules.format(position)) for position in graph})
    if len(named) < len(graph):
        raise RulesError(f"{rules.name}.format() writes two positions alike. Tell them apart.")
    named.graph["root"] = spell(rules.format(solution.job.position))
    throws = [facts for *_, facts in named.edges(data=True) if "throw" in facts]
    if any(type(facts["throw"]) is not int for facts in throws):
        for facts in throws:
            facts["throw"] = str(facts["throw"])
    return FORMATS[format](named).encode(errors="backslashreplace")


def _graphml(graph: Graph) -> str:
    if graph.is_multigraph():  # networkx writes keys as ids, which GraphML wants to be unique
        edges = [(a, b, key, facts) for key, (a, b, facts) in enumerate(graph.edges(data=True))]
        graph = nx.create_empty_copy(graph)
        graph.add_edges_from(edges)  # type: ignore[arg-type]
    for *_, facts in graph.edges(data=True):
        facts.update({key: spelt_out(fact) for key, fact in facts.items() if isinstance(fact, str)})
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue().decode()


def _json(graph: Graph) -> str:
    return json.dumps(nx.node_link_data(graph, edges="edges")) + "\n"


def _dot(graph: Graph) -> str:
    lines = ["node [shape=box, style=filled]"]
    for name, facts in graph.nodes.items():
        fill = FILLS.get(facts.get("outcome", ""), "white")
        attributes = _attributes(facts, f"{name}: {_brief(facts)}")
        lines.append(f'{_quoted(name)} [{attributes}, fillcolor="{fill}"]')
    for source, target, facts in graph.edges(data=True):
        label = ": ".join(str(facts[key]) for key in ("player", "throw", "move") if key in facts)
        lines.append(f"{_quoted(source)} -> {_quoted(target)} [{_attributes(facts, label)}]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _brief(facts: Facts) -> str:
    if "win_probability" in facts:
        return ("{:.5f}" if facts["exact"] else "about {:.2f}").format(facts["win_probability"])
    return str(facts.get("value") or facts.get("score", facts["outcome"]))


def _attributes(facts: Facts, label: str) -> str:
    """Write the attributes of a node or an edge: its facts, and then its label."""
    # Graphviz reads escapes and HTML entities in a label, and in nothing else.
    for special, escaped in (("\\", "\\\\"), ("&", "&amp;"), ('"', '\\"'), ("\n", "\\n")):
        label = label.replace(special, escaped)
    attributes = [f"{key}={_quoted(fact)}" for key, fact in facts.items()]
    return ", ".join([*attributes, f'label="{label}"'])


def _quoted(value: object) -> str:
    """Write a value as a string of DOT.

    Backslashes that quotes cannot hold go between < and >, and the pieces are joined by +.
    """
    pieces = []
    for piece in filter(None, UNQUOTABLE.split(str(value))):
        escaped = piece.replace('"', '\\"')
        pieces.append(f'"{escaped}"' if piece.strip("\\") else f"<{piece}>")
    return " + ".join(['""', *pieces] if not pieces or pieces[0][0] == "<" else pieces)


FORMATS: dict[str, Callable[[Graph], str]] = {"graphml": _graphml, "dot": _dot, "json": _json}
