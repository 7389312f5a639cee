"""Translate arithmetic with Python's semantics. Where the machine would differ, the code traps."""

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, classes
from cgt.compiler.front.constants import materialise
from cgt.compiler.front.state import State
from cgt.compiler.front.types import BOOL, FLOAT, HELD_AS, INT, TypedValue, boolean, known
from cgt.compiler.ir import REAL, WORD, Operand
from cgt.compiler.library import arithmetic

EXACT = 1 << 53  # ints up to this convert to floats exactly
BITWISE = {"and", "or", "xor"}
CHECKED = {"add", "sub", "mul"}
ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
IN_THE_LIBRARY = {"floordiv": arithmetic.floor_divide, "mod": arithmetic.float_modulo}
RELATIONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}


def is_integer(value: TypedValue) -> bool:
    """Say whether a value acts as an int when it is an index or a key. NumPy's ints do."""
    return classes.acts_as(value.cls, int) or HELD_AS.get(value.cls) is INT


def is_number(value: TypedValue) -> bool:
    """Say whether a value is a Python int or float, or of a subclass that behaves as one."""
    if not value.is_known:
        return value.type in (INT, BOOL, FLOAT)
    return classes.acts_as(value.cls, int) or classes.acts_as(value.cls, float)


def to_python(value: TypedValue) -> TypedValue:
    """Unwrap a NumPy scalar to Python's number. Return any other value as it is."""
    if value.cls not in HELD_AS:
        return value
    if value.is_known:
        return known(value.constant.item())
    return TypedValue(HELD_AS[value.cls], value.registers)


def as_integer(state: State, value: TypedValue) -> Operand:
    """Return the register of an int or a bool, at the width of the program's ints."""
    if value.is_known:
        value = materialise(state, value.constant, INT)
    return state.code.resize(value.registers[0], state.int_kind)


def as_double(state: State, value: TypedValue) -> Operand:
    """Return the register of a number as a double. Trap if converting an int would round it."""
    if issubclass(value.cls, float):
        return (materialise(state, value.constant, FLOAT) if value.is_known else value).registers[0]
    if (
        value.is_known
        and abs(value.constant) < 1 << 1000
        and float(value.constant) == value.constant
    ):
        return ir.constant(REAL, value.constant)
    code, number = state.code, as_integer(state, value)
    state.guard(code.compare("ule", code.binary("add", number, EXACT), 2 * EXACT), ir.INEXACT)
    return code.compute("cast", REAL, code.resize(number, WORD), detail="sitofp")


def truncated(state: State, number: Operand) -> TypedValue:
    code = state.code
    size = code.compute("math", REAL, number, detail="fabs")
    state.guard(code.compare("olt", size, ir.constant(REAL, 2.0**62)), ir.INEXACT)
    return state.integer(code.compute("cast", WORD, number, detail="fptosi"))


def checked_float(state: State, number: Operand) -> TypedValue:
    """Wrap a double as a float, and trap if it is a NaN."""
    state.guard(state.code.compare("ord", number, number), ir.INEXACT)
    return TypedValue(FLOAT, (number,))


def compare(state: State, relation: str, left: TypedValue, right: TypedValue) -> Operand:
    if is_integer(left) and is_integer(right):
        return state.code.compare(
            RELATIONS[relation], as_integer(state, left), as_integer(state, right)
        )
    return state.code.compare("o" + relation, as_double(state, left), as_double(state, right))


def unary(state: State, operation: str, value: TypedValue) -> TypedValue:
    if value.type is FLOAT:
        if operation == "invert":
            state.trap_on_error("a float cannot be inverted")
        sign = ir.constant(REAL, -1 if operation == "neg" else 1)
        return TypedValue(FLOAT, (state.code.compute("fmul", REAL, value.registers[0], sign),))
    number = as_integer(state, value)
    if operation == "neg":
        number = checked(state, "sub", ir.constant(number.kind, 0), number)
    return TypedValue(
        INT, (state.code.binary("xor", number, -1) if operation == "invert" else number,)
    )


