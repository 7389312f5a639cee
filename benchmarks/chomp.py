"""The Chomp sweep against the same method in C, and against published results."""

import json
from math import comb
from pathlib import Path

import cgt
from benchmarks.measure import require, show, solve, yardstick
from cgt.games import Chomp

SOURCES = json.loads(Path(__file__).with_suffix(".json").read_text())["sources"]
PUBLISHED = [entry for entries in SOURCES.values() for entry in entries]
LEAST_LARGE = 10**7  # positions; the tests cover the smaller boards


def positions(entry: dict) -> int:
    return comb(entry["rows"] + entry["width"], entry["rows"])


def found(solution: cgt.Solution, entry: dict) -> dict:
    """A published entry as it would be written from a solution that covers its board."""
    rows, width = entry["rows"], entry["width"]
    if "losses" in entry:
        return {"rows": rows, "width": width, "losses": solution.counts["loss"]}
    moves = solution.best_moves((width,) * rows)
    openings = sorted([int(number) for number in move.name.split(",")] for move in moves)
    return {"rows": rows, "width": width, "winning_openings": openings}


def main() -> None:
    solve("chomp --rows 12 --width 16 --all")  # fills the compile cache
    plain = yardstick("chomp_shadows", 10, 42)
    solved = solve("chomp --rows 10 --width 42 --all")
    require(solved.json["counts"]["loss"], 107_342_199, "10×42")
    require(int(plain.out.split()[-1]), 107_342_199, "10×42 in C")
    show("10×42 chomp_shadows.c", plain.seconds, "s")
    show("10×42 whole command", solved.seconds, "s")
    show("10×42 whole command / chomp_shadows.c", solved.seconds / plain.seconds, "×", most=1.5)
    show("10×42 peak memory", solved.peak / 1e6, "MB", most=2000)


def full() -> None:
    """Every large published board that fits in memory."""
    left = [entry for entry in PUBLISHED if positions(entry) >= LEAST_LARGE]
    left.sort(key=positions)
    while left:
        rows, width = left[-1]["rows"], left[-1]["width"]
        try:
            solution = cgt.solve(Chomp(rows, width), solver="partition")
        except cgt.LimitError as error:
            print(f"  {rows}×{width} left out: {error}")
            left.pop()
            continue
        covered = [entry for entry in left if covers(rows, width, entry)]
        for entry in covered:
            require(found(solution, entry), entry, f"{entry['rows']}×{entry['width']}")
            left.remove(entry)
        show(f"{rows}×{width} solve, confirming {len(covered)} entries", solution.seconds, "s")
        del solution  # before the next takes its memory


def covers(rows: int, width: int, entry: dict) -> bool:
    if "losses" in entry:
        return (entry["rows"], entry["width"]) == (rows, width)
    return entry["rows"] <= rows and entry["width"] <= width
