"""A solved game as a networkx graph, and that graph as GraphML, DOT or JSON."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import networkx as nx

from cgt.errors import InputError, LimitError, RulesError
from cgt.model.chance import ChanceSolution
from cgt.model.job import Job
from cgt.model.kinds import ChanceRules, PartizanRules
from cgt.model.partizan import PLAYERS, PartizanSolution
from cgt.model.rules import Rules
from cgt.model.solution import Solution
from cgt.protocol import P

Graph: TypeAlias = "nx.DiGraph[Any]"
Facts: TypeAlias = dict[str, Any]

MOST_POSITIONS = 20_000
MOST_MOVES = 200_000
MOST_ESTIMATES = 100  # each is a search of its own

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
FILLS = {
    **dict.fromkeys(("win", "first"), "#dddddd"),
    **dict.fromkeys(("loss", "second"), "#56b4e9"),
    **dict.fromkeys(("draw", "right"), "#e69f00"),
    "left": "#f0e442",
}


def to_networkx(solution: Solution[P], depth: int | None = None) -> Graph:
    """The positions within `depth` moves, each with its verdict, and the moves that lead there."""
    graph = outline(solution.job, depth)
    if not solution.exact and len(graph) > MOST_ESTIMATES:
        raise _too_large(f"{MOST_ESTIMATES} positions to estimate")
    with solution.job.limits.meter(len(graph)) as meter:
        for position, facts in meter.each(graph.nodes.items()):
            facts.update(_verdict(solution, position))
    return graph


def outline(job: Job[P], depth: int | None) -> Graph:
    """The graph without verdicts. It needs no solve, so one that is too large is refused early."""
    if depth is not None and not (isinstance(depth, int) and depth >= 0):
        raise InputError(f"The depth is a number of moves, 0 or more, not {depth!r}.")
    # Two throws, or the two players, may lead to the same position.
    parallel = isinstance(job.rules, ChanceRules | PartizanRules)
    graph: Graph = nx.MultiDiGraph() if parallel else nx.DiGraph()
    graph.add_node(job.position, depth=0)
    queue, moves = [(job.position, 0)], 0
    with job.limits.clock():
        for position, distance in queue:
            if distance == depth:
                break
            for option, facts in _moves(job.rules, position):
                if option not in graph:
                    graph.add_node(option, depth=distance + 1)
                    queue.append((option, distance + 1))
                graph.add_edge(position, option, **facts)
                if len(queue) > MOST_POSITIONS:
                    raise _too_large(f"{MOST_POSITIONS:,} positions")
                if (moves := moves + 1) > MOST_MOVES:
                    raise _too_large(f"{MOST_MOVES:,} moves")
            job.limits.check_time()
    return graph


def _too_large(limit: str) -> LimitError:
    return LimitError(f"The graph has over {limit}. Give a smaller --depth, or a smaller game.")


def _moves(rules: Rules[P], position: P) -> Iterator[tuple[P, Facts]]:
    for given, facts in _cases(rules, position):
        seen = set()
        for option in rules.options(position, *given):
            if option not in seen:
                seen.add(option)
                yield option, {"move": rules.name_move(position, option, *given), **facts}


def _cases(rules: Rules[P], position: P) -> list[tuple[tuple[Any, ...], Facts]]:
    """Like `rules.cases`, with what an edge says of each."""
    if isinstance(rules, ChanceRules):
        throws = rules.throws(position)
        return [((throw,), {"throw": throw, "probability": chance}) for throw, chance in throws]
    if isinstance(rules, PartizanRules):
        return [((player,), {"player": player}) for player in PLAYERS]
    return [((), {})]


def _verdict(solution: Solution[P], position: P) -> Facts:
    if isinstance(solution, PartizanSolution):
        value = solution.value(position)
        return {"outcome": str(value.outcome_class), "value": str(value)}
    rules = solution.job.rules
    turn = {"turn": rules.turn(position)} if rules.has_turns else {}
    if isinstance(solution, ChanceSolution):
        holder = solution._holder(position)
        chance = float(holder.win_probability(position))
        return {"win_probability": chance, "exact": holder.exact, **turn}
    return {"outcome": str(solution._outcome(position)), **turn}


def export(solution: Solution[P], depth: int | None, format: str) -> bytes:
    """The contents of a file in one of the `FORMATS`. Positions are written as they are typed."""
    rules, graph = solution.job.rules, to_networkx(solution, depth)
    named = nx.relabel_nodes(graph, {position: rules.format(position) for position in graph})
    if len(named) < len(graph):
        raise RulesError(f"{rules.name}.format() writes two positions alike. Tell them apart.")
    named.graph["root"] = rules.format(solution.position)
    throws = [facts for *_, facts in named.edges(data=True) if "throw" in facts]
    if any(type(facts["throw"]) is not int for facts in throws):
        for facts in throws:
            facts["throw"] = str(facts["throw"])
    return FORMATS[format](named).encode()


def _graphml(graph: Graph) -> str:
    if graph.is_multigraph():  # networkx writes keys as ids, which GraphML wants to be unique
        edges = [(a, b, key, facts) for key, (a, b, facts) in enumerate(graph.edges(data=True))]
        graph = nx.create_empty_copy(graph)
        graph.add_edges_from(edges)  # type: ignore[arg-type]
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    if NOT_IN_XML.search(xml := file.getvalue().decode()):
        raise InputError("A name has a control character, which GraphML cannot hold. Use .json.")
    return xml


def _json(graph: Graph) -> str:
    """What `networkx.node_link_graph` reads. Its own writer has changed its keys over time."""
    record = {
        "directed": True,
        "multigraph": graph.is_multigraph(),
        "graph": graph.graph,
        "nodes": [{"id": name, **facts} for name, facts in graph.nodes.items()],
        "edges": [{"source": a, "target": b, **facts} for a, b, facts in graph.edges(data=True)],
    }
    return json.dumps(record) + "\n"


def _dot(graph: Graph) -> str:
    lines = ["node [shape=box, style=filled]"]
    for name, facts in graph.nodes.items():
        fill = FILLS.get(facts.get("outcome", ""), "white")
        lines.append(
            f"{_quoted(name)} {_listed(facts, f'{name}: {_brief(facts)}', fillcolor=fill)}"
        )
    for source, target, facts in graph.edges(data=True):
        label = ": ".join(str(facts[key]) for key in ("player", "throw", "move") if key in facts)
        lines.append(f"{_quoted(source)} -> {_quoted(target)} {_listed(facts, label)}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _brief(facts: Facts) -> str:
    if "win_probability" in facts:
        return ("{:.5f}" if facts["exact"] else "about {:.2f}").format(facts["win_probability"])
    return str(facts.get("value", facts["outcome"]))


def _listed(facts: Facts, label: str, **looks: str) -> str:
    # Graphviz reads HTML entities in a label, even a quoted one.
    attributes = {**facts, "label": label.replace("&", "&amp;"), **looks}
    return f"[{', '.join(f'{key}={_quoted(value)}' for key, value in attributes.items())}]"


def _quoted(value: object) -> str:
    escaped = str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


FORMATS: dict[str, Callable[[Graph], str]] = {"graphml": _graphml, "dot": _dot, "json": _json}
