"""The tuned Waldo sweep against the classic C program."""

import sys

from benchmarks.measure import Run, require, run, show, solve, yardstick


def board(rows: int, width: int, *more: object, repeat: int = 1) -> Run:
    return solve(f"waldo --rows {rows} --width {width}", *more, repeat=repeat)


def show_memory(name: str, solved: Run) -> None:
    allowed = 1.1 * solved.json["positions"] / 8 + 400e6
    show(f"{name} peak memory", solved.peak / 1e6, "MB", most=round(allowed / 1e6))


def main() -> None:
    imports = run(sys.executable, "-c", "import numpy, typer", repeat=15)
    small = board(12, 12, repeat=15)
    require(small.json["counts"]["loss"], 472_391, "12×12")
    show("12×12 whole command", small.seconds, "s")
    show(
        "12×12 command / importing numpy and typer", small.seconds / imports.seconds, "×", most=2.5
    )

    plain = yardstick("waldo_plain", 16, 16)
    large = board(16, 16, repeat=4)  # the first run fills the compile cache
    require(large.json["counts"]["loss"], int(plain.out.split()[3]), "16×16")
    show("16×16 waldo_plain.c", plain.seconds, "s")
    show("16×16 solve", large.json["seconds"], "s")
    show("16×16 waldo_plain.c / solve", plain.seconds / large.json["seconds"], "×", least=25)
    show("16×16 waldo_plain.c / whole command", plain.seconds / large.seconds, "×", least=8)
    show_memory("16×16", large)

    for rows, width in [(18, 18), (2, 2000), (400, 2), (5, 100), (100, 5)]:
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
