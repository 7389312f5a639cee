"""Type inference by iteration to a fixed point: the state that one pass leaves to the next.

Each pass translates with the types inferred so far. If a type that it has relied on proves too
narrow, its code is thrown away. Types only widen, and fallbacks are only added, so this terminates.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from cgt.compiler.front import Obstacle
from cgt.compiler.front.lattice import DEEPEST, TOO_DEEP, collapsed, join, nesting
from cgt.compiler.front.types import NEVER, Known, RecursiveType, Type

if TYPE_CHECKING:
    from cgt.compiler.front.constants import StaticData
    from cgt.compiler.front.folding import Folded
    from cgt.compiler.front.frames import FunctionSource
    from cgt.compiler.library.lookups import ConstantIndex

MOST_NESTED = 4  # tuples within tuples, past which they are taken for a tree

Site = int
"""Identifies a syntax node together with the chain of inlined calls that leads to it."""


class Fallback(Enum):
    """The general translation that replaces an optimistic one, once that has proved wrong."""

    UNFOLD = auto()  # a list that was taken for a constant is changed: build it at run time
    BOX = auto()  # a generator is stored, or used twice: make it resumable
    OUTLINE = auto()  # a function calls itself: make it a function
    TRACK = auto()  # a variable is read where it may have no value: keep a flag for that


class Need(Enum):
    """Something that a container is optimistically taken not to need."""

    # A container *escapes* if it may outlive the next one that is made at the same site: when it is
    # stored in memory, carried round a loop, or returned from a function that is not inlined. The
    # header of any other has one slot on the stack, which LLVM promotes to registers.
    ARENA = auto()
    ORDER = auto()  # a set or a list must have its items in Python's order: see set_order.py
    ARRAY = auto()  # a set must have its items in memory, and not as a mask: see masks.py


@dataclass
class _Content:
    type: Type = NEVER
    read_in: int = 0  # the last pass that relied on the type
    needs: set[Need] = field(default_factory=set)
    asked_in: dict[Need, int] = field(default_factory=dict)  # the last pass that relied on each


class TypeCell:
    """A type variable: the join of all that is stored in one container or loop variable.

    Cells form a union-find structure, in which containers that may alias are united. A cell also
    holds what its containers have been found to need.
    """

    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self.parent = self
        self.content = _Content()

    def root(self) -> "TypeCell":
        cell = self
        while cell is not cell.parent:
            cell = cell.parent
        return cell

    def _invalidate(self, last_pass: int) -> None:
        """Ask for another pass if this one has relied on something that has just changed."""
        if last_pass == self._inference.passes:
            self._inference.needs_another_pass = True

    def read(self) -> Type:
        """Return the type, and note that this pass relies on it."""
        content = self.root().content
        content.read_in = self._inference.passes
        return content.type

    def admit(self, type_: Type) -> None:
        """Widen the type so that it includes another."""
        joined = join(self.root().content.type, type_)
        content = self.root().content  # the join may have united this with another
        if joined != content.type:
            joined = self._inference.bounded(joined)
            content.type = join(content.type, joined)
            self._invalidate(content.read_in)

    def unite(self, other: "TypeCell") -> None:
        """Merge two cells, whose containers may be the same object."""
        if self.root() is other.root():
            return
        mine, theirs = self.root().content, other.root().content
        for need in mine.needs | theirs.needs:
            self.require(need)
            other.require(need)
        other.root().parent = self.root()
        for need, last_pass in theirs.asked_in.items():
            mine.asked_in[need] = max(mine.asked_in.get(need, 0), last_pass)
        self.admit(theirs.type)
        if theirs.read_in == self._inference.passes and self.read() != theirs.type:
            self._invalidate(theirs.read_in)

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been admitted yet. Code must be right whichever is so."""
        return self.root().content.type is NEVER

    def require(self, need: Need) -> None:
        content = self.root().content
        if need not in content.needs:
            content.needs.add(need)
            self._invalidate(content.asked_in.get(need, 0))

    def needs(self, need: Need) -> bool:
        """Say whether something is needed, and note that this pass relies on the answer."""
        content = self.root().content
        content.asked_in[need] = self._inference.passes
        return need in content.needs


class Inference:
    """All that is kept from pass to pass: inferred types, fallbacks and cached constants."""

    def __init__(self) -> None:
        self.passes = 0
        self.needs_another_pass = False  # as this one has relied on something that proved wrong
        self.asks_for_classes = False  # whether the rules could tell True from 1
        self.has_coerced = False  # whether packing has coerced a type, assuming that they cannot
        self.sites: dict[Hashable, Site] = {}
        self.sources: dict[Hashable, FunctionSource] = {}  # by function
        self.globals: dict[int, Known] = {}  # by id, as the type of a large table is slow to find
        self.indexes: dict[int, ConstantIndex] = {}  # by the id of their container
        self.folded: dict[Hashable, Folded | None] = {}  # so that each pass sees the same objects
        self.origins: dict[int, tuple[Site, object]] = {}  # of the lists that folding made, by id
        self.handed_out: set[tuple[type, Site]] = set()  # folded lists that became vectors
        self.tables: dict[Hashable, StaticData] = {}
        self._tags: dict[Hashable, int] = {}
        self._cells: dict[Hashable, TypeCell] = {}
        self._fallbacks: set[tuple[Fallback, Hashable]] = set()
        self._new_fallbacks: set[tuple[Fallback, Hashable]] = set()

    def begin_pass(self) -> None:
        self.passes += 1
        self.needs_another_pass = False
        if self._new_fallbacks:  # start inference afresh, as the old types may be needlessly wide
            self._fallbacks |= self._new_fallbacks
            self._new_fallbacks, self._cells = set(), {}

    def cell(self, key: Hashable) -> TypeCell:
        if key not in self._cells:
            self._cells[key] = TypeCell(self)
        return self._cells[key]

    def bounded(self, type_: Type) -> Type:
        """Apply widening, so that a type cannot grow deeper for ever: deep tuples become a tree."""
        for cls in (tuple, frozenset):
            if nesting(type_, cls) > MOST_NESTED:
                type_ = collapsed(type_, RecursiveType(cls, self.cell(cls)))
        if nesting(type_) > DEEPEST:
            raise Obstacle(TOO_DEEP)
        return type_

    def ask_for_class(self) -> None:
        """Record that the rules can tell True from 1, which rules out type coercion."""
        if not self.asks_for_classes:
            self.asks_for_classes = True
            self.needs_another_pass |= self.has_coerced

    def tag(self, family: Hashable) -> int:
        """Return the number that stands for this family of types in every union."""
        return self._tags.setdefault(family, len(self._tags))

    def uses_fallback(self, fallback: Fallback, key: Hashable) -> bool:
        return (fallback, key) in self._fallbacks

    def fall_back(self, fallback: Fallback, key: Hashable) -> None:
        """Adopt a fallback for some site, from the next pass on."""
        assert not self.uses_fallback(fallback, key), "a fallback must remove its own cause"
        self._new_fallbacks.add((fallback, key))
        self.needs_another_pass = True
