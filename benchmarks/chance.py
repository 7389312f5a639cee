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


def ur(pieces: int, *more: object, merges_twins: bool = False) -> Run:
    """Solve the plugin as it is, or else with its `normalize` declared symmetric."""
    source = (PLUGINS / "ur.py").read_text()
    if merges_twins:
        source = source.replace("def normalize", "@cgt.symmetric\n    def normalize")
    with tempfile.TemporaryDirectory() as folder:
        (plugin := Path(folder, "ur.py")).write_text(source)
        done = solve("", plugin, "--pieces", pieces, "--all", *more)
    error = abs(done.json["win_probability"] - CHANCES[pieces])
    require(error <= TOLERANCE, True, f"Ur with {pieces} pieces")
    return done


def main() -> None:
    for merges_twins in (True, False):
        done = ur(4, merges_twins=merges_twins)
        positions = done.json["positions"]
        show(f"Ur with four pieces, {positions:,} positions, whole command", done.seconds, "s")
        show("its peak memory", done.peak / positions, "bytes a position", most=120)
    show("one thread / all", ur(4, "--threads", 1).seconds / done.seconds, "×")
    race = solve("", PLUGINS / "race.py", "--all").json
    show(f"a race with no cycles, {race['positions']:,} positions, solve", race["seconds"], "s")


def against_release() -> None:
    """Compare with a release that merged undeclared twins, whose folder is on standard input."""
    words = "solve", PLUGINS / "ur.py", "--pieces", 4, "--all", "--json"
    environment = {"PYTHONPATH": sys.stdin.readline().strip()}
    before = run(sys.executable, "-P", "-m", "cgt", *words, env=environment)
    apart, merged = ur(4), ur(4, merges_twins=True)
    require(merged.json["positions"], before.json["positions"], "the positions of Ur")
    show("Ur with four pieces, by that release", before.seconds, "s")
    show("that / this one, with twins apart", before.seconds / apart.seconds, "×", least=4)
    show("that / this one, on the same positions", before.seconds / merged.seconds, "×", least=4)


def full() -> None:
    with tempfile.TemporaryDirectory() as folder:
        done = ur(7, "--table", folder, merges_twins=True)
    show("Ur with seven pieces, into a table", done.seconds, "s")
    show("its peak memory", done.peak / 1e9, "GB", most=10)
