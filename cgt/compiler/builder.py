"""The IR builder: it appends instructions to a function, and folds those on constants."""

import operator
from collections.abc import Callable, Sequence

from cgt.compiler import ir
from cgt.compiler.ir import BIT, POINTER, WORD, Block, Instruction, MachineType, Operand, Region

FOLDED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "ult": lambda a, b: (a < 0, a) < (b < 0, b),
    "ule": lambda a, b: (a < 0, a) <= (b < 0, b),
}
NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "ashr": 0, "mul": 1}
SMALL = 1 << 30  # a result below this cannot have wrapped, in any kind but a bit


class Builder:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.registers = 0
        self.block = self.new_block()

    def register(self, kind: MachineType) -> Operand:
        self.registers += 1
        return Operand(kind, f"%r{self.registers}")

    def new_block(self) -> Block:
        block = Block(f"b{len(self.function.blocks)}")
        self.function.blocks.append(block)
        return block

    def do(self, operation: str, *operands: Operand, detail: object = None) -> None:
        """Append an instruction that has no result."""
        self.block.instructions.append(Instruction(operation, (), operands, detail))

    def compute(
        self, operation: str, kind: MachineType, *operands: Operand, detail: object = None
    ) -> Operand:
        """Append an instruction that has one result, and return its register."""
        result = self.register(kind)
        self.block.instructions.append(Instruction(operation, (result,), operands, detail))
        return result

    def compute_all(
        self,
        operation: str,
        kinds: Sequence[MachineType],
        *operands: Operand,
        detail: object = None,
    ) -> tuple[Operand, ...]:
        """Append an instruction that has any number of results."""
        results = tuple(map(self.register, kinds))
        self.block.instructions.append(Instruction(operation, results, operands, detail))
        return results

    # Arithmetic, which wraps

    def binary(self, operation: str, left: Operand, right: Operand | int) -> Operand:
        if isinstance(right, int):
            right = ir.constant(left.kind, right)
        if right.value is not None and operation in NEUTRAL and right.value == NEUTRAL[operation]:
            return left
        if left.value == 0 and operation in ("add", "or", "xor"):
            return right
        if left.value is not None and right.value is not None and operation in FOLDED:
            result = FOLDED[operation](left.value, right.value)
            if abs(result) < SMALL:
                return ir.constant(left.kind, result)
        return self.compute(operation, left.kind, left, right)

    def compare(self, relation: str, left: Operand, right: Operand | int) -> Operand:
        if isinstance(right, int):
            right = ir.constant(left.kind, right)
        if left.value is not None and right.value is not None and relation in RELATIONS:
            return ir.TRUE if RELATIONS[relation](left.value, right.value) else ir.FALSE
        return self.compute("compare", BIT, left, right, detail=relation)

    def both(self, left: Operand, right: Operand) -> Operand:
        """Return the logical `and` of two bits."""
        if left.value is not None:
            return right if left.value else left
        if right.value is not None:
            return left if right.value else right
        return self.compute("and", BIT, left, right)

    def negate(self, bit: Operand) -> Operand:
        return self.binary("xor", bit, 1)

    def select(self, condition: Operand, yes: Operand, no: Operand) -> Operand:
        if condition.value is not None:
            return yes if condition.value else no
        if yes.text == no.text:
            return yes
        return self.compute("select", yes.kind, condition, yes, no)

    def resize(self, number: Operand, kind: MachineType, signed: bool = True) -> Operand:
        """Extend an int to more bits, or truncate it to fewer."""
        if number.kind == kind:
            return number
        if number.value is not None and 0 <= number.value < SMALL and kind != BIT:
            return ir.constant(kind, number.value)
        if ir.bits_of(kind) < ir.bits_of(number.kind):
            return self.compute("cast", kind, number, detail="trunc")
        keeps_sign = signed and number.kind != BIT
        return self.compute("cast", kind, number, detail="sext" if keeps_sign else "zext")

    # Memory

    def offset(self, pointer: Operand, distance: Operand | int) -> Operand:
        if isinstance(distance, int):
            distance = ir.word(distance)
        if distance.value == 0:
            return pointer
        return self.compute("offset", POINTER, pointer, distance)

    def load(self, kind: MachineType, pointer: Operand, at: int, region: Region) -> Operand:
        return self.compute("load", kind, self.offset(pointer, at), detail=region)

    def store(self, value: Operand, pointer: Operand, at: int, region: Region) -> None:
        self.do("store", value, self.offset(pointer, at), detail=region)

    def allocate(self, size: Operand) -> Operand:
        """Allocate `size` bytes of the arena, and return a pointer to them."""
        assert size.kind == WORD
        return self.compute("allocate", POINTER, size)

    # Control flow

    def guard(self, condition: Operand, reason: int) -> None:
        """Trap unless the condition holds."""
        if condition.value != 1:
            self.do("guard", condition, detail=reason)

    def jump(self, target: Block, arguments: Sequence[Operand] = ()) -> None:
        self.do("jump", *arguments, detail=target)
