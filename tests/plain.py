"""The oracle: a solver that knows only a game's rules. And small games to use it on."""

import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import strategies as st

import cgt
from cgt.protocol import defines
from cgt.spaces import Box

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
TABLES = ROOT / "tests" / "tables"
COMMAND = [sys.executable, "-m", "cgt"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="it uses signals, limits or links")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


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
        if not (new := {node: (best(node), horizon) for node in open_nodes if best(node)}):
            break
        known |= new
    # What is left is drawn, and ends as soon as drawn positions lead to a tie.
    ties = {node: 0 for node, result in ends.items() if not result}
    for horizon in range(1, len(nodes) + 1):
        open_nodes = [node for node in nodes if node not in known and node not in ties]
        if not (new := {node: horizon for node in open_nodes if ties.keys() & options[node]}):
            break
        ties |= new
    return {node: known.get(node, (0, ties.get(node))) for node in nodes}


def reachable(game, position):
    listed, seen = [position], {position}
    for position in listed:
        new = set(game.options(position)) - seen
        seen |= new
        listed += new
    return listed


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
    edges = draw(edge_lists(size, acyclic))
    misere = draw(st.booleans())
    if draw(st.booleans()):
        return (Dag if acyclic else Digraph)(edges, misere=misere)
    results, turns = (draw(st.tuples(*[st.integers(least, 1)] * size)) for least in (-1, 0))
    return (FullDag if acyclic else FullDigraph)(edges, results, turns, misere=misere)


def plain_scores(game):
    """A function from a position of a scoring game to the mover's final lead."""
    sign = -1 if game.misere else 1

    @functools.cache
    def solve(position):
        leads = []
        for option in game.options(position):
            again = defines(game, "turn") and game.turn(option) == game.turn(position)
            rest = solve(option) if again else -solve(option)
            leads.append(sign * game.points(position, option) + rest)
        return max(leads) if leads else sign * game.score(position)

    return solve


def plain_sides(game, positions):
    """For each position of a partizan game, the outcomes of Left and of Right moving first."""

    class Alternating(cgt.Game):
        def options(self, node):
            position, side = node
            moves = game.right_options if side else game.left_options
            return [(option, 1 - side) for option in moves(position)]

    nodes = [(position, side) for position in positions for side in (0, 1)]
    solved = by_horizon(Alternating(misere=game.misere), nodes)
    return {each: (solved[each, 0][0], solved[each, 1][0]) for each in positions}


@dataclass(frozen=True)
class ScoredDag(cgt.ScoringGame):
    edges: tuple = ((),)
    turns: tuple = (0,)
    gains: tuple = (0,)

    def start(self):
        return len(self.edges) - 1

    def options(self, position):
        return self.edges[position]

    def turn(self, position):
        return self.turns[position]

    def points(self, position, option):
        return self.gains[position] - self.gains[option - 1]

    def score(self, position):
        return self.gains[position]


@dataclass(frozen=True)
class TwoDigraphs(cgt.PartizanGame):
    left: tuple = ((),)
    right: tuple = ((),)

    def start(self):
        return len(self.left) - 1

    def left_options(self, position):
        return self.left[position]

    def right_options(self, position):
        return self.right[position]


@st.composite
def edge_lists(draw, size, acyclic):
    return tuple(
        tuple(draw(st.lists(st.integers(0, count - 1), max_size=4))) if count else ()
        for count in (node if acyclic else size for node in range(size))
    )


@st.composite
def scored_dags(draw):
    size, most = draw(st.integers(1, 14)), draw(st.sampled_from([1, 9, 100_000]))
    turns = draw(st.tuples(*[st.integers(0, 1)] * size))
    gains = draw(st.tuples(*[st.integers(-most, most)] * size))
    return ScoredDag(draw(edge_lists(size, True)), turns, gains, misere=draw(st.booleans()))


@st.composite
def partizan_digraphs(draw):
    size = draw(st.integers(1, 9))
    edges = edge_lists(size, draw(st.booleans()))
    return TwoDigraphs(draw(edges), draw(edges), misere=draw(st.booleans()))
