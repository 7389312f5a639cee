"""Turn a module into machine code, and call its entries."""

import ctypes
import functools
import threading
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from cgt.compiler import ir
from cgt.compiler.back.llvm import lower
from cgt.runtime import system

if TYPE_CHECKING:
    from llvmlite.binding import ModuleRef, TargetMachine

ARENA_BYTES = 1 << 25  # only the pages that a position touches are ever committed
_LOCK = threading.Lock()  # LLVM's context serves one thread at a time


@functools.cache
def _llvm() -> ModuleType:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module: ModuleType = llvm
    return module


def _target_machine() -> "TargetMachine":
    llvm = _llvm()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(llvm.get_host_cpu_name(), features, opt=2, jit=True)


def optimised(text: str, machine: "TargetMachine", is_thorough: bool) -> "ModuleRef":
    """Parse LLVM assembly and optimise it, ready for a target machine to emit."""
    llvm = _llvm()
    parsed = llvm.parse_assembly(text)
    parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
    parsed.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    if is_thorough:
        passes = builder.getModulePassManager()
    else:
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_jump_threading_pass()
        passes.add_loop_rotate_pass()
        passes.add_simplify_cfg_pass()
    passes.run(parsed, builder)
    return parsed


class Context:
    """The run-time state of compiled code: its arena and its fuel. Each thread needs its own."""

    def __init__(self, size: int = ARENA_BYTES) -> None:
        self._arena = system.zeroed_pages(size + ir.SLACK)  # a forked process gets a copy
        base = ctypes.addressof(ctypes.c_char.from_buffer(self._arena))
        self._words = (ctypes.c_int64 * 4)(base, base + size, 0, base)
        self.address = ctypes.addressof(self._words)


class MachineCode:
    """The machine code of a module. Its addresses are valid for as long as this object lives.

    If `is_thorough`, the code takes twice as long to compile, and runs somewhat faster.
    """

    def __init__(self, module: ir.Module, is_thorough: bool = False) -> None:
        self.reasons, self._held = module.reasons, module.held
        text = lower(module)
        with _LOCK:
            machine = _target_machine()
            self._engine = _llvm().create_mcjit_compiler(
                optimised(text, machine, is_thorough), machine
            )
            self._engine.finalize_object()
        entries = [each for each in module.functions if each.role is ir.Role.ENTRY]
        self._words = {entry.name: 1 + len(entry.parameters) for entry in entries}

    def address(self, entry: str) -> int:
        return int(self._engine.get_function_address(entry))

    def function(self, entry: str) -> Callable[..., int]:
        """Wrap an entry for Python. It takes the address of a context, then its own arguments."""
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * self._words[entry])
        return signature(self.address(entry))
