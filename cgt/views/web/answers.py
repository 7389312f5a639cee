"""What the page is told of a turn, whether by the server or by an exported file.

No answer depends on the points scored so far. The page keeps those, and adds them.
"""

import functools
import re

from cgt.errors import RulesError
from cgt.model.kinds import kind_of
from cgt.model.rules import Rules, shorten
from cgt.model.theories import Facts
from cgt.play.opponent import Opponent
from cgt.play.referee import Turn
from cgt.protocol import Game, Outcome, P
from cgt.solving.cache import verdict_on
from cgt.solving.moves import Move
from cgt.views import text
from cgt.views.web.scenes.scene import KEPT, Scene

MOST_LISTED = 2000  # moves
MOST_SCANNED = 50 * MOST_LISTED  # options, among which some may repeat
IRREGULAR_TITLES = {
    "waldo": "Waldo's Nim",
    "dawsons-chess": "Dawson's Chess",
    "dawsons-kayles": "Dawson's Kayles",
    "tic-tac-toe": "Tic-tac-toe",
    "octal": "Octal games",
    "subtraction": "Subtraction games",
}


def title_of(name: str) -> str:
    """Turn a name such as toads-and-frogs or my_game.py:Small into a title."""
    if name in IRREGULAR_TITLES:
        return IRREGULAR_TITLES[name]
    words = re.split(r"[-_]", re.sub(r"\.py(:|$)", "_", name))
    return " ".join(
        word if word == "and" else word[:1].upper() + word[1:] for word in words
    ).strip()


def of_game(kind: type[Game[P]]) -> Facts:
    """Describe a game's rules."""
    return {"about": text.description(kind), "partizan": bool(kind_of(kind).cases.players)}


def of_turn(scene: Scene[P], turn: Turn[P]) -> Facts:
    """Draw the board and list the legal moves. Nothing is solved, so any game can be played."""
    rules, options = scene.rules, scene.referee.options(turn, MOST_SCANNED)
    listed, thrown = options[:MOST_LISTED], turn.case.throw is not None
    return {
        "position": written(rules, turn.position),
        "player": turn.player,
        "throw": str(turn.case.throw) if thrown else None,
        "shown_throw": rules.show_throw(turn.case.throw) if thrown else None,
        "has_points": rules.has_points,
        "over": not options,
        "score": None if options else rules.score(turn.position),  # what the end gains the mover
        "moves": [of_move(scene, turn, option) for option in listed],
        "more_moves": len(options) > MOST_LISTED,
        "board": scene.picture(turn, listed),
        "reversal": text.reversal(rules.game),
    }


def of_move(scene: Scene[P], turn: Turn[P], option: P) -> Facts:
    rules = scene.rules
    passes_turn = rules.passes_turn(turn.position, option)
    move = {
        "name": scene.referee.name(turn, option),
        "to": written(rules, option),
        "player": 1 - turn.player if passes_turn else turn.player,
    }
    further = {"remark": scene.remark(turn, option), "points": rules.points(turn.position, option)}
    return move | {name: value for name, value in further.items() if value}


def ratings(opponent: Opponent[P], turn: Turn[P], moves: list[Move[P]]) -> Facts:
    """Rate a turn, and each of its moves for the mover, by the position that it leaves."""
    turn = turn._replace(lead=0)
    verdict = verdict_on(opponent.solution, turn.position)
    outcome, score = opponent.outcome(turn), opponent.final_lead(turn)
    best_unlisted = (
        move.name
        for move in moves[MOST_LISTED:]
        if move.score == score and (score is not None or move.outcome is Outcome.WIN)
    )
    return {
        "outcome": None if outcome is None else str(outcome),
        "score": score,
        "value": verdict.facts.get("value"),
        "unlisted": next(best_unlisted, None),
        "exact": verdict.source.exact,
        "moves": {opponent.rules.format(move.to): _rating(move) for move in moves[:MOST_LISTED]},
    }


def remoteness(rules: Rules[P], moves: list[Move[P]]) -> Facts:
    """Count the moves that are left after each move, by the position that it leaves."""
    return {rules.format(move.to): move.remoteness for move in moves[:MOST_LISTED]}


def _rating(move: Move[P]) -> str | float | None:
    if move.score is not None:
        return move.score
    return move.win_probability if move.outcome is None else str(move.outcome)


@functools.lru_cache(KEPT)
def written(rules: Rules[P], position: P) -> str:
    """Write a position for the page, which holds only text. Refuse text that does not read back."""
    notation = rules.format(position)
    if rules.read(notation) != rules.admit(position):
        raise RulesError(
            f"{rules.name}.parse() does not read {shorten(notation)!r} back as "
            f"{shorten(repr(position))}. Mend format() or parse()."
        )
    return notation
