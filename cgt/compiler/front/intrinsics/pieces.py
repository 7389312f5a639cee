"""The methods of `Pieces`, on its registers: a bit for the turn, and a mask for each symbol.

Each raises what its namesake in `protocol/boards/pieces.py` does, and in the same order. The
methods that are not here compile from their own source.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, masks, memory, numbers, set_loops
from cgt.compiler.front.intrinsics.registry import emits
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    CHAR,
    INT,
    STR,
    PiecesType,
    TypedValue,
    boolean,
    known,
    struct_of,
)
from cgt.compiler.ir import SHORT, WORD, Operand
from cgt.compiler.library import boards
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.cells import OffBoard, checked_cell
from cgt.protocol.boards.equipment import EMPTY
from cgt.protocol.boards.pieces import read_pieces


class Registers:
    """A `Pieces` at run time."""

    def __init__(self, state: State, pieces: TypedValue) -> None:
        if pieces.cls is not Pieces:
            state.trap_on_error(f"a {pieces.cls.__name__} is taken for a Pieces")
        type_ = widen(pieces.type)
        assert isinstance(type_, PiecesType)
        self.state, self.type, self.equipment = state, type_, type_.equipment
        self.turn, *self.masks = state.convert(pieces, type_).registers
        self.kind = type_.mask_kind

    def changed(self, masks: Iterable[Operand], turn: Operand | None = None) -> TypedValue:
        return TypedValue(self.type, (turn or self.turn, *masks))

    def constant(self, mask: int) -> Operand:
        return ir.unsigned(self.kind, mask)

    def bit(self, cell: TypedValue) -> Operand:
        """Check a cell, and return its bit."""
        number = _checked_cell(self.state, cell, known(self.equipment.size))
        return masks.bit_at(self.state, numbers.as_integer(self.state, number), self.kind)

    def holds(self, bit: Operand) -> list[Operand]:
        """Return, for each symbol, whether it stands on a cell."""
        code = self.state.code
        return [code.compare("ne", code.binary("and", mask, bit), 0) for mask in self.masks]

    def which(self, symbol: TypedValue) -> list[Operand]:
        """Check a symbol. Return, for each of the equipment's and last for ".", if it is that."""
        state = self.state
        char = state.split(symbol, lambda each: _as_char(state, each))
        (number,) = state.convert(char, CHAR).registers
        found = [state.code.compare("eq", number, ord(each)) for each in self.choices]
        state.require(_any(state, found), ValueError)
        return found

    @property
    def choices(self) -> str:
        return self.equipment.symbols + EMPTY

    def placed(self, cleared: Operand, bit: Operand, which: list[Operand]) -> TypedValue:
        """Empty some cells, and then put on one of them the symbol that `which` selects."""
        state, code, changed = self.state, self.state.code, []
        everywhere = (1 << self.equipment.size) - 1
        for mask, allowed, is_it in zip(self.masks, self.equipment.allowed, which, strict=False):
            added = code.select(is_it, bit, self.constant(0))
            if allowed != everywhere:
                denied = masks.combine(state, "sub", added, self.constant(allowed))
                state.require(code.compare("eq", denied, 0), ValueError)
            changed.append(code.binary("or", masks.combine(state, "sub", mask, cleared), added))
        return self.changed(changed)


def _any(state: State, operands: Iterable[Operand]) -> Operand:
    return reduce(lambda left, right: state.code.binary("or", left, right), operands)


def _as_char(state: State, symbol: TypedValue) -> TypedValue:
    if symbol.is_known and issubclass(symbol.cls, str):
        symbol = known(str.__str__(symbol.constant))
    if symbol.cls is not str:
        state.trap(ir.INEXACT)
    state.require(state.code.compare("eq", memory.length_of(state, symbol), 1), ValueError)
    return symbol if symbol.is_known else memory.item_at(state, symbol, ir.word(0))


def _getter(name: str) -> Any:
    return vars(Pieces)[name].fget


@emits(checked_cell)
def _checked_cell(state: State, cell: TypedValue, count: TypedValue) -> TypedValue:
    def checked(value: TypedValue) -> TypedValue:
        if value.cls is type(None):
            state.fail(OffBoard)
        if not numbers.is_integer(value):
            state.trap(ir.INEXACT)
        number = numbers.as_integer(state, value)
        state.require(state.code.compare("ult", number, numbers.as_integer(state, count)), OffBoard)
        return TypedValue(INT, (number,))

    return state.split(cell, checked)


@emits(Pieces)
def _construct(*_: object) -> None:
    raise Obstacle("a Pieces is made by `layout.pieces`, or from another")


@emits(read_pieces, splits=2)
def _read(state: State, equipment: TypedValue, text: TypedValue) -> TypedValue:
    return state.call(boards.read_pieces, equipment, text)


@emits(_getter("equipment"), splits=1)
def _equipment(state: State, pieces: TypedValue) -> TypedValue:
    return known(Registers(state, pieces).equipment)


@emits(_getter("turn"), splits=1)
def _turn(state: State, pieces: TypedValue) -> TypedValue:
    return state.integer(Registers(state, pieces).turn)


