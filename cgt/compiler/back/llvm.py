"""Lower a module of the IR to LLVM assembly.

Every function takes the *context* first: four words, which hold the top of the arena, its end, the
fuel that is left and the arena's base. All but the entries take the depth of calls next. Each
returns a status, which is negative after a trap; an inner function returns its results beside it.
"""

from collections import Counter, defaultdict

from cgt.compiler import ir
from cgt.compiler.back.spill import resumable
from cgt.compiler.ir import Block, Function, Instruction, Operand, Region, Role

FUEL = 1 << 25  # steps for one position: a fraction of a second, so that Ctrl-C is heard
MOST_CALLS = 300  # calls; well within both Python's limit and a thread's stack

TAGS = {region: f"!tbaa !{10 + 2 * index}" for index, region in enumerate(Region)}
CONTEXT, LIKELY = TAGS[Region.CONTEXT], "!prof !1"
METADATA = ['!0 = !{!"cgt"}', '!1 = !{!"branch_weights", i32 2000, i32 1}']
for _index, _region in enumerate(Region):
    METADATA.append(f'!{11 + 2 * _index} = !{{!"{_region.value}", !0}}')
    METADATA.append(f"!{10 + 2 * _index} = !{{!{11 + 2 * _index}, !{11 + 2 * _index}, i64 0}}")

MEMCPY = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"
# Move a growing container to a larger allocation. One unit of fuel may pay for a pass over a whole
# container, so this also caps the fuel at 2**35 divided by the new size.
MOVE = """define internal ptr @move(ptr %context, ptr %old, i64 %used, i64 %size) noinline cold {
  %top = load ptr, ptr %context
  %end.at = getelementptr i8, ptr %context, i64 8
  %end = load ptr, ptr %end.at
  %next = getelementptr i8, ptr %top, i64 %size
  %fits = icmp ule ptr %next, %end
  br i1 %fits, label %go, label %full
go:
  store ptr %next, ptr %context
  %fuel.at = getelementptr i8, ptr %context, i64 16
  %fuel = load i64, ptr %fuel.at
  %most = udiv i64 34359738368, %size
  %is.less = icmp slt i64 %fuel, %most
  %left = select i1 %is.less, i64 %fuel, i64 %most
  store i64 %left, ptr %fuel.at
  call void @llvm.memcpy.p0.p0.i64(ptr %top, ptr %old, i64 %used, i1 false)
  ret ptr %top
full:
  ret ptr null
}"""

# To divide 128-bit ints LLVM calls a runtime helper, which the process may lack. It expands wider
# divisions inline, so the operands are widened first.
DIVIDE = """define internal {kind} @divide.{kind}({kind} %a, {kind} %b) noinline optnone {{
  %a.wider = sext {kind} %a to {wider}
  %b.wider = sext {kind} %b to {wider}
  %wider = sdiv {wider} %a.wider, %b.wider
  %quotient = trunc {wider} %wider to {kind}
  ret {kind} %quotient
}}"""


def lower(module: ir.Module) -> str:
    declarations: dict[str, None] = {}
    lines = []
    for name, content in module.tables.items():
        escaped = "\\" + content.hex("\\")
        lines.append(f'{name} = private constant [{len(content)} x i8] c"{escaped}", align 8')
    calls = Counter(
        instruction.detail
        for function in module.functions
        for block in function.blocks
        for instruction in block.instructions
        if instruction.operation == "call"
    )
    for function in module.functions:
        is_called_once = calls[function] == 1
        if function.role is Role.RESUMABLE:
            function = resumable(function)
        lines += _Writer(function, declarations).lines(is_called_once)
    return "\n".join([*lines, *declarations, *METADATA])


def _typed(*operands: Operand) -> str:
    return ", ".join([f"{operand.kind} {operand.text}" for operand in operands])


def _returned(function: Function) -> str:
    if function.role is Role.INNER:
        return "{" + ", ".join(("i64", *function.returns)) + "}"
    return "i64"


