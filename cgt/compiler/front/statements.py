"""Translate statements. `RULES` maps each kind of syntax node to its function."""

import ast
import functools
import importlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from cgt.compiler import ir
from cgt.compiler.front import (
    Obstacle,
    Unreachable,
    expressions,
    functions,
    iteration,
    members,
    operators,
    set_displays,
    targets,
    variables,
)
from cgt.compiler.front.frames import Consumer, Handler, Label, ProgramPoint, VariableKey
from cgt.compiler.front.scopes import effects_of, is_cache
from cgt.compiler.front.state import POISON, Arguments, State
from cgt.compiler.front.targets import Matcher
from cgt.compiler.front.types import NONE, Reference, TypedValue, known
from cgt.compiler.library import intrinsics
from cgt.runtime import recipes

NEW_EACH_TIME = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.BinOp)


def run(state: State, statements: Iterable[ast.stmt]) -> None:
    frame = state.frame
    for node in statements:
        frame.node = node
        if frame.source.is_foreign:
            _run_one(state, node)
            continue
        before = ProgramPoint(state.code.block, state.variables.copy())
        try:
            _run_one(state, node)
        except Obstacle as obstacle:
            _recover(state, node, obstacle, before)


def _run_one(state: State, node: ast.stmt) -> None:
    if type(node) not in RULES:
        raise Obstacle(f"`{ast.unparse(node).split()[0]}` does not compile")
    RULES[type(node)](state, node)


def _recover(state: State, node: ast.stmt, obstacle: Obstacle, before: ProgramPoint) -> None:
    """Record an obstacle and go on translating, so that one message can list them all."""
    frame = state.frame
    frame.is_poisoned = True
    if obstacle.args:
        state.obstacles.setdefault(None if frame.source.is_own else frame.place, str(obstacle))
        library = recipes.for_module(frame.source.globals.get("__name__") or "")
        state.recipes.add(library or obstacle.recipe)
    poisoned = dict.fromkeys(variables.keys_of(state, effects_of([node])[0]), POISON)
    bodies = [getattr(node, name, []) for name in ("body", "orelse")]
    bodies += [case.body for case in getattr(node, "cases", ())]
    frame.loops.append((state.label(), state.label()))
    for body in [] if isinstance(node, ast.FunctionDef | ast.ClassDef) else bodies:
        state.resume(ProgramPoint(before.block, before.variables | poisoned))
        with suppress(Unreachable):
            run(state, body)
    frame.loops.pop()
    state.resume(ProgramPoint(before.block, before.variables | poisoned))


# Simple statements


def _expression(state: State, node: ast.Expr) -> None:
    if isinstance(node.value, ast.YieldFrom):
        assert state.frame.consumer
        iteration.iterate(state, state.evaluate(node.value.value), state.frame.consumer)
    else:
        state.evaluate(node.value)


def _assign(state: State, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is None:
        return
    value = state.evaluate(node.value)
    assigned = node.targets if isinstance(node, ast.Assign) else [node.target]
    is_new = value.is_known and value.cls in (list, dict) and isinstance(node.value, NEW_EACH_TIME)
    if is_new and getattr(assigned[0], "id", None) in state.frame.routine.changed:
        # The routine changes this constant, so copy it now. That saves the pass that unfolds it.
        value = state.call(intrinsics.copied, value, known(value.cls))
    for target in assigned:
        targets.assign(state, target, value)


def _augment(state: State, node: ast.AugAssign) -> None:
    def updated(old: TypedValue) -> TypedValue:
        operand = state.evaluate(node.value)
        state.frame.node = node
        return operators.in_place(state, expressions.BINARY[type(node.op)], old, operand)

    target = node.target
    if isinstance(target, ast.Name):
        old = variables.read(state, target.id)
        new = updated(old)
        # A container that is changed in place is still the same, unless the operand rebinds it.
        is_same = new is old and isinstance(old.type, Reference)
        if not (is_same and state.variables.get((state.frame.number, target.id)) is old):
            variables.assign(state, target.id, new)
    elif isinstance(target, ast.Subscript):
        container, index = state.evaluate(target.value), state.evaluate(target.slice)
        new = updated(operators.subscript(state, container, index))
        operators.set_item(state, container, index, new)
    else:
        owner = state.evaluate(target.value)
        old = members.attribute(state, owner, state.frame.source.mangled(target.attr))
        targets.set_attribute(state, owner, target.attr, updated(old))


def _delete(state: State, node: ast.Delete) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Subscript):
            raise Obstacle("`del` compiles only for an item or a slice")
        container, index = state.evaluate(target.value), state.evaluate(target.slice)
        state.apply(members.attribute(state, container, "__delitem__"), Arguments([index]))


def _return(state: State, node: ast.Return) -> None:
    value = state.evaluate(node.value) if node.value else NONE
    state.leave(state.frame.exit, NONE if state.frame.routine.is_generator else value)


def _raise(state: State, node: ast.Raise) -> None:
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    if isinstance(raised, ast.Name | ast.Attribute):
        cls = state.evaluate(raised)
        if cls.is_known and isinstance(cls.constant, type) and state.handler(cls.constant):
            if isinstance(node.exc, ast.Call):
                for argument in (*node.exc.args, *(each.value for each in node.exc.keywords)):
                    state.evaluate(argument)
            state.fail(cls.constant)
    state.trap(ir.RAISED)


def _assert(state: State, node: ast.Assert) -> None:
    if __debug__:
        expressions.choose(state, node.test, lambda: None, lambda: state.fail(AssertionError))


