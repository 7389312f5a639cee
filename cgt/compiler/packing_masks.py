"""Emit IR that packs what is held as bit masks, a set or a `Pieces`, with no loop over items."""

import functools
import math

from cgt.compiler import ir
from cgt.compiler.front import masks, set_loops
from cgt.compiler.front.byte_tables import ByteTables
from cgt.compiler.front.intrinsics.pieces import Registers
from cgt.compiler.front.state import State
from cgt.compiler.front.types import INT, PAIR, WIDEST_MASK, PiecesType, Type, TypedValue
from cgt.compiler.ir import BIT, MISFIT, MachineType, Operand
from cgt.model.codecs import Codec, Fields, Marks, Number, Placement, Plane

# Sets


def _ranges(item: Codec) -> list[int]:
    """List the range of each coordinate, if the items are ints from 0 or pairs of those."""
    is_pair = isinstance(item, Fields) and item.cls is tuple and len(item.fields) == 2
    numbers = item.fields if is_pair and isinstance(item, Fields) else (item,)
    are_from_zero = all(isinstance(each, Number) and each.least == 0 for each in numbers)
    return [each.size for each in numbers] if are_from_zero else []


def item_type(item: Codec) -> Type | None:
    """Return INT or PAIR if a codec's values are those, and none is negative."""
    ranges = _ranges(item)
    if not ranges:
        return None
    return INT if len(ranges) == 1 else PAIR


def _bits_needed(item: Codec) -> int:
    ranges = _ranges(item)
    return int(max(ranges) ** len(ranges))


def has_mask(codec: Marks) -> bool:
    """Say whether a codec's values are sets, each of whose items has a place in a mask."""
    is_maskable = codec.cls is frozenset and item_type(codec.item) is not None
    return is_maskable and _bits_needed(codec.item) <= WIDEST_MASK


def _rows(state: State, codec: Marks) -> list[tuple[int, int, int]]:
    """List the runs of bits that a code and a mask share: its place in each, and its length."""
    masks.require_bits(state, _bits_needed(codec.item))
    *rows, columns = _ranges(codec.item)
    side = math.isqrt(state.mask_bits)
    return [(row * columns, row * side, columns) for row in range(rows[0] if rows else 1)]


def _moved(
    state: State, bits: Operand, runs: list[tuple[int, int, int]], kind: MachineType
) -> Operand:
    """Move runs of bits, each given as its old place, its new place and its length."""
    code, result = state.code, ir.constant(kind, 0)
    for old, new, length in runs:
        run = code.resize(code.binary("lshr", bits, old), kind, signed=False)
        run = code.binary("and", run, ir.unsigned(kind, (1 << length) - 1))
        result = code.binary("or", result, code.binary("shl", run, new))
    return result


def encode_set(state: State, codec: Marks, mask: Operand, kind: MachineType) -> Operand:
    runs = [(in_mask, in_code, length) for in_code, in_mask, length in _rows(state, codec)]
    held = sum(((1 << length) - 1) << place for place, _, length in runs)
    beyond = masks.combine(state, "sub", mask, ir.unsigned(mask.kind, held))
    state.guard(state.code.compare("eq", beyond, 0), MISFIT)
    return _moved(state, mask, runs, kind)


def decode_set(state: State, codec: Marks, number: Operand) -> TypedValue:
    item = item_type(codec.item)
    assert item
    mask = _moved(state, number, _rows(state, codec), state.mask_kind)
    return set_loops.rising_set(state, item, mask)


# Pieces


def encode_pieces(state: State, codec: Placement, value: TypedValue, kind: MachineType) -> Operand:
    own, code = Registers(state, value), state.code
    if own.equipment is not codec.equipment:
        state.trap(MISFIT)
    number = ir.constant(kind, 0)
    for plane in codec.planes:
        bits = own.constant(0)
        for mask, source in zip(own.masks, plane.sources, strict=True):
            if source:
                bits = code.binary("or", bits, code.binary("and", mask, own.constant(source)))
        if plane.has_gaps:
            bits = _gathering(plane, own.kind).look_up(state, ir.word(0), bits, own.kind)
        number = code.binary("shl", number, len(plane.cells))
        number = code.binary("or", number, code.resize(bits, kind, signed=False))
    return code.binary("or", code.binary("shl", number, 1), code.resize(own.turn, kind))


def decode_pieces(state: State, codec: Placement, number: Operand) -> TypedValue:
    code, type_ = state.code, PiecesType(codec.equipment)
    kind, place = type_.mask_kind, 1
    found = [ir.unsigned(kind, allowed) for allowed in codec.equipment.allowed]
    for plane in reversed(codec.planes):
        bits = _moved(state, number, [(place, 0, len(plane.cells))], kind)
        place += len(plane.cells)
        if plane.has_gaps:
            bits = _scattering(plane, kind).look_up(state, ir.word(0), bits, kind)
        differences = [code.binary("xor", bits, ir.unsigned(kind, each)) for each in plane.sources]
        found = [
            masks.combine(state, "sub", *pair) for pair in zip(found, differences, strict=True)
        ]
    return TypedValue(type_, (code.resize(number, BIT), *found))


@functools.lru_cache(32)
def _gathering(plane: Plane, kind: MachineType) -> ByteTables:
    bits = {cell: 1 << place for place, cell in enumerate(plane.cells)}
    return ByteTables([[bits.get(cell, 0) for cell in range(max(bits) + 1)]], ir.bytes_of(kind))


@functools.lru_cache(32)
def _scattering(plane: Plane, kind: MachineType) -> ByteTables:
    return ByteTables([[1 << cell for cell in plane.cells]], ir.bytes_of(kind))
