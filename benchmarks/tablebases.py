"""Tablebases: Nine Men's Morris against a C program, chess endings, and Gobblet Gobblers."""

import re
import tempfile
from pathlib import Path

from benchmarks.graphs import bytes_in, digest_of
from benchmarks.measure import Run, require, show, solve, yardstick
from benchmarks.tables import two_workers

ROOT = Path(__file__).parents[1]
MORRIS = ROOT / "tests" / "boards" / "morris.py"
CHESS = ROOT / "examples" / "chess.py"
GOBBLERS = ROOT / "benchmarks" / "plugins" / "gobblers.py"

# From Syzygy's statistics: the wins, losses and draws with White to move, and then with Black.
ENDINGS = {
    "KRK": [(21_959, 0, 0), (0, 25_260, 2_796)],
    "KBNK": [(1_352_913, 0, 6_665), (0, 1_398_741, 309_147)],
}


def morris(mover: int, other: int, *more: object) -> Run:
    men = ("x" * mover + "o" * other).ljust(24, ".")
    return solve("--tablebase", MORRIS, men, 0, *more)


def against_yardstick(men: int, most_mb: float = 0) -> Run:
    name, theirs, ours = f"Morris to {men} men", yardstick("morris_tiers", men), morris(men, men)
    pattern = r"(\d)-(\d): win (\d+), loss (\d+), draw (\d+), longest win (\d+)"
    expected = sorted(tuple(map(int, row)) for row in re.findall(pattern, theirs.out))
    found = sorted(
        (*tier["pieces"].values(), *tier["counts"].values(), tier["longest"])
        for tier in ours.json["tiers"]
        if tier["pieces"]["x"] >= 3  # the yardstick has no tier for a player who has lost
    )
    require(found, expected, name)
    show(f"{name}, {sum(sum(row[2:5]) for row in found):,} positions, command", ours.seconds, "s")
    show(f"{name}, time / morris_tiers.c's", ours.seconds / theirs.seconds, "×", most=2)
    show(f"{name}, peak memory", ours.peak / 1e6, "MB", most=most_mb)
    return ours


def chess(ending: str, *more: object, most_mb: float = 0) -> Run:
    solved = solve("--tablebase", CHESS, "--ending", ending, *more)
    if expected := ENDINGS.get(ending):
        found = [tuple(tier["counts"].values()) for tier in solved.json["tiers"][-2:]]
        require(found, expected, ending)
    show(f"{ending}, {solved.json['positions']:,} positions, command", solved.seconds, "s")
    show(f"{ending}, peak memory", solved.peak / 1e6, "MB", most=most_mb)
    return solved


def saved(folder: Path) -> None:
    here, there = folder / "threads", folder / "dask"
    threads = morris(5, 5, "--table", here)
    show("Morris to 5 men into a table, command", threads.seconds, "s")
    show("its size, for each position", bytes_in(here) / threads.json["positions"], "bytes")
    lookup = solve(f"{MORRIS} xxxxxooooo.............. 0 --table {here}", repeat=3)
    show("a lookup with its best moves, command", lookup.seconds, "s")
    with two_workers(folder) as address:
        dask = morris(5, 5, "--table", there, "--cluster", address)
    require(digest_of(there), digest_of(here), "the table that Dask has made")
    show("on two Dask workers / on two threads", dask.seconds / threads.seconds, "×")


def main() -> None:
    two, one = against_yardstick(5, most_mb=500), morris(5, 5, "--threads", 1)
    show("the same, solve on one thread / two", one.json["seconds"] / two.json["seconds"], "×")
    for ending in ("KRK", "KBNK", "KQKR", "KQRK"):
        chess(ending, most_mb=300)
    with tempfile.TemporaryDirectory() as folder:
        saved(Path(folder))


def six_men() -> None:
    against_yardstick(6)


def five_chessmen() -> None:
    with tempfile.TemporaryDirectory() as folder:
        solved = chess("KBBKN", "--table", folder)
        show("its table, for each position", bytes_in(Path(folder)) / solved.json["positions"], "B")
    pieces = {"K": 1, "B": 2, "k": 1, "n": 1}
    (tier,) = (each for each in solved.json["tiers"] if each["pieces"] == pieces)
    require(tier["longest"], 2 * 78 - 1, "KBBKN, which Scid's table gives as mate in 78")


def gobblers() -> None:
    solved = solve("--tablebase", GOBBLERS)
    # From github.com/possibly-wrong/gobblet.
    require((solved.json["outcome"], solved.json["remoteness"]), ("win", 13), "Gobblet Gobblers")
    show(f"Gobblet Gobblers, {solved.json['positions']:,} positions, command", solved.seconds, "s")
    show("Gobblet Gobblers, peak memory", solved.peak / 1e6, "MB", most=2000)
