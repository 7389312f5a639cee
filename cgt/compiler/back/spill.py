"""Lower a generator to a state machine, spilling to the arena what is live across blocks."""

from cgt.compiler import ir
from cgt.compiler.builder import Builder
from cgt.compiler.ir import POINTER, WORD, Block, Function, Operand, Region

RUNNING, FINISHED = -1, -2  # states; 0 is unstarted, and n is the n-th yield


def resumable(generator: Function) -> Function:
    """Rewrite a generator as a function that returns 1 after a yield, and 0 at its end."""
    function = Function(generator.name, generator.role, generator.parameters)
    _Spiller(generator, function).run()
    return function


def _shared_registers(function: Function) -> list[Operand]:
    """List the registers that are live across blocks, and so must be spilled."""
    shared: dict[Operand, None] = {}
    for block in function.blocks:
        shared.update(dict.fromkeys(block.parameters))
        own = set(function.parameters)
        for instruction in block.instructions:
            for operand in instruction.operands:
                if operand.text.startswith("%") and operand not in own:
                    shared[operand] = None
            own.update(instruction.results)
    return list(shared)


class _Spiller:
    def __init__(self, generator: Function, function: Function) -> None:
        self.generator, self.code = generator, Builder(function)
        (self.frame,) = generator.parameters
        self.code.registers = 1  # %r1 is the generator's frame
        self.places: dict[Operand, int] = {}
        self.size = 0
        for register in _shared_registers(generator):
            self.places[register] = self.size
            self.size += ir.bytes_of(register.kind)
        self.state = self.code.load(WORD, self.frame, ir.STATE, Region.HEADER)
        self.copies = {block: self.code.new_block() for block in generator.blocks}
        self.resumptions: list[Block] = []

    def run(self) -> None:
        dispatch = self.code.block
        self._set_state(RUNNING)
        for block in self.generator.blocks:
            self._copy(block)
        start, finished = self.code.new_block(), self.code.new_block()

        self.code.block = start
        registers = self.code.allocate(ir.word(self.size))
        self.code.store(registers, self.frame, ir.REGISTERS, Region.HEADER)
        self.code.jump(self.copies[self.generator.blocks[0]])

        self.code.block = finished
        self._leave(FINISHED)

        self.code.block = dispatch
        for state, target in [*enumerate([start, *self.resumptions]), (FINISHED, finished)]:
            otherwise = self.code.new_block()
            is_here = self.code.compare("eq", self.state, state)
            self.code.do("branch", is_here, detail=(target, otherwise))
            self.code.block = otherwise
        self.code.do("trap", detail=ir.RAISED)  # it has resumed itself

    def _copy(self, block: Block) -> None:
        code = self.code
        code.block = self.copies[block]
        registers = code.load(POINTER, self.frame, ir.REGISTERS, Region.HEADER)
        local = {self.frame: self.frame}

        def fetch(operand: Operand) -> Operand:
            if operand not in local and operand in self.places:
                local[operand] = code.load(
                    operand.kind, registers, self.places[operand], Region.HEADER
                )
            return local.get(operand, operand)

        def keep(register: Operand, value: Operand) -> None:
            if register in self.places:
                code.store(value, registers, self.places[register], Region.HEADER)

        for operation, results, operands, detail in block.instructions:
            given = list(map(fetch, operands))
            if operation == "jump":
                for parameter, value in zip(detail.parameters, given, strict=True):
                    keep(parameter, value)
                code.jump(self.copies[detail])
            elif operation == "branch":
                code.do("branch", *given, detail=tuple(self.copies[each] for each in detail))
            elif operation == "yield":
                self.resumptions.append(self.copies[detail])
                self._leave(len(self.resumptions))
            elif operation == "return":
                self._leave(FINISHED)
            else:
                if operation == "local":  # the stack does not outlast a yield
                    operation = "allocate"
                kinds = [result.kind for result in results]
                made = code.compute_all(operation, kinds, *given, detail=detail)
                for result, value in zip(results, made, strict=True):
                    local[result] = value
                    keep(result, value)

    def _set_state(self, state: int) -> None:
        self.code.store(ir.word(state), self.frame, ir.STATE, Region.HEADER)

    def _leave(self, state: int) -> None:
        self._set_state(state)
        self.code.do("return", ir.word(int(state != FINISHED)))