def _define(state: State, node: ast.FunctionDef) -> None:
    decorators = [state.evaluate(each) for each in node.decorator_list if not is_cache(each)]
    function = functions.closure(state, node)
    # A cache is left out, which shows only if the function reads something that changes.
    for cache in filter(is_cache, node.decorator_list):
        made_by = state.evaluate(cache.func if isinstance(cache, ast.Call) else cache)
        if not (made_by.is_known and made_by.constant in (functools.cache, functools.lru_cache)):
            raise Obstacle("a cache that is not one of functools does not compile")
        if any(isinstance(part, Reference) for part in function.type.walk()):
            raise Obstacle(
                "a cached function that reads something that can change does not compile"
            )
    for decorator in reversed(decorators):
        function = state.apply(decorator, Arguments([function]))
    variables.assign(state, node.name, function)


def _import(state: State, node: ast.Import | ast.ImportFrom) -> None:
    try:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                name = "." * node.level + (node.module or "")
                package = state.frame.source.globals.get("__package__")
                value = getattr(importlib.import_module(name, package), alias.name)
            elif alias.asname:
                value = importlib.import_module(alias.name)
            else:
                value = __import__(alias.name)
            variables.assign(state, alias.asname or alias.name.partition(".")[0], known(value))
    except (ImportError, AttributeError) as error:
        raise Obstacle(f"this import fails: {error}") from None


# Compound statements


def _if(state: State, node: ast.If) -> None:
    expressions.choose(
        state, node.test, lambda: run(state, node.body), lambda: run(state, node.orelse)
    )


@functools.lru_cache(4096)
def _effects(node: ast.For | ast.While) -> tuple[list[str], bool]:
    return effects_of([node.target if isinstance(node, ast.For) else node.test, *node.body])


def _assigned_in(state: State, node: ast.For | ast.While) -> list[VariableKey]:
    """List the variables that a loop may assign, including those of loops that it yields to."""
    names, yields = _effects(node)
    consumer = state.frame.consumer
    return variables.keys_of(state, names) + (consumer.assigns if yields and consumer else [])


def _body(state: State, node: ast.For | ast.While, broken: Label) -> None:
    frame, again = state.frame, state.label()
    frame.loops.append((broken, again))
    try:
        state.attempt(again, lambda: run(state, node.body))
    finally:
        frame.loops.pop()
    state.land(again)


def _for(state: State, node: ast.For) -> None:
    iterable, broken = set_displays.evaluate_iterable(state, node.iter), state.label()

    def take(item: TypedValue) -> None:
        targets.assign(state, node.target, item)
        _body(state, node, broken)

    with suppress(Unreachable):
        state.frame.node = node
        iteration.iterate(state, iterable, Consumer(take, _assigned_in(state, node)))
        run(state, node.orelse)
        state.arrive(broken)
    state.land(broken)


def _while(state: State, node: ast.While) -> None:
    over, broken = state.label(), state.label()

    def step() -> list[ir.Operand]:
        going = state.label()
        with suppress(Unreachable):
            expressions.decide(state, node.test, going, over)
        state.land(going)
        if not (state.frame.source.is_library or state.wraps):
            state.code.do("spend", ir.word(1))
        _body(state, node, broken)
        return []

    with suppress(Unreachable):
        state.loop(_assigned_in(state, node), [], step)
        state.land(over)
        run(state, node.orelse)
        state.arrive(broken)
    state.land(broken)


def _try(state: State, node: ast.Try) -> None:
    """Translate `try`. Only a raise in the same function of the IR is caught; others trap."""
    if node.finalbody:
        raise Obstacle("`finally` does not compile")
    handlers = [Handler(_caught_by(state, each), state.label()) for each in node.handlers]
    end, frame = state.label(), state.frame
    with suppress(Unreachable):
        frame.handlers += reversed(handlers)
        try:
            run(state, node.body)
        finally:
            del frame.handlers[-len(handlers) :]
        run(state, node.orelse)
        state.arrive(end)
    for handler, clause in zip(handlers, node.handlers, strict=True):
        with suppress(Unreachable):
            state.land(handler.label)
            if clause.name and _reads(clause, clause.name):
                state.trap(ir.RAISED)
            run(state, clause.body)
            state.arrive(end)
    state.land(end)


def _caught_by(state: State, clause: ast.ExceptHandler) -> tuple[type, ...]:
    caught = state.evaluate(clause.type) if clause.type else known(BaseException)
    if not caught.is_known:
        raise Obstacle("`except` compiles only with constant classes")
    return caught.constant if caught.cls is tuple else (caught.constant,)


def _reads(node: ast.AST, name: str) -> bool:
    return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(node))


def _match(state: State, node: ast.Match) -> None:
    subject, end = state.evaluate(node.subject), state.label()
    with suppress(Unreachable):
        for case in node.cases:
            fails = state.label()
            with suppress(Unreachable):
                Matcher(state, fails).bind(case.pattern, subject)
                if case.guard:
                    passes = state.label()
                    with suppress(Unreachable):
                        expressions.decide(state, case.guard, passes, fails)
                    state.land(passes)
                run(state, case.body)
                state.arrive(end)
            state.land(fails)
        state.arrive(end)
    state.land(end)


RULES: dict[type, Callable[[State, Any], None]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.FunctionDef: _define,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.If: _if,
    ast.For: _for,
    ast.While: _while,
    ast.Try: _try,
    ast.Match: _match,
    ast.Break: lambda state, _: state.leave(state.frame.loops[-1][0]),
    ast.Continue: lambda state, _: state.leave(state.frame.loops[-1][1]),
    ast.Pass: lambda *_: None,
    ast.Global: lambda *_: None,
    ast.Nonlocal: lambda *_: None,
}
