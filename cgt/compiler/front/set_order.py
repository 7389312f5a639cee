"""Find the sets whose order the rules can observe. Only those pay for keeping Python's order.

Indexing a set, listing it or popping from it observes its order. So does a loop over it, unless the
loop is proven to have the same effect in any order: see `WatchedLoop`. An ordered set is made from
others by reading them in their order, so the requirement spreads backwards, one step in each pass.

A loop over a set may *feed* a list or another set, by adding to it. The loop's order is then needed
only if that container's is, which is decided by the same rules. So `[f(x) for x in s]` costs no
order, if its items are only yielded as options.
"""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cgt.compiler import ir
from cgt.compiler.front import classes
from cgt.compiler.front.frames import Frame, Label, VariableKey, Variables, library_source
from cgt.compiler.front.inference import Inference, Need, TypeCell
from cgt.compiler.front.lattice import join_all, may_hold, widen
from cgt.compiler.front.types import (
    BOOL,
    CHAR,
    INT,
    NEVER,
    NONE,
    BoxedVariable,
    PiecesType,
    Reference,
    Type,
    TypedValue,
    known,
)
from cgt.compiler.ir import Operand
from cgt.compiler.library import hash_tables, lookups, unordered_sets
from cgt.compiler.library.stand_ins import FUNCTIONS
from cgt.compiler.source import NotCompiled

# Functions of the library that ignore the order of their items, if those are ints, or `_is_plain`.
OF_INTS = (FUNCTIONS[sum], lookups.fingerprint)
OF_PLAIN_ITEMS = (FUNCTIONS[min], FUNCTIONS[max], FUNCTIONS[sorted], unordered_sets.fill)

MUTABLE_CLASSES = (*classes.MUTABLE, BoxedVariable, Iterator)


@dataclass(eq=False)
class WatchedLoop:
    """A loop over a set or a list.

    Its order cannot be observed if no iteration can affect another, or what follows the loop. So
    the body may not leave early, change a container or a variable from before the loop, or run a
    stored generator. The exceptions are:

    - a solver's own code, which takes options and parts in any order;
    - the functions of the library that are listed above;
    - a flag: a variable that is only ever set to one constant, and is not read;
    - feeding a container that the body does not read, and whose own order is not needed;
    - a search of a set: a body with no effect at all, but to return one constant.
    """

    require_order: Callable[[], None]  # of what it runs over
    youngest: int  # the number of the last frame that was entered before the loop
    carried: set[VariableKey]
    made: set[Operand] = field(default_factory=set)  # the headers of containers made in the body
    read: set[VariableKey] = field(default_factory=set)
    flags: dict[VariableKey, Type] = field(default_factory=dict)
    gathered: Type = NEVER  # what functions of the library have taken from it
    fed: set[TypeCell] = field(default_factory=set)
    inspected: set[TypeCell] = field(default_factory=set)  # the containers that the body reads
    next_item: Label | None = None  # where a search of a set goes in place of a `return`
    returns: dict[object, tuple[Label, TypedValue]] = field(default_factory=dict)  # those put off
    has_effects: bool = False
    shows_order: bool = False

    def needs_order(self) -> bool:
        fed, inspected = ({cell.root() for cell in each} for each in (self.fed, self.inspected))
        return (
            self.shows_order
            or not self.read.isdisjoint(self.flags)
            or len(self.returns) > (0 if self.has_effects else 1)
            or any(cell in inspected or cell.needs(Need.ORDER) for cell in fed)
        )


