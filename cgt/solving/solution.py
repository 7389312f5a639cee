"""What `cgt.solve` returns, and what a plugin's solver may subclass."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cgt.errors import InputError
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, GrundyValues, Remoteness, Scores
from cgt.protocol import Game, Outcome, P
from cgt.solving.adapter import Adoptable, Adopted, OwnAnswers
from cgt.solving.book import Book
from cgt.solving.line import line
from cgt.solving.moves import Move
from cgt.values import Value
from cgt.values.value import wrap

if TYPE_CHECKING:
    import networkx as nx

# By media type. The views stand above this module, so `cgt/__init__.py` enters them here.
VIEWS: dict[str, Callable[[Book[Any]], str]] = {}


class Solution(Adoptable[P]):
    """Answers questions about a solved game, by default at the position solved for.

    A position that is not yet settled is solved on demand, within the limits. Any number of
    threads may ask.

    A subclass need supply only `outcome(position)`, which is always given a position in stored
    form: the default and the validation are added around it.

    >>> solution = cgt.solve(cgt.games.Nim(heaps=(1, 2)), all=True)
    >>> solution.outcome((2, 2)), solution.grundy(), solution.remoteness()
    (Outcome.LOSS, 3, 3)
    >>> solution.counts, sorted(solution.positions("loss"))
    ({'win': 4, 'loss': 2, 'draw': 0}, [(0, 0), (1, 1)])
    >>> [(move.name, move.outcome) for move in solution.moves((0, 2))]
    [('2 from 2', Outcome.WIN), ('1 from 2', Outcome.LOSS)]
    """

    # A subclass may have members of any name, so all that is not public here is name-mangled.

    solver = ""
    seconds = 0.0
    compiled = False
    exact = True  # False for an estimate by search

    __book: Book[P]
    __own: OwnAnswers[P] | None = None

    def __init__(self, job: Job[P], book: Book[P] | None = None) -> None:
        self.job = job
        if book is not None:
            self.__book = book
            self.solver, self.seconds, self.compiled, self.exact = book.source
        elif type(self).outcome is not Solution.outcome:
            self.__own = OwnAnswers(job, self, self.outcome, self.__own_grundy())
            self.__book = Book(job, self.__own)
            # Its callers may leave the position out, and it is promised a valid one.
            self.outcome = self.__own.outcome  # type: ignore[method-assign, assignment]

    def __answers__(self, job: Job[P]) -> Adopted[P] | None:
        if not hasattr(self, "_Solution__book"):  # its own __init__ may have left ours out
            Solution.__init__(self, job)
        if not hasattr(self, "_Solution__book"):
            return None
        outcome = self.__own.unguarded if self.__own else self.outcome
        return Adopted(job, self, outcome, self.__own_grundy())

    def __own_grundy(self) -> Callable[[P], int] | None:
        return None if type(self).grundy is Solution.grundy else self.grundy

    def __repr__(self) -> str:
        ((theory, worth),) = self.__book.verdict(self.position, [self.job.outcome_theory]).worths
        where = f"{self.game!r} by {self.solver}: {self.job.rules.show(self.position)}"
        return f"<Solution of {where} is {theory.phrase(worth)}>"

    def _repr_html_(self) -> str:
        return VIEWS["text/html"](self.__book)

    def __stored(self, position: P | None) -> P:
        return self.job.position if position is None else self.job.rules.admit(position)

    @property
    def game(self) -> Game[P]:
        return self.job.game

    @property
    def position(self) -> P:
        """The position solved for."""
        return self.job.position

    def outcome(self, position: P | None = None, player: str | None = None) -> Outcome:
        """For the player to move; in a partizan game, for `left` or `right` moving first."""
        position = self.__stored(position)
        book = self.__book.at(position)
        theory = book.job.outcome_theory
        return theory.outcome(book.worth(position, theory), player)

    def win_probability(self, position: P | None = None) -> float:
        """The chance that the player to move wins, a draw counting half."""
        theory = self.job.outcome_theory
        return theory.win_probability(self.__book.worth(self.__stored(position), theory))

    def remoteness(self, position: P | None = None) -> int | None:
        """Moves left if the winner hurries and the loser delays; None in an endless draw."""
        return self.__book.worth(self.__stored(position), self.job.require(Remoteness)).remoteness

    def grundy(self, position: P | None = None) -> int:
        """The size of the Nim heap that an impartial position is worth, in normal play."""
        return self.__book.worth(self.__stored(position), self.job.require(GrundyValues))

    def score(self, position: P | None = None) -> int:
        """In a scoring game, what the player to move leads by from here on, under best play."""
        return self.__book.worth(self.__stored(position), self.job.require(Scores))

    def value(self, position: P | None = None) -> Value:
        """The canonical form; for an impartial game, the nimber of its Grundy value."""
        if CanonicalForms not in self.job.kind.theories:
            return Value.of(nimber=self.grundy(position))
        return wrap(self.__book.worth(self.__stored(position), self.job.require(CanonicalForms)))

    def moves(
        self, position: P | None = None, player: Any = None, *, throw: Any = None
    ) -> list[Move[P]]:
        """Every legal move, rated. The second argument may pick a player, or a throw."""
        position, given = self.__stored(position), throw if player is None else player
        return self.__book.at(position).moves(position, given)

    def best_moves(
        self, position: P | None = None, player: Any = None, *, throw: Any = None
    ) -> list[Move[P]]:
        """All the winning moves, or all the drawing ones, or none in a lost position.

        If solved with `remoteness`, the fastest wins or the slowest losses. In a game of chance,
        the moves that are as good as the best for their throw. With `winner`, at most one.
        """
        position, given = self.__stored(position), throw if player is None else player
        return self.__book.at(position).best_moves(position, given).moves

    @property
    def counted(self) -> str:
        """What `counts` and `positions` cover: `space`, `reachable` or `up-to-symmetry`."""
        return self.job.counted

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many positions are a `win`, a `loss` and a `draw`, or of each outcome class."""
        if not self.job.theory.labels:
            name, description = self.job.rules.name, self.job.kind.description
            raise InputError(f"{name} has no counts of wins and losses: it is {description}.")
        return dict(self.__book.totals["counts"])

    @cached_property
    def size(self) -> int | None:
        """How many positions are counted; in a game of chance, the unfinished ones, if exact."""
        return int(self.__book.totals["positions"]) if self.exact else None

    def positions(self, outcome: Outcome | str | None = None) -> Iterator[P]:
        """All positions, or those with one outcome or outcome class, in no promised order."""
        if outcome is None or isinstance(outcome, str):
            return self.__book.labelled(outcome)
        return self.__book.labelled(str(Outcome(outcome) if outcome in tuple(Outcome) else outcome))

    def line(self, position: P | None = None, player: str | None = None) -> list[Move[P]]:
        """A whole game in which no move changes the outcome.

        It is best play in a scoring game, or if solved with `remoteness`. Otherwise the winner
        need not hurry, nor the loser delay. In a partizan game Left starts, or else `player`.
        """
        return line(self.__book, self.__stored(position), player)

    def histogram(self) -> list[dict[str, Any]]:
        """Each `outcome` with a `remoteness` or a `score`, and how many `positions` have those."""
        return [dict(row) for row in self.__book.histogram.rows]

    def longest(self) -> P | None:
        """A won position that takes the most moves to win, if any is won."""
        self.job.require(Remoteness)
        return self.__book.histogram.longest

    def to_networkx(self, depth: int | None = None) -> "nx.DiGraph[P]":
        """The positions within `depth` moves, or all that are reachable, as a networkx digraph."""
        from cgt.solving.graph import to_networkx

        return to_networkx(self.__book, depth)


def book_of(solution: Solution[P]) -> Book[P]:
    """For the functions that take a solution, and need more than its public members."""
    book: Book[P] | None = getattr(solution, "_Solution__book", None)
    if book is None:
        raise InputError(f"Expected what cgt.solve returns, not {solution!r}.")
    return book