@emits(_getter("masks"), splits=1)
def _masks(state: State, pieces: TypedValue) -> TypedValue:
    own = Registers(state, pieces)
    if own.equipment.size >= ir.bits_of(state.int_kind):
        state.trap(ir.INEXACT)
    ints = [state.code.resize(mask, state.int_kind, signed=False) for mask in own.masks]
    return struct_of(tuple, [TypedValue(INT, (number,)) for number in ints])


@emits(Pieces.next, splits=1)
def _next(state: State, pieces: TypedValue) -> TypedValue:
    own = Registers(state, pieces)
    return own.changed(own.masks, state.code.negate(own.turn))


@emits(Pieces.__getitem__, splits=1)
def _symbol_on(state: State, pieces: TypedValue, cell: TypedValue) -> TypedValue:
    own, char = Registers(state, pieces), ir.constant(SHORT, ord(EMPTY))
    for symbol, is_there in zip(own.equipment.symbols, own.holds(own.bit(cell)), strict=True):
        char = state.code.select(is_there, ir.constant(SHORT, ord(symbol)), char)
    return TypedValue(CHAR, (char,))


@emits(Pieces.cells, splits=2)
def _cells(state: State, pieces: TypedValue, symbols: TypedValue) -> TypedValue:
    own, code = Registers(state, pieces), state.code
    if widen(symbols.type) is CHAR:
        wanted = own.which(symbols)
    else:
        number = numbers.as_integer(state, _chosen_symbols(own, symbols))
        places = range(len(own.choices))
        wanted = [code.compare("ne", code.binary("and", number, 1 << at), 0) for at in places]
    everywhere = own.constant((1 << own.equipment.size) - 1)
    free = code.binary("xor", _any(state, own.masks), everywhere)
    pairs = zip(wanted, [*own.masks, free], strict=True)
    mask = _any(state, [code.select(is_wanted, mask, own.constant(0)) for is_wanted, mask in pairs])
    masks.require_bits(state, own.equipment.size)
    return set_loops.rising_set(state, INT, code.resize(mask, state.mask_kind, signed=False))


def _chosen_symbols(own: Registers, symbols: TypedValue) -> TypedValue:
    """Return a bit for each symbol that is listed. A side's own string is known by its address."""
    state, code = own.state, own.state.code
    choices = known(own.choices)
    if symbols.type != STR:
        return state.call(boards.chosen_symbols, choices, symbols)
    is_a_side, chosen = ir.FALSE, ir.constant(state.int_kind, 0)
    for side in map(known, own.equipment.sides):
        pairs = zip(symbols.registers, state.convert(side, STR).registers, strict=True)
        is_this = reduce(code.both, [code.compare("eq", *pair) for pair in pairs])
        of_side = numbers.as_integer(state, state.call(boards.chosen_symbols, choices, side))
        is_a_side, chosen = _any(state, [is_a_side, is_this]), code.select(is_this, of_side, chosen)
    return state.either(
        is_a_side,
        lambda: TypedValue(INT, (chosen,)),
        lambda: state.call(boards.chosen_symbols, choices, symbols),
    )


@emits(Pieces.put, splits=1)
def _put(state: State, pieces: TypedValue, cell: TypedValue, symbol: TypedValue) -> TypedValue:
    own = Registers(state, pieces)
    bit = own.bit(cell)
    return own.placed(bit, bit, own.which(symbol))


@emits(Pieces.move, splits=1)
def _move(state: State, pieces: TypedValue, origin: TypedValue, target: TypedValue) -> TypedValue:
    own = Registers(state, pieces)
    source = own.bit(origin)
    which = own.holds(source)
    state.require(_any(state, which), ValueError)
    bit = own.bit(target)
    return own.placed(state.code.binary("or", source, bit), bit, which)


@emits(Pieces.__eq__, splits=2)
def _equal(state: State, pieces: TypedValue, other: TypedValue) -> TypedValue:
    if other.cls is not Pieces:
        return known(NotImplemented)
    one, another = Registers(state, pieces), Registers(state, other)
    if one.equipment is not another.equipment:
        return known(False)
    pairs = zip([one.turn, *one.masks], [another.turn, *another.masks], strict=True)
    return boolean(reduce(state.code.both, [state.code.compare("eq", *pair) for pair in pairs]))


@emits(Pieces.__lt__, splits=2)
def _less(state: State, pieces: TypedValue, other: TypedValue) -> TypedValue:
    if widen(other.type) != widen(pieces.type):
        return known(NotImplemented)
    one, another = Registers(state, pieces), Registers(state, other)
    ones, others = ([state.code.resize(each.turn, WORD), *each.masks] for each in (one, another))
    return boolean(is_less(state, ones, others))


def is_less(state: State, ones: list[Operand], others: list[Operand]) -> Operand:
    """Compare two lists of unsigned ints, as Python would two tuples."""
    code, less = state.code, ir.FALSE
    for pair in reversed(list(zip(ones, others, strict=True))):
        less = code.select(code.compare("eq", *pair), less, code.compare("ult", *pair))
    return less
