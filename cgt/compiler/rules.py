"""A game's rules as a kernel calls them: compiled, tested against Python, and backed by it."""

import math
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import numpy as np

from cgt.compiler import ir
from cgt.compiler.back.machine import Context
from cgt.compiler.program import Argument
from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.compiler.successors import Expander, Parts, expander_for
from cgt.compiler.trust import TESTED, Trusted
from cgt.model.arrays import Ints
from cgt.model.codecs import Misfit, coercion_in
from cgt.model.fitting import Unpackable
from cgt.model.flags import FLAG_BITS, NUMBER, bits_of, top_of
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.promises import Promises
from cgt.model.theories import GrundyValues
from cgt.model.walk import MOST_OPTIONS, lines_of_play
from cgt.protocol import P
from cgt.runtime.progress import Throttle

T = TypeVar("T")

LONG = 3.0  # seconds of work, after which the rules are optimised thoroughly
AUDIT_PERIOD = 20_000  # one position in so many is held against Python's
AUDIT_SHARE = 0.02  # or fewer, to keep within this share of the time
MOST_OVERFLOWS = 12
OUTGROWN = "its positions keep outgrowing their keys."
ONE_CLASS = "Keep to one class for each part of a position."
WORD = 1 << 64  # a negative number is held as its remainder by this


class PackedRules(Generic[P]):
    """A game's rules run in Python, taking and giving records as a kernel would."""

    def __init__(self, expander: Expander[P], packing: Packing) -> None:
        self.expander, self.packing, self.job = expander, packing, expander.job
        self._has_coerced = False  # whether some position's key unpacks to another class

    @property
    def _asks_for_classes(self) -> bool:
        """Whether the rules may tell True from 1. Only translating them can prove otherwise."""
        return True

    def records(self, keys: list[P]) -> Ints:
        """Pack some keys, a row for each. Raise KeyOverflow if one does not fit."""
        try:
            return self.packing.rows_of([self._encode(key) for key in keys])
        except Misfit:
            raise KeyOverflow(keys) from None

    def _encode(self, key: P) -> int:
        """Return a key's record, with no tag. Refuse one that would unpack to a different thing."""
        codec = self.packing.codec
        code = codec.encode(key)
        decoded = codec.decode(code)
        if coercion_in(key, decoded, allows_mild=False):
            if coercion := coercion_in(key, decoded, allows_mild=not self._asks_for_classes):
                raise NotCompiled(
                    f"the position {self.job.rules.show(key)} holds {coercion[0]!r}, which its key "
                    f"cannot tell from {coercion[1]!r}. {ONE_CLASS}"
                )
            self._has_coerced = True
        return code << self.packing.tag_bits

    def in_python(self, record: Ints) -> tuple[list[int], int]:
        """Expand a position in Python. Return its records, each as one number, and the two bits."""
        (position,) = self.packing.unpack(record)
        return self._in_python_at(position)

    def _in_python_at(self, position: P) -> tuple[list[int], int]:
        found, bits = self.expander.in_python(position)
        try:
            numbers = [
                ((each << FLAG_BITS) % WORD if flags == NUMBER else self._encode(each)) | flags
                for each, flags in found
            ]
        except Misfit:
            raise KeyOverflow([each for each, flags in found if flags != NUMBER]) from None
        return numbers, bits


