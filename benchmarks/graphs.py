"""Any game on all cores, past memory, and on Dask."""

import hashlib
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import Run, require, show, solve, yardstick
from benchmarks.tables import two_workers

ORDINARY = Path(__file__).parents[1] / "tests" / "compiler" / "ordinary"
FOUR = "connect-four --columns 5 --rows 5 --all --no-symmetry"
# Connect Four's positions by columns and rows, from github.com/markus7800/Connect4-Strong-Solver.
POSITIONS = {(5, 5): 69_763_700, (5, 6): 1_044_334_437}
# Tanaka 2009. His 78 moves count the capture of the lion too.
DOBUTSU = {"win": 196_773_087, "loss": 47_347_380, "draw": 2_682_700}, "loss", 77


def bytes_in(folder: Path) -> int:
    size = 0
    for path in folder.glob("**/*"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size


def digest_of(folder: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.iterdir())))).hexdigest()


def watching_the_disk(words: str, table: Path) -> tuple[Run, int]:
    """A solve into a table, and the most that its folder was seen to hold."""
    sizes, finished = [0], threading.Event()

    def watch() -> None:
        while not finished.wait(0.5):
            with suppress(FileNotFoundError):
                sizes.append(bytes_in(table))

    threading.Thread(target=watch, daemon=True).start()
    solved = solve(words, "--table", table)
    finished.set()
    return solved, max(sizes)


def two_threads(name: str, words: str) -> Run:
    one, two = (solve(words, "--threads", threads, repeat=2) for threads in (1, 2))
    require(two.json["counts"], one.json["counts"], name)
    show(f"{name}, {two.json['positions']:,} positions, whole command", two.seconds, "s")
    show(f"{name}, peak memory", two.peak / 1e9, "GB")
    gain = one.json["seconds"] / two.json["seconds"]
    show(f"{name}, solve on one thread / two", gain, "×", least=1.6)
    show(f"{name}, whole command on one thread / two", one.seconds / two.seconds, "×")
    return two


def from_disk(columns: int, rows: int, memory: str, table: Path, most_mb: float = 0) -> Run:
    name, count = f"Connect Four {columns}×{rows}", POSITIONS[columns, rows]
    words = f"connect-four --columns {columns} --rows {rows} --no-symmetry --memory {memory}"
    solved, scratch = watching_the_disk(f"{words} --threads 2", table)
    require((solved.json["positions"], solved.json["outcome"]), (count, "draw"), name)
    show(f"{name} under --memory {memory}, whole command", solved.seconds, "s")
    show(f"{name} peak memory", solved.peak / 1e6, "MB", most=most_mb)
    show(f"{name} table, for each position", bytes_in(table) / count, "bytes", most=6)
    show(f"{name} scratch at its largest, for each position", scratch / count, "bytes")
    return solved


def main() -> None:
    in_memory = two_threads("Connect Four 5×5", FOUR)
    two_threads("King and rook on 16×16", f"{ORDINARY / 'krk.py'} --n 16 --all")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = from_disk(5, 5, "150MB", folder / "small", most_mb=350)
        require(small.json["counts"], in_memory.json["counts"], "the table")
        show("from disk / in memory", small.seconds / in_memory.seconds, "×", most=3)
        local = solve(FOUR, "--threads", 2, "--table", folder / "local")
        with two_workers(folder) as address:
            far = solve(FOUR, "--cluster", address, "--table", folder / "far")
        for other in ("local", "far"):
            require(digest_of(folder / other), digest_of(folder / "small"), "the bytes of a table")
        show("Connect Four 5×5 on two Dask workers, whole command", far.seconds, "s")
        show("Dask / two local threads", far.seconds / local.seconds, "×", most=1.5)


def dobutsu() -> None:
    c = yardstick("dobutsu_graph")
    require(c.out.split()[1], "246803167", "dobutsu_graph.c")
    solved = solve(f"{ORDINARY / 'dobutsu.py'} --all --remoteness")
    found = solved.json["counts"], solved.json["outcome"], solved.json["remoteness"]
    require(found, DOBUTSU, "Dōbutsu shōgi")
    show("Dōbutsu shōgi by dobutsu_graph.c", c.seconds, "s")
    show("Dōbutsu shōgi whole command", solved.seconds, "s")
    show("Dōbutsu shōgi / dobutsu_graph.c", solved.seconds / c.seconds, "×", most=3)
    show("Dōbutsu shōgi peak memory", solved.peak / 1e9, "GB", most=12)


def full() -> None:
    """It needs 40 GB in the temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        from_disk(5, 6, "4GB", Path(folder))
