"""`Solution`: what every solver returns, and what `cgt.solve` hands to the user."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from cgt.errors import InputError
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, GrundyValues, Outcomes, Remoteness, Scores, Theory, V
from cgt.model.theories.grundy import Infinite
from cgt.model.walk import everything
from cgt.protocol import Game, Outcome, P
from cgt.runtime.faults import fault
from cgt.runtime.progress import Meter
from cgt.runtime.units import plural
from cgt.solving import census, misere
from cgt.solving.bulk.listing import positions_labelled
from cgt.solving.cache import Cache, first_of, solution_for, value_of, verdict_on, wins_within
from cgt.solving.impartial_values import impartial_value
from cgt.solving.line import line
from cgt.solving.moves import Candidates, Move, best_moves, rated_moves
from cgt.values import Genus, MisereForm, Value
from cgt.values.value import wrap

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import NDArray

    from cgt.solving.bulk.chunks import Chunk
    from cgt.solving.bulk.orders import Order

# By media type. The views stand above this module, so `cgt/__init__.py` enters them here.
VIEWS: dict[str, Callable[["Solution[Any]"], str]] = {}


class Solution(Generic[P]):
    """What `cgt.solve` returns. It answers questions about any position of the solved game.

    Each `position` defaults to the one solved for. One that is not yet settled is solved on demand,
    within the limits. A question that does not suit the kind of game raises `InputError`. Any
    number of threads may ask.

    >>> solution = cgt.solve(cgt.games.Nim(heaps=(1, 2)), all=True)
    >>> solution.outcome((2, 2)), solution.grundy(), solution.remoteness()
    (Outcome.LOSS, 3, 3)
    >>> solution.counts, sorted(solution.positions("loss"))
    ({'win': 4, 'loss': 2, 'draw': 0}, [(0, 0), (1, 1)])

    A plugin's `Solver` returns a subclass, made from the `Job`. That need supply only
    `outcome(position)`, and is always given a position that has passed `Game.validate`.

    Attributes:
        solver: The name of the solver that did the work.
        seconds: How long that took.
        compiled: Whether it ran as machine code.
        exact: False if the win probabilities are only estimates, by a search.
    """

    solver = ""
    seconds = 0.0
    compiled = False
    exact = True
    precision = 0.0  # by which storing a probability may change it, whatever the tolerance

    def __init__(self, job: Job[P], theory: Theory[Any] | None = None) -> None:
        """Give a `theory` if the values to be stored are not outcomes."""
        self.job = job
        if theory is not None:
            self.stored_theory, self.exact = theory, theory.exact

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        if cls.outcome is not Solution.outcome and not hasattr(cls.outcome, "checked"):
            cls.outcome = _with_default_and_validation(cls.outcome)  # type: ignore[method-assign]

    def __repr__(self) -> str:
        job = self.job
        where = f"{job.game!r} by {self.solver}: {job.rules.show(job.position)}"
        if self.within is False:  # to say more might take far longer
            return f"<Solution of {where} is no win within {plural(job.within or 0, 'move')}>"
        ((theory, value),) = verdict_on(self, job.position, [job.outcome_theory]).values
        return f"<Solution of {where} is {theory.phrase(value)}>"

    def _repr_html_(self) -> str:
        return VIEWS["text/html"](self)

    def __admitted(self, position: P | None) -> P:
        return self.job.position if position is None else self.job.rules.admit(position)

    def __value(self, position: P | None, theory: type[Theory[V]]) -> V:
        return value_of(self, self.__admitted(position), self.job.require(theory))

    # What a user asks

    @property
    def game(self) -> Game[P]:
        """The game that was solved."""
        return self.job.game

    @property
    def position(self) -> P:
        """The position solved for."""
        return self.job.position

    @cached_property
    def within(self) -> bool | None:
        """If solved with `within=n`, whether the player to move can win in n moves; else None."""
        return None if self.job.within is None else wins_within(self, self.job.position)

    @property
    def shortcuts(self) -> list[str]:
        """The names of the game's shortcuts on which its answers so far may rely."""
        return sorted(self.job.history.shortcuts)

    def outcome(self, position: P | None = None, player: str | None = None) -> Outcome:
        """Return whether the player to move wins, draws or loses under best play.

        In a partizan game, `player` says who moves first: "left" or "right".
        """
        position = self.__admitted(position)
        solution = solution_for(self, position)
        theory = solution.job.outcome_theory
        return theory.outcome(value_of(solution, position, theory), player)

    def win_probability(self, position: P | None = None) -> float:
        """Return the chance that the player to move wins, a draw counting half."""
        theory = self.job.outcome_theory
        return theory.win_probability(value_of(self, self.__admitted(position), theory))

    def remoteness(self, position: P | None = None) -> int | None:
        """Return how many moves are left if the winner hurries and the loser delays.

        It is None in an endless draw, and in any draw that a solve with `winner=True` has proved.
        """
        return self.__value(position, Remoteness).remoteness

    def grundy(self, position: P | None = None) -> int | None:
        """Return the Grundy value: the Nim heap beside which an impartial position is lost.

        It is None if cycles make the value infinite. The position then has `escapes`.
        """
        value = value_of(self, self.__admitted(position), self.job.grundy_theory)
        return None if isinstance(value, Infinite) else value

    def escapes(self, position: P | None = None) -> list[int] | None:
        """Return the finite Grundy values that a move reaches, if the position has none itself.

        For any other position, return None.

        >>> import networkx as nx
        >>> solution = cgt.solve(cgt.DigraphGame(nx.DiGraph([("a", "a"), ("a", "b")]), "a"))
        >>> solution.grundy(), solution.escapes(), solution.grundy("b"), solution.escapes("b")
        (None, [0], 0, None)
        """
        value = value_of(self, self.__admitted(position), self.job.grundy_theory)
        return sorted(value.escapes) if isinstance(value, Infinite) else None

    def genus(self, position: P | None = None) -> Genus:
        """Return the genus, which says how an impartial position plays in misère sums."""
        return misere.genus_of(self, self.__admitted(position))

    def misere_form(self, position: P | None = None) -> MisereForm:
        """Return the simplest game that an impartial position equals in every misère sum.

        >>> solution = cgt.solve(cgt.games.Octal("kayles", 5, misere=True))
        >>> solution.grundy(), solution.genus(), solution.misere_form()
        (1, 4^146, *[2[2]321])
        """
        return misere.form_of(self, self.__admitted(position))

    def score(self, position: P | None = None) -> int:
        """Return what the player to move leads by from here on, in a scoring game."""
        return self.__value(position, Scores)

    def value(self, position: P | None = None) -> Value:
        """Return the canonical form; for an impartial game, the nimber of its Grundy value.

        Where play may never end, it can be a loopy value, such as `over` or `dud`.

        >>> cgt.solve(cgt.games.Domineering(2, 3)).value()
        {2|-1/2}
        """
        if CanonicalForms not in self.job.kind.theories:
            return wrap(impartial_value(self, self.__admitted(position)))
        return wrap(self.__value(position, CanonicalForms))

    def moves(
        self, position: P | None = None, player: Any = None, *, throw: Any = None
    ) -> list[Move[P]]:
        """List every legal move, each with what it is worth.

        `player`, "left" or "right", keeps to one side's moves in a partizan game, and `throw` to
        those of one throw in a game of chance. A throw may also be given as the second argument.

        >>> solution = cgt.solve(cgt.games.Nim(heaps=(0, 2)))
        >>> [(move.name, move.outcome) for move in solution.moves()]
        [('2 from 2', Outcome.WIN), ('1 from 2', Outcome.LOSS)]
        """
        position, given = self.__admitted(position), throw if player is None else player
        return rated_moves(solution_for(self, position), position, given)

    def best_moves(
        self, position: P | None = None, player: Any = None, *, throw: Any = None
    ) -> list[Move[P]]:
        """List all the winning moves, or all the drawing ones, or none in a lost position.

        If solved with `remoteness=True`, they are the fastest wins or the slowest losses; with
        `winner=True`, there is at most one. In a game of chance, they are those that are as good as
        the best for their throw. The arguments are those of `moves`.

        >>> cgt.solve(cgt.games.Chomp(rows=3, width=5)).best_moves()
        [Move(name='3,4', to=(5, 5, 3), outcome=Outcome.WIN)]
        """
        position, given = self.__admitted(position), throw if player is None else player
        return best_moves(solution_for(self, position), position, given)

    @property
    def counted(self) -> str:
        """Which positions `counts`, `size` and `positions` cover.

        It is "space" for the game's whole space, "reachable" for all that play reaches,
        "up-to-symmetry" if one of those stands for all its twins, or "tablebase".
        """
        return self.job.counted

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many positions are a "win", a "loss" and a "draw", or of each outcome class."""
        if not self.job.theory.labels:
            name, description = self.job.rules.name, self.job.kind.description
            raise InputError(f"{name} has no counts of wins and losses: it is {description}.")
        return census.counts(self)

    @cached_property
    def size(self) -> int | None:
        """How many positions are `counted`; in a game of chance, only the unfinished ones.

        It is None unless the solution is `exact`.
        """
        return int(census.totals(self)["positions"]) if self.exact else None

    @cached_property
    def tiers(self) -> list[dict[str, Any]]:
        """A dict for each tier of a tablebase: the positions that have the same material.

        Its keys are "pieces", "turn", "fields", "counts" and "longest".
        """
        if not self.job.tablebase:
            raise InputError("Only a tablebase has tiers. Solve with tablebase=True.")
        return list(census.totals(self)["tiers"])

    def positions(self, outcome: Outcome | str | None = None) -> Iterator[P]:
        """Iterate over the positions that are `counted`, in no promised order.

        `outcome` keeps to those with one `Outcome`, or with one of the keys of `counts`.
        """
        if outcome is None or isinstance(outcome, str):
            return positions_labelled(self, outcome)
        label = str(Outcome(outcome) if outcome in tuple(Outcome) else outcome)
        return positions_labelled(self, label)

    def sample(self, n: int, seed: int = 0) -> list[P]:
        """Draw n different positions, each equally likely, from those that `size` counts.

        The same seed gives the same positions in the same order, on any number of threads.

        >>> cgt.solve(cgt.games.Nim(heaps=(10**9, 10**9))).sample(2, seed=1)
        [(656247380, 429514657), (924948641, 864471103)]
        """
        from cgt.solving.bulk.sampling import sample

        return sample(self, n, seed)

    def to_arrays(
        self, positions: Iterable[P] | None = None, moves: bool = False
    ) -> "dict[str, NDArray[Any]]":
        """Return a dict of NumPy arrays, with a row for each position given, or for all.

        "features" has a position's numbers. "outcome" is 1, 0 or -1, and "remoteness", "score",
        "grundy" and "win_probability" are there if solved. With `moves=True`, the bool matrices
        "legal" and "best" have a column for each of "move_names".

        >>> arrays = cgt.solve(cgt.games.Nim()).to_arrays([(0, 1, 2), (0, 1, 1)], moves=True)
        >>> arrays["features"].tolist(), arrays["outcome"].tolist()
        ([[0, 1, 2], [0, 1, 1]], [1, -1])
        >>> arrays["move_names"][arrays["best"][0]].tolist()
        ['1 from 3']
        """
        from cgt.solving.bulk.arrays import to_arrays

        return to_arrays(self, positions, moves)

    def line(self, position: P | None = None, player: str | None = None) -> list[Move[P]]:
        """Return the moves of a whole game in which no move changes the outcome.

        It is best play in a scoring game, or if solved with `remoteness=True`. Otherwise the winner
        need not hurry, nor the loser delay. In a partizan game Left starts, or else `player`.

        >>> solution = cgt.solve(cgt.games.Nim(heaps=(1, 2)), remoteness=True)
        >>> [move.to for move in solution.line()]
        [(1, 1), (0, 1), (0, 0)]
        """
        return line(self, self.__admitted(position), player)

    def histogram(self) -> list[dict[str, Any]]:
        """Count the positions by remoteness or, in a scoring game, by score.

        >>> cgt.solve(cgt.games.Nim(heaps=(1, 2))).histogram()[0]
        {'outcome': 'win', 'remoteness': 1, 'positions': 3}
        """
        return [dict(row) for row in census.histogram(self).rows]

    def longest(self) -> P | None:
        """Return a won position that takes the most moves to win, or None if none is won."""
        self.job.require(Remoteness)
        return census.histogram(self).longest

    def to_networkx(self, depth: int | None = None) -> "nx.DiGraph[P]":
        """Return a networkx digraph of the positions within `depth` moves, or of all in reach."""
        from cgt.solving.graph import to_networkx

        return to_networkx(self, depth)

    # What a built-in solver supplies: at the least, `stored_value`. Positions are in stored form,
    # and one thread at a time calls these. Their long names keep clear of a plugin's own members.

    merges_twins = False  # whether it stores one value for a position and all its twins
    checked_by: "Solution[P] | None" = None  # a solve with twins apart, which agrees with it
    could_compile = False  # whether a new solve might be compiled where this one was not
    # What builds on it for further positions, where `store_also` would spoil its counts.
    extended_by: "Callable[[Solution[P]], Solution[P]] | None" = None
    growth_budget: int | None = None  # of positions that `store_also` may add at one time
    search_would_be_long = False  # whether its solver is used only where a search would be long
    bytes_kept = 0  # known only under a limit of memory

    @cached_property
    def stored_theory(self) -> Theory[Any]:
        has_own_grundy = type(self).grundy is not Solution.grundy and not self.job.game.misere
        return self.job.require(GrundyValues if self.job.grundy and has_own_grundy else Outcomes)

    @cached_property
    def stores_all(self) -> bool:
        """Whether it holds all the positions that its job counts."""
        return self.job.all

    def stored_value(self, position: P) -> Any:
        """Return a position's value in `stored_theory`, or None if it is not held.

        By default that is what a subclass's own `outcome` says, or its own `grundy`.
        """
        if type(self) is not Solution and isinstance(self.stored_theory, GrundyValues):
            return self.__own_grundy(position)
        checked = getattr(type(self).outcome, "checked", None)
        return checked(self, position) if checked else None

    __is_in_own_grundy = False

    def __own_grundy(self, position: P) -> int | None:
        if self.__is_in_own_grundy:  # it has passed the question back, through super()
            return None
        self.__is_in_own_grundy = True
        try:
            return self.grundy(position)
        finally:
            self.__is_in_own_grundy = False

    def stored_option_value(self, option: P) -> Any:
        """Return the value of an option of a position that is held, or None."""
        return self.stored_value(option)

    def held_value(self, position: P) -> Any:
        """Return the value of a position that must be held."""
        value = self.stored_value(position)
        assert value is not None, position
        return value

    def stored_within(self, position: P) -> bool | None:
        """Say whether a position is won within the job's moves, if it can without a remoteness."""
        return None

    def candidate_options(self, position: P, case: Case) -> Candidates[P] | None:
        """Return some options that include the best, if it knows such."""
        return None

    def stored_rank(self, position: P) -> list[Any]:
        """Return a key by which to sort winning moves, so that to take the first is to progress.

        Without cycles any move makes progress, and all keys are equal.
        """
        return []

    def stored_genus(self, position: P, is_bounded: bool) -> Genus | None:
        """Return a position's genus. Only a solution of misère Grundy values is asked.

        If `is_bounded`, return None in place of doing more than a fixed amount of work.
        """
        raise NotImplementedError

    def stored_misere_form(self, position: P, is_bounded: bool) -> MisereForm | None:
        """Return a position's misère canonical form, likewise."""
        raise NotImplementedError

    def stored_parts(self) -> "Iterator[Chunk[P]] | None":
        """Return the parts that it holds, with their Grundy values, if it has them as records."""
        return None

    def store_also(self, position: P) -> None:
        """Settle one more position, if what is held makes that cheaper than a new solve."""

    # These are called only if it `stores_all`. The defaults walk through the game in Python.

    def stored_chunks(self) -> "Iterator[Chunk[P]] | None":
        """Return all the positions in chunks, with their values, if it holds them in arrays."""
        return None

    def stored_order(self) -> "Order[P] | None":
        """Return the positions by number, if it holds them in an order that no solve changes."""
        return None

    @cached_property
    def stored_size(self) -> int:
        """How many positions it lists."""
        return sum(self.stored_counts().values())

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        """Return all the positions, or those with one outcome for the player to move."""
        if (chunks := self.stored_chunks()) is not None:
            for chunk in chunks:
                yield from chunk.with_outcome(outcome)
            return
        for position in everything(self.job, Meter(self.job.limits)):
            if outcome is None or self.stored_theory.outcome(self.held_value(position)) is outcome:
                yield position

    def stored_items(self) -> Iterator[tuple[P, Any]]:
        return ((position, self.held_value(position)) for position in self.stored_positions())

    def stored_positions_of_value(self, value: object) -> Iterator[P]:
        return (position for position, each in self.stored_items() if each == value)

    def stored_histogram(self) -> Mapping[Any, int]:
        """Return how many positions have each value."""
        with self.job.limits.meter() as meter:
            return Counter(value for _, value in meter.each(self.stored_items()))

    def stored_counts(self) -> Mapping[str, int]:
        """Return how many positions have each of the theory's labels."""
        space = self.job.space
        with self.job.limits.meter(None if space is None else space.size) as meter:
            values = map(self.held_value, everything(self.job, meter))
            return Counter(map(self.stored_theory.label, values))

    def stored_tiers(self) -> list[dict[str, Any]]:
        """Describe the tiers of a tablebase. No other solution is asked."""
        raise NotImplementedError

    # What the runner and the cache use

    @cached_property
    def on_demand(self) -> Cache[P]:
        return Cache()

    @property
    def has_values(self) -> bool:
        """False for a subclass that supplies neither `outcome` nor `stored_value`."""
        kind = type(self)
        is_bare = kind.outcome is Solution.outcome and kind.stored_value is Solution.stored_value
        return not is_bare or self.on_demand.first is not None

    def restated(self, job: Job[P]) -> "Solution[P]":
        """Return a solution for another job on the same game, which looks in this one first."""
        restated = Solution(job, self.stored_theory)
        restated.solver, restated.seconds = self.solver, self.seconds
        restated.compiled, restated.exact = self.compiled, self.exact
        restated.precision = self.precision
        restated.stores_all, restated.bytes_kept = False, self.bytes_kept
        restated.on_demand.first = first_of(self)
        restated.on_demand.solver = self.on_demand.solver
        return restated

    def as_solution_of(self, job: Job[P]) -> "Solution[P]":
        """Take what a plugin's solver has returned, perhaps from a `cgt.solve` of its own."""
        if not hasattr(self, "job"):  # its constructor need not call ours
            self.job = job
        return self if self.job is job else _Delegating(job, self)


