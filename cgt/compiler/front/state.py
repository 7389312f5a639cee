"""The state of one pass of translation, and the construction of control flow in SSA form.

Translation is abstract interpretation: it runs the code on types. Each operation is handed
`TypedValue`s, emits the instructions that it needs, and returns a `TypedValue`.
An operation after which no code can be reached raises `Unreachable`.
"""

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from cgt.compiler import ir
from cgt.compiler.builder import Builder
from cgt.compiler.front import Obstacle, Unreachable
from cgt.compiler.front.frames import Frame, Label, ProgramPoint, VariableKey, Variables
from cgt.compiler.front.inference import Fallback, Inference, Need, Site
from cgt.compiler.front.lattice import family, join, join_all, widen
from cgt.compiler.front.set_order import SetOrderAnalysis
from cgt.compiler.front.types import (
    INT,
    INTEGER,
    MASK,
    NEVER,
    NONE,
    STR,
    TEMPLATE,
    Reference,
    Type,
    TypedValue,
    Union,
    known,
)
from cgt.compiler.ir import WORD, MachineType, Operand
from cgt.compiler.library.marks import SyntheticClass
from cgt.compiler.source import Place
from cgt.runtime.recipes import Recipe

if TYPE_CHECKING:
    from cgt.compiler.front.outlines import OutlinedFunction

MOST_SITES = 60_000  # past which a program takes too long to compile
FREE_STEPS = 64  # a loop that is known to be this short takes no fuel

POISON = known(object())  # the value of a variable whose assignment met an obstacle


class Widths(NamedTuple):
    """How wide ints and masks are, and which sets get masks: speculations that traps make safe."""

    int_bits: int = 64
    mask_bits: int = 64
    assumes_small_items: bool = False  # whether an int added to a set is taken to fit a mask


class Arguments(NamedTuple):
    positional: Sequence[TypedValue]
    keywords: Mapping[str, TypedValue] = {}
    rest: TypedValue | None = None  # a tuple of further positional arguments, of unknown length


@dataclass(eq=False)
class PendingGenerator(SyntheticClass):
    """The class of a generator that has not started, and may yet be inlined where it is used.

    Its struct holds the function, and then the arguments.
    """

    __name__ = "generator"
    imitates = GeneratorType

    site: Site
    loops: tuple[object, ...]  # that enclose the place where it was made
    is_used: bool = False


