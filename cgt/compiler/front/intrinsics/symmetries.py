"""The images of a `Pieces`: under one symmetry, and the least under a whole group."""

import functools

from cgt.compiler import ir
from cgt.compiler.front.byte_tables import ByteTables
from cgt.compiler.front.intrinsics.pieces import Registers, is_less
from cgt.compiler.front.intrinsics.registry import emits
from cgt.compiler.front.state import State
from cgt.compiler.front.types import TypedValue
from cgt.compiler.ir import BIT, WORD, Operand
from cgt.protocol.boards import Symmetry
from cgt.protocol.boards.symmetries import Group, lanes_by_cell, symbol_order

MOST_LANES = 16  # symmetries that are tried at once, in a vector


@emits(Symmetry.image_of_pieces, splits=2)
def _image(state: State, given: TypedValue, pieces: TypedValue) -> TypedValue:
    symmetry: Symmetry = given.constant
    own = Registers(state, pieces)
    try:
        symmetry.require_fit(own.equipment)
    except ValueError:
        state.fail(ValueError)
    masks = [own.masks[number] for number in symbol_order(own.equipment, symmetry.swaps)]
    if symmetry.images:
        tables = _tables_of(symmetry.images, ir.bits_of(own.kind))
        masks = [tables.look_up(state, ir.word(0), mask, own.kind) for mask in masks]
    return own.changed(masks, state.code.negate(own.turn) if symmetry.swaps else own.turn)


@functools.lru_cache(64)
def _tables_of(images: tuple[int, ...], bits: int) -> ByteTables:
    return ByteTables([[1 << image for image in images]], bits // 8)


class Batches:
    """A group's tables, in batches of as many symmetries as one vector has lanes."""

    def __init__(self, group: Group) -> None:
        order, bits = len(group.coset(swaps=False)), group.lane_bits
        self.lanes = min(MOST_LANES, 1 << (order - 1).bit_length()) if bits <= 64 else 1
        self.count = -(-order // self.lanes)  # of each coset
        self.lane_kind = f"i{bits}"
        maps = []
        for coset in filter(None, map(group.coset, (False, True))):
            padded = coset + coset[:1] * self.lanes
            for first in range(0, order, self.lanes):
                maps.append(lanes_by_cell(padded[first : first + self.lanes], bits))
        self.tables = ByteTables(maps, self.lanes * bits // 8)

    def least(self, state: State, batch: Operand, masks: list[Operand]) -> list[Operand]:
        """Emit the least image of some masks within one batch."""
        code = state.code
        if self.lanes == 1:
            return [self.tables.look_up(state, batch, mask, self.lane_kind) for mask in masks]
        vector, tests = (f"<{self.lanes} x {kind}>" for kind in (self.lane_kind, BIT))
        least, beaten = [], None  # a lane of `beaten` is all ones once its image cannot be least
        for mask in masks:
            images = self.tables.look_up(state, batch, mask, vector)
            if beaten:
                images = code.binary("or", images, beaten)
            least.append(code.compute("least", self.lane_kind, images))
            everywhere = code.compute("spread", vector, least[-1])
            is_greater = code.compute("compare", tests, images, everywhere, detail="ne")
            greater = code.compute("cast", vector, is_greater, detail="sext")
            beaten = code.binary("or", beaten, greater) if beaten else greater
        return least


_batches_of = functools.lru_cache(16)(Batches)


@emits(Group.least, splits=2)
def _least(state: State, given: TypedValue, pieces: TypedValue) -> TypedValue:
    group: Group = given.constant
    own = Registers(state, pieces)
    code = state.code
    batches = _batches_of(group)
    assert own.equipment is group.equipment
    swaps = own.turn if group.swaps else ir.FALSE
    swapped = [own.masks[number] for number in symbol_order(own.equipment, group.swaps)]
    masks = [code.select(swaps, *pair) for pair in zip(swapped, own.masks, strict=True)]
    first = code.select(swaps, ir.word(batches.count), ir.word(0))

    def step(index: Operand, *best: Operand) -> list[Operand]:
        found = batches.least(state, code.binary("add", first, index), masks)
        is_better = is_less(state, found, list(best))
        return [code.select(is_better, *pair) for pair in zip(found, best, strict=True)]

    if batches.count == 1:
        least = batches.least(state, first, masks)
    else:
        greatest = [ir.constant(batches.lane_kind, -1)] * len(masks)
        least = state.carry(ir.constant(WORD, batches.count), greatest, step)
    turn = ir.FALSE if group.swaps else own.turn
    return own.changed([code.resize(mask, own.kind, signed=False) for mask in least], turn)
