"""Compile a function, and read what it returns back out of the arena."""

import ctypes
import functools
import linecache
import math
import textwrap
import time
from collections import Counter, defaultdict, deque
from contextlib import nullcontext
from itertools import count
from unittest import mock

import llvmlite.binding as llvm

from cgt.compiler import ir
from cgt.compiler.back import machine
from cgt.compiler.back.machine import Context, MachineCode
from cgt.compiler.front import classes, masks, memory
from cgt.compiler.front.constants import StaticData
from cgt.compiler.front.inference import Need
from cgt.compiler.front.intrinsics import emits
from cgt.compiler.front.lattice import family
from cgt.compiler.front.state import Widths
from cgt.compiler.front.translate import Entry, translate
from cgt.compiler.front.types import (
    BOOL,
    CHAR,
    FLOAT,
    HELD_AS,
    INT,
    Known,
    Mask,
    PiecesType,
    Reference,
    Struct,
    TypedValue,
    Union,
    Vector,
)
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.cells import cells_in

PRELUDE = """
import bisect, copy, dataclasses, enum, functools, heapq, itertools, math, operator
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple
import cgt
"""
CONTEXT = Context()
NUMBERS = count()


class Trapped(Exception):
    """Compiled code has left this call to Python."""


def load(source):
    """The names that some source defines, as if it were in a file."""
    text, name = PRELUDE + textwrap.dedent(source), f"<program {next(NUMBERS)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    names = {"__name__": __name__}
    exec(compile(text, name, "exec"), names)
    return names


def export(compiled, value):
    raise NotImplementedError


@emits(export)
def _export(state, compiled, value):
    type_ = state.stored_type(value.type)
    compiled.constant.state, compiled.constant.type = state, type_
    within = [type_]
    for each in within:  # the reader sees the order of every list
        if isinstance(each, Reference) and each.cls is list:
            each.cell.require(Need.ORDER)
        parts = [each.cell.read()] if hasattr(each, "cell") else each.parts
        within += [part for part in parts if part not in within]
    pointer = memory.written(state, [value], type_).pointer
    if pointer.value is not None:
        return state.integer(ir.word(pointer.value))
    return state.integer(state.code.compute("cast", ir.WORD, pointer, detail="ptrtoint"))


def entry(compiled, function, a, b):
    # In a tuple, or else a union would be exported member by member, and only one type be kept.
    return export(compiled, (function(a, b),))


def _target_with_fast_codegen():
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(*processor, opt=0, jit=True)


class Compiled:
    """A function of two ints. Raises NotCompiled if it meets an obstacle.

    With `fast_codegen`, LLVM optimises the IR as usual but selects instructions naively, which is
    several times quicker. That suits tests of the library, whose subject is the IR. With
    `mask_bits`, any set of ints is a mask of that width, and traps at an int that has no place.
    """

    entry = staticmethod(entry)

    def __init__(self, function, bits=64, is_thorough=False, fast_codegen=False, mask_bits=None):
        start = time.process_time()
        widths = Widths(bits, mask_bits or 64, assumes_small_items=bool(mask_bits))
        self.module = translate([Entry(self.entry, [self, function], "ii")], widths)
        self.seconds_translating = time.process_time() - start
        naive = mock.patch.object(machine, "_target_machine", _target_with_fast_codegen)
        with naive if fast_codegen else nullcontext():
            self._machine = MachineCode(self.module, is_thorough)
        self._call = self._machine.function(self.entry.__name__)

    @functools.cached_property
    def _reader(self):
        return Reader(self.state)

    def __call__(self, a, b):
        status = self._call(CONTEXT.address, a, b)
        if status < 0:
            raise Trapped(self.module.reasons[~status])
        return self._reader.read(self.type, status)[0]


def _word(address):
    return ctypes.c_int64.from_address(address).value


def _bits(address, size):
    return int.from_bytes(ctypes.string_at(address, size), "little")


