"""A plugin's plain rules, compiled, against the same rules under a dict and against C."""

import time

import cgt
from benchmarks.measure import require, show, solve, yardstick

EVERY_POSITION = "--all --no-symmetry --compile"


def under_a_dict(game: cgt.Game) -> int:
    """What anyone would write first. Returns how many positions it settled."""
    values = {}

    def value(position):
        if position not in values:
            replies = [-value(option) for option in game.options(position)]
            values[position] = max(replies) if replies else game.result(position)
        return values[position]

    value(game.start())
    return len(values)


def main() -> None:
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
    show("Waldo 12×12 retrograde / waldo_plain.c", waldo["seconds"] / c.seconds, "×", most=10)