def binary(state: State, operation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    code = state.code
    _require_inherited(left, f"__{operation}__")
    _require_inherited(right, f"__r{operation}__")
    if operation == "matmul":
        state.trap_on_error("numbers have no @")
    if operation == "pow":
        return state.call(arithmetic.power_operator, left, right)
    if operation == "truediv" or not (is_integer(left) and is_integer(right)):
        return _on_floats(state, operation, left, right)
    if operation in BITWISE and left.cls is bool and right.cls is bool:
        bits = [state.convert(value, BOOL).registers[0] for value in (left, right)]
        return boolean(code.binary(operation, *bits))
    a, b = as_integer(state, left), as_integer(state, right)
    if operation in BITWISE:
        result = code.binary(operation, a, b)
    elif operation in CHECKED:
        result = checked(state, operation, a, b)
    elif operation in ("lshift", "rshift"):
        result = _shifted(state, operation == "lshift", a, b)
    else:
        quotient, remainder = _divided(state, a, b)
        result = quotient if operation == "floordiv" else remainder
    return TypedValue(INT, (result,))


def _require_inherited(number: TypedValue, name: str) -> None:
    """Decline an operator that a subclass has its own version of, as an IntFlag has of `|`."""
    cls = number.cls
    base = float if issubclass(cls, float) else int
    if cls is not bool and classes.member(cls, name) is not classes.member(base, name):
        raise Obstacle(f"`{cls.__name__}.{name}` does not compile, unless it is given constants")


def _on_floats(state: State, operation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    if operation not in ON_FLOATS and operation not in IN_THE_LIBRARY:
        state.trap_on_error("a float has no bits")
    a, b = as_double(state, left), as_double(state, right)
    if operation in IN_THE_LIBRARY:
        return state.call(
            IN_THE_LIBRARY[operation], TypedValue(FLOAT, (a,)), TypedValue(FLOAT, (b,))
        )
    if operation == "truediv":
        state.require(state.code.compare("one", b, ir.constant(REAL, 0)), ZeroDivisionError)
    return checked_float(state, state.code.compute(ON_FLOATS[operation], REAL, a, b))


def checked(state: State, operation: str, a: Operand, b: Operand) -> Operand:
    """Add, subtract or multiply, and trap at an overflow."""
    code = state.code
    are_small = all(each.value is not None and abs(each.value) < 1 << 31 for each in (a, b))
    if state.wraps or are_small or (b.value == 0 and operation != "mul"):
        return code.binary(operation, a, b)
    if operation == "mul" and a.kind != WORD:
        # LLVM's checked multiply would call a runtime helper, which the process may lack.
        double = f"i{2 * ir.bits_of(a.kind)}"
        product = code.binary("mul", code.resize(a, double), code.resize(b, double))
        low = code.resize(product, a.kind)
        state.guard(code.compare("eq", code.resize(low, double), product), ir.OVERFLOW)
        return low
    return code.compute("checked", a.kind, a, b, detail=operation)


def _shifted(state: State, leftward: bool, number: Operand, places: Operand) -> Operand:
    code, top = state.code, ir.constant(number.kind, ir.bits_of(number.kind) - 1)
    if state.wraps:
        return code.binary("shl" if leftward else "ashr", number, code.binary("and", places, top))
    state.require(code.compare("sge", places, 0), ValueError)
    is_short = code.compare("sle", places, top)
    if not leftward:
        return code.binary("ashr", number, code.select(is_short, places, top))
    if number.value == 1:
        state.guard(code.compare("slt", places, top), ir.OVERFLOW)
        return code.binary("shl", number, places)
    state.guard(is_short, ir.OVERFLOW)
    result = code.binary("shl", number, places)
    state.guard(code.compare("eq", code.binary("ashr", result, places), number), ir.OVERFLOW)
    return result


def _divided(state: State, a: Operand, b: Operand) -> tuple[Operand, Operand]:
    """Return the quotient and remainder as Python has them, rounded down and not toward zero."""
    code, divisor = state.code, b.value
    if divisor is not None and divisor > 0 and divisor.bit_count() == 1:
        return code.binary("ashr", a, divisor.bit_length() - 1), code.binary("and", a, divisor - 1)
    state.require(code.compare("ne", b, 0), ZeroDivisionError)
    if divisor is not None and divisor > 0:
        sign = code.binary("ashr", a, ir.bits_of(a.kind) - 1)
        quotient = code.binary(
            "xor", _quotient(state, "udiv", code.binary("xor", a, sign), b), sign
        )
        return quotient, code.binary("sub", a, code.binary("mul", quotient, b))
    state.guard(code.compare("ne", a, -(1 << ir.bits_of(a.kind) - 1)), ir.OVERFLOW)
    quotient = _quotient(state, "sdiv", a, b)
    remainder = code.binary("sub", a, code.binary("mul", quotient, b))
    signs_differ = code.compare("slt", code.binary("xor", remainder, b), 0)
    is_high = code.both(code.compare("ne", remainder, 0), signs_differ)
    return (
        code.select(is_high, code.binary("sub", quotient, 1), quotient),
        code.select(is_high, code.binary("add", remainder, b), remainder),
    )


def _quotient(state: State, operation: str, a: Operand, b: Operand) -> Operand:
    code = state.code
    if a.kind == WORD:
        return code.binary(operation, a, b)

    def of_words() -> TypedValue:
        return state.integer(code.binary("udiv", code.resize(a, WORD), code.resize(b, WORD)))

    def bit_by_bit() -> TypedValue:
        return TypedValue(INT, (code.compute("divide", a.kind, a, b),))

    are_small = code.compare("ult", code.binary("or", a, b), 1 << 63)
    return as_integer(state, state.either(are_small, of_words, bit_by_bit))
