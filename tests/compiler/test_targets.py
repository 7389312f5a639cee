"""The compiler emits code for other machines, and that code calls no helper for wide ints."""

import functools
import re

import llvmlite.binding as llvm
import pytest
from compiler.harness import Compiled, load

from cgt.compiler.back.llvm import lower
from cgt.compiler.back.machine import optimised
from cgt.compiler.front.translate import Entry, translate
from cgt.solvers.packed.probing import Shape, Slots
from cgt.solvers.proof.transposition import Buckets, look_up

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


@functools.cache
def wide_module(bits):
    return Compiled(load(PROGRAM)["f"], bits, fast_codegen=True).module


def assembly_of(module, triple, processor, is_thorough):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(processor, opt=2, jit=True)
    return machine.emit_assembly(optimised(lower(module), machine, is_thorough))


@pytest.mark.parametrize(("triple", "processor"), TARGETS)
@pytest.mark.parametrize("bits", [128, 256])
def test_code_is_emitted(triple, processor, bits):
    module = wide_module(bits)
    assembly = assembly_of(module, triple, processor, is_thorough=bits == 128)
    assert "entry:" in assembly
    assert HELPER.findall(assembly) == []


def store_bounds(shape, bits, slots, scale, shift, record, bounds):
    buckets = Buckets(Slots(shape, slots, scale, shift), bits)
    return int(buckets.store(record, 0, bounds[0], bounds[1], 1))


def paths_through(function):
    """What each path does to memory. A run of loads and stores counts as one `access`."""
    names = {"load": "access", "store": "access", "swap": "swap", "fence": "fence"}
    reached, paths = [(function.blocks[0], ())], set()
    for block, steps in reached:
        for instruction in block.instructions:
            step = names.get(instruction.operation)
            if step and not (step == "access" and steps[-1:] == ("access",)):
                steps += (step,)
        last = block.instructions[-1]
        if last.operation == "return":
            paths.add(" ".join(steps))
        successors = {"jump": [last.detail], "branch": last.detail}.get(last.operation, [])
        reached += [(each, steps) for each in successors if (each, steps) not in reached]
    return paths


@pytest.mark.parametrize(
    ("kernel", "paths"),
    [
        (store_bounds, {"access swap", "access swap fence access fence access"}),
        (look_up, {"access fence access fence access"}),
    ],
)
def test_fences_keep_an_entry_between_the_two_versions_of_its_bucket(kernel, paths):
    module = translate([Entry(kernel, (Shape(2, 8, 511), 2), "aiiaa")], wraps=True)
    # A loop over the bucket's entries always runs, which a walk of the blocks cannot tell.
    assert {each for each in paths_through(*module.functions) if "fence fence" not in each} == paths
    assembly = assembly_of(module, *TARGETS[0], is_thorough=True)
    assert len(re.findall(r"dmb\s+ish\b", assembly)) == 2
