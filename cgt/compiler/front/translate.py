"""Translate some functions to a module of the IR, in as many passes as type inference needs."""

import ast
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from cgt.compiler import ir
from cgt.compiler.builder import Builder
from cgt.compiler.front import (
    MaskTooNarrow,
    Obstacle,
    TooNarrow,
    Unreachable,
    calls,
    conversions,
    expressions,
    numbers,
    statements,
)
from cgt.compiler.front.frames import Frame, library_source
from cgt.compiler.front.inference import Inference
from cgt.compiler.front.state import Arguments, State, Widths
from cgt.compiler.front.types import ARRAYS, WIDTHS, Type, TypedValue, known
from cgt.compiler.ir import POINTER, WORD
from cgt.compiler.library import iterators
from cgt.compiler.source import NotCompiled, Place
from cgt.runtime.recipes import pointers

NARROWEST = Widths()
MOST_PASSES = 60
PYTHON_FRAMES = 10_000  # each inlined call takes some twenty of them
_LOCK = threading.RLock()  # as the limit of recursion is the whole process's


class Entry(NamedTuple):
    """A function to be compiled and called from outside. It must return an int, 0 or more.

    `Entry(search, (game,), "ai")` compiles `search(game, array, number)`, with `game` as a
    constant. The letters are "i" for an int, and for an array "a" (int64), "u" (uint32), "h"
    (uint16), "b" (uint8) or "f" (float64).
    """

    function: Callable[..., int]
    constants: Sequence[object]  # its first arguments
    parameters: str  # a letter for each of the others

    @property
    def name(self) -> str:
        return self.function.__name__


class Translator(State):
    def evaluate(self, node: ast.expr) -> TypedValue:
        return expressions.evaluate(self, node)

    def run(self, nodes: Iterable[ast.stmt]) -> None:
        statements.run(self, nodes)

    def apply(self, callee: TypedValue, arguments: Arguments) -> TypedValue:
        return calls.apply(self, callee, arguments)

    def convert(self, value: TypedValue, type_: Type) -> TypedValue:
        return conversions.convert(self, value, type_)

    def write(self, entry: Entry) -> None:
        function = ir.Function(entry.name, ir.Role.ENTRY)
        self.module.functions.append(function)
        code = self.code = Builder(function)
        source = library_source(iterators.iterate)  # the root frame needs a source; any will do
        self.frame = Frame(
            0, -len(self.module.functions), source, source.routine, None, self.label()
        )
        self.variables, given = {}, list(map(known, entry.constants))
        for letter in entry.parameters:
            registers = tuple(map(code.register, (POINTER, WORD) if letter in ARRAYS else (WORD,)))
            function.parameters += registers
            if letter in ARRAYS:
                given.append(TypedValue(ARRAYS[letter], registers))
            else:
                given.append(self.integer(*registers))
        if not self.wraps:
            code.do("restart")
        try:
            with suppress(Unreachable):
                result = self.apply(known(entry.function), Arguments(given))
                code.do("return", self.word(numbers.as_integer(self, result)))
        except Obstacle as obstacle:
            if obstacle.args:
                self.obstacles.setdefault(None, str(obstacle))
                self.recipes.add(obstacle.recipe)
            assert self.obstacles


def translate(
    entries: Sequence[Entry], widths: Widths = NARROWEST, wraps: bool = False
) -> ir.Module:
    """Translate entries, with ints and masks widened if need be to hold their constants.

    With `wraps`, which is for kernels, ints wrap round and loops take no fuel.
    """
    with _LOCK, _deep_recursion():
        widest = max(widths.int_bits, WIDTHS[-1])  # a kernel may ask for more than rules get
        while widths.int_bits <= widest:
            try:
                return _translate(entries, widths, wraps)
            except TooNarrow:
                widths = widths._replace(int_bits=2 * widths.int_bits)
            except MaskTooNarrow:
                assert widths.mask_bits < WIDTHS[-1], "only what fits the widest mask gets one"
                widths = widths._replace(mask_bits=2 * widths.mask_bits)
    raise NotCompiled(f"they use ints of more than {WIDTHS[-1]} bits. Split those over a tuple.")


def _translate(entries: Sequence[Entry], widths: Widths, wraps: bool) -> ir.Module:
    inference = Inference()
    while inference.passes < MOST_PASSES:
        inference.begin_pass()
        state = Translator(inference, widths, wraps)
        for entry in entries:
            state.write(entry)
        state.sets.trace(state.module)
        if not inference.needs_another_pass:
            break
    if state.obstacles:
        raise NotCompiled(_listed(state.obstacles) + pointers(*state.recipes))
    if inference.needs_another_pass:
        raise NotCompiled("the types of their values keep changing.")
    state.module.int_bits, state.module.mask_bits = widths.int_bits, widths.mask_bits
    state.module.held += inference.tables.values()
    state.sets.add_tables_to_constants(state.module)
    state.module.asks_for_classes = inference.asks_for_classes
    state.module.has_coerced = inference.has_coerced
    state.module.keeps_set_order = state.sets.has_tables
    return state.module


# CPython keeps frames in chunks of 16 kB, and asks the system for one each time that a call crosses
# into the next. A frame that asks for a large stack gets a chunk with room for all those after it.
_translate.__code__ = _translate.__code__.replace(co_stacksize=(1 << 17) + 1)


def _listed(obstacles: dict[Place | None, str]) -> str:
    lines = [
        f"{place}: {obstacles[place]}." if place else f"{obstacles[place]}."
        for place in sorted(obstacles, key=lambda place: place or Place("", 0))
    ]
    return lines[0] if len(lines) == 1 else "".join(f"\n  {line}" for line in lines)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, PYTHON_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
