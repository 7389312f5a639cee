"""Translate what binds values to targets: assignment, unpacking and the patterns of `match`."""

import ast
from collections import deque
from contextlib import suppress

from cgt.compiler import ir
from cgt.compiler.front import (
    Obstacle,
    Unreachable,
    comparisons,
    containers,
    iteration,
    members,
    memory,
    operators,
    variables,
)
from cgt.compiler.front.frames import Label
from cgt.compiler.front.state import State
from cgt.compiler.front.types import TypedValue, known, struct_of
from cgt.compiler.ir import Operand
from cgt.compiler.library.marks import SyntheticClass


def assign(state: State, target: ast.expr, value: TypedValue) -> None:
    if isinstance(target, ast.Name):
        variables.assign(state, target.id, value)
    elif isinstance(target, ast.Subscript):
        container, index = state.evaluate(target.value), state.evaluate(target.slice)
        state.frame.node = target
        operators.set_item(state, container, index, value)
    elif isinstance(target, ast.Attribute):
        set_attribute(state, state.evaluate(target.value), target.attr, value)
    elif isinstance(target, ast.Tuple | ast.List):
        if len(target.elts) == 1 and not isinstance(target.elts[0], ast.Starred):
            # As in `(king,) = cells`: one item has only one order.
            value = state.split(value, lambda each: memory.in_any_order(state, each))
        state.split(
            iteration.as_sequence(state, value), lambda each: _unpack(state, target.elts, each)
        )
    else:
        raise Obstacle(f"assigning to `{ast.unparse(target)}` does not compile")


def set_attribute(state: State, owner: TypedValue, name: str, value: TypedValue) -> None:
    name = state.frame.source.mangled(name)
    state.split(owner, lambda each: members.set_attribute(state, each, name, value))


def _unpack(state: State, targets: list[ast.expr], sequence: TypedValue) -> None:
    star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    state.require(has_length_for(state, sequence, len(targets), star), ValueError)
    for target, item in zip(targets, unpacked(state, sequence, len(targets), star), strict=True):
        assign(state, target.value if isinstance(target, ast.Starred) else target, item)


def has_length_for(state: State, sequence: TypedValue, count: int, star: int | None) -> ir.Operand:
    length = memory.length_of(state, sequence)
    if star is None:
        return state.code.compare("eq", length, count)
    return state.code.compare("sge", length, count - 1)


def unpacked(state: State, sequence: TypedValue, count: int, star: int | None) -> list[TypedValue]:
    """Unpack a sequence into `count` values. The one at index `star`, if any, is a list."""
    code, length = state.code, memory.length_of(state, sequence)
    constants = list(sequence.constant) if sequence.is_known else None
    values = []
    for at in range(count):
        if at == star:
            values.append(_middle(state, sequence, at, count - 1 - at))
            continue
        index = ir.word(at) if star is None or at < star else code.binary("sub", length, count - at)
        values.append(
            known(constants[index.value]) if constants else memory.item_at(state, sequence, index)
        )
    return values


def _middle(state: State, sequence: TypedValue, before: int, after: int) -> TypedValue:
    if memory.is_tuple_struct(sequence):
        fields = sequence.pieces()
        return containers.assembled(state, list, fields[before : len(fields) - after])
    items = memory.items_of(state, sequence)
    length = state.code.binary("sub", items.length, before + after)
    pointer = memory.address(state, items, ir.word(before))
    return containers.assembled(state, list, [memory.Items(items.type, pointer, length)])


# The patterns of a `match` statement


SELF_MATCHING = (bool, int, float, str, tuple, list, set, frozenset, dict)
CAPTURES = SyntheticClass()


