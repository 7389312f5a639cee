"""What a solver is asked to do."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from cgt.game import Game, P, defines
from cgt.limits import Limits
from cgt.rules import Rules
from cgt.spaces import Space

if TYPE_CHECKING:
    from cgt.tables.table import Table


@dataclass
class History:
    """What a job has learnt of its game, shared with the jobs that follow from it."""

    compiled: bool = False
    cyclic: bool = False
    fallbacks: set[str] = field(default_factory=set)  # the reasons given for staying in Python


@dataclass(frozen=True)
class Job(Generic[P]):
    """A game, a position of it in stored form, and what is wanted. It may gain fields."""

    game: Game[P]
    position: P
    all: bool = field(default=False, kw_only=True)
    remoteness: bool = field(default=False, kw_only=True)
    symmetry: bool = field(default=True, kw_only=True)
    compile: bool | None = field(default=None, kw_only=True)
    table: "Table | None" = field(default=None, kw_only=True)
    cluster: str | None = field(default=None, kw_only=True)
    threads: int = field(default=1, kw_only=True)
    limits: Limits = field(default_factory=Limits, kw_only=True, repr=False)
    history: History = field(default_factory=History, kw_only=True, repr=False, compare=False)

    @cached_property
    def rules(self) -> Rules[P]:
        return Rules(self.game)

    @cached_property
    def space(self) -> Space[P] | None:
        """The game's ranking of all that the position can reach, if it has one."""
        return self.rules.space(self.position)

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
        if self.spaced:
            return "space"
        return "up-to-symmetry" if self.merges_twins else "reachable"

    def aside(self, position: P, remoteness: bool) -> "Job[P]":
        """A job for one more question, to be answered in memory."""
        wanted: dict[str, Any] = {"all": False, "table": None, "cluster": None}
        return replace(self, position=position, remoteness=remoteness, **wanted)

    def key(self, position: P) -> P:
        """The twin under which a search stores a position."""
        return self.rules.normalize(position) if self.merges_twins else position
