"""Games of chance by `value-iteration`: the Royal Game of Ur, and a game with no cycles."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Run, require, run, show, solve

PLUGINS = Path(__file__).parent / "plugins"
TOLERANCE = 1e-6

# Four pieces are from a solve that swept all positions together. Seven are from
# github.com/JeroenOlieslagers/game_of_ur.
CHANCES = {4: 0.516159, 7: 0.515404732509}


def ur(pieces: int, *more: object) -> Run:
    done = solve("", PLUGINS / "ur.py", "--pieces", pieces, "--all", *more)
    error = abs(done.json["win_probability"] - CHANCES[pieces])
    require(error <= TOLERANCE, True, f"Ur with {pieces} pieces")
    return done


def main() -> None:
    done = ur(4)
    show("Ur with four pieces, whole command", done.seconds, "s")
    show("its peak memory", done.peak / done.json["positions"], "bytes a position", most=120)
    show("one thread / all", ur(4, "--threads", 1).seconds / done.seconds, "×")
    race = solve("", PLUGINS / "race.py", "--all")
    show("a race with no cycles, solve", race.json["seconds"], "s")
    show("its rate", race.json["positions"] / race.json["seconds"] / 1e6, "million positions/s")


def against_release() -> None:
    """Compare with the source of an earlier release, whose folder is read from standard input."""
    words = "solve", PLUGINS / "ur.py", "--pieces", 4, "--all", "--json"
    environment = {"PYTHONPATH": sys.stdin.readline().strip()}
    before, now = run(sys.executable, "-P", "-m", "cgt", *words, env=environment), ur(4)
    require(before.json["positions"], now.json["positions"], "the positions of Ur")
    show("Ur with four pieces, by that release", before.seconds, "s")
    show("that / this one", before.seconds / now.seconds, "×", least=4)


def full() -> None:
    with tempfile.TemporaryDirectory() as folder:
        done = ur(7, "--table", folder)
    show("Ur with seven pieces, into a table", done.seconds, "s")
    show("its peak memory", done.peak / 1e9, "GB", most=10)
