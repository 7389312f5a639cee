"""Senet: the two solvers, and the strength of the search player."""

import math
import sys
from random import Random

import cgt
from benchmarks.measure import require, show, solve, yardstick
from cgt.games import Senet
from cgt.games.senet import CHANCES, TRAP, bit

SECONDS_A_MOVE = 0.005
GAMES = 400


def main() -> None:
    generic = "senet --pieces 2 --solver value-iteration"
    slow, fast = solve(f"{generic} --no-compile").json, solve(f"{generic} --compile", repeat=2).json
    require(round(fast["win_probability"], 5), round(slow["win_probability"], 5), "two pieces")
    show("two pieces by value-iteration, compiled", fast["seconds"], "s")
    show("two pieces, interpreted / compiled", slow["seconds"] / fast["seconds"], "×", least=25)
    against_yardstick(3)


def against_yardstick(pieces: int = 4) -> None:
    c = yardstick("senet_blocks", pieces, flags=("-ffast-math", "-lm"))
    ours = solve(f"senet --pieces {pieces} --all", repeat=2 if pieces < 4 else 1)
    error = abs(ours.json["win_probability"] - float(c.out.split()[-1]))
    require(error < 5e-5, True, f"{pieces} pieces")
    show(f"{pieces} pieces, whole command", ours.seconds, "s")
    show(f"{pieces} pieces, command / senet_blocks.c", ours.seconds / c.seconds, "×", most=1)


def players() -> None:
    """Games in pairs, with the sides swapped. The interval is Wilson's, at 95%."""
    random = Random(0)
    perfect = cgt.solve(Senet(3), all=True)
    for game, name, other in [
        (Senet(5), "random", lambda p, throw: random.choice([*Senet().options(p, throw)])),
        (Senet(3), "perfect", lambda p, throw: perfect.best_moves(p, throw)[0].to),
    ]:
        share = sum(search_wins(game, other, n % 2, random) for n in range(GAMES)) / GAMES
        centre = (share + 1.92 / GAMES) / (1 + 3.84 / GAMES)
        half = 1.96 * math.sqrt(share * (1 - share) / GAMES + 0.96 / GAMES**2) / (1 + 3.84 / GAMES)
        interval = f"{centre - half:.2f} to {centre + half:.2f}"
        what = f"{game.pieces} pieces: search beats {name} ({interval})"
        show(what, share, f"of {GAMES} games")


def search_wins(game: Senet, other, player: int, random: Random) -> bool:
    position = game.start()
    while all(position):
        (throw,) = random.choices(range(5), CHANCES)
        options = list(game.options(position, throw))
        if len(options) == 1:
            position = options[0]
        elif player:
            position = other(position, throw)
        else:
            search = cgt.solve(game, position, solver="expectimax", time_limit=SECONDS_A_MOVE)
            position = search.best_moves(throw=throw)[0].to
        player ^= 1
    return player == 1


def residual() -> None:
    """Hold a five-piece table, whose folder is read from standard input, to the plain rules."""
    solution, random = cgt.solve(Senet(), table=sys.stdin.readline().strip()), Random(0)
    squares, sample = [square for square in range(1, 31) if square != TRAP], []
    for n in range(100_000):
        # Half have all ten pieces, as most of the table does.
        mine, theirs = (5, 5) if n % 2 else (random.randint(1, 5), random.randint(1, 5))
        pieces = [bit(square) for square in random.sample(squares, mine + theirs)]
        sample.append((sum(pieces[:mine]), sum(pieces[mine:])))
    chance, expected = solution.win_probability, solution.job.theory.expected
    worst = max(abs(chance(position) - expected(position, chance)) for position in sample)
    show("largest Bellman residual in 100,000 positions", worst * 1e6, "millionths", most=50)
