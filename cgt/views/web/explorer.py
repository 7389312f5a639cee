"""The answers to the page's questions. Each public method of `Explorer` is one topic."""

import dataclasses
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from cgt.errors import InputError, RulesError
from cgt.model.chance import ChanceSolution
from cgt.model.job import Job
from cgt.model.kinds import ChanceRules
from cgt.model.partizan import PartizanSolution, written
from cgt.model.rules import Rules, shorten
from cgt.model.solution import Solution
from cgt.play.referee import Referee, Turn, referee_for
from cgt.protocol import ChanceGame, Game, PartizanGame, parameters
from cgt.protocol.notation import format_ints, is_flat
from cgt.runtime.limits import Limits
from cgt.solving import registry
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
        self._solved: dict[tuple[str, Settings], Referee[Any]] = {}

    def game(self, question: Question) -> Json:
        """The rules in words, and the parameters that text can set."""
        kind = _find(question.source)
        fields = [field for field in parameters.fields(kind).values() if parameters.reader(field)]
        return {
            "about": text.description(kind),
            "partizan": issubclass(kind, PartizanGame),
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
        referee = _unsolved(question.source, question.settings)
        rules, turn = referee.rules, _turn(referee, question)
        over = referee.is_over(turn)
        options = [] if over else referee.options(turn, MOST_SCANNED)
        moves = [_move(referee, turn, option) for option in options[:MOST_LISTED]]
        thrown = turn.throw is not None
        return {
            "position": _written(rules, turn.position),
            "player": turn.player,
            "throw": str(turn.throw) if thrown else None,
            "shown_throw": rules.show_throw(turn.throw) if thrown else None,
            "over": over,
            "winner": referee.winner(turn) if over else None,
            "moves": moves,
            "more_moves": len(options) > MOST_LISTED,
            "board": cells.picture(referee, turn, options[:MOST_LISTED]),
        }

    def ratings(self, question: Question) -> Json:
        """What each move is worth to its maker, by the position that it leaves."""
        with self._solving(question) as (referee, turn):
            solution, moves = referee.solution, referee.rated(turn)
            outcome = referee.outcome(turn)
            partizan = isinstance(solution, PartizanSolution)
            return {
                "outcome": None if outcome is None else str(outcome),
                "value": written(solution.value(turn.position)) if partizan else None,
                "unlisted": next((m.name for m in moves[MOST_LISTED:] if m.outcome == 1), None),
                "exact": solution._holder(turn.position).exact,
                "moves": {
                    referee.rules.format(move.to): (
                        move.win_probability if move.outcome is None else str(move.outcome)
                    )
                    for move in moves[:MOST_LISTED]
                },
            }

    def reply(self, question: Question) -> Json:
        """The machine's move."""
        with self._solving(question) as (referee, turn):
            return _move(referee, turn, referee.best(turn))

    @contextmanager
    def _solving(self, question: Question) -> Iterator[tuple[Referee[Any], Turn]]:
        key = (question.source, question.settings)
        unsolved = _unsolved(*key)
        turn = _turn(unsolved, question)
        if unsolved.is_over(turn):
            raise InputError("The game is over.")
        # A clock, since a search would spend most of a `time_limit` on every move.
        with self._limits.clock(self._seconds):
            referee = self._solved.pop(key, None) or referee_for(
                registry.answer(unsolved.rules.game, turn.position, None, limits=self._limits)
            )
            self._solved = dict([*self._solved.items(), (key, referee)][-KEPT:])
            yield referee, turn._replace(position=referee.rules.admit(turn.position))


@functools.cache
def _find(source: str) -> type[Game[Any]]:
    return registry.GAMES.find(source)


def _default(field: dataclasses.Field[Any]) -> str:
    value = field.default_factory() if callable(field.default_factory) else field.default
    if value is None or value is dataclasses.MISSING:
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
    return registry.create(kind, values)


@functools.lru_cache(KEPT)
def _unsolved(source: str, settings: Settings) -> Referee[Any]:
    """A referee who knows the rules, and cannot rate a move."""
    game = _create(_find(source), settings)
    job = registry.new_job(game, None)
    if isinstance(game, PartizanGame) and game.misere:
        raise InputError("A partizan game is for normal play only. Turn misere off.")
    return referee_for(_blank(job))


def _blank(job: Job[Any]) -> Solution[Any]:
    if isinstance(job.game, PartizanGame):
        return PartizanSolution(job)
    return ChanceSolution(job) if isinstance(job.game, ChanceGame) else Solution(job)


def _turn(referee: Referee[Any], question: Question) -> Turn:
    rules = referee.rules
    position = rules.start() if question.position is None else rules.read(question.position)
    if question.throw is None or not isinstance(rules, ChanceRules):
        return referee.begin(position, question.player)
    for throw, _ in rules.throws(position):
        if str(throw) == question.throw:
            return Turn(position, question.player, throw)
    raise InputError(f"{shorten(question.throw)!r} cannot be thrown at {rules.show(position)}.")


def _move(referee: Referee[Any], turn: Turn, option: Any) -> Json:
    return {
        "name": referee.name(turn, option),
        "to": _written(referee.rules, option),
        "player": referee.after(turn, option).player,
    }


def _written(rules: Rules[Any], position: Any) -> str:
    """The page holds positions as text, so text that reads back as another would mislead it."""
    written = rules.format(position)
    if rules.read(written) != rules.admit(position):
        raise RulesError(
            f"{rules.name}.parse() does not read {shorten(written)!r} back as "
            f"{shorten(repr(position))}. Mend format() or parse()."
        )
    return written
