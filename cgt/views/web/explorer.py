"""The answers to the page's queries, as a worker makes them."""

import functools
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeAlias

from cgt.errors import InputError, LimitError, TableError
from cgt.model.job import Job
from cgt.model.rules import shorten
from cgt.model.theories import Facts
from cgt.play.lookahead import Choice, look_ahead
from cgt.play.machine import Machine
from cgt.play.opponent import Opponent
from cgt.play.referee import Referee, Turn
from cgt.protocol import Game, P, Position, parameters
from cgt.runtime.limits import Limits
from cgt.solving.cache import holds, solved
from cgt.solving.catalogue import GAMES, create
from cgt.solving.entry import new_job, open_solution, open_table
from cgt.solving.line import is_best_play, line
from cgt.solving.moves import rated_moves
from cgt.solving.solution import Solution
from cgt.views.text import words
from cgt.views.web import answers
from cgt.views.web.query import Query
from cgt.views.web.scenes import scene_for
from cgt.views.web.scenes.scene import Scene

Settings: TypeAlias = tuple[tuple[str, str], ...]

KEPT = 4  # games, each with its solution

SECONDS_FOR_DEPTHS = 1.0
SECONDS_FOR_GUESS = 0.3
SECONDS_FOR_VALUES = 3.0  # after which a proof of who wins must do
SECONDS_IF_HURRIED = 2.0  # for the later positions of a game that has proved too large


class ServerOptions(NamedTuple):
    """What `cgt serve` was started with."""

    seconds: float  # for one request
    memory: int
    table: str | None = None  # a finished one, of one game
    think: float | None = None  # the machine's seconds for a move


class Opponents:
    """The machine players of the last few games, each with its solution."""

    def __init__(self, options: ServerOptions) -> None:
        self._options, self.limits = options, Limits(options.memory)
        self._kept: dict[object, Opponent[Position]] = {}

    @contextmanager
    def at(
        self, key: object, game: Game[Position], position: Position, hurried: bool
    ) -> Iterator[Opponent[Position]]:
        """Yield an opponent for a position, with the time limit running. `key` names the game."""
        # A clock, since a search would spend most of a `time_limit` on every move.
        with self.limits.clock(
            min(self._options.seconds, SECONDS_IF_HURRIED if hurried else math.inf)
        ):
            opponent = self._kept.pop(key, None)
            if opponent is None or not _can_answer(opponent.solution, position):
                opponent = Opponent(self._solution(game, position))
            self._kept = dict([*self._kept.items(), (key, opponent)][-KEPT:])
            yield opponent

    def _solution(self, game: Game[P], position: P) -> Solution[P]:
        if self._options.table:
            with suppress(TableError):  # it is for another game, or other parameters
                job = new_job(game, None, limits=self.limits, table=open_table(self._options.table))
                if _can_answer(solution := open_solution(job, position_given=False), position):
                    return solution
        return self._solved(new_job(game, position, limits=self.limits))

    def _solved(self, job: Job[P]) -> Solution[P]:
        if not job.theory.fallback:
            return solved(job)
        seconds = min(SECONDS_FOR_VALUES, self.limits.seconds_left() / 4)
        with suppress(LimitError), self.limits.trial(seconds):
            return solved(job)
        return solved(job.without_value())


def _can_answer(solution: Solution[P], position: P) -> bool:
    """Return False if an exact solution might refuse the position, for needing an estimate."""
    if solution.job.theory.has_tolerance and solution.exact:
        return holds(solution, solution.job.rules.admit(position), solution.job.theory)
    return True


