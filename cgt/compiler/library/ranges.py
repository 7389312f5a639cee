"""Ranges."""

from typing import Any

from cgt.compiler.library.primitives import give_up


def length(numbers: range) -> int:
    if numbers.step == 1:
        count = numbers.stop - numbers.start
    elif numbers.step > 0:
        count = (numbers.stop - numbers.start + numbers.step - 1) // numbers.step
    else:
        count = (numbers.start - numbers.stop - numbers.step - 1) // -numbers.step
    return count if count > 0 else 0


class Range:
    __len__ = length

    def __bool__(self: Any) -> bool:
        return length(self) > 0

    def __contains__(self: Any, number: Any) -> bool:
        if isinstance(number, float):
            give_up()
        if not isinstance(number, int):
            return False
        if self.step > 0:
            is_within = self.start <= number < self.stop
        else:
            is_within = self.stop < number <= self.start
        return bool(is_within and (number - self.start) % self.step == 0)

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            start, stop, step = index.indices(length(self))
            first, last = self.start + start * self.step, self.start + stop * self.step
            return range(first, last, step * self.step)
        if index < 0:
            index += length(self)
        if not 0 <= index < length(self):
            raise IndexError
        return self.start + (index | 0) * self.step

    def __reversed__(self: Any) -> Any:
        last = self.start + (length(self) - 1) * self.step
        return iter(range(last, self.start - self.step, -self.step))

    def __eq__(self: Any, other: Any) -> Any:
        return tuple(self) == tuple(other) if isinstance(other, range) else NotImplemented

    def index(self: Any, number: int) -> Any:
        if number not in self:
            raise ValueError
        return (number - self.start) // self.step


class Slice:
    def indices(self: Any, count: int) -> tuple[int, int, int]:
        step = 1 if self.step is None else self.step | 0
        if step == 0:
            raise ValueError
        if step > 0:
            return _within(self.start, 0, 0, count), _within(self.stop, count, 0, count), step
        return _within(self.start, count - 1, -1, count), _within(self.stop, -1, -1, count), step


def _within(bound: Any, default: int, least: int, count: int) -> int:
    if bound is None:
        return default
    index: int = bound | 0
    return max(index + count, least) if index < 0 else min(index, count + least)
