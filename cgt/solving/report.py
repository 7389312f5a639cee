"""All that `cgt solve` says about one position."""

from collections.abc import Iterable
from typing import Generic, NamedTuple

from cgt.model.theories import Facts
from cgt.model.theories.canonical import written
from cgt.protocol import Outcome, P, parameters
from cgt.solving.book import Book
from cgt.solving.line import is_best_play, line
from cgt.solving.moves import Move
from cgt.values import Value


class Contents(NamedTuple):
    show: int  # the most best moves to list
    moves: bool = False
    totals: bool = False
    line: bool = False
    histogram: bool = False


class Report(Generic[P]):
    def __init__(self, name: str, book: Book[P], position: P, contents: Contents) -> None:
        book = book.at(position)
        self.name, self.position, self.job, self.rules = name, position, book.job, book.rules
        self.game = book.job.shown_game(position)
        source = book.verdict(position, [book.theory]).source
        started = book.job.limits.now()
        self.verdict = book.verdict(position)
        self.theory, self._worth = self.verdict.worths[0]
        self.moves = book.moves(position) if contents.moves else None
        best, self._complete = book.best_moves(position)
        self.best_moves, self.more_moves = best[: contents.show], len(best[contents.show :])
        self.totals = book.totals if contents.totals and (book.job.all or book.is_whole) else {}
        self.line_is_best_play = contents.line and is_best_play(book, position)
        self.line = line(book, position) if contents.line else None
        self.histogram = book.histogram if contents.histogram else None
        # Other theories, the moves and the counts may each have taken solves of their own.
        seconds = source.seconds + book.job.limits.now() - started
        self.verdict = self.verdict._replace(source=source._replace(seconds=seconds))
        if remark := self.theory.remark(self._worth):
            self.job.note("remark", remark)

    def as_json(self) -> Facts:
        source = self.verdict.source
        record = {
            "game": self.name,
            "parameters": parameters.shown_values(self.game),
            "position": self.rules.format(self.position),
            "solver": source.solver,
            "compiled": source.compiled,
            **self.verdict.facts,
            "best_moves": [self._move(move, self.theory.best_rated_by) for move in self.best_moves],
        }
        if self.more_moves or not self._complete:
            record["more_moves"] = True
        if self.moves is not None:
            fields = [field for theory in self.job.theories for field in theory.rated_by]
            record["moves"] = [self._move(move, fields) for move in self.moves]
        if self.line is not None:
            record["line"] = [self._move(move, self.theory.best_rated_by) for move in self.line]
            record["line_is_best_play"] = self.line_is_best_play
        if self.histogram:
            rows, longest = self.histogram
            record["histogram"] = rows
            record["longest"] = None if longest is None else self.rules.format(longest)
        return record | self.totals | {"seconds": round(source.seconds, 6)}

    def _move(self, move: Move[P], fields: Iterable[str]) -> Facts:
        owner = {"player": move.player, "throw": move.throw}
        return {
            **{key: given for key, given in owner.items() if given is not None},
            "move": move.name,
            "to": self.rules.format(move.to),
            **{field: _in_json(getattr(move, field)) for field in fields},
        }

    def brief(self) -> str:
        return ", ".join(theory.brief(worth) for theory, worth in self.verdict.worths)

    def sentence(self) -> str:
        return " ".join(theory.sentence(worth) for theory, worth in self.verdict.worths)

    def ending(self) -> str:
        """What is said of a finished position."""
        ending = self.theory.ending(self._worth)
        return ending if len(self.verdict.worths) == 1 else f"{ending}\n{self.sentence()}"

    def heading(self) -> str:
        """What stands above the best moves."""
        heading = self.theory.heading(self._worth, len(self.best_moves) + self.more_moves)
        if self.job.winner and self.best_moves:
            return f"Of perhaps several, {heading}"
        return heading if self._complete else f"Among very many, {heading}"


def _in_json(fact: object) -> object:
    if isinstance(fact, Value):
        return written(fact)
    return str(fact) if isinstance(fact, Outcome) else fact