class SetOrderAnalysis:
    """The analysis of which sets must keep their order, during one pass."""

    def __init__(self, inference: Inference) -> None:
        self.loops: tuple[WatchedLoop, ...] = ()  # that enclose the current code
        self.origins: dict[Operand, TypeCell] = {}  # of frozensets, by the pointer to their items
        self.unpacked: set[Operand] = set()  # the frozensets that are built in rising order
        self.has_tables = False  # whether any set keeps its order
        self._finished: list[WatchedLoop] = []
        self._needed: list[Operand] = []  # the frozensets whose order is required
        # Stands for every frozenset, once the origin of one that is needed cannot be traced.
        self.every_frozenset = inference.cell("every frozenset")
        self._inference = inference

    def require_order(self, items: TypedValue) -> None:
        if items.is_known:
            return
        if items.cls is not list and not hash_tables.IS_PYTHON_KNOWN:
            raise NotCompiled(
                "they may depend on the order of a set, which this Python alone knows."
            )
        if isinstance(items.type, Reference):
            items.type.cell.require(Need.ORDER)
        else:
            self._needed.append(items.registers[0])

    def is_known_to_keep_order(self, items: TypedValue) -> bool:
        if isinstance(items.type, Reference):
            return items.type.cell.needs(Need.ORDER)
        origin = None if items.is_known else self.origins.get(items.registers[0])
        return origin is not None and origin.needs(Need.ORDER)

    def note_inspection(self, container: TypedValue) -> None:
        """Note that something is read of a mutable container, if only its length."""
        assert isinstance(container.type, Reference)
        for loop in self.loops:
            loop.inspected.add(container.type.cell)

    # Loops

    @contextmanager
    def loop(
        self, require_order: Callable[[], None], youngest: int, carried: set[VariableKey]
    ) -> Iterator[WatchedLoop]:
        """Watch the body of a loop. If its order can show, `trace` will call `require_order`."""
        loop, outer = WatchedLoop(require_order, youngest, carried), self.loops
        self.loops = (*outer, loop)
        try:
            yield loop
        finally:
            self.loops = outer
            self._finished.append(loop)

    def note_read(self, key: VariableKey) -> None:
        for loop in self.loops:
            loop.read.add(key)

    def note_assignment(
        self, key: VariableKey, value: TypedValue, frame: Frame, variables: Variables
    ) -> None:
        for loop in self.loops:
            loop.has_effects |= key in loop.carried or _is_solver(frame)
            if key not in loop.carried or _is_solver(frame):
                continue
            if value.is_known and not frame.source.is_library:
                loop.shows_order |= loop.flags.setdefault(key, value.type) != value.type
            else:
                _note_gathering(loop, value.type, frame, variables)

    def note_change(
        self,
        container: TypedValue,
        item: Type,
        frame: Frame,
        variables: Variables,
        is_addition: bool,
    ) -> None:
        """Note that a container is changed, perhaps to hold an item. An addition feeds it."""
        assert isinstance(container.type, Reference)
        for loop in self.loops:
            if container.registers[0] in loop.made:
                continue
            loop.has_effects = True
            if is_addition and not _gatherer(loop, frame):
                loop.fed.add(container.type.cell)
            else:
                _note_gathering(loop, item, frame, variables)

    def route(self, label: Label, value: TypedValue, frame: Frame) -> tuple[Label, TypedValue]:
        """Note a jump. Return where it is to go, and with what: a search puts off its `return`."""
        for loop in reversed(self.loops):
            if loop in label.set_loops or _is_solver(frame):
                break
            if loop.next_item and label.is_return and value.is_known:
                loop.returns[label, value.type] = label, value
                return loop.next_item, known(True)
            loop.shows_order = True
        return label, value

    def note_call(self, given: list[TypedValue]) -> None:
        """Note a call that is not inlined. It may change all that it can reach."""
        for loop in self.loops:
            for value in given:
                reached = value.type
                if isinstance(reached, Reference) and value.registers[0] in loop.made:
                    reached = reached.cell.read()
                loop.shows_order |= may_hold(reached, MUTABLE_CLASSES)

    def note_unknown_effect(self) -> None:
        for loop in self.loops:
            loop.shows_order = True

    # After a pass

    def trace(self, module: ir.Module) -> None:
        """Follow each frozenset whose order is required back to where it may have been made."""
        for loop in reversed(self._finished):  # as a later loop may read what an earlier one feeds
            if loop.needs_order():
                loop.require_order()
        sources = _sources_in(module) if self._needed else {}
        waiting = [(pointer, False) for pointer in self._needed]
        seen = set()
        while waiting:
            step = pointer, is_loaded_from = waiting.pop()
            if step in seen or not pointer.text.startswith("%"):  # a constant has Python's order
                continue
            seen.add(step)
            if pointer in self.origins and not is_loaded_from:
                self.origins[pointer].require(Need.ORDER)
            elif pointer in sources:
                waiting += [(each, is_loaded_from or is_load) for each, is_load in sources[pointer]]
            else:
                self.every_frozenset.require(Need.ORDER)
        if self.every_frozenset.needs(Need.ORDER):
            for cell in self.origins.values():
                cell.require(Need.ORDER)

    def add_tables_to_constants(self, module: ir.Module) -> None:
        """Put a pointer to its hash table after the items of each constant set."""
        for constant in self._inference.tables.values() if self.has_tables else ():
            if type(constant.container) in classes.SETS and hash_tables.IS_PYTHON_KNOWN:
                words = hash_tables.table_of_constant(constant.container)
                table = (ctypes.c_int64 * len(words))(*words)
                module.held.append(table)
                end = len(constant.content) - ir.SLACK
                ctypes.c_void_p.from_buffer(constant.buffer, end).value = ctypes.addressof(table)
                if constant.name in module.tables:
                    module.tables[constant.name] = constant.buffer.raw[: len(constant.content)]


