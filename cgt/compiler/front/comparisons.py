"""Translate tests of truth, equality, order, identity and membership."""

import dataclasses
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from types import FunctionType

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, Unreachable, classes, containers, members, memory, numbers
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.folding import fold
from cgt.compiler.front.lattice import members as members_of
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    BOOL,
    CHAR,
    FLOAT,
    HELD_AS,
    INT,
    NONE,
    SIMPLE,
    Known,
    Reference,
    TypedValue,
    Union,
    boolean,
    class_of,
    known,
    struct_of,
)
from cgt.compiler.ir import Operand
from cgt.compiler.library import lookups, sequences

REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
FEW = 6  # constants that are compared one by one, rather than looked up


def bit_of(state: State, value: TypedValue) -> Operand:
    return state.convert(value, BOOL).registers[0]


def truth(state: State, value: TypedValue) -> Operand:
    """Return the bit for `bool(value)`."""
    if value.type is BOOL:
        return value.registers[0]
    return bit_of(state, state.split(value, lambda each: boolean(_truth(state, each))))


def _truth(state: State, value: TypedValue) -> Operand:
    if value.is_known:
        try:
            return ir.TRUE if value.constant else ir.FALSE
        except Exception:
            state.trap(ir.RAISED)
    if value.type in (BOOL, INT, FLOAT):
        return numbers.compare(state, "ne", value, known(0))
    if (method := members.special(value, "__bool__")) is not MISSING:
        return truth(state, state.split(state.call(method, value), partial(_only_bool, state)))
    if members.special(value, "__len__") is not MISSING:
        return truth(state, state.call(len, value))
    return ir.TRUE


def _only_bool(state: State, value: TypedValue) -> TypedValue:
    if value.cls is not bool:
        state.trap_on_error(f"`__bool__` returns a {value.cls.__name__}")
    return value


def _unfold_if_identity_matters(
    state: State, operands: Iterable[TypedValue], by_value: bool
) -> None:
    """Unfold any operand whose identity matters to a comparison.

    A folded object stands for all the objects that its call site would make at run time.
    """
    for operand in operands:
        for each in operand.pieces() if isinstance(operand.type, Union) else [operand]:
            if each.is_known and id(each.constant) in state.inference.origins:
                is_by_value = by_value and not classes.has_method_of(each.cls, "__eq__", object)
                if not is_by_value and not callable(each.constant):
                    containers.refuse_change(state, each)


