"""The answers to the page's questions. Each public method of `Explorer` is one topic."""

import dataclasses
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from cgt.errors import InputError, RulesError
from cgt.model.kinds import kind_of
from cgt.model.rules import Rules, shorten
from cgt.play.opponent import Opponent
from cgt.play.referee import Referee, Turn
from cgt.protocol import Game, Outcome, P, parameters
from cgt.protocol.notation import format_ints, is_flat
from cgt.runtime.limits import Limits
from cgt.solving.book import Book
from cgt.solving.catalogue import GAMES, create
from cgt.solving.entry import new_job
from cgt.solving.moves import Move
from cgt.views import text
from cgt.views.web import cells
from cgt.views.web.question import Question

Json: TypeAlias = dict[str, Any]
Settings: TypeAlias = tuple[tuple[str, str], ...]

MOST_LISTED = 2000  # moves
MOST_SCANNED = 50 * MOST_LISTED  # options, among which some may repeat
KEPT = 4  # games, each with its solution


class Explorer:
    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds = seconds
        self._limits = Limits(memory)
        self._solved: dict[tuple[str, Settings], Opponent[Any]] = {}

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
                    "default": _default(field),
                    "switch": parameters.reader(field) is parameters.parse_bool,
                }
                for field in fields
            ],
        }

    def turn(self, question: Question) -> Json:
        """The board and the legal moves. Nothing is solved, so any game can be played."""
        referee = _referee(question.source, question.settings)
        rules, turn = referee.rules, _turn(referee, question)
        over = referee.is_over(turn)
        options = [] if over else referee.options(turn, MOST_SCANNED)
        moves = [_move(referee, turn, option) for option in options[:MOST_LISTED]]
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
            "board": cells.picture(referee, turn, options[:MOST_LISTED]),
            **_lead(referee, turn, over),
        }

    def ratings(self, question: Question) -> Json:
        """What each move is worth to its maker, by the position that it leaves."""
        with self._solving(question) as (referee, opponent, turn):
            moves, outcome = opponent.rated(turn), opponent.outcome(turn)
            verdict = opponent.book.verdict(turn.position)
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

    def reply(self, question: Question) -> Json:
        """The machine's move."""
        with self._solving(question) as (referee, opponent, turn):
            return _move(referee, turn, opponent.choose(turn))

    @contextmanager
    def _solving(
        self, question: Question
    ) -> Iterator[tuple[Referee[Any], Opponent[Any], Turn[Any]]]:
        key = (question.source, question.settings)
        referee = _referee(*key)
        turn = _turn(referee, question)
        if referee.is_over(turn):
            raise InputError("The game is over.")
        # A clock, since a search would spend most of a `time_limit` on every move.
        with self._limits.clock(self._seconds):
            if (opponent := self._solved.pop(key, None)) is None:
                job = new_job(referee.rules.game, turn.position, limits=self._limits)
                opponent = Opponent(Book.solved(job))
            self._solved = dict([*self._solved.items(), (key, opponent)][-KEPT:])
            yield referee, opponent, turn._replace(position=opponent.rules.admit(turn.position))


@functools.cache
def _find(source: str) -> type[Game[Any]]:
    return GAMES.find(source)


def _default(field: dataclasses.Field[Any]) -> str:
    value = parameters.shown(parameters.default(field))
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return format_ints(value) if is_flat(value) else str(value)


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
def _referee(source: str, settings: Settings) -> Referee[Any]:
    job = new_job(_create(_find(source), settings), None)
    return Referee(job.theory.rules)  # a game that has no worths is refused here already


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


def _move(referee: Referee[P], turn: Turn[P], option: P) -> Json:
    following = referee.after(turn, option)
    return {
        "name": referee.name(turn, option),
        "to": _written(referee.rules, option),
        "player": following.player,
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
