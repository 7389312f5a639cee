"""A solved game as a networkx graph."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import networkx as nx

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.theories import Facts
from cgt.model.walk import breadth_first
from cgt.protocol import P
from cgt.protocol.scalars import plain_numbers
from cgt.solving.cache import value_of, verdict_on

if TYPE_CHECKING:
    from cgt.solving.solution import Solution

MOST_POSITIONS = 20_000
MOST_MOVES = 200_000
MOST_ESTIMATES = 100  # each is a search of its own


def to_networkx(solution: "Solution[P]", depth: int | None = None) -> "nx.DiGraph[P]":
    """The positions within `depth` moves, each with its facts, and the moves that lead there."""
    graph = outline(solution.job, depth)
    if not solution.exact and len(graph) > MOST_ESTIMATES:
        raise _too_large(f"{MOST_ESTIMATES} positions to estimate")
    with solution.job.limits.meter(len(graph)) as meter:
        for position, facts in meter.each(graph.nodes.items()):
            facts.update(_facts(solution, position))
    return graph


def outline(job: Job[P], depth: int | None) -> "nx.DiGraph[P]":
    """The graph without values. It needs no solve, so one that is too large is refused early."""
    depth = plain_numbers(depth)
    if depth is not None and not (isinstance(depth, int) and depth >= 0):
        raise InputError(f"The depth is a number of moves, 0 or more, not {depth!r}.")
    rules, moves = job.rules, 0
    # Two throws, or the two players, may lead to the same position.
    graph: nx.DiGraph[P] = nx.MultiDiGraph() if rules.cases.several else nx.DiGraph()
    graph.add_node(job.position, depth=0)

    def add_moves(position: P) -> Iterator[P]:
        nonlocal moves
        distance = graph.nodes[position]["depth"]
        for case in rules.cases_at(position) if distance != depth else ():
            seen = set()
            for option in rules.options(position, case):
                if option in seen:
                    continue
                seen.add(option)
                if option not in graph:
                    graph.add_node(option, depth=distance + 1)
                name = rules.name_move(position, option, case)
                graph.add_edge(position, option, move=name, **case.facts)
                if rules.has_points:
                    graph.edges[position, option]["points"] = rules.points(position, option)
                if (moves := moves + 1) > MOST_MOVES:
                    raise _too_large(f"{MOST_MOVES:,} moves")
                yield option

    with job.limits.meter() as meter:
        for _ in breadth_first([job.position], add_moves, meter):
            if len(graph) > MOST_POSITIONS:
                raise _too_large(f"{MOST_POSITIONS:,} positions")
    return graph


def _too_large(limit: str) -> LimitError:
    return LimitError(f"The graph has over {limit}. Give a smaller --depth, or a smaller game.")


def _facts(solution: "Solution[P]", position: P) -> Facts:
    theory = solution.job.outcome_theory
    facts = theory.columns(value_of(solution, position, theory))
    if theory.has_tolerance:
        facts["exact"] = verdict_on(solution, position).source.exact
    if solution.job.rules.has_turns:
        facts["turn"] = solution.job.rules.turn(position)
    return facts
