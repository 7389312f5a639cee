"""The intermediate representation (IR): functions of basic blocks, in SSA form.

It has only machine types. Python's types are gone, and each run-time check is an instruction.
`print(module)` shows it, and docs/compiler.md lists the operations.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

MachineType: TypeAlias = str
"""The machine type of a register: one of the names below, "i" and any number of bits, or a
vector of those, such as "<8 x i32>"."""

BIT, SHORT, WORD, REAL, POINTER = "i1", "i32", "i64", "double", "ptr"


def bits_of(kind: MachineType) -> int:
    return 64 if kind in (REAL, POINTER) else int(kind[1:])


def bytes_of(kind: MachineType) -> int:
    return (bits_of(kind) + 7) // 8


class Operand:
    """A register, or a constant if it has a `value`. The `text` is as LLVM spells it."""

    __slots__ = ("kind", "text", "value")

    def __init__(self, kind: MachineType, text: str, value: Any = None) -> None:
        self.kind, self.text, self.value = kind, text, value

    def __repr__(self) -> str:
        return repr(self.value) if self.kind == REAL and self.value is not None else self.text


def constant(kind: MachineType, value: float) -> Operand:
    if kind == REAL:
        return Operand(kind, "0x" + struct.pack(">d", value).hex(), float(value))
    if kind == POINTER:
        return Operand(kind, f"inttoptr (i64 {value} to ptr)" if value else "null", value)
    if kind == BIT:
        return Operand(kind, "true" if value else "false", int(value))
    return Operand(kind, str(int(value)), int(value))


def unsigned(kind: MachineType, value: int) -> Operand:
    """Make a constant from bits. Its value is negative if the highest is set, as any other's is."""
    return constant(kind, signed(value, bits_of(kind)))


def signed(value: int, bits: int) -> int:
    return value - (1 << bits) if value >> (bits - 1) else value


def word(value: int) -> Operand:
    return Operand(WORD, str(value), value)


TRUE, FALSE = constant(BIT, 1), constant(BIT, 0)


class Region(Enum):
    """An alias class. Accesses in different regions never overlap, which helps the optimiser."""

    ITEMS = "items"  # of a sequence
    HEADER = "header"  # of a container that can grow
    ARRAY = "array"  # lent by the caller
    CONTEXT = "context"  # the arena's bounds and the fuel


class Instruction(NamedTuple):
    operation: str
    results: tuple[Operand, ...]
    operands: tuple[Operand, ...]
    detail: Any = None

    def __str__(self) -> str:
        results = ", ".join(f"{result}: {result.kind}" for result in self.results)
        details = self.detail if isinstance(self.detail, tuple) else (self.detail,)
        named = [str(getattr(each, "name", each)).lower() for each in details if each is not None]
        words = [self.operation, *(f"<{name}>" for name in named)]
        return f"{results}{' = ' if results else ''}{' '.join(words)} {_listed(self.operands)}"


@dataclass(eq=False)
class Block:
    """A basic block. Its parameters serve as phi nodes: each jump to it passes their values."""

    name: str
    parameters: list[Operand] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)


class Role(Enum):
    ENTRY = "entry"  # called from outside: returns a word, which is negative after a trap
    INNER = "function"  # called from within the module
    RESUMABLE = "generator"  # takes its own frame, and keeps its registers between calls


@dataclass(eq=False)
class Function:
    name: str
    role: Role
    parameters: list[Operand] = field(default_factory=list)
    returns: tuple[MachineType, ...] = ()
    blocks: list[Block] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        returns = ", ".join(self.returns)
        yield f"{self.role.value} {self.name}({_declared(self.parameters)}) -> ({returns})"
        for block in self.blocks:
            yield f"  {block.name}({_declared(block.parameters)}):"
            yield from (f"    {instruction}".rstrip() for instruction in block.instructions)


SLACK = 32  # bytes past its end that a `copy` may read, and may write

# The offsets in a generator's frame: its code, where it stopped, and three pointers.
CODE, STATE, YIELDED, ARGUMENTS, REGISTERS, GENERATOR_BYTES = range(0, 48, 8)

# The reasons for a trap. A trap returns the complement of its index in `Module.reasons`.
OVERFLOW, RAISED, ARENA_FULL, NO_FUEL, TOO_DEEP, MISFIT, INEXACT = range(7)
MASK_OVERFLOW, NO_PLACE = range(7, 9)
REASONS = (
    "a number outgrows the widest ints",
    "they raise an exception that only Python can handle",
    "one position needs too much memory",
    "one position takes too many steps",
    "they recurse too deep",
    "a position does not fit its key",
    "they meet a case that only Python gets exactly right",
    "a set outgrows its bit mask",
    "a set holds what no bit mask can",
)


def may_skip_code(reason: int) -> bool:
    """Say whether a trap may replace code that was never emitted, and not only guard code."""
    return reason not in (OVERFLOW, ARENA_FULL, NO_FUEL, TOO_DEEP, MISFIT, MASK_OVERFLOW, NO_PLACE)


@dataclass(eq=False)
class Module:
    functions: list[Function] = field(default_factory=list)
    tables: dict[str, bytes] = field(default_factory=dict)  # small constants, by name
    reasons: list[str] = field(default_factory=lambda: list(REASONS))
    held: list[object] = field(default_factory=list)  # memory that the code points into
    int_bits: int = 64
    mask_bits: int = 64
    asks_for_classes: bool = False  # whether the code could tell True from 1
    has_coerced: bool = False  # whether packing coerces types, such as True to 1
    keeps_set_order: bool = False  # whether the code could observe the order of a set

    def __str__(self) -> str:
        tables = [f"table {name}: {len(content)} bytes" for name, content in self.tables.items()]
        return "\n".join([*tables, *(line for each in self.functions for line in each.lines())])


def _listed(operands: tuple[Operand, ...]) -> str:
    return ", ".join(map(repr, operands))


def _declared(operands: list[Operand]) -> str:
    return ", ".join(f"{operand}: {operand.kind}" for operand in operands)
