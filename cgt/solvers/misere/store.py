"""Misère canonical forms in an array, and memos, in the Python that compiles.

A form is known by the index at which it starts, so its options have lower numbers than it has:

    | COUNT of options | VALUE | HEAP | CHAIN | STAMP | an option | another | ...

The game 0 is at index 0. values/misere/form.py states the rule by which forms are simplified.
"""

from typing import NamedTuple

from cgt.compiler.library.intrinsics import prefetch, xorshift_multiply
from cgt.model.arrays import Ints, Numbers
from cgt.solvers.packed.probing import MIXER

COUNT, VALUE, HEAP, CHAIN, STAMP, HEADER = range(6)
ZERO = (0, 1, 1, 0, 0)  # the misère Grundy value is 1. HEAP is 1 more than a Nim heap's size, or 0
MOST_WORDS = (1 << 31) - 4  # so that a form's number fits in half a word, with some to spare

MISSING = -1
HALF, LOW_HALF = 32, (1 << 32) - 1
LOW_60_BITS = (1 << 60) - 1


class Memo(NamedTuple):
    """A hash table from a record and a number to another number. It probes linearly.

        a slot:   | the record's first word | its others ... | the number | 1 + the result |

    The first word is passed by itself, so that it can be given without its tag. The others are
    read from some records, after an index.
    """

    words: int  # of a record
    slots: Ints  # as many as some power of 2

    def home(self, first: int, records: Ints, at: int, number: int) -> int:
        mixed = xorshift_multiply(first, HALF, MIXER) ^ number
        for word in range(1, self.words):
            mixed = xorshift_multiply(mixed, HALF, MIXER) ^ records[at + word]
        mixed = xorshift_multiply(xorshift_multiply(mixed, HALF, MIXER), 29, MIXER)
        width = self.words + 1
        return (mixed >> 24 & len(self.slots) // width - 1) * width

    def find(self, first: int, records: Ints, at: int, number: int) -> int:
        """Return the slot that holds a key, or the empty one where it belongs."""
        words, slots = self.words, self.slots
        slot = self.home(first, records, at, number)
        while slots[slot + words]:
            differs = (slots[slot] ^ first) | (slots[slot + words] >> HALF ^ number)
            for word in range(1, words):
                differs |= slots[slot + word] ^ records[at + word]
            if not differs:
                break
            slot = slot + words + 1 if slot + words + 1 < len(slots) else 0
        return slot

    def prefetch(self, first: int, records: Ints, at: int, number: int) -> None:
        prefetch(self.slots, self.home(first, records, at, number))

    def get(self, first: int, records: Ints, at: int, number: int) -> int:
        """Return a key's result, or MISSING."""
        last: int = self.slots[self.find(first, records, at, number) + self.words]
        return (last & LOW_HALF) - 1

    def put(self, first: int, records: Ints, at: int, number: int, result: int) -> None:
        slot = self.find(first, records, at, number)
        self.slots[slot], self.slots[slot + self.words] = first, number << HALF | result + 1
        for word in range(1, self.words):
            self.slots[slot + word] = records[at + word]


def rehash(words: int, slots: Ints, old: Ints) -> int:
    """Copy the filled slots of `old` into a memo."""
    memo = Memo(words, slots)
    for at in range(0, len(old), words + 1):
        if last := old[at + words]:
            memo.put(old[at], old, at, last >> HALF, (last & LOW_HALF) - 1)
    return 0


class Forms(NamedTuple):
    """The array of forms. The options of the one in hand are those that bear the latest stamp."""

    words: Numbers

    def end(self, form: int) -> int:
        count: int = self.words[form + COUNT]
        return form + HEADER + count

    def stamp_distinct(self, listed: Ints, first: int, last: int, stamp: int) -> int:
        """Stamp the forms in `listed[first:last]`, drop repeats, and return their new end."""
        end = first
        for at in range(first, last):
            form = listed[at]
            if self.words[form + STAMP] != stamp:
                self.words[form + STAMP], listed[end] = stamp, form
                end += 1
        return end

    def has_option(self, form: int, option: int) -> bool:
        at = form + HEADER
        while at < self.end(form) and self.words[at] != option:
            at += 1
        return at < self.end(form)

    def are_stamped(self, form: int, stamp: int) -> bool:
        """Return whether all of a form's options bear a stamp."""
        at = form + HEADER
        while at < self.end(form) and self.words[self.words[at] + STAMP] == stamp:
            at += 1
        return at == self.end(form)

    def simpler(self, listed: Ints, first: int, last: int, value: int, stamp: int) -> int:
        """Return the form to which a game with some options simplifies, or MISSING.

        Any option that it lacks reverts to it, and so is newer. The newest must be one of those.
        """
        newest = 0
        for at in range(first, last):
            newest = max(newest, listed[at])
        for place in range(newest + HEADER, self.end(newest)):
            simpler: int = self.words[place]
            if self.words[simpler + VALUE] == value and self.are_stamped(simpler, stamp):
                reverting = 0
                for at in range(first, last):
                    reverting += listed[at] > simpler and self.has_option(listed[at], simpler)
                if reverting + self.words[simpler + COUNT] == last - first:
                    return simpler
        return MISSING

    def write(self, form: int, listed: Ints, first: int, last: int, value: int, chain: int) -> None:
        """Write a new form. It is a Nim heap if its options are, and none is too large."""
        count, heaps = last - first, 0
        for at in range(first, last):
            self.words[form + HEADER + at - first] = listed[at]
            heaps += 0 < self.words[listed[at] + HEAP] <= count
        self.words[form + COUNT], self.words[form + VALUE] = count, value
        self.words[form + HEAP] = count + 1 if heaps == count else 0
        self.words[form + CHAIN] = chain


def mex(listed: Ints, first: int, last: int) -> int:
    """Return the least number that is not in `listed[first:last]`. It writes beyond those."""
    count = last - first
    for value in range(count + 1):
        listed[last + value] = 0
    for at in range(first, last):
        listed[last + min(listed[at], count)] = 1
    value = 0
    while value < count and listed[last + value]:
        value += 1
    return value


def digest(listed: Ints, first: int, last: int) -> int:
    """Hash some forms to 60 bits, whatever their order."""
    total = 0
    for at in range(first, last):
        total += xorshift_multiply(xorshift_multiply(listed[at] + 1, HALF, MIXER), 29, MIXER) >> 4
    return total & LOW_60_BITS
