"""Translate expressions. `RULES` maps each kind of syntax node to its function."""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from cgt.compiler.front import (
    Obstacle,
    Unreachable,
    classes,
    comparisons,
    containers,
    functions,
    iteration,
    members,
    memory,
    operators,
    set_displays,
    variables,
)
from cgt.compiler.front.frames import Label
from cgt.compiler.front.scopes import Comprehension
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    KEYWORDS,
    NONE,
    TEMPLATE,
    Reference,
    TypedValue,
    Union,
    boolean,
    known,
    struct_of,
)
from cgt.compiler.front.variables import narrowed, only
from cgt.compiler.library import formats

BINARY = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
UNARY = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
RELATIONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
COLLECTED = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
MOST_SPREAD = 16  # items of a `*` argument that are passed one by one


def evaluate(state: State, node: ast.expr) -> TypedValue:
    if type(node) not in RULES:
        raise Obstacle(f"`{ast.unparse(node):.40}` does not compile")
    return RULES[type(node)](state, node)


def _operands(state: State, node: ast.expr, *operands: ast.expr) -> list[TypedValue]:
    """Evaluate a node's operands, and then make the node the current one for messages."""
    values = [evaluate(state, operand) for operand in operands]
    state.frame.node = node
    return values


# Conditions


def decide(state: State, node: ast.expr, yes: Label, no: Label) -> NoReturn:
    """Translate a condition as jumps to `yes` or `no`, with short circuits and type narrowing."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        decide(state, node.operand, no, yes)
    if isinstance(node, ast.BoolOp):
        for operand in node.values[:-1]:
            following = state.label()
            labels = (following, no) if isinstance(node.op, ast.And) else (yes, following)
            with suppress(Unreachable):
                decide(state, operand, *labels)
            state.land(following)
        decide(state, node.values[-1], yes, no)
    value = _chain(state, node, no) if isinstance(node, ast.Compare) else evaluate(state, node)
    bit = comparisons.truth(state, value)
    if bit.value is not None:
        state.leave(yes if bit.value else no)
    knowledge = narrowed(state, node)
    for point, learnt, label in zip(state.branch(bit), knowledge, (yes, no), strict=True):
        point.variables.update(learnt)
        state.add_edge(point, label)
    raise Unreachable


def choose(
    state: State,
    test: ast.expr,
    yes: Callable[[], TypedValue | None],
    no: Callable[[], TypedValue | None],
) -> TypedValue:
    """Translate `if test: yes() else: no()`, and merge the two results."""
    if_so, if_not, end = state.label(), state.label(), state.label()
    with suppress(Unreachable):
        decide(state, test, if_so, if_not)
    for label, action in ((if_so, yes), (if_not, no)):
        with suppress(Unreachable):
            state.land(label)
            state.arrive(end, action() or NONE)
    return state.land(end)


def _conditional(state: State, node: ast.IfExp) -> TypedValue:
    return choose(
        state, node.test, lambda: evaluate(state, node.body), lambda: evaluate(state, node.orelse)
    )


def _boolean(state: State, node: ast.BoolOp) -> TypedValue:
    end, stops_at = state.label(), isinstance(node.op, ast.Or)
    with suppress(Unreachable):
        for operand in node.values[:-1]:
            value = evaluate(state, operand)
            bit = comparisons.truth(state, value)
            kept = known(stops_at) if value.cls is bool else value
            if stops_at and isinstance(value.type, Union):
                kept = only(value, [each for each in value.pieces() if each.type != NONE.type])
            state.leave_if(bit if stops_at else state.code.negate(bit), end, kept)
        state.leave(end, evaluate(state, node.values[-1]))
    return state.land(end)


def _chain(state: State, node: ast.Compare, fails: Label) -> TypedValue:
    """Translate `a < b < c` and return its last comparison. Jump to `fails` at a false one."""
    left, result = evaluate(state, node.left), None
    for relation, operand in zip(node.ops, node.comparators, strict=True):
        if result:
            state.leave_if(state.code.negate(comparisons.truth(state, result)), fails, known(False))
        if isinstance(relation, ast.In | ast.NotIn) and isinstance(operand, ast.List):
            operand = ast.Tuple(operand.elts, ast.Load())  # which needs no memory
        (right,) = _operands(state, node, operand)
        result, left = _relate(state, relation, left, right), right
    assert result
    return result


def _relate(state: State, relation: ast.cmpop, left: TypedValue, right: TypedValue) -> TypedValue:
    if type(relation) in RELATIONS:
        return comparisons.compare(state, RELATIONS[type(relation)], left, right)
    if isinstance(relation, ast.Is | ast.IsNot):
        bit = comparisons.identical(state, left, right)
    else:
        bit = comparisons.contains(state, right, left)
    return boolean(bit if isinstance(relation, ast.Is | ast.In) else state.code.negate(bit))


def _compare(state: State, node: ast.Compare) -> TypedValue:
    end = state.label()
    state.attempt(end, lambda: _chain(state, node, end))
    return state.land(end)


# Operators


def _binary(state: State, node: ast.BinOp) -> TypedValue:
    return operators.binary(
        state, BINARY[type(node.op)], *_operands(state, node, node.left, node.right)
    )


def _unary(state: State, node: ast.UnaryOp) -> TypedValue:
    (operand,) = _operands(state, node, node.operand)
    if isinstance(node.op, ast.Not):
        return boolean(state.code.negate(comparisons.truth(state, operand)))
    return operators.unary(state, UNARY[type(node.op)], operand)


def _subscript(state: State, node: ast.Subscript) -> TypedValue:
    return operators.subscript(state, *_operands(state, node, node.value, node.slice))


def _slice(state: State, node: ast.Slice) -> TypedValue:
    bounds = (node.lower, node.upper, node.step)
    return struct_of(slice, [evaluate(state, bound) if bound else NONE for bound in bounds])


def _attribute(state: State, node: ast.Attribute) -> TypedValue:
    (owner,) = _operands(state, node, node.value)
    return members.attribute(state, owner, state.frame.source.mangled(node.attr))


def _named(state: State, node: ast.NamedExpr) -> TypedValue:
    value = evaluate(state, node.value)
    variables.assign(state, node.target.id, value)
    return value


# Displays


def _spread(state: State, nodes: list[ast.expr]) -> list[TypedValue]:
    """Evaluate the items of a display, starred or not, as sequences to be concatenated."""
    runs = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            runs.append(struct_of(tuple, [evaluate(state, node)]))
            continue
        run = iteration.as_sequence(state, *_operands(state, node, node.value))
        is_safe = run.cls is not None and (
            not isinstance(run.type, Reference) or all(map(_has_no_effect, nodes[len(runs) + 1 :]))
        )
        runs.append(run if is_safe else state.call(tuple, run))
    return runs


def _has_no_effect(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Call | ast.Yield | ast.Starred) for each in ast.walk(node))


def _concatenated(state: State, cls: type, runs: list[TypedValue]) -> TypedValue:
    if all(run.is_known for run in runs):
        items = known(tuple([item for run in runs for item in run.constant]))
        return items if cls is tuple else state.call(cls, items)
    return operators.concatenated(state, cls, runs)


def _tuple(state: State, node: ast.Tuple) -> TypedValue:
    if not any(isinstance(item, ast.Starred) for item in node.elts):
        return struct_of(tuple, [evaluate(state, item) for item in node.elts])
    return _concatenated(state, tuple, _spread(state, node.elts))


def _list(state: State, node: ast.List) -> TypedValue:
    runs = _spread(state, node.elts)
    state.frame.node = node
    return _concatenated(state, list, runs) if runs else containers.empty(state, list)


def _dict(state: State, node: ast.Dict) -> TypedValue:
    runs = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            runs.append(struct_of(tuple, [struct_of(tuple, _operands(state, node, key, value))]))
        else:
            items = members.attribute(state, evaluate(state, value), "items")
            runs.append(state.call(tuple, state.apply(items, Arguments([]))))
    state.frame.node = node
    if not runs:
        return containers.empty(state, dict)
    return state.call(dict, _concatenated(state, tuple, runs))


def _comprehension(state: State, node: Comprehension) -> TypedValue:
    if any(clause.is_async for clause in node.generators):
        raise Obstacle("`async` does not compile")
    source = [set_displays.evaluate_first_iterable(state, node.generators[0].iter)]
    state.frame.node = node
    items = state.apply(functions.closure(state, node), Arguments(source))
    return state.call(COLLECTED[type(node)], items) if type(node) in COLLECTED else items


def _template(state: State, node: ast.JoinedStr) -> TypedValue:
    parts = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(state, part.value)
            spec = evaluate(state, part.format_spec) if part.format_spec else known("")
            conversion = known(chr(part.conversion) if part.conversion > 0 else "")
            parts.append(struct_of(tuple, [value, conversion, spec]))
        else:
            parts.append(struct_of(tuple, [evaluate(state, part), known(""), known("")]))
    state.frame.node = node
    if all(part.is_known for part in parts):
        return state.call(formats.constant_f_string, struct_of(tuple, parts))
    template = struct_of(TEMPLATE, parts)
    may_change = any(isinstance(part, Reference) for part in template.type.walk())
    if may_change or state.handler(ValueError) or state.handler(TypeError):
        # Format it now: by a later use, a list may have changed or the handler be out of scope.
        return state.split(template, lambda text: text)
    return template


# Calls


def _call(state: State, node: ast.Call) -> TypedValue:
    callee = evaluate(state, node.func)
    if callee.is_known and callee.constant is super and not node.args:
        receiver = variables.read(state, state.frame.routine.parameters()[0])
        return state.call(super, variables.read(state, "__class__"), receiver)
    arguments = _positional(state, node.args)
    return _with_keywords(state, node, callee, arguments, node.keywords)


def _positional(state: State, nodes: list[ast.expr]) -> Arguments:
    if not any(isinstance(node, ast.Starred) for node in nodes):
        return Arguments([evaluate(state, node) for node in nodes])
    given: list[TypedValue] = []
    runs = _spread(state, nodes)
    for index, run in enumerate(runs):
        length = memory.length_of(state, run).value
        if length is None or (length > MOST_SPREAD and not run.is_known):
            return Arguments(given, rest=operators.concatenated(state, tuple, runs[index:]))
        given += iteration.fixed_items(state, run) or []
    return Arguments(given)


def _with_keywords(
    state: State, node: ast.Call, callee: TypedValue, arguments: Arguments, left: list[ast.keyword]
) -> TypedValue:
    if not left:
        state.frame.node = node
        return state.apply(callee, arguments)
    keyword, *left = left

    def go_on(more: dict[str, TypedValue]) -> TypedValue:
        extended = arguments._replace(keywords={**arguments.keywords, **more})
        return _with_keywords(state, node, callee, extended, left)

    given = keyword.value
    if keyword.arg:
        return go_on({keyword.arg: evaluate(state, given)})
    if isinstance(given, ast.Dict) and len(given.keys) == 1 and given.keys[0]:
        # As in replace(position, **{side: hand}), where the name is that of some field.
        name, value = _operands(state, node, given.keys[0], given.values[0])
        owners = [*callee.pieces(), *arguments.positional][:1]
        names = [
            each for owner in owners if owner.cls for each in classes.attribute_names(owner.cls)
        ]
        return comparisons.specialise_on_name(
            state, name, names, lambda field: go_on({field: value})
        )
    mapping = evaluate(state, given)
    if mapping.is_known:
        return go_on({name: known(value) for name, value in mapping.constant.items()})
    if mapping.type.cls is not KEYWORDS:
        raise Obstacle("`**` compiles only before a constant, or a display of one pair")
    pairs = [members.fields_of(state, pair) for pair in mapping.pieces()]
    return go_on({name.constant: value for name, value in pairs})


def _yield(state: State, node: ast.Yield) -> TypedValue:
    assert state.frame.consumer
    state.frame.consumer.take(evaluate(state, node.value) if node.value else NONE)
    return NONE


RULES: dict[type, Callable[[State, Any], TypedValue]] = {
    ast.Constant: lambda _, node: known(node.value),
    ast.Name: lambda state, node: variables.read(state, node.id),
    ast.NamedExpr: _named,
    ast.IfExp: _conditional,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Attribute: _attribute,
    ast.Tuple: _tuple,
    ast.List: _list,
    ast.Set: set_displays.evaluate,
    ast.Dict: _dict,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.DictComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.JoinedStr: _template,
    ast.Lambda: functions.closure,
    ast.Call: _call,
    ast.Yield: _yield,
}
