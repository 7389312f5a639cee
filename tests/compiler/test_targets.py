"""The compiler emits code for other machines, and that code calls no helper for wide ints."""

import re

import llvmlite.binding as llvm
import pytest
from compiler.harness import Compiled, load

from cgt.compiler.back.llvm import text_of
from cgt.compiler.back.machine import optimised

TARGETS = [
    ("aarch64-unknown-linux-gnu", "generic"),
    ("arm64-apple-macosx11.0", "apple-m1"),
    ("x86_64-apple-macosx10.15", "core2"),
    ("x86_64-pc-windows-msvc", "x86-64"),
]
# What LLVM is most likely to leave to a helper: wide products, quotients, shifts and floats.
PROGRAM = """
    def f(a, b):
        wide = (a << 70) * (b << 40) + (1 << b)
        cells = sorted([wide // (b + 1), wide % (a + 2), wide >> a, wide.bit_count(), wide**2])
        real = float(wide) ** 0.5 + math.floor(a / (b + 0.5)) + math.log(b + 2) + a % 1.5
        return cells, int(real), round(real), str(wide), {a: "x" * b}, frozenset(range(a))
"""
HELPER = re.compile(r"__[a-z]+(?:[sdt][if]\d|[sdt][if][sdt][if])\b")  # such as __divti3


@pytest.mark.parametrize(("triple", "processor"), TARGETS)
@pytest.mark.parametrize("bits", [128, 256])
def test_code_is_emitted(triple, processor, bits):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    text = text_of(Compiled(load(PROGRAM)["f"], bits).module)
    machine = llvm.Target.from_triple(triple).create_target_machine(processor, opt=2, jit=True)
    assembly = machine.emit_assembly(optimised(text, machine, is_thorough=bits == 128))
    assert "entry:" in assembly
    assert HELPER.findall(assembly) == []
