"""Outlining: make IR functions of what cannot be inlined, recursion and stored generators."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from types import GeneratorType

from cgt.compiler import ir
from cgt.compiler.builder import Builder
from cgt.compiler.front import Obstacle, Unreachable, memory
from cgt.compiler.front.frames import Consumer
from cgt.compiler.front.functions import inline
from cgt.compiler.front.state import State
from cgt.compiler.front.types import NEVER, Reference, TypedValue, struct_of
from cgt.compiler.ir import BIT, POINTER, Operand, Region, Role
from cgt.compiler.library.marks import SyntheticClass

FUEL_OF_A_CALL = 8
CALL = SyntheticClass()  # the class of a struct of a function and its arguments


class OutlinedFunction:
    """A function of the IR. Its parameter types are the join of those at all of its calls."""

    def __init__(self, state: State, key: Hashable, role: Role, call: TypedValue) -> None:
        self.given = state.inference.cell((key, "given"))
        self.gives = state.inference.cell((key, "gives"))
        self.function = ir.Function(f"f{len(state.module.functions)}", role)
        state.module.functions.append(self.function)
        self.given.admit(call.type)
        self.call_type = self.given.read()
        self.is_poisoned = False

    def arguments(self, state: State, call: TypedValue) -> TypedValue:
        if self.is_poisoned:
            raise Obstacle
        self.given.admit(call.type)
        if self.given.read() != self.call_type:
            raise Unreachable  # the types have widened, so there will be another pass
        return state.convert(call, self.call_type)


@contextmanager
def _writing(state: State, outline: OutlinedFunction) -> Iterator[Builder]:
    before = state.code, state.variables, state.loops, state.sets.loops
    state.code, state.variables = Builder(outline.function), {}
    state.loops = state.sets.loops = ()
    try:
        with suppress(Unreachable):
            yield state.code
    except Obstacle:
        outline.is_poisoned = True
        raise
    finally:
        state.code, state.variables, state.loops, state.sets.loops = before


def call(
    state: State, key: Hashable, function: TypedValue, parameters: list[TypedValue]
) -> TypedValue:
    """Call the outlined function with this key, translating it first if it is new."""
    given = struct_of(CALL, [function, *parameters])
    state.box_generators(given.type)
    state.sets.note_call(given.pieces())
    if key not in state.outlines:
        outline = state.outlines[key] = OutlinedFunction(state, key, Role.INNER, given)
        with _writing(state, outline) as code:
            received = state.fresh(outline.call_type)
            outline.function.parameters = list(received.registers)
            code.do("spend", ir.word(FUEL_OF_A_CALL))
            function, *parameters = received.pieces()
            result = inline(state, function, parameters, outline=key)
            outline.gives.admit(state.stored_type(result.type))
            code.do("return", *state.convert(result, outline.gives.read()).registers)
    outline = state.outlines[key]
    arguments, returned = outline.arguments(state, given).registers, outline.gives.read()
    kinds = outline.function.returns = tuple(state.kinds(returned))
    results = state.code.compute_all("call", kinds, *arguments, detail=outline.function)
    if returned is NEVER:
        state.trap(ir.RAISED)
    return TypedValue(returned, results)


def start_generator(
    state: State, key: Hashable, function: TypedValue, parameters: list[TypedValue]
) -> TypedValue:
    """Allocate a generator's frame in the arena, for `resume` to run."""
    given = struct_of(CALL, [function, *parameters])
    state.stored_type(given.type)
    if key not in state.outlines:
        outline = state.outlines[key] = OutlinedFunction(state, key, Role.RESUMABLE, given)
        _write_generator(state, key, outline)
    outline, code = state.outlines[key], state.code
    arguments = memory.written(state, [outline.arguments(state, given)], outline.call_type)
    generator = code.allocate(ir.word(ir.GENERATOR_BYTES))
    words = {
        ir.CODE: Operand(POINTER, "@" + outline.function.name),
        ir.STATE: ir.word(0),
        ir.ARGUMENTS: arguments.pointer,
    }
    for at, content in words.items():
        code.store(content, generator, at, Region.HEADER)
    return TypedValue(Reference(GeneratorType, outline.gives), (generator,))


def _write_generator(state: State, key: Hashable, outline: OutlinedFunction) -> None:
    with _writing(state, outline) as code:
        own = code.register(POINTER)
        outline.function.parameters = [own]

        def suspend(value: TypedValue) -> None:
            state.sets.note_unknown_effect()
            outline.gives.admit(state.stored_type(value.type))
            item = memory.written(state, [value], outline.gives.read())
            code.store(item.pointer, own, ir.YIELDED, Region.HEADER)
            following = code.new_block()
            code.do("yield", detail=following)
            code.block = following

        code.do("spend", ir.word(FUEL_OF_A_CALL))
        arguments = code.load(POINTER, own, ir.ARGUMENTS, Region.HEADER)
        function, *parameters = memory.load(state, outline.call_type, arguments).pieces()
        inline(state, function, parameters, Consumer(suspend, []), outline=key)
        code.do("return")


def resume(state: State, generator: TypedValue) -> Operand:
    """Run a generator to its next `yield`, and return a bit that is 0 if it has ended instead."""
    state.sets.note_unknown_effect()
    (own,) = generator.registers
    function = state.code.load(POINTER, own, ir.CODE, Region.HEADER)
    return state.code.compute("resume", BIT, function, own)


def yielded(state: State, generator: TypedValue) -> TypedValue:
    """Load the value that a generator has just yielded."""
    assert isinstance(generator.type, Reference)
    item = state.code.load(POINTER, generator.registers[0], ir.YIELDED, Region.HEADER)
    return memory.load(state, generator.type.cell.read(), item)
