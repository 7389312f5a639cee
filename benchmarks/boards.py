"""Games on `Pieces` and on sets of cells, each solved whole on one thread."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import require, run, show, solve
from benchmarks.ordinary import LISTED

ROOT = Path(__file__).parents[1]
PLUGINS, ORDINARY = ROOT / "benchmarks" / "plugins", ROOT / "tests" / "compiler" / "ordinary"
RELEASE = "89a3623"  # the last commit that kept every set as an array

# Each game's file on `Pieces`, its parameters, and its parameters on masks.
GAMES = {
    "Breakthrough": ("tests/boards/breakthrough.py", *[{"rows": 5, "columns": 3}] * 2),
    "Hex": ("examples/hex.py", {"size": 4}, {"rows": 4, "columns": 4}),
    "Morris": ("tests/boards/morris.py", *[{"men": 3}] * 2),
}
ON_SETS = {
    ORDINARY / "hex.py": {"rows": 4, "cols": 4},
    ORDINARY / "dodgem.py": {"n": 4},
    ORDINARY / "krk.py": {"n": 8},
}
SOLVED = """
solution = cgt.solve(game, all=True, compile=True, threads=1, symmetry={symmetry})
assert solution.compiled
answer = dict(result=str(solution.outcome()), counts=solution.counts, solving=solution.seconds)
"""
TIMED = """
import json, runpy, time, cgt
names = runpy.run_path({path!r}, run_name="plugin")
game = names[{name!r}](**{parameters})
started = time.perf_counter()
{work}
print(json.dumps(answer | {{"seconds": time.perf_counter() - started}}))
"""


def timed(work: str, path: Path, name: str, parameters: dict, repeat: int = 1, **options) -> dict:
    """In a new process, so that the compiler is imported and everything compiled afresh."""
    program = TIMED.format(path=str(path), name=name, parameters=parameters, work=work)
    return run(sys.executable, "-P", "-c", program, repeat=repeat, **options).json


def solved(path: Path, name: str, parameters: dict, symmetry: bool = False, **options) -> dict:
    return timed(SOLVED.format(symmetry=symmetry), path, name, parameters, 2, **options)


def main() -> None:
    against_masks()
    symmetries()
    compiling()


def against_masks() -> None:
    for name, (file, parameters, on_masks) in GAMES.items():
        ours = solved(ROOT / file, name, parameters)
        theirs = solved(PLUGINS / "on_masks.py", name, on_masks)
        require(ours["counts"], theirs["counts"], name)
        show(f"{name}, {sum(ours['counts'].values()):,} positions, on Pieces", ours["solving"], "s")
        show("that / the same on bit masks", ours["solving"] / theirs["solving"], "×", most=1.5)


def listing() -> None:
    for name, (file, parameters, _) in GAMES.items():
        ours = solved(ROOT / file, name, parameters)
        listed = timed(LISTED, ROOT / file, name, parameters)
        require(sum(ours["counts"].values()), listed["positions"], name)
        show(f"{name} listed in Python", listed["seconds"], "s")
        show("that / compiled and solved", listed["seconds"] / ours["seconds"], "×", least=50)
        show("the same, less the compiling", listed["seconds"] / ours["solving"], "×")


def symmetries() -> None:
    for name, parameters, order in (
        ("FourInARow", {"size": 4}, 8),
        ("FourInARow", {"size": 5, "marks": 8}, 8),
        ("Morris", {}, 16),
    ):
        path = PLUGINS / "with_symmetries.py"
        merged, apart = (solved(path, name, parameters, symmetry) for symmetry in (True, False))
        require(merged["result"], apart["result"], name)
        count = sum(merged["counts"].values())
        show(f"{name}, {count:,} positions up to {order} symmetries", merged["solving"], "s")
        show("with --no-symmetry / that", apart["solving"] / merged["solving"], "×", least=4)


def against_release() -> None:
    """Time rules on sets of cells, which compile to bit masks, against the same on arrays."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "cgt"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for path, parameters in ON_SETS.items():
            name = {"krk": "KRK"}.get(path.stem, path.stem.title())
            now = solved(path, name, parameters)
            then = solved(path, name, parameters, env={"PYTHONPATH": folder})
            require(*([each["result"], each["counts"]] for each in (now, then)), name)
            show(f"{path.name} {json.dumps(parameters)}", now["solving"], "s")
            show(f"commit {RELEASE} / that", then["solving"] / now["solving"], "×", least=2)


def compiling() -> None:
    nim = solve("nim", repeat=5)
    show("cgt solve nim", nim.seconds, "s")
    for file, words in (
        ("tests/boards/breakthrough.py", "--rows 4 --columns 2"),
        ("tests/boards/morris.py", "--men 1"),
        ("examples/hex.py", "--size 2"),
    ):
        command = solve("", ROOT / file, "--compile", *words.split(), repeat=3)
        require(command.json["compiled"], True, file)
        ratio = command.seconds / nim.seconds
        show(f"cgt solve {Path(file).name} --compile / that", ratio, "×", most=5)
