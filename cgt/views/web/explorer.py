"""The answers to the page's questions. Each public method of `Explorer` is one topic."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

from cgt.errors import InputError, LimitError, RulesError
from cgt.model.kinds import kind_of
from cgt.model.rules import Rules, shorten
from cgt.play.opponent import Opponent, guess
from cgt.play.referee import Referee, Turn
from cgt.protocol import Game, Outcome, P, parameters
from cgt.solving.cache import verdict_on
from cgt.solving.catalogue import GAMES, create
from cgt.solving.entry import new_job
from cgt.solving.line import is_best_play, line
from cgt.solving.moves import Move, rated_moves
from cgt.views import text
from cgt.views.text import words
from cgt.views.web.adviser import KEPT, Adviser, Setup
from cgt.views.web.question import Question
from cgt.views.web.scenes import scene_for
from cgt.views.web.scenes.scene import Json, Scene

Settings: TypeAlias = tuple[tuple[str, str], ...]

MOST_LISTED = 2000  # moves
MOST_SCANNED = 50 * MOST_LISTED  # options, among which some may repeat
SECONDS_FOR_DEPTHS = 1.0


class Explorer:
    def __init__(self, setup: Setup) -> None:
        self._adviser = Adviser(setup)

    def game(self, question: Question) -> Json:
        """The rules in words, and the parameters that text can set."""
        kind = _find(question.source)
        fields = [field for field in parameters.fields(kind).values() if parameters.reader(field)]
        return {
            "about": text.description(kind),
            "partizan": bool(kind_of(kind).cases.players),
            "parameters": [
                {
                    "name": field.name,
                    "default": as_typed(parameters.default(field)),
                    "switch": parameters.reader(field) is parameters.parse_bool,
                }
                for field in fields
            ],
        }

    def turn(self, question: Question) -> Json:
        """The board and the legal moves. Nothing is solved, so any game can be played."""
        scene = _scene(question.source, question.settings)
        referee, rules, turn = scene.referee, scene.rules, _turn(scene.referee, question)
        over = referee.is_over(turn)
        options = [] if over else referee.options(turn, MOST_SCANNED)
        moves = [_move(scene, turn, option) for option in options[:MOST_LISTED]]
        thrown = turn.case.throw is not None
        return {
            "position": _written(rules, turn.position),
            "player": turn.player,
            "throw": str(turn.case.throw) if thrown else None,
            "shown_throw": rules.show_throw(turn.case.throw) if thrown else None,
            "over": over,
            "winner": referee.winner(turn) if over else None,
            "moves": moves,
            "more_moves": len(options) > MOST_LISTED,
            "board": scene.picture(turn, options[:MOST_LISTED]),
            "reversal": text.reversal(rules.game),
            "colours": scene.colours(turn),
            **_lead(referee, turn, over),
        }

    def ratings(self, question: Question) -> Json:
        """What each move is worth to its maker, by the position that it leaves."""
        with self._solving(question) as (referee, opponent, turn):
            moves, outcome = opponent.rated(turn), opponent.outcome(turn)
            verdict = verdict_on(opponent.solution, turn.position)
            unlisted = (move.name for move in moves[MOST_LISTED:] if move.outcome is Outcome.WIN)
            return {
                "outcome": None if outcome is None else str(outcome),
                "value": verdict.facts.get("value"),
                "unlisted": next(unlisted, None),
                "exact": verdict.source.exact,
                "moves": {
                    referee.rules.format(move.to): (
                        move.win_probability if move.outcome is None else str(move.outcome)
                    )
                    for move in moves[:MOST_LISTED]
                },
                **_scores(referee, moves[:MOST_LISTED]),
            }

    def depths(self, question: Question) -> Json:
        """What takes longer than the ratings, and is left out if it takes too long."""
        found: Json = {"remoteness": None, "line": None, "is_best_play": False}
        with self._solving(question) as (referee, opponent, turn):
            solution, limits = opponent.solution, self._adviser.limits
            if timed := opponent.timed_at(turn.position, SECONDS_FOR_DEPTHS):
                solution, moves = timed, rated_moves(timed, turn.position)[:MOST_LISTED]
                found["remoteness"] = {
                    referee.rules.format(each.to): each.remoteness for each in moves
                }
            if not solution.job.theory.has_tolerance:
                with suppress(LimitError), limits.trial(SECONDS_FOR_DEPTHS):
                    found["line"] = [
                        move.name for move in line(solution, turn.position, turn.case.player)
                    ]
                    found["is_best_play"] = is_best_play(solution, turn.position)
        return found

    def reply(self, question: Question) -> Json:
        """The machine's move."""
        with self._solving(question) as (_, opponent, turn):
            return _move(_scene(question.source, question.settings), turn, opponent.choose(turn))

    def guess(self, question: Question) -> Json:
        """A move for the machine where `reply` has passed a limit. Nothing is solved."""
        scene = _scene(question.source, question.settings)
        turn = _turn(scene.referee, question)
        return _move(scene, turn, guess(scene.referee, turn)) | {"guess": True}

    @contextmanager
    def _solving(
        self, question: Question
    ) -> Iterator[tuple[Referee[Any], Opponent[Any], Turn[Any]]]:
        key = (question.source, question.settings)
        referee = _scene(*key).referee
        turn = _turn(referee, question)
        if referee.is_over(turn):
            raise InputError("The game is over.")
        with self._adviser.on(key, referee.rules.game, turn.position, question.hurried) as opponent:
            yield referee, opponent, turn._replace(position=opponent.rules.admit(turn.position))


