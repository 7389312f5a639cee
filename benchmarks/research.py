"""Tables over parameters, and a conjecture."""

import json
import tempfile
from collections import Counter
from pathlib import Path

import networkx as nx

from benchmarks.measure import CGT, require, run, show, solve

A316632 = [2, 1, 1, 0, 3, 3, 2, 2, 2, 3, 3, 5, 2, 4, 1, 3]
WYTHOFF = Path(__file__).parents[1] / "examples" / "wythoff.py"
SEESAW = """
from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Seesaw(cgt.Game):
    a: int = cgt.start_parameter(250)

    def start(self):
        return (self.a, 500 - self.a)

    def options(self, heaps):
        for index, heap in enumerate(heaps):
            for left in range(heap):
                yield cgt.replace(heaps, index, left)

    def space(self, root):
        return cgt.spaces.Box(root)
"""


def tabulate(words: str, *more: object) -> tuple[float, list[dict[str, object]]]:
    done = run(CGT, "tabulate", *words.split(), *more, "--json", repeat=3)
    return done.seconds, list(map(json.loads, done.out.splitlines()))


def main() -> None:
    seconds, rows = tabulate("node-kayles --graph grid:3x1..16")
    require([row["grundy"] for row in rows], A316632, "Node Kayles")
    show("Node Kayles 3×1 to 3×16", seconds, "s", most=5)

    seconds, rows = tabulate("waldo --rows 1..17 --width 1..17")
    losses = [(row["rows"], row["width"]) for row in rows if row["outcome"] == "loss"]
    require(losses, [(n, n) for n in range(1, 18)], "Waldo's Nim")
    largest = solve("waldo --rows 17 --width 17", repeat=3).seconds
    show("Waldo's Nim up to 17×17, over its largest cell alone", seconds / largest, "×")

    _wythoff()
    with tempfile.TemporaryDirectory() as folder:
        _seesaw(Path(folder, "seesaw.py"))
        _snort(Path(folder, "connected.g6"))
        _conjecture(Path(folder, "claim.py"))


def _wythoff() -> None:
    """A plugin's table, whose heaps grow a hundredfold, should cost little more than one solve."""
    heaps = ",".join(map(str, range(3, 288, 3)))
    largest = ("--a", 285, "--b", 233)
    for ask, flags in [("outcome", []), ("grundy", ["--grundy"]), ("remoteness", ["--remoteness"])]:
        seconds, rows = tabulate("", WYTHOFF, "--a", heaps, "--b", 233, "--ask", f"outcome,{ask}")
        losses = [row["a"] for row in rows if row["outcome"] == "loss"]
        require(losses, [144], "Wythoff's game")
        alone = run(CGT, "solve", WYTHOFF, *largest, *flags, repeat=3).seconds
        show(f"Wythoff's {ask} in 95 rows, over its largest cell alone", seconds / alone, "×")


def _seesaw(file: Path) -> None:
    """No cell's space covers another's, and yet the rules should be compiled only once."""
    file.write_text(SEESAW)
    seconds, rows = tabulate("", file, "--a", "200..294", "--ask", "outcome")
    require([row["a"] for row in rows if row["outcome"] == "loss"], [250], "two-heap Nim")
    alone = run(CGT, "solve", file, "--compile", repeat=3).seconds
    show("95 rows of a plugin with a space, over one cell alone", seconds / alone, "×", most=3)


def _snort(file: Path) -> None:
    graphs = [graph for graph in nx.graph_atlas_g()[1:] if nx.is_connected(graph)]
    file.write_bytes(b"".join(nx.to_graph6_bytes(graph, header=False) for graph in graphs))
    seconds, rows = tabulate("snort --ask value,outcome --graph", file)
    require(len(rows), 996, "the number of graphs")
    show("Snort on the connected graphs of up to 7 nodes", seconds, "s")
    outcomes = Counter(row["outcome"] for row in rows)
    print(f"  {len({row['value'] for row in rows})} values; outcomes: {dict(outcomes)}")


def _conjecture(file: Path) -> None:
    # A rectangle is lost if it is a square, and nothing is said of the empty board.
    file.write_text(
        "def squares(rows):\n"
        "    filled = [length for length in rows if length]\n"
        "    return len(filled) == filled[0] if len(set(filled)) == 1 else None\n"
    )
    done = run(CGT, "conjecture", "waldo", file, "--json", repeat=3)
    require((done.json["checked"], done.json["positions"]), (144, 2_704_156), "the claim")
    show("a claim on all positions of Waldo's Nim 12×12", done.seconds, "s")
