"""The tuned Waldo sweep against the classic C program."""

import sys

from benchmarks.measure import Run, require, run, show, solve, yardstick


def board(rows: int, width: int, *more: object, **options) -> Run:
    return solve(f"waldo --rows {rows} --width {width}", *more, **options)


def show_memory(name: str, solved: Run) -> None:
    allowed = 1.1 * solved.json["positions"] / 8 + 400e6
    show(f"{name} peak memory", solved.peak / 1e6, "MB", most=round(allowed / 1e6))


def seconds_to_write(size: int) -> float:
    """Merely to allocate and fill so many bytes, on one thread, which no sweep could beat."""
    code = f"import numpy, timeit; print(timeit.timeit(lambda: numpy.ones({size}, 'u1'), number=1))"
    return float(run(sys.executable, "-c", code, repeat=3).out)


def large_board() -> None:
    c = yardstick("waldo_lanes", 18, 18, repeat=2)
    one, two = (board(18, 18, "--threads", threads, repeat=3) for threads in (1, 2))
    generic = board(18, 18, "--threads", 2, repeat=4, env={"NUMBA_CPU_NAME": "generic"})
    for solved in (one, two, generic):
        require(solved.json["counts"]["loss"], int(c.out.split()[0]), "18×18")
    alone, shared = one.json["seconds"], two.json["seconds"]
    show("18×18 waldo_lanes.c", c.seconds, "s")
    show("18×18 solve on one thread", alone, "s")
    show("18×18 solve on one thread / waldo_lanes.c", alone / c.seconds, "×", most=1)
    show("18×18 command on one thread / waldo_lanes.c", one.seconds / c.seconds, "×", most=1)
    show("18×18 solve on two threads", shared, "s")
    show("18×18 solve on one thread / two", alone / shared, "×", least=1.7)
    show("18×18 for a generic processor / this", generic.json["seconds"] / shared, "×", most=1.5)
    show_memory("18×18", two)
    writing = seconds_to_write(two.json["positions"] // 8)
    show("18×18 allocating and writing a bit a position", writing, "s")


def main() -> None:
    imports = run(sys.executable, "-c", "import numpy, typer", repeat=15)
    small = board(12, 12, repeat=15)
    require(small.json["counts"]["loss"], 472_391, "12×12")
    show("12×12 whole command", small.seconds, "s")
    show(
        "12×12 command / importing numpy and typer", small.seconds / imports.seconds, "×", most=2.2
    )

    plain = yardstick("waldo_plain", 16, 16)
    large = board(16, 16, repeat=4)  # the first run fills the compile cache
    require(large.json["counts"]["loss"], int(plain.out.split()[3]), "16×16")
    show("16×16 waldo_plain.c", plain.seconds, "s")
    show("16×16 solve", large.json["seconds"], "s")
    show("16×16 waldo_plain.c / solve", plain.seconds / large.json["seconds"], "×", least=50)
    show("16×16 waldo_plain.c / whole command", plain.seconds / large.seconds, "×", least=8)
    show_memory("16×16", large)

    large_board()
    for rows, width in [(30, 10), (2, 2000), (400, 2), (5, 100), (100, 5)]:
        solved = board(rows, width, repeat=2)
        name = f"{rows}×{width}"
        show(f"{name} solve, {solved.json['positions']:,} positions", solved.json["seconds"], "s")
        show_memory(name, solved)


def full() -> None:
    """20×20, which needs 18 GB."""
    solved = board(20, 20)
    require(solved.json["counts"]["loss"], 23_868_256_447, "20×20")
    show("20×20 solve", solved.json["seconds"], "s")
    show_memory("20×20", solved)
    show(
        "20×20 allocating and writing a bit a position",
        seconds_to_write(solved.json["positions"] // 8),
        "s",
    )
