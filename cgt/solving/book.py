"""A game's book: what each position is worth and which moves are best, in any theory.

It is all of a `Solution` but the public face. A plugin may subclass that with members of any name,
so the commands and views, which need more than it offers, use the book.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, Self

from cgt.errors import CycleError, InputError, LimitError, OutOfMemory, RulesError, ValueTooLarge
from cgt.model.answers import Answers, Candidates
from cgt.model.cases import PLAIN, Case
from cgt.model.job import Job
from cgt.model.promises import Promises
from cgt.model.theories import Facts, Remoteness, Theory, V
from cgt.model.walk import played
from cgt.protocol import Outcome, P
from cgt.protocol.overrides import reaches_every_twin
from cgt.runtime.progress import Meter
from cgt.solvers.solver import Solver
from cgt.solving import planner
from cgt.solving.adapter import OwnAnswers
from cgt.solving.histogram import Histogram, histogram_of, require_histogram
from cgt.solving.moves import Move
from cgt.solving.shelf import Shelf, can_tell, in_terms_of

MOST_MOVES = 1_000_000  # that `moves` will rate
ALWAYS_CONFIRMED = 100  # positions; few enough that a long batch is hardly slowed
TEST_SPACING = 1.5  # by which the count of questions grows from one test of play to the next
SOLVED_TO_CONFIRM = 2000  # further positions, past which an answer is left unconfirmed
SIFTED = 20  # a table's positions that are as quickly sifted as one is looked up


class Source(NamedTuple):
    """How an answer was found."""

    solver: str
    seconds: float
    compiled: bool
    exact: bool

    @classmethod
    def of(cls, answers: Answers[P, V]) -> Self:
        return cls(answers.solver, answers.seconds, answers.compiled, answers.exact)


class Verdict(NamedTuple):
    """A position's worth in some theories, the main one first."""

    worths: list[tuple[Theory[Any], Any]]
    source: Source

    @property
    def facts(self) -> Facts:
        return {
            key: fact for theory, worth in self.worths for key, fact in theory.facts(worth).items()
        }


class BestMoves(NamedTuple, Generic[P]):
    moves: list[Move[P]]
    complete: bool  # False where they are too many to list, and these are some


