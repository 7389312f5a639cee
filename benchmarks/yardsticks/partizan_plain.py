"""Count a partizan game's outcome classes in plain Python: partizan_plain.py GAME DICT METHOD.

DICT has the parameters. METHOD is `search` or `retrograde`. The search merges twins, as cgt does.
"""

import ast
import json
import sys
import time
from collections import Counter

from cgt.protocol import defines
from cgt.solving.catalogue import GAMES

CLASSES = {(1, -1): "left", (-1, 1): "right", (1, 1): "first", (-1, -1): "second"}


def by_search(game, key):
    """Each position's outcomes for Left and for Right moving first, by memoised recursion."""
    known, stuck = {}, 1 if game.misere else -1

    def sides(position):
        if key:
            position = key(position)
        if position not in known:
            left = [-sides(option)[1] for option in game.left_options(position)]
            right = [-sides(option)[0] for option in game.right_options(position)]
            known[position] = max(left, default=stuck), max(right, default=stuck)
        return known[position]

    sides(game.start())
    return known.values()


def by_retrograde(game):
    """The same for a game with cycles: list all positions, then work back from the ends."""
    positions, sources, undecided = [game.start()], {game.start(): ([], [])}, {}
    for position in positions:
        for player, options in enumerate((game.left_options, game.right_options)):
            found = list(options(position))
            undecided[position, player] = len(found)
            for option in found:
                if option not in sources:
                    sources[option] = [], []
                    positions.append(option)
                sources[option][player].append(position)
    queue = [node for node, count in undecided.items() if not count]
    known = dict.fromkeys(queue, 1 if game.misere else -1)
    for position, player in queue:
        for source in sources[position][1 - player]:
            node = source, 1 - player
            if node not in known:
                undecided[node] -= 1
                if known[position, player] < 0 or not undecided[node]:
                    known[node] = -known[position, player]
                    queue.append(node)
    return [(known.get((each, 0), 0), known.get((each, 1), 0)) for each in positions]


def main(name, parameters, method):
    game = GAMES.find(name)(**ast.literal_eval(parameters))
    sys.setrecursionlimit(10**7)
    started = time.perf_counter()
    if method == "retrograde":
        sides = by_retrograde(game)
    else:
        sides = by_search(game, game.normalize if defines(game, "normalize") else None)
    counts = Counter(CLASSES.get(each, "draw") for each in sides)
    print(json.dumps({"counts": counts, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
