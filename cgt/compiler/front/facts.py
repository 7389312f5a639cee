"""What one pass over the rules learns for the next.

A pass goes by the types known so far. If it finds that one it has relied on was too narrow, its
code is thrown away. Types only widen, and choices are only added, so the passes come to an end.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from cgt.compiler.front.lattice import DEEPEST, TOO_DEEP, collapsed, join, nesting
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.types import NEVER, Known, Tree, Type

if TYPE_CHECKING:
    from cgt.compiler.front.constants import Table
    from cgt.compiler.front.folding import Folded
    from cgt.compiler.front.frames import Source
    from cgt.compiler.library.lookups import Directory

MOST_NESTED = 4  # tuples within tuples, past which they are taken for a tree

Site = int
"""A place in the inlined program: a piece of syntax, with the calls that lead to it."""


class Choice(Enum):
    """A cheap way to translate something has proved wrong, and this is done instead."""

    UNFOLD = auto()  # a list that was taken for a constant is changed: build it at run time
    BOX = auto()  # a generator is stored, or used twice: make it resumable
    OUTLINE = auto()  # a function calls itself: make it a function
    TRACK = auto()  # a variable is read where it may have no value: keep a flag for that


@dataclass
class _Content:
    type: Type = NEVER
    read_in: int = 0  # the last pass that relied on the type
    escapes: bool = False
    on_stack_in: int = 0  # the last pass that relied on its not escaping
    keeps_order: bool = False  # of a set: see set_order.py
    unordered_in: int = 0  # the last pass that relied on its keeping none


class Cell:
    """The type of all that is ever put in one place. Containers that may meet share a cell."""

    def __init__(self, facts: "Facts") -> None:
        self._facts, self.parent, self.content = facts, self, _Content()

    def root(self) -> "Cell":
        cell = self
        while cell is not cell.parent:
            cell = cell.parent
        return cell

    def _undo(self, last_pass: int) -> None:
        if last_pass == self._facts.passes:
            self._facts.are_stale = True

    def read(self) -> Type:
        content = self.root().content
        content.read_in = self._facts.passes
        return content.type

    def admit(self, type_: Type) -> None:
        joined = join(self.root().content.type, type_)
        content = self.root().content  # the join may have united this with another
        if joined != content.type:
            joined = self._facts.bounded(joined)
            content.type = join(content.type, joined)
            self._undo(content.read_in)

    def unite(self, other: "Cell") -> None:
        if self.root() is other.root():
            return
        mine, theirs = self.root().content, other.root().content
        if mine.escapes or theirs.escapes:
            self.escape()
            other.escape()
        if mine.keeps_order or theirs.keeps_order:
            self.require_order()
            other.require_order()
        other.root().parent = self.root()
        mine.on_stack_in = max(mine.on_stack_in, theirs.on_stack_in)
        mine.unordered_in = max(mine.unordered_in, theirs.unordered_in)
        self.admit(theirs.type)
        if theirs.read_in == self._facts.passes and self.read() != theirs.type:
            self._undo(theirs.read_in)

    def escape(self) -> None:
        """Such a container may outlive the next one that is made at the same site.

        Until then its header is on the stack, in one place for the site, and so in registers. Only
        memory, a jump back in a loop or a return from a function can keep an earlier one alive.
        """
        content = self.root().content
        if not content.escapes:
            content.escapes = True
            self._undo(content.on_stack_in)

    def may_use_stack(self) -> bool:
        content = self.root().content
        content.on_stack_in = self._facts.passes
        return not content.escapes

    def require_order(self) -> None:
        """Such a set must keep its items in Python's order."""
        content = self.root().content
        if not content.keeps_order:
            content.keeps_order = True
            self._undo(content.unordered_in)

    def keeps_order(self) -> bool:
        content = self.root().content
        content.unordered_in = self._facts.passes
        return content.keeps_order


class Facts:
    def __init__(self) -> None:
        self.passes = 0
        self.are_stale = False
        self.asks_for_classes = False  # whether the rules could tell True from 1
        self.has_blurred = False  # whether some packing has relied on their not doing so
        self.sites: dict[Hashable, Site] = {}
        self.sources: dict[Hashable, Source] = {}  # by function
        self.globals: dict[int, Known] = {}  # by id, as the type of a large table is slow to find
        self.directories: dict[int, Directory] = {}  # by the id of their container
        self.folded: dict[Hashable, Folded | None] = {}  # so that each pass sees the same objects
        self.origins: dict[int, tuple[Site, object]] = {}  # of the lists that folding made, by id
        self.handed_out: set[tuple[type, Site]] = set()  # those of them that became vectors
        self.tables: dict[Hashable, Table] = {}
        self._tags: dict[Hashable, int] = {}
        self._cells: dict[Hashable, Cell] = {}
        self._choices: set[tuple[Choice, Hashable]] = set()
        self._new_choices: set[tuple[Choice, Hashable]] = set()

    def begin_pass(self) -> None:
        self.passes += 1
        self.are_stale = False
        if self._new_choices:  # the types found without them would only blur the new ones
            self._choices |= self._new_choices
            self._new_choices, self._cells = set(), {}

    def cell(self, key: Hashable) -> Cell:
        if key not in self._cells:
            self._cells[key] = Cell(self)
        return self._cells[key]

    def bounded(self, type_: Type) -> Type:
        """A type that holds this one, and will not grow deeper for ever."""
        for cls in (tuple, frozenset):
            if nesting(type_, cls) > MOST_NESTED:
                type_ = collapsed(type_, Tree(cls, self.cell(cls)))
        if nesting(type_) > DEEPEST:
            raise Obstacle(TOO_DEEP)
        return type_

    def ask_for_class(self) -> None:
        if not self.asks_for_classes:
            self.asks_for_classes = True
            self.are_stale |= self.has_blurred

    def tag(self, family: Hashable) -> int:
        """The number by which every union tells this family of types."""
        return self._tags.setdefault(family, len(self._tags))

    def has_chosen(self, choice: Choice, key: Hashable) -> bool:
        return (choice, key) in self._choices

    def choose(self, choice: Choice, key: Hashable) -> None:
        """From the next pass on."""
        assert not self.has_chosen(choice, key), "a choice must remove its own cause"
        self._new_choices.add((choice, key))
        self.are_stale = True