class Reader:
    """Reads Python's values back from the memory of compiled code."""

    def __init__(self, state):
        self.state, self.int_bytes = state, ir.bytes_of(state.int_kind)
        self._sizes, self._members = {}, {}  # by a type's id, as hashing one is slow

    def size(self, type_):
        if id(type_) not in self._sizes:
            self._sizes[id(type_)] = memory.size_of(self.state, type_)
        return self._sizes[id(type_)]

    def read(self, type_, at):
        if type_ is INT:
            return int.from_bytes(ctypes.string_at(at, self.int_bytes), "little", signed=True)
        if type_ is BOOL:
            return bool(ctypes.c_int8.from_address(at).value)
        if type_ is CHAR:
            return chr(ctypes.c_int32.from_address(at).value)
        if type_ is FLOAT:
            return ctypes.c_double.from_address(at).value
        if isinstance(type_, Known):
            return type_.value
        if type_.cls in HELD_AS:
            return type_.cls(self.read(HELD_AS[type_.cls], at))
        if isinstance(type_, Union):
            member, offset = self._members_by_tag(type_)[ctypes.c_int32.from_address(at).value]
            return self.read(member, at + offset)
        if isinstance(type_, Struct):
            return self._struct(type_, at)
        if isinstance(type_, Vector):
            return self._container(type_.cls, type_.item, at)
        if isinstance(type_, Mask):
            return self._mask(type_.cls, type_.item, at + 8)
        if isinstance(type_, PiecesType):
            size = ir.bytes_of(type_.mask_kind)
            found = [_bits(at + 1 + size * index, size) for index in range(len(type_.layout) - 1)]
            return Pieces(type_.equipment, tuple(found), _bits(at, 1))
        if masks.is_masked(TypedValue(type_)):
            return self._mask(set, type_.cell.read(), _word(at) + masks.HEADER_OFFSET)
        return self._container(type_.cls, type_.cell.read(), _word(at))

    def _mask(self, cls, item, at):
        places = cells_in(_bits(at, self.state.mask_bits // 8))
        side = math.isqrt(self.state.mask_bits)
        return cls(places if item is INT else (divmod(place, side) for place in places))

    def _members_by_tag(self, union):
        if id(union) not in self._members:
            members = self._members[id(union)] = {}
            offset = ir.bytes_of(ir.SHORT)
            for member in union.members:
                members[self.state.inference.tag(family(member))] = member, offset
                offset += self.size(member)
        return self._members[id(union)]

    def _struct(self, type_, at):
        fields = []
        for field in type_.fields:
            fields.append(self.read(field, at))
            at += self.size(field)
        return tuple(fields) if type_.cls is tuple else type_.cls(*fields)

    def _container(self, cls, item, header):
        first, length, size = _word(header), _word(header + 8), self.size(item)
        items = [self.read(item, first + index * size) for index in range(length)]
        if cls is str:
            return "".join(items)
        if cls is defaultdict:
            return defaultdict(None, items)
        return cls(dict(items) if cls in classes.DICTS else items)


def arguments_at(compiled, address):
    raise NotImplementedError


@emits(arguments_at)
def _arguments_at(state, compiled, address):
    word = state.word(address.registers[0])
    pointer = state.code.compute("cast", ir.POINTER, word, detail="inttoptr")
    return memory.load(state, compiled.constant.parameters, pointer)


def typed_entry(compiled, function, address, _):
    return export(compiled, (function(*arguments_at(compiled, address)),))


class TypedCompiled(Compiled):
    """A function whose parameters have any of the compiler's types that do not change."""

    entry = staticmethod(typed_entry)

    def __init__(self, function, types, bits=64):
        self.parameters = Struct(tuple, tuple(types))
        super().__init__(function, bits, fast_codegen=True)

    def __call__(self, *arguments):
        table = StaticData(self.state, [arguments], self.parameters)
        return super().__call__(ctypes.addressof(table.buffer), 0)


def exactly(value):
    """Equal for two values only if they are equal, and of the same classes all through."""
    cls = type(value)
    if cls is Counter:  # whose order its repr does not keep
        return cls, exactly(set(value.items()))
    if isinstance(value, dict):
        return cls, [(exactly(key), exactly(item)) for key, item in value.items()]
    if isinstance(value, tuple | list | deque):
        return cls, [exactly(item) for item in value]
    if isinstance(value, set | frozenset):
        return cls, sorted(repr(exactly(item)) for item in value)
    return cls, repr(value)
