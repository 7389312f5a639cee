"""Materialise constants for compiled code: as immediate operands, and as static data."""

import ctypes
import struct
from collections.abc import Iterable
from typing import Any

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, TooNarrow, classes
from cgt.compiler.front.lattice import family
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    CHAR,
    FLOAT,
    HELD_AS,
    INT,
    Known,
    Mask,
    PiecesType,
    Scalar,
    Struct,
    Type,
    TypedValue,
    Union,
    Vector,
    mask_of_constant,
)
from cgt.compiler.ir import POINTER, REAL, Operand

LARGEST_VISIBLE = 512  # bytes of static data that LLVM is shown; more are passed by address


class StaticData:
    """The items of one constant container, in memory that Python owns."""

    def __init__(self, state: State, container: Iterable[object], item: Type) -> None:
        self.container = container  # so that its id is not used again
        items, kinds = classes.items_of(container), state.kinds(item)
        pieces = []
        for each in items:
            for kind, number in zip(kinds, _register_contents(state, each, item), strict=True):
                pieces.append(_bytes(kind, number))
        self.count, self.content = len(items), b"".join(pieces) + bytes(ir.SLACK)
        self.buffer = ctypes.create_string_buffer(self.content)
        self.name = f"@table{len(state.inference.tables)}"

    def pointer(self, state: State) -> Operand:
        if len(self.content) > LARGEST_VISIBLE:
            return ir.constant(POINTER, ctypes.addressof(self.buffer))
        state.module.tables[self.name] = self.content
        return Operand(POINTER, self.name)


def static_data_of(state: State, container: Iterable[object], item: Type) -> StaticData:
    key = container if type(container) is str else id(container), item
    if key not in state.inference.tables:
        state.inference.tables[key] = StaticData(state, container, item)
    return state.inference.tables[key]


def materialise(state: State, value: object, type_: Type) -> TypedValue:
    """Materialise a Python constant as a run-time value of the given type."""
    registers = []
    for kind, number in zip(
        state.kinds(type_), _register_contents(state, value, type_), strict=True
    ):
        if isinstance(number, StaticData):
            registers.append(number.pointer(state))
        else:
            registers.append(ir.constant(kind, number))
    return TypedValue(type_, tuple(registers))


def _register_contents(state: State, value: Any, type_: Type) -> list[float | StaticData]:
    """List the contents of a constant's registers: each a number, or data to point to."""
    if isinstance(type_, Scalar):
        type_ = HELD_AS.get(type_.cls, type_)
    if type_ is INT:
        if int(value).bit_length() >= ir.bits_of(state.int_kind) and value != -(1 << 63):
            raise TooNarrow
        return [int(value)]
    if type_ is CHAR:
        return [ord(value)]
    if type_ is FLOAT and value != value:
        raise Obstacle("a NaN does not compile")
    if isinstance(type_, Known):
        return []
    if isinstance(type_, Vector | Mask):
        if id(value) in state.inference.origins:
            state.inference.handed_out.add((type_.cls, state.inference.origins[id(value)][0]))
        table = static_data_of(state, value, type_.item)
        if isinstance(type_, Mask):
            return [table, mask_of_constant(value, state.mask_bits)]
        return [table, table.count]
    if isinstance(type_, PiecesType):
        bits = ir.bits_of(type_.mask_kind)
        return [value.turn, *(ir.signed(mask, bits) for mask in value.masks)]
    if isinstance(type_, Struct):
        names = classes.field_names(type_.cls)
        fields = value if names is None else [getattr(value, name) for name in names]
        pairs = zip(fields, type_.fields, strict=True)
        return [
            number for field, each in pairs for number in _register_contents(state, field, each)
        ]
    if isinstance(type_, Union):
        own = family(Known(value))
        numbers: list[float | StaticData] = [state.inference.tag(own)]
        for member in type_.members:
            is_own = family(member) == own
            numbers += (
                _register_contents(state, value, member) if is_own else [0] * len(member.layout)
            )
        return numbers
    return [value]


def _bytes(kind: ir.MachineType, number: float | StaticData) -> bytes:
    if kind == REAL:
        return struct.pack("<d", number)
    if isinstance(number, StaticData):
        number = ctypes.addressof(number.buffer)
    return int(number).to_bytes(ir.bytes_of(kind), "little", signed=True)
