"""Find the sets whose order the rules can observe. Only those pay for keeping Python's order.

Indexing a set, listing it or popping from it observes its order. So does a loop over it, unless the
loop is proven to have the same effect in any order: see `SetLoop`. An ordered set is made from
others by reading them in their order, so the requirement spreads backwards, one step in each pass.
"""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cgt.compiler import ir
from cgt.compiler.front import classes
from cgt.compiler.front.frames import Frame, Label, VariableKey, Variables, library_source
from cgt.compiler.front.inference import Inference, TypeCell
from cgt.compiler.front.lattice import join_all, may_hold, widen
from cgt.compiler.front.types import (
    BOOL,
    CHAR,
    INT,
    NEVER,
    NONE,
    BoxedVariable,
    Reference,
    Type,
    TypedValue,
)
from cgt.compiler.ir import Operand
from cgt.compiler.library import hash_tables, lookups, unordered_sets
from cgt.compiler.library.stand_ins import FUNCTIONS
from cgt.compiler.source import NotCompiled

# The functions of the library whose result is the same for any order of...
OF_ANY_ITEMS = (FUNCTIONS[any], FUNCTIONS[all])
OF_INTS = (FUNCTIONS[sum], lookups.fingerprint)
OF_PLAIN_ITEMS = (FUNCTIONS[min], FUNCTIONS[max], FUNCTIONS[sorted], unordered_sets.fill)

MUTABLE_CLASSES = (*classes.MUTABLE, BoxedVariable, Iterator)


@dataclass(eq=False)
class SetLoop:
    """A loop over a set, while its body is being translated.

    Its order cannot be observed if no iteration can affect another, or what follows the loop. So
    the body may not leave early, change a container or a variable from before the loop, or run a
    stored generator. There are three exceptions:

    - a solver's own code, which takes options and parts in any order;
    - the functions of the library that are listed above;
    - a flag: a variable that is only ever set to one constant, and is not read.
    """

    youngest: int  # the number of the last frame that was entered before the loop
    carried: set[VariableKey]
    made: set[Operand] = field(default_factory=set)  # the headers of containers made in the body
    read: set[VariableKey] = field(default_factory=set)
    flags: dict[VariableKey, Type] = field(default_factory=dict)
    gathered: Type = NEVER  # what functions of the library have taken from it
    shows_order: bool = False


class SetOrderAnalysis:
    """The analysis of which sets must keep their order, during one pass."""

    def __init__(self, inference: Inference) -> None:
        self.loops: tuple[SetLoop, ...] = ()  # that enclose the current code
        self.origins: dict[Operand, TypeCell] = {}  # of frozensets, by the pointer to their items
        self.unpacked: set[Operand] = set()  # the frozensets that come straight from a codec
        # For some unpacked frozensets, a function that finds a key without a search.
        self.finders: dict[Operand, Callable[[TypedValue], TypedValue | None]] = {}
        self.has_tables = False  # whether any set keeps its order
        self._needed: list[Operand] = []  # the frozensets whose order is required
        # Stands for every frozenset, once the origin of one that is needed cannot be traced.
        self.every_frozenset = inference.cell("every frozenset")
        self._inference = inference

    def require_order(self, items: TypedValue) -> None:
        if items.is_known:
            return
        if not hash_tables.IS_PYTHON_KNOWN:
            raise NotCompiled(
                "they may depend on the order of a set, which this Python alone knows."
            )
        if isinstance(items.type, Reference):
            items.type.cell.require_order()
        else:
            self._needed.append(items.registers[0])

    def is_known_to_keep_order(self, items: TypedValue) -> bool:
        if isinstance(items.type, Reference):
            return items.type.cell.keeps_order()
        origin = None if items.is_known else self.origins.get(items.registers[0])
        return origin is not None and origin.keeps_order()

    def note_listing(
        self, items: TypedValue, item: Type, frame: Frame, variables: Variables
    ) -> None:
        """Note that a set's items are read by their indices."""
        consumer = _consumer(frame)
        if not (consumer and _ignores_order(consumer, item, variables)):
            self.require_order(items)

    # Loops

    @contextmanager
    def loop(self, items: TypedValue, youngest: int, carried: set[VariableKey]) -> Iterator[None]:
        loop, outer = SetLoop(youngest, carried), self.loops
        self.loops = (*outer, loop)
        try:
            yield
        finally:
            self.loops = outer
            if loop.shows_order or loop.read & loop.flags.keys():
                self.require_order(items)

    def note_read(self, key: VariableKey) -> None:
        for loop in self.loops:
            loop.read.add(key)

    def note_assignment(
        self, key: VariableKey, value: TypedValue, frame: Frame, variables: Variables
    ) -> None:
        for loop in self.loops:
            if key not in loop.carried or _is_solver(frame):
                continue
            if value.is_known and not frame.source.is_library:
                loop.shows_order |= loop.flags.setdefault(key, value.type) != value.type
            else:
                _note_gathering(loop, value.type, frame, variables)

    def note_change(self, header: Operand, item: Type, frame: Frame, variables: Variables) -> None:
        """Note that a container is changed, perhaps to hold an item."""
        for loop in self.loops:
            if header not in loop.made:
                _note_gathering(loop, item, frame, variables)

    def note_jump(self, label: Label, frame: Frame) -> None:
        for loop in self.loops:
            is_answer = label is frame.exit and _is_one_of(frame, OF_ANY_ITEMS)
            if loop not in label.set_loops and not (is_answer or _is_solver(frame)):
                loop.shows_order = True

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
        sources = _sources_in(module) if self._needed else {}
        waiting = [(pointer, False) for pointer in self._needed]
        seen = set()
        while waiting:
            step = pointer, is_loaded_from = waiting.pop()
            if step in seen or not pointer.text.startswith("%"):  # a constant has Python's order
                continue
            seen.add(step)
            if pointer in self.origins and not is_loaded_from:
                self.origins[pointer].require_order()
            elif pointer in sources:
                waiting += [(each, is_loaded_from or is_load) for each, is_load in sources[pointer]]
            else:
                self.every_frozenset.require_order()
        if self.every_frozenset.keeps_order():
            for cell in self.origins.values():
                cell.require_order()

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


def _note_gathering(loop: SetLoop, item: Type, frame: Frame, variables: Variables) -> None:
    consumer = _consumer(frame)
    if consumer and consumer.number <= loop.youngest and _is_plain(widen(item)):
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
        part in (NEVER, BOOL, INT, CHAR) or (part.parts and _is_plain_class(part.cls))
        for part in type_.walk()
    )


def _is_plain_class(cls: type) -> bool:
    if classes.is_named_tuple(cls):
        return all(
            classes.has_method_of(cls, name, tuple) for name in ("__eq__", "__lt__", "__gt__")
        )
    return cls in (tuple, str)
