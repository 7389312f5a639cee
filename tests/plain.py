"""The oracle: a solver that knows only a game's rules. And small games to use it on."""

import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st

import cgt
from cgt.protocol import defines
from cgt.spaces import Box

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
TABLES = ROOT / "tests" / "tables"
COMMAND = [sys.executable, "-m", "cgt"]


def command(*words, env=None, **options):
    """Run cgt as a process of its own."""
    words = [*COMMAND, *map(str, words)]
    env = os.environ | (env or {})
    return subprocess.run(words, env=env, capture_output=True, text=True, timeout=120, **options)


def plain_solver(game):
    """A function from a position to its outcome and remoteness."""

    @functools.cache
    def solve(position):
        rated = []
        for option in game.options(position):
            outcome, left = solve(option)
            again = defines(game, "turn") and game.turn(option) == game.turn(position)
            rated.append((outcome if again else -outcome, left + 1))
        if not rated:
            return (-1 if game.misere else 1) * game.result(position), 0
        best = max(outcome for outcome, _ in rated)
        return best, (max if best < 0 else min)(left for outcome, left in rated if outcome == best)

    return solve


def by_horizon(game, nodes=None):
    """The same for a game with cycles, by looking ever further ahead: slow, and plainly right."""
    nodes = nodes or reachable(game, game.start())
    options = {node: list(game.options(node)) for node in nodes}
    sign = -1 if game.misere else 1
    ends = {node: sign * game.result(node) for node in nodes if not options[node]}
    known = {node: (result, 0) for node, result in ends.items() if result}

    def best(node):
        has_turns = defines(game, "turn")
        return max(
            known.get(to, (0,))[0] * (1 if has_turns and game.turn(to) == game.turn(node) else -1)
            for to in options[node]
        )

    for horizon in range(1, len(nodes) + 1):
        open_nodes = [node for node in nodes if node not in known and options[node]]
        known |= {node: (best(node), horizon) for node in open_nodes if best(node)}
    # What is left is drawn, and ends as soon as drawn positions lead to a tie.
    ties = {node: 0 for node, result in ends.items() if not result}
    for horizon in range(1, len(nodes) + 1):
        open_nodes = [node for node in nodes if node not in known and node not in ties]
        ties |= {node: horizon for node in open_nodes if ties.keys() & options[node]}
    return {node: known.get(node, (0, ties.get(node))) for node in nodes}


def reachable(game, position):
    seen = [position]
    for position in seen:
        seen += set(game.options(position)).difference(seen)
    return seen


@dataclass(frozen=True)
class TakeAway(cgt.Game):
    heap: int = 10
    most: int = 3

    def start(self):
        return self.heap

    def options(self, position):
        for taken in range(1, min(self.most, position) + 1):
            yield position - taken


class RankedTakeAway(TakeAway):
    def space(self, root):
        return Box(root)


@dataclass(frozen=True)
class Digraph(cgt.Game):
    """Play starts at the last node."""

    edges: tuple = ((),)

    def start(self):
        return len(self.edges) - 1

    def options(self, position):
        return self.edges[position]


@dataclass(frozen=True)
class FullDigraph(Digraph):
    """With ties and extra turns."""

    results: tuple = ()
    turns: tuple = ()

    def result(self, position):
        return cgt.Outcome(self.results[position])

    def turn(self, position):
        return self.turns[position]


class Ranked:
    def space(self, root):
        return Box(root)


class Dag(Ranked, Digraph):
    pass


class FullDag(Ranked, FullDigraph):
    pass


@st.composite
def digraphs(draw, acyclic):
    size = draw(st.integers(1, 14))
    targets = [node if acyclic else size for node in range(size)]
    edges = tuple(
        tuple(draw(st.lists(st.integers(0, count - 1), max_size=4))) if count else ()
        for count in targets
    )
    misere = draw(st.booleans())
    if draw(st.booleans()):
        return (Dag if acyclic else Digraph)(edges, misere=misere)
    results, turns = (draw(st.tuples(*[st.integers(least, 1)] * size)) for least in (-1, 0))
    return (FullDag if acyclic else FullDigraph)(edges, results, turns, misere=misere)