class Book(Generic[P]):
    """Takes positions in stored form. One that is not yet settled is solved on demand."""

    def __init__(self, job: Job[P], first: Answers[P, Any], solver: Solver | None = None) -> None:
        self.job, self.rules, self.theory = job, job.rules, job.theory
        self.source, self.is_whole = Source.of(first), first.whole
        self._shelf = Shelf(job, first, solver)
        self._lesser: Book[P] | None = None
        self._promises = None if isinstance(first, OwnAnswers) else Promises(job)
        self._confirmed: set[P] = set()
        self._asked, self._next_test = 0, 1  # questions so far, and at the next test of play

    @classmethod
    def solved(cls, job: Job[P], solver: Solver | None = None) -> Self:
        first = planner.solve_or_settle_for_less(job, solver)
        book = cls(first.job, first, solver)  # the planner may have had to change the job
        book.confirm(job.position)
        return book

    def confirm(self, position: P) -> None:
        """Test a plugin's promises where an answer about a position is to rest on them.

        That is done for the first positions asked about, and then ever more seldom.
        """
        if refutation := self.job.history.refutation:
            raise RulesError(refutation)
        if not self._promises or position in self._confirmed:
            return
        self._asked += 1
        is_due = self._asked >= self._next_test
        if not is_due and self._asked > ALWAYS_CONFIRMED:
            return
        with self.lock, self.job.limits.clock():
            if is_due:
                self._next_test = int(TEST_SPACING * self._asked) + 1
                self._promises.test_play(position)
            self._hold_to_options(self._promises, position)
            self._confirmed.add(position)

    def _hold_to_options(self, promises: Promises[P], position: P) -> None:
        bounded = self.job.limits.trial(math.inf, most_positions=SOLVED_TO_CONFIRM)
        with suppress(CycleError, OutOfMemory, ValueTooLarge), bounded:
            answers, _ = self._shelf.find(position, self.theory)
            theory = answers.theory if can_tell(answers, answers.theory, position) else self.theory
            promises.hold_to_options(position, theory, partial(self._after, answers, theory=theory))

    @property
    def first(self) -> Answers[P, Any] | None:
        """The answers to the job itself, unless they have had to make room for others."""
        return self._shelf.first

    @property
    def lock(self) -> AbstractContextManager[object]:
        """To be held by whoever uses `first`."""
        return self._shelf.lock

    def at(self, position: P) -> "Book[P]":
        """Itself; or, for a position that has no worth in its theory, a book of who wins."""
        if not self.theory.fallback:
            return self
        with self.lock:
            try:
                self.worth(position, self.theory)
            except (CycleError, ValueTooLarge) as error:
                if self._lesser is None:
                    job = planner.lesser(self.job.about(position, self.theory), error)
                    self._lesser = Book.solved(job)
                return self._lesser
        return self

    # One position

    def worth(self, position: P, theory: Theory[V]) -> V:
        _, worth = self._find(position, theory)
        return worth

    def _find(self, position: P, theory: Theory[V]) -> tuple[Answers[P, Any], V]:
        """Look up a position that was asked about, and confirm it."""
        found = self._shelf.find(position, theory)
        self.confirm(position)
        return found

    def holds(self, position: P, theory: Theory[V]) -> bool:
        """Whether the first answers do, with no more solving."""
        with self._shelf.lock:
            first = self.first
            return bool(
                first and can_tell(first, theory, position) and first.get(position) is not None
            )

    def verdict(self, position: P, theories: Sequence[Theory[Any]] = ()) -> Verdict:
        """In the theories given, or else in those that the job asks for."""
        main, *others = theories or self.job.theories
        answers, worth = self._find(position, main)
        if isinstance(answers.theory, type(main)):
            main = answers.theory  # which may be its estimate
        further = [(theory, self.worth(position, theory)) for theory in others]
        return Verdict([(main, worth), *further], Source.of(answers))

    # Its moves

    def moves(self, position: P, given: object = None) -> list[Move[P]]:
        """Every legal move, or those of the player or the throw given, rated."""
        rules, moves = self.rules, []
        cases = rules.cases_at(position, given)
        if rules.has_more_options(position, MOST_MOVES):
            raise LimitError(f"{rules.show(position)} has over {MOST_MOVES:,} moves to rate.")
        with self._shelf.lock, self.job.limits.meter() as meter:
            answers, _ = self._find(position, self.theory)
            for case in cases:
                for option in meter.each(dict.fromkeys(rules.options(position, case))):
                    moves.append(self._rated(answers, position, case, option))
        return moves

    def best_moves(self, position: P, given: object = None) -> BestMoves[P]:
        """If only the winner is wanted, there is at most one."""
        moves, complete = [], True
        with self._shelf.lock:
            for case in self.rules.cases_at(position, given):
                answers, (options, complete) = self._best(position, case, self.job.winner)
                moves += [self._rated(answers, position, case, option) for option in options]
                if moves and self.job.winner:
                    return BestMoves(moves, True)
        return BestMoves(moves, complete)

    def best_options(self, position: P, case: Case = PLAIN, just_one: bool = False) -> list[P]:
        with self._shelf.lock:
            _, best = self._best(position, case, just_one or self.job.winner)
            return list(best.options)

    def _best(
        self, position: P, case: Case, just_one: bool
    ) -> tuple[Answers[P, Any], Candidates[P]]:
        theory = self.theory
        with self.job.limits.meter() as meter:
            answers, worth = self._find(position, theory)
            every = Candidates(self.rules.options(position, case))
            options, complete = answers.candidates(position, case) or every
            weighed = (
                (to, theory.for_opponent(position, to, self._after(answers, to, theory)))
                for to in meter.each(options)
            )
            best = list(dict.fromkeys(theory.best(worth, case, weighed)))
        return answers, Candidates(best[:1] if just_one else best, complete)

    def move(self, position: P, case: Case, option: P) -> Move[P]:
        """One move, rated."""
        with self._shelf.lock:
            answers, _ = self._shelf.find(position, self.theory)
            return self._rated(answers, position, case, option)

    def _after(self, answers: Answers[P, Any], option: P, theory: Theory[V]) -> V:
        """An option's worth, by the answers that its position has if they know it."""
        if can_tell(answers, theory, option) and (held := answers.after_move(option)) is not None:
            return in_terms_of(theory, answers, held)
        _, worth = self._shelf.find(option, theory)
        return worth

    def _rated(self, answers: Answers[P, Any], position: P, case: Case, option: P) -> Move[P]:
        rating: Facts = {}
        for theory in self.job.theories:
            rating |= theory.rate(position, case, option, self._after(answers, option, theory))
        name = self.rules.name_move(position, option, case)
        return Move(name, option, player=case.player, throw=case.throw, **rating)

    # All positions

    @cached_property
    def totals(self) -> Facts:
        with self._shelf.lock:
            whole = self._shelf.whole()
            return self.theory.totals(whole.counts(), whole.job.counted)

    @cached_property
    def histogram(self) -> Histogram[P]:
        """Of the scores or, in any other game, of the remoteness."""
        require_histogram(job := self.job)
        theory = job.theory if job.rules.has_points else job.require(Remoteness)
        with self._shelf.lock:
            return histogram_of(self._shelf.whole(theory))

    def labelled(self, label: str | None) -> Iterator[P]:
        """The `positions` with one of the theory's labels, or all."""
        outcomes = {str(outcome): outcome for outcome in Outcome}
        theory, name = self.theory, self.rules.name
        if label is None:
            return self.positions()
        if not self.rules.cases.players:
            if label not in outcomes:
                raise InputError(f"An outcome of {name} is win, loss or draw, not {label!r}.")
            return self.positions(outcomes[label])
        if label not in (*theory.labels, "draw"):
            raise InputError(
                f"In {name} it matters who moves, so an outcome is left, right, first, second or "
                f"draw, not {label!r}."
            )
        return (p for p in self.positions() if theory.label(self.worth(p, theory)) == label)

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        """The position's space or, without one, what play reaches from it."""
        job = self.job
        if outcome is not None:
            self.theory.outcome(self.worth(job.position, self.theory))  # raises if there is none
        whole = self._shelf.whole()
        is_ours = self._is_ours(whole)
        if job.space is not None:
            assert whole.job.space is not None
            if is_ours:
                return whole.positions(outcome)
            if whole.job.space.size < SIFTED * job.space.size:
                return filter(job.space.__contains__, whole.positions(outcome))
            return self._with_outcome(map(job.space.unrank, range(job.space.size)), outcome)
        if job.merges_twins:
            job.note("listing", "Twins are left out: one stands for each. --no-symmetry lists all.")
        if is_ours and self._keys_are_played():
            return whole.positions(outcome)
        with job.limits.clock():
            return self._with_outcome(played(job, Meter(job.limits)), outcome)

    def listed_answers(self) -> Answers[P, Any] | None:
        """Answers that hold just what `positions` lists, if there are such."""
        whole = self._shelf.whole()
        return whole if self._is_ours(whole) and self._keys_are_played() else None

    def _is_ours(self, whole: Answers[P, Any]) -> bool:
        """A table may hold more."""
        return whole.job.position == self.job.position and whole.job.roots is self.job.roots

    def _keys_are_played(self) -> bool:
        if not self.job.merges_twins:
            return True
        is_usual = self.job.position == self.rules.start() and not self.job.roots
        return reaches_every_twin(self.job.game) and is_usual

    def _with_outcome(self, positions: Iterable[P], outcome: Outcome | None) -> Iterator[P]:
        for position in positions:
            if outcome is None or self.theory.outcome(self.worth(position, self.theory)) is outcome:
                yield position