@functools.cache
def _find(source: str) -> type[Game[Any]]:
    return GAMES.find(source)


def as_typed(value: object) -> str:
    """A parameter as the page's form holds it."""
    return words(parameters.shown(value))


def _create(kind: type[Game[Any]], settings: Settings) -> Game[Any]:
    fields, values = parameters.fields(kind), {}
    for name, typed in settings:
        if name not in fields or not (read := parameters.reader(fields[name])):
            raise InputError(f"{kind.__name__} has no parameter {shorten(name)!r} to set here.")
        try:
            values[name] = read(typed)
        except ValueError as error:
            raise InputError(f"Cannot read {name}: {error}.") from error
    return create(kind, values)


@functools.lru_cache(KEPT)
def _scene(source: str, settings: Settings) -> Scene[Any]:
    job = new_job(_create(_find(source), settings), None)
    return scene_for(Referee(job.theory.rules))  # a game that has no values is refused here already


def _turn(referee: Referee[P], question: Question) -> Turn[P]:
    rules = referee.rules
    position = rules.start() if question.position is None else rules.read(question.position)
    turn = referee.begin(position, question.player, question.lead)
    if question.throw is None or turn.case.throw is None:
        return turn
    for case in referee.open_cases(position, question.player):
        if str(case.throw) == question.throw:
            return turn._replace(case=case)
    raise InputError(f"{shorten(question.throw)!r} cannot be thrown at {rules.show(position)}.")


def _move(scene: Scene[P], turn: Turn[P], option: P) -> Json:
    referee = scene.referee
    following = referee.after(turn, option)
    return {
        "name": referee.name(turn, option),
        "to": _written(referee.rules, option),
        "player": following.player,
        **({"remark": remark} if (remark := scene.remark(turn, option)) else {}),
        **_lead(referee, following),
    }


def _lead(referee: Referee[P], turn: Turn[P], is_over: bool = False) -> Json:
    if not referee.rules.has_points:
        return {}
    return {"lead": referee.final_lead(turn) if is_over else turn.lead}


def _scores(referee: Referee[P], moves: list[Move[P]]) -> Json:
    if not referee.rules.has_points:
        return {}
    return {"scores": {referee.rules.format(move.to): move.score for move in moves}}


def _written(rules: Rules[P], position: P) -> str:
    """The page holds positions as text, so text that reads back as another would mislead it."""
    written = rules.format(position)
    if rules.read(written) != rules.admit(position):
        raise RulesError(
            f"{rules.name}.parse() does not read {shorten(written)!r} back as "
            f"{shorten(repr(position))}. Mend format() or parse()."
        )
    return written
