"""Find the canonical forms of a graph's parts, doing each distinct piece of arithmetic once.

Most parts have options of the same values as some earlier part's. So a kernel numbers the distinct
*terms*, each a sum A + B or a game {A, B | C} of earlier terms, and Python evaluates only those.
This is hash-consing. A term is held as a set of operands:

    operand = | the number of an earlier term | its role (two bits) |

Term 0 has no operand, and is the game 0. Nor have those after it that stand for known forms.
"""

from typing import NamedTuple

import numpy as np

from cgt.model.arrays import Ints, Numbers
from cgt.model.cases import LEFT, RIGHT
from cgt.model.flags import FLAG_BITS, LAST, SECOND
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.numbered import Adjacency
from cgt.solvers.packed.memory import MemoryAccount
from cgt.values.loopy.values import AnyValue

LEFT_OPTION, RIGHT_OPTION, FIRST_SUMMAND, SECOND_SUMMAND = range(4)
ROLE_BITS = 2
ROLES = 1 << ROLE_BITS
COUNT, STAMP = range(2)  # the state that is kept between calls
SPREAD = 0x9E3779B1  # an odd multiplier that scatters small numbers
BATCH = 256  # parts between evaluations, which show what terms are equal


class Terms(NamedTuple):
    """A hash table of terms, with chains. Term t has `operands[ends[t]:ends[t + 1]]`."""

    heads: Ints  # by hash, the latest term, or 0
    chain: Ints  # by term, the one before it with the same hash, or 0
    ends: Ints
    operands: Ints
    equal: Ints  # by term, the first that is known to have the same value
    stamps: Ints  # by operand, the last look-up that had it
    state: Ints

    def number(self, given: Ints, first: int, last: int) -> int:
        """Return a term with the value that `given[first:last]` make, adding one if need be."""
        self.state[STAMP] += 1
        count, stamp = self.state[COUNT], self.state[STAMP]
        start = end = self.ends[count]
        hashed = 0  # a sum, as the order of the operands is of no account
        for index in range(first, last):
            operand = given[index]
            if self.stamps[operand] != stamp:
                self.stamps[operand], self.operands[end] = stamp, operand
                end += 1
                scattered = (operand + 1) * SPREAD & 0x7FFFFFFF
                hashed += scattered * scattered >> 24
        if start == end:
            return 0
        slot = hashed & (len(self.heads) - 1)
        term = self.heads[slot]
        while term:
            if self.is_stamped(term, end - start, stamp):
                return int(self.equal[term])
            term = self.chain[term]
        self.chain[count], self.heads[slot] = self.heads[slot], count
        self.ends[count + 1], self.equal[count] = end, count
        self.state[COUNT] = count + 1
        return int(count)

    def is_stamped(self, term: int, size: int, stamp: int) -> bool:
        """Return whether a term has just the `size` operands that bear a stamp."""
        if self.ends[term + 1] - self.ends[term] != size:
            return False
        for index in range(self.ends[term], self.ends[term + 1]):
            if self.stamps[self.operands[index]] != stamp:
                return False
        return True


def number_terms(
    starts: Ints,
    bits: Numbers,
    links: Ints,
    numbers: Ints,
    term_of: Ints,
    scratch: Ints,
    heads: Ints,
    chain: Ints,
    ends: Ints,
    operands: Ints,
    equal: Ints,
    stamps: Ints,
    state: Ints,
) -> int:
    """Give some parts their terms in `term_of`. Each must come after the parts of its options."""
    terms = Terms(heads, chain, ends, operands, equal, stamps, state)
    for index in range(len(numbers)):
        number, top, total = numbers[index], 0, 0
        for role in range(2):
            if bits[number] >> role & 1:  # this player has an option with no parts: term 0
                scratch[top] = role
                top += 1
        for link in range(starts[number], starts[number + 1]):
            term = equal[term_of[links[link] >> FLAG_BITS]]
            if total and term:
                scratch[top] = total << ROLE_BITS | FIRST_SUMMAND
                scratch[top + 1] = term << ROLE_BITS | SECOND_SUMMAND
                total = terms.number(scratch, top, top + 2)
            elif term:
                total = term
            if links[link] & LAST:
                role = RIGHT_OPTION if links[link] & SECOND else LEFT_OPTION
                scratch[top] = total << ROLE_BITS | role
                top, total = top + 1, 0
        term_of[number] = terms.number(scratch, 0, top)
    return 0


def forms_by_terms(
    job: Job[P], adjacency: Adjacency, order: Ints, known: dict[int, AnyValue], meter: Meter
) -> list[AnyValue]:
    """Return the canonical form of each part of a graph. In `order`, each follows its options."""
    theory, memory = job.require(CanonicalForms), MemoryAccount(job.limits)
    give_terms = LazyKernel(job.limits, True, number_terms)
    slots = 1 << len(order).bit_length()
    memory.take(8 * (slots + 3 * len(order)), meter)
    widths = np.diff(adjacency.starts)
    term_of = np.zeros(len(order), np.int64)
    scratch = np.zeros(widths.max(initial=0) + 4, np.int64)
    forms = list(dict.fromkeys([theory.zero(), *known.values()]))  # by term
    first_with = {form: term for term, form in enumerate(forms)}
    term_of[list(known)] = [first_with[form] for form in known.values()]
    order = order[~np.isin(order, list(known))]
    chain, ends, operands, equal, stamps = np.zeros((5, ROLES * len(forms)), np.int64)
    equal[: len(forms)] = range(len(forms))
    state = np.array([len(forms), 0])
    terms = Terms(np.zeros(slots, np.int64), chain, ends, operands, equal, stamps, state)
    while len(batch := order[meter.done :][: min(BATCH, meter.stride)]):
        terms = _with_room(terms, len(batch) + int(widths[batch].sum()), memory, meter)
        give_terms(*adjacency, batch, term_of, scratch, *terms)
        ends_view = terms.ends.data
        operands_view = terms.operands.data
        equal_view = terms.equal.data
        for term in range(len(forms), terms.state[COUNT]):
            form = _evaluated(theory, operands_view[ends_view[term] : ends_view[term + 1]], forms)
            forms.append(form)
            equal_view[term] = first_with.setdefault(form, term)
        meter.advance(len(batch))
    return [forms[term] for term in term_of.data]


def _with_room(terms: Terms, more: int, memory: MemoryAccount, meter: Meter) -> Terms:
    """Return the table with room for so many more terms, of two operands each on average."""
    count = int(terms.state[COUNT])
    most = count + more + 1
    return terms._replace(
        chain=memory.enlarged(terms.chain, most, meter),
        ends=memory.enlarged(terms.ends, most, meter),
        operands=memory.enlarged(terms.operands, int(terms.ends[count]) + 2 * more, meter),
        equal=memory.enlarged(terms.equal, most, meter),
        stamps=memory.enlarged(terms.stamps, ROLES * most, meter),
    )


def _evaluated(theory: CanonicalForms, operands: memoryview, forms: list[AnyValue]) -> AnyValue:
    if operands[0] % ROLES == FIRST_SUMMAND:
        return theory.add(forms[operands[0] >> ROLE_BITS], forms[operands[1] >> ROLE_BITS])
    by_role: tuple[list[AnyValue], list[AnyValue]] = [], []
    for operand in operands:
        by_role[operand % ROLES].append(forms[operand >> ROLE_BITS])
    return theory.combine([(LEFT, by_role[LEFT_OPTION]), (RIGHT, by_role[RIGHT_OPTION])])