def compare(state: State, relation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    """Translate a rich comparison. `relation` is "eq", "ne", "lt", "le", "gt" or "ge"."""
    _unfold_if_identity_matters(state, (left, right), by_value=True)
    if relation in ("eq", "ne") and (same := _same_tag(state, left, right, operator.eq)):
        return boolean(same if relation == "eq" else state.code.negate(same))
    return state.split_both(left, right, lambda a, b: _compare(state, relation, a, b))


def equal(state: State, left: TypedValue, right: TypedValue) -> Operand:
    """Compare two items as a container does, for which an object always equals itself.

    Compiled values have no identity, so an object that does not equal itself is left to Python.
    """
    if any(each.is_known and _is_nan(each.constant) for each in (left, right)):
        raise Obstacle("a NaN does not compile")
    same = truth(state, compare(state, "eq", left, right))
    if any(overrides(class_of(each), ["__eq__"]) for each in members_of(left.type)):
        state.either(same, lambda: None, lambda: _require_reflexive(state, left))
    return same


def _is_nan(constant: object) -> bool:
    return isinstance(constant, float | complex) and constant != constant


def _require_reflexive(state: State, value: TypedValue) -> None:
    state.guard(truth(state, compare(state, "eq", value, value)), ir.INEXACT)


def overrides(cls: type, names: Iterable[str]) -> bool:
    """Say whether any of these methods of a class is written in Python, and not generated."""
    if cls is Fraction:
        return False
    methods = [classes.member(cls, name) for name in names]
    return any(isinstance(m, FunctionType) and not classes.is_generated(m) for m in methods)


def _same_tag(
    state: State, left: TypedValue, right: TypedValue, test: Callable[[object, object], object]
) -> Operand | None:
    """Compare unions of constants, such as an enum's members, by tag. Return None for others."""
    if left.is_known:
        left, right = right, left
    if not isinstance(left.type, Union) or len(left.registers) > 1:
        return None
    if right.is_known:
        others = [right]
    elif isinstance(right.type, Union) and len(right.registers) == 1:
        others = right.pieces()
    else:
        return None
    if not all(each.is_known and _is_singleton(each) for each in (*left.pieces(), *others)):
        return None
    for one in left.pieces():
        for other in others:
            if test(one.constant, other.constant) is not (one.constant is other.constant):
                return None
    if right.is_known:
        return state.has_member(left, right.type)
    return state.code.compare("eq", left.registers[0], right.registers[0])


def _is_singleton(value: TypedValue) -> bool:
    """Say whether a value is a constant with no run-time form, such as None or an enum member."""
    return value.is_known and isinstance(widen(value.type), Known)


def _compare(state: State, relation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    if folded := folded_operator(state, relation, left, right):
        return folded
    if numbers.is_number(left) and numbers.is_number(right):
        return boolean(numbers.compare(state, relation, left, right))
    left, right = _as_text(left), _as_text(right)
    if left.cls is str and right.cls is str and widen(left.type) is widen(right.type) is CHAR:
        codes = [state.convert(each, CHAR).registers[0] for each in (left, right)]
        return boolean(state.code.compare(numbers.RELATIONS[relation], *codes))
    turns = [(relation, left, right), (REFLECTED[relation], right, left)]
    is_subclass = right.cls is not left.cls and issubclass(right.cls, left.cls)
    for name, a, b in reversed(turns) if is_subclass else turns:
        result = _call_comparison(state, name, a, b)
        if not is_not_implemented(result):
            return result
    if relation not in ("eq", "ne"):
        state.trap_on_error(f"a {left.cls.__name__} and a {right.cls.__name__} have no order")
    if left.cls is right.cls and not (_is_singleton(left) or _is_singleton(right)):
        raise Obstacle(
            f"a {left.cls.__name__} has no `__eq__`, and does not compare in compiled rules"
        )
    same = _identical(state, left, right)
    return boolean(same if relation == "eq" else state.code.negate(same))


def folded_operator(state: State, name: str, *operands: TypedValue) -> TypedValue | None:
    """Fold an operator whose operands are all constants. Return None if that fails."""
    if not all(each.is_known for each in operands):
        return None
    function = getattr(operator, f"__{name}__")
    if all(each.cls in SIMPLE for each in operands) and name not in ("pow", "lshift", "mul"):
        with suppress(Exception):
            return known(function(*[each.constant for each in operands]))
    return fold(state, known(function), Arguments(operands))


def _as_text(value: TypedValue) -> TypedValue:
    """Replace a member of a string enum by its string, which is what it compares as."""
    if value.is_known and value.cls is not str and classes.has_method_of(value.cls, "__eq__", str):
        return known(str.__str__(value.constant))
    return value


def is_not_implemented(value: TypedValue) -> bool:
    if value.is_known:
        return value.constant is NotImplemented
    if Known(NotImplemented) in value.type.parts and isinstance(value.type, Union):
        raise Obstacle("an operator returns NotImplemented for only some values of a type")
    return False


def _call_comparison(
    state: State, relation: str, left: TypedValue, right: TypedValue
) -> TypedValue:
    """Call the left operand's method for a comparison, which may return NotImplemented."""
    method = members.special(left, f"__{relation}__")
    builtin = getattr(method, "__objclass__", None)
    if relation != "ne" or not (method is MISSING or builtin):
        return _by_method(state, method, relation, left, right)
    # A builtin's `!=` is the opposite of its own `==`, whatever a subclass has put in its place.
    method = members.find(builtin, "__eq__") if builtin else members.special(left, "__eq__")
    same = _by_method(state, method, "eq", left, right)
    return same if is_not_implemented(same) else boolean(state.code.negate(truth(state, same)))


def _by_method(
    state: State, method: object, relation: str, left: TypedValue, right: TypedValue
) -> TypedValue:
    if method is MISSING or numbers.is_number(left):
        return known(NotImplemented)
    if classes.is_generated(method):
        if left.cls is not right.cls:
            return known(NotImplemented)
        author = members.owner_of(left.cls, f"__{relation}__")  # a subclass may add fields
        names = [field.name for field in dataclasses.fields(author) if field.compare]
        left, right = (
            struct_of(tuple, [members.attribute(state, each, name) for name in names])
            for each in (left, right)
        )
        return compare(state, relation, left, right)
    owner = getattr(method, "__objclass__", None)
    if owner not in (tuple, list, str):
        return state.call(method, left, right)
    if not issubclass(right.cls, owner):
        return known(NotImplemented)
    if all(memory.is_tuple_struct(each) or _is_short(each) for each in (left, right)):
        fields = members.fields_of(state, left), members.fields_of(state, right)
        return _compare_fields(state, relation, *fields)
    if relation == "eq":
        return state.call(sequences.are_equal, left, right)
    return state.call(
        sequences.compare_lexicographically, known(getattr(operator, relation)), left, right
    )


def _is_short(value: TypedValue) -> bool:
    return value.is_known and issubclass(value.cls, tuple) and len(value.constant) <= FEW


def _compare_fields(
    state: State, relation: str, ones: list[TypedValue], others: list[TypedValue]
) -> TypedValue:
    code, end = state.code, state.label()
    if relation == "eq":
        if len(ones) != len(others):
            return known(False)
        same = ir.TRUE
        with suppress(Unreachable):
            for one, other in zip(ones, others, strict=True):
                if same.value == 0 or widen(one.type) not in (INT, CHAR, BOOL):
                    state.leave_if(code.negate(same), end, known(False))
                    same = ir.TRUE
                same = code.both(same, equal(state, one, other))
            state.leave(end, boolean(same))
        return state.land(end)

    with suppress(Unreachable):
        for one, other in zip(ones, others, strict=False):
            alike = state.label()
            with suppress(Unreachable):
                state.leave_if(equal(state, one, other), alike)
                state.leave(end, compare(state, relation, one, other))
            state.land(alike)
        state.leave(end, known(getattr(operator, relation)(len(ones), len(others))))
    return state.land(end)


def identical(state: State, left: TypedValue, right: TypedValue) -> Operand:
    classes_met = {class_of(each) for v in (left, right) for each in members_of(v.type)}
    if bool in classes_met and classes_met & {int, *HELD_AS} and not state.frame.source.is_library:
        state.inference.ask_for_class()
    if not (left.type == NONE.type or right.type == NONE.type):
        _unfold_if_identity_matters(state, (left, right), by_value=False)
    if same := _same_tag(state, left, right, operator.is_):
        return same
    for union, other in ((left, right), (right, left)):
        if isinstance(union.type, Union) and _is_singleton(other):
            return state.has_member(union, other.type)
    result = state.split_both(left, right, lambda a, b: boolean(_identical(state, a, b)))
    return bit_of(state, result)


def _identical(state: State, left: TypedValue, right: TypedValue) -> Operand:
    if left.cls is not right.cls:
        return ir.FALSE
    if left.cls is bool:
        return numbers.compare(state, "eq", left, right)
    if _is_singleton(left) or _is_singleton(right) or (left.is_known and right.is_known):
        return ir.constant(
            ir.BIT, left.is_known and right.is_known and left.constant is right.constant
        )
    if isinstance(left.type, Reference) and isinstance(right.type, Reference):
        return state.code.compare("eq", left.registers[0], right.registers[0])
    raise Obstacle(f"`is` cannot tell one {left.cls.__name__} from an equal one. Use `==`")


def contains(state: State, container: TypedValue, item: TypedValue) -> Operand:
    return truth(state, state.split(container, lambda each: _contains(state, each, item)))


def _contains(state: State, container: TypedValue, item: TypedValue) -> TypedValue:
    if folded := folded_operator(state, "contains", container, item):
        return folded
    if container.cls is tuple and (memory.is_tuple_struct(container) or _is_short(container)):
        end = state.label()
        with suppress(Unreachable):
            for field in members.fields_of(state, container):
                state.leave_if(equal(state, field, item), end, known(True))
            state.leave(end, known(False))
        return state.land(end)
    if (method := members.special(container, "__contains__")) is not MISSING:
        return state.call(method, container, item)
    return state.call(lookups.is_among, item, container)


def specialise_on_name(
    state: State, text: TypedValue, names: Iterable[str], action: Callable[[str], TypedValue]
) -> TypedValue:
    """Specialise `action` for each of the names that a string may equal, and trap on others."""
    if text.is_known:
        return action(text.constant)
    end = state.label()
    with suppress(Unreachable):
        for name in names:
            other = state.label()
            with suppress(Unreachable):
                state.leave_if(state.code.negate(equal(state, text, known(name))), other)
                state.leave(end, action(name))
            state.land(other)
        state.trap(ir.INEXACT)
    return state.land(end)