class CompiledRules(PackedRules[P], Trusted[P]):
    """A game's rules in machine code, audited against Python's as the solve goes on."""

    def __init__(self, expander: Expander[P], packing: Packing, sample: list[P]) -> None:
        PackedRules.__init__(self, expander, packing)
        self.sample = sample
        self._audited = 0
        self._audits = Throttle(AUDIT_SHARE)
        Trusted.__init__(self, expander.job, expander.entry(packing))

    @property
    def _asks_for_classes(self) -> bool:
        return self._program.asks_for_classes

    def _test(self) -> list[int]:
        step = max(1, math.ceil(len(self.sample) / TESTED))  # a game of no parts has no keys
        context, positions = Context(), self.sample[::step]
        records = self.records(positions)
        if self._program.keeps_set_order:
            for position, record in zip(positions, records, strict=True):
                self._compare_with_unpacked(position, record)
        return [self._audit(each, context) for each in records]

    def _compare_with_unpacked(self, position: P, record: Ints) -> None:
        """Raise NotCompiled if a position's moves change once it is packed and unpacked.

        A frozenset that comes out of a key may have another order than the one that went in.
        """
        numbers, bits = self._in_python_at(position)
        others, other_bits = self.in_python(record)
        unordered = self.expander.unordered
        if bits != other_bits or unordered(numbers) != unordered(others):
            raise self._differ(position)

    def watch(self, record: Ints, positions: int, context: Context) -> None:
        """Audit and optimise as needed. Call it when a kernel pauses, with a record just met."""
        limits = self.job.limits
        if limits.now() > self._compiled_at + LONG:
            self.improve()
        if abs(positions - self._audited) >= AUDIT_PERIOD and self._audits.is_due:
            with self._audits.timing():
                self._audit(record, context)
                if self.expander.merges_twins and self.job.symmetry_tests:
                    Promises(self.job).test_met(self.packing.unpack(record)[0])
            self._audited = positions

    def after_trap(self, record: Ints, status: int, positions: int) -> tuple[Ints, int]:
        """Expand in Python a position that has trapped. This may change `address`."""
        numbers, bits = self.in_python(record)
        if (self._has_coerced or self._program.has_coerced) and ir.may_skip_code(~status):
            # The code beyond the trap may never have been translated, and may ask for a class.
            raise NotCompiled(
                f"{self._program.reason(status)}, and their keys cannot tell True from 1, or a "
                f"tuple from a named one. {ONE_CLASS}"
            )
        self._count_trap(status, positions)
        return self.packing.rows_of(numbers).ravel(), bits

    def _audit(self, record: Ints, context: Context) -> int:
        """Compare one position's successors with Python's. Return the status of a trap, or 0."""
        out = np.empty(MOST_OPTIONS * self.packing.words, np.int64)
        further = self.expander.further_arguments
        arguments: tuple[Argument, ...] = np.ascontiguousarray(record), 0, out, 0, *further
        status = self._program.call("expand", context, *arguments)
        if top_of(status) > len(out):
            return 0  # it would take Python too long
        numbers, bits = self.in_python(record)
        if status < 0:
            return status
        found, unordered = self.packing.numbers_of(out[: top_of(status)]), self.expander.unordered
        if bits_of(status) != bits or (found != numbers and unordered(found) != unordered(numbers)):
            raise self._differ(self.packing.unpack(record)[0])
        return 0


def with_rules(expander: Expander[P], tag_bits: int, work: Callable[[CompiledRules[P]], T]) -> T:
    """Compile the rules, and call `work` with them. After a key overflow it is called anew."""
    job, kept = expander.job, expander.job.history.machine_code
    rules = kept_rules(expander)
    if rules and rules.packing.tag_bits != tag_bits:
        rules = None
    sample = rules.sample if rules else []
    misfits: list[P] = [] if rules else job.some_starts
    for overflows in range(MOST_OVERFLOWS):
        try:
            if misfits:
                packing, sample = fitted(expander, tag_bits, sample, misfits, overflows)
                rules = kept[type(expander).__name__] = CompiledRules(expander, packing, sample)
            assert rules
            job.history.compiled = True
            return work(rules)
        except KeyOverflow as overflow:
            misfits = overflow.args[0]
    raise NotCompiled(OUTGROWN)


def fitted(
    expander: Expander[P], tag_bits: int, sample: list[P], misfits: list[P], overflows: int
) -> tuple[Packing, list[P]]:
    """Fit keys to a sample, to some positions that it lacks, and to play from those.

    Return the packing and the enlarged sample.
    """
    try:
        with expander.job.limits.compiling():
            Packing.fitting(_first_keys(expander, misfits[-1]), tag_bits)  # to refuse soon
            sample = list(dict.fromkeys([*sample, *_sampled(expander, misfits)]))
            return Packing.fitting(sample, tag_bits, overflows), sample
    except Unpackable as error:
        raise NotCompiled(f"its positions cannot be packed, as {error}") from None


def check_compiles(job: Job[P]) -> None:
    """Compile all of the rules that a solver might, and test them on a sample."""
    if job.rules.has_parts and GrundyValues in job.kind.theories:
        with_rules(Parts(job), FLAG_BITS, lambda _: None)
    with_rules(expander_for(job), FLAG_BITS, lambda _: None)


def kept_rules(expander: Expander[P]) -> CompiledRules[P] | None:
    """Return the rules that were last compiled for this kind of expander, if they will serve."""
    rules: CompiledRules[P] | None = expander.job.history.machine_code.get(type(expander).__name__)
    if rules is None:
        return None
    old = rules.expander
    is_same = old.game is expander.game and old.job.limits is expander.job.limits
    return rules if is_same and old.basis == expander.basis else None


def _first_keys(expander: Expander[P], root: P) -> list[P]:
    """Return the keys of a position and of one of its options."""
    positions = [root, *expander.job.rules.some_options(root, 1)]
    return [key for position in positions for key in expander.keys_of(position)]


def _sampled(expander: Expander[P], roots: list[P]) -> Iterable[P]:
    """Return a sample of the keys that a search from some positions may meet."""
    job = expander.job
    positions = [*roots, *lines_of_play(job, roots[-1], job.space if job.all else None)]
    return [key for position in positions for key in expander.keys_of(position)]
