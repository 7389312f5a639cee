"""The patterns of a `match` statement."""

import ast
from collections import deque
from contextlib import suppress

from cgt.compiler.front import comparisons, members, operators, targets, variables
from cgt.compiler.front.frames import Label
from cgt.compiler.front.signals import Dead, Obstacle
from cgt.compiler.front.state import State
from cgt.compiler.front.types import Value, known, record
from cgt.compiler.ir import Operand
from cgt.compiler.library.marks import Maker

SELF_MATCHING = (bool, int, float, str, tuple, list, set, frozenset, dict)
CAPTURES = Maker()


class Matcher:
    """Goes to `fails` unless the pattern matches. Python binds the names only once it has."""

    def __init__(self, state: State, fails: Label) -> None:
        self.state, self.fails = state, fails

    def bind(self, pattern: ast.pattern, subject: Value) -> None:
        captured = self.match(pattern, subject)
        for name, value in zip(_names(pattern), captured.pieces(), strict=True):
            variables.assign(self.state, name, value)

    def _require(self, condition: Operand) -> None:
        self.state.leave_if(self.state.code.negate(condition), self.fails)

    def match(self, pattern: ast.pattern, subject: Value) -> Value:
        """A record of what it captures, in the order of `_names`."""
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

    def _captured(self, pattern: ast.pattern, found: dict[str, Value]) -> Value:
        return record(CAPTURES, [found[name] for name in _names(pattern)])

    def _all(self, patterns: list[ast.pattern], subjects: list[Value]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for pattern, subject in zip(patterns, subjects, strict=True):
            captured = self.match(pattern, subject).pieces()
            found.update(zip(_names(pattern), captured, strict=True))
        return found

    def _any(self, patterns: list[ast.pattern], subject: Value) -> Value:
        state, end = self.state, self.state.label()
        with suppress(Dead):
            for pattern in patterns:
                other = state.label()
                with suppress(Dead):
                    state.leave(end, Matcher(state, other).match(pattern, subject))
                state.land(other)
            state.leave(self.fails)
        return state.land(end)

    def _open(self, pattern: ast.pattern, subject: Value) -> dict[str, Value]:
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
            self._require(targets.has_length_for(state, subject, len(parts), star))
            return self._all(parts, targets.unpacked(state, subject, len(parts), star))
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
            state.mistake(f"a {cls.constant.__name__} has fewer fields than this pattern")
        fields = [members.attribute(state, subject, name) for name in (*names, *pattern.kwd_attrs)]
        return self._all([*pattern.patterns, *pattern.kwd_patterns], fields)


def _names(pattern: ast.pattern) -> list[str]:
    captures = [each for each in ast.walk(pattern) if isinstance(each, ast.MatchAs | ast.MatchStar)]
    return sorted({each.name for each in captures if each.name})
