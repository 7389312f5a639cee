"""Emit IR that packs positions into records and back, with the arithmetic of model/codecs.py."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from cgt.compiler import ir, packing_masks
from cgt.compiler.front import (
    TooNarrow,
    Unreachable,
    containers,
    masks,
    members,
    memory,
    numbers,
    set_loops,
)
from cgt.compiler.front.intrinsics import emits
from cgt.compiler.front.lattice import LONGEST_STRUCT, join_all, widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import CHAR, HELD_AS, INT, Scalar, Type, TypedValue, known, struct_of
from cgt.compiler.ir import MISFIT, WORD, MachineType, Operand, Region
from cgt.compiler.library import intrinsics, sequences
from cgt.model.codecs import (
    Choice,
    Codec,
    Either,
    Fields,
    Marks,
    Misfit,
    Number,
    Placement,
    Run,
    coercion_in,
    is_mild,
)
from cgt.model.keys import Packing

pack = intrinsics.declared("pack")  # (packing, position, tag, array, index)
unpack = intrinsics.declared("unpack")  # (packing, array, index)


@emits(pack)
def _pack(
    state: State,
    given: TypedValue,
    position: TypedValue,
    tag: TypedValue,
    array: TypedValue,
    at: TypedValue,
) -> None:
    packing: Packing = given.constant
    code, kind = state.code, f"i{64 * packing.words}"
    number = code.resize(encode(state, packing.codec, position), kind, signed=False)
    number = code.binary("shl", number, packing.tag_bits)
    number = code.binary("or", number, code.resize(numbers.as_integer(state, tag), kind))
    # Word by word, as the kernels read it.
    place = _place(state, array, at)
    for index in range(packing.words):
        word = code.resize(code.binary("lshr", number, 64 * index), WORD)
        code.store(word, place, 8 * index, Region.ARRAY)


@emits(unpack)
def _unpack(state: State, given: TypedValue, array: TypedValue, at: TypedValue) -> TypedValue:
    packing: Packing = given.constant
    code = state.code
    number = code.load(f"i{64 * packing.words}", _place(state, array, at), 0, Region.ARRAY)
    return decode(state, packing.codec, code.binary("lshr", number, packing.tag_bits))


def _place(state: State, array: TypedValue, at: TypedValue) -> Operand:
    return memory.place_in(state, array, state.code.resize(numbers.as_integer(state, at), WORD))


def _kind(codec: Codec) -> MachineType:
    """Return the narrowest int of whole words that holds a codec's codes."""
    words = max(1, ((codec.size - 1).bit_length() + 63) // 64)
    return f"i{64 * words}"


@functools.cache
def _raw(kind: MachineType) -> Type:
    """Return the type of a code, which is no value of Python's."""
    return Scalar(kind, Codec, kind)


def _from_the_end(state: State, length: Operand, index: Operand) -> Operand:
    return state.code.binary("sub", state.code.binary("sub", length, 1), index)


def _require_wide_enough(state: State, codec: Number) -> None:
    limit = 1 << (ir.bits_of(state.int_kind) - 1)
    if codec.least < -limit or codec.least + codec.size > limit:
        raise TooNarrow


# Encoding


def encode(state: State, codec: Codec, value: TypedValue) -> Operand:
    """Emit the computation of a value's code. It traps if the codec does not hold the value."""
    kind = _kind(codec)

    def of_one_class(each: TypedValue) -> TypedValue:
        if each.cls in HELD_AS and _may_coerce(state):  # NumPy's numbers are stored as Python's
            each = numbers.to_python(each)
        if each.is_known:
            return TypedValue(
                _raw(kind), (ir.constant(kind, _encode_constant(state, codec, each)),)
            )
        if not codec.takes(each.cls):
            state.trap(MISFIT)
        if isinstance(codec, Number | Fields):
            decoded = int if isinstance(codec, Number) else codec.cls
            if each.cls is not decoded and not (is_mild(each.cls, decoded) and _may_coerce(state)):
                state.trap(MISFIT)
        code = ENCODERS[type(codec)](state, codec, each)
        return TypedValue(_raw(kind), (state.code.resize(code, kind, signed=False),))

    return state.split(value, of_one_class).registers[0]


def _may_coerce(state: State) -> bool:
    """Note a type coercion, and say whether it is harmless. If not, Python will name it."""
    state.inference.has_coerced = True
    return not state.inference.asks_for_classes


def _encode_constant(state: State, codec: Codec, value: TypedValue) -> int:
    try:
        code = codec.encode(value.constant)
    except Misfit:
        state.trap(MISFIT)
    pair = value.constant, codec.decode(code)
    if coercion_in(*pair, allows_mild=False) and coercion_in(*pair, allows_mild=_may_coerce(state)):
        state.trap(MISFIT)
    return code


def _append(state: State, number: Operand, base: int, digit: Operand) -> Operand:
    """Emit `number * base + digit`."""
    code = state.code
    digit = code.resize(digit, number.kind, signed=False)
    if base.bit_length() > ir.bits_of(number.kind):  # then all the other digits have base 1
        return digit
    if base.bit_count() == 1:
        return code.binary("or", code.binary("shl", number, base.bit_length() - 1), digit)
    return code.binary("add", code.binary("mul", number, base), digit)


def _encode_number(state: State, codec: Number, value: TypedValue) -> Operand:
    _require_wide_enough(state, codec)
    number = state.code.binary("sub", numbers.as_integer(state, value), codec.least)
    state.guard(state.code.compare("ule", number, codec.size - 1), MISFIT)
    return number


def _encode_choice(state: State, codec: Choice, value: TypedValue) -> Operand:
    is_mixed = any(type(each) is not value.cls for each in codec.values)
    listed = codec.values
    if is_mixed:  # an equal value of another class will not do
        listed = tuple(each if type(each) is value.cls else None for each in listed)
    if value.cls is bool and {False, True} <= set(listed):
        codes = [ir.word(codec.encode(each)) for each in (True, False)]
        return state.code.select(value.registers[0], *codes)
    index = numbers.as_integer(state, state.call(intrinsics.index_of, known(listed), value))
    state.guard(state.code.compare("sge", index, 0), MISFIT)
    return index


def _encode_fields(state: State, codec: Fields, value: TypedValue) -> Operand:
    if issubclass(value.cls, tuple):
        length = memory.length_of(state, value)
        state.guard(state.code.compare("eq", length, len(codec.fields)), MISFIT)
        parts = [memory.item_at(state, value, ir.word(at)) for at in range(len(codec.fields))]
    else:
        parts = members.fields_of(state, value)
    number = ir.constant(_kind(codec), 0)
    for part, field, base in zip(parts, codec.fields, codec.bases, strict=True):
        number = _append(state, number, base, encode(state, field, part))
    return number


def _encode_run(state: State, codec: Run, value: TypedValue) -> Operand:
    code, (base, lengths) = state.code, codec.bases
    value = memory.in_any_order(state, value)
    length = memory.length_of(state, value)
    extra = code.binary("sub", length, codec.shortest)
    state.guard(code.compare("ule", extra, codec.longest - codec.shortest), MISFIT)
    if codec.shortest == codec.longest:
        length, extra = ir.word(codec.longest), ir.word(0)

    def as_held(index: Operand) -> Operand:
        return encode(state, codec.item, memory.item_at(state, value, index))

    is_set = codec.cls is frozenset
    digit_at = _in_order(state, codec.item, length, as_held) if is_set else as_held

    def step(index: Operand, number: Operand) -> list[Operand]:
        return [_append(state, number, base, digit_at(index))]

    (number,) = state.carry(length, [ir.constant(_kind(codec), 0)], step)
    return _append(state, number, lengths, extra)


def _in_order(
    state: State, item: Codec, length: Operand, digit_at: Callable[[Operand], Operand]
) -> Callable[[Operand], Operand]:
    """Sort a run of digits, and return a function that reads the sorted run by index."""
    _require_wide_enough(state, Number(0, item.size))
    digits = containers.empty(state, list)

    def collect(index: Operand) -> None:
        digit = state.code.resize(digit_at(index), state.int_kind, signed=False)
        containers.push(state, digits, TypedValue(INT, (digit,)))

    state.count(length, collect)
    state.call(sequences.List.sort, digits)
    return lambda index: memory.item_at(state, digits, index).registers[0]


def _encode_marks(state: State, codec: Marks, value: TypedValue) -> Operand:
    code, kind = state.code, _kind(codec)
    item = packing_masks.item_type(codec.item)
    if packing_masks.has_mask(codec) and masks.item_type(value) == item:
        return packing_masks.encode_set(state, codec, masks.bits_of(state, value), kind)
    value = memory.in_any_order(state, value)
    length = memory.length_of(state, value)

    def step(index: Operand, mask: Operand, before: Operand) -> list[Operand]:
        at = _from_the_end(state, length, index) if codec.descends else index
        digit = place = encode(state, codec.item, memory.item_at(state, value, at))
        if codec.gap:
            place = code.binary("add", digit, index)
            state.guard(code.compare("ule", before, digit), MISFIT)
            state.guard(code.compare("ult", place, codec.bits), MISFIT)
        bit = code.binary("shl", ir.constant(kind, 1), code.resize(place, kind, signed=False))
        return [code.binary("or", mask, bit), digit]

    return state.carry(length, [ir.constant(kind, 0), ir.word(0)], step)[0]


def _encode_placement(state: State, codec: Placement, value: TypedValue) -> Operand:
    return packing_masks.encode_pieces(state, codec, value, _kind(codec))


def _encode_either(state: State, codec: Either, value: TypedValue) -> Operand:
    at = next(index for index, choice in enumerate(codec.choices) if choice.takes(value.cls))
    number = state.code.resize(encode(state, codec.choices[at], value), _kind(codec), signed=False)
    return state.code.binary("add", number, sum(choice.size for choice in codec.choices[:at]))


# Decoding


def decode(state: State, codec: Codec, number: Operand) -> TypedValue:
    """Emit the construction of the value that has a code."""
    number = state.code.resize(number, _kind(codec), signed=False)
    return DECODERS[type(codec)](state, codec, number)


def _last_digit(state: State, number: Operand, base: int) -> tuple[Operand, Operand]:
    """Divide a number by a base. Return the other digits, and the last."""
    code = state.code
    if base.bit_length() > ir.bits_of(number.kind):
        return ir.constant(number.kind, 0), number
    if base.bit_count() == 1:
        others = code.binary("lshr", number, base.bit_length() - 1)
        return others, code.binary("and", number, base - 1)
    return code.binary("udiv", number, base), code.binary("urem", number, base)


def _decode_number(state: State, codec: Number, number: Operand) -> TypedValue:
    _require_wide_enough(state, codec)
    number = state.code.resize(number, state.int_kind, signed=False)
    return TypedValue(INT, (state.code.binary("add", number, codec.least),))


def _decode_choice(state: State, codec: Choice, number: Operand) -> TypedValue:
    return memory.item_at(state, known(codec.values), number)


def _decode_fields(state: State, codec: Fields, number: Operand) -> TypedValue:
    parts: list[TypedValue] = []
    for field, base in zip(codec.fields[::-1], codec.bases[::-1], strict=True):
        number, digit = _last_digit(state, number, base)
        parts.insert(0, decode(state, field, digit))
    types = [widen(part.type) for part in parts]
    if codec.cls is tuple and len(parts) > LONGEST_STRUCT and len(set(types)) == 1:
        return memory.vector(tuple, memory.written(state, parts, join_all(types)))
    return struct_of(codec.cls, parts)


def _room_for(state: State, item: Codec, length: Operand) -> memory.Items:
    """Allocate room for decoded items, whose type is found by decoding one in dead code."""
    block, variables = state.code.block, state.variables.copy()
    state.code.block, type_ = state.code.new_block(), join_all([])
    with suppress(Unreachable):
        unknown = state.code.compute("add", WORD, ir.word(0), ir.word(0))
        type_ = widen(decode(state, item, unknown).type)
        state.trap(MISFIT)
    state.code.block, state.variables = block, variables
    return memory.allocated(state, type_, length)


def _put(state: State, items: memory.Items, index: Operand, item: Codec, digit: Operand) -> None:
    value = state.convert(decode(state, item, digit), items.type)
    memory.store(state, value, memory.address(state, items, index))


def _finished(state: State, codec: Run | Marks, items: memory.Items) -> TypedValue:
    if codec.cls is frozenset:
        return set_loops.unpacked_set(state, items)
    return memory.vector(codec.cls, items._replace(type=CHAR) if codec.cls is str else items)


def _decode_run(state: State, codec: Run, number: Operand) -> TypedValue:
    code, (base, lengths) = state.code, codec.bases
    number, extra = _last_digit(state, number, lengths)
    length = code.binary("add", code.resize(extra, WORD), codec.shortest)
    if codec.shortest == codec.longest:
        length = ir.word(codec.longest)
    if codec.cls is frozenset and state.assumes_small_items and packing_masks.item_type(codec.item):
        return _decode_run_as_mask(state, codec, number, length)
    items = _room_for(state, codec.item, length)

    def step(index: Operand, rest: Operand) -> list[Operand]:
        rest, digit = _last_digit(state, rest, base)
        _put(state, items, _from_the_end(state, length, index), codec.item, digit)
        return [rest]

    state.carry(length, [number], step)
    return _finished(state, codec, items)


def _decode_run_as_mask(state: State, codec: Run, digits: Operand, length: Operand) -> TypedValue:
    def step(_: Operand, rest: Operand, mask: Operand) -> list[Operand]:
        rest, digit = _last_digit(state, rest, codec.bases[0])
        bit = masks.bit_of_item(state, decode(state, codec.item, digit))
        return [rest, state.code.binary("or", mask, bit)]

    _, mask = state.carry(length, [digits, ir.constant(state.mask_kind, 0)], step)
    item = packing_masks.item_type(codec.item)
    assert item
    return set_loops.rising_set(state, item, mask)


def _decode_marks(state: State, codec: Marks, mask: Operand) -> TypedValue:
    if packing_masks.has_mask(codec):
        return packing_masks.decode_set(state, codec, mask)
    code = state.code
    length = masks.count(state, mask)
    items = _room_for(state, codec.item, length)

    def step(index: Operand, rest: Operand) -> list[Operand]:
        digit = code.resize(code.compute("math", rest.kind, rest, ir.TRUE, detail="cttz"), WORD)
        if codec.gap:
            digit = code.binary("sub", digit, index)
        at = _from_the_end(state, length, index) if codec.descends else index
        _put(state, items, at, codec.item, digit)
        return [code.binary("and", rest, code.binary("sub", rest, 1))]

    state.carry(length, [mask], step)
    return _finished(state, codec, items)


def _decode_either(state: State, codec: Either, number: Operand) -> TypedValue:
    first, *others = codec.choices
    if not others:
        return decode(state, first, number)
    return state.either(
        state.code.compare("ult", number, first.size),
        lambda: decode(state, first, number),
        lambda: decode(state, Either(tuple(others)), state.code.binary("sub", number, first.size)),
    )


ENCODERS: dict[type, Callable[[State, Any, TypedValue], Operand]] = {
    Number: _encode_number,
    Choice: _encode_choice,
    Fields: _encode_fields,
    Run: _encode_run,
    Marks: _encode_marks,
    Placement: _encode_placement,
    Either: _encode_either,
}
DECODERS: dict[type, Callable[[State, Any, Operand], TypedValue]] = {
    Number: _decode_number,
    Choice: _decode_choice,
    Fields: _decode_fields,
    Run: _decode_run,
    Marks: _decode_marks,
    Placement: packing_masks.decode_pieces,
    Either: _decode_either,
}