def _sources_in(module: ir.Module) -> dict[Operand, list[tuple[Operand, bool]]]:
    """Map each register that only forwards a value to its sources, and whether it loads them."""
    sources = defaultdict(list)
    steps = [
        (function, instruction)
        for function in module.functions
        for block in function.blocks
        for instruction in block.instructions
    ]
    returns = defaultdict(list)
    for function, instruction in steps:
        if instruction.operation == "return":
            returns[function].append(instruction.operands)
    for _, (operation, results, operands, detail) in steps:
        pairs: list[tuple[Operand, Operand]] = []
        if operation in ("jump", "call"):
            pairs += zip(detail.parameters, operands, strict=False)
        if operation == "call":
            pairs += [pair for each in returns[detail] for pair in zip(results, each, strict=False)]
        elif operation == "select":
            pairs += [(results[0], each) for each in operands[1:]]
        elif operation in ("offset", "load"):
            pairs.append((results[0], operands[0]))
        for register, source in pairs:
            sources[register].append((source, operation == "load"))
    return sources


def _is_solver(frame: Frame) -> bool:
    return frame.source.is_own and not frame.source.is_library


def _is_one_of(frame: Frame, functions: tuple[Callable[..., object], ...]) -> bool:
    return any(frame.source is library_source(function) for function in functions)


def _consumer(frame: Frame | None) -> Frame | None:
    """Find the function, of those that may ignore order, on whose behalf a frame works."""
    while frame and frame.source.is_library and not frame.routine.is_generator:
        if _is_one_of(frame, OF_INTS + OF_PLAIN_ITEMS):
            return frame
        frame = frame.caller
    return None


def ignores_order(item: Type, frame: Frame, variables: Variables) -> bool:
    """Say whether a frame reads items on behalf of a function that takes them in any order."""
    consumer = _consumer(frame)
    return consumer is not None and _ignores_order(consumer, item, variables)


def _gatherer(loop: WatchedLoop, frame: Frame) -> Frame | None:
    """Find the function that may ignore order, if it was called outside the loop."""
    consumer = _consumer(frame)
    return consumer if consumer and consumer.number <= loop.youngest else None


def _note_gathering(loop: WatchedLoop, item: Type, frame: Frame, variables: Variables) -> None:
    consumer = _gatherer(loop, frame)
    if consumer and _is_plain(widen(item)):
        loop.gathered = join_all([loop.gathered, widen(item)])
        loop.shows_order |= not _ignores_order(consumer, loop.gathered, variables)
    else:
        loop.shows_order = True


def _ignores_order(consumer: Frame, item: Type, variables: Variables) -> bool:
    if _is_one_of(consumer, OF_INTS):
        return item is INT
    has_key = variables.get((consumer.number, "key"), NONE).type != NONE.type
    return _is_plain(item) and not has_key


def _is_plain(type_: Type) -> bool:
    """Say whether a type is totally ordered, with equal values being indistinguishable."""
    return all(
        part in (NEVER, BOOL, INT, CHAR)
        or isinstance(part, PiecesType)
        or (part.parts and _is_plain_class(part.cls))
        for part in type_.walk()
    )


def _is_plain_class(cls: type) -> bool:
    if classes.is_named_tuple(cls):
        return all(
            classes.has_method_of(cls, name, tuple) for name in ("__eq__", "__lt__", "__gt__")
        )
    return cls in (tuple, str)
