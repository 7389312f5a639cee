"""Misère quotients. The orders are those of Plambeck and Siegel."""

from benchmarks.measure import CGT, require, run, show, solve


def _quotient(words: str, order: int) -> None:
    done = run(CGT, "quotient", *words.split(), "--json")
    require(done.json["order"], order, words)
    show(f"{words}: order {order}, peak {done.peak / 1e6:.0f} MB", done.json["seconds"], "s")


def main() -> None:
    _quotient("octal --code 0.123", 20)
    _quotient("kayles", 40)
    _quotient("dawsons-kayles --up-to 24", 24)
    _quotient("dawsons-kayles --up-to 26", 144)
    _quotient("dawsons-kayles --up-to 30", 360)
    solved = solve("kayles --misere 1000,2000,3000", repeat=3)
    show("misère Kayles 1000,2000,3000, whole command", solved.seconds, "s")


def full() -> None:
    _quotient("dawsons-kayles --up-to 33", 638)
