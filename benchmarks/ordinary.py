"""Games in ordinary Python, solved whole, against a loop that merely lists their positions."""

import json
import math
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import require, run, show, solve

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "tests" / "compiler" / "ordinary"
LISTED = """
found, waiting = {game.start()}, [game.start()]
while waiting:
    for option in game.options(waiting.pop()):
        if option not in found:
            found.add(option)
            waiting.append(option)
answer = {"positions": len(found)}
"""
SOLVED = """
solution = cgt.solve(game, all=True, compile=True)
answer = {"counts": solution.counts, "compiled": solution.compiled, "solving": solution.seconds}
"""
TIMED = """
import json, time, cgt
from cgt.solving.catalogue import GAMES
game = GAMES.find({path!r})(**{parameters})
cgt.solve(cgt.games.Nim())
started = time.perf_counter()
{work}
print(json.dumps(answer | {{"seconds": time.perf_counter() - started}}))
"""


def timed(work: str, entry: dict, repeat: int) -> dict:
    """In a new process, so that the compiler is imported and everything compiled afresh."""
    path = str(FOLDER / entry["file"])
    program = TIMED.format(path=path, parameters=entry["parameters"], work=work)
    return run(sys.executable, "-c", program, repeat=repeat).json


def main() -> None:
    entries = json.loads((FOLDER / "expected.json").read_text())["entries"]
    gains, net_gains = [], []
    for entry in (each for each in entries if 10**5 < each["positions"] < 10**7):
        name, listed, solved = entry["file"], timed(LISTED, entry, 1), timed(SOLVED, entry, 3)
        require(listed["positions"], entry["positions"], name)
        require((solved["counts"], solved["compiled"]), (entry["counts"], True), name)
        gains.append(listed["seconds"] / solved["seconds"])
        net_gains.append(listed["seconds"] / solved["solving"])
        show(f"{name} listed in Python", listed["seconds"], "s")
        show(f"{name} compiled and solved", solved["seconds"], "s")
        show(f"{name} gain", gains[-1], "×", least=8)
        show(f"{name} gain, less the compiling", net_gains[-1], "×")
    show("geometric mean", math.prod(gains) ** (1 / len(gains)), "×", least=20)
    show("geometric mean, less the compiling", math.prod(net_gains) ** (1 / len(gains)), "×")
    commands()
    readme()


def commands() -> None:
    nim = solve("nim", repeat=5)
    show("cgt solve nim", nim.seconds, "s")
    for name in ("othello", "hex", "dodgem", "kalah", "achi", "grundy"):
        command = solve("--compile", FOLDER / f"{name}.py", repeat=3)
        require(command.json["compiled"], True, name)
        show(f"cgt solve {name}.py --compile / that", command.seconds / nim.seconds, "×", most=5)


def readme() -> None:
    """The README's board game, compiled and not."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clobber.py")
        path.write_text(next(block for block in blocks if "class Clobber" in block))
        board = "--rows", 4, "--columns", 4, "--all"
        plain, fast = solve("", path, *board, "--no-compile"), solve("", path, *board, repeat=3)
    require(fast.json["counts"], plain.json["counts"], "Clobber")
    show(f"Clobber 4×4, {fast.json['positions']:,} positions, command", fast.seconds, "s")
    show("the same with --no-compile / that", plain.seconds / fast.seconds, "×")
