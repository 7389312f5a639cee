"""Compile a function, and read what it returns back out of the arena."""

import ctypes
import linecache
import struct
import textwrap
import time
from collections import Counter, defaultdict, deque
from itertools import count

from cgt.compiler import ir
from cgt.compiler.back.machine import Context, MachineCode
from cgt.compiler.front import classes, memory
from cgt.compiler.front.constants import StaticData
from cgt.compiler.front.lattice import family
from cgt.compiler.front.primitives import writes
from cgt.compiler.front.translate import Entry, translate
from cgt.compiler.front.types import BOOL, CHAR, FLOAT, HELD_AS, INT, Known, Record, Union, Vector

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


@writes(export)
def _export(state, compiled, value):
    type_ = state.stored_type(value.type)
    compiled.constant.state, compiled.constant.type = state, type_
    pointer = memory.written(state, [value], type_).pointer
    if pointer.value is not None:
        return state.integer(ir.word(pointer.value))
    return state.integer(state.code.compute("cast", ir.WORD, pointer, detail="ptrtoint"))


def entry(compiled, function, a, b):
    # In a tuple, or else a union would be exported member by member, and only one type be kept.
    return export(compiled, (function(a, b),))


class Compiled:
    """A function of two ints. Raises NotCompiled if it meets an obstacle."""

    entry = staticmethod(entry)

    def __init__(self, function, bits=64, is_thorough=False):
        start = time.process_time()
        self.module = translate([Entry(self.entry, [self, function], "ii")], bits)
        self.seconds_translating = time.process_time() - start
        self._machine = MachineCode(self.module, is_thorough)
        self._call = self._machine.function(self.entry.__name__)

    def __call__(self, a, b):
        status = self._call(CONTEXT.address, a, b)
        if status < 0:
            raise Trapped(self.module.reasons[~status])
        return self._read(self.type, status)[0]

    def _number(self, kind, at):
        raw = ctypes.string_at(at, ir.bytes_of(kind))
        return int.from_bytes(raw, "little", signed=True)

    def _read(self, type_, at):
        if isinstance(type_, Known):
            return type_.value
        if type_.cls in HELD_AS:
            return type_.cls(self._read(HELD_AS[type_.cls], at))
        if type_ is FLOAT:
            return struct.unpack("<d", ctypes.string_at(at, 8))[0]
        if type_ in (INT, BOOL, CHAR):
            number = self._number(self.state.kinds(type_)[0], at)
            return {INT: int, BOOL: bool, CHAR: chr}[type_](number)
        if isinstance(type_, Union):
            tag, at = self._number(ir.SHORT, at), at + 4
            for member in type_.members:
                if self.state.facts.tag(family(member)) == tag:
                    return self._read(member, at)
                at += memory.size_of(self.state, member)
            raise AssertionError(f"{type_} has no tag {tag}")
        if isinstance(type_, Record):
            return self._record(type_, at)
        if not isinstance(type_, Vector):
            at = self._number(ir.WORD, at)
        item = type_.item if isinstance(type_, Vector) else type_.cell.read()
        first, length = self._number(ir.WORD, at), self._number(ir.WORD, at + 8)
        size = memory.size_of(self.state, item)
        items = [self._read(item, first + index * size) for index in range(length)]
        if type_.cls in classes.DICTS:
            items = dict(items)
        builders = {str: "".join, defaultdict: lambda items: defaultdict(None, items)}
        return builders.get(type_.cls, type_.cls)(items)

    def _record(self, type_, at):
        fields = []
        for field in type_.fields:
            fields.append(self._read(field, at))
            at += memory.size_of(self.state, field)
        if type_.cls is tuple:
            return tuple(fields)
        return type_.cls(*fields)


def arguments_at(compiled, address):
    raise NotImplementedError


@writes(arguments_at)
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
        self.parameters = Record(tuple, tuple(types))
        super().__init__(function, bits)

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
