"""A plugin's plain rules, compiled, against the same rules under a dict and against C."""

import time
from pathlib import Path

import cgt
from benchmarks.measure import require, show, solve, yardstick
from benchmarks.plain_four import PlainFour

EVERY_POSITION = "--all --no-symmetry --compile"


def under_a_dict(game: cgt.Game) -> int:
    """Solve a game by a memoised search. Return how many positions it has."""
    values = {}

    def value(position):
        if position not in values:
            replies = [-value(option) for option in game.options(position)]
            values[position] = max(replies) if replies else game.result(position)
        return values[position]

    value(game.start())
    return len(values)


def plugin() -> None:
    """Time a user's own file. With no --compile, the solve includes its start in Python."""
    started = time.perf_counter()
    require(under_a_dict(PlainFour()), 3_945_711, "plain_four.py")
    plain = time.perf_counter() - started
    path = Path(__file__).with_name("plain_four.py")
    whole = solve("--all", path, repeat=4)
    require((whole.json["positions"], whole.json["compiled"]), (3_945_711, True), path.name)
    show("plain_four.py under a dict", plain, "s")
    show("plain_four.py --all solve", whole.json["seconds"], "s")
    show("plain_four.py --all whole command", whole.seconds, "s")
    show("plain_four.py dict / solve", plain / whole.json["seconds"], "×", least=25)
    at_once = solve("--all --compile", path, repeat=4).json["seconds"]
    show("plain_four.py dict / solve with --compile", plain / at_once, "×", least=25)
    for words in ("--all --threads 1", ""):
        answer = solve(words, path, repeat=3).json
        require(answer["outcome"], "draw", path.name)
        show(f"plain_four.py {words or 'with no options'} solve", answer["seconds"], "s")


def main() -> None:
    plugin()
    started = time.perf_counter()
    require(under_a_dict(cgt.games.ConnectFour(5, 4)), 3_945_711, "Connect Four 5×4")
    plain = time.perf_counter() - started
    small = solve(f"connect-four --columns 5 --rows 4 {EVERY_POSITION}", repeat=4)
    require((small.json["positions"], small.json["compiled"]), (3_945_711, True), "5×4")
    show("Connect Four 5×4 under a dict", plain, "s")
    show("Connect Four 5×4 solve", small.json["seconds"], "s")
    show("Connect Four 5×4 whole command", small.seconds, "s")
    show("Connect Four 5×4 dict / solve", plain / small.json["seconds"], "×", least=25)

    large = solve(f"connect-four --columns 5 --rows 5 {EVERY_POSITION}", repeat=2)
    require(large.json["positions"], 69_763_700, "Connect Four 5×5")
    each = [run.json["seconds"] / run.json["positions"] for run in (small, large)]
    show("Connect Four 5×5 solve", large.json["seconds"], "s")
    show("Connect Four 5×5 peak memory a position", large.peak / 69_763_700, "bytes", most=24)
    show("Connect Four 5×5 time a position / that of 5×4", each[1] / each[0], "×", most=2)

    c = yardstick("waldo_plain", 12, 12, repeat=5)
    waldo = solve("waldo --solver retrograde", repeat=4).json
    require(waldo["counts"]["loss"], 472_391, "Waldo 12×12")
    show("Waldo 12×12 by retrograde", waldo["seconds"], "s")
    show("Waldo 12×12 retrograde / waldo_plain.c", waldo["seconds"] / c.seconds, "×", most=8)