def _with_default_and_validation(own: Callable[..., object]) -> Any:
    """Wrap a plugin's `outcome`, so that it is always given a valid position in stored form."""

    def checked(solution: Solution[P], position: P) -> Outcome:
        try:
            outcome: Any = own(solution, position)
            if isinstance(outcome, bool):
                raise TypeError(f"outcome() returns {outcome}, not a cgt.Outcome")
            return outcome if type(outcome) is Outcome else Outcome(outcome)
        except Exception as error:
            where = f"at position {solution.job.rules.show(position)}"
            raise fault(error, f"in the solver {solution.solver} {where}") from error

    @functools.wraps(own)
    def outcome(solution: Solution[P], position: P | None = None) -> object:
        if not hasattr(solution, "job"):  # its own constructor is calling
            return own(solution, position)
        job = solution.job
        return checked(solution, job.position if position is None else job.rules.admit(position))

    vars(outcome)["checked"] = checked
    return outcome


class _Delegating(Solution[P]):
    """Answers a job by the outcomes of a solution that was made for another, perhaps larger."""

    def __init__(self, job: Job[P], inner: Solution[P]) -> None:
        super().__init__(job, job.require(Outcomes))
        self._inner, self.compiled = inner, inner.compiled

    def stored_value(self, position: P) -> Outcome:
        return self._inner.outcome(position)
