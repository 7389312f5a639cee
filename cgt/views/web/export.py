"""A solved game as one HTML file: the served page, with the answer to each query that it can make.

`static/stored.js` reads the answers, in the place of `static/server.js`.
"""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from importlib import resources
from itertools import islice
from typing import Generic

from cgt.errors import LimitError
from cgt.model.job import Job
from cgt.model.theories import Facts
from cgt.play.opponent import Opponent
from cgt.play.referee import Referee, Turn
from cgt.protocol import Outcome, P
from cgt.solving.moves import Move
from cgt.solving.solution import Solution
from cgt.views import text
from cgt.views.web import answers
from cgt.views.web.scenes import scene_for

MOST_POSITIONS = 50_000
MOST_MOVES = 300_000
BLOCK = 200  # positions that are compressed together, so that the page unpacks only what it needs
STATIC = resources.files("cgt.views.web") / "static"
MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def positions_in_play(job: Job[P]) -> dict[P, set[int]]:
    """Map each position that play reaches to the players who may have to move from it.

    This needs no solve, so a game that is too large is refused early.
    """
    rules, moves = job.rules, 0
    is_partizan = bool(rules.cases.players)  # then either player may be made to move anywhere
    players = {job.position: {0, 1} if is_partizan else {0}}
    # Depth first, which meets new positions sooner than breadth first does.
    waiting, listed = [(job.position, 0)], set[P]()
    with job.limits.meter() as meter:
        while waiting:
            position, player = waiting.pop()
            options = list(islice(rules.options(position), answers.MOST_LISTED + 1))
            if len(options) > answers.MOST_LISTED:
                raise _too_large(f"{answers.MOST_LISTED:,} moves from one position")
            if position not in listed:
                listed.add(position)
                moves += len(options)
            for option in meter.each(options):
                passes_turn = not is_partizan and rules.passes_turn(position, option)
                mover = 1 - player if passes_turn else player
                if mover not in players.setdefault(option, set()):
                    players[option] |= {0, 1} if is_partizan else {mover}
                    waiting.append((option, mover))
            if len(players) > MOST_POSITIONS or moves > MOST_MOVES:
                raise _too_large(f"{MOST_POSITIONS:,} positions and {MOST_MOVES:,} moves")
    return players


def _too_large(limit: str) -> LimitError:
    return LimitError(
        f"The game is too large for one file, which holds at most {limit}. "
        "Give a smaller board or a later position, or play it with `cgt serve`."
    )


def page(name: str, solution: Solution[P], players: dict[P, set[int]]) -> bytes:
    """Return the file of a game, which has been solved from its start for all these positions."""
    job = solution.job
    recorder = Recorder(solution)
    # The page finds a position by comparing text, which JavaScript does in UTF-16.
    order = sorted(players, key=lambda position: job.rules.format(position).encode("utf-16-be"))
    blocks = []
    with job.limits.meter(len(order)) as meter:
        for first in range(0, len(order), BLOCK):
            records = [
                record
                for position in meter.each(order[first : first + BLOCK])
                for player in sorted(players[position])
                for record in recorder.records(position, player)
            ]
            packed = gzip.compress(json.dumps(records, separators=(",", ":")).encode(), 6, mtime=0)
            blocks.append([job.rules.format(order[first]), base64.b64encode(packed).decode()])
    stored = {
        "titles": [[name, text.title(answers.title_of(name), job.shown_game(job.position))]],
        "game": {**answers.of_game(type(job.game)), "parameters": []},
        "start": job.rules.format(job.position),
        "blocks": blocks,
    }
    return _html(stored).encode()


class Recorder(Generic[P]):
    """Answers in advance all that the page may ask of a turn."""

    def __init__(self, solution: Solution[P]) -> None:
        self._referee, self._opponent = Referee(solution.job.rules), Opponent(solution)
        self._scene, self._is_timed = scene_for(self._referee), solution.job.remoteness

    def records(self, position: P, player: int) -> Iterator[Facts]:
        """Yield a record for each throw. A game without dice has just one."""
        referee = self._referee
        turns = [Turn(position, player, case) for case in referee.open_cases(position, player)]
        for turn in turns or [referee.begin(position, player)]:
            moves = self._opponent.rated(turn)
            yield {
                "probability": turn.case.probability,
                "turn": answers.of_turn(self._scene, turn),
                "ratings": answers.ratings(self._opponent, turn, moves),
                "remoteness": answers.remoteness(referee.rules, moves) if self._is_timed else None,
                "replies": list(map(referee.rules.format, self._replies(turn, moves))),
            }

    def _replies(self, turn: Turn[P], moves: list[Move[P]]) -> list[P]:
        """List the machine's move, and then those that it takes in turn if the position repeats."""
        if not moves:
            return []
        if (quickest := self._opponent.quickest(turn)) is not None:
            return [quickest]
        replies = [self._opponent.choose(turn)]
        if not self._referee.rules.has_points:  # so play may go round, unless each win has its turn
            replies += [move.to for move in moves if move.outcome is Outcome.WIN]
        return replies


def _html(stored: Facts) -> str:
    """Return the page with its files inside it. Its policy lets it load nothing else."""
    modules = sorted(file.name for file in STATIC.iterdir() if file.name.endswith(".js"))
    imports = {f"cgt/{name}": _data_url(name) for name in modules}
    imports["cgt/server.js"] = imports.pop("cgt/stored.js")
    del imports["cgt/page.js"]  # which the page itself names
    import_map = json.dumps({"imports": imports})
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src data: 'sha256-{digest}'; style-src data:; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    data = json.dumps(stored).replace("<", "\\u003c")  # so that no text can end its element
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<script type="importmap">{import_map}</script>\n'
    )
    html = (STATIC / "index.html").read_text("utf-8")
    html = re.sub(r"/static/([\w.]+)", lambda found: _data_url(found[1]), html)
    html = html.replace("<title>", f"{head}<title>")
    element = f'<script type="application/json" id="stored">{data}</script>'
    return html.replace("</body>", f"{element}\n</body>")


def _data_url(name: str) -> str:
    # A module at a data URL has no folder, so its imports go by the import map.
    source = (STATIC / name).read_text("utf-8").replace(' from "./', ' from "cgt/')
    media_type = MEDIA_TYPES[name.rpartition(".")[2]]
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(source.encode()).decode()}"
