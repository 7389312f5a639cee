"""What a solver is asked to do."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from cgt.errors import InputError
from cgt.model.kinds import rules_of
from cgt.model.rules import Rules
from cgt.protocol import ChanceGame, Game, P, PartizanGame, defines
from cgt.runtime.limits import Limits
from cgt.spaces import Space

if TYPE_CHECKING:
    from cgt.tables.table import Table


@dataclass
class History:
    """What a job has learnt of its game, shared with the jobs that follow from it."""

    compiled: bool = False
    cyclic: bool = False
    patience: float = 45.0  # seconds for which to try an exact solve of unknown size
    exact_solutions: list[Any] = field(default_factory=list)  # of a game of chance
    fallbacks: set[str] = field(default_factory=set)  # the reasons given for staying in Python


@dataclass(frozen=True)
class Job(Generic[P]):
    """A game, a position of it in stored form, and what is wanted. It may gain fields."""

    game: Game[P]
    position: P
    all: bool = field(default=False, kw_only=True)
    remoteness: bool = field(default=False, kw_only=True)
    grundy: bool = field(default=False, kw_only=True)
    symmetry: bool = field(default=True, kw_only=True)
    compile: bool | None = field(default=None, kw_only=True)
    table: "Table | None" = field(default=None, kw_only=True)
    cluster: str | None = field(default=None, kw_only=True)
    tolerance: float = field(default=1e-6, kw_only=True)
    threads: int = field(default=1, kw_only=True)
    limits: Limits = field(default_factory=Limits, kw_only=True, repr=False)
    history: History = field(default_factory=History, kw_only=True, repr=False, compare=False)

    @cached_property
    def rules(self) -> Rules[P]:
        return rules_of(self.game)

    @cached_property
    def space(self) -> Space[P] | None:
        """The game's ranking of all that the position can reach, if it has one."""
        return self.rules.space(self.position) if type(self.rules) is Rules else None

    @cached_property
    def merges_twins(self) -> bool:
        """Whether a search stores one position for all its twins. A whole space keeps them."""
        return self.symmetry and defines(self.game, "normalize") and not (self.all and self.spaced)

    @property
    def spaced(self) -> bool:
        return self.space is not None

    @property
    def counted(self) -> str:
        """What "all positions" means for this job, whichever solver takes it."""
        if isinstance(self.game, ChanceGame):
            return "unfinished"
        if self.spaced:
            return "space"
        return "up-to-symmetry" if self.merges_twins else "reachable"

    def shown_game(self, position: P) -> Game[P]:
        """The game whose parameters an answer about a position is reported with."""
        game: Game[P] = self.game if self.table else self.rules.call("fitted_to", position)
        return game

    def aside(self, position: P, remoteness: bool, grundy: bool = False) -> "Job[P]":
        """A job for one more question, to be answered in memory."""
        wanted: dict[str, Any] = {"all": False, "table": None, "cluster": None}
        return replace(self, position=position, remoteness=remoteness, grundy=grundy, **wanted)

    @cached_property
    def no_grundy(self) -> str | None:
        """Why the game has no Grundy values, if it has none. Cycles show only in a search."""
        reasons = {
            "it is a game of chance": isinstance(self.game, ChanceGame),
            "it is partizan, and has a value instead": isinstance(self.game, PartizanGame),
            "the theory holds for normal play, and this is misère play": self.game.misere,
            "it has turn(), so a player may move again": defines(self.game, "turn"),
            "it has result(), so play may end in a tie, or otherwise than by the last move": (
                defines(self.game, "result")
            ),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def require_grundy(self) -> None:
        if self.no_grundy:
            raise InputError(f"{self.rules.name} has no Grundy values: {self.no_grundy}.")

    def keyed_parts(self, position: P) -> list[P]:
        try:
            return [self.key(part) for part in self.game.parts(position)]
        except Exception as error:
            raise self.rules.blame(error, position) from error

    def key(self, position: P) -> P:
        """The twin under which a search stores a position."""
        return self.rules.normalize(position) if self.merges_twins else position