class State(ABC):
    """One pass of translation: the module so far, the current frame and its variables."""

    def __init__(self, inference: Inference, widths: Widths, wraps: bool) -> None:
        self.inference, self.wraps = inference, wraps
        int_bits, self.mask_bits, self.assumes_small_items = widths
        self.int_kind, self.mask_kind = f"i{int_bits}", f"i{self.mask_bits}"
        self.module = ir.Module()
        self.obstacles: dict[Place | None, str] = {}
        self.recipes: set[Recipe | None] = set()  # for those obstacles
        self.outlines: dict[Hashable, OutlinedFunction] = {}
        self.variables: Variables = {}
        self.loops: tuple[object, ...] = ()  # that enclose the current code
        self.sets = SetOrderAnalysis(inference)
        self.frames = 0
        self._visits: Counter[Hashable] = Counter()
        self.code: Builder
        self.frame: Frame

    # The modules of the translation call one another through these

    @abstractmethod
    def evaluate(self, node: ast.expr) -> TypedValue: ...

    @abstractmethod
    def run(self, statements: Iterable[ast.stmt]) -> None: ...

    @abstractmethod
    def apply(self, callee: TypedValue, arguments: Arguments) -> TypedValue: ...

    @abstractmethod
    def convert(self, value: TypedValue, type_: Type) -> TypedValue:
        """Convert a value to a type that includes its own."""

    def call(self, function: object, *arguments: TypedValue) -> TypedValue:
        """Translate a call of a Python function, usually one of the library's."""
        return self.apply(known(function), Arguments(arguments))

    # Sites and types

    def site(self, purpose: Hashable) -> Site:
        """Identify the current syntax node, by a number that is the same in every pass.

        A loop's body may be translated many times in a pass, and has new sites each time.
        """
        key = self.frame.site, self.frame.node, purpose
        self._visits[key] += 1
        if len(self._visits) > MOST_SITES:
            raise Obstacle("the rules are too large, once every call is inlined")
        sites = self.inference.sites
        return sites.setdefault((key, self._visits[key]), len(sites) + 1)

    def fall_back(self, fallback: Fallback, key: Hashable) -> NoReturn:
        """Adopt a fallback for the next pass, and abandon the current path."""
        self.inference.fall_back(fallback, key)
        raise Unreachable

    def stored_type(self, type_: Type, escapes: bool = True) -> Type:
        """Prepare for a value to be stored, or carried round a loop, and return its widened type.

        A generator in it must be boxed. A container in it `escapes`: see `Need.ARENA`.
        """
        type_ = widen(type_)
        self.box_generators(type_)
        if escapes:
            for part in type_.walk():
                if isinstance(part, Reference):
                    part.cell.require(Need.ARENA)
        return type_

    def consume(self, generator: PendingGenerator) -> None:
        """Claim a generator for inlining, or box it if it is reused or used in a later loop."""
        if generator.is_used or generator.loops[: len(self.loops)] != self.loops:
            self.fall_back(Fallback.BOX, generator.site)
        generator.is_used = True

    def box_generators(self, type_: Type) -> None:
        """Have every generator in a type boxed, from the next pass on."""
        if lazy := [part.cls for part in type_.walk() if isinstance(part.cls, PendingGenerator)]:
            for generator in lazy:
                self.inference.fall_back(Fallback.BOX, generator.site)
            raise Unreachable

    def kinds(self, type_: Type) -> list[MachineType]:
        chosen = {INTEGER: self.int_kind, MASK: self.mask_kind}
        return [chosen.get(kind, kind) for kind in type_.layout]

    def fresh(self, type_: Type) -> TypedValue:
        """Make a value of some type in new registers."""
        return TypedValue(type_, tuple(map(self.code.register, self.kinds(type_))))

    def integer(self, number: Operand) -> TypedValue:
        """Wrap a count or an index as a Python int."""
        if number.value is not None:
            return known(number.value)
        return TypedValue(INT, (self.code.resize(number, self.int_kind),))

    def word(self, number: Operand) -> Operand:
        """Narrow an int to 64 bits for use as a count or an index, and trap if it does not fit."""
        if number.kind == WORD:
            return number
        if number.value is not None and abs(number.value) < 1 << 63:
            return ir.word(number.value)
        low = self.code.resize(number, WORD)
        self.guard(self.code.compare("eq", self.code.resize(low, number.kind), number), ir.INEXACT)
        return low

    # Jumping forward

    def label(self) -> Label:
        return Label(self.frames, self.sets.loops)

    def add_edge(self, point: ProgramPoint, label: Label, value: TypedValue = NONE) -> None:
        label, value = self.sets.route(label, value, self.frame)
        label.edges.append((point, value))

    def arrive(self, label: Label, value: TypedValue = NONE) -> None:
        """Add a jump from here to a label. It is emitted by `land`, with any conversions."""
        self.add_edge(ProgramPoint(self.code.block, self.variables), label, value)

    def leave(self, label: Label, value: TypedValue = NONE) -> NoReturn:
        """Jump to a label, and abandon the current path."""
        self.arrive(label, value)
        raise Unreachable

    def resume(self, point: ProgramPoint) -> None:
        self.code.block, self.variables = point

    def branch(self, condition: Operand) -> tuple[ProgramPoint, ProgramPoint]:
        yes, no = self.code.new_block(), self.code.new_block()
        self.code.do("branch", condition, detail=(yes, no))
        return ProgramPoint(yes, self.variables.copy()), ProgramPoint(no, self.variables)

    def leave_if(self, condition: Operand, label: Label, value: TypedValue = NONE) -> None:
        if condition.value == 1:
            self.leave(label, value)
        if condition.value is None:
            yes, no = self.branch(condition)
            self.add_edge(yes, label, value)
            self.resume(no)

    def attempt(self, label: Label, action: Callable[[], TypedValue | None]) -> None:
        """Translate an action and, if its end is reachable, jump to a label with its result."""
        with suppress(Unreachable):
            self.arrive(label, action() or NONE)

    def land(self, label: Label, wanted: Type = NEVER) -> TypedValue:
        """Continue at a label, and return the join of `wanted` and the values that were brought."""
        if not label.edges:
            raise Unreachable
        points = [point for point, _ in label.edges]
        variables = points[0].variables
        if self.frames > label.youngest:
            variables = {key: each for key, each in variables.items() if key[0] <= label.youngest}
        if len(points) == 1:
            self.resume(ProgramPoint(points[0].block, variables))
            return label.edges[0][1]
        return self._merge(points, variables.copy(), [value for _, value in label.edges], wanted)

    def _merge(
        self,
        points: list[ProgramPoint],
        variables: Variables,
        brought: list[TypedValue],
        wanted: Type,
    ) -> TypedValue:
        """Merge several paths, converting each variable that differs to the join of its types."""
        others = [point.variables for point in points[1:]]
        varying = dict.fromkeys(
            key for each in others for key, value in variables.items() if each.get(key) is not value
        )
        columns: dict[VariableKey | None, list[TypedValue]] = {None: brought}
        for key in varying:
            if not all(key in each for each in others):
                del variables[key]
            elif POISON in (column := [point.variables[key] for point in points]):
                variables[key] = POISON
            else:
                columns[key] = column
        types = [join_all([value.type for value in column]) for column in columns.values()]
        types[0] = join(wanted, types[0])
        ends, rows = [], []
        for index, point in enumerate(points):
            self.resume(point)
            with suppress(Unreachable):
                values = [column[index] for column in columns.values()]
                converted = list(map(self.convert, values, types))
                rows.append([register for value in converted for register in value.registers])
                ends.append(self.code.block)
        if not ends:
            raise Unreachable
        registers = iter(self._meet(ends, rows))
        merged = [TypedValue(each, tuple([next(registers) for _ in each.layout])) for each in types]
        variables.update((key, value) for key, value in zip(columns, merged, strict=True) if key)
        self.variables = variables
        return merged[0]

    def _meet(self, ends: list[ir.Block], rows: list[list[Operand]]) -> list[Operand]:
        """Join blocks in a new one, with a parameter wherever their registers differ."""
        code, block = self.code, self.code.new_block()
        registers, passed = [], []
        for index, first in enumerate(rows[0]):
            if all(row[index].text == first.text for row in rows):
                registers.append(first)
            else:
                block.parameters.append(code.register(first.kind))
                registers.append(block.parameters[-1])
                passed.append(index)
        for end, row in zip(ends, rows, strict=True):
            code.block = end
            code.jump(block, [row[index] for index in passed])
        code.block = block
        return registers

    def either(
        self,
        condition: Operand,
        yes: Callable[[], TypedValue | None],
        no: Callable[[], TypedValue | None],
    ) -> TypedValue:
        """Branch on a bit, translate an action on each side, and merge their results."""
        if condition.value is not None:
            return (yes() if condition.value else no()) or NONE
        end = self.label()
        for point, action in zip(self.branch(condition), (yes, no), strict=True):
            self.resume(point)
            self.attempt(end, action)
        return self.land(end)

    def has_member(self, union: TypedValue, member: Type) -> Operand:
        """Return the bit that says whether a union currently holds this member."""
        if (wanted := family(member)) not in map(family, union.type.parts):
            return ir.FALSE
        return self.code.compare("eq", union.registers[0], self.inference.tag(wanted))

    def split(
        self, value: TypedValue, action: Callable[[TypedValue], TypedValue | None]
    ) -> TypedValue:
        """Translate an action once for each member of a union, and merge the results."""
        if value.type.cls is TEMPLATE:
            value = self.convert(value, STR)
        if not isinstance(value.type, Union):
            return action(value) or NONE
        end = self.label()
        *pieces, last = value.pieces()
        for piece in pieces:
            yes, no = self.branch(self.has_member(value, piece.type))
            self.resume(yes)
            self.attempt(end, partial(self.split, piece, action))
            self.resume(no)
        self.attempt(end, partial(self.split, last, action))
        return self.land(end)

    def split_both(
        self,
        left: TypedValue,
        right: TypedValue,
        action: Callable[[TypedValue, TypedValue], TypedValue],
    ) -> TypedValue:
        return self.split(left, lambda one: self.split(right, lambda other: action(one, other)))

    # Loops

    def loop(
        self,
        assigned: Sequence[VariableKey],
        counters: Sequence[Operand],
        body: Callable[..., Sequence[Operand]],
    ) -> None:
        """Emit a loop, which its body must leave by a label.

        `assigned` lists the variables that it may change. `body` takes the current `counters`, and
        returns their next values.
        """
        code, site = self.code, self.site("loop") if assigned else 0
        cells = {
            key: self.inference.cell((site, index))
            for index, key in enumerate(assigned)
            if self.variables.get(key, POISON) is not POISON
        }
        for key, cell in cells.items():
            cell.admit(self.stored_type(self.variables[key].type, escapes=False))
        carried = {key: self.fresh(cell.read()) for key, cell in cells.items()}

        def go_round(counters: Sequence[Operand]) -> None:
            values = [self.convert(self.variables[key], carried[key].type) for key in carried]
            code.jump(head, [*counters, *(each for value in values for each in value.registers)])

        head, counted = code.new_block(), [code.register(counter.kind) for counter in counters]
        head.parameters = [*counted, *(each for v in carried.values() for each in v.registers)]
        go_round(counters)
        self.resume(ProgramPoint(head, self.variables | carried))
        outer, self.loops = self.loops, (*self.loops, head)
        try:
            following = body(*counted)
            for key, cell in cells.items():
                if (value := self.variables[key]) is POISON:
                    return
                # What the body has not assigned was made before the loop, and is not made again.
                cell.admit(self.stored_type(value.type, escapes=value is not carried[key]))
            if all(cell.read() == carried[key].type for key, cell in cells.items()):
                go_round(following)
        except Unreachable:
            pass
        finally:
            self.loops = outer

    def count(
        self, stop: Operand, body: Callable[[Operand], None], assigned: Sequence[VariableKey] = ()
    ) -> None:
        """Emit a loop that runs `body` for each index below `stop`."""
        if stop.value is not None and stop.value <= 0:
            return
        end = self.label()

        def step(index: Operand) -> list[Operand]:
            self.leave_if(self.code.compare("sge", index, stop), end)
            body(index)
            return [self.code.compute("step", WORD, index, ir.word(1))]

        self.loop(assigned, [ir.word(0)], step)
        self.land(end)

    def carry(
        self, stop: Operand, start: list[Operand], step: Callable[..., list[Operand]]
    ) -> list[Operand]:
        """Carry some registers through the indices below `stop`. `step` takes the index first."""
        end, carried = self.label(), list(start)

        def body(index: Operand, *registers: Operand) -> list[Operand]:
            carried[:] = registers
            self.leave_if(self.code.compare("sge", index, stop), end)
            following = step(index, *registers)
            return [self.code.compute("step", WORD, index, ir.word(1)), *following]

        self.loop([], [ir.word(0), *start], body)
        self.land(end)
        return carried

    def takes_fuel(self, steps: Operand, is_bounded: bool = True) -> bool:
        """Say whether a loop must spend fuel.

        The rules' own loops do. The library's need not where memory bounds them: see MOVE in
        `back/llvm.py`.
        """
        is_short = steps.value is not None and steps.value <= FREE_STEPS
        return not (is_short or self.wraps or (self.frame.source.is_library and is_bounded))

    def spend(self, steps: Operand) -> None:
        if self.takes_fuel(steps):
            self.code.do("spend", steps)

    # Traps and exceptions

    def trap(self, reason: int) -> NoReturn:
        """Deoptimise: leave this position to Python. That is correct whatever Python then does."""
        self.code.do("trap", detail=reason)
        raise Unreachable

    def guard(self, condition: Operand, reason: int) -> None:
        """Trap unless a condition holds."""
        if condition.value == 0:
            self.trap(reason)
        self.code.guard(condition, reason)

    def trap_on_error(self, what: str) -> NoReturn:
        """Trap where Python would raise whatever the values, which is probably unreachable."""
        self.module.reasons.append(f"{self.user_frame().place}: {what}")
        self.trap(len(self.module.reasons) - 1)

    def user_frame(self) -> Frame:
        """Find the innermost frame whose source the user can edit."""
        frame = self.frame
        while frame.source.is_foreign and frame.caller:
            frame = frame.caller
        return frame

    def fail(self, exception: type) -> NoReturn:
        """Raise the exception that Python would: jump to its handler if there is one, or trap."""
        if handler := self.handler(exception):
            self.leave(handler)
        self.trap(ir.RAISED)

    def require(self, condition: Operand, exception: type) -> None:
        """Raise an exception, as `fail` does, unless a condition holds."""
        if handler := self.handler(exception):
            self.leave_if(self.code.negate(condition), handler)
        else:
            self.guard(condition, ir.RAISED)

    def handler(self, exception: type) -> Label | None:
        """Find the `except` clause for an exception, within the current function of the IR."""
        frame: Frame | None = self.frame
        while frame:
            for catches, label in reversed(frame.handlers):
                if issubclass(exception, catches):
                    return label
            if frame.outline or (frame.consumer and issubclass(exception, StopIteration)):
                break
            frame = frame.caller
        return None
