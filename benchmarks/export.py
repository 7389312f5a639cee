"""How long `cgt export` takes, how large its files are, and how soon it refuses a large game."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measure import CGT, require, run, show, solve

EXAMPLES = Path(__file__).parents[1] / "examples"
TOO_LARGE = 3  # the exit status


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "game.html")
        for game in (
            "tic-tac-toe",
            "connect-four --columns 4 --rows 3",
            "waldo --rows 8 --width 8",
        ):
            exported = run(CGT, "export", *game.split(), "--out", file)
            show(exported.out.strip().replace(f"Wrote {file}", game), exported.seconds, "s")
            show("  against its solve", exported.seconds / solve(game, "--all").seconds, "×")
        for game in ("waldo", "connect-four", str(EXAMPLES / "chess.py")):
            started = time.perf_counter()
            refused = subprocess.run([CGT, "export", game, "--out", file], capture_output=True)
            require(refused.returncode, TOO_LARGE, game)
            show(f"refusing {Path(game).name}", time.perf_counter() - started, "s")
