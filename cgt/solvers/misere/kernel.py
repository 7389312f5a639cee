"""Find misère forms, and who wins beside them, in the Python that compiles.

A large position is searched as its largest part with a *side*: the canonical form of all the rest.
A small part is replaced by its form too. So positions that play alike are searched only once. This
is the method of Lemoine and Viennot, who call the forms reduced canonical trees.

The searches recurse. To stop, one returns a negative status, which its callers hand back. Nothing
is lost, as each result is in a memo, and the same *goal* is then tried again. `buffer` is a stack
that holds the successors of the positions in hand, and is free from `top` on.
"""

from typing import NamedTuple, Protocol

from cgt.compiler.library.intrinsics import call_entry, restart
from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS, LAST, bits_of, reply, top_of
from cgt.solvers.misere.store import (
    CHAIN,
    COUNT,
    HEADER,
    HEAP,
    MISSING,
    VALUE,
    Forms,
    Memo,
    digest,
    mex,
)

# The tag of a record is | its part's number of moves, up to LARGEST | flags |.
SIZE_BITS = 7
LARGEST, TAG_BITS = (1 << SIZE_BITS) - 1, SIZE_BITS + FLAG_BITS
TAG = (1 << TAG_BITS) - 1
SMALL = 14  # moves of a part that is replaced by its form
MOVES_AS_WORK = 16  # of a part whose form is found, which count as much as one result does
DEEPEST = 100  # calls, past which the goal in hand is set aside for the one that it has come to

# The kinds of goal. Those before ADD are about a part.
FORM_OF, VALUE_OF, WINS, ADD, WINS_BESIDE, NEXT_HEAP, GIVE = range(7)
DONE, PAUSED, TOO_DEEP, BUFFER_FULL, FORMS_FULL, TRAPPED = range(0, -6, -1)

# The state. From KIND on, it is a goal: the one to try, or the one that lies too deep.
WORK, PARTS_HELD, PAIRS_HELD, FORMS_END, STAMPS, RESULT, KIND, FIRST, SECOND, RECORD = range(10)

# In the memo of parts, these stand in place of a side: for the part's form; for its value; and for
# where `given` has its successors, if Python has had to list them.
FOR_FORM, FOR_VALUE, FOR_SUCCESSORS = range((1 << 31) - 3, 1 << 31)
# In the memo of pairs, these are the low bits of the first word.
SUM, OUTCOME, DIGEST = range(3)
PLACE_BITS = 40  # of an index into `buffer`


class Source(Protocol):
    """The rules of a game, compiled or in Python."""

    def refuel(self) -> None: ...

    def expand(self, rules: int, context: int, buffer: Ints, at: int, top: int) -> int:
        """Write the successors of a record from `top`, and reply as compiled rules do."""


class CompiledSource(NamedTuple):
    def refuel(self) -> None:
        restart()  # or the kernel's own calls would use up the fuel of one position

    def expand(self, rules: int, context: int, buffer: Ints, at: int, top: int) -> int:
        return call_entry(rules, context, buffer, at, buffer, top)