class Explorer:
    """Each public method answers one topic, which is a route under /api."""

    def __init__(self, options: ServerOptions) -> None:
        self._opponents, self._options = Opponents(options), options

    def game(self, query: Query) -> Facts:
        """Describe the rules, and list the parameters that text can set."""
        kind = _find(query.source)
        fields = [field for field in parameters.fields(kind).values() if parameters.reader(field)]
        return {
            **answers.of_game(kind),
            "parameters": [
                {
                    "name": field.name,
                    "default": _as_typed(parameters.default(field)),
                    "switch": parameters.reader(field) is parameters.parse_bool,
                }
                for field in fields
            ],
        }

    def turn(self, query: Query) -> Facts:
        scene = _scene(query.source, query.settings)
        return answers.of_turn(scene, _turn(scene.referee, query))

    def ratings(self, query: Query) -> Facts:
        with self._solving(query) as (opponent, turn):
            return answers.ratings(opponent, turn, opponent.rated(turn))

    def depths(self, query: Query) -> Facts:
        """Find each move's remoteness and a line of play. Either is None if it takes too long."""
        found: Facts = {"remoteness": None, "line": None, "is_best_play": False}
        with self._solving(query) as (opponent, turn):
            solution, limits = opponent.solution, self._opponents.limits
            if timed := opponent.timed_at(turn.position, SECONDS_FOR_DEPTHS):
                solution, moves = timed, rated_moves(timed, turn.position)
                found["remoteness"] = answers.remoteness(opponent.rules, moves)
            if "outcome" in solution.job.outcome_theory.rated_by:  # a line of play keeps it
                with suppress(LimitError), limits.trial(SECONDS_FOR_DEPTHS):
                    found["line"] = [
                        move.name for move in line(solution, turn.position, turn.case.player)
                    ]
                    found["is_best_play"] = is_best_play(solution, turn.position)
        return found

    def reply(self, query: Query) -> Facts:
        """Choose the machine's move."""
        key = (query.source, query.settings)
        scene, limits = _scene(*key), self._opponents.limits
        turn = _open_turn(scene.referee, query)

        def opponent_at(position: Position) -> Opponent[Position]:
            with self._opponents.at(key, scene.rules.game, position, hurried=False) as opponent:
                return opponent

        machine = Machine(scene.rules, limits, opponent_at, self._options.think)
        with limits.clock(self._options.seconds):
            return _reply(scene, turn, machine.choose(turn, query.repeats))

    def guess(self, query: Query) -> Facts:
        """Choose a move for the machine where `reply` had to be stopped. Nothing is solved."""
        scene = _scene(query.source, query.settings)
        turn = _open_turn(scene.referee, query)
        return _reply(scene, turn, look_ahead(scene.rules, turn, SECONDS_FOR_GUESS))

    @contextmanager
    def _solving(self, query: Query) -> Iterator[tuple[Opponent[Position], Turn[Position]]]:
        key = (query.source, query.settings)
        referee = _scene(*key).referee
        turn = _turn(referee, query)
        with self._opponents.at(key, referee.rules.game, turn.position, query.hurried) as opponent:
            yield opponent, turn._replace(position=opponent.rules.admit(turn.position))


@functools.cache
def _find(source: str) -> type[Game[Position]]:
    return GAMES.find(source)


def _as_typed(value: object) -> str:
    """Write a parameter as the page's form holds it."""
    return words(parameters.shown(value))


def _create(kind: type[Game[Position]], settings: Settings) -> Game[Position]:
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
def _scene(source: str, settings: Settings) -> Scene[Position]:
    job = new_job(_create(_find(source), settings), None)
    return scene_for(Referee(job.theory.rules))  # a game that has no values is refused here already


def _turn(referee: Referee[P], query: Query) -> Turn[P]:
    rules = referee.rules
    position = rules.start() if query.position is None else rules.read(query.position)
    turn = referee.begin(position, query.player, query.lead)
    if query.throw is None or turn.case.throw is None:
        return turn
    for case in referee.open_cases(position, query.player):
        if str(case.throw) == query.throw:
            return turn._replace(case=case)
    raise InputError(f"{shorten(query.throw)!r} cannot be thrown at {rules.show(position)}.")


def _open_turn(referee: Referee[P], query: Query) -> Turn[P]:
    if referee.is_over(turn := _turn(referee, query)):
        raise InputError("The game is over.")
    return turn


def _reply(scene: Scene[P], turn: Turn[P], choice: Choice[P]) -> Facts:
    return answers.of_move(scene, turn, choice.option) | {"is_proved": choice.is_proved}
