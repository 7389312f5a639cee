"""The methods of `range` and `slice`, each of which is stored as a struct of three fields."""

from collections.abc import Collection, Iterator
from typing import Protocol

from cgt.compiler.library.intrinsics import as_index, is_integer, trap
from cgt.compiler.library.lookups import is_among


class _Range(Collection[int], Protocol):
    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...
    @property
    def step(self) -> int: ...


class _Slice(Protocol):
    @property
    def start(self) -> object: ...
    @property
    def stop(self) -> object: ...
    @property
    def step(self) -> object: ...


def length(numbers: _Range) -> int:
    if numbers.step == 1:
        count = numbers.stop - numbers.start
    elif numbers.step > 0:
        count = (numbers.stop - numbers.start + numbers.step - 1) // numbers.step
    else:
        count = (numbers.start - numbers.stop - numbers.step - 1) // -numbers.step
    return count if count > 0 else 0


class Range:
    __len__ = length

    def __bool__(self: _Range) -> bool:
        return length(self) > 0

    def __contains__(self: _Range, item: object) -> bool:
        if item is None:
            return False
        if not is_integer(item):  # it may still equal an int, as a Fraction may
            return is_among(item, self)
        number = as_index(item)
        if self.step > 0:
            is_within = self.start <= number < self.stop
        else:
            is_within = self.stop < number <= self.start
        return bool(is_within and (number - self.start) % self.step == 0)

    def __getitem__(self: _Range, index: object) -> int | range:
        if isinstance(index, slice):
            start, stop, step = index.indices(length(self))
            first, last = self.start + start * self.step, self.start + stop * self.step
            return range(first, last, step * self.step)
        place = as_index(index)
        if place < 0:
            place += length(self)
        if not 0 <= place < length(self):
            raise IndexError
        return self.start + place * self.step

    def __reversed__(self: _Range) -> Iterator[int]:
        last = self.start + (length(self) - 1) * self.step
        return iter(range(last, self.start - self.step, -self.step))

    def __eq__(self: _Range, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, range) else NotImplemented

    def index(self: _Range, number: int, /) -> int:
        if not is_integer(number):
            trap()
        if number not in self:
            raise ValueError
        return (as_index(number) - self.start) // self.step


class Slice:
    def indices(self: _Slice, length: int, /) -> tuple[int, int, int]:
        count = as_index(length)
        if count < 0:
            raise ValueError
        step = 1 if self.step is None else as_index(self.step)
        if step == 0:
            raise ValueError
        if step > 0:
            return _within(self.start, 0, 0, count), _within(self.stop, count, 0, count), step
        return _within(self.start, count - 1, -1, count), _within(self.stop, -1, -1, count), step


def _within(bound: object, default: int, least: int, count: int) -> int:
    """Clamp one bound of a slice, as `slice.indices` does."""
    if bound is None:
        return default
    index = as_index(bound)
    return max(index + count, least) if index < 0 else min(index, count + least)