class Searcher(NamedTuple):
    """The arrays of the searches. A part is given as the index of its record in `buffer`."""

    source: Source
    forms: Forms
    parts: Memo
    pairs: Memo
    buffer: Ints
    given: Ints
    state: Ints
    rules: int
    context: int

    # Canonical forms

    def form_of(self, at: int, top: int, depth: int) -> int:
        """Return the form of a part."""
        if (form := self.recalled(at, FOR_FORM)) != MISSING:
            return form
        if status := self.enter(FORM_OF, at, 0, depth):
            return status
        if (answer := self.expand(at, top)) < 0:
            return answer
        buffer, end, listed, total = self.buffer, top_of(answer), top, 0
        for part in range(top, end, self.parts.words):
            if (form := self.form_of(part, end, depth + 1)) < 0:
                return form
            if (total := self.add(total, form, end, depth + 1)) < 0:
                return total
            if buffer[part] & LAST:  # the options' forms take the place of their records
                buffer[listed] = total
                listed, total = listed + 1, 0
        buffer[listed] = 0
        if (form := self.make(top, listed + bits_of(answer))) < 0:
            return form
        self.state[WORK] -= (listed - top) // MOVES_AS_WORK
        return self.remember(at, FOR_FORM, form)

    def add(self, a: int, b: int, top: int, depth: int) -> int:
        """Return the form of a sum of two."""
        if not (a and b):
            return a + b
        if (form := self.recalled_pair(SUM, a, b)) != MISSING:
            return form
        return self.add_anew(a, b, top, depth)

    def add_anew(self, a: int, b: int, top: int, depth: int) -> int:
        words = self.forms.words
        count = words[a + COUNT] + words[b + COUNT]
        if status := self.enter(ADD, a, b, depth) or self.need_room(top + count):
            return status
        for index in range(count):
            moved, other = self.move_in(a, b, index)
            if (form := self.add(moved, other, top + index, depth + 1)) < 0:
                return form
            self.buffer[top + index] = form
        form = self.make(top, top + count)
        return form if form < 0 else self.remember_pair(SUM, a, b, form)

    def move_in(self, a: int, b: int, index: int) -> tuple[int, int]:
        """Return the two forms that a move in a sum leaves. The moves in `a` are counted first."""
        words = self.forms.words
        if index < words[a + COUNT]:
            return words[a + HEADER + index], b
        return words[b + HEADER + index - words[a + COUNT]], a

    def next_heap(self, heap: int, top: int) -> int:
        """Return the form of the Nim heap that has one more counter than another."""
        count = self.forms.words[heap + COUNT]
        if status := self.need_room(top + count):
            return status
        for index in range(count):
            self.buffer[top + index] = self.forms.words[heap + HEADER + index]
        self.buffer[top + count] = heap
        return self.make(top, top + count + 1)

    def make(self, first: int, last: int) -> int:
        """Return the form of the game whose options are in `buffer[first:last]`."""
        if first == last:
            return 0
        forms, buffer, state = self.forms, self.buffer, self.state
        if status := self.need_room(3 * last - 2 * first):
            return status
        state[STAMPS] += 1
        last = forms.stamp_distinct(buffer, first, last, state[STAMPS])
        key = digest(buffer, first, last) << 2 | DIGEST
        form = latest = max(0, self.pairs.get(key, buffer, 0, 0))
        while form:
            if forms.words[form + COUNT] == last - first and forms.are_stamped(form, state[STAMPS]):
                return form
            form = forms.words[form + CHAIN]
        for at in range(first, last):
            buffer[at + last - first] = forms.words[buffer[at] + VALUE]
        value = mex(buffer, last, 2 * last - first)
        if (form := forms.simpler(buffer, first, last, value, state[STAMPS])) != MISSING:
            return form
        form = int(state[FORMS_END])
        if form + HEADER + last - first > len(forms.words):
            state[RESULT] = form + HEADER + last - first
            return FORMS_FULL
        forms.write(form, buffer, first, last, value, latest)
        self.pairs.put(key, buffer, 0, 0, form)
        state[FORMS_END] = forms.end(form)
        state[PAIRS_HELD] += 1
        return form

    # Who wins

    def value_of(self, at: int, top: int, depth: int) -> int:
        """Return the misère Grundy value of a position, in a game that is not taken by parts."""
        if (value := self.recalled(at, FOR_VALUE)) != MISSING:
            return value
        if status := self.enter(VALUE_OF, at, 0, depth):
            return status
        if (answer := self.expand(at, top)) < 0:
            return answer
        end = top_of(answer)
        count = (end - top) // self.parts.words
        if status := self.need_room(end + count):
            return status
        for index in range(count):
            if (value := self.value_of(top + index * self.parts.words, end, depth + 1)) < 0:
                return value
            self.buffer[top + index] = value
        return self.remember(at, FOR_VALUE, mex(self.buffer, top, top + count) if count else 1)

    def wins_beside(self, a: int, b: int, depth: int) -> int:
        """Return 1 if the player to move wins the sum of two forms, and otherwise 0."""
        words = self.forms.words
        if words[b + HEAP]:
            return int(words[a + VALUE] != words[b + HEAP] - 1)
        if words[a + HEAP]:
            return int(words[b + VALUE] != words[a + HEAP] - 1)
        if (is_won := self.recalled_pair(OUTCOME, a, b)) != MISSING:
            return is_won
        return self.wins_beside_anew(a, b, depth)

    def wins_beside_anew(self, a: int, b: int, depth: int) -> int:
        if status := self.enter(WINS_BESIDE, a, b, depth):
            return status
        for index in range(self.forms.words[a + COUNT] + self.forms.words[b + COUNT]):
            moved, other = self.move_in(a, b, index)
            if (is_won := self.wins_beside(moved, other, depth + 1)) <= 0:
                return is_won or self.remember_pair(OUTCOME, a, b, 1)
        return self.remember_pair(OUTCOME, a, b, 0)

    def wins(self, at: int, side: int, top: int, depth: int) -> int:
        """Return 1 if the player to move wins a part beside a form, and otherwise 0."""
        if self.size(at) <= SMALL or self.recalled(at, FOR_FORM) != MISSING:
            form = self.form_of(at, top, depth)
            return form if form < 0 else self.wins_beside(form, side, depth)
        if (is_won := self.recalled(at, side)) != MISSING:
            return is_won
        if status := self.enter(WINS, at, side, depth):
            return status
        is_won = self.has_winning_move(at, side, top, depth + 1)
        return is_won if is_won < 0 else self.remember(at, side, is_won)

    def has_winning_move(self, at: int, side: int, top: int, depth: int) -> int:
        """Look first at the options that need no search, and then search the rest, smallest first.

        Those are queued after the successors, each as | size | part |, and then its side.
        """
        if (answer := self.expand(at, top)) < 0:
            return answer
        buffer, words, forms, queue = self.buffer, self.parts.words, self.forms, top_of(answer)
        if bits_of(answer) and forms.words[side + VALUE] == 0:  # a move leaves only the side
            return 1
        if queue == top and not bits_of(answer):  # the part has no move
            return int(forms.words[side + VALUE] != 0)
        end, free = queue, queue + 2 * (queue - top + forms.words[side + COUNT])
        if status := self.need_room(free):
            return status
        for part in range(top, queue, words):
            number = FOR_FORM if self.size(part) <= SMALL else side
            self.parts.prefetch(buffer[part] & ~TAG, buffer, part, number)
        largest, beside = top, side
        for part in range(top, queue, words):
            if part != largest:
                smaller = largest if self.size(part) > self.size(largest) else part
                largest += part - smaller
                if (form := self.form_of(smaller, free, depth)) < 0:
                    return form
                if (beside := self.add(beside, form, free, depth)) < 0:
                    return beside
            if buffer[part] & LAST:
                if self.size(largest) <= SMALL:
                    if (is_won := self.wins(largest, beside, free, depth)) <= 0:
                        return is_won or 1
                elif (is_won := self.recalled(largest, beside)) == 0:
                    return 1
                elif is_won == MISSING:
                    end = self.enqueue(queue, end, self.size(largest), largest, beside)
                largest, beside = part + words, side
        for place in range(side + HEADER, forms.end(side)):
            if (is_won := self.recalled(at, forms.words[place])) == 0:
                return 1
            if is_won == MISSING:
                end = self.enqueue(queue, end, self.size(at) + 1, at, forms.words[place])
        for entry in range(queue, end, 2):
            part = buffer[entry] & (1 << PLACE_BITS) - 1
            if (is_won := self.wins(part, buffer[entry + 1], free, depth)) <= 0:
                return is_won or 1
        return 0

    def enqueue(self, queue: int, end: int, size: int, part: int, side: int) -> int:
        """Insert an option into a queue in order, and return the new end of that."""
        buffer, entry, place = self.buffer, size << PLACE_BITS | part, end
        while place > queue and buffer[place - 2] > entry:
            buffer[place], buffer[place + 1] = buffer[place - 2], buffer[place - 1]
            place -= 2
        buffer[place], buffer[place + 1] = entry, side
        return end + 2

    def size(self, at: int) -> int:
        size: int = (self.buffer[at] & TAG) >> FLAG_BITS
        return size

    # The memos, the rules and the limits

    def recalled(self, at: int, number: int) -> int:
        self.source.refuel()
        return self.parts.get(self.buffer[at] & ~TAG, self.buffer, at, number)

    def remember(self, at: int, number: int, result: int) -> int:
        self.parts.put(self.buffer[at] & ~TAG, self.buffer, at, number, result)
        self.state[PARTS_HELD] += 1
        self.state[WORK] -= 1
        return result

    def recalled_pair(self, kind: int, a: int, b: int) -> int:
        self.source.refuel()
        return self.pairs.get(min(a, b) << 2 | kind, self.buffer, 0, max(a, b))

    def remember_pair(self, kind: int, a: int, b: int, result: int) -> int:
        self.pairs.put(min(a, b) << 2 | kind, self.buffer, 0, max(a, b), result)
        self.state[PAIRS_HELD] += 1
        self.state[WORK] -= 1
        return result

    def enter(self, kind: int, first: int, second: int, depth: int) -> int:
        """Return DONE, which is 0, if the search may go on to a new goal; or else a status."""
        state = self.state
        if state[WORK] <= 0:
            return PAUSED
        if kind < ADD:  # the driver audits this record, or expands it after a trap
            for word in range(self.parts.words):
                state[RECORD + word] = self.buffer[first + word]
        if depth < DEEPEST:
            return DONE
        state[KIND], state[FIRST], state[SECOND] = kind, first, second
        return TOO_DEEP

    def need_room(self, top: int) -> int:
        """Return DONE if `buffer[top]` exists, and otherwise BUFFER_FULL."""
        if top < len(self.buffer):
            return DONE
        self.state[RESULT] = top + 1
        return BUFFER_FULL

    def expand(self, at: int, top: int) -> int:
        """List a part's successors from `top`. Return the reply of the rules, or a status."""
        answer = self.source.expand(self.rules, self.context, self.buffer, at, top)
        if answer >= 0:
            return self.need_room(top_of(answer)) or answer
        if (start := self.recalled(at, FOR_SUCCESSORS)) == MISSING:
            self.state[RESULT] = answer
            return TRAPPED
        count = top_of(self.given[start])
        if status := self.need_room(top + count):
            return status
        for word in range(count):
            self.buffer[top + word] = self.given[start + 1 + word]
        return reply(top + count, bits_of(self.given[start]))


def pursue(
    source: Source,
    words: int,
    forms: Numbers,
    parts: Ints,
    pairs: Ints,
    buffer: Ints,
    given: Ints,
    state: Ints,
    rules: int,
    context: int,
) -> int:
    """Try the goal in the state, whose record starts the buffer. Return its status, negated."""
    source.refuel()
    memos = Memo(words, parts), Memo(1, pairs)
    searcher = Searcher(source, Forms(forms), *memos, buffer, given, state, rules, context)
    kind, first, second = state[KIND], state[FIRST], state[SECOND]
    if kind == FORM_OF:
        result = searcher.form_of(0, words, 0)
    elif kind == VALUE_OF:
        result = searcher.value_of(0, words, 0)
    elif kind == ADD:
        result = searcher.add(first, second, words, 0)
    elif kind == WINS:
        result = searcher.wins(0, second, words, 0)
    elif kind == WINS_BESIDE:
        result = searcher.wins_beside(first, second, 0)
    elif kind == NEXT_HEAP:
        result = searcher.next_heap(first, words)
    else:
        result = searcher.remember(0, FOR_SUCCESSORS, first)
    if result < 0:
        return -result
    state[RESULT] = result
    return DONE