class _Writer:
    """Lowers one function. A guard splits a block, so a block may end under another label."""

    def __init__(self, function: Function, declarations: dict[str, None]) -> None:
        self.function, self.declarations = function, declarations
        self.returned = _returned(function)
        self.out: list[str] = []
        self.locals: list[str] = []
        self.label = ""
        self.temporaries = 0
        self.traps: set[int] = set()
        self.arrivals: defaultdict[Block, list[tuple[str, tuple[Operand, ...]]]] = defaultdict(list)

    def lines(self, is_inlined: bool) -> list[str]:
        function = self.function
        bodies = [self._body(block) for block in function.blocks]
        lines = [self._heading(is_inlined), "start:", *self.locals, *self._prologue()]
        for block, body in zip(function.blocks, bodies, strict=True):
            lines.append(f"{block.name}:")
            for index, parameter in enumerate(block.parameters):
                sources = [f"[{given[index].text}, %{at}]" for at, given in self.arrivals[block]]
                lines.append(f"{parameter.text} = phi {parameter.kind} {', '.join(sources)}")
            lines += body
        for reason in sorted(self.traps):
            lines += [f"trap{reason}:", *self._failing(str(~reason), f"%trapped{reason}")]
        return [*lines, "}"]

    def _heading(self, is_inlined: bool) -> str:
        function = self.function
        parameters = ["ptr noalias align 8 dereferenceable(32) %context"]
        if function.role is not Role.ENTRY:
            parameters.append("i64 %depth")
        parameters += map(_typed, function.parameters)
        attributes = "nounwind alwaysinline" if is_inlined else "nounwind"
        linkage = "" if function.role is Role.ENTRY else "internal "
        signature = f"{self.returned} @{function.name}({', '.join(parameters)})"
        return f"define {linkage}{signature} {attributes} {{"

    def _prologue(self) -> list[str]:
        fields = [
            f"%{name} = getelementptr i8, ptr %context, i64 {at}"
            for name, at in (("end", 8), ("fuel", 16), ("base", 24))
        ]
        if self.function.role is Role.ENTRY:
            return [*fields, "%deeper = add i64 0, 0", "br label %b0"]
        self.traps.add(ir.TOO_DEEP)
        return [
            *fields,
            "%deeper = add i64 %depth, 1",
            f"%shallow = icmp slt i64 %depth, {MOST_CALLS}",
            f"br i1 %shallow, label %b0, label %trap{ir.TOO_DEEP}, {LIKELY}",
        ]

    def _failing(self, status: str, name: str) -> list[str]:
        if self.function.role is not Role.INNER:
            return [f"ret i64 {status}"]
        wrapped = f"{name} = insertvalue {self.returned} undef, i64 {status}, 0"
        return [wrapped, f"ret {self.returned} {name}"]

    def _body(self, block: Block) -> list[str]:
        self.out, self.label = [], block.name
        for instruction in block.instructions:
            getattr(self, "write_" + instruction.operation, self.write_arithmetic)(instruction)
        return self.out

    def _temporary(self, expression: str) -> str:
        self.temporaries += 1
        self.out.append(f"%t{self.temporaries} = {expression}")
        return f"%t{self.temporaries}"

    def _define(self, instruction: Instruction, expression: str) -> None:
        self.out.append(f"{instruction.results[0].text} = {expression}")

    def _go_on_if(self, condition: str, reason: int) -> None:
        self.traps.add(reason)
        self.temporaries += 1
        self.label = f"g{self.temporaries}"
        self.out.append(f"br i1 {condition}, label %{self.label}, label %trap{reason}, {LIKELY}")
        self.out.append(f"{self.label}:")

    def _pass_on_trap(self, status: str) -> None:
        is_fine = self._temporary(f"icmp sge i64 {status}, 0")
        self.label = f"g{self.temporaries}"
        self.out.append(f"br i1 {is_fine}, label %{self.label}, label %{self.label}.no, {LIKELY}")
        self.out += [f"{self.label}.no:", *self._failing(status, f"%{self.label}.status")]
        self.out.append(f"{self.label}:")

    # Numbers

    def write_arithmetic(self, instruction: Instruction) -> None:
        left, right = instruction.operands
        self._define(instruction, f"{instruction.operation} {left.kind} {left.text}, {right.text}")

    def write_step(self, instruction: Instruction) -> None:
        left, right = instruction.operands
        self._define(instruction, f"add nsw {left.kind} {left.text}, {right.text}")

    def write_checked(self, instruction: Instruction) -> None:
        kind = instruction.operands[0].kind
        function = f"{{{kind}, i1}} @llvm.s{instruction.detail}.with.overflow.{kind}"
        self.declarations[f"declare {function}({kind}, {kind})"] = None
        pair = self._temporary(f"call {function}({_typed(*instruction.operands)})")
        self._define(instruction, f"extractvalue {{{kind}, i1}} {pair}, 0")
        overflows = self._temporary(f"extractvalue {{{kind}, i1}} {pair}, 1")
        self._go_on_if(self._temporary(f"xor i1 {overflows}, true"), ir.OVERFLOW)

    def write_divide(self, instruction: Instruction) -> None:
        kind = instruction.results[0].kind
        self.declarations[DIVIDE.format(kind=kind, wider=f"i{ir.bits_of(kind) + 64}")] = None
        self._define(instruction, f"call {kind} @divide.{kind}({_typed(*instruction.operands)})")

    def write_compare(self, instruction: Instruction) -> None:
        left, right = instruction.operands
        operation = "fcmp" if left.kind == ir.REAL else "icmp"
        self._define(instruction, f"{operation} {instruction.detail} {_typed(left)}, {right.text}")

    def write_cast(self, instruction: Instruction) -> None:
        source, kind = _typed(*instruction.operands), instruction.results[0].kind
        self._define(instruction, f"{instruction.detail} {source} to {kind}")

    def write_select(self, instruction: Instruction) -> None:
        self._define(instruction, f"select {_typed(*instruction.operands)}")

    def write_math(self, instruction: Instruction) -> None:
        kind = instruction.results[0].kind
        function = f"{kind} @llvm.{instruction.detail}.{'f64' if kind == ir.REAL else kind}"
        kinds = ", ".join(operand.kind for operand in instruction.operands)
        self.declarations[f"declare {function}({kinds})"] = None
        self._define(instruction, f"call {function}({_typed(*instruction.operands)})")

    def write_least(self, instruction: Instruction) -> None:
        (vector,), kind = instruction.operands, instruction.results[0].kind
        lanes = vector.kind[1:].partition(" ")[0]
        function = f"{kind} @llvm.vector.reduce.umin.v{lanes}{kind}"
        self.declarations[f"declare {function}({vector.kind})"] = None
        self._define(instruction, f"call {function}({_typed(vector)})")

    def write_spread(self, instruction: Instruction) -> None:
        vector = instruction.results[0].kind
        first = self._temporary(
            f"insertelement {vector} poison, {_typed(*instruction.operands)}, i64 0"
        )
        indices = f"{vector.partition(' ')[0]} x i32> zeroinitializer"
        self._define(instruction, f"shufflevector {vector} {first}, {vector} poison, {indices}")

    def write_c(self, instruction: Instruction) -> None:
        function, kinds = f"double @{instruction.detail}", ["double"] * len(instruction.operands)
        self.declarations[f"declare {function}({', '.join(kinds)}) nobuiltin"] = None
        self._define(instruction, f"call {function}({_typed(*instruction.operands)}) nobuiltin")

    # Memory

    def write_offset(self, instruction: Instruction) -> None:
        self._define(instruction, f"getelementptr i8, {_typed(*instruction.operands)}")

    def write_load(self, instruction: Instruction) -> None:
        kind, pointer = instruction.results[0].kind, instruction.operands[0].text
        self._define(
            instruction, f"load {kind}, ptr {pointer}, align 1, {TAGS[instruction.detail]}"
        )

    def write_store(self, instruction: Instruction) -> None:
        operands = _typed(*instruction.operands)
        self.out.append(f"store {operands}, align 1, {TAGS[instruction.detail]}")

    def write_copy(self, instruction: Instruction) -> None:
        target, source, size = (operand.text for operand in instruction.operands)
        self.temporaries += 1
        loop, tag, chunk = f"c{self.temporaries}", TAGS[Region.ITEMS], f"<{ir.SLACK} x i8>"
        self.out += [
            f"br label %{loop}",
            f"{loop}:",
            f"%{loop}.at = phi i64 [0, %{self.label}], [%{loop}.next, %{loop}]",
            f"%{loop}.from = getelementptr i8, ptr {source}, i64 %{loop}.at",
            f"%{loop}.to = getelementptr i8, ptr {target}, i64 %{loop}.at",
            f"%{loop}.chunk = load {chunk}, ptr %{loop}.from, align 1, {tag}",
            f"store {chunk} %{loop}.chunk, ptr %{loop}.to, align 1, {tag}",
            f"%{loop}.next = add nsw i64 %{loop}.at, {ir.SLACK}",
            f"%{loop}.more = icmp slt i64 %{loop}.next, {size}",
            f"br i1 %{loop}.more, label %{loop}, label %{loop}.done",
            f"{loop}.done:",
        ]
        self.label = f"{loop}.done"

    def write_prefetch(self, instruction: Instruction) -> None:
        self.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = None
        pointer = _typed(*instruction.operands)
        self.out.append(f"call void @llvm.prefetch.p0({pointer}, i32 0, i32 3, i32 1)")

    def write_fence(self, _: Instruction) -> None:
        self.out.append("fence acq_rel")

    def write_swap(self, instruction: Instruction) -> None:
        pair = self._temporary(f"cmpxchg {_typed(*instruction.operands)} seq_cst seq_cst")
        self._define(instruction, f"extractvalue {{i64, i1}} {pair}, 1")

    def write_local(self, instruction: Instruction) -> None:
        size = instruction.operands[0].text
        self.locals.append(f"{instruction.results[0].text} = alloca [{size} x i8], align 8")

    def write_allocate(self, instruction: Instruction) -> None:
        size = instruction.operands[0]
        if size.value is None:
            rounded = self._temporary(f"and i64 {self._temporary(f'add i64 {size.text}, 7')}, -8")
        else:
            rounded = str(size.value + 7 & -8)
        self._define(instruction, f"load ptr, ptr %context, {CONTEXT}")
        top = self._temporary(f"getelementptr i8, {_typed(*instruction.results)}, i64 {rounded}")
        end = self._temporary(f"load ptr, ptr %end, {CONTEXT}")
        self._go_on_if(self._temporary(f"icmp ule ptr {top}, {end}"), ir.ARENA_FULL)
        self.out.append(f"store ptr {top}, ptr %context, {CONTEXT}")

    def write_move(self, instruction: Instruction) -> None:
        self.declarations.update({MEMCPY: None, MOVE: None})
        self._define(instruction, f"call ptr @move(ptr %context, {_typed(*instruction.operands)})")
        has_moved = self._temporary(f"icmp ne {_typed(*instruction.results)}, null")
        self._go_on_if(has_moved, ir.ARENA_FULL)

    def write_restart(self, _: Instruction) -> None:
        # The arena is about to be used again, perhaps for another region.
        self.out.append('fence syncscope("singlethread") seq_cst')
        base = self._temporary(f"load ptr, ptr %base, {CONTEXT}")
        self.out.append(f"store ptr {base}, ptr %context, {CONTEXT}")
        self.out.append(f"store i64 {FUEL}, ptr %fuel, {CONTEXT}")

    def write_spend(self, instruction: Instruction) -> None:
        fuel = self._temporary(f"load i64, ptr %fuel, {CONTEXT}")
        left = self._temporary(f"sub i64 {fuel}, {instruction.operands[0].text}")
        self.out.append(f"store i64 {left}, ptr %fuel, {CONTEXT}")
        self._go_on_if(self._temporary(f"icmp sge i64 {left}, 0"), ir.NO_FUEL)

    # Calls

    def write_call(self, instruction: Instruction) -> None:
        callee, returned = instruction.detail, _returned(instruction.detail)
        arguments = ", ".join(["ptr %context, i64 %deeper", *map(_typed, instruction.operands)])
        results = self._temporary(f"call {returned} @{callee.name}({arguments})")
        self._pass_on_trap(self._temporary(f"extractvalue {returned} {results}, 0"))
        for index, result in enumerate(instruction.results, 1):
            self.out.append(f"{result.text} = extractvalue {returned} {results}, {index}")

    def write_resume(self, instruction: Instruction) -> None:
        code, frame = instruction.operands
        status = self._temporary(
            f"call i64 {code.text}(ptr %context, i64 %deeper, {_typed(frame)})"
        )
        self._pass_on_trap(status)
        self._define(instruction, f"icmp ne i64 {status}, 0")

    def write_enter(self, instruction: Instruction) -> None:
        code, *arguments = instruction.operands
        self._define(instruction, f"call i64 {code.text}({_typed(*arguments)})")

    # Leaving a block

    def write_guard(self, instruction: Instruction) -> None:
        self._go_on_if(instruction.operands[0].text, instruction.detail)

    def write_trap(self, instruction: Instruction) -> None:
        self.traps.add(instruction.detail)
        self.out.append(f"br label %trap{instruction.detail}")

    def write_jump(self, instruction: Instruction) -> None:
        self.arrivals[instruction.detail].append((self.label, instruction.operands))
        self.out.append(f"br label %{instruction.detail.name}")

    def write_branch(self, instruction: Instruction) -> None:
        yes, no = instruction.detail
        self.out.append(f"br {_typed(*instruction.operands)}, label %{yes.name}, label %{no.name}")

    def write_return(self, instruction: Instruction) -> None:
        if self.function.role is not Role.INNER:
            self.out.append(f"ret {_typed(*instruction.operands)}")
            return
        results = "zeroinitializer"
        for index, operand in enumerate(instruction.operands, 1):
            results = self._temporary(
                f"insertvalue {self.returned} {results}, {_typed(operand)}, {index}"
            )
        self.out.append(f"ret {self.returned} {results}")