class Matcher:
    """Translates a pattern, which jumps to `fails` unless it matches.

    As in Python, names are bound only once the whole pattern has matched.
    """

    def __init__(self, state: State, fails: Label) -> None:
        self.state, self.fails = state, fails

    def bind(self, pattern: ast.pattern, subject: TypedValue) -> None:
        captured = self.match(pattern, subject)
        for name, value in zip(_captured_names(pattern), captured.pieces(), strict=True):
            variables.assign(self.state, name, value)

    def _require(self, condition: Operand) -> None:
        self.state.leave_if(self.state.code.negate(condition), self.fails)

    def match(self, pattern: ast.pattern, subject: TypedValue) -> TypedValue:
        """Match a subject, and return a struct of its captures, in the order of their names."""
        state, found = self.state, {}
        if isinstance(pattern, ast.MatchValue):
            self._require(comparisons.equal(state, subject, state.evaluate(pattern.value)))
        elif isinstance(pattern, ast.MatchSingleton):
            self._require(comparisons.identical(state, subject, known(pattern.value)))
        elif isinstance(pattern, ast.MatchAs | ast.MatchStar):
            inner = getattr(pattern, "pattern", None)
            found = self._all([inner], [subject]) if inner else {}
            found[pattern.name or "_"] = subject
        elif isinstance(pattern, ast.MatchOr):
            return self._any(pattern.patterns, subject)
        else:
            return state.split(
                subject, lambda each: self._captured(pattern, self._open(pattern, each))
            )
        return self._captured(pattern, found)

    def _captured(self, pattern: ast.pattern, found: dict[str, TypedValue]) -> TypedValue:
        return struct_of(CAPTURES, [found[name] for name in _captured_names(pattern)])

    def _all(
        self, patterns: list[ast.pattern], subjects: list[TypedValue]
    ) -> dict[str, TypedValue]:
        found: dict[str, TypedValue] = {}
        for pattern, subject in zip(patterns, subjects, strict=True):
            captured = self.match(pattern, subject).pieces()
            found.update(zip(_captured_names(pattern), captured, strict=True))
        return found

    def _any(self, patterns: list[ast.pattern], subject: TypedValue) -> TypedValue:
        state, end = self.state, self.state.label()
        with suppress(Unreachable):
            for pattern in patterns:
                other = state.label()
                with suppress(Unreachable):
                    state.leave(end, Matcher(state, other).match(pattern, subject))
                state.land(other)
            state.leave(self.fails)
        return state.land(end)

    def _open(self, pattern: ast.pattern, subject: TypedValue) -> dict[str, TypedValue]:
        """Match the parts of a subject whose class is known."""
        state = self.state
        if isinstance(pattern, ast.MatchSequence):
            if subject.cls is range:
                subject = state.call(tuple, subject)
            if not issubclass(subject.cls, tuple | list | deque):
                state.leave(self.fails)
            parts = pattern.patterns
            star = next(
                (at for at, each in enumerate(parts) if isinstance(each, ast.MatchStar)), None
            )
            self._require(has_length_for(state, subject, len(parts), star))
            return self._all(parts, unpacked(state, subject, len(parts), star))
        if isinstance(pattern, ast.MatchMapping) and not pattern.rest:
            if not issubclass(subject.cls, dict):
                state.leave(self.fails)
            keys = list(map(state.evaluate, pattern.keys))
            for key in keys:
                self._require(comparisons.contains(state, subject, key))
            return self._all(
                pattern.patterns, [operators.subscript(state, subject, k) for k in keys]
            )
        if not isinstance(pattern, ast.MatchClass):
            raise Obstacle("a pattern with `**` does not compile")
        cls = state.evaluate(pattern.cls)
        self._require(comparisons.truth(state, state.call(isinstance, subject, cls)))
        if cls.constant in SELF_MATCHING and not pattern.kwd_patterns:
            return self._all(pattern.patterns, [subject] * len(pattern.patterns))
        names = getattr(cls.constant, "__match_args__", ())[: len(pattern.patterns)]
        if len(names) < len(pattern.patterns):
            state.trap_on_error(f"a {cls.constant.__name__} has fewer fields than this pattern")
        fields = [members.attribute(state, subject, name) for name in (*names, *pattern.kwd_attrs)]
        return self._all([*pattern.patterns, *pattern.kwd_patterns], fields)


def _captured_names(pattern: ast.pattern) -> list[str]:
    captures = [each for each in ast.walk(pattern) if isinstance(each, ast.MatchAs | ast.MatchStar)]
    return sorted({each.name for each in captures if each.name})
